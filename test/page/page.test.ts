import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { defineScene, runScenes, writeReport } from '../../src/index.js';
import { cli, folderWith } from '../harness/support.js';
import { MARKUP, resultOf, runOf, SOFT } from '../report/support.js';
import { cellsOf, colourAt, open, scenesOf, visit } from './support.js';

const NESTED = `struct Inner { @location(2) @interpolate(flat) blue: u32 }
struct Varyings { @builtin(position) at: vec4f, inner: Inner }
@vertex fn place(@builtin(vertex_index) i: u32) -> Varyings {
  let corner = vec2f(f32(i & 1u), f32(i >> 1u)) * 4.0 - 1.0;
  return Varyings(vec4f(corner, 0.0, 1.0), Inner(200u));
}
@fragment fn paint(varyings: Varyings) -> @location(0) vec4f {
  let xy = floor(varyings.at.xy);
  return vec4f(xy.x * 10.0, xy.y * 20.0, f32(varyings.inner.blue), 0.0) / 255.0;
}`;

test('a failed draw shows its images, pixel values, buffer, interface and shaders', async () => {
  const at = folderWith();
  const scene = defineScene('ramp', {
    legalize: true,
    images: { color: { format: 'rgba8unorm', size: [8, 4] } },
    buffers: { total: { type: 'u64', data: [1, 2n ** 63n + 1n] } },
    steps: [
      { draw: { shaders: [{ source: NESTED, language: 'wgsl' }], targets: ['color'], vertices: 3 } },
      { expect: { image: 'color', color: [0, 255, 0, 255] } },
      { expect: { buffer: 'total', equals: [1, 2n ** 63n] } },
    ],
  });
  await writeReport(await runScenes(scene, { backends: ['dawn'], outputDir: at('out') }), 'json', at('out/run.json'));
  // Through a merge, as on a farm; and then the page must stand alone.
  expect((await cli(['merge-reports', 'out', '--reporter', 'html=report.html'], at())).code).toBe(1);
  rmSync(at('out'), { recursive: true });
  const page = await visit(at('report.html'));

  const stage = page.locator('.wipe .stage');
  const { width } = await stage.boundingBox();
  await stage.hover({ position: { x: (5.5 * width) / 8, y: (2.5 * width) / 8 } });
  // With an alpha of zero, a canvas would have lost the colour.
  expect(await cellsOf(page, '.readout')).toEqual([
    ['pixel (5, 2)', 'R', 'G', 'B', 'A'],
    ['expected', '0', '255', '0', '255'],
    ['actual', '50', '40', '200', '0'],
    ['difference', '50', '-215', '200', '-255'],
  ]);
  await page.getByLabel('Zoom').selectOption('4');
  await page.locator('.wipe .window').press('ArrowLeft');
  expect((await cellsOf(page, '.readout'))[2]).toEqual(['actual', '40', '40', '200', '0']);
  // A scroll bar may take a little of the window.
  expect((await stage.boundingBox()).width / width).toBeCloseTo(4, 0);
  await page.getByLabel('Ignore alpha').check();
  // The slider divides what is in view.
  const view = page.locator('.wipe .window');
  await expect.poll(() => colourAt(view, 0.4), { timeout: 20_000 }).toEqual([0, 255, 0]);
  expect(await colourAt(view, 0.6)).toEqual([40, 40, 200]);
  await page.getByLabel('Zoom').selectOption('1');

  await page.getByLabel('Expected against actual').fill('90');
  expect(await colourAt(stage, 0.2)).toEqual([0, 255, 0]);
  await page.getByLabel('Expected against actual').fill('10');
  expect(await colourAt(stage, 0.2)).toEqual([10, 60, 200]);
  expect(await colourAt(page.getByRole('img', { name: 'difference' }), 0.2)).toEqual([255, 0, 0]);

  expect((await cellsOf(page, '.buffer'))[1]).toEqual(['1', '8', '9223372036854775808', '9223372036854775809', '1']);
  const wire = ['location 2', 'inner.blue: u32 flat', 'varyings.inner.blue: u32 flat'];
  expect(await cellsOf(page, '.interface')).toContainEqual(wire);
  const listings = page.locator('.pair').first().locator('.code');
  await listings.first().waitFor();
  expect((await listings.first().locator('li').allTextContents()).join('\n')).toBe(NESTED);
  expect(await listings.last().locator('.changed').first().textContent()).toBe('struct Inner { blue: u32 }');
});

const MIXED = [
  resultOf('a/fine', 'pass'),
  resultOf('a/fine', 'skip', { backend: 'dawn' }),
  resultOf('b/known', 'fail', { fault: false, expected: 'fail' }),
  resultOf('c/split', 'pass', { summary: 'Mesh outputs' }),
  resultOf('c/split', 'crash', { device: SOFT, message: 'SIGSEGV' }),
];

