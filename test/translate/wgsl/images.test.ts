import { test } from 'vitest';
import { level } from '../../runners/conformance/sketch.js';
import {
  cover,
  evaluating,
  expectReads,
  expectSkip,
  f32,
  glsl,
  i32,
  ramp,
  type Trial,
  u8,
  u32,
  useRunners,
} from './harness.js';

useRunners();

/** Evaluates expressions over the descriptors, which take bindings from 1. */
function evaluate(
  trial: Trial,
  declarations: string,
  descriptors: Parameters<Trial['compute']>[1],
  expressions: string[],
) {
  const buffer = trial.buffer(new Float32Array(expressions.length));
  trial.compute(evaluating('float', declarations, expressions), [{ buffer }, ...descriptors]);
  trial.readBuffer(buffer);
}

test('combined image samplers keep their own images and samplers, through arrays and calls', () =>
  expectReads((trial) => {
    const [a, b] = [trial.filled('r8unorm', [2, 1], u8(0, 255)), trial.filled('r32float', [2, 1], f32(30, 40))];
    const [clamp, repeat] = [trial.sampler(), trial.sampler({ addressModes: ['repeat', 'repeat', 'repeat'] })];
    const declarations = `layout(binding = 1) uniform sampler2D one; layout(binding = 2) uniform sampler2D two[2];
      layout(binding = 3) uniform texture2D bare; layout(binding = 4) uniform sampler how;
      float past(sampler2D s) { if (textureSize(s, 0).x != 2) return -1; return textureLod(s, vec2(1.25, 0), 0).x; }`;
    const pairs = [
      { image: b, sampler: clamp },
      { image: b, sampler: repeat },
    ];
    const descriptors = [{ image: a, sampler: clamp }, pairs, { image: a }, { sampler: repeat }];
    evaluate(trial, declarations, descriptors, [
      'past(one)',
      'past(two[0])',
      'past(two[1])',
      'textureLod(sampler2D(bare, how), vec2(1.25, 0), 0).x',
    ]);
    return [f32(1, 40, 30, 0)];
  }));

test('offsets, levels, gradients, projection, gathers and queries', () =>
  expectReads((trial) => {
    const image = trial.filled('r32float', [4, 2], ramp(8), { mipLevels: 2 });
    trial.write(level(image, 1), f32(50, 60));
    const table: [string, number][] = [
      ['texelFetch(s, ivec2(1, 0), 1).x', 60],
      ['texelFetchOffset(s, ivec2(1, 0), 0, ivec2(2, 1)).x', 7],
      ['textureLodOffset(s, vec2(0.1), 0, ivec2(1, 1)).x', 5],
      ['textureGrad(s, vec2(0.1), vec2(0.5, 0), vec2(0, 1)).x', 50],
      ['textureProjLod(s, vec4(1.2, 1.5, 9, 2), 0).x', 6],
      ['textureProjLod(s, vec3(1.2, 0.5, 2), 0).x', 2],
      ['dot(textureGather(s, vec2(0.5)), vec4(1000, 100, 10, 1))', 5621],
      ['textureGather(s, vec2(0.5), 3).x', 1],
      ['textureGatherOffset(s, vec2(0.5), ivec2(1, 0)).x', 6],
      ['textureSize(s, 1).x * 10 + textureSize(s, 0).y', 22],
      ['textureQueryLevels(s) - 3', -1],
    ];
    evaluate(
      trial,
      'layout(binding = 1) uniform sampler2D s;',
      [{ image, sampler: trial.sampler() }],
      table.map(([text]) => text),
    );
    return [f32(...table.map(([, value]) => value))];
  }));

test('layers are rounded, and every dimension is told apart', () =>
  expectReads((trial) => {
    const sampler = trial.sampler();
    const layers = trial.filled('r32float', [1, 1, 12], ramp(12));
    const cube = trial.filled('r32float', [1, 1, 6], ramp(6));
    const volume = trial.filled('r32sint', [1, 2, 2], i32(-1, -2, -3, -4), { dimension: '3d' });
    const line = trial.filled('r32uint', [3, 1], u32(7, 8, 9), { dimension: '1d' });
    const declarations = `layout(binding = 1) uniform sampler2DArray a; layout(binding = 2) uniform samplerCube c;
      layout(binding = 3) uniform samplerCubeArray cs; layout(binding = 4) uniform isampler3D v; layout(binding = 5) uniform usampler1D l;`;
    evaluate(
      trial,
      declarations,
      [layers, cube, layers, volume, line].map((image) => ({ image, sampler })),
      [
        ...['textureLod(a, vec3(0, 0, 2.75), 0).x', 'texelFetch(a, ivec3(0, 0, 4), 0).x', 'textureSize(a, 0).z'],
        ...['textureLod(c, vec3(0, -1, 0), 0).x', 'textureLod(cs, vec4(0, 0, 1, 0.75), 0).x', 'textureSize(cs, 0).z'],
        ...['texelFetch(v, ivec3(0, 0, 1), 0).x', 'texelFetch(l, 2, 0).x', 'textureSize(l, 0)'],
      ],
    );
    return [f32(3, 4, 12, 3, 10, 2, -3, 9, 3)];
  }));

