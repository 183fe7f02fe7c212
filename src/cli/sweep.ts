import { type Command, InvalidArgumentError } from 'commander';
import { UserError } from '../base/errors.js';
import { builtInCompiler } from '../compilers/built-in.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import { ensureSetUp, partsFor } from '../compilers/setup/ensure.js';
import { BUILT_IN_COMPILERS, backendsFor, DEFAULT_COMPILER, versionOf } from '../compilers/under-test.js';
import { traitsOf } from '../dialects/dialects.js';
import { closeAll, openBackends } from '../harness/backends.js';
import type { Shard } from '../harness/result.js';
import { painterFor } from '../report/style.js';
import { renderSweep, SweepProgress, sweepJson } from '../report/sweep.js';
import { compilerNamed } from '../scene/configuration.js';
import { SHAPE_LANGUAGES, type ShapeLanguage } from '../sweep/shape.js';
import { profilesOf } from '../sweep/subject.js';
import { type SweepResult, sweep } from '../sweep/sweep.js';
import { EXIT } from './exit.js';
import { interruptibly } from './interrupt.js';
import { addRunnerOptions, type BackendFlags, parseShard, wholeNumber } from './options.js';
import { addOutputDirOption } from './output-dir.js';
import { warn } from './reporting.js';

interface SweepFlags extends Omit<BackendFlags, 'cache'> {
  readonly compiler: string;
  readonly count: number;
  readonly seed: number;
  readonly language?: ShapeLanguage[];
  readonly shard?: Omit<Shard, 'suite'>;
  readonly outputDir: string;
  readonly json?: boolean;
}

const MOST_SHAPES = 100_000_000;

/** Thousands of pipelines that never come again would only push a user's own out of the drivers' disk caches. */
const NO_DRIVER_CACHE = { MESA_SHADER_CACHE_DISABLE: 'true', __GL_SHADER_DISK_CACHE: '0' };

function collectLanguages(text: string, earlier: readonly ShapeLanguage[] = []): ShapeLanguage[] {
  const named = text.split(',').map((name) => SHAPE_LANGUAGES.find((each) => each === name));
  if (named.every((each) => each !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`The languages are ${SHAPE_LANGUAGES.join(', ')}.`);
}

const isUntested = ({ shapes, passed }: SweepResult): boolean => shapes > 0 && passed === 0;

async function run(flags: SweepFlags): Promise<void> {
  const { compiler: name, count, seed, language, shard, outputDir, json, backend: asked, ...settings } = flags;
  const compiler = compilerNamed(name);
  const dialects = language?.map((each) => traitsOf(LANGUAGE_TRAITS[each]));
  const homes = dialects?.filter(({ portable }) => !portable).map(({ home }) => home);
  const backends = asked ?? (compiler && backendsFor(compiler)) ?? (homes?.length ? homes : undefined);
  for (const backend of backends ?? []) profilesOf(compiler, backend, language);
  // A compiler under test may need a tool that its backend does not.
  await ensureSetUp(partsFor(compiler ? undefined : backends));
  const version = await versionOf(compiler);
  if (language?.includes('slang')) await builtInCompiler('slang').version();
  const heading = { compiler: name, compilerVersion: version, seed };

  await interruptibly(async (signal) => {
    const opening = openBackends(
      { ...settings, backends: asked, cache: false, environment: NO_DRIVER_CACHE, signal, warn },
      backends,
    );
    const harnesses = await opening.catch((error) => (signal.aborted ? [] : Promise.reject(error)));
    const results: SweepResult[] = [];
    try {
      for (const harness of harnesses) {
        if (signal.aborted) break;
        const progress = new SweepProgress(process.stderr, harness.backend);
        const result = await sweep(harness, {
          ...{ compiler, version, seed, count, shard, signal },
          profiles: profilesOf(compiler, harness.backend, language),
          directory: outputDir,
          onProgress: (state) => progress.show(state),
        }).finally(() => progress.end());
        const gap = results.push(result) > 1 ? '\n' : '';
        if (!json) process.stdout.write(gap + renderSweep(result, heading, painterFor(process.stdout)));
        await harness.close();
      }
    } finally {
      await closeAll(harnesses);
    }
    if (json) console.log(JSON.stringify(sweepJson(results, { ...heading, interrupted: signal.aborted }), null, 2));
    if (signal.aborted) console.error('Interrupted. The findings so far are kept.');
    else if (results.some(({ findings }) => findings.length > 0)) process.exitCode = EXIT.fault;
    // One build of a compiler need not write every language that the compiler can.
    else if (compiler && !asked ? results.every(isUntested) : results.some(isUntested)) {
      throw new UserError('every shape was unsupported or skipped, so nothing was tested');
    }
  });
}

export function define(command: Command): void {
  const names = [DEFAULT_COMPILER, ...BUILT_IN_COMPILERS].join(', ');
  command
    .option('--compiler <name>', `${names}, or one from interstage.config.yaml`, DEFAULT_COMPILER)
    .option('--count <shapes>', 'how many shapes to try on each backend', wholeNumber(1, MOST_SHAPES), 500)
    .option('--seed <number>', 'the same seed gives the same shapes', wholeNumber(0, Number.MAX_SAFE_INTEGER), 1)
    .option('--language <name>', `write only ${SHAPE_LANGUAGES.join(', ')}; may be repeated`, collectLanguages)
    .option('--shard <i/n>', 'only the Ith of N parts of the shapes', parseShard)
    .option('--json', 'print JSON');
  addOutputDirOption(command, 'findings go to sweep/ in this folder');
  addRunnerOptions(command).action(run);
}
