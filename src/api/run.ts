// Running scenes from code. The harness is loaded by the first call.
import { required, UserError } from '../base/errors.js';
import { LONGEST_DURATION } from '../base/numbers.js';
import type { Result, Run } from '../harness/result.js';
import type { SuiteOptions } from '../harness/suite.js';
import { BACKENDS, type Backend, type Device } from '../job/runner.js';
import { gapsOf } from '../report/outline.js';
import { gatherScenes, type SceneInput } from './scenes.js';

/** Each is the flag of `interstage run` that has its name. */
export interface SessionOptions {
  /** The device's name, or a part of or a regular expression for its name or driver. */
  readonly device?: string;
  readonly requireHardware?: boolean;
  /** Default: true. */
  readonly validation?: boolean;
  /** Default: true. */
  readonly cache?: boolean;
  /** Runners at once. Default: suited to the machine. */
  readonly jobs?: number;
  /** Milliseconds that the device may take over one scene. Default: 60,000. */
  readonly timeout?: number;
  readonly retries?: number;
  /** Writes expected images that are missing or differ. */
  readonly update?: boolean;
  /** A file of known failures, crashes and flakes. */
  readonly baseline?: string;
  readonly failOnSkip?: boolean;
  /** Every scene goes through this compiler, a built-in one or one from the configuration file. */
  readonly compiler?: string;
  /** Where the pictures of failures go. Default: none is written. */
  readonly outputDir?: string;
}

export interface RunOptions extends Omit<SessionOptions, 'compiler'> {
  /** Every scene goes through each. */
  readonly compiler?: string | readonly string[];
  /** Each must have a device. Default: those that do. */
  readonly backends?: readonly Backend[];
  readonly bail?: boolean;
  /** Ends the run, which then gives the results so far. */
  readonly signal?: AbortSignal;
  readonly onResult?: (result: Result) => void;
}

export interface RunResult extends Run {
  /** Whether `interstage run` would exit 0: the run is whole, something ran, and no result is a fault. */
  readonly ok: boolean;
}

/** One backend, kept open so that a scene does not wait for a device. */
export interface Session {
  readonly backend: Backend;
  readonly device: Device;
  /** Whether validation really is on. */
  readonly validation: boolean;
  /** Runs one scene. Calls may overlap. */
  run(scene: SceneInput): Promise<Result>;
  /** Ends the runners, which otherwise keep the process alive. */
  close(): Promise<void>;
}

/** The least and the most. A timer cannot be set for longer. */
const RANGES = { jobs: [1, 256], retries: [0, 1000], timeout: [1, LONGEST_DURATION] } as const;

export function checkOptions(options: RunOptions): void {
  const unknown = options.backends?.find((each) => !BACKENDS.includes(each));
  if (unknown !== undefined) throw new UserError(`the backends are ${BACKENDS.join(', ')}, not "${unknown}"`);
  if (options.backends?.length === 0) throw new UserError('backends is empty; leave it out to run on all');
  if (options.compiler?.length === 0) throw new UserError('compiler is empty; leave it out to let each scene choose');
  for (const name of ['jobs', 'retries', 'timeout'] as const) {
    const [value, [least, most]] = [options[name], RANGES[name]];
    if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) continue;
    throw new UserError(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
  }
}

/** Copies the options by name, so that none of the harness's own can be reached from outside. */
async function setUp(options: RunOptions): Promise<SuiteOptions> {
  checkOptions(options);
  const { backends, device, requireHardware, validation, cache, jobs, timeout } = options;
  const { retries, update, failOnSkip, outputDir: outputDirectory, baseline: file } = options;
  const baseline = file === undefined ? undefined : new (await import('../harness/baseline.js')).Baseline(file);
  const { ensureSetUp, partsFor } = await import('../compilers/setup/ensure.js');
  await ensureSetUp(partsFor(options.compiler ? undefined : backends));
  const compilers = options.compiler === undefined ? undefined : [options.compiler].flat();
  const warn = (message: string): void => process.emitWarning(message, 'InterstageWarning');
  const opening = { backends, device, requireHardware, validation, cache, jobs, timeout, warn };
  return { ...opening, retries, update, failOnSkip, outputDirectory, baseline, compilers };
}

/** Gives each scene one result on each backend. It rejects only where the run cannot begin. */
export async function runScenes(
  scenes: SceneInput | readonly SceneInput[],
  options: RunOptions = {},
): Promise<RunResult> {
  const { names, load } = gatherScenes(scenes);
  const { bail, signal, onResult } = options;
  const [settings, { runSuite }] = await Promise.all([setUp(options), import('../harness/suite.js')]);
  const run = await runSuite(names, { ...settings, load, bail, signal, listener: { result: onResult } });
  return { ...run, ok: gapsOf(run).length === 0 && !run.results.some(({ fault }) => fault) };
}

/** As `runScenes` chooses backends. Under `update` the sessions share each image, so they must agree on it. */
export async function openSessions(options: RunOptions & SessionOptions): Promise<Session[]> {
  const [settings, { openBackends }, { compilerFor, runScene }, { ExpectedImages }] = await Promise.all([
    setUp(options),
    import('../harness/backends.js'),
    import('../harness/suite.js'),
    import('../compare/expected-images.js'),
  ]);
  const expectedImages = new ExpectedImages(options.update);
  const compiler = await compilerFor(options.compiler);
  return (await openBackends(settings)).map((harness) => {
    let open = true;
    return {
      backend: harness.backend,
      device: harness.report.device,
      validation: harness.report.validation,
      async run(scene) {
        if (!open) throw new UserError(`the session on ${harness.backend} is closed`);
        const { names, load } = gatherScenes(scene);
        if (names.length > 1) throw new UserError(`a session runs one scene a call, and ${scene} has ${names.length}`);
        return runScene(required(names[0], 'a scene'), harness, { ...settings, load, expectedImages, compiler });
      },
      close() {
        open = false;
        return harness.close();
      },
    };
  });
}

/** Rejects, saying why, where the backend has no such device. */
export async function openSession(backend: Backend, options: SessionOptions = {}): Promise<Session> {
  return required((await openSessions({ ...options, backends: [backend] }))[0], 'a session');
}

/** Writes a run as `--reporter FORMAT=FILE` does. */
export async function writeReport(run: Run, format: 'json' | 'junit' | 'github' | 'html', file: string): Promise<void> {
  const { ok: _, ...plain }: Run & { ok?: boolean } = run;
  await (await import('../report/reporters.js')).writeReport(plain, format, file);
}
