// The form of `probe --json`. Users' programs read these types, so they import nothing that needs Node's or zod's.
import type { Diagnostic } from '../interface/diagnostic.js';
import type { Stage } from '../interface/module.js';
import type { Interpolation } from '../interface/types.js';
import type { Backend, Device } from '../job/runner.js';

/** First and last. */
export type ByteRange = readonly [number, number];

/** One input component on one backend. */
export interface Wire {
  readonly backend: Backend;
  /** What translated the shaders, if that is under test. A backend may run them both with and without it. */
  readonly translator: string | null;
  /** The side that reads. */
  readonly stage: Stage | 'color-target';
  /** `b.x`; `[1].b.x` for a later vertex or record that is not wired as the first is. */
  readonly input: string;
  /** Null where no output's code arrived. */
  readonly from: string | null;
  /** Null where nothing is interpolated. */
  readonly interpolation: Interpolation | null;
  /** For a flat value: the vertex of its primitive that it came from, counted from 0. */
  readonly provokingVertex: number | null;
  readonly location: number | null;
  /** The output that bears the input's name, if one does. */
  readonly namesake: string | null;
  /** `crossed`: fed by another than its namesake, or by another vertex. `misinterpolated`: not as the input declares. */
  readonly fault: 'dead' | 'crossed' | 'misinterpolated' | null;
  /** In a buffer of records: the first and last byte that were read, and those at which the namesake was written. */
  readonly bytesRead: ByteRange | null;
  readonly bytesWritten: ByteRange | null;
}

export interface BackendOutcome {
  readonly backend: Backend;
  /**
   * - `refused`: the translator, the API or its validation refused the pipeline, or our checker did for its home API.
   * - `failed`: it was accepted, but crashed, hung or never ran.
   * - `skipped`: the device or the backend lacks something.
   */
  readonly status: 'measured' | 'refused' | 'failed' | 'skipped';
  readonly message: string | null;
  readonly device: Device;
  /** What made the shaders that ran from those that ran at home, where none of our legalizing came between. */
  readonly translator: string | null;
  /** How the wires of a refused pipeline were measured all the same. */
  readonly caveat: string | null;
}

export type InputPlace = Pick<Wire, 'stage' | 'input'>;

/** Where there are many pipelines, each item names its own. */
type Listed<T> = readonly (T & { readonly pipeline?: string })[];

export interface ProbeJson {
  /** `unmeasured`: every backend was skipped, the one that was to show a translation was, or a boundary was. */
  readonly verdict: 'sound' | 'faulty' | 'unmeasured';
  readonly wires: Listed<Wire>;
  readonly backends: Listed<BackendOutcome>;
  readonly disagreements: Listed<InputPlace & { readonly about: 'source' | 'interpolation' }>;
  readonly blame: {
    readonly translator: string;
    readonly message: string;
    readonly wires: readonly InputPlace[];
  } | null;
  readonly notes: readonly string[];
  readonly diagnostics: Listed<Diagnostic>;
}
