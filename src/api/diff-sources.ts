// One run of `diff`. Pipelines run side by side and are taken up in order, so the findings do not depend on the jobs.
import { UserError } from '../base/errors.js';
import type { Capture } from '../captures/capture.js';
import type { Sources } from '../captures/sources.js';
import { createCompilers } from '../compilers/create.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import { inScratch } from '../compilers/tool.js';
import { summaryOf, writeFolder } from '../diff/describe.js';
import { type Finding, Findings } from '../diff/findings.js';
import { keepScenes } from '../diff/keep.js';
import {
  describeStages,
  examinePipeline,
  type PipelineOutcome,
  reasonOf,
  type StageOutcome,
} from '../diff/pipeline.js';
import { causesIn } from '../diff/reference.js';
import { Subjects } from '../diff/subjects.js';
import { Stopped } from '../diff/trials.js';
import { Baseline } from '../harness/baseline.js';
import { isInShard } from '../harness/discover.js';
import { assess } from '../harness/policy.js';
import type { Result, Status } from '../harness/result.js';
import { driverCacheIn, forSmallJobs } from '../harness/runner-environment.js';
import { FINDING_KINDS } from '../sweep/symptom.js';
import { forEachCapture, resultOf } from './captures.js';
import type { DiffedPipeline, DiffedStage, DiffOptions, DiffResult } from './diff-types.js';

const DEFAULTS = { seed: 1, outputDir: 'interstage-results', shrinkTime: 20_000, timeout: 30_000 } as const;

export interface DiffListener {
  warn(message: string): void;
  progress?(state: { readonly done: number; readonly failed: number; readonly findings: number }): void;
}

/** What a baseline and the reporters call it. */
export function statusOf({ verdict, unreadable }: Pick<DiffedPipeline, 'verdict' | 'unreadable'>): Status {
  return unreadable ? 'error' : verdict === 'same' ? 'pass' : verdict === 'different' ? 'fail' : 'skip';
}

function asResult(pipeline: Omit<DiffedPipeline, 'fault'>): Result {
  const { name: scene, backend, device, compiler: name, compilerVersion: version, duration } = pipeline;
  return {
    scene,
    backend,
    device,
    compiler: { name, version },
    status: statusOf(pipeline),
    message: '',
    duration,
    fault: false,
  };
}

function stageOf({ stages: [first, second], examined }: StageOutcome, finding: string | undefined): DiffedStage {
  const { compared = 0, leftOut = 0, causes = 0 } = ('tally' in examined && examined.tally) || {};
  return {
    stage: second ? null : (first?.entryPoint.stage ?? null),
    file: first?.entryPoint.file ?? '',
    verdict: examined.verdict,
    reason: reasonOf(examined),
    ...{ compared, leftOut, leftOutFor: causesIn(causes), finding: finding ?? null },
  };
}

function checkNumbers({
  seed = 0,
  shrinkTime = 0,
  shard = { index: 1, count: 1 },
  updateBaseline,
  baseline,
}: DiffOptions): void {
  for (const [name, value] of Object.entries({ seed, shrinkTime })) {
    if (!Number.isSafeInteger(value) || value < 0)
      throw new UserError(`${name} must be a whole number from 0, not ${value}`);
  }
  if (![shard.index, shard.count].every(Number.isInteger) || shard.index < 1 || shard.index > shard.count) {
    throw new UserError(`there is no shard ${shard.index} of ${shard.count}`);
  }
  if (updateBaseline && baseline === undefined) throw new UserError('--update-baseline needs --baseline FILE');
}

class DiffRun {
  readonly pipelines: DiffedPipeline[] = [];
  readonly kept: string[] = [];
  readonly #scenes = new Map<Finding, string>();
  readonly #findings: Findings;
  readonly #context;

  constructor(
    private readonly subjects: Subjects,
    private readonly options: DiffOptions,
    private readonly baseline: Baseline | undefined,
  ) {
    const {
      seed = DEFAULTS.seed,
      outputDir: directory = DEFAULTS.outputDir,
      shrinkTime = DEFAULTS.shrinkTime,
      cache = true,
    } = options;
    this.#findings = new Findings(shrinkTime, options.signal);
    // One stage is prepared for several runs, so its compilers' output is remembered even with no cache.
    this.#context = {
      seed,
      directory,
      compilers: createCompilers({ cache: cache || 'memory' }),
      portable: options.keep !== undefined,
    };
  }

  get findingCount(): number {
    return this.#scenes.size;
  }

  examine(capture: Capture): Promise<PipelineOutcome[]> {
    return examinePipeline(capture, this.subjects, this.#context);
  }

  /** Calls must not overlap. */
  async takeUp(capture: Capture, outcomes: readonly PipelineOutcome[], duration: number): Promise<void> {
    for (const { subject, verdict, reason, parts } of outcomes) {
      const stages: DiffedStage[] = [];
      for (const part of parts) {
        const { examined, comparison } = part;
        const finding =
          examined.verdict === 'different' && comparison
            ? await this.#findings.add(capture.name, subject, comparison, examined, {
                ...this.#context,
                state: capture.state,
              })
            : undefined;
        if (finding && !this.#scenes.has(finding))
          this.#scenes.set(finding, await writeFolder(finding, this.#context.directory, this.#context.compilers));
        stages.push(stageOf(part, finding && this.#scenes.get(finding)));
      }
      const { harness, use } = subject;
      const known = {
        ...resultOf(capture, verdict, reason),
        ...{
          compiler: use.name,
          compilerVersion: use.version,
          backend: harness.backend,
          device: harness.report.device,
          stages,
          duration,
        },
      };
      const pipeline = { ...known, ...assess(asResult(known), { ...this.options, baseline: this.baseline }) };
      this.pipelines.push(pipeline);
      this.options.onPipeline?.(pipeline);
    }
    await this.#keep(capture, outcomes);
  }

  async #keep({ name }: Capture, outcomes: readonly PipelineOutcome[]): Promise<void> {
    const { keep } = this.options;
    const agreeing = outcomes.find(({ verdict }) => verdict === 'same');
    if (keep === undefined || !agreeing || outcomes.some(({ verdict }) => verdict === 'different')) return;
    for (const { stages, examined } of agreeing.parts) {
      try {
        if (examined.verdict !== 'same') continue;
        const scenes = await keepScenes(name, examined.references, keep);
        this.kept.push(...scenes);
        if (scenes.length === 0)
          this.notes.push(`no scene is kept for ${describeStages(stages)} of ${name}, since all it writes is inexact`);
      } catch (error) {
        if (!(error instanceof Stopped)) throw error;
        this.notes.push(`no scene is kept for ${name}, since the check of precision could not run: ${error.message}`);
      }
    }
  }

  readonly notes: string[] = [];

  findings(): DiffResult['findings'] {
    return Array.from(this.#scenes, ([finding, scene]) => {
      const { smallest, subject, pipelines, shrunk } = finding;
      const { backend } = subject.harness;
      return {
        summary: summaryOf(finding),
        kind: smallest.kind,
        scene,
        compiler: subject.use.name,
        backend,
        pipelines: [...pipelines],
        shrunk,
      };
    }).sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind));
  }
}

