// Plans, rewrites, and checks the result again. If the result is not legal, it throws.

import { required } from '../base/errors.js';
import { rereadModule } from '../dialects/read.js';
import { CODES } from '../interface/codes.js';
import { type Diagnostic, diagnose, type Fault, faultOf, isError } from '../interface/diagnostic.js';
import type { PipelineStage, ShaderModule, TargetName } from '../interface/module.js';
import type { EntryPlan } from '../interface/plan.js';
import { ShaderError } from '../interface/shader-error.js';
import { pipelineFaults, staleFaults } from '../targets/check.js';
import { type Change, changesOf, relinkingsOf } from './changes.js';
import { changesAnything, type PlanOptions, planPipeline } from './plan.js';
import { LegalizeError, refuseAny } from './refusal.js';

export interface Legalized {
  /** The stages given, in that order, as they are now. */
  readonly stages: readonly PipelineStage[];
  /** What each module became; itself, if it needed nothing. */
  readonly modules: ReadonlyMap<ShaderModule, ShaderModule>;
  readonly plans: readonly EntryPlan[];
  readonly changes: readonly Change[];
  /** What the checker still warns of. */
  readonly warnings: readonly Diagnostic[];
}

/** The APIs tolerate most stale attributes, so no draw would show that a rewrite had missed one. */
const needsRepair = (fault: Fault): boolean => isError(fault) || fault.code === 'stale-attributes';

/** The faults that are left after the repair, at the user's own lines where the first check saw them too. */
function remainingFaults(before: readonly Fault[], after: readonly Fault[], target: TargetName): Diagnostic[] {
  const kindOf = ({ code, labels: [{ file, stage }] }: Fault): string => `${code} ${stage} ${file}`;
  const placeOf = (fault: Fault): string => `${fault.location} ${kindOf(fault)}`;
  const places = new Set(after.map(placeOf));
  const known = before.filter((old) => places.has(placeOf(old)));
  const kinds = new Set(known.map(kindOf));
  const fresh = after
    .filter((each) => !kinds.has(kindOf(each)))
    .map((each) => diagnose({ ...each, severity: 'error', message: `once repaired, ${each.message}` }, target, true));
  return [
    ...known.map((each) => diagnose(each, target, true)),
    ...fresh.map((each) => ({ ...each, line: null, excerpts: [] })),
  ];
}

async function rewrite(module: ShaderModule, plans: readonly EntryPlan[]): Promise<ShaderModule> {
  if (!plans.some(changesAnything) && staleFaults(module).length === 0) return module;
  return rereadModule(module, module.rewrite(plans.filter(changesAnything)));
}

/** Throws a LegalizeError that names each thing that would need a guess. */
export async function legalizePipeline(
  stages: readonly PipelineStage[],
  target: TargetName,
  options: PlanOptions = {},
): Promise<Legalized> {
  const found = pipelineFaults(stages, target, options.state);
  const before = found.filter(isError);
  refuseAny(
    before.filter(({ code }) => CODES[code].repair === 'never'),
    target,
  );
  try {
    const plans = planPipeline(stages, target, options);
    const plansIn = (module: ShaderModule): EntryPlan[] =>
      plans.filter(({ entryPoint }) => module.entryPoints.includes(entryPoint));
    const originals = [...new Set(stages.map(({ module }) => module))];
    const modules = new Map<ShaderModule, ShaderModule>();
    for (const module of originals) modules.set(module, await rewrite(module, plansIn(module)));
    const legal = stages.map((old): PipelineStage => {
      const module = required(modules.get(old.module), 'a rewritten module');
      const entryPoint = module.entryPoints.find(
        ({ name, stage }) => name === old.entryPoint.name && stage === old.entryPoint.stage,
      );
      return { module, entryPoint: required(entryPoint, `the rewritten ${old.entryPoint.name}`) };
    });
    const after = [...modules].every(([old, module]) => old === module)
      ? found
      : pipelineFaults(legal, target, options.state);
    const left = after.filter(needsRepair);
    if (left.length > 0) throw new LegalizeError(remainingFaults(before, left, target));
    const changes = originals.flatMap((module) => changesOf(module, modules.get(module) ?? module, plansIn(module)));
    changes.push(...plans.flatMap(relinkingsOf));
    return { stages: legal, modules, plans, changes, warnings: after.map((each) => diagnose(each, target)) };
  } catch (error) {
    throw error instanceof ShaderError ? new LegalizeError([diagnose(faultOf(error), target)]) : error;
  }
}
