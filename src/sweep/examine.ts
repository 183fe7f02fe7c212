// Runs one attempt, and says what came of it.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { MissingTool, required } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import type { CompilerUnderTest } from '../compilers/under-test.js';
import { traitsOf } from '../dialects/dialects.js';
import type { Harness } from '../harness/harness.js';
import { judge, verdictOn } from '../harness/judge.js';
import type { RunOutcome } from '../harness/runner-process.js';
import { worstOf } from '../prepare/failure.js';
import { prepareJob } from '../prepare/job.js';
import type { Prepared } from '../prepare/prepared.js';
import type { Script } from '../prepare/script.js';
import { sceneFrom } from '../scene/load.js';
import type { TestCase } from '../scene/scene.js';
import type { Attempt, AttemptScene, FailedAttempt, Family, StageOutput } from './family.js';
import { recording } from './finding/compilations.js';
import { SCENE_FILE } from './finding/folder.js';
import { isAtHome } from './rules.js';
import { compilerSymptom, complaint, gistOf, type Symptom } from './symptom.js';

type Unfailed =
  | { readonly status: 'passed' }
  /** `unsupported`: the compiler says so. `skipped`: the device lacks something, or is itself at fault. */
  | { readonly status: 'unsupported' | 'skipped'; readonly reason: string };

export type Examined<S> = Unfailed | FailedAttempt<S>;

type Outcome = Unfailed | Symptom;

const DEVICES_FAULT = 'the device fails this source with no compiler in between';

function stageOutputsOf({ compilerOutputs, traces }: Prepared, { compiler, profile }: Attempt<unknown>): StageOutput[] {
  if (compiler)
    return compilerOutputs.map(({ stage = 'vertex', file, content = '' }) => ({ stage, file, code: content }));
  const { extension } = traitsOf(BACKEND_TRAITS[profile.backend]);
  return traces.map(({ entryPoint: { stage, file }, ran }) => ({
    stage,
    file: `${file}.interstage.${extension}`,
    code: ran,
  }));
}

/** `compiler` takes the place of the one that the shaders name. */
function through(compiler: CompilerUnderTest | undefined, script: Script): Script {
  const commands = script.commands.map((command) =>
    'shaders' in command
      ? { ...command, shaders: command.shaders.map((shader) => (shader.compiler ? { ...shader, compiler } : shader)) }
      : command,
  );
  return { ...script, commands };
}

export class Examiner<S> {
  readonly #harness: Harness;

  constructor(
    readonly family: Family<S>,
    harness: Harness,
    readonly compilers: Compilers,
  ) {
    this.#harness = harness;
  }

  /** Rejects only where the compiler cannot be used at all. */
  async examine(attempt: Attempt<S>): Promise<Examined<S>> {
    const { backend, report: device } = this.#harness;
    const written = this.family.sceneOf(attempt);
    const testCase = (await sceneFrom(written.scene, { file: SCENE_FILE })).caseFor(backend);
    const { compiler, compilations } = attempt.compiler ? recording(attempt.compiler) : {};
    const failed = { status: 'failed', attempt, compilations } as const;
    let prepared: Prepared;
    try {
      prepared = await prepareJob(through(compiler, testCase.script), { backend, device, compilers: this.compilers });
    } catch (error) {
      if (error instanceof MissingTool) throw error;
      return { ...complaint('crash', verdictOn(error).message), ...failed, stageOutputs: [] };
    }
    const said = prepared.failures
      .filter(({ by }) => by === 'compiler-under-test')
      .map((failure) => compilerSymptom(failure, compiler?.unsupported));
    const outcome =
      said.find((each) => 'kind' in each) ?? said[0] ?? (await this.#run(attempt, testCase, prepared, written));
    if ('lack' in outcome) return { status: 'unsupported', reason: outcome.lack };
    if ('status' in outcome) return outcome;
    if (said.length === 0 && (await this.#isDevicesFault(attempt, outcome)))
      return { status: 'skipped', reason: DEVICES_FAULT };
    return { ...outcome, ...failed, stageOutputs: stageOutputsOf(prepared, attempt) };
  }

  /** Drivers mishandle composites too. Only GLSL on Vulkan can show that, since nothing else runs them untranslated. */
  async #isDevicesFault({ shape, profile, compiler }: Attempt<S>, { kind }: Symptom): Promise<boolean> {
    if (!compiler || profile.language !== 'glsl' || !isAtHome(profile)) return false;
    if (kind !== 'wrong-value' && kind !== 'crash') return false;
    return (await this.examine({ shape, profile, control: 'untouched' })).status === 'failed';
  }

  async #run(attempt: Attempt<S>, testCase: TestCase, prepared: Prepared, written: AttemptScene): Promise<Outcome> {
    const run = (): Promise<RunOutcome> => this.#harness.run(prepared.job);
    const { verdict, failures, reads } = await judge(testCase, prepared, run, { file: SCENE_FILE });
    const { status, message, mismatches: [mismatch] = [] } = verdict;
    // With no compiler under test, our own legalizer and translation are what is tested.
    const bySubject = !attempt.compiler && attempt.control !== 'untouched' && worstOf(failures)?.by === 'interstage';
    if (status === 'pass') return { status: 'passed' };
    if (status === 'skip') return { status: bySubject ? 'unsupported' : 'skipped', reason: gistOf(message) };
    // The scene suits the source, so the output asks for something that the source did not.
    if (attempt.compiler && worstOf(failures)?.kind === 'mistake') return complaint('invalid-output', message);
    if (status !== 'fail' || worstOf(failures)?.kind === 'crash') return complaint('crash', message);
    if (!mismatch) return complaint(bySubject ? 'refusal' : 'invalid-output', message);
    const floats = testCase.expectations.map(({ read }) => {
      const bytes = Uint8Array.from(required(reads?.get(read), "an expectation's read"));
      return new Float32Array(bytes.buffer, 0, Math.floor(bytes.length / Float32Array.BYTES_PER_ELEMENT));
    });
    return written.wrongValue(floats, mismatch, message);
  }
}
