// What the start of a SPIR-V module says that it needs.
import type { JobShader, Stage } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';

const HEADER_WORDS = 5;
const OP = { Extension: 10, EntryPoint: 15, ExecutionMode: 16, Capability: 17, Function: 54, ExecutionModeId: 331 };

const STAGES: Readonly<Record<number, Stage>> = {
  0: 'vertex',
  1: 'tessellation-control',
  2: 'tessellation-evaluation',
  3: 'geometry',
  4: 'fragment',
  5: 'compute',
  5364: 'task',
  5365: 'mesh',
};

export const MODE = {
  Invocations: 0,
  PointMode: 10,
  LocalSize: 17,
  Isolines: 25,
  OutputVertices: 26,
  LocalSizeId: 38,
  OutputPrimitives: 5270,
} as const;

/** The operands of each execution mode. */
export type Modes = ReadonlyMap<number, readonly number[]>;

export interface Preamble {
  /** The x of SPIR-V 1.x. */
  readonly minor: number;
  readonly capabilities: readonly number[];
  readonly extensions: readonly string[];
  readonly entryPoints: readonly { readonly stage?: Stage; readonly name: string; readonly modes: Modes }[];
}

export function wordsOf({ code, label }: JobShader): Uint32Array {
  if (typeof code === 'string') throw new Unsupported(`${label} is text, and Vulkan takes only SPIR-V`);
  return code;
}

const stringIn = (words: Uint32Array): string => new TextDecoder().decode(words).split('\0', 1).join();

export function readPreamble(words: Uint32Array): Preamble {
  const capabilities: number[] = [];
  const extensions: string[] = [];
  const entryPoints: Preamble['entryPoints'][number][] = [];
  const modesByFunction = new Map<number, Map<number, number[]>>();
  for (let at = HEADER_WORDS, length = 1; at < words.length && length > 0; at += length) {
    const [opcode, first = 0, second = 0] = [(words[at] ?? 0) & 0xffff, words[at + 1], words[at + 2]];
    length = (words[at] ?? 0) >>> 16;
    const from = (operand: number): Uint32Array => words.subarray(at + operand, at + length);
    if (opcode === OP.Function) break;
    if (opcode === OP.Capability) capabilities.push(first);
    else if (opcode === OP.Extension) extensions.push(stringIn(from(1)));
    else if (opcode === OP.EntryPoint) {
      const modes = modesByFunction.get(second) ?? new Map();
      modesByFunction.set(second, modes);
      entryPoints.push({ stage: STAGES[first], name: stringIn(from(3)), modes });
    } else if (opcode === OP.ExecutionMode || opcode === OP.ExecutionModeId)
      modesByFunction.get(first)?.set(second, [...from(3)]);
  }
  return { minor: ((words[1] ?? 0) >> 8) & 0xff, capabilities, extensions, entryPoints };
}
