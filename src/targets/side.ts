// One direction of one entry point: what rules and plans look at.

import { groupBy } from '../base/collections.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { type Fault, type Label, labelAt } from '../interface/diagnostic.js';
import { componentCount, isValue, type Leaf, leavesOf, type ValueLeaf } from '../interface/leaves.js';
import type { Direction, EntryPoint } from '../interface/module.js';
import { type Attributes, type Declaration, typeName } from '../interface/types.js';

/** What is at the other end: vertex buffers, another stage, colour attachments, or nothing of the user's. */
export type Role = 'attributes' | 'varyings' | 'colors' | 'built-ins';

export interface Side {
  readonly entryPoint: EntryPoint;
  readonly direction: Direction;
  readonly role: Role;
  readonly leaves: readonly Leaf[];
  readonly values: readonly ValueLeaf[];
}

/** A writing stage's outputs and the next stage's inputs. */
export interface Boundary {
  readonly writer: Side;
  readonly reader: Side;
}

function roleOf({ stage, dialect }: EntryPoint, direction: Direction): Role {
  if (direction === 'outputs') {
    if (stage === 'fragment') return 'colors';
    return stage === 'compute' || stage === 'task' ? 'built-ins' : 'varyings';
  }
  if (stage === 'fragment') return 'varyings';
  if (stage === 'task' || stage === 'mesh') return 'built-ins';
  if (stage === 'vertex' || DIALECT_TRAITS[dialect].tessellatesInKernels) return 'attributes';
  return stage === 'compute' ? 'built-ins' : 'varyings';
}

const sides = new WeakMap<EntryPoint, Partial<Record<Direction, Side>>>();

export function sideOf(entryPoint: EntryPoint, direction: Direction): Side {
  const known = sides.get(entryPoint) ?? {};
  sides.set(entryPoint, known);
  const leaves = leavesOf(entryPoint, direction);
  known[direction] ??= {
    entryPoint,
    direction,
    role: roleOf(entryPoint, direction),
    leaves,
    values: leaves.filter(isValue),
  };
  return known[direction];
}

export function sidesOf(entryPoint: EntryPoint): [inputs: Side, outputs: Side] {
  return [sideOf(entryPoint, 'inputs'), sideOf(entryPoint, 'outputs')];
}

/** `fragment input`, `vertex output`. */
export function sideName({ entryPoint, direction }: Side): string {
  return `${entryPoint.stage} ${direction.slice(0, -1)}`;
}

export function isFragmentInput({ entryPoint, direction }: Side): boolean {
  return entryPoint.stage === 'fragment' && direction === 'inputs';
}

/** What is written on the leaf's own declaration. An element or a column has none. */
export function ownAttributes(leaf: Leaf): Attributes {
  const step = leaf.steps.at(-1);
  return step && step.from.kind !== 'struct' ? {} : (leaf.declarations.at(-1)?.attributes ?? {});
}

/** Dual-source indices, and patch variables, number their locations apart. */
export function spaceOf({ attributes }: Leaf): string {
  return `${attributes.index ?? 0}${attributes.rate === 'patch' ? 'p' : ''}`;
}

/** The components that a leaf takes if it stands at `location`, each as 4 * location + component. */
export function cellsOf(leaf: ValueLeaf, location: number, component = leaf.attributes.component ?? 0): number[] {
  const cells: number[] = [];
  for (let each = 0; each < componentCount(leaf.type); each++) cells.push(4 * location + component + each);
  return cells;
}

export interface Overlap {
  readonly first: ValueLeaf;
  readonly second: ValueLeaf;
  readonly location: number;
}

export function overlapsOf(leaves: readonly ValueLeaf[], locate: (leaf: Leaf) => number | undefined): Overlap[] {
  const spaces = new Map<string, Map<number, ValueLeaf>>();
  return leaves.flatMap((second) => {
    const start = locate(second);
    // A function constant may keep two members from existing at once.
    if (start === undefined || second.attributes.conditional) return [];
    let overlap: Overlap | undefined;
    const taken = spaces.get(spaceOf(second)) ?? new Map<number, ValueLeaf>();
    spaces.set(spaceOf(second), taken);
    for (const cell of cellsOf(second, start)) {
      const first = taken.get(cell);
      if (first) overlap ??= { first, second, location: Math.floor(cell / 4) };
      else taken.set(cell, second);
    }
    return overlap ?? [];
  });
}

export const ownLocation = (leaf: Leaf): number | undefined => leaf.attributes.location;

/**
 * Binary SPIR-V does not keep that order: glslang writes variables in the order of their first use. Compilers do number
 * them as they were declared, so there the locations tell it.
 */
export function inDeclarationOrder({ values }: Side): readonly ValueLeaf[] {
  if (values.some((leaf) => leaf.span || ownLocation(leaf) === undefined)) return values;
  const start = (leaves: readonly ValueLeaf[]): number =>
    Math.min(...leaves.flatMap((leaf) => cellsOf(leaf, ownLocation(leaf) ?? 0)));
  return [...groupBy(values, ({ variable }) => variable).values()].sort((a, b) => start(a) - start(b)).flat();
}

/**
 * The leaves' own locations if they fit together, else their wrappers' if those do. Undefined if neither do. The two
 * sides of a boundary are asked together, since their numbers compare only if both are counted in the same way.
 */
export function locatorOf(...sides: readonly Side[]): ((leaf: Leaf) => number | undefined) | undefined {
  return [ownLocation, (leaf: Leaf) => leaf.wrapperLocation].find((locate) =>
    sides.every(({ values }) => overlapsOf(values, locate).length === 0),
  );
}

/** One of the declarations on the way to a leaf. `depth` is 0 for the variable. */
export interface Node {
  readonly declaration: Declaration;
  readonly depth: number;
  readonly path: string;
  /** The first leaf beneath it. */
  readonly leaf: Leaf;
}

export function nodesOf(leaf: Leaf): Node[] {
  let path = '';
  return leaf.declarations.map((declaration, depth) => {
    path += path && declaration.name ? `.${declaration.name}` : declaration.name;
    return { declaration, depth, leaf, path: path || leaf.path };
  });
}

export function describe(side: Side, leaf: Leaf): Label {
  const { location, component, user, builtIn } = leaf.attributes;
  const number = location === undefined ? '' : ` at location ${location}${component ? `, component ${component}` : ''}`;
  const place = builtIn !== undefined ? ` as ${builtIn}` : user !== undefined ? ` as user(${user})` : number;
  return labelAt(side.entryPoint, leaf, `${sideName(side)} \`${leaf.path}\`: ${typeName(leaf.type)}${place}`);
}

export type Finding = Omit<Fault, 'labels' | 'path'> & { readonly related?: readonly Label[] };

export function atLeaf(side: Side, leaf: Leaf, { related = [], ...finding }: Finding): Fault {
  return { location: ownLocation(leaf), path: leaf.path, labels: [describe(side, leaf), ...related], ...finding };
}

export function atNode(side: Side, { declaration, path }: Node, { related = [], ...finding }: Finding): Fault {
  const label = labelAt(side.entryPoint, declaration, `${sideName(side)} \`${path}\`: ${typeName(declaration.type)}`);
  return { location: declaration.attributes.location, path, labels: [label, ...related], ...finding };
}

export function atEntryPoint(entryPoint: EntryPoint, { related = [], ...finding }: Finding): Fault {
  const label = labelAt(entryPoint, entryPoint, `${entryPoint.stage} entry point \`${entryPoint.name}\``);
  return { labels: [label, ...related], ...finding };
}
