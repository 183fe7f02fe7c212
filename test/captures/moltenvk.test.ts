// Dumps that MoltenVK's own converter wrote. See README.md in this folder.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, legalize, probe } from '../../src/index.js';
import { expectedInterface, foundInterface } from '../../src/targets/moltenvk/converted.js';
import { folderWith } from '../support/pipelines.js';
import { withMetal } from '../support/platform.js';
import { capturesIn, fixture, verdictsOf } from './support.js';

const [DUMP, SUBTLE] = [fixture('moltenvk', 'dump'), fixture('moltenvk', 'subtle')];

const LIT = 'pipeline-e1b9c6396e44ee0c';
const UNLIT = 'pipeline-3b4a6c74cbd31d44';
const DECAL = 'pipeline-ea8fd3ac75b3b421';
const MATRICES = 'pipeline-f4cd4713e502e6e6';
const ROCK = 'pipeline-tess-08f93ca210225018';
const MOSS = 'pipeline-tess-ea1d51b0933d805e';
const CLIPPED = 'pipeline-tess-4c57527b97984d8c';
const GRASS = 'pipeline-tess-7f5e6acad142b7f7';
const STRIPPED = 'pipeline-tess-d9899e2bacdc57e2';

const having = (result, wanted) =>
  result.pipelines.flatMap(({ name, verdict }) => (verdict === wanted ? name : [])).sort();
const listOf = (name, folder = DUMP) => join(folder, `${name}.txt`);
const filesIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

/** The dump's files after `change`, which may return nothing to leave one out. */
function copyWith(change) {
  const entries = Object.entries(filesIn(DUMP)).map(([name, bytes]) => change(name, bytes));
  return folderWith(Object.fromEntries(entries.filter(Boolean)));
}

