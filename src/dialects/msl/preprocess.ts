// Directives. `#include <...>` names Metal's library, which we know; local headers were pasted in before this.
import { ShaderError } from '../../interface/shader-error.js';
import type { SourceText } from '../../interface/source.js';
import { Cursor } from './cursor.js';
import { evaluate } from './expression.js';
import { Macros } from './macros.js';
import { predefinedFor, TARGET_CONDITIONALS } from './predefined.js';
import { spell, type Token, tokenize } from './tokens.js';

const PLATFORM_HEADER = /^[<"]TargetConditionals\.h[>"]$/;

const IGNORED = new Set(['', 'line', 'warning']);

interface Branch {
  readonly opener: Token;
  live: boolean;
  /** No later branch of this conditional can be live. */
  settled: boolean;
  afterElse: boolean;
}

function isTrue(line: Cursor, macros: Macros): boolean {
  const tokens: Token[] = [];
  while (!line.done) {
    const token = line.next('a condition');
    const answer = (value: boolean): number => tokens.push({ ...token, kind: 'number', text: value ? '1' : '0' });
    if (token.text === 'defined') {
      const bracketed = line.accept('(');
      answer(macros.has(line.identifier('the name of a macro').text));
      if (bracketed) line.expect(')');
    } else if (token.text.startsWith('__has_') && line.peek() === '(') {
      answer(/^<(metal_|simd\/|TargetConditionals\.h)/.test(spell(line.enclosed('('))));
    } else {
      tokens.push(token);
    }
  }
  const named = (cursor: Cursor): bigint => {
    cursor.at++;
    return 0n;
  };
  return evaluate(new Cursor(macros.expand(tokens), line.place), { named }) !== 0n;
}

/** Follows `#if` and its kin; false for any other directive. */
function branch(name: Token, line: Cursor, branches: Branch[], macros: Macros): boolean {
  const open = branches.at(-1);
  if (name.text === 'if' || name.text === 'ifdef' || name.text === 'ifndef') {
    const reached = open?.live ?? true;
    const holds = (): boolean =>
      name.text === 'if'
        ? isTrue(line, macros)
        : macros.has(line.identifier('the name of a macro').text) === (name.text === 'ifdef');
    const live = reached && holds();
    branches.push({ opener: name, live, settled: live || !reached, afterElse: false });
    return true;
  }
  if (name.text !== 'elif' && name.text !== 'else' && name.text !== 'endif') return false;
  if (!open) throw new ShaderError('syntax', `\`#${name.text}\` has no \`#if\``, name);
  if (name.text === 'endif') return branches.pop() === open;
  if (open.afterElse) throw new ShaderError('syntax', `\`#${name.text}\` follows \`#else\``, name);
  open.afterElse = name.text === 'else';
  open.live = !open.settled && (open.afterElse || isTrue(line, macros));
  open.settled ||= open.live;
  return true;
}

/** Acts on a directive that defines no macro and is no conditional. */
function directive(name: Token, line: Cursor): void {
  const fail = (reason: string): never => {
    throw new ShaderError('syntax', reason, name);
  };
  if (name.text === 'include' || name.text === 'import') {
    if (line.peek() !== '<' && !/^"(metal_|simd\/)/.test(line.peek()))
      fail(`cannot find the included file ${line.peek()}`);
  } else if (name.text === 'pragma') {
    if (line.peek() === 'pack') fail('cannot follow what `#pragma pack` does to layouts');
  } else if (name.text === 'error') {
    fail(`#${spell(line.tokens)}`);
  } else if (!IGNORED.has(name.text) && name.kind !== 'number') {
    fail(`unknown directive \`#${name.text}\``);
  }
}

/** The tokens that a compiler would see, less those of Metal's own headers. */
export function preprocess(source: SourceText): Token[] {
  const tokens = tokenize(source);
  const macros = new Macros(tokens.length);
  // The user's own definition stands, so that `-D TARGET_OS_IPHONE=1` chooses another platform.
  const predefine = (definitions: readonly Token[][]): void => {
    for (const definition of definitions) {
      const name = definition[0] as Token;
      if (!macros.has(name.text)) macros.define(new Cursor(definition, name));
    }
  };
  predefine(predefinedFor(tokens));
  const branches: Branch[] = [];
  const runs: Token[][] = [];
  // Text whose macros are still to be replaced: their arguments may have directives among them.
  let run: Token[] = [];
  let live = true;
  for (let at = 0; at < tokens.length; ) {
    const token = tokens[at++] as Token;
    if (!token.first || token.text !== '#') {
      if (live) run.push(token);
      continue;
    }
    const from = at;
    while (tokens[at]?.first === false) at++;
    const line = new Cursor(tokens.slice(from, at), token);
    const name = line.done ? { ...token, text: '' } : line.next('a directive');
    if (branch(name, line, branches, macros)) {
      live = branches.at(-1)?.live ?? true;
    } else if (live && (name.text === 'define' || name.text === 'undef')) {
      runs.push(macros.expand(run));
      run = [];
      if (name.text === 'define') macros.define(line);
      else macros.undefine(line.identifier('the name of a macro').text);
    } else if (live && /^(include|import)$/.test(name.text) && PLATFORM_HEADER.test(spell(line.tokens.slice(1)))) {
      predefine(TARGET_CONDITIONALS);
    } else if (live) {
      directive(name, line);
    }
  }
  const open = branches.pop()?.opener;
  if (open) throw new ShaderError('syntax', `this \`#${open.text}\` has no \`#endif\``, open);
  const last = macros.expand(run);
  return runs.length === 0 ? last : [...runs, last].flat();
}
