// Where each scalar of a buffer lies, by Vulkan's "Offset and Stride Assignment" and Direct3D's packing rules. It is
// worked out from the shape alone, and never read from a compiler's output.
import { range } from '../../base/collections.js';
import { alignUp } from '../../base/numbers.js';
import type { MatrixType, VectorType } from '../../interface/types.js';
import { vector } from '../shape.js';
import { isHlsl, type Layout, type LayoutType, type Member } from './shape.js';

/** `registers` is how Direct3D packs a constant buffer. */
export type Rules = Layout['rules'] | 'registers';

/** Every scalar has 32 bits. */
export const WORD = 4;
const REGISTER = 16;

export interface Extent {
  readonly size: number;
  readonly alignment: number;
}

const leastAlignment = (rules: Rules): number => (rules === 'std140' || rules === 'registers' ? REGISTER : WORD);

/** A matrix lies as an array of its columns, or of its rows. */
function asArray({ scalar, columns, rows }: MatrixType, rowMajor: boolean): LayoutType & { kind: 'array' } {
  return { kind: 'array', element: vector(scalar, rowMajor ? columns : rows), length: rowMajor ? rows : columns };
}

export function strideOf(element: LayoutType, rules: Rules, rowMajor: boolean): number {
  const { size, alignment } = extentOf(element, rules, rowMajor);
  return alignUp(size, Math.max(alignment, leastAlignment(rules)));
}

export function extentOf(type: LayoutType, rules: Rules, rowMajor: boolean): Extent {
  switch (type.kind) {
    case 'vector': {
      const isPacked = rules === 'scalar' || rules === 'registers';
      return { size: WORD * type.width, alignment: isPacked ? WORD : WORD * (type.width === 3 ? 4 : type.width) };
    }
    case 'matrix':
      return extentOf(asArray(type, rowMajor), rules, rowMajor);
    case 'array': {
      const { size, alignment: own } = extentOf(type.element, rules, rowMajor);
      const alignment = Math.max(own, leastAlignment(rules));
      const stride = alignUp(size, alignment);
      // Direct3D does not pad the last element.
      return { size: stride * (type.length - 1) + (rules === 'registers' ? size : stride), alignment };
    }
    case 'struct':
      return placeMembers(type.members, rules, rowMajor);
  }
}

export function placeMembers(
  members: readonly Member[],
  rules: Rules,
  inherited = false,
): Extent & { offsets: number[] } {
  const offsets: number[] = [];
  let [end, greatest] = [0, leastAlignment(rules)];
  for (const isLate of [false, true]) {
    for (const [index, { type, rowMajor = inherited, gap = 0, late = false, align = 0 }] of members.entries()) {
      if (late !== isLate) continue;
      const { size, alignment: own } = extentOf(type, rules, rowMajor);
      const alignment = Math.max(own, align);
      const straddles = rules === 'registers' && (end % REGISTER) + size > REGISTER;
      const offset = alignUp(end, straddles ? REGISTER : alignment) + gap * alignment;
      offsets[index] = offset;
      [end, greatest] = [offset + size, Math.max(greatest, alignment)];
    }
  }
  return { offsets, size: rules === 'registers' ? end : alignUp(end, greatest), alignment: greatest };
}

/** A scalar, a vector, or what indexing a matrix gives. */
export interface Leaf {
  /** The index of the block's member that it lies in. */
  readonly member: number;
  /** From that member: the names of members, and indices. */
  readonly steps: readonly (string | number)[];
  readonly type: VectorType;
  /** Of each component, in bytes. */
  readonly offsets: readonly number[];
}

export const memberName = (index: number): string => `m${index}`;

export function leavesOf(layout: Layout, rules: Rules = layout.rules): Leaf[] {
  function walk(type: LayoutType, at: number, rowMajor: boolean, steps: Leaf['steps']): Omit<Leaf, 'member'>[] {
    switch (type.kind) {
      case 'vector':
        return [{ steps, type, offsets: range(type.width).map((index) => at + WORD * index) }];
      case 'matrix': {
        // Indexing gives a row in HLSL, and a column in the others.
        const { element, length } = asArray(type, isHlsl(layout));
        const stride = strideOf(asArray(type, rowMajor).element, rules, rowMajor);
        const [outer, inner] = rowMajor === isHlsl(layout) ? [stride, WORD] : [WORD, stride];
        return range(length).flatMap((index) =>
          walk(element, 0, rowMajor, [...steps, index]).map((leaf) => ({
            ...leaf,
            offsets: leaf.offsets.map((_, component) => at + outer * index + inner * component),
          })),
        );
      }
      case 'array': {
        const stride = strideOf(type.element, rules, rowMajor);
        return range(type.length).flatMap((index) =>
          walk(type.element, at + stride * index, rowMajor, [...steps, index]),
        );
      }
      case 'struct': {
        const { offsets } = placeMembers(type.members, rules, rowMajor);
        return type.members.flatMap((each, index) =>
          walk(each.type, at + (offsets[index] ?? 0), each.rowMajor ?? rowMajor, [...steps, memberName(index)]),
        );
      }
    }
  }
  const { offsets } = placeMembers(layout.members, rules);
  return layout.members.flatMap(({ type, rowMajor = false }, member) =>
    walk(type, offsets[member] ?? 0, rowMajor, []).map((leaf) => ({ ...leaf, member })),
  );
}

/** The bytes of the buffer, and the length that they give an unsized array. */
export function bufferOf({ members, rules, space }: Layout): { bytes: number; length?: number } {
  const { size, offsets } = placeMembers(members, rules);
  const last = members.at(-1);
  if (last?.unsized && last.type.kind === 'array') {
    const stride = strideOf(last.type.element, rules, last.rowMajor ?? false);
    return { bytes: size, length: Math.floor((size - (offsets.at(-1) ?? 0)) / stride) };
  }
  // What follows the block shows an access past its end.
  return { bytes: alignUp(size, REGISTER) + (space === 'push-constants' ? 0 : REGISTER) };
}
