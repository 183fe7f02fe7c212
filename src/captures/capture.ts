// A capture is one pipeline that a user brought: its stages, their constants, and as much state as is known.
import { Unsupported, UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import type { Stage } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import type { Backend } from '../job/runner.js';
import type { LoadedStage } from '../prepare/load.js';
import type { PipelineState } from '../targets/pipeline-state.js';
import type { Settings } from './stages.js';

/** Why the files cannot prove a pipeline right or wrong. */
export interface Unknown {
  readonly reason: string;
  /** A file is missing, damaged or invalid. Otherwise the pipeline is of a kind that we do not read. */
  readonly unreadable: boolean;
  /** The shaders that did not compile or parse. */
  readonly errors?: readonly ShaderError[];
}

/** One stage in a MoltenVK dump: its SPIR-V, and the MSL that was made from it. */
export interface Conversion {
  readonly stage: Stage;
  /** The `.metal`. */
  readonly file: string;
  /** Absent where the `.spv` is missing or damaged. */
  readonly spirv?: LoadedStage;
  /** Absent where the `.metal` is empty, missing or unreadable. Before tessellation its entry point is a kernel. */
  readonly msl?: LoadedStage;
  /**
   * - `current`: the MSL is this pipeline's, or as good as its own.
   * - `reused`: it was made for the pipeline `other`, and MoltenVK's cache gave it to this one too.
   * - `stale`: a conversion for another pipeline overwrote the file, so it proves nothing of this one.
   * - `failed`: MoltenVK could not convert the stage, and left the file empty.
   * - `missing`: the file is not there, or cannot be read.
   */
  readonly status: 'current' | 'reused' | 'stale' | 'failed' | 'missing';
  readonly other?: string;
  /** Why it is `stale` or `missing`. */
  readonly unknown?: Unknown;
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
  /** In a MoltenVK dump: each stage in both its forms, in pipeline order. `stages` and `unknown` are of the SPIR-V. */
  readonly conversions?: readonly Conversion[];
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
  readonly settings?: Settings;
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

export function mergeUnknowns(unknowns: readonly Unknown[]): Unknown | undefined {
  if (unknowns.length === 0) return undefined;
  return {
    reason: unknowns.map(({ reason }) => reason).join('\n'),
    unreadable: unknowns.some(({ unreadable }) => unreadable),
    errors: unknowns.flatMap(({ errors = [] }) => errors),
  };
}

/** Why a dump's MSL cannot prove the pipeline sound. */
export function unknownOfMsl(conversions: readonly Conversion[]): Unknown | undefined {
  return mergeUnknowns(conversions.flatMap(({ unknown }) => unknown ?? []));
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