test('scenes stand against backends and devices, faults first, and can be filtered', async () => {
  const page = await open(runOf(MIXED));
  expect(await cellsOf(page, '.matrix')).toEqual([
    ['scene', 'dawnRadeon 7.9hardware', 'vulkanRadeon 7.9hardware', 'vulkanllvmpipesoftware driver'],
    ['c/splitMesh outputs', '-', 'pass', 'crash'],
    ['b/known', '-', 'fail', '-'],
    ['a/fine', 'skip', 'pass', '-'],
  ]);
  expect([await page.title(), await page.textContent('.message')]).toEqual(['1 fault - interstage', 'SIGSEGV']);
  for (const [control, left] of [
    [page.getByLabel('Faults only'), ['c/split']],
    [page.getByLabel('Disagreements only'), ['c/split']],
    [page.getByRole('button', { name: 'skip 1' }), ['a/fine']],
    [page.getByLabel('vulkan: Radeon 7.9'), ['c/split', 'a/fine']],
  ]) {
    await control.click();
    expect(await scenesOf(page)).toEqual(left);
    await control.click();
  }
  await page.getByRole('button', { name: 'crash', exact: true }).click();
  await page.keyboard.press('j');
  expect(await page.textContent('h2')).toBe('fail (known)b/known');
  await page.getByRole('searchbox').fill('sigsegv mesh');
  expect(await page.evaluate(() => location.hash)).not.toContain('known');
  await page.reload();
  expect([await scenesOf(page), await page.textContent('h2')]).toEqual([['c/split'], 'crashc/split']);
});

test('counts follow the filters, and Back undoes one step at a time', async () => {
  const page = await open(runOf(MIXED));
  const counts = () => page.locator('.chip, .count').allTextContents();
  expect(await counts()).toEqual(['pass 2', 'fail 1', 'skip 1', 'crash 1', '1', '3', '1 fault in 1']);
  await page.getByRole('searchbox').pressSequentially('fine');
  expect(await counts()).toEqual(['pass 1', 'fail 0', 'skip 1', 'crash 0', '1', '1', '0']);
  expect(await page.textContent('.detail')).toBe('Choose a result to see it here.');
  await page.getByRole('button', { name: 'skip', exact: true }).click();
  await page.getByLabel('Faults only').check();
  const back = () => page.evaluate(() => history.back());
  await back();
  await expect.poll(() => page.textContent('.detail')).toContain('skipa/fine');
  expect(await page.getByLabel('Faults only').isChecked()).toBe(false);
  await back();
  await expect.poll(() => page.locator('h2').count()).toBe(0);
  await back();
  await expect.poll(() => page.getByRole('searchbox').inputValue()).toBe('');
  expect(await page.textContent('h2')).toBe('crashc/split');
});

test('a filter that a link sets can be cleared, though it matches nothing', async () => {
  const page = await open(runOf([resultOf('a')]), { hash: '#status=fail&only=split&scene=a&page=9' });
  expect([await page.textContent('.table'), await page.locator('h2').count()]).toEqual(['No scene matches.', 0]);
  expect(await page.getByRole('button', { name: 'fail 0' }).getAttribute('aria-pressed')).toBe('true');
  await page.getByRole('button', { name: 'Clear filters' }).click();
  expect(await scenesOf(page)).toEqual(['a']);
});

