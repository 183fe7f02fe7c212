import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Unsupported, UserError } from '../../src/base/errors.js';
import { encodePng } from '../../src/compare/png.js';
import { loadSceneFile, sceneFrom } from '../../src/scene/load.js';
import { parseYaml } from '../../src/scene/yaml.js';
import { folderWith } from '../compilers/support.js';

const SHADERS = { 'a.wgsl': '', 'b.comp': '', 'notes.txt': '' };

async function testCaseOf(text, backend = 'vulkan', files = {}) {
  const at = folderWith({ ...SHADERS, ...files, 'a.scene.yaml': text });
  return (await loadSceneFile(at('a.scene.yaml'))).caseFor(backend);
}

/** The step stands on line 7. */
const withStep = (step) => `buffers:
  total: { type: u32, count: 4 }
images:
  color: { format: rgba8unorm, size: [4, 4] }
steps:
  - expect: { buffer: total, equals: [0] }
  - ${step}
`;
const draw = (keys) => withStep(`draw: { shaders: [a.wgsl], targets: [color], vertices: 3, ${keys} }`);
const withBuffer = (buffer) => `steps: [{ expect: { buffer: b, type: u8, equals: [0] } }]\nbuffers:\n  b: ${buffer}\n`;

describe('a mistake has its file, line and cause', () => {
  test.each([
    [draw('instanses: 2'), 7, 'steps[1].draw.instanses: unknown key; did you mean instances?'],
    [draw('topology: triangles-list'), 7, 'did you mean triangle-list?'],
    [draw('instances: two'), 7, 'expected a number, not "two"'],
    [draw('instances: -1'), 7, 'must be at least 0'],
    [draw('groups: [1]'), 7, 'cannot stand beside vertices'],
    [draw('clear: [255, 0, 0, 255]'), 7, '255 is not from 0 to 1'],
    [draw('depthStencil: color'), 7, 'has no depth or stencil'],
    [draw('depthStencil: { image: color, depthWrite: true }'), 7, 'depthWrite: unknown key'],
    [draw('rejected: "("'), 7, 'Invalid regular expression'],
    [draw('rejected: ""'), 7, 'must not be empty'],
    [draw('bind: [{ binding: 0, buffer: totl }]'), 7, 'no buffer is named totl; did you mean total?'],
    [draw('bind: [{ binding: 0, buffer: toString }]'), 7, 'no buffer is named toString'],
    [draw('bind: [{ buffer: total }]'), 7, 'binding: is missing'],
    [draw('bind: [{ binding: 0, buffer: total, offset: 16 }]'), 7, 'past the end of total'],
    [draw('bind: [{ binding: 0, buffer: total }, { binding: 0, buffer: total }]'), 7, 'bound twice'],
    [draw('vertexBuffers: [{ buffer: total, attributes: [{ location: 0, format: float32x2 }] }]'), 7, 'reads 24 bytes'],
    [withStep('dispatch:\n      shaders:\n        - b.comp\n        - gone.comp'), 10, 'gone.comp does not exist'],
    [withStep('dispatch: { shaders: [notes.txt] }'), 7, 'cannot tell its language'],
    [withStep('dispatch: { shaders: { webgpu: [a.wgsl] } }'), 7, 'webgpu: unknown key'],
    [withStep('dispatch: { shaders: [b.comp], command: [sh] }'), 7, 'command: unknown key'],
    [withStep('dispatch: { shaders: [{ file: b.comp, optimizerPasses: [-o, x] }] }'), 7, 'expected a spirv-opt pass'],
    [withStep('expect: { buffer: total, equals: [1, 2, 3, 4, 5] }'), 7, 'past the end of total'],
    [withStep('expect: { buffer: total, equals: [] }'), 7, 'needs at least 1 item'],
    [withStep('expect: { buffer: total, equals: [[]] }'), 7, 'compares nothing'],
    [withStep('expect: { buffer: total }'), 7, 'needs one of equals'],
    [withStep('expect: { buffer: total, equals: [1], tolerance: 1 }'), 7, 'compared exactly'],
    [withStep('expect: { buffer: total, equals: [1], rect: [0, 0, 1, 1] }'), 7, 'rect: has no meaning'],
    [withStep('expect: { buffer: total, sameAs: total }'), 7, 'with itself'],
    [withStep('expect: { image: color, color: [0, 0, 0, 0], rect: [2, 0, 3, 1] }'), 7, 'runs outside color'],
    [withStep('expect: { image: color, color: [0, 0, 0, 0], rect: [0, 0, 0, 1] }'), 7, 'must be at least 1'],
    [withStep('expect: { image: color, color: [0, 0, 0, 0], tolerance: 255 }'), 7, 'compares nothing'],
    [withStep('expect: { image: color, color: [0, 0, 0, 0], tolerance: .inf }'), 7, 'tolerance'],
    [withStep('expect: { image: color, color: [1, 0.5, 0, 1], tolerance: 1 }'), 7, '0.5 is no stored value'],
    [withStep('expect: { image: color, color: [null] }'), 7, 'compares nothing'],
    [withStep('expect: { image: color, matches: .bashrc }'), 7, 'expected the name of a PNG'],
    [withStep('copy: { from: color, to: total }'), 7, 'copies 64 bytes, and total has 16'],
    [withStep('{}'), 7, 'needs one of draw'],
    [withStep('expect: { buffer: total, buffer: total }'), 7, 'given twice'],
    [withStep('expect: *nowhere'), 7, 'follows no finished anchor'],
    [withStep('&self [*self]'), 7, 'follows no finished anchor'],
    [withStep('!!js/function f'), 7, 'not valid YAML'],
    [withStep('draw: { a: [ }'), 7, 'not valid YAML'],
    [`${withStep('{}')}---\na: 1`, 8, 'one YAML document'],
    [withBuffer('{ type: u8, data: [1, 256] }'), 3, 'at index 1, 256 is not a whole number from 0 to 255'],
    [withBuffer('{ type: u8, count: 300, series: { from: 0 } }'), 3, '299 is not'],
    [withBuffer('{ type: u8, count: 1, data: [1, 2] }'), 3, 'the contents take 2'],
    [withBuffer('{ type: u8, data: [1,\n    [2, x]] }'), 4, 'data[1]: expected a number, not "x"'],
    [withBuffer('{ type: u8 }'), 3, 'is empty'],
    [withBuffer('{ data: [1] }'), 3, 'needs one of type, format'],
    ['steps:\n  - dispatch: { shaders: [b.comp] }', 1, 'nothing is expected'],
    ['steps:\n  - dispatch: { shaders: [b.comp], rejected: {} }', 1, 'nothing is expected'],
    ['steps:\n  - dispatch: { shaders: { vulkan: [b.comp] }, rejected: { dawn: x } }', 1, 'nothing is expected'],
    [withStep('expect: { buffer: total, greaterOrEqual: [0, 0] }'), 7, 'holds whatever is in total'],
    [withStep('expect: { buffer: total, notEquals: [-1, 0.5] }'), 7, 'holds whatever is in total'],
    [withStep('expect: { buffer: total, type: i8, less: [128] }'), 7, 'holds whatever is in total'],
    [withStep('expect: { image: color, equals: [128], tolerance: 128 }'), 7, 'holds whatever is in color'],
    [withStep('expect: { buffer: total, type: f32, equals: [1e50] }'), 7, 'too large for a 32-bit float'],
    [`\nversion: 2\n${withStep('{}')}`, 2, 'version: cannot be 2'],
    ['', 1, 'expected a map, not nothing'],
  ])('%#: $2', async (text, line, cause) => {
    const error = await testCaseOf(text).catch((each) => each);
    expect(error.message).toContain(cause);
    expect(error.message).toContain(`a.scene.yaml:${line}: `);
    expect(error.line).toBe(line);
  });
});

