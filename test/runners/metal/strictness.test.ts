// Each thing that the stand-in promises to catch, shown going wrong.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openGpu } from '../../../runners/metal/device.js';
import { createRunner } from '../../../runners/metal/runner.js';
import { METHODS } from '../../../runners/metal/selectors.js';
import { Toolchain } from '../../../runners/metal/stand-in/toolchain.js';
import { Unsupported } from '../../../src/base/errors.js';
import { cacheDirectory } from '../../../src/compilers/environment.js';
import { runnerEnvironment } from '../../../src/harness/runner-environment.js';
import { RunnerProcess } from '../../../src/harness/runner-process.js';
import { startRunner } from '../conformance/bench.js';
import { COVER, drawJob, kernelJob, library, runner, valuesOf } from './support.js';

const { runtime, device, queue } = openGpu(library, undefined);
const STORE = 'kernel void run(device uint* out [[buffer(0)]]) { out[0] = 7; }';
const rejection = (command, pattern) => ({ command, message: expect.stringMatching(pattern) });
const newBuffer = () => device.send('newBufferWithLength:options:', 16, 'StorageModeShared');
const scoped = (calls) => library.audit(() => runtime.scope(calls));

/** Sends any selector, past the runner's table and its bookkeeping. */
function sendRaw({ pointer }, selector) {
  const name = library.objc.func('void *sel_registerName(const char *)')(selector);
  return library.objc.func('void *objc_msgSend(void *, void *)')(pointer, name);
}

test('it says what it is', () => {
  expect(runner.report.device).toMatchObject({ name: "Metal stand-in (CPU, not Apple's Metal)", kind: 'stand-in' });
});

describe('the Objective-C runtime', () => {
  test('has every class of the table', () => {
    expect(Object.keys(METHODS).map((name) => runtime.class(name).className)).toEqual(Object.keys(METHODS));
  });

  test('finds nothing wrong with sound calls', () => {
    expect(scoped(() => newBuffer().send('contents'))).toEqual([]);
  });

  test('an unknown selector', () => {
    expect(scoped(() => sendRaw(device, 'commandBuffer'))).toEqual([
      '-[MTLDevice commandBuffer]: unrecognized selector',
    ]);
  });

  test('a message to a released object', () => {
    expect(scoped(() => sendRaw(runtime.scope(newBuffer), 'contents'))).toEqual([
      '-[MTLBuffer contents]: a MTLBuffer was used after its release',
    ]);
  });

  test('an object used after its pool was popped', () => {
    const late = () => runtime.scope(() => queue.send('commandBuffer')).send('commit');
    expect(scoped(late)).toEqual([expect.stringContaining('a MTLCommandBuffer was used after its release')]);
  });

  test('a released argument, and one of the wrong class', () => {
    const misuses = scoped(() => {
      const released = runtime.scope(() => runtime.create('MTLStencilDescriptor'));
      for (const face of [released, newBuffer()])
        runtime.create('MTLDepthStencilDescriptor').send('setFrontFaceStencil:', face);
    });
    expect(misuses).toEqual([
      expect.stringContaining('used after its release'),
      expect.stringContaining('is a MTLBuffer, not a MTLStencilDescriptor'),
    ]);
  });

  test('a release of what the pool owns', () => {
    expect(scoped(() => queue.send('commandBuffer').send('release'))).toEqual([
      expect.stringContaining('released more often'),
    ]);
  });

  test('a leak, which is charged to its own job alone', () => {
    expect(scoped(() => sendRaw(runtime.class('MTLCompileOptions'), 'new'))).toEqual(['leaked 1 MTLCompileOptions']);
    expect(scoped(newBuffer)).toEqual([]);
  });

  test('an autorelease with no pool', () => {
    expect(library.audit(() => queue.send('commandBuffer'))).toEqual([
      expect.stringContaining('no pool'),
      'leaked 1 MTLCommandBuffer',
    ]);
  });

  test('an encoder that never ends', () => {
    const misuses = scoped(() => {
      const commands = queue.send('commandBuffer');
      commands.send('blitCommandEncoder');
      commands.send('commit');
    });
    expect(misuses).toEqual([expect.stringContaining('has not ended'), expect.stringContaining('without endEncoding')]);
  });

  test('a misuse fails a job whose bytes are right', () => {
    const leak = () => sendRaw(runtime.class('MTLVertexDescriptor'), 'new');
    const leaky = createRunner({ ...library, audit: (calls) => library.audit(() => [calls(), leak()]) });
    const { reads, rejections } = leaky.run(kernelJob(STORE));
    expect(reads[0][0]).toBe(7);
    expect(rejections).toContainEqual(rejection(null, /leaked 1 MTLVertexDescriptor/));
  });

  test('a call that returns nil is named with its class, selector and arguments', () => {
    scoped(() =>
      expect(() => device.send('newBufferWithLength:options:', 0, 'StorageModeShared')).toThrow(
        '-[MTLDevice newBufferWithLength:options:](0, "StorageModeShared") returned nil',
      ),
    );
  });
});

