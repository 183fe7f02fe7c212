// What is particular to the Dawn runner. The jobs that all runners share are in conformance.test.ts.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Bench, openBench, startRunner } from './conformance/bench.js';
import { bytesOf, cover, grey, level, Sketch, target } from './conformance/sketch.js';

let bench: Bench;
beforeAll(async () => {
  bench = await openBench('dawn');
});
afterAll(() => bench.runner.stop());

function sketch(build: (job: Sketch, image: number) => void) {
  const job = new Sketch();
  build(job, job.image('r8unorm', [1, 1]));
  return job;
}

const done = (...reads: ArrayBufferView[]) => ({ kind: 'done', reads: reads.map(bytesOf), rejections: [] });
const rejected = (pattern: RegExp) => ({
  kind: 'done',
  rejections: [{ command: 0, message: expect.stringMatching(pattern) }],
});
const unsupported = (pattern: RegExp) => ({ kind: 'unsupported', reason: expect.stringMatching(pattern) });

test('a software driver is labelled as one, and interface limits are the defaults', () => {
  const { device, candidates, limits } = bench.runner.report;
  expect(candidates).toContainEqual(device);
  for (const { name, kind } of candidates)
    expect(kind).toBe(/llvmpipe|swiftshader|basic render/i.test(name) ? 'software' : 'hardware');
  expect(limits).toMatchObject({ maxInterStageShaderVariables: 16, maxVertexAttributes: 16, maxColorAttachments: 8 });
});

test('a pattern that matches no adapter lists those that there are', async () => {
  await expect(startRunner('dawn', { device: 'no such adapter' })).rejects.toThrow(bench.runner.report.device.name);
});

test('bad WGSL is a rejection in Dawn’s words, unless a translator wrote it', async () => {
  const job = sketch((job, image) => job.fill(image, grey(1)));
  const run = (translated: boolean) =>
    bench.run(job, (made) => ({
      ...made,
      shaders: made.shaders.map(({ label }) => ({ label, code: 'var x: nope;', translated })),
    }));
  expect(await run(false)).toMatchObject(rejected(/unresolved type 'nope'/));
  expect(await run(true)).toEqual(unsupported(/place has no WGSL translation.*unresolved type 'nope'/));
  expect(await run(false)).toMatchObject(rejected(/unresolved type 'nope'/));
});

test('a location past the default limit is rejected', async () => {
  const outcome = await bench.run(
    sketch((job, image) => job.fill(image, grey(1))),
    (made) => ({
      ...made,
      shaders: made.shaders.map((each) => ({
        ...each,
        code: String(each.code).replace('location(2)', 'location(16)'),
      })),
    }),
  );
  expect(outcome).toMatchObject(rejected(/location \(16\)/));
});

const asTranslated = (job: Sketch) =>
  bench.run(job, (made) => ({ ...made, shaders: made.shaders.map((each) => ({ ...each, translated: true })) }));

test('stages that do not match are rejected even when translated', async () => {
  const job = sketch((job, image) => job.fill(image, grey(1), { shaders: ['place', 'mismatched'] }));
  expect(await asTranslated(job)).toMatchObject(rejected(/location 7/));
});

const SAMPLED = { set: 0, stages: ['fragment'], access: 'read' } as const;
const lookUp = (image: number, sampler: number) =>
  ({
    shaders: ['place', 'lookUp'],
    bindings: [
      { ...SAMPLED, binding: 1, kind: 'sampled-image', descriptors: [{ image }] },
      { ...SAMPLED, binding: 2, kind: 'sampler', descriptors: [{ sampler }] },
    ],
  }) as const;

