// WGSL reaches Vulkan and Metal through naga's SPIR-V.
import { Unsupported } from '../../base/errors.js';
import type { Compilers } from '../../compilers/compilers.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { StageShader } from '../layout.js';

/** naga's words for WGSL that Dawn takes. All but the first are optional language features. */
const NAGA_LACKS = [
  /not (yet )?(supported|implemented)|unimplemented|unsupported/i,
  /is a pointer of space .* which can't be passed into functions/,
  /Alignment requirements for address space Uniform are not met/,
  /does not support assignments to swizzles/,
  /no definition in scope for identifier: `(buffer|bufferView|bufferArrayView|bufferLength)`/,
];

/** Its quotation of the source says nothing of the cause. */
function isLack({ reason }: ShaderError): boolean {
  const words = reason.replace(/^\s*\d+ │.*$/gm, '');
  return NAGA_LACKS.some((pattern) => pattern.test(words));
}

/** The module's text with each override as a constant. */
export async function withOverrides({ module, entryPoint, constants }: StageShader): Promise<string> {
  const source = { file: module.file, text: String(module.code) };
  if (module.constants.length === 0) return source.text;
  const { freezeOverrides } = await import('../../dialects/wgsl/overrides.js');
  return freezeOverrides(source, entryPoint.name, new Map(constants.map(({ name, value }) => [name, value])));
}

/** The stage's module as SPIR-V, with its constants built in, since naga writes no overrides. */
export async function wgslAsSpirv(shader: StageShader, compilers: Compilers): Promise<Uint32Array> {
  const { plainWgsl } = await import('../../dialects/wgsl/plain.js');
  const { file } = shader.module;
  const source = { file, text: await withOverrides(shader) };
  const { text, uniforms } = /\b(align|mat[234]x2[fh]?)\b/.test(source.text)
    ? (await import('../../dialects/wgsl/naga-layouts.js')).withLayoutsForNaga(source)
    : { ...source, uniforms: [] };
  const plain = plainWgsl({ file, text }, true).text;
  try {
    const words = await compilers.wgslToSpirv(plain, file);
    return uniforms.length > 0 ? (await import('./uniforms.js')).asUniformBuffers(words, uniforms, file) : words;
  } catch (error) {
    throw error instanceof ShaderError && isLack(error) ? new Unsupported(error.message) : error;
  }
}