test('depth is compared, and read as red', () =>
  expectReads((trial) => {
    const image = trial.filled('depth32float', [2, 1], f32(0.25, 0.75));
    const declarations =
      'layout(binding = 1) uniform sampler2DShadow shadow; layout(binding = 2) uniform sampler2D plain;';
    evaluate(
      trial,
      declarations,
      [
        { image, sampler: trial.sampler({ compare: 'less' }) },
        { image, sampler: trial.sampler() },
      ],
      [
        ...['textureLod(shadow, vec3(0.25, 0, 0.5), 0)', 'textureLod(shadow, vec3(0.75, 0, 0.5), 0)'],
        ...['dot(textureGather(shadow, vec2(0.5), 0.5), vec4(8, 4, 2, 1))', 'textureSize(shadow, 0).x'],
        'dot(textureLod(plain, vec2(0.75), 0), vec4(1, 10, 100, 1000))',
      ],
    );
    return [f32(0, 1, 6, 2, 1000.75)];
  }));

test('storage images take the access that they are put to, and the format that is bound', () =>
  expectReads((trial) => {
    const from = trial.filled('rgba8uint', [1, 1], u8(1, 2, 3, 4));
    const [to, both] = [trial.image('rgba8unorm', [1, 1]), trial.filled('r32sint', [1, 1, 2], i32(5, 6))];
    const text = `layout(binding = 0, rgba8ui) uniform uimage2D from; layout(binding = 1) writeonly uniform image2D to;
      layout(binding = 2, r32i) uniform iimage2DArray both;
      void main() {
        imageStore(to, ivec2(0), vec4(imageLoad(from, ivec2(0)).wzyx) / 255);
        memoryBarrierImage();
        barrier();
        imageStore(both, ivec3(0, 0, 1), imageLoad(both, ivec3(0)) * -imageSize(both).z);
      }`;
    trial.compute(glsl('comp', text), [{ image: from }, { image: to }, { image: both }]);
    trial.read(to);
    trial.read(both);
    return [u8(4, 3, 2, 1), i32(5, -10)];
  }));

test('each sample of an image can be fetched', () =>
  expectReads((trial) => {
    const image = trial.image('r8unorm', [1, 1], { samples: 4 });
    trial.render(
      [cover, glsl('frag', 'layout(location = 0) out vec4 c; void main() { c = vec4(gl_SampleID == 2); }')],
      image,
    );
    const expressions = ['texelFetch(s, ivec2(0), 1).x', 'texelFetch(s, ivec2(0), 2).x', 'textureSamples(s) - 5'];
    evaluate(trial, 'layout(binding = 1) uniform sampler2DMS s;', [{ image, sampler: trial.sampler() }], expressions);
    return [f32(0, 1, -1)];
  }));

test('sampling under a condition is not refused, and takes its bias', () =>
  expectReads((trial) => {
    const [image, result] = [
      trial.filled('r8unorm', [2, 2], u8(1, 2, 3, 4), { mipLevels: 2 }),
      trial.image('rg8unorm', [2, 2]),
    ];
    trial.write(level(image, 1), u8(9));
    const text = `layout(binding = 0) uniform sampler2D s; layout(location = 0) out vec4 c;
      void main() { vec2 at = gl_FragCoord.xy / 2; c = vec4(0); if (at.x < 5) c.xy = vec2(texture(s, at).x, texture(s, at, 1).x); }`;
    trial.render([cover, glsl('frag', text)], result, [{ image, sampler: trial.sampler() }]);
    trial.read(result);
    return [u8(1, 9, 2, 9, 3, 9, 4, 9)];
  }));

test.each([
  [/level of detail other than 0/, 'sampler2DShadow', 'textureLod(s, vec3(0), 1)'],
  [/sampler that has no compare function/, 'sampler2DShadow', 'textureLod(s, vec3(0), 0)'],
  [/operand Grad/, 'sampler2DShadow', 'textureGrad(s, vec3(0), vec2(1), vec2(1))'],
  [/operand Offset of OpImageGather/, 'sampler2D', 'textureGatherOffset(s, vec2(0), textureSize(s, 0)).x'],
  [/integer image `s`/, 'isampler2D', 'textureLod(s, vec2(0), 0).x'],
  [/OpImageTexelPointer/, 'layout(r32i) iimage2D', 'imageAtomicAdd(s, ivec2(0), 1)'],
  [/declared as r32float and bound as rgba8unorm/, 'layout(r32f) image2D', 'imageLoad(s, ivec2(0)).x'],
])('refused by name: %s', (reason, type, expression) =>
  expectSkip(reason, (trial) => {
    const descriptor = { image: trial.image('rgba8unorm'), sampler: trial.sampler() };
    evaluate(trial, `layout(binding = 1) uniform ${type} s;`, [descriptor], [expression]);
  }),
);
