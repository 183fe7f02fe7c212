// The structs in which MoltenVK's tessellation stages hand on their data, as `add_interface_block` declares them.
import { groupBy, range } from '../../base/collections.js';
import { alignUp } from '../../base/numbers.js';
import { isUnused, isValue, type Leaf } from '../../interface/leaves.js';
import { type IoType, SCALAR_BITS, type VectorType } from '../../interface/types.js';
import type { Side } from '../side.js';
import { isPerVertexBuiltIn } from '../vulkan-built-ins.js';
import { type Reflected, widened } from './reflection.js';

/** A member of a record. `types` has its leaves' types, once widened. A filler has no leaves. */
interface Member {
  readonly type: IoType;
  readonly types: ReadonlyMap<Leaf, VectorType | undefined>;
  readonly location: number | undefined;
  /** How many locations it keeps from being filled. */
  readonly count: number;
  readonly builtIn?: string | undefined;
  /** What it stands in for, of the other stage. */
  readonly filler?: Leaf;
}

export interface RecordLayout {
  readonly stride: number;
  readonly offsets: ReadonlyMap<Leaf, number>;
  /** The leaves' types, where they are not the declared ones. */
  readonly types: ReadonlyMap<Leaf, VectorType | undefined>;
  /** The other stage's leaves for which it has fillers. */
  readonly fillers: readonly Leaf[];
}

/** The built-ins that a record holds, in its order. They follow all else. */
const BUILT_INS = ['Position', 'PointSize', 'ClipDistance', 'CullDistance', 'Layer', 'ViewportIndex'];

export const isPatch = ({ attributes }: Leaf): boolean => attributes.rate === 'patch';

interface Extent {
  readonly size: number;
  readonly alignment: number;
  /** Of each leaf. */
  readonly offsets: readonly number[];
}

function structExtent(members: readonly Extent[]): Extent {
  let end = 0;
  const offsets = members.flatMap(({ size, alignment, offsets }) => {
    const start = alignUp(end, alignment);
    end = start + size;
    return offsets.map((offset) => start + offset);
  });
  const alignment = members.reduce((most, each) => Math.max(most, each.alignment), 1);
  return { size: alignUp(end, alignment), alignment, offsets };
}

/** `widths` gives each leaf's type in turn, where that is not the declared one. */
function extentOf(type: IoType, widths: Iterator<VectorType | undefined>): Extent {
  if (type.kind === 'struct') return structExtent(type.members.map((member) => extentOf(member.type, widths)));
  if (type.kind === 'array') return structExtent(range(type.length).map(() => extentOf(type.element, widths)));
  if (type.kind === 'opaque') return structExtent([]);
  if (type.kind === 'matrix') {
    const column: IoType = { kind: 'vector', scalar: type.scalar, width: type.rows };
    return extentOf({ kind: 'array', element: column, length: type.columns }, widths);
  }
  const { width } = widths.next().value ?? type;
  const size = ((width === 3 ? 4 : width) * SCALAR_BITS[type.scalar]) / 8;
  return { size, alignment: size, offsets: [0] };
}

/** A block gives a member for each of its own, numbered on from the first. Any other variable stays whole. */
function variableMembers(leaves: readonly Leaf[], neighbour: readonly Reflected[], widens: boolean): Member[] {
  const [first] = leaves;
  if (!first) return [];
  const { variable, attributes } = first;
  const isBlock = variable.type.kind === 'struct' && variable.type.block;
  let next = attributes.location;
  return [...groupBy(leaves, ({ declarations }) => declarations[isBlock ? 1 : 0] ?? variable)].map(
    ([{ type }, own]) => {
      const { builtIn } = own[0]?.attributes ?? {};
      const reflected =
        builtIn === undefined ? undefined : neighbour.find((each) => each.leaf.attributes.builtIn === builtIn);
      next ??= reflected?.location;
      const location = builtIn !== undefined && !reflected ? undefined : next;
      const count = builtIn !== undefined && type.kind === 'array' ? type.length : own.length;
      if (location !== undefined) next = location + count;
      const mayWiden = widens && (type.kind === 'vector' || isBlock || own[0]?.declarations[1] !== undefined);
      const types = own.map((leaf, index): [Leaf, VectorType | undefined] => {
        if (!mayWiden || location === undefined || !isValue(leaf)) return [leaf, undefined];
        const isInStruct = leaf.declarations.length > (isBlock ? 2 : 1);
        if (isInStruct && variable.attributes.location === undefined) return [leaf, undefined];
        // Structs are widened first, and by the locations that follow the variable's.
        return [leaf, widened(leaf.type, neighbour, location + index, leaf.attributes.component)];
      });
      return { type, types: new Map(types), location, count, builtIn };
    },
  );
}

