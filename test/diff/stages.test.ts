// Whatever a stage can write is read back, and whatever it can read is invented.
import { describe, expect, test } from 'vitest';
import { builtInCompiler } from '../../src/compilers/built-in.js';
import { glsl, useExaminer } from './support.js';

const examine = useExaminer('dawn', 'metal');

const MESH = '#extension GL_EXT_mesh_shader : require\n';
const COLOR = 'layout(location = 0) in vec2 uv; layout(location = 0) out vec4 c;';
const VERTEX = 'layout(location = 1) in vec4 p;';

describe('a change is seen in', () => {
  test.each([
    ['a back face', 'a.frag', `${COLOR} void main() { c = PICK(gl_FrontFacing, true) ? uv.xyxy : uv.yxyx; }`, /^c at/],
    [
      'a front face',
      'a.frag',
      `${COLOR} void main() { c = PICK(gl_FrontFacing, false) ? uv.xyxy : uv.yxyx; }`,
      /^c at/,
    ],
    [
      'the first vertex',
      'a.vert',
      `#extension GL_ARB_shader_draw_parameters : require
${VERTEX} void main() { gl_Position = p + gl_VertexIndex - PICK(0, gl_BaseVertexARB); }`,
      /^Position/,
    ],
    [
      'a later instance',
      'a.vert',
      `${VERTEX} void main() { gl_Position = p + PICK(gl_InstanceIndex, min(gl_InstanceIndex, 2)); }`,
      /^Position/,
    ],
    [
      'the winding of a patch',
      'a.tese',
      'layout(triangles, PICK(cw, ccw)) in; void main() { gl_Position = vec4(gl_TessCoord * 0.9, 1.25); }',
      /FrontFacing/,
    ],
    [
      "a primitive's id",
      'a.geom',
      `layout(points) in; layout(points, max_vertices = 1) out;
void main() { gl_Position = gl_in[0].gl_Position; gl_PrimitiveID = PICK(5, 6); EmitVertex(); }`,
      /PrimitiveId/,
    ],
    ['a position', 'a.vert', `${VERTEX} void main() { gl_Position = PICK(p, p.xywz); }`, /^Position\.z of vertex 0/],
    [
      'a point size',
      'a.vert',
      `${VERTEX} void main() { gl_Position = p; gl_PointSize = PICK(p.x, p.y); }`,
      /^PointSize/,
    ],
    [
      'a clip distance',
      'a.vert',
      `${VERTEX} out float gl_ClipDistance[2]; void main() { gl_ClipDistance[0] = p.x; gl_ClipDistance[1] = PICK(-p.y, p.y); }`,
      /^ClipDistance\[1\]/,
    ],
    [
      'a matrix in a block of varyings',
      'a.vert',
      `${VERTEX} layout(location = 2) out B { flat int i; mat2 m; } b; void main() { b.i = 3; b.m = mat2(PICK(p, p.xywz)); }`,
      /^b\.m\[1\]\.x/,
    ],
    [
      'the last of three components, past a gap',
      'a.frag',
      'layout(location = 3) in vec3 v; layout(location = 2) out vec3 c; void main() { c = PICK(v, v.xyx); }',
      /^c at location 2, pixel \(0, 0\), b/,
    ],
    ['a depth', 'a.frag', `${COLOR} void main() { c = uv.xyxy; gl_FragDepth = PICK(uv.x, uv.y); }`, /^depth, pixel/],
    [
      'a discard',
      'a.frag',
      `${COLOR} void main() { c = uv.xyxy; if (uv.x > PICK(0.5, 0.7)) discard; }`,
      /should be unwritten/,
    ],
    [
      'the second colour of dual-source blending',
      'a.frag',
      `${COLOR} layout(location = 0, index = 1) out vec4 d; void main() { c = uv.xyxy; d = PICK(uv.xxyy, uv.yyxx); }`,
      /^location 0/,
    ],
    [
      'interpolation',
      'a.frag',
      'layout(location = 0) PICK(smooth, noperspective) in vec2 uv; layout(location = 0) out vec2 c; void main() { c = uv; }',
      /^c at/,
    ],
    [
      'a branch that one value in four billion takes',
      'a.frag',
      `${COLOR} layout(push_constant) uniform P { int mode; }; void main() { c = uv.xyxy; if (mode == 48879) c.a = PICK(2.0, 3.0); }`,
      /is 3, and should be 2/,
    ],
    [
      'a branch on a specialization constant',
      'a.frag',
      `${COLOR} layout(constant_id = 4) const int MODE = 0; void main() { c = uv.xyxy; if (MODE == 9) c.a = PICK(2.0, 3.0); }`,
      /is 3, and should be 2/,
    ],
    [
      "a sample's offset",
      'a.frag',
      `${COLOR} layout(binding = 3) uniform sampler1D t; void main() { c = PICK(textureOffset(t, uv.x, 1), texture(t, uv.x)); }`,
      /^c at/,
    ],
    [
      'a comparison of depths',
      'a.frag',
      `${COLOR} layout(binding = 1) uniform sampler2DArrayShadow t; void main() { c = vec4(texture(t, vec4(uv, PICK(1, 2), 0.5))); }`,
      /^c at/,
    ],
    [
      'the layout of a matrix',
      'a.comp',
      'layout(binding = 0, PICK(row_major, column_major)) uniform U { float f; mat3 m; }; layout(binding = 2) buffer O { vec3 o[]; }; void main() { o[gl_GlobalInvocationID.x] = m[1]; }',
      /^O\.o\[0\]\.x/,
    ],
    [
      'a storage image',
      'a.comp',
      'layout(local_size_x = 16, local_size_y = 16) in; layout(binding = 0, rgba8) uniform image2D i; void main() { ivec2 at = ivec2(gl_GlobalInvocationID); imageStore(i, at, imageLoad(i, at).PICK(gbar, gbra)); }',
      /^i, pixel \(0, 0\), b/,
    ],
    [
      'a texel buffer',
      'a.comp',
      'layout(binding = 0) uniform isamplerBuffer t; layout(binding = 1, r32i) uniform iimageBuffer o; void main() { imageStore(o, 5, texelFetch(t, PICK(7, 8))); }',
      /^o, texel 5, r/,
    ],
    [
      'a stray write',
      'a.comp',
      'layout(binding = 0) buffer O { float a; float b; }; void main() { a = 2.5; PICK(, b = 2.5;) }',
      /^O\.b is 2.5, and should be unwritten/,
    ],
    [
      'a control point',
      'a.tesc',
      'layout(vertices = 3) out; layout(location = 1) in vec2 a[]; layout(location = 4) out vec2 b[]; void main() { b[gl_InvocationID] = a[PICK(gl_InvocationID, gl_InvocationID / 2)]; gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2); }',
      /^b\.x of point 1 in patch 0/,
    ],
    [
      'what a patch gives its vertices',
      'a.tese',
      'layout(quads) in; layout(location = 2) patch in vec2 a; layout(location = 0) out float b; void main() { gl_Position = vec4(gl_TessCoord.xy * 1.8 - 0.9, 0.5, 1); b = PICK(a.x, a.y); }',
      /^\(b, /,
    ],
    [
      'an emitted vertex',
      'a.geom',
      'layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; layout(location = 0) in float a[]; layout(location = 0) out float b; void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; b = a[PICK(i, 2 - i)]; EmitVertex(); } }',
      /^\(b, /,
    ],
    [
      'a payload',
      'a.task',
      `${MESH}layout(binding = 0) uniform U { vec2 u; }; taskPayloadSharedEXT vec2 p; void main() { p = PICK(u, u.xx); EmitMeshTasksEXT(2, 1, 1); }`,
      /^p\.y/,
    ],
    [
      'a mesh',
      'a.mesh',
      `${MESH}layout(triangles, max_vertices = 3, max_primitives = 1) out; taskPayloadSharedEXT vec2 p; layout(location = 1) perprimitiveEXT out float b[]; void main() { SetMeshOutputsEXT(3, 1); for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = vec4(i / 2, i % 2, 0.5, 1); gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); b[0] = PICK(p.x, p.y); }`,
      /^\(b, /,
    ],
  ])('%s', async (_, file, body, gist) => {
    expect(await examine(file, glsl(body))).toMatchObject({
      verdict: 'different',
      kind: 'wrong-value',
      gist: expect.stringMatching(gist),
    });
  });
});

describe('the built-ins of a vertex stage', () => {
  const source = glsl(`${VERTEX} layout(location = 0) out vec2 uv; void main() { uv = p.zw; gl_Position = p * 3; }`);
  const altered = (name, backend, from, to) => {
    const translation = builtInCompiler(name).translationFor(backend);
    const run = async (...given) => (await translation.run(...given)).replace(from, to);
    return { ...builtInCompiler(name), translationFor: () => ({ ...translation, variantFor: undefined, run }) };
  };

  test.each([
    ['naga', 'dawn'],
    ['spirv-cross', 'metal'],
  ])('are captured after %s, on %s', async (name, backend) => {
    expect(await examine('a.vert', source, { backend, compiler: builtInCompiler(name) })).toMatchObject({
      verdict: 'same',
    });
    const wrong = await examine('a.vert', source, { backend, compiler: altered(name, backend, /\* 3/, '* 4') });
    expect(wrong.gist).toMatch(/^Position\.x of vertex 0/);
  });
});

test.each([
  [
    'an array of buffers',
    'a.comp',
    'layout(binding = 1) buffer B { float v[]; } b[2]; void main() { b[0].v[1] = b[1].v[2] + b[1].v.length(); }',
  ],
  [
    'names that it escapes',
    'a.comp',
    'layout(binding = 1) buffer _1_2 { vec4 _m0; } _35; layout(binding = 0) uniform _3_4 { vec4 _m0; } _40; void main() { _35._m0 = _40._m0; }',
  ],
  [
    'a read past an array, at which the stand-in stops',
    'a.vert',
    'layout(binding = 0) uniform U { vec4 corners[4]; }; void main() { gl_Position = corners[gl_VertexIndex]; }',
  ],
])('SPIRV-Cross is not accused for %s', async (_, file, body) => {
  const result = await examine(file, glsl(body), { backend: 'metal', compiler: builtInCompiler('spirv-cross') });
  expect(result).toMatchObject({ verdict: 'same' });
});

test("an archive's vertex format is the one that is fed", async () => {
  const source = glsl(`${VERTEX} void main() { gl_Position = PICK(p, vec4(p.xy, 0, 1)); }`);
  const state = { attributes: [{ location: 1, format: 'rg8snorm' }] };
  expect((await examine('a.vert', source, { state })).verdict).toBe('same');
  expect((await examine('a.vert', source)).verdict).toBe('different');
});

test('a task stage is compared on Metal', async () => {
  const source = glsl(`${MESH} struct P { vec4 c; }; taskPayloadSharedEXT P p;
layout(binding = 0) uniform U { vec4 u; }; void main() { p.c = u * 3; EmitMeshTasksEXT(2, 1, 1); }`);
  expect(await examine('a.task', source, { backend: 'metal', compiler: null })).toMatchObject({ verdict: 'same' });
});

test.each([
  [
    'a winding that the stage does not state',
    'a.hlsl',
    `struct P { float4 p : SV_Position; }; struct K { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };
[domain("tri")] P ds(K k, float3 t : SV_DomainLocation, const OutputPatch<P, 3> q) {
  P o; o.p = q[0].p * t.x + q[1].p * t.y + q[2].p * t.z; return o;
}`,
    'same',
  ],
  [
    "a control stage's own winding and spacing",
    'a.hlsl',
    `struct P { float4 p : SV_Position; }; struct K { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };
K levels() { K k; k.e[0] = k.e[1] = k.e[2] = k.i = 3; return k; }
[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("levels")]
P hs(InputPatch<P, 3> q, uint i : SV_OutputControlPointID) { P o; o.p = q[i].p * 3; return o; }`,
    'same',
  ],
  ...['equal_spacing', 'fractional_even_spacing'].map((spacing) => [
    `the diagonal of a quad with ${spacing}`,
    'a.tese',
    glsl(`layout(quads, ${spacing}) in; layout(location = 0) out float b;
void main() { gl_Position = vec4(gl_TessCoord.xy * 1.75 - 0.85, 0.5, 1); b = 1 + gl_TessCoord.x * gl_TessCoord.y; }`),
    'same',
  ]),
])('another device is not accused for %s', async (_, file, source, verdict) => {
  expect(await examine(file, source, { backend: 'metal', compiler: null })).toMatchObject({ verdict });
});

describe.each(['dawn', 'metal'])('the default translation for %s keeps', (backend) => {
  test('an image and a sampler that are declared apart at one binding', async () => {
    const source = glsl(`${COLOR} layout(binding = 1) uniform texture2D t; layout(binding = 1) uniform sampler s;
void main() { c = texture(sampler2D(t, s), uv); }`);
    expect(await examine('a.frag', source, { backend, compiler: null })).toMatchObject({ verdict: 'same' });
  });

  test('a load by an index that the loop then changes', async () => {
    const source = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %input %output
OpExecutionMode %main OriginUpperLeft
OpDecorate %input Location 0
OpDecorate %output Location 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%zero = OpConstant %int 0
%one = OpConstant %int 1
%two = OpConstant %int 2
%half = OpConstant %float 0.5
%inputType = OpTypePointer Input %vec4
%elementType = OpTypePointer Input %float
%outputType = OpTypePointer Output %float
%input = OpVariable %inputType Input
%output = OpVariable %outputType Output
%main = OpFunction %void None %function
%start = OpLabel
OpBranch %header
%header = OpLabel
%index = OpPhi %int %zero %start %next %body
%last = OpPhi %float %half %start %loaded %body
%goesOn = OpSLessThan %bool %index %two
OpLoopMerge %end %body None
OpBranchConditional %goesOn %body %end
%body = OpLabel
%element = OpAccessChain %elementType %input %index
%loaded = OpLoad %float %element
OpStore %output %last
%next = OpIAdd %int %index %one
OpBranch %header
%end = OpLabel
OpStore %output %last
OpReturn
OpFunctionEnd`;
    expect(await examine('a.spvasm', source, { backend, compiler: null })).toMatchObject({ verdict: 'same' });
  });
});
