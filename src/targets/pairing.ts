// Which output feeds each input. The checker and the planner share these answers.

import { groupBy } from '../base/collections.js';
import { traitsOf } from '../dialects/dialects.js';
import type { Leaf, ValueLeaf } from '../interface/leaves.js';
import { matchByExactName, matchByName, segmentsOf } from './names.js';
import {
  type Boundary,
  cellsOf,
  inDeclarationOrder,
  locatorOf,
  ownAttributes,
  ownLocation,
  type Side,
  spaceOf,
} from './side.js';

/** From input to output. An input that nothing feeds, or that several could, is absent. */
export type Pairs = Map<ValueLeaf, ValueLeaf>;

/** Metal links by name; where either stage is in another dialect, `user(locnN)` stands for location N. */
export function linksByName({ writer, reader }: Boundary): boolean {
  return [writer, reader].every(({ entryPoint }) => traitsOf(entryPoint).linksBy === 'name');
}

function typesLineUp(outputs: readonly ValueLeaf[], inputs: readonly ValueLeaf[]): boolean {
  return (
    outputs.length === inputs.length &&
    inputs.every(({ type }, index) => {
      const written = outputs[index]?.type;
      return written?.scalar === type.scalar && written.width >= type.width;
    })
  );
}

export function zip(outputs: readonly ValueLeaf[], inputs: readonly ValueLeaf[]): Pairs {
  return new Map(
    inputs.flatMap((input, index): [ValueLeaf, ValueLeaf][] => {
      const output = outputs[index];
      return output ? [[input, output]] : [];
    }),
  );
}

export function namesakes(
  { writer, reader }: Boundary,
  outputs: readonly ValueLeaf[] = writer.values,
  inputs: readonly ValueLeaf[] = reader.values,
  match: typeof matchByName = matchByName,
): Pairs {
  return match(
    { leaves: outputs, dialect: writer.entryPoint.dialect },
    { leaves: inputs, dialect: reader.entryPoint.dialect },
  );
}

/** By name, or by order where the types line up, no name is the same in both, and none that is alike crosses that order. */
function pairAfresh(boundary: Boundary, outputs: readonly ValueLeaf[], inputs: readonly ValueLeaf[]): Pairs {
  const named = namesakes(boundary, outputs, inputs);
  if (named.size === inputs.length || !typesLineUp(outputs, inputs)) return named;
  const ordered = zip(outputs, inputs);
  const crossed = [...named].some(([input, output]) => ordered.get(input) !== output);
  return crossed || namesakes(boundary, outputs, inputs, matchByExactName).size > 0 ? named : ordered;
}

/** The member's name, and the indices after it. */
export function memberName({ declarations, steps }: Leaf): string {
  const indices = steps.slice(steps.findLastIndex(({ from }) => from.kind === 'struct') + 1);
  return [declarations.at(-1)?.name, ...indices.map(({ index }) => index)].join('#');
}

/** What the innermost labelled declaration says, and the leaf's place among those beneath it. */
function anchorKeys({ values }: Side, byName: boolean): Map<ValueLeaf, string> {
  const keys = new Map<ValueLeaf, string>();
  const counts = new Map<string, number>();
  const variables = [...new Set(values.map(({ variable }) => variable))];
  for (const leaf of values) {
    const depth = leaf.declarations.findLastIndex(({ attributes }) =>
      byName ? attributes.user !== undefined : attributes.location !== undefined,
    );
    const anchor = leaf.declarations[depth]?.attributes;
    if (!anchor) {
      if (byName) keys.set(leaf, `member ${memberName(leaf)}`);
      continue;
    }
    let members = 0;
    const above = leaf.steps.filter(({ from }) => (from.kind === 'struct' ? ++members <= depth : members < depth));
    const instance = [variables.indexOf(leaf.variable), ...above.map(({ index }) => index)].join();
    const ordinal = counts.get(instance) ?? 0;
    counts.set(instance, ordinal + 1);
    const label = byName ? anchor.user : `${spaceOf(leaf)}:${anchor.location}.${anchor.component ?? 0}`;
    keys.set(leaf, `anchor ${label} ${ordinal}`);
  }
  return keys;
}

/** Collects pairs, offering each step only the leaves that earlier steps left. */
class Pairing {
  readonly pairs: Pairs = new Map();
  private readonly fed = new Set<ValueLeaf>();

  constructor(private readonly boundary: Boundary) {}

  step(find: (outputs: ValueLeaf[], inputs: ValueLeaf[]) => Iterable<[ValueLeaf, ValueLeaf]>): void {
    const inputs = this.boundary.reader.values.filter((input) => !this.pairs.has(input));
    if (inputs.length === 0) return;
    const outputs = this.boundary.writer.values.filter((output) => !this.fed.has(output));
    for (const [input, output] of find(outputs, inputs)) {
      this.pairs.set(input, output);
      this.fed.add(output);
    }
  }

