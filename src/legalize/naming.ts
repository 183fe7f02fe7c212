// Names for the new declarations. In MSL they are also what links the stages.
import { required } from '../base/errors.js';
import { createNamer } from '../dialects/text/names.js';
import { blockOf, type Leaf } from '../interface/leaves.js';
import type { Dialect } from '../interface/module.js';
import type { Attributes } from '../interface/types.js';
import { segmentsOf } from '../targets/names.js';
import { memberName } from '../targets/pairing.js';
import { ownAttributes, type Side } from '../targets/side.js';
import { both, type Wire } from './wires.js';

/** `sent.cells[1].code` gives `cells_1_code`. A leaf with no name gets one that is plainly invented. */
export function flatName(leaf: Leaf, dialect: Dialect): string {
  const segments = segmentsOf(leaf, dialect);
  const parts = segments ? [blockOf(leaf)?.name ?? '', ...segments] : [leaf.attributes.builtIn ?? 'member'];
  const name = parts
    .join('_')
    .replace(/[^\p{XID_Continue}]/gu, '_')
    .replace(/_{2,}/g, '_')
    .replace(/^_|_$/g, '');
  return /^\p{XID_Start}/u.test(name) ? name : `m_${name}`;
}

/** How Metal knows a varying: by `user`, or by `name` if it has none. */
export interface Link extends Pick<Attributes, 'user' | 'location' | 'component'> {
  readonly name: string;
}

const declaredName = (leaf: Leaf): string => leaf.declarations.at(-1)?.name ?? '';

/** A side that stays unchanged decides the names. Otherwise each leaf keeps the name that it linked by, where that is unique. */
export function linkWires(wires: readonly Wire[], kept: readonly Side[]): Map<Wire, Link> {
  const links = new Map<Wire, Link>();
  for (const wire of wires) {
    const leaf = kept.map(({ direction }) => wire[direction]?.leaf).find(Boolean);
    if (!leaf) continue;
    const { user, location, component } = leaf.attributes;
    links.set(wire, { name: declaredName(leaf), user, location, component });
  }
  const open = wires
    .filter((wire) => !links.has(wire))
    .map((wire) => {
      const leaves = both(wire).map(({ leaf }) => leaf);
      const labelled = leaves.find((leaf) => ownAttributes(leaf).user) ?? leaves.find((leaf) => leaf.attributes.user);
      return { wire, leaf: labelled ?? required(leaves[0], "a wire's end") };
    })
    // What the user wrote on the leaf itself is served first.
    .sort(
      (a, b) =>
        Number(!ownAttributes(a.leaf).user) - Number(!ownAttributes(b.leaf).user) ||
        a.leaf.steps.length - b.leaf.steps.length,
    );

  const keptNames = new Set([...links.values()].map((link) => link.name));
  const name = createNamer(keptNames);
  const users = new Set([...links.values()].flatMap(({ user }) => user ?? []));
  const uses = new Map<string, number>();
  for (const { leaf } of open) uses.set(memberName(leaf), (uses.get(memberName(leaf)) ?? 0) + 1);
  for (const { wire, leaf } of open) {
    const { user, location, component } = leaf.attributes;
    const linksAsIs =
      user === undefined &&
      memberName(leaf) === declaredName(leaf) &&
      uses.get(memberName(leaf)) === 1 &&
      !keptNames.has(declaredName(leaf));
    const member = name(linksAsIs || leaf.steps.length === 1 ? declaredName(leaf) : flatName(leaf, 'msl'));
    if (user === undefined) {
      links.set(wire, { name: member });
      continue;
    }
    const own = ownAttributes(leaf).user !== undefined;
    const counted = location === undefined ? undefined : user.replace(/\d+/, String(location));
    const wanted = own ? user : (counted ?? `${user}_${member}`);
    const free = !users.has(wanted);
    const link = free ? { user: wanted, location, component } : { user: createNamer(users)(`${member}_${wanted}`) };
    users.add(link.user);
    links.set(wire, { name: member, ...link });
  }
  return links;
}
