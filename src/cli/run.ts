import { existsSync } from 'node:fs';
import { sep } from 'node:path';
import type { Command } from 'commander';
import { messageOf, UserError } from '../base/errors.js';
import { isInside, packagePath } from '../base/files.js';
import { ensureSetUp, partsFor } from '../compilers/setup/ensure.js';
import { filterScenes, findFiles, takeShard } from '../harness/discover.js';
import { lastFailures, rememberFailures } from '../harness/last-failed.js';
import type { Result, Shard } from '../harness/result.js';
import { runSuite, type SuiteOptions } from '../harness/suite.js';
import { createReporter } from '../report/reporters.js';
import { printable } from '../report/style.js';
import { interruptibly } from './interrupt.js';
import {
  addBackendOptions,
  type BackendFlags,
  collectNames,
  parsePattern,
  parseShard,
  wholeNumber,
} from './options.js';
import { quote } from './quote.js';
import { addReportOptions, conclude, policyOf, type ReportFlags, warn } from './reporting.js';

interface RunFlags extends BackendFlags, ReportFlags {
  readonly compiler?: string[];
  readonly update?: boolean;
  readonly filter?: RegExp;
  readonly list?: boolean;
  readonly lastFailed?: boolean;
  readonly bail?: boolean;
  readonly watch?: boolean;
  readonly retries?: number;
  readonly shard?: Omit<Shard, 'suite'>;
}

const DEFAULT_FOLDER = 'scenes';
const MOST_RETRIES = 1000;

/** Where the package is neither the project nor installed in it, npx would look for one to download. */
function launcher(): string {
  const home = packagePath();
  const [project = home] = home.split(`${sep}node_modules${sep}`);
  return isInside(project, '.') ? 'npx interstage' : 'interstage';
}

function repeatCommand(
  { scene, backend, compiler }: Pick<Result, 'scene' | 'backend' | 'compiler'>,
  flags: RunFlags,
): string {
  const { device, validation, timeout, failOnSkip } = flags;
  const words = [
    scene.startsWith('-') ? `./${scene}` : scene,
    ...['--backend', backend],
    ...(compiler ? ['--compiler', compiler.name] : []),
    ...(device === undefined ? [] : ['--device', device]),
    ...(validation ? [] : ['--no-validation']),
    ...(timeout === undefined ? [] : ['--timeout', timeout % 1000 ? `${timeout}ms` : `${timeout / 1000}s`]),
    ...(failOnSkip ? ['--fail-on-skip'] : []),
  ];
  return `${launcher()} run ${words.map(quote).join(' ')}`;
}

interface Selection extends Pick<SuiteOptions, 'backends' | 'compilers' | 'includes' | 'shard'> {
  readonly files: readonly string[];
}

function findScenes(paths: readonly string[]): string[] {
  if (paths.length === 0 && !existsSync(DEFAULT_FOLDER)) {
    throw new UserError(
      `there is no ${DEFAULT_FOLDER}/ here; name the scenes to run, or write one with \`interstage init\``,
    );
  }
  return findFiles(paths.length > 0 ? paths : [DEFAULT_FOLDER]);
}

function selectFailures(paths: readonly string[], { backend: asked, compiler: named }: RunFlags): Selection {
  const within = paths.length > 0 ? new Set(findFiles(paths)) : undefined;
  const failures = lastFailures().filter(
    ([scene, backend]) => (within?.has(scene) ?? existsSync(scene)) && (asked?.includes(backend) ?? true),
  );
  if (failures.length === 0) throw new UserError('no such scene failed in the last run from this folder');
  const keys = new Set(
    failures.map(([scene, backend, compiler]) => String([scene, backend, named ? undefined : compiler])),
  );
  return {
    files: [...new Set(failures.map(([scene]) => scene))].sort(),
    backends: [...new Set(failures.map(([, backend]) => backend))],
    compilers: named ?? [...new Set(failures.map(([, , compiler]) => compiler))],
    includes: (scene, backend, compiler) => keys.has(String([scene, backend, named ? undefined : compiler])),
  };
}

