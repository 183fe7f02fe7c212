// The values at which a shader's branches turn, taken from what it compares with. Random inputs would miss most.
import { readField, scalarLayout, viewOf } from '../compare/fields.js';
import { fixedIndex } from '../dialects/spirv/constants.js';
import { Op } from '../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../dialects/spirv/instruction.js';
import type { SpirvModule } from '../dialects/spirv/module.js';
import { scalarOf } from '../dialects/spirv/variables.js';
import { instructionsIn } from '../translate/passes/code.js';
import { pathOf } from './paths.js';

export interface Hints {
  /** By a variable's id and the indices of the struct members below it, or by a specialization constant's id. */
  readonly byKey: ReadonlyMap<string, readonly number[]>;
  /** All of them, for the values that cannot be followed to a comparison. */
  readonly integers: readonly number[];
  readonly floats: readonly number[];
  readonly branches: number;
}

const EQUALITIES: readonly number[] = [
  ...[Op.IEqual, Op.INotEqual, Op.FOrdEqual, Op.FUnordEqual, Op.FOrdNotEqual, Op.FUnordNotEqual],
];
const PASSING_ON: readonly number[] = [
  ...[Op.CopyObject, Op.CompositeExtract, Op.VectorShuffle, Op.Bitcast, Op.ConvertFToS, Op.ConvertFToU],
];
const MOST_STEPS = 16;

function numberOf(module: SpirvModule, id: Id): number | undefined {
  const { op, type, operands } = module.get(id);
  if (op === Op.ConstantNull) return 0;
  if (op === Op.ConstantComposite) return numberOf(module, operands[0]);
  const scalar = op === Op.Constant && scalarOf(module, type);
  if (!scalar || scalar === 'bool' || scalar === 'bf16') return undefined;
  const [field] = scalarLayout(scalar).channels;
  return field && Number(readField(viewOf(new Uint8Array(Uint32Array.from(operands).buffer)), 0, field));
}

export function hintsOf(module: SpirvModule): Hints {
  const code = instructionsIn(module);
  /** The first value that each variable or parameter is given. */
  const sources = new Map<Id, Id>();
  for (const { op, operands } of code.toReversed()) {
    const [first, ...rest] = operands;
    if (op === Op.Store) sources.set(first, operands[1]);
    if (op !== Op.FunctionCall) continue;
    for (const [at, { id }] of module.function(first).parameters.entries()) sources.set(id, rest[at] ?? id);
  }

  function keyOf(id: Id, steps = 0): string | undefined {
    const { op, operands } = module.get(id);
    const source = sources.get(id);
    if (steps > MOST_STEPS) return undefined;
    if (op === Op.SpecConstant) return String(id);
    if (source !== undefined) return keyOf(source, steps + 1);
    if (PASSING_ON.includes(op) || op === Op.Load) return keyOf(operands[0], steps + 1);
    const { root, indices } = pathOf(module, id);
    if (sources.has(root)) return keyOf(root, steps + 1);
    if (module.get(root).op !== Op.Variable) return undefined;
    const members: number[] = [];
    let type = module.pointerOf(root).pointee;
    for (const index of indices.map((each) => fixedIndex(module, each) ?? 0)) {
      if (module.type(type).kind === 'struct') members.push(index);
      type = module.childType(type, index);
    }
    return [root, ...members].join(' ');
  }

  const byKey = new Map<string, number[]>();
  const [integers, floats] = [new Set<number>(), new Set<number>()];
  function add(id: Id, values: readonly number[], isFloat: boolean): void {
    const key = keyOf(id);
    for (const value of values.filter(Number.isFinite)) (isFloat ? floats : integers).add(value);
    if (key) byKey.set(key, [...new Set([...(byKey.get(key) ?? []), ...values.filter(Number.isFinite)])]);
  }

  function visit(op: number, [a = 0, b = 0, ...cases]: readonly number[]): void {
    if (op === Op.Switch && module.get(module.typeOf(a)).operands[0] === 32) {
      add(
        a,
        cases.filter((_, index) => index % 2 === 0).map((literal) => literal | 0),
        false,
      );
    }
    if (op !== Op.BitwiseAnd && (op < Op.IEqual || op > Op.FUnordGreaterThanEqual)) return;
    const isFloat = op >= Op.FOrdEqual && op !== Op.BitwiseAnd;
    const [other, value] = numberOf(module, b) === undefined ? [b, numberOf(module, a)] : [a, numberOf(module, b)];
    if (value === undefined) return;
    const step = isFloat ? 0.125 + Math.abs(value) / 4 : 1;
    const around = isFloat ? [value - step, value + step] : [value - step, value, value + step];
    add(other, EQUALITIES.includes(op) || op === Op.BitwiseAnd ? [value] : around, isFloat);
  }

  for (const { op, operands } of code) visit(op, operands);
  const isExpression = ({ op }: Instruction): boolean => op === Op.SpecConstantOp;
  for (const { operands } of [...module.globals.values()].filter(isExpression)) visit(operands[0], operands.slice(1));
  const isBranch = ({ op }: Instruction): boolean => op === Op.SelectionMerge || op === Op.Select;
  return { byKey, integers: [...integers], floats: [...floats], branches: code.filter(isBranch).length };
}
