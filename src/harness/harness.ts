// One backend, open for work: scripts in, outcomes and verdicts out. Scenes, the probe and the sweep all go through it.
import { availableParallelism, totalmem } from 'node:os';
import { Unsupported } from '../base/errors.js';
import { MEBIBYTE } from '../base/files.js';
import type { Compilers } from '../compilers/compilers.js';
import type { Job } from '../job/job.js';
import type { Backend, DeviceReport } from '../job/runner.js';
import type { Prepared } from '../prepare/prepared.js';
import type { Script } from '../prepare/script.js';
import type { TestCase } from '../scene/scene.js';
import { type LaunchOptions, launchOf } from './fork.js';
import { type JudgeContext, type Judgement, judge, verdictOn } from './judge.js';
import { Pool } from './pool.js';
import { DEFAULT_TIMEOUT, RunnerProcess, type RunOutcome } from './runner-process.js';

export interface HarnessOptions extends LaunchOptions {
  /** The most runners at once. Default: `defaultJobs()`. */
  readonly jobs?: number;
  /** Milliseconds that a runner has for one job. */
  readonly timeout?: number;
  /** Accept a device that would run shaders as native code with the user's rights. Default: false. */
  readonly allowUnconfined?: boolean;
  /** Abandons the opening. */
  readonly signal?: AbortSignal;
}

/** Past this, preparing cannot keep the runners fed. */
const MOST_JOBS = 8;
const MEMORY_PER_JOB = 1024 * MEBIBYTE;

export function defaultJobs(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(1, Math.min(availableParallelism(), MOST_JOBS, Math.floor(memory / MEMORY_PER_JOB)));
}

type PrepareJob = typeof import('../prepare/job.js').prepareJob;

async function loadPreparation(cache: boolean): Promise<{ compilers: Compilers; prepareJob: PrepareJob }> {
  const [{ createCompilers }, { prepareJob }] = await Promise.all([
    import('../compilers/create.js'),
    import('../prepare/job.js'),
  ]);
  return { compilers: createCompilers({ cache }), prepareJob };
}

export class Harness {
  readonly backend: Backend;
  readonly report: DeviceReport;
  readonly compilers: Compilers;
  /** How many scripts to have in hand at once, so that preparing overlaps with running. */
  readonly width: number;
  readonly #pool: Pool;
  readonly #timeout: number;
  readonly #prepareJob: PrepareJob;

  /** Rejects with `Unsupported`, saying why, where the backend has no device. */
  static async open(backend: Backend, options: HarnessOptions = {}): Promise<Harness> {
    // Our own modules load while the runner starts.
    const [runner, preparation] = await Promise.all([
      RunnerProcess.start(launchOf(backend, options), options.signal),
      loadPreparation(options.cache ?? true),
    ]);
    const { unconfined } = runner.report;
    if (unconfined && !options.allowUnconfined) {
      await runner.stop();
      throw new Unsupported(
        `its shaders would run with your rights (${unconfined}); if you trust them, name it with --backend ${backend}`,
      );
    }
    return new Harness(backend, runner, preparation, options);
  }

  private constructor(
    backend: Backend,
    runner: RunnerProcess,
    { compilers, prepareJob }: Awaited<ReturnType<typeof loadPreparation>>,
    { jobs = defaultJobs(), timeout = DEFAULT_TIMEOUT }: HarnessOptions,
  ) {
    this.backend = backend;
    this.report = runner.report;
    this.compilers = compilers;
    this.width = 2 * jobs + 2;
    this.#pool = new Pool(runner, jobs);
    this.#timeout = timeout;
    this.#prepareJob = prepareJob;
  }

  /** Milliseconds that its runners have spent on jobs, summed. */
  get busy(): number {
    return this.#pool.busy;
  }

  prepare(script: Script): Promise<Prepared> {
    return this.#prepareJob(script, { backend: this.backend, device: this.report, compilers: this.compilers });
  }

  /** Never rejects. `executionOf` puts the outcome in the script's terms. */
  run(job: Job): Promise<RunOutcome> {
    return this.#pool.run(job, this.#timeout);
  }

  /** Prepares, runs and compares. Never rejects. */
  async judge(testCase: TestCase, context: JudgeContext): Promise<Judgement & { prepared?: Prepared }> {
    try {
      const prepared = await this.prepare(testCase.script);
      const judgement = await judge(testCase, prepared, () => this.run(prepared.job), {
        ...context,
        report: this.report,
      });
      return { prepared, ...judgement };
    } catch (error) {
      return { verdict: verdictOn(error), failures: [], blamed: new Set(), ran: false };
    }
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}
