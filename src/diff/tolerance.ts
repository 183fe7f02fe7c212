// How far two values of a cell may lie apart.
import type { Tolerance } from '../compare/expectation.js';
import { type Field, isFloat, type Value } from '../compare/fields.js';
import { isEqual } from '../compare/relation.js';

const FLOAT: Tolerance = { absolute: 1e-4, relative: 1e-3 };
const ONE_STEP: Tolerance = { absolute: 1, relative: 0 };
const EXACT: Tolerance = { absolute: 0, relative: 0 };
/** A value may lie this many times as far off as noise has moved it. */
const SPREADS = 4;

const isNormalized = ({ type }: Field): boolean => /norm|srgb/.test(type);

/** `spread` is the furthest that noise has moved it. */
export function toleranceOf(field: Field, spread = 0): Tolerance {
  const { type, bits } = field;
  // Two units in the last place, after five bits of exponent and any sign.
  const small = { ...FLOAT, relative: 2 ** (6 + Number(type === 'float') - bits) };
  const usual = isFloat(field) ? (bits >= 32 ? FLOAT : small) : isNormalized(field) ? ONE_STEP : EXACT;
  return spread === 0 ? usual : { ...usual, absolute: usual.absolute + SPREADS * spread };
}

export function agree(actual: Value, expected: Value, field: Field, spread = 0): boolean {
  return actual === expected || isEqual(actual, expected, toleranceOf(field, spread));
}

/** Noise moves it so far that it says nothing. */
export function isUnsteady(expected: Value, field: Field, spread: number): boolean {
  const size = Math.abs(Number(expected));
  return !(
    spread <= (isFloat(field) ? 0.01 + 0.05 * size : isNormalized(field) ? 0.05 * 2 ** field.bits : 1e-3 * size)
  );
}

/** Black, white, false or true: what a shader gives when its inputs were of no use to it. */
export function isBlank(value: Value, field: Field): boolean {
  return agree(value, 0, field) || agree(value, isNormalized(field) ? 2 ** field.bits - 1 : 1, field);
}
