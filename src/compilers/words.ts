import type { Code } from '../interface/module.js';
import { CompilerError } from './tool.js';

const MAGIC = 0x07230203;
const HEADER_WORDS = 5;
const OP_ENTRY_POINT = 15;
const OP_TYPE_POINTER = 32;
const OP_VARIABLE = 59;
/** After the opcode, the execution model and the function. */
const ENTRY_NAME_WORD = 3;

/** A copy of a binary module, in this machine's byte order. */
export function wordsOf(bytes: Uint8Array): Uint32Array {
  if (bytes.length % 4 !== 0 || bytes.length < HEADER_WORDS * 4) {
    throw new CompilerError(`not a SPIR-V module: ${bytes.length} bytes are not a header and whole words`);
  }
  const words = new Uint32Array(new Uint8Array(bytes).buffer);
  if (words[0] !== MAGIC) Buffer.from(words.buffer).swap32();
  if (words[0] !== MAGIC) throw new CompilerError('not a SPIR-V module: it does not start with the magic number');
  return words;
}

/** As the content of a file. */
export function contentOf(code: Code): string | Uint8Array {
  return typeof code === 'string' ? code : new Uint8Array(code.buffer, code.byteOffset, code.byteLength);
}

function* instructionsOf(words: Uint32Array): Generator<{ op: number; at: number; length: number }> {
  for (let at = HEADER_WORDS, length = 1; at < words.length && length > 0; at += length) {
    const first = words[at] ?? 0;
    length = first >>> 16;
    yield { op: first & 0xffff, at, length };
  }
}

/** spirv-opt can put a sampler that it splits off before the sampler's type. This moves it to just after. */
export function withPointersFirst(words: Uint32Array): Uint32Array {
  const early = new Map<number, number[]>();
  const pointers = new Set<number>();
  const sorted = [...words.subarray(0, HEADER_WORDS)];
  for (const { op, at, length } of instructionsOf(words)) {
    const [instruction, type = 0] = [words.subarray(at, at + length), words[at + 1]];
    if (op === OP_VARIABLE && !pointers.has(type)) early.set(type, [...(early.get(type) ?? []), ...instruction]);
    else sorted.push(...instruction);
    if (op !== OP_TYPE_POINTER) continue;
    pointers.add(type);
    sorted.push(...(early.get(type) ?? []));
  }
  return Uint32Array.from(sorted);
}

/** Renames the first entry point, which Slang calls `main` whatever the source does. */
export function withEntryName(words: Uint32Array, name: string): Uint32Array {
  for (const { op, at, length } of instructionsOf(words)) {
    if (op !== OP_ENTRY_POINT) continue;
    const start = at + ENTRY_NAME_WORD;
    const end = start + words.subarray(start).findIndex((word) => word >>> 24 === 0) + 1;
    const spelled = new Uint32Array((Buffer.byteLength(name) >>> 2) + 1);
    Buffer.from(spelled.buffer).write(name);
    const renamed = Uint32Array.from([...words.subarray(0, start), ...spelled, ...words.subarray(end)]);
    renamed[at] = ((length + renamed.length - words.length) << 16) | OP_ENTRY_POINT;
    return renamed;
  }
  return words;
}
