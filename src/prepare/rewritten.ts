// A change to one stage that repairs nothing.
import { required } from '../base/errors.js';
import { rereadModule } from '../dialects/read.js';
import type { PipelineStage } from '../interface/module.js';
import type { EntryPlan } from '../interface/plan.js';
import { type PlanOptions, planPipeline } from '../legalize/plan.js';
import type { Target } from '../targets/target.js';

/** It has every slot, and changes none. */
export function keepingPlan(stage: PipelineStage, target: Target, options?: PlanOptions): EntryPlan {
  const plan = required(planPipeline([stage], target.name, options)[0], 'a plan');
  return { ...plan, inputs: { ...plan.inputs, action: 'keep' }, outputs: { ...plan.outputs, action: 'keep' } };
}

export async function rewritten<Stage extends PipelineStage>(stage: Stage, plan: EntryPlan): Promise<Stage> {
  const module = await rereadModule(stage.module, stage.module.rewrite([plan]));
  const { name, stage: kind } = stage.entryPoint;
  const entryPoint = module.entryPoints.find((each) => each.name === name && each.stage === kind);
  return { ...stage, module, entryPoint: required(entryPoint, 'the rewritten entry point') };
}
