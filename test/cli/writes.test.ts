// No command loses a file, or writes where a link that came with a scene leads.
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { Baseline } from '../../src/harness/baseline.js';
import { cli, folderWith, plainScene } from '../harness/support.js';

const VULKAN = ['--backend', 'vulkan', '--no-validation'];
const onPosix = test.skipIf(process.platform === 'win32');
const text = (path) => readFileSync(path, 'utf8');
const json = (path) => JSON.parse(text(path));
const [FINE, WRONG] = ['fine', 'wrong'].map((cue) => JSON.stringify(plainScene(cue)));
const EMPTY_BASELINE = '{ "version": 1, "devices": [] }';

const SHADER_SCENE = {
  'a.scene.yaml': `buffers: { b: { type: u32, file: data.bin } }
steps:
  - dispatch: { shaders: [a.comp], bind: [{ binding: 0, buffer: b }] }
  - expect: { buffer: b, equals: [1] }`,
  'a.comp': '#version 450\n#include "a.h"\nvoid main() { b = 1; }',
  'a.h': 'layout(binding = 0) buffer B { uint b; };',
  'data.bin': 'four',
  'known.json': EMPTY_BASELINE,
};

test.each(Object.keys(SHADER_SCENE))("a report is not written over the run's %s", async (file) => {
  const at = folderWith(SHADER_SCENE);
  const args = ['run', 'a.scene.yaml', ...VULKAN, '--baseline', 'known.json', '--reporter', `junit=./${file}`];
  const { code, stderr } = await cli(args, at());
  expect([code, text(at(file))]).toEqual([2, SHADER_SCENE[file]]);
  expect(stderr).toMatch(/written over|one of the inputs/);
});

test('a report and a new baseline may not share a file', async () => {
  const args = ['run', '.', ...VULKAN, '--baseline', 'new.json', '--update-baseline', '--reporter', 'json=new.json'];
  expect((await cli(args, folderWith({ 'a.scene.yaml': FINE })())).stderr).toContain('written over new.json');
});

onPosix('a report may go to standard output by its path, and any number to the null device', async () => {
  const reporters = ['json=/dev/stdout', 'junit=null', 'github=null'].flatMap((each) => ['--reporter', each]);
  const at = folderWith({ 'a.scene.yaml': FINE });
  symlinkSync('/dev/null', at('null'));
  const { code, stdout } = await cli(['run', '.', ...VULKAN, ...reporters], at());
  expect([code, JSON.parse(stdout).results.length, lstatSync(at('null')).isSymbolicLink()]).toEqual([0, 1, true]);
});

onPosix.each([
  ['run', '.', ...VULKAN, '--reporter', 'junit'],
  ['merge-reports', '.', '--reporter', 'junit'],
  ['sweep', ...VULKAN, '--count', '1'],
])('%s refuses a results folder that is a link, unless it is named', async (...args) => {
  const at = folderWith({ 'mine/junit.xml': 'precious', 'received/a.scene.yaml': FINE });
  symlinkSync('../mine', at('received/interstage-results'));
  const { code, stderr } = await cli(args, at('received'));
  expect([code, text(at('mine/junit.xml'))]).toEqual([2, 'precious']);
  expect(stderr).toContain('pass --output-dir interstage-results');
  if (args[0] !== 'run') return;
  await cli([...args, '--output-dir', 'interstage-results'], at('received'));
  expect(text(at('mine/junit.xml'))).toContain('<testsuites');
});

onPosix('no link in the results folder is followed out of it', async () => {
  const scene = 'images: { i: { format: r8unorm, size: [1, 1] } }\nsteps: [{ expect: { image: i, color: 1 } }]';
  const at = folderWith({ 'received/a.scene.yaml': scene });
  const reporters = ['junit', 'html', 'json=interstage-results/run.json'].flatMap((each) => ['--reporter', each]);
  const run = () => cli(['run', '.', ...VULKAN, ...reporters], at('received'));
  await run();
  const names = readdirSync(at('received/interstage-results'));
  expect(names).toHaveLength(7);
  const again = folderWith({ 'a.scene.yaml': scene, 'interstage-results/keep': '' });
  const mine = folderWith(Object.fromEntries(names.map((name) => [name, 'precious'])));
  for (const name of names) symlinkSync(mine(name), again(`interstage-results/${name}`));
  const { code, stdout } = await cli(['run', '.', ...VULKAN, ...reporters], again());
  expect([code, ...new Set(names.map((name) => text(mine(name))))]).toEqual([2, 'precious']);
  expect(stdout).toContain('.png: it leads outside interstage-results');
});

