// What `run` and `merge-reports` share: reports, baselines and the exit code.
import type { Command } from 'commander';
import { UserError } from '../base/errors.js';
import type { Policy } from '../harness/policy.js';
import type { Run } from '../harness/result.js';
import { gapsOf } from '../report/outline.js';
import { type Reporter, RUN_FORMATS } from '../report/reporters.js';
import { printable } from '../report/style.js';
import { EXIT } from './exit.js';
import { addOutputDirOption } from './output-dir.js';

export interface ReportFlags {
  readonly reporter?: string[];
  readonly outputDir: string;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
  readonly failOnSkip?: boolean;
  readonly listSkips?: boolean;
}

/** `contents` says what goes in the output directory. */
export function addReporterOptions(command: Command, formats: ReadonlyMap<string, unknown>, contents: string): Command {
  command.option(
    '--reporter <name[=file]>',
    `${['terminal', ...formats.keys()].join(', ')}; may be repeated`,
    (each, earlier: string[] = []) => [...earlier, each],
  );
  return addOutputDirOption(command, `where ${contents} go`);
}

export function addReportOptions(command: Command): Command {
  return addReporterOptions(command, RUN_FORMATS, 'the pictures of failures and the reports')
    .option('--baseline <file>', 'known failures, crashes and flakes: only changes fail the run')
    .option('--update-baseline', 'record these results in the baseline')
    .option('--fail-on-skip', 'count a skip as a fault')
    .option('--list-skips', 'print every skip, in place of a line for each reason');
}

export function warn(message: string): void {
  console.error(`warning: ${printable(message)}`);
}

export async function policyOf({ baseline: file, updateBaseline, failOnSkip }: ReportFlags): Promise<Policy> {
  if (file === undefined) {
    if (updateBaseline) throw new UserError('--update-baseline needs --baseline FILE');
    return { failOnSkip };
  }
  const { Baseline } = await import('../harness/baseline.js');
  return { baseline: new Baseline(file, { toUpdate: updateBaseline }), updateBaseline, failOnSkip };
}

function exitCodeOf(run: Run): number {
  if (run.stopped === 'interrupted') return EXIT.interrupted;
  // A run that --bail stopped has found its fault.
  const gaps = gapsOf({ ...run, stopped: undefined });
  for (const gap of gaps) console.error(`error: ${printable(gap)}`);
  if (gaps.length > 0) return EXIT.unable;
  return run.results.some(({ fault }) => fault) ? EXIT.fault : EXIT.ok;
}

/** Writes the reports and the baseline, and returns the exit code. */
export async function conclude(run: Run, reporter: Reporter, { baseline, updateBaseline }: Policy): Promise<number> {
  try {
    await reporter.end(run);
  } finally {
    // A report that cannot be written must not cost the baseline.
    if (updateBaseline && baseline) {
      await baseline.update(run.results);
      console.error(`Wrote ${printable(baseline.file)}`);
    }
  }
  if (baseline && !updateBaseline) {
    const subjects = run.compilers ? run.results : run.backends;
    for (const warning of new Set(subjects.flatMap((subject) => baseline.warningFor(subject) ?? []))) warn(warning);
  }
  return exitCodeOf(run);
}
