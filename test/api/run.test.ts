import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { defineScene, openSession, runScenes, writeReport } from '../../src/index.js';
import { folderWith, plainScene } from '../harness/support.js';

const DOUBLE = `@group(0) @binding(0) var<storage, read_write> values: array<u32, 3>;
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) { values[i] *= 2u; }`;

const doubling = (shader, equals) => ({
  buffers: { values: { type: 'u32', data: [1, 20, 300] } },
  steps: [
    { dispatch: { shaders: [shader], bind: [{ binding: 0, buffer: 'values' }] } },
    { expect: { buffer: 'values', equals } },
  ],
});
const inline = { source: DOUBLE, language: 'wgsl' };
const backends = ['vulkan'];

test('scenes from code and from files run together', async () => {
  const at = folderWith({ 'double.wgsl': DOUBLE, 'scenes/file.scene.yaml': JSON.stringify(plainScene()) });
  const directory = pathToFileURL(at());
  const heard = [];
  const run = await runScenes(
    [
      defineScene('beside', doubling('double.wgsl', [2, 40, 600]), { directory }),
      defineScene('wrong', doubling(inline, [2, 41, 600]), { directory }),
      defineScene('mistaken', { steps: [] }, { directory }),
      at('scenes'),
    ],
    { backends, onResult: (result) => heard.push(result) },
  );
  expect(run.results.map(({ scene, status }) => `${scene.split('/').at(-1)} ${status}`)).toEqual([
    'beside pass',
    'mistaken error',
    'file.scene.yaml pass',
    'wrong fail',
  ]);
  expect(run.results[3].mismatches[0].buffer.samples).toEqual([{ index: 1, offset: 4, expected: '41', actual: '40' }]);
  expect([run.ok, heard.length]).toEqual([false, 4]);
  await writeReport(run, 'json', at('run.json'));
  expect(JSON.parse(readFileSync(at('run.json'), 'utf8'))).not.toHaveProperty('ok');
});

test('a run is ok only if something passed and it was whole', async () => {
  const scene = defineScene('plain', plainScene());
  const elsewhere = defineScene('elsewhere', { ...plainScene(), backends: ['metal'] });
  expect((await runScenes([scene, elsewhere], { backends })).ok).toBe(true);
  expect((await runScenes(elsewhere, { backends })).ok).toBe(false);
  const signal = AbortSignal.abort();
  expect(await runScenes(scene, { backends, signal })).toMatchObject({ ok: false, stopped: 'interrupted' });
});

test('a session runs overlapping scenes until it is closed', async () => {
  const session = await openSession('vulkan');
  onTestFinished(() => session.close());
  const scenes = [40, 41, 40].map((value) => defineScene('same name', doubling(inline, [2, value, 600])));
  const results = await Promise.all(scenes.map((scene) => session.run(scene)));
  expect(results.map(({ status }) => status)).toEqual(['pass', 'fail', 'pass']);
  await expect(session.run(packagePath('scenes'))).rejects.toThrow('one scene a call');
  await session.close();
  await expect(session.run(scenes[0])).rejects.toThrow('closed');
});

test('what cannot begin is refused by name', async () => {
  const scene = defineScene('a', plainScene());
  expect(() => defineScene('a/b', plainScene())).toThrow('no slash');
  await expect(runScenes([])).rejects.toThrow('no scene was given');
  await expect(runScenes(folderWith()())).rejects.toThrow('no scene was found in');
  await expect(runScenes(plainScene())).rejects.toThrow('made by defineScene');
  await expect(runScenes([scene, defineScene('a', plainScene())])).rejects.toThrow('two scenes are named a');
  await expect(runScenes(scene, { backends: ['gl'] })).rejects.toThrow('not "gl"');
  await expect(runScenes(scene, { jobs: 0 })).rejects.toThrow('jobs must be a whole number from 1');
  await expect(openSession('vulkan', { device: 'no such device' })).rejects.toThrow('vulkan is not available');
  await expect(writeReport({}, 'pdf', 'a.pdf')).rejects.toThrow('not "pdf"');
});

test('importing the package and defining a scene loads no harness, and no dependency but the text decoder', () => {
  const at = folderWith({
    'hooks.mjs': `import { writeSync } from 'node:fs';
      export function load(url, context, next) { writeSync(1, url + '\\n'); return next(url, context); }`,
    'main.mjs': `import { createRequire, register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      const { defineScene } = await import(${JSON.stringify(pathToFileURL(packagePath('dist/src/index.js')))});
      defineScene('a', { steps: [] });
      console.log(Object.keys(createRequire(import.meta.url).cache).join('\\n'));`,
  });
  const loaded = execFileSync(process.execPath, [at('main.mjs')], { encoding: 'utf8' }).split('\n');
  expect(loaded).toContainEqual(expect.stringMatching(/index\.js$/));
  expect(loaded.filter((url) => /node_modules(?!\/@exodus\/bytes\/)|\/runners\/|runner-process/.test(url))).toEqual([]);
});
