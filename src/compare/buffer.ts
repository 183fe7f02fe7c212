import { UserError } from '../base/errors.js';
import { checkPairCanFail, checkValuesCanFail } from './certain.js';
import {
  type BufferDifference,
  EXACT,
  type Mismatch,
  type PairExpectation,
  type ValuesExpectation,
} from './expectation.js';
import { type ElementLayout, locate, nearestStored, readField, scalarLayout, type Value, viewOf } from './fields.js';
import { distance, RELATIONS, showTolerance, showUlps, showValue, ulpsBetween } from './relation.js';

const SAMPLES_KEPT = 64;
const SAMPLES_SHOWN = 8;
const BINS = 256;
const BYTE = scalarLayout('u8');

type Reader = (index: number) => Value;
type Comparison = Omit<ValuesExpectation, 'kind' | 'read' | 'values'>;

function readerOf(bytes: Uint8Array, layout: ElementLayout, offset: number = 0): Reader {
  const view = viewOf(bytes);
  return (index) => {
    const [element, field] = locate(layout, index);
    return readField(view, offset + element, field);
  };
}

/** Undefined in a buffer, and where the offset cuts through a texel. `index` counts from the image's first value. */
function pixelOf({ image, layout, offset }: Comparison, index: number): string | undefined {
  if (!image || offset % layout.bytes !== 0) return undefined;
  const {
    size: [width, height, layers],
    channels,
  } = image;
  const texel = Math.floor(index / channels.length);
  const place = [texel % width, Math.floor(texel / width) % height, Math.floor(texel / width / height)];
  return `(${place.slice(0, layers > 1 ? 3 : 2).join(', ')}).${channels[index % channels.length]}`;
}

function compareEach(
  comparison: Comparison,
  compared: number,
  actualAt: Reader,
  expectedAt: Reader,
  expectedLayout: ElementLayout = comparison.layout,
): Mismatch | undefined {
  const { label, line, layout, offset, comparator, tolerance } = comparison;
  const { sign, holds } = RELATIONS[comparator];
  const first = Math.floor(offset / layout.bytes) * layout.channels.length;
  const samples: BufferDifference['samples'][number][] = [];
  const lines: string[] = [];
  let wrong = 0;
  for (let index = 0; index < compared; index++) {
    const actual = actualAt(index);
    const expected = expectedAt(index);
    const [element, field] = locate(layout, index);
    if (holds(actual, expected, tolerance, field) || wrong++ >= SAMPLES_KEPT) continue;
    const sample = {
      index: first + index,
      offset: offset + element + (field.offset >> 3),
      pixel: pixelOf(comparison, first + index),
      expected: sign + showValue(expected, locate(expectedLayout, index)[1]),
      actual: showValue(actual, field),
    };
    const ulps = tolerance.ulps && ulpsBetween(actual, expected, field);
    const apart = ulps ? ` (${showUlps(ulps)} away)` : '';
    samples.push(sample);
    lines.push(`  ${sample.pixel ?? `[${sample.index}]`} expected ${sample.expected}, got ${sample.actual}${apart}`);
  }
  if (wrong === 0) return undefined;
  const slack =
    tolerance.absolute || tolerance.relative || tolerance.ulps ? ` (tolerance ${showTolerance(tolerance)})` : '';
  const message = [
    `${label}: ${wrong} of ${compared} values ${wrong === 1 ? 'is' : 'are'} wrong${slack}`,
    ...lines.slice(0, SAMPLES_SHOWN),
    ...(wrong > SAMPLES_SHOWN ? [`  and ${wrong - SAMPLES_SHOWN} more`] : []),
  ].join('\n');
  return { label, line, message, buffer: { compared, wrong, samples } };
}

