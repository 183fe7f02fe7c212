// Runs scenes on backends and through compilers, and gives each combination exactly one result.

import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { ExpectedImages } from '../compare/expected-images.js';
import { type Scene, SceneError, type TestCase } from '../scene/scene.js';
import { type BackendOptions, closeAll, openBackends } from './backends.js';
import type { ChosenCompiler } from './compilers.js';
import { forEachConcurrently } from './concurrency.js';
import { digestOf } from './discover.js';
import { defaultJobs, type Harness } from './harness.js';
import { verdictOn } from './judge.js';
import { loadScene } from './load.js';
import { assess, type Policy, UNSTEADY } from './policy.js';
import {
  type Evidence,
  inReportOrder,
  type Result,
  type Run,
  type Shard,
  type Status,
  type Verdict,
} from './result.js';

export interface SceneOptions extends Policy {
  /** Further tries for a scene that fails, crashes or hangs. */
  readonly retries?: number;
  /** Where the pictures of failures go. Without it none is written. */
  readonly outputDirectory?: string;
  readonly expectedImages?: ExpectedImages;
  /** Default: from the file of that name. */
  readonly load?: (scene: string) => Promise<Scene>;
  /** Takes the place of the compilers that scenes name. */
  readonly compiler?: ChosenCompiler;
  readonly repeatCommand?: (result: Pick<Result, 'scene' | 'backend' | 'compiler'>) => string;
  /** Told of what each scene turns out to be, or of why it did not load. */
  readonly onLoad?: (scene: string, loaded: TestCase | SceneError) => void;
}

/** What a run is before its first result. */
export type RunStart = Pick<Run, 'backends' | 'compilers' | 'planned' | 'shard'>;

export interface RunListener {
  begin?(start: RunStart): void;
  result?(result: Result): void;
}

export interface SuiteOptions extends BackendOptions, Omit<SceneOptions, 'compiler'> {
  /** Every scene runs through each. Undefined, which is the default, leaves the choice to the scene. */
  readonly compilers?: readonly (string | undefined)[];
  /** Writes expected images that are missing or wrong. */
  readonly update?: boolean;
  /** Stops at the first fault. */
  readonly bail?: boolean;
  readonly shard?: Shard;
  /** Default: every scene runs on every backend, through every compiler. */
  readonly includes?: (scene: string, backend: Result['backend'], compiler?: string) => boolean;
  readonly listener?: RunListener;
}

const LONGEST_STEM = 80;

type Subject = Pick<Result, 'scene' | 'backend' | 'device' | 'compiler'>;

/** Apart for each scene, backend, device and compiler, so that several machines' folders can be copied into one. */
function picturePrefixOf({ scene, backend, device, compiler }: Subject, directory: string): string {
  const stem = basename(scene)
    .replace(/(\.scene)?\.\w+$/i, '')
    .replace(/[^\w.-]+/g, '_')
    .slice(0, LONGEST_STEM);
  const facts = [scene, device.name, device.driver, ...(compiler ? [compiler.name, compiler.version] : [])];
  const digest = digestOf(facts.join('\n')).toString('hex', 0, 4);
  return join(directory, `${stem}-${digest}-${backend}${compiler ? `-${compiler.name.slice(0, LONGEST_STEM)}` : ''}`);
}

/** A misspelt requirement would be a skip on every device for ever, so it is an error. */
async function reviewSkip(scene: string, { script, requirementLines }: TestCase, skip: Verdict): Promise<Verdict> {
  if (script.requirements.length === 0) return skip;
  const unknown = (await import('../scene/requirements.js')).unknownRequirement(script.requirements);
  if (!unknown) return skip;
  if (!unknown.isMistake) return { ...skip, message: `${skip.message}; ${unknown.message}` };
  return verdictOn(new SceneError(scene, requirementLines?.[unknown.index], unknown.message));
}

type Findings = Verdict & Evidence & Pick<Result, 'attempts'>;

async function tryTrial(
  subject: Subject,
  testCase: TestCase,
  harness: Harness,
  options: SceneOptions,
): Promise<Findings> {
  const { retries = 0, outputDirectory, expectedImages, baseline, updateBaseline } = options;
  const { scene } = subject;
  const picturePrefix = outputDirectory && picturePrefixOf(subject, outputDirectory);
  const { prepared, ...judgement } = await harness.judge(testCase, { file: scene, expectedImages, picturePrefix });
  const { verdict } = judgement;
  if (verdict.status === 'skip') return reviewSkip(scene, testCase, verdict);
  if (!UNSTEADY.includes(verdict.status)) return verdict;

  const known = updateBaseline ? undefined : baseline?.expected(subject);
  const attempts: Status[] = [verdict.status];
  // The first try's pictures and words stand for all.
  while (attempts.length <= retries && attempts.at(-1) !== 'pass' && verdict.status !== known) {
    attempts.push((await harness.judge(testCase, { file: scene, expectedImages })).verdict.status);
  }
  const { explain } = await import('./evidence.js');
  const explained = prepared && (await explain(testCase, prepared, judgement, harness).catch(() => undefined));
  const findings = { ...verdict, ...explained, attempts: attempts.length > 1 ? attempts : undefined };
  if (attempts.at(-1) !== 'pass') return findings;
  return { ...findings, status: 'flake', message: `it passed at try ${attempts.length}. At first: ${verdict.message}` };
}

