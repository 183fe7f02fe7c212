// One runner in a child process. A crash or a hang costs the job that was running; the rest go to a fresh process.
import type { ChildProcess } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, NoDevice } from '../base/errors.js';
import { adopt, guardIfSlow, killTree } from '../base/process-tree.js';
import type { Job, Outcome } from '../job/job.js';
import type { DeviceReport, RunnerMessage } from '../job/runner.js';
import { forkRunner, type Launch } from './fork.js';

export interface Breakdown {
  readonly kind: 'crash' | 'timeout';
  readonly message: string;
  /** The last that the process wrote. */
  readonly output: string;
}

export type RunOutcome = Outcome | Breakdown;

export const DEFAULT_TIMEOUT = 60_000;
/** The first start may have to build something; a later one has `RESTART_TIMEOUT`, or thrice what the first took. */
const START_TIMEOUT = 180_000;
const RESTART_TIMEOUT = 10_000;
const STARTS = 5;
const OUTPUT_KEPT = 4096;
/** A timer can fire while an answer waits unread behind our own work, so the pipe gets this much longer. */
const GRACE = 20;

/** Calls `expire` late rather than early. Returns what cancels it. */
function deadline(milliseconds: number, expire: () => void): () => void {
  let timer = setTimeout(() => {
    timer = setTimeout(expire, GRACE);
  }, milliseconds);
  const cancelGuard = guardIfSlow();
  return () => {
    clearTimeout(timer);
    cancelGuard();
  };
}

/** A runner died or hung before it had opened a device. Another try may succeed. */
class FalseStart extends NoDevice {}

class Child {
  readonly #process: ChildProcess;
  #output = '';
  onMessage: (message: RunnerMessage) => void = () => {};
  /** How it ended; settled once all that it sent and wrote has been read. */
  readonly ended: Promise<string>;

