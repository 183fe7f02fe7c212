// Shaders against the pipeline's state, on Vulkan, Metal and MoltenVK. state-dawn.test.ts has WebGPU.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createCompilers } from '../../src/compilers/create.js';
import { check, probe, reflect } from '../../src/index.js';
import { isError } from '../../src/interface/diagnostic.js';
import { legalizePipeline } from '../../src/legalize/legalize.js';
import { prepareJob } from '../../src/prepare/job.js';
import { pipelineStateOf } from '../../src/prepare/pipeline-state.js';
import { checkPipeline } from '../../src/targets/check.js';
import { startRunner } from '../runners/conformance/bench.js';
import { brief, folderWith, glsl, msl, verdict } from '../support/pipelines.js';
import { blendOf, product, stagesOf, verdictWith } from '../support/states.js';
import { Trial } from '../translate/wgsl/harness.js';

const compilers = createCompilers({ cache: true });
const vertex = glsl('vert', '', 'gl_Position = vec4(0);');
const fragment = glsl('frag', '@0 out vec4 paint;', 'paint = vec4(1);');
const reading = (type, body = `gl_Position = vec4(float(a${/vec/.test(type) ? '.x' : ''}));`) =>
  glsl('vert', `@3 in ${type} a;`, body);

describe('an error is what the validation layers refuse', () => {
  let runner: Awaited<ReturnType<typeof startRunner>>;
  beforeAll(async () => {
    runner = await startRunner('vulkan');
  });
  afterAll(() => runner.stop());

  /** `draws` gives each draw's shaders and state. `vuids` are all that the layers name. */
  async function expectAgreement(draws, vuids) {
    const trial = new Trial();
    const image = trial.image('rgba8unorm');
    for (const { shaders, ...state } of draws(trial)) trial.render(shaders, image, [], state);
    const { job, failures } = await prepareJob(trial, { backend: 'vulkan', device: runner.report, compilers });
    expect(failures).toEqual([]);
    const { rejections } = await runner.run(job);
    const refused = [];
    for (const [index, draw] of trial.commands.entries()) {
      const stages = await stagesOf(draw.shaders);
      if (checkPipeline(stages, 'vulkan', pipelineStateOf(draw, trial, stages)).some(isError)) refused.push(index);
    }
    expect(refused).toEqual(rejections.map(({ command }) => command));
    expect(refused.length).toBeLessThan(trial.commands.length);
    expect([...new Set(rejections.map(({ message }) => /VUID-\S+-(\d{5})/.exec(message)[1]))].sort()).toEqual(vuids);
  }

  test('vertex formats against inputs', () =>
    expectAgreement(
      (trial) => {
        const feed = { buffer: trial.buffer(new Uint8Array(96)), offset: 0, stride: 32, stepMode: 'vertex' };
        const stages = [...['float', 'ivec2', 'uvec4'].map((type) => reading(type)), reading('vec4', '')];
        const formats = ['r32float', 'rg8unorm', 'rgba8uscaled', 'rgba8uint', 'rg16sint'];
        const attributes = [...formats.map((format) => ({ location: 3, format })), { location: 2, format: 'r32float' }];
        return product(stages, attributes).map(([stage, attribute]) => ({
          shaders: [stage, fragment],
          vertexBuffers: [{ ...feed, attributes: [{ ...attribute, offset: 0 }] }],
        }));
      },
      ['07904', '08733'],
    ));

  test("the topology against a geometry stage's input", () =>
    expectAgreement(() => {
      const inputs = ['points', 'lines', 'lines_adjacency', 'triangles', 'triangles_adjacency'];
      const stages = inputs.map((input) =>
        glsl('geom', `layout(${input}) in; layout(line_strip, max_vertices = 2) out;`),
      );
      const topologies = [
        'point-list',
        'line-strip',
        'line-list-with-adjacency',
        'triangle-fan',
        'triangle-strip-with-adjacency',
      ];
      return product(stages, topologies).map(([stage, topology]) => ({
        shaders: [vertex, stage, fragment],
        primitive: { topology, frontFace: 'ccw', cullMode: 'none' },
      }));
    }, ['00738']));
});

