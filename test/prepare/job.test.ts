// What prepareJob decides before any device is involved.
import { describe, expect, test } from 'vitest';
import { createCompilers } from '../../src/compilers/create.js';
import { prepareJob } from '../../src/prepare/job.js';
import { glsl, glslPair, kernels, mslPair, wgslPair } from '../support/pipelines.js';

const compilers = createCompilers({ cache: true });
const device = {
  device: { name: 'none', kind: 'software', driver: '' },
  candidates: [],
  validation: false,
  features: [],
  limits: { maxUniformBufferBindingSize: 65536 },
};
const image = { label: 'color', format: 'rgba8unorm', dimension: '2d', size: [1, 1, 1], mipLevels: 1, samples: 1 };

function prepare(backend, commands, more = {}) {
  const buffers = [16, 64].map((size) => ({ label: `${size} bytes`, size }));
  return prepareJob(
    { buffers, images: [image], samplers: [], requirements: [], commands, ...more },
    { backend, device, compilers },
  );
}

const draw = (shaders, more = {}) => ({
  kind: 'draw',
  shaders,
  bind: [],
  primitive: { topology: 'triangle-list', frontFace: 'ccw', cullMode: 'none' },
  targets: [],
  size: [1, 1],
  vertexBuffers: [],
  ...{ count: 3, first: 0, instances: 1, firstInstance: 0 },
  ...more,
});
const dispatch = (shader, more = {}) => ({ kind: 'dispatch', shaders: [shader], bind: [], groups: [1, 1, 1], ...more });
const bind = (binding, descriptor) => ({ set: 0, binding, descriptors: [descriptor] });

async function failure(backend, command, more) {
  const [first] = (await prepare(backend, [command], more)).failures;
  return first && `${first.kind}: ${first.message}`;
}

describe('nothing is repaired silently', () => {
  const narrower = wgslPair('@location(1) a: vec4f', '@location(1) a: vec2f');

  test("a shader in the backend's language goes through untouched, whatever clipY says", async () => {
    const nested = wgslPair('s: S', 's: S', 'struct S { a: f32 }');
    for (const [shaders, clipY] of [[narrower], [nested, 'down']]) {
      const { job } = await prepare('dawn', [draw(shaders, { clipY })]);
      expect(job.shaders.map(({ code }) => code)).toEqual(shaders.map(({ content }) => content));
    }
  });

  test('elsewhere, one that is illegal at home is rejected', async () => {
    expect(await failure('vulkan', draw(narrower))).toMatch(/^rejected: fragment.wgsl:2: error\[narrower-input\]/);
    expect(await failure('dawn', draw(glslPair('@1 out mat2 a;', '@1 in vec2 a[2];')))).toMatch(
      /^rejected: .*shape-mismatch/,
    );
    expect(await failure('vulkan', draw(narrower), { legalize: {} })).toBeUndefined();
  });

  test('what only this backend cannot take is a skip, and what no repair can mend is refused', async () => {
    const doubles = draw(glslPair('@1 out double a;', '@1 flat in double a;'));
    expect(await failure('dawn', doubles)).toMatch(/^unsupported: WebGPU cannot take/);
    expect(await failure('dawn', doubles, { legalize: {} })).toMatch(/^unsupported: /);
    expect(await failure('dawn', draw(glslPair('', '@1 in float a;')), { legalize: {} })).toMatch(/^refused: /);
    expect(await failure('dawn', draw(mslPair('float a;', 'float a;')))).toMatch(/^unsupported: .*Metal only/);
  });

  test('a translated stage adapts to a native one', async () => {
    const [vertex] = wgslPair('@location(1) a: vec4f', '');
    const { job } = await prepare('dawn', [
      draw([vertex, glsl('frag', '@1 in vec2 a; @0 out vec4 pixel;', 'pixel = a.xyxy;')]),
    ]);
    expect(job.shaders[0].code).toBe(vertex.content);
    expect(job.shaders[1].code).toMatch(/@location\(1\)[^:]*: vec4<f32>/);
  });
});