  constructor(launch: Launch) {
    const child = forkRunner(launch);
    this.#process = child;
    adopt(child);
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.#output = (this.#output + text).slice(-(launch.outputKept ?? OUTPUT_KEPT));
      });
    }
    child.on('message', (message: RunnerMessage) => this.onMessage(message));
    this.ended = new Promise((resolve) => {
      child.on('error', (error) => resolve(`could not be started: ${error.message}`));
      child.on('close', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** A job that cannot be sent is answered by the end of the process. */
  send(job: Job): void {
    this.#process.send(job, (error) => error && this.kill());
  }

  takeOutput(): string {
    const output = this.#output.trim();
    this.#output = '';
    return output;
  }

  kill(): void {
    const { pid, exitCode, signalCode } = this.#process;
    if (pid !== undefined && exitCode === null && signalCode === null) killTree(pid);
  }

  /** Rejects with `NoDevice` where the runner has no device, dies or hangs. */
  async ready(timeout: number): Promise<DeviceReport> {
    let cancel = (): void => {};
    const first = await new Promise<RunnerMessage | string>((resolve) => {
      this.onMessage = resolve;
      cancel = deadline(timeout, () => resolve(`hung for ${Math.round(timeout / 1000)} s`));
      void this.ended.then(resolve);
    });
    cancel();
    if (typeof first !== 'string' && first.kind === 'ready') return first.report;
    this.kill();
    await this.ended;
    if (typeof first !== 'string' && first.kind === 'unavailable') throw new NoDevice(first.reason, first);
    const reason = `the runner ${first} before it opened a device\n${this.takeOutput()}`.trim();
    throw new FalseStart(reason, { broken: true });
  }
}

interface Request {
  readonly job: Job;
  readonly timeout: number;
  readonly settle: (outcome: RunOutcome) => void;
}

export class RunnerProcess {
  readonly report: DeviceReport;
  /** Milliseconds that it has spent on the jobs that it answered. */
  busy = 0;
  /** Milliseconds that its last job took; absent until this process has answered one. */
  pace: number | undefined;
  readonly #launch: Launch;
  readonly #restartTimeout: number;
  /** All have been sent to `#child` if it is `#serving`. The first is running. */
  readonly #requests: Request[] = [];
  #child: Child | undefined;
  #serving = false;
  #stopped = false;
  #cancelDeadline = (): void => {};

  /** Rejects with `NoDevice`, saying why, where the backend has no device. */
  static async start(launch: Launch, signal?: AbortSignal): Promise<RunnerProcess> {
    for (let attempt = 1; ; attempt++) {
      signal?.throwIfAborted();
      const began = performance.now();
      const child = new Child(launch);
      const abandon = (): void => child.kill();
      signal?.addEventListener('abort', abandon);
      try {
        const report = await child.ready(START_TIMEOUT);
        return new RunnerProcess(launch, report, Math.max(RESTART_TIMEOUT, 3 * (performance.now() - began)), child);
      } catch (error) {
        const hung = performance.now() - began >= START_TIMEOUT;
        if (!(error instanceof FalseStart) || hung || attempt === STARTS) throw error;
      } finally {
        signal?.removeEventListener('abort', abandon);
      }
    }
  }

  private constructor(launch: Launch, report: DeviceReport, restartTimeout: number, child?: Child) {
    this.#launch = launch;
    this.report = report;
    this.#restartTimeout = restartTimeout;
    if (child) this.#serve(child);
  }

  /** Another on the same device, which starts at `wake` or with its first job. */
  twin(): RunnerProcess {
    return new RunnerProcess(this.#launch, this.report, this.#restartTimeout);
  }

  /** Starts the process if it is not running. Settles when that has been tried, with whether it worked. */
  async wake(): Promise<boolean> {
    if (!this.#child) await this.#restart();
    return this.#serving;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Jobs that are running or waiting their turn. */
  get load(): number {
    return this.#requests.length;
  }

  /** Never rejects. Jobs run in the order of the calls, and `timeout`, in milliseconds, counts from a job's turn. */
  run(job: Job, timeout: number = DEFAULT_TIMEOUT): Promise<RunOutcome> {
    return new Promise((settle) => {
      this.#requests.push({ job, timeout, settle });
      if (this.#stopped) this.#failAll('the runner was stopped');
      else if (!this.#child) void this.#restart();
      else if (this.#serving) {
        this.#child.send(job);
        if (this.#requests.length === 1) this.#watch(this.#child);
      }
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancelDeadline();
    this.#failAll('the runner was stopped');
    this.#child?.kill();
    await this.#child?.ended;
  }

  #serve(child: Child): void {
    this.#child = child;
    this.#serving = true;
    child.takeOutput();
    child.onMessage = (message) => {
      if (message.kind !== 'outcome' || !this.#serving) return;
      this.busy += message.duration ?? 0;
      this.pace = message.duration ?? this.pace;
      this.#requests.shift()?.settle(message.outcome);
      if (message.retires) return this.#dismiss(child);
      // With a job waiting, what has been written may already be that job's.
      if (this.#requests.length === 0) child.takeOutput();
      this.#watch(child);
    };
    void child.ended.then((how) => this.#bury(child, how));
    for (const { job } of this.#requests) child.send(job);
    this.#watch(child);
  }

  #watch(child: Child): void {
    this.#cancelDeadline();
    const [running] = this.#requests;
    if (!running) return;
    this.#cancelDeadline = deadline(running.timeout, () => {
      this.#dismiss(child);
      const message = `the runner gave no answer within ${running.timeout / 1000} s`;
      this.#requests.shift()?.settle({ kind: 'timeout', message, output: child.takeOutput() });
    });
  }

  /** Its end is then no crash, and the jobs that wait go to a fresh process. */
  #dismiss(child: Child): void {
    this.#cancelDeadline();
    this.#serving = false;
    child.kill();
  }

  #bury(child: Child, how: string): void {
    this.#cancelDeadline();
    if (this.#serving) {
      this.#requests.shift()?.settle({ kind: 'crash', message: `the runner ${how}`, output: child.takeOutput() });
    }
    this.#serving = false;
    this.#child = undefined;
    this.pace = undefined;
    if (this.#requests.length > 0) void this.#restart();
  }

  /** A device that was lost may need more than one try, and another must not quietly take its place. */
  async #restart(): Promise<void> {
    let reason = '';
    for (let attempt = 0; attempt < STARTS && !this.#stopped; attempt++) {
      const child = new Child(this.#launch);
      this.#child = child;
      try {
        const { device, validation } = await child.ready(this.#restartTimeout);
        const same = isDeepStrictEqual(device, this.report.device);
        if (same && validation === this.report.validation) return this.#serve(child);
        reason = same ? 'its validation changed' : `it found ${device.name} in place of ${this.report.device.name}`;
        child.kill();
        await child.ended;
      } catch (error) {
        reason = messageOf(error);
      }
    }
    this.#child = undefined;
    this.#failAll(`the runner could not be started again: ${reason}`);
  }

  #failAll(message: string): void {
    for (const { settle } of this.#requests.splice(0)) settle({ kind: 'crash', message, output: '' });
  }
}
