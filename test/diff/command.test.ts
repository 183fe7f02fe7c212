// `interstage diff` as its users call it.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diff } from '../../src/index.js';
import { cli, folderWith } from '../harness/support.js';

const MUTATE = resolve('test/diff/mutate.cjs');
const faulty = (...command) => ({ command: [process.execPath, ...command], from: 'spirv', to: 'spirv' });
const CONFIGURATION = JSON.stringify({
  compilers: {
    sound: faulty(MUTATE, '{input}', '{output}', '0'),
    // It turns each subtraction and each division of floats into something else.
    wrong: faulty(MUTATE, '{input}', '{output}', '131,136'),
    crashing: faulty('-e', 'process.abort()', '{input}', '{output}'),
    lacking: faulty('-e', 'console.error("tessellation is not supported"); process.exit(1)', '{input}', '{output}'),
  },
});

const kernel = (expression) => `#version 450
layout(binding = 0) buffer B { float a; float b; float c; };
void main() { c = ${expression}; }
`;

const ATTACHED = `#version 450
layout(input_attachment_index = 0, binding = 0) uniform subpassInput i; layout(location = 0) out vec4 c;
void main() { c = subpassLoad(i); }`;

const project = () =>
  folderWith({
    'interstage.config.json': CONFIGURATION,
    'shaders/less.comp': kernel('sin(a) - b'),
    'shaders/läss again.COMP': `\ufeff${kernel('sqrt(abs(a - b)) * b').replaceAll('\n', '\r\n')}`,
    'shaders/over.comp': kernel('cos(a) / b'),
    'shaders/plus.comp': kernel('a + b'),
  });

async function diffIn(folder, ...args) {
  const { code, stdout, stderr } = await cli(['diff', ...args, '--json'], folder());
  const json = stdout ? JSON.parse(stdout) : {};
  const verdicts = Object.fromEntries(
    (json.pipelines ?? []).map(({ name, verdict }) => [name.slice('shaders/'.length), verdict]),
  );
  return { code, stderr, verdicts, ...json };
}

test('a finding for each cause, whose scene fails through that compiler alone', async () => {
  const folder = project();
  const { code, verdicts, findings } = await diffIn(
    folder,
    'shaders',
    '--compiler',
    'wrong',
    '--shrink-time',
    '1s',
    '--keep',
    'kept',
    '--reporter',
    'junit',
    '--reporter',
    'html',
  );
  expect(code).toBe(1);
  expect(verdicts).toEqual({ less: 'different', 'läss again': 'different', over: 'different', plus: 'same' });
  expect(findings.map(({ kind, pipelines }) => [kind, pipelines.length])).toEqual([
    ['wrong-value', 2],
    ['wrong-value', 1],
  ]);
  expect(readFileSync(folder('interstage-results/junit.xml'), 'utf8').match(/<failure/g)).toHaveLength(3);

  expect(readFileSync(folder('interstage-results/report.html'), 'utf8')).toContain('OpFDiv');

  const own = folder(dirname(findings[1].scene));
  expect(readFileSync(join(own, 'input/compute/input.spvasm'), 'utf8')).toMatch(/OpFDiv/);
  expect(existsSync(join(own, 'compile.sh'))).toBe(true);
  const scenes = findings.map(({ scene }) => scene);
  expect((await cli(['run', ...scenes, '--backend', 'vulkan'], folder())).stdout).toMatch(/2 failed/);
  expect(
    (await cli(['run', ...scenes, 'kept', '--backend', 'vulkan', '--compiler', 'sound'], folder())).stdout,
  ).toMatch(/3 passed/);
});

test('a kept scene catches a compiler that breaks later', async () => {
  const folder = project();
  const { code, kept } = await diffIn(folder, 'shaders/over.comp', '--backend', 'dawn', '--keep', 'kept');
  expect([code, kept.length]).toEqual([0, 1]);
  expect((await cli(['run', 'kept', '--backend', 'vulkan', '--compiler', 'wrong'], folder())).stdout).toMatch(
    /1 failed/,
  );
});

test('a crash is a difference, and a lack is not', async () => {
  const { code, pipelines, findings } = await diffIn(
    project(),
    'shaders/plus.comp',
    '--compiler',
    'crashing,lacking',
    '--shrink-time',
    '0',
  );
  expect(code).toBe(1);
  expect(pipelines).toMatchObject([
    { compiler: 'crashing', backend: 'vulkan', verdict: 'different' },
    { compiler: 'lacking', verdict: 'unsupported', reason: expect.stringContaining('tessellation is not supported') },
  ]);
  expect(findings).toMatchObject([{ kind: 'crash' }]);
});

test('a crash counts on a stage that cannot be run, and its scene fails', async () => {
  const folder = folderWith({ 'interstage.config.json': CONFIGURATION, 'shaders/attached.frag': ATTACHED });
  const { pipelines, findings } = await diffIn(
    folder,
    'shaders',
    '--compiler',
    'crashing,sound',
    '--shrink-time',
    '1s',
  );
  expect(pipelines.map(({ verdict }) => verdict)).toEqual(['different', 'unsupported']);
  expect((await cli(['run', findings[0].scene, '--backend', 'vulkan'], folder())).stdout).toMatch(/1 failed/);
});

