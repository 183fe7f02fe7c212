import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli, eventually, folderWith, startCli } from '../harness/support.js';
import { filesOf, statusesUnderRun, sweepIn } from './support.js';

/** From WGSL to WGSL, with a fault of each kind. A shell starts faster than Node does. */
const FAULTY = `#!/bin/sh
grep -q 'centroid' "$1" && kill -SEGV $$
grep -q 'sample' "$1" && echo "error: per-sample shading is not supported" >&2 && exit 1
grep -q 'vec[234][iu]\\|: u32,' "$1" && echo "$1:3:1: error: no such type" >&2 && exit 1
sed 's/ @interpolate(linear)//' "$1" > "$2"
`;

const CONFIGURATION = `compilers:
  faulty: { command: [sh, tools/my compiler.sh, '{input}', '{output}'], from: wgsl, to: wgsl, version: [echo, faulty 1.2] }
  same: { command: [cat], from: wgsl, to: wgsl }
  upside-down: { command: [cat], from: wgsl, to: wgsl, flipsY: true }
  lacking: { command: [sh, -c, 'echo "E42: later" >&2; exit 3'], from: wgsl, to: wgsl, unsupported: '^E42' }
  silent: { command: ['true', '{input}', '{output}'], from: wgsl, to: wgsl }
  garbage: { command: [echo, done], from: glsl, to: spirv }
  fragments: { command: [sed, 's/ @interpolate(linear)//'], from: wgsl, to: wgsl, stages: [fragment] }
  by-member: { command: [sed, 's/user(locn[0-9]*)//'], from: msl, to: msl }
  by-loc: { command: [sed, 's/user(locn/user(loc/'], from: msl, to: msl }
  by-loc-fragments: { command: [sed, 's/user(locn/user(loc/'], from: msl, to: msl, stages: [fragment] }
  absent: { command: [./no-such-program], from: wgsl, to: wgsl }
  glslc: { command: [glslc, '-fshader-stage={stage}', '{defines}', '{input}', -o, '{output}'], from: glsl, to: spirv }
`;

const TOP_HALF = `
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(array(vec2f(-3, 0), vec2f(3, 0), vec2f(0, 3))[i], 0, 1);
}
@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }`;

const sceneOf = (keys, shaders, rows) =>
  JSON.stringify({
    ...keys,
    images: { color: { format: 'r8unorm', size: [1, 2] } },
    steps: [{ draw: { shaders, targets: ['color'], vertices: 3 } }, { expect: { image: 'color', equals: rows } }],
  });

const project = (files = {}) =>
  folderWith({
    'package.json': '{}',
    'interstage.config.yaml': CONFIGURATION,
    'tools/my compiler.sh': FAULTY,
    ...files,
  });

