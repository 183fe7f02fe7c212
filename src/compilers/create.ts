import { resolve } from 'node:path';
import { UserError } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import { isSpirv } from '../dialects/dialects.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import type { SourceText, Span } from '../interface/source.js';
import { type Cache, createCache, noCache } from './cache.js';
import type { Compiled, Compilers } from './compilers.js';
import { compileHlsl } from './hlsl.js';
import { tooLarge } from './includes.js';
import { languageOf } from './language.js';
import { compileGlsl } from './shaderc.js';
import { compileSlang } from './slang.js';
import type { Language, ShaderSource } from './source.js';
import { assemble, disassemble, link, optimize, validate } from './spirv-tools.js';
import { environmentOfAssembly } from './target-environment.js';
import { CompilerError, CompilerFailure } from './tool.js';
import { spirvCross, spirvToWgsl, wgslToSpirv } from './translators.js';
import { wordsOf } from './words.js';

function lineSpan(source: SourceText, line: number): Span | undefined {
  const match = Array.from(source.text.matchAll(/.*(?:\r\n?|\n|$)/g))[line - 1];
  return (
    match && { source, start: match.index + match[0].search(/\S|$/), end: match.index + match[0].trimEnd().length }
  );
}

/** Points at the line of the first error, in the forms of glslang, Slang and `spirv-as`, if it is in this source. */
function explain(message: string, source: SourceText): ShaderError {
  const words = message.replaceAll(resolve(source.file), () => source.file);
  const first = words.split('\n').find((line) => /\berror\b/.test(line)) ?? '';
  const rest = first.startsWith(source.file) ? first.slice(source.file.length) : '';
  const place = /^[:(](\d+)\)?: /.exec(rest);
  const line = place?.[1] ?? /^error: (\d+): \d+: /.exec(first)?.[1];
  const span = line === undefined ? undefined : lineSpan(source, Number(line));
  // A ShaderError starts with its place, which need not stand twice.
  const repeated = span && place ? `${source.file}${place[0]}` : `${source.file}: `;
  const reason = words.startsWith(repeated) ? words.slice(repeated.length) : words;
  const [start = '', ...others] = reason.split(`${source.file}:`);
  const renumbered = others.map((other) => other.replace(/^\d+/, (own) => `${source.lines?.[Number(own) - 1] ?? own}`));
  return new ShaderError('compile-failed', [start, ...renumbered].join(`${source.file}:`), span ?? source.file);
}

/** Turns a compiler's refusal into an error about this shader. */
async function about<T>(subject: string | SourceText, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CompilerError)) throw error;
    if (error instanceof CompilerFailure) {
      throw new CompilerCrash('compile-failed', error.message, typeof subject === 'string' ? subject : subject.file);
    }
    throw typeof subject === 'string'
      ? new ShaderError('compile-failed', error.message, subject)
      : explain(error.message, subject);
  }
}

function contentOf({ file, content }: ShaderSource): string | Uint8Array {
  if (content && content.length > MAX_SHADER_BYTES) throw tooLarge(file);
  return content ?? readBytes(file, MAX_SHADER_BYTES);
}

function textOf(source: ShaderSource): SourceText {
  for (const [name, value] of Object.entries(source.defines ?? {})) {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new UserError(`${source.file}: the define "${name}" is not an identifier`);
    if (/[\r\n\0]|\\$/.test(value)) throw new UserError(`${source.file}: the define ${name} must be one line`);
  }
  const content = contentOf(source);
  const text = decodeText(typeof content === 'string' ? Buffer.from(content) : content);
  const { file, firstLine } = source;
  return firstLine ? { file, text, lines: text.split('\n').map((_, index) => firstLine + index) } : { file, text };
}

function readBinary(source: ShaderSource): Compiled {
  try {
    return { language: 'spirv', dialect: 'spirv', code: wordsOf(Buffer.from(contentOf(source))) };
  } catch (error) {
    throw error instanceof CompilerError ? new ShaderError('malformed-module', error.message, source.file) : error;
  }
}

async function compileText(
  cache: Cache,
  source: ShaderSource,
  language: Exclude<Language, 'spirv'>,
  text: SourceText,
): Promise<Compiled[]> {
  switch (language) {
    case 'glsl':
      return compileGlsl(cache, source, text);
    case 'hlsl':
      return compileHlsl(cache, source, text);
    case 'slang':
      return compileSlang(cache, source, text, 'spirv');
    case 'spirv-assembly': {
      const code = await assemble(cache, text.text, source.targetEnvironment ?? environmentOfAssembly(text.text));
      return [{ language, dialect: 'spirv', code, source: text }];
    }
    default: {
      const { selfContainedMsl, selfContainedWgsl } = await import('./self-contained.js');
      const whole = { wgsl: selfContainedWgsl, msl: selfContainedMsl }[language](
        text,
        source.defines ?? {},
        source.includePaths,
      );
      return [{ language, dialect: language, code: whole.text, source: whole }];
    }
  }
}

async function compileOnly(cache: Cache, source: ShaderSource): Promise<Compiled[]> {
  const language = source.language ?? languageOf(source.file);
  if (language === 'spirv') return [readBinary(source)];
  const text = textOf(source);
  return about(text, () => compileText(cache, source, language, text));
}

async function compile(cache: Cache, source: ShaderSource): Promise<Compiled[]> {
  const { file, optimizerPasses: passes = [] } = source;
  const modules = await compileOnly(cache, source);
  if (passes.length === 0) return modules;
  return Promise.all(
    modules.map(async (module) => {
      if (!isSpirv(module)) throw new UserError(`${file}: optimizer passes apply only to SPIR-V`);
      return { ...module, code: await about(file, () => optimize(cache, module.code, passes)) };
    }),
  );
}

/** Cheap: nothing is looked for, loaded or started until a call needs it. */
export function createCompilers(options: { readonly cache: boolean | 'memory' }): Compilers {
  const cache = options.cache ? createCache(options.cache !== 'memory') : noCache;
  return {
    compile: (source) => compile(cache, source),
    async translateSlang(source, to) {
      const text = textOf(source);
      return about(text, () => compileSlang(cache, source, text, to));
    },
    spirvToWgsl: (words, file) => about(file, () => spirvToWgsl(cache, words)),
    wgslToSpirv: (text, file) => about(file, () => wgslToSpirv(cache, text)),
    spirvCross: (words, crossOptions, file) => about(file, () => spirvCross(cache, words, crossOptions)),
    optimize: (words, flags, file) => about(file, () => optimize(cache, words, flags)),
    link: (modules, file) => about(file, () => link(modules)),
    validate: (words, environment = 'vulkan1.3') => about('SPIR-V module', () => validate(cache, words, environment)),
    disassemble: (words) => about('SPIR-V module', () => disassemble(words)),
  };
}
