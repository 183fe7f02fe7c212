// The files with which someone else can repeat a finding: the compiler's inputs, its command lines and its outputs.
import { basename, dirname, isAbsolute } from 'node:path';
import { stringify } from 'yaml';
import { messageOf } from '../../base/errors.js';
import { WITH_INCLUDES } from '../../compilers/command.js';
import type { Compilers } from '../../compilers/compilers.js';
import { copiesOf } from '../../compilers/copies.js';
import { sourceTextOf, unitOf } from '../../compilers/includes.js';
import { extensionFor, STAGE_EXTENSIONS } from '../../compilers/language.js';
import type { CompilerUnderTest } from '../../compilers/under-test.js';
import { wordsOf } from '../../compilers/words.js';
import type { Code } from '../../interface/module.js';
import type { Compilation } from './compilations.js';

export type NamedFile = readonly [name: string, content: string | Uint8Array];

/** The name of the compiler that prints the outputs in the folder. */
export const STORED_COMPILER = 'stored';

/** SPIR-V is written both as it is and as assembly. */
export async function codeFiles(name: string, code: Code | Uint8Array, compilers: Compilers): Promise<NamedFile[]> {
  if (typeof code === 'string') return [[name, code]];
  const bytes = new Uint8Array(code.buffer, code.byteOffset, code.byteLength);
  if (!name.endsWith('.spv')) return [[name, bytes]];
  const assembly = await compilers.disassemble(wordsOf(bytes)).catch((error: unknown) => `; ${messageOf(error)}\n`);
  return [
    [name, bytes],
    [`${name}asm`, assembly],
  ];
}

const folderOf = ({ input }: Compilation): string => `input/${input.stage}`;
const inputNameOf = ({ translation, input }: Compilation): string =>
  `input.${extensionFor(translation.from, input.stage)}`;

/** `stage` may be a placeholder, so GLSL too has one extension for all stages. */
function outputNameOf({ translation: { to } }: Compilation, stage: string): string {
  return `output/${stage}.${to === 'glsl' ? to : extensionFor(to, 'vertex')}`;
}

export async function filesOfCompilation(compilation: Compilation, compilers: Compilers): Promise<NamedFile[]> {
  const { translation, input, output } = compilation;
  const inputs = WITH_INCLUDES.includes(translation.from)
    ? copiesOf(unitOf(input), inputNameOf(compilation))
    : await codeFiles(inputNameOf(compilation), input.content ?? sourceTextOf(input), compilers);
  const outputName = outputNameOf(compilation, STAGE_EXTENSIONS[input.stage]);
  return [
    ...inputs.map(([name, content]): NamedFile => [`${folderOf(compilation)}/${name}`, content]),
    ...(output === undefined ? [] : await codeFiles(outputName, output, compilers)),
  ];
}

/** Stands for the finding's folder, which may be moved. No argument can hold this character. */
const HERE = '\0';

function quoted(word: string): string {
  const quote = (part: string): string => (/^[\w./:=@+,-]*$/.test(part) ? part : `'${part.replaceAll("'", "'\\''")}'`);
  return word.split(HERE).map(quote).join('"$here"') || "''";
}

/** For a POSIX shell in which `$here` is the finding's folder. The output goes beside the input. */
export function shellLineOf(compilation: Compilation): string | undefined {
  const { translation, input } = compilation;
  const own = `${HERE}/${folderOf(compilation)}`;
  const names = { input: inputNameOf(compilation), output: `output.${extensionFor(translation.to, input.stage)}` };
  const folder = translation.commandLine?.(input, names).folder;
  const files = folder ? { input: `${own}/${names.input}`, output: `${own}/${names.output}` } : names;
  const line = translation.commandLine?.(input, files);
  if (!line) return undefined;
  const [program = '', ...args] = line.words;
  const words = [...(/\.[cm]?js$/.test(program) ? ['node'] : []), program, ...args].map(quoted);
  // A built-in compiler may lie elsewhere on the reader's machine.
  if (!folder && isAbsolute(program) && words[0] !== 'node') {
    words[0] = `PATH=${quoted(dirname(program))}:"$PATH" ${quoted(basename(program))}`;
  }
  if (line.readsStandardInput) words.push('<', quoted(files.input));
  if (line.writesStandardOutput) words.push('>', quoted(files.output));
  return `cd ${quoted(folder ?? own)} && ${words.join(' ')}`;
}

export function scriptOf(lines: readonly string[]): string {
  const calls = lines.map((line) => `(${line}) || failed=1`);
  return ['#!/bin/sh', 'here=$(cd "$(dirname "$0")" && pwd) failed=0', ...calls, 'exit $failed', ''].join('\n');
}

const PRINT = 'process.stdout.write(require("fs").readFileSync(process.argv[1]))';

/** Whether the compiler wrote every stage, so that the outputs can stand for it. */
export function isStored(compilations: readonly Compilation[]): boolean {
  return compilations.length > 0 && compilations.every(({ output }) => output !== undefined);
}

/** Defines the compiler, if it is not built in, and one that stands for it where it is not installed. */
export function configurationOf(compiler: CompilerUnderTest, compilations: readonly Compilation[]): string | undefined {
  const compilers: Record<string, unknown> = {};
  const [first] = compilations;
  if (first && isStored(compilations)) {
    const { from, to, flipsY, numbering, needsFixedConstants, numbersRanges } = first.translation;
    compilers[STORED_COMPILER] = {
      command: ['node', '-e', PRINT, outputNameOf(first, '{stage}'), '{defines}', '{includes}'],
      ...{ from, to, flipsY, numbering, needsFixedConstants, shaderModel: numbersRanges ? '5.1' : undefined },
    };
  }
  if (compiler.definition) compilers[compiler.name] = compiler.definition();
  return Object.keys(compilers).length > 0 ? stringify({ compilers }, { lineWidth: 0 }) : undefined;
}
