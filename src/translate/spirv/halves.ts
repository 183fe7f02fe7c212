// Many devices compute with f16 and yet cannot pass it between stages, or keep it in every kind of buffer.
import { Capability, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { scalarOf } from '../../dialects/spirv/variables.js';
import { editCode, reshaped } from '../passes/code.js';

function variablesWithHalves(module: SpirvModule, ...classes: number[]): Id[] {
  const holdsHalves = (id: Id): boolean =>
    [...module.typesIn([module.pointerOf(id).pointee])].some((type) => scalarOf(module, type) === 'f16');
  return classes.flatMap((storage) => module.variables(storage).map(({ id }) => id)).filter(holdsHalves);
}

/** Every f16 is an f32 too, so nothing is lost. naga's inputs and outputs are scalars and vectors, accessed whole. */
export function passHalvesAsFloats(module: SpirvModule): void {
  const widened = new Set(variablesWithHalves(module, StorageClass.Input, StorageClass.Output));
  if (widened.size === 0) return;
  for (const id of widened) {
    const { storage, pointee } = module.pointerOf(id);
    const pointer = module.pointerType(storage, reshaped(module, pointee, 'f32'));
    module.setGlobal(instruction(Op.Variable, [storage], pointer, id));
  }
  editCode(module, (old, code) => {
    const [pointer, object] = old.operands;
    if ((old.op !== Op.Load && old.op !== Op.Store) || !widened.has(pointer)) return false;
    if (old.op === Op.Load) code.value(Op.FConvert, old.type, [code.load(pointer)], old.id);
    else code.store(pointer, code.value(Op.FConvert, module.pointerOf(pointer).pointee, [object]));
    return true;
  });
}

/** naga asks for every kind of 16-bit storage wherever f16 is used. */
export function trimHalfCapabilities(module: SpirvModule): void {
  const keepFor = (capability: number, ...classes: number[]): void => {
    if (variablesWithHalves(module, ...classes).length === 0) module.capabilities.delete(capability);
  };
  keepFor(Capability.StorageInputOutput16, StorageClass.Input, StorageClass.Output);
  keepFor(Capability.UniformAndStorageBuffer16BitAccess, StorageClass.Uniform);
  keepFor(Capability.StorageBuffer16BitAccess, StorageClass.Uniform, StorageClass.StorageBuffer);
}
