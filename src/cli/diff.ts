import type { Command } from 'commander';
import { diffSources, statusOf } from '../api/diff-sources.js';
import type { DiffOptions, DiffResult } from '../api/diff-types.js';
import { findSources } from '../captures/sources.js';
import { diffReport, renderDiff } from '../report/diff.js';
import { count } from '../report/pipeline-report.js';
import { SearchProgress } from '../report/search-progress.js';
import { painterFor, printable } from '../report/style.js';
import { EXIT } from './exit.js';
import { interruptibly } from './interrupt.js';
import {
  addRunnerOptions,
  type BackendFlags,
  collectNames,
  parseDuration,
  parseShard,
  wholeNumber,
} from './options.js';
import { type PipelineFlags, reportsFor, takePipelines, tellRemarks } from './pipeline-reports.js';
import { warn } from './reporting.js';
import { shaderOptionsOf } from './shader-options.js';

type Flags = PipelineFlags &
  BackendFlags &
  Pick<
    DiffOptions,
    | 'compiler'
    | 'against'
    | 'againstDevice'
    | 'seed'
    | 'shard'
    | 'keep'
    | 'shrinkTime'
    | 'baseline'
    | 'updateBaseline'
    | 'failOnSkip'
  >;

function exitCodeOf({ ok, pipelines }: DiffResult): number {
  return ok ? EXIT.ok : pipelines.some(({ fault, unreadable }) => fault && !unreadable) ? EXIT.fault : EXIT.unable;
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const sources = findSources(paths);
  const reports = reportsFor(flags, sources);
  if (flags.baseline !== undefined) reports.protect([flags.baseline]);
  const options = { ...flags, ...(await shaderOptionsOf([], flags)), backends: flags.backend };
  const started = performance.now();
  await interruptibly(async (signal) => {
    const progress = new SearchProgress(process.stderr, 'diff');
    const listener = { warn, progress: progress.show.bind(progress) };
    const result = await diffSources(sources, { ...options, signal }, listener).finally(() => progress.end());
    const { ok: _, ...json } = result;
    const { pipelines, findings, kept, interrupted } = result;
    process.exitCode = exitCodeOf(result);
    reports.terminal?.write(renderDiff(pipelines, findings, painterFor(reports.terminal)));
    tellRemarks(result);
    if (flags.keep !== undefined) console.error(`Wrote ${count(kept.length, 'scene')} to ${printable(flags.keep)}`);
    if (interrupted) console.error('Interrupted. The findings so far are kept.');
    const gaps = [...result.gaps, ...(interrupted ? ['the run was interrupted'] : [])];
    const common = { suite: 'diff', gaps, duration: performance.now() - started };
    await reports.write({
      json: () => json,
      report: () => ({ ...common, ...diffReport(pipelines, findings, statusOf) }),
    });
  });
}

export function define(command: Command): void {
  command
    .option('--compiler <name>', 'a built-in one, or one from interstage.config.yaml; may be repeated', collectNames)
    .option('--against <name>', "take this compiler's output as the reference, in place of the source")
    .option('--against-device <pattern>', 'run the reference on this device')
    .option(
      '--seed <number>',
      'the same seed gives the same inputs (default: 1)',
      wholeNumber(0, Number.MAX_SAFE_INTEGER),
    )
    .option('--keep <folder>', 'write the pipelines that agree as scenes')
    .option('--shrink-time <time>', 'for each finding, or 0 not to shrink (default: 20s)', (text) =>
      text === '0' ? 0 : Math.ceil(parseDuration(text)),
    )
    .option('--shard <i/n>', 'only the Ith of N parts of the pipelines', parseShard)
    .option('--baseline <file>', 'known verdicts: only changes fail the run')
    .option('--update-baseline', 'record these verdicts in the baseline')
    .option('--fail-on-skip', 'count an inconclusive or unsupported pipeline as a fault');
  addRunnerOptions(takePipelines(command)).action(run);
}
