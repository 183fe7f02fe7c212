import type { Comparator, Tolerance } from './expectation.js';
import { type Field, isFloat, ordinalOf, type Value } from './fields.js';

const isWhole = (value: Value): boolean => typeof value === 'bigint' || Number.isInteger(value);

/** Exact to the last place for 64-bit integers, which a subtraction of doubles is not. */
export function distance(a: Value, b: Value): number {
  if ((typeof a === 'number' && typeof b === 'number') || !isWhole(a) || !isWhole(b)) {
    return Math.abs(Number(a) - Number(b));
  }
  return Math.abs(Number(BigInt(a) - BigInt(b)));
}

/** Undefined unless both are finite floats. */
export function ulpsBetween(a: Value, b: Value, field: Field | undefined): number | undefined {
  if (!field || !isFloat(field) || !Number.isFinite(a) || !Number.isFinite(b)) return undefined;
  return distance(ordinalOf(field, a), ordinalOf(field, b));
}

/** NaN equals NaN alone, and an infinity only itself, whatever the tolerance. `field` says what a ULP is. */
export function isEqual(actual: Value, expected: Value, tolerance: Tolerance, field?: Field): boolean {
  const { absolute, relative, ofActual, ulps } = tolerance;
  if (!Number.isFinite(Number(actual)) || !Number.isFinite(Number(expected))) return Object.is(actual, expected);
  if (distance(actual, expected) <= absolute + relative * Math.abs(Number(ofActual ? actual : expected))) return true;
  return ulps !== undefined && (ulpsBetween(actual, expected, field) ?? Number.POSITIVE_INFINITY) <= ulps;
}

interface Relation {
  /** Stands before the expected value in a message. */
  readonly sign: string;
  holds(actual: Value, expected: Value, tolerance: Tolerance, field?: Field): boolean;
}

export const RELATIONS: Readonly<Record<Comparator, Relation>> = {
  equal: { sign: '', holds: isEqual },
  'not-equal': {
    sign: '!= ',
    holds: (actual, ...rest) => !Number.isNaN(actual) && !isEqual(actual, ...rest),
  },
  less: { sign: '< ', holds: (actual, expected) => actual < expected },
  'less-equal': { sign: '<= ', holds: (actual, expected) => actual <= expected },
  greater: { sign: '> ', holds: (actual, expected) => actual > expected },
  'greater-equal': { sign: '>= ', holds: (actual, expected) => actual >= expected },
};

/** A 32-bit float is shown in the fewest digits that tell it from its neighbours. */
export function showValue(value: Value, field?: Field): string {
  if (typeof value === 'number' && field?.type === 'float' && field.bits === 32 && !Number.isInteger(value)) {
    for (let digits = 1; digits <= 9; digits++) {
      const short = Number(value.toPrecision(digits));
      if (Math.fround(short) === value) return String(short);
    }
  }
  return String(value);
}

export const showUlps = (ulps: number): string => `${ulps} ULP${ulps === 1 ? '' : 's'}`;

export function showTolerance({ absolute, relative, ulps }: Tolerance): string {
  const parts = [absolute && `${absolute}`, relative && `${Number((relative * 100).toPrecision(12))}%`];
  return [parts.filter(Boolean).join(' + '), ulps && showUlps(ulps)].filter(Boolean).join(' or ') || '0';
}
