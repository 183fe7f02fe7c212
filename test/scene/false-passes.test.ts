// Expectations that must not pass, each beside one that must. They run on a real device, and through the API.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readPng } from '../../src/compare/png.js';
import { openSession, runScenes } from '../../src/index.js';
import { folderWith, setVariable } from '../compilers/support.js';
import { withLinks } from '../support/platform.js';

let session: Awaited<ReturnType<typeof openSession>>;
beforeAll(async () => {
  session = await openSession('vulkan', { validation: false });
});
afterAll(() => session.close());

async function verdictOf(text, files = {}, name = 'a.scene.yaml') {
  const { status, message } = await session.run(folderWith({ ...files, [name]: text })(name));
  return `${status}: ${message}`;
}
const amber = (text, files = {}) => verdictOf(`#!amber\n${text}\n`, files, 'a.amber');
const buffers = (got, wanted, keys = '') =>
  `buffers: { got: { ${got} }, wanted: { ${wanted} } }\nsteps: [{ expect: { buffer: got, sameAs: wanted, ${keys} } }]`;
const buffer = (contents, keys) => `buffers: { b: { ${contents} } }\nsteps: [{ expect: { buffer: b, ${keys} } }]`;
const image = (format, contents, ...expectations) =>
  `images: { i: { format: ${format}, size: [1, 1], ${contents} } }
steps: [${expectations.map((keys) => `{ expect: { image: i, ${keys} } }`)}]`;
const png = (samples) =>
  sharp(samples, { raw: { width: 1, height: 1, channels: 4 } })
    .toColourspace(samples instanceof Uint16Array ? 'rgb16' : 'srgb')
    .png()
    .toBuffer();
const TOO_TOLERANT = /^error: .*lets every value pass/;

test.each([
  ['type: f32, count: 2', 'type: i32, data: [10, 20]', 'tolerance: 0.001', /^fail: .*expected 10, got 0/s],
  ['type: f32, count: 2', 'type: i32, data: [10, 20]', 'measure: rmse, tolerance: 1', /^fail/],
  ['type: f32, data: [10, 20]', 'type: i32, data: [10, 20]', 'tolerance: 0.001', /^pass/],
  ['type: u32, data: [4294967295]', 'type: i32, data: [-1]', '', /^fail/],
  ['type: u32, data: [7]', 'type: i32, data: [7]', '', /^pass/],
  ['type: f32, count: 1', 'type: u8, data: [0, 0, 0, 128]', '', /^fail/],
  ['type: u32, data: [513]', 'type: u8, data: [1, 2, 0, 0]', '', /^pass/],
  ['type: f32, count: 1', 'type: u16, data: [9, 9]', 'tolerance: 0.5', /^error: .*differ in type/],
  ['type: u32, data: [1, 2, 9]', 'type: u32, data: [1, 2, 0]', 'type: u64', /^fail: .*4 bytes past the last/],
  ['type: u8, data: [1, 2, 9]', 'type: u8, data: [1, 2, 0]', 'type: f16, measure: rmse, tolerance: 1', /^fail/],
  ['type: u32, data: [1, 2, 9]', 'type: u32, data: [1, 2, 9]', 'type: u64', /^pass/],
  ['type: u8, count: 4', 'type: u8, count: 4', 'measure: histogram-emd, tolerance: 0.999', TOO_TOLERANT],
  ['format: rgb10a2unorm, count: 1', 'format: rgb10a2unorm, count: 1', 'measure: rmse, tolerance: 886', TOO_TOLERANT],
  ['format: rgb10a2unorm, count: 1', 'format: rgb10a2unorm, count: 1', 'measure: rmse, tolerance: 885', /^pass/],
])('sameAs of { %s } and { %s } with { %s }', async (got, wanted, keys, verdict) => {
  expect(await verdictOf(buffers(got, wanted, keys))).toMatch(verdict);
});

