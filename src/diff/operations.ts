// The kinds of operation in a stage. The fewest that a wrong value needs stand for its cause.

import { range } from '../base/collections.js';
import type { Builder } from '../dialects/spirv/builder.js';
import { encodeModule } from '../dialects/spirv/encode.js';
import { Glsl } from '../dialects/spirv/extended.js';
import { Dim, Op } from '../dialects/spirv/grammar.generated.js';
import { ImageOperand } from '../dialects/spirv/image-operands.js';
import { type Id, type Instruction, nameIn, opName } from '../dialects/spirv/instruction.js';
import type { SpirvModule } from '../dialects/spirv/module.js';
import { parseModule } from '../dialects/spirv/parse.js';
import { editCode, instructionsIn, partCount } from '../translate/passes/code.js';
import { constant, finish, isFloating, scalarIn } from './control/editor.js';
import { MASK_INDEX, operandIndex } from './control/images.js';
import { glslNumberOf } from './control/operations.js';
import { imageTypeOf } from './paths.js';

/** Those that only move values, which nearly every shader has. */
const MOVING: readonly number[] = [
  ...[Op.Load, Op.Phi, Op.Undef, Op.CopyObject, Op.FunctionCall],
  ...[Op.CompositeConstruct, Op.CompositeExtract, Op.CompositeInsert, Op.VectorShuffle],
];

const isNumeric = (module: SpirvModule, type: Id): boolean =>
  scalarIn(module, type) !== undefined || module.type(type).kind === 'matrix';

/** Such as `OpFAdd`, `Pow` or `OpImageGather 2D with ConstOffset`. */
function kindOf(module: SpirvModule, each: Instruction): string | undefined {
  const { op, type, operands } = each;
  if (!type || MOVING.includes(op) || !isNumeric(module, type)) return undefined;
  const number = glslNumberOf(module, each);
  if (number !== undefined) return nameIn(Glsl, number);
  if (MASK_INDEX[op] === undefined) return opName(op);
  const { dim, arrayed } = imageTypeOf(module, operands[0]);
  const given = Object.entries(ImageOperand).flatMap(([name, bit]) => (operandIndex(each, bit) ? name : []));
  return [
    opName(op),
    nameIn(Dim, dim),
    ...(arrayed ? ['array'] : []),
    ...(given.length > 0 ? ['with', ...given] : []),
  ].join(' ');
}

export function operationsIn(module: SpirvModule): string[] {
  return [...new Set(instructionsIn(module).flatMap((each) => kindOf(module, each) ?? []))].sort();
}

function filler(code: Builder, type: Id, truth: boolean): Id {
  const { module } = code;
  const scalar = scalarIn(module, type);
  if (scalar) return constant(module, type, scalar === 'bool' ? Number(truth) : isFloating(scalar) ? 0.375 : 2);
  return code.construct(
    type,
    range(partCount(module, type)).map(() => filler(code, module.childType(type), truth)),
  );
}

/**
 * Each operation of these kinds gives one of its operands, or else a constant. `last` takes the last such operand and
 * true, in place of the first and false.
 */
export function withoutOperations(
  words: Uint32Array,
  file: string,
  kinds: readonly string[],
  last: boolean,
): Uint32Array {
  const module = parseModule(words, file);
  editCode(module, (old, code) => {
    if (!kinds.includes(kindOf(module, old) ?? '')) return false;
    const alike = module.idsIn(old).filter((id) => module.find(id)?.type === old.type);
    return finish(code, old, alike.at(last ? -1 : 0) ?? filler(code, old.type, last));
  });
  return encodeModule(module);
}
