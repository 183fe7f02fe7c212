import type { Stage } from '../../interface/module.js';
import type { IncludedFile } from '../includes.js';
import type { TargetVersions } from '../target-environment.js';

/** What is added to the number of each class of HLSL register to give its binding. */
export interface RegisterShifts {
  readonly t: number;
  readonly s: number;
  readonly u: number;
}

export interface ShadercOptions {
  readonly language: 'glsl' | 'hlsl';
  readonly stage: Stage;
  readonly entryPoint: string;
  readonly defines: Readonly<Record<string, string>>;
  readonly versions: TargetVersions;
  readonly shifts?: RegisterShifts;
  /** GLSL: number the resources that have no binding. HLSL's always are. */
  readonly autoBind?: boolean;
  /** Stop after the preprocessor. */
  readonly preprocess?: boolean;
}

export type Request =
  | { kind: 'shaderc'; library: string; options: ShadercOptions; files: readonly IncludedFile[] }
  | { kind: 'assemble'; library: string; environment: string; text: string }
  | { kind: 'validate'; library: string; environment: string; words: Uint32Array }
  | { kind: 'spirv-to-wgsl'; words: Uint32Array }
  | { kind: 'wgsl-to-spirv'; text: string }
  | { kind: 'naga-version' };

/** One for each request, in order. `unloadable`: the library does not load, and its program must do the job. */
export type Reply =
  | { readonly kind: 'done'; readonly bytes: Uint8Array }
  | { readonly kind: 'refused'; readonly message: string }
  | { readonly kind: 'unloadable' };
