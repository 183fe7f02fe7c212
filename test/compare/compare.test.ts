import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { compare } from '../../src/compare/compare.js';
import { EXACT } from '../../src/compare/expectation.js';
import { ExpectedImages } from '../../src/compare/expected-images.js';
import { scalarLayout } from '../../src/compare/fields.js';
import { readPng } from '../../src/compare/png.js';
import { texelLayout } from '../../src/job/formats.js';
import { folderWith } from '../compilers/support.js';
import { withLinks } from '../support/platform.js';

const [NAN, INFINITY] = [Number.NaN, Number.POSITIVE_INFINITY];

async function judge(expectation, reads, { expectedImages = new ExpectedImages(), ...context } = {}) {
  const bytesOf = (read) => new Uint8Array(reads[read].buffer);
  let mismatch: unknown;
  await expectedImages.use(async (comparePicture) => {
    mismatch = await compare({ read: 0, label: 'it', ...expectation }, { bytesOf, comparePicture, ...context });
    return !mismatch;
  });
  return mismatch;
}

describe('buffers', () => {
  const ARRAYS = { u32: Uint32Array, f32: Float32Array, u64: BigUint64Array };
  const values = (type, actual, expected, more = {}) => {
    const base = { kind: 'values', layout: scalarLayout(type), offset: 0, comparator: 'equal', tolerance: EXACT };
    return judge({ ...base, values: expected, ...more }, [ARRAYS[type].from(actual)]);
  };
  const wide = { tolerance: { absolute: 1e30, relative: 10 } };

  test.each([
    ['u32', 16777217, 16777216, {}, false],
    ['u64', 2n ** 53n + 1n, 2 ** 53, {}, false],
    ['u64', 2n ** 64n - 1n, 2n ** 64n - 2n, {}, false],
    ['u64', 5n, 5, {}, true],
    ['u32', 1, 1.5, {}, false],
    ['u32', 0, 2 ** 32, {}, false],
    ['f32', 0.1, 0.1, {}, true],
    ['f32', 1 + 2 ** -23, 1, {}, false],
    ['f32', -0, 0, {}, true],
    ['f32', 1.25, 1, { tolerance: { absolute: 0.25, relative: 0 } }, true],
    ['f32', 1.26, 1, { tolerance: { absolute: 0.25, relative: 0 } }, false],
    ['f32', -101, -100, { tolerance: { absolute: 0, relative: 0.01 } }, true],
    ['f32', -102, -100, { tolerance: { absolute: 0, relative: 0.01 } }, false],
    ['f32', NAN, 1, wide, false],
    ['f32', 1, NAN, wide, false],
    ['f32', NAN, NAN, {}, true],
    ['f32', 1, INFINITY, wide, false],
    ['f32', -INFINITY, INFINITY, wide, false],
    ['f32', NAN, 1, { comparator: 'not-equal' }, false],
    ['f32', NAN, 1, { comparator: 'greater-equal' }, false],
    ['u32', 2, 1, { comparator: 'not-equal' }, true],
    ['u32', 2, 2, { comparator: 'less' }, false],
    ['u32', 2, 2, { comparator: 'less-equal' }, true],
    ['u32', 3, 2, { comparator: 'greater' }, true],
  ])('%s %s against %s with %o passes: %s', async (type, actual, expected, more, passes) => {
    expect((await values(type, [actual], [expected], more)) === undefined).toBe(passes);
  });

  test('a failure shows indices in the buffer, with both values', async () => {
    const { message } = await values('f32', [9, 0.1, 2, 0.3], [0.2, 2, 3], { offset: 4 });
    expect(message).toBe('it: 2 of 3 values are wrong\n  [1] expected 0.2, got 0.1\n  [3] expected 3, got 0.3');
  });

  test('an expectation of nothing, or past the end, is refused', async () => {
    await expect(values('u32', [1], [])).rejects.toThrow('compares nothing');
    await expect(values('u32', [1], [1, 0])).rejects.toThrow('past the end');
  });

  test.each([
    ['bytes', 0, false],
    ['values', 63, false],
    ['values', 64, true],
    ['rmse', 31.9, false],
    ['rmse', 32, true],
    ['histogram-emd', 0.062, false],
    ['histogram-emd', 0.0625, true],
  ])('one value in four that is 64 off, by %s within %d, passes: %s', async (measure, limit, passes) => {
    const pair = { kind: 'pair', other: { read: 1, label: 'other' }, layout: scalarLayout('u8'), measure, limit };
    const mismatch = await judge(pair, [Uint8Array.of(1, 2, 3, 100), Uint8Array.of(1, 2, 3, 164)]);
    expect(mismatch === undefined).toBe(passes);
  });
});