test('the safe math mode alone is not enough, since it leaves the functions fast', () => {
  const misuses = scoped(() => {
    const options = runtime.create('MTLCompileOptions');
    options.send('setLanguageVersion:', 'Version3_1');
    options.send('setMathMode:', 'Safe');
    expect(() => device.send('newLibraryWithSource:options:error:', STORE, options)).toThrow('returned nil');
  });
  expect(misuses).toEqual([expect.stringContaining('fast math is on')]);
});

describe('bindings', () => {
  test.each([
    ['buffer', 'constant uint& extra [[buffer(5)]]', 'extra'],
    ['texture', 'texture2d<uint> extra [[texture(5)]]', 'extra.get_width()'],
    ['threadgroupMemory', 'threadgroup uint* extra [[threadgroup(5)]]', 'extra[0]'],
  ])('a missing %s', (what, parameter, use) => {
    const job = kernelJob(`kernel void run(device uint* out [[buffer(0)]], ${parameter}) { out[0] = ${use}; }`);
    expect(runner.run(job).rejections).toEqual([rejection(null, `missing ${what} binding at index 5 for extra`)]);
  });

  test('a buffer shorter than its type', () => {
    const job = kernelJob('kernel void run(device float4x4& out [[buffer(0)]]) { out[0][0] = 1; }');
    expect(runner.run(job).rejections).toEqual([rejection(null, /space for 16 bytes, but out has a length of 64/)]);
  });

  test('a parameter that is never used needs none', () => {
    const job = kernelJob(
      'kernel void run(device uint* out [[buffer(0)]], constant uint& idle [[buffer(5)]]) { out[0] = 7; }',
    );
    expect(valuesOf(job, Uint32Array)[0]).toBe(7);
  });
});

