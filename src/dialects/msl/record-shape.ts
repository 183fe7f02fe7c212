// Finds the structs and arrays that put each leaf of a record at its planned offset.

import { groupBy } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import { alignUp } from '../../base/numbers.js';
import { type Leaf, recordLeaves } from '../../interface/leaves.js';
import type { RecordPlan } from '../../interface/plan.js';
import { ShaderError } from '../../interface/shader-error.js';
import { DROPPED } from '../../interface/tessellation.js';
import { refuse } from './editor.js';
import { type Field, type MslArray, type MslStruct, type MslType, vectorType } from './types.js';

/** Bytes of the record. Inside an array, they are those of its first element. */
interface Extent {
  readonly start: number;
  readonly size: number;
}

/** A type that needs no change inside, or a vector that must be packed. */
export interface PlainShape extends Extent {
  readonly kind: 'same' | 'packed';
  readonly type: MslType;
}

export interface StructShape extends Extent {
  readonly kind: 'struct';
  readonly type: MslStruct;
  /** By offset. */
  readonly members: readonly { readonly field: Field; readonly shape: Shape }[];
}

export interface ArrayShape extends Extent {
  readonly kind: 'array';
  readonly type: MslArray;
  readonly element: Shape;
  readonly stride: number;
}

export type Shape = PlainShape | StructShape | ArrayShape;

interface Move {
  readonly leaf: Leaf;
  readonly to: number;
}

/** A part of the record: its leaves, how many steps lead to it, and where it lies now. */
interface Piece {
  readonly moves: readonly [Move, ...Move[]];
  readonly depth: number;
  readonly offset: number;
}

/** The bytes that a piece may take, and the greatest alignment that it may demand. */
interface Room {
  readonly floor: number;
  readonly limit: number;
  readonly alignment: number;
  /** Pack every vector and start every array early, which leaves the most room for what follows. */
  readonly tight: boolean;
}

/** The greatest power of two, up to `alignment`, that divides them all. */
function dividing(alignment: number, ...values: number[]): number {
  let power = alignment;
  while (values.some((value) => value % power !== 0)) power /= 2;
  return power;
}

const firstByte = ({ moves }: Piece): number => Math.min(...moves.map(({ to }) => to));

function fail({ moves: [{ leaf }] }: Piece, reason: string): never {
  return refuse(`cannot line \`${leaf.path}\` up with its writer: ${reason}`, required(leaf.span, 'a span'));
}

function split({ moves, depth, offset }: Piece, offsetOf: (index: number) => number): Map<number, Piece> {
  const groups = groupBy(moves, ({ leaf }) => leaf.steps[depth]?.index ?? 0);
  return new Map(
    [...groups].map(([index, own]) => [
      index,
      { moves: own as [Move], depth: depth + 1, offset: offset + offsetOf(index) },
    ]),
  );
}

/** The piece as a `type`, if all its leaves move together and it fits there. */
function moved(kind: PlainShape['kind'], type: MslType, { moves, offset }: Piece, room: Room): PlainShape | undefined {
  const { size, alignment } = required(type.layout, 'a layout');
  const shift = moves[0].to - moves[0].leaf.offset;
  const start = offset + shift;
  const fits =
    start >= room.floor && start + size <= room.limit && start % alignment === 0 && alignment <= room.alignment;
  return fits && moves.every(({ leaf, to }) => to - leaf.offset === shift) ? { kind, type, start, size } : undefined;
}

function membersOf(type: MslStruct, piece: Piece, room: Room): StructShape['members'] {
  const pieces = [...split(piece, (index) => type.fields[index]?.offset ?? 0)];
  pieces.sort(([, a], [, b]) => firstByte(a) - firstByte(b));
  // The record itself may lose its fillers.
  if (piece.depth > 0 && pieces.length < type.fields.length)
    fail(piece, `\`${type.name}\` has a member that holds nothing`);
  let { floor } = room;
  return pieces.map(([index, own], position) => {
    const field = required(type.fields[index], 'a field');
    const next = pieces[position + 1]?.[1];
    const shape = shapeOf(field.type, own, { ...room, floor, limit: next ? firstByte(next) : room.limit });
    floor = shape.start + shape.size;
    return { field, shape };
  });
}

/** A struct that fills `room` exactly. */
function framed(type: MslStruct, piece: Piece, room: Room): Shape {
  const size = room.limit - room.floor;
  const same = moved('same', type, piece, room);
  if (same?.size === size) return same;
  const members = membersOf(type, piece, { ...room, alignment: dividing(room.alignment, room.floor, size) });
  return { kind: 'struct', type, members, start: room.floor, size };
}

