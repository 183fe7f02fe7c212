// Floating-point and logical operations that naga refuses, or translates without regard to NaN.

import { range } from '../../base/collections.js';
import type { Builder } from '../../dialects/spirv/builder.js';
import { GLSL_SET, Glsl } from '../../dialects/spirv/extended.js';
import { Op } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, nameIn } from '../../dialects/spirv/instruction.js';
import {
  apply,
  cast,
  compare,
  componentOf,
  extended,
  reshaped,
  select,
  splat,
  supply,
  widthOf,
} from '../passes/code.js';
import { refuse } from './subset.js';

const MAGNITUDE = 0x7fffffff;
const INFINITY = 0x7f800000;
const FRACTION_BITS = 23;
/** The biased exponent of the values from 0.5 up to 1. */
const HALF_EXPONENT = 126;

/** WGSL's comparisons are false for NaN, except for `!=`. Each of these is the other kind of the one beside it. */
const UNORDERED: ReadonlyMap<number, number> = new Map([
  [Op.FUnordEqual, Op.FOrdEqual],
  [Op.FUnordLessThan, Op.FOrdLessThan],
  [Op.FUnordGreaterThan, Op.FOrdGreaterThan],
  [Op.FUnordLessThanEqual, Op.FOrdLessThanEqual],
  [Op.FUnordGreaterThanEqual, Op.FOrdGreaterThanEqual],
]);

function convert(code: Builder, value: Id, scalar: 'f16' | 'f32'): Id {
  const type = reshaped(code.module, code.module.typeOf(value), scalar);
  return type === code.module.typeOf(value) ? value : code.value(Op.FConvert, type, [value]);
}

/** Compares a float's magnitude with infinity's, as bits: a WGSL compiler may assume that neither NaN nor it occurs. */
function classify(code: Builder, op: number, value: Id): Id {
  const bits = cast(code, convert(code, value, 'f32'), 'u32');
  const constant = (word: number): Id => splat(code.module, code.module.typeOf(bits), word);
  return compare(code, op, apply(code, Op.BitwiseAnd, bits, constant(MAGNITUDE)), constant(INFINITY));
}

const notANumber = (code: Builder, value: Id): Id => classify(code, Op.UGreaterThan, value);

/** WGSL's `||` and `&&` take no vectors. */
const either = (code: Builder, a: Id, b: Id): Id => select(code, a, a, b);
const both = (code: Builder, a: Id, b: Id): Id => select(code, a, b, a);

function numberWins(code: Builder, number: number, a: Id, b: Id): Id {
  const plain = extended(code, number, code.module.typeOf(a), [a, b]);
  return select(code, notANumber(code, a), b, select(code, notANumber(code, b), a, plain));
}

function modf(code: Builder, value: Id): [fraction: Id, whole: Id] {
  const whole = extended(code, Glsl.Trunc, code.module.typeOf(value), [value]);
  return [apply(code, Op.FSub, value, whole), whole];
}

/** A subnormal counts as zero, as Vulkan allows. */
function frexp(code: Builder, value: Id, exponentType: Id): [significand: Id, exponent: Id] {
  const { module } = code;
  const bits = cast(code, convert(code, value, 'f32'), 'u32');
  const constant = (word: number): Id => splat(module, module.typeOf(bits), word);
  const field = apply(code, Op.BitwiseAnd, bits, constant(INFINITY));
  const isZero = compare(code, Op.IEqual, field, constant(0));
  const biased = apply(code, Op.ShiftRightLogical, field, constant(FRACTION_BITS));
  const exponent = select(code, isZero, constant(0), apply(code, Op.ISub, biased, constant(HALF_EXPONENT)));
  const rest = apply(code, Op.BitwiseXor, bits, field);
  const scaled = apply(code, Op.BitwiseOr, rest, constant(HALF_EXPONENT << FRACTION_BITS));
  const significand = cast(
    code,
    select(code, isZero, apply(code, Op.BitwiseAnd, bits, constant(~MAGNITUDE)), scaled),
    'f32',
  );
  const half = componentOf(module, module.typeOf(value)) === 'f16';
  return [convert(code, significand, half ? 'f16' : 'f32'), cast(code, exponent, componentOf(module, exponentType))];
}

