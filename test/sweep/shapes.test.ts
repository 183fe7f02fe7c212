import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { builtInCompiler } from '../../src/compilers/built-in.js';
import { featuresOf, placedFeaturesOf } from '../../src/sweep/features.js';
import { shrink } from '../../src/sweep/findings.js';
import { INTERFACES } from '../../src/sweep/interfaces.js';
import { rowOf } from '../../src/sweep/picture.js';
import { pipelineOf } from '../../src/sweep/pipeline.js';
import { isLegal } from '../../src/sweep/rules.js';
import { createGenerator } from '../../src/sweep/sequence.js';
import { allFields, vector } from '../../src/sweep/shape.js';
import { profilesOf } from '../../src/sweep/subject.js';
import { indicesOf } from '../../src/sweep/sweep.js';
import { gistOf, signatureOf } from '../../src/sweep/symptom.js';
import { writeSources } from '../../src/sweep/write/skeleton.js';

const generated = (backend, count, seed = 1, compiler = undefined) =>
  range(count).map(createGenerator(INTERFACES, profilesOf(compiler && builtInCompiler(compiler), backend), seed));
const sizeOf = ({ ports }) => ports.flatMap(({ fields }) => allFields(fields)).length;
const plain = (language, ...fields) => ({
  language,
  stages: ['vertex', 'fragment'],
  styles: [],
  ports: [{ fields: [] }, { fields }, { fields: [{ type: vector('f32', 4) }] }],
});

describe('the generator', () => {
  const all = { vulkan: generated('vulkan', 700), metal: generated('metal', 700) };

  test('gives a seed the same shapes on every machine, in whatever order they are asked for', () => {
    const digest = createHash('sha256').update(JSON.stringify(all.vulkan.map(({ shape }) => shape)));
    expect(digest.digest('hex').slice(0, 16)).toMatchInlineSnapshot(`"104a29ab413e1396"`);
    expect(createGenerator(INTERFACES, profilesOf(undefined, 'vulkan'), 1)(650)).toEqual(all.vulkan[650]);
    for (const seed of [2, 2 ** 32 + 1]) expect(generated('vulkan', 20, seed)).not.toEqual(all.vulkan.slice(0, 20));
  });

  test('starts small, and keeps to its own rules', () => {
    const sizes = all.vulkan.map(({ shape }) => sizeOf(shape));
    expect(Math.max(...sizes.slice(0, 60))).toBeLessThan(8);
    expect(Math.max(...sizes.slice(600))).toBeGreaterThan(30);
    const others = [...generated('vulkan', 300, 1, 'slang'), ...generated('dawn', 300, 1, 'naga')];
    expect([...all.vulkan, ...all.metal, ...others].filter(({ shape, profile }) => !isLegal(shape, profile))).toEqual(
      [],
    );
  });

  test('reaches every feature among its random shapes', () => {
    const seen = new Set(
      [...all.vulkan.slice(300), ...all.metal.slice(300)].flatMap(({ shape }) => [...featuresOf(shape)]),
    );
    const wanted = `nested-struct block array matrix packed-components gap reordered-members unread-member narrower-input
      mixed-scalars flat linear perspective centroid sample shared-struct struct-as-data nested-vertex-input wrapped-color
      tessellation geometry mesh per-patch per-primitive buffer-records stale-attributes leftover early-return helpers
      dynamic-index f16 f64 glsl wgsl msl`;
    expect(wanted.split(/\s+/).filter((feature) => !seen.has(feature))).toEqual([]);
  });

  test('gives every component of a pipeline a number of its own, below the drift of a vertex', () => {
    for (const { shape } of all.vulkan) {
      const values = pipelineOf(shape).links.flatMap(({ role, outputs }) =>
        outputs.values.slice(role === 'colors' ? 1 : 0),
      );
      const numbers = values.flatMap((value) => value.numbers);
      expect(new Set(numbers).size).toBe(numbers.length);
      expect(Math.max(...numbers)).toBeLessThan(500);
    }
  });

  test('gives a bare compiler nothing that only our legalizer can take', () => {
    const features = (shapes) => new Set(shapes.flatMap(({ shape }) => [...featuresOf(shape)]));
    const traits = generated('dawn', 300, 1, 'naga').flatMap(({ shape }) => placedFeaturesOf(shape));
    expect(traits).not.toContain('varyings: narrower-input');
    const wgsl = features(generated('vulkan', 300, 1, 'naga'));
    expect(['struct', 'array', 'matrix', 'leftover', 'no-locations'].filter((each) => wgsl.has(each))).toEqual([]);
  });

  test('shards hold each shape once', () => {
    const shards = range(3).map((index) => [...indicesOf(50, { index: index + 1, count: 3 })]);
    expect(shards.flat().sort((a, b) => a - b)).toEqual(range(50));
  });
});

