// naga drops offsets, strides and row-major order, and WGSL could not state most of them. So no block reaches it: each
// buffer that is bound becomes one array of words, and each access computes its own address.
//
//   uniform U { float a[4]; };  a[i]   ->   var<uniform> u: array<vec4u, 4>;  bitcast<f32>(u[16 * i >> 4][0])
//
// A descriptor's offset is part of the address. That meets every alignment, and lets blocks share a buffer, which
// WebGPU's bindings may not.

import { groupBy } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import type { Builder } from '../../dialects/spirv/builder.js';
import { Constants, fixedIndex } from '../../dialects/spirv/constants.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { Decoration, Op } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, isAccessChain, opName } from '../../dialects/spirv/instruction.js';
import { byteSize } from '../../dialects/spirv/layout.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { SCALAR_BITS } from '../../interface/types.js';
import {
  apply,
  cast,
  componentOf,
  editCode,
  extended,
  instructionsIn,
  isAtomic,
  partCount,
  supply,
} from '../passes/code.js';
import { SIGNED_ATOMICS, UNSIGNED_ATOMICS } from './atomics.js';
import { MAX_SCALARS } from './control.js';
import { type Bound, type Declared, partOf } from './descriptors.js';
import { refuse } from './subset.js';
import { type Address, declareWords, loadScalar, storeScalar, VECTOR_BYTES, type Words, wordPointer } from './words.js';

/** A block variable and the bytes that are bound to it. */
interface Block {
  readonly variable: Id;
  readonly bound: Bound;
  /** Equal for blocks in one buffer. */
  readonly buffer: string;
  readonly uniform: boolean;
  readonly start: number;
  /** Infinite where it is not known. */
  readonly end: number;
  /** It is bound to a part of its buffer. */
  readonly partial: boolean;
}

/** What a pointer into a block points at. */
interface BlockPointer extends Address {
  readonly block: Block;
  readonly words: Words;
  readonly type: Id;
  /** Of the member that it lies in. */
  readonly matrixStride?: number;
  readonly rowMajor?: boolean;
}

export interface DeclaredBuffer extends Declared {
  readonly words: Words;
}

const scalarBytes = (module: SpirvModule, type: Id): number => SCALAR_BITS[componentOf(module, type)] / 8;

function strideOf(module: SpirvModule, { type: id, matrixStride = 0, rowMajor }: BlockPointer): number {
  const type = module.type(id);
  if (type.kind === 'matrix') return rowMajor ? scalarBytes(module, type.element) : matrixStride;
  if (type.kind === 'vector') return rowMajor ? matrixStride : scalarBytes(module, id);
  return module.decorations.value(id, Decoration.ArrayStride) ?? refuse(module, 'an array with no ArrayStride');
}

function part(module: SpirvModule, place: BlockPointer, index: number): BlockPointer {
  const type = module.childType(place.type, index);
  if (module.type(place.type).kind !== 'struct') {
    return { ...place, type, fixed: place.fixed + index * strideOf(module, place) };
  }
  const { decorations } = module;
  const offset = decorations.value(place.type, Decoration.Offset, index) ?? refuse(module, 'a member with no Offset');
  let inner = module.type(type);
  while (inner.kind === 'array' || inner.kind === 'runtime-array') inner = module.type(inner.element);
  const matrixStride = decorations.value(place.type, Decoration.MatrixStride, index);
  const rowMajor = inner.kind === 'matrix' && decorations.has(place.type, Decoration.RowMajor, index);
  return { ...place, type, fixed: place.fixed + offset, matrixStride, rowMajor };
}

function step(code: Builder, place: BlockPointer, index: Id): BlockPointer {
  const { module } = code;
  const fixed = fixedIndex(module, index);
  if (fixed !== undefined) return part(module, place, fixed);
  const bytes = apply(code, Op.IMul, cast(code, index, 'u32'), module.uint(strideOf(module, place)));
  const varying = place.varying === undefined ? bytes : apply(code, Op.IAdd, place.varying, bytes);
  return { ...part(module, place, 0), varying };
}

