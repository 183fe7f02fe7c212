// Puts a shader through the compiler under test. The output then stands where the source stood, so it runs untouched
// if it is in the backend's language.

import { Unsupported } from '../../base/errors.js';
import type { Compilers } from '../../compilers/compilers.js';
import { findEntries } from '../../compilers/entry-points.js';
import { codeIn, sourceTextOf } from '../../compilers/includes.js';
import { extensionFor, languageOf, stageOf } from '../../compilers/language.js';
import type { Language } from '../../compilers/source.js';
import { type CompilerInput, type CompilerUnderTest, canRead, takes } from '../../compilers/under-test.js';
import { contentOf } from '../../compilers/words.js';
import type { Backend } from '../../job/runner.js';
import { withConstantsBuiltIn } from '../../translate/specialize.js';
import { constantValues } from '../constants.js';
import { createLoader } from '../load.js';
import type { Constants, ScriptShader } from '../script.js';

/** Each entry point, as a compiler that reads `from` takes it. */
async function inputsOf(
  shader: ScriptShader,
  language: Language,
  from: Language,
  compilers: Compilers,
  fixed: Constants | undefined,
): Promise<CompilerInput[]> {
  const { file } = shader;
  if (from === 'hlsl' || from === 'slang') {
    return findEntries(sourceTextOf(shader), shader).map(({ name, stage }) => ({
      ...shader,
      language: from,
      stage,
      entryPoint: name,
    }));
  }
  const stage = shader.stage ?? stageOf(file);
  if (from === 'glsl' && stage) return [{ ...shader, stage, entryPoint: 'main' }];
  const stages = await createLoader(compilers)(shader);
  return Promise.all(
    stages.map(async ({ module, entryPoint }): Promise<CompilerInput> => {
      const { name, stage } = entryPoint;
      const entry = { file, stage, entryPoint: name, language: from };
      const constants = fixed && module.constants.length > 0 && constantValues(module, fixed);
      const code = constants ? await withConstantsBuiltIn({ module, entryPoint, constants }, compilers) : module.code;
      if (from === module.dialect) return { ...entry, content: contentOf(code) };
      if (typeof code === 'string' || (from === language && !constants)) return { ...shader, ...entry };
      return { ...entry, content: await compilers.disassemble(code) };
    }),
  );
}

/** One shader for each entry point. `fixed` are built into a module before it is compiled; other source stays as it is. */
export async function throughCompiler(
  shader: ScriptShader,
  compiler: CompilerUnderTest,
  backend: Backend,
  compilers: Compilers,
  fixed?: Constants,
): Promise<ScriptShader[]> {
  const { file, subgroup } = shader;
  const translation = compiler.translationFor(backend);
  const { from, to } = translation;
  const language = shader.language ?? languageOf(file);
  if (!canRead(from, language)) {
    throw new Unsupported(`for ${backend}, ${compiler.name} reads ${from}, and ${file} is ${language}`);
  }
  if (compiler.vulkanAttributes === false && /\[\[\s*vk\s*::/.test(codeIn(shader))) {
    throw new Unsupported(`${compiler.name} reads no [[vk::...]] attribute, and ${file} has one`);
  }
  return Promise.all(
    (await inputsOf(shader, language, from, compilers, fixed)).map(async (unit): Promise<ScriptShader> => {
      const { stage, entryPoint } = unit;
      if (!takes(compiler, stage)) throw new Unsupported(`${compiler.name} takes no ${stage} stage`);
      const variant = translation.variantFor?.(unit) ?? translation;
      const code = await variant.run((await variant.inputFor?.(unit, compilers)) ?? unit, compilers);
      return {
        ...{ stage, subgroup, language: to },
        file: `${file}.${compiler.name}.${extensionFor(to, stage)}`,
        content: contentOf(code),
        origin: { file, language, entryPoint, compiler: compiler.name, translation: variant },
      };
    }),
  );
}