describe('images', () => {
  /** 3x2, of one colour but for the green of the pixel at (2, 1). */
  const pixels = (green = 20) => Uint8Array.from({ length: 24 }, (_, at) => (at === 21 ? green : 10 * ((at % 4) + 1)));
  const region = { texel: texelLayout('rgba8unorm', 'color'), size: [3, 2, 1], tolerance: {} };
  const color = { kind: 'color', ...region, color: { r: 10, g: 20, b: 30, a: 40 } };

  test('one wrong pixel fails, and leaves its place and pictures', async () => {
    const at = folderWith();
    const { message, image } = await judge(color, [pixels(22)], { picturePrefix: at('out') });
    expect(message).toContain('1 of 6 pixels is wrong, within [2, 1, 1, 1]');
    expect(message).toContain('(2, 1) expected [10, 20, 30, 40], got [10, 22, 30, 40]');
    const read = async (role) => [...(await readPng(image.files[role])).data];
    expect(await read('actual')).toEqual([...pixels(22)]);
    expect(await read('expected')).toEqual([...pixels()]);
    expect((await read('difference')).slice(16)).toEqual([197, 197, 197, 255, 255, 0, 0, 255]);
  });

  test.each([
    [{ tolerance: { g: { absolute: 2, relative: 0 } } }, true],
    [{ tolerance: { r: { absolute: 2, relative: 0 } } }, false],
    [{ rect: { x: 0, y: 0, width: 2, height: 2 } }, true],
    [{ rect: { x: 1, y: 1, width: 2, height: 1 } }, false],
    [{ allowedPixels: 1 }, true],
    [{ color: { r: 10, a: 40 } }, true],
    [{ size: [3, 1, 2], layer: 0 }, true],
    [{ size: [3, 1, 2] }, false],
    [{ texel: texelLayout('bgra8unorm', 'color'), color: { r: 30, b: 10 } }, true],
    [{ normalized: true, color: { r: 10 / 255 } }, true],
  ])('with %j it passes: %s', async (more, passes) => {
    expect((await judge({ ...color, ...more }, [pixels(22)])) === undefined).toBe(passes);
  });

  test.each([
    [{ rect: { x: 0, y: 0, width: 0, height: 2 } }, 'requires nothing'],
    [{ allowedPixels: 6 }, 'requires nothing'],
    [{ color: { depth: 1 } }, 'compares nothing'],
    [{ rect: { x: 2, y: 0, width: 2, height: 1 } }, 'runs outside'],
  ])('%j is refused', async (more, words) => {
    await expect(judge({ ...color, ...more }, [pixels()])).rejects.toThrow(words);
  });

  const picture = (at, more = {}) => ({ kind: 'picture', ...region, folder: at('images'), file: 'a.png', ...more });

  test('a missing PNG fails; an update writes it once and holds the rest of the run to it', async () => {
    const at = folderWith();
    expect((await judge(picture(at), [pixels()])).message).toMatch(/a\.png is missing; --update/);
    expect(existsSync(at('images'))).toBe(false);
    const expectedImages = new ExpectedImages(true);
    const verdicts = await Promise.all(
      [20, 99].map((green) => judge(picture(at), [pixels(green)], { expectedImages })),
    );
    expect(verdicts.map((each) => each?.image.wrong)).toEqual([undefined, 1]);
    expect(await judge(picture(at), [pixels()])).toBeUndefined();
    expect((await judge(picture(at, { size: [2, 3, 1] }), [pixels()])).message).toContain('2x3, but a.png is 3x2');
  });

  withLinks('an update writes nothing outside the folder, by a path or by a link', async () => {
    const at = folderWith({ 'images/keep': '', 'outside/keep': '' });
    symlinkSync(at('outside'), at('images/link'), 'junction');
    for (const file of ['../outside/a.png', at('outside/a.png'), 'link/a.png', 'link/deeper/a.png']) {
      const updating = judge(picture(at, { file }), [pixels()], { expectedImages: new ExpectedImages(true) });
      await expect(updating).rejects.toThrow('writes only inside');
    }
    expect(readdirSync(at('outside'))).toEqual(['keep']);
  });

  test('a float that no PNG holds matches none', async () => {
    const at = folderWith();
    const floats = picture(at, { texel: texelLayout('r32float', 'color'), size: [2, 1, 1] });
    await judge(floats, [Float32Array.of(0, 1)], { expectedImages: new ExpectedImages(true) });
    expect(await judge(floats, [Float32Array.of(0, 1)])).toBeUndefined();
    expect((await judge(floats, [Float32Array.of(NAN, 7)])).image.wrong).toBe(2);
  });

  test('grey, palette and 16-bit PNGs are read as RGBA, and other files are refused', async () => {
    const grey = () => sharp(Uint8Array.of(0, 200), { raw: { width: 2, height: 1, channels: 1 } });
    const at = folderWith({
      grey: await grey().toColourspace('b-w').png().toBuffer(),
      palette: await grey().png({ palette: true }).toBuffer(),
      deep: await grey().toColourspace('rgb16').png().toBuffer(),
      jpeg: await grey().jpeg().toBuffer(),
      cut: (await grey().png().toBuffer()).subarray(0, 40),
    });
    for (const name of ['grey', 'palette', 'deep']) {
      expect([...(await readPng(at(name))).data]).toEqual([0, 0, 0, 255, 200, 200, 200, 255]);
    }
    await expect(readPng(at('jpeg'))).rejects.toThrow('is not a PNG');
    await expect(readPng(at('cut'))).rejects.toThrow('cannot read');
  });
});
