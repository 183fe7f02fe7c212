// Checks that several languages make, each under its own rule.
import { groupBy } from '../base/collections.js';
import type { Fault } from '../interface/diagnostic.js';
import { type Leaf, locationCount, type ValueLeaf, walk } from '../interface/leaves.js';
import { type Declaration, isInteger, type Scalar, typeName } from '../interface/types.js';
import {
  atLeaf,
  atNode,
  describe,
  type Finding,
  type Node,
  nodesOf,
  overlapsOf,
  ownLocation,
  type Side,
  sideName,
} from './side.js';

/** The outermost declaration on the way to each leaf that `judge` objects to; an error outranks a warning. */
export function nodeFaults(side: Side, judge: (node: Node) => Finding | undefined): Fault[] {
  const faults = new Map<Declaration, Fault>();
  for (const leaf of side.leaves) {
    let worst: { node: Node; finding: Finding } | undefined;
    for (const node of nodesOf(leaf)) {
      const finding = judge(node);
      if (!finding) continue;
      if (!worst || (worst.finding.severity === 'warning' && finding.severity !== 'warning')) worst = { node, finding };
    }
    if (worst && !faults.has(worst.node.declaration)) {
      faults.set(worst.node.declaration, atNode(side, worst.node, worst.finding));
    }
  }
  return [...faults.values()];
}

export function leafFaults<L extends Leaf>(
  side: Side,
  leaves: readonly L[],
  judge: (leaf: L) => Finding | false | undefined,
): Fault[] {
  const faults: Fault[] = [];
  for (const leaf of leaves) {
    const finding = judge(leaf);
    if (finding) faults.push(atLeaf(side, leaf, finding));
  }
  return faults;
}

/** An array or a matrix that is not a built-in. */
export function compositeFinding({ declaration: { type, attributes }, path }: Node, rule: string): Finding | undefined {
  if ((type.kind !== 'array' && type.kind !== 'matrix') || attributes.builtIn !== undefined) return undefined;
  return { code: 'composite-io', message: `\`${path}\` is ${type.kind === 'array' ? 'an array' : 'a matrix'}`, rule };
}

export function flawFaults(side: Side): Fault[] {
  if (!side.leaves.some(({ declarations }) => declarations.some(({ flaw }) => flaw))) return [];
  return nodeFaults(side, ({ declaration: { flaw }, path }) => {
    if (!flaw) return undefined;
    const { fault, ...rest } = flaw;
    return { ...rest, message: `\`${path}\` ${fault}` };
  });
}

export function typeFaults(side: Side, scalars: readonly Scalar[], rule: string): Fault[] {
  return leafFaults(side, side.leaves, ({ type, attributes, path }) => {
    const allowed = type.kind === 'vector' && scalars.includes(type.scalar) && !type.packed && type.width <= 4;
    if (allowed || attributes.builtIn !== undefined) return undefined;
    return { code: 'invalid-type', message: `${sideName(side)} \`${path}\` cannot be ${typeName(type)}`, rule };
  });
}

export function missingLocationFaults(side: Side, what: string, rule: string): Fault[] {
  return leafFaults(
    side,
    side.values,
    (leaf) =>
      ownLocation(leaf) === undefined &&
      !leaf.attributes.conditional && { code: 'missing-location', message: `\`${leaf.path}\` has no ${what}`, rule },
  );
}

/** A compiler that gives every variable one location, whatever its type, makes the next one overlap. */
function miscount(side: Side, leaf: ValueLeaf): string | undefined {
  const declaration = leaf.declarations.findLast(({ attributes }) => attributes.location !== undefined);
  if (!declaration) return undefined;
  const taken = walk([declaration], side.entryPoint.file).reduce((sum, { type }) => sum + locationCount(type), 0);
  if (taken === 1) return undefined;
  const from = declaration.attributes.location;
  return `${typeName(declaration.type)} takes ${taken} locations from ${from}, and fewer were left for it`;
}

export function overlapFaults(side: Side, leaves: readonly ValueLeaf[], rule: string): Fault[] {
  return overlapsOf(leaves, ownLocation).map(({ first, second, location }) =>
    atLeaf(side, second, {
      code: 'location-overlap',
      message: `\`${second.path}\` and \`${first.path}\` overlap at location ${location}`,
      location,
      related: [describe(side, first)],
      cause: miscount(side, first) ?? miscount(side, second),
      rule,
    }),
  );
}

/** Each leaf whose key an earlier one has, with that one. */
export function repeats<L extends Leaf>(leaves: readonly L[], keyOf: (leaf: L) => string | undefined): [L, L][] {
  return [...groupBy(leaves, keyOf)].flatMap(([key, [first, ...rest]]) =>
    key === undefined || !first ? [] : rest.map((leaf): [L, L] => [leaf, first]),
  );
}

export function repeatedBuiltInFaults(side: Side, rule: string): Fault[] {
  const certain = side.leaves.filter(({ attributes }) => !attributes.conditional);
  return repeats(certain, ({ attributes }) => attributes.builtIn).map(([leaf, first]) =>
    atLeaf(side, leaf, {
      code: 'invalid-built-in',
      message: `the built-in ${leaf.attributes.builtIn} is declared twice`,
      related: [describe(side, first)],
      rule,
    }),
  );
}

/** Whether the rasterizer cannot interpolate it. */
export function mustBeFlat({ type: { scalar } }: ValueLeaf): boolean {
  return isInteger(scalar) || scalar === 'f64';
}

export function notFlatFinding(side: Side, leaf: Leaf, rule: string): Finding {
  const message = `${sideName(side)} \`${leaf.path}\` is ${typeName(leaf.type)} and is not flat`;
  return { code: 'integer-not-flat', message, rule };
}

/** The two outputs of dual-source blending. */
export function dualSourceFaults(side: Side, rule: string): Fault[] {
  return leafFaults(side, side.values, (leaf) => {
    const { index, location } = leaf.attributes;
    if (!index) return undefined;
    const partner = side.values.find(({ attributes }) => attributes.location === location && !attributes.index);
    const fault =
      index > 1
        ? `has index ${index}`
        : partner && typeName(partner.type) !== typeName(leaf.type) && `differs in type from \`${partner.path}\``;
    return !!fault && { code: 'dual-source', message: `\`${leaf.path}\` ${fault}`, rule };
  });
}
