import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { cli, eventually, folderWith, plainScene, startCli, statusesOf } from '../harness/support.js';
import { withLayers } from '../support/platform.js';

const VULKAN = ['--backend', 'vulkan', '--no-validation'];
const scene = (cue, more = {}) => JSON.stringify({ ...plainScene(cue), ...more });
const onPosix = test.skipIf(process.platform === 'win32');

const suite = () =>
  folderWith({
    'scenes/good.scene.yaml': scene('fine', { summary: 'Holds a one' }),
    "scenes/it's bad.scene.yaml": scene('wrong'),
    'scenes/other.scene.yaml': scene('fine', { backends: ['dawn'] }),
    'scenes/typo.scene.yaml': 'summary: a\nstep: []\n',
  });

test('a run prints plain lines, a way to repeat each fault, and then remembers them', async () => {
  const at = suite();
  const { code, stdout } = await cli(['run', ...VULKAN, '--reporter', 'json=out/run.json'], at());
  expect(code).toBe(1);
  expect(stdout).toMatch(/^vulkan .*\[(software driver|hardware); .*validation off$/m);
  expect(stdout).toContain('scenes/typo.scene.yaml:2: step: unknown key; did you mean steps?');
  expect(stdout).toMatch(/repeat: interstage run ('scenes\/it'\\''s|"scenes\/it's) bad\.scene\.yaml. --backend vulkan/);
  expect(stdout).toContain('1 passed, 1 failed, 1 skipped, 1 in error');
  expect(stdout).not.toContain('\x1b');
  expect(Object.values(statusesOf(JSON.parse(readFileSync(at('out/run.json'), 'utf8'))))).toEqual([
    'pass',
    'fail',
    'skip',
    'error',
  ]);

  const again = await cli(['run', '--last-failed', '--reporter', 'json'], at());
  expect(JSON.parse(again.stdout)).toMatchObject({
    version: 1,
    results: [
      { scene: "scenes/it's bad.scene.yaml", backend: 'vulkan', status: 'fail', device: { name: expect.any(String) } },
      { scene: 'scenes/typo.scene.yaml', status: 'error', line: 2 },
    ],
  });
});

test('--list and -t go by path and by summary', async () => {
  const { stdout } = await cli(['run', '--list', '-t', 'holds a|TYPO'], suite()());
  expect(stdout).toBe('scenes/good.scene.yaml\nscenes/typo.scene.yaml\n');
});

test('-t finds a scene by its summary even if it has a mistake', async () => {
  expect((await cli(['run', '--list', '-t', '^a$'], suite()())).stdout).toBe('scenes/typo.scene.yaml\n');
});

describe('the exit code', () => {
  const [good, other] = ['scenes/good.scene.yaml', 'scenes/other.scene.yaml'];
  test.each([
    [[good, other], 0, ''],
    [[good, other, '--fail-on-skip'], 1, ''],
    [[other], 2, 'every scene was skipped'],
    [['nowhere'], 2, 'cannot read nowhere'],
    [['-t', 'nothing like it'], 2, 'no scene'],
    [[good, '--device', 'no such device'], 2, 'no device matches'],
    [['--shard', '3/2'], 2, 'Expected I/N'],
    [['--timeout', 'soon'], 2, 'Expected a time'],
    [['--reporter', 'tap'], 2, '--reporter tap'],
    [['--baseline', 'none.json'], 2, 'cannot read none.json'],
  ])('for %j is %i', async (args, expected, words) => {
    const { code, stderr } = await cli(['run', ...args, ...VULKAN], suite()());
    expect([code, stderr]).toEqual([expected, expect.stringContaining(words)]);
  });
});

test('shards merge into a baseline, and a missing one is noticed', async () => {
  const at = suite();
  for (const index of [1, 2])
    await cli(['run', ...VULKAN, '--shard', `${index}/2`, '--reporter', `json=out/${index}.json`], at());
  const partial = await cli(['merge-reports', 'out/1.json'], at());
  expect([partial.code, partial.stderr]).toEqual([2, expect.stringContaining('shard 2/2 on vulkan is missing')]);
  const whole = await cli(['merge-reports', 'out', '--reporter', 'json'], at());
  expect([whole.code, JSON.parse(whole.stdout).results.length]).toEqual([1, 4]);

  expect((await cli(['merge-reports', 'out', '--baseline', 'known.json', '--update-baseline'], at())).code).toBe(0);
  expect((await cli(['run', '.', ...VULKAN, '--baseline', '../known.json'], at('scenes'))).code).toBe(0);
  writeFileSync(at("scenes/it's bad.scene.yaml"), scene('fine'));
  const mended = await cli(['run', ...VULKAN, '--baseline', 'known.json'], at());
  expect([mended.code, mended.stdout]).toEqual([1, expect.stringContaining('unexpected pass')]);
});

test('--update writes a missing image in the nearest expected-images', async () => {
  const text =
    'images: { a: { format: r8unorm, size: [2, 1], data: [1, 2] } }\nsteps: [expect: { image: a, matches: a.png }]';
  const at = folderWith({ 'scenes/deep/a.scene.yaml': text, 'expected-images/other.png': '' });
  const missing = await cli(['run', ...VULKAN], at());
  expect(missing.code).toBe(1);
  expect(existsSync(at(/actual: (.*)/.exec(missing.stdout)[1]))).toBe(true);
  expect((await cli(['run', ...VULKAN, '--update'], at())).stdout).toContain('wrote expected-images/a.png');
  expect((await cli(['run', ...VULKAN], at())).code).toBe(0);
});

onPosix('Ctrl-C writes the reports so far and exits 130', async () => {
  const at = folderWith(Object.fromEntries(range(3000).map((index) => [`scenes/${index}.scene.yaml`, scene()])));
  const { child, seen, ended } = startCli(['run', ...VULKAN, '--reporter', 'json=run.json'], at());
  child.stdout.on('data', () => seen.stdout.includes('pass ') && !child.killed && child.kill('SIGINT'));
  expect(await ended).toMatchObject({ code: 130, stdout: expect.stringContaining('Interrupted') });
  const { results, stopped, planned } = JSON.parse(readFileSync(at('run.json'), 'utf8'));
  expect([stopped, planned]).toEqual(['interrupted', 3000]);
  expect(new Set(results.map(({ status }) => status))).toEqual(new Set(['pass']));
});

test('--watch runs again the scene whose included file appears or changes, and no other', async () => {
  const dispatch = { shaders: ['../a.comp'], bind: [{ binding: 0, buffer: 'fine' }] };
  const at = folderWith({
    'scenes/a.scene.yaml': scene('fine', { steps: [{ dispatch }, ...plainScene().steps] }),
    'scenes/b.scene.yaml': scene(),
    'value.glsl': 'const uint value = 2u;',
  });
  const { seen } = startCli(['run', ...VULKAN, '--watch'], at());
  const rounds = (count) => eventually(() => seen.stderr.split('Watching').length - 1).toBe(count);
  await rounds(1);
  const head = '#version 450\n#extension GL_GOOGLE_include_directive : require\n#include "value.glsl"\n';
  writeFileSync(at('a.comp'), `${head}layout(binding = 0) buffer B { uint n; }; void main() { n = value; }`);
  await rounds(2);
  writeFileSync(at('value.glsl'), 'const uint value = 1u;');
  await rounds(3);
  const totals = () => seen.stdout.match(/^\d passed.*(?= \()/gm);
  await eventually(totals).toEqual(['1 passed, 1 in error', '0 passed, 1 failed', '1 passed']);
});

withLayers('doctor tries each backend, and says what to do about a lack', async () => {
  const { code, stdout } = await cli(['doctor', '--json']);
  const passes = { report: { validation: true }, checks: [{ status: 'pass' }, { status: 'pass' }] };
  const { backends, tools } = JSON.parse(stdout);
  expect(backends).toMatchObject(backends.map(() => passes));
  expect(tools).toContainEqual(expect.objectContaining({ name: 'shaderc', path: expect.any(String) }));
  expect(code).toBe(0);
  const blind = await cli(['doctor', '--backend', 'vulkan'], undefined, { VK_LOADER_LAYERS_DISABLE: '*validation*' });
  expect([blind.code, blind.stdout]).toEqual([1, expect.stringMatching(/validation +off.*remedy/s)]);
});

test.runIf(process.platform === 'linux').each([
  ['dispatchThreadgroups:', 1, /draw +pass\n +dispatch +crash: the runner was ended by SIGABRT/],
  ['newCommandQueue', 2, /device +none: the runner was ended by SIGABRT/],
])('doctor names the call where Metal aborts at %s', async (call, expected, words) => {
  const preload = JSON.stringify(fileURLToPath(new URL('../harness/aborting-metal.cjs', import.meta.url)));
  const environment = { NODE_OPTIONS: `--require ${preload}`, ABORT_AT: call };
  const { code, stdout } = await cli(['doctor', '--backend', 'metal'], undefined, environment);
  expect(stdout).toMatch(words);
  expect(stdout).toMatch(new RegExp(`failed assertion.*last call +-\\[MTL\\w+ ${call}`, 's'));
  expect(stdout).not.toContain('metal: ');
  expect(code).toBe(expected);
});
