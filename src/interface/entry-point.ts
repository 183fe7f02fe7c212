// An entry point's interface and resources, in the same terms for every dialect.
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
export type TargetName = 'vulkan' | 'webgpu' | 'metal';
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
  /** On a SPIR-V block of built-ins, or an MSL fragment input: the indices of members that are never accessed. */
  readonly unusedMembers?: readonly number[];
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
}

export type ResourceKind =
  | 'uniform-buffer'
  | 'storage-buffer'
  | 'sampled-image'
  | 'storage-image'
  | 'sampler'
  | 'combined-image-sampler'
  | 'uniform-texel-buffer'
  | 'storage-texel-buffer';

export type ViewDimension = '1d' | '1d-array' | '2d' | '2d-array' | 'cube' | 'cube-array' | '3d';

/** What a shader asks of one binding. */
export interface ResourceType {
  readonly kind: ResourceKind;
  readonly access: 'read' | 'write' | 'read-write';
  /** Images only. */
  readonly dimension?: ViewDimension;
  readonly sampleType?: 'float' | 'sint' | 'uint' | 'depth';
  readonly multisampled?: boolean;
  /** The format that a storage image or texel buffer declares, by its name in `job/formats.ts`. */
  readonly format?: string;
  /** A sampler that the shader compares with, where the dialect says so. */
  readonly comparison?: boolean;
}

/** A resource that an entry point statically uses; in MSL, any that it declares. */
export interface Resource extends ResourceType {
  readonly name: string;
  /** Always 0 in MSL, where buffers, textures and samplers each number their own bindings. */
  readonly set: number;
  readonly binding: number;
  /** The length of a descriptor array: absent for a single resource, 0 for an array with no length. */
  readonly count?: number;
  /** The fewest bytes that a buffer may have, with one element of a runtime-sized array. */
  readonly minimumSize?: number;
  /** MSL: a function constant decides whether it exists. */
  readonly conditional?: boolean;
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
  /** SPIR-V: what a task stage hands to a mesh stage. It has no locations. */
  readonly payload?: Variable;
  /** MSL only: every pointer to structs in a buffer whose layout is known. */
  readonly records: readonly BufferRecord[];
  readonly resources: readonly Resource[];
  /** Resources that it uses and that no job can bind, in words: "the input attachment `albedo`". */
  readonly unbindable?: readonly string[];
  /** Bytes of push constants that it uses; 0 for none. */
  readonly pushConstantSize: number;
}