describe('limits', () => {
  const bomb = [...'bcdefghij'].map((name, i) => `${name}: &${name} [${`*${'abcdefghi'[i]},`.repeat(9)}]`).join('\n');
  const five = [...'abcde'].map((name) => `${name}: { format: r8unorm, size: [16384, 16384] }`);
  test.each([
    ['file size', '#'.repeat(4 * 2 ** 20 + 1), 'limit of 4 MiB'],
    ['flow nesting', '['.repeat(1e6), 'limit of 32 levels'],
    ['block nesting', '- '.repeat(1e6), 'limit of 32 levels'],
    ['tokens', ','.repeat(2e6).replace(',', '['), 'limit of 1000000 tokens'],
    ['syntax errors', `[${','.repeat(2e5)}]`, 'not valid YAML'],
    ['aliases', `a: &a 1\nb: [${'*a,'.repeat(1001)}]`, 'limit of 1000 aliases'],
    ['expansion', `a: &a [1]\n${bomb}`, 'aliases expanded'],
    ['buffer', withBuffer('{ type: f32, count: 4000000000, fill: 1 }'), 'limit of 256 MiB'],
    ['extent', withStep('{}').replace('[4, 4]', '[100000, 1]'), 'at most 16384'],
    ['image', withStep('{}').replace('[4, 4]', '[16384, 16384]'), 'limit of 256 MiB'],
    ['total', `steps: [{}]\nimages: { ${five} }`, 'limit of 1024 MiB'],
    ['commands', draw('repeat: 100000'), 'limit of 100000 commands'],
  ])('on %s', async (_, text, cause) => {
    await expect(testCaseOf(text)).rejects.toThrow(cause);
  });
});

