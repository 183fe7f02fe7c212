// Which layouts may be written. The generator and the shrinker propose freely, and both keep only what passes here.
import { alignUp } from '../../base/numbers.js';
import { bufferOf, extentOf, leavesOf, placeMembers, type Rules, strideOf } from './offsets.js';
import {
  allMembers,
  innerMembers,
  innermost,
  isHlsl,
  type Layout,
  type LayoutType,
  type Member,
  statesOffsets,
} from './shape.js';

const MOST_SCALARS = 128;
const MOST_BYTES = 2048;
/** The least `maxPushConstantsSize`. */
const MOST_PUSHED_BYTES = 128;

function scalarsIn(type: LayoutType): number {
  if (type.kind === 'array') return type.length * scalarsIn(type.element);
  if (type.kind === 'struct') return type.members.reduce((sum, member) => sum + scalarsIn(member.type), 0);
  return type.kind === 'matrix' ? type.columns * type.rows : type.width;
}

const isMatrix = ({ type }: Member): boolean => innermost(type).kind === 'matrix';

/** `first` is whether it comes first in its struct, and `top` whether that is the block. */
function hasLegalMarks(member: Member, layout: Layout, first: boolean, top: boolean): boolean {
  const { type, rowMajor, gap, late, align, unsized } = member;
  const { language, space, rules, members } = layout;
  if (rowMajor && !allMembers([member]).some(isMatrix)) return false;
  if (align && align <= extentOf(type, rules, rowMajor ?? false).alignment) return false;
  if (unsized) {
    const isLast = top && member === members.at(-1) && !members.some((each) => each.late);
    if (!isLast || type.kind !== 'array' || space !== 'storage-buffer' || isHlsl(layout)) return false;
  }
  if (late && member === members.at(-1)) return false;
  // GLSL qualifies only the members of a block. WGSL leaves a gap by the size of the member before.
  if (language === 'glsl') return top || !(rowMajor || gap || late || align);
  if (language === 'wgsl') return !rowMajor && !late && !(gap && first);
  const mayPack = top && language === 'hlsl' && space === 'uniform-buffer';
  return !align && (!rowMajor || isMatrix(member)) && (mayPack || !(gap || late));
}

function areLegal(members: readonly Member[], layout: Layout): boolean {
  const isLegalMember = (member: Member, index: number): boolean =>
    hasLegalMarks(member, layout, index === 0, members === layout.members) &&
    (innermost(member.type).kind !== 'struct' || areLegal(innerMembers(member), layout));
  return members.length > 0 && members.every(isLegalMember);
}

/** WGSL, "Address Space Layout Constraints". */
function suitsUniforms(type: LayoutType): boolean {
  if (type.kind === 'array') return strideOf(type.element, 'std430', false) % 16 === 0 && suitsUniforms(type.element);
  if (type.kind !== 'struct') return true;
  const { offsets } = placeMembers(type.members, 'std430');
  return type.members.every(({ type: own }, index) => {
    if (own.kind !== 'array' && own.kind !== 'struct') return true;
    const [offset = 0, next = Number.POSITIVE_INFINITY] = offsets.slice(index);
    return offset % 16 === 0 && next - offset >= alignUp(extentOf(own, 'std430', false).size, 16) && suitsUniforms(own);
  });
}

/** HLSL's compilers for Vulkan choose different rules, so its shapes are those on which all of them agree. */
const HLSL_RULES: Readonly<Record<Layout['space'], readonly [Layout['rules'], ...Rules[]]>> = {
  'uniform-buffer': ['std140', 'registers'],
  'storage-buffer': ['std430', 'scalar'],
  'push-constants': ['std430', 'std140', 'registers'],
};

function agrees(layout: Layout, others: readonly Rules[]): boolean {
  // Where offsets are stated, only what lies inside each member is left to the rules.
  const parts = statesOffsets(layout.members)
    ? layout.members.map(({ type, rowMajor }) => ({ ...layout, members: [{ type, rowMajor }] }))
    : [layout];
  const offsetsBy = (rules: Rules): string =>
    String(parts.map((part) => leavesOf(part, rules).map(({ offsets }) => offsets)));
  const own = offsetsBy(layout.rules);
  return others.every((rules) => offsetsBy(rules) === own);
}

/** The rules that a language other than GLSL has in this space. */
export function rulesFor({ language, space }: Pick<Layout, 'language' | 'space'>): Layout['rules'] | undefined {
  if (language === 'glsl') return undefined;
  return language === 'wgsl' ? 'std430' : HLSL_RULES[space][0];
}

export function isLegalLayout(layout: Layout): boolean {
  const { language, space, rules, members } = layout;
  const block = { kind: 'struct', members } as const;
  if (rules !== (rulesFor(layout) ?? rules) || scalarsIn(block) > MOST_SCALARS || !areLegal(members, layout))
    return false;
  if (bufferOf(layout).bytes > (space === 'push-constants' ? MOST_PUSHED_BYTES : MOST_BYTES)) return false;
  if (language === 'wgsl') return space === 'storage-buffer' || (space === 'uniform-buffer' && suitsUniforms(block));
  return language === 'glsl' || agrees(layout, HLSL_RULES[space].slice(1));
}
