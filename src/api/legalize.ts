import { isDeepStrictEqual } from 'node:util';
import { required, UserError } from '../base/errors.js';
import { findSources, type Sources } from '../captures/sources.js';
import type { Compilers } from '../compilers/compilers.js';
import { createCompilers } from '../compilers/create.js';
import { isSpirv } from '../dialects/dialects.js';
import { diagnose, faultOf } from '../interface/diagnostic.js';
import { ShaderError } from '../interface/shader-error.js';
import { legalizePipeline } from '../legalize/legalize.js';
import { shaderInputOverrides } from '../legalize/overrides.js';
import { LegalizeError } from '../legalize/refusal.js';
import type { Constants } from '../prepare/script.js';
import { TARGETS } from '../targets/targets.js';
import type { BeforeCompiling } from './captures.js';
import { type LegalizeOptions, type LegalizeResult, merged, NOTHING } from './legalize-result.js';
import { outputsOf, refuseClashes } from './outputs.js';
import { checkTarget, type Pipeline, readChoices, type ShaderInput, UnreadableShaders } from './shaders.js';

export type { LegalizeOptions, LegalizeResult };

async function repair(
  { stages, state, target }: Pipeline,
  options: LegalizeOptions,
  compilers: Compilers,
): Promise<LegalizeResult> {
  const { flatten, relocate, emit: language } = options;
  const constants: Constants = Object.assign({}, options.constants, ...stages.map(({ shader }) => shader.constants));
  const legal = await legalizePipeline(stages, target, { flatten, relocate, state });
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
  return { ...NOTHING, diagnostics: error.diagnostics };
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
  const result = merged(parts);
  refuseClashes(result.files);
  return result;
}

export async function legalizeSources(
  sources: Sources,
  options: LegalizeOptions,
  beforeCompiling?: BeforeCompiling,
): Promise<LegalizeResult> {
  if (sources.collections.length > 0) {
    const { target, cache = true } = options;
    checkTarget(target);
    const compilers = createCompilers({ cache });
    const { legalizeCaptures } = await import('./legalize-captures.js');
    return legalizeCaptures(sources, { ...options, beforeCompiling }, ({ stages, state }) =>
      repairAll([{ stages, state, target }], options, compilers).catch(failure),
    );
  }
  try {
    const { choices, ambiguity, compilers } = await readChoices(sources.named, options.target, options);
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

/**
 * Repairs the stage interfaces of one pipeline's shader files, or of each pipeline in scenes and MoltenVK dumps. It writes
 * nothing: the files come back in the result.
 */
export async function legalize(inputs: readonly ShaderInput[], options: LegalizeOptions): Promise<LegalizeResult> {
  return legalizeSources(findSources(inputs), options);
}
