// The const-expressions that `wesl` does not evaluate: hexadecimal floats, `bitcast`, and the built-in functions that
// count, move and pack bits (WGSL, Built-in Functions).

import { type ConstValue, type ScalarKind, scalarType, type Type, vecType } from 'wesl/core';
import { range } from '../../base/collections.js';
import { halfBits } from '../../base/numbers.js';

/** A hexadecimal float as a decimal one with the same suffix. Any other literal comes back as it is. */
export function decimalLiteral(text: string): string {
  const match = /^0x(?=.*[.p])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+)([fh]?))?$/i.exec(text);
  if (!match) return text;
  const [, whole = '', fraction = '', exponent = '0', suffix = ''] = match;
  const value = Number.parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  return value.toExponential() + suffix;
}

function lanesOf(value: ConstValue): number[] {
  return value.kind === 'scalar' ? [Number(value.value)] : value.elements.flatMap(lanesOf);
}

function kindOf(type: Type): ScalarKind | undefined {
  const element = type.kind === 'vector' ? type.elem : type;
  return element.kind === 'scalar' ? element.scalar : undefined;
}

function valueFrom(kind: ScalarKind, lanes: readonly number[]): ConstValue {
  const type = scalarType(kind);
  const elements = lanes.map((lane): ConstValue => {
    return { kind: 'scalar', type, value: kind === 'i32' ? lane | 0 : kind === 'u32' ? lane >>> 0 : lane };
  });
  const [only] = elements;
  if (only && elements.length === 1) return only;
  return { kind: 'composite', type: vecType(elements.length as 2 | 3 | 4, type), elements };
}

function halfValue(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const size = exponent === 31 ? Number.NaN : exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24;
  return bits & 0x8000 ? -size : size;
}

function pack(lanes: readonly number[]): number {
  const bits = 32 / lanes.length;
  return lanes.reduce((word, lane, index) => word | ((lane & (2 ** bits - 1)) << (bits * index)), 0);
}

function extract(word: number, offset: number, count: number, signed: boolean): number {
  return Number((signed ? BigInt.asIntN : BigInt.asUintN)(count, BigInt(word) >> BigInt(offset)));
}

function unpack(word: number, count: number, signed: boolean): number[] {
  return range(count).map((index) => extract(word, (index * 32) / count, 32 / count, signed));
}

export function bitcast(value: ConstValue, to: Type): ConstValue | undefined {
  const [from, kind] = [kindOf(value.type), kindOf(to)];
  if (!from || !kind || from === 'bool' || kind === 'bool') return undefined;
  const lanes = lanesOf(value);
  const words =
    from === 'f16'
      ? Uint32Array.from(range(lanes.length / 2), (index) => pack(lanes.slice(2 * index, 2 * index + 2).map(halfBits)))
      : new Uint32Array((from === 'f32' || from === 'abstract-float' ? Float32Array : Uint32Array).from(lanes).buffer);
  const result =
    kind === 'f16'
      ? [...words].flatMap((word) => unpack(word, 2, false).map(halfValue))
      : [...(kind === 'f32' ? new Float32Array(words.buffer) : words)];
  const fits = result.length === (to.kind === 'vector' ? to.size : 1) && result.every(Number.isFinite);
  return fits ? valueFrom(kind, result) : undefined;
}

const binary = (word: number): string => (word >>> 0).toString(2).padStart(32, '0');
const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);

/** Each takes whether the first argument is signed, and then one lane of every argument. */
const LANEWISE = new Map<string, (signed: boolean, ...lanes: number[]) => number>([
  ['countLeadingZeros', (_, word) => Math.clz32(word)],
  ['countTrailingZeros', (_, word) => (word ? lowestBit(word) : 32)],
  ['countOneBits', (_, word) => binary(word).replaceAll('0', '').length],
  ['firstLeadingBit', (signed, word) => 31 - Math.clz32(signed && word < 0 ? ~word : word)],
  ['firstTrailingBit', (_, word) => lowestBit(word)],
  ['reverseBits', (_, word) => Number.parseInt([...binary(word)].reverse().join(''), 2)],
  ['extractBits', (signed, word, offset, count) => extract(word, offset, count, signed)],
  [
    'insertBits',
    (_, word, bits, offset, count) => {
      const mask = (2 ** count - 1) << offset;
      return (word & ~mask) | ((bits << offset) & mask);
    },
  ],
]);

function lanewise(name: string, values: readonly ConstValue[]): ConstValue | undefined {
  const apply = LANEWISE.get(name);
  const lanes = values.map(lanesOf);
  if (!apply || values.length !== apply.length - 1) return undefined;
  const [offset = 0, count = 0] = values.length > 2 ? lanes.slice(-2).flat() : [];
  const kinds = values.slice(0, name === 'insertBits' ? 2 : 1).map(({ type }) => kindOf(type));
  const integers = kinds.every((kind) => kind === 'i32' || kind === 'u32' || kind === 'abstract-int');
  if (!integers || offset < 0 || count < 0 || offset + count > 32) return undefined;
  const signed = !kinds.includes('u32');
  const result = lanes[0]?.map((_, lane) => apply(signed, ...lanes.map((each) => each[lane] ?? each[0] ?? 0)));
  return result && valueFrom(signed ? 'i32' : 'u32', result);
}

function packing(name: string, [first = [], second = []]: readonly number[][]): ConstValue | undefined {
  const match = /^(pack|unpack|dot)([24])(?:x(?:8|16)?)?(I8|U8|snorm|unorm|float)(Clamp|Packed)?$/.exec(name);
  if (!match) return undefined;
  const [, verb, digit, format, variant] = match;
  const [count, signed, integer] = [Number(digit), format === 'I8' || format === 'snorm', format?.endsWith('8')];
  const most = 2 ** (32 / count - Number(signed)) - 1;
  const clamp = (lane: number, low: number, high: number): number => Math.min(Math.max(lane, low), high);
  if (first.length !== (verb === 'pack' ? count : 1)) return undefined;
  if (verb === 'pack') {
    const encode = (lane: number): number => {
      if (integer) return variant ? clamp(lane, signed ? -most - 1 : 0, most) : lane;
      return format === 'float' ? halfBits(lane) : Math.floor(0.5 + most * clamp(lane, signed ? -1 : 0, 1));
    };
    return valueFrom('u32', [pack(first.map(encode))]);
  }
  const [left = [], right = []] = [first, second].map(([word = 0]) => unpack(word, count, signed));
  const kind = signed ? 'i32' : 'u32';
  if (verb === 'dot') return valueFrom(kind, [left.reduce((sum, lane, index) => sum + lane * (right[index] ?? 0), 0)]);
  if (integer) return valueFrom(kind, left);
  const decode = (lane: number): number => (format === 'float' ? halfValue(lane) : Math.max(lane / most, -1));
  return valueFrom('f32', left.map(decode).map(Math.fround));
}

/** Undefined for any other function, and for arguments that do not suit this one. */
export function bitFunction(name: string, values: readonly ConstValue[]): ConstValue | undefined {
  return lanewise(name, values) ?? packing(name, values.map(lanesOf));
}