test('no scene is kept for constants with which nothing is written', async () => {
  const folder = folderWith({
    'interstage.config.json': CONFIGURATION,
    'shaders/idle.comp': `#version 450
layout(constant_id = 0) const bool on = false; layout(binding = 0) writeonly buffer B { float c; };
void main() { if (on) c = 0.5; }`,
  });
  const { kept } = await diffIn(folder, 'shaders', '--compiler', 'sound', '--keep', 'kept');
  expect(kept).toEqual([expect.stringContaining('constants-1')]);
});

test('a device is not compared with itself', async () => {
  const [{ device }] = (await diffIn(project(), 'shaders/plus.comp', '--compiler', 'sound')).pipelines;
  const { code, stderr } = await diffIn(project(), 'shaders', '--device', device.name, '--against-device', device.name);
  expect([code, stderr]).toEqual([2, expect.stringContaining('compared with itself')]);
});

test('--against takes the reference from a compiler', async () => {
  const { verdicts } = await diffIn(
    project(),
    'shaders',
    '--compiler',
    'sound',
    '--against',
    'wrong',
    '--shrink-time',
    '0',
  );
  expect(verdicts).toMatchObject({ over: 'different', plus: 'same' });
});

test('shards divide the pipelines, and a baseline lets only changes fail', async () => {
  const folder = project();
  const flags = ['shaders', '--shrink-time', '0', '--baseline', 'known.json', '--compiler', 'wrong'];
  const names = [];
  for (const shard of ['1/2', '2/2'])
    names.push(...Object.keys((await diffIn(folder, ...flags, '--shard', shard, '--update-baseline')).verdicts));
  expect(names.sort()).toEqual(['less', 'läss again', 'over', 'plus']);
  expect((await diffIn(folder, ...flags)).code).toBe(0);
  expect((await diffIn(folder, 'shaders/over.comp', '--shrink-time', '0', '--compiler', 'wrong')).code).toBe(1);
});

describe('what cannot be compared', () => {
  test('is named, and an unreadable file is exit 2', async () => {
    const folder = folderWith({
      'shaders/broken.comp': 'void main( {',
      'shaders/attached.frag': ATTACHED,
    });
    const { code, pipelines, stderr } = await diffIn(folder, 'shaders', '--backend', 'dawn');
    expect(code).toBe(2);
    expect(pipelines.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('input attachment `i`'),
      expect.stringContaining('broken.comp'),
    ]);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  test('is never passed over in silence', async () => {
    const { code, stderr, verdicts } = await diffIn(
      project(),
      'shaders/plus.comp',
      '--backend',
      'vulkan',
      '--fail-on-skip',
    );
    expect([code, verdicts.plus]).toEqual([1, 'unsupported']);
    expect(stderr).toContain('nothing was tested');
  });
});

test('the API takes WGSL in memory', async () => {
  const content = `struct S { a: vec3f, n: i32, o: array<vec2f> }
@group(1) @binding(2) var<storage, read_write> s: S;
override scale: f32;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { if (id.y + id.z == 0) { s.o[id.x] = s.a.xy * scale + f32(s.n); } }`;
  const { ok, pipelines } = await diff([{ file: 'a.wgsl', content }], { backends: ['vulkan'], seed: 5 });
  expect(ok).toBe(true);
  expect(pipelines).toMatchObject([
    { compiler: 'interstage', backend: 'vulkan', verdict: 'same', stages: [{ stage: 'compute' }] },
  ]);
});

test('another device is not accused for the pixels of a line', async () => {
  const content = `#version 450
#extension GL_EXT_mesh_shader : require
layout(lines, max_vertices = 2, max_primitives = 1) out;
void main() {
  SetMeshOutputsEXT(2, 1);
  gl_MeshVerticesEXT[0].gl_Position = vec4(0.9, -0.9, 0.5, 1);
  gl_MeshVerticesEXT[1].gl_Position = vec4(-0.8, 0.7, 0.5, 1);
  gl_PrimitiveLineIndicesEXT[0] = uvec2(0, 1);
}`;
  const { pipelines } = await diff([{ file: 'a.mesh', content }], { backends: ['metal'] });
  expect(pipelines).toMatchObject([{ verdict: 'inconclusive', reason: expect.stringContaining('lines differ') }]);
});

test('nor for the diagonal of a quad that cannot be cut round its centre', async () => {
  const content = `#version 450
layout(quads, fractional_odd_spacing) in;
layout(location = 0) out float b;
void main() { gl_Position = vec4(gl_TessCoord.xy * 1.75 - 0.85, 0.5, 1); b = 1 + gl_TessCoord.x * gl_TessCoord.y; }`;
  const { pipelines } = await diff([{ file: 'a.tese', content }], { backends: ['metal'] });
  expect(pipelines).toMatchObject([{ verdict: 'inconclusive', reason: expect.stringContaining('patches differ') }]);
});

test('no compiler is blamed for a stage that the API lacks', async () => {
  const content =
    '#version 450\nlayout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }';
  const { pipelines } = await diff([{ file: 'a.geom', content }], { backends: ['metal'], compiler: 'spirv-cross' });
  expect(pipelines).toMatchObject([
    { verdict: 'unsupported', reason: expect.stringContaining('Metal has no geometry stage') },
  ]);
});