describe('refusals come back as errors of their own command', () => {
  const pair = (sent, received, result = 'float4') => `
    struct Sent { float4 clip [[position]]; ${sent} };
    struct Received { ${received} };
    vertex Sent vs(uint index [[vertex_id]]) { return {${COVER}}; }
    fragment ${result} fs(Received in [[stage_in]]) { return {}; }`;
  const FETCH =
    'struct In { int4 code [[attribute(2)]]; }; vertex float4 vs(In in [[stage_in]]) { return 0; } fragment float4 fs() { return 0; }';
  const stream = {
    buffer: 0,
    slot: 30,
    offset: 0,
    stride: 16,
    stepMode: 'vertex',
    attributes: [{ location: 2, format: 'rgba32float', offset: 0 }],
  };

  test.each([
    ['another user name', pair('float a [[user(x)]];', 'float a [[user(y)]];'), /input\(s\) `user\(y\)` mismatching/],
    ['another member name', pair('float a;', 'float b;'), /input\(s\) `b` mismatching/],
    ['a narrower input', pair('float4 a;', 'float3 a;'), /input\(s\) `a` mismatching/],
    ['half for float', pair('float a;', 'half a;'), /input\(s\) `a` mismatching/],
    [
      'a repeated user name, which C++ would take',
      pair('float a [[user(x)]]; float b [[user(x)]];', 'float a [[user(x)]];'),
      /a\.metal:4: error\[duplicate-name\]/,
    ],
    ['too few colour components', pair('float a;', 'float a;', 'float2'), /not have enough components/],
    [
      'integers for a float target',
      pair('float a;', 'float a;', 'uint4'),
      /uint4 is not compatible with a MTLPixelFormatRGBA32Float/,
    ],
    ['an attribute that nothing feeds', FETCH, /attribute code\(2\) is missing from the vertex descriptor/],
    [
      'an attribute of another type',
      FETCH,
      /of type int4 cannot be read using MTLAttributeFormatFloat4/,
      { vertexBuffers: [stream] },
    ],
  ])('%s', (_, text, pattern, draw) => {
    expect(runner.run(drawJob(text, draw)).rejections).toEqual([rejection(0, pattern)]);
  });

  test.each([
    ['a misspelt name', 'out[0] = sine(1.0);', /^a\.metal:4: error: 'sine' was not declared/],
    ['a swizzle past the end', 'out[0] = float2(1).xyz.x;', /^a\.metal:4: error: .*component that the vector lacks/],
    ['a vector of another type', 'float2 v = int2(1);', /^a\.metal:4: error/],
    ['a vector of another width', 'float3 v = float3(1) + float4(1);', /^a\.metal:4: error/],
    ['a write through constant', 'constant float* c = nullptr; *c = 1;', /read-only/],
    ['a pointer that drops const', 'const device float* c = out; out = c;', /invalid conversion/],
    ['a double', 'double d = 1;', /'double' is not supported/],
  ])('%s', (_, body, pattern) => {
    const job = kernelJob(`kernel void run(device float* out [[buffer(0)]]) {\n${body}\n}`);
    expect(runner.run(job).rejections).toEqual([rejection(0, pattern)]);
  });

  test('a function that is missing, or of another stage', () => {
    expect(runner.run(kernelJob('kernel void other() {}')).rejections).toEqual([rejection(0, /run was not found/)]);
    expect(runner.run(kernelJob('fragment float4 run() { return 0; }')).rejections).toEqual([
      rejection(0, /not a kernel/),
    ]);
  });

  test('a function constant that is unset, or of another type', () => {
    const text =
      'constant uint n [[function_constant(1)]]; kernel void run(device uint* out [[buffer(0)]]) { out[0] = n; }';
    expect(runner.run(kernelJob(text)).rejections).toEqual([rejection(0, /`n` has no value/)]);
    const constants = [{ name: 'n', id: 1, scalar: 'f32', value: 1 }];
    expect(runner.run(kernelJob(text, { constants })).rejections).toEqual([rejection(0, /value of type float/)]);
  });
});

describe('what it lacks is a skip that names it', () => {
  test.each([
    ['kernel void run(device float* out [[buffer(0)]]) { out[0] = simd_sum(out[1]); }', /library has no `simd_sum`/],
    [
      'kernel void run(device float* out [[buffer(0)]]) { out[0] = metal::quad_max(out[1]); }',
      /library has no `quad_max`/,
    ],
    ['kernel void run() { metal::numeric_limits<float>::denorm_min(); }', /no `denorm_min`/],
    ['kernel void run() { metal::array<int, 2>().max_size(); }', /no `max_size`/],
    ['kernel void run() { simd_half3x3 m; }', /no `simd_half3x3`/],
    ['kernel void run() { float f = 1.5bf; }', /no `operator""bf`/],
    ['using namespace metal::raytracing; kernel void run() {}', /no `raytracing`/],
    [
      'template <class T> T f(T t) { return catmull_rom(t, t, t, t, t); } kernel void run() { f(1.0); }',
      /`catmull_rom`/,
    ],
    ['template <class T> struct S : is_scalar<T> {}; kernel void run() {}', /no `is_scalar`/],
    ['kernel void run(uint lane [[thread_index_in_simdgroup]]) {}', /thread_index_in_simdgroup/],
    [
      `template <class T> struct D; template <class T> struct D<device T*> { device T* p; };
      struct Set { sampler s; D<device int*> d; }; kernel void run(constant Set& set [[buffer(0)]]) {}`,
      /`D` in argument buffers/,
    ],
    [
      'int f(thread int& a) { return 1; } int f(device int& a) { return 2; } kernel void run() {}',
      /differ only in address space/,
    ],
  ])('%s', (text, reason) => {
    expect(() => runner.run(kernelJob(text))).toThrow(
      expect.objectContaining({ name: 'Unsupported', message: expect.stringMatching(reason) }),
    );
  });

  test.each([
    ["a misspelling of Metal's name", 'simd_summ(1);', /simd_summ/],
    ["the shader's own name", 'float ray = 1; ray.origin;', /'ray'/],
    ['a fault before a gap, without the gap', 'nothing;\nsimd_sum(1);', /^(?!.*simd_sum).*'nothing'/s],
  ])('but %s is refused', (_, body, message) => {
    expect(runner.run(kernelJob(`kernel void run() { ${body} }`)).rejections).toEqual([rejection(0, message)]);
  });

  test.each([
    [{ stages: [{ stage: 'geometry' }] }, /geometry/],
    [{ primitive: { topology: 'triangle-fan' } }, /triangle-fan/],
    [{ depthStencil: { depthBounds: [0, 1] } }, /depth bounds/],
    [{ format: 'r32uint', samples: 4 }, /cannot resolve the integer format R32Uint/],
    [{ format: 'rgb8unorm' }, /no pixel format rgb8unorm/],
  ])('%j', (draw, reason) => {
    const text = 'vertex float4 vs() { return 0; } fragment uint fs() { return 0; }';
    expect(() => runner.run(drawJob(text, draw))).toThrow(reason);
  });
});

