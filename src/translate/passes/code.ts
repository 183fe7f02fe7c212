// What the passes share in writing instructions.

import { required } from '../../base/errors.js';
import { type Builder, editBody } from '../../dialects/spirv/builder.js';
import { Constants } from '../../dialects/spirv/constants.js';
import { GLSL_SET } from '../../dialects/spirv/extended.js';
import { Op } from '../../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { scalarOf } from '../../dialects/spirv/variables.js';
import type { Scalar } from '../../interface/types.js';

/** `editBody` for every function. */
export function editCode(module: SpirvModule, edit: (old: Instruction, code: Builder) => boolean): void {
  for (const each of [...module.functions.values()]) editBody(module, each, edit);
}

export function instructionsIn(module: SpirvModule): Instruction[] {
  // `flatMap` is far slower, and most passes start here.
  const all: Instruction[] = [];
  for (const { body } of module.functions.values()) for (const each of body) all.push(each);
  return all;
}

export function isAtomic(op: number): boolean {
  return op >= Op.AtomicLoad && op <= Op.AtomicXor;
}

/** Components in a scalar or a vector. */
export function widthOf(module: SpirvModule, typeId: Id): number {
  const type = module.type(typeId);
  return type.kind === 'vector' ? type.count : 1;
}

/** Of a scalar or a vector. */
export function componentOf(module: SpirvModule, typeId: Id): Scalar {
  const scalar = widthOf(module, typeId) > 1 ? module.childType(typeId) : typeId;
  return required(scalarOf(module, scalar), 'a scalar type');
}

/** How many members, elements, columns or components a type has; 0 if it is no composite of a fixed size. */
export function partCount(module: SpirvModule, typeId: Id): number {
  const type = module.type(typeId);
  if (type.kind === 'struct') return type.members.length;
  if (type.kind === 'array') return new Constants(module).arrayLength(type.length);
  return 'count' in type ? type.count : 0;
}

/** The type with as many components as `typeId`, each a `scalar`. */
export function reshaped(module: SpirvModule, typeId: Id, scalar: Scalar): Id {
  return module.vectorType(scalar, widthOf(module, typeId));
}

/** A constant of an integer or 32-bit float type with these bits in every component. */
export function splat(module: SpirvModule, type: Id, bits: number): Id {
  const width = widthOf(module, type);
  if (width === 1) return module.intern(Op.Constant, [bits >>> 0], type);
  return module.intern(Op.ConstantComposite, Array(width).fill(splat(module, module.childType(type), bits)), type);
}

/** The same bits as `scalar`s. */
export function cast(code: Builder, value: Id, scalar: Scalar): Id {
  const from = code.module.typeOf(value);
  const to = reshaped(code.module, from, scalar);
  return from === to ? value : code.value(Op.Bitcast, to, [value]);
}

/** An operation whose result has the type of its first operand. */
export function apply(code: Builder, op: number, first: Id, ...rest: Id[]): Id {
  return code.value(op, code.module.typeOf(first), [first, ...rest]);
}

export function compare(code: Builder, op: number, a: Id, b: Id): Id {
  return code.value(op, reshaped(code.module, code.module.typeOf(a), 'bool'), [a, b]);
}

export function select(code: Builder, condition: Id, yes: Id, no: Id): Id {
  return code.value(Op.Select, code.module.typeOf(yes), [condition, yes, no]);
}

export function extended(code: Builder, number: number, type: Id, operands: readonly Id[]): Id {
  return code.value(Op.ExtInst, type, [code.module.importSet(GLSL_SET), number, ...operands]);
}

/** Makes `value` the result of the instruction that is being replaced, as bits if their types differ. */
export function supply(code: Builder, old: Instruction, value: Id): true {
  code.value(code.module.typeOf(value) === old.type ? Op.CopyObject : Op.Bitcast, old.type, [value], old.id);
  return true;
}
