import { expect, test } from 'vitest';
import { createCompilers } from '../../../src/compilers/create.js';
import { readMsl } from '../../../src/dialects/msl/read.js';
import { COVER, drawJob, kernelJob, msl, runner, valuesOf } from './support.js';

const member = (set, binding, kind, stages, ...descriptors) => ({
  ...{ set, binding, kind, stages, descriptors, inArgumentBuffer: true },
  access: kind === 'storage-buffer' ? 'read-write' : 'read',
});
const resourcesOf = (text) => readMsl({ file: 'a.metal', text: msl(text) }).entryPoints[0];

test("SPIRV-Cross's argument buffers run as it wrote them", async () => {
  const compilers = createCompilers({ cache: true });
  const content = `#version 450
    layout(set = 0, binding = 0) buffer Out { uint values[4]; };
    layout(set = 1, binding = 5) uniform In { uint value; } inputs[2];
    void main() { values = uint[](inputs[0].value, inputs[1].value, 3, 4); }`;
  const [{ code }] = await compilers.compile({ file: 'a.comp', content });
  const flags = ['--msl-version', '20400', '--msl-argument-buffers', '--rename-entry-point', 'main', 'run', 'comp'];
  const text = await compilers.spirvCross(code, { to: 'msl', entryPoint: 'run', stage: 'compute', flags }, 'a.comp');
  expect(text).toContain('spvDescriptorSetBuffer1');
  const bindings = [
    member(0, 0, 'storage-buffer', ['compute'], { buffer: 0 }),
    member(1, 0, 'uniform-buffer', ['compute'], { buffer: 1, offset: 16 }, { buffer: 1 }),
  ];
  const job = kernelJob(text, { bindings });
  job.buffers.push({ label: 'in', size: 32, data: new Uint8Array(Uint32Array.of(7, 0, 0, 0, 9).buffer) });
  expect(valuesOf(job, Uint32Array)).toEqual([9, 7, 3, 4]);
});

test('a member that is used and not bound fails the dispatch, and one that is never named need not be bound', () => {
  const source = (body) => `struct A { device uint* out [[id(0)]]; device uint* more [[id(3)]]; };
    kernel void run(constant A& a [[buffer(1)]]) { ${body} }`;
  const bindings = [member(1, 0, 'storage-buffer', ['compute'], { buffer: 0 })];
  expect(valuesOf(kernelJob(source('*a.out = 5;'), { bindings }), Uint32Array)[0]).toBe(5);
  expect(runner.run(kernelJob(source('*a.out = *a.more;'), { bindings })).rejections[0].message).toContain(
    'missing binding at index 3 of the argument buffer a for more',
  );
});

test('a helper thread stores nothing through an argument buffer', () => {
  const source = `struct A { device uint* count; };
    vertex float4 vs(uint index [[vertex_id]]) { return ${COVER}; }
    fragment float4 fs(float4 at [[position]], constant A& a [[buffer(2)]]) { *a.count += 1; return dfdx(at); }`;
  const bindings = [member(2, 0, 'storage-buffer', ['fragment'], { buffer: 0 })];
  expect(valuesOf(drawJob(source, { bindings }), Uint32Array, 1)[0]).toBe(1);
});

test("ids count on from the member before, and from a nested struct's own", () => {
  const { resources } = resourcesOf(`
    struct Material { float4 tint; array<texture2d<float>, 2> maps [[id(3)]]; };
    struct A { sampler first [[id(5)]]; Material materials [[id(20)]][2]; device int* last; };
    kernel void run(constant A& a [[buffer(7)]]) {}`);
  expect(resources.map(({ name, set, binding }) => `${name} ${set} ${binding}`)).toEqual([
    'first 7 5',
    'materials[0].tint 7 20',
    'materials[0].maps 7 23',
    'materials[1].tint 7 25',
    'materials[1].maps 7 28',
    'last 7 30',
  ]);
});

test('an argument buffer inside another cannot be bound, and is named', () => {
  const { unbindable } = resourcesOf(`struct B { device int* p; }; struct A { constant B* inner; };
    kernel void run(constant A& a [[buffer(0)]]) { *a.inner->p = 1; }`);
  expect(unbindable).toEqual(['`inner` in the argument buffer `a`']);
});