function checkedCount(module: SpirvModule, { type, block }: BlockPointer): number {
  const count = (id: Id): number => {
    const type = module.type(id);
    if (type.kind === 'struct') return type.members.reduce((sum, member) => sum + count(member), 0);
    if (type.kind === 'runtime-array') return Infinity;
    const total = 'element' in type ? partCount(module, id) * count(type.element) : 1;
    return total > MAX_SCALARS ? refuse(module, tooMany) : total;
  };
  const tooMany = `an access to more than ${MAX_SCALARS} scalars of ${module.describe(block.variable)} at once`;
  return count(type) > MAX_SCALARS ? refuse(module, tooMany) : partCount(module, type);
}

/** WebGPU keeps an access inside the buffer; robust access in Vulkan keeps it inside the descriptor's part. */
function confine(code: Builder, { fixed, varying, block, type }: BlockPointer): Address {
  const { module } = code;
  if (varying === undefined || !block.partial) return { fixed, varying };
  const last = module.uint(Math.max(0, block.end - fixed - scalarBytes(module, type)));
  return { fixed, varying: extended(code, Glsl.UMin, module.typeOf(last), [varying, last]) };
}

function load(code: Builder, place: BlockPointer): Id {
  const { module } = code;
  const count = checkedCount(module, place);
  if (count === 0) return loadScalar(code, place.words, confine(code, place), componentOf(module, place.type));
  const parts = Array.from({ length: count }, (_, index) => load(code, part(module, place, index)));
  return code.construct(place.type, parts);
}

function store(code: Builder, place: BlockPointer, value: Id): void {
  const { module } = code;
  const count = checkedCount(module, place);
  if (count === 0) storeScalar(code, place.words, confine(code, place), componentOf(module, place.type), value);
  for (let index = 0; index < count; index++) store(code, part(module, place, index), code.extract(value, [index]));
}

/** An atomic's operands are its pointer, its scope, one semantics (two to compare and exchange), then its values. */
function atomic(code: Builder, old: Instruction, place: BlockPointer): void {
  const { module } = code;
  const { words } = place;
  if (words.unit === 'f16') refuse(module, `an atomic beside 16-bit floats in ${module.describe(words.variable)}`);
  const valuesFrom = old.op === Op.AtomicCompareExchange ? 4 : 3;
  const values = old.operands.slice(valuesFrom).map((value) => cast(code, value, words.unit));
  const operands = [wordPointer(code, words, confine(code, place)), ...old.operands.slice(1, valuesFrom), ...values];
  if (old.op === Op.AtomicStore) code.effect(old.op, operands);
  else supply(code, old, code.value(old.op, module.vectorType(words.unit), operands));
}

function hasHalves(module: SpirvModule, root: Id): boolean {
  const types = new Set([root]);
  for (const id of types) {
    const type = module.type(id);
    if (type.kind === 'float' && type.bits === 16) return true;
    for (const inner of type.kind === 'struct' ? type.members : 'element' in type ? [type.element] : [])
      types.add(inner);
  }
  return false;
}

/** The stores and atomics on each buffer. */
function writesByBuffer(module: SpirvModule, blocks: readonly Block[]): Map<string | undefined, Instruction[]> {
  const bufferOf = new Map(blocks.map(({ variable, buffer }) => [variable, buffer]));
  const writes = instructionsIn(module).filter(({ op, id, operands: [pointer] }) => {
    const buffer = bufferOf.get(pointer);
    if (buffer !== undefined && (isAccessChain(op) || op === Op.CopyObject)) bufferOf.set(id, buffer);
    return op === Op.Store || isAtomic(op);
  });
  return groupBy(writes, ({ operands }) => bufferOf.get(operands[0]));
}

function unitFor(module: SpirvModule, writes: readonly Instruction[], name: string): Words['unit'] {
  const uses = (ops: readonly number[]): boolean => writes.some(({ op }) => ops.includes(op));
  const signed = uses(SIGNED_ATOMICS);
  if (signed && uses(UNSIGNED_ATOMICS)) {
    refuse(module, `a mix of signed and unsigned atomic minima or maxima in ${name}`);
  }
  if (writes.some(({ op, operands }) => op === Op.Store && hasHalves(module, module.typeOf(operands[1])))) return 'f16';
  return signed ? 'i32' : 'u32';
}

