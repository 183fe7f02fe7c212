// The family of buffer layouts.
import { describe, expect, test } from 'vitest';
import { leavesOf } from '../../src/sweep/layouts/offsets.js';
import { isLegalLayout } from '../../src/sweep/layouts/rules.js';
import { layoutSceneOf } from '../../src/sweep/layouts/scene.js';
import { vector } from '../../src/sweep/shape.js';
import { cli, folderWith } from '../harness/support.js';
import { filesOf, statusesUnderRun, sweepIn } from './support.js';

const floats = (width) => ({ type: vector('f32', width) });
const matrix = (columns, rows) => ({ type: { kind: 'matrix', scalar: 'f32', columns, rows } });
const array = ({ type }, length) => ({ type: { kind: 'array', element: type, length } });
const struct = (...members) => ({ type: { kind: 'struct', members } });
const layoutOf = (members, keys) => ({
  language: 'glsl',
  space: 'storage-buffer',
  rules: 'std430',
  members,
  styles: [],
  ...keys,
});

describe('offsets', () => {
  const members = [floats(1), floats(3), array(floats(1), 2), struct(floats(2)), { ...matrix(2, 3), rowMajor: true }];

  test.each([
    ['std140', [[0], [16, 20, 24], [32], [48], [64, 68], [80, 96, 112], [84, 100, 116]]],
    ['std430', [[0], [16, 20, 24], [28], [32], [40, 44], [48, 56, 64], [52, 60, 68]]],
    ['scalar', [[0], [4, 8, 12], [16], [20], [24, 28], [32, 40, 48], [36, 44, 52]]],
    ['registers', [[0], [4, 8, 12], [16], [32], [48, 52], [64, 80, 96], [68, 84, 100]]],
  ])('under %s', (rules, expected) => {
    expect(leavesOf(layoutOf(members), rules).map(({ offsets }) => offsets)).toEqual(expected);
  });

  test('HLSL keeps to where Direct3D and Vulkan agree', () => {
    const isLegal = (...given) =>
      isLegalLayout(layoutOf(given, { language: 'hlsl', space: 'uniform-buffer', rules: 'std140' }));
    expect([isLegal(floats(3), floats(1)), isLegal(floats(1), floats(3))]).toEqual([true, false]);
  });
});

test.each([
  ['dawn', '--count 600 --shard 2/15', 40],
  ['vulkan', '--count 600 --shard 3/15', 40],
  ['metal', '--count 600 --shard 20/40', 16],
])('our route passes a short sweep on %s', async (backend, args, shapes) => {
  const result = await sweepIn(folderWith()('.'), `--family layouts --backend ${backend} ${args}`);
  expect(result).toMatchObject({ code: 0, shapes, passed: shapes, findings: [] });
});

test("our route works round naga's layouts, and the stand-in round g++'s clearing of padding", async () => {
  const wgsl = (members, keys) => layoutOf(members, { language: 'wgsl', ...keys });
  const layouts = [
    wgsl([floats(1), array(struct(struct({ ...floats(1), align: 32 })), 2), floats(1)]),
    wgsl([struct(array(matrix(3, 3), 2), floats(1))], { styles: ['copies'] }),
    wgsl([struct(matrix(2, 2))], { space: 'uniform-buffer' }),
    wgsl([array(struct(matrix(4, 2)), 2)], { space: 'uniform-buffer', styles: ['dynamic-index'] }),
  ];
  const files = layouts.map((shape, index) => {
    const { backends, ...scene } = layoutSceneOf({ shape, profile: { backend: 'dawn' } }).scene;
    return [`scenes/${index}.scene.json`, JSON.stringify(scene)];
  });
  const { stdout } = await cli(['run', '-j', '1'], folderWith(Object.fromEntries(files))('.'));
  expect(stdout).toMatch(/^12 passed \(/m);
});

test('a stride that SPIRV-Cross would lose is a skip on Metal', async () => {
  const files = ['std140', 'std430'].map((rules) => {
    const shape = layoutOf([array(array(floats(1), 2), 1)], { rules });
    return [
      `scenes/${rules}.scene.json`,
      JSON.stringify(layoutSceneOf({ shape, profile: { backend: 'metal' } }).scene),
    ];
  });
  const { stdout } = await cli(['run', '--backend', 'metal', '-j', '1'], folderWith(Object.fromEntries(files))('.'));
  expect(stdout).toMatch(/^skip .*std140.*array of length 1/m);
  expect(stdout).toMatch(/^pass .*std430/m);
});

test.each([
  [
    'row_major',
    'column_major',
    'row-major',
    /^wrong value \(matrix, row-major\): `m0\[0\]\.y` lies at byte 8, and is read from byte 4$/,
  ],
  ['std140, binding = 2', 'std430, binding = 2', 'std140', /^wrong value \(std140, \w+\): .* is written to byte/],
])('a compiler that turns %s into %s is found', async (from, to, feature, summary) => {
  const folder = folderWith({
    'package.json': '{}',
    'interstage.config.yaml': `compilers: { mine: { command: [sed, 's/${from}/${to}/'], from: glsl, to: glsl } }`,
  })('.');
  const { code, findings } = await sweepIn(
    folder,
    `--compiler mine --only ${feature} --exclude uniform-buffer,push-constants --count 2`,
  );
  expect({ code, summaries: findings.map((each) => each.summary) }).toEqual({
    code: 1,
    summaries: [expect.stringMatching(summary)],
  });
  expect(filesOf(folder, findings[0]).report).toContain('buffer Written');
  expect(await statusesUnderRun(folder, ['interstage-results'])).toEqual(['fail']);
});

test.each([
  ['push-constants', '/push_constant/s/std430/std140/', 'fail'],
  ['storage-buffer', 's/std430, binding = 2/std140, binding = 2/', 'fail'],
  // Nothing moves, so this shows that what is written to the longer copy comes back.
  ['storage-buffer', '/buffer Written/,/}/s/}/vec4 more[9]; }/', 'pass'],
])('a block of %s that outgrows its buffer by %s is run', async (space, edit, status) => {
  const shape = layoutOf([array(floats(1), 4)], { space });
  const { scene } = layoutSceneOf({ shape, profile: { backend: 'vulkan' }, compiler: { name: 'mine' } });
  const folder = folderWith({
    'package.json': '{}',
    'interstage.config.yaml': `compilers: { mine: { command: [sed, '${edit}'], from: glsl, to: glsl } }`,
    'scenes/a.scene.json': JSON.stringify(scene),
  })('.');
  expect(await statusesUnderRun(folder, ['scenes', '--backend', 'vulkan'])).toEqual([status]);
});

test('a store that spills into the padding is found', () => {
  const { scene, wrongValue } = layoutSceneOf({ shape: layoutOf([floats(3)]), profile: { backend: 'vulkan' } });
  const [seen, written] = scene.steps.slice(1).map((step) => step.expect.equals);
  expect(written).toEqual([5000, 5001, 5002, -1, -1, -1, -1, -1]);
  const bytes = [Float32Array.from(seen), Float32Array.from(written.with(3, 0))];
  expect(wrongValue(bytes, undefined, '').gist).toBe('the padding at byte 12 is overwritten');
});
