// What a shape has in it: for the counts of a run, and for telling whether two failures may have one cause.
import { isInteger } from '../interface/types.js';
import { VULKAN_ATTRIBUTES } from './rules.js';
import {
  allFields,
  boundaryAt,
  CODING_STYLES,
  coreOf,
  type Field,
  type Port,
  type PortRole,
  type Shape,
  type ShapeType,
} from './shape.js';

const MARKS = {
  gap: 'gap',
  late: 'unordered-locations',
  packed: 'packed-components',
  component: 'packed-components',
  narrowed: 'narrower-input',
  unread: 'unread-member',
  ignored: 'unused-input',
  moved: 'reordered-members',
  oneSided: 'one-sided-interpolation',
} as const;

const PORT_FEATURES = {
  implicit: 'no-locations',
  dense: 'composite-under-one-location',
  loose: 'loose-parameters',
  nestedPosition: 'nested-position',
} as const;

const COMPOSITES = ['array', 'matrix', 'struct', 'block'];

export const FEATURES: readonly string[] = [
  ...new Set([...Object.values(MARKS), ...Object.values(PORT_FEATURES), ...CODING_STYLES, ...COMPOSITES]),
  ...['array', 'struct', 'block']
    .flatMap((outer) => COMPOSITES.map((inner) => `${inner}-in-${outer}`))
    .filter((pair) => !/^(struct-in-struct|block-in-(struct|block))$/.test(pair)),
  ...['nested-struct', 'integer', 'f16', 'f64', 'mixed-scalars', 'member-locations', 'stale-attributes'],
  ...['flat', 'linear', 'perspective', 'centroid', 'sample', 'per-patch', 'per-primitive'],
  ...['tessellation', 'geometry', 'mesh', 'buffer-records', 'reused-struct', 'shared-struct', 'struct-as-data'],
  ...['vertex-input', 'nested-vertex-input', 'wrapped-color', 'several-colors', VULKAN_ATTRIBUTES],
];

const kindOf = (type: ShapeType): string => (type.kind === 'struct' && type.block ? 'block' : type.kind);

function noteType(type: ShapeType, outer: string | undefined, found: Set<string>): void {
  const kind = kindOf(type);
  if (type.kind === 'vector') {
    if (type.scalar !== 'f32') found.add(isInteger(type.scalar) ? 'integer' : type.scalar);
    return;
  }
  found.add(kind);
  if (outer) found.add(kind === 'struct' && outer === 'struct' ? 'nested-struct' : `${kind}-in-${outer}`);
  if (type.kind === 'array') noteType(type.element, kind, found);
  if (type.kind !== 'struct') return;
  if (type.numbered) found.add('member-locations');
  if (type.stale) found.add('stale-attributes');
  for (const member of type.members) noteField(member, kind, found);
}

function noteField(field: Field, outer: string | undefined, found: Set<string>): void {
  for (const [key, feature] of Object.entries(MARKS)) if (field[key as keyof typeof MARKS]) found.add(feature);
  for (const word of [field.interpolation, field.sampling, field.rate && `per-${field.rate}`])
    if (word) found.add(word);
  noteType(field.type, outer, found);
}

export function featuresOfPort(port: Port): Set<string> {
  const found = new Set<string>();
  if (port.fields.length === 0 && port.implicit) return featuresOfPort({ ...port, implicit: false });
  for (const [key, feature] of Object.entries(PORT_FEATURES))
    if (port[key as keyof typeof PORT_FEATURES]) found.add(feature);
  for (const field of port.fields) noteField(field, undefined, found);
  return found;
}

function featuresOfWhole({ stages, styles, ports }: Shape): string[] {
  const structs = ports
    .flatMap(({ fields }) => allFields(fields).map(({ type }) => coreOf(type)))
    .flatMap((core) => (core.kind === 'struct' && !core.block ? [JSON.stringify(core)] : []));
  const extra = stages.filter((stage) => !['vertex', 'fragment', 'tessellation-evaluation'].includes(stage));
  return [
    ...extra.map((stage) => (stage === 'compute' ? 'buffer-records' : stage.replace('-control', ''))),
    ...styles,
    ...(new Set(structs).size < structs.length ? ['reused-struct'] : []),
  ];
}

const ROLES: Readonly<Record<PortRole, string>> = {
  attributes: 'vertex inputs',
  varyings: 'varyings',
  records: 'records',
  colors: 'colours',
};

/** Each feature with where it lies, such as `varyings: flat`. A smaller shape has a part of a larger one's. */
export function placedFeaturesOf(shape: Shape): string[] {
  const placed = shape.ports.flatMap((port, index) => {
    const role = ROLES[boundaryAt(shape.stages, index).role];
    return Array.from(featuresOfPort(port), (feature) => `${role}: ${feature}`);
  });
  return [...new Set([...featuresOfWhole(shape), ...placed])];
}

const isNested = ({ type }: Field): boolean => type.kind !== 'vector';

export function featuresOf(shape: Shape): Set<string> {
  const { language, ports, styles } = shape;
  const [inputs = [], colors = []] = [ports[0]?.fields, ports.at(-1)?.fields];
  const found = new Set([language, ...featuresOfWhole(shape), ...ports.flatMap((port) => [...featuresOfPort(port)])]);
  const mixes = ({ fields }: Port): boolean => {
    const cores = allFields(fields).map(({ type }) => coreOf(type));
    return new Set(cores.flatMap((core) => (core.kind === 'struct' ? [] : [core.scalar]))).size > 1;
  };
  const isAlike = ({ fields, loose }: Port): boolean =>
    !loose && allFields(fields).every((each) => !each.narrowed && !each.unread && !each.moved && !each.oneSided);
  const derived = {
    [VULKAN_ATTRIBUTES]:
      ['hlsl', 'slang'].includes(language) &&
      ports.slice(0, -1).some(({ fields, implicit }) => fields.length > 0 && !implicit),
    'vertex-input': inputs.length > 0,
    'nested-vertex-input': inputs.some(isNested),
    'wrapped-color': colors.some(isNested),
    'several-colors': colors.length > 1,
    'mixed-scalars': ports.some(mixes),
    'shared-struct': styles.includes('one-file') && ports.slice(1, -1).some(isAlike),
    'struct-as-data': styles.includes('copies')
      ? found.has('struct')
      : styles.includes('helpers') && language !== 'glsl',
  };
  for (const [feature, holds] of Object.entries(derived)) if (holds) found.add(feature);
  return found;
}
