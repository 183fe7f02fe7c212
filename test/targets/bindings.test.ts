// Resources across stages. state-dawn.test.ts holds WGSL's rules to Dawn.
import { expect, test } from 'vitest';
import { check, legalize, reflect } from '../../src/index.js';
import { interfaceTables } from '../../src/report/interface-table.js';
import { startRunner } from '../runners/conformance/bench.js';
import { target } from '../runners/conformance/sketch.js';
import { brief, glsl, msl, verdict } from '../support/pipelines.js';
import { askDawn, product, stagesOf } from '../support/states.js';
import { Trial } from '../translate/wgsl/harness.js';

/** Each stage has a declaration, and an expression that uses it. */
const pair = ([first, a], [second, b]) => [
  glsl('vert', first, `gl_Position = vec4(${a});`),
  glsl('frag', `${second} @0 out vec4 paint;`, `paint = vec4(${b});`),
];

const AT = 'layout(binding = 1)';
const KINDS = {
  'uniform-buffer': [`${AT} uniform U { vec4 x; };`, 'x'],
  'storage-buffer': [`${AT} readonly buffer S { vec4 x; };`, 'x'],
  'combined-image-sampler': [`${AT} uniform sampler2D x;`, 'textureLod(x, vec2(0), 0)'],
  'sampled-image': [
    `#extension GL_EXT_samplerless_texture_functions : enable\n${AT} uniform texture2D x;`,
    'texelFetch(x, ivec2(0), 0)',
  ],
  'storage-image': [`layout(binding = 1, r32f) readonly uniform image2D x;`, 'imageLoad(x, ivec2(0))'],
  'uniform-texel-buffer': [`${AT} uniform samplerBuffer x;`, 'texelFetch(x, 0)'],
};

test('a binding conflicts if the validation layers take it as neither of its two kinds', async () => {
  const trial = new Trial();
  const [color, image, buffer] = [trial.image('rgba8unorm'), trial.image('r32float'), trial.buffer(new Uint8Array(16))];
  const sampler = trial.sampler();
  const descriptorOf = (kind) => ({
    ...(kind.endsWith('buffer') ? { buffer } : { image }),
    ...(kind.includes('texel') && { format: 'r32float' }),
    ...(kind.endsWith('sampler') && { sampler }),
  });
  const cases = product(Object.keys(KINDS), Object.keys(KINDS));
  const shaders = [];
  for (const [first, second] of cases) {
    const loaded = await stagesOf(pair(KINDS[first], KINDS[second]));
    const stages = loaded.map(({ module: { code }, entryPoint: { stage } }) => {
      return { stage, shader: shaders.push({ label: stage, code }) - 1, entryPoint: 'main', constants: [] };
    });
    for (const { entryPoint } of loaded) {
      const { name: _name, minimumSize: _size, ...type } = entryPoint.resources[0];
      const bindings = [{ ...type, stages: ['vertex', 'fragment'], descriptors: [descriptorOf(type.kind)] }];
      trial.draw({ shaders: [], stages, bindings, targets: [target(color)] });
    }
  }
  const runner = await startRunner('vulkan');
  const { rejections } = await runner.run({ ...trial, shaders }).finally(() => runner.stop());
  expect(rejections.filter(({ message }) => !message.includes('-07990'))).toEqual([]);
  const refused = new Set(rejections.map(({ command }) => command));
  const verdicts = await Promise.all(
    cases.map(([first, second]) => verdict(pair(KINDS[first], KINDS[second]), 'vulkan')),
  );
  expect(verdicts).toEqual(
    cases.map((_, at) => (refused.has(2 * at) && refused.has(2 * at + 1) ? ['binding-conflict'] : [])),
  );
  expect(verdicts.flat()).toHaveLength(28);
});

const texture = KINDS['combined-image-sampler'];
const uniform = (members, use) => [`${AT} uniform U { ${members} };`, use];
const pushed = (members, use) => [`layout(push_constant) uniform P { ${members} };`, use];

