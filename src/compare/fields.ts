// Numbers to bits and back, for buffer elements and texels alike. A stored value is what the bits say: a whole number
// for every integer, normalized and sRGB field, and the number itself for a float.
import { SCALAR_BITS, type Scalar } from '../interface/types.js';
import type { Channel } from '../job/formats.js';

/** A bigint only where a 64-bit integer needs one. */
export type Value = number | bigint;

/** `offset` is in bits. */
export type Field = Pick<Channel, 'type' | 'bits' | 'offset'>;

/** One element of a buffer, padding included. A `TexelLayout` is one. */
export interface ElementLayout {
  readonly bytes: number;
  readonly channels: readonly Field[];
}

export type BufferScalar = Exclude<Scalar, 'bool' | 'bf16'>;

export function scalarLayout(scalar: BufferScalar): ElementLayout {
  const bits = SCALAR_BITS[scalar];
  const type = scalar.startsWith('f') ? 'float' : scalar.startsWith('i') ? 'sint' : 'uint';
  return { bytes: bits / 8, channels: [{ type, bits, offset: 0 }] };
}

export const isFloat = ({ type }: Field): boolean => type === 'float' || type === 'ufloat';
export const isSigned = ({ type }: Field): boolean => type === 'sint' || type === 'snorm' || type === 'sscaled';

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

// Floats of 16, 11 and 10 bits all have five of exponent.
const EXPONENT_BITS = 5;
const EXPONENT_BIAS = 15;
const EXPONENT_ONES = 31;
const mantissaBits = ({ type, bits }: Field): number => bits - EXPONENT_BITS - (type === 'float' ? 1 : 0);

function decodeSmallFloat(raw: number, field: Field): number {
  const width = mantissaBits(field);
  const mantissa = raw & ((1 << width) - 1);
  const exponent = (raw >> width) & EXPONENT_ONES;
  const sign = raw >> (width + EXPONENT_BITS) ? -1 : 1;
  if (exponent === EXPONENT_ONES) return mantissa ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  const significand = exponent === 0 ? mantissa : mantissa + (1 << width);
  return sign * significand * 2 ** (Math.max(exponent, 1) - EXPONENT_BIAS - width);
}

function roundToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 === 1 ? nearest - 1 : nearest;
}

function encodeSmallFloat(value: number, field: Field): number {
  const width = mantissaBits(field);
  const infinity = EXPONENT_ONES << width;
  if (Number.isNaN(value)) return infinity | (1 << (width - 1));
  const negative = value < 0 || Object.is(value, -0);
  if (negative && field.type === 'ufloat') return 0;
  const magnitude = Math.min(Math.abs(value), 2 ** (EXPONENT_BIAS + 1));
  let exponent = 1 - EXPONENT_BIAS;
  while (magnitude >= 2 ** (exponent + 1)) exponent++;
  // The leading one, and any carry out of the mantissa, add themselves to the exponent.
  const raw = ((exponent + EXPONENT_BIAS - 1) << width) + roundToEven(magnitude * 2 ** (width - exponent));
  return (negative ? 1 << (width + EXPONENT_BITS) : 0) | raw;
}

/** The bytes that hold a field of at most 32 bits: where they start, how many, and the bits below it in the first. */
function extentOf(element: number, { offset, bits }: Field): [at: number, count: number, shift: number] {
  return [element + (offset >> 3), ((offset & 7) + bits + 7) >> 3, offset & 7];
}

function readUnsigned(view: DataView, at: number, count: number): number {
  let raw = 0;
  for (let index = count - 1; index >= 0; index--) raw = raw * 256 + view.getUint8(at + index);
  return raw;
}

/** `element` is the element's first byte. */
export function readField(view: DataView, element: number, field: Field): Value {
  const { type, bits } = field;
  const [at, count, shift] = extentOf(element, field);
  if (bits === 64) {
    if (type === 'float') return view.getFloat64(at, true);
    return isSigned(field) ? view.getBigInt64(at, true) : view.getBigUint64(at, true);
  }
  if (bits === 32 && type === 'float') return view.getFloat32(at, true);
  const top = (readUnsigned(view, at, count) >>> shift) << (32 - bits);
  if (isSigned(field)) return top >> (32 - bits);
  return isFloat(field) ? decodeSmallFloat(top >>> (32 - bits), field) : top >>> (32 - bits);
}

