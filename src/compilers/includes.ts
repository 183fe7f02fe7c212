// The files that a source may pull in, read before the compiler runs: they are part of the cache's key.
import { statSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { required } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import { ShaderError } from '../interface/shader-error.js';
import type { SourceText } from '../interface/source.js';
import { IncludeBudget, MAX_INCLUDED_FILES } from './include-limits.js';
import type { ShaderSource } from './source.js';

export interface IncludedFile {
  /** Absolute. */
  readonly path: string;
  readonly text: string;
  /** From each name that it includes to that file's index. A file that does not exist has no entry. */
  readonly includes: Map<string, number>;
  /** The macro of its include guard, if nothing undefines it. Including the file again then adds nothing. */
  guard?: string;
}

export interface Unit extends Pick<ShaderSource, 'includePaths'> {
  /** The source itself, then all that it may include, whichever way its conditionals go. */
  readonly files: readonly IncludedFile[];
  /** False if a macro names an included file, which we then cannot know. */
  readonly complete: boolean;
  /** The names that led to no file. */
  readonly missing: ReadonlySet<string>;
}

/** Comments become spaces, so that every offset stays. */
export function withoutComments(text: string): string {
  return text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*(?:(?<=\\)\r?\n.*)*|\/\*[\s\S]*?(?:\*\/|$)/g, (match) =>
    match.startsWith('"') ? match : ' '.repeat(match.length),
  );
}

/** Group 1 is a quoted name and group 2 a bracketed one; with neither, a macro gives the name. */
export const INCLUDE = /^[ \t]*#[ \t]*(?:include|import)\b(?:[ \t]|\\\r?\n)*(?:"([^"\r\n]*)"|<([^>\r\n]*)>)?/gm;
/** Group 1 is the directive's name less its ending: `if`, `el` or `endif`. */
const CONDITIONAL = /^[ \t]*#[ \t]*(if|el(?=se|if)|endif)/gm;
export const PRAGMA_ONCE = /^[ \t]*#[ \t]*pragma[ \t]+once\b/m;
const GUARD =
  /^\s*(?:#[ \t]*pragma[ \t]+once\s+)?#[ \t]*(?:ifndef[ \t]+(\w+)|if[ \t]*![ \t]*defined[ \t(]+(\w+)[ \t)]*)\s*#[ \t]*define[ \t]+(\w+)/;
const UNDEFINE = /#[ \t]*undef[ \t]+(\w+)|pop_macro[ \t("\\]+(\w+)/g;
const SLANG_IMPORT = /\b(?:import|__import|__include|implementing)\s+(?:"([^"\r\n]*)"|([\w.]+))\s*;/g;

function importedNames(code: string): string[] {
  return Array.from(code.matchAll(SLANG_IMPORT)).flatMap(([, quoted, dotted = '']) => {
    const name = quoted ?? dotted.replaceAll('.', '/');
    return [name, `${name}.slang`, `${name.replaceAll('_', '-')}.slang`, `${name}.slang-module`];
  });
}

/** The macro of an `#ifndef` and `#define` whose `#endif` ends the file, with no `#else`. */
function guardOf(code: string): string | undefined {
  const [, undefinedName, negatedName, defined] = GUARD.exec(code) ?? [];
  if (!defined || defined !== (undefinedName ?? negatedName)) return undefined;
  let depth = 0;
  for (const { 0: directive, 1: kind, index } of code.matchAll(CONDITIONAL)) {
    if (kind === 'if') depth++;
    else if (depth === 1) return kind === 'endif' && !code.slice(index + directive.length).trim() ? defined : undefined;
    else if (kind === 'endif') depth--;
  }
  return undefined;
}

