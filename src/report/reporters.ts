// The seam between a run and its reports. A format is a function from a finished `Run` to text.
import { fstatSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../base/errors.js';
import { identityAt, identityOf, isInside, writeAtomically } from '../base/files.js';
import { checkNotInput, realPath, writeInside } from '../base/output.js';
import type { Run } from '../harness/result.js';
import type { RunListener } from '../harness/suite.js';
import { TerminalReporter } from './terminal.js';

export interface RenderContext {
  /** Where the report will lie. The run's own paths are from the working directory. */
  readonly directory: string;
}

interface Format {
  load(): Promise<{ render(run: Run, context: RenderContext): string | Promise<string> }>;
  /** Its name in the output directory. Default: it goes to standard output. */
  readonly file?: string;
  /** On standard output, it can stand among the terminal's lines. */
  readonly mixes?: boolean;
}

const FORMATS: ReadonlyMap<string, Format> = new Map<string, Format>([
  ['json', { load: () => import('./json.js') }],
  ['junit', { load: () => import('./junit.js'), file: 'junit.xml' }],
  ['github', { load: () => import('./github.js'), mixes: true }],
  ['html', { load: () => import('./html.js'), file: 'report.html' }],
]);

export const REPORTER_NAMES: readonly string[] = ['terminal', ...FORMATS.keys()];

export interface Reporter extends RunListener {
  /** Those that it will write. */
  readonly files: readonly string[];
  /** Throws if a report would take the place of one of `paths`, which need not exist yet. */
  protect(paths: readonly string[]): void;
  end(run: Run): void | Promise<void>;
}

interface Choice {
  readonly format: Format;
  readonly file?: string;
  /** The output directory, if the file lies there. */
  readonly folder?: string;
}

/** Such as `/dev/null`, which takes any number of reports and loses nothing by it. */
function isDevice(file: string): boolean {
  return identityAt(file) !== undefined && statSync(file).isCharacterDevice();
}

/** Such as `/dev/stdout`, or the file that the shell has sent it to. */
function isStandardOutput(file: string): boolean {
  return identityAt(file) === identityOf(fstatSync(process.stdout.fd, { bigint: true })) && !isDevice(file);
}

/** The same however the path is spelt. */
const destinationOf = (path: string): string => identityAt(path) ?? realPath(resolve(path));

function choiceOf(specification: string, outputDirectory: string): Choice {
  const [, name = '', given] = /^([^=:]*)(?:[=:](.+))?$/s.exec(specification) ?? [];
  const format = FORMATS.get(name);
  if (!format) {
    throw new UserError(
      `--reporter ${specification}: expected terminal, or NAME[=FILE] with one of ${[...FORMATS.keys()]}`,
    );
  }
  const file = given ?? (format.file && join(outputDirectory, format.file));
  if (!file || isStandardOutput(file)) return { format };
  return isInside(outputDirectory, file) ? { format, file, folder: outputDirectory } : { format, file };
}

async function write({ format, file, folder }: Choice, run: Run): Promise<void> {
  const text = await (await format.load()).render(run, { directory: dirname(file ?? '.') });
  if (!file) return new Promise((written) => process.stdout.write(text, () => written()));
  checkNotInput(file);
  if (folder === undefined) writeAtomically(file, text);
  else writeInside([{ folder, path: file, content: text }]);
}

export async function writeReport(run: Run, name: string, file: string): Promise<void> {
  const format = FORMATS.get(name);
  if (!format) throw new UserError(`the formats are ${[...FORMATS.keys()].join(', ')}, not "${name}"`);
  await write({ format, file }, run);
}

/** Each of `specifications` is `terminal`, `NAME` or `NAME=FILE`. The terminal's is there unless another has its place. */
export function createReporter(specifications: readonly string[], outputDirectory: string): Reporter {
  const named = [...new Set(specifications)].filter((each) => each !== 'terminal');
  const choices = named.map((each) => choiceOf(each, outputDirectory));
  const printed = choices.filter(({ file }) => !file);
  const taken = printed.some(({ format }) => !format.mixes);
  const files = choices.flatMap(({ file }) => file ?? []);
  const replaced = files.filter((file) => !isDevice(file));
  const destinations = new Set(replaced.map(destinationOf));
  if ((taken && printed.length > 1) || destinations.size < replaced.length) {
    throw new UserError('two reports would go to one place; give each its own, as in --reporter json=results.json');
  }
  const shown = !taken || specifications.includes('terminal');
  const terminal = shown ? new TerminalReporter(taken ? process.stderr : process.stdout) : undefined;
  return {
    files,
    protect(paths) {
      const clash = destinations.size > 0 && paths.find((path) => destinations.has(destinationOf(path)));
      if (clash) throw new UserError(`a report would be written over ${clash}; give it a file of its own`);
    },
    begin: (start) => terminal?.begin(start),
    result: (result) => terminal?.result(result),
    async end(run) {
      terminal?.end(run);
      // One that cannot be written must not cost the others.
      const failures: unknown[] = [];
      for (const choice of choices) {
        await write(choice, run).then(
          () => choice.file && terminal?.note(`Wrote ${choice.file}`),
          (error) => failures.push(error),
        );
      }
      if (failures.length > 0) throw failures[0];
    },
  };
}
