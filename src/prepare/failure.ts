// Why a command did not run, as data. Scenes, the probe and the sweep all decide by it.
import { MissingTool, Rejected, Unsupported, UserError } from '../base/errors.js';
import { CODES } from '../interface/codes.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import { LegalizeError } from '../legalize/refusal.js';

export interface Failure {
  /** Its index in the script; null for the job as a whole. */
  readonly command: number | null;
  /**
   * - `rejected`: the shaders or the pipeline are invalid. Only this kind can meet a scene's `rejected`.
   * - `refused`: the legalizer cannot repair them without a guess, or they are past our limits.
   * - `mistake`: the script is wrong, as with a missing file or an unbound resource.
   * - `unsupported`: the work is legal, and the backend, the device or the translator lacks something.
   */
  readonly kind: 'rejected' | 'refused' | 'mistake' | 'unsupported' | 'crash' | 'timeout';
  /** `interstage` takes in the compilers that it uses itself, and `backend` the API, its validation and the driver. */
  readonly by: 'compiler-under-test' | 'interstage' | 'backend';
  /** The shader at fault, where one is known. */
  readonly file?: string;
  readonly message: string;
  /** Where the refusal points at places in the shaders. */
  readonly cause?: ShaderError | LegalizeError;
  /** After a runner's crash or timeout: the last that it wrote. */
  readonly output?: string;
}

function kindOf(error: UserError | Unsupported): Failure['kind'] {
  if (error instanceof Unsupported) return 'unsupported';
  if (error instanceof CompilerCrash) return 'crash';
  if (error instanceof ShaderError) return CODES[error.code].ours ? 'refused' : 'rejected';
  return error instanceof LegalizeError ? 'refused' : error instanceof Rejected ? 'rejected' : 'mistake';
}

/** Throws any error that is our own bug, or that no command is to blame for. */
export function failureOf(error: unknown, command: number | null, by: Failure['by'] = 'interstage'): Failure {
  if (error instanceof MissingTool || !(error instanceof UserError || error instanceof Unsupported)) throw error;
  const file =
    error instanceof ShaderError ? error.file : error instanceof LegalizeError ? error.diagnostics[0]?.file : undefined;
  const cause = error instanceof ShaderError || error instanceof LegalizeError ? error : undefined;
  return { command, kind: kindOf(error), by, file, message: error.message, cause };
}

/** A fault counts before a lack, and otherwise the first does. */
export function worstOf(failures: readonly Failure[]): Failure | undefined {
  return (
    failures.find(({ kind }) => kind === 'mistake') ??
    failures.find(({ kind }) => kind !== 'unsupported') ??
    failures[0]
  );
}
