// An entry point's interface and resources, in the same terms for every dialect.
import type { Resource, ResourceVariable } from './resource.js';
import type { Span } from './source.js';
import type { Declaration, Scalar } from './types.js';

/** In pipeline order. */
export const STAGES = [
  'task',
  'mesh',
  'vertex',
  'tessellation-control',
  'tessellation-evaluation',
  'geometry',
  'fragment',
  'compute',
] as const;

export type Stage = (typeof STAGES)[number];
export const DIALECTS = ['spirv', 'wgsl', 'msl'] as const;
export type Dialect = (typeof DIALECTS)[number];
export const TARGET_NAMES = ['vulkan', 'webgpu', 'metal', 'moltenvk'] as const;
export type TargetName = (typeof TARGET_NAMES)[number];
export type Direction = 'inputs' | 'outputs';

/** A SPIR-V interface variable, or a parameter or the return value of a WGSL or MSL entry point. */
export interface Variable extends Declaration {
  /**
   * The length of the outer per-vertex or per-primitive array, which takes no locations and is left out of `type`.
   * Absent where the variable is not arrayed; `missing` where it must be and is not an array.
   */
  readonly arrayed?: number | 'missing';
  /** SPIR-V: the entry point lists it and never accesses it. */
  readonly unused?: boolean;
  /** On a SPIR-V block of built-ins, an MSL fragment input or a record: the indices of members that are never accessed. */
  readonly unusedMembers?: readonly number[];
  /** SPIR-V that was HLSL or Slang: its semantic, where the source or the module tells it. */
  readonly semantic?: string;
}

/** `TEXCOORD2` is `TEXCOORD` and 2, and `COLOR` is `COLOR` and 0. */
export function splitSemantic(semantic: string): [name: string, index: number] {
  let end = semantic.length;
  while (/\d/.test(semantic[end - 1] ?? '')) end--;
  return [semantic.slice(0, end), Number(semantic.slice(end))];
}

/** An MSL parameter that points at an array of structs in a buffer: how tessellation stages pass their data. */
export interface BufferRecord {
  /** The n of `[[buffer(n)]]`. */
  readonly binding: number;
  /** The parameter, with the struct as its type. Members have offsets; arrays and matrices have strides. */
  readonly variable: Variable;
  /** `sizeof` the struct. */
  readonly stride: number;
  readonly readOnly: boolean;
  /** Where the SPIR-V that it was made from is at hand: the location of each of the user's leaves. */
  locations?: ReadonlyMap<object, number>;
}

/** A specialization constant, an override or a function constant. */
export interface PipelineConstant {
  readonly name: string;
  /** `SpecId`, `@id` or `function_constant(n)`. */
  readonly id?: number;
  readonly scalar: Scalar;
  readonly hasDefault: boolean;
}

export interface ConstantValue extends Omit<PipelineConstant, 'hasDefault'> {
  /** 0 or 1 for a bool. */
  readonly value: number;
}

export interface EntryPoint {
  readonly dialect: Dialect;
  /** The file that the user named: for compiled GLSL, the GLSL. */
  readonly file: string;
  readonly name: string;
  /** An MSL kernel is `compute`, whatever part it plays; a `[[patch]]` vertex function is `tessellation-evaluation`. */
  readonly stage: Stage;
  readonly span?: Span;
  /** In declaration order, built-ins included, resources not. */
  readonly inputs: readonly Variable[];
  readonly outputs: readonly Variable[];
  /** What a task stage hands to a mesh stage. It has no locations. */
  readonly payload?: Variable;
  /** SPIR-V: a task stage that has a payload, and passes it in no `OpEmitMeshTasksEXT`. */
  readonly withholdsPayload?: boolean;
  /** SPIR-V: a mesh stage's `OutputPrimitivesEXT`. */
  readonly maxPrimitives?: number;
  /** MSL only: every pointer to structs in a buffer whose layout is known. */
  readonly records: readonly BufferRecord[];
  readonly resources: readonly Resource[];
  /** Resources that it uses and that no job can bind, in words: "the input attachment `albedo`". */
  readonly unbindable?: readonly string[];
  /** Bytes of push constants that it uses; 0 for none. */
  readonly pushConstantSize: number;
  /** The resources, the push constants and whatever else has a binding, as they are declared. */
  readonly resourceVariables: readonly ResourceVariable[];
  /** Its compiler chose some bindings, with no regard to other stages. */
  readonly automaticBindings?: boolean;
  /** The names of the constants that it uses and that have no default. */
  readonly requiredConstants?: readonly string[];
  /**
   * By their names. SPIR-V: its execution modes. MSL: its attributes, its kind of patch, `post_depth_coverage`, and its
   * mesh's topology as SPIR-V's mode.
   */
  readonly modes?: readonly string[];
  /** SPIR-V: its module's capabilities, by their names. */
  readonly capabilities?: readonly string[];
  /** MSL: what the function constants that were given make of it. A rewrite holds for any values, and ignores this. */
  readonly specialized?: EntryPoint;
}

/** The entry point as the constants that were given make it. */
export function asSpecialized(entryPoint: EntryPoint): EntryPoint {
  return entryPoint.specialized ?? entryPoint;
}
