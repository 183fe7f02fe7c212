// A pipeline with its bodies replaced.
import { required } from '../base/errors.js';
import { declaredBy } from '../captures/stages.js';
import { wordsOf } from '../compilers/words.js';
import { traitsOf } from '../dialects/dialects.js';
import { readModule } from '../dialects/read.js';
import { asSpecialized, type Dialect, type PipelineStage } from '../interface/module.js';
import type { LoadedStage } from '../prepare/load.js';
import type { Constants, ScriptShader } from '../prepare/script.js';
import { probeShaders } from './measure.js';
import type { ProbePlan } from './plan.js';
import { planProbe } from './planner.js';

export interface SubjectOptions extends Pick<ProbePlan, 'provokingVertex'> {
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

/** A probe body drops the constants that no declaration needs, and a script may set only those that exist. */
async function withRemaining(shader: ScriptShader, dialect: Dialect, given: Constants): Promise<ScriptShader> {
  const { file, content = '' } = shader;
  if (Object.keys(given).length === 0) return shader;
  const module = await readModule({ dialect, code: typeof content === 'string' ? content : wordsOf(content) }, file);
  return { ...shader, constants: declaredBy(module, given) };
}

/** Throws where the pipeline cannot be probed. */
export async function subjectOf(stages: readonly LoadedStage[], options: SubjectOptions): Promise<Subject> {
  const specialized = stages.map((stage) => ({ ...stage, entryPoint: asSpecialized(stage.entryPoint) }));
  const plan = { ...planProbe(specialized, options.widened), provokingVertex: options.provokingVertex };
  const own = new Map(specialized.map(({ entryPoint, shader }) => [entryPoint, shader.constants]));
  const bodies = await probeShaders(plan, options.prefix);
  const shaders = plan.stages.map(({ entryPoint }, at) =>
    withRemaining(required(bodies[at], 'a shader'), entryPoint.dialect, {
      ...options.constants,
      ...own.get(entryPoint),
    }),
  );
  return { ...options, stages, dialect: dialectOf(stages), plan, shaders: await Promise.all(shaders) };
}
