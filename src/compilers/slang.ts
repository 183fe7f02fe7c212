import { writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { decodeText } from '../base/files.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import type { Code, Dialect } from '../interface/module.js';
import type { SourceText } from '../interface/source.js';
import { type Cache, noCache } from './cache.js';
import type { Compiled } from './compilers.js';
import { type Entry, findEntries, HLSL_STAGES } from './entry-points.js';
import { checkIncludes, contentOf, gatherUnit } from './includes.js';
import { defineArguments, includeArguments, type ShaderSource } from './source.js';
import { versionsOf } from './target-environment.js';
import { CompilerError, inScratch, readOutput, runTool, type Tool, toolNamed } from './tool.js';
import { withEntryName, wordsOf } from './words.js';

/** `slangc`'s name for each, and how its output is read. */
const TARGETS: Readonly<Record<Dialect, { name: string; read(bytes: Buffer, entryPoint: string): Code }>> = {
  spirv: { name: 'spirv', read: (bytes, entryPoint) => withEntryName(wordsOf(bytes), entryPoint) },
  wgsl: { name: 'wgsl', read: (bytes) => decodeText(bytes) },
  msl: { name: 'metal', read: (bytes) => decodeText(bytes) },
};

function runSlangc(tool: Tool, source: ShaderSource, text: string, args: string[], output: string): Promise<Buffer> {
  return inScratch(async (folder) => {
    const file = resolve(source.file);
    // `slangc` takes the language from the extension, and its case matters.
    const inPlace = source.content === undefined && file.endsWith('.slang');
    const input = inPlace ? file : join(folder, `${basename(file)}.slang`);
    if (!inPlace) writeFileSync(input, text);
    try {
      await runTool(
        tool,
        [input, ...args, '-I', dirname(file), ...includeArguments(source), '-o', join(folder, output)],
        folder,
      );
    } catch (error) {
      if (error instanceof CompilerError) error.message = error.message.replaceAll(input, () => file);
      throw error;
    }
    return readOutput(tool, join(folder, output));
  });
}

export function slangcArguments(source: ShaderSource, { name, stage }: Entry, dialect: Dialect): string[] {
  const { targetEnvironment } = source;
  return [
    // Stated, since slangc and Slang's API have different defaults.
    ...['-target', TARGETS[dialect].name, '-matrix-layout-column-major'],
    ...(targetEnvironment && dialect === 'spirv' ? ['-profile', `spirv_1_${versionsOf(targetEnvironment).spirv}`] : []),
    ...defineArguments(source),
    ...['-entry', name, '-stage', HLSL_STAGES[stage]],
  ];
}

/** One module for each entry point, as a pipeline's stages are compiled in practice. */
export function compileSlang(
  cache: Cache,
  source: ShaderSource,
  text: SourceText,
  dialect: Dialect,
): Promise<Compiled[]> {
  const tool = toolNamed('slangc');
  const unit = gatherUnit(text, { imports: true, includePaths: source.includePaths });
  checkIncludes(unit, source.file, { pragmaOnce: true });
  const { name: target, read } = TARGETS[dialect];
  const output = `output.${DIALECT_TRAITS[dialect].extension}`;
  return Promise.all(
    findEntries(unit.files.map((file) => file.text).join('\n'), source).map(async (entry): Promise<Compiled> => {
      const args = slangcArguments(source, entry, dialect);
      const code = await (unit.complete ? cache : noCache)([tool.fingerprint, args, contentOf(unit)], async () =>
        read(await runSlangc(tool, source, text.text, args, output), entry.name),
      );
      // The spans of a text dialect point into its own code.
      const shown = typeof code === 'string' ? { file: `${source.file} (as ${target})`, text: code } : text;
      return { language: 'slang', dialect, code, source: shown, entry };
    }),
  );
}
