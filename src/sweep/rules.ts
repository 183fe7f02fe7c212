// Which shapes may be written. The generator and the shrinker propose freely, and both keep only what passes here.

import { BACKEND_TRAITS } from '../backends/backends.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import { traitsOf } from '../dialects/dialects.js';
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

/** What decides the shapes of a sweep, beside its seed. They do not depend on the device. */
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
  /** Features that no shape may have. */
  readonly exclude?: readonly string[];
}

const ATTRIBUTES = 16;
const COLORS = 4;
/** WebGPU's `maxColorAttachmentBytesPerSample`. */
const COLOR_BYTES = 32;

const TESSELLATION = ['tessellation-control', 'tessellation-evaluation'] as const;

interface LanguageRules {
  /** How it declares stage IO: as GLSL's variables, with HLSL's semantics, or with attributes as WGSL and MSL do. */
  readonly io: 'variables' | 'semantics' | 'attributes';
  /** The stages that it is written for, beside vertex and fragment. */
  readonly stages: readonly Stage[];
  /** The types beyond 32 bits that its home API's usual devices pass between stages. */
  readonly scalars: readonly Scalar[];
  /** A stage can take each input as a parameter of its own. */
  readonly looseInputs: boolean;
  readonly plainArrays: boolean;
}

const GEOMETRY: readonly Stage[] = ['geometry', ...TESSELLATION];
const SLANG: LanguageRules = {
  io: 'semantics',
  stages: [...GEOMETRY, 'mesh'],
  scalars: [],
  looseInputs: true,
  plainArrays: false,
};

const RULES: Readonly<Record<ShapeLanguage, LanguageRules>> = {
  glsl: { io: 'variables', stages: [...GEOMETRY, 'mesh'], scalars: ['f64'], looseInputs: false, plainArrays: false },
  // glslang reads no mesh shader in HLSL.
  hlsl: { ...SLANG, stages: GEOMETRY },
  slang: SLANG,
  wgsl: { io: 'attributes', stages: [], scalars: [], looseInputs: true, plainArrays: false },
  msl: { io: 'attributes', stages: ['compute', 'mesh'], scalars: ['f16'], looseInputs: false, plainArrays: true },
};

const PIPELINES: readonly Stage[][] = [
  ['compute', 'vertex', 'fragment'],
  ['vertex', 'geometry', 'fragment'],
  ['vertex', ...TESSELLATION, 'fragment'],
  ['mesh', 'fragment'],
  ['vertex', ...TESSELLATION, 'geometry', 'fragment'],
];

/** The plain one first. */
export function pipelinesFor({ language, backend, repaired, stages: taken }: Profile): Stage[][] {
  const plain: Stage[] = ['vertex', 'fragment'];
  const { tessellatesInKernels } = traitsOf(BACKEND_TRAITS[backend]);
  const isKernel = (stage: Stage): boolean =>
    stage === 'compute' || (tessellatesInKernels && stage === 'tessellation-control');
  const isPossible = (stage: Stage): boolean =>
    [...plain, ...RULES[language].stages].includes(stage) &&
    BACKEND_TRAITS[backend].stages.includes(stage) &&
    (taken?.includes(stage) ?? true) &&
    // Only our legalizer lines a kernel's records up.
    (repaired || !isKernel(stage));
  return [plain, ...PIPELINES.filter((stages) => stages.every(isPossible))];
}

/** Whether the language reaches the backend with no translation between dialects. */
export function isAtHome({ language, backend }: Profile): boolean {
  return LANGUAGE_TRAITS[language].dialect === BACKEND_TRAITS[backend].dialect;
}

export function scalarsFor(profile: Profile, { role }: PortBoundary): Scalar[] {
  const between = role !== 'attributes' && role !== 'colors';
  return ['f32', 'i32', 'u32', ...(between && isAtHome(profile) ? RULES[profile.language].scalars : [])];
}

const isText = ({ language }: Profile): boolean => RULES[language].io === 'attributes';
const isHlsl = ({ language }: Profile): boolean => RULES[language].io === 'semantics';

/** The feature of HLSL and Slang that is a `[[vk::...]]` attribute. */
export const VULKAN_ATTRIBUTES = 'vk-attributes';

/** Whether the source must leave every location but a colour's to the compiler. */
export function statesNoLocations(profile: Profile): boolean {
  return isHlsl(profile) && profile.exclude?.includes(VULKAN_ATTRIBUTES) === true;
}

export function allowsStyle(style: CodingStyle, profile: Profile): boolean {
  if (style === 'one-file') return RULES[profile.language].io !== 'variables';
  if (style === 'leftover') return isText(profile) && profile.repaired;
  return style !== 'plain-arrays' || RULES[profile.language].plainArrays;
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
  const { statesFlat } = traitsOf(LANGUAGE_TRAITS[profile.language]);
  const flatByDefault = isInteger(core.scalar) && !glsl && (statesFlat !== 'both' || profile.repaired);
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
  if (!port.implicit && role !== 'colors' && statesNoLocations(profile)) return false;
  if (port.dense && !(isText(profile) && repaired && role === 'varyings' && !port.implicit)) return false;
  if (port.loose && (!RULES[language].looseInputs || !reader || readsArrays(reader))) return false;
  if (port.nestedPosition && (reader !== 'fragment' || !(isHlsl(profile) || (isText(profile) && repaired)))) {
    return false;
  }
  const limit =
    role === 'colors' ? COLORS : role === 'attributes' ? ATTRIBUTES : BACKEND_TRAITS[backend].varyingLocations;
  if (placesOf(port.fields).span > limit) return false;
  if (!areLegal(port.fields, { profile, boundary, port, located: role !== 'records' })) return false;
  return role !== 'colors' || areLegalColors(port);
}

/** A stage adds any error in its inputs to its outputs, so the next stage must read some output of each vertex. */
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
