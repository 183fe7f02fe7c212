// The stand-in's MSL compiler: reads and checks a source, turns it into C++ and has that compiled.

import { groupBy } from '../../../src/base/collections.js';
import { Unsupported } from '../../../src/base/errors.js';
import { type Analysis, analyse } from '../../../src/dialects/msl/analyse.js';
import { readMsl } from '../../../src/dialects/msl/read.js';
import { type Diagnostic, isError, summarize } from '../../../src/interface/diagnostic.js';
import type { ShaderModule } from '../../../src/interface/module.js';
import { ShaderError } from '../../../src/interface/shader-error.js';
import { positionOf } from '../../../src/interface/source.js';
import { Rejected } from '../../../src/job/runner.js';
import { checkModule, checkPipeline } from '../../../src/targets/check.js';
import { writeCallers } from './caller.js';
import { checkConstantsSet, functionConstants } from './constants.js';
import { gapIn } from './gaps.js';
import type { Answer, Host, NamedFunction, Question } from './host.js';
import { USER_PREFIX } from './spelling.js';
import type { Toolchain } from './toolchain.js';
import { SOURCE_NAME, translate } from './translate.js';

const MOST_ERRORS = 10;

function refuseErrors(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter(isError);
  if (errors.length > 0) throw new Rejected(errors.slice(0, MOST_ERRORS).map(summarize).join('\n'));
}

/** An error inside our headers is put at the line of the shader that led to it. */
function explain(output: string, { unit }: Analysis): Error {
  const errors: { line: number; text: string }[] = [];
  let line = 0;
  for (const row of output.split('\n')) {
    const [, file, number, rest = ''] = /^(.*?):(\d+):(?:\d+:)?(.*)$/.exec(row) ?? [];
    if (file === SOURCE_NAME) line = Number(number);
    const text = /^ (?:fatal )?error: (.*)/.exec(rest)?.[1]?.replaceAll(USER_PREFIX, '');
    if (text === undefined) continue;
    if (file === 'caller' && errors.length === 0)
      return new Unsupported(`the Metal stand-in cannot call an entry point: ${text}`);
    if (line > 0 && file !== 'caller') errors.push({ line, text: text.replaceAll('__msl::', '') });
  }
  const [first] = errors;
  if (!first) return new Error(`the C++ compiler failed on a shader: ${output.trim().slice(0, 1000)}`);
  const templates = groupBy(
    unit.tokens.filter((_, index) => unit.tokens[index + 1]?.text === '<'),
    (token) => positionOf(token).line,
  );
  const gaps = errors.flatMap(({ line, text }) => {
    const name = gapIn(text, templates.get(line)?.map((token) => token.text) ?? []);
    return name ? [{ line, name }] : [];
  });
  const own = gaps.find((gap) => gap.line === first.line);
  if (own) return new Unsupported(`the Metal stand-in's library has no \`${own.name}\` (line ${own.line})`);
  // From the first gap on, the errors may be ours alone, and must not satisfy a `rejected`.
  const end = errors.findIndex((error) => error.line === gaps[0]?.line);
  return new Rejected(
    errors
      .slice(0, end < 0 ? undefined : end)
      .slice(0, MOST_ERRORS)
      .map((error) => `${SOURCE_NAME}:${error.line}: error: ${error.text}`)
      .join('\n'),
  );
}

/** One source, for as long as a job lasts. Each method throws `Rejected` or `Unsupported`. */
class Source {
  readonly module: ShaderModule;
  readonly #analysis: Analysis;
  readonly #compile: (code: string) => Uint8Array;
  readonly #callers: ReturnType<typeof writeCallers>;
  readonly #compiled = new Map<string, Uint8Array>();

  constructor(text: string, toolchain: Toolchain, cached: boolean) {
    this.#analysis = analyse({ file: SOURCE_NAME, text });
    this.module = readMsl(this.#analysis.unit.source);
    // A C++ compiler would take `color(0)` on a struct, or two members with one name.
    refuseErrors(checkModule(this.module, 'metal'));
    this.#callers = writeCallers(this.#analysis);
    this.#compile = (code) => {
      const result = toolchain.compile(code + this.#callers.code, cached);
      if ('errors' in result) throw explain(result.errors, this.#analysis);
      return result.module;
    };
  }

  /** The module that has these function constants, which is checked to hold `name` if that is given. */
  specialize(name: string | null, lines: string): Uint8Array {
    const constants = functionConstants(this.#analysis, lines);
    if (name !== null) {
      const entry = this.#analysis.entries.find(({ entryPoint }) => entryPoint.name === name);
      if (!entry) throw new Rejected(`Function ${name} was not found in the library`);
      const unsupported = this.#callers.unsupported.get(name);
      if (unsupported) throw unsupported;
      checkConstantsSet(this.#analysis, constants, entry.syntax);
    }
    const key = constants.map(({ value }) => value).join();
    const module = this.#compiled.get(key) ?? this.#compile(translate(this.#analysis.unit, constants));
    this.#compiled.set(key, module);
    return module;
  }
}

/** Answers one job's questions. Throws only on a bug of ours. */
export function createHost(toolchain: Toolchain, cached: boolean): Host {
  const sources = new Map<string, Source>();
  function sourceOf(text: string): Source {
    const source = sources.get(text) ?? new Source(text, toolchain, cached);
    sources.set(text, source);
    return source;
  }

  function link(functions: readonly NamedFunction[]): void {
    const stages = functions.flatMap(([text, name]) => {
      const { module } = sourceOf(text);
      return module.entryPoints.filter((each) => each.name === name).map((entryPoint) => ({ module, entryPoint }));
    });
    refuseErrors(checkPipeline(stages, 'metal'));
  }

  return (question: Question): Answer => {
    try {
      if (question.kind === 'link') {
        link(question.functions);
        return { kind: 'accepted' };
      }
      const module = sourceOf(question.text).specialize(question.name, question.constants);
      return { kind: 'accepted', module: question.name === null ? undefined : module };
    } catch (error) {
      if (error instanceof Unsupported) return { kind: 'unsupported', reason: error.message };
      if (error instanceof Rejected) return { kind: 'rejected', reason: error.message };
      if (!(error instanceof ShaderError)) throw error;
      const place = error.span ? `:${positionOf(error.span).line}` : '';
      return { kind: 'rejected', reason: `${SOURCE_NAME}${place}: error: ${error.reason}` };
    }
  };
}
