import { range } from '../base/collections.js';
import { UserError } from '../base/errors.js';
import type { Channel } from '../job/formats.js';
import type { Rectangle } from '../job/job.js';
import { admitsAll, checkColorCanFail, type Range, rangeOf, tooTolerant } from './certain.js';
import {
  type ColorExpectation,
  EXACT,
  type ImageDifference,
  type Mismatch,
  type PictureExpectation,
  type Tolerance,
} from './expectation.js';
import { nearestStored, readField, shaderValue, type Value, viewOf } from './fields.js';
import { isNormalized, levelOf, PLACES } from './levels.js';
import { differenceOf, inRgbaOrder, type Likeness, pictureOf, samplesOf, topOf } from './picture.js';
import type { Picture } from './png.js';
import { isEqual, showTolerance, showValue } from './relation.js';

const SAMPLES_KEPT = 16;
const SAMPLES_SHOWN = 4;

type ImageExpectation = ColorExpectation | PictureExpectation;

/** A mismatch whose pictures are still in memory. */
export interface ImageMismatch extends Mismatch {
  readonly image: ImageDifference;
  readonly pictures: { readonly [Role in keyof ImageDifference['files']]: Picture };
}

/** Pixels are numbered through the whole image, with its layers one below another. */
interface PixelTest {
  isWrong(pixel: number): boolean;
  /** Whether a row of the region is surely right, as a shortcut. `count` is the same for every row. */
  isRight(pixel: number, count: number): boolean;
  expectedAt(pixel: number): string;
  actualAt(pixel: number): string;
  pictures(): { readonly expected: Picture; readonly actual: Picture };
}

/** Tests a range of `a` against one of `b`. */
function matcher(a: Uint8Array, b: Uint8Array): (atA: number, atB: number, length: number) => boolean {
  const buffer = Buffer.from(a.buffer, a.byteOffset, a.length);
  return (atA, atB, length) => buffer.compare(b, atB, atB + length, atA, atA + length) === 0;
}

function areaOf({ rect, size: [width, height] }: ImageExpectation): Rectangle {
  return rect ?? { x: 0, y: 0, width, height };
}

/** Throws unless the region lies in the image, `byteLength` holds the image, and some pixel must be right. */
export function checkRegion(expectation: ImageExpectation, byteLength: number): void {
  const { label, size, texel, layer, allowedPixels = 0 } = expectation;
  const [width, height, layers] = size;
  const area = areaOf(expectation);
  if (area.x < 0 || area.y < 0 || area.x + area.width > width || area.y + area.height > height) {
    throw new UserError(`the rectangle ${showRectangle(area)} runs outside ${label}, which is ${width}x${height}`);
  }
  if (layer !== undefined && layer >= layers) throw new UserError(`${label} has no layer ${layer}`);
  const needed = width * height * layers * texel.bytes;
  if (byteLength < needed) throw new UserError(`${label} has ${byteLength} bytes, and its texels need ${needed}`);
  if (area.width * area.height * (layer === undefined ? layers : 1) <= allowedPixels) {
    throw new UserError(`the expectation requires nothing of any pixel of ${label}`);
  }
}

/** The first pixel of each row of the region, and the pixels in a row. */
function rowsOf(expectation: ImageExpectation): { starts: number[]; length: number } {
  const [width, height, layers] = expectation.size;
  const area = areaOf(expectation);
  const starts: number[] = [];
  for (const layer of expectation.layer === undefined ? range(layers) : [expectation.layer]) {
    for (let row = 0; row < area.height; row++) starts.push((layer * height + area.y + row) * width + area.x);
  }
  return { starts, length: area.width };
}

/** With as many bits a channel as `model`, or 8. */
export function likenessOf(expectation: ImageExpectation, bytes: Uint8Array, model?: Picture): Likeness {
  checkRegion(expectation, bytes.length);
  const [width, height, layers] = expectation.size;
  return pictureOf(bytes, expectation.texel, width, height * layers, model && topOf(model));
}

const showRectangle = ({ x, y, width, height }: Rectangle): string => `[${x}, ${y}, ${width}, ${height}]`;
const showList = (values: Iterable<Value | string>): string => `[${[...values].join(', ')}]`;

