import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { wordsOf } from '../../src/compilers/words.js';
import { findFiles } from '../../src/harness/discover.js';
import { mutate } from './mutate.cjs';
import { compilers, useExaminer } from './support.js';

const examine = useExaminer();

/** After `-O`, every instruction is live. With no seed it is a sound compiler. */
const optimizer = (seed) => ({
  name: 'optimizer',
  translationFor: () => ({
    from: 'spirv',
    to: 'spirv',
    async run({ content, file }) {
      const words = await compilers.optimize(wordsOf(content), ['-O'], file);
      if (seed !== undefined) expect(mutate(words, `seed=${seed}`)).toBe(true);
      return words;
    },
  }),
});

test('nine in ten changes of one instruction are caught, and the optimizer itself is not accused', async () => {
  const verdicts = [];
  for (const file of findFiles(['test/diff/shaders'], /\.(vert|frag|comp)$/)) {
    const source = readFileSync(file, 'utf8');
    expect(await examine(file, source, { compiler: optimizer() })).toMatchObject({ verdict: 'same' });
    for (const seed of [1, 2, 3, 4])
      verdicts.push((await examine(file, source, { compiler: optimizer(seed) })).verdict);
  }
  expect(verdicts).toHaveLength(12);
  expect(verdicts.filter((verdict) => verdict === 'different').length).toBeGreaterThanOrEqual(11);
});
