// Puts poison in place of each result that SPIR-V or Vulkan leaves undefined, or leaves to the device.
import { type Builder, editBody } from '../../dialects/spirv/builder.js';
import { GLSL_SET, Glsl } from '../../dialects/spirv/extended.js';
import { BuiltIn, Decoration, Op } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, nameIn, opName } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction, SpirvModule } from '../../dialects/spirv/module.js';
import { SCALAR_BITS } from '../../interface/types.js';
import { apply, cast, compare, componentOf, extended, reshaped, widthOf } from '../../translate/passes/code.js';
import { pathOf } from '../paths.js';
import {
  type ControlEditor,
  constant,
  converted,
  either,
  finish,
  isFloating,
  reissue,
  scalarIn,
  test,
} from './editor.js';
import { POISON_RESULT } from './settings.js';

type Operands = readonly [Id, Id, Id, Id];
/** Gives where the result is undefined. */
type Rule = (code: Builder, operands: Operands, result: Id) => Id;

const bitsIn = ({ module }: Builder, value: Id): number => SCALAR_BITS[componentOf(module, module.typeOf(value))];
const magnitude = (code: Builder, value: Id): Id => extended(code, Glsl.FAbs, code.module.typeOf(value), [value]);
const both = (code: Builder, a: Id, b: Id): Id => apply(code, Op.LogicalAnd, a, b);

/** The fraction of a larger number is mostly rounding error, which is how shaders make hashes. */
const MOST_BEFORE_FRACT = 1024;
const LARGEST_HALF = 65_504;
const [LEAST_NORMAL_HALF, LEAST_NORMAL_FLOAT] = [2 ** -14, 2 ** -126];

/** Vulkan need not keep an infinity or a NaN. */
const isNotFinite: Rule = (code, _, result) => {
  const type = reshaped(code.module, code.module.typeOf(result), 'bool');
  return either(code, code.value(Op.IsNan, type, [result]), code.value(Op.IsInf, type, [result]));
};

/** Nor need it keep a denormal, which is what a small integer's bits are. */
const isNotNormal: Rule = (code, operands, result) => {
  const whole = cast(code, result, 'u32');
  const isSmall = test(code, Op.FOrdLessThan, magnitude(code, result), LEAST_NORMAL_FLOAT);
  return either(code, isNotFinite(code, operands, result), both(code, isSmall, test(code, Op.INotEqual, whole, 0)));
};

const byZero: Rule = (code, [, divisor]) => test(code, Op.IEqual, divisor, 0);
const negativeRemainder: Rule = (code, [a, b]) =>
  either(code, test(code, Op.SLessThan, a, 0), test(code, Op.SLessThan, b, 1));
const floatByZero: Rule = (code, operands, result) =>
  either(code, test(code, Op.FOrdEqual, operands[1], 0), isNotFinite(code, operands, result));
const longShift: Rule = (code, [base, shift]) => test(code, Op.UGreaterThanEqual, shift, bitsIn(code, base));

function outsideBits(code: Builder, base: Id, ...range: [offset: Id, count: Id]): Id {
  const [offset = 0, count = 0] = range.map((each) => converted(code, each, 'u32'));
  const isPast = (value: Id): Id => test(code, Op.UGreaterThan, value, bitsIn(code, base));
  return either(code, isPast(offset), isPast(count), isPast(apply(code, Op.IAdd, offset, count)));
}

const outsideRange =
  (signed: boolean): Rule =>
  (code, [value], result) => {
    const span = 2 ** (bitsIn(code, result) - Number(signed));
    const low = signed ? test(code, Op.FUnordLessThan, value, -span) : test(code, Op.FUnordLessThanEqual, value, -1);
    return either(code, low, test(code, Op.FUnordGreaterThanEqual, value, span));
  };

const outsideVector =
  (at: 1 | 2): Rule =>
  (code, operands) =>
    test(code, Op.UGreaterThanEqual, operands[at], widthOf(code.module, code.module.typeOf(operands[0])));

