// The runners of one backend. There is one at first, and more as jobs wait.
import type { Job } from '../job/job.js';
import type { DeviceReport } from '../job/runner.js';
import type { RunnerProcess, RunOutcome } from './runner-process.js';

/** A runner with its next job at hand need not wait while we prepare another. */
const DEPTH = 2;

/** A runner whose jobs take less than this many milliseconds needs more at hand. */
const QUICK = 20;
const QUICK_DEPTH = 4;

/** A second process pays for its start only if jobs have been waiting this long, in milliseconds. */
const PATIENCE = 100;

/** If this process was busy for more than this share of that time, more runners would not help. */
const MOST_UTILIZATION = 0.7;

export class Pool {
  readonly report: DeviceReport;
  readonly #first: RunnerProcess;
  readonly #ready: RunnerProcess[];
  readonly #starting = new Set<RunnerProcess>();
  readonly #waiting: ((runner: RunnerProcess) => void)[] = [];
  #size: number;
  #growth: NodeJS.Timeout | undefined;

  constructor(first: RunnerProcess, size: number) {
    this.report = first.report;
    this.#first = first;
    this.#ready = [first];
    this.#size = size;
  }

  get busy(): number {
    return this.#ready.reduce((sum, { busy }) => sum + busy, 0);
  }

  /** Never rejects. */
  run(job: Job, timeout: number): Promise<RunOutcome> {
    return new Promise((resolve) => {
      this.#waiting.push((runner) => resolve(runner.run(job, timeout).finally(() => this.#dispatch())));
      this.#dispatch();
    });
  }

  /** Jobs that have not ended get a `crash`. */
  async close(): Promise<void> {
    this.#size = 0;
    clearTimeout(this.#growth);
    const stopping = [...this.#ready, ...this.#starting].map((runner) => runner.stop());
    this.#dispatch();
    await Promise.all(stopping);
  }

  #hasRoom({ load, pace = QUICK }: RunnerProcess): boolean {
    if (pace < QUICK) return load < QUICK_DEPTH;
    // While there may be more runners, a job is not put behind one that could take long.
    return load < (this.#ready.length >= this.#size ? DEPTH : 1);
  }

  #dispatch(): void {
    while (this.#waiting.length > 0) {
      const [idlest] = this.#ready.filter((runner) => this.#hasRoom(runner)).sort((a, b) => a.load - b.load);
      if (!idlest) break;
      this.#waiting.shift()?.(idlest);
    }
    if (this.#waiting.length === 0 || this.#ready.length >= this.#size || this.#growth) return;
    const since = performance.eventLoopUtilization();
    this.#growth = setTimeout(() => {
      this.#growth = undefined;
      if (performance.eventLoopUtilization(since).utilization > MOST_UTILIZATION) this.#dispatch();
      else this.#grow();
    }, PATIENCE).unref();
  }

  #grow(): void {
    while (this.#starting.size < Math.min(this.#waiting.length, this.#size - this.#ready.length)) {
      const runner = this.#first.twin();
      this.#starting.add(runner);
      void runner.wake().then((awake) => {
        this.#starting.delete(runner);
        if (awake) this.#ready.push(runner);
        // A device may admit only so many processes.
        else this.#size--;
        this.#dispatch();
      });
    }
  }
}
