// What the commands that take FILES have in common.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type ShaderOptions, shaderFileOf } from '../api/shaders.js';
import { languageOf } from '../compilers/language.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import type { Diagnostic } from '../interface/diagnostic.js';
import { TARGET_NAMES } from '../interface/module.js';
import { EXIT } from './exit.js';

export interface ShaderFlags {
  readonly define?: Readonly<Record<string, string>>;
  readonly constant?: Readonly<Record<string, number | boolean>>;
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

export function takeShaders(command: Command): Command {
  return command
    .argument('<files...>', "one pipeline's shaders, in any order; file:entry picks an entry point")
    .option('-D, --define <name[=value]>', 'define a macro; may be repeated', addDefine)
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
  { define, constant, cache }: ShaderFlags,
): Promise<ShaderOptions> {
  const languages = files.map((file) => languageOf(shaderFileOf(file).file));
  if (languages.some((language) => !['spirv', 'wgsl', 'msl'].includes(language)))
    await ensureSetUp(['shaderc', 'spirv-tools']);
  return { defines: define, constants: constant, cache };
}

const UNREADABLE = new Set(['syntax', 'malformed-module', 'compile-failed', 'no-entry-point']);

/** A shader that could not be read got no verdict on its interface. */
export function exitCodeOf(ok: boolean, diagnostics: readonly Diagnostic[]): number {
  if (ok) return EXIT.ok;
  return diagnostics.some(({ code }) => UNREADABLE.has(code)) ? EXIT.unable : EXIT.fault;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
