import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../../src/base/files.js';
import { findFiles } from '../../../src/harness/discover.js';
import { runSuite } from '../../../src/harness/suite.js';
import { check, legalize } from '../../../src/index.js';

test('every MSL scene passes', async () => {
  const { results } = await runSuite(findFiles([packagePath('scenes/metal')]), { backends: ['metal'], jobs: 1 });
  expect(results.filter(({ status }) => status !== 'pass').map(({ scene, message }) => [scene, message])).toEqual([]);
  expect(results.length).toBeGreaterThanOrEqual(12);
});

test("the tessellation, mesh and task scenes give Vulkan's picture", async () => {
  const files = ['tessellation', 'mesh', 'task'].map((name) => packagePath(`scenes/vulkan/${name}.scene.yaml`));
  const { results } = await runSuite(files, { backends: ['metal'], jobs: 1 });
  expect(results).toMatchObject(files.map(() => ({ status: 'pass', message: '' })));
});

test('a resource that the scene leaves unbound is an error, which `rejected` does not excuse', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'unbound-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = 'kernel void run(device uint* out [[buffer(0)]], constant uint& n [[buffer(5)]]) { *out = n; }';
  const dispatch = { shaders: [{ source, language: 'msl' }], bind: [{ binding: 0, buffer: 'out' }] };
  for (const [name, more] of Object.entries({ plain: {}, rejected: { rejected: 'binding' } })) {
    const steps = [{ dispatch: { ...dispatch, ...more } }, { expect: { buffer: 'out', equals: [0] } }];
    const scene = { buffers: { out: { type: 'u32', count: 1 } }, steps };
    writeFileSync(join(folder, `${name}.scene.yaml`), JSON.stringify(scene));
  }
  const { results } = await runSuite(findFiles([folder]), { backends: ['metal'], jobs: 1 });
  const unbound = { status: 'error', message: expect.stringContaining('nothing is bound to `n`') };
  expect(results).toMatchObject([unbound, unbound]);
});

test('stale attributes fail a strict check, and are gone after legalize', async () => {
  const files = [{ file: packagePath('scenes/metal/stale-attributes.metal') }];
  const codesOf = async (shaders) =>
    (await check(shaders, { target: 'metal' })).diagnostics.map(({ severity, code }) => `${severity} ${code}`);
  expect(await codesOf(files)).toEqual(['warning stale-attributes']);
  const [{ name, content }] = (await legalize(files, { target: 'metal' })).files;
  expect(await codesOf([{ file: name, content }])).toEqual([]);
  expect(String(content).match(/\[\[color/g)).toHaveLength(1);
});
