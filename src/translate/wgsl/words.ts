// A buffer as a plain array of words, and the scalars in it.

import type { Builder } from '../../dialects/spirv/builder.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { Id } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import type { Scalar } from '../../interface/types.js';
import { apply, cast, extended } from '../passes/code.js';
import { refuse } from './subset.js';

export const VECTOR_BYTES = 16;

export interface Words {
  readonly variable: Id;
  /** `f16` where halves are stored, since no invocation may write its neighbour's half of a word. */
  readonly unit: 'u32' | 'i32' | 'f16';
  /** A uniform array's stride must be 16, so it holds vectors of four words. */
  readonly uniform: boolean;
}

/** A byte offset: a constant, plus a u32 value if any index on the way was no constant. */
export interface Address {
  readonly fixed: number;
  readonly varying?: Id;
}

/** `vectors` is a uniform buffer's length. */
export function declareWords(module: SpirvModule, name: string, unit: Words['unit'], vectors?: number): Words {
  const uniform = vectors !== undefined;
  const array = uniform
    ? module.addGlobal(Op.TypeArray, [module.vectorType(unit, 4), module.uint(vectors)])
    : module.addGlobal(Op.TypeRuntimeArray, [module.vectorType(unit)]);
  const block = module.addGlobal(Op.TypeStruct, [array]);
  module.names.set(block, 'Words');
  module.names.set(block, 'words', 0);
  const variable = module.addVariable(uniform ? StorageClass.Uniform : StorageClass.StorageBuffer, block, name);
  return { variable, unit, uniform };
}

/** Apart from `declareWords`, since the source's own decorations are stripped in between. */
export function layOutWords(module: SpirvModule, { variable, unit, uniform }: Words): void {
  const block = module.pointerOf(variable).pointee;
  module.decorations.add(block, Decoration.Block);
  module.decorations.add(block, Decoration.Offset, [0], 0);
  const stride = uniform ? VECTOR_BYTES : unit === 'f16' ? 2 : 4;
  module.decorations.add(module.childType(block), Decoration.ArrayStride, [stride]);
}

/** The address's bits from `shift` up, through `mask`. */
function field(code: Builder, { fixed, varying }: Address, shift: number, mask?: number): Id {
  const { module } = code;
  if (varying === undefined) return module.uint((fixed >>> shift) & (mask ?? -1));
  const bytes = fixed === 0 ? varying : apply(code, Op.IAdd, varying, module.uint(fixed));
  const shifted = apply(code, Op.ShiftRightLogical, bytes, module.uint(shift));
  return mask === undefined ? shifted : apply(code, Op.BitwiseAnd, shifted, module.uint(mask));
}

export function wordPointer(code: Builder, { variable, unit, uniform }: Words, address: Address): Id {
  const indices = uniform
    ? [field(code, address, 4), field(code, address, 2, 3)]
    : [field(code, address, unit === 'f16' ? 1 : 2)];
  return code.accessChain(variable, [code.module.uint(0), ...indices]);
}

function checkUnit(module: SpirvModule, { variable, unit }: Words, scalar: Scalar): void {
  if (unit !== 'f16' || scalar === 'f16') return;
  refuse(module, `a store of 16-bit floats to ${module.describe(variable)}, whose 32-bit values are used too,`);
}

export function loadScalar(code: Builder, words: Words, address: Address, scalar: Scalar): Id {
  const { module } = code;
  checkUnit(module, words, scalar);
  const word = code.load(wordPointer(code, words, address));
  if (scalar !== 'f16' || words.unit === 'f16') return cast(code, word, scalar);
  const pair = extended(code, Glsl.UnpackHalf2x16, module.vectorType('f32', 2), [cast(code, word, 'u32')]);
  const half = code.value(Op.VectorExtractDynamic, module.vectorType('f32'), [pair, field(code, address, 1, 1)]);
  return code.value(Op.FConvert, module.vectorType('f16'), [half]);
}

export function storeScalar(code: Builder, words: Words, address: Address, scalar: Scalar, value: Id): void {
  checkUnit(code.module, words, scalar);
  code.store(wordPointer(code, words, address), cast(code, value, words.unit));
}