const fed = (format, more = {}) => ({ attributes: [{ location: 3, format, ...more }] });
const into = (format, more = {}) => ({ targets: [{ format, writeMask: 15, ...more }] });
const writing = (type) => glsl('frag', `@0 out ${type} a;`, `a = ${type}(1);`);
const POINTS = { topology: 'point-list', rasterizerDiscard: false };

// Vulkan's verdict, Metal's, and MoltenVK's.
test.each([
  [
    'a small unsigned format into a signed input',
    reading('ivec4'),
    fed('rgba8uint'),
    'format-mismatch@3',
    'format-mismatch@3',
    '',
  ],
  ['a 32-bit one', reading('ivec4'), fed('rgba32uint'), ...Array(3).fill('format-mismatch@3')],
  [
    'an integer format into a float',
    reading('vec4'),
    fed('rgba8uint'),
    'format-mismatch@3',
    'format-mismatch?@3',
    'format-mismatch@3',
  ],
  [
    'a 64-bit format into a float',
    reading('vec2'),
    fed('rg64float'),
    'format-mismatch@3',
    ...Array(2).fill('unsupported-feature@3'),
  ],
  ['a scaled format', reading('vec2'), fed('rg8uscaled'), '', 'unsupported-feature@3', ''],
  ['a format that is unknown', reading('ivec2'), fed(undefined), '', '', ''],
  ['an odd stride', reading('vec2'), fed('rg8unorm', { stride: 2 }), '', '', 'unsupported-feature?@3'],
  [
    'an unread input with no attribute',
    reading('vec4', ''),
    { attributes: [] },
    ...Array(2).fill('missing-attribute@3'),
    '',
  ],
  ['a short output', writing('vec3'), into('rgba8unorm'), 'narrower-output?@0', 'narrower-output@0', ''],
  [
    'a short output under a write mask',
    writing('vec2'),
    into('rgba16float', { writeMask: 3 }),
    '',
    'narrower-output@0',
    '',
  ],
  [
    'a float into an integer target',
    writing('vec4'),
    into('r8uint'),
    'format-mismatch?@0',
    ...Array(2).fill('format-mismatch@0'),
  ],
  [
    'no second source',
    fragment,
    into('rgba8unorm', { blend: blendOf('src1') }),
    'missing-blend-source?@0',
    ...Array(2).fill('missing-blend-source@0'),
  ],
  [
    'a third output beside two sources',
    glsl('frag', '@0 out vec4 a; layout(location = 0, index = 1) out vec4 b; @1 out vec4 c;', 'a = b = c = vec4(1);'),
    into('rgba8unorm', { blend: blendOf('src1') }),
    'dual-source?@1',
    'dual-source@1',
    'dual-source@1',
  ],
  ['an output with no target', fragment, { targets: [] }, '', '', ''],
  ['a fragment stage that never runs', writing('vec3'), { ...into('rgba8uint'), rasterizerDiscard: true }, '', '', ''],
  [
    'a depth with no attachment',
    glsl('frag', '', 'gl_FragDepth = 0;'),
    { depthStencil: null },
    '',
    'missing-attachment',
    '',
  ],
  ['points with no size', vertex, POINTS, 'missing-point-size?', 'missing-point-size?', ''],
  ['points with a size', glsl('vert', '', 'gl_PointSize = 2;'), POINTS, '', '', ''],
  ['a fan', vertex, { topology: 'triangle-fan' }, '', 'unsupported-feature', ''],
  ['patches with no tessellation', vertex, { topology: 'patch-list' }, ...Array(3).fill('topology-mismatch')],
])('%s', async (_, shader, state, ...expected) => {
  const verdicts = await Promise.all(['vulkan', 'metal', 'moltenvk'].map((api) => verdictWith([shader], api, state)));
  expect(verdicts.map(String)).toEqual(expected);
});

