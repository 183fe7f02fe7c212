// A user's own compiler: a command from the project's configuration file. Its output is never cached, since the
// compiler is what changes between runs.
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, Unsupported, UserError } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import type { Code, Stage } from '../interface/module.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import { HLSL_STAGES } from './entry-points.js';
import { findProgram } from './environment.js';
import { extensionFor, STAGE_EXTENSIONS } from './language.js';
import { EXTRAS, OFFERS } from './setup/parts.js';
import { remedyFor } from './setup/remedy.js';
import { includeArguments, type Language } from './source.js';
import { CompilerError, CompilerFailure, execute, inScratch, type Printed } from './tool.js';
import type { CompilerInput, CompilerUnderTest, Translation } from './under-test.js';
import { wordsOf } from './words.js';

export const PLACEHOLDERS = ['input', 'output', 'entry', 'stage', 'hlslStage', 'defines', 'includes'] as const;
export const PLACEHOLDER = /\{(\w+)\}/g;

export interface CompilerSettings {
  readonly command: readonly string[];
  readonly from: Language;
  readonly to: Language;
  readonly flipsY?: boolean;
  readonly numbering?: Translation['numbering'];
  readonly needsFixedConstants?: boolean;
  readonly stages?: readonly Stage[];
  readonly unsupported?: RegExp;
  /** A command that prints its version. */
  readonly version?: readonly string[];
}

/** A program with a slash in its name lies at that path from `folder`; any other is sought like our own tools. */
function programOf(name: string, [program = '']: readonly string[], folder: string): string {
  const stated = /[\\/]/.test(program) ? resolve(folder, program) : undefined;
  // The search adds Windows' extensions. It passes over a script that is not executable, which Node can still run.
  const path = findProgram(stated ?? program) ?? stated;
  if (path && existsSync(path)) return path;
  const extra = EXTRAS.find((part) => OFFERS[part].programs?.includes(program));
  const remedy = extra ? `: ${remedyFor([extra])}` : '';
  throw new UserError(`the compiler ${name} is configured as ${program}, and there is no such program${remedy}`);
}

function moduleFrom(name: string, bytes: Uint8Array): Uint32Array {
  try {
    return wordsOf(bytes);
  } catch (error) {
    throw new CompilerFailure(`${name} reported success, and its output is ${messageOf(error)}`);
  }
}

function compile(
  name: string,
  { command, from, to }: CompilerSettings,
  folder: string,
  unit: CompilerInput,
): Promise<Code> {
  const program = programOf(name, command, folder);
  const has = (placeholder: string): boolean => command.some((word) => word.includes(`{${placeholder}}`));
  const defines = Object.entries(unit.defines ?? {}).map(([macro, value]) => `-D${macro}=${value}`);
  if (defines.length > 0 && !has('defines')) {
    throw new Unsupported(`${unit.file} has defines, and the command of ${name} has no {defines} to take them`);
  }
  const includes = includeArguments(unit);
  if (includes.length > 0 && !has('includes')) {
    throw new Unsupported(`${unit.file} has include paths, and the command of ${name} has no {includes} to take them`);
  }
  return inScratch(async (scratch) => {
    // A file is compiled where it lies, so that its includes are found.
    const input =
      unit.content === undefined ? resolve(unit.file) : join(scratch, `input.${extensionFor(from, unit.stage)}`);
    const output = join(scratch, `output.${extensionFor(to, unit.stage)}`);
    if (unit.content !== undefined) writeFileSync(input, unit.content);
    const values: Readonly<Record<string, string>> = {
      ...{ input, output, entry: unit.entryPoint },
      ...{ stage: STAGE_EXTENSIONS[unit.stage], hlslStage: HLSL_STAGES[unit.stage] },
    };
    const args = command
      .slice(1)
      .flatMap((word) =>
        word === '{defines}'
          ? defines
          : word === '{includes}'
            ? includes
            : word.replace(PLACEHOLDER, (all, key) => values[key] ?? all),
      );
    try {
      const stdin = has('input') ? undefined : readBytes(input, MAX_SHADER_BYTES);
      const { stdout } = await execute({ name, path: program }, args, { cwd: folder, env: process.env, stdin });
      const bytes = !has('output') ? stdout : existsSync(output) ? readBytes(output, MAX_SHADER_BYTES) : undefined;
      if (!bytes?.length) throw new CompilerFailure(`${name} reported success and wrote nothing`);
      return to === 'spirv' ? moduleFrom(name, bytes) : decodeText(bytes);
    } catch (error) {
      if (!(error instanceof CompilerError)) throw error;
      const message = error.message.replaceAll(input, () => unit.file);
      throw new (error instanceof CompilerFailure ? CompilerCrash : ShaderError)('compile-failed', message, unit.file);
    }
  });
}

/** `folder` holds the configuration file. The commands run there. */
export function configuredCompiler(name: string, settings: CompilerSettings, folder: string): CompilerUnderTest {
  const { stages, unsupported, command, version, ...traits } = settings;
  const numbersRanges = command.some((word) => word.endsWith('_5_1'));
  return {
    ...{ name, stages, unsupported },
    translationFor: () => ({ ...traits, numbersRanges, run: (unit) => compile(name, settings, folder, unit) }),
    async version() {
      programOf(name, command, folder);
      if (!version) return 'unknown';
      const program = { name, path: programOf(name, version, folder) };
      const { stdout, stderr }: Printed = await execute(program, version.slice(1), {
        cwd: folder,
        env: process.env,
      }).catch((error: unknown) => {
        throw new UserError(`the version command of ${name} failed: ${messageOf(error)}`);
      });
      return `${stdout}${stderr}`.trim().split(/\r?\n/)[0] || 'unknown';
    },
  };
}
