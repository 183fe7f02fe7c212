// What an entry point asks to have bound, in the same terms for every dialect.
import type { Span } from './source.js';
import type { MatrixType, VectorType } from './types.js';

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
  /** MSL: a member of an argument buffer. Its set is that buffer's `[[buffer(n)]]`, and its binding its `[[id(n)]]`. */
  readonly inArgumentBuffer?: boolean;
  /** For such a member that is plain data and no pointer: its bytes, which are copied from the buffer that is bound. */
  readonly inlineSize?: number;
}

/** A resource that an entry point statically uses; in MSL, any that it declares. */
export interface Resource extends ResourceType {
  readonly name: string;
  /** 0 in MSL outside argument buffers, and there buffers, textures and samplers each number their own bindings. */
  readonly set: number;
  readonly binding: number;
  /** The length of a descriptor array: absent for a single resource, 0 for an array with no length. */
  readonly count?: number;
  /** The fewest bytes that a buffer may have, with one element of a runtime-sized array. */
  readonly minimumSize?: number;
  /** MSL: a function constant decides whether it exists, or it is a member of an argument buffer that nothing names. */
  readonly conditional?: boolean;
}

/** A scalar, vector or matrix in a buffer or in the push constants. */
export interface BlockMember {
  /** From the block: `lights[1].color`. Empty where the names are stripped. */
  readonly path: string;
  readonly type: VectorType | MatrixType;
  /** In bytes. */
  readonly offset: number;
  readonly size: number;
  /** A SPIR-V matrix's `MatrixStride` and `RowMajor`. */
  readonly matrix?: { readonly stride: number | undefined; readonly rowMajor: boolean };
  /** False where the entry point surely never accesses it. */
  readonly used: boolean;
}

/** Of an array, only the first elements are members: they show its type and its stride. */
export const LISTED_ELEMENTS = 4;

/** A block's list ends after so many members, or after so many types and elements have been looked at. */
export const MAX_LISTED_MEMBERS = 512;
export const MAX_VISITED_NODES = 4096;

/** A resource as it is declared, for `reflect` and the checker. Unlike a `Resource`, it may be of a kind that no job can bind. */
export interface ResourceVariable extends Partial<Omit<Resource, 'kind'>> {
  readonly name: string;
  /** MSL's acceleration structures and function tables take indices in the buffer table. */
  readonly kind:
    | ResourceKind
    | 'push-constants'
    | 'input-attachment'
    | 'acceleration-structure'
    | 'function-table'
    | 'threadgroup-memory';
  readonly span?: Span;
  /** The name of a buffer's struct. */
  readonly typeName?: string;
  /** MSL: what an argument buffer holds. A job binds these in its place. */
  readonly argumentMembers?: readonly ResourceVariable[];
  /** SPIR-V's id for it. */
  readonly id?: number;
  /** In the order of declaration. They are worked out on demand, since few checks need them. Absent in MSL. */
  members?(): readonly BlockMember[];
}

/** The new binding of each variable. Its set stays. */
export type BindingMoves = ReadonlyMap<ResourceVariable, number>;