test('a geometry stage that makes points needs a size, whatever the topology', async () => {
  const points = (body) =>
    glsl(
      'geom',
      'layout(triangles) in; layout(points, max_vertices = 1) out;',
      `gl_Position = vec4(0); ${body} EmitVertex();`,
    );
  expect(await verdict([vertex, points(''), fragment], 'vulkan')).toEqual(['missing-point-size?']);
  expect(await verdict([vertex, points('gl_PointSize = 1;'), fragment], 'vulkan')).toEqual([]);
});

test('legalize invents no alpha for a blend to read', async () => {
  const state = into('rgba8unorm', { blend: blendOf('src-alpha') });
  for (const [api, code] of [
    ['webgpu', 'missing-blend-source@0'],
    ['metal', 'narrower-output@0'],
  ]) {
    const refusal = await legalizePipeline(await stagesOf([writing('vec3')]), api, { state }).catch((error) => error);
    expect(brief(refusal.diagnostics)).toEqual([code]);
  }
});

test.each([
  [
    'vulkan',
    'spv',
    [
      glsl('vert', '', 'gl_Position = vec4(-0.5, -0.5, 0, 1);'),
      glsl('frag', '@0 out vec4 a;', 'a = vec4(0.2, 0.4, 0.6, 0);'),
    ],
  ],
  [
    'metal',
    'metal',
    msl(
      '#include <metal_stdlib>\nusing namespace metal;\nvertex float4 vs() { return float4(-0.5, 0.5, 0, 1); }',
      '#include <metal_stdlib>\nusing namespace metal;\nfragment float3 fs() { return float3(0.2, 0.4, 0.6); }',
    ),
  ],
])('a legalized point draws one pixel on %s', async (api, extension, shaders) => {
  const state = { ...POINTS, ...into('rgba8unorm') };
  const { stages, warnings, changes } = await legalizePipeline(await stagesOf(shaders), api, { state });
  expect(warnings).toEqual([]);
  expect(changes.map(({ description }) => description)).toContain('a point size of 1 is now written');
  const files = Object.fromEntries(stages.map(({ module }, at) => [`${at}.${extension}`, module.code]));
  const steps = [
    { draw: { shaders: Object.keys(files), targets: ['color'], vertices: 1, topology: 'point-list' } },
    { expect: { image: 'color', color: [51, 102, 153, 0], rect: [0, 0, 1, 1] } },
    { expect: { image: 'color', color: [0, 0, 0, 0], rect: [0, 1, 2, 1] } },
  ];
  const scene = JSON.stringify({ images: { color: { format: 'rgba8unorm', size: [2, 2] } }, steps });
  const { interstage } = folderWith({ ...files, 'a.scene.yaml': scene });
  expect(interstage('run', '.', '--backend', api).stdout).toContain('1 passed');
});

