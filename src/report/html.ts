// One page that needs no other file and no network. Its script is in page/.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../base/files.js';
import type { Run } from '../harness/result.js';
import { pageDataOf, pipelinePageDataOf } from './html-data.js';
import { escapeMarkup, gapsOf } from './outline.js';
import type { PageData } from './page-data.js';
import type { PipelineReport } from './pipeline-report.js';
import { showDuration } from './style.js';

/** A browser hashes what it has parsed, and parsing makes every line end in a line feed. */
const readAsset = (...path: string[]): string => readFileSync(packagePath(...path), 'utf8').replaceAll('\r\n', '\n');
const allow = (content: string): string => `'sha256-${createHash('sha256').update(content).digest('base64')}'`;
const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

/** `facts` stand under the heading, and `gaps` say why the report is incomplete. */
function pageOf(data: PageData, facts: readonly (string | undefined)[], gaps: readonly string[]): string {
  const style = readAsset('src/report/page/style.css');
  const script = readAsset('dist/src/report/page/bundle.js');
  const faults = data.scenes.flatMap(({ results }) => results).filter(({ fault }) => fault).length;
  const verdict = faults > 0 ? count(faults, 'fault') : gaps.length > 0 ? 'Incomplete' : 'No faults';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src ${allow(style)}; script-src ${allow(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${verdict} - interstage</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<header>
<h1>interstage <span class="verdict ${faults + gaps.length > 0 ? 'bad' : 'good'}">${verdict}</span></h1>
<p class="faint">${escapeMarkup(facts.filter(Boolean).join(' · '))}</p>
${gaps.length > 0 ? `<ul role="alert">${gaps.map((gap) => `<li>${escapeMarkup(gap)}</li>`).join('')}</ul>` : ''}
<noscript><p>The results need JavaScript, which this browser or the page's server has turned off. Download the page and open it.</p></noscript>
</header>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script type="module">${script}</script>
</html>
`;
}

export async function render(run: Run): Promise<string> {
  const data = await pageDataOf(run);
  const facts = [
    count(data.scenes.length, 'scene'),
    count(run.results.length, 'result'),
    run.shard && `shard ${run.shard.index}/${run.shard.count}`,
    showDuration(run.duration),
    run.started.replace(/T(\d\d:\d\d).*Z$/, ' $1 UTC'),
  ];
  return pageOf(data, facts, gapsOf(run));
}

export async function renderPipelines(report: PipelineReport): Promise<string> {
  const { suite, facts = [], duration, gaps } = report;
  return pageOf(await pipelinePageDataOf(report), [suite, ...facts, showDuration(duration)], gaps);
}