test.each([
  ['another set', KINDS['uniform-buffer'], ['layout(set = 1, binding = 1) uniform sampler2D x;', texture[1]], ''],
  ['a declaration that is not used', KINDS['uniform-buffer'], [texture[0], '0'], ''],
  [
    'an input attachment',
    KINDS['uniform-buffer'],
    ['layout(binding = 1, input_attachment_index = 0) uniform subpassInput x;', 'subpassLoad(x)'],
    'binding-conflict',
  ],
  [
    'two kinds in one stage',
    ['', '0'],
    [`${texture[0]} ${AT} uniform U { vec4 y; };`, `y + ${texture[1]}`],
    'binding-conflict',
  ],
  ['two views of an image', texture, [`${AT} uniform samplerCube x;`, 'texture(x, vec3(1))'], 'binding-conflict?'],
  [
    'heaps of mutable descriptors',
    ['', '0'],
    [
      `#extension GL_EXT_nonuniform_qualifier : enable\n${AT} uniform sampler2D x[]; ${AT} uniform samplerBuffer y[];`,
      'texture(x[int(gl_FragCoord.x)], vec2(0)) + texelFetch(y[int(gl_FragCoord.x)], 0)',
    ],
    '',
  ],
  ['a float and an integer', uniform('vec4 a;', 'a'), uniform('uvec4 a;', 'a'), 'layout-mismatch?'],
  ['members in another order', uniform('vec4 a; vec4 b;', 'a'), uniform('vec4 b; vec4 a;', 'b'), 'layout-mismatch?'],
  [
    'a member that one stage leaves out',
    uniform('mat4 m; vec4 a; vec4 b;', 'a'),
    uniform('mat4 m; vec4 b;', 'b'),
    'layout-mismatch?',
  ],
  ['a block that ends early', uniform('mat4 m; vec3 a;', 'a, 1'), uniform('mat4 m; vec4 a; vec4 b;', 'a + b'), ''],
  [
    'a careless part that is not used',
    uniform('mat4 v; mat4 m; vec4 eye;', 'v * m[0]'),
    uniform('mat4 m; mat4 v; vec4 eye;', 'eye'),
    '',
  ],
  ['a matrix as its columns', uniform('mat4 m;', 'm[0]'), uniform('vec4 columns[4];', 'columns[1]'), ''],
  [
    'two strides',
    ...['std140', 'std430'].map((packing) => [
      `layout(binding = 1, ${packing}) readonly buffer S { float a[]; };`,
      'a[9]',
    ]),
    'layout-mismatch?',
  ],
  [
    'a matrix by rows and by columns',
    uniform('layout(row_major) mat4 m;', 'm[0]'),
    uniform('mat4 m;', 'm[0]'),
    'layout-mismatch?',
  ],
  ['a matrix by rows in both', ...[0, 1].map(() => uniform('layout(row_major) mat4 m;', 'm[0]')), ''],
  [
    'two strides of a matrix',
    ...['std140', 'std430'].map((packing) => [
      `layout(binding = 1, ${packing}) readonly buffer S { mat2 m; };`,
      'm[1], 0, 0',
    ]),
    'layout-mismatch?',
  ],
  ['push constants that both start at 0', pushed('mat4 m;', 'm[0]'), pushed('vec4 tint;', 'tint'), 'layout-mismatch?'],
  ['push constants after padding', pushed('mat4 m;', 'm[0]'), pushed('uvec4 pad[4]; vec4 tint;', 'tint'), ''],
  [
    'push constants with ranges of their own',
    pushed('vec4 tint;', 'tint'),
    pushed('layout(offset = 16) uvec4 tint;', 'tint'),
    '',
  ],
])('%s', async (_, first, second, expected) => {
  expect(String(await verdict(pair(first, second), 'vulkan'))).toBe(expected);
});

test('a conflict points at both declarations, and legalize refuses it', async () => {
  const shaders = pair(KINDS['uniform-buffer'], [`\n${texture[0]}`, texture[1]]);
  const { diagnostics } = await check(shaders, { target: 'metal' });
  expect(diagnostics[0].excerpts.map(({ file, line }) => `${file}:${line}`)).toEqual([
    'shader.frag:3',
    'shader.vert:2',
  ]);
  expect(brief((await legalize(shaders, { target: 'webgpu', emit: 'wgsl' })).diagnostics)).toEqual([
    'binding-conflict',
  ]);
});

test('WGSL stages lay out a buffer differently', async () => {
  const shaders = (members) => [
    {
      file: 'v.wgsl',
      content:
        'struct U { a: f32, b: vec3f }\n@group(0) @binding(0) var<uniform> u: U;\n@vertex fn vs() -> @builtin(position) vec4f { return vec4f(u.b, 1); }',
    },
    {
      file: 'f.wgsl',
      content: `struct U { ${members} }\n@group(0) @binding(0) var<uniform> u: U;\n@fragment fn fs() { _ = u.b; }`,
    },
  ];
  expect(await verdict(shaders('@size(16) a: f32, b: f32'), 'webgpu')).toEqual([]);
  expect(await verdict(shaders('a: f32, b: f32'), 'webgpu')).toEqual(['layout-mismatch?']);
});

