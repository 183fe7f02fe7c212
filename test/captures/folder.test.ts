import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stemOf } from '../../src/captures/folder.js';
import { createCompilers } from '../../src/compilers/create.js';
import { contentOf } from '../../src/compilers/words.js';
import { folderWith } from '../support/pipelines.js';
import { COMPUTE, FRAGMENT, fixture, VERTEX, verdictsOf, WIDE_FRAGMENT } from './support.js';

async function spv(file, content) {
  const [{ code }] = await createCompilers({ cache: true }).compile({ file, content });
  return contentOf(code);
}

function checked(files, ...flags) {
  const { stdout, stderr, status } = folderWith(files).interstage(
    'check',
    '.',
    '--target',
    'vulkan',
    '--json',
    ...flags,
  );
  return { ...(stdout && JSON.parse(stdout)), stderr, status };
}

const wgslVertex = (name) => `@vertex fn ${name}() -> @builtin(position) vec4f { return vec4f(); }\n`;
const wgslFragment = (name) => `@fragment fn ${name}(@location(3) fog: f32) {}\n`;

test.each([
  ['a/b.vert', 'a/b'],
  ['a/b.FRAG.SPV', 'a/b'],
  ['a.v2/b.v2.tesc.spv', 'a.v2/b.v2'],
  ['b.ps.hlsl', 'b'],
  ['b_vs.spv', 'b'],
  ['b_vs.vert', 'b'],
  ['a/frag.spv', 'a'],
  ['vert.spv', '.'],
  ['skinned_mesh.wgsl', 'skinned_mesh'],
  ['b.rgen.spv', 'b'],
  ['SkyVS.hlsl', 'Sky'],
  ['skyFrag.spv', 'sky'],
  ['litPerVertex.frag', 'litPerVertex'],
  ['FPS.hlsl', 'FPS'],
])('the stem of %s is %s', (file, stem) => expect(stemOf(file)).toBe(stem));

describe('a folder', () => {
  test('has a pipeline for each stem, in subfolders too, and one for each compute shader and lone stage', () => {
    const result = checked({
      ...{ 'lit.vert': VERTEX, 'lit.frag': FRAGMENT, 'lit.comp': COMPUTE, 'lone.frag': FRAGMENT, 'sum.comp': COMPUTE },
      ...{ 'sub földer/lit.VERT': VERTEX, 'sub földer/lit.frag': WIDE_FRAGMENT, 'notes.txt': 'no shader' },
    });
    expect(verdictsOf(result)).toEqual({
      lit: 'ok',
      'lit.comp': 'ok',
      lone: 'ok',
      sum: 'ok',
      'sub földer/lit': 'error',
    });
    expect(result.pipelines[0].files).toEqual(['lit.vert', 'lit.frag']);
    expect(result.diagnostics).toMatchObject([{ code: 'wider-input', pipeline: 'sub földer/lit' }]);
    expect(result.status).toBe(1);
  });

  test('admits that a pairing is a guess, in a fault that depends on it', () => {
    const crowded = VERTEX.replace('void main', 'layout(location = 40) in vec4 far; void main');
    const { diagnostics } = checked({ 'a.vert': crowded, 'a.frag': WIDE_FRAGMENT });
    const guessed = diagnostics.map(({ code, cause }) => [code, /a guess/.test(cause)]);
    expect(Object.fromEntries(guessed)).toEqual({ 'wider-input': true, 'limit-exceeded': false });
  });

  test('takes a .spv for the source beside it', async () => {
    const [vertex, fragment] = [await spv('a.vert', VERTEX), await spv('a.frag', FRAGMENT)];
    const { pipelines, status } = checked({
      ...{ 'a.vert': 'broken', 'a.vert.spv': vertex, 'a.frag': FRAGMENT },
      ...{ 'b.slang': 'broken', 'b.vert.spv': vertex, 'b.frag.hlsl': 'broken', 'b.frag.spv': fragment },
    });
    expect(pipelines.map(({ files }) => files)).toEqual([
      ['a.vert.spv', 'a.frag'],
      ['b.vert.spv', 'b.frag.spv'],
    ]);
    expect(status).toBe(0);
  });

  test("pairs a file's entry points only where there is no choice", () => {
    const many = wgslVertex('vs') + wgslFragment('near') + wgslFragment('far');
    const result = checked({ 'many.wgsl': many, 'two.wgsl': wgslVertex('vs') + wgslFragment('fs') });
    expect(verdictsOf(result)).toEqual({
      'many.wgsl:vs': 'ok',
      'many.wgsl:near': 'ok',
      'many.wgsl:far': 'ok',
      two: 'error',
    });
  });

  test('keeps the languages of one stem apart where each has the same stage', () => {
    const { pipelines } = checked({ 'a.vert': VERTEX, 'a.frag': FRAGMENT, 'a.wgsl': wgslVertex('vs') });
    expect(pipelines.map(({ files }) => files)).toEqual([['a.vert', 'a.frag'], ['a.wgsl']]);
  });

  test('does not know ray-tracing stages, and names files that have no entry point', () => {
    const files = {
      'a.vert': VERTEX,
      'a.rgen': 'void main() {}',
      'hit.rchit.spv': '',
      'common.glsl': 'const int N = 1;',
    };
    const result = checked(files);
    expect(verdictsOf(result)).toEqual({ a: 'ok', 'a.rgen': 'unknown', hit: 'unknown' });
    expect(result).toMatchObject({ status: 0, notes: [expect.stringContaining('common.glsl')] });
    expect(checked(files, '--fail-on-unknown').status).toBe(2);
    expect(checked({ 'a.rgen': '' })).toMatchObject({ status: 2, gaps: ['no pipeline could be judged'] });
  });

  test('loses only the pipeline that cannot be read, and does not pass', () => {
    const result = checked({
      'a.vert': VERTEX,
      'a.frag.spv': 'junk',
      'a.comp': COMPUTE,
      'b.vert': VERTEX,
      'b.comp': 'junk',
    });
    expect(verdictsOf(result)).toEqual({ a: 'unknown', 'a.comp': 'ok', 'b.vert': 'ok', 'b.comp': 'unknown' });
    expect(result.diagnostics.map(({ code }) => code)).toEqual(['malformed-module', 'compile-failed']);
    expect(result.status).toBe(2);
  });

  test('gives macros and constants to every shader, and refuses a constant that none has', () => {
    const sized = (name) => readFileSync(fixture('fossilize', 'source', name), 'utf8');
    const files = {
      'a.vert': sized('sized.vert'),
      'a.frag': sized('sized.frag').replace('= 2', '= MORE'),
      'b.vert': VERTEX,
    };
    expect(checked(files, '-D', 'MORE=4').status).toBe(1);
    expect(checked(files, '-D', 'MORE=4', '--constant', 'COUNT=3').status).toBe(0);
    expect(checked(files, '-D', 'MORE=4', '--constant', 'CONT=3')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('CONT'),
    });
  });

  test('with no pipeline is an error', () => {
    expect(checked({ 'notes.txt': '' })).toMatchObject({ status: 2, stderr: 'error: no pipeline was found in .\n' });
  });
});