describe('a tolerance that admits every value is a mistake', () => {
  test.each([
    ['r8unorm', 'color: 128, tolerance: 128', 'color: 127, tolerance: 127'],
    ['r8unorm', 'color: 255, tolerance: { relative: 1 }', 'color: 100, tolerance: { relative: 1 }'],
    ['r8sint', 'color: 0, tolerance: 128', 'color: 0, tolerance: 127'],
    ['r16uint', 'equals: [32768], tolerance: 32768', 'equals: [0], tolerance: 32768'],
    ['rg8unorm', 'color: [128, null], tolerance: [128, 0]', 'color: [128, 0], tolerance: [128, 0]'],
    ['r16float', 'color: 0, tolerance: 65504', 'color: 0, tolerance: 65000'],
    ['r32float', 'equals: [0], tolerance: 1e39', 'equals: [0], tolerance: 1e38'],
    ['depth32float', 'color: 0.5, tolerance: 0.5', 'color: 0.25, tolerance: 0.5'],
    ['rgba8unorm', 'matches: grey.png, tolerance: 128', 'matches: black.png, tolerance: 128'],
  ])('%s: %s', async (format, loose, sound) => {
    const files = {
      'expected-images/grey.png': await png(new Uint8Array(4).fill(128)),
      'expected-images/black.png': await png(new Uint8Array(4)),
    };
    expect(await verdictOf(image(format, '', loose), files)).toMatch(TOO_TOLERANT);
    expect(await verdictOf(image(format, '', sound), files)).toMatch(/^pass/);
  });

  test.each([
    ['EXPECT b IDX 0 TOLERANCE 128 EQ 128', TOO_TOLERANT],
    ['EXPECT b IDX 0 TOLERANCE 127 EQ 127', /^pass/],
    ['EXPECT b IDX 0 GE 0', /^error: .*compares nothing/],
    ['EXPECT b RMSE_BUFFER c TOLERANCE 255', TOO_TOLERANT],
    ['EXPECT b EQ_BUFFER b', /^error: .*with itself/],
    ['EXPECT i IDX 0 0 SIZE 1 1 EQ_RGBA 128 128 128 128 TOLERANCE 1', TOO_TOLERANT],
    ['EXPECT i IDX 0 0 SIZE 1 1 EQ_RGBA 0 0 0 0 TOLERANCE 0.9', /^pass/],
  ])('in Amber: %s', async (line, verdict) => {
    const declared = ['b', 'c'].map((name) => `BUFFER ${name} DATA_TYPE uint8 SIZE 4 FILL 0\n`).join('');
    expect(await amber(`${declared}IMAGE i FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 1 HEIGHT 1 FILL 0\n${line}`)).toMatch(
      verdict,
    );
  });
});

test.each([
  ['type: u64, data: [9007199254740992]', 'equals: [9007199254740993.0]', /^fail: .*expected 9007199254740993,/s],
  ['type: i64, data: [-9007199254740992]', 'equals: [-9.007199254740993e15]', /^fail/],
  ['type: u64, data: [9007199254740993.0]', 'equals: [9007199254740992]', /^fail/],
  ['type: u64, count: 1, fill: 18446744073709551615.0', 'equals: [18446744073709551615]', /^pass/],
  ['type: u64, data: [1000000000000000000]', 'equals: [1e18]', /^pass/],
  ['type: u64, data: [4503599627370498]', 'equals: [4503599627370497.5]', /^error: .*fraction/],
  ['type: f32, data: [1.8446744e19]', 'equals: [1.8446744e19], tolerance: 1.2345678e17', /^pass/],
])('a large number keeps its digits: { %s } and { %s }', async (contents, keys, verdict) => {
  expect(await verdictOf(buffer(contents, keys))).toMatch(verdict);
});

