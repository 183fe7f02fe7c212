import { type CheckVerdict, checkCapture } from '../captures/check.js';
import { findSources, type Sources } from '../captures/sources.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { type Diagnostic, isError, summarize } from '../interface/diagnostic.js';
import type { TargetName } from '../interface/module.js';
import { checkPipeline } from '../targets/check.js';
import { TARGETS } from '../targets/targets.js';
import { type BeforeCompiling, forEachCapture, type PipelineResult, type Remarks, resultOf } from './captures.js';
import { checkTarget, readChoices, type ShaderInput, type ShaderOptions, UnreadableShaders } from './shaders.js';

export interface CheckOptions extends ShaderOptions {
  readonly target: TargetName;
  /** Whether a warning fails the check too. */
  readonly strict?: boolean;
  /** Whether a pipeline that is `unknown` fails the check, even if its files could be read. */
  readonly failOnUnknown?: boolean;
}

/** All but `ok` and `diagnostics` are absent where the inputs are shader files alone. */
export interface CheckResult extends Partial<Remarks> {
  readonly ok: boolean;
  readonly diagnostics: readonly (Diagnostic & { readonly pipeline?: string })[];
  readonly pipelines?: readonly PipelineResult<CheckVerdict>[];
}

async function checkFiles(shaders: readonly ShaderInput[], options: CheckOptions): Promise<CheckResult> {
  const passes = (diagnostics: readonly Diagnostic[]): boolean =>
    !diagnostics.some((each) => options.strict || isError(each));
  try {
    const { choices, ambiguity } = await readChoices(shaders, options.target, options);
    const found = choices.map((pipelines) => pipelines.flatMap(({ stages, target }) => checkPipeline(stages, target)));
    const [first = [], ...others] = found;
    const told = others.map((each) => new Set(each.map(summarize)));
    const diagnostics = first.filter((each) => told.every((all) => all.has(summarize(each))));
    const ok = passes(diagnostics);
    if (found.some((each) => passes(each) !== ok)) throw ambiguity;
    return { ok, diagnostics };
  } catch (error) {
    if (!(error instanceof UnreadableShaders)) throw error;
    return { ok: false, diagnostics: error.diagnostics };
  }
}

/** Whether this pipeline keeps the check from passing. */
export function fails({ verdict, unreadable }: PipelineResult<CheckVerdict>, options: CheckOptions): boolean {
  const { strict = false, failOnUnknown = false } = options;
  return { ok: false, warning: strict, error: true, unknown: unreadable || failOnUnknown }[verdict];
}

export async function checkSources(
  sources: Sources,
  options: CheckOptions,
  beforeCompiling?: BeforeCompiling,
): Promise<CheckResult> {
  if (sources.collections.length === 0) return checkFiles(sources.named, options);
  checkTarget(options.target);
  const backend = DIALECT_TRAITS[TARGETS[options.target].dialect].home;
  const pipelines: PipelineResult<CheckVerdict>[] = [];
  const diagnostics: CheckResult['diagnostics'][number][] = [];
  const remarks = await forEachCapture(sources, { ...options, backend, beforeCompiling }, async (capture) => {
    const { verdict, unknown, diagnostics: found } = await checkCapture(capture, options.target);
    pipelines.push(resultOf({ ...capture, unknown }, verdict, unknown?.reason));
    for (const each of found) diagnostics.push({ ...each, pipeline: capture.name });
  });
  const isJudged = pipelines.some(({ verdict }) => verdict !== 'unknown');
  const gaps = isJudged ? remarks.gaps : [...remarks.gaps, 'no pipeline could be judged'];
  const ok = gaps.length === 0 && !pipelines.some((pipeline) => fails(pipeline, options));
  return { ok, diagnostics, pipelines, notes: remarks.notes, gaps };
}

/**
 * Checks one pipeline's shader files, or each pipeline in folders, scenes, MoltenVK dumps and Fossilize archives. A shader that does not
 * parse is a diagnostic. It throws for a shader file that is named and missing, and where there is no pipeline.
 */
export async function check(inputs: readonly ShaderInput[], options: CheckOptions): Promise<CheckResult> {
  return checkSources(findSources(inputs), options);
}
