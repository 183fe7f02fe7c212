// The scenes and a short sweep on every other device that can be had with no GPU.
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { cli, folderWith } from '../harness/support.js';
import { sweepIn } from '../sweep/support.js';
import { IMITATIONS, imitate } from './devices/imitation.js';
import { noLayers, OLD_LAYERS, swiftShader } from './devices/install.js';

const MESH = Object.fromEntries(
  ['mesh', 'task', 'arrayed-io.as-written', 'arrayed-io.legalized'].map((name) => [name, /mesh_shader|spirv_1_4/]),
);
const PLAIN = { ...MESH, geometry: /geometryShader/, tessellation: /tessellationShader/, 'wide-integers': /Int64/ };
const LEAST = { ...PLAIN, 'several-targets': /independentBlend/, 'provoking-vertex': /provokingVertexLast/ };
const imitated = (name, skips) => [`an imitation of ${name}`, () => imitate(IMITATIONS[name]), skips];

/** Each with the scenes that it must skip, and why. Every other scene must pass. */
const DEVICES = [
  imitated('a discrete GPU', {}),
  imitated('a portability subset', { ...MESH, geometry: /geometryShader/ }),
  imitated('Vulkan 1.1 with the least limits', {}),
  imitated('Vulkan 1.1 with the least of everything', LEAST),
  imitated('Vulkan 1.3 with the least of everything', LEAST),
  ['SwiftShader', swiftShader, PLAIN],
  ...Object.entries(OLD_LAYERS).map(([name, layers]) => [name, layers, { 'arrayed-io.as-written': /layers 1\.3\./ }]),
  ['no layers', noLayers, { 'arrayed-io.as-written': /validation is off/ }],
];

describe.runIf(process.platform === 'linux').each(DEVICES)('on %s', { timeout: 600_000 }, (name, variables, skips) => {
  test('every scene passes, or is skipped for what the device lacks', async () => {
    const args = ['run', packagePath('scenes'), '--backend', 'vulkan', '--jobs', '1', '--reporter', 'json'];
    const { code, stdout, stderr } = await cli(args, folderWith()(), await variables());
    expect(stdout, stderr).toMatch(/^\{/);
    const { backends, results } = JSON.parse(stdout);
    const others = results
      .filter(({ status, message }) => status !== 'pass' && !message.includes('only for'))
      .map(({ scene, status, message }) => [basename(scene, '.scene.yaml'), `${status}: ${message}`]);
    const reasons = Object.entries(skips).map(([scene, { source }]) => [
      scene,
      expect.stringMatching(new RegExp(`^skip: .*(${source})`)),
    ]);
    expect(Object.fromEntries(others)).toEqual(Object.fromEntries(reasons));
    expect([code, backends[0].validation]).toEqual([0, name !== 'no layers']);
    expect(results.length).toBeGreaterThan(50);
  });

  // Each device has another share of one sweep.
  test('a sweep finds nothing', async () => {
    const shard = `${1 + (DEVICES.findIndex(([each]) => each === name) % 5)}/5`;
    const result = await sweepIn(
      folderWith()(),
      `--backend vulkan --count 200 --shard ${shard} -j 1`,
      await variables(),
    );
    expect(result).toMatchObject({ code: 0, findings: [] });
    expect(result.passed).toBeGreaterThan(result.shapes / 3);
  });
});
