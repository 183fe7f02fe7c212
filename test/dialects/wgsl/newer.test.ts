// WGSL that Dawn takes and that the parser which we use does not.
import { expect, test } from 'vitest';
import { check, legalize, reflect } from '../../../src/index.js';
import { verdict } from '../../support/pipelines.js';
import { useDawn } from './dawn.js';

const dawn = useDawn();

const shader = (text) => [{ file: 'a.wgsl', content: `${text}\n@compute @workgroup_size(1) fn cs() {}` }];

test.each([
  '@fragment fn f() -> @builtin(frag_depth, less) f32 { return 0; }',
  'requires fragment_depth; struct O { @builtin(frag_depth, /* , */ greater,) z: f32 } @fragment fn f() -> O { return O(); }',
  '@group(0) @binding(0) var<storage> b: buffer; @fragment fn f() { _ = *bufferView<u32>(&b, 0); }',
  'alias B = buffer<4 * 4>; @group(0) @binding(0) var<uniform> b: B; @fragment fn f() { _ = bufferLength(&b); }',
  'enable atomic_vec2u_min_max; struct S { a: atomic<vec2u> }',
  'enable subgroup_size_control; @fragment fn f(@builtin(subgroup_size) n: u32) {}',
  'fn g() -> i32 { var a = 1; a--; for (; a > 0; a--) {} return --a + a--a + (a)--1; }',
  '@fragment fn f() @diagnostic(off, derivative_uniformity) {}',
])('%s', async (text) => {
  expect((await dawn.dispatch(shader(text)[0].content, 1)).rejection).toBeUndefined();
  expect(await verdict(shader(text), 'webgpu')).toEqual([]);
});

test.each([
  ['@fragment fn f() -> @builtin(frag_depth, any) f32 { return 0; }', 'invalid-attribute'],
  ['@fragment fn f() -> @builtin(sample_mask, less) u32 { return 0; }', 'invalid-attribute'],
  ['fn g() { var a = 1; let b = a++a; }', 'syntax'],
  ['@fragment fn f(@color(0) was: vec4f) {}', 'syntax'],
  ['// enable chromium_experimental_framebuffer_fetch;\n@fragment fn f(@color(0) was: vec4f) {}', 'syntax'],
])('%s is still refused', async (text, code) => {
  expect((await dawn.dispatch(shader(text)[0].content, 1)).rejection).toBeDefined();
  expect(await verdict(shader(text), 'webgpu')).toEqual([code]);
});

test.each([
  ['chromium_experimental_framebuffer_fetch', '@fragment fn f(@color(0) was: vec4f) {}'],
  ['chromium_experimental_pixel_local', 'struct T { a: u32 } var<pixel_local> t: T; @fragment fn f() { t.a++; }'],
  ['chromium_experimental_barycentric_coord', '@fragment fn f(@builtin(barycentric_coord) b: vec3f) {}'],
])('%s is refused by name', async (name, text) => {
  const { diagnostics } = await check(shader(`enable f16, ${name};\n${text}`), { target: 'webgpu' });
  expect(diagnostics).toMatchObject([
    { code: 'unsupported-extension', message: expect.stringContaining(name), line: 2 },
  ]);
});

test('two minus signs in a location add', async () => {
  const { stages } = await reflect(shader('@fragment fn f(@location(2--3) a: f32) {}'));
  expect(stages[0].inputs[0].location).toBe(5);
});

test('a depth mode outlasts flattening', async () => {
  const text = `struct Inner { @builtin(frag_depth, less) z: f32 } struct O { inner: Inner }
    @fragment fn f() -> O { return O(); }`;
  const { files } = await legalize(shader(text), { target: 'webgpu' });
  const legal = Buffer.from(files[0].content).toString();
  expect(legal).toContain('struct Inner { z: f32 }');
  expect(legal).toContain('@builtin(frag_depth, less) inner_z: f32');
  expect((await dawn.dispatch(legal, 1)).rejection).toBeUndefined();
});
