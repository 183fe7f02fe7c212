import { isDeepStrictEqual } from 'node:util';
import { checkValues } from '../compare/buffer.js';
import { checkColorCanFail, checkPairCanFail, tooTolerant } from '../compare/certain.js';
import {
  type Comparator,
  EXACT,
  type Expectation,
  type ImageShape,
  type PairExpectation,
  type Tolerance,
  type ValuesExpectation,
} from '../compare/expectation.js';
import { expectedImagesFor } from '../compare/expected-images.js';
import { type ElementLayout, type Field, isFloat, locate, misfit, type Value } from '../compare/fields.js';
import { checkRegion } from '../compare/image.js';
import { isNormalized } from '../compare/levels.js';
import { inRgbaOrder } from '../compare/picture.js';
import type { Channel } from '../job/formats.js';
import type { Transfer } from '../job/job.js';
import { elementLayout, numberOf, numbersOf } from './contents.js';
import type { ExpectDefinition, ToleranceDefinition } from './definition.js';
import { rectangleOf } from './draw.js';
import type { Place } from './place.js';
import type { NamedLevel, SceneResources } from './resources.js';
import { isAlike } from './transfers.js';

const COMPARATORS = {
  equals: 'equal',
  notEquals: 'not-equal',
  less: 'less',
  lessOrEqual: 'less-equal',
  greater: 'greater',
  greaterOrEqual: 'greater-equal',
} as const satisfies Record<string, Comparator>;

type ValuesKey = keyof typeof COMPARATORS;

const FORMS = [...(Object.keys(COMPARATORS) as ValuesKey[]), 'color', 'matches', 'sameAs'] as const;
const PICTURE_STEPS = 255;

/** Adds a read of so many bytes to the script, and returns its index. */
export type AddRead = (command: Transfer, bytes: number) => number;

/** A buffer or an image, about to be read. */
interface Source {
  readonly read: number;
  readonly label: string;
  readonly bytes: number;
  readonly layout: ElementLayout;
  readonly level?: NamedLevel;
  readonly image?: ImageShape;
}

function sourceOf(name: string, step: ExpectDefinition, resources: SceneResources, add: AddRead, at: Place): Source {
  if (step.image !== undefined) {
    const level = resources.plainLevel(name, step, at);
    const { bytes, texel, size } = level;
    const read = add({ kind: 'read-image', from: level.level }, bytes);
    const layout = inRgbaOrder(texel);
    return {
      read,
      label: name,
      bytes,
      layout,
      level,
      image: { size, channels: layout.channels.map((each) => each.name) },
    };
  }
  const { index, size, definition } = resources.buffer(name, at);
  const own = (step.type ?? step.format) ? step : { ...definition, stride: step.stride ?? definition.stride };
  if (!own.type && !own.format) throw at.error(`${name} has no type, so the expectation needs one`);
  const layout = elementLayout(own, at);
  return { read: add({ kind: 'read-buffer', from: index }, size), label: name, bytes: size, layout };
}

function toleranceOf(given: ToleranceDefinition | undefined): Tolerance {
  if (typeof given === 'number') return { absolute: given, relative: 0 };
  return { absolute: given?.absolute ?? 0, relative: given?.relative ?? 0, ulps: given?.ulps };
}

function singleTolerance({ tolerance }: ExpectDefinition, place: Place): Tolerance {
  if (Array.isArray(tolerance)) throw place.at('tolerance').error('is given by channel only for color and matches');
  return toleranceOf(tolerance);
}

function checkUlps(fields: readonly Field[], { ulps }: Tolerance, place: Place): void {
  if (ulps !== undefined && !fields.every(isFloat)) throw place.at('tolerance').error('can be in ULPs only for floats');
}

function checkSlack({ level, layout: { channels } }: Source, tolerance: Tolerance, place: Place): void {
  checkUlps(channels, tolerance, place);
  const integers = !level && channels.every(({ type }) => type === 'uint' || type === 'sint');
  if (integers && (tolerance.absolute || tolerance.relative)) {
    throw place.at('tolerance').error('is for floats: the integers of a buffer are compared exactly');
  }
}

/** Rounding to a float's width would turn it into another value, such as infinity. */
function checkFloat(field: Field, value: Value, place: Place): void {
  const cause = isFloat(field) && misfit(field, value);
  if (cause) throw place.error(cause);
}

function valuesOf(key: ValuesKey, step: ExpectDefinition, source: Source, place: Place): ValuesExpectation {
  const { read, label, layout, bytes, image } = source;
  const comparator = COMPARATORS[key];
  const tolerant = comparator === 'equal' || comparator === 'not-equal';
  if (!tolerant) place.forbid(step, ['tolerance'], `beside ${key}`);
  const tolerance = tolerant ? singleTolerance(step, place) : EXACT;
  checkSlack(source, tolerance, place);
  const values = numbersOf(step[key] ?? []);
  const { offset = 0 } = step;
  const expectation = { kind: 'values', read, label, layout, image, offset, comparator, values, tolerance } as const;
  const at = place.at(key);
  for (const [index, value] of values.entries()) checkFloat(locate(layout, index)[1], value, at);
  at.attempt(() => checkValues(expectation, bytes));
  return expectation;
}