/** Never rejects. */
export async function runScene(scene: string, harness: Harness, options: SceneOptions = {}): Promise<Result> {
  const began = performance.now();
  const { compiler } = options;
  const subject = {
    scene,
    backend: harness.backend,
    device: harness.report.device,
    ...(compiler && { compiler: compiler.use }),
  };
  let summary: string | undefined;
  let findings: Findings;
  try {
    const loaded = await (options.load ?? loadScene)(scene);
    summary = loaded.summary;
    const testCase = loaded.caseFor(harness.backend);
    options.onLoad?.(scene, testCase);
    findings = await tryTrial(subject, (await compiler?.applyTo(testCase, harness)) ?? testCase, harness, options);
  } catch (error) {
    if (error instanceof SceneError) options.onLoad?.(scene, error);
    findings = verdictOn(error);
  }
  const { status, message, ...details } = findings;
  const core = { ...subject, status, message };
  const assessment = assess({ ...core, ...details }, options);
  const repeat = assessment.fault || !['pass', 'skip'].includes(status) ? options.repeatCommand?.(core) : undefined;
  return { ...core, summary, duration: Math.round(performance.now() - began), ...assessment, repeat, ...details };
}

/** Hands over the first scene, which it begins to load at once, while the runners start. */
function withHeadStart(first: string | undefined, load: (scene: string) => Promise<Scene>): typeof load {
  let early = first === undefined ? undefined : load(first);
  early?.catch(() => {});
  return (scene) => {
    const loading = (scene === first && early) || load(scene);
    if (scene === first) early = undefined;
    return loading;
  };
}

export async function compilerFor(name: string | undefined): Promise<ChosenCompiler | undefined> {
  return name === undefined ? undefined : (await import('./compilers.js')).chooseCompiler(name);
}

/**
 * One backend and one compiler after another, so that `jobs` is the number of busy runners and the first settles an
 * updated image. When `signal` aborts, it gives the results so far.
 */
export async function runSuite(scenes: readonly string[], options: SuiteOptions = {}): Promise<Run> {
  const { shard, listener, signal, bail, includes = () => true } = options;
  const [started, began] = [new Date().toISOString(), performance.now()];
  const compilers = await Promise.all([...new Set(options.compilers ?? [undefined])].map(compilerFor));
  const uses = compilers.flatMap((compiler) => compiler?.use ?? []);
  const opening = openBackends(options);
  const load = withHeadStart(scenes[0], options.load ?? loadScene);
  const harnesses = await opening.catch((error) => (signal?.aborted ? [] : Promise.reject(error)));
  const plan = harnesses.flatMap((harness) =>
    compilers.map((compiler) => {
      return { harness, compiler, own: scenes.filter((each) => includes(each, harness.backend, compiler?.use.name)) };
    }),
  );
  const start: RunStart = {
    backends: harnesses.map(({ backend, report: { device, validation } }) => ({ backend, device, validation })),
    ...(uses.length > 0 && { compilers: uses }),
    planned: plan.reduce((sum, { own }) => sum + own.length, 0),
    shard,
  };
  const sceneOptions = { ...options, load, expectedImages: new ExpectedImages(options.update) };
  const results: Result[] = [];
  const halt = new AbortController();
  const stop = (): void => halt.abort();
  signal?.addEventListener('abort', stop);

  async function take(scene: string, harness: Harness, compiler?: ChosenCompiler): Promise<void> {
    const result = await runScene(scene, harness, { ...sceneOptions, compiler });
    // Ctrl-C also ends the compilers. Let its handler run first, so that no scene is blamed for that.
    if (result.status !== 'pass') await setImmediate();
    if (halt.signal.aborted) return;
    results.push(result);
    listener?.result?.(result);
    if (bail && result.fault) stop();
  }

  try {
    listener?.begin?.(start);
    for (const { harness, compiler, own } of plan) {
      const width = bail ? (options.jobs ?? defaultJobs()) : harness.width;
      await forEachConcurrently(own, width, (scene) => take(scene, harness, compiler), halt.signal);
      if (compiler === compilers.at(-1)) await harness.close();
    }
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
    await closeAll(harnesses);
  }
  const stopped = signal?.aborted ? 'interrupted' : results.length < start.planned ? 'bail' : undefined;
  const duration = Math.round(performance.now() - began);
  return { version: 1, results: inReportOrder(results, uses), ...start, stopped, started, duration };
}
