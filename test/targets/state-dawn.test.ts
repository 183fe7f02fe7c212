// The checker finds an error in exactly those pipelines that Dawn refuses.
import { expect, test } from 'vitest';
import { legalizePipeline } from '../../src/legalize/legalize.js';
import { askDawn, blendOf, product, stagesOf, verdictWith } from '../support/states.js';

const vertexWith = (parameters = '', body = '', globals = '') =>
  `${globals}\n@vertex fn vs(${parameters}) -> @builtin(position) vec4f { ${body} return vec4f(); }`;

const fragmentWith = (members = '@location(0) a: vec4f', body = '', globals = '') =>
  members
    ? `enable dual_source_blending;\n${globals}\nstruct Out { ${members} }\n@fragment fn fs() -> Out { ${body} return Out(); }`
    : '@fragment fn fs() {}';

const shadersOf = ({ vertex, fragment }) => [
  { file: 'vertex.wgsl', content: vertex },
  { file: 'fragment.wgsl', content: fragment },
];

/** `codes` are all the errors that the cases give. */
async function expectAgreement(cases, codes) {
  const pipelines = cases.map((each) => ({ vertex: vertexWith(), fragment: fragmentWith(), ...each }));
  const refusals = askDawn(pipelines);
  const verdicts = await Promise.all(pipelines.map((each) => verdictWith(shadersOf(each), 'webgpu', each.state)));
  const errors = verdicts.map((each) => each.filter((code) => !code.includes('?')));
  const disputed = cases.flatMap((each, at) =>
    errors[at].length > 0 === (refusals[at] !== null) ? [] : [{ ...each, ours: errors[at], dawn: refusals[at] }],
  );
  expect(disputed).toEqual([]);
  expect(refusals).toContain(null);
  expect([...new Set(errors.flat().map((code) => code.split('@')[0]))].sort()).toEqual(codes);
}

test('vertex formats against inputs', () => {
  const formats = ['r32float', 'rg8unorm', 'rg16snorm', 'rgba8uint', 'rg16sint', 'rgb32uint', 'rgb10a2unorm'];
  const cases = product(['f32', 'vec4f', 'i32', 'vec3u'], formats, [3, 4]).map(([type, format, location]) => ({
    vertex: vertexWith(`@location(3) a: ${type}`),
    state: { attributes: [{ location, format }] },
  }));
  return expectAgreement(cases, ['format-mismatch', 'missing-attribute']);
});

test('targets against outputs', () => {
  const outputs = [
    '',
    ...['f32', 'vec2f', 'vec3f', 'vec4f', 'u32', 'vec4u', 'vec2i'].map((type) => `@location(1) a: ${type}`),
  ];
  const formats = ['r8unorm', 'rg8uint', 'rgba8unorm-srgb', 'rg16sint', 'rgba16float', 'rgb10a2uint'];
  const cases = product(outputs, formats, [0, 1, 15]).map(([members, format, writeMask]) => ({
    fragment: fragmentWith(members),
    state: { targets: [null, { format, writeMask }] },
  }));
  return expectAgreement(cases, ['format-mismatch', 'narrower-output', 'unwritten-target']);
});

test('blend factors against outputs', () => {
  const dual = (type) => `@location(0) @blend_src(0) a: ${type}, @location(0) @blend_src(1) b: ${type}`;
  const outputs = ['@location(0) a: f32', '@location(0) a: vec4f', dual('vec2f'), dual('vec4f')];
  const factors = ['one', 'dst-alpha', 'src-alpha', 'src-alpha-saturated', 'src1', 'one-minus-src1-alpha'];
  const others = [[], [{ format: 'r8unorm', writeMask: 0 }]];
  const cases = product(outputs, factors, [0, 15], others).map(([members, factor, writeMask, more]) => ({
    fragment: fragmentWith(members),
    state: { targets: [{ format: 'r8unorm', writeMask, blend: blendOf(factor) }, ...more] },
  }));
  return expectAgreement(cases, ['dual-source', 'missing-blend-source']);
});