test('a flood of mistakes is still a mistake', async () => {
  await expect(sceneFrom({ steps: Array(200_000).fill(0) }, { file: 'a' })).rejects.toThrow(UserError);
});

test('a backend that the scene leaves out is a skip', async () => {
  await expect(testCaseOf(`backends: [dawn]\n${draw('')}`)).rejects.toThrow(Unsupported);
  await expect(testCaseOf(withStep('dispatch: { shaders: { dawn: [a.wgsl] } }'))).rejects.toThrow(Unsupported);
});

test('a define keeps its spelling, and the nearest one wins', async () => {
  const step = 'dispatch: { shaders: [{ file: b.comp, defines: { A: 1.0 } }], defines: { A: 2, B: 0x10, C: true } }';
  const { commands } = (await testCaseOf(`defines: { B: 3, D: null, E: 4 }\n${withStep(step)}`)).script;
  expect(commands[1].shaders[0].defines).toEqual({ A: '1.0', B: '0x10', C: '1', D: '', E: '4' });
});

test('JSON, CRLF and a byte-order mark make no difference', async () => {
  const text = withStep('expect: { image: color, color: [1, 2, 3, 4] }');
  const plain = await testCaseOf(text);
  expect(await testCaseOf(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(plain);
  expect((await testCaseOf(JSON.stringify(parseYaml(text, '').data, null, '\t'))).script).toEqual(plain.script);
});

test.each([
  ['{ type: i16, data: [[1], -2], count: 3 }', 6, '0100feff'],
  ['{ type: u64, data: [0xfffffffffffffffe] }', 8, 'feffffffffffffff'],
  ['{ type: f16, data: [.nan, -Infinity, -0] }', 6, '007e00fc0080'],
  ['{ type: u8, count: 2, stride: 4, fill: 7 }', 8, '0700000007000000'],
  ['{ type: i8, count: 3, series: { from: 1, step: -1 } }', 3, '0100ff'],
  ['{ format: bgra8unorm, data: [1, 2, 3, 4] }', 4, '03020104'],
  ['{ file: raw.bin, fields: [{ offset: 3, type: u16, data: [258] }] }', 5, '6162000201'],
])('the buffer %s', async (buffer, size, bytes) => {
  const [built] = (await testCaseOf(withBuffer(buffer), 'vulkan', { 'raw.bin': 'ab' })).script.buffers;
  expect([built.size, Buffer.from(built.data).toString('hex')]).toEqual([size, bytes]);
});

test("an image is filled from a PNG in its own format's order", async () => {
  const png = await encodePng({ width: 1, height: 2, data: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) });
  const text =
    'images: { a: { format: bgra8unorm, size: [1, 1, 2], file: a.PNG } }\nsteps: [expect: { image: a, color: 1 }]';
  const [upload] = (await testCaseOf(text, 'dawn', { 'a.PNG': png })).script.commands;
  expect([...upload.data]).toEqual([3, 2, 1, 4, 7, 6, 5, 8]);
});

test('a draw clears only when told to, and a read is shared only while nothing comes between', async () => {
  const look = '\n  - expect: { buffer: total, equals: [0] }';
  const kindsOf = async (text) => (await testCaseOf(text)).script.commands.map(({ kind }) => kind);
  expect(await kindsOf(draw('') + look + look)).toEqual(['read-buffer', 'draw', 'read-buffer']);
  expect(await kindsOf(draw('clear: true, repeat: 2'))).toEqual(['read-buffer', 'clear', 'draw', 'draw']);
});

test('no mutation of a scene gets anything but a testCase or a plain refusal', async () => {
  const file = folderWith(SHADERS)('a.scene.yaml');
  const keys = 'clear: { depth: 1 }, vertexBuffers: [{ buffer: total, attributes: [{ location: 0, format: uint8 }] }]';
  const seed = `${draw(keys)}  - expect: { image: color, color: [1, 2], rect: [0, 0, 1, 1] }\n  - copy: { from: total, to: color }`;
  const words = seed.split(/(\w+)/);
  const odd = fc.constantFrom(
    ...words,
    '',
    '-1',
    '1e99',
    '.nan',
    '9'.repeat(30),
    'null',
    '[]',
    '{}',
    '*a',
    '&a ',
    '<<',
  );
  const mutated = fc.asyncProperty(
    fc.array(fc.tuple(fc.nat(words.length - 1), odd), { maxLength: 2 }),
    async (edits) => {
      try {
        const { data, origin } = parseYaml(edits.reduce((all, [at, word]) => all.with(at, word), words).join(''), file);
        (await sceneFrom(data, origin)).caseFor('dawn');
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    },
  );
  await fc.assert(mutated, { seed: 1, numRuns: 300 });
});

describe('a step that is rejected on some backends only', () => {
  const scene = (rejected) => `buffers: { a: { type: u8, count: 64 }, b: { type: u8, count: 64 } }
images: { color: { format: rgba8unorm, size: [4, 4] } }
backends: [dawn, vulkan]
steps:
  - expect: { image: color, color: [0] }
  - draw: { shaders: [a.wgsl], targets: [color], vertices: 3, rejected: ${rejected} }
  - expect: { image: color, color: [1] }
  - copy: { from: color, to: a }
  - expect: { buffer: a, equals: [1] }
  - expect: { buffer: b, equals: [0] }
  - expect: { buffer: b, sameAs: a }
  - clear: { image: color }
  - expect: { image: color, color: [0] }
`;
  const judged = async (rejected, backend) =>
    (await testCaseOf(scene(rejected), backend)).expectations.map(({ line }) => line);

  test('waives there only what it might have reached, and says so', async () => {
    expect(await judged('{ dawn: x }', 'dawn')).toEqual([5, 10, 13]);
    expect((await testCaseOf(scene('{ dawn: x }'), 'dawn')).notes).toHaveLength(3);
    expect(await judged('{ dawn: x }', 'vulkan')).toEqual([5, 7, 9, 10, 11, 13]);
  });

  test.each(['x', '{ dawn: x, vulkan: y }'])(
    'differs from %s, after which everything is compared',
    async (rejected) => {
      expect(await judged(rejected, 'dawn')).toEqual([5, 7, 9, 10, 11, 13]);
    },
  );

  test('must be accepted on the others', async () => {
    const text = 'steps:\n  - dispatch: { shaders: [b.comp], rejected: { dawn: x } }';
    expect(await testCaseOf(text, 'vulkan')).toMatchObject({ passesByRunning: true, rejections: [] });
    expect(await testCaseOf(text, 'dawn')).toMatchObject({ passesByRunning: false, rejections: [{ command: 0 }] });
  });
});
