// What may be changed in a step's shaders. Nothing is repaired silently: a shader in the backend's language runs as
// written, and any other must be legal on its home API before it is legalized for translation.

import { groupBy, WeakMemo } from '../base/collections.js';
import { Rejected, required, Unsupported } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { isSpirv } from '../dialects/dialects.js';
import { isError, summarize } from '../interface/diagnostic.js';
import type { PipelineStage } from '../interface/module.js';
import { legalizePipeline } from '../legalize/legalize.js';
import { changesAnything, type PlanOptions } from '../legalize/plan.js';
import { LegalizeError } from '../legalize/refusal.js';
import { checkPipeline } from '../targets/check.js';
import type { Target } from '../targets/target.js';
import { HOMES, targetFor } from '../targets/targets.js';
import type { LoadedStage } from './load.js';
import { keepingPlan, rewritten } from './rewritten.js';
import type { LegalizeOptions } from './script.js';

/** What the backend needs of the stages, whether or not they are to be repaired. */
export type Needs = Omit<PlanOptions, keyof LegalizeOptions>;

const dialectsOf = <T extends PipelineStage>(stages: readonly T[]): T[][] => [
  ...groupBy(stages, ({ module }) => module.dialect).values(),
];

const homeOf = ([first]: readonly PipelineStage[]): Target => HOMES[required(first, 'a stage').module.dialect];

function errorsAtHome(stages: readonly PipelineStage[]): string[] {
  return dialectsOf(stages).flatMap((group) => checkPipeline(group, homeOf(group).name).filter(isError).map(summarize));
}

/** spirv-val's words for a buffer layout that needs a feature. The translations take any layout. */
const OPTIONAL_LAYOUT = /may be allowed if you enable the (uniformBufferStandardLayout|scalarBlockLayout) feature/;

/** A translator's complaint about an invalid module would read as a skip. glslang's GLSL front end writes none. */
async function validate(
  loaded: readonly LoadedStage[],
  stages: readonly PipelineStage[],
  backend: Target,
  compilers: Compilers,
): Promise<void> {
  const modules = new Set(stages.filter((_, index) => loaded[index]?.language !== 'glsl').map(({ module }) => module));
  for (const { code, file } of [...modules].filter(isSpirv).filter(({ dialect }) => dialect !== backend.dialect)) {
    const complaint = await compilers.validate(code);
    if (complaint && !OPTIONAL_LAYOUT.test(complaint)) throw new Rejected(`${file}: ${complaint}`);
  }
}

/** Only the position changes, and only if the stage is sound enough to wrap; if not, the API will refuse it anyway. */
async function flipOnly(stage: PipelineStage, backend: Target): Promise<PipelineStage> {
  if (stage.entryPoint.stage !== 'vertex' || checkPipeline([stage], backend.name).some(isError)) return stage;
  return rewritten(stage, { ...keepingPlan(stage, backend), flipY: true });
}

function beyond(backend: Target, { diagnostics }: LegalizeError): Unsupported {
  return new Unsupported(`${backend.title} cannot take this interface: ${diagnostics.map(summarize).join('\n')}`);
}

async function translatable(
  stages: readonly PipelineStage[],
  backend: Target,
  needs: Needs,
): Promise<readonly PipelineStage[]> {
  try {
    return (await legalizePipeline(stages, targetFor(stages, backend).name, needs)).stages;
  } catch (error) {
    throw error instanceof LegalizeError ? beyond(backend, error) : error;
  }
}

/** Stages in several dialects have no one home. The others adapt to those in the backend's language, if they can. */
async function adaptMixed(stages: readonly PipelineStage[], backend: Target, needs: Needs): Promise<PipelineStage[]> {
  const isNative = ({ module }: PipelineStage): boolean => module.dialect === backend.dialect;
  const asWritten = async (stage: PipelineStage): Promise<PipelineStage> =>
    needs.flipY ? flipOnly(stage, backend) : stage;
  const together = await legalizePipeline(stages, backend.name, needs).catch((error: unknown) => {
    if (!(error instanceof LegalizeError)) throw error;
    if (!stages.some(isNative)) throw new Rejected(error.diagnostics.map(summarize).join('\n'));
    return undefined;
  });
  const agreed = stages.every((stage, index) => {
    const plan = together?.plans[index];
    return plan && !(isNative(stage) && changesAnything({ ...plan, flipY: false }));
  });
  return Promise.all(
    stages.map(async (stage, index) => {
      if (isNative(stage)) return asWritten(stage);
      return required(agreed ? together?.stages[index] : (await translatable([stage], backend, needs))[0], 'a stage');
    }),
  );
}

async function asLegalized(
  stages: readonly PipelineStage[],
  backend: Target,
  options: PlanOptions,
): Promise<readonly PipelineStage[]> {
  const target = targetFor(stages, backend);
  try {
    return (await legalizePipeline(stages, target.name, options)).stages;
  } catch (error) {
    if (!(error instanceof LegalizeError) || dialectsOf(stages).length > 1 || homeOf(stages) === target) throw error;
    // If the home API would take the repair, it is this backend that falls short.
    await legalizePipeline(stages, homeOf(stages).name, { flatten: options.flatten, relocate: options.relocate });
    throw beyond(backend, error);
  }
}

export interface Repair {
  readonly backend: Target;
  readonly compilers: Compilers;
  /** Absent: never repair. */
  readonly legalize?: LegalizeOptions;
  readonly needs: Needs;
}

async function repairAfresh(
  stages: readonly LoadedStage[],
  { backend, compilers, legalize, needs }: Repair,
): Promise<readonly PipelineStage[]> {
  if (legalize) {
    const legal = await asLegalized(stages, backend, { ...legalize, ...needs });
    await validate(stages, legal, backend, compilers);
    return legal;
  }
  const foreign = stages.filter(({ module }) => module.dialect !== backend.dialect);
  if (foreign.length === 0) return needs.flipY ? Promise.all(stages.map((stage) => flipOnly(stage, backend))) : stages;
  const errors = errorsAtHome(foreign);
  if (errors.length > 0) throw new Rejected(errors.join('\n'));
  await validate(foreign, foreign, backend, compilers);
  return dialectsOf(stages).length > 1 ? adaptMixed(stages, backend, needs) : translatable(stages, backend, needs);
}

const repairs = new WeakMemo<Promise<readonly PipelineStage[]>>();
const serials = new WeakMemo<number>();
let lastSerial = 0;

/**
 * The stages, in the order given, ready to translate or run. Commands with the same stages and needs share one result.
 * Throws Rejected, LegalizeError or Unsupported.
 */
export function repair(stages: readonly LoadedStage[], options: Repair): Promise<readonly PipelineStage[]> {
  const { backend, legalize, needs } = options;
  const { recordLinks = [], colorWidths = [], ...others } = needs;
  if (!stages[0] || recordLinks.length > 0) return repairAfresh(stages, options);
  const identities = stages.map(({ entryPoint }) => serials.get(entryPoint, '', () => ++lastSerial));
  const key = JSON.stringify([identities, backend.name, legalize, [...colorWidths], others]);
  return repairs.get(stages[0].entryPoint, key, () => repairAfresh(stages, options));
}
