// What only the Vulkan runner has. conformance.test.ts covers the rest.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Harness } from '../../src/harness/harness.js';
import type { Stage } from '../../src/interface/module.js';
import type { Job } from '../../src/job/job.js';
import type { Script, ScriptCommand, ScriptDispatch, ScriptDraw } from '../../src/prepare/script.js';
import { UNDER_WINE, withLayers } from '../support/platform.js';

const SYNCHRONIZATION = { VK_KHRONOS_VALIDATION_VALIDATE_SYNC: 'true' };
const LEVEL = { image: 0, mipLevel: 0, aspect: 'color' } as const;

const glsl = (stage: Stage, body: string, ...extensions: string[]) => ({
  file: `${stage}.glsl`,
  stage,
  content: `#version 450\n${extensions.map((name) => `#extension ${name} : require\n`).join('')}${body}`,
});

const scriptOf = (commands: ScriptCommand[], more: Partial<Script> = {}): Script => ({
  buffers: [{ label: 'result', size: 16 }],
  images: [{ label: 'target', format: 'r8uint', dimension: '2d', size: [2, 1, 1], mipLevels: 1, samples: 1 }],
  samplers: [],
  requirements: [],
  commands,
  ...more,
});

function compute(body: string, more: Partial<ScriptDispatch> = {}, ...extensions: string[]): Script {
  const shader = glsl('compute', `layout(binding = 0) buffer Result { uint result[]; };\n${body}`, ...extensions);
  const bind = [{ set: 0, binding: 0, descriptors: [{ buffer: 0 }] }];
  return scriptOf([
    { kind: 'dispatch', shaders: [shader], bind, groups: [1, 1, 1], ...more },
    { kind: 'read-buffer', from: 0 },
  ]);
}

const draw = (more: Partial<ScriptDraw>): ScriptDraw => ({
  kind: 'draw',
  shaders: [],
  bind: [],
  primitive: { topology: 'triangle-list', frontFace: 'ccw', cullMode: 'none' },
  targets: [{ image: 0, mipLevel: 0, writeMask: 15 }],
  size: [2, 1],
  vertexBuffers: [],
  count: 3,
  first: 0,
  instances: 1,
  firstInstance: 0,
  ...more,
});

const COVER = 'vec4(vec2(INDEX & 1, INDEX >> 1) * 4.0 - 1.0, 0, 1)';
const COPY_OUT = glsl(
  'fragment',
  'layout(location = 5) flat in uint given; layout(location = 0) out uint result; void main() { result = given; }',
);
const STORE = 'void main() { result[0] = 7; }';

async function runOn(harness: Harness, script: Script, edit = (job: Job) => job) {
  const { job, failures } = await harness.prepare(script);
  expect(failures).toEqual([]);
  const outcome = await harness.run(edit(job));
  if (outcome.kind !== 'done') return outcome;
  return { ...outcome, reads: outcome.reads.map((read) => [...read]) };
}

const done = (...reads: number[][]) => ({ kind: 'done', reads, rejections: [] });
const words = (...values: number[]) => [...Buffer.concat([new Uint8Array(Uint32Array.from(values).buffer)], 16)];

