// In SPIR-V the opcode says whether an integer operation is signed; in WGSL its operands' type does, and naga goes by
// that. So operands are cast to the type that the opcode means, and the result is cast back.

import type { Builder } from '../../dialects/spirv/builder.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { Op } from '../../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import { apply, cast, compare, componentOf, extended, reshaped, select, splat, supply } from '../passes/code.js';

type Integer = 'i32' | 'u32';

function bySign(signed: readonly number[], unsigned: readonly number[]): ReadonlyMap<number, Integer> {
  return new Map([...signed.map((op) => [op, 'i32'] as const), ...unsigned.map((op) => [op, 'u32'] as const)]);
}

const SIGNS = bySign(
  [
    ...[Op.SNegate, Op.SDiv, Op.SRem, Op.SMod, Op.ShiftRightArithmetic, Op.BitFieldSExtract],
    ...[Op.ConvertSToF, Op.ConvertFToS, Op.SLessThan, Op.SLessThanEqual, Op.SGreaterThan, Op.SGreaterThanEqual],
  ],
  [
    ...[Op.UDiv, Op.UMod, Op.ShiftRightLogical, Op.BitFieldUExtract],
    ...[Op.ConvertUToF, Op.ConvertFToU, Op.ULessThan, Op.ULessThanEqual, Op.UGreaterThan, Op.UGreaterThanEqual],
    // WGSL refuses a signed constant that is shifted into its sign bit.
    Op.ShiftLeftLogical,
  ],
);

/** These give the same bits for either sign, but WGSL wants one type throughout. */
const SIGNLESS: ReadonlySet<number> = new Set([
  ...[Op.IAdd, Op.ISub, Op.IMul, Op.IEqual, Op.INotEqual, Op.BitwiseOr, Op.BitwiseXor, Op.BitwiseAnd, Op.Not],
  ...[Op.BitFieldInsert, Op.BitReverse, Op.BitCount],
]);

const EXTENDED_SIGNS = bySign(
  [Glsl.SAbs, Glsl.SSign, Glsl.SMin, Glsl.SMax, Glsl.SClamp, Glsl.FindSMsb, Glsl.Ldexp],
  [Glsl.UMin, Glsl.UMax, Glsl.UClamp, Glsl.FindUMsb, Glsl.FindILsb],
);

/** naga divides in floating point, which is wrong past 2^24. */
function signedModulo(code: Builder, a: Id, b: Id): Id {
  const zero = splat(code.module, code.module.typeOf(a), 0);
  const rest = apply(code, Op.SRem, a, b);
  const signsDiffer = compare(code, Op.SLessThan, apply(code, Op.BitwiseXor, rest, b), zero);
  const adjusted = select(code, signsDiffer, apply(code, Op.IAdd, rest, b), rest);
  return select(code, compare(code, Op.IEqual, rest, zero), rest, adjusted);
}

function withCarry(code: Builder, { op, type, operands: [a, b] }: Instruction): Id {
  const { module } = code;
  const result = apply(code, op === Op.IAddCarry ? Op.IAdd : Op.ISub, a, b);
  const carries = op === Op.IAddCarry ? compare(code, Op.ULessThan, result, a) : compare(code, Op.ULessThan, a, b);
  const carry = select(code, carries, splat(module, module.typeOf(a), 1), splat(module, module.typeOf(a), 0));
  return code.construct(type, [result, carry]);
}

export function lowerInteger(old: Instruction, code: Builder): boolean {
  const { module } = code;
  const { op, operands } = old;
  if (op === Op.IAddCarry || op === Op.ISubBorrow) return supply(code, old, withCarry(code, old));
  const own = SIGNLESS.has(op) ? componentOf(module, module.typeOf(operands[0])) : undefined;
  const sign = own ?? (op === Op.ExtInst ? EXTENDED_SIGNS.get(operands[1]) : SIGNS.get(op));
  if (!sign) return false;

  const isInteger = (type: Id): boolean => ['i32', 'u32'].includes(componentOf(module, type));
  const values = operands
    .slice(op === Op.ExtInst ? 2 : 0)
    .map((value) => (isInteger(module.typeOf(value)) ? cast(code, value, sign) : value));
  const type = isInteger(old.type) ? reshaped(module, old.type, sign) : old.type;
  if (op === Op.ExtInst) return supply(code, old, extended(code, operands[1], type, values));
  const [a = 0, b = 0] = values;
  return supply(code, old, op === Op.SMod ? signedModulo(code, a, b) : code.value(op, type, values));
}
