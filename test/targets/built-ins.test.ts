// What the two tests against spirv-val and Dawn cannot show: Metal's table, and what passes from stage to stage.
import { describe, expect, test } from 'vitest';
import { check, legalize } from '../../src/index.js';
import { glsl, msl, refusal, verdict } from '../support/pipelines.js';

const said = async (shaders, target) =>
  (await check(shaders, { target })).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);

describe('Metal', () => {
  const vertex = (members) => `struct V { float4 p [[position]]; ${members} }; vertex V f() { return {}; }`;
  const fragment = (members, head = '', parameters = '') =>
    `struct F { ${members} }; ${head} fragment F f(${parameters}) { return {}; }`;
  const mesh = (vertices, primitives) => `struct V { float4 p [[position]]; ${vertices} }; struct P { ${primitives} };
    [[mesh]] void f(mesh<V, P, 3, 1, topology::triangle> m) {}`;
  const patch = (kind, type) => `[[patch(${kind}, 4)]] vertex float4 f(${type} at [[position_in_patch]]) { return 0; }`;
  const EARLY = '[[early_fragment_tests]]';
  const COVERAGE = 'uint m [[sample_mask, post_depth_coverage]]';

  test.each([
    ['vertex float4 f(int i [[vertex_id]]) { return 0; }', 'vertex_id cannot be i32'],
    ['vertex float4 f(bool b [[front_facing]]) { return 0; }', 'front_facing is not a vertex input'],
    ['kernel void f(uint i [[vertex_id]]) {}', 'vertex_id is not a compute input'],
    ['kernel void f(uint4 i [[thread_position_in_grid]]) {}', 'thread_position_in_grid cannot be vec4<u32>'],
    [
      'kernel void f(uint2 i [[thread_position_in_grid]], uint n [[threads_per_grid]]) {}',
      'threads_per_grid is u32, and',
    ],
    [
      'struct I { float d [[clip_distance]]; }; fragment void f(I i [[stage_in]]) {}',
      'clip_distance is not a fragment input',
    ],
    ['fragment void f(float3 b [[barycentric_coord, flat]]) {}', '`b` is not interpolated at the centre'],
    [vertex('float4 c [[color(0)]];'), 'color is not a vertex output'],
    [vertex('int l [[render_target_array_index]];'), 'render_target_array_index cannot be i32'],
    [vertex('float a [[invariant]];'), '`a` is [[invariant]]'],
    [vertex('float a [[point_size, clip_distance]];'), '`a` has both [[point_size]] and [[clip_distance]]'],
    [fragment('float s [[point_size]];'), 'point_size is not a fragment output'],
    [fragment('float z [[color(0), depth(any)]];'), '`z` has both [[color(0)]] and [[depth(any)]]'],
    [fragment('float4 c [[color(0)]] [[color(1)]];'), '`c` has both [[color(0)]] and [[color(1)]]'],
    [fragment('float z [[depth(sideways)]];'), '`z` has [[depth(sideways)]]'],
    [fragment('float z [[depth(any)]];', EARLY), 'depth is written under [[early_fragment_tests]]'],
    [fragment('uint s [[stencil]];', EARLY), 'stencil is written under [[early_fragment_tests]]'],
    [fragment('float4 c;', '', COVERAGE), '[[post_depth_coverage]] is used without [[early_fragment_tests]]'],
    [fragment('half4 c [[color(1)]];', '', 'float4 was [[color(1)]]'), 'color(1) is read as vec4<f32>, but written as'],
    [
      mesh('uint l [[render_target_array_index]];', 'float a;'),
      "render_target_array_index is in the mesh's vertex type",
    ],
    [mesh('', 'float s [[point_size]];'), "point_size is in the mesh's primitive type"],
    [patch('quad', 'float3'), 'position_in_patch cannot be vec3<f32> in a quad patch'],
  ])('refuses %s', async (source, message) => {
    expect(await said(msl(source), 'metal')).toEqual([expect.stringContaining(`error: ${message}`)]);
  });

  test.each([
    'vertex float4 f(ushort i [[vertex_id]], uint n [[instance_id]]) { return 0; }',
    'kernel void f(ushort2 i [[thread_position_in_grid]], uint2 n [[threadgroups_per_grid]], uint k [[thread_index_in_threadgroup]]) {}',
    'struct I { float s [[point_size]]; }; fragment void f(I i [[stage_in]]) {}',
    vertex('uchar l [[render_target_array_index]]; float d [[clip_distance]] [2];'),
    fragment('float4 c;', EARLY, COVERAGE),
    fragment('half4 c [[color(1)]]; float z [[depth(less)]];', '', 'half4 was [[color(1)]]'),
    mesh('float s [[point_size]];', 'uint l [[render_target_array_index]]; bool c [[primitive_culled]];'),
    patch('triangle', 'float3'),
  ])('accepts %s', async (source) => expect(await said(msl(source), 'metal')).toEqual([]));

  test('a clip distance is never written into the inputs of a fragment function', async () => {
    const source = `struct S { float4 p [[position]]; float d [[clip_distance]] [2]; float2 uv [[user(a)]] [2]; };
      vertex S vs() { return {}; } fragment float4 fs(S s [[stage_in]]) { return s.d[0]; }`;
    expect(await refusal(msl(source), 'metal')).toEqual(['invalid-built-in']);
  });

  describe('an imageblock', () => {
    const shader = (colors) => `struct Master { half4 glow [[user(g)]]; float nearest [[user(n)]]; };
      struct View { half4 glow [[user(g)]]; };
      struct Out { View tile [[imageblock_data(Master)]]; ${colors} };
      fragment Out f(View before [[imageblock_data(Master)]]) { return {}; }`;

    test('is no colour output, and is left alone', async () => {
      const source = shader('float4 c [[color(0)]];');
      expect(await said(msl(source), 'metal')).toEqual([]);
      const { files } = await legalize(msl(source), { target: 'metal' });
      expect(Buffer.from(files[0].content).toString()).toBe(source);
    });

    test('stays whole where the colours beside it are flattened', async () => {
      const { files } = await legalize(msl(shader('float4 c [[color(0)]] [2];')), { target: 'metal' });
      const text = Buffer.from(files[0].content).toString();
      expect(text).toMatch(/struct f_out\s*{\s*View tile \[\[imageblock_data\(Master\)\]\];/);
      expect(text).toContain('struct View { half4 glow [[user(g)]]; };');
      expect(text.match(/color\(\d\)/g)).toEqual(['color(0)', 'color(1)']);
    });
  });
});

describe('the stage before', () => {
  const fragment = (value) => glsl('frag', '@0 out vec4 color;', `color = vec4(${value});`);
  const geometry = (body) => glsl('geom', 'layout(points) in; layout(line_strip, max_vertices = 2) out;', body);

  test('writes the PrimitiveId, if it is a geometry stage', async () => {
    const reader = fragment('gl_PrimitiveID');
    expect(await verdict([geometry(''), reader], 'vulkan')).toEqual(['built-in-mismatch']);
    expect(await verdict([geometry('gl_PrimitiveID = 1;'), reader], 'vulkan')).toEqual([]);
    expect(await verdict([glsl('vert', ''), reader], 'vulkan')).toEqual([]);
  });

  test('writes the clip distances that a fragment stage reads', async () => {
    const reader = fragment('gl_ClipDistance[1]');
    const after = (body) => verdict([glsl('vert', '', body), reader], 'vulkan');
    expect(await after('gl_Position = vec4(0);')).toEqual(['built-in-mismatch?']);
    expect(await after('gl_ClipDistance[0] = 1;')).toEqual(['built-in-mismatch?']);
    expect(await after('gl_ClipDistance[1] = 1;')).toEqual([]);
  });

  test('writes the tessellation levels that are read', async () => {
    const evaluation = glsl('tese', 'layout(triangles) in;', 'gl_Position = vec4(gl_TessLevelInner[0]);');
    const after = (body) => verdict([glsl('tesc', 'layout(vertices = 3) out;', body), evaluation], 'vulkan');
    expect(await after('gl_TessLevelOuter[0] = 1;')).toEqual(['built-in-mismatch']);
    expect(await after('gl_TessLevelInner[0] = 1;')).toEqual([]);
  });
});

test('clip and cull distances count against one limit', async () => {
  const writing = (last) => [glsl('vert', '', `gl_ClipDistance[4] = 1; gl_CullDistance[${last}] = 1;`)];
  expect(await verdict(writing(2), 'vulkan')).toEqual([]);
  const { diagnostics } = await check(writing(3), { target: 'vulkan' });
  expect(diagnostics.map(({ message }) => message)).toEqual(['there are 9 clip and cull distances']);
});

describe('the task payload', () => {
  const head = (members) =>
    `#extension GL_EXT_mesh_shader : require\n${members && `struct P { ${members} }; taskPayloadSharedEXT P parcel;`}`;
  const task = (members) => glsl('task', head(members), `${members && 'parcel.a = 1;'} EmitMeshTasksEXT(1, 1, 1);`);
  const mesh = (members, count = 'uint(parcel.a)') =>
    glsl(
      'mesh',
      `${head(members)} layout(points, max_vertices = 1, max_primitives = 1) out;`,
      `SetMeshOutputsEXT(${count}, 1);`,
    );
  const USUAL = 'float a; float b; uint c[2000];';

  test.each([
    [USUAL, USUAL, []],
    ['', USUAL, ['missing-output']],
    [USUAL, 'uint a; float b; uint c[2000];', ['type-mismatch']],
    [USUAL, 'float a; float b; uint c[2001];', ['type-mismatch']],
    [USUAL, `${USUAL} float d;`, ['type-mismatch']],
    [USUAL, 'float a;', ['type-mismatch?']],
    [USUAL, 'float b; float a; uint c[2000];', ['crossed-names?']],
    ['float a; vec4 b[1024];', 'float a; vec4 b[1024];', ['limit-exceeded', 'limit-exceeded']],
  ])('{ %s } read as { %s }', async (written, read, expected) => {
    expect(await verdict([task(written), mesh(read)], 'vulkan')).toEqual(expected);
  });

  test('matters only if it is read, and only in a pipeline', async () => {
    expect(await verdict([task(''), mesh(USUAL, '1')], 'vulkan')).toEqual([]);
    expect(await verdict([mesh(USUAL)], 'vulkan')).toEqual([]);
    expect(await verdict([mesh(USUAL), glsl('frag', '')], 'vulkan')).toEqual(['missing-stage?']);
  });

  test('must be passed', async () => {
    const emitting = (operand) => ({
      file: 'task.spvasm',
      content: `OpCapability MeshShadingEXT\nOpExtension "SPV_EXT_mesh_shader"\nOpMemoryModel Logical GLSL450
        OpEntryPoint TaskEXT %main "main" %parcel\nOpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%f32 = OpTypeFloat 32\n%u32 = OpTypeInt 32 0
        %one = OpConstant %u32 1\n%P = OpTypeStruct %f32\n%pointer = OpTypePointer TaskPayloadWorkgroupEXT %P
        %parcel = OpVariable %pointer TaskPayloadWorkgroupEXT\n%main = OpFunction %void None %fn\n%start = OpLabel
        OpEmitMeshTasksEXT %one %one %one ${operand}\nOpFunctionEnd`,
    });
    expect(await verdict([emitting(''), mesh('float a;')], 'vulkan')).toEqual(['missing-output']);
    expect(await verdict([emitting('%parcel'), mesh('float a;')], 'vulkan')).toEqual([]);
  });

  test('on Metal, which compares nothing, a difference is a warning', async () => {
    const pair = (read) =>
      msl(
        'struct P { float a; }; [[object]] void o(object_data P& p [[payload]]) {}',
        `struct P { ${read} }; [[mesh]] void m(const object_data P& p [[payload]], mesh<float4, void, 3, 1, topology::triangle> out) { use(p.a); }`,
      );
    expect(await verdict(pair('float a;'), 'metal')).toEqual([]);
    expect(await verdict(pair('half a;'), 'metal')).toEqual(['type-mismatch?']);
  });
});
