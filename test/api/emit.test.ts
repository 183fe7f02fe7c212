// What --emit writes is drawn as it is, in its own language, and must give the picture of its source.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { createCompilers } from '../../src/compilers/create.js';
import { stageOf } from '../../src/compilers/language.js';
import { check, legalize, reflect } from '../../src/index.js';
import { program, folderWith as programsWith, putOnPath } from '../compilers/support.js';
import { folderWith, glsl } from '../support/pipelines.js';
import { BACKENDS_HERE } from '../support/platform.js';

const SOURCES = {
  // Each covers the top left pixel of four, with the ramp's values 4 and 8 and two varyings.
  GLSL: {
    'a.vert': `#version 450
      struct S { float a; ivec3 b; };
      layout(location = 2) flat out S s;
      void main() { s = S(30, ivec3(1, 40, 3)); gl_Position = vec4(-(gl_VertexIndex & 1) * 2, -(gl_VertexIndex & 2), 0, 1); }`,
    'a.frag': `#version 450
      struct S { float a; ivec2 b; };
      layout(location = 2) flat in S s;
      layout(binding = 0, std140) uniform Ramp { float values[3]; };
      layout(location = 0) out vec4 pixel;
      void main() { pixel = vec4(values[1], values[2], s.a, s.b.y) / 255; }`,
  },
  HLSL: {
    'a.hlsl': `struct V { float4 p : SV_Position; float2 list[2] : LIST; };
      cbuffer Ramp : register(b0) { float values[3]; };
      float twice(float x) { return 2 * x; }
      [shader("vertex")] V vs(uint i : SV_VertexID) {
        V v; v.p = float4(-twice(i & 1), i & 2, 0, 1); v.list[0] = float2(1, 15); v.list[1] = float2(40, 2); return v;
      }
      [shader("pixel")] float4 fs(V v) : SV_Target { return float4(values[1], values[2], twice(v.list[0].y), v.list[1].x) / 255; }`,
  },
  WGSL: {
    'a.wgsl': `struct S { a: f32, b: i32 }
      struct V { @builtin(position) p: vec4f, s: S }
      @group(0) @binding(0) var<uniform> values: array<vec4f, 3>;
      override a = 30.0;
      @vertex fn vs(@builtin(vertex_index) i: u32) -> V { return V(vec4f(-f32(i & 1) * 2, f32(i & 2), 0, 1), S(a, 40)); }
      @fragment fn fs(v: V) -> @location(0) vec4f { return vec4f(values[1].x, values[2].x, v.s.a, f32(v.s.b)) / 255; }`,
  },
};

const EMITTED = Object.entries({ wgsl: 'dawn', spirv: 'vulkan', glsl: 'vulkan', msl: 'metal' });

test.each(EMITTED.filter(([, backend]) => BACKENDS_HERE.includes(backend)))(
  '--emit %s draws on %s',
  (language, backend) => {
    const { interstage, write, path } = folderWith();
    for (const [name, files] of Object.entries(SOURCES)) {
      for (const [file, text] of Object.entries(files)) write(join(name, file), text);
      const inputs = Object.keys(files).map((file) => join(name, file));
      const target = name === 'WGSL' ? 'webgpu' : 'vulkan';
      expect(
        interstage('legalize', ...inputs, '--target', target, '--emit', language, '--out-dir', `${name}/out`),
      ).toMatchObject({ status: 0 });
      const shaders = readdirSync(join(path, name, 'out')).map((file) => `${name}/out/${file}`);
      const clipY = name === 'HLSL' && language === 'spirv' ? 'up' : undefined;
      const scene = {
        buffers: { ramp: { type: 'f32', data: [...Array(12).keys()] } },
        images: { color: { format: 'rgba8unorm', size: [2, 2] } },
        steps: [
          { draw: { shaders, targets: ['color'], vertices: 3, clipY, bind: [{ binding: 0, buffer: 'ramp' }] } },
          { expect: { image: 'color', color: [4, 8, 30, 40], rect: [0, 0, 1, 1] } },
          { expect: { image: 'color', color: [0, 0, 0, 0], rect: [0, 1, 2, 1] } },
        ],
      };
      write(`${name}.scene.yaml`, JSON.stringify(scene));
    }
    const { results } = JSON.parse(interstage('run', '.', '--backend', backend, '--reporter', 'json').stdout);
    expect(results.map(({ status, message }) => `${status} ${message ?? ''}`.trim())).toEqual(['pass', 'pass', 'pass']);
  },
);

test('WGSL keeps its bindings, and says where the sampler of a combined image went', async () => {
  const shader = glsl(
    'frag',
    'layout(set = 1, binding = 5) uniform sampler2D map; @0 out vec4 pixel;',
    'pixel = texture(map, vec2(0));',
  );
  const { files, changes } = await legalize([shader], { target: 'webgpu', emit: 'wgsl' });
  expect(Buffer.from(files[0].content).toString()).toMatch(/@group\(1\) @binding\(5\)\s+var \w+: texture_2d/);
  expect(changes.map(({ description }) => description)).toEqual([
    'the sampler of `map` (set 1, binding 5): now at group 0, binding 0',
  ]);
});

