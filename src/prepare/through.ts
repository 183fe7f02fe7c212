// Puts a shader through the compiler under test. The output then stands where the source stood, so it runs untouched
// if it is in the backend's language.
import { Unsupported } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import type { Compilers } from '../compilers/compilers.js';
import { findEntries } from '../compilers/entry-points.js';
import { extensionFor, languageOf, stageOf } from '../compilers/language.js';
import type { Language } from '../compilers/source.js';
import { type CompilerInput, type CompilerUnderTest, takes } from '../compilers/under-test.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Backend } from '../job/runner.js';
import { bytesOf } from './bare.js';
import { createLoader } from './load.js';
import type { ScriptShader } from './script.js';

/** Each entry point, as a compiler that reads `from` takes it. */
async function unitsOf(
  shader: ScriptShader,
  language: Language,
  from: Language,
  compilers: Compilers,
): Promise<CompilerInput[]> {
  const { file, content } = shader;
  if (from === 'hlsl' || from === 'slang') {
    const text = typeof content === 'string' ? content : decodeText(content ?? readBytes(file, MAX_SHADER_BYTES));
    return findEntries(text, shader).map(({ name, stage }) => ({ ...shader, language: from, stage, entryPoint: name }));
  }
  const stage = shader.stage ?? stageOf(file);
  if (from === 'glsl' && stage) return [{ ...shader, stage, entryPoint: 'main' }];
  const stages = await createLoader(compilers)(shader);
  return Promise.all(
    stages.map(async ({ module: { code }, entryPoint: { name, stage } }): Promise<CompilerInput> => {
      const entry = { file, stage, entryPoint: name, language: from };
      if (typeof code === 'string') return { ...entry, content: code };
      if (from === 'spirv') return { ...entry, content: bytesOf(code) };
      return from === language ? { ...shader, ...entry } : { ...entry, content: await compilers.disassemble(code) };
    }),
  );
}

export function canRead(from: Language, language: Language): boolean {
  if (from === 'spirv' || from === 'spirv-assembly') return language !== 'wgsl' && language !== 'msl';
  return from === language || (from === 'slang' && language === 'hlsl');
}

/** One shader for each entry point. */
export async function throughCompiler(
  shader: ScriptShader,
  compiler: CompilerUnderTest,
  backend: Backend,
  compilers: Compilers,
): Promise<ScriptShader[]> {
  const { file, constants, subgroup } = shader;
  const { from, to, flipsY = false, run } = compiler.translationFor(backend);
  const language = shader.language ?? languageOf(file);
  if (!canRead(from, language)) {
    throw new Unsupported(`for ${backend}, ${compiler.name} reads ${from}, and ${file} is ${language}`);
  }
  return Promise.all(
    (await unitsOf(shader, language, from, compilers)).map(async (unit): Promise<ScriptShader> => {
      const { stage, entryPoint } = unit;
      if (!takes(compiler, stage)) throw new Unsupported(`${compiler.name} takes no ${stage} stage`);
      const code = await run(unit, compilers);
      return {
        ...{ stage, constants, subgroup, language: to },
        file: `${file}.${compiler.name}.${extensionFor(to, stage)}`,
        content: typeof code === 'string' ? code : bytesOf(code),
        origin: { language, flipsY, entryPoint },
      };
    }),
  );
}
