// Seeded faults, really run. The page alone must name the file, the line and the cause.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { BACKENDS } from '../../src/job/runner.js';
import { cli, folderWith } from '../harness/support.js';
import { cellsOf, visit } from './support.js';

const shipped = (extension) => readFileSync(packagePath('scenes/varyings', `interpolation.${extension}`), 'utf8');

function drawing(name, fragment, more = '') {
  const scene = shipped('scene.yaml').replace('interpolation.frag', `${name}.frag`);
  return { [`${name}.frag`]: fragment, [`${name}.scene.yaml`]: scene + more };
}

async function pageFor(files, flags) {
  const at = folderWith(files);
  const { code, stdout } = await cli(['run', '.', ...flags, '--reporter', 'json'], at());
  expect(code).toBe(1);
  // As after `> interstage-results/shard-1.json` on another machine.
  mkdirSync(at('interstage-results'), { recursive: true });
  writeFileSync(at('interstage-results/shard-1.json'), stdout);
  renameSync(at('interstage-results'), at('downloaded'));
  await cli(['merge-reports', 'downloaded', '--reporter', 'html=report.html'], at());
  for (const name of ['downloaded', ...Object.keys(files)]) rmSync(at(name), { recursive: true });
  return at('report.html');
}

async function choose(page, scene, column = 0) {
  const row = page.locator('.matrix tbody tr', { hasText: `${scene}.scene.yaml` });
  await row.locator('button').nth(column).click();
}

const textsOf = async (page, selector) => {
  await page.locator(selector).first().waitFor();
  return page.locator(selector).allTextContents();
};

test('a refusal, a syntax error and crossed names explain themselves on every backend', async () => {
  const fragment = shipped('frag');
  const files = {
    'interpolation.vert': shipped('vert'),
    ...drawing('moved', fragment.replace('location = 2', 'location = 3')),
    ...drawing('syntax', fragment.replace('in float corrected', 'in flot corrected')),
    ...drawing('guess', fragment.replace('flat in float', 'flat in int'), 'legalize: true\n'),
    ...drawing(
      'crossed',
      fragment.replace('float corrected', 'float straight ').replace('float straight;', 'float corrected;'),
    ),
  };
  const page = await visit(
    await pageFor(
      files,
      BACKENDS.flatMap((backend) => ['--backend', backend]),
    ),
  );
  for (const [column, backend] of BACKENDS.entries()) {
    await choose(page, 'moved', column);
    expect(await page.textContent('.diagnostic h4')).toMatch(
      /^error\[missing-output\]: fragment input straight at location 3/,
    );
    expect(await textsOf(page, '.excerpt .faint')).toEqual(['moved.frag:3:45', 'interpolation.vert:3:46']);
    expect((await textsOf(page, 'dd')).join('\n')).toMatch(/writes straight at location 2.*legalize --relocate/s);
    expect(await textsOf(page, 'tr.faulty td:first-child')).toEqual(['location 2', 'location 3']);
    await expect
      .poll(() => textsOf(page, 'li.faulty'))
      .toEqual([
        'layout(location = 2) noperspective out float straight;',
        'layout(location = 3) noperspective in float straight;',
      ]);
    expect(await textsOf(page, 'figcaption')).toEqual(
      Array(2)
        .fill(backend === 'vulkan' ? ['source', 'what was refused'] : 'source, which was refused')
        .flat(),
    );
    expect((await page.textContent('.message')).includes('VUID-')).toBe(backend === 'vulkan');

    await choose(page, 'syntax', column);
    expect(await textsOf(page, '.excerpt .faint')).toEqual(['syntax.frag:2:1']);
    expect(await textsOf(page, 'li.faulty')).toEqual(['layout(location = 0) in flot corrected;']);

    await choose(page, 'guess', column);
    expect(await page.textContent('.severity')).toBe('error[type-mismatch]');
    expect(await textsOf(page, 'tr.faulty td:first-child')).toEqual(['location 5']);

    await choose(page, 'crossed', column);
    expect(await page.textContent('.message')).toMatch(
      /\(0, 0\)\.r expected.*names of inputs are crossed.*crossed\.frag:2/s,
    );
    expect((await cellsOf(page, '.buffer'))[1][0]).toBe('(0, 0).r');
  }
});