describe('a sweep of a configured compiler', () => {
  test('tells the kinds of finding apart, ranks them, and gives the same whatever the jobs', async () => {
    const folder = project()('.');
    const result = await sweepIn(folder, '--compiler faulty --count 30 --jobs 2');
    const { code, findings, shapes, passed, failed, unsupported } = result;
    expect(findings.map(({ summary }) => summary)).toEqual([
      'wrong value (linear in varyings): `v0` is linear, and arrives as perspective',
      expect.stringMatching(/^crash \(.*centroid in varyings\): faulty crashed \(SIGSEGV\)/),
      expect.stringMatching(/^refusal of legal source \(integer in .*: error: no such type/),
    ]);
    expect({ code, shapes: passed + failed + unsupported }).toEqual({ code: 1, shapes });
    expect(unsupported).toBeGreaterThan(0);
    expect(filesOf(folder, findings[0]).report).toContain('Compiler: faulty faulty 1.2');
    expect(await statusesUnderRun(folder, ['interstage-results'])).toEqual(['fail', 'fail', 'fail']);
    expect((await sweepIn(folder, '--compiler faulty --count 30 --jobs 1')).findings).toEqual(findings);
  });

  test('passes one that is right, through its standard input and output', async () => {
    const result = await sweepIn(project()('.'), '--compiler same --count 400 --shard 9/30');
    expect(result).toMatchObject({ code: 0, shapes: 16, passed: 16, findings: [] });
  });

  test('never passes on shapes that were not tested', async () => {
    const result = await sweepIn(project()('.'), '--compiler lacking --count 3');
    expect(result).toMatchObject({ code: 2, shapes: 3, passed: 0, unsupported: 3, findings: [] });
  });

  test('tests one that takes a single stage', async () => {
    const { findings, passed, unsupported } = await sweepIn(project()('.'), '--compiler fragments --count 12');
    expect(findings.map(({ summary }) => summary)).toEqual([expect.stringMatching(/^invalid output \(linear in/)]);
    expect(passed).toBeGreaterThan(0);
    expect(unsupported).toBe(0);
  });

  test.each([
    ['by-member', { code: 0, passed: 1 }],
    ['by-loc', { code: 0, passed: 1 }],
    ['by-loc-fragments', { code: 2, passed: 0, unsupported: 1 }],
  ])('does not blame %s for naming its MSL varyings unlike ours', async (name, expected) => {
    expect(await sweepIn(project()('.'), `--compiler ${name} --count 1`)).toMatchObject({ ...expected, findings: [] });
  });

  test('does not take output that is no SPIR-V for a refusal', async () => {
    const { findings } = await sweepIn(project()('.'), '--compiler garbage --count 1');
    expect(findings).toMatchObject([{ kind: 'crash', summary: expect.stringContaining('reported success') }]);
  });

  test('keeps its findings at Ctrl-C', async () => {
    const at = project();
    const { child, ended } = startCli(['sweep', '--compiler', 'faulty', '--count', '1000000', '--json'], at('.'));
    const folder = at('interstage-results/sweep');
    await eventually(() => existsSync(folder) && readdirSync(folder).length).toBeGreaterThan(0);
    child.kill('SIGINT');
    const { code, stdout } = await ended;
    const { interrupted, shapes, findings } = JSON.parse(stdout);
    expect({ code, interrupted }).toEqual({ code: 130, interrupted: true });
    expect(shapes).toBeLessThan(1000000);
    expect(findings.length).toBeGreaterThan(0);
    expect(findings.filter(({ scene }) => !existsSync(at(scene)))).toEqual([]);
  });
});

describe('a scene that names a compiler', () => {
  async function resultsOf(files, backend, cwd = '.') {
    const at = project({ 'scenes/half.wgsl': TOP_HALF, ...files });
    const { stdout } = await cli(['run', at('scenes'), '--backend', backend, '--reporter', 'json'], at(cwd));
    return Object.fromEntries(JSON.parse(stdout).results.map((each) => [/([\w-]+)\.scene/.exec(each.scene)[1], each]));
  }
  const glsl = {
    'scenes/half.vert': `#version 450
      void main() { gl_Position = vec4(vec2[](vec2(-3, 0), vec2(3, 0), vec2(0, Y))[gl_VertexIndex], 0, 1); }`,
    'scenes/half.frag': '#version 450\nlayout(location = 0) out vec4 color; void main() { color = vec4(1); }',
  };
  const inGlsl = (compiler) => sceneOf({ compiler, defines: { Y: 3 } }, ['half.vert', 'half.frag'], [0, 255]);
  const inWgsl = (compiler, rows = [255, 0]) => sceneOf({ compiler }, ['half.wgsl'], rows);

  test("draws its source's picture through it, from anywhere in the project", async () => {
    const scenes = {
      'scenes/same.scene.yaml': inWgsl('same'),
      'scenes/flipped.scene.yaml': inWgsl('upside-down', [0, 255]),
      'scenes/naga.scene.yaml': inGlsl('naga'),
      'scenes/glslc.scene.yaml': inGlsl('glslc'),
      'scenes/silent.scene.yaml': inWgsl('silent'),
      'scenes/absent.scene.yaml': inWgsl('absent'),
      'scenes/unknown.scene.yaml': inWgsl('sane'),
      'scenes/foreign.scene.yaml': inGlsl('same'),
      'scenes/command.scene.yaml': inWgsl(['cat']),
    };
    const is = (status, pattern = /^/) => ({ status, message: expect.stringMatching(pattern) });
    expect(await resultsOf({ ...glsl, ...scenes }, 'dawn', 'tools')).toMatchObject({
      ...{ same: is('pass'), flipped: is('pass'), naga: is('pass'), glslc: is('pass') },
      silent: is('fail', /silent reported success and wrote nothing/),
      absent: is('error', /no such program/),
      unknown: is('error', /compiler: the compiler "sane" is not built in.*did you mean same/),
      foreign: is('skip', /same reads wgsl/),
      command: is('error', /compiler: expected text, not a list/),
    });
  });

  test('cannot bring a configuration of its own', async () => {
    const { own } = await resultsOf(
      {
        'scenes/interstage.config.yaml': 'compilers: { own: { command: [cat], from: wgsl, to: wgsl } }',
        'scenes/own.scene.yaml': inWgsl('own'),
      },
      'dawn',
    );
    expect(own).toMatchObject({
      status: 'error',
      message: expect.stringContaining('is not in interstage.config.yaml'),
    });
  });
});

test.each([
  ['compilers:\n  a: { command: "cc {input}", from: wgsl, to: msl }', /yaml:2: compilers.a.command: expected a list/],
  ["compilers:\n  a:\n    command: [cc, '{inptu}']\n    from: wgsl\n    to: msl", /yaml:3: .*did you mean input/],
  ['compilers: { a: { command: [cc], form: wgsl, to: msl } }', /unknown key; did you mean from/],
  ['compilers: { interstage: { command: [cc], from: wgsl, to: msl } }', /is the name of the built-in default/],
  ["compilers: { a: { command: [cc], from: wgsl, to: msl, unsupported: '(' } }", /a.unsupported: Invalid regular/],
  ['compilers: { a: { command: [./cc], from: wgsl, to: msl } }', /there is no such program/],
])('a mistake in the configuration is named: %s', async (text, message) => {
  const { code, stderr } = await cli(['sweep', '--compiler', 'a'], folderWith({ 'interstage.config.yaml': text })('.'));
  expect(code).toBe(2);
  expect(stderr).toMatch(message);
});
