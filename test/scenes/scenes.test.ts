import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { readPng } from '../../src/compare/png.js';
import { findFiles } from '../../src/harness/discover.js';
import { runSuite } from '../../src/harness/suite.js';
import { sceneFrom } from '../../src/scene/load.js';
import { BACKENDS_HERE, UNDER_WINE, withLayers } from '../support/platform.js';
import { PICTURES } from './pictures.js';

const scenesIn = (...folders) => findFiles(folders.map((folder) => packagePath('scenes', folder)));

test.each(Object.entries(PICTURES))('%s is what its geometry gives', async (name, { data }) => {
  expect(Buffer.compare((await readPng(packagePath('expected-images', name))).data, data)).toBe(0);
});

const shared = scenesIn('draw', 'varyings', 'compute');
const glsl = (file, body) => ({ file, source: `#version 450\n${body}` });

const CORNER = {
  images: { color: { format: 'rgba8unorm', size: [4, 4] } },
  draw: {
    shaders: [
      packagePath('scenes/shaders/cover.vert'),
      glsl('a.frag', 'layout(location = 0) out vec4 c; void main() { c = vec4(gl_FragCoord.xy == vec2(3.5, 1.5)); }'),
    ],
    targets: ['color'],
    vertices: 3,
  },
};
const STORE = glsl('a.comp', 'layout(binding = 0) buffer B { uint n; }; void main() { n = 7u; }');
const numbers = { numbers: { type: 'u32', count: 1 } };
const stored = (value) => ({ expect: { buffer: 'numbers', equals: [value] } });

const FAULTY = {
  pixel: { images: CORNER.images, steps: [{ draw: CORNER.draw }, { expect: { image: 'color', color: [0, 0, 0, 0] } }] },
  value: {
    buffers: numbers,
    steps: [{ dispatch: { shaders: [STORE], bind: [{ binding: 0, buffer: 'numbers' }] } }, stored(8)],
  },
  unbound: { buffers: numbers, steps: [{ dispatch: { shaders: [STORE] } }, stored(0)] },
  accepted: { images: CORNER.images, steps: [{ draw: { ...CORNER.draw, rejected: '.' } }] },
};

const VALIDATED = BACKENDS_HERE.filter((each) => each !== 'vulkan' || !UNDER_WINE);

describe.each(VALIDATED)('on %s', (backend) => {
  test('every scene passes with validation on', async () => {
    const scenes = backend === 'vulkan' ? [...shared, ...scenesIn('vulkan')] : shared;
    const { results, backends } = await runSuite(scenes, { backends: [backend], jobs: 1 });
    expect(backends[0].validation).toBe(true);
    // Only a driver's own lack excuses a scene, as that of mesh stages does on an old lavapipe.
    const excused = ({ scene, status }) => status === 'skip' && /\/(mesh|task)\./.test(scene);
    expect(
      results.filter((each) => each.status !== 'pass' && !excused(each)).map(({ scene, message }) => [scene, message]),
    ).toEqual([]);
    expect(results.length).toBeGreaterThanOrEqual(30);
  }, 600_000);

  test('a wrong pixel, a wrong value, an unbound buffer and a missing refusal do not pass', async () => {
    const load = (file) => sceneFrom(FAULTY[file], { file });
    const { results } = await runSuite(Object.keys(FAULTY), { backends: [backend], jobs: 1, load });
    expect(results).toMatchObject([
      { scene: 'accepted', status: 'fail', message: expect.stringContaining('but it ran') },
      {
        scene: 'pixel',
        status: 'fail',
        message: expect.stringContaining('1 of 16 pixels is wrong, within [3, 1, 1, 1]'),
      },
      { scene: 'unbound', status: 'error' },
      { scene: 'value', status: 'fail', message: expect.stringContaining('[0] expected 8, got 7') },
    ]);
    expect(results[1].shaders.map(({ stage }) => stage)).toEqual(['vertex', 'fragment']);
    expect(results[1].shaders[1].outputs).toMatchObject([{ path: 'c', type: 'vec4<f32>', place: 'location 0' }]);
  });
});

test.each(VALIDATED.filter((each) => each !== 'metal'))(
  'on %s, a refusal at the time of the call belongs to its step',
  async (backend) => {
    const body = 'layout(binding = 0) buffer B { uint n; }; layout(binding = 1) uniform usampler2D t;';
    const shaders = [glsl('a.comp', `${body} void main() { n = 1u + texelFetch(t, ivec2(0), 0).x; }`)];
    const store = { shaders: [STORE], bind: [{ binding: 0, buffer: 'numbers' }] };
    const refused = {
      shaders,
      bind: [...store.bind, { binding: 1, image: 'color', sampler: 'plain' }],
      rejected: 'uint',
    };
    const steps = [{ dispatch: refused }, stored(0), { dispatch: store }, stored(7)];
    const load = (file) =>
      sceneFrom({ buffers: numbers, images: CORNER.images, samplers: { plain: {} }, steps }, { file });
    expect((await runSuite(['a'], { backends: [backend], load })).results).toMatchObject([
      { status: 'pass', message: '' },
    ]);
  },
);

withLayers('a validation error fails a scene whose picture is right', async () => {
  const unwritten =
    'layout(location = 5) in vec4 v; layout(location = 0) out vec4 c; void main() { c = vec4(0, v.yzw); }';
  const draw = { ...CORNER.draw, shaders: [CORNER.draw.shaders[0], glsl('a.frag', unwritten)] };
  const scene = { images: CORNER.images, steps: [{ draw }, { expect: { image: 'color', color: [0] } }] };
  const run = (validation) =>
    runSuite(['a'], { backends: ['vulkan'], validation, load: (file) => sceneFrom(scene, { file }) });
  expect((await run(true)).results).toMatchObject([{ status: 'fail', message: expect.stringContaining('VUID-') }]);
  expect((await run(false)).results).toMatchObject([{ status: 'pass' }]);
});