test.each<[string, RegExp, (job: Sketch, image: number) => void]>([
  [
    'one buffer as storage and as a uniform',
    /writable usage/,
    (job) => {
      const buffer = job.buffer(new Uint8Array(272));
      job.dispatch(
        'scale',
        [1, 1, 1],
        [
          { binding: 0, kind: 'storage-buffer', access: 'read-write', descriptors: [{ buffer, size: 8 }] },
          { binding: 3, kind: 'uniform-buffer', access: 'read', descriptors: [{ buffer, offset: 256 }] },
        ],
      );
    },
  ],
  [
    'a stride that is no multiple of four',
    /multiple of 4/,
    (job, image) =>
      job.fill(image, [], {
        vertexBuffers: job.vertices([...cover(), 0, 0], grey(1)).map((each) => ({ ...each, stride: each.stride + 2 })),
      }),
  ],
  [
    'filtered depth',
    /[Ff]ilter/,
    (job, image) => job.fill(image, grey(1), lookUp(job.image('depth16unorm'), job.sampler({ magFilter: 'linear' }))),
  ],
  [
    'a biased point',
    /depthBias/,
    (job, image) => {
      const depthBias = { constant: 1, slopeScale: 0, clamp: 0 };
      const depthStencil = {
        image: job.image('depth16unorm', [1, 1]),
        mipLevel: 0,
        depthCompare: 'always',
        depthWrite: true,
        depthBias,
      } as const;
      job.fill(image, grey(1), { depthStencil, primitive: { topology: 'point-list' } });
    },
  ],
])('%s is WGSL’s fault, and a translated shader’s skip', async (_, words, build) => {
  expect(await bench.run(sketch(build))).toMatchObject(rejected(words));
  expect(await asTranslated(sketch(build))).toEqual(unsupported(words));
});

test.each<[RegExp, (job: Sketch, image: number) => void]>([
  [/topology triangle-fan/, (job, image) => job.fill(image, grey(1), { primitive: { topology: 'triangle-fan' } })],
  [/polygon mode line/, (job, image) => job.fill(image, grey(1), { primitive: { polygonMode: 'line' } })],
  [/image format rgb8unorm/, (job) => job.image('rgb8unorm')],
  [/sample count \(2\)/i, (job) => job.image('r8unorm', [1, 1], { samples: 2 })],
  [/multisampled image/, (job) => job.read(job.image('r8unorm', [1, 1], { samples: 4 }))],
  [
    /different sizes \(1x1, 4x4\)/,
    (job, image) => job.fill(image, grey(1), { targets: [target(image), target(job.image('r8unorm'))] }),
  ],
  [
    /address mode clamp-to-border/,
    (job, image) =>
      job.fill(
        image,
        grey(1),
        lookUp(job.image('r8unorm'), job.sampler({ addressModes: ['repeat', 'clamp-to-border', 'repeat'] })),
      ),
  ],
])('what WebGPU lacks is named: %s', async (reason, build) => {
  expect(await bench.run(sketch(build))).toEqual(unsupported(reason));
});

test('8-bit indices are widened', async () => {
  const job = sketch((job) => {
    const image = job.image('r8unorm', [4, 1]);
    job.draw({
      targets: [target(image)],
      vertexBuffers: job.vertices(
        [-1, -0.5, 0.5, 1].flatMap((x) => [x, -1, 0, x, 1, 0]),
        grey(5),
      ),
      primitive: { topology: 'triangle-strip' },
      indices: { buffer: job.buffer(Uint8Array.of(0, 1, 2, 3, 255, 4, 5, 6, 7)), format: 'uint8', baseVertex: 0 },
      count: 9,
    });
    job.read(image);
  });
  expect(await bench.run(job)).toEqual(done(Uint8Array.of(5, 0, 0, 5)));
});

test('24-bit depth is written and read to the last bit, in every layer', async () => {
  const depths = Uint32Array.from({ length: 512 }, (_, index) => (index < 3 ? index : 0xffffff - (index - 3) * 32749));
  const job = sketch((job) => {
    const image = job.image('depth24plus-stencil8', [16, 16, 2]);
    job.write(level(image, 0, 'depth'), depths);
    job.read(image, 0, 'depth');
  });
  expect(await bench.run(job)).toEqual(done(depths));
});

test('a draw needs no attachment', async () => {
  const code = `@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @fragment fn run() { atomicAdd(&count, 1); }`;
  const job = sketch((job) => {
    const buffer = job.buffer(Uint32Array.of(0));
    const bindings = [
      { ...SAMPLED, binding: 0, kind: 'storage-buffer', access: 'read-write', descriptors: [{ buffer }] },
    ] as const;
    job.draw({ vertexBuffers: job.vertices(cover(), grey(1)), size: [5, 3], bindings });
    job.add({ kind: 'read-buffer', from: buffer });
  });
  const outcome = await bench.run(job, (made) => ({
    ...made,
    shaders: [...made.shaders.slice(0, 1), { label: 'count', code }],
  }));
  expect(outcome).toEqual(done(Uint32Array.of(15)));
});
