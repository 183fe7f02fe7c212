// From wires to the declarations of one side.

import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { createNamer } from '../dialects/text/names.js';
import { isValue, type Leaf, locationCount } from '../interface/leaves.js';
import type { Part, Slot } from '../interface/plan.js';
import { type Attributes, isInteger } from '../interface/types.js';
import { mustBeFlat } from '../targets/declarations.js';
import { interpolationOf } from '../targets/matching.js';
import { isFragmentInput, ownAttributes, type Side, spaceOf } from '../targets/side.js';
import type { LocationAddress } from './locations.js';
import { flatName, type Link } from './naming.js';
import { both, type Wire, type WireEnd } from './wires.js';

/** Where each wire goes, and whether those that share a location become one vector. */
export interface Routing {
  readonly addresses: ReadonlyMap<Wire, LocationAddress | Link>;
  readonly merges: boolean;
  /** The fewest components that the colour output at each location may have. */
  readonly colorWidths?: ReadonlyMap<number, number>;
}

type Draft = Omit<Slot, 'name'> & { readonly name?: string };

function builtInSlot(side: Side, leaf: Leaf): Draft {
  const { builtIn, location, invariant, conditional, rate } = leaf.attributes;
  // What a wrapper says of interpolation is meant for the user's values, not for a built-in beside them.
  const flat = isFragmentInput(side) && leaf.type.kind === 'vector' && isInteger(leaf.type.scalar);
  const fixed = side.role === 'attributes' || side.role === 'colors';
  const attributes: Attributes =
    traitsOf(side.entryPoint).io === 'variables'
      ? {
          ...leaf.attributes,
          location: undefined,
          component: undefined,
          ...(flat && { interpolation: 'flat' }),
          ...(fixed && { interpolation: undefined, sampling: undefined }),
        }
      : { builtIn, location, conditional, rate, invariant: builtIn === 'position' ? invariant : undefined };
  const { scalar, width } = leaf.type.kind === 'vector' ? leaf.type : { scalar: 'f32' as const, width: 1 };
  return { scalar, width, attributes, parts: [{ leaf, offset: 0 }] };
}

function attributesOf(
  side: Side,
  { leaf, interpolation, sampling }: WireEnd,
  address: LocationAddress | Link,
): Attributes {
  const { io, linksBy } = traitsOf(side.entryPoint);
  const { index, invariant, rate, perVertex, conditional, interpolant } = leaf.attributes;
  const numbered = linksBy === 'name' && side.role === 'varyings' ? `locn${address.location}` : undefined;
  return {
    location: address.location,
    component: address.component,
    user: 'name' in address ? address.user : numbered,
    index: side.role === 'colors' ? index : undefined,
    invariant: io === 'variables' ? invariant : undefined,
    ...{ interpolation, sampling, rate, perVertex, conditional, interpolant },
  };
}

function valueSlots(side: Side, wires: readonly Wire[], { addresses, merges, colorWidths }: Routing): Draft[] {
  const addressOf = (wire: Wire): LocationAddress | Link => required(addresses.get(wire), "a wire's address");
  const sharers = groupBy(wires, (wire) => {
    const { leaf } = required(both(wire)[0], "a wire's end");
    return merges ? `${spaceOf(leaf)}:${addressOf(wire).location} ${leaf.type.scalar}` : wire;
  });
  return [...sharers.values()].flatMap((group): Draft[] => {
    const offsetOf = (wire: Wire): number => (merges ? (addressOf(wire).component ?? 0) : 0);
    const present = group.filter((wire) => wire[side.direction]);
    const [first, ...rest] = present.map((wire): Part => {
      return { leaf: required(wire[side.direction], 'an end').leaf, offset: offsetOf(wire) };
    });
    // A wire that is read decides the interpolation of all that it is merged with.
    const leader = present.find((wire) => wire.inputs) ?? present[0];
    const end = leader?.[side.direction];
    if (!first || !leader || !end) return [];
    const address = addressOf(leader);
    const extent = Math.max(...group.flatMap((wire) => both(wire).map(({ width }) => offsetOf(wire) + width)));
    const least = side.role === 'colors' ? (colorWidths?.get(address.location ?? 0) ?? 0) : 0;
    return [
      {
        name: 'name' in address ? address.name : undefined,
        scalar: end.leaf.type.scalar,
        width: Math.max(merges ? extent : end.width, least),
        attributes: attributesOf(side, end, merges ? { location: required(address.location, 'a location') } : address),
        parts: [first, ...rest],
      },
    ];
  });
}

