// Finds declarations in GLSL, HLSL and Slang. The compiler has accepted the text, so this only has to find, never to
// judge: what a macro or an include declares is simply not found.
import type { SourceText, Span } from '../../interface/source.js';

export interface Declared {
  readonly name: string;
  readonly span: Span;
  readonly typeName: string;
  /** `in` or `out`, if it says so. */
  readonly direction: string | undefined;
  /** The N of `location = N`, if that is a plain number. */
  readonly location: number | undefined;
  /** The word after its colon, unless that is `register` or the like. */
  readonly semantic: string | undefined;
  /** Of a struct, a block or a variable that is declared with one; a function's parameters. */
  readonly members: readonly Declared[];
}

export interface Declarations {
  readonly variables: Declared[];
  /** Structs and blocks. */
  readonly types: Declared[];
  readonly functions: Declared[];
}

const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|#(?:\\\r?\n|.)*|"(?:\\.|[^"\\\r\n])*"?|\w+|\S/g;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}', '<': '>' };
/** Namespaces and structs inside each other; anything deeper has no span. */
const MAX_SCOPES = 8;

interface Statement {
  /** Indices of the identifiers outside brackets. */
  words: number[];
  direction?: string;
  location?: number;
  members?: readonly Declared[];
  parameters?: readonly Declared[];
  typeName?: string;
  semantic?: string;
  /** After `:` or `=`, where names are no longer declared. */
  inTail?: boolean;
}

const NO_TAIL = { inTail: false, semantic: undefined };

export function findDeclarations(source: SourceText): Declarations {
  const tokens = [...source.text.matchAll(TOKEN)].filter(([text]) => !/^(\/[/*]|#|")/.test(text));
  const textAt = (at: number): string => tokens[at]?.[0] ?? '';
  const types: Declared[] = [];
  const functions: Declared[] = [];

  function closerOf(open: number, end: number): number {
    const [opener, closer] = [textAt(open), CLOSERS[textAt(open)]];
    let at = open + 1;
    for (let depth = 1; at < end; at++) {
      depth += textAt(at) === opener ? 1 : textAt(at) === closer ? -1 : 0;
      if (depth === 0) break;
    }
    return at;
  }

  function declared(
    { words, typeName, direction, location, semantic }: Statement,
    members: readonly Declared[],
  ): Declared {
    const at = words.at(-1) ?? 0;
    const [name, start] = [textAt(at), tokens[at]?.index ?? 0];
    const span = { source, start, end: start + name.length };
    return { name, span, typeName: typeName ?? textAt(words.at(-2) ?? -1), direction, location, semantic, members };
  }

  function locationIn(from: number, to: number): number | undefined {
    const text = tokens.slice(from, to + 1).join('');
    const digits = /[(,]location=(\d+)[,)]/.exec(text)?.[1];
    return digits === undefined ? undefined : Number(digits);
  }

  function scope(from: number, to: number, depth: number, isParameters: boolean = false): Declared[] {
    const found: Declared[] = [];
    let statement: Statement = { words: [] };
    for (let at = from; at <= to && depth < MAX_SCOPES; at++) {
      const text = at === to ? ';' : textAt(at);
      const open = at;
      if (Object.hasOwn(CLOSERS, text) && !(text === '<' && statement.inTail)) at = closerOf(at, to);
      if (text === ';' || text === ',') {
        const made = statement.words.length > 0 ? declared(statement, statement.members ?? []) : undefined;
        if (made && !statement.parameters) found.push(made);
        const goesOn = text === ',' && !isParameters;
        statement = goesOn ? { ...statement, words: [], typeName: made?.typeName, ...NO_TAIL } : { words: [] };
      } else if (text === '(' && textAt(open - 1) === 'layout') {
        statement.words.pop();
        statement.location = locationIn(open, at) ?? statement.location;
      } else if (text === '(' && !statement.inTail) {
        statement.parameters = scope(open + 1, at, depth + 1, true);
      } else if (text === '{' && statement.parameters) {
        functions.push(declared(statement, statement.parameters));
        statement = { words: [] };
      } else if (text === '{' && statement.words.length > 0) {
        const type = declared(statement, scope(open + 1, at, depth + 1));
        types.push(type);
        statement = { ...statement, words: [], typeName: type.name, members: type.members, ...NO_TAIL };
      } else if (text === '<' && /(Stream|Patch)$/.test(textAt(open - 1))) {
        statement.typeName = textAt(open + 1);
      } else if (text === ':' || text === '=') {
        statement.inTail = true;
        if (text === ':' && /^\w/.test(textAt(at + 1)) && textAt(at + 2) !== '(') statement.semantic ??= textAt(at + 1);
      } else if (text === 'in' || text === 'out') statement.direction = text;
      else if (/^\w/.test(text) && !statement.inTail) {
        // HLSL needs no semicolon after a cbuffer, so a second word starts a new statement.
        if (statement.members && statement.words.length > 0) statement = { words: statement.words };
        statement.words.push(at);
      }
    }
    return found;
  }

  return { variables: scope(0, tokens.length, 0), types, functions };
}
