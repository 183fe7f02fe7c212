// What a layout has in it.
import { VULKAN_ATTRIBUTES } from '../rules.js';
import { ACCESS_STYLES, isHlsl, LAYOUT_RULES, type Layout, type LayoutType, type Member, SPACES } from './shape.js';

const MARKS = {
  rowMajor: 'row-major',
  gap: 'explicit-offset',
  late: 'unordered-offsets',
  align: 'explicit-alignment',
  unsized: 'runtime-array',
} as const;

export const LAYOUT_FEATURES: readonly string[] = [
  ...[...SPACES, ...LAYOUT_RULES, ...ACCESS_STYLES, ...Object.values(MARKS), VULKAN_ATTRIBUTES],
  ...['integer', 'three-components', 'array', 'matrix', 'struct', 'nested-struct'],
  ...['array-in-array', 'matrix-in-array', 'struct-in-array', 'array-in-struct', 'matrix-in-struct'],
];

function ofType(type: LayoutType, outer?: string): string[] {
  if (type.kind === 'vector')
    return [...(type.scalar === 'f32' ? [] : ['integer']), ...(type.width === 3 ? ['three-components'] : [])];
  const { kind } = type;
  const own = outer ? [kind, kind === 'struct' && outer === kind ? 'nested-struct' : `${kind}-in-${outer}`] : [kind];
  if (type.kind === 'matrix') return own;
  return [
    ...own,
    ...(type.kind === 'array' ? ofType(type.element, kind) : type.members.flatMap((each) => ofMember(each, kind))),
  ];
}

function ofMember(member: Member, outer?: string): string[] {
  const marks = Object.entries(MARKS).flatMap(([key, feature]) => (member[key as keyof typeof MARKS] ? feature : []));
  return [...ofType(member.type, outer), ...marks];
}

function ownFeatures({ language, space, rules, members, styles }: Layout): string[] {
  return [space, ...(language === 'glsl' ? [rules] : []), ...members.flatMap((each) => ofMember(each)), ...styles];
}

export function layoutFeaturesOf(layout: Layout): Set<string> {
  const hasAttribute = isHlsl(layout) && layout.space === 'push-constants';
  return new Set([layout.language, ...ownFeatures(layout), ...(hasAttribute ? [VULKAN_ATTRIBUTES] : [])]);
}

/** Less the space and the rules that a shape shrinks towards, which therefore say nothing of a cause. */
export function tellingFeaturesOf(layout: Layout): string[] {
  return [...new Set(ownFeatures(layout))].filter((feature) => feature !== SPACES[0] && feature !== LAYOUT_RULES[0]);
}