/** Rounds a float to the nearest that fits, and wraps an integer. */
export function writeField(view: DataView, element: number, field: Field, value: Value): void {
  const { type, bits } = field;
  const [at, count, shift] = extentOf(element, field);
  if (type === 'float' && bits === 64) view.setFloat64(at, Number(value), true);
  else if (type === 'float' && bits === 32) view.setFloat32(at, Number(value), true);
  else if (bits === 64) view.setBigUint64(at, BigInt(value), true);
  else {
    const whole = typeof value === 'bigint' ? Number(BigInt.asUintN(32, value)) : value;
    const raw = isFloat(field) ? encodeSmallFloat(Number(value), field) : whole;
    const mask = (0xffffffff >>> (32 - bits)) << shift;
    const merged = (readUnsigned(view, at, count) & ~mask) | ((raw << shift) & mask);
    for (let index = 0; index < count; index++) view.setUint8(at + index, merged >>> (8 * index));
  }
}

const scratch = new DataView(new ArrayBuffer(8));

/** The value that a float field holds when `value` is stored in it. Other fields' values are left as they are. */
export function nearestStored(field: Field, value: Value): Value {
  if (!isFloat(field)) return value;
  const alone = { ...field, offset: 0 };
  writeField(scratch, 0, alone, value);
  return readField(scratch, 0, alone);
}

/** Numbers a field's floats in order, with both zeros at 0. Neighbours are one unit in the last place apart. */
export function ordinalOf(field: Field, value: Value): bigint {
  const alone = { ...field, offset: 0 };
  writeField(scratch, 0, alone, Math.abs(Number(value)));
  const magnitude = BigInt(readField(scratch, 0, { ...alone, type: 'uint' }));
  return value < 0 ? -magnitude : magnitude;
}

/** Why the field cannot hold the value, or undefined if it can. */
export function misfit(field: Field, value: Value): string | undefined {
  if (isFloat(field)) {
    if (field.type === 'ufloat' && value < 0) return `${value} is negative, and this float has no sign`;
    const overflows = Number.isFinite(Number(value)) && !Number.isFinite(nearestStored(field, value));
    return overflows ? `${value} is too large for a ${field.bits}-bit float` : undefined;
  }
  const limit = 1n << BigInt(isSigned(field) ? field.bits - 1 : field.bits);
  const least = isSigned(field) ? -limit : 0n;
  const fits = (typeof value === 'bigint' || Number.isInteger(value)) && value >= least && value < limit;
  return fits ? undefined : `${value} is not a whole number from ${least} to ${limit - 1n}`;
}

/** What a shader reads where the field stores `stored`: 0 to 1 for unorm, linear light for sRGB. */
export function shaderValue({ type, bits }: Field, stored: Value): Value {
  if (type === 'snorm') return Math.max(-1, Number(stored) / (2 ** (bits - 1) - 1));
  if (type !== 'unorm' && type !== 'srgb') return stored;
  const unit = Number(stored) / (2 ** bits - 1);
  if (type === 'unorm') return unit;
  return unit <= 0.04045 ? unit / 12.92 : ((unit + 0.055) / 1.055) ** 2.4;
}

/** Where the `index`th value lies, counting field by field and element by element. */
export function locate(layout: ElementLayout, index: number): [element: number, field: Field] {
  const { bytes, channels } = layout;
  const field = channels[index % channels.length];
  if (!field) throw new Error('internal error: a layout has no fields');
  return [Math.floor(index / channels.length) * bytes, field];
}

/** Whole elements that hold these stored values in turn. */
export function encodeValues(layout: ElementLayout, values: ArrayLike<Value>): Uint8Array {
  const bytes = new Uint8Array(Math.ceil(values.length / layout.channels.length) * layout.bytes);
  const view = viewOf(bytes);
  for (let index = 0; index < values.length; index++) writeField(view, ...locate(layout, index), values[index] ?? 0);
  return bytes;
}

/** The stored values of every whole element. */
export function decodeValues(layout: ElementLayout, bytes: Uint8Array): Value[] {
  const view = viewOf(bytes);
  const length = Math.floor(bytes.length / layout.bytes) * layout.channels.length;
  return Array.from({ length }, (_, index) => readField(view, ...locate(layout, index)));
}
