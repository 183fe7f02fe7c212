import { isDeepStrictEqual } from 'node:util';
import { required, UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { isSpirv } from '../dialects/dialects.js';
import { type Diagnostic, diagnose, faultOf } from '../interface/diagnostic.js';
import type { TargetName } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import type { Change } from '../legalize/changes.js';
import { legalizePipeline } from '../legalize/legalize.js';
import { type ShaderInputOverrides, shaderInputOverrides } from '../legalize/overrides.js';
import type { LegalizeOptions as Repairs } from '../legalize/plan.js';
import { LegalizeError } from '../legalize/refusal.js';
import { TARGETS } from '../targets/targets.js';
import type { EmitLanguage } from './emit.js';
import { type LegalizedFile, outputsOf, refuseClashes } from './outputs.js';
import { type Pipeline, readChoices, type ShaderInput, type ShaderOptions, UnreadableShaders } from './shaders.js';

export interface LegalizeOptions extends ShaderOptions, Repairs {
  readonly target: TargetName;
  /** Translate the result. Default: WGSL and MSL stay as they are, and all else is SPIR-V. */
  readonly emit?: EmitLanguage;
}

export interface LegalizeResult {
  /** False if a shader could not be read or a repair would need a guess. Then there are no files. */
  readonly ok: boolean;
  readonly files: readonly LegalizedFile[];
  readonly changes: readonly Change[];
  /** For SPIR-V bound for Metal. */
  readonly shaderInputOverrides: readonly ShaderInputOverrides[];
  /** The reasons for a refusal, or else the warnings that remain. */
  readonly diagnostics: readonly Diagnostic[];
}

async function repair(
  { stages, target }: Pipeline,
  options: LegalizeOptions,
  compilers: Compilers,
): Promise<LegalizeResult> {
  const { flatten, relocate, emit: language, constants = {} } = options;
  const legal = await legalizePipeline(stages, target, { flatten, relocate });
  const { files, changes } =
    language === undefined || stages.every(({ module }) => module.dialect === language)
      ? { files: await outputsOf(stages, legal.modules, compilers), changes: [] }
      : await (await import('./emit.js')).emit(stages, legal.stages, { language, constants, compilers });
  return {
    ok: true,
    files,
    changes: [...legal.changes, ...changes],
    shaderInputOverrides: TARGETS[target].dialect === 'msl' ? shaderInputOverrides(legal.plans) : [],
    diagnostics: legal.warnings,
  };
}

/** With no API's rules, since those are what `legalize` repairs. */
const ANY_SPIRV = 'spv1.6';

/**
 * Rewrites and translations take a module to be valid. Only once one has broken down is that checked, so a module
 * that spirv-val dislikes in some harmless way is still translated.
 */
async function blameInvalidModule(error: unknown, { stages, target }: Pipeline, compilers: Compilers): Promise<never> {
  if (error instanceof UserError) throw error;
  for (const { code, file } of new Set(stages.map(({ module }) => module).filter(isSpirv))) {
    const complaint = await compilers.validate(code, ANY_SPIRV);
    if (!complaint) continue;
    const fault = faultOf(new ShaderError('malformed-module', `it is not valid SPIR-V: ${complaint}`, file));
    throw new UnreadableShaders([diagnose(fault, target)]);
  }
  throw error;
}

function failure(error: unknown): LegalizeResult {
  if (!(error instanceof LegalizeError || error instanceof UnreadableShaders)) throw error;
  return { ok: false, files: [], changes: [], shaderInputOverrides: [], diagnostics: error.diagnostics };
}

async function repairAll(
  pipelines: readonly Pipeline[],
  options: LegalizeOptions,
  compilers: Compilers,
): Promise<LegalizeResult> {
  const parts = await Promise.all(
    pipelines.map((pipeline) =>
      repair(pipeline, options, compilers).catch((error) => blameInvalidModule(error, pipeline, compilers)),
    ),
  );
  const files = parts.flatMap((part) => part.files);
  refuseClashes(files);
  return {
    ok: true,
    files,
    changes: parts.flatMap((part) => part.changes),
    shaderInputOverrides: parts.flatMap((part) => part.shaderInputOverrides),
    diagnostics: parts.flatMap((part) => part.diagnostics),
  };
}

/** Repairs one pipeline's stage interfaces. It writes nothing: the files come back in the result. */
export async function legalize(shaders: readonly ShaderInput[], options: LegalizeOptions): Promise<LegalizeResult> {
  try {
    const { choices, ambiguity, compilers } = await readChoices(shaders, options.target, options);
    const [first, ...others] = await Promise.all(
      choices.map((each) => repairAll(each, options, compilers).catch(failure)),
    );
    const result = required(first, 'a result');
    if (others.some(({ files }) => !isDeepStrictEqual(files, result.files))) throw ambiguity;
    return result;
  } catch (error) {
    return failure(error);
  }
}
