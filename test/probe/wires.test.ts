import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { cellOf } from '../../src/probe/wiring.js';
import { probeOf, SWAP, shaders, useProbe, wires } from './support.js';

const { probe } = useProbe();
const EVERYWHERE = ['vulkan', 'dawn', 'metal'];
const BACKENDS_OF = { glsl: EVERYWHERE, wgsl: EVERYWHERE, msl: ['metal'] };

const MODES = {
  glsl: shaders({
    vert: `layout(location = 0) out float p; layout(location = 2) noperspective out float l;
      layout(location = 3) flat out float f; layout(location = 5) flat out ivec2 i; void main() {}`,
    frag: `layout(location = 0) centroid in float p; layout(location = 2) noperspective in float l;
      layout(location = 3) flat in float f; layout(location = 5) flat in ivec2 i; void main() { discard; }`,
  }),
  wgsl: shaders({
    wgsl: `enable f16;
      struct Io { @builtin(position) at: vec4f, @location(0) @interpolate(perspective, centroid) p: f16,
        @location(2) @interpolate(linear) l: f32, @location(3) @interpolate(flat) f: f32, @location(5) @interpolate(flat) i: vec2i }
      @vertex fn vs() -> Io { return Io(); }
      @fragment fn fs(in: Io) { discard; }`,
  }),
  msl: shaders({
    metal: `struct Out { float4 at [[position]]; half p; half l; float f; short2 i; };
      struct In { half p [[centroid_perspective]]; half l [[center_no_perspective]]; float f [[flat]]; short2 i; };
      vertex Out vs() { return {}; }
      fragment void fs(In in [[stage_in]]) { discard_fragment(); }`,
  }),
};

describe.each(Object.entries(BACKENDS_OF))('%s', (language, backends) => {
  test('a swap is named component by component', async () => {
    const result = await probe(SWAP[language], backends);
    expect(result.verdict).toBe('faulty');
    for (const backend of backends) {
      expect(wires(result, 'fragment', backend)).toEqual([
        'b.x <- a.x perspective crossed',
        'b.y <- a.y perspective crossed',
        'a.x <- b.x perspective crossed',
        'a.y <- b.y perspective crossed',
      ]);
    }
  });

  test('the three interpolations are told apart', async () => {
    const result = await probe(MODES[language], backends);
    // lavapipe has no 16-bit stage IO, which Dawn makes up for and naga does not.
    const able = backends.filter((backend) => language !== 'wgsl' || backend !== 'vulkan');
    for (const backend of able) {
      expect(wires(result, 'fragment', backend)).toEqual([
        'p <- p perspective',
        'l <- l linear',
        'f <- f flat',
        'i.x <- i.x flat',
        'i.y <- i.y flat',
      ]);
    }
    expect(result.verdict).toBe('sound');
  });
});

test('attributes and colours are followed through components, gaps and narrow types', async () => {
  const inputs = shaders({
    vert: `layout(location = 1, component = 1) in vec2 uv; layout(location = 1, component = 3) in float fog;
      layout(location = 4) in uint id; layout(location = 6) in mat2 m; void main() {}`,
    frag: `layout(location = 0) out vec3 a; layout(location = 2) out ivec2 b; layout(location = 3) out float c[3];
      void main() { gl_FragDepth = 0.5; }`,
  });
  const result = await probe(inputs, EVERYWHERE);
  for (const backend of EVERYWHERE) {
    expect(wires(result, 'vertex', backend)).toEqual([
      ...['uv.x <- attribute1.y', 'uv.y <- attribute1.z', 'fog <- attribute1.w', 'id <- attribute4.x'],
      ...['m[0].x <- attribute6.x', 'm[0].y <- attribute6.y', 'm[1].x <- attribute7.x', 'm[1].y <- attribute7.y'],
    ]);
    expect(wires(result, 'color-target', backend)).toEqual([
      ...['target0.r <- a.x', 'target0.g <- a.y', 'target0.b <- a.z', 'target2.r <- b.x', 'target2.g <- b.y'],
      ...['target3.r <- c[0]', 'target4.r <- c[1]', 'target5.r <- c[2]'],
    ]);
  }
  expect(result.verdict).toBe('sound');
});

