// Random stage interfaces.
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { isInteger, type Scalar } from '../interface/types.js';
import { featuresOfPort } from './features.js';
import type { Random } from './random.js';
import { allowsStyle, isLegalPort, isReadPerVertex, type Profile, pipelinesFor, scalarsFor } from './rules.js';
import {
  allFields,
  boundaryAt,
  CODING_STYLES,
  coreOf,
  type Field,
  membersOf,
  type Port,
  type PortBoundary,
  type Shape,
  type ShapeStruct,
  type ShapeType,
  vector,
  withCore,
  withMembers,
} from './shape.js';
import { COLOR, plainShape } from './small.js';

const DEEPEST = 4;

/** What one random shape is made from. */
interface Generation {
  readonly random: Random;
  readonly profile: Profile;
  /** The most fields of a port. */
  readonly size: number;
  /** The structs so far, to be used again. */
  readonly structs: ShapeType[];
}

function randomType(generation: Generation, scalars: readonly Scalar[], depth: number): ShapeType {
  const { random, structs } = generation;
  if (depth === DEEPEST || random.percent(40 + 10 * depth)) {
    if (!random.percent(12)) return vector(random.percent(50) ? 'f32' : random.pick(scalars), random.between(1, 4));
    return { kind: 'matrix', scalar: 'f32', columns: random.between(2, 4), rows: random.between(2, 4) };
  }
  if (random.percent(40)) {
    return {
      kind: 'array',
      element: randomType(generation, scalars, depth + 1),
      length: random.pick([1, 2, 2, 2, 3, 4]),
    };
  }
  if (structs.length > 0 && random.percent(20)) return random.pick(structs);
  const members = range(random.between(1, 3)).map(() => ({ type: randomType(generation, scalars, depth + 1) }));
  return { kind: 'struct', members };
}

function flatWhereNeeded(field: Field, keepsIntegers: boolean): Field {
  const core = coreOf(field.type);
  if (core.kind === 'struct' && core.block) {
    return withMembers(
      field,
      core.members.map((member) => flatWhereNeeded(member, keepsIntegers)),
    );
  }
  const needed = allFields([field]).some(({ type }) => {
    const inner = coreOf(type);
    return inner.kind === 'vector' && inner.scalar !== 'f32' && !(keepsIntegers && isInteger(inner.scalar));
  });
  return needed ? { ...field, interpolation: 'flat' } : field;
}

function randomField(generation: Generation, boundary: PortBoundary, last: Field | undefined): Field {
  const { random, profile } = generation;
  const glsl = profile.language === 'glsl';
  const core = last && coreOf(last.type);
  if (glsl && last && core?.kind === 'vector' && core.width < 4 && random.percent(40)) {
    const narrow = vector(core.scalar, random.between(1, 4 - core.width));
    return { ...last, type: random.percent(50) ? withCore(last.type, narrow) : narrow, packed: true };
  }
  const type = randomType(generation, scalarsFor(profile, boundary), 0);
  const inner = coreOf(type);
  const isBlock = glsl && inner.kind === 'struct' && random.percent(50);
  const field = { type: isBlock ? withCore(type, { ...inner, block: true }) : type };
  return boundary.reader === 'fragment' ? flatWhereNeeded(field, !glsl && random.percent(50)) : field;
}

function withStruct(field: Field, change: Partial<ShapeStruct>): Field {
  const core = coreOf(field.type);
  return core.kind === 'struct' ? { ...field, type: withCore(field.type, { ...core, ...change }) } : field;
}

