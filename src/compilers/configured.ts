// A user's own compiler: a command from the project's configuration file.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { MissingTool, messageOf, Unsupported } from '../base/errors.js';
import type { Stage } from '../interface/module.js';
import { commandTranslation } from './command.js';
import { HLSL_STAGES, profileOf } from './entry-points.js';
import { findProgram } from './environment.js';
import { STAGE_EXTENSIONS } from './language.js';
import { EXTRAS, OFFERS } from './setup/parts.js';
import { remedyFor } from './setup/remedy.js';
import { defineArguments, includeArguments, type Language } from './source.js';
import { execute, type Printed } from './tool.js';
import type { CommandFiles, CommandLine, CompilerInput, CompilerUnderTest, Translation } from './under-test.js';

export const PLACEHOLDERS = [
  'input',
  'output',
  'entry',
  'stage',
  'hlslStage',
  'profile',
  'defines',
  'includes',
] as const;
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
  readonly vulkanAttributes?: boolean;
  /** For `{profile}`, as in `6_0`. */
  readonly shaderModel?: string;
  /** A command that prints its version. */
  readonly version?: readonly string[];
}

/** A program with a slash in its name lies at that path from `folder`; any other is sought like our own tools. */
export function programOf(name: string, [program = '']: readonly string[], folder: string): string {
  const stated = /[\\/]/.test(program) ? resolve(folder, program) : undefined;
  // The search adds Windows' extensions. It passes over a script that is not executable, which Node can still run.
  const path = findProgram(stated ?? program) ?? stated;
  if (path && existsSync(path)) return path;
  const extra = EXTRAS.find((part) => OFFERS[part].programs?.includes(program));
  const remedy = extra ? `: ${remedyFor([extra])}` : '';
  throw new MissingTool(`the compiler ${name} is configured as ${program}, and there is no such program${remedy}`);
}

function commandLineOf(
  name: string,
  { command, shaderModel = '6_0' }: CompilerSettings,
  folder: string,
  unit: CompilerInput,
  files: CommandFiles,
): CommandLine {
  const program = programOf(name, command, folder);
  const has = (placeholder: string): boolean => command.some((word) => word.includes(`{${placeholder}}`));
  const [defines, includes] = [defineArguments(unit), includeArguments(unit)];
  if (defines.length > 0 && !has('defines')) {
    throw new Unsupported(`${unit.file} has defines, and the command of ${name} has no {defines} to take them`);
  }
  if (includes.length > 0 && !has('includes')) {
    throw new Unsupported(`${unit.file} has include paths, and the command of ${name} has no {includes} to take them`);
  }
  const { stage, entryPoint: entry } = unit;
  const values: Readonly<Record<string, string>> = {
    ...{ ...files, entry, stage: STAGE_EXTENSIONS[stage] },
    ...{ hlslStage: HLSL_STAGES[stage], profile: profileOf(stage, shaderModel) },
  };
  const lists = new Map([
    ['{defines}', defines],
    ['{includes}', includes],
  ]);
  const args = command
    .slice(1)
    .flatMap((word) => lists.get(word) ?? word.replace(PLACEHOLDER, (all, key) => values[key] ?? all));
  return { words: [program, ...args], readsStandardInput: !has('input'), writesStandardOutput: !has('output'), folder };
}

/** With each word that names a file in `folder` made an absolute path. A program's bare name is sought on PATH. */
function anchored(words: readonly string[], folder: string): string[] {
  const isFile = (word: string, index: number): boolean =>
    word !== '' && (index === 0 ? /[\\/]/.test(word) : existsSync(resolve(folder, word)));
  return words.map((word, index) => (isFile(word, index) ? resolve(folder, word) : word));
}

/** `folder` holds the configuration file. The commands run there. */
export function configuredCompiler(name: string, settings: CompilerSettings, folder: string): CompilerUnderTest {
  const { stages, unsupported, vulkanAttributes, command, version, shaderModel, ...traits } = settings;
  const translation = commandTranslation(name, {
    ...traits,
    numbersRanges: shaderModel === '5_1' || command.some((word) => word.endsWith('_5_1')),
    commandLine: (unit, files) => commandLineOf(name, settings, folder, unit, files),
  });
  return {
    ...{ name, stages, unsupported, vulkanAttributes },
    translationFor: () => translation,
    definition: () => ({
      ...settings,
      command: anchored(command, folder),
      version: version && anchored(version, folder),
      unsupported: unsupported?.source,
    }),
    async version() {
      programOf(name, command, folder);
      if (!version) return 'unknown';
      const program = { name, path: programOf(name, version, folder) };
      const { stdout, stderr }: Printed = await execute(program, version.slice(1), {
        cwd: folder,
        env: process.env,
      }).catch((error: unknown) => {
        throw new MissingTool(`the version command of ${name} failed: ${messageOf(error)}`);
      });
      return `${stdout}${stderr}`.trim().split(/\r?\n/)[0] || 'unknown';
    },
  };
}