test('a depth output against the attachment', () => {
  const fragment = fragmentWith('@location(0) a: vec4f, @builtin(frag_depth) depth: f32');
  const cases = [null, 'stencil8', 'depth16unorm', 'depth24plus-stencil8'].map((depthStencil) => ({
    fragment,
    state: { depthStencil },
  }));
  return expectAgreement(cases, ['missing-attachment']);
});

test('points take one of the variables between stages', () => {
  const cases = product(['point-list', 'line-list'], [13, 14, 15, 16], [0, 4, 5], [0, 1]).map(
    ([topology, count, clips, first]) => {
      const members = Array.from({ length: count }, (_, at) => `@location(${first + at}) v${at}: f32,`);
      const clip = clips ? `@builtin(clip_distances) clip: array<f32, ${clips}>` : '';
      const vertex = `enable clip_distances;\nstruct V { @builtin(position) p: vec4f, ${members.join('')} ${clip} }
      @vertex fn vs() -> V { return V(); }`;
      return { vertex, state: { topology } };
    },
  );
  return expectAgreement(cases, ['limit-exceeded']);
});

test('overrides that are used and have no default must be set', () => {
  const globals =
    'override gain: f32; override twice = 2 * gain; override bias = 1.0; fn helper() -> f32 { return gain; }';
  const bodies = ['', '_ = bias;', '_ = gain;', '_ = twice;', '_ = helper();'];
  const cases = product(bodies, [[], [{ name: 'gain', value: 2 }]]).map(([body, fragment]) => ({
    fragment: fragmentWith(undefined, body, globals),
    state: { constants: { fragment } },
  }));
  return expectAgreement(cases, ['missing-constant']);
});

const RESOURCES = [
  'var<uniform> NAME: vec4f',
  'var<uniform> NAME: mat4x4f',
  'var<storage> NAME: vec4f',
  'var NAME: texture_2d<f32>',
  'var NAME: texture_2d<u32>',
  'var NAME: texture_3d<f32>',
  'var NAME: texture_depth_2d',
  'var NAME: texture_multisampled_2d<f32>',
  'var NAME: texture_storage_2d<r32float, read>',
  'var NAME: texture_storage_2d<r32uint, read>',
  'var NAME: sampler',
  'var NAME: sampler_comparison',
];

const declare = (resource, name, binding = 2) => `@group(1) @binding(${binding}) ${resource.replace('NAME', name)};`;

test('one binding in two stages', () => {
  const written = ['var<storage, read_write> NAME: vec4f', 'var NAME: texture_storage_2d<r32float, write>'];
  const cases = product(RESOURCES, [...RESOURCES, ...written]).map(([first, second]) => ({
    vertex: vertexWith('', '_ = a;', declare(first, 'a')),
    fragment: fragmentWith(undefined, '_ = b;', declare(second, 'b')),
  }));
  return expectAgreement(cases, ['binding-conflict']);
});

test('one binding twice in a stage', () => {
  const cases = product([RESOURCES[0], RESOURCES[3]], ['_ = a;', '_ = a; _ = b;'], [2, 3]).map(
    ([second, body, binding]) => ({
      fragment: fragmentWith(undefined, body, declare(RESOURCES[0], 'a') + declare(second, 'b', binding)),
    }),
  );
  return expectAgreement(cases, ['binding-conflict']);
});

test('Dawn takes a short output once it is widened', async () => {
  const state = { targets: [{ format: 'rgba8unorm', writeMask: 7 }, null, { format: 'rg8uint', writeMask: 15 }] };
  const given = { vertex: vertexWith(), fragment: fragmentWith('@location(0) a: vec3f, @location(2) b: u32'), state };
  const { stages, changes } = await legalizePipeline(await stagesOf(shadersOf(given)), 'webgpu', { state });
  expect(changes.map(({ description }) => description)).toEqual([
    'fragment output `a`: widened from vec3<f32> to vec4<f32>',
    'fragment output `b`: widened from u32 to vec2<u32>',
  ]);
  expect(askDawn([given, { ...given, fragment: stages[1].module.code }])).toEqual([expect.any(String), null]);
});