/** What C++ will make the shape's alignment. */
function alignmentOf(shape: Shape): number {
  if (shape.kind === 'array') return alignmentOf(shape.element);
  if (shape.kind !== 'struct') return shape.type.layout?.alignment ?? 1;
  return Math.max(...shape.members.map((member) => alignmentOf(member.shape)));
}

/** A struct no larger than its members need. */
function wrapped(type: MslStruct, piece: Piece, room: Room): Shape {
  const members = membersOf(type, piece, room);
  const [first, last] = [required(members[0], 'a member').shape, required(members.at(-1), 'a member').shape];
  const shape = { kind: 'struct', type, members, start: 0, size: 0 } as const;
  const alignment = alignmentOf(shape);
  const [start, end] = [first.start - (first.start % alignment), alignUp(last.start + last.size, alignment)];
  if (start < room.floor || end > room.limit) fail(piece, 'other members lie too close to its struct');
  return { ...shape, start, size: end - start };
}

function arrayShape(type: MslArray, piece: Piece, room: Room): Shape {
  const elements = [...split(piece, (index) => (type.lead ?? 0) + index * (type.stride ?? 0)).values()];
  const [first = piece, second] = elements;
  if (!second) {
    const element = shapeOf(type.element, first, room);
    return { kind: 'array', type, element, start: element.start, stride: element.size, size: element.size };
  }
  const stride = firstByte(second) - firstByte(first);
  const even = elements.every(({ moves }, index) =>
    moves.every(({ to }, at) => to === (first.moves[at]?.to ?? 0) + index * stride),
  );
  if (!even || stride <= 0) fail(piece, 'the elements of its array would not be evenly spaced');
  const size = stride * type.length;
  // The first element must end where the others still fit after it.
  const limit = Math.min(firstByte(second), room.limit - size + stride);
  const own = shapeOf(type.element, first, { ...room, limit, alignment: dividing(room.alignment, stride) });
  const alignment = alignmentOf(own);
  const latest = Math.min(own.start, limit - stride);
  const earliest = alignUp(Math.max(room.floor, own.start + own.size - stride), alignment);
  if (earliest > latest) fail(piece, 'other members lie between its parts');
  const start = room.tight ? earliest : latest - (latest % alignment);
  const frame = { start, size: stride };
  if (type.element.kind !== 'struct') return { kind: 'array', type, element: own, start, stride, size };
  // A struct is padded to the stride itself.
  const element =
    own.kind === 'struct'
      ? { ...own, ...frame }
      : framed(type.element, first, { ...room, floor: start, limit: start + stride, alignment });
  return { kind: 'array', type, element, start, stride, size };
}

function shapeOf(type: MslType, piece: Piece, room: Room): Shape {
  const whole = piece.moves[0].leaf.steps.length === piece.depth;
  const packed =
    type.kind === 'vector' && type.width > 1 && !type.packed
      ? moved('packed', vectorType(type.scalar, type.width, true), piece, room)
      : undefined;
  const loose = room.tight && !whole && type.kind !== 'matrix';
  const plain = (room.tight ? packed : undefined) ?? (loose ? undefined : moved('same', type, piece, room)) ?? packed;
  if (plain) return plain;
  if (type.kind === 'struct') return wrapped(type, piece, room);
  if (type.kind === 'array' && !whole) return arrayShape(type, piece, room);
  if (type.kind === 'matrix') fail(piece, 'the columns of a matrix cannot be spaced anew');
  return fail(piece, `it does not fit at byte ${piece.moves[0].to}, between its neighbours`);
}

export function recordShape(type: MslStruct, { record, offsets, stride }: RecordPlan): Shape {
  const [move, ...moves] = recordLeaves(record).flatMap((leaf, index) => {
    const to = required(offsets[index], 'an offset');
    return to === DROPPED ? [] : { leaf, to };
  });
  if (!move) return refuse(`cannot line \`${type.name}\` up with its writer: it has no members`, type.syntax.span);
  const room = { floor: 0, limit: stride, alignment: type.layout?.alignment ?? 1 };
  const piece: Piece = { moves: [move, ...moves], depth: 0, offset: 0 };
  try {
    return framed(type, piece, { ...room, tight: false });
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    return framed(type, piece, { ...room, tight: true });
  }
}
