// Plans, rewrites, and then reads the result back and checks it: what comes out is legal, or nothing does.
import { required } from '../base/errors.js';
import { rereadModule } from '../dialects/read.js';
import { type Diagnostic, diagnose, faultOf, isError } from '../interface/diagnostic.js';
import type { PipelineStage, ShaderModule, TargetName } from '../interface/module.js';
import type { EntryPlan } from '../interface/plan.js';
import { ShaderError } from '../interface/shader-error.js';
import { checkPipeline, staleFaults } from '../targets/check.js';
import { type Change, changesOf, relinkingsOf } from './changes.js';
import { changesAnything, type PlanOptions, planPipeline } from './plan.js';
import { LegalizeError } from './refusal.js';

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

/** No plan mends these: a value would change its type, or something would have to be invented. */
const BEYOND_REPAIR = new Set([
  'invalid-attribute',
  'invalid-type',
  'invalid-built-in',
  'missing-position',
  'missing-array',
  'unsupported-stage',
  'no-translation',
  'too-large',
  'recursive-type',
]);

/** The APIs tolerate most stale attributes, so no draw would show that a rewrite had missed one. */
const needsRepair = (diagnostic: Diagnostic): boolean => isError(diagnostic) || diagnostic.code === 'stale-attributes';

/** The faults that outlive the repair, at the user's own lines where the first check saw them too. */
function survivors(before: readonly Diagnostic[], after: readonly Diagnostic[]): Diagnostic[] {
  const same = (a: Diagnostic, b: Diagnostic): boolean => a.code === b.code && a.file === b.file && a.stage === b.stage;
  const known = before.filter((old) => after.some((each) => same(old, each) && old.location === each.location));
  const fresh = after.filter((each) => !known.some((old) => same(old, each)));
  return [
    ...known,
    ...fresh.map((each) => ({ ...each, message: `once repaired, ${each.message}`, line: null, excerpts: [] })),
  ].map((each) => ({
    ...each,
    remedy: each.remedy.replace(/:? (between stages, )?`interstage legalize` does$/, ' by hand'),
  }));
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
  const found = checkPipeline(stages, target);
  const before = found.filter(isError);
  const hopeless = before.filter(({ code }) => BEYOND_REPAIR.has(code));
  if (hopeless.length > 0) throw new LegalizeError(hopeless);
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
    const after = [...modules].every(([old, module]) => old === module) ? found : checkPipeline(legal, target);
    const left = after.filter(needsRepair).map((each): Diagnostic => ({ ...each, severity: 'error' }));
    if (left.length > 0) throw new LegalizeError(survivors(before, left));
    const changes = originals.flatMap((module) => changesOf(module, modules.get(module) ?? module, plansIn(module)));
    if (options.relocate) changes.push(...relinkingsOf(stages.map(({ entryPoint }) => entryPoint)));
    return { stages: legal, modules, plans, changes, warnings: after };
  } catch (error) {
    throw error instanceof ShaderError ? new LegalizeError([diagnose(faultOf(error), target)]) : error;
  }
}
