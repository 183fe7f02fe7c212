import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../base/files.js';
import type { Cache } from './cache.js';
import { OPTIMIZER_PASS } from './source.js';
import { versionsOf } from './target-environment.js';
import {
  CompilerError,
  CompilerFailure,
  convert,
  inScratch,
  readOutput,
  runTool,
  type Tool,
  toolNamed,
} from './tool.js';
import { wordsOf } from './words.js';
import { callLibrary, hasWorker } from './worker/client.js';
import type { Request } from './worker/protocol.js';

/** Starting the worker costs about as much as running a program this often, so a short command never starts it. */
const CALLS_BEFORE_LIBRARY = 6;
let calls = 0;

async function tryLibrary(tool: Tool, request: (library: string) => Request): Promise<Uint8Array | undefined> {
  return ++calls > CALLS_BEFORE_LIBRARY || hasWorker(tool) ? callLibrary(tool, request) : undefined;
}

/** Ids written as numbers stay, so that the validator's messages match the source. */
export function assemble(cache: Cache, text: string, targetEnvironment: string): Promise<Uint32Array> {
  const tool = toolNamed('spirv-as');
  const environment = `spv1.${versionsOf(targetEnvironment).spirv}`;
  const args = ['--preserve-numeric-ids', '--target-env', environment, 'input', '-o', 'output'];
  return cache([tool.fingerprint, args, text], async () => {
    const bytes = await tryLibrary(tool, (library) => ({ kind: 'assemble', library, environment, text }));
    return wordsOf(bytes ?? (await convert(tool, text, args)));
  });
}

export function validate(cache: Cache, words: Uint32Array, environment: string): Promise<string | null> {
  versionsOf(environment);
  const tool = toolNamed('spirv-val');
  return cache([tool.fingerprint, environment, words], async () => {
    try {
      if (await tryLibrary(tool, (library) => ({ kind: 'validate', library, environment, words }))) return null;
      await inScratch((folder) => {
        writeFileSync(join(folder, 'input'), words);
        return runTool(tool, ['--target-env', environment, 'input'], folder);
      });
      return null;
    } catch (error) {
      if (error instanceof CompilerError && !(error instanceof CompilerFailure)) return error.message;
      throw error;
    }
  });
}

export function optimize(cache: Cache, words: Uint32Array, flags: readonly string[]): Promise<Uint32Array> {
  const stray = flags.find((flag) => !OPTIMIZER_PASS.test(flag));
  if (stray !== undefined) throw new CompilerError(`"${stray}" is not an optimizer pass`);
  const tool = toolNamed('spirv-opt');
  // Some flags take the next argument as their value, so they come last.
  return cache([tool.fingerprint, flags, words], async () =>
    wordsOf(await convert(tool, words, ['input', '-o', 'output', ...flags])),
  );
}

export async function disassemble(words: Uint32Array): Promise<string> {
  return decodeText(await convert(toolNamed('spirv-dis'), words, ['input', '-o', 'output']));
}

export async function link(modules: readonly Uint32Array[]): Promise<Uint32Array> {
  const [only, ...others] = modules;
  if (only && others.length === 0) return only;
  const tool = toolNamed('spirv-link');
  const version = Math.max(...modules.map(([, word = 0]) => word));
  const environment = `spv${version >> 16}.${(version >> 8) & 0xff}`;
  return inScratch(async (folder) => {
    const names = modules.map((words, index) => {
      writeFileSync(join(folder, `input${index}`), words);
      return `input${index}`;
    });
    await runTool(tool, ['--target-env', environment, ...names, '-o', 'output'], folder);
    return wordsOf(readOutput(tool, join(folder, 'output')));
  });
}
