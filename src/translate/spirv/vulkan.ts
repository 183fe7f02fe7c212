// What Vulkan needs changed in the SPIR-V that naga makes of WGSL.
import { encodeModule } from '../../dialects/spirv/encode.js';
import { BuiltIn, Capability, Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { entryOf } from '../../dialects/spirv/stages.js';
import type { EntryPoint } from '../../interface/module.js';
import type { Layout } from '../layout.js';
import { editCode } from '../passes/code.js';
import { removeDeadCode } from '../passes/isolate.js';
import { confineLayouts, isAggregate } from '../passes/layouts.js';
import { writePointSize } from '../passes/prologue.js';
import { passHalvesAsFloats, trimHalfCapabilities } from './halves.js';

/** Vulkan's sample masks are arrays of words, and naga's is one word. */
function arraySampleMasks(module: SpirvModule): void {
  const masks = module
    .variables()
    .filter(({ id }) => module.decorations.value(id, Decoration.BuiltIn) === BuiltIn.SampleMask)
    .filter(({ id }) => !isAggregate(module, module.pointerOf(id).pointee));
  for (const { id } of masks) {
    const { storage, pointee } = module.pointerOf(id);
    module.setGlobal(
      instruction(Op.Variable, [storage], module.pointerType(storage, module.arrayType(pointee, 1)), id),
    );
    editCode(module, (old, code) => {
      const [pointer, ...rest] = old.operands;
      if ((old.op !== Op.Load && old.op !== Op.Store) || pointer !== id) return false;
      code.add(instruction(old.op, [code.accessChain(id, [module.int(0)]), ...rest], old.type, old.id));
      return true;
    });
  }
}

export function adaptToVulkan(
  words: Uint32Array,
  entryPoint: EntryPoint,
  { points, widenHalves }: Layout,
): Uint32Array {
  const module = parseModule(words, entryPoint.file);
  const entry = entryOf(module, entryPoint);
  // A driver may compile every entry point, and SwiftShader crashes on some mixtures of them.
  module.entryPoints = [entry];
  removeDeadCode(module, entry);
  // naga lays out every array and struct, and workgroup memory may have no layout (VUID-StandaloneSpirv-None-10684).
  if (module.variables(StorageClass.Workgroup).some(({ id }) => isAggregate(module, module.pointerOf(id).pointee))) {
    confineLayouts(module);
    removeDeadCode(module, entry);
  }
  if (widenHalves) passHalvesAsFloats(module);
  trimHalfCapabilities(module);
  // naga leaves out the extension that SPIR-V 1.0 needs for 16-bit storage.
  if (
    [Capability.StorageBuffer16BitAccess, Capability.StorageInputOutput16].some((each) => module.capabilities.has(each))
  )
    module.extensions.add('SPV_KHR_16bit_storage');
  arraySampleMasks(module);
  if (points && entryPoint.stage === 'vertex') writePointSize(module, entry);
  return encodeModule(module);
}
