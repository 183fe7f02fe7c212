// Runs one attempt, and says what came of it.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { MissingTool, required, UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { INTERNAL_ERROR, LACKS } from '../compilers/refusals.js';
import { traitsOf } from '../dialects/dialects.js';
import type { Harness } from '../harness/harness.js';
import { judge, verdictOn } from '../harness/judge.js';
import type { RunOutcome } from '../harness/runner-process.js';
import type { Code, Stage } from '../interface/module.js';
import { type Failure, worstOf } from '../prepare/failure.js';
import { prepareJob } from '../prepare/job.js';
import type { Prepared } from '../prepare/prepared.js';
import { sceneFrom } from '../scene/load.js';
import type { TestCase } from '../scene/scene.js';
import { isAtHome } from './rules.js';
import { type Attempt, type ShapeScene, shapeSceneOf } from './scene.js';
import { complaint, gistOf, type Symptom, wrongValue } from './symptom.js';

export const SCENE_FILE = 'finding.scene.yaml';

/** What the compiler, or the default translation, made of one stage. */
export interface StageOutput {
  readonly stage: Stage;
  readonly file: string;
  readonly code: Code | Uint8Array;
}

export interface FailedAttempt extends Symptom {
  readonly status: 'failed';
  readonly attempt: Attempt;
  readonly stageOutputs: readonly StageOutput[];
}

export type Examined =
  | { readonly status: 'passed' }
  /** `unsupported`: the compiler says so. `skipped`: the device lacks something, or is itself at fault. */
  | { readonly status: 'unsupported' | 'skipped'; readonly reason: string }
  | FailedAttempt;

type Outcome = Exclude<Examined, FailedAttempt> | Symptom;

const DEVICES_FAULT = 'the device fails this source with no compiler in between';

const lacking = (status: 'unsupported' | 'skipped', message: string): Outcome => ({ status, reason: gistOf(message) });

/** What the compiler under test said of a stage. */
function compilerOutcome({ kind, message, file }: Failure, lacks = LACKS): Outcome {
  if (kind === 'mistake') throw new UserError(message);
  if (kind === 'crash' || INTERNAL_ERROR.test(message)) return complaint('crash', message);
  return kind === 'unsupported' || lacks.test(message.replace(`${file}: `, ''))
    ? lacking('unsupported', message)
    : complaint('refusal', message);
}

function stageOutputsOf({ compilerOutputs, traces }: Prepared, { compiler, profile }: Attempt): StageOutput[] {
  if (compiler)
    return compilerOutputs.map(({ stage = 'vertex', file, content = '' }) => ({ stage, file, code: content }));
  const { extension } = traitsOf(BACKEND_TRAITS[profile.backend]);
  return traces.map(({ entryPoint: { stage, file }, ran }) => ({
    stage,
    file: `${file}.interstage.${extension}`,
    code: ran,
  }));
}

export class Examiner {
  readonly #harness: Harness;
  readonly compilers: Compilers;

  constructor(harness: Harness, compilers: Compilers) {
    this.#harness = harness;
    this.compilers = compilers;
  }

  /** Rejects only where the compiler cannot be used at all. */
  async examine(attempt: Attempt): Promise<Examined> {
    const { backend, report: device } = this.#harness;
    const shapeScene = shapeSceneOf(attempt);
    const testCase = (await sceneFrom(shapeScene.scene, { file: SCENE_FILE })).caseFor(backend);
    let prepared: Prepared;
    try {
      prepared = await prepareJob(testCase.script, { backend, device, compilers: this.compilers });
    } catch (error) {
      if (error instanceof MissingTool) throw error;
      return { ...complaint('crash', verdictOn(error).message), status: 'failed', attempt, stageOutputs: [] };
    }
    const said = prepared.failures
      .filter(({ by }) => by === 'compiler-under-test')
      .map((failure) => compilerOutcome(failure, attempt.compiler?.unsupported));
    const outcome = said.find((each) => 'kind' in each) ?? said[0] ?? (await this.#run(testCase, prepared, shapeScene));
    if ('status' in outcome) return outcome;
    if (said.length === 0 && (await this.#isDevicesFault(attempt, outcome)))
      return { status: 'skipped', reason: DEVICES_FAULT };
    return { ...outcome, status: 'failed', attempt, stageOutputs: stageOutputsOf(prepared, attempt) };
  }

  /** Drivers mishandle composites too. Only GLSL on Vulkan can show that, since nothing else runs them untranslated. */
  async #isDevicesFault({ shape, profile, compiler }: Attempt, { kind }: Symptom): Promise<boolean> {
    if (!compiler || profile.language !== 'glsl' || !isAtHome(profile)) return false;
    if (kind !== 'wrong-value' && kind !== 'crash') return false;
    return (await this.examine({ shape, profile, control: 'untouched' })).status === 'failed';
  }

  async #run(testCase: TestCase, prepared: Prepared, { pipeline, scene }: ShapeScene): Promise<Outcome> {
    const run = (): Promise<RunOutcome> => this.#harness.run(prepared.job);
    const { verdict, failures, reads } = await judge(testCase, prepared, run, { file: SCENE_FILE });
    const { status, message, mismatches: [mismatch] = [] } = verdict;
    // With no compiler under test, our own legalizer and translation are what is tested.
    const bySubject = scene.legalize !== undefined && worstOf(failures)?.by === 'interstage';
    if (status === 'pass') return { status: 'passed' };
    if (status === 'skip') return lacking(bySubject ? 'unsupported' : 'skipped', message);
    if (status !== 'fail') return complaint('crash', message);
    if (!mismatch) return complaint(bySubject ? 'refusal' : 'invalid-output', message);
    const bytes = required(reads?.get(testCase.expectations[0]?.read ?? -1), 'the first target');
    return wrongValue(pipeline, new Float32Array(Uint8Array.from(bytes).buffer), mismatch, message);
  }
}