test('the keyboard reaches the details at once, and keeps its place on the last page', async () => {
  const results = range(150).flatMap((at) =>
    ['dawn', 'vulkan'].map((backend) => resultOf(`s-${at}`, 'fail', { backend })),
  );
  const page = await open(runOf(results));
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  expect(await page.locator('.hint').isVisible()).toBe(true);
  for (const key of ['ArrowDown', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
  expect(await page.evaluate(() => location.hash)).toMatch(/#scene=s-1&result=1$/);
  await page.keyboard.press('Tab');
  expect(await focused()).toBe('Details');
  await page.getByRole('button', { name: 'Next' }).press('Enter');
  expect(await focused()).toBe('Next');
  await page.reload();
  expect([(await scenesOf(page))[0], await page.textContent('h2')]).toEqual(['s-100', 'fails-1']);
});

describe('layout', () => {
  const NAMES = ['7600', '7800 XT', '7900 XTX'].map((model) => `AMD Radeon RX ${model} (RADV NAVI3)`);
  const compilers = ['interstage', 'spirv-cross'].map((name) => ({ name, version: '1.0' }));
  const source = `${'x'.repeat(56)}\n`;
  const shaders = [
    { command: 0, file: 'a', stage: 'compute', entryPoint: 'main', source, ran: 'y', inputs: [], outputs: [] },
  ];
  const farm = (names) => {
    const columns = names.flatMap((name) =>
      compilers.map((compiler) => ({ device: { ...SOFT, name }, compiler, shaders })),
    );
    return runOf(
      columns.map((column) => resultOf('scenes/varyings/interpolation.scene.yaml', 'timeout', column)),
      { compilers },
    );
  };

  test.each([390, 1200, 1920])('at %i pixels, nothing of three devices and two compilers is cut off', async (width) => {
    const page = await open(farm(NAMES), { viewport: { width, height: 900 } });
    await page.locator('.code').first().waitFor();
    const overflowing = await page.$$eval('html, body *', (all) =>
      all
        .filter((each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
        .map((each) => each.outerHTML.slice(0, 80)),
    );
    expect(overflowing).toEqual([]);
    expect(
      (await page.locator('.matrix thead small').allTextContents()).filter((text) => text.includes('AMD')),
    ).toEqual(NAMES);
    // A line of 56 characters is not wrapped where there is room for it.
    const { height } = await page.locator('.code li').first().boundingBox();
    expect(height < 25).toBe(width > 390);
  });

  test.each([390, 800])("at %i pixels, a scene's name stays in view while the columns scroll", async (width) => {
    const page = await open(farm(range(8).map((at) => `GPU ${at}`)), { viewport: { width, height: 900 } });
    await page.locator('.matrix button').last().click();
    expect(await page.$eval('.table', (table) => table.scrollLeft)).toBeGreaterThan(300);
    expect((await page.locator('.matrix tbody th').boundingBox()).x).toBeGreaterThanOrEqual(0);
  });
});

test('a missing shard and a missing picture are said aloud', async () => {
  const image = { width: 1, height: 1, compared: 1, wrong: 1, samples: [], files: { actual: 'gone.png' } };
  const known = resultOf('a', 'fail', { fault: false, mismatches: [{ label: 'color', message: '', image }] });
  const page = await open(runOf([known], { missing: ['shard 2/2 on vulkan is missing'] }));
  expect(await page.textContent('.verdict')).toBe('Incomplete');
  expect(await page.getByRole('alert').textContent()).toBe('shard 2/2 on vulkan is missing');
  await page.click('.matrix button');
  expect(await page.textContent('.mismatch p')).toMatch(/^No actual image: cannot read gone.png/);
});

test("users' text stays text everywhere", async () => {
  const text = `${MARKUP}<!--<script>`;
  const leaves = [{ path: text, type: text, place: text, interpolation: text }];
  const shader = { command: 0, file: text, stage: 'vertex', entryPoint: text, inputs: leaves, outputs: leaves };
  const buffer = { compared: 1, wrong: 1, samples: [{ index: 0, offset: 0, expected: text, actual: text }] };
  const result = resultOf(text, 'fail', {
    ...{ summary: text, message: text, repeat: text, device: { name: text, kind: 'hardware', driver: text } },
    mismatches: [{ label: text, message: text, buffer }],
    diagnostics: [
      { code: text, message: text, remedy: text, excerpts: [{ file: text, line: 1, source: text, label: text }] },
    ],
    shaders: [{ ...shader, source: text, ran: `${text}!` }],
  });
  const page = await open(runOf([result], { missing: [text], started: text }));
  for (const selector of [
    'header p',
    '[role=alert]',
    '.matrix thead',
    'h2',
    '.summary',
    '.message',
    'code',
    '.diagnostic h4',
    '.excerpt pre',
    '.buffer',
    '.interface',
    '.code',
  ]) {
    expect(await page.textContent(selector)).toContain(text);
  }
  expect([await page.locator('img').count(), await page.title()]).toEqual([0, '1 fault - interstage']);
});

test('of 10,000 results only a page is in the document, and any can be found', async () => {
  const source = 'fn main() {}\n'.repeat(1000);
  const shaders = [
    { command: 0, file: 'a', stage: 'compute', entryPoint: 'main', source, ran: source, inputs: [], outputs: [] },
  ];
  const results = range(10_000).map((index) => resultOf(`s-${index}`, 'fail', { message: `m-${index}.`, shaders }));
  const page = await open(runOf(results));
  expect((await page.content()).length).toBeLessThan(5e6);
  expect(await scenesOf(page)).toHaveLength(100);
  await page.getByRole('button', { name: 'Next' }).click();
  expect(await page.textContent('nav')).toContain('101 to 200 of 10,000');
  await page.getByRole('searchbox').fill('m-9876.');
  await page.click('.matrix button');
  expect(await page.textContent('h2')).toBe('fails-9876');
});