/** When `options.signal` aborts, it gives the results so far. */
export async function diffSources(sources: Sources, options: DiffOptions, listener: DiffListener): Promise<DiffResult> {
  checkNumbers(options);
  if (options.cache ?? true) return diffWith({}, sources, options, listener);
  // A stage's partner runs beside the source, the controls and the output, and need be compiled only once.
  return inScratch((folder) => diffWith(driverCacheIn(folder), sources, options, listener));
}

async function diffWith(
  environment: Readonly<Record<string, string>>,
  sources: Sources,
  options: DiffOptions,
  listener: DiffListener,
): Promise<DiffResult> {
  const {
    backends,
    device,
    requireHardware,
    validation,
    cache = true,
    jobs,
    timeout = DEFAULTS.timeout,
    signal,
    shard,
  } = options;
  const { against, againstDevice, updateBaseline } = options;
  const baseline =
    options.baseline === undefined ? undefined : new Baseline(options.baseline, { toUpdate: updateBaseline });
  await ensureSetUp();
  const subjects = await Subjects.open({
    ...{ backends, device, requireHardware, validation, cache, jobs, timeout, signal, against, againstDevice },
    ...{
      compilers: [options.compiler ?? []].flat(),
      warn: listener.warn,
      // Where the drivers are what is compared, they run as they do for anyone.
      environment: { ...environment, ...(againstDevice === undefined && forSmallJobs()) },
    },
  });
  const run = new DiffRun(subjects, options, baseline);
  const stopped = new Promise<undefined>((resolve) => signal?.addEventListener('abort', () => resolve(undefined)));
  const inHand: Promise<void>[] = [];
  let done = 0;

  async function visit(capture: Capture): Promise<void> {
    if (shard && !isInShard(capture.name, shard)) return;
    if (inHand.length >= subjects.width) await inHand.shift();
    signal?.throwIfAborted();
    const began = performance.now();
    const examining = run
      .examine(capture)
      .then((outcomes) => ({ outcomes, duration: Math.round(performance.now() - began) }));
    const turn = Promise.all([examining, inHand.at(-1)]).then(async ([{ outcomes, duration }]) => {
      // Ctrl-C also ends the compilers, and no pipeline is to be blamed for that.
      await new Promise((resolve) => setImmediate(resolve));
      if (signal?.aborted) return;
      await run.takeUp(capture, outcomes, duration);
      const failed = run.pipelines.filter(({ verdict }) => verdict === 'different').length;
      listener.progress?.({ done: ++done, failed, findings: run.findingCount });
    });
    // It is awaited in its turn.
    turn.catch(() => {});
    inHand.push(turn);
  }

  const reading = forEachCapture(sources, { ...options, backend: 'vulkan' }, visit).then(async (remarks) => {
    await inHand.at(-1);
    return remarks;
  });
  reading.catch(() => {});
  const { notes = [], gaps = [] } = (await Promise.race([stopped, reading]).finally(() => subjects.close())) ?? {};
  const { pipelines, kept } = run;
  const results = pipelines.map(asResult);
  if (updateBaseline) await baseline?.update(results);
  else
    for (const warning of new Set(results.flatMap((result) => baseline?.warningFor(result) ?? [])))
      listener.warn(warning);
  const interrupted = signal?.aborted ?? false;
  const isIdle = pipelines.length > 0 && results.every(({ status }) => status === 'skip');
  const hasStage = pipelines.some(({ stages }) => stages.some(({ verdict }) => verdict === 'same'));
  const idle = `no pipeline could be compared${hasStage ? ' in all its stages' : ', so nothing was tested'}`;
  return {
    ok: !interrupted && gaps.length === 0 && !pipelines.some(({ fault }) => fault),
    ...{ seed: options.seed ?? DEFAULTS.seed, interrupted, pipelines, findings: run.findings(), kept, gaps },
    notes: [...notes, ...run.notes, ...(isIdle ? [idle] : [])],
  };
}
