// A sweep in CI: choosing features, baselines, reports, and what a finding holds.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { builtInCompiler } from '../../src/compilers/built-in.js';
import { FAMILIES } from '../../src/sweep/families.js';
import { INTERFACES } from '../../src/sweep/interfaces.js';
import { createGenerator } from '../../src/sweep/sequence.js';
import { profilesOf } from '../../src/sweep/subject.js';
import { compilerSymptom, complaint } from '../../src/sweep/symptom.js';
import { cli, folderWith } from '../harness/support.js';
import { sweepIn } from './support.js';

describe('the choice of features', () => {
  const shapesOf = (family, { compiler, backend = 'vulkan', exclude, only, count = 100 }) =>
    range(count).map(createGenerator(family, profilesOf(compiler, backend, [], exclude), 1, only));
  const featuresOf = (options) => shapesOf(INTERFACES, options).map(({ shape }) => INTERFACES.featuresOf(shape));

  test('leaves out what is excluded, and still gives large shapes', () => {
    const exclude = ['packed-components', 'array', 'wrapped-color'];
    const all = featuresOf({ exclude, count: 250 });
    expect(all.filter((features) => exclude.some((each) => features.has(each)))).toEqual([]);
    expect(Math.max(...all.map(({ size }) => size))).toBeGreaterThan(15);
  });

  test('gives each shape one of those that are asked for', () => {
    const all = featuresOf({ only: ['block', 'f64'], count: 60 });
    expect(all.every((features) => features.has('block') || features.has('f64'))).toBe(true);
    expect(() => featuresOf({ only: ['f64'], backend: 'dawn' })).toThrow(/no shape with these features/);
  });

  test.each(FAMILIES)('knows every feature of $name by name', (family) => {
    const compilers = [{}, { backend: 'metal' }, { compiler: builtInCompiler('glslang') }];
    const shapes = compilers.flatMap((options) => shapesOf(family, { ...options, count: 300 }));
    const seen = new Set(shapes.flatMap(({ shape }) => [...family.featuresOf(shape)]));
    expect([...seen].filter((each) => !family.features.includes(each) && !/^\w+sl$/.test(each))).toEqual([]);
  });

  test.each(FAMILIES)('writes no [[vk::]] in $name for a compiler that reads none', (family) => {
    const textOf = (name) =>
      shapesOf(family, { compiler: builtInCompiler(name) })
        .flatMap((attempt) => family.sceneOf(attempt).sources.map(({ text }) => text))
        .join('');
    expect(textOf('glslang')).toContain('[[vk::');
    expect(textOf('vkd3d')).not.toContain('[[vk::');
  });
});

describe('a headline', () => {
  const refusal = (message) => compilerSymptom({ kind: 'rejected', message, file: 'a.hlsl' });

  test.each([
    [
      'a.hlsl: a.hlsl:1:2: W5302: Ignoring unknown attribute "shader".\na.hlsl:2:8: E5013: Twice.\nFailed to compile',
      'E5013: Twice.',
    ],
    [
      'a.hlsl: cc 1.0, with 0 error checks off\nwarning: tuning is not supported\na.hlsl(3,4): error X3000: no such type',
      'error X3000: no such type',
    ],
    ['a.hlsl: reading input\nFailed to generate: bad member\n', 'Failed to generate: bad member'],
  ])("has the compiler's real error: %s", (message, gist) => {
    expect(refusal(message).gist).toBe(gist);
  });

  test('tells the causes of crashes apart, and not the shapes', () => {
    const crashes = [
      () => 'cc crashed (SIGSEGV)',
      () => 'cc crashed (SIGABRT)',
      (name) => `cc crashed (SIGABRT): reading\ncc: /src/io.cpp:10: void f(): Assertion \`a < b' failed.\nat ${name}`,
      () => "cc crashed (SIGABRT): reading\ncc: /src/io.cpp:10: void f(): Assertion `c' failed.",
      (name) => `cc crashed (101): thread 'main' panicked at src/a.rs:5:1:\nno type for ${name}\nnote: run with`,
      () => "cc crashed (101): thread 'main' panicked at src/a.rs:9:1:\nno type for v0\nnote: run with",
      (name) => `cc crashed (1): Traceback (most recent call last):\n  File "cc.py"\nKeyError: '${name}'`,
      () => 'cc crashed (1): Traceback (most recent call last):\n  File "cc.py"\nIndexError: out of range',
    ];
    const signatures = (name) => crashes.map((say) => complaint('crash', `a.vert: ${say(name)}`).signature);
    expect(new Set(signatures('v0')).size).toBe(crashes.length);
    expect(signatures('v12')).toEqual(signatures('v0'));
    const banner =
      'cc crashed (SIGILL): a.cc:7 internal compiler error: \n=====\n== IR failed:\n=====\n:1:2 error: no flat\n  var';
    expect(complaint('crash', banner).gist).toMatch(/IR failed: :1:2 error: no flat$/);
    expect(complaint('crash', crashes[4]('v0')).gist).toContain('no type for v0');
  });
});

test('a baseline lets only new findings fail, and a finding repeats anywhere', async () => {
  const at = folderWith({
    'project/package.json': '{}',
    'project/interstage.config.yaml': "compilers: { mine: { command: [sed, -f, 'my script'], from: wgsl, to: wgsl } }",
    'project/my script': 's/ @interpolate(linear)//',
  });
  const sweep = (args) =>
    sweepIn(at('project'), `--compiler mine --only linear --count 1 --baseline b.json ${args}`.trim());
  const { code, findings } = await sweep('--update-baseline');
  expect({ code, findings }).toMatchObject({ code: 0, findings: [{ kind: 'wrong-value', known: true }] });

  cpSync(at(`project/${dirname(findings[0].scene)}`), at("it's moved"), { recursive: true });
  const repeat = async (...args) =>
    (await cli(['run', 'finding.scene.yaml', '--backend=dawn', ...args], at("it's moved"))).stdout;
  expect(await repeat()).toMatch(/^fail .*\n.*wrong/m);
  execFileSync('sh', [at("it's moved/compile.sh")]);
  const read = (name) => readFileSync(at(`it's moved/${name}`), 'utf8');
  expect(read('input/fragment/input.wgsl')).toContain('@interpolate(linear)');
  expect(read('input/fragment/output.wgsl')).toBe(read('output/frag.wgsl'));

  writeFileSync(at('project/my script'), 's/@fragment/@frog/');
  const changed = await sweep('--reporter junit=r.xml --reporter github=r.txt');
  expect(changed).toMatchObject({ code: 1, findings: [{ kind: 'invalid-output', known: false }] });
  expect(readFileSync(at('project/r.xml'), 'utf8')).toMatch(/<testsuites[^>]* failures="1"/);
  expect(readFileSync(at('project/r.txt'), 'utf8')).toMatch(/^::error .*finding\.scene\.yaml.*invalid output/);

  writeFileSync(at('project/my script'), '');
  const mended = await cli('sweep --compiler mine --only linear --count 1 --baseline b.json'.split(' '), at('project'));
  expect(mended).toMatchObject({ code: 0, stderr: expect.stringContaining('no longer found') });

  rmSync(at('project'), { recursive: true });
  expect(spawnSync('sh', [at("it's moved/compile.sh")]).status).toBe(1);
  expect(await repeat('--compiler=stored')).toMatch(/^fail .*\n.*wrong/m);
});
