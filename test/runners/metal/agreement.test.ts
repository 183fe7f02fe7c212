// The stand-in against a driver that we did not write: the same GLSL runs on both, and the texels must agree.
import { test } from 'vitest';
import { pixelFormat } from '../../../runners/metal/formats.js';
import { range } from '../../../src/base/collections.js';
import { FORMATS } from '../../../src/job/formats.js';
import { COVER, expectAgreement, fragment, glsl, SIDE } from './both.js';

const PLACE = glsl(
  'vert',
  `layout(location = 0) in vec4 at;
  layout(location = 0) out float smooth_; layout(location = 1) noperspective out float linear; layout(location = 2) flat out float first;
  out gl_PerVertex { vec4 gl_Position; float gl_PointSize; };
  void main() { gl_Position = at; gl_PointSize = 1.0 + gl_VertexIndex; smooth_ = linear = first = float(gl_VertexIndex * gl_VertexIndex + 1) / 16.0; }`,
);
const INPUTS =
  'layout(location = 0) in float smooth_; layout(location = 1) noperspective in float linear; layout(location = 2) flat in float first;';
const SHOW = fragment(
  INPUTS,
  'c = vec4(smooth_, linear, gl_FrontFacing ? first : -first, gl_FragCoord.z + gl_FragCoord.w);',
);

const drawing = (corners, more = {}, images = {}) => ({
  buffers: { corners: { type: 'f32', data: corners } },
  images,
  steps: [
    {
      draw: {
        shaders: [PLACE, SHOW],
        targets: ['color'],
        vertices: corners.length,
        vertexBuffers: [{ buffer: 'corners', attributes: [{ location: 0, format: 'float32x4' }] }],
        ...more,
      },
    },
  ],
});

/** A clip-space position from pixels, a depth and w. */
const at = (x, y, z = 0.5, w = 1) => [(x / 8 - 1) * w, (y / 8 - 1) * w, z * w, w];
const TILTED = [at(1.25, 2.125, 0.1, 1), at(14.75, 4.5, 0.9, 4), at(5.5, 15.25, 0.4, 2)];
const THROUGH = [at(1.25, 2.125, -0.53), at(14.75, 4.5, 1.47, 2), at(5.5, 15.25, 0.4)];
const DEPTH = { depth: { format: 'depth32float', size: [SIDE, SIDE] } };
const SAMPLES = { samples: { format: 'rgba32float', size: [SIDE, SIDE], sampleCount: 4 } };
const RESOLVED = [{ image: 'samples', resolveTarget: 'color' }];

test.each([
  ['the three interpolations', drawing(TILTED)],
  [
    'edges through pixel centres',
    drawing([at(2.5, 2.5), at(12.5, 2.5), at(2.5, 12.5), at(12.5, 12.5), at(7.5, 15.5)], {
      topology: 'triangle-strip',
    }),
  ],
  ['the near and far planes', drawing(THROUGH), 0.01],
  [
    'clamped depth',
    drawing(THROUGH, { unclippedDepth: true, shaders: [PLACE, fragment(INPUTS, 'c = vec4(smooth_);')] }),
  ],
  [
    'a vertex behind the eye',
    drawing([at(2.25, 3.125), at(13.75, 2.5), [0.1, 2, -1, -0.5]], {
      shaders: [PLACE, fragment(INPUTS, 'c = vec4(smooth_, first, gl_FragCoord.zw);')],
    }),
    0.01,
  ],
  [
    'a viewport and a depth range',
    drawing([at(-9, -3), at(30, 1, 0.2), at(3, 28, 0.9)], { viewport: [3, 2, 10, 8], depthRange: [0.25, 0.75] }),
    0.01,
  ],
  [
    'lines',
    drawing([at(1, 2.5), at(14, 2.5), at(3.5, 5), at(3.5, 14)], {
      topology: 'line-list',
      shaders: [PLACE, fragment(INPUTS, 'c = vec4(first);')],
    }),
  ],
  [
    'points',
    drawing([at(1.5, 1.5), at(6, 3), at(11.5, 9.5)], {
      topology: 'point-list',
      shaders: [PLACE, fragment(INPUTS, 'c = vec4(gl_PointCoord, first, 1);')],
    }),
  ],
  [
    'derivatives',
    drawing(TILTED, {
      shaders: [PLACE, fragment(INPUTS, 'c = vec4(dFdxFine(smooth_), dFdyFine(smooth_), fwidthFine(linear), 1);')],
    }),
  ],
  [
    'four samples',
    drawing(
      TILTED,
      {
        targets: RESOLVED,
        shaders: [PLACE, fragment(INPUTS, 'c = vec4(smooth_, linear, first, gl_SampleMaskIn[0]);')],
      },
      SAMPLES,
    ),
  ],
  [
    'shading each sample',
    drawing(
      TILTED,
      {
        targets: RESOLVED,
        shaders: [
          PLACE,
          fragment(
            'layout(location = 0) sample in float s;',
            'c = vec4(s * gl_SampleID, gl_SamplePosition * gl_SampleID, 1);',
          ),
        ],
      },
      SAMPLES,
    ),
  ],
  [
    'a written sample mask',
    drawing(
      TILTED,
      { targets: RESOLVED, shaders: [PLACE, fragment('', 'c = vec4(1); gl_SampleMask[0] = int(gl_FragCoord.x);')] },
      SAMPLES,
    ),
  ],
  [
    'clip distances',
    drawing(TILTED, {
      shaders: [
        glsl(
          'vert',
          'layout(location = 0) in vec4 at; out float gl_ClipDistance[2]; void main() { gl_Position = at; gl_ClipDistance[0] = at.x + 0.41; gl_ClipDistance[1] = 0.53 - at.y; }',
        ),
        fragment('', 'c = vec4(1);'),
      ],
    }),
  ],
])('%s', (_, scene, tolerance) => expectAgreement(scene, tolerance));

