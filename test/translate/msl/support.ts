import { afterAll, beforeAll } from 'vitest';
import { createCompilers } from '../../../src/compilers/create.js';
import type { RunnerProcess } from '../../../src/harness/runner-process.js';
import { prepareJob } from '../../../src/prepare/job.js';
import { startRunner } from '../../runners/conformance/bench.js';
import { Trial } from '../wgsl/harness.js';

const compilers = createCompilers({ cache: true });

/** Starts the Metal runner for a test file. What it returns gives every read as floats, or throws why there are none. */
export function useMetal() {
  let runner: RunnerProcess;
  beforeAll(async () => {
    runner = await startRunner('metal');
  });
  afterAll(() => runner.stop());
  return async (build: (trial: Trial) => void, more = {}): Promise<number[]> => {
    const trial = new Trial();
    build(trial);
    const { job, failures } = await prepareJob(
      { ...trial, ...more },
      { backend: 'metal', device: runner.report, compilers },
    );
    for (const { kind, message } of failures) throw new Error(`${kind}: ${message}`);
    const outcome = await runner.run(job);
    if (outcome.kind !== 'done' || outcome.rejections.length > 0) throw new Error(JSON.stringify(outcome));
    return outcome.reads.flatMap((read) => [...new Float32Array(Uint8Array.from(read).buffer)]);
  };
}
