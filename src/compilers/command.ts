// Runs a compiler under test that is a program of its own. Its output is never cached, since the compiler is what
// changes between runs.
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Code } from '../interface/module.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import { copyUnit, withOriginalNames } from './copies.js';
import { unitOf } from './includes.js';
import { extensionFor } from './language.js';
import type { Language } from './source.js';
import { CompilerError, CompilerFailure, execute, inScratch } from './tool.js';
import type { CompilerInput, Translation } from './under-test.js';
import { wordsOf } from './words.js';

type CommandTranslation = Omit<Translation, 'run'> & Required<Pick<Translation, 'commandLine'>>;

/** The others reach a compiler whole. */
export const WITH_INCLUDES: readonly Language[] = ['glsl', 'hlsl', 'slang'];

function moduleFrom(name: string, bytes: Uint8Array): Uint32Array {
  try {
    return wordsOf(bytes);
  } catch (error) {
    throw new CompilerFailure(`${name} reported success, and its output is ${messageOf(error)}`);
  }
}

function runCommand(name: string, { from, to, commandLine }: CommandTranslation, unit: CompilerInput): Promise<Code> {
  const { file, content, stage } = unit;
  const copied = content !== undefined && WITH_INCLUDES.includes(from) ? unitOf(unit) : undefined;
  return inScratch(async (scratch) => {
    // A file is compiled where it lies, so that its includes are found. Other source takes copies of them along.
    const root = `input.${extensionFor(from, stage)}`;
    const input = content === undefined ? resolve(file) : join(scratch, root);
    const output = join(scratch, `output.${extensionFor(to, stage)}`);
    if (copied) copyUnit(copied, scratch, root);
    else if (content !== undefined) writeFileSync(input, content);
    const { words, readsStandardInput, writesStandardOutput, folder = scratch } = commandLine(unit, { input, output });
    const [path = '', ...args] = words;
    try {
      const stdin = readsStandardInput ? readBytes(input, MAX_SHADER_BYTES) : undefined;
      const { stdout } = await execute({ name, path }, args, { cwd: folder, env: process.env, stdin });
      const bytes = writesStandardOutput
        ? stdout
        : existsSync(output)
          ? readBytes(output, MAX_SHADER_BYTES)
          : undefined;
      if (!bytes?.length) throw new CompilerFailure(`${name} reported success and wrote nothing`);
      return to === 'spirv' ? moduleFrom(name, bytes) : decodeText(bytes);
    } catch (error) {
      if (!(error instanceof CompilerError)) throw error;
      const said = error.message.replaceAll(input, () => file);
      const message = copied ? withOriginalNames(said, copied) : said;
      throw new (error instanceof CompilerFailure ? CompilerCrash : ShaderError)('compile-failed', message, file);
    }
  });
}

export function commandTranslation(name: string, translation: CommandTranslation): Translation {
  return { ...translation, run: (unit) => runCommand(name, translation, unit) };
}
