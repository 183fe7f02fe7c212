// Gives each wire a location. What the user wrote stays where it fits; the rest take the lowest that are free.
import { required } from '../base/errors.js';
import { componentCount, locationCount, type ValueLeaf } from '../interface/leaves.js';
import { SCALAR_BITS } from '../interface/types.js';
import { overlapFaults } from '../targets/declarations.js';
import {
  cellsOf,
  isFragmentInput,
  locatorOf,
  ownAttributes,
  ownLocation,
  type Side,
  spaceOf,
} from '../targets/side.js';
import type { Target } from '../targets/target.js';
import { interpolationKey } from '../targets/vulkan.js';
import { refuseAny } from './refusal.js';
import { both, type Channel, type Wire } from './wires.js';

export interface LocationAddress {
  readonly location: number;
  readonly component?: number;
}

export interface Placing {
  readonly channel: Channel;
  readonly target: Target;
  /** The sides that would need no change if their locations stay. */
  readonly sound: readonly Side[];
  /** Whether wires that share a location will become one vector. */
  readonly merges: boolean;
  readonly afresh: boolean;
}

/** The writer's leaf is never the narrower. */
const widest = (wire: Wire): ValueLeaf => required(both(wire)[0], "a wire's end").leaf;

class Grid {
  readonly places = new Map<Wire, LocationAddress>();
  private readonly cells = new Set<string>();
  private readonly occupants = new Map<string, Wire[]>();
  private readonly lowestFree = new Map<string, number>();

  constructor(private readonly mayShare: (a: Wire, b: Wire) => boolean) {}

  fits(wire: Wire, { location, component = 0 }: LocationAddress): boolean {
    const leaf = widest(wire);
    const misaligned = SCALAR_BITS[leaf.type.scalar] === 64 && component % 2 === 1;
    if (component > 0 && (misaligned || component + componentCount(leaf.type) > 4)) return false;
    const space = spaceOf(leaf);
    return (
      cellsOf(leaf, location, component).every((cell) => !this.cells.has(`${space}:${cell}`)) &&
      (this.occupants.get(`${space}:${location}`) ?? []).every((other) => this.mayShare(wire, other))
    );
  }

  take(wire: Wire, place: LocationAddress): void {
    const leaf = widest(wire);
    this.places.set(wire, place);
    for (const cell of cellsOf(leaf, place.location, place.component ?? 0)) {
      this.cells.add(`${spaceOf(leaf)}:${cell}`);
      const key = `${spaceOf(leaf)}:${Math.floor(cell / 4)}`;
      this.occupants.set(key, [...(this.occupants.get(key) ?? []), wire]);
    }
  }

  /** Patch and per-vertex wires stay clear of each other here, since the specification may not number them apart. */
  takeFree(wire: Wire): void {
    const { type, attributes } = widest(wire);
    const index = String(attributes.index ?? 0);
    const isFree = (location: number): boolean =>
      !this.occupants.has(`${index}:${location}`) && !this.occupants.has(`${index}p:${location}`);
    let location = this.lowestFree.get(index) ?? 0;
    while (!isFree(location)) location++;
    this.lowestFree.set(index, location);
    while (!isFree(location) || !isFree(location + locationCount(type) - 1)) location++;
    this.take(wire, { location });
  }
}

/** The application knows vertex attributes and colour outputs by their numbers, so moving one would be a guess. */
function placeFixed(side: Side, wires: readonly Wire[], { target, afresh }: Placing): Map<Wire, LocationAddress> {
  const locate = locatorOf(side);
  if (!locate && !afresh) {
    const faults = overlapFaults(side, side.values, 'the application knows these by their numbers, so none can move');
    const remedy = 'renumber them by hand, or in order of declaration with `--relocate`';
    refuseAny(
      faults.map((fault) => ({ ...fault, remedy })),
      target.name,
    );
  }
  const grid = new Grid(() => true);
  for (const wire of wires) {
    const leaf = widest(wire);
    const location = locate?.(leaf);
    if (location !== undefined) grid.take(wire, { location, component: leaf.attributes.component });
  }
  for (const wire of wires) if (!grid.places.has(wire)) grid.takeFree(wire);
  return grid.places;
}

/** The addresses to try for a wire, best first. Every wire tries its first before any tries its second. */
function candidatesOf(sides: readonly Side[], sound: readonly Side[]): ((wire: Wire) => LocationAddress | undefined)[] {
  const candidate =
    (side: Side, locate: (leaf: ValueLeaf) => number | undefined) =>
    (wire: Wire): LocationAddress | undefined => {
      const leaf = wire[side.direction]?.leaf;
      const location = leaf && locate(leaf);
      return location === undefined ? undefined : { location, component: leaf?.attributes.component };
    };
  return [
    ...sound.map((side) => candidate(side, ownLocation)),
    ...sides.map((side) => candidate(side, locatorOf(side) ?? ((leaf) => ownAttributes(leaf).location))),
    ...sides.map((side) => candidate(side, ownLocation)),
    ...sides.map((side) => candidate(side, ({ wrapperLocation }) => wrapperLocation)),
  ];
}

export function placeWires(wires: readonly Wire[], placing: Placing): Map<Wire, LocationAddress> {
  const { channel, target, sound, merges, afresh } = placing;
  const sides = both(channel);
  const first = required(sides[0], "a channel's side");
  if (first.role !== 'varyings') return placeFixed(first, wires, placing);

  const interpolated = channel.inputs !== undefined && isFragmentInput(channel.inputs);
  const keyOf = ({ inputs }: Wire): string | undefined =>
    inputs &&
    interpolationKey({
      attributes: { ...inputs.leaf.attributes, interpolation: inputs.interpolation, sampling: inputs.sampling },
    });
  const grid = new Grid((a, b) => {
    if (merges && widest(a).type.scalar !== widest(b).type.scalar) return false;
    return !interpolated || !a.inputs || !b.inputs || keyOf(a) === keyOf(b);
  });
  // A stage that stands alone must keep its numbers for the neighbour that we cannot see.
  const limit = sides.length === 1 ? Number.POSITIVE_INFINITY : Math.min(...sides.map(target.locationLimit));
  for (const candidate of afresh ? [] : candidatesOf(sides, sound)) {
    for (const wire of wires) {
      const place = grid.places.has(wire) ? undefined : candidate(wire);
      if (!place || place.location + locationCount(widest(wire).type) > limit) continue;
      if (grid.fits(wire, place)) grid.take(wire, place);
    }
  }
  for (const wire of wires) if (!grid.places.has(wire)) grid.takeFree(wire);
  return grid.places;
}