describe('with validation', () => {
  let harness: Harness;
  beforeAll(async () => {
    harness = await Harness.open('vulkan', { jobs: 1, environment: SYNCHRONIZATION });
  });
  afterAll(() => harness.close());
  const run = (script: Script, edit?: (job: Job) => Job) => runOn(harness, script, edit);

  withLayers('the report says that the layers are on, and has the features and limits', () => {
    const { validation, features, limits, candidates, device } = harness.report;
    expect(validation).toBe(true);
    expect(features).toContain('maintenance4');
    expect(limits['maxComputeWorkGroupCount[2]']).toBeGreaterThanOrEqual(65535);
    expect(candidates).toContainEqual(device);
  });

  test("a task stage's payload reaches the mesh stage, and its primitive the fragment", async () => {
    const payload = 'taskPayloadSharedEXT uint payload;';
    const task = glsl(
      'task',
      `${payload} void main() { payload = 40 + gl_WorkGroupID.y; EmitMeshTasksEXT(1, 1, 1); }`,
      'GL_EXT_mesh_shader',
    );
    const mesh = glsl(
      'mesh',
      `${payload} layout(triangles, max_vertices = 3, max_primitives = 1) out;
      layout(location = 5) flat out uint given[];
      void main() {
        SetMeshOutputsEXT(3, 1);
        for (int INDEX = 0; INDEX < 3; INDEX++) { gl_MeshVerticesEXT[INDEX].gl_Position = ${COVER}; given[INDEX] = payload; }
        gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
      }`,
      'GL_EXT_mesh_shader',
    );
    const script = scriptOf([
      draw({ shaders: [task, mesh, COPY_OUT], groups: [1, 3, 1] }),
      { kind: 'read-image', from: LEVEL },
    ]);
    // Debian 12's lavapipe has no mesh shaders.
    const lacking = { kind: 'unsupported', reason: expect.stringContaining('VK_EXT_mesh_shader') };
    expect(await run(script)).toEqual(harness.report.features.includes('taskShader') ? done([42, 42]) : lacking);
  });

  test('a shader chooses the layer that it draws to', async () => {
    const body = `layout(location = 5) flat out uint given;
      void main() { int INDEX = gl_VertexIndex; gl_Position = ${COVER}; gl_Layer = 2 * gl_InstanceIndex; given = 8 + gl_InstanceIndex; }`;
    const shaders = [glsl('vertex', body, 'GL_ARB_shader_viewport_layer_array'), COPY_OUT];
    const script = scriptOf([draw({ shaders, instances: 2 }), { kind: 'read-image', from: LEVEL }]);
    expect(await run({ ...script, images: [{ ...script.images[0], size: [2, 1, 3] }] })).toEqual(
      done([8, 8, 0, 0, 9, 9]),
    );
  });

  test('constants of every width arrive, and a kept pipeline is not used for other values', async () => {
    const body = `layout(constant_id = 0) const int16_t small = 0s; layout(constant_id = 1) const float16_t half_ = 0.0hf;
      layout(constant_id = 2) const int64_t large = 0l; layout(constant_id = 3) const float single = 1.0;
      void main() { result[0] = uint(int(small)); result[1] = uint(half_ * 4.0hf); result[2] = uint(large >> 32); result[3] = floatBitsToUint(single); }`;
    const withSingle = (single: number) =>
      compute(
        body,
        { constants: { 0: -2, 1: 1.25, 2: 3 * 2 ** 32, 3: single } },
        'GL_EXT_shader_explicit_arithmetic_types',
      );
    expect(await run(withSingle(Infinity))).toEqual(done(words(-2, 5, 3, 0x7f800000)));
    expect(await run(withSingle(-Infinity))).toEqual(done(words(-2, 5, 3, 0xff800000)));
  });

  test('an extension that a shader needs is enabled, and the next job runs without it', async () => {
    const add = 'layout(binding = 0) buffer Floats { float total; }; void main() { atomicAdd(total, 0.5); }';
    const script = compute(add, { groups: [4, 1, 1] }, 'GL_EXT_shader_atomic_float');
    expect(await run(script)).toEqual(done(words(0x40000000)));
    expect(await run(compute(STORE))).toEqual(done(words(7)));
  });

  test('logical devices come and go cleanly', async () => {
    const extensions = [
      'VK_EXT_shader_atomic_float',
      'VK_EXT_depth_range_unrestricted',
      'VK_EXT_depth_clip_enable',
      'VK_EXT_custom_border_color',
    ];
    for (const extension of [...extensions, ...extensions]) {
      expect(await run({ ...compute(STORE), requirements: [extension] })).toEqual(done(words(7)));
    }
  });

  test('a capability that the device lacks is unsupported, by name', async () => {
    // No device has both this of Arm's and this of Qualcomm's.
    const capabilities = [4165, 4484].flatMap((capability) => [0x20011, capability]);
    const outcome = await run(compute(STORE), (job) => {
      const code = job.shaders[0].code as Uint32Array;
      return {
        ...job,
        shaders: [
          { label: 'a.spv', code: Uint32Array.of(...code.subarray(0, 5), ...capabilities, ...code.subarray(5)) },
        ],
      };
    });
    expect(outcome).toEqual({
      kind: 'unsupported',
      reason: expect.stringMatching(/lacks .*, which the (CoreBuiltinsARM|\w+QCOM) capability in a.spv needs/),
    });
  });

  const SEEN_BY_LAYERS = [
    ['maxComputeWorkGroupSize', compute(`layout(local_size_x_id = 0) in; ${STORE}`, { constants: { 0: 1 << 20 } })],
    ['maxComputeSharedMemorySize', compute('shared uint big[1 << 22]; void main() { result[0] = big[result[1]]; }')],
  ];
  test.each([
    ['maxComputeWorkGroupInvocations', compute(`layout(local_size_x = 1024, local_size_y = 64) in; ${STORE}`)],
    ...(UNDER_WINE ? [] : SEEN_BY_LAYERS),
    ['maxComputeWorkGroupCount[2]', compute(STORE, { groups: [1, 1, 2 ** 32 - 1] })],
    [
      'minStorageBufferOffsetAlignment',
      compute(STORE, { bind: [{ set: 0, binding: 0, descriptors: [{ buffer: 0, offset: 1 }] }] }),
    ],
    [
      'cannot use r8uscaled',
      scriptOf([{ kind: 'read-image', from: LEVEL }], {
        images: [{ ...scriptOf([]).images[0], format: 'r8uscaled', samples: 64 }],
      }),
    ],
  ])('%s is a reason to skip', async (name, script) => {
    expect(await run(script)).toEqual({ kind: 'unsupported', reason: expect.stringContaining(name) });
    expect(await run(compute(STORE))).toEqual(done(words(7)));
  });

  withLayers('an invalid module is refused however often it comes, and never runs', async () => {
    // With a bound of 1, every id is out of range.
    const spoil = (job: Job) => ({
      ...job,
      shaders: [{ label: 'a.spv', code: (job.shaders[0].code as Uint32Array).with(3, 1) }],
    });
    const rejections = [{ command: 0, message: expect.stringMatching(/^a\.spv: .*less than the ID bound/s) }];
    for (let time = 0; time < 15; time++)
      expect(await run(compute(STORE), spoil)).toEqual({ ...done(words()), rejections });
    const translated = (job: Job) => ({
      ...job,
      shaders: spoil(job).shaders.map((each) => ({ ...each, translated: true })),
    });
    expect(await run(compute(STORE), translated)).toMatchObject({ kind: 'unsupported' });
  });

  withLayers("an error in binding is its command's, and leaves the next job clean", async () => {
    const script = compute(STORE, { bind: [{ set: 0, binding: 0, descriptors: [{ buffer: 0, size: 64 }] }] });
    const rejections = [{ command: 0, message: expect.stringContaining('VUID-VkDescriptorBufferInfo-range-00342') }];
    expect(await run(script)).toMatchObject({ kind: 'done', rejections: expect.arrayContaining(rejections) });
    expect(await run(compute(STORE))).toEqual(done(words(7)));
  });

  test('memory that an earlier job wrote comes back zeroed, at any size', async () => {
    for (const size of [1024, 9 * 2 ** 20]) {
      const read = { kind: 'read-buffer', from: 0 } as const;
      const sum = async (data: Uint8Array) => {
        const outcome = await harness.run({
          ...scriptOf([]),
          buffers: [{ label: 'big', size, data }],
          shaders: [],
          commands: [read],
        });
        return outcome.kind === 'done' && outcome.reads[0].reduce((total, byte) => total + byte, 0);
      };
      expect(await sum(new Uint8Array(size).fill(1))).toBe(size);
      expect(await sum(Uint8Array.of(5))).toBe(5);
    }
  });
});

test.each([
  ['they are not asked for', { validation: false }],
  ['they cannot be found', { environment: { VK_LAYER_PATH: import.meta.dirname } }],
  [
    'their checks are turned off',
    {
      environment: {
        VK_KHRONOS_VALIDATION_STATELESS_PARAM: 'false',
        VK_LAYER_DISABLES: 'VK_VALIDATION_FEATURE_DISABLE_API_PARAMETERS_EXT',
      },
    },
  ],
])('the report says that the layers are off when %s', async (_, options) => {
  const harness = await Harness.open('vulkan', options);
  try {
    expect(harness.report.validation).toBe(false);
    expect(await runOn(harness, compute(STORE))).toEqual(done(words(7)));
  } finally {
    await harness.close();
  }
});

test.each([
  [{ device: 'no such device' }, /no device matches "no such device"; there are: \w/],
  // Wine's loader does not read a Windows program's variables.
  ...(UNDER_WINE
    ? []
    : [[{ environment: { VK_DRIVER_FILES: 'absent.json' } }, /no Vulkan driver works here.*interstage setup/]]),
])('%j gives no runner, and says why', async (options, reason) => {
  await expect(Harness.open('vulkan', options)).rejects.toThrow(reason);
});
