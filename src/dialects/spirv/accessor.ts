// How an input or output is read and written once its variable has been replaced.
import { range } from '../../base/collections.js';
import type { Builder } from './builder.js';
import type { Constants } from './constants.js';
import { Op } from './grammar.generated.js';
import type { Id } from './instruction.js';

/** What is done through a pointer. */
export type Access =
  | { readonly kind: 'load'; readonly operand?: undefined }
  | { readonly kind: 'store'; readonly operand: Id }
  /** `InterpolateAt*`: `operand` is its sample or offset. */
  | { readonly kind: 'interpolate'; readonly set: Id; readonly instruction: number; readonly operand?: Id };

export const LOAD: Access = { kind: 'load' };

/** Writes the code for an access that went through `indices` of the old variable, and gives its result, if any. */
export type Accessor = (code: Builder, indices: readonly Id[], access: Access) => Id | undefined;

/** An access through a real pointer. */
export function perform(code: Builder, pointer: Id, access: Access): Id | undefined {
  if (access.kind === 'load') return code.load(pointer);
  if (access.kind === 'store') return void code.store(pointer, access.operand);
  const operands = [access.set, access.instruction, pointer, ...(access.operand ? [access.operand] : [])];
  return code.value(Op.ExtInst, code.module.pointerOf(pointer).pointee, operands);
}

/** A variable of the same shape as `oldType`, though its structs may be copies with other decorations. */
export function mirrorAccessor(variable: Id, oldType: Id, constants: Constants): Accessor {
  function convert(code: Builder, value: Id, type: Id): Id {
    if (code.module.typeOf(value) === type) return value;
    const parts = range(constants.partCount(type)).map((index) =>
      convert(code, code.extract(value, [index]), code.module.childType(type, index)),
    );
    return code.construct(type, parts);
  }

  return (code, indices, access) => {
    const { module } = code;
    const pointer = code.accessChain(variable, indices);
    if (access.kind === 'store') {
      return void code.store(pointer, convert(code, access.operand, module.pointerOf(pointer).pointee));
    }
    const result = perform(code, pointer, access);
    return result && convert(code, result, module.chainType(oldType, indices));
  };
}
