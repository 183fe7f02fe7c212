import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { VK_FORMATS } from '../../runners/vulkan/api.generated.js';
import { UserError } from '../../src/base/errors.js';
import { formatNamed } from '../../src/captures/fossilize/formats.js';
import { check } from '../../src/index.js';
import { FORMATS } from '../../src/job/formats.js';
import { folderWith } from '../support/pipelines.js';
import { capturesIn, fixture, verdictsOf } from './support.js';

const [LAYER, RECORDER] = [fixture('fossilize', 'layer.foz'), fixture('fossilize', 'recorder.foz')];
const hash = (number) => number.toString(16).padStart(16, '0');

/** Each entry with its header. */
function entriesOf(file) {
  const bytes = readFileSync(file);
  const entries = [];
  for (let at = 16; at < bytes.length; at += entries.at(-1).length) {
    entries.push(bytes.subarray(at, at + 56 + bytes.readUInt32LE(at + 40)));
  }
  return entries;
}

const tagOf = (entry) => Number.parseInt(entry.toString('latin1', 0, 24), 16);
const archiveOf = (entries) => Buffer.concat([readFileSync(RECORDER).subarray(0, 16), ...entries]);
const saved = (bytes) => join(folderWith({ 'a.foz': bytes }).path, 'a.foz');
const checked = (bytes) => check([saved(bytes)], { target: 'vulkan' });

function withPayload(entry, stored, format = 1, size = stored.length) {
  const sizes = Uint32Array.of(stored.length, format, crc32(stored), size);
  return Buffer.concat([entry.subarray(0, 40), Buffer.from(sizes.buffer), stored]);
}

/** The recorder's archive, with the entry of this tag and hash replaced. */
function edited(tag, name, edit) {
  const isIt = (entry) => tagOf(entry) === tag && entry.toString('latin1', 24, 40) === name;
  return archiveOf(entriesOf(RECORDER).map((entry) => (isIt(entry) ? edit(Buffer.from(entry)) : entry)));
}

const replacing = (from, to) => (entry) =>
  withPayload(entry, Buffer.from(entry.toString('latin1', 56).replace(from, to), 'latin1'));

const UNFED_MODULE = 'd28ecaaa100522af';

test('gives each pipeline of an application its verdict', async () => {
  const result = await check([LAYER], { target: 'vulkan' });
  const faulty = Object.entries(verdictsOf(result)).filter(([, verdict]) => verdict !== 'ok');
  expect(Object.fromEntries(faulty)).toEqual({
    '027445d1e45e10c7': 'error',
    f8855c1241552982: 'error',
    '66132ae929017780': expect.stringMatching(/warning|error/),
  });
  expect(result.pipelines).toHaveLength(12);
  expect(new Set(result.diagnostics.map(({ pipeline }) => pipeline))).toEqual(new Set(faulty.map(([name]) => name)));
  expect(result).toMatchObject({ ok: false, notes: [], gaps: [] });
});

