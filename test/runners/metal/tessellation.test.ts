// Tessellation on the stand-in against Vulkan's. No picture here depends on how the points are joined into triangles.
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../../src/base/files.js';
import { legalize } from '../../../src/index.js';
import { drawOn, drawOnBoth, expectAgreement, fragment, glsl, SIDE } from './both.js';
import { msl } from './support.js';

const ADD = { srcFactor: 'one', dstFactor: 'one' };
const ADDING = [{ image: 'color', blend: { color: ADD, alpha: ADD } }];
const NOTHING = glsl('vert', 'void main() {}');
const FACING = fragment('', 'c = vec4(gl_FrontFacing, !gl_FrontFacing, 0, 0);');
const LEVELS = glsl(
  'tesc',
  `layout(vertices = 1) out;
  layout(binding = 0) readonly buffer Levels { float levels[]; };
  void main() {
    // A triangle's unused levels come last, and must overwrite nothing.
    for (int i = 0; i < 2; i++) gl_TessLevelInner[i] = levels[6 * gl_PrimitiveID + 4 + i];
    for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = levels[6 * gl_PrimitiveID + i];
  }`,
);

/** Outer levels, then inner ones. */
const PATCHES = [
  [1, 1, 1, 1, 1, 1],
  [2, 3, 4, 5, 1, 1],
  [1, 1, 1, 1, 2, 5],
  [4, 1, 2, 3, 3, 2],
  [2.5, 5.25, 1.5, 3.75, 4.5, 1],
  [7, 6, 5, 4, 6, 7],
  [0.5, 0.25, 1, 1, -3, 0],
  [3, 0, 3, 3, 3, 3],
];
const GRID = 211;

describe.each(['triangles', 'quads'])('%s', (domain) => {
  test.each([
    ['equal_spacing', 'cw'],
    ['equal_spacing', 'ccw'],
    ['fractional_even_spacing', 'ccw'],
    ['fractional_odd_spacing', 'cw'],
  ])('with %s and %s have the same points, cover each pixel once and face the same way', async (spacing, winding) => {
    // Each patch has 4x4 pixels. Its points are marked in a grid, which a last draw sums into the rows below.
    const evaluation = glsl(
      'tese',
      `layout(${domain}, ${spacing}, ${winding}) in;
      layout(binding = 1) buffer Marks { uint marks[]; };
      void main() {
        ivec2 cell = ivec2(gl_TessCoord.xy * ${GRID - 1}.0 + 0.37);
        marks[(gl_PrimitiveID * ${GRID} + cell.y) * ${GRID} + cell.x] = 1u;
        gl_Position = vec4((gl_TessCoord.xy * vec2(0.97, 0.93) + vec2(gl_PrimitiveID % 4, gl_PrimitiveID / 4)) / 2.0 - 1.0, 0, 1);
      }`,
    );
    // With fractional spacing the places are the driver's choice, and only the counts are not.
    const sums = fragment(
      'layout(binding = 1) readonly buffer Marks { uint marks[]; }; layout(push_constant) uniform P { float exact; };',
      `c = vec4(0);
      for (int at = 0; at < ${GRID * GRID}; at++) {
        if (marks[int(gl_FragCoord.x) * ${GRID * GRID} + at] == 0u) continue;
        float u = float(at % ${GRID}), v = float(at / ${GRID});
        c += vec4(1, u == 0.0 ? 1 : v == 0.0 ? 100 : 0, exact * u * (v + 3.0), exact * v * v);
      }`,
    );
    const cover = glsl(
      'vert',
      'void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1); }',
    );
    const marks = { binding: 1, buffer: 'marks' };
    const patches = { vertices: PATCHES.length, patchSize: 1, bind: [{ binding: 0, buffer: 'levels' }, marks] };
    const pushConstants = { type: 'f32', data: [Number(spacing === 'equal_spacing')] };
    await expectAgreement({
      buffers: { levels: { type: 'f32', data: PATCHES }, marks: { type: 'u32', count: PATCHES.length * GRID * GRID } },
      steps: [
        { draw: { shaders: [NOTHING, LEVELS, evaluation, FACING], targets: ADDING, ...patches } },
        {
          draw: {
            ...{ shaders: [cover, sums], targets: ['color'], vertices: 3, bind: [marks], pushConstants },
            scissor: [0, SIDE - 1, PATCHES.length, 1],
          },
        },
      ],
    });
  });
});

const QUAD = 'gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2);';
const SHOW = fragment('layout(location = 0) flat in vec4 shown;', 'c = shown;');