describe('a 16-bit PNG', () => {
  const deep = async () => {
    const bytes = await png(Uint16Array.of(32800, 100, 1, 65535));
    return {
      'a.png': bytes,
      'expected-images/a.png': bytes,
      'even.png': await png(Uint16Array.of(257, 514, 0, 65535)),
    };
  };

  test.each([
    ['rgba16unorm', 'file: a.png', 'color: [32800, 100, 1, 65535]', /^pass/],
    ['rgba16uint', 'file: a.png', 'color: [32800, 100, 1, 65535]', /^pass/],
    ['r32float', 'file: a.png', `color: ${32800 / 65535}`, /^pass/],
    ['r16sint', 'file: a.png', 'color: 0', /^error: .*32800 is not a whole number from/],
    ['rgba8unorm', 'file: a.png', 'color: [128]', /^error: .*8 bits cannot hold its sample 32800/],
    ['rgba8unorm', 'file: even.png', 'color: [1, 2, 0, 255]', /^pass/],
    ['rgba16unorm', 'fill: [32800, 100, 1, 65535]', 'matches: a.png', /^pass/],
    ['rgba16unorm', 'fill: [32801, 100, 1, 65535]', 'matches: a.png', /^fail: .*expected \[32800, .*got \[32801,/s],
    ['rgba16unorm', 'fill: [32801, 100, 1, 65535]', 'matches: a.png, tolerance: 1', /^pass/],
    ['rgba8unorm', 'fill: [128, 0, 0, 255]', 'matches: a.png', /^fail/],
    ['rgba8unorm', 'fill: [128, 0, 0, 255]', 'matches: a.png, tolerance: 1', /^pass/],
  ])('with %s, { %s } and { %s }', async (format, contents, keys, verdict) => {
    expect(await verdictOf(image(format, contents, keys), await deep())).toMatch(verdict);
  });

  test('is not cut short in Amber', async () => {
    expect(await amber('BUFFER b FORMAT R8G8B8A8_UNORM FILE PNG a.png', await deep())).toMatch(/^error: .*16 bits/);
  });
});

test('a lone carriage return ends a comment', async () => {
  const steps = [1, 2].map((value) => `  - expect: { buffer: b, equals: [${value}] } # why\r`).join('');
  expect(await verdictOf(`buffers: { b: { type: u32, data: [1] } }\nsteps:\n${steps}`)).toMatch(/^fail: .*yaml:4:/);
  expect(await amber('BUFFER b DATA_TYPE int32 DATA 1 END # why\rEXPECT b IDX 0 EQ 2')).toMatch(/^fail: .*amber:3:/);
});

describe('a requirement that Vulkan does not name', () => {
  test.each([
    ['shaderInt46', /^error: .*yaml:1: shaderInt46 is unknown.*did you mean shaderInt/],
    ['shader-f16', /^error/],
    ['VK_EXT_mesh_shaders', /^error: .*did you mean VK_EXT_mesh_shader\?/],
    ['VK_ACME_of_next_year', /^skip: .*is unknown/],
    ['sparseResidency16Samples, shaderInt46', /^error/],
    ['VK_QCOM_tile_properties', /^skip: (?!.*unknown)/],
    ['shaderInt64, VK_VERSION_1_1, VK_SUBGROUP_FEATURE_BASIC_BIT', /^pass/],
  ])('%s', async (names, verdict) => {
    expect(await verdictOf(`requires: [${names}]\n${buffer('type: u32, count: 1', 'equals: [0]')}`)).toMatch(verdict);
  });

  test('in Amber', async () => {
    expect(await amber('DEVICE_EXTENSION VK_KHR_16bit_storag')).toMatch(/^error: .*VK_KHR_16bit_storage\?/);
  });
});

describe('rejected', () => {
  const rejected = (shader, pattern) => `steps: [{ dispatch: { shaders: [${shader}], rejected: '${pattern}' } }]`;
  const FILES = {
    'missing.comp': '#version 450\n#include "nested.glsl"\nvoid main() {}',
    'missing.hlsl': '#include <nested.h>\n[numthreads(1, 1, 1)] void main() {}',
    'broken.comp': '#version 450\n#include "lib/nested.h"\nvoid main() {}',
    'lib/nested.h': 'int a = b;\n',
    'a.wgsl': '@compute @workgroup_size(1) fn main() {}',
  };

  test.each([
    ['broken.comp', 'undeclared', /^pass/],
    ['broken.comp', 'nested\\.h:1: error', /^pass/],
    ['broken.comp', 'undeclared|', /^error: .*matches the empty string/],
    ['broken.comp', '(nested)?', /^error/],
    ['broken.comp', 'nested', /^fail/],
    ['broken.comp', '.*nested.*', /^fail/],
    ['missing.comp', 'nested', /^fail/],
    ['missing.comp', 'nested.glsl', /^fail/],
    ['missing.hlsl', 'nested', /^fail/],
  ])('%s with /%s/', async (shader, pattern, verdict) => {
    expect(await verdictOf(rejected(shader, pattern), FILES)).toMatch(verdict);
  });

  test.each([
    ['error: out of bounds', 1, /^pass/],
    ["error: thread 'main' panicked at is out of bounds", 255, /^pass/],
    ['out of bounds', 101, /^fail: .*crashed/],
    ['out of bounds', 134, /^fail: .*crashed/],
    ["thread 'main' (7) panicked at src/main.rs:7:5:\nout of bounds", 1, /^fail: .*crashed/],
    ["cc: cc.cpp:7: void f(int): Assertion `in_bounds' failed.", 1, /^fail: .*crashed/],
    ['Traceback (most recent call last):\nIndexError: out of bounds', 1, /^fail: .*crashed/],
    ['ir.cc:12 internal compiler error: out of bounds', 1, /^fail: .*crashed/],
    [undefined, 0, /^fail: .*crashed/],
  ])('a compiler that says %j and exits with %d', async (words, code, verdict) => {
    const at = folderWith({
      'config.yaml': 'compilers: { cc: { command: [./cc.cjs], from: wgsl, to: spirv } }',
      'cc.cjs': words ? `console.error(${JSON.stringify(words)}); process.exit(${code})` : 'throw new Error("bounds")',
    });
    setVariable('INTERSTAGE_CONFIG', at('config.yaml'));
    expect(await verdictOf(`compiler: cc\n${rejected('a.wgsl', 'bounds')}`, FILES)).toMatch(verdict);
  });
});

describe('--update', () => {
  const update = async (scene) =>
    (await runScenes(scene, { backends: ['vulkan'], validation: false, update: true })).results[0];

  test.each([
    ['a value that no PNG holds', image('r32float', 'fill: 7', 'matches: a.png')],
    ['a later expectation', image('r8unorm', 'fill: 7', 'matches: a.png', 'color: 8')],
    ['an earlier expectation', image('r8unorm', 'fill: 7', 'color: 8', 'matches: a.png')],
  ])('keeps a good image when the scene fails by %s', async (_, scene) => {
    const good = await png(Uint8Array.of(1, 0, 0, 255));
    const at = folderWith({ 'a.scene.yaml': scene, 'expected-images/a.png': good });
    expect((await update(at('a.scene.yaml'))).message).toMatch(/did not write .*a\.png, because the scene fails/);
    expect(readFileSync(at('expected-images/a.png'))).toEqual(good);
  });

  test('keeps the 16 bits of an image', async () => {
    const scene = image('r16unorm', 'fill: 1234', 'matches: a.png');
    const at = folderWith({ 'a.scene.yaml': scene, 'expected-images/a.png': await png(new Uint16Array(4)) });
    expect((await update(at('a.scene.yaml'))).status).toBe('pass');
    expect([...(await readPng(at('expected-images/a.png'))).samples16]).toEqual([1234, 0, 0, 65535]);
  });

  withLinks('writes nothing through a linked expected-images', async () => {
    const at = folderWith({ 'received/a.scene.yaml': image('r8unorm', '', 'matches: a.png'), 'mine/keep': '' });
    symlinkSync(at('mine'), at('received/expected-images'), 'junction');
    expect((await update(at('received/a.scene.yaml'))).message).toContain('must be a folder, not a link');
    expect(existsSync(at('mine/a.png'))).toBe(false);
  });
});

describe('files as Windows writes them', () => {
  const program = (shader) => `buffers: { b: { type: u32, count: 1 } } # é
steps: [{ dispatch: { shaders: [${shader}], bind: [{ binding: 0, buffer: b }] } }, { expect: { buffer: b, equals: [7] } }]`;

  test.skipIf(process.platform === 'win32').each([
    [program('lib\\a.comp'), /backslash separates folders only on Windows/],
    [program('"lib\\a.comp"'), /backslash starts an escape/],
    [program('"lib\\tone.comp"'), /backslash starts an escape/],
    [program('"lib\\sum.comp"'), /backslash starts an escape/],
    [buffer('type: u8, file: lib\\a.comp', 'equals: [0]'), /backslash separates/],
    [image('r8unorm', '', 'matches: lib\\a.png'), /backslash separates/],
  ])('a backslash in a path is named as the cause: %#', async (scene, cause) => {
    expect(await verdictOf(scene, { 'lib/a.comp': '' })).toMatch(cause);
  });
});

// The next float after 1 is 1 + 2^-23, 2^-10 or 2^-52; below 1 the steps are half as long.
test.each([
  [buffer(`type: f32, data: [${1 + 2 * 2 ** -23}]`, 'equals: [1], tolerance: { ulps: 2 }'), /^pass/],
  [buffer(`type: f32, data: [${1 + 3 * 2 ** -23}]`, 'equals: [1], tolerance: { ulps: 2 }'), /2 ULPs.*\(3 ULPs away\)/s],
  [buffer(`type: f32, data: [${1 - 3 * 2 ** -24}]`, 'equals: [1], tolerance: { ulps: 2 }'), /3 ULPs away/],
  [buffer(`type: f16, data: [${-1 - 2 ** -10}]`, 'equals: [-1], tolerance: { ulps: 1 }'), /^pass/],
  [buffer(`type: f64, data: [${1 + 2 * 2 ** -52}]`, 'equals: [1], tolerance: { ulps: 1 }'), /2 ULPs away/],
  [buffer(`type: f16, data: [${-(2 ** -24)}]`, `equals: [${2 ** -24}], tolerance: { ulps: 1 }`), /2 ULPs away/],
  [buffer('type: f16, data: [Infinity]', 'equals: [65504], tolerance: { ulps: 4 }'), /^fail/],
  [buffer('type: f32, data: [NaN]', 'equals: [1], tolerance: { ulps: 4 }'), /^fail/],
  [buffer('type: f32, data: [0.001]', 'equals: [0], tolerance: { ulps: 1, absolute: 0.01 }'), /^pass/],
  [buffer(`type: f32, data: [${1 + 2 ** -23}]`, 'notEquals: [1], tolerance: { ulps: 1 }'), /^fail/],
  [buffer('type: f16, data: [1]', 'equals: [1], tolerance: { ulps: 65536 }'), TOO_TOLERANT],
  [buffer('type: u32, data: [1]', 'equals: [1], tolerance: { ulps: 1 }'), /^error.*only for floats/],
  [buffers(`type: f16, data: [${1 + 2 ** -10}]`, 'type: f16, data: [1]', 'tolerance: { ulps: 1 }'), /^pass/],
  [buffers(`type: f16, data: [${1 + 2 ** -9}]`, 'type: f16, data: [1]', 'tolerance: { ulps: 1 }'), /2 ULPs away/],
  [buffers('type: f16, data: [2]', 'type: f16, data: [1]', 'tolerance: { ulps: 65536 }'), TOO_TOLERANT],
  [buffers('type: f32, data: [1]', 'type: u32, data: [1]', 'tolerance: { ulps: 1 }'), /^error.*of one type/],
  [buffers('type: f32, count: 1', 'type: f32, count: 1', 'measure: rmse, tolerance: { ulps: 1 }'), /^error/],
  [image('r16float', `fill: [${2 + 2 ** -9}]`, 'color: [2], tolerance: { ulps: 1 }'), /^pass/],
  [image('r16float', `fill: [${2 + 2 ** -8}]`, 'color: [2], tolerance: { ulps: 1 }'), /^fail/],
  [image('rg11b10ufloat', `fill: [${1 + 2 ** -6}, 1, 1]`, 'color: [1], tolerance: { ulps: 1 }'), /^pass/],
  [image('r8unorm', 'fill: [2]', 'color: [2], tolerance: { ulps: 1 }'), /^error.*only for floats/],
  [image('r16float', 'fill: [1]', 'matches: a.png, tolerance: { ulps: 1 }'), /^error.*beside matches/],
])('a tolerance in ULPs: %s', async (scene, verdict) => {
  expect(await verdictOf(scene)).toMatch(verdict);
});

test('a wrong value in an image is named by its pixel, layer and channel', async () => {
  const scene = (size, keys) =>
    `images: { i: { format: bgra8unorm, size: ${size}, fill: [1, 2, 3, 4] }, j: { format: bgra8unorm, size: ${size}, fill: [1, 2, 9, 4] } }
steps: [{ expect: { image: i, ${keys} } }]`;
  expect(await verdictOf(scene('[3, 2]', 'offset: 20, equals: [1, 7]'))).toMatch(
    /\n {2}\(2, 1\)\.g expected 7, got 2$/,
  );
  expect(await verdictOf(scene('[3, 2, 2]', 'offset: 28, equals: [7]'))).toMatch(/\(1, 0, 1\)\.r expected 7, got 1$/);
  expect(await verdictOf(scene('[1, 1]', 'sameAs: j'))).toMatch(/\(0, 0\)\.b expected 9, got 3$/);
});
