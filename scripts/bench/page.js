// How long the HTML report takes to open, with the results of a real run repeated to 10,000:
//   node scripts/bench/page.js run.json path/to/chromium
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { readReport } from '../../dist/src/harness/merge.js';
import { writeReport } from '../../dist/src/index.js';
import { median } from './figures.js';

const [RESULTS, TRIES] = [10_000, 7];

const [report, executablePath] = process.argv.slice(2);
if (!executablePath) {
  console.error('usage: node scripts/bench/page.js run.json path/to/chromium');
  process.exit(2);
}
const run = readReport(report);
const results = Array.from({ length: RESULTS }, (_, index) => {
  const result = run.results[index % run.results.length];
  return { ...result, scene: `${Math.floor(index / run.results.length)}/${result.scene}` };
});
const folder = mkdtempSync(join(tmpdir(), 'interstage-page-'));
const file = join(folder, 'report.html');
const browser = await chromium.launch({ executablePath });
try {
  await writeReport({ ...run, results, planned: RESULTS }, 'html', file);
  const [times, work] = [[], []];
  for (let left = TRIES; left > 0; left--) {
    const page = await browser.newPage();
    // From the start of navigation to the frame after the one that shows the table.
    await page.addInitScript(() => {
      window.opened = new Promise((done) =>
        addEventListener('load', () => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
      );
    });
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable');
    await page.goto(pathToFileURL(file).href);
    times.push(Math.round(await page.evaluate(() => window.opened)));
    const { metrics } = await session.send('Performance.getMetrics');
    work.push(Math.round(1000 * metrics.find(({ name }) => name === 'ProcessTime').value));
    await page.close();
  }
  const faults = results.filter(({ fault }) => fault).length;
  console.log(`${RESULTS} results, ${faults} faults, ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  console.log(`opens in ${median(times)} ms, with ${median(work)} ms of the page's processor time (medians)`);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
