// A compiler that a scene or a sweep puts between a source and the backend, in place of interstage's own translation.
import { readFileSync } from 'node:fs';
import { BACKEND_TRAITS } from '../backends/backends.js';
import { packagePath } from '../base/files.js';
import { traitsOf } from '../dialects/dialects.js';
import type { Code, Stage } from '../interface/module.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import type { Compilers } from './compilers.js';
import { LANGUAGE_TRAITS } from './language.js';
import type { Language, ShaderSource } from './source.js';

/** One entry point, in the language that the compiler reads. */
export interface CompilerInput extends ShaderSource {
  readonly stage: Stage;
  readonly entryPoint: string;
}

/** A run of a compiler's program, as a user could type it. */
export interface CommandLine {
  /** The program, and then its arguments. */
  readonly words: readonly string[];
  /** Whether the input and the output are its standard streams, and so are not among the words. */
  readonly readsStandardInput?: boolean;
  readonly writesStandardOutput?: boolean;
  /** Where it must run. Default: in the folder of the input. */
  readonly folder?: string;
}

export interface CommandFiles {
  readonly input: string;
  readonly output: string;
}

export interface Translation {
  /** Whatever compiles to SPIR-V can go to one that reads `spirv`. */
  readonly from: Language;
  readonly to: Language;
  /** It negates the Y of the position. */
  readonly flipsY?: boolean;
  /** Its resources keep the source's numbers, or their order within each kind. Default: that is found out from the output. */
  readonly numbering?: 'kept' | 'ordered';
  /** A name such as `t3` counts the ranges of registers, as in shader model 5.1, and so tells no register. */
  readonly numbersRanges?: boolean;
  /** It takes no pipeline constants, so their values are built into its input. */
  readonly needsFixedConstants?: boolean;
  /** The translation for this input, where inputs differ in what they need. */
  variantFor?(unit: CompilerInput): Translation;
  /** What its users do to an input before they can give it to the compiler. `run` is given the result. */
  inputFor?(unit: CompilerInput, compilers: Compilers): Promise<CompilerInput>;
  /** Does what `run` does, with these files. */
  commandLine?(unit: CompilerInput, files: CommandFiles): CommandLine;
  /** Its output was made earlier, so it cannot be given another input. */
  readonly isFinished?: boolean;
  /** A refusal is a `compile-failed` ShaderError, and a crash or a hang a `CompilerCrash`. */
  run(unit: CompilerInput, compilers: Compilers): Promise<Code>;
}

export interface CompilerUnderTest {
  readonly name: string;
  /** The stages that it takes. Default: all. */
  readonly stages?: readonly Stage[];
  /** The words in which it says that it lacks a feature, where they are not the usual ones. */
  readonly unsupported?: RegExp;
  /** False for one that reads HLSL and knows no `[[vk::...]]` attribute. */
  readonly vulkanAttributes?: boolean;
  translationFor(backend: Backend): Translation;
  /** For a configured one: its entry in a configuration file, such that the file may lie in any folder. */
  definition?(): Readonly<Record<string, unknown>>;
  /** Throws if the compiler cannot be used at all. */
  version(): Promise<string>;
}

export function canRead(from: Language, language: Language): boolean {
  if (from === language || (from === 'slang' && language === 'hlsl')) return true;
  return ['spirv', 'spirv-assembly'].includes(from) && LANGUAGE_TRAITS[language].dialect === 'spirv';
}

/** The backends whose own language the compiler writes; if it writes none, the home of what its output compiles to. */
export function backendsFor(compiler: CompilerUnderTest): Backend[] {
  const outputOn = (backend: Backend): Language => compiler.translationFor(backend).to;
  const native = BACKENDS.filter((backend) => outputOn(backend) === BACKEND_TRAITS[backend].dialect);
  return native.length > 0
    ? native
    : BACKENDS.filter((each) => traitsOf(LANGUAGE_TRAITS[outputOn(each)]).home === each);
}

/** With no compiler under test, every stage is taken. */
export function takes(compiler: CompilerUnderTest | undefined, stage: Stage): boolean {
  return compiler?.stages?.includes(stage) ?? true;
}

/** With no compiler under test, our own. */
export async function versionOf(compiler: CompilerUnderTest | undefined): Promise<string> {
  return compiler?.version() ?? JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
}

/** The same compiler, with `run` in the place of each translation's own. */
export function withRun(
  compiler: CompilerUnderTest,
  run: (translation: Translation, unit: CompilerInput, compilers: Compilers) => Promise<Code>,
): CompilerUnderTest {
  const wrap = (translation: Translation): Translation => ({
    ...translation,
    variantFor: (unit) => wrap(translation.variantFor?.(unit) ?? translation),
    run: (unit, compilers) => run(translation, unit, compilers),
  });
  return { ...compiler, translationFor: (backend) => wrap(compiler.translationFor(backend)) };
}

/** The name that stands for no compiler under test. */
export const DEFAULT_COMPILER = 'interstage';

export const BUILT_IN_COMPILERS = ['naga', 'spirv-cross', 'glslang', 'slang', 'tint', 'vkd3d', 'dxc'] as const;