describe('state', async () => {
  const { captures } = await capturesIn([RECORDER]);
  const named = (number) => captures.find(({ name }) => name === hash(number));
  const ATTRIBUTES = [
    { location: 0, format: 'rgb32float', binding: 0, stride: 16 },
    { location: 2, format: 'rg16sint', binding: 0, stride: 16 },
  ];

  test('lists no library that a pipeline links, and one that none links', () => {
    expect(captures.map(({ name }) => name)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9].map(hash));
    expect(named(8).stages.map(({ entryPoint }) => entryPoint.stage)).toEqual(['fragment']);
    expect(named(8).state).toEqual({});
  });

  test('comes from the subpass that the pipeline names', () => {
    const blend = {
      color: { operation: 'reverse-subtract', srcFactor: 'src-alpha', dstFactor: 'one-minus-dst' },
      alpha: { operation: 'max', srcFactor: 'src-alpha-saturated', dstFactor: 'constant-alpha' },
    };
    expect(named(1).state).toEqual({
      topology: 'triangle-strip',
      attributes: ATTRIBUTES,
      rasterizerDiscard: false,
      targets: [{ format: 'rgb10a2unorm', writeMask: 7, blend }, null, { format: 'rg16uint', writeMask: 0 }],
      depthStencil: 'depth24plus-stencil8',
    });
  });

  test('is unknown where it is dynamic', () => {
    expect(named(2).state).toEqual({
      topology: 'triangle-strip',
      targets: [{ format: 'bgra8unorm-srgb' }],
      depthStencil: null,
    });
  });

  test('follows attachments to the locations that they are mapped to', () => {
    expect(named(3).state).toMatchObject({ targets: [{ format: 'rgba16float' }], depthStencil: 'stencil8' });
    expect(named(3).stages.map(({ entryPoint }) => entryPoint.stage)).toEqual(['vertex', 'fragment']);
  });

  test('has no targets where nothing is rasterized', () => {
    expect(named(6).state).toEqual({ topology: 'triangle-strip', attributes: ATTRIBUTES, rasterizerDiscard: true });
  });

  test('comes from the library that owns each part, however deeply it is linked', () => {
    expect(named(7).stages.map(({ entryPoint }) => entryPoint.stage)).toEqual(['vertex', 'fragment']);
    expect(named(7).state).toMatchObject({
      topology: 'triangle-strip',
      attributes: ATTRIBUTES,
      targets: [{ format: 'bgra8unorm-srgb' }],
    });
  });

  test('gives each stage its own constants, by their declared types', () => {
    expect(named(5).stages.map(({ shader }) => shader.constants)).toEqual([{ 3: 3, 4: 1, 5: 2.5, 6: -0.25 }, { 3: 4 }]);
  });

  test('decides the verdicts', async () => {
    const verdicts = Object.values(verdictsOf(await check([RECORDER], { target: 'vulkan' })));
    expect(verdicts).toEqual(['ok', 'ok', 'ok', 'ok', 'error', 'ok', 'error', 'ok', 'ok']);
  });
});

