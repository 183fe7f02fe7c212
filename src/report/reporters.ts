// The seam between a run and its reports. A format is a function from a finished `Run` to text.
import { UserError } from '../base/errors.js';
import type { Run } from '../harness/result.js';
import type { RunListener } from '../harness/suite.js';
import { type Format, type Formats, openReports, type Reports, writeTo } from './destinations.js';
import { type TerminalOptions, TerminalReporter } from './terminal.js';

export const RUN_FORMATS: Formats<Run> = new Map<string, Format<Run>>([
  ['json', { load: () => import('./json.js') }],
  ['junit', { load: () => import('./junit.js'), file: 'junit.xml' }],
  ['github', { load: () => import('./github.js'), mixes: true }],
  ['html', { load: () => import('./html.js'), file: 'report.html' }],
]);

export interface Reporter extends RunListener, Pick<Reports<Run>, 'files' | 'protect'> {
  end(run: Run): void | Promise<void>;
}

export async function writeReport(run: Run, name: string, file: string): Promise<void> {
  const format = RUN_FORMATS.get(name);
  if (!format) throw new UserError(`the formats are ${[...RUN_FORMATS.keys()].join(', ')}, not "${name}"`);
  await writeTo({ format, file }, run);
}

export function createReporter(
  specifications: readonly string[],
  outputDirectory: string,
  options?: TerminalOptions,
): Reporter {
  const { terminal: output, files, protect, write } = openReports(RUN_FORMATS, specifications, outputDirectory);
  const terminal = output && new TerminalReporter(output, options);
  return {
    files,
    protect,
    begin: (start) => terminal?.begin(start),
    result: (result) => terminal?.result(result),
    end(run) {
      terminal?.end(run);
      return write(run);
    },
  };
}
