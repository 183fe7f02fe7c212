// Which shapes may be written. The generator and the shrinker propose freely, and both keep only what passes here.
import type { Stage } from '../interface/module.js';
import { isInteger, type Scalar } from '../interface/types.js';
import type { Backend } from '../job/runner.js';
import { colorTargets, portSideOf } from './pipeline.js';
import {
  boundaryAt,
  type CodingStyle,
  coreOf,
  type Field,
  footprint,
  isRead,
  type Port,
  type PortBoundary,
  placesOf,
  readsArrays,
  type Shape,
  type ShapeLanguage,
  type ShapeStruct,
} from './shape.js';

/** What decides the shapes of a sweep, beside its seed. No device has a say. */
export interface Profile {
  readonly language: ShapeLanguage;
  readonly backend: Backend;
  /** Our legalizer comes after it, so WGSL and MSL may be as illegal as compilers write them. */
  readonly repaired: boolean;
  /**
   * A reader may be narrower than its writer, or alone in stating an interpolation. A compiler that sees one stage at
   * a time cannot be asked to make such a pair agree for an API that forbids it.
   */
  readonly uneven: boolean;
  /** The stages that the compiler takes. Default: all. */
  readonly stages?: readonly Stage[];
}

/** What each API guarantees between stages, less what the built-ins take of it. */
const LOCATIONS: Readonly<Record<Backend, number>> = { dawn: 16, metal: 15, vulkan: 14 };
const ATTRIBUTES = 16;
const COLORS = 4;
/** WebGPU's `maxColorAttachmentBytesPerSample`. */
const COLOR_BYTES = 32;

const TESSELLATION = ['tessellation-control', 'tessellation-evaluation'] as const;

/** The plain one first. */
export function pipelinesFor({ language, backend, repaired, stages: taken }: Profile): Stage[][] {
  const all: Stage[][] = [['vertex', 'fragment']];
  if (language === 'msl' && repaired) all.push(['compute', 'vertex', 'fragment']);
  if (backend === 'vulkan' && language !== 'wgsl' && language !== 'msl') {
    all.push(['vertex', 'geometry', 'fragment'], ['vertex', ...TESSELLATION, 'fragment']);
    // glslang reads no mesh shader in HLSL.
    if (language !== 'hlsl') all.push(['mesh', 'fragment']);
    all.push(['vertex', ...TESSELLATION, 'geometry', 'fragment']);
  }
  return all.filter((stages, index) => index === 0 || stages.every((stage) => taken?.includes(stage) ?? true));
}

/** Beyond 32 bits, the types that a backend's usual devices pass between stages. */
export function scalarsFor({ language, backend }: Profile, { role }: PortBoundary): Scalar[] {
  const usual: Scalar[] = ['f32', 'i32', 'u32'];
  if (role === 'attributes' || role === 'colors') return usual;
  if (language === 'msl') return [...usual, 'f16'];
  return language === 'glsl' && backend === 'vulkan' ? [...usual, 'f64'] : usual;
}

const isText = ({ language }: Profile): boolean => language === 'wgsl' || language === 'msl';
const isHlsl = ({ language }: Profile): boolean => language === 'hlsl' || language === 'slang';

export function allowsStyle(style: CodingStyle, profile: Profile): boolean {
  if (style === 'one-file') return profile.language !== 'glsl';
  if (style === 'leftover') return isText(profile) && profile.repaired;
  return style !== 'plain-arrays' || profile.language === 'msl';
}

/** Where a field stands. */
interface Context {
  readonly profile: Profile;
  readonly boundary: PortBoundary;
  readonly port: Port;
  readonly parent?: ShapeStruct;
  /** It has a location of its own. */
  readonly located: boolean;
  readonly inherited?: Field['interpolation'];
}

function hasLegalType({ type }: Field, { profile, boundary, parent, located, port }: Context): boolean {
  const core = coreOf(type);
  const glsl = profile.language === 'glsl';
  if (isText(profile) && !profile.repaired && type.kind !== 'vector') return false;
  if (core.kind === 'vector') return scalarsFor(profile, boundary).includes(core.scalar);
  // Direct3D gives a matrix a register for each column, and its semantic must not run into the next.
  if (core.kind === 'matrix') return boundary.role !== 'colors' && (!isHlsl(profile) || core.rows <= core.columns);
  if (core.members.length === 0 || (glsl && boundary.role !== 'varyings')) return false;
  if (core.block) {
    const arrayed = readsArrays(boundary.reader) || boundary.writer === 'mesh';
    const single = type === core || (type.kind === 'array' && type.element === core && !arrayed);
    if (!glsl || parent || !single) return false;
  }
  if (core.numbered && !(type === core && located && (core.block || !glsl) && !core.stale)) return false;
  return !core.stale || (isText(profile) && boundary.role === 'varyings' && !port.implicit);
}

function hasLegalPlace(field: Field, before: Field | undefined, component: number, context: Context): boolean {
  const { profile, port, located } = context;
  if ((field.gap || field.late) && (!located || port.implicit)) return false;
  if (!field.packed && field.component === undefined) return true;
  const core = coreOf(field.type);
  if (profile.language !== 'glsl' || !located || core.kind !== 'vector' || core.scalar === 'f64') return false;
  if (component + core.width > 4) return false;
  if (!field.packed) return true;
  // GLSL 4.60, 4.4.1: what shares a location has one numerical type, and the same qualifiers.
  const other = before && coreOf(before.type);
  if (!before || other?.kind !== 'vector' || other.scalar !== core.scalar) return false;
  const alike = (['interpolation', 'sampling', 'oneSided', 'rate', 'late'] as const).every(
    (key) => field[key] === before[key],
  );
  return alike && !field.gap && field.component === undefined && footprint(field.type) <= footprint(before.type);
}

