// Whether two stages can mean the same by the bytes of one buffer, or of the push constants.
//
// Real shaders often repeat a block carelessly and use only the part that is right. So a disagreement counts only if
// each stage accesses a member that the other's declaration contradicts: then no one layout serves both.
import type { BlockMember } from '../interface/resource.js';
import { isInteger, SCALAR_BITS } from '../interface/types.js';

type Block = readonly BlockMember[];

const endOf = ({ offset, size }: BlockMember): number => offset + size;

const overlaps = (a: BlockMember, b: BlockMember): boolean => a.offset < endOf(b) && b.offset < endOf(a);

/** Signed and unsigned integers hold small numbers alike, and an address may be declared as two words. */
function scalarsDiffer({ type: { scalar: a } }: BlockMember, { type: { scalar: b } }: BlockMember): boolean {
  return isInteger(a) !== isInteger(b) || (!isInteger(a) && SCALAR_BITS[a] !== SCALAR_BITS[b]);
}

export function matrixLayoutsDiffer({ matrix: a }: BlockMember, { matrix: b }: BlockMember): boolean {
  return a !== undefined && b !== undefined && (a.rowMajor !== b.rowMajor || a.stride !== b.stride);
}

/** Whether members of `block` fill `whole`, as four vectors fill a matrix. */
function isFilled(whole: BlockMember, block: Block): boolean {
  const inside = block.filter((each) => each.offset >= whole.offset && endOf(each) <= endOf(whole));
  const { type } = whole;
  const bytes = ((type.kind === 'matrix' ? type.columns * type.rows : type.width) * SCALAR_BITS[type.scalar]) / 8;
  return inside.reduce((sum, { size }) => sum + size, 0) >= bytes;
}

/** `a` of the block `own` and `b` of `other` share bytes. */
function contradicts(a: BlockMember, own: Block, b: BlockMember, other: Block): boolean {
  if (scalarsDiffer(a, b) || matrixLayoutsDiffer(a, b)) return true;
  if (b.path && own.some(({ path, offset }) => path === b.path && offset !== b.offset)) return true;
  // One stage may declare fewer components of a value than the other.
  const mayBeOneValue =
    a.offset === b.offset && a.type.kind === b.type.kind && (!a.path || !b.path || a.path === b.path);
  if (mayBeOneValue) return false;
  return !(a.size >= b.size ? isFilled(a, other) : isFilled(b, own));
}

/** The first member of `own` that is accessed and that `other` contradicts, with the member that does so. */
function contradictionIn(own: Block, other: Block): [BlockMember, BlockMember] | undefined {
  const byPath = new Map(other.map((member) => [member.path, member]));
  for (const member of own.filter(({ used }) => used)) {
    const namesake = member.path ? byPath.get(member.path) : undefined;
    const rival =
      namesake && namesake.offset !== member.offset
        ? namesake
        : other.find((each) => overlaps(member, each) && contradicts(member, own, each, other));
    if (rival) return [member, rival];
  }
  return undefined;
}

const rangeOf = (block: Block): [start: number, end: number] => [
  Math.min(...block.map(({ offset }) => offset)),
  Math.max(...block.map(endOf)),
];

/** A member of `first` and one of `second` that show the disagreement, if there is one. */
export function disagreementOf(first: Block, second: Block): [BlockMember, BlockMember] | undefined {
  const [[firstStart, firstEnd], [secondStart, secondEnd]] = [rangeOf(first), rangeOf(second)];
  // Stages that have ranges of their own may reuse a name.
  if (firstEnd <= secondStart || secondEnd <= firstStart) return undefined;
  const found = contradictionIn(first, second);
  return found && contradictionIn(second, first) && found;
}