describe('mistakes', () => {
  const reader = glsl(
    'comp',
    'layout(binding = 2) buffer B { float a[8]; }; layout(constant_id = 1) const uint N = 1;',
    'a[0] = N;',
  );
  const bound = [bind(2, { buffer: 1 })];

  test.each([
    [{}, /^mistake: nothing is bound to .* \(set 0, binding 2\)/],
    [{ bind: [bind(2, { image: 0 })] }, /^mistake: .* needs a buffer/],
    [{ bind: [bind(2, { buffer: 0 })] }, /^mistake: .* needs 32 bytes, but 16 bytes gives it 16/],
    [{ bind: bound, constants: { M: 1 } }, /^mistake: no shader declares the constant M/],
    [{ bind: bound, constants: { N: -1 } }, /^mistake: the constant N .* cannot be -1/],
    [{ bind: bound, constants: { N: 2, 1: 3 } }, /^mistake: the constant N has one value by its name and another/],
    [{ bind: bound, shaders: [{ ...reader, constants: { M: 1 } }] }, /^mistake: no shader declares the constant M/],
  ])('%o', async (more, expected) => {
    expect(await failure('vulkan', dispatch(reader, more))).toMatch(expected);
  });

  test('a texel buffer with no format', async () => {
    const shader = glsl('comp', 'layout(binding = 2) uniform samplerBuffer t; shared vec4 v;', 'v = texelFetch(t, 0);');
    expect(await failure('vulkan', dispatch(shader, { bind: bound }))).toMatch(/^mistake: .* needs a format/);
  });

  test.each(['dawn', 'vulkan', 'metal'])('groups or patches with no stage for them, on %s', async (backend) => {
    const primitive = { topology: 'patch-list', patchSize: 3 };
    expect(await failure(backend, draw(glslPair('', ''), { groups: [1, 1, 1] }))).toMatch(/^mistake: groups are for/);
    expect(await failure(backend, draw(glslPair('', ''), { primitive }))).toMatch(/^mistake: patches need/);
  });

  test('a file with no stage for the step', async () => {
    expect(await failure('vulkan', draw([reader]))).toBe('mistake: shader.comp has no entry point for a draw');
    expect(await failure('vulkan', draw([glsl('frag', '')]))).toBe('mistake: a draw needs a vertex or mesh stage');
  });
});

test('a narrow colour output is widened and masked off Vulkan, but rejected if it is WGSL', async () => {
  const targets = [{ image: 0, mipLevel: 0, writeMask: 15 }];
  const { job } = await prepare('dawn', [draw(glslPair('', '@0.1 out vec2 pixel;'), { targets })]);
  expect(job.commands[0].targets[0].writeMask).toBe(0b0110);
  const content = '@fragment fn fs() -> @location(0) vec2f { return vec2f(); }';
  const shaders = [wgslPair('', '')[0], { file: 'a.wgsl', content }];
  expect(await failure('vulkan', draw(shaders, { targets }))).toMatch(/^rejected: .*needs an output of 4 components/);
});

test('on Vulkan too, what no stage writes is masked', async () => {
  const targets = [{ image: 0, mipLevel: 0, writeMask: 15 }];
  const pair = glslPair('', '@0.1 out vec2 pixel;');
  const { job } = await prepare('vulkan', [draw(pair, { targets }), draw(pair.slice(0, 1), { targets })]);
  expect(job.commands.map(({ targets }) => targets[0].writeMask)).toEqual([0b0110, 0]);
});

test("Metal's vertex buffers take the highest free slots", async () => {
  const content = 'vertex float4 vs(constant float4& a [[buffer(30)]]) { return a; }';
  const vertexBuffers = [0, 1].map((buffer) => ({ buffer, offset: 0, stride: 4, stepMode: 'vertex', attributes: [] }));
  const { job } = await prepare('metal', [
    draw([{ file: 'a.metal', content }], { vertexBuffers, bind: [bind(30, { buffer: 0 })] }),
  ]);
  expect(job.commands[0].vertexBuffers.map(({ slot }) => slot)).toEqual([29, 28]);
});

test('kernels are neighbours only where they share a buffer', async () => {
  const [writer, reader] = kernels('float4 a; float b;', 'float2 a; float b;');
  const ran = async (buffer) => {
    const commands = [
      dispatch(writer, { bind: [bind(28, { buffer: 1 })] }),
      dispatch(reader, { bind: [bind(22, { buffer })] }),
    ];
    return (await prepare('metal', commands, { legalize: {} })).job.shaders[1].code;
  };
  expect(await ran(0)).toBe(reader.content);
  expect(await ran(1)).not.toBe(reader.content);
});
