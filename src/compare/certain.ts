// Finds the expectations that could not fail, whatever came back. A float counts by its finite values: a tolerance
// that admits them all is a mistake, although NaN would still fail it.
import { UserError } from '../base/errors.js';
import type { Channel } from '../job/formats.js';
import {
  type ColorExpectation,
  EXACT,
  type PairExpectation,
  type Tolerance,
  type ValuesExpectation,
} from './expectation.js';
import { type Field, isFloat, isSigned, locate, misfit, nearestStored, shaderValue, type Value } from './fields.js';
import { distance, isEqual, RELATIONS } from './relation.js';

export type Range = readonly [least: Value, greatest: Value];

/** By the float's width in bits. */
const GREATEST_FLOAT: Readonly<Record<number, number>> = {
  10: 64_512,
  11: 65_024,
  16: 65_504,
  32: (2 - 2 ** -23) * 2 ** 127,
  64: Number.MAX_VALUE,
};

/** All of one histogram in the first of its 256 bins, and all of the other in the last. */
const GREATEST_HISTOGRAM_DISTANCE = 255 / 256;

/** The finite values that the field can store. */
export function rangeOf(field: Field & Partial<Pick<Channel, 'name'>>): Range {
  if (isFloat(field)) {
    const greatest = GREATEST_FLOAT[field.bits] ?? Number.MAX_VALUE;
    return field.name === 'depth' ? [0, 1] : [field.type === 'ufloat' ? 0 : -greatest, greatest];
  }
  const least = isSigned(field) ? -(1n << BigInt(field.bits - 1)) : 0n;
  return [least, least + (1n << BigInt(field.bits)) - 1n];
}

/** Every range holds zero, where a tolerance that is a part of the actual value is at its narrowest. */
export function admitsAll([least, greatest]: Range, expected: Value, tolerance: Tolerance, field?: Field): boolean {
  return [least, greatest, 0].every((actual) => isEqual(actual, expected, tolerance, field));
}

export function tooTolerant(): UserError {
  return new UserError('the tolerance lets every value pass, so the expectation compares nothing');
}

function isCertain({ comparator, tolerance }: ValuesExpectation, field: Field, expected: Value): boolean {
  if (comparator === 'equal') return admitsAll(rangeOf(field), expected, tolerance, field);
  // A bound of infinity is the way to ask for a float that is not NaN.
  if (isFloat(field)) return false;
  if (comparator !== 'not-equal') {
    return rangeOf(field).every((end) => RELATIONS[comparator].holds(end, expected, tolerance));
  }
  const [least, greatest] = rangeOf(field);
  const nearest = expected < least ? least : expected > greatest ? greatest : Math.round(Number(expected));
  return misfit(field, expected) !== undefined && !isEqual(nearest, expected, tolerance);
}

export function checkValuesCanFail(expectation: ValuesExpectation): void {
  const { label, layout, values, comparator } = expectation;
  if (!values.every((value, index) => isCertain(expectation, locate(layout, index)[1], value))) return;
  const cause = comparator === 'equal' ? 'the tolerance lets every value pass: ' : '';
  throw new UserError(`${cause}the expectation holds whatever is in ${label}, so it compares nothing`);
}

export function checkColorCanFail({ texel, color, tolerance, normalized }: ColorExpectation): void {
  const named = texel.channels.filter(({ name }) => color[name] !== undefined);
  const isLoose = (channel: Channel): boolean => {
    const [least = 0, greatest = 0] = rangeOf(channel).map((end) => (normalized ? shaderValue(channel, end) : end));
    const expected = nearestStored(channel, color[channel.name] ?? 0);
    return admitsAll([least, greatest], expected, tolerance[channel.name] ?? EXACT, channel);
  };
  if (named.length > 0 && named.every(isLoose)) throw tooTolerant();
}

export function checkPairCanFail({ label, layout, other, measure, limit, ulps }: PairExpectation): void {
  if (other.label === label) throw new UserError(`it compares ${label} with itself, which shows nothing`);
  const spans = layout.channels.map((field, index) => {
    const [ours, theirs] = [rangeOf(field), rangeOf(other.layout?.channels[index] ?? field)];
    return Math.max(distance(ours[0], theirs[1]), distance(ours[1], theirs[0]));
  });
  const greatest = {
    bytes: Number.POSITIVE_INFINITY,
    values: Math.max(...spans),
    rmse: Math.sqrt(spans.reduce((sum, span) => sum + span ** 2, 0) / spans.length),
    'histogram-emd': GREATEST_HISTOGRAM_DISTANCE,
  }[measure];
  const spansAll = (field: Field): boolean => isEqual(...rangeOf(field), { ...EXACT, ulps }, field);
  if (limit >= greatest || layout.channels.every(spansAll)) throw tooTolerant();
}