function markGuards(files: readonly IncludedFile[]): void {
  const undefinedNames = new Set(
    files.flatMap(({ text }) => Array.from(text.matchAll(UNDEFINE), ([, name, popped]) => name ?? popped)),
  );
  for (const file of files) {
    const guard = guardOf(withoutComments(file.text));
    if (!undefinedNames.has(guard)) file.guard = guard;
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

type UnitOptions = Pick<ShaderSource, 'virtualFiles' | 'includePaths'> & { readonly imports?: boolean };

/** A quoted name is sought beside the file that includes it; then either kind beside the source and in `includePaths`. */
export function gatherUnit(source: SourceText, options: UnitOptions = {}): Unit {
  const { imports = false, virtualFiles, includePaths = [] } = options;
  const root = resolve(source.file);
  const files: IncludedFile[] = [{ path: root, text: source.text, includes: new Map() }];
  const indices = new Map([[root, 0]]);
  const missing = new Set<string>();
  let [complete, size] = [true, source.text.length];

  function follow(from: IncludedFile, name: string, folders: readonly string[]): void {
    const paths = folders.map((folder) => resolve(folder, name));
    const path = paths.find((each) => virtualFiles?.has(each)) ?? paths.find(isFile);
    if (!path) {
      missing.add(name);
      return;
    }
    if (!indices.has(path)) {
      const text = virtualFiles?.get(path) ?? decodeText(readBytes(path, MAX_SHADER_BYTES));
      size += text.length;
      if (size > MAX_SHADER_BYTES) throw tooLarge(source.file);
      if (files.length > MAX_INCLUDED_FILES) {
        throw new ShaderError(
          'too-large',
          `it includes more than the limit of ${MAX_INCLUDED_FILES} files`,
          source.file,
        );
      }
      indices.set(path, files.push({ path, text, includes: new Map() }) - 1);
    }
    from.includes.set(name, indices.get(path) ?? 0);
  }

  for (const file of files) {
    if (!/include|import|implementing/.test(file.text)) continue;
    const code = withoutComments(file.text);
    const folders = [dirname(file.path), dirname(root), ...includePaths];
    for (const [, quoted, bracketed] of code.matchAll(INCLUDE)) {
      if (quoted !== undefined) follow(file, quoted, folders);
      else if (bracketed !== undefined) follow(file, bracketed, folders.slice(1));
      else complete = false;
    }
    if (imports) for (const name of importedNames(code)) follow(file, name, folders);
  }
  if (files.length > 1 && complete) markGuards(files);
  return { files, complete, missing, includePaths };
}

/** The includes and conditionals of a file's code, in order. */
export function directivesOf(code: string): RegExpExecArray[] {
  return [...code.matchAll(INCLUDE), ...code.matchAll(CONDITIONAL)].sort((a, b) => a.index - b.index);
}

export const isInclude = ([directive]: RegExpExecArray): boolean => /include|import/.test(directive);

function unconditionalIncludes({ text, includes, guard }: IncludedFile): number[] {
  let depth = guard ? -1 : 0;
  return directivesOf(withoutComments(text)).flatMap((directive) => {
    const [, word, bracketed = ''] = directive;
    if (isInclude(directive)) return depth === 0 ? (includes.get(word ?? bracketed) ?? []) : [];
    if (word !== 'el') depth += word === 'if' ? 1 : -1;
    return [];
  });
}

/**
 * For a compiler that reads the files by itself, so that we cannot count as it goes. Throws if the includes that stand
 * under no conditional are already past a limit. glslang, unlike Slang, ignores `#pragma once`.
 */
export function checkIncludes({ files }: Unit, file: string, { pragmaOnce }: { readonly pragmaOnce: boolean }): void {
  if (files.every(({ includes }) => includes.size === 0)) return;
  const budget = new IncludeBudget();
  const headers = files.map((each) => ({
    size: each.text.length,
    isOnce: each.guard !== undefined || (pragmaOnce && PRAGMA_ONCE.test(each.text)),
    targets: unconditionalIncludes(each),
  }));
  function visit(index: number, depth: number): void {
    const { size, isOnce, targets } = required(headers[index], 'a header');
    if (isOnce && budget.has(index)) return;
    const pastLimit = budget.spend(index, size, depth);
    if (pastLimit) throw new ShaderError('too-large', pastLimit, file);
    for (const target of targets) visit(target, depth + 1);
  }
  visit(0, 0);
}

export function sourceTextOf({ file, content }: ShaderSource): string {
  return typeof content === 'string' ? content : decodeText(content ?? readBytes(file, MAX_SHADER_BYTES));
}

export function unitOf(source: ShaderSource): Unit {
  return gatherUnit(
    { file: source.file, text: sourceTextOf(source) },
    { ...source, imports: source.language === 'slang' },
  );
}

/** The text of the source and of all that it may include, less comments. */
export function codeIn(source: ShaderSource): string {
  return unitOf(source)
    .files.map(({ text }) => withoutComments(text))
    .join('\n');
}

/** Each name by which a compiler's message may mention the shader or a file that it includes. */
export function filesNamedBy(source: ShaderSource): string[] {
  const { file } = source;
  try {
    const { files, missing } = unitOf(source);
    return [file, ...missing, ...files.flatMap(({ path, includes }) => [path, basename(path), ...includes.keys()])];
  } catch {
    return [file];
  }
}

export function tooLarge(file: string): ShaderError {
  return new ShaderError('too-large', `with what it includes, it is past the limit of ${MAX_SHADER_BYTES} bytes`, file);
}

/** The same wherever the files are, so that a moved checkout keeps its cache. */
export function contentOf({ files }: Unit): unknown {
  const folder = dirname(files[0]?.path ?? '');
  return files.map(({ path, text, includes }, index) => [index > 0 && relative(folder, path), text, [...includes]]);
}
