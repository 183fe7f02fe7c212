// The layouts that are one step smaller than a given one.
import { smallerValues, unmarked } from '../shrink.js';
import { isLegalLayout, rulesFor } from './rules.js';
import { LAYOUT_RULES, type Layout, type LayoutType, type Member, SPACES } from './shape.js';

function* smallerTypes(type: LayoutType): Generator<LayoutType> {
  if (type.kind === 'vector' || type.kind === 'matrix') yield* smallerValues(type);
  else if (type.kind === 'struct') for (const members of smallerMembers(type.members)) yield { ...type, members };
  else {
    yield type.element;
    for (const length of [1, 2]) if (length < type.length) yield { ...type, length };
    for (const element of smallerTypes(type.element)) yield { ...type, element };
  }
}

function* smallerMembers(members: readonly Member[]): Generator<readonly Member[]> {
  if (members.length > 2) for (const member of members) yield [member];
  for (const index of members.keys()) yield members.toSpliced(index, 1);
  for (const [index, member] of members.entries()) {
    const { type } = member;
    if (type.kind === 'struct') {
      yield members.toSpliced(index, 1, ...type.members);
      // One of them takes the struct's place, and its marks.
      for (const inner of type.members) yield members.with(index, { ...member, ...inner });
    }
    for (const plainer of unmarked(member, ['type'])) yield members.with(index, plainer);
    if (member.gap && member.gap > 1) yield members.with(index, { ...member, gap: 1 });
    for (const smaller of smallerTypes(type)) yield members.with(index, { ...member, type: smaller });
  }
}

function* candidatesOf(layout: Layout): Generator<Layout> {
  const [[space], [rules]] = [SPACES, LAYOUT_RULES];
  yield { ...layout, space, rules: rulesFor({ ...layout, space }) ?? layout.rules };
  yield { ...layout, rules };
  for (const index of layout.styles.keys()) yield { ...layout, styles: layout.styles.toSpliced(index, 1) };
  for (const members of smallerMembers(layout.members)) yield { ...layout, members };
}

export function* smallerLayouts(layout: Layout): Generator<Layout> {
  for (const candidate of candidatesOf(layout)) if (isLegalLayout(candidate)) yield candidate;
}
