import type { Code, EntryPoint } from '../interface/module.js';
import type { Job } from '../job/job.js';
import type { Failure } from './failure.js';
import type { ScriptShader } from './script.js';

/** One stage of one command, for reports. */
export interface ShaderTrace {
  readonly command: number;
  /** As it was read, before any repair. */
  readonly entryPoint: EntryPoint;
  /** What the user wrote; SPIR-V words only where that was binary. */
  readonly source: Code;
  /** What the runner was given. */
  readonly ran: Code;
}

export interface Prepared {
  /** The script's commands, less those that failed already. */
  readonly job: Job;
  /** For each of the job's commands, its index in the script. */
  readonly origins: readonly number[];
  readonly failures: readonly Failure[];
  readonly traces: readonly ShaderTrace[];
  /** What the compilers under test wrote. */
  readonly compilerOutputs: readonly ScriptShader[];
}
