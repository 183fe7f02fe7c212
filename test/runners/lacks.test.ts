// Each scene here is legal and passes on lavapipe. On a device that lacks what it needs, it is a skip that names that.
import { describe, expect, test } from 'vitest';
import { shaders as probed, probeOf } from '../probe/support.js';
import { IMITATIONS, imitate } from './devices/imitation.js';
import { COVER, choose, compute, drawing, fragment, glsl, runScenes, storing, vertex } from './devices/scenes.js';

const range = (length) => Array.from({ length }, (_, index) => index);

const varying = (location, written = 'vec4', read = written) =>
  drawing({
    shaders: [
      vertex(`layout(location = ${location}) out ${written} v;`, `v = ${written}(1);`),
      fragment(`layout(location = ${location}) in ${read} v;`, 'v.x'),
    ],
  });

const tessellated = (layout) =>
  drawing({
    patchSize: 3,
    shaders: [
      vertex(),
      glsl(
        'tesc',
        `layout(vertices = 1) out; void main() { for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = 1; gl_TessLevelInner[0] = 1; }`,
      ),
      glsl(
        'tese',
        `layout(${layout}) in; void main() { gl_Position = vec4(gl_TessCoord.x * 4 - ${layout.includes('point') ? 0 : 2}, 0, 0, 1); }`,
      ),
      fragment(),
    ],
  });

const GEOMETRY = glsl(
  'geom',
  `layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; layout(location = 20) out float v;
  void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; v = 1; EmitVertex(); } }`,
);

const attribute = (stride, format) =>
  drawing(
    {
      shaders: [vertex('layout(location = 0) in float a;', 'gl_Position.z = a;'), fragment()],
      vertexBuffers: [{ buffer: 'zeros', stride, attributes: [{ location: 0, format }] }],
    },
    { buffers: { zeros: { type: 'f32', count: 16 } } },
  );

const sampling = (format, sampler, declaration, value, bind = [{ binding: 0, image: 'one', sampler: 's' }]) =>
  drawing(
    { shaders: [vertex(), fragment(declaration, value)], bind },
    { images: { one: { format, size: [1, 1], fill: [1] } }, samplers: { s: sampler } },
  );
const SAMPLED = ['layout(binding = 0) uniform sampler2D t;', 'texture(t, vec2(0.5)).x'];

/** The white pixel, after a draw that leaves no mark on it. */
function after(draw, more) {
  const [first, second] = [drawing(draw, more), drawing()];
  return { ...first, steps: [first.steps[0], ...second.steps] };
}

const target = (more) => ({ targets: [{ image: 'color', ...more }] });
const POINT = glsl('vert', 'void main() { gl_Position = vec4(0, 0, 0, 1); }');
const CORNERS = glsl(
  'vert',
  'void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : 0, gl_VertexIndex == 2 ? 3 : 0, 0, 1); gl_PointSize = 1; }',
);
const uniformBlock = (layout) => `layout(binding = 1, ${layout}) uniform U { uint a[2]; };`;
const SEVEN = [{ bind: [{ binding: 1, buffer: 'u' }] }, { buffers: { u: { type: 'u32', data: [0, 7, 0, 0] } } }];