describe('the vertex kernel', () => {
  // Each patch of three vertices paints one pixel: its column is its id, and its row its instance.
  const shaders = [
    glsl(
      'vert',
      `layout(location = 1) in float own; layout(location = 4) in float shared_;
      layout(location = 0) out vec4 v;
      void main() { v = vec4(own, shared_, gl_VertexIndex, gl_InstanceIndex); }`,
    ),
    glsl(
      'tesc',
      `layout(vertices = 2) out;
      layout(location = 0) in vec4 v[];
      layout(location = 2) out vec4 point[]; layout(location = 5) patch out vec3 place;
      void main() {
        point[gl_InvocationID] = v[gl_InvocationID] + 10.0 * v[gl_PatchVerticesIn - 1];
        barrier();
        if (gl_InvocationID == 0) { place = vec3(gl_PrimitiveID, v[0].w, point[1].x); ${QUAD} }
      }`,
    ),
    glsl(
      'tese',
      `layout(quads) in;
      layout(location = 2) in vec4 point[]; layout(location = 5) patch in vec3 place;
      layout(location = 0) out vec4 shown;
      void main() {
        shown = point[0] + 3.0 * point[1] + vec4(place.z, gl_PrimitiveID, gl_PatchVerticesIn, gl_TessLevelInner[1]);
        gl_Position = vec4((place.xy + gl_TessCoord.xy) / ${SIDE / 2}.0 - 1.0, 0, 1);
      }`,
    ),
    SHOW,
  ];
  const feed = (location, stepMode) => ({ buffer: 'values', stepMode, attributes: [{ location, format: 'float32' }] });
  const vertexBuffers = [feed(1, 'vertex'), feed(4, 'instance')];
  const values = { type: 'f32', data: Array.from({ length: 12 }, (_, at) => at * at + 1) };

  test.each([
    ['a first vertex and an incomplete patch', 'u32', { vertices: 8, firstVertex: 2 }],
    ['instances', 'u32', { vertices: 6, instances: 3, firstInstance: 2 }],
    [
      '16-bit indices and a base vertex',
      'u16',
      { indices: { buffer: 'order', first: 1, baseVertex: 2 }, instances: 2 },
    ],
    ['32-bit indices and a negative base vertex', 'u32', { indices: { buffer: 'order', baseVertex: -1 } }],
  ])('takes %s', (_, type, counts) =>
    expectAgreement({
      buffers: { values, order: { type, data: [4, 9, 1, 7, 7, 2, 5] } },
      steps: [{ draw: { shaders, targets: ['color'], patchSize: 3, vertexBuffers, ...counts } }],
    }),
  );
});

const PLACED = 'gl_Position = vec4(gl_TessCoord.xy * vec2(1.5, 0.75) - 1.0, 0, 1);';
const patch = (shaders, more = {}) => ({
  steps: [{ draw: { shaders, targets: ['color'], vertices: 2, patchSize: 2, ...more } }],
});

test('records line up around unread outputs, components, structs and built-ins that nobody writes', () =>
  expectAgreement(
    patch([
      glsl(
        'vert',
        `struct Pair { float a; vec4 b; };
        layout(location = 0) out Pair unread; layout(location = 3) out vec4 wide;
        layout(location = 4) out float low; layout(location = 4, component = 2) out vec2 high;
        void main() {
          unread = Pair(1, vec4(2)); wide = vec4(3, 4, 5, 6) + gl_VertexIndex; low = 7; high = vec2(8, 9) * gl_VertexIndex;
          gl_PointSize = 1; gl_ClipDistance[1] = 1;
        }`,
      ),
      glsl(
        'tesc',
        `layout(vertices = 2) out;
        layout(location = 3) in vec2 wide[]; layout(location = 4) in float low[]; layout(location = 4, component = 2) in vec2 high[];
        layout(location = 0) out vec3 skipped[]; layout(location = 1, component = 1) out vec3 kept[];
        layout(location = 2) patch out mat2 turn;
        void main() {
          gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
          skipped[gl_InvocationID] = vec3(-1);
          kept[gl_InvocationID] = vec3(wide[gl_InvocationID].y, low[gl_InvocationID], high[gl_InvocationID].y);
          turn = mat2(10, 11, 12, 13); ${QUAD}
        }`,
      ),
      glsl(
        'tese',
        `layout(quads) in;
        layout(location = 1, component = 1) in vec3 kept[]; layout(location = 2) patch in mat2 turn;
        layout(location = 0) out vec4 shown;
        void main() { shown = vec4(kept[1], turn[1].x); ${PLACED} }`,
      ),
      SHOW,
    ]),
  ));

