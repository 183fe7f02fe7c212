// `run --compiler`: the compiler as an axis of a run.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { profileOf } from '../../src/compilers/entry-points.js';
import { findProgram } from '../../src/compilers/environment.js';
import { cli, folderWith } from './support.js';

const sceneOf = (shader, keys = {}, step = {}) =>
  JSON.stringify({
    ...keys,
    buffers: { b: { type: 'u32', count: 1 } },
    steps: [
      { dispatch: { shaders: [shader], bind: [{ binding: 0, buffer: 'b' }], ...step } },
      { expect: { buffer: 'b', equals: [7] } },
    ],
  });
const glsl = (value, head = '') => ({
  file: 'inline.comp',
  source: `#version 450\n${head}\nlayout(binding = 0) buffer B { uint b; };\nvoid main() { b = ${value}; }`,
});
const WGSL = '@group(0) @binding(0) var<storage, read_write> b: u32; @compute @workgroup_size(1) fn main() { b = 7; }';

const project = (files = {}) =>
  folderWith({
    'package.json': '{}',
    'interstage.config.yaml': `compilers:
      mine: { command: [sed, -f, script], from: glsl, to: glsl, version: [cat, version] }
      naga: { command: [sed, 's/3 + 4/8/'], from: glsl, to: glsl }
      lacking: { command: [sed, -e, '/3 + 4/{s/.*/sums are not supported/;q1}'], from: glsl, to: glsl }
      absent: { command: [./absent], from: glsl, to: glsl }
      glslc: { command: [glslc, '{input}', -o, '{output}'], from: glsl, to: spirv }`,
    script: '',
    version: '1.0',
    'scenes/plain.scene.json': sceneOf(glsl('7')),
    'scenes/sum.scene.json': sceneOf(glsl('3 + 4')),
    'scenes/wgsl.scene.json': sceneOf({ language: 'wgsl', source: WGSL }),
    ...files,
  });
const run = (at, args, env) => cli(['run', '--backend', 'vulkan', '-j', '1', ...args.split(' ')], at('.'), env);
const read = (at, file) => JSON.parse(readFileSync(at(file), 'utf8'));
const rows = (at, file = 'r.json') =>
  read(at, file).results.map(({ scene, compiler, status }) => `${scene.slice(7, -11)} ${compiler?.name} ${status}`);

test('every scene runs through each compiler, and the reports keep them apart', async () => {
  const at = project({ 'scenes/pinned.scene.json': sceneOf({ ...glsl('3 + 4'), compiler: 'interstage' }) });
  const reports = '--reporter json=r.json --reporter junit=r.xml --reporter github';
  const { code, stdout } = await run(at, `--compiler mine --compiler naga,lacking ${reports}`);
  expect(rows(at)).toEqual([
    ...['pinned mine skip', 'pinned naga skip', 'pinned lacking skip'],
    ...['plain mine pass', 'plain naga pass', 'plain lacking pass'],
    ...['sum mine pass', 'sum naga fail', 'sum lacking skip'],
    ...['wgsl mine skip', 'wgsl naga skip', 'wgsl lacking skip'],
  ]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/From mine \(1\.0\) to naga \(unknown\), 1 of 4 changed\n +pass -> fail +vulkan scenes\/sum/);
  expect(stdout).toContain('sum.scene.json --backend vulkan --compiler naga');
  expect(stdout).toMatch(/^::error .*vulkan through naga/m);
  expect(new Set(readFileSync(at('r.xml'), 'utf8').match(/classname="[^"]*"/g)).size).toBe(3);
  await run(at, '--last-failed --reporter json=r.json');
  expect(rows(at)).toEqual(['sum naga fail']);
});

test('baselines and merged reports keep versions apart', async () => {
  const at = project();
  const through = (args) => run(at, `--compiler mine --baseline b.json ${args}`.trim());
  await through('--update-baseline --reporter json=old.json');
  writeFileSync(at('script'), 's/3 + 4/8/');
  writeFileSync(at('version'), '2.0');
  expect(await through('--reporter json=new.json')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('entries for 1.0 are used'),
  });
  await through('--update-baseline');
  const sections = read(at, 'b.json').devices;
  expect(sections.map((each) => [each.compiler, each.compilerVersion, each.scenes['scenes/sum.scene.json']])).toEqual([
    ['mine', '1.0', undefined],
    ['mine', '2.0', 'fail'],
  ]);
  expect((await run(at, 'scenes/sum.scene.json --compiler naga --baseline b.json')).code).toBe(1);
  const { stdout } = await cli(['merge-reports', 'new.json', 'old.json'], at('.'));
  expect(stdout).toMatch(/From mine \(1\.0\) to mine \(2\.0\), 1 of 3 changed\n +pass -> fail/);
});

test('a missing compiler is exit 2, and no baseline excuses it', async () => {
  const at = project({ 'scenes/named.scene.json': sceneOf(glsl('7'), { compiler: 'absent' }) });
  expect(await run(at, '--compiler absent')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no such program'),
  });
  expect((await run(at, '--baseline b.json --update-baseline')).code).toBe(2);
  expect(JSON.stringify(read(at, 'b.json'))).not.toContain('named');
  writeFileSync(at('absent'), 'not executable');
  expect((await run(at, 'scenes/named.scene.json')).code).toBe(2);
  rmSync(at('version'));
  const { stdout } = await cli(['doctor', '--backend', 'dawn'], at('.'));
  expect(stdout).toMatch(/configured compilers\n +mine +missing.*version command/);
});

