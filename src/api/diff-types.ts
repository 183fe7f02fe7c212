import type { Status } from '../harness/result.js';
import type { Stage } from '../interface/module.js';
import type { Backend, Device } from '../job/runner.js';
import type { PipelineResult, Remarks } from './captures.js';
import type { SessionOptions } from './run.js';
import type { ShaderOptions } from './shaders.js';

export type DiffVerdict = 'same' | 'different' | 'inconclusive' | 'unsupported';

/** Each is the flag of `interstage diff` that has its name. */
export interface DiffOptions
  extends ShaderOptions,
    Pick<SessionOptions, 'device' | 'requireHardware' | 'validation' | 'jobs' | 'timeout' | 'baseline' | 'failOnSkip'> {
  /** Default: the default translation. */
  readonly compiler?: string | readonly string[];
  /** The compiler whose output is the reference. Default: the source itself, on its home API. */
  readonly against?: string;
  readonly againstDevice?: string;
  /** Default: those whose language the compiler writes; with no compiler, all that have a device. */
  readonly backends?: readonly Backend[];
  /** Default: 1. */
  readonly seed?: number;
  /** `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
  readonly updateBaseline?: boolean;
  /** Findings go to `diff/` in it. Default: `interstage-results`. */
  readonly outputDir?: string;
  /** A folder for the scenes of the pipelines that agree. */
  readonly keep?: string;
  /** Milliseconds for shrinking each finding. Default: 20,000. */
  readonly shrinkTime?: number;
  /** Ends the run, which then gives the results so far. */
  readonly signal?: AbortSignal;
  readonly onPipeline?: (pipeline: DiffedPipeline) => void;
}

export interface DiffedStage {
  /** Null where the stages could only be run together. */
  readonly stage: Stage | null;
  readonly file: string;
  readonly verdict: DiffVerdict;
  readonly reason: string | null;
  /** How many values the reference produced that were compared, and how many were left out. */
  readonly compared: number;
  readonly leftOut: number;
  /** Why values or whole trials were left out. */
  readonly leftOutFor: readonly string[];
  /** For one that is `different`: the scene of its finding. */
  readonly finding: string | null;
}

export interface DiffedPipeline extends PipelineResult<DiffVerdict> {
  /** `interstage` is the default translation. */
  readonly compiler: string;
  readonly compilerVersion: string;
  readonly backend: Backend;
  readonly device: Device;
  /** Those that went through the compiler. */
  readonly stages: readonly DiffedStage[];
  /** Where a baseline is in use: `pass` for `same`, `fail` for `different`, `error` for unreadable, and else `skip`. */
  readonly expected?: Status;
  /** Whether it makes the run fail, all options considered. */
  readonly fault: boolean;
  /** In milliseconds, waiting for a device included. */
  readonly duration: number;
}

export interface DiffFinding {
  readonly summary: string;
  readonly kind: 'wrong-value' | 'crash' | 'invalid-output' | 'refusal';
  /** The path of a scene that fails under `interstage run`. */
  readonly scene: string;
  readonly compiler: string;
  readonly backend: Backend;
  /** The names of those that have this cause. */
  readonly pipelines: readonly string[];
  readonly shrunk: boolean;
}

export interface DiffResult extends Remarks {
  /** Whether `interstage diff` would exit 0. */
  readonly ok: boolean;
  readonly seed: number;
  readonly interrupted: boolean;
  readonly pipelines: readonly DiffedPipeline[];
  readonly findings: readonly DiffFinding[];
  /** The scenes that `keep` wrote. */
  readonly kept: readonly string[];
}
