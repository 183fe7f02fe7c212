// What the commands that take FILES have in common.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type ShaderOptions, shaderFileOf } from '../api/shaders.js';
import { withSettings } from '../captures/stages.js';
import { LANGUAGE_TRAITS, languageOf } from '../compilers/language.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import type { Diagnostic } from '../interface/diagnostic.js';
import { TARGET_NAMES } from '../interface/module.js';
import { EXIT } from './exit.js';

export interface ShaderFlags {
  readonly define?: Readonly<Record<string, string>>;
  readonly constant?: Readonly<Record<string, number | boolean>>;
  readonly includePath?: readonly string[];
  readonly language?: ShaderOptions['language'];
  readonly targetEnv?: string;
  readonly cache: boolean;
  readonly json?: boolean;
}

function addDefine(argument: string, earlier: ShaderFlags['define']): ShaderFlags['define'] {
  const [name = '', ...value] = argument.split('=');
  return { ...earlier, [name]: value.length === 0 ? '1' : value.join('=') };
}

function addConstant(argument: string, earlier: ShaderFlags['constant']): ShaderFlags['constant'] {
  const [, name, text = ''] = /^([^=]+)=(\S+)$/.exec(argument) ?? [];
  const value = text === 'true' || text === 'false' ? text === 'true' : Number(text);
  if (!name || Number.isNaN(value)) throw new InvalidArgumentError('Write NAME=NUMBER, NAME=true or NAME=false.');
  return { ...earlier, [name]: value };
}

const addFolder = (folder: string, earlier: readonly string[] = []): string[] => [...earlier, folder];

export function takeShaders(command: Command): Command {
  return command
    .argument('<files...>', "one pipeline's shaders, in any order; file:entry picks an entry point")
    .option('-D, --define <name[=value]>', 'define a macro; may be repeated', addDefine)
    .option('-I, --include-path <dir>', 'look for included files there too; may be repeated', addFolder)
    .addOption(
      new Option('--language <name>', 'the language of all but .spv files').choices(Object.keys(LANGUAGE_TRAITS)),
    )
    .option('--target-env <name>', 'what to compile for, such as vulkan1.3 or spv1.4')
    .option('--constant <name=value>', 'set a specialization constant, by name or by id; may be repeated', addConstant)
    .option('--no-cache', 'compile afresh')
    .option('--json', 'print JSON');
}

export function targetOption(): Option {
  return new Option('--target <api>', 'the API whose rules apply').choices(TARGET_NAMES).makeOptionMandatory();
}

/** Also brings in the compilers, if any of the files needs one. */
export async function shaderOptionsOf(
  files: readonly string[],
  { define, constant, includePath, language, targetEnv, cache }: ShaderFlags,
): Promise<ShaderOptions> {
  const options = {
    defines: define,
    constants: constant,
    includePaths: includePath,
    targetEnvironment: targetEnv,
    language,
    cache,
  };
  const shaders = files.map((file) => withSettings(shaderFileOf(file), options));
  if (shaders.some(({ file, language = languageOf(file) }) => !['spirv', 'wgsl', 'msl'].includes(language)))
    await ensureSetUp(['shaderc', 'spirv-tools']);
  return options;
}

const UNREADABLE = new Set(['syntax', 'unsupported-extension', 'malformed-module', 'compile-failed', 'no-entry-point']);

/** A shader that could not be read got no verdict on its interface. */
export function exitCodeOf(ok: boolean, diagnostics: readonly Diagnostic[]): number {
  if (ok) return EXIT.ok;
  return diagnostics.some(({ code }) => UNREADABLE.has(code)) ? EXIT.unable : EXIT.fault;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