test.each([
  ['device int* a [[buffer(1)]], constant int& b [[buffer(1)]]', 'binding-conflict'],
  ['texture2d<float> a [[texture(1)]], texture_buffer<float> b [[texture(1)]]', 'binding-conflict'],
  ['array<texture2d<float>, 3> a [[texture(1)]], depth2d<float> b [[texture(3)]]', 'binding-conflict'],
  ['array<texture2d<float>, 3> a [[texture(1)]], depth2d<float> b [[texture(4)]]', ''],
  ['sampler a [[sampler(2)]], sampler b [[sampler(2)]]', 'binding-conflict'],
  ['threadgroup int* a [[threadgroup(0)]], threadgroup int* b [[threadgroup(0)]]', 'binding-conflict'],
  ['instance_acceleration_structure a [[buffer(0)]], device int* b [[buffer(0)]]', 'binding-conflict'],
  [
    'device int* a [[buffer(0)]], texture2d<float> b [[texture(0)]], sampler c [[sampler(0)]], threadgroup int* d [[threadgroup(0)]]',
    '',
  ],
  ['device int* a, device int* b [[buffer(0)]]', ''],
  ['device int* a [[buffer(31)]]', 'limit-exceeded'],
])('MSL: %s', async (parameters, expected) => {
  expect(String(await verdict(msl(`kernel void k(${parameters}) {}`), 'metal'))).toBe(expected);
});

test.each([
  ['texture2d<float> a [[id(0)]]; sampler b [[id(0)]];', 'binding-conflict'],
  ['array<texture2d<float>, 3> a [[id(1)]]; device int* b [[id(3)]];', 'binding-conflict'],
  ['array<texture2d<float>, 3> a [[id(1)]]; device int* b [[id(4)]]; sampler c;', ''],
])('an MSL argument buffer of %s', async (members, expected) => {
  const shaders = msl(`struct R { ${members} }; kernel void k(constant R& r [[buffer(0)]]) {}`);
  expect(String(await verdict(shaders, 'metal'))).toBe(expected);
});

test('reflect shows the resources and the push constants side by side', async () => {
  const [block, constants] = [uniform('vec4 a;'), pushed('float depth; ivec2 cell;')].map(([text]) => text);
  const reflection = await reflect(
    pair(
      [block + constants, 'a * depth'],
      [`${constants} layout(set = 2, binding = 0) uniform usampler3D maps[2];`, 'texelFetch(maps[1], cell.xyy, 0)'],
    ),
  );
  expect(
    interfaceTables(reflection)
      .slice(-2)
      .map(({ rows }) => rows),
  ).toEqual([
    [
      ['set 0, binding 1', 'U: uniform buffer, 16 bytes', '-'],
      ['set 2, binding 0', '-', 'maps[2]: 3d uint combined image sampler'],
    ],
    [
      ['0', 'depth: f32', 'depth: f32 (unused)'],
      ['8', 'cell: vec2<i32> (unused)', 'cell: vec2<i32>'],
    ],
  ]);
  const { stages } = await reflect(msl('kernel void k(sampler s [[sampler(3)]]) {}'));
  expect(stages[0].resources).toMatchObject([
    { name: 's', kind: 'sampler', set: null, binding: 3, table: 'sampler', line: 1 },
  ]);
});

const SAMPLERLESS = KINDS['sampled-image'];

test.each([
  ['push constants and a combined image sampler', pushed('vec4 a;', 'a'), texture],
  ['two combined image samplers', texture, ['layout(binding = 0) uniform sampler2DShadow y;', 'texture(y, vec3(0))']],
  ['an image that is sampled and compared', texture, [`${AT} uniform sampler2DShadow y;`, 'texture(y, vec3(0))']],
  [
    'an image and its sampler at one binding',
    SAMPLERLESS,
    [`${AT} uniform sampler s; ${AT} uniform texture2D x;`, 'texture(sampler2D(x, s), vec2(0))'],
  ],
  ['a buffer that is read and written', KINDS['storage-buffer'], [`${AT} buffer S { vec4 x; };`, 'x++']],
  [
    'arrays',
    [`${AT} uniform U { vec4 x; } u[2];`, 'u[1].x'],
    ['layout(binding = 0) uniform sampler2D y[2];', 'texture(y[1], vec2(0))'],
  ],
])('--emit wgsl gives Dawn no collision: %s', async (_, first, second) => {
  const { files, diagnostics } = await legalize(pair(first, second), { target: 'webgpu', emit: 'wgsl' });
  expect(diagnostics).toEqual([]);
  const [vertex, fragment] = files.map(({ content }) => Buffer.from(content).toString());
  expect(askDawn([{ vertex, fragment }])).toEqual([null]);
});

test.each([
  [
    'the input attachment `earlier`',
    'layout(input_attachment_index = 0, binding = 0) uniform subpassInput earlier;',
    'subpassLoad(earlier)',
  ],
  [
    'a descriptor heap',
    '#extension GL_EXT_descriptor_heap : require\nlayout(descriptor_heap) uniform texture2D a[]; layout(descriptor_heap) uniform sampler b[];',
    'texture(sampler2D(a[0], b[0]), vec2(0))',
  ],
])('--emit refuses %s by name', async (feature, ...stage) => {
  for (const emit of ['msl', 'wgsl']) {
    const { diagnostics } = await legalize(pair(['', '0'], stage), { target: 'metal', emit });
    expect(diagnostics).toMatchObject([{ code: 'refused', message: expect.stringContaining(feature) }]);
  }
});
