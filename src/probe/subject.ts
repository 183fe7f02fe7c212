// A pipeline with its bodies replaced.
import { required } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { asSpecialized, type Dialect, type PipelineStage } from '../interface/module.js';
import type { ScriptShader } from '../prepare/script.js';
import { probeShaders } from './measure.js';
import type { ProbePlan } from './plan.js';
import { planProbe } from './planner.js';

export interface SubjectOptions {
  /** What its kept files' names start with. */
  readonly prefix: string;
  /** Whether narrow colour outputs are widened on their way to the backend. */
  readonly widened: boolean;
  readonly constants?: Readonly<Record<string, number | boolean>>;
}

export interface Subject extends SubjectOptions {
  readonly stages: readonly PipelineStage[];
  readonly dialect: Dialect;
  readonly plan: ProbePlan;
  readonly shaders: readonly ScriptShader[];
}

/** A stage that cannot be translated decides where the pipeline runs. */
export function dialectOf(stages: readonly PipelineStage[]): Dialect {
  return required(stages.find(({ module }) => !traitsOf(module).portable) ?? stages[0], 'a stage').module.dialect;
}

/** Throws where the pipeline cannot be probed. */
export async function subjectOf(stages: readonly PipelineStage[], options: SubjectOptions): Promise<Subject> {
  const plan = planProbe(
    stages.map((stage) => ({ ...stage, entryPoint: asSpecialized(stage.entryPoint) })),
    options.widened,
  );
  return {
    ...options,
    stages,
    dialect: dialectOf(stages),
    plan,
    shaders: await probeShaders(plan, options.prefix, options.constants),
  };
}
