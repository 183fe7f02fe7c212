// A place among a shader's tokens, with the scope in force there.
import type { Token } from '../../../../src/dialects/msl/tokens.js';
import { refuse } from '../spelling.js';
import type { Words } from '../words.js';
import type { Scope } from './types.js';

/** Syntax that these rules do not follow. The statement is left to the C++ compiler. */
export class NotFollowed extends Error {}

export class Reader {
  constructor(
    readonly words: Words,
    public at: number,
    public scope: Scope,
  ) {}

  /** Another reader, which leaves this one where it is. */
  fork(scope: Scope = this.scope, at: number = this.at): Reader {
    return new Reader(this.words, at, scope);
  }

  peek(ahead = 0): string {
    return this.words.at(this.at + ahead);
  }

  isName(ahead = 0): boolean {
    return this.words.isName(this.at + ahead);
  }

  /** Passes over one token, or a bracket and all that it encloses. */
  skip(): string {
    const text = this.peek();
    if (text === '') throw new NotFollowed();
    this.at = this.words.after(this.at);
    return text;
  }

  /** Stops before a token that matches, or at the end of the enclosing brackets. */
  skipTo(pattern: RegExp): void {
    while (!pattern.test(this.peek()) && !this.atEnd) this.skip();
  }

  get atEnd(): boolean {
    return /^[)\]}]?$/.test(this.peek());
  }

  accept(text: string): boolean {
    if (this.peek() !== text) return false;
    this.at++;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw new NotFollowed();
  }

  /** A reader for what the bracket here encloses. This one moves past it. */
  enter(scope: Scope = this.scope): Reader {
    const inner = this.fork(scope, this.at + 1);
    this.skip();
    return inner;
  }

  /** The items between the brackets here, which commas divide. */
  list<T>(readItem: (inner: Reader) => T): T[] {
    const inner = this.enter();
    const items: T[] = [];
    while (!inner.atEnd) {
      items.push(readItem(inner));
      if (!inner.atEnd) inner.expect(',');
    }
    return items;
  }

  /** Where the `<` here is closed, if it can be the start of template arguments. */
  closingAngle(): number | undefined {
    if (this.peek() !== '<') return undefined;
    const ahead = this.fork();
    for (let depth = 0; !ahead.atEnd && ahead.peek() !== ';'; ) {
      const text = ahead.skip();
      if (text === '<') depth++;
      else if (text === '>' && --depth === 0) return ahead.at - 1;
    }
    return undefined;
  }

  refuse(reason: string, at: number = this.at - 1): never {
    return refuse(reason, this.words.all[at]?.token as Token);
  }
}