describe("MSL's function constants", () => {
  const HEAD = `#include <metal_stdlib>
    using namespace metal;
    constant bool lit [[function_constant(0)]];
    constant int mode [[function_constant(1)]];
    constant bool fogged = is_function_constant_defined(mode) && mode > 1;`;
  const haze = msl(`${HEAD}
    struct Sent { float4 clip [[position]]; float haze [[function_constant(lit)]]; };
    struct Got { float haze [[function_constant(fogged)]]; };
    vertex Sent v() { Sent s; s.clip = float4(0); if (lit) s.haze = 1; return s; }
    fragment float4 f(uint id [[sample_id, function_constant(fogged)]], Got g [[stage_in]]) { return fogged ? float4(g.haze) : float4(0); }`);

  test.each([
    [{ lit: false, mode: 2 }, ['missing-output']],
    [{ 0: 0, 1: 2 }, ['missing-output']],
    [{ lit: true, mode: 2 }, []],
    [{ lit: false, mode: 1 }, []],
    [{ lit: false }, ['undecidable?']],
  ])('decide which members exist: %j', async (constants, expected) => {
    expect(await verdict(haze, 'metal', { constants })).toEqual(expected);
  });

  test('decide indices, and which arguments exist', async () => {
    const shaders = msl(`${HEAD}
      struct In { float a [[attribute(2)]]; float b [[attribute(mode)]]; };
      vertex float4 v(In in [[stage_in]], constant float& x [[buffer(0)]], constant float& y [[buffer(0), function_constant(lit)]]) { return 0; }`);
    expect(await verdict(shaders, 'metal')).toEqual([]);
    expect(await verdict(shaders, 'metal', { constants: { mode: 3, lit: false } })).toEqual([]);
    expect(await verdict(shaders, 'metal', { constants: { mode: 2, lit: true } })).toEqual([
      'location-overlap@2',
      'binding-conflict',
    ]);
    const { stages } = await reflect(shaders, { constants: { mode: 7 } });
    expect(stages[0].inputs.map(({ location }) => location)).toEqual([2, 7]);
  });

  test('must be set if the body uses them', async () => {
    const { diagnostics } = await check(haze, { target: 'metal' });
    expect(diagnostics.filter(isError)).toEqual([]);
    expect(await verdictWith(haze, 'metal', { constants: {} })).toContain('missing-constant');
    expect(await verdictWith(haze, 'metal', { constants: { vertex: [{ name: 'lit' }] } })).not.toContain(
      'missing-constant',
    );
  });

  test('are probed once they are set', () => {
    const { interstage } = folderWith({
      'a.metal': haze[0].content.replace('uint id [[sample_id,', 'bool front [[front_facing,'),
    });
    const probe = (lit, mode) =>
      interstage('probe', 'a.metal', '--backend', 'metal', '--constant', `lit=${lit}`, '--constant', `mode=${mode}`);
    expect(probe(1, 2)).toMatchObject({ status: 0, stdout: expect.stringContaining('haze') });
    expect(probe(0, 2).status).toBe(1);
  });
});

test("legalize repairs what a scene's state calls for, and gives each of several draws a folder", () => {
  const draw = (topology) => `  - draw: { shaders: [a.metal], vertices: 3, topology: ${topology}, targets: [color] }\n`;
  const scene = (...topologies) =>
    `images: { color: { format: rgba8unorm, size: [4, 4] } }\nsteps:\n${topologies.map(draw).join('')}`;
  const { interstage, path } = folderWith({
    'a.metal': 'vertex float4 vs() { return 0; }\nfragment float3 fs() { return 1; }\n',
    'one.scene.yaml': scene('point-list'),
    'two.scene.yaml': scene('point-list', 'triangle-list'),
  });
  const written = (name) => {
    const { files } = JSON.parse(
      interstage('legalize', name, '--target', 'metal', '--out-dir', 'out', '--json').stdout,
    );
    return files.map((file) => {
      const text = readFileSync(join(path, file.path), 'utf8');
      return [
        file.path.replaceAll('\\', '/'),
        /float4 \w+ \[\[color\(0\)\]\]/.test(text),
        text.includes('[[point_size]]'),
      ];
    });
  };
  expect(written('one.scene.yaml')).toEqual([['out/a.metal', true, true]]);
  expect(written('two.scene.yaml')).toEqual([
    ['out/two.scene.yaml-step-1/a.metal', true, true],
    ['out/two.scene.yaml-step-2/a.metal', true, false],
  ]);
});

test('one struct with a point size serves both MSL stages, on the stand-in too', async () => {
  const shaders = msl(`#include <metal_stdlib>
    struct Dot { float4 clip [[position]]; float size [[point_size]]; float tint; };
    vertex Dot vs() { return {}; }
    fragment float4 fs(Dot dot [[stage_in]]) { return dot.tint; }`);
  const { wires } = await probe(shaders, { backends: ['metal'] });
  expect(wires.find(({ input }) => input === 'tint')).toMatchObject({ from: 'tint', fault: null });
});
