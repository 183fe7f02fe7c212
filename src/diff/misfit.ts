// A partner has the source's locations. Some compilers may rightly give their output others, and are not to blame then.
import { traitsOf } from '../dialects/dialects.js';
import { isUnused, isValue, leavesOf, type ValueLeaf } from '../interface/leaves.js';
import type { Direction, EntryPoint } from '../interface/module.js';
import { formerNames } from '../prepare/compiled/names.js';
import type { LoadedStage } from '../prepare/load.js';
import type { Fixture } from './fixture/fixture.js';
import type { StageView } from './view.js';

const valuesOf = (entryPoint: EntryPoint, direction: Direction): ValueLeaf[] =>
  leavesOf(entryPoint, direction).filter(isValue);

/** An attribute `[[vk::location(N)]]`, and then only the rest of a declaration up to its name. */
const STATED = /vk\s*::\s*location\s*\([^()]*\)[^\]]*\]\](\s*\[\[[^\]]*\]\])*[\w\s]*$/;
const LONGEST_DECLARATION = 200;

const statesLocation = ({ span }: ValueLeaf): boolean =>
  span !== undefined && STATED.test(span.source.text.slice(Math.max(0, span.start - LONGEST_DECLARATION), span.start));

const memberOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1);

/** DXC names a variable after its semantic, and the others after its declaration. */
function isCounterpart({ path, variable: { semantic } }: ValueLeaf, other: ValueLeaf): boolean {
  const named = other.variable.semantic ?? /^(?:in|out)[._]var[._](\w+)$/.exec(other.path)?.[1];
  if (semantic && named) return semantic.toUpperCase() === named.toUpperCase();
  return formerNames(memberOf(other.path)).includes(memberOf(path));
}

function misfitOn(
  { entryPoint: source, loaded }: StageView,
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
  // `SV_Target` has its location in its name.
  if (source.stage === 'fragment' && direction === 'outputs') return undefined;
  const declared = valuesOf(loaded.entryPoint, direction);
  if (output.dialect === 'spirv' && declared.length > 0 && declared.every(statesLocation)) return undefined;
  const placeOf = ({ attributes, type }: ValueLeaf): string =>
    `${attributes.location} ${attributes.component ?? 0} ${type.scalar}`;
  const places = new Set(after.map(placeOf));
  const hasMoved = (leaf: ValueLeaf): boolean => {
    const counterparts = after.filter((other) => isCounterpart(leaf, other));
    return counterparts.length > 0 && counterparts.every((other) => placeOf(other) !== placeOf(leaf));
  };
  const isKept =
    !declared.some((leaf) => !isUnused(leaf) && hasMoved(leaf)) &&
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
      return view && output && misfitOn(view, output, direction);
    })
    .find(Boolean);
}
