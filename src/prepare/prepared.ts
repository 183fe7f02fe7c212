import type { Code, EntryPoint } from '../interface/module.js';
import type { Job } from '../job/job.js';
import type { RecordLink } from '../targets/records.js';
import type { Failure } from './failure.js';
import type { LoadedStage } from './load.js';
import type { ScriptDispatch, ScriptDraw, ScriptShader } from './script.js';

/** A draw or dispatch as far as it could be read, whatever became of it. */
export interface ProgramTrace {
  readonly command: number;
  readonly given: ScriptDraw | ScriptDispatch;
  readonly stages: readonly LoadedStage[];
  /** The shaders that gave no stage. */
  readonly unread: readonly ScriptShader[];
  readonly recordLinks: readonly RecordLink[];
}

/** One stage of one of the job's commands. */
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
  readonly programs: readonly ProgramTrace[];
  readonly traces: readonly ShaderTrace[];
  /** What the compilers under test wrote. */
  readonly compilerOutputs: readonly ScriptShader[];
}
