// One instruction, and what the grammar says of its operands. A signature has a letter for each:
//   t result type   r result id   i id   l literal word   s string   m memory operands
//   o an opcode, then that opcode's operands   c a case literal, as wide as the selector
// All after `?` is optional, and all after `*` repeats.
import { OPCODES_BY_SIGNATURE, Op } from './grammar.generated.js';

export const SIGNATURES: Readonly<Record<number, string>> = Object.fromEntries(
  Object.entries(OPCODES_BY_SIGNATURE).flatMap(([letters, opcodes]) => opcodes.map((opcode) => [opcode, letters])),
);

export type Id = number;

/** The parser has checked that the operands which an opcode requires are there. Read optional ones with `at`. */
export type Operands = readonly number[] & Readonly<Record<0 | 1 | 2 | 3 | 4 | 5 | 6, number>>;

export interface Instruction {
  readonly op: number;
  /** The result type; 0 if it has none. */
  readonly type: Id;
  /** The result id; 0 if it has none. */
  readonly id: Id;
  /** The words after the result type and id: `const [pointer, object] = store.operands`. */
  readonly operands: Operands;
}

export function instruction(op: number, operands: readonly number[] = [], type: Id = 0, id: Id = 0): Instruction {
  return { op, type, id, operands: operands as Operands };
}

const NAMES = new WeakMap<object, ReadonlyMap<number, string>>();

/** The name of a value in one of the grammar's tables, or its number if the table lacks it. */
export function nameIn(table: Readonly<Record<string, number>>, value: number): string {
  // Reversed, so that the first of several aliases wins.
  const names =
    NAMES.get(table) ??
    new Map(
      Object.entries(table)
        .map(([name, each]) => [each, name] as const)
        .reverse(),
    );
  NAMES.set(table, names);
  return names.get(value) ?? String(value);
}

export function opName(op: number): string {
  return op in SIGNATURES ? `Op${nameIn(Op, op)}` : `opcode ${op}`;
}

export function isAccessChain(op: number): boolean {
  return op === Op.AccessChain || op === Op.InBoundsAccessChain;
}

export function encodeString(text: string): number[] {
  const bytes = Buffer.from(`${text}\0\0\0\0`);
  const words: number[] = [];
  for (let at = 0; at + 4 <= bytes.length; at += 4) words.push(bytes.readUInt32LE(at));
  return words;
}

/** The index after the string that starts at `start`; past the end if nothing terminates it. */
export function stringEnd(words: readonly number[], start: number): number {
  let at = start;
  while ((words[at] ?? 0) >>> 24 !== 0) at++;
  return at + 1;
}

export function decodeString(words: readonly number[], start = 0): string {
  const bytes = Buffer.allocUnsafe(4 * (stringEnd(words, start) - start));
  for (let at = 0; at < bytes.length; at += 4) bytes.writeUInt32LE(words[start + at / 4] ?? 0, at);
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}

const ALIGNED = 0x2;
/** MakePointerAvailable and MakePointerVisible, which each take a scope. */
const SCOPED_ACCESSES = [0x8, 0x10];

/** The memory operands of an `OpCopyMemory`, for its target and for its source. One set serves both. */
export function copyOperands({ operands }: Instruction): readonly [target: number[], source: number[]] {
  const mask = operands.at(2) ?? 0;
  const end = 3 + [ALIGNED, ...SCOPED_ACCESSES].filter((bit) => mask & bit).length;
  return [operands.slice(2, end), operands.length > end ? operands.slice(end) : operands.slice(2)];
}

/**
 * Calls `visit` with the index of each operand that is an id, and says whether the operands fit the signature.
 * Every operand of an opcode that the grammar lacks counts as an id, so that no use is missed.
 */
export function visitIds(
  { op, operands }: Instruction,
  visit: (index: number) => void,
  caseLiteralWords: number = 1,
): boolean {
  let letters = SIGNATURES[op] ?? '*i';
  let at = 0;
  let optional = false;
  for (let next = 0; at < operands.length || (!optional && next < letters.length); next++) {
    if (next === letters.length) next = letters.indexOf('*');
    if (next < 0) return false;
    const letter = letters[next];
    if (letter === '?' || letter === '*') optional = true;
    else if (letter === 't' || letter === 'r') continue;
    else if (at >= operands.length) return false;
    else if (letter === 'i') visit(at++);
    else if (letter === 'l') at++;
    else if (letter === 'c') at += caseLiteralWords;
    else if (letter === 's') at = stringEnd(operands, at);
    else if (letter === 'o') [letters, next] = [SIGNATURES[operands[at++] ?? 0] ?? '*i', -1];
    else {
      const mask = operands[at++] ?? 0;
      if (mask & ALIGNED) at++;
      for (const bit of SCOPED_ACCESSES) if (mask & bit && ++at <= operands.length) visit(at - 1);
    }
  }
  return at === operands.length;
}
