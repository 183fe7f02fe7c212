// The codes that a probe writes to outputs, and how they are decoded from inputs.
//
// Every output component has a number, which is sent as base-32 digits and a checksum, one in each pass. All values
// are whole and at most 64, so they are exact in a byte and in a 10-bit float, and an interpolated half stays near enough.
// Neighbouring passes use ranges that do not meet: a zero, a default of 1, or anything else constant decodes as nothing.
import { range } from '../base/collections.js';
import { encodeValues, scalarLayout, viewOf } from '../compare/fields.js';
import { type Interpolation, SCALAR_BITS, type Scalar } from '../interface/types.js';

const BASE = 32;
const FLOORS = [1, 33];
export const CODE_TOLERANCE = 0.25;

/** The passes that carry codes, the checksum's included. */
export function codePasses(codes: number): number {
  return codes <= BASE ** 2 ? 3 : codes <= BASE ** 3 ? 4 : 5;
}

/** The least and the greatest value of a pass. */
export function codeRange(pass: number): [number, number] {
  const floor = FLOORS[pass % FLOORS.length] ?? 0;
  return [floor, floor + BASE - 1];
}

export function encode(code: number, passes: number): number[] {
  const digits = range(passes - 1).map((place) => Math.floor(code / BASE ** place) % BASE);
  const checksum = digits.reduce((sum, digit, place) => sum + digit * (2 * place + 7), 11) % BASE;
  return [...digits, checksum].map((digit, pass) => codeRange(pass)[0] + digit);
}

/** Undefined unless the values are those of one code. */
export function decode(values: readonly number[]): number | undefined {
  const code = values
    .slice(0, -1)
    .reduce((sum, value, place) => sum + (Math.round(value) - codeRange(place)[0]) * BASE ** place, 0);
  const sent = encode(code, values.length);
  const agrees = values.every((value, pass) => Math.abs(value - (sent[pass] ?? 0)) <= CODE_TOLERANCE);
  return code >= 0 && agrees ? code : undefined;
}

/** A vertex of the primitive that covers one pixel. X and Y are in half pixels from its centre. */
export interface Corner {
  readonly x: number;
  readonly y: number;
  readonly w: number;
  /** What it sends in the pass that tells interpolations apart. */
  readonly value: number;
  /** Its share of the pixel's centre on the screen. */
  readonly weight: number;
}

/** By the number of vertices. The centre has Y = 0, so it does not matter which way clip-space Y points. */
export const PRIMITIVES: Readonly<Record<number, readonly Corner[]>> = {
  1: [{ x: 0, y: 0, w: 1, value: 10, weight: 1 }],
  // A line covers a pixel that it leaves, so it ends in the next one, short of the centre.
  2: [
    { x: -0.5, y: 0, w: 4, value: 10, weight: 0.75 },
    { x: 1.5, y: 0, w: 1, value: 100, weight: 0.25 },
  ],
  3: [
    { x: -0.75, y: -0.5, w: 1, value: 10, weight: 0.25 },
    { x: 0.75, y: -0.5, w: 1, value: 20, weight: 0.25 },
    { x: 0, y: 0.5, w: 4, value: 100, weight: 0.5 },
  ],
};

export const BLEND_TOLERANCE = 3;

/** What arrives when the corners' values are interpolated. Flat gives one of the values themselves. */
export function blend(corners: readonly Corner[], interpolation: 'perspective' | 'linear'): number {
  const share = ({ weight, w }: Corner): number => (interpolation === 'linear' ? weight : weight / w);
  const total = corners.reduce((sum, corner) => sum + share(corner), 0);
  return corners.reduce((sum, corner) => sum + (corner.value * share(corner)) / total, 0);
}

/** The index of the corner that sent this very value, if one did. */
export function cornerOf(value: number, corners: readonly Corner[]): number | null {
  const index = corners.findIndex((corner) => Math.abs(value - corner.value) <= BLEND_TOLERANCE);
  return index < 0 ? null : index;
}

/** Null for a value that none of the three gives. */
export function interpolationOf(value: number, corners: readonly Corner[]): Interpolation | null {
  const near = (expected: number): boolean => Math.abs(value - expected) <= BLEND_TOLERANCE;
  if (cornerOf(value, corners) !== null) return 'flat';
  return (['perspective', 'linear'] as const).find((each) => near(blend(corners, each))) ?? null;
}

/** From 2 up to the greatest finite half, each is an ordinary number as a half, and as the top of a float. */
const RAMP_START = 0x4000;
const RAMP_LENGTH = 0x7c00 - RAMP_START;

/** Bytes in which every 16-bit word holds its own index, so that a value tells where it was read. */
export function ramp(bytes: number): Uint8Array {
  const words = Uint16Array.from(range(Math.ceil(bytes / 2)), (index) =>
    index < RAMP_LENGTH ? RAMP_START + index : 0,
  );
  return new Uint8Array(words.buffer);
}

/** The offset that a value of the ramp came from. Its top 16 bits survive the conversion to a float. */
export function offsetInRamp(value: number, scalar: Scalar): number | undefined {
  const bits = SCALAR_BITS[scalar];
  if (bits < 16 || scalar === 'bool' || scalar === 'bf16' || !Number.isFinite(value)) return undefined;
  const top = viewOf(encodeValues(scalarLayout(scalar), [value])).getUint16(bits / 8 - 2, true);
  const offset = 2 * (top - RAMP_START + 1) - bits / 8;
  return offset >= 0 && offset < 2 * RAMP_LENGTH ? offset : undefined;
}