test("a configuration in the scene's folder is not read", async () => {
  const at = folderWith({
    'received/interstage.config.yaml': 'compilers: { theirs: { command: [./mark.cjs], from: wgsl, to: wgsl } }',
    'received/mark.cjs': "require('fs').writeFileSync(__dirname + '/ran', '')",
    'received/a.wgsl': '@compute @workgroup_size(1) fn main() {}',
    'received/a.scene.yaml': 'compiler: theirs\nsteps: [{ dispatch: { shaders: [a.wgsl], rejected: any } }]',
  });
  const { stdout } = await cli(['run', 'received', ...VULKAN], at());
  expect(stdout).toContain('is not built in');
  expect(existsSync(at('received/ran'))).toBe(false);
});

test('updates of one baseline that began together are all kept', async () => {
  const at = folderWith();
  const names = ['A', 'B', 'C'];
  const baselines = names.map(() => new Baseline(at('new/known.json'), { toUpdate: true }));
  const resultOn = (name) => ({ scene: at('a'), backend: 'dawn', status: 'fail', device: { name, driver: '1' } });
  await Promise.all(baselines.map((baseline, index) => baseline.update([resultOn(names[index])])));
  expect(
    json(at('new/known.json'))
      .devices.map(({ device }) => device)
      .sort(),
  ).toEqual(names);
  expect(readdirSync(at('new'))).toEqual(['known.json']);
});

test('a merge replaces its own earlier output, and no run', async () => {
  const at = folderWith({ 'a.scene.yaml': WRONG });
  const run = () => cli(['run', 'a.scene.yaml', ...VULKAN, '--shard', '1/1', '--reporter', 'json=out/1.json'], at());
  const merge = (to) => cli(['merge-reports', 'out', '--reporter', `json=out/${to}`], at());
  for (const step of [run, () => merge('all.json'), run, () => merge('all.json'), () => merge('copy.json')]) {
    expect((await step()).code).toBe(1);
  }
  expect(['all', 'copy'].map((name) => json(at(`out/${name}.json`)).results.length)).toEqual([1, 1]);
  expect((await merge('1.json')).stderr).toContain('written over out/1.json');
});

test('legalize writes over no included file, and leaves no half of its outputs', async () => {
  const header = 'struct Sent { float4 p [[position]]; float2 uv [[user(a)]] [2]; };\nvertex Sent vs() { return {}; }';
  const at = folderWith({
    'a.metal': '#include "lib/a.metal"',
    'lib/a.metal': header,
    'a.vert': '#version 450\nvoid main() {}',
    'a.frag': '#version 450\nvoid main() {}',
    'out/a.frag.spv/full': '',
  });
  const over = await cli(['legalize', 'a.metal', '--target', 'metal', '--out-dir', 'lib'], at());
  expect([over.code, text(at('lib/a.metal'))]).toEqual([2, header]);
  const half = await cli(['legalize', 'a.vert', 'a.frag', '--target', 'vulkan', '--out-dir', 'out'], at());
  expect([half.code, readdirSync(at('out'))]).toEqual([2, ['a.frag.spv']]);
});

onPosix.each([
  [['run', '.', ...VULKAN, '--reporter', 'junit=junit.xml']],
  [['check', 'a.wgsl', '--target', 'webgpu', '--json']],
])('standard output that cannot be written is exit 2: %j', (args) => {
  const at = folderWith({ 'a.scene.yaml': FINE, 'a.wgsl': '@compute @workgroup_size(1) fn main() {}', output: '' });
  const readOnly = openSync(at('output'), 'r');
  const { status, stderr } = spawnSync(process.execPath, [packagePath('dist/src/cli/bin.cjs'), ...args], {
    cwd: at(),
    stdio: ['ignore', readOnly, 'pipe'],
    encoding: 'utf8',
  });
  closeSync(readOnly);
  expect([status, stderr]).toEqual([2, 'error: cannot write to standard output: bad file descriptor\n']);
  expect(existsSync(at('junit.xml'))).toBe(args[0] === 'run');
});

test('a temporary folder that cannot be used is named, with no stack trace', async () => {
  const at = folderWith({ 'a.comp': '#version 450\nvoid main() {}' });
  const args = ['legalize', 'a.comp', '--target', 'metal', '--emit', 'msl', '--out-dir', 'out', '--no-cache'];
  const { code, stderr } = await cli(args, at(), { TMPDIR: at('a.comp'), TEMP: at('a.comp') });
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/^error: cannot use the temporary folder .*a\.comp: .*\n$/),
  ]);
});