test("numbers formats as Vulkan's registry does", () => {
  for (const { name, vulkan } of FORMATS) expect(formatNamed(VK_FORMATS[vulkan])).toBe(name);
  expect(formatNamed(VK_FORMATS.A8B8G8R8_SINT_PACK32)).toBe('rgba8sint');
  expect([0, VK_FORMATS.E5B9G9R9_UFLOAT_PACK32, 1000340000].map(formatNamed)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test('finds modules in another archive, and says which is missing without it', async () => {
  const [modules, rest] = [true, false].map((is) => entriesOf(RECORDER).filter((entry) => (tagOf(entry) === 4) === is));
  const files = [rest, modules].map((entries) => saved(archiveOf(entries)));
  expect(verdictsOf(await check(files, { target: 'vulkan' }))).toEqual(
    verdictsOf(await check([RECORDER], { target: 'vulkan' })),
  );
  const alone = await check([files[0]], { target: 'vulkan' });
  expect(alone.pipelines[0]).toMatchObject({ verdict: 'unknown', reason: expect.stringMatching(/lacks the module/) });
  expect(alone.ok).toBe(false);
});

test('reads a module in base64, as version 5 may have it', async () => {
  const [{ stages }] = (await capturesIn([RECORDER])).captures.filter(({ name }) => name === hash(8));
  const { content, file } = stages[0].shader;
  const name = file.split('#').at(-1);
  const module = { flags: 0, codeSize: content.length, code: Buffer.from(content).toString('base64') };
  const json = Buffer.from(JSON.stringify({ version: 5, shaderModules: { [name]: module } }));
  const bytes = edited(4, name, (entry) => withPayload(entry, json));
  bytes[15] = 5;
  expect(verdictsOf(await checked(bytes))[hash(8)]).toBe('ok');
});

describe('a truncated archive', () => {
  test.each([3, 56, 60])('gives what it holds, and says so: cut %i bytes into an entry', async (extra) => {
    const entries = entriesOf(RECORDER);
    const cut = entries.findIndex((entry) => tagOf(entry) === 6 && entry.includes(hash(4)));
    const result = await checked(archiveOf([...entries.slice(0, cut), entries[cut].subarray(0, extra)]));
    expect(verdictsOf(result)).toEqual({ [hash(1)]: 'ok', [hash(2)]: 'ok', [hash(3)]: 'ok' });
    expect(result).toMatchObject({ ok: true, notes: [expect.stringMatching(/a\.foz is truncated/)], gaps: [] });
  });

  test('that holds no pipeline is an error', async () => {
    await expect(checked(readFileSync(RECORDER).subarray(0, 200))).rejects.toThrow(/no pipeline[\s\S]*truncated/);
  });
});

describe('damage', () => {
  const flip = (entry) => entry.fill(entry.at(-9) ^ 1, entry.length - 9, entry.length - 8);

  test.each([
    ['a wrong checksum', flip, /checksum/],
    ['broken JSON', replacing('"codeSize"', 'codeSize'), /is damaged: .*JSON/],
    ['a missing field', replacing('"codeSize"', '"size"'), /at shaderModules.codeSize/],
    ['too few varints', replacing(/"codeSize":\d+/, '"codeSize":4096'), /does not decode to 4096 bytes/],
    ['a huge module', replacing(/"codeSize":\d+/, '"codeSize":4000000000'), /past the limit of 16 MiB/],
    ['a huge payload', (entry) => withPayload(entry, deflateSync(''), 2, 2 ** 32 - 1), /past the limit of 32 MiB/],
    ['a false size', (entry) => withPayload(entry, deflateSync(Buffer.alloc(2 ** 16)), 2, 500), /does not inflate/],
  ])('costs only the pipeline that has it: %s', async (_, edit, reason) => {
    const { pipelines, ok } = await checked(edited(4, UNFED_MODULE, edit));
    const unknown = pipelines.filter(({ verdict }) => verdict === 'unknown');
    expect(unknown).toMatchObject([{ name: hash(7), unreadable: true, reason: expect.stringMatching(reason) }]);
    expect([pipelines.length, ok]).toEqual([9, false]);
  });

  test('is reported in an entry that no pipeline needs', async () => {
    const { gaps } = await checked(edited(3, 'd94d12186c0f2fb7', flip));
    expect(gaps).toEqual([expect.stringMatching(/d94d12186c0f2fb7.*checksum/)]);
  });

  test.each([
    ['name', 5],
    ['size', 42],
    ['format', 44],
  ])("in an entry's %s is not taken for truncation", async (_, at) => {
    const result = await checked(edited(6, hash(2), (entry) => entry.fill('x', at, at + 1)));
    expect(verdictsOf(result)).toEqual({ [hash(1)]: 'ok' });
    expect(result).toMatchObject({ ok: false, notes: [], gaps: [expect.stringMatching(/is damaged: no valid entry/)] });
  });

  test('that makes a library link itself ends', async () => {
    const { pipelines } = await checked(edited(6, hash(0xa3), replacing(hash(0xa1), hash(0xa3))));
    expect(pipelines.find(({ name }) => name === hash(7)).reason).toMatch(/links itself/);
  });

  test.each([
    [Buffer.alloc(0), /is not a Fossilize archive/],
    [Buffer.from('PK\x03\x04 and then some more bytes'), /is not a Fossilize archive/],
    [readFileSync(RECORDER).fill(7, 15, 16), /version 7/],
  ])('to the header is an error', (bytes, message) => expect(checked(bytes)).rejects.toThrow(message));

  test('anywhere is never a crash, and never changes a verdict but to unknown', async () => {
    const whole = verdictsOf(await check([LAYER], { target: 'vulkan' }));
    const { length } = readFileSync(LAYER);
    const property = fc.asyncProperty(fc.nat(length - 1), fc.integer({ min: 1, max: 255 }), async (at, mask) => {
      const bytes = readFileSync(LAYER);
      bytes[at] ^= mask;
      const result = await checked(bytes).catch((error) => void expect(error).toBeInstanceOf(UserError));
      for (const { name, verdict } of result?.pipelines ?? []) {
        if (name in whole) expect(['unknown', whole[name]]).toContain(verdict);
      }
    });
    await fc.assert(property, { seed: 14, numRuns: 25 });
  });
});
