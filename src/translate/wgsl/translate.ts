// One SPIR-V stage, by way of naga, to WGSL that computes the same. docs/dawn.md lists what is lowered and refused.

import { Unsupported } from '../../base/errors.js';
import type { Compilers } from '../../compilers/compilers.js';
import { encodeModule } from '../../dialects/spirv/encode.js';
import { Capability, Decoration, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { entryOf } from '../../dialects/spirv/stages.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { Layout, MappedBinding, StageShader, Translated } from '../layout.js';
import { editCode, instructionsIn } from '../passes/code.js';
import { inlineResources, isolate, removeDeadCode } from '../passes/isolate.js';
import { specialize } from '../passes/specialize.js';
import { lowerAtomic } from './atomics.js';
import { flattenBuffers } from './buffers.js';
import { isDiscard, localizePointers, lowerControlFlow } from './control.js';
import { type Bound, findDescriptors } from './descriptors.js';
import { lowerFloat } from './floats.js';
import { separateImages } from './images.js';
import { lowerInteger } from './integers.js';
import { patchWgsl } from './patch.js';
import { wrapStage } from './stage.js';
import { checkSubset } from './subset.js';
import { layOutWords } from './words.js';

/** The first version with the `StorageBuffer` class, and the last whose entry points list only inputs and outputs. */
const VERSION_1_3 = 0x10300;

async function isolated(
  { entryPoint, constants }: StageShader,
  words: Uint32Array,
  compilers: Compilers,
): Promise<SpirvModule> {
  const whole = await specialize(words, constants, compilers, entryPoint.file);
  isolate(whole, entryOf(whole, entryPoint));
  const module = await inlineResources(whole, compilers);
  if (module !== whole) isolate(module, entryOf(module, entryPoint));
  return module;
}

const PUSH_CONSTANTS: Bound = {
  type: { kind: 'uniform-buffer', access: 'read' },
  origin: { kind: 'push-constants' },
  facts: {},
};

/** Every decoration has been acted on or is a hint, and the header claims only what the passes leave. */
function reset(module: SpirvModule): void {
  for (const { operands } of module.decorations.instructions()) module.decorations.forget(operands[0]);
  module.version = VERSION_1_3;
  module.extensions.clear();
  module.capabilities.clear();
  module.capabilities.add(Capability.Shader);
}

async function throughNaga(module: SpirvModule, compilers: Compilers): Promise<string> {
  try {
    return await compilers.spirvToWgsl(encodeModule(module), module.file);
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    // naga draws an excerpt of the source even though a binary has none.
    const words = error.reason.replace(/^.*[\u250c\u2502].*$/gm, '').replace(/\s+/g, ' ');
    throw new Unsupported(`${module.file} has no translation to WGSL: ${words}`);
  }
}

/** The entry point becomes `main`. */
export async function spirvAsWgsl(
  words: Uint32Array,
  shader: StageShader,
  layout: Layout,
  compilers: Compilers,
): Promise<Translated> {
  const { stage, file } = shader.entryPoint;
  const module = await isolated(shader, words, compilers);
  const entry = entryOf(module, shader.entryPoint);
  checkSubset(module, entry);
  const discards = instructionsIn(module).some(isDiscard);

  lowerControlFlow(module);
  editCode(module, lowerInteger);
  editCode(module, lowerFloat);
  const bound = findDescriptors(module, layout.bindings);
  for (const { id } of module.variables(StorageClass.PushConstant)) bound.set(id, PUSH_CONSTANTS);
  const buffers = flattenBuffers(module, bound, layout.uniformBufferLimit);
  editCode(module, lowerAtomic);
  const declared = [...buffers, ...separateImages(module, bound)];
  const writes = declared.some(({ type }) => type.access !== 'read');
  if (writes && stage === 'vertex')
    throw new Unsupported(`${file}: in WebGPU a vertex stage writes no buffer or image`);
  const depthStencil = layout.depth || layout.stencil;
  const staged = wrapStage(module, entry, { ...layout, depthStencil, hasEffects: discards || writes });
  localizePointers(module);

  reset(module);
  staged.decorate();
  for (const { words } of buffers) layOutWords(module, words);
  const formats = new Map<string, string>();
  const bindingMap = declared.map(({ variable, type, origin, size }, index): MappedBinding => {
    const { set, binding } = layout.place?.(origin, type) ?? { set: 0, binding: index };
    module.decorations.add(variable, Decoration.DescriptorSet, [set]);
    module.decorations.add(variable, Decoration.Binding, [binding]);
    if (type.format) formats.set(`${set} ${binding}`, type.format);
    if (type.kind.startsWith('storage') && type.access !== 'read-write') {
      module.decorations.add(variable, type.access === 'read' ? Decoration.NonWritable : Decoration.NonReadable);
    }
    return { ...type, set, binding, origin, size };
  });
  removeDeadCode(module, entry);
  // naga panics if it takes the layer off a coordinate and finds no type for the rest.
  for (const scalar of ['i32', 'u32', 'f32'] as const) for (const width of [2, 3]) module.vectorType(scalar, width);
  const code = patchWgsl(await throughNaga(module, compilers), staged.located, formats);
  return { code, entryPoint: 'main', bindingMap };
}
