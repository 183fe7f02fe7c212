// AmberScript's words and numbers, read on demand, because shader source lies between them.
import { Unsupported } from '../base/errors.js';
import type { Value } from '../compare/fields.js';
import { SceneError } from '../scene/scene.js';

export type Token =
  | { readonly kind: 'word' | 'string' | 'end-of-line' | 'end-of-file'; readonly text: string }
  | { readonly kind: 'integer' | 'float'; readonly text: string; readonly value: Value };

const BLANK = /[ \t\r\f\0]*(?:#[^\n]*|(\\[ \t\r]*\n))?/y;
const NUMBER = /(?:0x[\da-f]+|-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan)(?=[\s%#,()\0]|$)/iy;
const STRING = /"((?:[^"\\\n]|\\.){0,4096})"/y;
const WORD = /[,()]|[^ \t\r\n\f\0,()]+/y;
const BLOCK_END = /(?<!\w)END(?=[ \t\r]*(?:#|\n|$))/g;
const INTEGER_DIGITS = 24;
const UINT32_MAX = 2 ** 32 - 1;

const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** A table from AmberScript's words to what they stand for. */
export type Choices<Meaning> = Readonly<Record<string, Meaning>>;

/** For words that AmberScript spells as we do. */
export function named<const Name extends string>(...names: Name[]): Choices<Name> {
  return Object.fromEntries(names.map((name) => [name, name]));
}

function numberToken(text: string): Token {
  if (!/^(0x|-?\d+$)/i.test(text)) return { kind: 'float', text, value: Number(text) };
  const value = Number(text);
  return { kind: 'integer', text, value: Number.isSafeInteger(value) ? value + 0 : BigInt(text) };
}

export function describe({ kind, text }: Token): string {
  if (kind === 'end-of-line' || kind === 'end-of-file') return `the ${kind.replaceAll('-', ' ')}`;
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}...` : text);
}

export class Tokens {
  readonly file: string;
  /** The line of the token that was read or looked at last. */
  line = 1;
  readonly #text: string;
  #at = 0;
  #nextLine = 1;
  #ahead: Token | undefined;

  constructor(file: string, text: string) {
    this.file = file;
    // A lone carriage return ends a line, as an editor shows it. A comment would otherwise swallow what follows.
    this.#text = text.replace(/\r(?!\n)/g, '\n');
  }

  fail(cause: string, line: number = this.line): never {
    throw new SceneError(this.file, line, cause);
  }

  unsupported(what: string, line: number = this.line): never {
    throw new Unsupported(`${what} is not supported (line ${line})`);
  }

  expected(what: string, found: Token): never {
    return this.fail(`expected ${what}, not ${describe(found)}`);
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #scan(): Token {
    while (this.#match(BLANK)?.[1]) this.#nextLine++;
    this.line = this.#nextLine;
    if (this.#at >= this.#text.length) return { kind: 'end-of-file', text: '' };
    if (this.#text[this.#at] === '\n') {
      this.#at++;
      this.#nextLine++;
      return { kind: 'end-of-line', text: '' };
    }
    const number = this.#match(NUMBER)?.[0];
    if (number && number.length > INTEGER_DIGITS && /^(0x|-?\d+$)/i.test(number))
      this.fail('an integer has too many digits');
    if (number) return numberToken(number);
    const quoted = this.#match(STRING)?.[1];
    if (quoted !== undefined)
      return { kind: 'string', text: quoted.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? letter) };
    return { kind: 'word', text: this.#match(WORD)?.[0] ?? '' };
  }

  peek(): Token {
    this.#ahead ??= this.#scan();
    return this.#ahead;
  }

  next(): Token {
    const token = this.peek();
    this.#ahead = undefined;
    return token;
  }

  get atLineEnd(): boolean {
    return this.peek().kind.startsWith('end-of');
  }

  get atNumber(): boolean {
    return 'value' in this.peek();
  }

  at(...keywords: string[]): boolean {
    const { kind, text } = this.peek();
    return kind === 'word' && keywords.includes(text);
  }

  accept(keyword: string): boolean {
    const found = this.at(keyword);
    if (found) this.next();
    return found;
  }

  keyword(keyword: string): void {
    if (!this.accept(keyword)) this.expected(keyword, this.peek());
  }

  endLine(): void {
    if (!this.atLineEnd) this.expected('the end of the line', this.peek());
    this.next();
  }

  /** Whether there is anything left, past any empty lines. */
  skipLines(): boolean {
    while (this.peek().kind === 'end-of-line') this.next();
    return this.peek().kind !== 'end-of-file';
  }

  /** A name or a path. */
  name(what: string): string {
    const token = this.next();
    return token.kind === 'word' || token.kind === 'string' ? token.text : this.expected(what, token);
  }

  choice<Meaning>(choices: Choices<Meaning>, what?: string): Meaning {
    const token = this.next();
    if (token.kind === 'word' && Object.hasOwn(choices, token.text)) return choices[token.text] as Meaning;
    return this.expected(what ?? `one of ${Object.keys(choices).join(', ')}`, token);
  }

  onOrOff(): boolean {
    return this.choice({ on: true, off: false });
  }

  value(what: string): Value {
    const token = this.next();
    return 'value' in token ? token.value : this.expected(what, token);
  }

  /** A finite number. */
  float(what: string): number {
    const token = this.peek();
    const value = Number(this.value(what));
    return Number.isFinite(Math.fround(value)) ? value : this.expected(what, token);
  }

  integer(what: string, least: number = 0, most: number = UINT32_MAX): number {
    const token = this.next();
    if (token.kind === 'integer' && token.value >= least && token.value <= most) return Number(token.value);
    return this.expected(`${what}, a whole number from ${least} to ${most}`, token);
  }

  /** A keyword, then its number. */
  labelled(keyword: string, least?: number, most?: number): number {
    this.keyword(keyword);
    return this.integer(`the ${keyword}`, least, most);
  }

  /** Options in any order, to the end of the line. */
  options(handlers: Choices<() => unknown>): void {
    while (!this.atLineEnd) this.choice(handlers)();
  }

  /** Calls `item` until `END`, which it takes with its line. */
  block(title: string, item: () => unknown): void {
    const { line } = this;
    for (;;) {
      if (!this.skipLines()) this.fail(`${title} has no END`, line);
      if (this.accept('END')) break;
      item();
    }
    this.endLine();
  }

  /** Options in any order, to `END`. */
  settings(title: string, handlers: Choices<() => unknown>): void {
    this.block(title, () => this.choice(handlers)());
  }

  /** The lines after this one, as they stand, up to `END`. */
  source(title: string): { text: string; firstLine: number } {
    const { line } = this;
    this.endLine();
    const [start, firstLine] = [this.#at, this.#nextLine];
    const end = this.#match(BLOCK_END)?.index ?? this.fail(`${title} has no END`, line);
    const text = this.#text.slice(start, end);
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.#nextLine++;
    this.endLine();
    return { text, firstLine };
  }
}