function hasLegalQualifiers(field: Field, { profile, boundary, parent, inherited }: Context): boolean {
  const { interpolation, sampling, rate, oneSided } = field;
  const core = coreOf(field.type);
  const glsl = profile.language === 'glsl';
  if (rate) {
    const writer = rate === 'patch' ? 'tessellation-control' : 'mesh';
    if (parent || boundary.writer !== writer) return false;
    if (profile.language !== 'glsl') return false;
  }
  if (sampling && (interpolation === undefined || interpolation === 'flat')) return false;
  if (oneSided && (!interpolation || !profile.uneven || boundary.reader !== 'fragment')) return false;
  if (interpolation) {
    if (boundary.role !== 'varyings' || inherited || rate === 'patch') return false;
    // GLSL qualifies variables and the members of blocks, and neither a block nor the members of a struct.
    if (glsl && ((parent && !parent.block) || (core.kind === 'struct' && core.block))) return false;
    if ((!glsl || boundary.writer === 'tessellation-control') && boundary.reader !== 'fragment') return false;
  }
  if (core.kind !== 'vector' || core.scalar === 'f32' || boundary.reader !== 'fragment') return true;
  const flatByDefault = isInteger(core.scalar) && !glsl && (profile.language !== 'wgsl' || profile.repaired);
  return (interpolation ?? inherited ?? (flatByDefault && 'flat')) === 'flat';
}

function hasLegalReader(field: Field, { profile, boundary, port, parent, located }: Context): boolean {
  const { narrowed, unread, ignored, moved } = field;
  if (boundary.role === 'colors') return !narrowed && !unread && !ignored && !moved;
  if (unread && (narrowed || ignored || moved)) return false;
  if (narrowed) {
    const core = coreOf(field.type);
    if (core.kind !== 'vector' || core.scalar === 'f64' || narrowed >= core.width) return false;
    // maintenance4 lets a vector shrink to a vector, never to a scalar.
    if (boundary.role === 'varyings' && !(profile.uneven && (narrowed > 1 || isText(profile)))) return false;
  }
  if ((!unread && !moved) || boundary.role === 'records') return true;
  if (!located || parent?.block) return false;
  // With no locations, only names can say what feeds what. HLSL and Slang go by the order, as Direct3D's signatures do.
  return !port.implicit || (boundary.role === 'varyings' && isText(profile));
}

function areLegal(fields: readonly Field[], context: Context): boolean {
  const { places } = placesOf(fields);
  return fields.every((field, index) => {
    const legal =
      hasLegalType(field, context) &&
      hasLegalPlace(field, fields[index - 1], places[index]?.component ?? 0, context) &&
      hasLegalQualifiers(field, context) &&
      hasLegalReader(field, context);
    const core = coreOf(field.type);
    if (!legal || core.kind !== 'struct') return legal;
    const inherited = field.interpolation ?? context.inherited;
    const inner = { ...context, parent: core, located: core.numbered === true, inherited };
    return core.members.some(({ unread }) => !unread) && areLegal(core.members, inner);
  });
}

/** The first colour carries what the fragment stage saw, and each target must be written from red on with no hole. */
function areLegalColors(port: Port): boolean {
  const { values } = portSideOf(port, 0, 'outputs');
  const first = values[0]?.type;
  if (first?.scalar !== 'f32' || first.width !== 4) return false;
  const targets = colorTargets(values);
  const whole = targets.every(({ numbers }) => numbers.length !== 3 && Array.from(numbers).every(Boolean));
  return whole && targets.reduce((sum, { bytes }) => sum + bytes, 0) <= COLOR_BYTES;
}

export function isLegalPort(port: Port, boundary: PortBoundary, profile: Profile): boolean {
  const { role, reader } = boundary;
  const { language, repaired, backend } = profile;
  if (role === 'attributes' && reader !== 'vertex' && port.fields.length > 0) return false;
  if (port.implicit && (role === 'records' || !(isHlsl(profile) || (isText(profile) && repaired)))) return false;
  if (port.dense && !(isText(profile) && repaired && role === 'varyings' && !port.implicit)) return false;
  if (port.loose && (language === 'glsl' || language === 'msl' || !reader || readsArrays(reader))) return false;
  if (port.nestedPosition && (reader !== 'fragment' || !(isHlsl(profile) || (isText(profile) && repaired)))) {
    return false;
  }
  const limit = role === 'colors' ? COLORS : role === 'attributes' ? ATTRIBUTES : LOCATIONS[backend];
  if (placesOf(port.fields).span > limit) return false;
  if (!areLegal(port.fields, { profile, boundary, port, located: role !== 'records' })) return false;
  return role !== 'colors' || areLegalColors(port);
}

/** What a stage finds wrong in its inputs travels on in its outputs, so the next must read some of each vertex. */
export function isReadPerVertex({ fields }: Port): boolean {
  return fields.some((field) => isRead(field) && field.rate === undefined);
}

export function isLegal({ stages, ports, styles }: Shape, profile: Profile): boolean {
  const relaysErrors = stages.length > 2 || ports[0]?.fields.some(isRead);
  return (
    pipelinesFor(profile).some((each) => `${each}` === `${stages}`) &&
    styles.every((style) => allowsStyle(style, profile)) &&
    // C's arrays cannot be assigned.
    !(styles.includes('plain-arrays') && styles.includes('copies')) &&
    ports.every((port, index) => isLegalPort(port, boundaryAt(stages, index), profile)) &&
    (!relaysErrors || ports.slice(1, -1).every(isReadPerVertex))
  );
}
