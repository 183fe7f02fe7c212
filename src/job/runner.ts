// What a runner is, and the messages between its process and the harness.
import { optimizeLater } from '../base/engine.js';
import { messageOf, NoDevice, Unsupported } from '../base/errors.js';
import type { Device } from './devices.js';
import type { Job, Outcome } from './job.js';

export { codeOf, messageOf, NoDevice, Rejected, required, Unsupported } from '../base/errors.js';
export { halfBits } from '../base/numbers.js';
export { chooseDevice, type Device } from './devices.js';

export const BACKENDS = ['dawn', 'vulkan', 'metal'] as const;
export type Backend = (typeof BACKENDS)[number];

export interface DeviceReport {
  readonly device: Device;
  /** Every device that the backend found, the chosen one included. */
  readonly candidates: readonly Device[];
  /** Whether validation really is on, not whether it was asked for. */
  readonly validation: boolean;
  /** Where shaders run as native code and the kernel does not confine them: why it does not. */
  readonly unconfined?: string;
  /** The version of Vulkan's validation layers, where they are old enough to lack rules. */
  readonly oldLayers?: string;
  /** Why it may misbehave on this system, for `doctor` to show. */
  readonly caveat?: string;
  /** In the API's own words. */
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
}

export interface RunnerOptions {
  readonly validation: boolean;
  /** Plain text or a regular expression, matched without regard to case against a device's name and driver. */
  readonly device?: string;
  /** Where a runner may keep what it builds. */
  readonly cacheDirectory: string;
  /** False under `--no-cache`: compile each shader afresh. */
  readonly cache: boolean;
}

export interface Runner {
  readonly report: DeviceReport;
  /** Throws `Unsupported` for what the device lacks. Any other throw, such as a lost device, ends the process. */
  run(job: Job): Promise<Outcome> | Outcome;
}

/** The harness sends jobs; each is answered by one `outcome`, in order. */
export type RunnerMessage =
  | { readonly kind: 'ready'; readonly report: DeviceReport }
  | { readonly kind: 'unavailable'; readonly reason: string; readonly broken: boolean; readonly remedy?: string }
  /** `duration` is how many milliseconds the job took the runner. One that `retires` takes no further job. */
  | { readonly kind: 'outcome'; readonly outcome: Outcome; readonly duration?: number; readonly retires?: boolean };

/** In bytes. Drivers keep memory that no call gives back, so a runner that has grown this much makes way for a fresh one. */
export const MOST_GROWTH = 512 * 2 ** 20;

/** The body of a runner's process. Its one argument is its options, as JSON. `open` throws `Unsupported` if there is no device. */
export async function serve(open: (options: RunnerOptions) => Promise<Runner> | Runner): Promise<void> {
  // An answer leaves in full before the next job starts, so that a crash is laid at the right job's door.
  const send = (message: RunnerMessage): Promise<void> =>
    new Promise((sent) => process.send?.(message, undefined, {}, () => sent()));
  process.on('disconnect', () => process.exit(0));
  let runner: Runner;
  try {
    runner = await open(JSON.parse(process.argv[2] ?? ''));
  } catch (error) {
    const { broken, remedy } =
      error instanceof NoDevice ? error : { broken: !(error instanceof Unsupported), remedy: undefined };
    return send({ kind: 'unavailable', reason: messageOf(error), broken, remedy });
  }
  const mostMemory = process.memoryUsage.rss() + MOST_GROWTH;
  let retires = false;
  let queue = Promise.resolve();
  process.on('message', (job: Job) => {
    queue = queue.then(async () => {
      if (retires) return;
      try {
        const began = performance.now();
        const outcome = await runner.run(job);
        retires = process.memoryUsage.rss() > mostMemory;
        await send({ kind: 'outcome', outcome, duration: performance.now() - began, retires });
      } catch (error) {
        if (!(error instanceof Unsupported)) throw error;
        await send({ kind: 'outcome', outcome: { kind: 'unsupported', reason: error.message } });
      }
    });
  });
  await send({ kind: 'ready', report: runner.report });
  optimizeLater();
}
