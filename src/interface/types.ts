import type { Span } from './source.js';

export const SCALAR_BITS = {
  bool: 8,
  i8: 8,
  u8: 8,
  i16: 16,
  u16: 16,
  f16: 16,
  bf16: 16,
  i32: 32,
  u32: 32,
  f32: 32,
  i64: 64,
  u64: 64,
  f64: 64,
} as const;

export type Scalar = keyof typeof SCALAR_BITS;

export function isInteger(scalar: Scalar): boolean {
  return scalar.startsWith('i') || scalar.startsWith('u');
}

/** A scalar is a vector of width 1. */
export interface VectorType {
  readonly kind: 'vector';
  readonly scalar: Scalar;
  readonly width: number;
  /** MSL's `packed_float3` and its like. */
  readonly packed?: boolean;
}

export interface MatrixType {
  readonly kind: 'matrix';
  readonly scalar: Scalar;
  readonly columns: number;
  readonly rows: number;
  /** Bytes between columns, where the dialect lays the type out. */
  readonly stride?: number;
}

export interface ArrayType {
  readonly kind: 'array';
  readonly element: IoType;
  readonly length: number;
  /** SPIR-V, where the length depends on specialization constants: what it is with each at its default. */
  readonly defaultLength?: number;
  /** Bytes between elements, where the dialect lays the type out. */
  readonly stride?: number;
}

/** A module holds one object for each struct, however often it is used. */
export interface StructType {
  readonly kind: 'struct';
  readonly name: string;
  readonly members: readonly Declaration[];
  /** Decorated `Block` in SPIR-V. */
  readonly block?: boolean;
  readonly span?: Span;
}

/** What no API takes as IO: a pointer, a reference, a texture, a bit-field, an array with no length. */
export interface OpaqueType {
  readonly kind: 'opaque';
  readonly name: string;
}

export type IoType = VectorType | MatrixType | ArrayType | StructType | OpaqueType;

export type Interpolation = 'perspective' | 'linear' | 'flat';
export type Sampling = 'center' | 'centroid' | 'sample' | 'first' | 'either';
export type Rate = 'vertex' | 'patch' | 'primitive';

/** What is written on one declaration. Nothing here is inherited or filled in by default: the walk does that. */
export interface Attributes {
  /** `Location`, `@location`; in MSL `attribute(n)`, `color(n)` on an output, and the N of `user(locnN)` or `user(locN)`. */
  readonly location?: number;
  /** `Component`; in MSL the C of `user(locnN_C)`. */
  readonly component?: number;
  /** The dual-source index: `Index`, `@blend_src`, `index(i)`. */
  readonly index?: number;
  /** The dialect's own name for it: `Position`, `position`, `vertex_id`; `color(n)` on an MSL fragment input. */
  readonly builtIn?: string;
  /** MSL's `user(name)`. */
  readonly user?: string;
  readonly interpolation?: Interpolation;
  readonly sampling?: Sampling;
  /** `Patch` or `PerPrimitiveEXT`; in MSL the primitive type of a mesh. */
  readonly rate?: Rate;
  /** `PerVertexKHR`. */
  readonly perVertex?: boolean;
  readonly invariant?: boolean;
  /** MSL: a function constant decides whether it exists, or what its index is, so the source alone cannot tell. */
  readonly conditional?: boolean;
  /** MSL: the type is `interpolant<T, P>`; the declaration's type is T and its interpolation P. */
  readonly interpolant?: boolean;
}

/** A fault in how a declaration is written, which its type and attributes cannot show. */
export interface Flaw {
  /** Declaring it afresh repairs all but an invalid attribute. */
  readonly code: 'misplaced-attribute' | 'composite-io' | 'invalid-attribute';
  /** What follows the declaration's name in the message. */
  readonly fault: string;
  readonly rule: string;
  readonly remedy?: string;
  readonly repair?: 'automatic';
}

/** A variable, a parameter, a return value or a struct member. */
export interface Declaration {
  /** Empty for a return value, a nameless block and whatever a stripped SPIR-V module no longer names. */
  readonly name: string;
  readonly type: IoType;
  readonly attributes: Attributes;
  readonly span?: Span;
  /** A member's byte offset in its struct, where the dialect lays the struct out. */
  readonly offset?: number;
  readonly flaw?: Flaw;
}

/** A type in words that serve all three dialects: `vec3<f32>`, `array<Cell, 2>`. */
export function typeName(type: IoType): string {
  switch (type.kind) {
    case 'vector': {
      const name = type.width === 1 ? type.scalar : `vec${type.width}<${type.scalar}>`;
      return type.packed ? `packed ${name}` : name;
    }
    case 'matrix':
      return `mat${type.columns}x${type.rows}<${type.scalar}>`;
    case 'array':
      return `array<${typeName(type.element)}, ${type.length}>`;
    case 'struct':
      return type.name || 'struct';
    case 'opaque':
      return type.name;
  }
}