test("tessellation is emitted in MoltenVK's form, with its records lined up", async () => {
  const files = ['vert', 'tesc', 'tese'].map((stage) => packagePath(`scenes/vulkan/patch.${stage}`));
  const emitted = await legalize(files, { target: 'metal', emit: 'msl' });
  const shaders = emitted.files.map(({ name, content }) => ({ file: name, content }));
  expect(shaders.map(({ content }) => /\b(kernel|vertex) \w+ main0/.exec(Buffer.from(content).toString())[1])).toEqual([
    'kernel',
    'kernel',
    'vertex',
  ]);
  expect(await check(shaders, { target: 'metal', strict: true })).toEqual({ ok: true, diagnostics: [] });
});

test('emitted records follow the locations, whatever the varyings are called and whichever are used', async () => {
  const shaders = [
    glsl(
      'vert',
      '@0 out vec2 idle; @1 out vec4 a; @2 out vec4 b;',
      'idle = vec2(0); a = vec4(1); b = vec4(2); gl_Position = a;',
    ),
    glsl(
      'tesc',
      'layout(vertices = 3) out; @0 in vec2 idle[]; @1 in vec4 b[]; @2 in vec4 a[]; @0 patch out ivec4 p; @1 patch out float q;',
      'p = ivec4(b[0]); q = a[0].x;',
    ),
    glsl('tese', 'layout(triangles) in; @1 patch in float r;', 'gl_Position = vec4(r);'),
  ];
  const { files } = await legalize(shaders, { target: 'metal', emit: 'msl' });
  const { boundaries } = await reflect(files.map(({ name, content }) => ({ file: name, content })));
  const read = boundaries.flatMap(({ rows }) => rows).filter(({ input }) => input && !/\.m_\d+$/.test(input.path));
  expect(read.map(({ output, input }) => [input.path, output.offset, input.offset])).toEqual([
    ['spvIn.vertex1x_a', 16, 16],
    ['spvIn.vertex2x_b', 32, 32],
    ['spvPatchIn.patch1x_q', 16, 16],
  ]);
});

const READABLE = ['vertex', 'tessellation-control', 'tessellation-evaluation', 'fragment', 'compute'];

test('the MSL that SPIRV-Cross writes for the shaders of the scenes is read', async () => {
  const compilers = createCompilers({ cache: true });
  const names = readdirSync(packagePath('scenes'), { recursive: true }).filter(
    (name) => READABLE.includes(stageOf(name)) || /\.hlsl$/.test(name),
  );
  let read = 0;
  for (const name of names) {
    const file = packagePath('scenes', name);
    for (const { code, entry } of await compilers.compile({
      file,
      // In HLSL, VALUE is also a semantic.
      defines: { FACTOR: '1', TYPE: 'vec4', ...(!name.endsWith('.hlsl') && { VALUE: '1' }) },
    })) {
      const options = {
        to: 'msl',
        entryPoint: entry?.name ?? 'main',
        stage: entry?.stage ?? stageOf(name),
        flags: ['--msl-version', '20400'],
      };
      const content = await compilers.spirvCross(code, options, file);
      const { diagnostics } = await check([{ file: `${name}.metal`, content }], { target: 'metal' });
      expect(diagnostics.filter(({ code }) => ['syntax', 'no-entry-point'].includes(code))).toEqual([]);
      read++;
    }
  }
  expect(read).toBeGreaterThan(25);
});

const MESHING = ['task', 'mesh', 'frag'].map((stage) => packagePath(`scenes/vulkan/stairs.${stage}`));

test('task and mesh stages are emitted as MSL that links, the same way up', async () => {
  const { files } = await legalize(MESHING, { target: 'metal', emit: 'msl' });
  const texts = files.map(({ content }) => Buffer.from(content).toString());
  expect(texts).toEqual([
    expect.stringContaining('[[object]]'),
    expect.stringMatching(/\[\[mesh\]\].*gl_Position\.y = -/s),
    expect.stringContaining('fragment '),
  ]);
  const sources = files.map(({ name }, index) => ({ file: name, content: texts[index] }));
  expect(await check(sources, { target: 'metal' })).toMatchObject({ ok: true, diagnostics: [] });
});

test('a SPIRV-Cross that is too old for a mesh stage is named by the version that it states', async () => {
  // All that 1.3.239 writes for a task stage, less the body.
  const old = `if (args[0] === '--revision') console.log('vulkan-sdk-1.2.345');
    else fs.writeFileSync('output', '#include <metal_stdlib>\\nusing namespace metal;\\nunknown void main0() {}');`;
  putOnPath(programsWith(program('spirv-cross', old))('bin'));
  const { ok, diagnostics } = await legalize(MESHING, { target: 'metal', emit: 'msl' });
  expect([ok, diagnostics[0].message]).toEqual([false, expect.stringContaining('1.2.345 writes no MSL for a task')]);
});