/** Throws unless there are values, `size` bytes hold them all, and one of them could be wrong. */
export function checkValues(expectation: ValuesExpectation, size: number): void {
  const { label, layout, offset, values } = expectation;
  if (values.length === 0) throw new UserError(`the expectation on ${label} has no values, so it compares nothing`);
  const [element, last] = locate(layout, values.length - 1);
  const end = offset + element + Math.ceil((last.offset + last.bits) / 8);
  if (end > size)
    throw new UserError(`the expectation needs ${end} bytes, past the end of ${label}, which has ${size}`);
  checkValuesCanFail(expectation);
}

export function compareValues(expectation: ValuesExpectation, bytes: Uint8Array): Mismatch | undefined {
  const { layout, offset, values, unrounded } = expectation;
  checkValues(expectation, bytes.length);
  return compareEach(expectation, values.length, readerOf(bytes, layout, offset), (index) => {
    const value = values[index] ?? Number.NaN;
    return unrounded ? value : nearestStored(locate(layout, index)[1], value);
  });
}

function rootMeanSquare(count: number, left: Reader, right: Reader): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += distance(left(index), right(index)) ** 2;
  return Math.sqrt(sum / count);
}

/** In one dimension, the earth mover's distance is the area between the two cumulative histograms. */
function histogramDistance({ bytes, channels }: ElementLayout, left: Uint8Array, right: Uint8Array): number {
  if (channels.some(({ bits }) => bits !== 8)) throw new UserError('histograms need a format with 8-bit channels');
  const elements = Math.floor(left.length / bytes);
  const distances = channels.map(({ offset }) => {
    const surplus = new Int32Array(BINS);
    for (let at = offset >> 3; at < elements * bytes; at += bytes) {
      const ours = left[at] ?? 0;
      const theirs = right[at] ?? 0;
      surplus[ours] = (surplus[ours] ?? 0) + 1;
      surplus[theirs] = (surplus[theirs] ?? 0) - 1;
    }
    let carried = 0;
    let work = 0;
    for (const amount of surplus) {
      carried += amount;
      work += Math.abs(carried);
    }
    return work / elements / BINS;
  });
  return Math.max(...distances);
}

export function comparePair(expectation: PairExpectation, bytes: Uint8Array, others: Uint8Array): Mismatch | undefined {
  const { line, other, measure, limit, ulps } = expectation;
  const label = `${expectation.label} against ${other.label}`;
  if (bytes.length !== others.length) {
    return { label, line, message: `${label}: one has ${bytes.length} bytes and the other ${others.length}` };
  }
  checkPairCanFail(expectation);
  const layout = measure === 'bytes' ? BYTE : expectation.layout;
  const otherLayout = measure === 'bytes' ? BYTE : (other.layout ?? layout);
  const elements = Math.floor(bytes.length / layout.bytes);
  const count = elements * layout.channels.length;
  if (count === 0) throw new UserError(`${label} compares nothing`);
  if (otherLayout === layout && Buffer.compare(bytes, others) === 0) return undefined;
  const end = elements * layout.bytes;
  if (Buffer.compare(bytes.subarray(end), others.subarray(end)) !== 0) {
    return { label, line, message: `${label}: the ${bytes.length - end} bytes past the last whole element differ` };
  }
  const [left, right] = [readerOf(bytes, layout), readerOf(others, otherLayout)];
  if (measure === 'bytes' || measure === 'values') {
    const tolerance = measure === 'bytes' ? EXACT : { absolute: limit, relative: 0, ulps };
    const image = measure === 'bytes' ? undefined : expectation.image;
    const comparison = { label, line, layout, image, offset: 0, comparator: 'equal', tolerance } as const;
    return compareEach(comparison, count, left, right, otherLayout);
  }
  const [name, found] =
    measure === 'rmse'
      ? ['root mean square error', rootMeanSquare(count, left, right)]
      : ["histograms' earth mover's distance", histogramDistance(layout, bytes, others)];
  if (found <= limit) return undefined;
  return { label, line, message: `${label}: the ${name} is ${found}, past the limit of ${limit}` };
}