const paint = (declarations, body, more = {}) => ({
  draw: { shaders: [COVER, fragment(declarations, body)], targets: ['color'], vertices: 3, ...more },
});
const SHOW_DEPTH = paint(
  'layout(binding = 0) uniform sampler2D t;',
  'c = texelFetch(t, ivec2(gl_FragCoord.xy), 0).xxxx;',
  { bind: [{ binding: 0, image: 'depth', sampler: 'plain' }] },
);

test.each([
  ['depth bias', { depthStencil: { image: 'depth', depthBiasSlopeScale: 2, depthBiasClamp: 0.09 } }],
  [
    'written depth',
    { depthStencil: 'depth', shaders: [PLACE, fragment(INPUTS, 'gl_FragDepth = smooth_ * 4.0 - 0.1; c = vec4(0);')] },
  ],
])('%s', (_, draw) => {
  const scene = drawing(TILTED, { clear: true, ...draw }, DEPTH);
  return expectAgreement({ ...scene, samplers: { plain: {} }, steps: [...scene.steps, SHOW_DEPTH] });
});

test('every blend factor and operation', () => {
  const factors = ['src', 'dst', 'src-alpha', 'dst-alpha', 'constant', 'constant-alpha', 'src1', 'src1-alpha'].flatMap(
    (name) => [name, `one-minus-${name}`],
  );
  const operations = ['add', 'subtract', 'reverse-subtract', 'min', 'max'];
  const steps = [...factors, 'src-alpha-saturated'].map((srcFactor, index) => {
    const blend = {
      color: { srcFactor, dstFactor: 'one' },
      alpha: { operation: operations[index % 5], dstFactor: 'one' },
    };
    return paint(
      'layout(location = 0, index = 1) out vec4 d;',
      'c = vec4(0.9, 0.7, 0.5, 0.8); d = vec4(0.15, 0.25, 0.35, 0.45);',
      {
        targets: [{ image: 'color', blend }],
        blendConstant: [0.11, 0.22, 0.33, 0.44],
        scissor: [index % SIDE, index >> 4, 1, 1],
      },
    );
  });
  return expectAgreement({ steps: [paint('', 'c = vec4(0.1, 0.2, 0.3, 0.4);'), ...steps] });
});

/** Texels that all differ, from 0 to 1. */
const noise = (count, seed = 0) => range(count).map((index) => (((index + seed) * 37) % 101) / 100);
const texture = (size, more = {}) => ({
  format: 'rgba32float',
  size,
  data: noise(4 * size.reduce((a, b) => a * b)),
  ...more,
});
const LINEAR = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
const DIRECTION = 'vec3(cos(p.x * 6.3) * sin(p.y * 3.1), cos(p.y * 3.1), sin(p.x * 6.3) * sin(p.y * 3.1))';
const sampling = (type, body, image, sampler, before = []) => ({
  images: { t: image },
  samplers: { s: sampler },
  steps: [
    ...before,
    paint(`layout(binding = 0) uniform ${type} t;`, body, { bind: [{ binding: 0, image: 't', sampler: 's' }] }),
  ],
});
const MIPS = [1, 2, 3].map((mipLevel) =>
  paint('', `c = vec4(p * 2.0, ${mipLevel}, 1);`, { targets: [{ image: 't', mipLevel }] }),
);
const mipmapped = (body, sampler) => sampling('sampler2D', body, texture([8, 8], { mipLevelCount: 4 }), sampler, MIPS);

