// The expected verdicts follow MoltenVK's physical device and SPIRV-Cross's refusals. test/captures has real conversions.
import { expect, test } from 'vitest';
import { check, legalize } from '../../src/index.js';
import { glsl, verdict } from '../support/pipelines.js';
import { verdictWith } from '../support/states.js';

const POSITION = 'gl_Position = vec4(1);';
const vertex = (declarations, body = '') => glsl('vert', declarations, `${POSITION} ${body}`);
const fragment = (declarations, value) => glsl('frag', `${declarations} @0 out vec4 color;`, `color = vec4(${value});`);
const control = (declarations = '', body = '') => glsl('tesc', `layout(vertices = 3) out; ${declarations}`, body);
const evaluation = (mode = 'triangles') => glsl('tese', `layout(${mode}) in;`, POSITION);

test.each([
  [
    'a geometry stage',
    [glsl('geom', 'layout(points) in; layout(points, max_vertices = 1) out;')],
    ['unsupported-stage'],
  ],
  ['isolines', [evaluation('isolines')], ['unsupported-feature']],
  ['point mode', [evaluation('triangles, point_mode')], ['unsupported-feature']],
  ['a double', [glsl('comp', 'layout(binding = 0) buffer B { double d; };', 'd = 1.0;')], ['unsupported-feature']],
  ['a cull distance', [vertex('', 'gl_CullDistance[0] = 1.0;')], ['unsupported-feature']],
  [
    'a ninth set',
    [vertex('layout(set = 8, binding = 0) uniform U { vec4 p; };', 'gl_Position = p;')],
    ['limit-exceeded'],
  ],
  ['an array of matrices', [vertex('@0 out mat2 frames[2];')], ['composite-io@0']],
  [
    'a Component in a control stage',
    [control('@0.1 in float x[];', 'gl_TessLevelOuter[0] = x[0];')],
    ['invalid-component@0'],
  ],
  ['a primitive id, which needs the Geometry capability', [fragment('', 'gl_PrimitiveID')], ['unsupported-feature?']],
])('%s is legal on Vulkan, and not on MoltenVK', async (_, shaders, expected) => {
  expect([await verdict(shaders, 'vulkan'), await verdict(shaders, 'moltenvk')]).toEqual([[], expected]);
});

test('an array of matrices may stay in a record', async () => {
  const shaders = [
    vertex('@0 out mat2 frames[2];'),
    control('@0 in mat2 frames[][2];', 'gl_TessLevelOuter[0] = frames[0][1][1].x;'),
    evaluation(),
  ];
  expect(await verdict(shaders, 'moltenvk')).toEqual([]);
});

test("a narrower input is no fault, even a scalar, but Vulkan's other rules hold", async () => {
  const pair = (type) => [vertex('@1 out vec3 a;'), fragment(`@1 in ${type} a;`, 'a')];
  expect(await verdict(pair('float'), 'vulkan')).toEqual(['narrower-input@1']);
  expect(await verdict(pair('float'), 'moltenvk')).toEqual([]);
  expect(await verdict(pair('vec4'), 'moltenvk')).toEqual(['wider-input@1']);
});

test('an array whose length is specialized warns, and names the version', async () => {
  const shaders = [vertex('layout(constant_id = 0) const int count = 2; @0 out float a[count];', 'a[0] = 1.0;')];
  expect(await verdict(shaders, 'moltenvk')).toEqual([]);
  const { diagnostics } = await check(shaders, { target: 'moltenvk', constants: { count: 3 } });
  expect(diagnostics).toMatchObject([
    { severity: 'warning', message: 'MoltenVK 1.4.3 passes 2 elements of `a`, but it has 3' },
  ]);
});

test('in a record, such an array warns even at its default length, and legalize freezes it', async () => {
  const shaders = [
    vertex('layout(constant_id = 0) const int count = 2; @0 out float a[count]; @20 out float b;', 'b = 1.0;'),
    control('@20 in float b[];', 'gl_TessLevelOuter[0] = b[0];'),
    evaluation(),
  ];
  expect(await verdict(shaders, 'moltenvk')).toEqual(['wrong-conversion?@0']);
  expect(await legalize(shaders, { target: 'moltenvk' })).toMatchObject({ ok: true, diagnostics: [] });
});

test.each([
  [17, true, []],
  [18, true, ['limit-exceeded']],
  [29, false, []],
  [30, false, ['limit-exceeded?']],
])('vertex binding %i beside set 0; tessellated: %s', async (binding, tessellated, expected) => {
  const first = vertex('@0 in vec4 a; layout(binding = 0) uniform U { vec4 p; };', 'gl_Position = a + p;');
  const state = { attributes: [{ location: 0, format: 'rgba32float', binding, stride: 16 }] };
  expect(await verdictWith([first, ...(tessellated ? [control(), evaluation()] : [])], 'moltenvk', state)).toEqual(
    expected,
  );
});
