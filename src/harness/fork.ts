// Starts a runner's process, or takes one that was started ahead of need with just the same settings.
import { type ChildProcess, fork } from 'node:child_process';
import { scriptPath } from '../base/files.js';
import { OWN_GROUP } from '../base/process-tree.js';
import { cacheDirectory, NO_CONSOLE } from '../compilers/environment.js';
import type { Backend, RunnerOptions } from '../job/runner.js';
import { runnerEnvironment } from './runner-environment.js';

export interface Launch extends RunnerOptions {
  readonly backend: Backend;
  readonly environment: NodeJS.ProcessEnv;
  /** A script that calls `serve`. Default: the backend's own. */
  readonly main?: string;
  readonly outputKept?: number;
}

export interface LaunchOptions {
  /** Default: true. */
  readonly validation?: boolean;
  /** Default: true. */
  readonly cache?: boolean;
  /** A regular expression for the device's name or driver. */
  readonly device?: string;
  /** Another runner script than the backend's own. */
  readonly main?: string;
  /** How many of the last characters that it wrote are kept for a crash. */
  readonly outputKept?: number;
  /** Added to the runner's environment. */
  readonly environment?: Readonly<Record<string, string>>;
}

export function launchOf(backend: Backend, options: LaunchOptions): Launch {
  const { validation = true, cache = true, device, main, outputKept } = options;
  const environment = { ...runnerEnvironment(backend), ...options.environment };
  return { backend, environment, main, outputKept, validation, cache, device, cacheDirectory: cacheDirectory() };
}

/** By their launches, as JSON. The launcher and the command line are two bundles, so they meet on the global object. */
const SPARES = Symbol.for('interstage.spares');
const spares: Map<string, ChildProcess> = Reflect.get(globalThis, SPARES) ?? new Map();

/** Milliseconds to wait for the last words of a runner that has ended. */
const LINGER = 5000;

function start({ backend, environment, main, outputKept: _, ...options }: Launch): ChildProcess {
  const child = fork(main ?? scriptPath(`runners/${backend}/main`), [JSON.stringify(options)], {
    env: environment,
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    detached: OWN_GROUP,
    ...NO_CONSOLE,
  });
  // A process that it started may outlive it and keep its pipes open, as Wine's console host can.
  const release = (): void => {
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    if (child.connected) child.disconnect();
  };
  return child.once('exit', () => setTimeout(release, LINGER).unref());
}

export function forkRunner(launch: Launch): ChildProcess {
  const key = JSON.stringify(launch);
  const spare = spares.get(key);
  spares.delete(key);
  return spare ?? start(launch);
}

/** A runner that is not taken in this turn of the event loop is killed, so its taker misses none of its events. */
export function forkAhead(launch: Launch): void {
  const key = JSON.stringify(launch);
  const child = start(launch).on('error', () => {});
  if (child.pid === undefined) return;
  Reflect.set(globalThis, SPARES, spares.set(key, child));
  setImmediate(() => spares.delete(key) && child.kill('SIGKILL'));
}
