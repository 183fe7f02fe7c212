// No shell starts these commands, so they get their patterns as they would on Windows.
import { expect, test } from 'vitest';
import { cli, folderWith, plainScene } from '../harness/support.js';

const SCENES = ['a (1)/one', 'a (1)/two', 'a (1)/deep/three', '[b]/four', 'b/five'];
const suite = () =>
  folderWith(Object.fromEntries(SCENES.map((name) => [`${name}.scene.yaml`, JSON.stringify(plainScene())])));

async function listed(patterns, cwd) {
  const { stdout } = await cli(['run', '--list', ...patterns], cwd);
  return stdout.match(/\w+(?=\.scene\.yaml$)/gm)?.sort();
}

test.each([
  [['a (1)/*.yaml'], ['one', 'two']],
  [
    ['*(1)/t??.scene.yaml', 'b'],
    ['five', 'two'],
  ],
  [['**/t*'], ['three', 'two']],
  [['a*'], ['one', 'three', 'two']],
  [['[b]*/*'], ['four']],
])('%j names %j', async (patterns, names) => {
  expect(await listed(patterns, suite()())).toEqual(names);
});

test("a pattern may start above the working folder or at the root, with the system's own separators", async () => {
  const at = suite();
  expect(await listed(['../a (1)/o*', at('[b]/*.yaml')], at('b'))).toEqual(['four', 'one']);
});

test('a pattern that matches nothing is an error that names it', async () => {
  const { code, stderr } = await cli(['run', '--list', 'b', 'none*'], suite()());
  expect([code, stderr]).toEqual([2, expect.stringContaining('none*')]);
});

test("a pattern gives all of a pipeline's shaders", async () => {
  const at = folderWith({
    'dump/v.wgsl': '@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }',
    'dump/f.wgsl': '@fragment fn f(@location(3) tint: vec4f) -> @location(0) vec4f { return tint; }',
  });
  const { code, stdout } = await cli(['check', 'dump/*', '--target', 'webgpu'], at());
  expect([code, stdout]).toEqual([1, expect.stringMatching(/`tint`.*WebGPU: 1 error/s)]);
});
