// Holds MSL that MoltenVK wrote against what it makes of a module in one pipeline or another.
import { isUnused, isValue, type Leaf } from '../../interface/leaves.js';
import type { EntryPoint } from '../../interface/module.js';
import { RECORD_ROUTES } from '../../interface/tessellation.js';
import { typeName } from '../../interface/types.js';
import { segmentsOf } from '../names.js';
import { bufferOf } from '../order.js';
import { isPlaceholder, type RecordEnd, valuesOf } from '../records.js';
import { sideOf, sidesOf } from '../side.js';
import { isPerVertexBuiltIn } from '../vulkan-built-ins.js';
import { recordLayoutsOf } from './record-layout.js';
import { type Reflected, reflectedOf } from './reflection.js';
import { membersOf } from './varyings.js';

/** A stage of SPIR-V between its neighbours in one pipeline. */
export interface Placed {
  readonly before?: EntryPoint | undefined;
  readonly entryPoint: EntryPoint;
  readonly after?: EntryPoint | undefined;
}

/** The records that it reads, then those that it writes; each pair is for a vertex and for a patch. */
function recordsOf(entryPoint: EntryPoint): (RecordEnd | undefined)[][] {
  return [1, 0].map((end) =>
    RECORD_ROUTES.map((route) => {
      const index = bufferOf(entryPoint, route[end ? 1 : 0]);
      const record = entryPoint.records.find(({ binding }) => binding === index);
      return record && { entryPoint, record };
    }),
  );
}

const isBuiltIn = ({ declarations }: Leaf): boolean => /^gl_[A-Z]/.test(declarations[1]?.name ?? '');

const usersIn = (end: RecordEnd): Leaf[] => valuesOf(end).filter((leaf) => !isPlaceholder(leaf) && !isBuiltIn(leaf));

/** `held` in the order of the members that have their names. Undefined unless each has its own. */
function namesakesOf(members: readonly Leaf[], held: readonly Leaf[]): Leaf[] | undefined {
  const byPath = new Map(held.map((leaf) => [leaf.path, leaf]));
  const found = members.flatMap(({ path }) => byPath.get(path.replace(/^\w+\./, '')) ?? []);
  return new Set(found).size === held.length && held.every((leaf) => segmentsOf(leaf, 'spirv')) ? found : undefined;
}

/** Where names are stripped or changed, order tells: a record has the user's members in that of their locations. */
export function locateRecords(msl: EntryPoint, spirv: EntryPoint): void {
  const records = recordsOf(msl);
  for (const [direction, side] of sidesOf(spirv).entries()) {
    for (const [rate, end] of records[direction]?.entries() ?? []) {
      if (!end) continue;
      const held = [...(recordLayoutsOf(side, [])[rate]?.offsets.keys() ?? [])].filter(isValue);
      const members = usersIn(end);
      if (members.length !== held.length) continue;
      const sources = namesakesOf(members, held) ?? held;
      end.record.locations = new Map(members.map((leaf, at) => [leaf, sources[at]?.attributes.location ?? -1]));
    }
  }
}

const isKernel = ({ entryPoint, after }: Placed): boolean =>
  entryPoint.stage === 'tessellation-control' || after?.stage === 'tessellation-control';

const toldOfInputs = ({ before }: Placed): Reflected[] => (before ? reflectedOf(sideOf(before, 'outputs')) : []);

const toldOfOutputs = (placed: Placed): Reflected[] =>
  placed.after && isKernel(placed) ? reflectedOf(sideOf(placed.after, 'inputs')) : [];

/** Of the parts of an interface that depend on the neighbours. Equal to `foundInterface` of the MSL that MoltenVK writes. */
export function expectedInterface(placed: Placed): string {
  const { entryPoint } = placed;
  const [inputs, outputs] = sidesOf(entryPoint);
  if (entryPoint.stage === 'fragment') {
    const members = membersOf(inputs, toldOfInputs(placed)).filter(({ leaf }) => !leaf.variable.unused);
    return JSON.stringify(
      members.map(({ user, type }) => `${/^user\((.*)\)/.exec(user)?.[1]} ${typeName(type)}`).sort(),
    );
  }
  const layouts = [
    entryPoint.stage === 'vertex' ? [] : recordLayoutsOf(inputs, toldOfInputs(placed)),
    isKernel(placed) ? recordLayoutsOf(outputs, toldOfOutputs(placed)) : [],
  ];
  const records = layouts.map((pair) =>
    pair
      .filter(({ stride }) => stride > 0)
      .map(({ stride, offsets, types }) => [
        stride,
        ...[...offsets].flatMap(([leaf, at]) =>
          isValue(leaf) ? `${at} ${typeName(types.get(leaf) ?? leaf.type)}` : [],
        ),
      ]),
  );
  return JSON.stringify([isKernel(placed), records]);
}

export function foundInterface(msl: EntryPoint): string {
  if (msl.stage === 'fragment') {
    const { values } = sideOf(msl, 'inputs');
    return JSON.stringify(values.map(({ attributes, type }) => `${attributes.user} ${typeName(type)}`).sort());
  }
  const records = recordsOf(msl).map((pair) =>
    pair.flatMap((end) =>
      end ? [[end.record.stride, ...usersIn(end).map(({ offset, type }) => `${offset} ${typeName(type)}`)]] : [],
    ),
  );
  return JSON.stringify([msl.stage === 'compute', records]);
}

/** What MoltenVK's shader cache compares: a conversion serves any pipeline that `offers` all that it `uses`. */
export interface CacheKey {
  readonly uses: readonly string[];
  readonly offers: ReadonlySet<string>;
}

export function cacheKeyOf(placed: Placed): CacheKey {
  const { before, entryPoint, after } = placed;
  const modes = [before, entryPoint, after].flatMap((each) => each?.modes ?? []);
  const patch = entryPoint.stage === 'fragment' ? undefined : modes.find((mode) => /^(Triangles|Quads)$/.test(mode));
  const options = `${isKernel(placed)} ${patch}`;
  const told = [toldOfInputs(placed), toldOfOutputs(placed).filter(({ leaf }) => isPerVertexBuiltIn(leaf))];
  const variables = sidesOf(entryPoint).flatMap(({ leaves, direction }, at) => {
    const used = leaves.filter((leaf) => (isValue(leaf) ? !leaf.variable.unused : !isUnused(leaf)));
    const places = new Set(used.map(({ attributes }) => attributes.builtIn ?? attributes.location));
    // A filler counts as used, unless it stands for a built-in.
    const hasFillers = at === 0 && entryPoint.stage !== 'fragment';
    const filled = new Set(
      hasFillers
        ? recordLayoutsOf(sideOf(entryPoint, direction), told[at] ?? []).flatMap(({ fillers }) => fillers)
        : [],
    );
    return (told[at] ?? []).map(({ leaf, leaf: { attributes }, location, component, type }) => ({
      key: [direction, location, component, attributes.builtIn, attributes.rate, type.width].join(),
      isUsed: places.has(attributes.builtIn ?? location) || (isValue(leaf) && filled.has(leaf)),
    }));
  });
  return {
    uses: [options, ...variables.flatMap(({ key, isUsed }) => (isUsed ? key : []))],
    offers: new Set([options, ...variables.map(({ key }) => key)]),
  };
}
