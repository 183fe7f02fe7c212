import type { Command } from 'commander';
import { UserError } from '../base/errors.js';
import { forgetInput, identityAt } from '../base/files.js';
import { findFiles } from '../harness/discover.js';
import { mergeReports, readReport } from '../harness/merge.js';
import { assess } from '../harness/policy.js';
import { createReporter, type Reporter } from '../report/reporters.js';
import { addReportOptions, conclude, policyOf, type ReportFlags } from './reporting.js';

/** Whether the search of a folder found the merged report that this merge replaces. */
function isEarlierOutput(file: string, paths: readonly string[], { files: outputs }: Reporter): boolean {
  const isAmong = (list: readonly string[]): boolean => list.some((path) => identityAt(path) === identityAt(file));
  if (!isAmong(outputs) || isAmong(paths) || !readReport(file).merged) return false;
  forgetInput(file);
  return true;
}

async function merge(paths: string[], flags: ReportFlags): Promise<void> {
  const reporter = createReporter(flags.reporter ?? [], flags.outputDir, flags);
  const policy = await policyOf(flags);
  const files = findFiles(paths, /\.json$/i).filter((file) => !isEarlierOutput(file, paths, reporter));
  if (files.length === 0) throw new UserError(`no JSON report was found in ${paths.join(', ')}`);
  reporter.protect(flags.baseline === undefined ? files : [flags.baseline, ...files]);
  const merged = mergeReports(files);
  // With no baseline here, each result stands as its own run judged it.
  const results = merged.results.map((result) => {
    if (policy.baseline) return { ...result, ...assess(result, policy) };
    const newSkip = result.status === 'skip' && result.expected !== 'skip';
    return { ...result, fault: result.fault || (newSkip && flags.failOnSkip === true) };
  });
  const run = { ...merged, results };
  reporter.begin?.(run);
  for (const result of results) if (result.status !== 'pass' || result.fault) reporter.result?.(result);
  process.exitCode = await conclude(run, reporter, policy);
}

export function define(command: Command): void {
  addReportOptions(command.argument('<reports...>', 'JSON reports, or folders to search for them')).action(merge);
}