function declare(
  module: SpirvModule,
  blocks: readonly Block[],
  writes: readonly Instruction[],
  limit: number,
): DeclaredBuffer {
  const { variable, bound } = required(blocks[0], 'a block');
  const reach = ({ variable, start, end }: Block): number =>
    Math.min(end, start + byteSize(module, module.pointerOf(variable).pointee, new Constants(module)));
  const vectors = Math.ceil(Math.max(1, ...blocks.map(reach)) / VECTOR_BYTES);
  const uniform = blocks.every((block) => block.uniform) && vectors * VECTOR_BYTES <= limit;
  const name = module.names.get(variable) || module.names.get(module.pointerOf(variable).pointee);
  const words = declareWords(module, name, unitFor(module, writes, `\`${name}\``), uniform ? vectors : undefined);
  return {
    words,
    variable: words.variable,
    type: { kind: uniform ? 'uniform-buffer' : 'storage-buffer', access: writes.length > 0 ? 'read-write' : 'read' },
    origin: partOf(bound, 'buffer'),
    size: uniform ? vectors * VECTOR_BYTES : undefined,
  };
}

function lengthOf(code: Builder, array: BlockPointer): Id {
  const { module } = code;
  const { block, words, fixed } = array;
  const stride = strideOf(module, array);
  if (block.end < Infinity) return module.uint(Math.max(0, Math.floor((block.end - fixed) / stride)));
  const units = code.value(Op.ArrayLength, module.vectorType('u32'), [words.variable, 0]);
  const bytes = apply(code, Op.IMul, units, module.uint(SCALAR_BITS[words.unit] / 8));
  return apply(code, Op.UDiv, apply(code, Op.ISub, bytes, module.uint(fixed)), module.uint(stride));
}

function rewrite(places: Map<Id, BlockPointer>, old: Instruction, code: Builder): boolean {
  const { module } = code;
  const { op, operands } = old;
  const pointer = module.idsIn(old).find((id) => places.has(id));
  const place = places.get(pointer ?? 0);
  if (!place) return false;
  const unknown = (): never =>
    refuse(module, `${opName(op)} on a pointer into ${module.describe(place.block.variable)}`);
  if (pointer !== operands[0]) unknown();
  if (isAccessChain(op) || op === Op.CopyObject) {
    places.set(
      old.id,
      operands.slice(1).reduce((from, index) => step(code, from, index), place),
    );
  } else if (op === Op.ArrayLength) supply(code, old, lengthOf(code, part(module, place, operands[1])));
  else if (op === Op.Load) supply(code, old, load(code, place));
  else if (op === Op.Store) store(code, place, operands[1]);
  else if (isAtomic(op)) atomic(code, old, place);
  else unknown();
  return true;
}

/** `limit` is the most bytes that a uniform buffer may have. */
export function flattenBuffers(module: SpirvModule, all: ReadonlyMap<Id, Bound>, limit: number): DeclaredBuffer[] {
  const blocks = [...all].flatMap(([variable, bound]): Block[] => {
    const { type, origin, facts } = bound;
    if (!type.kind.endsWith('buffer')) return [];
    const { id = origin, start = 0, end = Infinity, size = Infinity } = facts.buffer ?? {};
    const uniform = type.kind === 'uniform-buffer';
    return [{ variable, bound, buffer: JSON.stringify(id), start, end, partial: end - start < size, uniform }];
  });
  const writes = writesByBuffer(module, blocks);
  const places = new Map<Id, BlockPointer>();
  const declared = [...groupBy(blocks, ({ buffer }) => buffer)].map(([buffer, sharers]) => {
    const made = declare(module, sharers, writes.get(buffer) ?? [], limit);
    for (const block of sharers) {
      const type = module.pointerOf(block.variable).pointee;
      places.set(block.variable, { block, words: made.words, type, fixed: block.start });
    }
    return made;
  });
  editCode(module, (old, code) => rewrite(places, old, code));
  return declared;
}