const EDITS: readonly ((field: Field, random: Random) => Field)[] = [
  (field, random) => ({ ...field, interpolation: random.pick(['flat', 'linear', 'perspective'] as const) }),
  (field, random) => ({ ...field, interpolation: random.pick(['flat', 'linear'] as const) }),
  (field, random) => ({
    ...field,
    interpolation: random.pick(['linear', 'perspective'] as const),
    sampling: random.pick(['centroid', 'sample'] as const),
  }),
  (field) => ({ ...field, oneSided: true }),
  (field, random) => ({ ...field, gap: random.between(1, 3) }),
  (field) => ({ ...field, late: true }),
  (field) => ({ ...field, packed: true }),
  (field, random) => ({ ...field, component: random.between(1, 3) }),
  (field, random) => ({ ...field, narrowed: random.between(1, 3) }),
  (field, random) => ({ ...field, narrowed: random.between(2, 3) }),
  (field) => ({ ...field, unread: true }),
  (field) => ({ ...field, ignored: true }),
  (field) => ({ ...field, moved: true }),
  (field) => ({ ...field, rate: 'patch' }),
  (field) => ({ ...field, rate: 'primitive' }),
  (field) => withStruct(field, { numbered: true }),
  (field) => withStruct(field, { numbered: true }),
  (field) => withStruct(field, { stale: true }),
];

function editOne(fields: readonly Field[], random: Random): Field[] {
  const index = random.between(0, fields.length - 1);
  const field = required(fields[index], 'a field');
  const members = membersOf(field);
  const deeper = members.length > 0 && random.percent(50);
  return fields.with(index, deeper ? withMembers(field, editOne(members, random)) : random.pick(EDITS)(field, random));
}

/** The first colour, which carries what the fragment stage saw, inside a few wrappers. */
function wrappedColor(random: Random): Field {
  let type = COLOR.type;
  while (random.percent(35)) {
    type = random.percent(70)
      ? { kind: 'struct', members: [{ type }] }
      : { kind: 'array', element: type, length: random.between(1, 2) };
  }
  return { type };
}

function hasExcluded(port: Port, { exclude = [] }: Profile): boolean {
  return exclude.length > 0 && [...featuresOfPort(port)].some((feature) => exclude.includes(feature));
}

/** Grows by proposals, each kept if the port is still legal. */
function randomPort(generation: Generation, boundary: PortBoundary, plain: Port): Port {
  const { random, profile, size } = generation;
  const between = boundary.writer !== undefined && boundary.reader !== undefined;
  let port: Port = { fields: [], ...(plain.implicit && { implicit: true }) };
  const propose = (change: Partial<Port>): void => {
    const next = { ...port, ...change };
    const unread = between && next.fields.length > 0 && !isReadPerVertex(next);
    if (!unread && isLegalPort(next, boundary, profile) && !hasExcluded(next, profile)) port = next;
  };
  if (boundary.role === 'colors') {
    port = plain;
    propose({ fields: [wrappedColor(random)] });
  }
  const wanted = between ? random.between(1, size) : random.percent(40) ? 0 : random.between(1, Math.min(size, 4));
  for (let tries = 0; tries < 3 * wanted && port.fields.length < wanted; tries++) {
    propose({ fields: [...port.fields, randomField(generation, boundary, port.fields.at(-1))] });
  }
  if (port.fields.length === 0) return plain;
  for (const key of ['implicit', 'dense', 'loose', 'nestedPosition']) if (random.percent(15)) propose({ [key]: true });
  for (let edits = random.between(0, 5 * port.fields.length); edits > 0; edits--) {
    propose({ fields: editOne(port.fields, random) });
  }
  generation.structs.push(...allFields(port.fields).flatMap(({ type }) => (type.kind === 'struct' ? [type] : [])));
  return port;
}

export function randomShape(profile: Profile, random: Random, size: number): Shape {
  const [simplest = [], ...longer] = pipelinesFor(profile);
  const stages = longer.length > 0 && random.percent(Math.min(60, 25 * longer.length)) ? random.pick(longer) : simplest;
  const plain = plainShape(profile, stages);
  const generation = { random, profile, size, structs: [] };
  const ports = plain.ports.map((port, index) => randomPort(generation, boundaryAt(stages, index), port));
  const styles = CODING_STYLES.filter(
    (style) =>
      allowsStyle(style, profile) &&
      !profile.exclude?.includes(style) &&
      random.percent(style === 'one-file' ? 50 : 30),
  );
  return { ...plain, ports, styles: styles.filter((style) => style !== 'plain-arrays' || !styles.includes('copies')) };
}