test('MSL attributes, and a sole colour of three components with no number', async () => {
  const inputs = shaders({
    metal: `struct In { half2 a [[attribute(3)]]; ushort b [[attribute(5)]]; };
      struct Color { half3 c; };
      vertex float4 vs(In in [[stage_in]], uint id [[vertex_id]], constant float& unused [[buffer(0)]]) { return 0; }
      fragment Color fs(float4 at [[position]], texture2d<float> image) { return {}; }`,
  });
  const result = await probe(inputs, ['metal']);
  expect(wires(result, 'vertex')).toEqual(['a.x <- attribute3.x', 'a.y <- attribute3.y', 'b <- attribute5.x']);
  expect(wires(result, 'color-target')).toEqual(['target0.r <- c.x', 'target0.g <- c.y', 'target0.b <- c.z']);
});

test("a colour's third component is seen in floats, and an integer's is named as not probed", async () => {
  const inputs = shaders({
    wgsl: `struct Out { @location(0) a: vec3f, @location(1) b: vec3u }
      @vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }
      @fragment fn fs() -> Out { return Out(); }`,
  });
  const result = await probe(inputs, EVERYWHERE);
  for (const backend of EVERYWHERE) {
    expect(wires(result, 'color-target', backend)).toEqual([
      ...['target0.r <- a.x', 'target0.g <- a.y', 'target0.b <- a.z', 'target1.r <- b.x', 'target1.g <- b.y'],
    ]);
  }
  expect(result.notes).toEqual(['`b.z` is not probed: no integer format has three channels']);
});

test('a component that the namesake lacks is crossed too', async () => {
  const inputs = shaders({
    vert: 'layout(location = 0) out vec2 grid; layout(location = 1) out vec3 glow; void main() {}',
    frag: 'layout(location = 1) in vec3 grid; void main() {}',
  });
  const { rows } = await probe(inputs, ['vulkan']);
  expect(rows.map(({ cells: [{ wire }] }) => `${wire.from} ${wire.fault} ${wire.namesake}`)).toEqual([
    'glow.x crossed grid.x',
    'glow.y crossed grid.y',
    'glow.z crossed grid',
  ]);
});

test('an input that names no interpolation is held to the default', async () => {
  const io = (way) => `layout(location = 0) ${way} float a; void main() {}`;
  const [measured] = (await probe(shaders({ vert: io('out'), frag: io('in') }), ['vulkan'])).runs[0].wires;
  const faults = ['perspective', 'flat', null].map((interpolation) =>
    cellOf({ backend: 'vulkan', translator: null }, { ...measured, interpolation }),
  );
  expect(faults.map(({ wire }) => wire.fault)).toEqual([null, 'misinterpolated', 'misinterpolated']);
});