async function narrow(found: readonly string[], { filter, shard }: RunFlags): Promise<Selection & { total: number }> {
  const files = filter ? await filterScenes(found, filter) : found;
  return { total: files.length, ...(shard ? takeShard(files, shard) : { files }) };
}

async function select(paths: readonly string[], flags: RunFlags): Promise<Selection> {
  const found = flags.lastFailed
    ? selectFailures(paths, flags)
    : { files: findScenes(paths), backends: flags.backend, compilers: flags.compiler };
  if (found.files.length === 0) {
    throw new UserError(`no *.scene.yaml or *.amber file was found in ${paths.join(', ') || DEFAULT_FOLDER}`);
  }
  const { total, ...narrowed } = await narrow(found.files, flags);
  if (total === 0) throw new UserError(`no scene's path or summary matches ${flags.filter?.source}`);
  return { ...found, ...narrowed };
}

type Round = (scenes: readonly string[], more?: SuiteOptions) => Promise<void>;

/** Runs the selection, and then whichever scenes change, until it is interrupted. */
async function watch(
  paths: string[],
  flags: RunFlags,
  first: Selection,
  round: Round,
  signal: AbortSignal,
): Promise<void> {
  const { Watcher } = await import('../harness/watch.js');
  const watcher = new Watcher();
  const find = (): readonly string[] => {
    try {
      return flags.lastFailed ? first.files : findScenes(paths);
    } catch {
      return [];
    }
  };
  const more: SuiteOptions = { onLoad: (scene, loaded) => watcher.note(scene, loaded) };
  watcher.begin(find());
  for (let files = first.files; !signal.aborted; ) {
    if (files.length > 0) {
      await round(files, more);
      if (!signal.aborted) console.error('\nWatching for changes. Ctrl-C ends it.');
    }
    const changed = await watcher.changes(find, signal);
    watcher.begin(changed);
    files = (await narrow(changed, flags)).files;
  }
}

async function run(paths: string[], flags: RunFlags): Promise<void> {
  const {
    filter,
    list,
    lastFailed,
    reporter: reporters = [],
    outputDir,
    baseline,
    shard,
    compiler,
    ...settings
  } = flags;
  const reporter = createReporter(reporters, outputDir, flags);
  const { files, ...selection } = await select(paths, flags);
  if (list) {
    process.stdout.write(files.map((file) => `${printable(file)}\n`).join(''));
    return;
  }
  reporter.protect(baseline === undefined ? files : [baseline, ...files]);
  const policy = await policyOf(flags);
  // A compiler under test may need a tool that its backend does not.
  await ensureSetUp(partsFor(compiler ? undefined : selection.backends));
  await interruptibly(async (signal) => {
    const round: Round = async (scenes, more) => {
      const outcome = await runSuite(scenes, {
        ...settings,
        ...selection,
        ...policy,
        ...more,
        signal,
        warn,
        outputDirectory: outputDir,
        listener: reporter,
        repeatCommand: (result) => repeatCommand(result, flags),
      });
      try {
        rememberFailures(outcome);
      } catch (error) {
        warn(`--last-failed will not know of this run: ${messageOf(error)}`);
      }
      process.exitCode = await conclude(outcome, reporter, policy);
    };
    await (flags.watch ? watch(paths, flags, { files }, round, signal) : round(files));
  });
}

export function define(command: Command): void {
  command.argument('[paths...]', `scene files, Amber files, or folders to search (default: ${DEFAULT_FOLDER}/)`);
  addBackendOptions(command)
    .option('--compiler <name>', 'put every scene through this compiler; may be repeated', collectNames)
    .option('-t, --filter <pattern>', 'only scenes whose path or summary matches', parsePattern)
    .option('--last-failed', 'only what failed in the last run from this folder')
    .option('--shard <i/n>', 'only the Ith of N parts of the scenes', parseShard)
    .option('--list', 'name the scenes and run none')
    .option('--bail', 'stop at the first fault')
    .option('--watch', 'run scenes again when their files change')
    .option('--retries <count>', 'try a failure again, and call it a flake if it passes', wholeNumber(0, MOST_RETRIES))
    .option('--update', 'write expected images that are missing or differ');
  addReportOptions(command).action(run);
}