describe('a scene', () => {
  const SCENE = `images: { color: { format: rgba8unorm, size: [4, 4] } }
steps:
  - clear: { image: color, color: [0, 0, 0, 0] }
  - draw: { shaders: [a.vert, a.frag], targets: [color], vertices: 3, repeat: 3 }
  - dispatch: { shaders: [a.comp], groups: [1] }
  - draw:
      shaders: { vulkan: [a.vert, wide.frag], dawn: [a.vert, a.frag] }
      targets: [color]
      vertices: 3
`;
  const FILES = {
    'a.vert': VERTEX,
    'a.frag': FRAGMENT,
    'wide.frag': WIDE_FRAGMENT,
    'a.comp': COMPUTE,
    's.scene.yaml': SCENE,
  };
  const verdicts = (target, files = FILES) =>
    verdictsOf(JSON.parse(folderWith(files).interstage('check', 's.scene.yaml', '--target', target, '--json').stdout));

  test("has a pipeline for each draw and dispatch, with the target's shaders, and needs no expect", () => {
    const names = [2, 3, 4].map((step) => `s.scene.yaml, step ${step}`);
    expect(verdicts('vulkan')).toEqual({ [names[0]]: 'ok', [names[1]]: 'ok', [names[2]]: 'error' });
    expect(Object.values(verdicts('webgpu'))).toEqual(['ok', 'ok', 'ok']);
  });

  test('gives its state to the checker', () => {
    const files = { ...FILES, 's.scene.yaml': SCENE.replace('rgba8unorm', 'rgba8uint') };
    expect(Object.values(verdicts('webgpu', files))).toEqual(['error', 'ok', 'error']);
  });

  test('with a mistake is unknown, and costs only itself', () => {
    const { path: folder, interstage } = folderWith({ ...FILES, 'bad.scene.yaml': 'steps: 3' });
    const { stdout, status } = interstage(
      'check',
      join(folder, 'bad.scene.yaml'),
      's.scene.yaml',
      '--target',
      'webgpu',
    );
    expect(stdout).toMatch(/^unknown: bad.scene.yaml:1: [\s\S]*WebGPU: 4 pipelines: 3 ok, 1 unknown\n$/);
    expect(status).toBe(2);
  });
});

test('a folder takes --language and -I', () => {
  const files = {
    'a.vert': '#include "shared.h"\nvertex Sent main0() { return {}; }\n',
    'include/shared.h': 'struct Sent { float4 p [[position]]; bool lit; };\n',
  };
  const { interstage } = folderWith(files);
  const run = (...flags) =>
    interstage('check', '.', '--target', 'metal', '--strict', '--language', 'msl', ...flags).status;
  expect([run(), run('-I', 'include')]).toEqual([2, 0]);
});