function comparePixels(expectation: ImageExpectation, test: PixelTest): ImageMismatch | undefined {
  const { label, line, size, tolerance, allowedPixels = 0 } = expectation;
  const [width, height] = [size[0], size[1] * size[2]];
  const { starts, length } = rowsOf(expectation);
  const samples: ImageDifference['samples'][number][] = [];
  let mask: Uint8Array | undefined;
  let [wrong, left, top, right, bottom] = [0, width, height, 0, 0];
  for (const start of starts) {
    if (test.isRight(start, length)) continue;
    for (let pixel = start; pixel < start + length; pixel++) {
      if (!test.isWrong(pixel)) continue;
      const [x, y] = [pixel % width, Math.floor(pixel / width)];
      mask ??= new Uint8Array(width * height);
      mask[pixel] = 1;
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), y];
      if (wrong++ < SAMPLES_KEPT)
        samples.push({ x, y, expected: test.expectedAt(pixel), actual: test.actualAt(pixel) });
    }
  }
  if (!mask || wrong <= allowedPixels) return undefined;
  const compared = starts.length * length;
  const bounds = { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
  const slack = [...new Set(Object.values(tolerance).map(showTolerance))].join(', ') || '0';
  const terms = `tolerance ${slack}${allowedPixels ? `, ${allowedPixels} pixels allowed` : ''}`;
  const verb = wrong === 1 ? 'is' : 'are';
  const message = [
    `${label}: ${wrong} of ${compared} pixels ${verb} wrong, within ${showRectangle(bounds)} (${terms})`,
    ...samples
      .slice(0, SAMPLES_SHOWN)
      .map(({ x, y, expected, actual }) => `  (${x}, ${y}) expected ${expected}, got ${actual}`),
  ].join('\n');
  const pictures = test.pictures();
  return {
    label,
    line,
    message,
    image: { width, height, compared, wrong, bounds, samples, files: {} },
    pictures: { ...pictures, difference: differenceOf(pictures.actual, mask) },
  };
}

export function compareColor(expectation: ColorExpectation, bytes: Uint8Array): ImageMismatch | undefined {
  const { label, texel, color, tolerance, normalized } = expectation;
  checkRegion(expectation, bytes.length);
  const checks = inRgbaOrder(texel).channels.flatMap((channel) => {
    const value = color[channel.name];
    if (value === undefined) return [];
    return [{ channel, expected: nearestStored(channel, value), tolerance: tolerance[channel.name] ?? EXACT }];
  });
  if (checks.length === 0) throw new UserError(`the expectation names no channel of ${label}, so it compares nothing`);
  checkColorCanFail(expectation);
  const view = viewOf(bytes);
  const valueAt = (pixel: number, { channel }: (typeof checks)[number]): Value => {
    const stored = readField(view, pixel * texel.bytes, channel);
    return normalized ? shaderValue(channel, stored) : stored;
  };
  const isWrong = (pixel: number): boolean =>
    checks.some((check) => !isEqual(valueAt(pixel, check), check.expected, check.tolerance, check.channel));
  const show = (value: Value, { channel }: (typeof checks)[number]): string =>
    normalized && isNormalized(channel) ? String(Number(Number(value).toFixed(4))) : showValue(value, channel);

  const matches = matcher(bytes, bytes);
  const areSame = (a: number, b: number, count: number): boolean =>
    matches(a * texel.bytes, b * texel.bytes, count * texel.bytes);
  let rightRow: number | undefined;
  function isRight(pixel: number, count: number): boolean {
    if (rightRow !== undefined && areSame(rightRow, pixel, count)) return true;
    // Texels that each equal the next are all the same.
    if (isWrong(pixel) || !areSame(pixel, pixel + 1, count - 1)) return false;
    rightRow = pixel;
    return true;
  }

  return comparePixels(expectation, {
    isWrong,
    isRight,
    expectedAt: () => showList(checks.map((check) => show(check.expected, check))),
    actualAt: (pixel) => showList(checks.map((check) => show(valueAt(pixel, check), check))),
    pictures() {
      const actual = likenessOf(expectation, bytes);
      const data = new Uint8ClampedArray(actual.data);
      const { starts, length } = rowsOf(expectation);
      for (const { channel, expected } of checks) {
        const level = normalized && isNormalized(channel) ? Number(expected) * 255 : levelOf(channel, expected);
        for (const place of PLACES[channel.name]) {
          for (const start of starts) for (let x = 0; x < length; x++) data[(start + x) * 4 + place] = level;
        }
      }
      return { actual, expected: { ...actual, data: new Uint8Array(data.buffer) } };
    },
  });
}