describe('a bad shader costs only its job', () => {
  test.each([
    ['a write past a buffer', 'out[4] = 1;', /page fault/],
    ['a wild write', 'out[out[0] + 0x70000000u] = 1;', /page fault/],
    ['a stack overflow', 'uint big[1 << 20]; big[out[0]] = 1; out[1] = big[5];', /page fault/],
  ])('%s', (_, body, pattern) => {
    const job = kernelJob(`kernel void run(device uint* out [[buffer(0)]]) { ${body} }`);
    expect(runner.run(job).rejections).toEqual([rejection(null, pattern)]);
    expect(valuesOf(kernelJob(STORE), Uint32Array)[0]).toBe(7);
  });

  test('an endless loop', async () => {
    const child = await startRunner('metal');
    onTestFinished(() => child.stop());
    const endless = kernelJob('kernel void run(device uint* out [[buffer(0)]]) { while (out[0] == 0) {} }');
    expect(await child.run(endless, 1500)).toMatchObject({ kind: 'timeout' });
    expect(await child.run(kernelJob(STORE))).toMatchObject({ kind: 'done', rejections: [] });
  });
});

test('threadgroup memory starts as garbage, in every threadgroup', () => {
  const text = `kernel void run(device uint* out [[buffer(0)]], uint group [[threadgroup_position_in_grid]]) {
    threadgroup uint cell; out[group] = cell; cell = 1; }`;
  expect(valuesOf(kernelJob(text, { size: 8, groups: [2, 1, 1] }), Uint32Array)).toEqual([0xcdcdcdcd, 0xcdcdcdcd]);
});

describe('building', () => {
  test('with no compiler, it says what to install', () => {
    vi.stubEnv('CXX', 'no-such-compiler');
    onTestFinished(() => vi.unstubAllEnvs());
    expect(() => new Toolchain(cacheDirectory())).toThrow(Unsupported);
    expect(() => new Toolchain(cacheDirectory())).toThrow(/install g\+\+ 12 or later/);
  });

  test('two runners can build into one empty cache at once, and leave no drafts', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'caché of '));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const launch = {
      backend: 'metal',
      environment: runnerEnvironment('metal'),
      validation: true,
      cache: true,
      cacheDirectory: folder,
    };
    const outcomes = await Promise.all(
      [1, 2].map(async () => {
        const child = await RunnerProcess.start(launch);
        return child.run(kernelJob(STORE)).finally(() => child.stop());
      }),
    );
    expect(outcomes.map(({ reads }) => reads[0][0])).toEqual([7, 7]);
    expect(readdirSync(dirname(new Toolchain(folder).library), { recursive: true }).sort()).toEqual([
      'libstand-in.so',
      'prelude.h',
      'prelude.h.gch',
      'shaders',
      expect.stringMatching(/^shaders\/\w+\.so$/),
    ]);
  });
});

test('a translation that does not compile is a skip, where the same text from a user is refused', () => {
  const job = kernelJob('kernel void run(device int* out [[buffer(0)]]) { out[0] = nothing; }');
  expect(runner.run(job).rejections).toMatchObject([{ command: 0 }]);
  expect(() => runner.run({ ...job, shaders: [{ ...job.shaders[0], translated: true }] })).toThrow(
    'no MSL translation',
  );
});