const CORE: Readonly<Record<number, Rule>> = {
  [Op.UDiv]: byZero,
  [Op.UMod]: byZero,
  [Op.SDiv]: (code, [a, b]) =>
    either(
      code,
      test(code, Op.IEqual, b, 0),
      both(code, test(code, Op.IEqual, b, -1), test(code, Op.IEqual, a, -(2 ** (bitsIn(code, a) - 1)))),
    ),
  [Op.SRem]: negativeRemainder,
  [Op.SMod]: negativeRemainder,
  [Op.FDiv]: floatByZero,
  [Op.FRem]: floatByZero,
  [Op.FMod]: floatByZero,
  [Op.ShiftLeftLogical]: longShift,
  [Op.ShiftRightLogical]: longShift,
  [Op.ShiftRightArithmetic]: longShift,
  [Op.BitFieldInsert]: (code, [base, , offset, count]) => outsideBits(code, base, offset, count),
  [Op.BitFieldSExtract]: (code, [base, offset, count]) => outsideBits(code, base, offset, count),
  [Op.BitFieldUExtract]: (code, [base, offset, count]) => outsideBits(code, base, offset, count),
  [Op.ConvertFToS]: outsideRange(true),
  [Op.ConvertFToU]: outsideRange(false),
  [Op.ConvertSToF]: isNotFinite,
  [Op.ConvertUToF]: isNotFinite,
  [Op.VectorExtractDynamic]: outsideVector(1),
  [Op.VectorInsertDynamic]: outsideVector(2),
  [Op.ReadClockKHR]: ({ module }) => constant(module, module.vectorType('bool'), 1),
};

const crossed =
  (op: number): Rule =>
  (code, [, least, most]) =>
    compare(code, op, least, most);
const below =
  (op: number, bound: number): Rule =>
  (code, [value]) =>
    test(code, op, value, bound);
const pastOne =
  (op: number): Rule =>
  (code, [value]) =>
    test(code, op, magnitude(code, value), 1);

const EXTENDED: Readonly<Record<number, Rule>> = {
  [Glsl.Round]: (code, [value]) =>
    test(code, Op.FOrdEqual, extended(code, Glsl.Fract, code.module.typeOf(value), [value]), 0.5),
  [Glsl.Fract]: (code, [value], result) =>
    both(
      code,
      test(code, Op.FOrdGreaterThan, magnitude(code, value), MOST_BEFORE_FRACT),
      test(code, Op.FOrdNotEqual, result, 0),
    ),
  [Glsl.Asin]: pastOne(Op.FUnordGreaterThan),
  [Glsl.Acos]: pastOne(Op.FUnordGreaterThan),
  [Glsl.Atanh]: pastOne(Op.FUnordGreaterThanEqual),
  [Glsl.Acosh]: below(Op.FUnordLessThan, 1),
  [Glsl.Atan2]: (code, [y, x]) => both(code, test(code, Op.FOrdEqual, y, 0), test(code, Op.FOrdLessThanEqual, x, 0)),
  [Glsl.Pow]: (code, operands, result) => {
    const [x, y] = operands;
    const ofZero = both(code, test(code, Op.FOrdEqual, x, 0), test(code, Op.FOrdLessThanEqual, y, 0));
    return either(code, test(code, Op.FUnordLessThan, x, 0), ofZero, isNotFinite(code, operands, result));
  },
  [Glsl.Exp]: isNotFinite,
  [Glsl.Exp2]: isNotFinite,
  [Glsl.Sinh]: isNotFinite,
  [Glsl.Cosh]: isNotFinite,
  [Glsl.Log]: below(Op.FUnordLessThanEqual, 0),
  [Glsl.Log2]: below(Op.FUnordLessThanEqual, 0),
  [Glsl.Sqrt]: below(Op.FUnordLessThan, 0),
  [Glsl.InverseSqrt]: below(Op.FUnordLessThanEqual, 0),
  [Glsl.MatrixInverse]: (code, [matrix]) => {
    const scalar = code.module.childType(code.module.childType(code.module.typeOf(matrix)));
    return test(code, Op.FUnordLessThan, magnitude(code, extended(code, Glsl.Determinant, scalar, [matrix])), 1e-6);
  },
  [Glsl.FClamp]: crossed(Op.FUnordGreaterThan),
  [Glsl.NClamp]: crossed(Op.FOrdGreaterThan),
  [Glsl.UClamp]: crossed(Op.UGreaterThan),
  [Glsl.SClamp]: crossed(Op.SGreaterThan),
  [Glsl.SmoothStep]: (code, [low, high]) => compare(code, Op.FUnordGreaterThanEqual, low, high),
  [Glsl.Ldexp]: (code, operands, result) =>
    either(
      code,
      test(code, Op.SGreaterThan, operands[1], 127),
      test(code, Op.SLessThan, operands[1], -126),
      isNotFinite(code, operands, result),
    ),
  [Glsl.PackHalf2x16]: (code, [value]) => test(code, Op.FUnordGreaterThan, magnitude(code, value), LARGEST_HALF),
  [Glsl.UnpackHalf2x16]: (code, operands, result) => {
    const isSmall = test(code, Op.FOrdLessThan, magnitude(code, result), LEAST_NORMAL_HALF);
    return either(
      code,
      isNotFinite(code, operands, result),
      both(code, isSmall, test(code, Op.FOrdNotEqual, result, 0)),
    );
  },
  [Glsl.Normalize]: (code, [value]) => {
    const scalar = code.module.vectorType(componentOf(code.module, code.module.typeOf(value)));
    return test(code, Op.FUnordLessThan, extended(code, Glsl.Length, scalar, [value]), 1e-7);
  },
  [Glsl.InterpolateAtSample]: (code, [, sample]) => test(code, Op.INotEqual, sample, 0),
};