/** A vertex kernel's variables that share a location become one vector. */
function merged(members: readonly Member[]): Member[] {
  const componentOf = (leaf: Leaf): number => leaf.attributes.component ?? 0;
  const isLoose = ({ type, types, builtIn }: Member): boolean =>
    type.kind === 'vector' && !builtIn && [...types.keys()].every(({ steps }) => steps.length === 0);
  return [...groupBy(members, (member) => (isLoose(member) ? member.location : member)).values()].flatMap((sharers) => {
    const leaves = sharers.flatMap(({ types }) => [...types.keys()]).filter(isValue);
    const [[first], last] = [sharers, leaves.toSorted((a, b) => componentOf(a) - componentOf(b)).at(-1)];
    if (!first || !last || !isLoose(first) || componentOf(last) === 0) return sharers;
    const type = { ...last.type, width: componentOf(last) + last.type.width };
    return { ...first, type, types: new Map(leaves.slice(0, 1).map((leaf) => [leaf, type])) };
  });
}

function layOut(members: readonly Member[]): RecordLayout {
  const rank = ({ builtIn }: Member): number => BUILT_INS.indexOf(builtIn ?? '');
  const sorted = members.toSorted((a, b) => rank(a) - rank(b) || (a.location ?? 0) - (b.location ?? 0));
  // A built-in is one leaf, even if it is an array.
  const extents = sorted.map(({ type, types, builtIn }) => {
    const extent = extentOf(type, types.values());
    return { ...extent, offsets: extent.offsets.slice(0, builtIn ? 1 : types.size) };
  });
  const { size, offsets } = structExtent(extents);
  const leaves = sorted.flatMap(({ types }) => [...types.keys()]);
  return {
    stride: size,
    offsets: new Map(leaves.map((leaf, index) => [leaf, offsets[index] ?? 0])),
    types: new Map(sorted.flatMap(({ types }) => [...types])),
    fillers: sorted.flatMap(({ filler }) => filler ?? []),
  };
}

/**
 * The record for each vertex, then that for each patch. A reader has a filler for each location of its writer that it
 * does not take, and a writer one for each built-in that its reader takes and it lacks.
 */
export function recordLayoutsOf(side: Side, neighbour: readonly Reflected[]): [RecordLayout, RecordLayout] {
  const reads = side.direction === 'inputs';
  const isHeld = (leaf: Leaf): boolean =>
    isValue(leaf)
      ? !(reads && leaf.variable.unused)
      : BUILT_INS.includes(leaf.attributes.builtIn ?? '') && !isUnused(leaf);
  const offered = neighbour.filter(({ leaf }) =>
    reads ? !leaf.attributes.builtIn?.startsWith('TessLevel') : isPerVertexBuiltIn(leaf),
  );
  const taken = new Set<number>();
  const layoutOf = (patch: boolean): RecordLayout => {
    const leaves = side.leaves.filter((leaf) => isPatch(leaf) === patch && isHeld(leaf));
    const variables = [...groupBy(leaves, ({ variable }) => variable).values()];
    const members = merged(variables.flatMap((each) => variableMembers(each, neighbour, reads)));
    for (const { location, count } of members) {
      if (location !== undefined) for (const index of range(count)) taken.add(location + index);
    }
    const isDeclared = members.length > 0 || (!patch && side.leaves.some(isPerVertexBuiltIn));
    for (const { leaf, type, location } of isDeclared ? offered : []) {
      if (taken.has(location) || (reads && isPatch(leaf) !== patch)) continue;
      taken.add(location);
      members.push({ type, types: new Map(), location, count: 1, filler: leaf });
    }
    return layOut(members);
  };
  return [layoutOf(false), layoutOf(true)];
}
