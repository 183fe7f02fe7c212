// Runs one attempt, and says what came of it.
import { required, Unsupported } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import type { Harness } from '../harness/harness.js';
import { judge, readsOf, verdictOn } from '../harness/judge.js';
import type { RunOutcome } from '../harness/runner-process.js';
import type { Code, Stage } from '../interface/module.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import { prepareJob } from '../prepare/job.js';
import type { Prepared } from '../prepare/prepared.js';
import type { Script, ScriptCommand, ScriptShader } from '../prepare/script.js';
import { throughCompiler } from '../prepare/through.js';
import { sceneFrom } from '../scene/load.js';
import type { TestCase } from '../scene/scene.js';
import { type Attempt, type ShapeScene, shapeSceneOf } from './scene.js';
import { complaint, gistOf, type Symptom, wrongValue } from './symptom.js';

export const SCENE_FILE = 'finding.scene.yaml';

/** What the compiler, or our route, made of one stage. */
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

const LACKS =
  /cannot emit|not (yet |currently )?(supported|implemented)|un(implemented|supported)|(does not|doesn't) support/i;
/** What a compiler that caught its own fault says. */
const INTERNAL =
  /panicked|internal (compiler )?error(?!: compilation succeeded)|assert(ion)? fail|segmentation fault|compilation aborted/i;

const DEVICES_FAULT = 'the device fails this source with no compiler in between';

const lacking = (status: 'unsupported' | 'skipped', message: string): Outcome => ({ status, reason: gistOf(message) });

export class Examiner {
  readonly #harness: Harness;
  readonly compilers: Compilers;

  constructor(harness: Harness, compilers: Compilers) {
    this.#harness = harness;
    this.compilers = compilers;
  }

  /** Rejects only where the compiler cannot be used at all. */
  async examine(attempt: Attempt): Promise<Examined> {
    const staging = shapeSceneOf(attempt);
    const testCase = (await sceneFrom(staging.scene, { file: SCENE_FILE })).caseFor(this.#harness.backend);
    const stageOutputs: StageOutput[] = [];
    const compiled = await this.#compile(testCase.script, attempt, stageOutputs);
    const outcome =
      'commands' in compiled ? await this.#run({ ...testCase, script: compiled }, staging, stageOutputs) : compiled;
    if ('status' in outcome) return outcome;
    if ('commands' in compiled && (await this.#isDevicesFault(attempt, outcome))) {
      return { status: 'skipped', reason: DEVICES_FAULT };
    }
    return { ...outcome, status: 'failed', attempt, stageOutputs };
  }

  /** Drivers mishandle composites too. Only Vulkan and GLSL can show that, since no other pair runs them untranslated. */
  async #isDevicesFault({ shape, profile, compiler }: Attempt, { kind }: Symptom): Promise<boolean> {
    if (!compiler || profile.backend !== 'vulkan' || profile.language !== 'glsl') return false;
    if (kind !== 'wrong-value' && kind !== 'crash') return false;
    return (await this.examine({ shape, profile, control: 'untouched' })).status === 'failed';
  }

  /** Ahead of the rest, so that what the compiler says is not taken for what the API says. */
  async #compile(script: Script, { compiler }: Attempt, stageOutputs: StageOutput[]): Promise<Script | Outcome> {
    if (!compiler) return script;
    const errors: unknown[] = [];
    const through = async (shader: ScriptShader): Promise<ScriptShader[]> => {
      if (!shader.compiler) return [shader];
      const outputs = await throughCompiler(shader, compiler, this.#harness.backend, this.compilers);
      for (const { stage = 'vertex', file, content = '' } of outputs) stageOutputs.push({ stage, file, code: content });
      return outputs;
    };
    const commands: ScriptCommand[] = [];
    for (const command of script.commands) {
      if (!('shaders' in command)) commands.push(command);
      else {
        const settled = await Promise.allSettled(command.shaders.map(through));
        errors.push(...settled.flatMap((each) => (each.status === 'rejected' ? [each.reason] : [])));
        commands.push({
          ...command,
          shaders: settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : [])),
        });
      }
    }
    const outcomes = errors.map((error): Outcome => {
      if (error instanceof Unsupported) return lacking('unsupported', error.message);
      if (!(error instanceof ShaderError)) throw error;
      if (error instanceof CompilerCrash || INTERNAL.test(error.reason)) return complaint('crash', error.message);
      const lacks = (compiler.unsupported ?? LACKS).test(error.reason);
      return lacks ? lacking('unsupported', error.message) : complaint('refusal', error.message);
    });
    return outcomes.find((outcome) => 'kind' in outcome) ?? outcomes[0] ?? { ...script, commands };
  }

  async #run(testCase: TestCase, { pipeline, scene }: ShapeScene, stageOutputs: StageOutput[]): Promise<Outcome> {
    const { backend, report: device } = this.#harness;
    const ours = scene.legalize !== undefined;
    let prepared: Prepared;
    try {
      prepared = await prepareJob(testCase.script, { backend, device, compilers: this.compilers });
    } catch (error) {
      return complaint('crash', verdictOn(error).message);
    }
    let outcome: RunOutcome | undefined;
    const run = async (): Promise<RunOutcome> => {
      outcome = await this.#harness.run(prepared.job);
      return outcome;
    };
    const { status, message, mismatches: [mismatch] = [] } = await judge(testCase, prepared, run, { file: SCENE_FILE });
    if (status === 'pass') return { status: 'passed' };
    if (status === 'skip') return lacking(ours && !outcome ? 'unsupported' : 'skipped', message);
    if (ours) {
      const extension = { dawn: 'wgsl', vulkan: 'spv', metal: 'metal' }[backend];
      for (const { entryPoint, ran } of prepared.traces) {
        stageOutputs.push({ stage: entryPoint.stage, file: `${entryPoint.file}.interstage.${extension}`, code: ran });
      }
    }
    if (status !== 'fail') return complaint('crash', message);
    if (!mismatch || outcome?.kind !== 'done')
      return complaint(ours && !outcome ? 'refusal' : 'invalid-output', message);
    const bytes = required(readsOf(prepared, outcome).get(testCase.expectations[0]?.read ?? -1), 'the first target');
    return wrongValue(pipeline, new Float32Array(Uint8Array.from(bytes).buffer), mismatch, message);
  }
}
