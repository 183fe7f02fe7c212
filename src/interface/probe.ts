// What a probe asks of a dialect: a body that only copies. Outputs are filled from a table of floats, and inputs are
// stored in a report of floats. Which codes the table holds, and what the report then means, is known to probe/ alone.
import type { ValueLeaf } from './leaves.js';
import type { BufferRecord, EntryPoint, Stage } from './module.js';

/** In set 0; in MSL, buffer indices. */
export const TABLE_BINDING = 0;
export const REPORT_BINDING = 1;

/** A record keeps its buffer unless the table or the report has it. It then takes the first that is free. */
export function probeBindingOf({ records }: EntryPoint, { binding }: BufferRecord): number {
  if (binding > REPORT_BINDING) return binding;
  let free = REPORT_BINDING + 1 + binding;
  while (records.some((record) => record.binding === free)) free += 2;
  return free;
}

/** A relayed value is divided by this to make a depth. */
export const RELAY_SCALE = 256;

/** A leaf's components are the floats from `word` on. */
export interface ProbeCopy {
  readonly leaf: ValueLeaf;
  readonly word: number;
}

export interface ProbeRead extends ProbeCopy {
  /** The element of a per-vertex array, or of a buffer of records. */
  readonly vertex?: number;
}

export interface ProbeBody {
  readonly entryPoint: EntryPoint;
  /** The entry point's own, except in MSL: there a function copies records as a kernel, and all else as a vertex function. */
  readonly stage: Stage;
  /** MSL: the buffers that the leaves are in. */
  readonly records: readonly BufferRecord[];
  /** Into the report. */
  readonly reads: readonly ProbeRead[];
  /** Set to 1 in the report, to tell a stage that read zeros from one that never ran. */
  readonly ranWord?: number;
  /**
   * From the table. A stage's n-th vertex, invocation or thread takes row n modulo `rows`, which is `rowWords` further
   * on for each row. What belongs to a whole patch or primitive takes row 0.
   */
  readonly writes: readonly ProbeCopy[];
  readonly rows: number;
  readonly rowWords: number;
  /** The last stage before rasterization: the n-th vertex's position is the four floats from here plus 4n. */
  readonly positionWord?: number;
  /**
   * WebGPU's vertex stage cannot write to a buffer, so its inputs travel as depth: triangle n + 1 takes the n-th
   * component of these leaves, over `RELAY_SCALE`, as its Z. The varyings play no part in it.
   */
  readonly relayed: readonly ValueLeaf[];
  /** The fragment stage then stores the depth of the pixel at X in the report, X words from here. */
  readonly depthWord?: number;
  /** An evaluation stage makes primitives of this many vertices: what a geometry stage takes, or else 3. */
  readonly primitiveVertices: number;
  readonly tableWords: number;
  readonly reportWords: number;
}