/** In the picture's steps. A channel of 8 bits keeps its own steps in a 16-bit picture. */
function toleranceIn(picture: Picture, { tolerance }: PictureExpectation, { name, bits }: Channel): Tolerance {
  const given = tolerance[name] ?? EXACT;
  return bits > 8 ? given : { ...given, absolute: given.absolute * (topOf(picture) / 255) };
}

/** Throws unless more pixels could be wrong than are allowed to be. */
function checkPictureCanFail(expectation: PictureExpectation, expected: Picture): void {
  const { texel, allowedPixels = 0 } = expectation;
  const [samples, top] = [samplesOf(expected), topOf(expected)];
  const checks = texel.channels.map((channel) => {
    const range: Range = [0, Math.min(top, levelOf(channel, rangeOf(channel)[1], top))];
    return { range, places: PLACES[channel.name], slack: toleranceIn(expected, expectation, channel) };
  });
  const isLoose = (pixel: number): boolean =>
    checks.every(({ range, places, slack }) =>
      places.every((place) => admitsAll(range, samples[pixel * 4 + place] ?? 0, slack)),
    );
  const { starts, length } = rowsOf(expectation);
  let strict = 0;
  for (const start of starts) {
    for (let pixel = start; pixel < start + length; pixel++) if (!isLoose(pixel) && ++strict > allowedPixels) return;
  }
  throw tooTolerant();
}

/** Tolerances are in the picture's steps. A value that a picture cannot hold matches none. */
export function comparePicture(
  expectation: PictureExpectation,
  bytes: Uint8Array,
  expected: Picture,
): ImageMismatch | undefined {
  const { texel } = expectation;
  const actual = likenessOf(expectation, bytes, expected);
  if (expected.width !== actual.width || expected.height !== actual.height) {
    const sizes = `${actual.width}x${actual.height}, but ${expectation.file} is ${expected.width}x${expected.height}`;
    return incomparable(expectation, `it is ${sizes}`, { expected, actual });
  }
  const { channels } = inRgbaOrder(texel);
  const tolerances = [0, 1, 2, 3].map((place) => {
    const channel = channels.find(({ name }) => PLACES[name].includes(place));
    return channel ? toleranceIn(expected, expectation, channel) : EXACT;
  });
  checkPictureCanFail(expectation, expected);
  const matches = matcher(actual.data, expected.data);
  const [got, wanted] = [samplesOf(actual), samplesOf(expected)];
  const pixelOf = (picture: Picture, pixel: number): string =>
    showList(samplesOf(picture).subarray(pixel * 4, pixel * 4 + 4));
  const storedAt = (pixel: number): string =>
    showList(channels.map((channel) => showValue(readField(viewOf(bytes), pixel * texel.bytes, channel), channel)));

  return comparePixels(expectation, {
    isWrong: (pixel) =>
      actual.clamped?.[pixel] === 1 ||
      tolerances.some((each, place) => !isEqual(got[pixel * 4 + place] ?? 0, wanted[pixel * 4 + place] ?? 0, each)),
    isRight: (pixel, count) => !actual.clamped && !actual.samples16 && matches(pixel * 4, pixel * 4, count * 4),
    expectedAt: (pixel) => pixelOf(expected, pixel),
    actualAt: (pixel) => (actual.clamped?.[pixel] ? `${storedAt(pixel)}, which no PNG holds` : pixelOf(actual, pixel)),
    pictures: () => ({ expected, actual }),
  });
}

/** For an expected image that is missing or of another size. */
export function incomparable(
  { label, line }: PictureExpectation,
  cause: string,
  pictures: { readonly expected?: Picture; readonly actual: Picture },
): ImageMismatch {
  const { width, height } = pictures.actual;
  const image = { width, height, compared: 0, wrong: 0, samples: [], files: {} };
  return { label, line, message: `${label}: ${cause}`, image, pictures };
}