test.each([
  ...['repeat', 'mirror-repeat', 'clamp-to-border', 'mirror-clamp-to-edge'].map((mode) => [
    mode,
    sampling('sampler2D', 'c = textureOffset(t, p * 3.7 - 1.9, ivec2(1, -2));', texture([4, 3]), {
      ...LINEAR,
      addressModeU: mode,
      borderColor: 'opaque-white',
    }),
  ]),
  [
    'a 1D texture',
    sampling('sampler1D', 'c = texture(t, p.x * 1.2 - 0.1);', texture([5], { dimension: '1d' }), LINEAR),
  ],
  [
    'an array',
    sampling(
      'sampler2DArray',
      'c = texture(t, vec3(p, p.x * 4.0 - 0.3)) + textureSize(t, 0).z;',
      texture([2, 2, 3]),
      LINEAR,
    ),
  ],
  [
    'a 3D texture',
    sampling('sampler3D', 'c = texture(t, vec3(p, p.x * p.y));', texture([2, 3, 4], { dimension: '3d' }), LINEAR),
  ],
  ['a cube', sampling('samplerCube', `c = texture(t, ${DIRECTION});`, texture([4, 4, 6]), {})],
  [
    'the seams of a cube',
    sampling(
      'samplerCube',
      'vec3 d = vec3(cos(p.x * 6.3), sin(p.x * 6.3), 0.1); c = texture(t, p.y < 0.3 ? d : p.y < 0.6 ? d.yzx : d.zxy);',
      texture([4, 4, 6]),
      LINEAR,
    ),
  ],
  ['a cube array', sampling('samplerCubeArray', `c = texture(t, vec4(${DIRECTION}, p.x));`, texture([2, 2, 12]), {})],
  ['a gather', sampling('sampler2D', 'c = textureGatherOffset(t, p * 0.9, ivec2(-1, 1), 2);', texture([4, 4]), {})],
  [
    'unnormalized coordinates',
    sampling('sampler2D', 'c = textureLod(t, p * 5.0, 0.0);', texture([4, 4]), {
      magFilter: 'linear',
      minFilter: 'linear',
      lodMaxClamp: 0,
      unnormalizedCoordinates: true,
    }),
  ],
  [
    'a comparison',
    sampling(
      'sampler2DShadow',
      'c = textureGather(t, p * 0.9, p.y) + 2.0 * texture(t, vec3(p, p.x));',
      { format: 'depth32float', size: [4, 4], data: noise(16) },
      { ...LINEAR, compare: 'less' },
    ),
  ],
  ['an explicit level', mipmapped('c = textureLod(t, p, p.x * 4.0 - 0.5);', LINEAR)],
  ['the nearest level', mipmapped('c = textureLod(t, p, p.x * 4.0 - 0.5) + texelFetch(t, ivec2(1), 2);', {})],
  [
    'an implicit level with a bias',
    mipmapped('c = texture(t, p * vec2(4, 1), floor(p.y * 4.0) - 1.0);', { ...LINEAR, addressModeU: 'repeat' }),
  ],
  ['a gradient', mipmapped('c = textureGrad(t, p, vec2(0.125, 0), vec2(0, exp2(floor(p.x * 4.0)) / 8.0));', LINEAR)],
])('sampling: %s', (_, scene) => expectAgreement(scene, 0.02));

test('texel buffers are read and written', () => {
  const bind = [{ binding: 0, buffer: 'texels', format: 'rgba32float', offset: 256, size: 64 }];
  const double = glsl(
    'comp',
    'layout(binding = 0, rgba32f) uniform imageBuffer b; void main() { imageStore(b, 1, 2.0 * imageLoad(b, 2)); }',
  );
  return expectAgreement({
    buffers: { texels: { type: 'f32', data: noise(128) } },
    steps: [
      { dispatch: { shaders: [double], bind } },
      paint('layout(binding = 0) uniform samplerBuffer b;', 'c = texelFetch(b, int(p.x * 4.0)) + textureSize(b);', {
        bind,
      }),
    ],
  });
});

function isOnMetal({ name }) {
  try {
    return Boolean(pixelFormat(standIn, name));
  } catch {
    return false;
  }
}

/** Those that every Vulkan driver renders to, or the software one at least. */
const SHARED_FORMATS = FORMATS.filter(isOnMetal).filter(
  ({ name, aspects }) => aspects.color && !/^(rg?8unorm-srgb|a1bgr5|abgr4)/.test(name),
);

test.each(SHARED_FORMATS.map(({ name, aspects }) => [name, aspects.color.channels]))(
  '%s is written and read',
  (format, channels) => {
    const prefix = { uint: 'u', sint: 'i' }[channels[0].type] ?? '';
    // Two bits of alpha hold no more than 3.
    const value = prefix
      ? `${prefix}vec4(ivec4(q.x * 100.0, q.y * 50.0, 7, 2) * ${prefix === 'i' ? -1 : 1})`
      : 'vec4(q.x * 2.6 - 1.3, q.y, 0.3, 0.7)';
    const write = glsl(
      'frag',
      `layout(location = 0) out ${prefix}vec4 c; void main() { vec2 q = gl_FragCoord.xy / 16.0; c = ${value}; }`,
    );
    const scene = sampling(
      `${prefix}sampler2D`,
      'c = vec4(texelFetch(t, ivec2(gl_FragCoord.xy), 0));',
      { format, size: [SIDE, SIDE] },
      {},
      [{ draw: { shaders: [COVER, write], targets: ['t'], vertices: 3 } }],
    );
    // A driver may round either way, and sRGB's steps are wider near white.
    const step = /srgb|ufloat/.test(format)
      ? 0.02
      : channels[0].type === 'float'
        ? 0.001
        : 1.01 / (2 ** (channels[0].bits - 1) - 1);
    return expectAgreement(scene, prefix ? 0 : step);
  },
);