/** In the side's own order of declaration. */
export function slotsOf(side: Side, wires: readonly Wire[], routing: Routing): Slot[] {
  const order = new Map(side.leaves.map((leaf, index) => [leaf, index]));
  const builtIns = side.leaves.filter((leaf) => !isValue(leaf)).map((leaf) => builtInSlot(side, leaf));
  const drafts = [...valueSlots(side, wires, routing), ...builtIns].sort(
    (a, b) => (order.get(a.parts[0].leaf) ?? 0) - (order.get(b.parts[0].leaf) ?? 0),
  );
  // A name that links the stages must stand exactly; any other may be numbered.
  const links = ({ name, attributes }: Draft): boolean => name !== undefined && attributes.user === undefined;
  const unique = createNamer(new Set(drafts.filter(links).map(({ name }) => name)));
  return drafts.map((draft) => {
    const wanted = draft.name ?? flatName(draft.parts[0].leaf, side.entryPoint.dialect);
    return { ...draft, name: links(draft) ? wanted : unique(wanted) };
  });
}

export function isRetyped({ parts: [{ leaf, offset }, ...others], width }: Slot): boolean {
  return isValue(leaf) && (others.length > 0 || offset > 0 || width !== leaf.type.width);
}

/** Whether the slot says something else than its leaf does. A location that was missing is a fault, not a change. */
export function isChanged(side: Side, slot: Slot): boolean {
  const { leaf } = slot.parts[0];
  if (!isValue(leaf)) return false;
  const [before, after] = [leaf.attributes, slot.attributes];
  const { io, statesFlat } = traitsOf(side.entryPoint);
  const implicit = statesFlat === 'neither' && mustBeFlat(leaf);
  return (
    isRetyped(slot) ||
    (before.location !== undefined && before.location !== after.location) ||
    (before.component ?? 0) !== (after.component ?? 0) ||
    (side.role === 'varyings' && before.user !== after.user) ||
    (side.role === 'varyings' &&
      !implicit &&
      (interpolationOf(before) !== interpolationOf(after) ||
        (after.interpolation === 'flat' && before.sampling !== after.sampling && io === 'variables')))
  );
}

export function hasComposites({ values, entryPoint, direction }: Side): boolean {
  // The struct that a text entry point takes or returns is the interface itself, and so is MSL's control point.
  const isPatch = entryPoint.stage === 'tessellation-evaluation' && direction === 'inputs';
  const depth = traitsOf(entryPoint).io === 'variables' ? 0 : isPatch ? 2 : 1;
  return values.some(({ steps }) => steps.length > depth || steps.some(({ from }) => from.kind !== 'struct'));
}

/** Whether new decorations on the SPIR-V variables alone would give each leaf what its slot says. */
export function canDecorate(slots: readonly Slot[]): boolean {
  const values = slots.filter(({ parts }) => isValue(parts[0].leaf));
  if (values.some(isRetyped)) return false;
  return [...groupBy(values, ({ parts }) => parts[0].leaf.variable).values()].every((group) => {
    let next = group[0]?.attributes.location ?? 0;
    const rest = (slot?: Slot): string => JSON.stringify({ ...slot?.attributes, location: 0 });
    return group.every((slot) => {
      const { leaf } = slot.parts[0];
      const bare = leaf.declarations
        .slice(1)
        .every(({ attributes }) => Object.values(attributes).every((each) => each === undefined));
      const inPlace = slot.attributes.location === next && leaf.type.kind === 'vector';
      next += locationCount(leaf.type);
      const indivisible =
        leaf.steps.some(({ from }) => from.kind !== 'array') && slot.attributes.component !== undefined;
      return bare && inPlace && !indivisible && rest(slot) === rest(group[0]);
    });
  });
}

/** An MSL varying that has no user name while its partner has one. */
export function lacksUserName(side: Side, wires: readonly Wire[]): boolean {
  return wires.some((wire) => {
    const own = wire[side.direction]?.leaf;
    return (
      own && ownAttributes(own).user === undefined && both(wire).some(({ leaf }) => leaf.attributes.user !== undefined)
    );
  });
}