describe('pixels', () => {
  const scene = (format, size, fill, ...expectations) =>
    [`images: { i: { format: ${format}, size: [${size}], fill: [${fill}] } }`, 'steps:']
      .concat(expectations.map((keys) => `  - expect: { image: i, ${keys} }`))
      .join('\n');
  const png = (samples) =>
    sharp(samples, { raw: { width: 1, height: 1, channels: 4 } })
      .toColourspace(samples instanceof Uint16Array ? 'rgb16' : 'srgb')
      .png()
      .toBuffer();

  test('the readout has the values that were compared, in every kind of format', async () => {
    const files = {
      'half.scene.yaml': scene('rgba16float', '1, 1', '2, 7, -3, 1', 'color: [4, 9, -1, 1]'),
      'signed.scene.yaml': scene('rg32sint', '1, 1', '-70000, 5', 'color: [-70001, null]'),
      'nan.scene.yaml': scene('r32float', '1, 1', 'NaN', 'color: [0.1]'),
      'swapped.scene.yaml': scene('bgra8unorm', '1, 1', '1, 2, 3, 4', 'color: [1, 2, 9, 4]'),
      'bright.scene.yaml': scene('rg16float', '1, 1', '2, 0.5', 'matches: a.png'),
      'deep.scene.yaml': scene('r16uint', '1, 1', '1000', 'matches: b.png'),
      'many.scene.yaml': scene('r8uint', '1, 1', '0', ...Array.from({ length: 10 }, (_, at) => `equals: [${at + 1}]`)),
      'expected-images/a.png': await png(Uint8Array.of(255, 128, 0, 255)),
      'expected-images/b.png': await png(Uint16Array.of(1001, 0, 0, 65_535)),
    };
    const page = await visit(await pageFor(files, ['--backend', 'vulkan']));
    for (const [name, rows] of Object.entries({
      half: ['R G B A', '4 9 -1 1', '2 7 -3 1', '-2 -2 -2 0'],
      signed: ['R G', '-70001 -', '-70000 5', '1 -'],
      nan: ['R', '0.1', 'NaN', 'unequal'],
      swapped: ['R G B A', '1 2 9 4', '1 2 3 4', '0 0 -6 0'],
      bright: ['R G', '255 128', '510 128', '255 0', '2 0.5'],
      deep: ['R', '1001', '1000', '-1'],
    })) {
      await choose(page, name);
      expect((await cellsOf(page, '.readout')).map((cells) => cells.slice(1).join(' '))).toEqual(rows);
      expect(await page.textContent('.readout p')).toBe('This pixel is wrong.');
    }
    await choose(page, 'many');
    expect(await page.textContent('.message')).toContain('2 more expectations are not met: i on line 11, i on line 12');
    expect(await page.textContent('h3.bad')).toMatch(/^2 more expectations failed/);
  });

  test('a picture of one row can be seen, and a click or a tap pins a pixel', async () => {
    const files = { 'row.scene.yaml': scene('r8unorm', '256, 1', '7', 'color: [8], rect: [0, 0, 128, 1]') };
    const page = await visit(await pageFor(files, ['--backend', 'vulkan']), { hasTouch: true });
    const stage = page.locator('.stage').first();
    const { width, height } = await stage.boundingBox();
    expect(Math.min(height / 24, width / 512)).toBeGreaterThan(1);
    const over = (x) => ({ position: { x: ((x + 0.5) * width) / 256, y: height / 2 } });
    const read = async () => `${await page.textContent('.readout th')} ${await page.textContent('.readout p')}`;
    await stage.click(over(200));
    await stage.hover(over(20));
    expect(await read()).toBe('pixel (200, 0) This pixel was not compared.');
    await page.keyboard.press('Escape');
    await stage.hover(over(30));
    expect(await read()).toBe('pixel (30, 0) This pixel is wrong.');
    // Playwright cannot tap in Mozilla's own Firefox.
    await stage[process.env.FIREFOX ? 'click' : 'tap'](over(100));
    await stage.hover(over(20));
    expect(await read()).toBe('pixel (100, 0) This pixel is wrong.');
  });
});
