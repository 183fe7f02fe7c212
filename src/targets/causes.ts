// Why two stages disagree, where their declarations tell.
import { groupBy } from '../base/collections.js';
import { locationCount, type ValueLeaf } from '../interface/leaves.js';
import { type Boundary, ownLocation, type Side } from './side.js';

/** Whether each arrayed variable starts where the one before would end if its outer array took locations. */
function countsOuterArray({ values }: Side): string | undefined {
  const extents = [...groupBy(values, ({ variable }) => variable)]
    .map(([{ arrayed }, leaves]) => ({
      length: typeof arrayed === 'number' ? arrayed : 1,
      start: Math.min(...leaves.map((leaf) => ownLocation(leaf) ?? Number.NaN)),
      size: leaves.reduce((sum, { type }) => sum + locationCount(type), 0),
    }))
    .sort((a, b) => a.start - b.start);
  const before = extents.slice(0, -1);
  const spaced = before.every(({ start, size, length }, index) => extents[index + 1]?.start === start + size * length);
  if (!spaced || before.every(({ length }) => length <= 1)) return undefined;
  let next = extents[0]?.start ?? 0;
  const right = extents.map(({ size }) => {
    next += size;
    return next - size;
  });
  return `${extents.map(({ start }) => start).join(', ')} in place of ${right.join(', ')}`;
}

/** Each faulty input asks, and the answer is the whole side's. */
const outerArrayCounts = new WeakMap<Side, string | undefined>();

/** `namesake` is the output that bears the input's name, if that is not the one that feeds it. */
export function causeOf(boundary: Boundary, namesake: ValueLeaf | undefined): string | undefined {
  for (const side of [boundary.writer, boundary.reader]) {
    if (!outerArrayCounts.has(side)) outerArrayCounts.set(side, countsOuterArray(side));
    const numbers = outerArrayCounts.get(side);
    if (!numbers) continue;
    return `in the ${side.entryPoint.stage} stage, these locations count the per-vertex array, which takes none: ${numbers}`;
  }
  if (!namesake) return undefined;
  const { location, user } = namesake.attributes;
  const place =
    user !== undefined ? `as user(${user})` : location === undefined ? 'by name' : `at location ${location}`;
  return `the ${boundary.writer.entryPoint.stage} stage writes \`${namesake.path}\` ${place}; each stage may have been numbered on its own`;
}
