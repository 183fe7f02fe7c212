// Puts a shader through the compiler under test. The output then stands where the source stood, so it runs untouched
// if it is in the backend's language.

import { Unsupported } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import type { Compilers } from '../compilers/compilers.js';
import { findEntries } from '../compilers/entry-points.js';
import { extensionFor, languageOf, stageOf } from '../compilers/language.js';
import type { Language } from '../compilers/source.js';
import { type CompilerInput, type CompilerUnderTest, canRead, takes } from '../compilers/under-test.js';
import { contentOf } from '../compilers/words.js';
import { isSpirv } from '../dialects/dialects.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Backend } from '../job/runner.js';
import { createLoader } from './load.js';
import type { ScriptShader } from './script.js';

/** Each entry point, as a compiler that reads `from` takes it. */
async function inputsOf(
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
    stages.map(async ({ module, entryPoint: { name, stage } }): Promise<CompilerInput> => {
      const entry = { file, stage, entryPoint: name, language: from };
      if (from === module.dialect) return { ...entry, content: contentOf(module.code) };
      if (from === language || !isSpirv(module)) return { ...shader, ...entry };
      return { ...entry, content: await compilers.disassemble(module.code) };
    }),
  );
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
    (await inputsOf(shader, language, from, compilers)).map(async (unit): Promise<ScriptShader> => {
      const { stage, entryPoint } = unit;
      if (!takes(compiler, stage)) throw new Unsupported(`${compiler.name} takes no ${stage} stage`);
      const code = await run(unit, compilers);
      return {
        ...{ stage, constants, subgroup, language: to },
        file: `${file}.${compiler.name}.${extensionFor(to, stage)}`,
        content: contentOf(code),
        origin: { file, language, flipsY, entryPoint },
      };
    }),
  );
}