test('the expected row follows from the shape alone', () => {
  const shape = plain(
    'glsl',
    { type: vector('f32', 3), narrowed: 2 },
    { type: vector('f32', 1), unread: true },
    { type: vector('f32', 1), interpolation: 'linear' },
    { type: vector('i32', 1), interpolation: 'flat' },
  );
  // At pixel 0 of 3 the weights are 5/12, 5/12 and 2/12; over w they are 10 : 5 : 1, so the vertex is 7/16.
  // At pixel 1 they are 1/4, 1/4 and 1/2, so it is 5/4.
  expect(rowOf(pipelineOf(shape))).toEqual([
    [1 + 218.75, 2 + 218.75, 0, 0],
    [5 + 625, 0, 0, 0],
    [6, 0, 0, 0],
  ]);
});

test('a flat array of structs in a block, as GLSL', () => {
  const cells = {
    kind: 'array',
    length: 2,
    element: { kind: 'struct', members: [{ type: vector('i32', 4), narrowed: 3 }] },
  };
  const block = { kind: 'struct', block: true, members: [{ type: cells, interpolation: 'flat' }] };
  const [vertex, fragment] = writeSources(pipelineOf(plain('glsl', { type: block, gap: 2 })));
  expect(vertex.text).toContain('struct S0 { ivec4 f0; };\nlayout(location = 2) out Block_v0 { flat S0 f0[2]; } v0;');
  expect(vertex.text).toContain('v0.f0[1].f0 = ivec4(vec4(5.0, 6.0, 7.0, 8.0) + drift);');
  expect(fragment.text).toContain('struct S0 { ivec3 f0; };\nlayout(location = 2) in Block_v0 { flat S0 f0[2]; } v0;');
});

test('shrinking leaves only what the failure needs, and tries only legal shapes', async () => {
  const needs = (shape) => ['struct-in-array', 'gap'].every((feature) => featuresOf(shape).has(feature));
  const starts = generated('vulkan', 700).filter(({ shape }) => needs(shape) && sizeOf(shape) > 20);
  expect(starts.length).toBeGreaterThan(10);
  for (const { shape, profile } of starts.slice(0, 10)) {
    let smallest = shape;
    const fails = async (each) => {
      expect(isLegal(each, profile)).toBe(true);
      return needs(each) ? each : undefined;
    };
    for await (const smaller of shrink(INTERFACES, { shape, profile }, fails)) smallest = smaller;
    expect(smallest.styles).toEqual([]);
    // The colour, an array of a struct of one member, perhaps another field for the gap, and one for each boundary.
    expect(sizeOf(smallest)).toBeLessThanOrEqual(3 + smallest.stages.length);
  }
});

test('a signature keeps the cause and drops what changes with the shape', () => {
  const of = (message) => signatureOf(gistOf(message));
  const wgsl = (place, type) =>
    `a.scene.yaml: Error while parsing WGSL: :${place} error: cannot apply '@location' to declaration of type '${type}'\n  @location(0) v0`;
  expect(of(wgsl('3:5', 'array<f32, 2>'))).toBe(of(wgsl('14:1', 'S0')));
  expect(of(wgsl('3:5', 'S0'))).not.toBe(
    of("a.scene.yaml: Error while parsing WGSL: :3:5 error: '@location(0)' appears multiple times"),
  );
  const cpp = (expression) => `error: no match for 'operator=' in '${expression}'`;
  expect(of(cpp("a = b.operator[]<'x', 'y'>()"))).toBe(of(cpp('c = d')));
  expect(gistOf('a.vert: naga: error: Entry point main is invalid\n = Argument 1 varying error\n = The cause')).toBe(
    'The cause',
  );
});
