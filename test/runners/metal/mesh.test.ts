// Mesh draws on the stand-in. The scenes in scenes/vulkan hold it to Vulkan's pictures.
import { describe, expect, test } from 'vitest';
import { range } from '../../../src/base/collections.js';
import { drawOn, fragment, glsl, SIDE } from './both.js';
import { COVER, drawJob, msl, runner, valuesOf } from './support.js';

const pixels = (texel) => range(SIDE * SIDE).flatMap((at) => texel(at % SIDE, Math.floor(at / SIDE)));

const MESH = '#extension GL_EXT_mesh_shader : require\n';

test('each task workgroup launches its own grid, with its own payload and resources', async () => {
  const payload = `${MESH}struct Load { uint row; vec3 tints[2]; }; taskPayloadSharedEXT Load load;`;
  const task = glsl(
    'task',
    `${payload} layout(local_size_x = 2) in; layout(binding = 0) uniform U { vec4 base; };
    void main() {
      load.row = gl_WorkGroupID.y; load.tints[gl_LocalInvocationIndex] = base.xyz + gl_LocalInvocationIndex;
      barrier();
      EmitMeshTasksEXT(gl_WorkGroupID.y, 1, 1);
    }`,
  );
  const mesh = glsl(
    'mesh',
    `${payload} layout(local_size_x = 2, local_size_y = 2) in; layout(triangles, max_vertices = 4, max_primitives = 3) out;
    layout(push_constant) uniform P { float scale; };
    layout(location = 1) out float across[]; layout(location = 4) perprimitiveEXT out vec3 tint[];
    void main() {
      SetMeshOutputsEXT(4, 3);
      uint i = gl_LocalInvocationIndex;
      vec2 corner = vec2(gl_LocalInvocationID.xy) * vec2(0.97, 0.9) + vec2(gl_WorkGroupID.x, load.row);
      gl_MeshVerticesEXT[i].gl_Position = vec4(corner / 2.0 - 1.0, 0, 1);
      across[i] = scale * corner.x;
      if (i == 3) return;
      gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2) + i % 2;
      gl_MeshPrimitivesEXT[i].gl_PrimitiveID = int(i) + 7;
      gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = i == 2;
      tint[i] = load.tints[i % 2];
    }`,
  );
  const paint = glsl(
    'frag',
    `${MESH}layout(location = 1) in float across; layout(location = 4) perprimitiveEXT in vec3 tint; layout(location = 0) out vec4 c;
    void main() { c = vec4(across, tint.z, gl_PrimitiveID, gl_FrontFacing); }`,
  );
  const resources = { bind: [{ binding: 0, buffer: 'base' }], pushConstants: { type: 'f32', data: [0.5] } };
  const texels = await drawOn('metal', {
    buffers: { base: { type: 'f32', data: [10, 20, 30, 40] } },
    steps: [{ draw: { shaders: [task, mesh, paint], targets: ['color'], groups: [1, 4], ...resources } }],
  });
  // Row n has n boxes of 4x4 pixels. The upper left triangle is clockwise in the image, and the other is not.
  const expected = pixels((x, y) => {
    const second = Number(((x % 4) + 0.5) / 0.97 + ((y % 4) + 0.5) / 0.9 > 4);
    return x >> 2 < y >> 2 ? [(x + 0.5) / 8, 30 + second, 7 + second, second] : [0, 0, 0, 0];
  });
  expect(texels).toEqual(expected.map((value) => expect.closeTo(value, 2)));
});

test.each([
  ['points', 'gl_PrimitivePointIndicesEXT[0] = 1; gl_MeshVerticesEXT[1].gl_PointSize = 3;', [10, 12, 2, 4]],
  ['lines', 'gl_PrimitiveLineIndicesEXT[0] = uvec2(0, 1);', [2, 10, 3, 3]],
])('a mesh of %s', async (topology, indices, [left, right, top, bottom]) => {
  const mesh = glsl(
    'mesh',
    `${MESH}layout(${topology}, max_vertices = 2, max_primitives = 1) out;
    void main() {
      SetMeshOutputsEXT(2, 1);
      for (int i = 0; i < 2; i++) gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(2.25 + 9 * i, 3.5) / ${SIDE / 2} - 1, 0, 1);
      ${indices}
    }`,
  );
  const draw = { shaders: [mesh, fragment('', 'c = vec4(1);')], targets: ['color'], groups: [1] };
  expect(await drawOn('metal', { steps: [{ draw }] })).toEqual(
    pixels((x, y) => Array(4).fill(Number(x >= left && x <= right && y >= top && y <= bottom))),
  );
});