/** How to compare buffers whose types may differ. Neither is read as the other's type, in which 10 may be near 0. */
function pairingOf(
  ours: Source,
  theirs: Source,
  measure: PairExpectation['measure'],
  limit: number,
  at: Place,
): Pick<PairExpectation, 'measure' | 'other'> {
  const other = { read: theirs.read, label: theirs.label };
  if (measure === 'bytes' || isDeepStrictEqual(ours.layout, theirs.layout)) return { measure, other };
  const shapeOf = ({ layout }: Source): unknown => [layout.bytes, layout.channels.map((c) => [c.offset, c.bits])];
  if (measure !== 'histogram-emd' && isDeepStrictEqual(shapeOf(ours), shapeOf(theirs))) {
    return { measure, other: { ...other, layout: theirs.layout } };
  }
  if (limit === 0) return { measure: 'bytes', other };
  throw at.error(`${ours.label} and ${theirs.label} differ in type; give the expectation a type to read both as`);
}

function pairOf(step: ExpectDefinition, source: Source, other: Source, place: Place): PairExpectation {
  const { read, label, layout, image } = source;
  const { measure = 'values' } = step;
  const at = place.at('sameAs');
  if (source.level && other.level ? !isAlike(source.level, other.level) : source.bytes !== other.bytes) {
    throw at.error(`${label} and ${other.label} differ in size or format`);
  }
  if (measure === 'bytes') place.forbid(step, ['tolerance'], 'when bytes are compared');
  const tolerance = singleTolerance(step, place);
  if (tolerance.relative) throw place.at('tolerance').error('cannot be relative beside sameAs');
  const { absolute: limit, ulps } = tolerance;
  if (measure === 'values') checkSlack(source, tolerance, place);
  if (ulps !== undefined && (measure !== 'values' || !isDeepStrictEqual(layout, other.layout))) {
    throw place.at('tolerance').error('can be in ULPs only where values of one type are compared');
  }
  const expectation = {
    kind: 'pair',
    read,
    label,
    layout,
    image,
    limit,
    ulps,
    ...pairingOf(source, other, measure, limit, at),
  } as const;
  at.attempt(() => checkPairCanFail(expectation));
  return expectation;
}

function colorOf(step: ExpectDefinition, channels: readonly Channel[], format: string, at: Place): [Channel, Value][] {
  const pairs = [step.color ?? null].flat().flatMap((given, index): [Channel, Value][] => {
    if (given === null) return [];
    const [channel, value] = [channels[index], numberOf(given)];
    if (!channel) {
      // A shader reads a missing channel as zero, and a missing alpha as one.
      if (value === 0 || (index === 3 && (value === 1 || value === PICTURE_STEPS))) return [];
      throw at.error(`${format} has no channel to hold the value at index ${index}`);
    }
    if (isNormalized(channel) && value !== 0 && value > -1 && value < 1) {
      throw at.error(`${value} is no stored value: ${format} stores whole numbers, not fractions`);
    }
    checkFloat(channel, value, at);
    return [[channel, value]];
  });
  if (pairs.length === 0) throw at.error('names no channel, so it compares nothing');
  return pairs;
}

function pixelsOf(step: ExpectDefinition, { read, label, level }: Source, place: Place): Expectation {
  if (!level) throw place.at(step.matches ? 'matches' : 'color').error('is for an image, not a buffer');
  const { texel, size, bytes, image } = level;
  const { channels } = inRgbaOrder(texel);
  const { layer, allowedPixels, matches, tolerance: given } = step;
  const slackOf = (channel: Channel): Tolerance =>
    toleranceOf(Array.isArray(given) ? given[channels.indexOf(channel)] : given);
  const tolerance = Object.fromEntries(channels.map((channel) => [channel.name, slackOf(channel)]));
  if (matches && channels.some((channel) => slackOf(channel).ulps !== undefined)) {
    throw place.at('tolerance').error('cannot be in ULPs beside matches, since a PNG holds no floats');
  }
  for (const channel of channels) checkUlps([channel], slackOf(channel), place);
  const region = {
    read,
    label,
    texel,
    size,
    layer,
    rect: step.rect && rectangleOf(step.rect),
    tolerance,
    allowedPixels,
  };
  const color = matches ? [] : colorOf(step, channels, image.format, place.at('color'));
  if (matches && channels.every((channel) => slackOf(channel).absolute >= PICTURE_STEPS)) {
    throw place.at('tolerance').blame(tooTolerant());
  }
  const expectation: Expectation = matches
    ? { kind: 'picture', ...region, folder: expectedImagesFor(place.origin.file), file: matches }
    : { kind: 'color', ...region, color: Object.fromEntries(color.map(([{ name }, value]) => [name, value])) };
  place.attempt(() => checkRegion(expectation, bytes));
  if (expectation.kind === 'color') place.at('tolerance').attempt(() => checkColorCanFail(expectation));
  return expectation;
}

export function expectationOf(
  step: ExpectDefinition,
  resources: SceneResources,
  addRead: AddRead,
  place: Place,
): Expectation {
  const kind = place.oneOf(step, ['buffer', 'image']);
  const form = place.oneOf(step, FORMS);
  if (kind === 'buffer') place.forbid(step, ['mipLevel', 'aspect'], 'for a buffer');
  else place.forbid(step, ['type', 'format', 'stride'], 'for an image');
  if (form !== 'sameAs') place.forbid(step, ['measure'], `beside ${form}`);
  if (!(form in COMPARATORS)) place.forbid(step, ['offset'], `beside ${form}`);
  const source = sourceOf(step[kind] ?? '', step, resources, addRead, place.at(kind));
  if (form === 'color' || form === 'matches') return pixelsOf(step, source, place);
  place.forbid(step, ['rect', 'layer', 'allowedPixels'], `beside ${form}`);
  if (form !== 'sameAs') return valuesOf(form, step, source, place);
  return pairOf(step, source, sourceOf(step.sameAs ?? '', step, resources, addRead, place.at('sameAs')), place);
}
