import { afterAll, expect, test } from 'vitest';
import { builtInCompiler } from '../../src/compilers/built-in.js';
import { Harness } from '../../src/harness/harness.js';
import { Examiner } from '../../src/sweep/examine.js';
import { INTERFACES } from '../../src/sweep/interfaces.js';
import { createGenerator } from '../../src/sweep/sequence.js';
import { profilesOf } from '../../src/sweep/subject.js';

const harness = await Harness.open('vulkan', { jobs: 1 });
afterAll(() => harness.close());

/** A device that returns zeros for its first `spoiled` jobs. */
function examineOn(spoiled) {
  let jobs = 0;
  async function run(job) {
    const outcome = await harness.run(job);
    return jobs++ < spoiled
      ? { ...outcome, reads: outcome.reads.map(({ length }) => new Uint8Array(length)) }
      : outcome;
  }
  const compiler = builtInCompiler('spirv-cross');
  const examiner = new Examiner(INTERFACES, { backend: 'vulkan', report: harness.report, run }, harness.compilers);
  return examiner.examine({ ...createGenerator(INTERFACES, profilesOf(compiler, 'vulkan'), 1)(0), compiler });
}

test("a wrong value is the compiler's only if the device gets the source right without it", async () => {
  expect(await examineOn(0)).toEqual({ status: 'passed' });
  expect(await examineOn(1)).toMatchObject({ status: 'failed', kind: 'wrong-value' });
  expect(await examineOn(2)).toEqual({ status: 'skipped', reason: expect.stringContaining('no compiler in between') });
});