  /** Leaves with equal keys; where a key repeats, their names or their order must settle it. */
  byKey(written: (output: ValueLeaf) => unknown, read: (input: ValueLeaf) => unknown = written): void {
    this.step((outputs, inputs) => {
      const candidates = groupBy(outputs, written);
      return [...groupBy(inputs, read)].flatMap(([key, readers]) => {
        const writers = key === undefined ? [] : (candidates.get(key) ?? []);
        const alone = writers.length === 1 && readers.length === 1;
        return [...(alone ? zip(writers, readers) : pairAfresh(this.boundary, writers, readers))];
      });
    });
  }
}

/** Each input's first component, and the output that covers it. */
function byCell({ writer, reader }: Boundary): Pairs | undefined {
  const locate = locatorOf(writer, reader);
  if (!locate) return undefined;
  const cells = new Map<string, ValueLeaf>();
  for (const output of writer.values) {
    const location = locate(output);
    if (location === undefined) continue;
    for (const cell of cellsOf(output, location)) {
      cells.set(`${spaceOf(output)}:${cell}`, output);
      // An output at another rate is still the partner, and then a fault.
      cells.set(`${cell}`, output);
    }
  }
  const pairs: Pairs = new Map();
  for (const input of reader.values) {
    const location = locate(input);
    const [cell] = location === undefined ? [] : cellsOf(input, location);
    const output = cells.get(`${spaceOf(input)}:${cell}`) ?? cells.get(`${cell}`);
    if (output) pairs.set(input, output);
  }
  return pairs;
}

const placeOf = (leaf: Leaf): string | undefined =>
  ownLocation(leaf) === undefined
    ? undefined
    : `${spaceOf(leaf)}:${ownLocation(leaf)}.${leaf.attributes.component ?? 0}`;

function pairByName(boundary: Boundary, pairing: Pairing): void {
  const [written, read] = [anchorKeys(boundary.writer, true), anchorKeys(boundary.reader, true)];
  pairing.byKey(
    (output) => written.get(output),
    (input) => read.get(input),
  );
  // Two user names that differ never link, so from here on one of each pair has none of its own.
  const unlabelled = (leaf: Leaf): boolean => ownAttributes(leaf).user === undefined;
  const userName = (leaf: Leaf): string | undefined => ownAttributes(leaf).user;
  for (const [bare, other] of [
    [placeOf, placeOf],
    [memberName, memberName],
    [memberName, userName],
  ] as const) {
    const key = (leaf: Leaf): string | undefined => (unlabelled(leaf) ? bare(leaf) : undefined);
    pairing.byKey(key, other);
    pairing.byKey(other, key);
  }
}

function pairByLocation(boundary: Boundary, pairing: Pairing): void {
  const covered = byCell(boundary);
  if (covered) pairing.step(() => covered);
  else {
    // Locations collide, as when a compiler counts an array as one: go by what was written, not by what is counted.
    const [written, read] = [anchorKeys(boundary.writer, false), anchorKeys(boundary.reader, false)];
    pairing.byKey(
      (output) => written.get(output),
      (input) => read.get(input),
    );
    pairing.byKey(placeOf);
  }
  const unlocated = (leaf: Leaf): boolean => ownLocation(leaf) === undefined;
  pairing.step((outputs, inputs) => namesakes(boundary, outputs, inputs.filter(unlocated)));
  pairing.step((outputs, inputs) => namesakes(boundary, outputs.filter(unlocated), inputs));
  pairing.step((outputs, inputs) => {
    const open = outputs.every(unlocated) || inputs.every(unlocated);
    // Stages that agree on some names mean different things by the names that differ.
    const isNamed = (leaf: Leaf): boolean => segmentsOf(leaf, boundary.reader.entryPoint.dialect) !== undefined;
    const exact = namesakes(boundary, undefined, undefined, matchByExactName);
    const contradicted = exact.size > 0 && inputs.some(isNamed) && outputs.some(isNamed);
    return open && !contradicted && typesLineUp(outputs, inputs) ? zip(outputs, inputs) : [];
  });
}

/** As the API would link them, extended to interfaces that no API takes: nested, unnumbered or colliding. */
export function pairLeaves(boundary: Boundary): Pairs {
  const pairing = new Pairing(boundary);
  (linksByName(boundary) ? pairByName : pairByLocation)(boundary, pairing);
  return pairing.pairs;
}

/** For `--relocate`. Where names and order leave inputs over, the present links stay, if they are whole and no name crosses them. */
export function pairForRelocation(boundary: Boundary): Pairs {
  const { writer, reader } = boundary;
  const fresh = pairAfresh(boundary, inDeclarationOrder(writer), inDeclarationOrder(reader));
  if (fresh.size === reader.values.length) return fresh;
  const present = pairLeaves(boundary);
  const agrees = [...fresh].every(([input, output]) => present.get(input) === output);
  return agrees && present.size === reader.values.length ? present : fresh;
}
