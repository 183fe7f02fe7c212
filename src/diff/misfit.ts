// A partner has the source's locations. Some compilers may rightly give their output others, and are not to blame then.
import { traitsOf } from '../dialects/dialects.js';
import { isUnused, isValue, leavesOf, type ValueLeaf } from '../interface/leaves.js';
import type { Direction, EntryPoint } from '../interface/module.js';
import type { LoadedStage } from '../prepare/load.js';
import type { Fixture } from './fixture/fixture.js';

const valuesOf = (entryPoint: EntryPoint, direction: Direction): ValueLeaf[] =>
  leavesOf(entryPoint, direction).filter(isValue);

function misfitOn(
  source: EntryPoint,
  { entryPoint: output, shader }: LoadedStage,
  direction: Direction,
): string | undefined {
  const [before, after] = [valuesOf(source, direction), valuesOf(output, direction)];
  const { compiler, translation } = shader.origin ?? {};
  if (after.some(({ attributes }) => attributes.location === undefined) && traitsOf(output).linksBy === 'name') {
    return `${compiler} links its ${direction} by name, so no partner fits`;
  }
  if (before.some(({ attributes }) => attributes.component) && output.dialect !== source.dialect) {
    return `its ${direction} share a location, and compilers link those in different ways`;
  }
  if (translation?.from !== 'hlsl' && translation?.from !== 'slang') return undefined;
  const placeOf = ({ attributes, type }: ValueLeaf): string =>
    `${attributes.location} ${attributes.component ?? 0} ${type.scalar}`;
  const places = new Set(after.map(placeOf));
  const isKept =
    before.every((leaf) => isUnused(leaf) || places.has(placeOf(leaf))) &&
    after.every((leaf) => before.some((own) => placeOf(own) === placeOf(leaf)));
  return isKept ? undefined : `${compiler} gives its ${direction} other locations than the reference has`;
}

/** Only the two ends count: between the stages of a whole pipeline, the compiler's outputs meet each other. */
export function misfitOf({ views }: Fixture, outputs: readonly LoadedStage[]): string | undefined {
  const ends = [
    [0, 'inputs'],
    [-1, 'outputs'],
  ] as const;
  return ends
    .map(([at, direction]) => {
      const [view, output] = [views.at(at), outputs.at(at)];
      return view && output && misfitOn(view.entryPoint, output, direction);
    })
    .find(Boolean);
}
