// WGSL and HLSL mean on Vulkan what they mean at home.
import { expect, test } from 'vitest';
import { createCompilers } from '../../src/compilers/create.js';
import { readWgsl } from '../../src/dialects/wgsl/read.js';
import { wgslAsSpirv } from '../../src/translate/spirv/from-wgsl.js';
import { adaptToVulkan } from '../../src/translate/spirv/vulkan.js';
import { expectComputed, f32, ramp, useRunners } from '../translate/wgsl/harness.js';

useRunners();
const compilers = createCompilers({ cache: true });

async function listingOf(text, drawsPoints = false) {
  const module = readWgsl({ file: 'a.wgsl', text });
  const [entryPoint] = module.entryPoints;
  const words = adaptToVulkan(await wgslAsSpirv({ module, entryPoint, constants: [] }, compilers), entryPoint, {
    points: drawsPoints,
  });
  expect(await compilers.validate(words)).toBeNull();
  return compilers.disassemble(words);
}

test('16-bit varyings are asked of the device only where there are any', async () => {
  const shader = (type) => `enable f16;
    @fragment fn main(@location(0) a: ${type}) -> @location(0) f32 { return f32(f16(a.x) * 2h); }`;
  expect(await listingOf(shader('vec2f'))).not.toContain('StorageInputOutput16');
  expect(await listingOf(shader('vec2h'))).toContain('StorageInputOutput16');
});

test('points are given a size', async () => {
  const shader = '@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }';
  expect(await listingOf(shader, true)).toContain('BuiltIn PointSize');
  expect(await listingOf(shader, false)).not.toContain('BuiltIn PointSize');
});

test('sample masks are arrays', async () => {
  const shader = '@fragment fn main(@builtin(sample_mask) m: u32) -> @builtin(sample_mask) u32 { return m & 5; }';
  expect((await listingOf(shader)).match(/OpVariable %_ptr_(In|Out)put__arr_uint_uint_1/g)).toHaveLength(2);
});

test.each([
  ['var<storage, read_write> a: vec4f;', 'a.xy = vec2f();'],
  ['var<storage, read_write> a: u32; fn f(p: ptr<storage, u32, read_write>) { *p = 1; }', 'f(&a);'],
  ['var<uniform> a: array<f32, 4>;', '_ = a[1];'],
])('what only naga lacks is a skip: %s', async (declarations, body) => {
  const text = `@group(0) @binding(0) ${declarations} @compute @workgroup_size(1) fn main() { ${body} }`;
  await expect(listingOf(text)).rejects.toMatchObject({ name: 'Unsupported' });
});

const hlsl = (declarations, body) => ({
  file: 'a.hlsl',
  content: `RWStructuredBuffer<float> o : register(u0); ${declarations} [numthreads(1, 1, 1)] void main() { ${body} }`,
});

test("HLSL's remainders have the dividend's sign", () => {
  const body = 'o[0] = int(-n[7]) % 3; o[1] = fmod(-n[7], 3); o[2] = n[7] % -n[5];';
  return expectComputed(hlsl('StructuredBuffer<float> n : register(t1);', body), ramp(8), f32(-1, -1, 2));
});

test("a member may lie in an array's last padding, as in Direct3D", () =>
  expectComputed(
    hlsl('cbuffer C : register(b1) { float a[2]; float b; };', 'o[0] = a[1]; o[1] = b;'),
    ramp(8),
    f32(4, 5),
  ));
