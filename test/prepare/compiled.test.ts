// A compiler under test lays resources out as it likes, and the scene keeps the source's numbers.
import { readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { builtInCompiler } from '../../src/compilers/built-in.js';
import { wordsOf } from '../../src/compilers/words.js';
import { Harness } from '../../src/harness/harness.js';
import { sceneFrom } from '../../src/scene/load.js';

const harnesses = {};
afterAll(() => Promise.all(Object.values(harnesses).map(async (each) => (await each).close())));

/** `status: message` of the scene, with every shader going through the compiler. */
async function through(compiler, backend, scene) {
  const file = `scenes/resources/${typeof scene === 'string' ? scene : 'inline'}.scene.yaml`;
  const data = typeof scene === 'string' ? parse(readFileSync(file, 'utf8')) : scene;
  const testCase = (await sceneFrom(data, { file })).caseFor(backend);
  const commands = testCase.script.commands.map((command) =>
    command.shaders ? { ...command, shaders: command.shaders.map((shader) => ({ ...shader, compiler })) } : command,
  );
  harnesses[backend] ??= Harness.open(backend, { jobs: 1 });
  const harness = await harnesses[backend];
  const { verdict } = await harness.judge({ ...testCase, script: { ...testCase.script, commands } }, { file });
  return `${verdict.status}: ${verdict.message}`;
}

/** Stands for a compiler: whatever it is given, it writes the text for that stage. */
function writing(from, to, texts, traits = {}) {
  const run = async ({ stage }) => (typeof texts === 'string' ? texts : texts[stage]);
  return { name: 'mine', translationFor: () => ({ from, to, run, ...traits }) };
}

test.each([
  ['spirv-cross', 'metal', ['glsl-compute', 'glsl-draw', 'hlsl']],
  ['spirv-cross', 'vulkan', ['glsl-compute', 'glsl-draw', 'hlsl']],
  ['naga', 'dawn', ['glsl-compute', 'glsl-draw', 'hlsl']],
  ['naga', 'vulkan', ['wgsl']],
  ['slang', 'dawn', ['hlsl']],
  ['slang', 'vulkan', ['hlsl']],
  ['slang', 'metal', ['hlsl']],
])('the scenes of resources pass through %s on %s', async (name, backend, scenes) => {
  for (const scene of scenes) expect(await through(builtInCompiler(name), backend, scene), scene).toBe('pass: ');
});

test.each(['glsl-compute', 'glsl-draw'])("SPIRV-Cross's argument buffers are bound in %s", async (scene) => {
  const flags = ['--msl-version', '20400', '--msl-texture-buffer-native', '--msl-argument-buffers'];
  const run = async ({ content, entryPoint, stage, file }, compilers) => {
    const text = await compilers.spirvCross(
      wordsOf(Buffer.from(content)),
      { to: 'msl', entryPoint, stage, flags },
      file,
    );
    expect(text).toContain('spvDescriptorSetBuffer');
    return text;
  };
  expect(await through(writing('spirv', 'msl', '', { run }), 'metal', scene)).toBe('pass: ');
});

describe("Tint's numbering", () => {
  // The split sampler lands on the binding that the vertex stage uses.
  const stages = (painting) => ({
    vertex: `struct Placing { value: f32 }
      @group(0) @binding(1) var<uniform> placing: Placing;
      struct Out { @builtin(position) at: vec4f, @location(2) sent: f32 }
      @vertex fn main(@builtin(vertex_index) i: u32) -> Out {
        return Out(vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1), placing.value);
      }`,
    fragment: `struct S { value: f32 }
      @group(0) @binding(0) var v_1: texture_2d<f32>;
      @group(0) @binding(1) var v_2: sampler;
      @group(0) @binding(2) var<uniform> ${painting}: S;
      @fragment fn main(@location(2) sent: f32) -> @location(0) vec4f {
        return vec4f(textureSample(v_1, v_2, vec2f(0.5)).r, sent / 255, ${painting}.value / 255, 1);
      }`,
  });

  test.each(['painting', 'v_3'])('may give two stages one binding (%s)', async (name) => {
    expect(await through(writing('spirv', 'wgsl', stages(name)), 'dawn', 'glsl-draw')).toBe('pass: ');
  });
});

describe('two buffers of one kind', () => {
  const SOURCES = {
    glsl: `#version 450
      layout(binding = 1) buffer Low { uint low; };
      layout(binding = 2) buffer High { uint high; };
      void main() { low = 11; high = 22; }`,
    hlsl: `RWStructuredBuffer<uint> high : register(u2);
      RWStructuredBuffer<uint> low : register(u1);
      [numthreads(1, 1, 1)] void main() { low[0] = 11; high[0] = 22; }`,
  };
  const scene = (language) => ({
    buffers: { low: { type: 'u32', count: 1 }, high: { type: 'u32', count: 1 } },
    steps: [
      {
        dispatch: {
          shaders: [{ language, stage: 'compute', source: SOURCES[language] }],
          bind: [
            { binding: 1, buffer: 'low' },
            { binding: 2, buffer: 'high' },
          ],
        },
      },
      { expect: { buffer: 'low', equals: [11] } },
      { expect: { buffer: 'high', equals: [22] } },
    ],
  });
  /** Each is `Type name binding`. The first gets 11. */
  function output(first, second, more = '') {
    const [a, b] = [first, second].map((text) => text.split(' '));
    const declare = ([type, name, binding]) => `layout(binding = ${binding}) buffer ${type} { uint value; } ${name};`;
    return `#version 450\n${declare(a)}${declare(b)}${more}\nvoid main() { ${a[1]}.value = ${more ? 'added' : 11}; ${b[1]}.value = 22; }`;
  }
  const ADDED = 'layout(binding = 9) uniform Added { uint added; };';
  const UNCERTAIN = /^skip: .*mine wrote `\w+` \(binding \d\), and it is not certain which resource of .*:main that is/;

  test.each([
    ['their types', 'glsl', output('Low a 2', 'High b 1'), {}, /^pass/],
    ['their names, less affixes', 'hlsl', output('A low_0 7', 'B high_0 3'), {}, /^pass/],
    ['their numbers', 'glsl', output('A a 1', 'B b 2'), {}, /^pass/],
    ['their registers', 'hlsl', output('A u1 1', 'B u2 0'), {}, /^pass/],
    ['their order, if that is stated', 'glsl', output('A a 0', 'B b 1'), { numbering: 'ordered' }, /^pass/],
    ['not by a number that only one has kept', 'glsl', output('A a 0', 'B b 1'), {}, UNCERTAIN],
    ['not by the numbers of ranges', 'hlsl', output('A u1 4', 'B u2 5'), { numbersRanges: true }, UNCERTAIN],
    ['not beside a resource that the source lacks', 'glsl', output('Low a 1', 'High b 2', ADDED), {}, UNCERTAIN],
    ['not by name where numbers are to be kept', 'glsl', output('Low a 2', 'High b 1'), { numbering: 'kept' }, /^fail/],
    [
      'and one that was to stay has not moved',
      'glsl',
      output('Low a 1', 'High b 5'),
      { numbering: 'kept' },
      /^fail: .*nothing of its kind there/,
    ],
    ['and may not share a binding', 'glsl', output('Low a 1', 'High b 1'), {}, /^fail: .*one binding, 1/],
    ['and a wrong value still fails', 'glsl', output('High a 2', 'Low b 1'), {}, /^fail/],
  ])('are told apart by %s', async (_, language, text, traits, verdict) => {
    expect(await through(writing(language, 'glsl', text, traits), 'vulkan', scene(language))).toMatch(verdict);
  });

  test('may become texel buffers, as in vkd3d', async () => {
    const text = `#version 450
      layout(binding = 0, r32ui) uniform uimageBuffer u1;
      layout(binding = 1, r32ui) uniform uimageBuffer u2;
      void main() { imageStore(u1, 0, uvec4(11)); imageStore(u2, 0, uvec4(22)); }`;
    expect(await through(writing('hlsl', 'glsl', text), 'vulkan', scene('hlsl'))).toBe('pass: ');
  });

  test("an unbound one is the scene's mistake, in the source's terms", async () => {
    const unbound = scene('glsl');
    unbound.steps[0].dispatch.bind.pop();
    const verdict = await through(writing('glsl', 'glsl', output('Low a 5', 'High b 6')), 'vulkan', unbound);
    expect(verdict).toMatch(/^error: .*nothing is bound to `High`.*binding 2/);
  });
});

describe('a constant', () => {
  const scene = (constants) => ({
    buffers: { found: { type: 'u32', count: 1 } },
    constants,
    steps: [
      {
        dispatch: {
          shaders: [
            {
              file: 'a.comp',
              source: `#version 450
                layout(constant_id = 4) const uint count = 2;
                layout(binding = 0) buffer Found { uint found; };
                void main() { uint list[count]; for (uint i = 0; i < count; i++) list[i] = 10 * i; found = list[count - 1]; }`,
            },
          ],
          bind: [{ binding: 0, buffer: 'found' }],
        },
      },
      { expect: { buffer: 'found', equals: [40] } },
    ],
  });

  test('that the compiler folds is built into its input', async () => {
    expect(await through(builtInCompiler('spirv-cross'), 'metal', scene({ count: 5 }))).toBe('pass: ');
  });

  test('is set under the id that the output gives it, and under no other', async () => {
    const text = `#version 450
      layout(constant_id = 4) const uint renamed = 2;
      layout(constant_id = 7) const uint count = 8;
      layout(binding = 0) buffer Found { uint found; };
      void main() { found = renamed * count; }`;
    expect(await through(writing('glsl', 'glsl', text), 'vulkan', scene({ count: 5 }))).toBe('pass: ');
  });

  test('that cannot be set is a skip', async () => {
    const text = '#version 450\nlayout(binding = 0) buffer Found { uint found; };\nvoid main() { found = 10; }';
    expect(await through(writing('glsl', 'glsl', text), 'vulkan', scene({ count: 5 }))).toMatch(
      /^skip: mine leaves no way/,
    );
  });

  test('that the source lacks is a mistake', async () => {
    expect(await through(builtInCompiler('spirv-cross'), 'metal', scene({ cuont: 5 }))).toMatch(/^error: .*cuont/);
  });
});
