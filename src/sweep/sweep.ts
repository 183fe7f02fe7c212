// One sweep on one backend. Shapes run side by side, and their failures are taken up in the order of their indices,
// so the findings do not depend on how many jobs there are.
import { setImmediate } from 'node:timers/promises';
import { createCompilers } from '../compilers/create.js';
import { compilerTime } from '../compilers/tool.js';
import { type CompilerUnderTest, DEFAULT_COMPILER } from '../compilers/under-test.js';
import { forEachConcurrently } from '../harness/concurrency.js';
import type { Harness } from '../harness/harness.js';
import type { Shard } from '../harness/result.js';
import type { Backend, Device } from '../job/runner.js';
import { contentsOf, summaryOf } from './describe.js';
import { type Examined, Examiner } from './examine.js';
import type { Attempt, FailedAttempt, Family } from './family.js';
import { writeFinding } from './finding/folder.js';
import type { FindingRecord, Progress } from './finding/record.js';
import { cluesOf, type Finding, Findings } from './findings.js';
import { signatureOf } from './symptom.js';

export interface SweepOptions<S> {
  readonly family: Family<S>;
  /** The shape at each index. */
  generate(index: number): Attempt<S>;
  /** Absent for the default translation. */
  readonly compiler?: CompilerUnderTest;
  readonly version: string;
  readonly seed: number;
  readonly count: number;
  readonly shard?: Omit<Shard, 'suite'>;
  /** Findings go to `sweep/` in it. */
  readonly directory: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface FindingReport extends FindingRecord {
  readonly family: string;
  /** How many shapes it accounts for, and the index of the first. */
  readonly shapes: number;
  readonly index: number;
  readonly shrunk: boolean;
}

export type Tally = Record<'shapes' | Examined<unknown>['status'], number>;

export interface SweepResult extends Readonly<Tally> {
  readonly family: string;
  readonly backend: Backend;
  readonly device: Device;
  readonly validation: boolean;
  readonly features: Readonly<Record<string, number>>;
  readonly findings: readonly FindingReport[];
  /** Why shapes were unsupported or skipped. */
  readonly reasons: readonly { status: 'unsupported' | 'skipped'; reason: string; shapes: number }[];
  /** In milliseconds. The last three overlap, so they do not add up to the first. */
  readonly time: Readonly<Record<'wall' | 'interstage' | 'compilers' | 'driver', number>>;
}

/** A shard takes runs of this many shapes in turn, so that it gets every language whatever the number of shards. */
const SHARD_RUN = 4;

export function* indicesOf(count: number, { index, count: shards } = { index: 1, count: 1 }): Generator<number> {
  for (let start = (index - 1) * SHARD_RUN; start < count; start += shards * SHARD_RUN) {
    for (let at = start; at < Math.min(start + SHARD_RUN, count); at++) yield at;
  }
}

async function examineAll<S>(examiner: Examiner<S>, attempt: Attempt<S>): Promise<Examined<S>[]> {
  const { stages } = examiner.family;
  const results = await Promise.all((stages?.attemptsAt(attempt) ?? [attempt]).map((each) => examiner.examine(each)));
  const told = results.filter((result) => result.status !== 'failed' || !stages?.isNamedApart(result));
  return told.length > 0 ? told : [{ status: 'unsupported', reason: 'its one stage does not link by `user(locnN)`' }];
}

class ShapeCounts {
  readonly tally: Tally = { shapes: 0, passed: 0, failed: 0, unsupported: 0, skipped: 0 };
  readonly features = new Map<string, number>();
  readonly reasons = new Map<string, SweepResult['reasons'][number]>();

