// A machine with a device and no compilers, as a new Mac is.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runnerEnvironment } from '../../src/harness/runner-environment.js';
import { cli, folderWith, plainScene } from '../harness/support.js';
import { drawing, fragment, vertex } from '../runners/devices/scenes.js';

function withNoCompilers(args) {
  const at = folderWith({
    'glsl.scene.yaml': JSON.stringify(drawing()),
    'plain.scene.yaml': JSON.stringify(plainScene()),
    'a.vert': vertex('layout(location = 1) out float v;', 'v = 1;').source,
    'a.frag': fragment('layout(location = 1) in float v;', 'v').source,
  });
  const { VK_DRIVER_FILES, LD_LIBRARY_PATH } = runnerEnvironment('dawn');
  const bare = { PATH: at(), VULKAN_SDK: '', XDG_CACHE_HOME: at('cache'), INTERSTAGE_NO_SETUP: '1' };
  return { at, ended: cli([...args, '--backend', 'dawn'], at(), { VK_DRIVER_FILES, LD_LIBRARY_PATH, ...bare }) };
}

const REMEDY = expect.stringMatching(/^error: .*glslc is not installed: run `/m);

test('a run exits 2 with the remedy, runs what it can, and keeps the lack out of the baseline', async () => {
  const { at, ended } = withNoCompilers(['run', '.', '--baseline', 'known.json', '--update-baseline']);
  expect(await ended).toEqual({ code: 2, stderr: REMEDY, stdout: expect.stringContaining('1 passed, 1 in error') });
  expect(readFileSync(at('known.json'), 'utf8')).not.toContain('glsl');
});

test('a run that needs no compiler passes', async () => {
  expect(await withNoCompilers(['run', 'plain.scene.yaml']).ended).toMatchObject({ code: 0 });
});

test.each([
  ['probe', 'a.vert', 'a.frag'],
  ['sweep', '--count', '4'],
])('%s exits 2 with the remedy', async (...args) => {
  expect(await withNoCompilers(args).ended).toMatchObject({ code: 2, stderr: REMEDY });
});
