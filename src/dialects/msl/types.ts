// Resolved types, with the sizes and alignments of the specification's tables 2.1 to 2.5.
import { ShaderError } from '../../interface/shader-error.js';
import type { Span } from '../../interface/source.js';
import { SCALAR_BITS, type Scalar } from '../../interface/types.js';
import type { Declarator, StructSyntax } from './syntax.js';
import type { Token } from './tokens.js';

/** Works out types and constants as they are seen from one scope. */
export interface Resolver {
  readonly templated: boolean;
  templateArguments(): (MslType | bigint)[] | undefined;
  typeOf(declarator: Declarator): MslType;
  typeIn(tokens: readonly Token[], origin: Span): MslType;
  count(tokens: readonly Token[], origin: Span): number;
  alignment(tokens: readonly Token[]): number;
}

export interface Layout {
  readonly size: number;
  readonly alignment: number;
}

interface Common {
  readonly layout?: Layout;
  /** Why this type, or one that it holds, could not be worked out. It matters only where the type does. */
  readonly fault?: ShaderError;
  /** Levels of types inside it. */
  readonly depth?: number;
}

export interface MslVector extends Common {
  readonly kind: 'vector';
  readonly scalar: Scalar;
  readonly width: number;
  readonly packed: boolean;
  readonly layout: Layout;
  /** The name of the enum that it is. */
  readonly enumeration?: string;
}

export interface MslMatrix extends Common {
  readonly kind: 'matrix';
  readonly columns: number;
  readonly column: MslVector;
}

export interface MslArray extends Common {
  readonly kind: 'array';
  readonly element: MslType;
  readonly length: number;
  readonly stride?: number;
  /** `T a[N]`, which cannot be assigned, rather than a class. */
  readonly plain: boolean;
  /** Bytes of padding before the first element. */
  readonly lead?: number;
  /** The struct behind `spvUnsafeArray` and its like. */
  readonly wrapper?: MslStruct;
}

export interface Field {
  readonly syntax: Declarator;
  readonly type: MslType;
  readonly offset?: number;
}

export interface MslStruct extends Common {
  readonly kind: 'struct';
  readonly name: string;
  /** Less padding. */
  readonly fields: readonly Field[];
  readonly syntax: StructSyntax;
  readonly environment: Resolver;
  /** How many pointers, textures and samplers it holds, in nested structs too. */
  readonly handles: number;
}

/** A pointer or a reference. Its target is resolved on demand, since a struct may point at itself. */
export interface MslPointer extends Common {
  readonly kind: 'pointer';
  readonly name: string;
  readonly reference: boolean;
  readonly qualifiers: ReadonlySet<string>;
  target(): MslType;
}

/** A texture, a sampler, a mesh or another class of Metal's; also `void`, and what we do not know. */
export interface MslOpaque extends Common {
  readonly kind: 'opaque';
  readonly name: string;
  readonly arguments: readonly Token[][];
  readonly environment?: Resolver;
}

export type MslType = MslVector | MslMatrix | MslArray | MslStruct | MslPointer | MslOpaque;

export const SCALAR_NAMES: Readonly<Record<Scalar, string>> = {
  bool: 'bool',
  i8: 'char',
  u8: 'uchar',
  i16: 'short',
  u16: 'ushort',
  f16: 'half',
  bf16: 'bfloat',
  i32: 'int',
  u32: 'uint',
  f32: 'float',
  i64: 'long',
  u64: 'ulong',
  f64: 'double',
};

const SCALARS = new Map(Object.entries(SCALAR_NAMES).map(([scalar, name]) => [name, scalar as Scalar]));
const SYNONYMS = new Map<string, Scalar>([
  ['size_t', 'u64'],
  ['ptrdiff_t', 'i64'],
]);
const NUMERIC = /^(packed_|atomic_|simd_|vector_|matrix_)?([a-z]+)(?:([234])(?:x([234]))?)?$/;

export function vectorType(scalar: Scalar, width: number, packed = false): MslVector {
  const bytes = SCALAR_BITS[scalar] / 8;
  const size = bytes * (width === 3 && !packed ? 4 : width);
  return {
    kind: 'vector',
    scalar,
    width,
    packed: packed && width > 1,
    layout: { size, alignment: packed ? bytes : size },
  };
}

export function matrixType(scalar: Scalar, columns: number, rows: number): MslMatrix {
  const column = vectorType(scalar, rows);
  return { kind: 'matrix', columns, column, layout: { ...column.layout, size: columns * column.layout.size } };
}

export function arrayType(element: MslType, length: number, plain: boolean): MslArray {
  const { layout, fault, depth = 0 } = element;
  const whole = layout && { ...layout, size: layout.size * length };
  return { kind: 'array', element, length, plain, stride: layout?.size, layout: whole, fault, depth: depth + 1 };
}

/** `float`, `uint16_t`, `packed_half3`, `float4x3`, `atomic_uint`, `simd_float2`. */
export function numericType(name: string): MslVector | MslMatrix | undefined {
  const sized = /^(u?)int(8|16|32|64)_t$/.exec(name);
  const synonym = sized ? (`${sized[1] || 'i'}${sized[2]}` as Scalar) : SYNONYMS.get(name);
  if (synonym) return vectorType(synonym, 1);
  const [, prefix, base = '', width = 1, rows] = NUMERIC.exec(name) ?? [];
  const scalar = SCALARS.get(base);
  if (!scalar) return undefined;
  return rows
    ? matrixType(scalar, Number(width), Number(rows))
    : vectorType(scalar, Number(width), prefix === 'packed_');
}

/** Runs `resolve`, and keeps a name or a constant that it could not resolve as the type's fault. */
export function orUnknown(name: string, resolve: () => MslType): MslType {
  try {
    return resolve();
  } catch (error) {
    if (!(error instanceof ShaderError) || error.code !== 'syntax') throw error;
    return { kind: 'opaque', name, arguments: [], fault: error };
  }
}