test('HLSL states the tessellator in its hull shader, and its Y points up', async () => {
  const source = `struct Point { float4 place : SV_Position; float shade : SHADE; };
    struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float extra : EXTRA; };
    Point vs(uint id : SV_VertexID) {
      Point p; p.place = float4(id == 1 ? 0.9 : -0.8, id == 2 ? 0.7 : -0.3, 0, 1); p.shade = id; return p;
    }
    Factors factors() { Factors f; f.edges[0] = 2; f.edges[1] = 3; f.edges[2] = 4; f.inside = 3; f.extra = 5; return f; }
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
    Point hs(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }
    [domain("tri")] Point ds(const OutputPatch<Point, 3> points, Factors f, float3 at : SV_DomainLocation) {
      Point p;
      p.place = at.x * points[0].place + at.y * points[1].place + at.z * points[2].place;
      p.shade = dot(at, float3(points[0].shade, points[1].shade, points[2].shade)) + f.extra;
      return p;
    }
    float4 ps(Point p, bool front : SV_IsFrontFace) : SV_Target { return float4(p.shade, front, 0, 1); }`;
  const stages = { vs: 'vertex', hs: 'tessellation-control', ds: 'tessellation-evaluation', ps: 'fragment' };
  const shaders = Object.entries(stages).map(([entryPoint, stage]) => ({ file: 'a.hlsl', source, entryPoint, stage }));
  await expectAgreement(patch(shaders, { vertices: 3, patchSize: 3 }), 1e-2);
});

test.each([
  ['isolines', /no isolines/],
  ['quads, point_mode', /no point mode/],
  ['triangles', /level that Metal does not keep/],
])('%s are skipped by name', async (modes, reason) => {
  const control = glsl('tesc', `layout(vertices = 2) out; void main() { ${QUAD} }`);
  const evaluation = glsl(
    'tese',
    `layout(${modes}) in; void main() { ${PLACED} gl_PointSize = gl_TessLevelOuter[3]; }`,
  );
  await expect(drawOn('metal', patch([NOTHING, control, evaluation, FACING]))).rejects.toThrow(
    new RegExp(`^unsupported: .*${reason.source}`),
  );
});

describe('MSL as written', () => {
  const CONTROL = `kernel void control(uint patch [[threadgroup_position_in_grid]], device MTLQuadTessellationFactorsHalf* factors [[buffer(26)]]) {
    factors[patch] = {{3, 3, 3, 3}, {3, 3}};
  }`;
  const EVALUATION = `struct Out { float4 place [[position]]; float bend; };
    [[patch(quad, 2)]] vertex Out evaluation(float2 at [[position_in_patch]], uint patch [[patch_id]]) {
      return Out{float4(at.x * 2 - 1, at.y - patch, 0, 1), at.x * at.x};
    }
    fragment float4 paint(Out in [[stage_in]], bool front [[front_facing]]) { return float4(in.bend, front, 0, 0); }`;
  const draw = (text, more) =>
    drawOn('metal', patch([{ file: 'a.metal', source: msl(text) }], { vertices: 4, ...more }));

  // The first pixel's centre is at u = 1/32 in the first segment, along which u squared is interpolated.
  test.each([
    [undefined, 1 / 3, 0],
    [{ spacing: 'pow2', winding: 'ccw' }, 1 / 4, 1],
    [{ spacing: 'fractional-even' }, 1 / 3, 0],
  ])("takes the tessellator's state from the draw: %j", async (tessellation, segment, front) => {
    const texels = await draw(CONTROL + EVALUATION, { tessellation });
    for (const row of [0, SIDE - 1])
      expect(texels.slice(4 * SIDE * row, 4 * SIDE * row + 2)).toEqual([expect.closeTo(segment / 32, 4), front]);
  });

  test.each([
    [EVALUATION, /no control kernel/],
    [`vertex float4 first() { return 0; } ${CONTROL + EVALUATION}`, /is a vertex function/],
    [
      `struct P { float2 p [[attribute(0)]]; }; ${CONTROL + EVALUATION.replace('evaluation(', '$&patch_control_point<P> in [[stage_in]], ')}`,
      /through \[\[stage_in\]\]/,
    ],
  ])('in another form is skipped by name', async (text, reason) => {
    await expect(draw(text)).rejects.toThrow(new RegExp(`^unsupported: .*${reason.source}`));
  });
});

test("a draw's tessellation is a mistake where the shaders state it", async () => {
  const shaders = [NOTHING, LEVELS, glsl('tese', `layout(quads) in; void main() { ${PLACED} }`), FACING];
  await expect(drawOnBoth(patch(shaders, { tessellation: { winding: 'cw' } }))).rejects.toThrow(
    /^mistake: tessellation is for .* in MSL/,
  );
});

test('what `legalize --emit msl` writes draws the same picture', async () => {
  const files = ['vulkan/patch.vert', 'vulkan/patch.tesc', 'vulkan/patch.tese', 'shaders/color.frag'].map((name) =>
    packagePath('scenes', name),
  );
  const emitted = (await legalize(files, { target: 'metal', emit: 'msl' })).files;
  const shaders = emitted.map(({ name, content }) => ({ file: name, source: Buffer.from(content).toString() }));
  const counts = { vertices: 4, patchSize: 4 };
  const theirs = await drawOn('vulkan', patch(files, counts));
  expect(await drawOn('metal', patch(shaders, counts))).toEqual(theirs.map((value) => expect.closeTo(value, 3)));
});
