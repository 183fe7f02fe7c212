// Every example in docs/diagnostics.md gives its code, and its repair gives none.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as api from '../../src/index.js';
import { CODES } from '../../src/interface/codes.js';
import { scenes } from '../support/states.js';

const sections = readFileSync(new URL('../../docs/diagnostics.md', import.meta.url), 'utf8')
  .split(/^### /m)
  .slice(1)
  .map((text) => ({
    code: text.slice(0, text.indexOf('\n')),
    target: /Shown with `--target (\w+)`/.exec(text)[1],
    repairable: /Shown with .* `legalize` repairs it/.test(text),
    blocks: [...text.matchAll(/```diff\n@@ (\S+) @@\n([^`]*)\n```/g)],
  }));

function version(blocks, dropped) {
  return blocks
    .map(([, file, body]) => {
      const lines = body.split('\n').filter((line) => !line.startsWith(dropped));
      return { file, content: lines.map((line) => line.slice(1)).join('\n') };
    })
    .filter(({ content }) => content !== '');
}

test('every code is documented', () => {
  expect(sections.map(({ code }) => code).sort()).toEqual(Object.keys(CODES).sort());
});

test.each(sections)('$code', async ({ code, target, repairable, blocks }) => {
  const { check, legalize } = blocks.some(([, file]) => file.endsWith('.scene.yaml')) ? scenes : api;
  const faulty = version(blocks, '+');
  const { diagnostics } = await (code === 'refused' ? legalize : check)(faulty, { target });
  expect([...new Set(diagnostics.map((each) => each.code))]).toEqual([code]);
  expect((await check(version(blocks, '-'), { target })).diagnostics).toEqual([]);

  const repaired = await legalize(faulty, { target });
  expect(repaired.ok && repaired.diagnostics.length === 0).toBe(repairable);
});