/** WGSL has these for vectors only. A refraction's third operand stays a scalar. */
function inThePlane(code: Builder, { type, operands: [, number, ...values] }: Instruction): Id {
  const { module } = code;
  const pair = module.vectorType(componentOf(module, type), 2);
  const widened = values.map((value, index) =>
    number === Glsl.Refract && index === 2 ? value : code.construct(pair, [value, module.zero(type)]),
  );
  return code.extract(extended(code, number, pair, widened), [0]);
}

function lowerExtended(old: Instruction, code: Builder): Id | undefined {
  const { module } = code;
  const [set, number, x, y, z] = old.operands;
  if (module.importName(set) !== GLSL_SET) refuse(module, `the instruction set ${module.importName(set)}`);
  const storeSecond = ([first, second]: [Id, Id]): Id => {
    code.store(y, second);
    return first;
  };
  switch (number) {
    case Glsl.Modf:
      return storeSecond(modf(code, x));
    case Glsl.ModfStruct:
      return code.construct(old.type, modf(code, x));
    case Glsl.Frexp:
      return storeSecond(frexp(code, x, module.pointerOf(y).pointee));
    case Glsl.FrexpStruct:
      return code.construct(old.type, frexp(code, x, module.childType(old.type, 1)));
    case Glsl.NMin:
      return numberWins(code, Glsl.FMin, x, y);
    case Glsl.NMax:
      return numberWins(code, Glsl.FMax, x, y);
    case Glsl.NClamp:
      return numberWins(code, Glsl.FMin, numberWins(code, Glsl.FMax, x, y), z);
    case Glsl.Normalize:
    case Glsl.FaceForward:
    case Glsl.Reflect:
    case Glsl.Refract:
      return widthOf(module, old.type) === 1 ? inThePlane(code, old) : undefined;
    case Glsl.InterpolateAtCentroid:
    case Glsl.InterpolateAtSample:
    case Glsl.InterpolateAtOffset:
      return refuse(module, nameIn(Glsl, number));
    default:
      return undefined;
  }
}

function replacement(old: Instruction, code: Builder): Id | undefined {
  const { module } = code;
  const { op, type } = old;
  const [a, b] = old.operands;
  const unordered = (): Id => either(code, notANumber(code, a), notANumber(code, b));
  const ordered = UNORDERED.get(op);
  if (ordered) return either(code, unordered(), compare(code, ordered, a, b));
  switch (op) {
    case Op.FOrdNotEqual:
      return both(code, apply(code, Op.LogicalNot, unordered()), compare(code, Op.FUnordNotEqual, a, b));
    case Op.IsNan:
      return notANumber(code, a);
    case Op.IsInf:
      return classify(code, Op.IEqual, a);
    case Op.LogicalOr:
      return widthOf(module, type) > 1 ? either(code, a, b) : undefined;
    case Op.LogicalAnd:
      return widthOf(module, type) > 1 ? both(code, a, b) : undefined;
    case Op.OuterProduct: {
      const column = (index: number): Id => apply(code, Op.VectorTimesScalar, a, code.extract(b, [index]));
      return code.construct(type, range(widthOf(module, module.typeOf(b))).map(column));
    }
    case Op.Bitcast:
      if (widthOf(module, type) === widthOf(module, module.typeOf(a))) return undefined;
      return refuse(module, 'an OpBitcast that changes the number of components');
    case Op.ExtInst:
      return lowerExtended(old, code);
    default:
      return undefined;
  }
}

export function lowerFloat(old: Instruction, code: Builder): boolean {
  const value = replacement(old, code);
  return value !== undefined && supply(code, old, value);
}
