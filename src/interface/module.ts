import type { Dialect, EntryPoint, PipelineConstant } from './entry-point.js';
import type { EntryPlan } from './plan.js';
import type { Declaration, StructType } from './types.js';

export * from './entry-point.js';
export * from './resource.js';

/** SPIR-V words, or WGSL or MSL text. */
export type Code = Uint32Array | string;

/** What each dialect makes of a file. */
export interface ShaderModule<C extends Code = Code> {
  readonly dialect: Dialect;
  readonly file: string;
  readonly code: C;
  readonly entryPoints: readonly EntryPoint[];
  readonly constants: readonly PipelineConstant[];
  /** WGSL and MSL: structs that carry IO attributes and are no part of any entry point's interface. */
  readonly leftovers: readonly StructType[];
  /** WGSL: parameters and results of functions that are not entry points, yet carry IO attributes. `rewrite` strips them. */
  readonly strays?: readonly Declaration[];
  /**
   * Applies the plans of some of its entry points, which keep their names, and takes the IO attributes off every
   * struct that is then no longer IO. Throws a `refused` ShaderError that names what cannot be kept.
   */
  rewrite(plans: readonly EntryPlan[]): C;
}

/** One stage of a pipeline. */
export interface PipelineStage {
  readonly module: ShaderModule;
  readonly entryPoint: EntryPoint;
}
