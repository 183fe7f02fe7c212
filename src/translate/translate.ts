// One stage in another dialect, computing what it does on its home API. Every translation goes by way of SPIR-V.
import { required } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { isSpirv } from '../dialects/dialects.js';
import type { Dialect } from '../interface/module.js';
import type { Layout, StageShader, Translated } from './layout.js';
import { wgslAsSpirv } from './spirv/from-wgsl.js';

interface Translator {
  /** Absent for SPIR-V itself, and for a dialect that is not portable. It builds the constants in. */
  toSpirv?(shader: StageShader, compilers: Compilers): Promise<Uint32Array>;
  fromSpirv(words: Uint32Array, shader: StageShader, layout: Layout, compilers: Compilers): Promise<Translated>;
}

const TRANSLATORS: Readonly<Record<Dialect, Translator>> = {
  spirv: {
    fromSpirv: async (words, { entryPoint }, layout) => ({
      code: (await import('./spirv/vulkan.js')).adaptToVulkan(words, entryPoint, layout),
      entryPoint: entryPoint.name,
    }),
  },
  wgsl: {
    toSpirv: wgslAsSpirv,
    fromSpirv: async (...given) => (await import('./wgsl/translate.js')).spirvAsWgsl(...given),
  },
  msl: { fromSpirv: async (...given) => (await import('./msl/translate.js')).spirvAsMsl(...given) },
};

export async function toSpirv(shader: StageShader, compilers: Compilers): Promise<Uint32Array> {
  const { module } = shader;
  return isSpirv(module)
    ? module.code
    : required(TRANSLATORS[module.dialect].toSpirv, 'a translator')(shader, compilers);
}

/**
 * The Y of the position stays as written, and the constants are built in. Throws `Unsupported`, naming the construct,
 * for whatever the translator would refuse or get wrong.
 */
export async function translate(
  shader: StageShader,
  to: Dialect,
  layout: Layout,
  compilers: Compilers,
): Promise<Translated> {
  const constants = isSpirv(shader.module) ? shader.constants : [];
  return TRANSLATORS[to].fromSpirv(await toSpirv(shader, compilers), { ...shader, constants }, layout, compilers);
}
