// A capture is one pipeline that a user brought: its stages, their constants, and as much state as is known.
import { Unsupported, UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import type { ShaderSource } from '../compilers/source.js';
import { ShaderError } from '../interface/shader-error.js';
import type { Backend } from '../job/runner.js';
import type { LoadedStage } from '../prepare/load.js';
import type { PipelineState } from '../targets/pipeline-state.js';

/** Why the files cannot prove a pipeline right or wrong. */
export interface Unknown {
  readonly reason: string;
  /** A file is missing, damaged or invalid. Otherwise the pipeline is of a kind that we do not read. */
  readonly unreadable: boolean;
  /** The shaders that did not compile or parse. */
  readonly errors?: readonly ShaderError[];
}

export interface Capture {
  /** No two from one reading have the same. */
  readonly name: string;
  readonly files: readonly string[];
  /** Of a scene's step, in the first of `files`. */
  readonly line?: number;
  /** In pipeline order, each with its constants in `shader.constants`. None where the pipeline is `unknown`. */
  readonly stages: readonly LoadedStage[];
  readonly state?: PipelineState;
  /** Only the names of their files say that these stages belong together. */
  readonly guessed?: boolean;
  readonly unknown?: Unknown;
}

/** About an argument as a whole. */
export interface Remark {
  readonly message: string;
  /** The input is damaged, so pipelines may be lost. */
  readonly damage?: boolean;
}

export interface ReadOptions {
  readonly compilers: Compilers;
  /** Where a scene has shaders for each backend, this one's are taken. */
  readonly backend: Backend;
  /** How to compile the shaders in a folder. A scene says that itself. */
  readonly settings?: Partial<Omit<ShaderSource, 'file' | 'content'>>;
  /** For the shaders in a folder. Scenes and archives have their own. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  remark(remark: Remark): void;
}

/** Throws any error that is our own bug. */
export function unknownFor(...errors: readonly unknown[]): Unknown {
  const known = errors.map((error) => {
    if (error instanceof UserError || error instanceof Unsupported) return error;
    throw error;
  });
  const isBeyondUs = (error: Error): boolean =>
    error instanceof Unsupported || (error instanceof ShaderError && error.code === 'no-entry-point');
  return {
    reason: [...new Set(known.map(({ message }) => message))].join('\n'),
    unreadable: !known.every(isBeyondUs),
    errors: known.filter((error): error is ShaderError => error instanceof ShaderError && !isBeyondUs(error)),
  };
}

/** One pipeline that cannot be read costs only itself. */
export async function attempt(
  known: Pick<Capture, 'name' | 'files' | 'line'>,
  read: () => Promise<Omit<Capture, keyof typeof known>>,
): Promise<Capture> {
  try {
    return { ...known, ...(await read()) };
  } catch (error) {
    return { ...known, stages: [], unknown: unknownFor(error) };
  }
}