  /** A shape has passed only if every way of trying it did. */
  enter(features: Iterable<string>, results: readonly Examined<unknown>[]): void {
    const worst =
      results.find(({ status }) => status === 'failed') ?? results.find(({ status }) => status !== 'passed');
    this.tally.shapes++;
    this.tally[worst?.status ?? 'passed']++;
    for (const feature of features) this.features.set(feature, (this.features.get(feature) ?? 0) + 1);
    if (!worst || !('reason' in worst)) return;
    const key = signatureOf(worst.reason);
    const entry = this.reasons.get(key) ?? { ...worst, shapes: 0 };
    this.reasons.set(key, { ...entry, shapes: entry.shapes + 1 });
  }
}

function startClocks(harness: Harness): () => SweepResult['time'] {
  const read = (): SweepResult['time'] => ({
    wall: performance.now(),
    interstage: performance.eventLoopUtilization().active,
    compilers: compilerTime.total,
    driver: harness.busy,
  });
  const start = read();
  return () => {
    const end = read();
    const since = (key: keyof typeof end): number => Math.round(end[key] - start[key]);
    return {
      wall: since('wall'),
      interstage: since('interstage'),
      compilers: since('compilers'),
      driver: since('driver'),
    };
  };
}

/** When `signal` aborts, it writes and gives the findings so far. */
export async function sweep<S>(harness: Harness, options: SweepOptions<S>): Promise<SweepResult> {
  const { family, generate, compiler, seed, count, shard, directory, version, onProgress } = options;
  const { backend, report } = harness;
  const stopClocks = startClocks(harness);
  const halt = new AbortController();
  const stop = (): void => halt.abort();
  if (options.signal?.aborted) stop();
  options.signal?.addEventListener('abort', stop);
  const halted = new Promise<void>((resolve) => halt.signal.addEventListener('abort', () => resolve()));

  // No shape comes twice, so nothing is kept on disk; but one stage's source does, as its shape is tried and shrunk.
  const examiner = new Examiner(family, harness, createCompilers({ cache: compiler ? 'memory' : false }));
  const context = {
    directory,
    folder: 'sweep',
    compiler,
    version,
    backend,
    device: report.device,
    compilers: examiner.compilers,
  };
  const write = (finding: Finding<S>): Promise<string> => writeFinding(contentsOf(family, finding, seed), context);
  const [counts, findings] = [new ShapeCounts(), new Findings(examiner, halt.signal)];
  const scenes = new Map<Finding<S>, string>();
  let planned = 0;
  for (const _ of indicesOf(count, shard)) planned++;
  const tell = (): void =>
    onProgress?.({ done: counts.tally.shapes, planned, failed: counts.tally.failed, findings: scenes.size });

  /** The failures of each shape that has ended and is not yet taken up. */
  const waiting = new Map<number, FailedAttempt<S>[]>();
  let wake = (): void => {};

  async function tryShape(index: number): Promise<void> {
    const attempt = { ...generate(index), compiler };
    const results = await examineAll(examiner, attempt);
    // Ctrl-C also ends the compilers. Let its handler run first, so that no shape is blamed for that.
    if (results.some(({ status }) => status !== 'passed')) await setImmediate();
    if (halt.signal.aborted) return;
    counts.enter(family.featuresOf(attempt.shape), results);
    waiting.set(
      index,
      results.filter((result) => result.status === 'failed'),
    );
    wake();
    tell();
  }

  async function takeUpFailures(): Promise<void> {
    for (const index of indicesOf(count, shard)) {
      while (!waiting.has(index) && !halt.signal.aborted) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      for (const failure of waiting.get(index) ?? []) {
        if (halt.signal.aborted) return;
        const found = await findings.add(index, failure);
        if (found) scenes.set(found, await write(found));
        tell();
      }
      if (halt.signal.aborted) return;
      waiting.delete(index);
    }
  }

  try {
    tell();
    const trying = forEachConcurrently(indicesOf(count, shard), harness.width, tryShape, halt.signal);
    if (!halt.signal.aborted) await Promise.race([halted, Promise.all([trying, takeUpFailures()])]);
  } finally {
    options.signal?.removeEventListener('abort', stop);
    stop();
  }
  const time = stopClocks();
  for (const [index, failures] of waiting) for (const failure of failures) findings.addAsItIs(index, failure);

  const reports: FindingReport[] = [];
  for (const finding of findings.ranked) {
    const { failure, shapes, shrunk } = finding;
    const scene = scenes.get(finding) ?? (await write(finding));
    const [index = 0] = shapes;
    reports.push({
      summary: summaryOf(family, finding),
      scene,
      kind: failure.kind,
      backend,
      shapes: shapes.size,
      index,
      shrunk,
      family: family.name,
      compiler: compiler?.name ?? DEFAULT_COMPILER,
      signature: failure.signature,
      needs: [family.name, ...new Set(cluesOf(family, failure))],
    });
  }
  return {
    ...{ family: family.name, backend, device: report.device, validation: report.validation, ...counts.tally, time },
    features: Object.fromEntries([...counts.features].sort(([a], [b]) => (a < b ? -1 : 1))),
    findings: reports,
    reasons: [...counts.reasons.values()].sort((a, b) => b.shapes - a.shapes),
  };
}