test('built-ins that could cull the primitive are given harmless values', async () => {
  const inputs = shaders({
    vert: 'layout(location = 0) out float a; void main() { gl_ClipDistance[1] = -1.0; }',
    frag: 'layout(location = 0) in float a; layout(location = 0) out float c; void main() { gl_SampleMask[0] = 0; }',
  });
  const { verdict, runs } = await probe(inputs, ['vulkan', 'metal'], { compiler: 'spirv-cross' });
  const [vertex, fragment] = runs[1].shaders.map(({ content }) => content);
  expect(vertex).toMatch(/gl_ClipDistance\[1u?\] = 1\.0/);
  expect(vertex).not.toContain('gl_CullDistance');
  expect(fragment).toMatch(/gl_SampleMask = (int\()?1/);
  expect(verdict).toBe('sound');
});

test('both sources of a dual-source output, past a sample mask and names that the body needs', async () => {
  const inputs = shaders({
    wgsl: `enable dual_source_blending; override table: f32; @group(0) @binding(0) var<uniform> report: f32;
      struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f, @builtin(sample_mask) mask: u32 }
      @vertex fn vs(@location(2) f32: vec2f) -> @builtin(position) vec4f { return vec4(table * report); }
      @fragment fn fs(@builtin(front_facing) Out: bool) -> Out { return made(); }
      fn made() -> Out { return Out(); }`,
  });
  const result = await probe(inputs, ['dawn']);
  expect(wires(result, 'vertex')).toEqual(['f32.x <- attribute2.x', 'f32.y <- attribute2.y']);
  expect(wires(result, 'color-target')).toEqual([
    ...range(4).map((at) => `target0.${'rgba'[at]} <- a.${'xyzw'[at]}`),
    ...range(4).map((at) => `target0.src1.${'rgba'[at]} <- b.${'xyzw'[at]}`),
  ]);
});

test('a specialization constant decides how many elements are probed', async () => {
  const array = (way) =>
    `layout(constant_id = 3) const int N = 1; layout(location = 0) ${way} float a[N]; void main() {}`;
  const result = await probe(shaders({ vert: array('out'), frag: array('in') }), ['vulkan'], { constants: { N: 2 } });
  expect(wires(result, 'fragment')).toEqual(['a[0] <- a[0] perspective', 'a[1] <- a[1] perspective']);
});

describe('Vulkan', () => {
  const pair = (way, first, second, suffix = '') =>
    `layout(location = 0) ${way} float ${first}${suffix}; layout(location = 2) ${way} float ${second}${suffix};`;

  test.each([
    ['quads', 'triangles'],
    ['isolines', 'lines'],
    ['triangles, point_mode', 'points'],
  ])('five stages, with %s into %s', async (domain, primitive) => {
    const inputs = shaders({
      vert: `layout(location = 3) in ivec2 given; ${pair('out', 'a', 'b')} void main() {}`,
      tesc: `layout(vertices = 4) out; ${pair('in', 'a', 'b', '[]')} ${pair('out', 'c', 'd', '[]')}
        layout(location = 5) patch out int whole; void main() {}`,
      tese: `layout(${domain}) in; ${pair('in', 'd', 'c', '[]')} layout(location = 5) patch in int whole;
        ${pair('out', 'e', 'f')} void main() {}`,
      geom: `layout(${primitive}) in; layout(points, max_vertices = 1) out; ${pair('in', 'e', 'f', '[]')}
        ${pair('out', 'g', 'h')} void main() {}`,
      frag: 'layout(location = 0) in float g; layout(location = 2) noperspective in float h; void main() {}',
    });
    const result = await probe(inputs, ['vulkan', 'dawn']);
    expect(wires(result, 'vertex')).toEqual(['given.x <- attribute3.x', 'given.y <- attribute3.y']);
    expect(wires(result, 'tessellation-control')).toEqual(['a <- a', 'b <- b']);
    expect(wires(result, 'tessellation-evaluation')).toEqual(['d <- c crossed', 'c <- d crossed', 'whole <- whole']);
    expect(wires(result, 'geometry')).toEqual(['e <- e', 'f <- f']);
    expect(wires(result, 'fragment')).toEqual(['g <- g perspective', 'h <- h linear']);
    expect(result.runs[1]).toMatchObject({ status: 'skipped', message: expect.stringContaining('WebGPU has no') });
  });

  test('a geometry stage with adjacency, and no fragment stage', async () => {
    const inputs = shaders({
      vert: `${pair('out', 'a', 'b')} void main() {}`,
      geom: `layout(triangles_adjacency) in; layout(line_strip, max_vertices = 2) out; ${pair('in', 'a', 'b', '[]')} void main() {}`,
    });
    expect(wires(await probe(inputs, ['vulkan']), 'geometry')).toEqual(['a <- a', 'b <- b']);
  });

  test.each([
    ['triangles', ['a <- a perspective', 'b <- b linear', 'c <- c flat']],
    ['lines', ['a <- a perspective', 'b <- b linear', 'c <- c flat']],
    ['points', ['a <- a', 'b <- b', 'c <- c']],
  ])('a mesh of %s', async (topology, expected) => {
    const extension = '#extension GL_EXT_mesh_shader : require\n';
    const inputs = shaders({
      task: `${extension} void main() { EmitMeshTasksEXT(0, 0, 0); }`,
      mesh: `${extension} layout(local_size_x = 4) in; layout(${topology}, max_vertices = 9, max_primitives = 3) out;
        ${pair('out', 'a', 'b', '[]')} layout(location = 4) perprimitiveEXT out float c[]; void main() {}`,
      frag: `${extension} layout(location = 0) in float a; layout(location = 2) noperspective in float b;
        layout(location = 4) perprimitiveEXT in float c; void main() {}`,
    });
    const result = await probe(inputs, ['vulkan', 'metal']);
    for (const backend of ['vulkan', 'metal']) expect(wires(result, 'fragment', backend)).toEqual(expected);
    expect(result.verdict).toBe('sound');
  });

  test.each([
    ['triangle', ['b <- a perspective crossed', 'a <- b perspective crossed', 'c <- c flat']],
    ['point', ['b <- a crossed', 'a <- b crossed', 'c <- c']],
  ])('an MSL mesh with the topology %s, and its payload', async (topology, expected) => {
    const metal = `struct Sent { uint x, y; }; struct Taken { uint y, x; };
      struct V { float4 at [[position]]; float size [[point_size]]; float a [[user(locn0)]]; float b [[user(locn1)]]; };
      struct P { float c; }; struct In { float b [[user(locn0)]]; float a [[user(locn1)]]; float c; };
      [[object]] void os(object_data Sent* p [[payload]]) {}
      [[mesh]] void ms(mesh<V, P, 9, 3, topology::${topology}>, const object_data Taken& p [[payload]]) {}
      fragment float4 fs(In in [[stage_in]]) { return 0; }`;
    const result = await probe(shaders({ metal }), ['metal']);
    expect(wires(result, 'mesh')).toEqual(['y <- x crossed', 'x <- y crossed']);
    expect(wires(result, 'fragment')).toEqual(expected);
  });

  describe("a task stage's payload", () => {
    const stages = (written, read) => {
      const head = (members) =>
        `#extension GL_EXT_mesh_shader : require\nstruct P { ${members} }; taskPayloadSharedEXT P p;`;
      return shaders({
        task: `${head(written)} void main() { EmitMeshTasksEXT(0, 0, 0); }`,
        mesh: `${head(read)} layout(triangles, max_vertices = 3, max_primitives = 1) out;
          void main() { gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = p.a > 0; }`,
      });
    };

    test('is followed member by member', async () => {
      const result = await probe(stages('uint a; uint b; vec2 c;', 'uint b; uint a; vec2 c;'), ['vulkan']);
      expect(wires(result, 'mesh')).toEqual([
        'p.b <- p.a crossed',
        'p.a <- p.b crossed',
        'p.c.x <- p.c.x',
        'p.c.y <- p.c.y',
      ]);
    });

    test('is left out by name if it is too large', async () => {
      const { notes, verdict } = await probe(stages('uint a; uint b[4000];', 'uint a; uint b[4000];'), ['vulkan']);
      expect([verdict, notes]).toEqual(['sound', ['the payload is not probed: it has more than 1024 components']]);
    });
  });

  test('a dead wire is measured behind the refusal of the validation layer', async () => {
    const inputs = shaders({
      vert: 'layout(location = 0) out vec2 a; void main() {}',
      frag: 'layout(location = 0) in vec2 a; layout(location = 3) in float lost; void main() {}',
    });
    const result = await probe(inputs, ['vulkan']);
    expect(wires(result, 'fragment')).toEqual([
      'a.x <- a.x perspective',
      'a.y <- a.y perspective',
      'lost <- null dead',
    ]);
    expect(result.runs[0]).toMatchObject({ status: 'refused', message: expect.stringContaining('VUID') });
    expect(result.diagnostics).toMatchObject([{ code: 'missing-output' }]);
  });
});

describe("Metal's tessellation buffers", () => {
  const kernels = (written, read) =>
    shaders({
      'vertex.metal': `struct R { ${written} }; kernel void main0(device R* spvOut [[buffer(28)]]) {}`,
      'control.metal': `struct R { ${read} }; kernel void main0(device R* spvIn [[buffer(22)]]) {}`,
    });
  const wireOf = ({ rows }, name) => rows.find(({ input }) => input === name).cells[0].wire;

  test('a narrower member shifts the rest, and the bytes that were read are named', async () => {
    const result = await probe(
      kernels(
        'float2 near; float4 far; float3 normal; float weight;',
        'float2 near; float2 far; float3 normal; float weight;',
      ),
      ['metal'],
    );
    expect(wireOf(result, 'near.y')).toMatchObject({ from: 'near.y', fault: null, bytesRead: [4, 7] });
    expect(wireOf(result, 'far.x')).toMatchObject({
      from: null,
      fault: 'dead',
      bytesRead: [8, 11],
      bytesWritten: [16, 19],
    });
    expect(wireOf(result, 'normal.y')).toMatchObject({
      from: 'far.y',
      fault: 'crossed',
      bytesRead: [20, 23],
      bytesWritten: [36, 39],
    });
    expect(wireOf(result, '[1].near.x')).toMatchObject({ from: 'weight', bytesRead: [48, 51], bytesWritten: [64, 67] });
  });

  test('a stride alone is a fault, even with no names to go by', async () => {
    const result = await probe(kernels('half a; half b;', 'half c;'), ['metal']);
    expect(wires(result, 'tessellation-control')).toEqual(['c <- a', '[1].c <- b crossed', '[2].c <- [1].a crossed']);
  });

  test('a narrower vector that keeps the layout is sound', async () => {
    const result = await probe(kernels('int4 a; packed_half3 b; float2x2 m;', 'int3 a; packed_half3 b; float2x2 m;'), [
      'metal',
    ]);
    expect([result.verdict, result.rows.length]).toEqual(['sound', 10]);
  });

  test.each(['kernel', 'vertex'])(
    'the attributes and records of a vertex stage that is a %s function',
    async (kind) => {
      const inputs = shaders({
        metal: `struct In { float2 uv [[attribute(2)]]; uint id [[attribute(5)]]; }; struct R { float a; float b; };
        ${kind} void first(In in [[stage_in]], device R* spvOut [[buffer(28)]]) {}
        kernel void control(device R* spvIn [[buffer(22)]]) {}`,
      });
      const result = await probe(inputs, ['metal']);
      expect(wires(result, 'vertex')).toEqual(['uv.x <- attribute2.x', 'uv.y <- attribute2.y', 'id <- attribute5.x']);
      expect(wires(result, 'tessellation-control')).toEqual(['a <- a', 'b <- b']);
      expect([result.verdict, result.notes]).toEqual(['sound', []]);
    },
  );

  const evaluation = (parameters, written = 'P') =>
    shaders({
      metal: `struct P { float a [[attribute(0)]]; }; struct Q { float b; }; struct Patch { patch_control_point<P> points; };
        kernel void control(device ${written}* spvOut [[buffer(28)]], device half* factors [[buffer(26)]]) {}
        [[patch(quad, 4)]] vertex float4 evaluation(${parameters}) { return 0; }`,
    });

  test('a buffer that nothing writes is dead', async () => {
    const inputs = evaluation('const device P* spvIn [[buffer(22)]], const device Q* spvPatchIn [[buffer(20)]]');
    expect(wires(await probe(inputs, ['metal']), 'tessellation-evaluation')).toEqual(['a <- a', 'b <- null dead']);
  });

  test.each([
    ['Patch in [[stage_in]]', 'P', 'the `stage_in`'],
    ['const device float* spvIn [[buffer(22)]]', 'P', 'buffer 22'],
    ['const device P* spvIn [[buffer(22)]]', 'float', 'buffer 22'],
  ])('a boundary that cannot be measured is not called sound: %s from %s', async (parameters, written, what) => {
    const { verdict, notes } = await probe(evaluation(parameters, written), ['metal']);
    expect([verdict, notes]).toEqual([
      'unmeasured',
      [expect.stringContaining(`${what} of the tessellation-evaluation`)],
    ]);
  });

  test('an evaluation function is probed on both sides, with its patch buffer', async () => {
    const inputs = shaders({
      metal: `struct Point { float a; }; struct Written { int2 b; float c; }; struct Read { int b; float c; };
        struct Out { float4 at [[position]]; float d [[user(d)]]; }; struct In { float d [[user(d), flat]]; };
        kernel void control(device Point* spvOut [[buffer(28)]], device Written* spvPatchOut [[buffer(27)]]) {}
        [[patch(quad, 4)]] vertex Out evaluation(uint patch [[patch_id]], const device Point* spvIn [[buffer(22)]],
          const device Read* spvPatchIn [[buffer(20)]]) { return {}; }
        fragment float4 shade(In in [[stage_in]]) { return 0; }`,
    });
    const result = await probe(inputs, ['metal']);
    expect(wires(result, 'tessellation-evaluation').slice(0, 4)).toEqual([
      'a <- a',
      'b <- b.x',
      '[1].b <- null dead',
      '[2].b <- [1].b.x crossed',
    ]);
    expect(wires(result, 'fragment')).toEqual(['d <- d flat']);
  });
});

test.each([
  [{ vert: 'void main() {}' }, 'these files have only vertex'],
  [{ comp: 'void main() {}' }, 'these files have no graphics stage'],
  [{ vert: 'void main() {}', tese: 'layout(quads) in; void main() {}' }, 'cannot follow the vertex stage'],
])('what is no pipeline is refused: %#', async (sources, message) => {
  await expect(probeOf(shaders(sources))).rejects.toThrow(message);
});

test('a flat value names its vertex, and the last is a skip where the API has no such choice', async () => {
  const verticesOf = ({ rows }) => rows.flatMap(({ cells }) => cells.flatMap(({ wire }) => wire.provokingVertex ?? []));
  expect(new Set(verticesOf(await probe(MODES.glsl, EVERYWHERE)))).toEqual(new Set([0]));
  const last = await probe(MODES.glsl, EVERYWHERE, { provokingVertex: 'last' });
  expect(new Set(verticesOf(last))).toEqual(new Set([2]));
  expect(last.runs.map(({ status, message }) => [status, message])).toEqual([
    ['measured', null],
    ['skipped', 'WebGPU has no way to take flat values from the last vertex'],
    ['skipped', 'Metal has no way to take flat values from the last vertex'],
  ]);
});
