// Atomics, once buffers have become words of the right sign.
import type { Builder } from '../../dialects/spirv/builder.js';
import { Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, opName } from '../../dialects/spirv/instruction.js';
import { componentOf } from '../passes/code.js';
import { refuse } from './subset.js';

export const SIGNED_ATOMICS: readonly number[] = [Op.AtomicSMin, Op.AtomicSMax];
export const UNSIGNED_ATOMICS: readonly number[] = [Op.AtomicUMin, Op.AtomicUMax];

/** naga gives every load a name, where it would spell any other value out. */
function named(code: Builder, value: Id): Id {
  const variable = code.module.addVariable(StorageClass.Private, code.module.typeOf(value), 'operand');
  code.store(variable, value);
  return code.load(variable);
}

export function lowerAtomic({ op, type, id, operands }: Instruction, code: Builder): boolean {
  const { module } = code;
  const sign = SIGNED_ATOMICS.includes(op) ? 'i32' : UNSIGNED_ATOMICS.includes(op) ? 'u32' : undefined;
  if (sign && componentOf(module, type) !== sign) refuse(module, `${opName(op)} on shared memory of the other sign`);
  if (op !== Op.AtomicCompareExchange) return false;
  code.value(op, type, [...operands.slice(0, -2), ...operands.slice(-2).map((value) => named(code, value))], id);
  return true;
}

/** SPIR-V's exchange never fails while the values are equal. WGSL's may, so it is tried until it has not. */
export function retryExchanges(wgsl: string): string {
  return wgsl.replace(
    /^( *)let (\w+) = (atomicCompareExchangeWeak\(.*, (\w+), \w+\));$/gm,
    '$1var $2 = $3;\n$1while !$2.exchanged && $2.old_value == $4 { $2 = $3; }',
  );
}
