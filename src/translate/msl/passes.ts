// Edits that make a SPIR-V module mean on Metal what it means at home.
import type { Builder } from '../../dialects/spirv/builder.js';
import { GLSL_SET, Glsl } from '../../dialects/spirv/extended.js';
import { Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { SCALAR_BITS } from '../../interface/types.js';
import { componentOf, extended, isAtomic, reshaped, splat } from '../passes/code.js';
import { runFirst } from '../passes/prologue.js';

const WORKGROUP_SCOPE = 2;
const ACQUIRE_RELEASE = 0x8;
const WORKGROUP_MEMORY = 0x100;
/** It takes any float to zero or to infinity. */
const LARGE_EXPONENT = 0x10000;

/** MSL's threadgroup variables take no initializer. Every thread stores the same zeros, and then all wait. */
export function initializeWorkgroup(module: SpirvModule, entry: SpirvEntryPoint, used: ReadonlySet<Id>): void {
  const variables = module
    .variables(StorageClass.Workgroup)
    .filter(({ id, operands }) => used.has(id) && operands.length > 1);
  if (variables.length === 0) return;
  runFirst(module, entry, (code) => {
    for (const { id, type, operands } of variables) {
      module.setGlobal(instruction(Op.Variable, [StorageClass.Workgroup], type, id));
      code.store(id, operands[1]);
    }
    code.effect(Op.ControlBarrier, [
      module.uint(WORKGROUP_SCOPE),
      module.uint(WORKGROUP_SCOPE),
      module.uint(ACQUIRE_RELEASE | WORKGROUP_MEMORY),
    ]);
  });
}

/** SPIRV-Cross knows only some of MSL's keywords, macros and library functions. None of them ends in an underscore. */
export function escapeNames(module: SpirvModule): void {
  for (const { op, operands } of module.names.instructions()) {
    const [target, member] = [operands[0], op === Op.MemberName ? operands[1] : undefined];
    // glslang puts a function's signature after its name.
    const name = module.names.get(target, member).replace(/\(.*/, '');
    if (name && !name.startsWith('gl_') && !name.endsWith('_')) module.names.set(target, `${name}_`, member);
  }
}

/** SPIRV-Cross writes `!=` for it, which a NaN makes true. */
export function lowerOrderedInequality(old: Instruction, code: Builder): boolean {
  if (old.op !== Op.FOrdNotEqual) return false;
  const sides = [Op.FOrdLessThan, Op.FOrdGreaterThan].map((op) => code.value(op, old.type, old.operands));
  code.value(Op.LogicalOr, old.type, sides, old.id);
  return true;
}

/** SPIRV-Cross passes a function the globals that it loads, stores or indexes, but not one that only an atomic names. */
export function lowerGlobalAtomic(old: Instruction, code: Builder): boolean {
  const [pointer, ...rest] = old.operands;
  if (!isAtomic(old.op) || !code.module.globals.has(pointer)) return false;
  const chain = code.value(Op.AccessChain, code.module.typeOf(pointer), [pointer]);
  code.add(instruction(old.op, [chain, ...rest], old.type, old.id));
  return true;
}

/** MSL's `ldexp` takes an `int`, and SPIRV-Cross cuts a 64-bit exponent to its low word. */
export function lowerWideExponent(old: Instruction, code: Builder): boolean {
  const { module } = code;
  const [set, number, value, exponent] = old.operands;
  if (old.op !== Op.ExtInst || number !== Glsl.Ldexp || module.importName(set) !== GLSL_SET) return false;
  const wide = module.typeOf(exponent);
  if (SCALAR_BITS[componentOf(module, wide)] < 64) return false;
  const narrow = reshaped(module, wide, 'i32');
  const bounds = [-LARGE_EXPONENT, LARGE_EXPONENT].map((bound) =>
    code.value(Op.SConvert, wide, [splat(module, narrow, bound)]),
  );
  const clamped = code.value(Op.SConvert, narrow, [extended(code, Glsl.SClamp, wide, [exponent, ...bounds])]);
  code.add(instruction(old.op, [set, number, value, clamped], old.type, old.id));
  return true;
}

const STRUCT_FORMS = new Map<number, number>([
  [Glsl.Modf, Glsl.ModfStruct],
  [Glsl.Frexp, Glsl.FrexpStruct],
]);

/** A second result that goes straight into a buffer becomes a store, which then leaves the padding of a `float3` alone. */
export function lowerOutParameter(old: Instruction, code: Builder): boolean {
  const { module } = code;
  const [set, number, value, pointer] = old.operands;
  const form = old.op === Op.ExtInst && module.importName(set) === GLSL_SET && STRUCT_FORMS.get(number);
  if (!form) return false;
  const { storage, pointee } = module.pointerOf(pointer);
  if (storage !== StorageClass.Uniform && storage !== StorageClass.StorageBuffer) return false;
  const both = extended(code, form, module.addGlobal(Op.TypeStruct, [old.type, pointee]), [value]);
  code.store(pointer, code.extract(both, [1]));
  code.takeOver(old.id, code.extract(both, [0]));
  return true;
}