test('built-ins may be arrays of their own, as DXC and Slang write them', async () => {
  const corners = [0, 1, 2].map(
    (at) => `%to${at} = OpAccessChain %toVec4 %position %u${at}\nOpStore %to${at} %corner${at}`,
  );
  const source = `OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint MeshEXT %main "main" %position %indices %id
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main OutputTrianglesEXT
    OpExecutionMode %main OutputVertices 3
    OpExecutionMode %main OutputPrimitivesEXT 1
    OpDecorate %position BuiltIn Position
    OpDecorate %indices BuiltIn PrimitiveTriangleIndicesEXT
    OpDecorate %id BuiltIn PrimitiveId
    OpDecorate %id PerPrimitiveEXT
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %vec4 = OpTypeVector %float 4
    %uvec3 = OpTypeVector %uint 3
    ${[0, 1, 2, 3].map((n) => `%u${n} = OpConstant %uint ${n}\n%f${n} = OpConstant %float ${n}`).join('\n')}
    %low = OpConstant %float -1
    %corner0 = OpConstantComposite %vec4 %low %low %f0 %f1
    %corner1 = OpConstantComposite %vec4 %f3 %low %f0 %f1
    %corner2 = OpConstantComposite %vec4 %low %f3 %f0 %f1
    %triangle = OpConstantComposite %uvec3 %u0 %u1 %u2
    ${[
      ['Vec4', 'position', 3],
      ['Uvec3', 'indices', 1],
      ['Uint', 'id', 1],
    ]
      .map(
        ([type, name, length]) => `%to${type} = OpTypePointer Output %${type.toLowerCase()}
          %${name}Array = OpTypeArray %${type.toLowerCase()} %u${length}
          %${name}Pointer = OpTypePointer Output %${name}Array
          %${name} = OpVariable %${name}Pointer Output`,
      )
      .join('\n')}
    %main = OpFunction %void None %function
    %start = OpLabel
    OpSetMeshOutputsEXT %u3 %u1
    ${corners.join('\n')}
    %first = OpAccessChain %toUvec3 %indices %u0
    OpStore %first %triangle
    %own = OpAccessChain %toUint %id %u0
    OpStore %own %u3
    OpReturn
    OpFunctionEnd`;
  const shaders = [{ file: 'a.spvasm', source }, fragment('', 'c = vec4(gl_PrimitiveID);')];
  const texels = await drawOn('metal', { steps: [{ draw: { shaders, targets: ['color'], groups: [1] } }] });
  expect(new Set(texels)).toEqual(new Set([3]));
});

describe('what Metal leaves undefined in a mesh fails the draw', () => {
  const source = msl(`struct V { float4 place [[position]]; }; struct P { float shade; };
    [[mesh]] void build(mesh<V, P, 4, 1, topology::triangle> out, constant uint& fault [[buffer(0)]]) {
      for (uint index = 0; index < 3; index++) {
        if (fault != 1 || index != 2) out.set_vertex(fault == 5 ? 4 : index, V{${COVER}});
        if (fault != 2 || index != 1) out.set_index(index, index);
      }
      if (fault != 3) out.set_primitive(0, P{5});
      out.set_primitive_count(fault == 4 ? 2 : 1);
    }
    fragment float4 paint(P in [[stage_in]]) { return in.shade; }`);
  const draw = (fault) =>
    drawOn('metal', {
      buffers: { fault: { type: 'u32', data: [fault] } },
      steps: [
        {
          draw: {
            shaders: [{ file: 'a.metal', source }],
            targets: ['color'],
            groups: [1],
            bind: [{ binding: 0, buffer: 'fault' }],
          },
        },
      ],
    });

  test('nothing', async () => {
    expect(new Set(await draw(0))).toEqual(new Set([5]));
  });

  test.each([
    [1, 'uses vertex 2 and never sets it'],
    [2, 'never sets index 1'],
    [3, 'never sets primitive 0'],
    [4, 'more primitives than its mesh type has'],
    [5, 'past the last that its mesh type has'],
  ])('%i: %s', async (fault, message) => {
    await expect(draw(fault)).rejects.toThrow(message);
  });
});

describe('a vertex function that returns nothing', () => {
  const source = `vertex void vs(uint index [[vertex_id]], device uint* out [[buffer(0)]]) { out[index] = index + 4; }
    fragment float4 fs() { return 1; }`;
  const bindings = [
    { set: 0, binding: 0, kind: 'storage-buffer', access: 'write', stages: ['vertex'], descriptors: [{ buffer: 0 }] },
  ];

  test('runs with rasterization off, and is refused with it on', () => {
    expect(valuesOf(drawJob(source, { bindings, rasterizerDiscard: true }), Uint32Array, 1).slice(0, 4)).toEqual([
      4, 5, 6, 0,
    ]);
    expect(runner.run(drawJob(source, { bindings })).rejections[0].message).toContain('returns no position');
  });

  test.each([
    [{ file: 'a.metal', source: msl(source), entryPoint: 'vs' }],
    [
      glsl(
        'vert',
        'layout(binding = 0) buffer B { uint o[]; }; void main() { o[gl_VertexIndex] = gl_VertexIndex + 4; }',
      ),
    ],
  ])('is drawn by a scene', async (shader) => {
    const bind = [{ binding: 0, buffer: 'out' }];
    const show = fragment('layout(binding = 0) readonly buffer B { uvec4 o; };', 'c = vec4(o);');
    const cover = { file: 'b.metal', source: msl(`vertex float4 vs(uint index [[vertex_id]]) { return ${COVER}; }`) };
    const steps = [[shader], [cover, show]].map((shaders) => ({
      draw: { shaders, targets: ['color'], vertices: 3, bind },
    }));
    expect((await drawOn('metal', { buffers: { out: { type: 'u32', count: 4 } }, steps })).slice(0, 4)).toEqual([
      4, 5, 6, 0,
    ]);
  });
});