/** The number of a GLSL.std.450 instruction. */
export function glslNumberOf(module: SpirvModule, { op, operands }: Instruction): number | undefined {
  return op === Op.ExtInst && module.importName(operands[0]) === GLSL_SET ? operands[1] : undefined;
}

function ruleFor({ module, view }: ControlEditor, old: Instruction): Rule | undefined {
  const number = glslNumberOf(module, old);
  if (number !== undefined) return EXTENDED[number];
  const result = scalarIn(module, old.type);
  if (old.op === Op.Bitcast) return result === 'f32' ? isNotNormal : isFloating(result) ? isNotFinite : undefined;
  // WGSL defines a remainder for negative operands too.
  return old.op === Op.SRem && view.loaded.language === 'wgsl' ? byZero : CORE[old.op];
}

function dependsOnDevice(module: SpirvModule, old: Instruction): boolean {
  if (old.op === Op.Load) {
    const builtIn = module.decorations.value(pathOf(module, old.operands[0]).root, Decoration.BuiltIn);
    return builtIn !== undefined && /Subgroup/.test(nameIn(BuiltIn, builtIn));
  }
  const isSubgroups =
    (old.op >= Op.GroupNonUniformElect || old.op === Op.GroupAll) && /^Op(Group|Subgroup)/.test(opName(old.op));
  return isSubgroups || old.op === Op.ImageQueryLod || glslNumberOf(module, old) === Glsl.InterpolateAtOffset;
}

export function poisonOperations(editor: ControlEditor, functions: readonly SpirvFunction[]): void {
  const { module, sites } = editor;
  for (const target of functions) {
    editBody(module, target, (old, code) => {
      if (!old.type) return false;
      if (dependsOnDevice(module, old)) {
        const flagged = editor.isFlagged(code, sites.push({ kind: 'device' }) - 1, POISON_RESULT);
        return finish(code, old, editor.unless(code, flagged, reissue(code, old), 'what differs between devices'));
      }
      const rule = ruleFor(editor, old);
      if (!rule) return false;
      const result = reissue(code, old);
      const cause = rule === EXTENDED[Glsl.Fract] ? 'precision' : 'an operation with no defined result';
      const [a = 0, b = 0, c = 0, d = 0] = old.operands.slice(old.op === Op.ExtInst ? 2 : 0);
      return finish(code, old, editor.unless(code, rule(code, [a, b, c, d], result), result, cause));
    });
  }
}
