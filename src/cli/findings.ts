// What the commands that search for findings share: their reports and their baseline.
import type { Command } from 'commander';
import { UserError } from '../base/errors.js';
import { openReports, type Reports } from '../report/destinations.js';
import { PIPELINE_FORMATS, type Reportable } from '../report/pipeline-formats.js';
import { printable } from '../report/style.js';
import { FindingBaseline, type Search } from '../sweep/finding/baseline.js';
import type { FindingRecord } from '../sweep/finding/record.js';
import { addReporterOptions, type ReportFlags, warn } from './reporting.js';

export interface FindingFlags extends Omit<ReportFlags, 'failOnSkip'> {
  readonly json?: boolean;
}

/** `folder` is the one in the output directory that findings go to. */
export function addFindingOptions(command: Command, folder: string): Command {
  return addReporterOptions(command, PIPELINE_FORMATS, `the reports and, in ${folder}/, the findings`)
    .option('--json', 'print JSON')
    .option('--baseline <file>', 'known findings: only new ones fail the run')
    .option('--update-baseline', 'record these findings in the baseline');
}

export class FindingReports {
  readonly #reports: Reports<Reportable>;
  readonly #baseline: FindingBaseline | undefined;
  readonly #toUpdate: boolean;

  /** Throws for a mistake in the flags, before anything has run. */
  constructor({ json, reporter = [], outputDir, baseline, updateBaseline: toUpdate = false }: FindingFlags) {
    if (toUpdate && baseline === undefined) throw new UserError('--update-baseline needs --baseline FILE');
    this.#reports = openReports(PIPELINE_FORMATS, json ? ['json', ...reporter] : reporter, outputDir);
    this.#reports.protect(baseline === undefined ? [] : [baseline]);
    this.#baseline = baseline === undefined ? undefined : new FindingBaseline(baseline, { toUpdate });
    this.#toUpdate = toUpdate;
  }

  /** Absent where another report has taken its place. */
  get terminal(): Reports<Reportable>['terminal'] {
    return this.#reports.terminal;
  }

  /** With `known` set, if there is a baseline. What is about to be recorded is known. */
  assess<F extends FindingRecord>(findings: readonly F[]): F[] {
    const baseline = this.#baseline;
    return findings.map((each) => (baseline ? { ...each, known: this.#toUpdate || baseline.knows(each) } : each));
  }

  /** Writes the reports and the baseline. `searches` are those that went to their end and tested something. */
  async conclude(subject: Reportable, searches: readonly Search[], findings: readonly FindingRecord[]): Promise<void> {
    const baseline = this.#baseline;
    try {
      await this.#reports.write(subject);
    } finally {
      // A report that cannot be written must not cost the baseline.
      if (baseline && this.#toUpdate) {
        await baseline.update(searches, findings);
        console.error(`Wrote ${printable(baseline.file)}`);
      }
    }
    for (const entry of baseline?.gone(searches, findings) ?? []) {
      warn(`a known finding is no longer found, and --update-baseline would remove it: ${entry}`);
    }
  }
}
