import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { checkIncludes, gatherUnit } from '../../src/compilers/includes.js';
import { compilers, folderWith, fragment, listings } from './support.js';

const include = (index) => `#include "${index}.h"\n`;
const guarded = (index, text) => `#ifndef H${index}\n#define H${index}\n${text}\n#endif // H${index}\n`;
const once = (_, text) => `#pragma once\n${text}\n`;

/** Forty headers, each of which includes the next twice. */
const chain = (wrap, last = '') =>
  folderWith(Object.fromEntries(range(41).map((n) => [`${n}.h`, wrap(n, n < 40 ? include(n + 1).repeat(2) : last)])));

const SHADERS = {
  'a.frag': fragment('1', include(0)),
  'a.hlsl': `${include(0)}[numthreads(1, 1, 1)] void main() {}`,
  'a.metal': include(0),
};

describe.each(Object.entries(SHADERS))('%s', (name, content) => {
  const compile = (at) => compilers.compile({ file: at(name), content });

  test('headers that include each other are refused for that', async () => {
    const at = folderWith({ '0.h': include(1).repeat(2), '1.h': include(0).repeat(2) });
    await expect(compile(at)).rejects.toThrow('never end');
  });

  test('headers that double without end are refused by the limit', async () => {
    await expect(compile(chain((_, text) => text))).rejects.toThrow('limit of 4096 times');
  });

  test('guarded headers count once, however often they are included', async () => {
    await expect(compile(chain(guarded))).resolves.toHaveLength(1);
    const at = folderWith({ '0.h': include(1).repeat(5000), '1.h': guarded(1, ' '.repeat(10_000)) });
    await expect(compile(at)).resolves.toHaveLength(1);
  });
});

test.each([
  ['#pragma once', once],
  ['both that and a guard', (index, text) => once(index, guarded(index, text))],
])('an MSL header with %s is pasted once', async (_, wrap) => {
  const [{ code }] = await compilers.compile({ file: chain(wrap, 'int last;')('a.metal'), content: include(0) });
  expect(code.match(/int last/g)).toHaveLength(1);
});

test.each([
  ['is undefined', guarded(0, '+ 1.5'), '#undef H0\n'],
  ['has an #else', '#ifndef H0\n#define H0\n+ 1.0\n#else\n+ 2.0\n#endif\n', ''],
  ['ends before the file', `${guarded(0, '')}+ 1.5\n`, ''],
])('a GLSL header whose guard %s is read again', async (_, header, between) => {
  const content = fragment(`0.0\n${include(0)}${between}${include(0)}`);
  const [listing] = await listings({ file: folderWith({ '0.h': header })('a.frag'), content });
  expect(listing).toContain('OpConstant %float 3');
});

// Windows has no `c++`.
test.skipIf(process.platform === 'win32')(
  'pasted MSL headers give the tokens that the C++ preprocessor gives',
  async () => {
    const HEADERS = 5;
    const STYLES = [once, guarded, (_, text) => guarded('shared', text), (_, text) => text];
    const statement = fc.tuple(fc.nat(5), fc.nat(HEADERS), fc.nat(HEADERS));
    const file = fc.tuple(fc.constantFrom(...STYLES), fc.array(statement, { minLength: 2, maxLength: 4 }));
    const files = {};
    const samples = fc.sample(fc.array(file, { minLength: HEADERS, maxLength: HEADERS }), { seed: 1, numRuns: 60 });
    for (const [sample, headers] of samples.entries()) {
      for (const [index, [style, statements]] of headers.entries()) {
        const later = (pick) => (index + 1 < HEADERS ? include(index + 1 + (pick % (HEADERS - index - 1))) : '');
        const lines = statements.map(([kind, a, b]) => {
          if (kind < 2) return `#if ${kind}\n${later(a)}#else\n${later(b)}#endif\n`;
          return kind === 2 && a === 0 ? `#undef H${b}\n` : later(a);
        });
        files[`${sample}/${index}.h`] = style(index, `${lines.join('')}token${index}\n`);
      }
    }
    const at = folderWith(files);
    const tokensOf = (input, cwd) =>
      execFileSync('c++', ['-E', '-P', '-w', '-x', 'c++', '-'], { input, cwd, encoding: 'utf8' }).match(/\w+/g);
    for (const sample of samples.keys()) {
      const content = range(HEADERS).map(include).join('');
      const [{ code }] = await compilers.compile({ file: at(`${sample}/a.metal`), content });
      expect(tokensOf(code, at())).toEqual(tokensOf(content, at(`${sample}`)));
    }
  },
);

test('for a compiler that reads the files itself, includes outside conditionals are counted beforehand', () => {
  const check = (at, pragmaOnce = false) =>
    checkIncludes(gatherUnit({ file: at('a.slang'), text: include(0) }), 'a.slang', { pragmaOnce });
  expect(() => check(folderWith({ '0.h': include(0).repeat(2) }))).toThrow('never end');
  expect(() => check(chain(once))).toThrow('limit of 4096 times');
  expect(() => check(chain(once), true)).not.toThrow();
  expect(() => check(chain(guarded))).not.toThrow();
  expect(() => check(folderWith({ '0.h': `#if 0\n${include(0)}#endif\n` }))).not.toThrow();
});