describe('check', () => {
  test('gives each pipeline its verdict, from the folder or from all its files', async () => {
    const result = await check([DUMP], { target: 'metal' });
    expect(having(result, 'error')).toEqual([DECAL, MATRICES, CLIPPED, GRASS, MOSS]);
    expect(having(result, 'unknown')).toEqual([UNLIT]);
    expect(having(result, 'ok')).toHaveLength(9);
    const files = readdirSync(DUMP).map((name) => join(DUMP, name));
    expect(verdictsOf(await check(files.toReversed(), { target: 'metal' }))).toEqual(verdictsOf(result));
  });

  test.each([
    [DECAL, 'wider-input', /numbers a block's members/, /a variable of its own/],
    [MATRICES, 'unsupported-feature', /array of matrices/, /legalize --target moltenvk/],
    [CLIPPED, 'record-drift', /does not read `gl_ClipDistance`/, /no built-in but the position/],
    [GRASS, 'record-drift', /alignment of a struct/, /a variable of its own/],
    [MOSS, 'record-drift', new RegExp(`${ROCK}, its shader cache`), /read all that the stage before writes/],
  ])('says whose fault %s is, and what to change', async (name, code, cause, remedy) => {
    const { pipelines, diagnostics } = await check([listOf(name)], { target: 'metal' });
    expect(pipelines).toHaveLength(1);
    expect(diagnostics[0]).toMatchObject({
      code,
      cause: expect.stringMatching(cause),
      remedy: expect.stringMatching(remedy),
    });
    expect(diagnostics[0].cause).toMatch(/^MoltenVK's fault/);
  });

  test('finds two members of one type that have changed places in a record', async () => {
    const { path } = copyWith((name, bytes) => [
      name,
      name === 'shader-tcs-46c70ffef80a5ad2.metal'
        ? String(bytes).replace(/(float3 cpPosition;)(\s+)(float3 cpNormal;)/, '$3$2$1')
        : bytes,
    ]);
    const { diagnostics } = await check([listOf(ROCK, path)], { target: 'metal' });
    expect(diagnostics.map(({ message }) => message)).toEqual([
      '`spvIn.cpNormal` is read at byte 0, but written at byte 16',
      '`spvIn.cpPosition` is read at byte 16, but written at byte 0',
    ]);
  });

  test('blames the application where Vulkan refuses the pair too', async () => {
    const { path, write } = folderWith(filesIn(DUMP));
    // The sprites' vertex stage, before a fragment stage that reads other locations.
    write('pipeline-0000000000000001.txt', ' VS: 0d0c4bb9972195e1\n FS: 0c85305a7391e862\n');
    write(`${DECAL}.txt`, ' VS: d86cefa29b565fe3\n');
    const { diagnostics } = await check([listOf('pipeline-0000000000000001', path)], { target: 'metal' });
    expect(diagnostics.map(({ cause }) => cause)).toContainEqual(expect.stringMatching(/^the application's fault/));
  });

  test('accuses no file that was overwritten, and finds what names and types hide', async () => {
    const result = await check([SUBTLE], { target: 'metal' });
    expect(verdictsOf(result)).toEqual({
      // Its vertex module became a kernel.
      'pipeline-a2cf71383f44a44b': 'unknown',
      // One more output moves the position's number, so the cache misses.
      'pipeline-tess-69857f842b6c1590': 'unknown',
      // Its evaluation stage calls location 0 by the name of location 2.
      'pipeline-tess-a01d3798bf4c03d0': 'ok',
      'pipeline-b92951cc1f493668': 'error',
      'pipeline-19c9832816173da8': 'error',
      [STRIPPED]: 'error',
    });
    expect(result.diagnostics.map(({ message }) => message)).toEqual([
      'fragment input `in.got_inner_uv` matches no output of the vertex stage',
      'MoltenVK 1.4.3 reads `b` from user(locn3), but writes it to user(locn0)',
      '`spvIn.m_18` is read at byte 20, but written at byte 24',
    ]);
  });

  test('judges the SPIR-V for Vulkan, where all that was converted is sound', async () => {
    const result = await check([DUMP], { target: 'vulkan' });
    expect([having(result, 'error'), having(result, 'unknown'), result.ok]).toEqual([[], [MATRICES], true]);
  });

  test('takes files as Windows saves them', async () => {
    const text = (bytes) => `\ufeff${bytes}`.replaceAll('\n', '\r\n');
    const { path } = copyWith((name, bytes) => [
      name.replace(/\.\w+$/, (end) => end.toUpperCase()),
      name.endsWith('.spv') ? bytes : text(bytes),
    ]);
    const [saved, clean] = await Promise.all([path, DUMP].map((folder) => check([folder], { target: 'metal' })));
    expect(verdictsOf(saved)).toEqual(verdictsOf(clean));
  });

  test.each([
    ['a missing .metal', 'shader-fs-3d96945f7bf04dec.metal', undefined, /lacks shader-fs-3d96945f7bf04dec\.metal/],
    ['a truncated .metal', 'shader-fs-3d96945f7bf04dec.metal', 'struct A {', /3d96945f7bf04dec\.metal:1/],
    ['an empty list', `${LIT}.txt`, '', /lists no stage/],
    ['a truncated list', `${LIT}.txt`, ' VS: 5c016f1a5dbfa7e0\n FS: 3d96', /\.txt:2: /],
  ])('%s costs only its pipeline, and fails the command', async (_, file, content, reason) => {
    const { path } = copyWith((name, bytes) =>
      name !== file ? [name, bytes] : content !== undefined && [name, content],
    );
    const { pipelines, ok } = await check([listOf(LIT, path), listOf(ROCK, path)], { target: 'metal' });
    expect(pipelines).toMatchObject([
      { verdict: 'unknown', unreadable: true, reason: expect.stringMatching(reason) },
      { verdict: 'ok' },
    ]);
    expect(ok).toBe(false);
  });

  test('without the SPIR-V, judges only the MSL that no other pipeline shares', async () => {
    const { path } = copyWith((name, bytes) => !name.endsWith('.spv') && [name, bytes]);
    const result = await check([path], { target: 'metal' });
    expect([having(result, 'error'), having(result, 'unknown')]).toEqual([
      [DECAL, MATRICES, CLIPPED, GRASS],
      [UNLIT, MOSS],
    ]);
  });

  test('without lists, pairs no shaders unless there is one for each stage', async () => {
    const { path } = copyWith((name, bytes) => !name.endsWith('.txt') && [name, bytes]);
    expect(having(await check([path], { target: 'metal' }), 'ok')).toEqual([
      'shader-cs-5dc534994e8c765d',
      'shader-cs-f0affcde041522af',
    ]);
    const one = copyWith((name, bytes) => /d86cefa29b565fe3|0c85305a7391e862/.test(name) && [name, bytes]);
    expect((await check([one.path], { target: 'metal' })).pipelines).toMatchObject([
      { verdict: 'error', guessed: true },
    ]);
  });

  test('leaves out a fragment stage that was never converted because rasterization is off', async () => {
    const { path } = folderWith({
      'pipeline-0000000000000003.txt': ' VS: 0000000000000001\n FS: 0000000000000002\n',
      'shader-vs-0000000000000001.metal': 'vertex void main0() {}',
    });
    expect(having(await check([path], { target: 'metal' }), 'ok')).toHaveLength(1);
  });
});

test('from the SPIR-V alone, MoltenVK is predicted to break those that do not depend on its cache', async () => {
  const { captures } = await capturesIn([DUMP, SUBTLE]);
  const broken = [];
  for (const { name, files } of captures) {
    const { diagnostics } = await check(
      files.filter((file) => file.endsWith('.spv')),
      { target: 'moltenvk' },
    );
    if (diagnostics.some(({ code, severity }) => severity === 'error' || code === 'wrong-conversion'))
      broken.push(name);
  }
  expect(broken.sort()).toEqual(
    [DECAL, MATRICES, CLIPPED, GRASS, STRIPPED, 'pipeline-19c9832816173da8', 'pipeline-b92951cc1f493668'].sort(),
  );
});

test("each stage's interface is predicted as it was converted, unless it was made for another pipeline", async () => {
  const { captures } = await capturesIn([DUMP]);
  const differing = captures.flatMap(({ name, conversions }) =>
    conversions.flatMap(({ stage, spirv, msl, status }, at) => {
      if (!msl || stage === 'compute') return [];
      const [before, after] = [at - 1, at + 1].map((index) => conversions[index]?.spirv?.entryPoint);
      const expected = expectedInterface({ before, entryPoint: spirv.entryPoint, after });
      return expected === foundInterface(msl.entryPoint) && status === 'current' ? [] : `${name} ${stage} ${status}`;
    }),
  );
  expect(differing).toEqual([`${UNLIT} fragment stale`, `${MOSS} tessellation-control reused`]);
});

describe('legalize', () => {
  test('repairs the records that drift, each pipeline in a dump of its own', async () => {
    const { path, interstage } = folderWith();
    const { status, stdout } = interstage('legalize', DUMP, '--target', 'metal', '--out-dir', 'fixed', '--json');
    const result = JSON.parse(stdout);
    expect([status, having(result, 'repaired'), having(result, 'refused')]).toEqual([
      1,
      [CLIPPED, GRASS, MOSS],
      [DECAL, MATRICES],
    ]);
    const control = (name) => readFileSync(join(path, 'fixed', name, 'shader-tcs-46c70ffef80a5ad2.metal'), 'utf8');
    expect(control(ROCK)).toBe(readFileSync(join(DUMP, 'shader-tcs-46c70ffef80a5ad2.metal'), 'utf8'));
    expect(control(MOSS)).toMatch(/float3 cpNormal;\s+char pad_1\[16\];/);
    expect(new Set(Object.values(verdictsOf(await check([join(path, 'fixed')], { target: 'metal' }))))).toEqual(
      new Set(['ok']),
    );
  });

  test('does not pass MSL whose fault only the SPIR-V shows', async () => {
    const { ok, files } = await legalize([listOf('pipeline-b92951cc1f493668', SUBTLE)], { target: 'metal' });
    expect([ok, files]).toEqual([false, []]);
  });

  test('flattens the SPIR-V for MoltenVK', async () => {
    const { ok, files, diagnostics } = await legalize([listOf(GRASS)], { target: 'moltenvk' });
    const spirv = files
      .filter(({ name }) => name.endsWith('.spv'))
      .map(({ name, content }) => ({ file: name, content }));
    expect([ok, diagnostics, spirv.length]).toEqual([true, [], 4]);
    expect((await check(spirv, { target: 'moltenvk' })).diagnostics).toEqual([]);
  });
});

withMetal('the probe measures a drift that has no names, and runs nothing that is empty or stale', async () => {
  const lists = [listOf(MATRICES), listOf(UNLIT), listOf(STRIPPED, SUBTLE)];
  const result = await probe(lists, { backends: ['metal'] });
  expect(verdictsOf(result)).toEqual({ [MATRICES]: 'faulty', [UNLIT]: 'unmeasured', [STRIPPED]: 'faulty' });
  expect(result.backends.map(({ pipeline, translator }) => [pipeline, translator])).toEqual([
    [basename(lists[2], '.txt'), 'MoltenVK'],
  ]);
  expect(result.wires.find(({ input }) => input === 'm_18')).toMatchObject({
    bytesRead: [20, 23],
    bytesWritten: [24, 27],
  });
});
