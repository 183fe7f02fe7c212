import { pathToFileURL } from 'node:url';
import { type Browser, chromium, firefox } from 'playwright-core';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/compilers/environment.js';
import { writeReport } from '../../src/index.js';
import { folderWith } from '../harness/support.js';

let browser: Browser;

beforeAll(async () => {
  if (process.env.FIREFOX) {
    // Mozilla's own build, through WebDriver BiDi.
    browser = await firefox.launch({ channel: 'moz-firefox', executablePath: process.env.FIREFOX });
    return;
  }
  const found = ['google-chrome', 'chromium', 'chromium-browser'].map(findProgram).find(Boolean);
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error('install Chromium or Chrome, or name its program in CHROMIUM');
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser?.close());

/** The test fails if the page logs, throws, or asks for anything but itself. */
export async function visit(file, { hash = '', ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, ...options });
  const [url, troubles] = [pathToFileURL(file).href, []];
  // For a screenshot in Firefox, Playwright adds a style sheet, which the page rightly blocks.
  const isDrivers = (text) => process.env.FIREFOX && text.includes('blocked an inline style (style-src-elem)');
  page.on('console', (each) => each.type() === 'error' && troubles.push(each.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('request', (request) => request.url().startsWith(url) || troubles.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(troubles.filter((text) => !isDrivers(text))).toEqual([]);
  });
  await page.goto(url + hash);
  return page;
}

export async function open(run, options = {}) {
  const file = folderWith()('report.html');
  await writeReport(run, 'html', file);
  return visit(file, options);
}

export async function cellsOf(page, selector) {
  await page.locator(selector).first().waitFor();
  return page.$$eval(`${selector} tr`, (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}
export const scenesOf = (page) => page.locator('.matrix tbody th > span').allTextContents();

/** What the screen shows at a fraction of the way across an element. */
export async function colourAt(locator, fraction) {
  const { data, info } = await sharp(await locator.screenshot())
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const at = 3 * (Math.floor(info.height * 0.8) * info.width + Math.floor(info.width * fraction));
  return [...data.subarray(at, at + 3)];
}
