// Layouts: first each way to nest a value in each kind of block, and then random ones.
import { range } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import type { Random } from '../random.js';
import type { Profile } from '../rules.js';
import { vector } from '../shape.js';
import { layoutFeaturesOf } from './features.js';
import { isLegalLayout, rulesFor } from './rules.js';
import {
  ACCESS_STYLES,
  LAYOUT_LANGUAGES,
  LAYOUT_RULES,
  type Layout,
  type LayoutType,
  type Member,
  SPACES,
} from './shape.js';

const DEEPEST = 3;
const FLOAT: Member = { type: vector('f32', 1) };

/** Each space with each of its rules, holding one float. */
function plainLayouts(profile: Profile): Layout[] {
  const language = required(
    LAYOUT_LANGUAGES.find((each) => each === profile.language),
    "a layout's language",
  );
  return SPACES.flatMap((space) =>
    LAYOUT_RULES.filter((rules) => rules === (rulesFor({ language, space }) ?? rules)).map(
      (rules): Layout => ({ language, space, rules, members: [FLOAT], styles: [] }),
    ),
  ).filter(isLegalLayout);
}

export function smallLayouts(profile: Profile, random: Random): Layout[] {
  const floats = (width: number): LayoutType => vector('f32', width);
  const matrix = (columns: number, rows: number): LayoutType => ({ kind: 'matrix', scalar: 'f32', columns, rows });
  const array = (element: LayoutType): LayoutType => ({ kind: 'array', element, length: 2 });
  const struct = (...types: LayoutType[]): LayoutType => ({ kind: 'struct', members: types.map((type) => ({ type })) });
  const pair = struct(floats(1), floats(2));
  const types = [
    ...[floats(3), array(floats(1)), array(floats(3)), array(floats(4)), matrix(2, 2), matrix(3, 3), matrix(2, 4)],
    ...[struct(floats(1)), struct(floats(3)), array(pair), struct(pair), array(array(floats(2))), array(matrix(2, 3))],
  ];
  const members: Member[] = [
    ...types.map((type) => ({ type })),
    ...[matrix(2, 3), matrix(4, 4), struct(matrix(3, 2))].map((type) => ({ type, rowMajor: true })),
    { type: floats(2), gap: random.between(1, 3) },
    { type: floats(2), align: 32 },
    { type: floats(2), late: true },
  ];
  const plain = plainLayouts(profile);
  // A float follows each, since that is what a wrong size runs into.
  return [
    ...members.flatMap((member) =>
      plain.map((layout) => ({ ...layout, members: [{ type: floats(4) }, member, FLOAT] })),
    ),
    ...plain.map((layout) => ({ ...layout, members: [FLOAT, { type: array(pair), unsized: true }] })),
    ...ACCESS_STYLES.flatMap((style) =>
      plain.map((layout) => ({
        ...layout,
        members: [{ type: array(struct(floats(3), matrix(2, 2))) }],
        styles: [style],
      })),
    ),
  ].filter(isLegalLayout);
}

function randomType(random: Random, layout: Layout, depth: number): LayoutType {
  if (depth === DEEPEST || random.percent(40 + 15 * depth)) {
    if (random.percent(30))
      return { kind: 'matrix', scalar: 'f32', columns: random.between(2, 4), rows: random.between(2, 4) };
    return vector(random.pick(['f32', 'f32', 'i32', 'u32'] as const), random.between(1, 4));
  }
  if (random.percent(50))
    return { kind: 'array', element: randomType(random, layout, depth + 1), length: random.between(1, 3) };
  return { kind: 'struct', members: range(random.between(1, 3)).map(() => randomMember(random, layout, depth + 1)) };
}

function randomMember(random: Random, layout: Layout, depth: number): Member {
  const type = randomType(random, layout, depth);
  const { language, space } = layout;
  // Few composites could stand in a uniform buffer of WGSL without this.
  const isAligned = language === 'wgsl' && space === 'uniform-buffer' && type.kind === 'struct' && random.percent(50);
  if (isAligned) return { type, align: 16 };
  if (depth > 0 && language === 'glsl') return { type };
  return {
    type,
    ...(language !== 'wgsl' && type.kind !== 'vector' && random.percent(40) && { rowMajor: true }),
    ...(random.percent(12) && { gap: random.between(1, 3) }),
    ...(random.percent(6) && { align: random.pick([8, 16, 32]) }),
  };
}

/** Grows by proposals, each kept if the layout is still legal. */
export function randomLayout(profile: Profile, random: Random, size: number): Layout {
  let layout = random.pick(plainLayouts(profile));
  const propose = (change: Partial<Layout>): boolean => {
    const next = { ...layout, ...change };
    if (!isLegalLayout(next)) return false;
    const features = layoutFeaturesOf(next);
    if (profile.exclude?.some((feature) => features.has(feature))) return false;
    layout = next;
    return true;
  };
  const wanted = random.between(1, size);
  for (let [tries, count] = [0, 0]; tries < 6 * wanted && count < wanted; tries++) {
    if (propose({ members: [...layout.members.slice(0, count), randomMember(random, layout, 0)] })) count++;
  }
  const mark = (index: number, marks: Partial<Member>): boolean =>
    propose({ members: layout.members.map((member, at) => (at === index ? { ...member, ...marks } : member)) });
  if (random.percent(50)) mark(layout.members.length - 1, { unsized: true });
  if (random.percent(12)) mark(random.between(0, layout.members.length - 1), { late: true });
  for (const style of ACCESS_STYLES) if (random.percent(35)) propose({ styles: [...layout.styles, style] });
  return layout;
}
