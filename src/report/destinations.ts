// Where reports go: the `--reporter` flags of a command, whatever it reports on.
import { fstatSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../base/errors.js';
import { identityAt, identityOf, isInside, writeAtomically } from '../base/files.js';
import { checkNotInput, realPath, writeInside } from '../base/output.js';
import { type Output, printable } from './style.js';

export interface RenderContext {
  /** Where the report will lie. The run's own paths are from the working directory. */
  readonly directory: string;
}

export interface Format<T> {
  load(): Promise<{ render(subject: T, context: RenderContext): string | Promise<string> }>;
  /** Its name in the output directory. Default: it goes to standard output. */
  readonly file?: string;
  /** On standard output, it can stand among the terminal's lines. */
  readonly mixes?: boolean;
}

export type Formats<T> = ReadonlyMap<string, Format<T>>;

export interface Reports<T> {
  /** Absent where another report has taken its place. */
  readonly terminal?: Output;
  /** Those that it will write. */
  readonly files: readonly string[];
  /** Throws if a report would take the place of one of `paths`, which need not exist yet. */
  protect(paths: readonly string[]): void;
  write(subject: T): Promise<void>;
}

interface Choice<T> {
  readonly format: Format<T>;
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

function choiceOf<T>(formats: Formats<T>, specification: string, outputDirectory: string): Choice<T> {
  const [, name = '', given] = /^([^=:]*)(?:[=:](.+))?$/s.exec(specification) ?? [];
  const format = formats.get(name);
  if (!format) {
    throw new UserError(
      `--reporter ${specification}: expected terminal, or NAME[=FILE] with one of ${[...formats.keys()]}`,
    );
  }
  const file = given ?? (format.file && join(outputDirectory, format.file));
  if (!file || isStandardOutput(file)) return { format };
  return isInside(outputDirectory, file) ? { format, file, folder: outputDirectory } : { format, file };
}

export async function writeTo<T>({ format, file, folder }: Choice<T>, subject: T): Promise<void> {
  const text = await (await format.load()).render(subject, { directory: dirname(file ?? '.') });
  if (!file) return new Promise((written) => process.stdout.write(text, () => written()));
  checkNotInput(file);
  if (folder === undefined) writeAtomically(file, text);
  else writeInside([{ folder, path: file, content: text }]);
}

/** Each of `specifications` is `terminal`, `NAME` or `NAME=FILE`. The terminal's is there unless another has its place. */
export function openReports<T>(
  formats: Formats<T>,
  specifications: readonly string[],
  outputDirectory: string,
): Reports<T> {
  const named = [...new Set(specifications)].filter((each) => each !== 'terminal');
  const choices = named.map((each) => choiceOf(formats, each, outputDirectory));
  const printed = choices.filter(({ file }) => !file);
  const taken = printed.some(({ format }) => !format.mixes);
  const files = choices.flatMap(({ file }) => file ?? []);
  const replaced = files.filter((file) => !isDevice(file));
  const destinations = new Set(replaced.map(destinationOf));
  if ((taken && printed.length > 1) || destinations.size < replaced.length) {
    throw new UserError('two reports would go to one place; give each its own, as in --reporter json=results.json');
  }
  const shown = !taken || specifications.includes('terminal');
  const terminal = shown ? (taken ? process.stderr : process.stdout) : undefined;
  return {
    terminal,
    files,
    protect(paths) {
      const clash = destinations.size > 0 && paths.find((path) => destinations.has(destinationOf(path)));
      if (clash) throw new UserError(`a report would be written over ${clash}; give it a file of its own`);
    },
    async write(subject) {
      // One that cannot be written must not cost the others.
      const failures: unknown[] = [];
      for (const choice of choices) {
        await writeTo(choice, subject).then(
          () => choice.file && terminal?.write(printable(`Wrote ${choice.file}\n`)),
          (error) => failures.push(error),
        );
      }
      if (failures.length > 0) throw failures[0];
    },
  };
}
