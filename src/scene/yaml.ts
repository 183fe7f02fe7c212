// YAML to plain data, within the limits, with a way back from any value to its line.
import {
  type Alias,
  Composer,
  CST,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { MAX_ALIASES, MAX_SCENE_NESTING, MAX_SCENE_TOKENS, MAX_SCENE_VALUES } from './limits.js';
import type { Origin, Path } from './place.js';
import { SceneError } from './scene.js';

type Fail = (offset: number | undefined, cause: string) => SceneError;

const MERGE_KEY = '<<';
const INVALID = 'this is not valid YAML';
const ESCAPE_HINT =
  '; between double quotes a backslash starts an escape, so write a path with /, and a pattern in single quotes';
const TOO_DEEP = `lists and maps nest past the limit of ${MAX_SCENE_NESTING} levels`;
const TOO_MANY = `it holds more than the limit of ${MAX_SCENE_VALUES} values; a buffer's data can go in a file`;

/** Stops at a limit before any tree of that size has been built. */
function* tokensOf(text: string, lines: LineCounter, fail: Fail): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let [aliases, values, tokens] = [0, 0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > MAX_SCENE_TOKENS) throw fail(parser.offset, `it is past the limit of ${MAX_SCENE_TOKENS} tokens`);
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw fail(token.offset, `${INVALID}: ${token.message}`);
      yield token;
    }
    const type = CST.tokenType(lexeme);
    if (type === 'alias' && ++aliases > MAX_ALIASES) {
      throw fail(parser.offset, `it has more than the limit of ${MAX_ALIASES} aliases`);
    }
    if (type && /scalar|start|item/.test(type) && ++values > MAX_SCENE_VALUES) throw fail(parser.offset, TOO_MANY);
    // The document and a scalar in the making are on the stack too.
    if (parser.stack.length > MAX_SCENE_NESTING + 2) throw fail(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

function scalarOf({ value, source }: Scalar): unknown {
  if (typeof value !== 'bigint') return value;
  if (source === '-0') return -0;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** The keys under which numbers are stored values, and may be 64-bit integers. */
const VALUE_KEYS = new Set(['data', 'fill', 'series', 'expect']);
const DECIMAL = /^([-+]?)(\d*)\.?(\d*)(?:e([-+]?\d+))?$/i;

/**
 * For a number with a point or an exponent that a double rounds to another integer: the integer that was written, or
 * null if it has a fraction. Undefined for any other scalar.
 */
function unroundedOf({ value, source = '' }: Scalar): bigint | null | undefined {
  if (typeof value !== 'number' || !(Math.abs(value) >= 2 ** 52 && Math.abs(value) <= 2 ** 64)) return undefined;
  const [, sign = '', whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(source) ?? [];
  const point = whole.length + Number(exponent);
  const digits = (whole + fraction).padEnd(point, '0');
  if (/[1-9]/.test(digits.slice(point))) return null;
  const exact = BigInt(sign + digits.slice(0, point));
  return exact === BigInt(value) ? undefined : exact;
}

/** A macro is text: to a compiler `1.0` is not `1`. */
function keepSpelling({ items }: YAMLMap): void {
  for (const { value: node } of items) {
    if (!isScalar(node) || !['number', 'bigint'].includes(typeof node.value)) continue;
    const value = scalarOf(node);
    if (typeof value === 'bigint' || String(value) !== node.source) node.value = node.source;
  }
}

class Converter {
  /** What each alias stands for. */
  readonly targets = new Map<Alias, Node>();
  readonly #anchors = new Map<string, { node: Node; value: unknown; size: number }>();
  readonly #fail: Fail;
  #size = 0;

  constructor(fail: Fail) {
    this.#fail = fail;
  }

  convert(node: unknown, holdsValues: boolean = false): unknown {
    if (!isNode(node)) return null;
    if (isAlias(node)) return this.#alias(node);
    const before = this.#size++;
    const value = isMap(node)
      ? this.#map(node, holdsValues)
      : isSeq(node)
        ? node.items.map((item) => this.convert(item, holdsValues))
        : this.#scalar(node, holdsValues);
    if (node.anchor) this.#anchors.set(node.anchor, { node, value, size: this.#size - before });
    return value;
  }

  #scalar(node: Scalar, isValue: boolean): unknown {
    const unrounded = isValue ? unroundedOf(node) : undefined;
    if (unrounded === null) throw this.#fail(node.range?.[0], 'no type holds the fraction of so large a number');
    return unrounded ?? scalarOf(node);
  }

  #alias(alias: Alias): unknown {
    const anchor = this.#anchors.get(alias.source);
    if (!anchor) throw this.#fail(alias.range?.[0], `the alias *${alias.source} follows no finished anchor`);
    this.#size += anchor.size;
    if (this.#size > MAX_SCENE_VALUES) throw this.#fail(alias.range?.[0], `with its aliases expanded, ${TOO_MANY}`);
    this.targets.set(alias, anchor.node);
    return anchor.value;
  }

  #map(map: YAMLMap, holdsValues: boolean): unknown {
    const entries = new Map<string, unknown>();
    for (const { key, value } of map.items) {
      const start = (isNode(key) ? key : map).range?.[0];
      if (!isScalar(key)) throw this.#fail(start, 'a key must be a name');
      const name = String(this.convert(key));
      if (entries.has(name)) throw this.#fail(start, `the key ${name} is given twice`);
      if (name === '__proto__') throw this.#fail(start, `${name} cannot be a key`);
      if (name === 'defines' && isMap(value)) keepSpelling(value);
      const converted = this.convert(value, name !== 'tolerance' && (holdsValues || VALUE_KEYS.has(name)));
      if (name === MERGE_KEY && [converted].flat().some((each) => each?.constructor !== Object)) {
        throw this.#fail(start, `${MERGE_KEY} merges only maps`);
      }
      entries.set(name, converted);
    }
    const { [MERGE_KEY]: merged = [], ...own } = Object.fromEntries(entries);
    return Object.assign({}, ...[merged].flat().reverse(), own);
  }
}

/** JSON is YAML too. */
export function parseYaml(source: string, file: string): { data: unknown; origin: Origin } {
  // YAML 1.2, section 5.4: a lone carriage return is a line break. The library would let a comment run on past it.
  const text = source.replace(/\r(?!\n)/g, '\n');
  const lines = new LineCounter();
  const lineAt = (offset: number | undefined): number => lines.linePos(offset ?? 0).line;
  const fail: Fail = (offset, cause) => new SceneError(file, lineAt(offset), cause);
  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ intAsBigInt: true, uniqueKeys: false, schema: 'core', resolveKnownTags: false });
  // Left to itself the composer gathers every error, and a file can hold a million. It has no public way to stop.
  let first: SceneError | undefined;
  Object.assign(composer, {
    onError(source: number | readonly number[] | { offset: number }, code: string, message: string): never {
      const offset = typeof source === 'number' ? source : 'offset' in source ? source.offset : source[0];
      first ??= fail(offset, `${INVALID}: ${message}${code === 'BAD_DQ_ESCAPE' ? ESCAPE_HINT : ''}`);
      throw first;
    },
  });
  const [document, second] = composer.compose(tokensOf(text, lines, fail), true, text.length);
  const [problem] = [...(document?.errors ?? []), ...(document?.warnings ?? [])];
  if (problem) throw fail(problem.pos[0], `${INVALID}: ${problem.message}`);
  if (second) throw fail(second.range[0], 'a scene file holds one YAML document');
  const converter = new Converter(fail);
  const data = converter.convert(document?.contents);

  /** Of the deepest part of the path that exists. */
  function lineOf(path: Path): number {
    let node: unknown = document?.contents;
    let offset = document?.contents?.range[0];
    for (const step of path) {
      if (isAlias(node)) node = converter.targets.get(node);
      const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const marker = pair?.key ?? node;
      if (isNode(marker)) offset = marker.range?.[0];
    }
    return lineAt(offset);
  }
  return { data, origin: { file, lineOf } };
}
