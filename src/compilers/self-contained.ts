// Metal and Dawn are given one string, so includes and defines go into the text first. Text that has neither is
// returned as it came.
import { basename } from 'node:path';
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import { backslashHint } from '../base/files.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import { ShaderError } from '../interface/shader-error.js';
import { positionOf, type SourceText } from '../interface/source.js';
import { IncludeBudget } from './include-limits.js';
import {
  directivesOf,
  gatherUnit,
  type IncludedFile,
  isInclude,
  PRAGMA_ONCE,
  tooLarge,
  withoutComments,
} from './includes.js';

type Defines = Readonly<Record<string, string>>;

const LINE_BREAK = /\r\n?|\n/;
const DEFINE = /#[ \t]*define[ \t]+(\w+)/g;
const SYSTEM_HEADER = /^(metal_|simd\/|TargetConditionals\.h$)/;

/** WGSL has no preprocessor: each define that the text names becomes a `const`, at the end so that no line moves. */
export function selfContainedWgsl(source: SourceText, defines: Defines): SourceText {
  const used = Object.entries(defines).filter(([name]) => new RegExp(`\\b${name}\\b`).test(source.text));
  const constants = used.map(([name, value]) => `\nconst ${name} = ${value || 'true'};`);
  return used.length === 0 ? source : { file: source.file, text: `${source.text}${constants.join('')}\n` };
}

/** A file, read once however often it is pasted. */
interface Header {
  readonly file: IncludedFile;
  /** Less its `#pragma once`. */
  readonly text: string;
  readonly hasPragmaOnce: boolean;
  readonly hasConditional: boolean;
  /** Its own guard is the only thing that can leave its text out, and then only because it was included before. */
  readonly isGuarded: boolean;
  /** Its includes and conditionals, in order. */
  readonly directives: readonly RegExpExecArray[];
}

function headersOf(files: readonly IncludedFile[], defines: Defines): Header[] {
  const defined = files.flatMap(({ text }) =>
    files.length > 1 ? Array.from(text.matchAll(DEFINE), ([, name]) => name) : [],
  );
  const definitions = groupBy([...defined, ...Object.keys(defines)], (name) => name);
  return files.map((file, index) => {
    const code = withoutComments(file.text);
    const pragma = PRAGMA_ONCE.exec(code);
    const directives = directivesOf(code);
    const [start, end] = pragma && index > 0 ? [pragma.index, pragma.index + pragma[0].length] : [0, 0];
    return {
      file,
      text: file.text.slice(0, start) + ' '.repeat(end - start) + file.text.slice(end),
      hasPragmaOnce: pragma !== null,
      hasConditional: !directives.every(isInclude),
      isGuarded: file.guard !== undefined && definitions.get(file.guard)?.length === 1,
      directives,
    };
  });
}

/** The headers that are certain to have been included at a point of the text, whichever way its conditionals go. */
class Included {
  readonly #all = new Set<number>();
  /** Those that each open branch has added. */
  readonly #branches: number[][] = [];

  has(header: number): boolean {
    return this.#all.has(header);
  }

  add(header: number): void {
    this.#all.add(header);
    this.#branches.at(-1)?.push(header);
  }

  /** `kind` is `if`, `el` or `endif`. */
  follow(kind: string | undefined): void {
    if (kind !== 'if') for (const header of this.#branches.pop() ?? []) this.#all.delete(header);
    if (kind !== 'endif') this.#branches.push([]);
  }
}

/**
 * Pastes each local header in place of its `#include` and leaves every conditional to the compiler. A header with
 * `#pragma once` or an include guard is left out where it is certain to have been included before.
 */
export function selfContainedMsl(source: SourceText, defines: Defines, includePaths?: readonly string[]): SourceText {
  const headers = headersOf(gatherUnit(source, { includePaths }).files, defines);
  const [included, budget] = [new Included(), new IncludeBudget()];
  const pieces: string[] = [];
  const lines: number[] = [];
  const pasted: { start: number; end: number }[] = [];
  let size = 0;

  /** `text` starts a line and ends one. `line` is where in the source it comes from; `step` is 0 for pasted text. */
  function emit(text: string, line: number, step: 0 | 1): void {
    size += text.length;
    if (size > MAX_SHADER_BYTES) throw tooLarge(source.file);
    pieces.push(text);
    if (step === 0) pasted.push({ start: size - text.length, end: size });
    const count = text.split(LINE_BREAK).length - 1;
    for (let index = 0; index < count; index++) lines.push(line + index * step);
  }

  function paste(index: number, open: readonly number[], via?: number): void {
    const { file, text, hasPragmaOnce, hasConditional, isGuarded, directives } = required(headers[index], 'a header');
    const own = via === undefined ? source : { file: file.path, text: file.text };
    const once = via !== undefined && hasPragmaOnce;
    const lineAt = (start: number): number => via ?? positionOf({ source, start, end: start }).line;
    const copy = (start: number, end?: number): void =>
      emit(`${text.slice(start, end)}\n`, lineAt(start), via === undefined ? 1 : 0);

    if (once) emit(`#ifndef INTERSTAGE_ONCE_${index}\n#define INTERSTAGE_ONCE_${index}\n`, lineAt(0), 0);
    let copied = 0;
    for (const match of isGuarded ? directives.slice(1, -1) : directives) {
      if (!isInclude(match)) {
        included.follow(match[1]);
        continue;
      }
      const name = match[1] ?? match[2] ?? '';
      const place = { source: own, start: match.index + match[0].indexOf('#'), end: match.index + match[0].length };
      const target = file.includes.get(name);
      if (target === undefined) {
        // Under a conditional it may be meant for another compiler; if it is not, Metal will say so.
        if (match[1] === undefined || SYSTEM_HEADER.test(name) || hasConditional) continue;
        throw new ShaderError('compile-failed', `cannot find the included file "${name}"${backslashHint(name)}`, place);
      }
      copy(copied, place.start);
      copied = place.end;
      if (included.has(target)) continue;
      const again = target === index || open.includes(target);
      const header = required(headers[target], 'a header');
      if (again && (header.hasPragmaOnce || header.hasConditional)) continue;
      if (again) {
        throw new ShaderError('compile-failed', `the includes of ${basename(name)} never end`, place);
      }
      const pastLimit = budget.spend(target, header.text.length, open.length + 1);
      if (pastLimit) throw new ShaderError('too-large', pastLimit, source.file);
      paste(target, [...open, index], lineAt(place.start));
      if (header.hasPragmaOnce || header.isGuarded) included.add(target);
    }
    copy(copied);
    if (once) emit('#endif\n', lineAt(0), 0);
  }

  for (const [name, value] of Object.entries(defines)) emit(`#define ${name} ${value}\n`, 1, 0);
  paste(0, []);
  return pieces.length === 1 ? source : { file: source.file, text: pieces.join(''), lines, headers: pasted };
}