/** For each device, scenes by the name of what it lacks. */
const FOUND_AHEAD = {
  'a discrete GPU': { maxFragmentInputComponents: varying(29) },
  'a portability subset': {
    maintenance4: varying(3, 'vec4', 'vec2'),
    'maintenance4, which LocalSizeId': storing({
      file: 'a.spvasm',
      targetEnvironment: 'vulkan1.2',
      source: `OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %b
        OpExecutionModeId %main LocalSizeId %1 %1 %1
        OpDecorate %B Block
        OpMemberDecorate %B 0 Offset 0
        OpDecorate %b DescriptorSet 0
        OpDecorate %b Binding 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %1 = OpConstant %uint 1
        %7 = OpConstant %uint 7
        %B = OpTypeStruct %uint
        %seven = OpConstantComposite %B %7
        %pointer = OpTypePointer StorageBuffer %B
        %b = OpVariable %pointer StorageBuffer
        %main = OpFunction %void None %function
        %entry = OpLabel
        OpStore %b %seven
        OpReturn
        OpFunctionEnd`,
    }),
    maintenance5: drawing({ shaders: [POINT, fragment()], topology: 'point-list', vertices: 1 }),
    tessellationIsolines: tessellated('isolines'),
    tessellationPointMode: tessellated('triangles, point_mode'),
    triangleFans: drawing({ topology: 'triangle-fan' }),
    pointPolygons: drawing({ shaders: [CORNERS, fragment()], polygonMode: 'point' }),
    constantAlphaColorBlendFactors: drawing({
      ...target({ blend: { color: { srcFactor: 'constant-alpha' } } }),
      blendConstant: [0, 0, 0, 1],
    }),
    vertexAttributeAccessBeyondStride: attribute(4, 'float32x2'),
    minVertexInputBindingStrideAlignment: attribute(6, 'float16x2'),
    mutableComparisonSamplers: sampling(
      'depth32float',
      { compare: 'less' },
      'layout(binding = 0) uniform sampler2DShadow t;',
      'texture(t, vec3(0.5))',
    ),
    samplerMirrorClampToEdge: sampling('r32float', { addressModeU: 'mirror-clamp-to-edge' }, ...SAMPLED),
    shaderSampleRateInterpolationFunctions: drawing({
      shaders: [
        vertex('layout(location = 0) out float v;', 'v = 1;'),
        fragment('layout(location = 0) in float v;', 'interpolateAtCentroid(v)'),
      ],
    }),
    separateStencilMaskRef: drawing(
      { depthStencil: { image: 's', stencilFront: { reference: 1 }, stencilBack: { reference: 2 } }, clear: true },
      { images: { s: { format: 'depth32float-stencil8', size: [1, 1] } } },
    ),
    multisampleArrayImage: after(
      { targets: ['layers'] },
      { images: { layers: { format: 'rgba8unorm', size: [1, 1, 2], sampleCount: 4 } } },
    ),
  },
  'Vulkan 1.1 with the least limits': {
    maxVertexOutputComponents: varying(16),
    maxFragmentOutputAttachments: drawing({
      shaders: [vertex(), fragment('layout(location = 4) out float unused;', 'unused = 1')],
    }),
    maxGeometryOutputComponents: drawing({ shaders: [vertex(), GEOMETRY, fragment()] }),
    maxFragmentCombinedOutputResources: drawing(
      {
        shaders: [vertex(), fragment('layout(binding = 0) readonly buffer B { float one; } b[4];', 'b[3].one')],
        bind: [{ binding: 0, array: range(4).map(() => ({ buffer: 'one' })) }],
      },
      { buffers: { one: { type: 'f32', data: [1] } } },
    ),
    maxDrawIndexedIndexValue: drawing(
      { vertices: undefined, indices: { buffer: 'far', baseVertex: -(2 ** 24) } },
      { buffers: { far: { type: 'u32', series: { from: 2 ** 24 }, count: 3 } } },
    ),
    viewportBoundsRange: after({ viewport: [8190, 0, 4, 4] }),
    maxFramebufferWidth: after(
      { targets: ['wide'], size: [1, 1] },
      { images: { wide: { format: 'r8unorm', size: [5000, 1] } } },
    ),
    maxFramebufferLayers: after(
      { targets: ['layers'] },
      { images: { layers: { format: 'r8unorm', size: [1, 1, 300] } } },
    ),
    framebufferColorSampleCounts: after(
      { targets: ['eight'] },
      { images: { eight: { format: 'r8unorm', size: [1, 1], sampleCount: 8 } } },
    ),
    maxComputeWorkGroupInvocations: storing(compute('layout(local_size_x = 16, local_size_y = 16) in;')),
  },
  'Vulkan 1.1 with the least of everything': {
    'subgroupSupportedStages.fragment': drawing({
      shaders: [vertex(), fragment('', 'subgroupMax(1.0)', 'KHR_shader_subgroup_arithmetic')],
    }),
    'cannot filter r32float': sampling('r32float', { magFilter: 'linear' }, ...SAMPLED),
  },
};

/** These turn on a shader's instructions, which only the layers read. */
const FOUND_BY_LAYERS = {
  // They add every built-in that glslang declares.
  'a portability subset': { maxVertexOutputComponents: varying(29) },
  'Vulkan 1.1 with the least limits': {
    maxComputeSharedMemorySize: storing(compute('shared uint big[5000];', '(big[4999] = 7u)')),
    maxTexelGatherOffset: sampling('r32float', {}, SAMPLED[0], 'textureGatherOffset(t, vec2(0.5), ivec2(9)).x'),
    maintenance5: tessellated('triangles, point_mode'),
  },
  'Vulkan 1.1 with the least of everything': {
    uniformBufferStandardLayout: storing(compute(uniformBlock('std430'), 'a[1]', 'EXT_scalar_block_layout'), ...SEVEN),
    'the formats that it filters': sampling(
      'r32float',
      { magFilter: 'linear' },
      'layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;',
      'texture(sampler2D(t, s), vec2(0.5)).x',
      [
        { binding: 0, image: 'one' },
        { binding: 1, sampler: 's' },
      ],
    ),
  },
};

