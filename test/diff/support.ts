import { afterAll, beforeAll } from 'vitest';
import { createCompilers } from '../../src/compilers/create.js';
import { sourceTextOf } from '../../src/compilers/includes.js';
import { Examiner } from '../../src/diff/examine.js';
import { causesIn } from '../../src/diff/reference.js';
import { Harness } from '../../src/harness/harness.js';
import { createLoader } from '../../src/prepare/load.js';

export const compilers = createCompilers({ cache: 'memory' });

/** `PICK(a, b)` is `a` in the source, and `b` in what this compiler makes of it. */
export const PICKING = {
  name: 'picking',
  version: async () => '1',
  translationFor: () => ({
    from: 'glsl',
    to: 'glsl',
    numbering: 'kept',
    run: async (unit) => sourceTextOf(unit).replace('PICK(a, b) a', 'PICK(a, b) b'),
  }),
};

export const glsl = (body) => `#version 450\n#define PICK(a, b) a\n${body}\n`;

/** Gives a function that examines one stage through a compiler, against its source on Vulkan. */
export function useExaminer(...backends) {
  const harnesses = {};
  beforeAll(async () => {
    for (const backend of ['vulkan', ...backends]) harnesses[backend] = await Harness.open(backend, { jobs: 1 });
  });
  afterAll(() => Promise.all(Object.values(harnesses).map((harness) => harness.close())));
  return async (file, content, { compiler = PICKING, backend = 'vulkan', ...options } = {}) => {
    const stages = await createLoader(compilers)({ file, content });
    const { vulkan } = harnesses;
    const subject = { harness: harnesses[backend], compiler: compiler ?? undefined };
    const result = await new Examiner(stages, { seed: 1, compilers, ...options }).examine({
      ...{ subject, reference: { harness: vulkan }, controlling: vulkan },
    });
    return { ...result, causes: causesIn(result.tally?.causes ?? 0) };
  };
}
