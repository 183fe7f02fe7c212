// What differs between dialects. Other code asks here, and compares no dialect's name.
import { required } from '../base/errors.js';
import type { BindingMoves, Code, Dialect, ShaderModule } from '../interface/module.js';
import type { ProbeBody } from '../interface/probe.js';
import type { SourceText } from '../interface/source.js';
import type { Backend } from '../job/runner.js';

export interface Readable {
  readonly dialect: Dialect;
  readonly code: Code;
  /** What the user wrote, for diagnostics to point at. */
  readonly source?: SourceText;
  /** HLSL with its includes and macros expanded. */
  readonly preprocessed?: string;
  /** The compiler chose some bindings, with no regard to other stages. */
  readonly automaticBindings?: boolean;
  /** Values by constant id, where `specializesInterface`. */
  readonly specialization?: ReadonlyMap<number, number>;
}

export interface DialectTraits {
  readonly extension: string;
  /** The backend that takes it as it is. */
  readonly home: Backend;
  /** Whether it can be translated for other backends. */
  readonly portable: boolean;
  /** Stage IO is global variables, which carry separate decorations, or else an entry point's parameters and result. */
  readonly io: 'variables' | 'parameters';
  /** What makes an output feed an input of the same dialect. */
  readonly linksBy: 'location' | 'name';
  /** The sides on which an integer varying must say that it is flat. */
  readonly statesFlat: 'neither' | 'fragment' | 'both';
  /** A fault in any entry point fails the whole module. */
  readonly compiledWhole: boolean;
  /** A pipeline constant can change an interface: the length of an array, or whether a member exists. */
  readonly specializesInterface: boolean;
  /** The stages before tessellation are kernels, which pass their data on in buffers. */
  readonly tessellatesInKernels: boolean;
  /** Each stage numbers its buffers, textures and samplers apart, and there are no sets. */
  readonly bindsPerStage: boolean;
  /** An image and a sampler that are declared apart can share one binding. */
  readonly combinesSamplers: boolean;
  /** The built-in for the size of a point. Absent where a point is always one pixel. */
  readonly pointSize?: string;
  /** A compute stage states its workgroup size. If not, the dispatch does. */
  readonly statesWorkgroupSize: boolean;
  /** Throws a ShaderError for what cannot be read. The module's own `rewrite` applies plans. */
  read(readable: Readable, file: string): Promise<ShaderModule>;
  rebind(module: ShaderModule, moves: BindingMoves): Promise<Code>;
  /** A module that has this body's entry point alone. */
  writeProbe(module: ShaderModule, body: ProbeBody): Promise<Code>;
}

function textOf({ code, source }: Pick<Readable, 'code' | 'source'>, file: string): SourceText {
  return source?.text === code ? source : { file, text: String(code) };
}

const wordsIn = (code: Code): Uint32Array => required(typeof code === 'string' ? null : code, 'a binary module');

// A dialect's code is loaded when it is first used.
export const DIALECT_TRAITS: Readonly<Record<Dialect, DialectTraits>> = {
  spirv: {
    extension: 'spv',
    home: 'vulkan',
    portable: true,
    io: 'variables',
    linksBy: 'location',
    statesFlat: 'fragment',
    compiledWhole: false,
    specializesInterface: true,
    tessellatesInKernels: false,
    bindsPerStage: false,
    combinesSamplers: true,
    statesWorkgroupSize: true,
    pointSize: 'PointSize',
    read: async ({ code, source, specialization, ...compiled }, file) =>
      (await import('./spirv/read.js')).readSpirv(wordsIn(code), file, source, specialization, compiled),
    rebind: async ({ code, file }, moves) =>
      (await import('./spirv/rebind.js')).rebindSpirv(wordsIn(code), file, moves),
    writeProbe: async ({ code, file }, body) =>
      (await import('./spirv/probe.js')).writeSpirvProbe(wordsIn(code), file, body),
  },
  wgsl: {
    extension: 'wgsl',
    home: 'dawn',
    portable: true,
    io: 'parameters',
    linksBy: 'location',
    statesFlat: 'both',
    compiledWhole: true,
    specializesInterface: false,
    tessellatesInKernels: false,
    bindsPerStage: false,
    combinesSamplers: false,
    statesWorkgroupSize: true,
    read: async (readable, file) => (await import('./wgsl/read.js')).readWgsl(textOf(readable, file)),
    rebind: async (module, moves) => (await import('./wgsl/rebind.js')).rebindWgsl(textOf(module, module.file), moves),
    writeProbe: async (module, body) =>
      (await import('./wgsl/probe.js')).writeWgslProbe(textOf(module, module.file), body),
  },
  msl: {
    extension: 'metal',
    home: 'metal',
    portable: false,
    io: 'parameters',
    linksBy: 'name',
    statesFlat: 'neither',
    compiledWhole: true,
    specializesInterface: true,
    tessellatesInKernels: true,
    bindsPerStage: true,
    combinesSamplers: false,
    statesWorkgroupSize: false,
    pointSize: 'point_size',
    read: async (readable, file) =>
      (await import('./msl/read.js')).readMsl(textOf(readable, file), readable.specialization),
    rebind: async (module, moves) => (await import('./msl/rebind.js')).rebindMsl(textOf(module, module.file), moves),
    writeProbe: async (module, body) =>
      (await import('./msl/probe.js')).writeMslProbe(textOf(module, module.file), body),
  },
};

/** Of a module or an entry point. */
export function traitsOf({ dialect }: { readonly dialect: Dialect }): DialectTraits {
  return DIALECT_TRAITS[dialect];
}

/** For the tools that take SPIR-V and nothing else. */
export function isSpirv<T extends Readable>(module: T): module is T & { readonly code: Uint32Array } {
  return module.dialect === 'spirv';
}
