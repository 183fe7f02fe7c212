// The same jobs on every backend, below the translators: each runner gets shaders in its own language.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Backend } from '../../src/job/runner.js';
import { BACKENDS_HERE, withLayers } from '../support/platform.js';
import { type Bench, openBench } from './conformance/bench.js';
import { JOBS } from './conformance/jobs.js';
import { bytesOf, grey, Sketch } from './conformance/sketch.js';

/** For each backend, the jobs that it must answer with `unsupported`, and the reason. */
const LACKS: Partial<Record<Backend, Record<string, RegExp>>> = {
  dawn: {},
  vulkan: {},
  metal: {},
};

describe.each(BACKENDS_HERE)('%s', (backend) => {
  let bench: Bench;
  beforeAll(async () => {
    bench = await openBench(backend);
  });
  afterAll(() => bench.runner.stop());

  test.each(Object.entries(JOBS))('%s', async (name, build) => {
    const job = new Sketch();
    const reads = build(job).map(bytesOf);
    const reason = LACKS[backend]?.[name];
    expect(await bench.run(job)).toEqual(
      reason ? { kind: 'unsupported', reason: expect.stringMatching(reason) } : { kind: 'done', reads, rejections: [] },
    );
  });

  const validated = backend === 'vulkan' ? withLayers : test;
  validated('a refused draw is named and left out, each time, and the rest still run', async () => {
    const job = new Sketch();
    const image = job.image('r8unorm', [1, 1]);
    job.fill(image, grey(1));
    job.fill(image, grey(2), { shaders: ['place', 'mismatched'] });
    job.read(image);
    const rejections = [{ command: 1, message: expect.stringMatching(/loc(atio)?n ?7/i) }];
    for (const _ of [1, 2])
      expect(await bench.run(job)).toEqual({ kind: 'done', reads: [Uint8Array.of(1)], rejections });
  });

  test('a requirement that the device lacks is named', async () => {
    const job = new Sketch();
    job.requirements.push('VK_EXT_no_such_extension');
    expect(await bench.run(job)).toEqual({
      kind: 'unsupported',
      reason: expect.stringContaining('VK_EXT_no_such_extension'),
    });
  });
});
