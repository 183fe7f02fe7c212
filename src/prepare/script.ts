// A script is a job whose shaders are still sources. Scenes, Amber files, the probe and the sweep all make scripts.
import type { Language, ShaderSource } from '../compilers/source.js';
import type { CompilerUnderTest, Translation } from '../compilers/under-test.js';
import type { Stage } from '../interface/module.js';
import type {
  Descriptor,
  Dispatch,
  DrawState,
  ProgrammableStage,
  Resources,
  Tessellation,
  Transfer,
  Triple,
  VertexBuffer,
} from '../job/job.js';
import type { LegalizeOptions } from '../legalize/plan.js';

export type { LegalizeOptions };

/** `bits` are 32 of them, to be taken as whatever type the shader declares. */
export type Constants = Readonly<Record<string, number | boolean | { readonly bits: number }>>;

export interface ShaderOrigin {
  readonly file: string;
  readonly language: Language;
  readonly entryPoint: string;
  readonly compiler: string;
  readonly translation: Translation;
}

export interface ScriptShader extends ShaderSource {
  /** For this shader alone, by name or by id. */
  readonly constants?: Constants;
  readonly subgroup?: ProgrammableStage['subgroup'];
  /** It goes through this compiler, and the output takes its place. */
  readonly compiler?: CompilerUnderTest;
  /** The scene asks for the default translation, whatever compiler the run goes through. */
  readonly pinned?: boolean;
  /** For such output: what it was made from. */
  readonly origin?: ShaderOrigin;
}

/** What is bound, in the source's own numbering. The shader says as what. */
export interface Bind {
  readonly set: number;
  readonly binding: number;
  /** Default: every stage that declares it. */
  readonly stage?: Stage;
  /** For MSL, where set 0 is both the parameters and the members of buffer 0. Default: either. */
  readonly inArgumentBuffer?: boolean;
  readonly descriptors: readonly Descriptor[];
}

export interface ScriptProgram {
  readonly shaders: readonly ScriptShader[];
  readonly bind: readonly Bind[];
  /** By name or by id, for every shader that declares it. One that none declares is a mistake. */
  readonly constants?: Constants;
  readonly pushConstants?: Uint8Array;
}

export const CAPTURED_BUILT_INS = [
  'Position',
  'PointSize',
  'ClipDistance',
  'CullDistance',
  'Layer',
  'ViewportIndex',
] as const;
export type CapturedBuiltIn = (typeof CAPTURED_BUILT_INS)[number];

export interface DrawCapture {
  /** The vertex stage's position is taken from this attribute, and its points have a size of one. */
  readonly positionAttribute?: number;
  /** What it wrote to each goes to a flat varying at this location; an array takes one for each element. */
  readonly builtIns?: Readonly<Partial<Record<CapturedBuiltIn, number>>>;
}

export interface ScriptDraw extends ScriptProgram, Omit<DrawState, 'vertexBuffers'> {
  readonly kind: 'draw';
  readonly vertexBuffers: readonly Omit<VertexBuffer, 'slot'>[];
  /** Default: as on the home API of the shader that writes the position. */
  readonly clipY?: 'up' | 'down';
  /** For MSL, which states none of these: a mesh function's threads, an object function's, and the tessellator's state. */
  readonly workgroupSize?: Triple;
  readonly taskWorkgroupSize?: Triple;
  readonly tessellation?: Partial<Pick<Tessellation, 'spacing' | 'winding'>>;
  /** With it, a colour output is also widened to its target. */
  readonly capture?: DrawCapture;
}

export type ScriptDispatch = ScriptProgram & Pick<Dispatch, 'kind' | 'groups' | 'workgroupSize' | 'threadgroupMemory'>;

export type ScriptCommand = ScriptDraw | ScriptDispatch | Transfer;

export interface Script extends Resources {
  /** Absent: never repair. */
  readonly legalize?: LegalizeOptions;
  /** As in Vulkan and Amber, buffers may be shorter than a shader declares, and its own constants may go undeclared. */
  readonly lenient?: boolean;
  readonly commands: readonly ScriptCommand[];
  /** Shaders that no command runs, and that must compile all the same. Their failures come after the last command. */
  readonly idleShaders?: readonly ScriptShader[];
}