test('source in a scene reaches a compiler with what it includes', async () => {
  const head = '#extension GL_GOOGLE_include_directive : enable\n#include "lib/a.h"';
  const at = project({
    'scenes/inc.scene.json': sceneOf(glsl('SEVEN', head)),
    'scenes/lib/a.h': '#include "../../b.h"',
    'b.h': '#define SEVEN 7',
  });
  expect((await run(at, 'scenes/inc.scene.json --compiler glslc')).code).toBe(0);
});

test('a compiler is not accused by the scenes of our own checker and legalizer', async () => {
  const at = project({
    'interstage.config.yaml': "compilers: { strict: { command: [sh, -c, 'echo no; exit 1'], from: wgsl, to: wgsl } }",
  });
  const scenes = ['as-written', 'legalized'].map(
    (each) => `${process.cwd()}/scenes/faults/nested-io.${each}.scene.yaml`,
  );
  await cli(
    ['run', ...scenes, 'scenes/wgsl.scene.json', '--backend=vulkan', '--compiler=strict', '--reporter=json=r.json'],
    at('.'),
  );
  expect(read(at, 'r.json').results.map(({ status }) => status)).toEqual(['skip', 'skip', 'fail']);
});

test('a profile names the stage and the shader model', () => {
  const profiles = [profileOf('vertex', '6_0'), profileOf('mesh', '6_0'), profileOf('task', '6_10')];
  expect(profiles).toEqual(['vs_6_0', 'ms_6_5', 'as_6_10']);
});

// Each is an imitation, which records its arguments and has glslc do the work.
test.each([
  ['dxc', '--compiler dxc', {}, /^-spirv -T cs_6_5 -E main -Zpc -fspv-target-env=vulkan1.1 -DTHREE=3 /],
  ['dxc', '--no-cache', { INTERSTAGE_HLSL: 'dxc' }, /^-spirv -T cs_6_5 /],
  ['vkd3d-compiler', '--compiler vkd3d', {}, /^-x hlsl -b spirv-binary .* -p cs_5_0 -e main /],
])('%s is found on PATH (%s)', async (program, args, env, expected) => {
  const at = project({
    'scenes/h.scene.json': sceneOf('h.hlsl', { defines: { THREE: 3 } }),
    'scenes/h.hlsl':
      '#include "four.h"\nRWStructuredBuffer<uint> b : register(u0);\n[numthreads(1, 1, 1)] void main() { b[0] = THREE + FOUR; }',
    'scenes/four.h': '#define FOUR 4',
    [`bin/${program}`]: '',
  });
  writeFileSync(
    at(`bin/${program}`),
    `#!/bin/sh
    [ "$1" = --version ] && echo "imitation 1.0" && exit
    echo "$@" > "${at('arguments')}"
    for word; do case $last in -Fo | -o) output=$word ;; esac; case $word in -D*) define=$word ;; esac; last=$word; done
    exec "${findProgram('glslc')}" -fshader-stage=comp -fhlsl-iomap $define *.hlsl -o "$output"`,
  );
  chmodSync(at(`bin/${program}`), 0o755);
  const PATH = [at('bin'), process.env.PATH].join(delimiter);
  const { code, stdout } = await run(at, `scenes/h.scene.json ${args}`, { ...env, PATH });
  expect(code, stdout).toBe(0);
  expect(readFileSync(at('arguments'), 'utf8')).toMatch(expected);
});
