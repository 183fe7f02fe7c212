import type { Diagnostic } from '../interface/diagnostic.js';
import type { TargetName } from '../interface/module.js';
import type { Change } from '../legalize/changes.js';
import type { ShaderInputOverrides } from '../legalize/overrides.js';
import type { LegalizeOptions as Repairs } from '../legalize/plan.js';
import type { PipelineResult } from './captures.js';
import type { EmitLanguage } from './emit.js';
import type { LegalizedFile } from './outputs.js';
import type { ShaderOptions } from './shaders.js';

export interface LegalizeOptions extends ShaderOptions, Repairs {
  readonly target: TargetName;
  /** Translate the result. Default: WGSL and MSL stay as they are, and all else is SPIR-V. */
  readonly emit?: EmitLanguage;
}

export const LEGALIZE_VERDICTS = ['repaired', 'unchanged', 'refused', 'unknown'] as const;

/** Of scenes and dumps, each names its pipeline. */
type Listed<T> = readonly (T & { readonly pipeline?: string })[];

export interface LegalizeResult {
  /** False if a shader could not be read or a repair would need a guess. Then there are no files of that pipeline. */
  readonly ok: boolean;
  readonly files: Listed<LegalizedFile>;
  readonly changes: Listed<Change>;
  /** For SPIR-V bound for Metal. */
  readonly shaderInputOverrides: Listed<ShaderInputOverrides>;
  /** The reasons for a refusal, or else the warnings that remain. */
  readonly diagnostics: Listed<Diagnostic>;
  /** Absent where the inputs are shader files. */
  readonly pipelines?: readonly PipelineResult<(typeof LEGALIZE_VERDICTS)[number]>[];
}

export const NOTHING: LegalizeResult = { ok: false, files: [], changes: [], shaderInputOverrides: [], diagnostics: [] };

export function merged(parts: readonly LegalizeResult[]): LegalizeResult {
  return {
    ok: parts.every(({ ok }) => ok),
    files: parts.flatMap((part) => part.files),
    changes: parts.flatMap((part) => part.changes),
    shaderInputOverrides: parts.flatMap((part) => part.shaderInputOverrides),
    diagnostics: parts.flatMap((part) => part.diagnostics),
  };
}
