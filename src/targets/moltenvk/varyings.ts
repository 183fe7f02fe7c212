// The `user(locnN)` members through which MoltenVK links the fragment stage, against what Vulkan would link.
import { groupBy } from '../../base/collections.js';
import type { Fault } from '../../interface/diagnostic.js';
import { isUnused, type Leaf, type ValueLeaf } from '../../interface/leaves.js';
import { typeName, type VectorType } from '../../interface/types.js';
import { pairLeaves } from '../pairing.js';
import { atLeaf, type Boundary, describe, type Finding, ownLocation, type Side, sideName } from '../side.js';
import { type Reflected, reflectedOf, widened } from './reflection.js';
import { MOLTENVK } from './version.js';

interface Member {
  readonly leaf: ValueLeaf;
  readonly type: VectorType;
  readonly user: string;
}

const CONSECUTIVE = "it numbers a block's members on from the first, whatever their own locations";
const LOST = "it loses the location of a struct that is a block's first member";

/** SPIRV-Cross looks for a Location on the variable and on the innermost member, and not on a struct between them. */
const isLocated = ({ variable, declarations }: Leaf): boolean =>
  [variable, declarations.at(-1)].some((each) => each?.attributes.location !== undefined);

/** Metal then links by a name that starts with the block's instance name, or else with its id. */
const unnumbered = ({ variable, path }: Leaf, side: Side): string =>
  variable.name ? `a member named after \`${path}\`` : `a member of the ${sideName(side)}s with no name`;

/** `reflected` is the writer's side, if this one reads it. */
export function membersOf(side: Side, reflected: readonly Reflected[] = []): Member[] {
  return [...groupBy(side.values, ({ variable }) => variable).values()].flatMap((leaves) => {
    const start = leaves.findIndex(isLocated);
    return leaves.map((leaf, index) => {
      if (start < 0 || index < start) return { leaf, type: leaf.type, user: unnumbered(leaf, side) };
      const location = (leaves[start]?.attributes.location ?? 0) + index - start;
      const { component } = leaf.attributes;
      const type = isLocated(leaf) ? widened(leaf.type, reflected, location, component) : leaf.type;
      return { leaf, type, user: `user(locn${location}${component ? `_${component}` : ''})` };
    });
  });
}

const misconverted = (message: string, finding: Partial<Finding>): Finding => ({
  code: 'wrong-conversion',
  severity: 'warning',
  message: `${MOLTENVK} ${message}`,
  cause: CONSECUTIVE,
  remedy: 'give each member a variable of its own',
  repair: 'automatic',
  ...finding,
});

function clashes(side: Side, members: readonly Member[]): Fault[] {
  return [...groupBy(members, ({ user }) => user).values()].flatMap(([first, second]) => {
    if (!first || !second || ownLocation(first.leaf) === ownLocation(second.leaf)) return [];
    const message = `makes both \`${first.leaf.path}\` and \`${second.leaf.path}\` ${first.user}`;
    const rule = `on Metal, each ${sideName(side)} has a user name of its own`;
    return atLeaf(side, second.leaf, misconverted(message, { rule, related: [describe(side, first.leaf)] }));
  });
}

export function varyingFaults(boundary: Boundary): Fault[] {
  const { writer, reader } = boundary;
  const [outputs, inputs] = [membersOf(writer), membersOf(reader, reflectedOf(writer))];
  const pairs = pairLeaves(boundary);
  const byLeaf = new Map(outputs.map((member) => [member.leaf, member]));
  const mismatches = inputs.flatMap(({ leaf, type, user }) => {
    const partner = pairs.get(leaf);
    const output = partner && byLeaf.get(partner);
    // What Vulkan itself refuses has its own diagnostic.
    if (!output || isUnused(leaf) || leaf.type.width > output.type.width) return [];
    if ((leaf.attributes.component ?? 0) !== (output.leaf.attributes.component ?? 0)) return [];
    if (output.user === user && output.type.width === type.width) return [];
    const message =
      output.user === user
        ? `reads \`${leaf.path}\` as ${typeName(type)}, but writes it as ${typeName(output.type)}`
        : `reads \`${leaf.path}\` from ${user}, but writes it to ${output.user}`;
    const isLeftNarrow = output.user === user && type === leaf.type && leaf.declarations.length > 2;
    const finding = misconverted(message, {
      rule: 'Metal links an input to the output of the same user name, which must have the same type (MSL 5.7.1)',
      related: [describe(writer, output.leaf)],
      ...(![user, output.user].every((each) => each.startsWith('user(')) && { cause: LOST }),
      ...(isLeftNarrow && { cause: 'it does not widen an input in a struct that is a member of a block' }),
    });
    return atLeaf(reader, leaf, finding);
  });
  return [...clashes(writer, outputs), ...clashes(reader, inputs), ...mismatches];
}
