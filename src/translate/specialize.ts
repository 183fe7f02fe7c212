// What a stage's constants make of it, for a compiler or an API that cannot be told them later.

import { Unsupported } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { isSpirv, traitsOf } from '../dialects/dialects.js';
import { encodeModule } from '../dialects/spirv/encode.js';
import type { SpirvModule } from '../dialects/spirv/module.js';
import type { Code, Dialect } from '../interface/module.js';
import type { StageShader, Translated } from './layout.js';
import { localSizeOf, specialize } from './passes/specialize.js';
import { withOverrides } from './spirv/from-wgsl.js';
import { toSpirv } from './translate.js';

async function specialized(shader: StageShader, compilers: Compilers): Promise<SpirvModule> {
  const { module, constants } = shader;
  return specialize(await toSpirv(shader, compilers), isSpirv(module) ? constants : [], compilers, module.file);
}

const FREEZERS: Readonly<Record<Dialect, (shader: StageShader, compilers: Compilers) => Promise<Code>>> = {
  spirv: async (shader, compilers) => encodeModule(await specialized(shader, compilers)),
  wgsl: withOverrides,
  msl: ({ module }) => Promise.reject(new Unsupported(`the function constants of ${module.file} cannot be built in`)),
};

/** The stage's module, in its own dialect, with each constant at its given or default value. */
export function withConstantsBuiltIn(shader: StageShader, compilers: Compilers): Promise<Code> {
  return FREEZERS[shader.module.dialect](shader, compilers);
}

/** Undefined where the source does not state one. */
export async function workgroupSizeOf(shader: StageShader, compilers: Compilers): Promise<Translated['workgroupSize']> {
  return traitsOf(shader.module).statesWorkgroupSize
    ? localSizeOf(await specialized(shader, compilers), shader.entryPoint)
    : undefined;
}