const each = (scenes, resultOf) => Object.fromEntries(Object.keys(scenes).map((name) => [name, resultOf(name)]));
const skips = (scenes) => each(scenes, (name) => ({ status: 'skip', message: expect.stringContaining(name) }));
const passes = (scenes) => each(scenes, () => ({ status: 'pass', message: '' }));

describe.runIf(process.platform === 'linux')('what a device lacks', { timeout: 600_000 }, () => {
  test.each(Object.keys(FOUND_AHEAD))('is a skip on %s', async (device) => {
    const scenes = { ...FOUND_AHEAD[device], ...FOUND_BY_LAYERS[device] };
    choose(await imitate({}));
    expect(await runScenes(scenes)).toEqual(passes(scenes));
    choose(await imitate(IMITATIONS[device]));
    expect(await runScenes(scenes)).toEqual(skips(scenes));
    expect(await runScenes(FOUND_AHEAD[device], { validation: false })).toEqual(skips(FOUND_AHEAD[device]));
  });

  test('is no skip where an older device has it as an extension', async () => {
    choose(await imitate({ minor: 1 }));
    const scenes = {
      narrower: varying(3, 'vec4', 'vec2'),
      points: FOUND_AHEAD['a portability subset'].maintenance5,
      layout: FOUND_BY_LAYERS['Vulkan 1.1 with the least of everything'].uniformBufferStandardLayout,
    };
    expect(await runScenes(scenes)).toEqual(passes(scenes));
  });

  test('is no skip right at the limit, and hides no fault', async () => {
    choose(await imitate(IMITATIONS['a discrete GPU']));
    const unfed = drawing({ shaders: [vertex(), fragment('layout(location = 2) in float v;', 'v')] });
    const far = drawing({ shaders: [vertex('layout(location = 40) out float v;', 'v = 1;'), fragment()] });
    expect(await runScenes({ last: varying(28), unfed, far })).toMatchObject({
      last: { status: 'pass' },
      unfed: { status: 'fail' },
      far: { status: 'fail', message: expect.stringContaining('maxVertexOutputComponents') },
    });
  });

  test.each([
    ['maxFragmentInputComponents', 'a discrete GPU', 'layout(location = 29) $ vec4 v;', 'vec4'],
    ['maintenance4', 'a portability subset', 'layout(location = 2) $ vec4 v;', 'vec2'],
  ])('leaves a probe unmeasured, naming %s', async (name, device, declaration, read) => {
    choose(await imitate(IMITATIONS[device]));
    const vert = `${declaration.replace('$', 'out')} void main() { ${COVER} }`;
    const frag = `${declaration.replace('$ vec4', `in ${read}`)} void main() {}`;
    expect(await (await probeOf(probed({ vert, frag }))).run({ backends: ['vulkan'] })).toMatchObject({
      verdict: 'unmeasured',
      runs: [{ status: 'skipped', message: expect.stringContaining(name) }],
    });
  });
});

test("WGSL's f16 varyings arrive, though the device has no storageInputOutput16", async () => {
  const source = `enable f16;
    struct Passed {
      @builtin(position) at: vec4f,
      @location(1) pair: vec2h,
      @location(4) @interpolate(flat) single: f16,
    }
    @vertex fn vs(@builtin(vertex_index) index: u32, @location(0) given: f16) -> Passed {
      return Passed(vec4f(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0, 1), vec2h(1.5, -2.25), given + 0.125);
    }
    @fragment fn fs(passed: Passed) -> @location(0) vec4h { return vec4h(passed.pair, passed.single, 8); }`;
  const vertexBuffers = [{ buffer: 'given', attributes: [{ location: 0, format: 'float32' }] }];
  const halves = {
    buffers: { given: { type: 'f32', data: [3, 3, 3] } },
    images: { color: { format: 'rgba16float', size: [1, 1] } },
    steps: [
      { draw: { shaders: [{ file: 'a.wgsl', source }], targets: ['color'], vertices: 3, vertexBuffers } },
      { expect: { image: 'color', color: [1.5, -2.25, 3.125, 8] } },
    ],
  };
  expect(await runScenes({ halves })).toEqual(passes({ halves }));
});
