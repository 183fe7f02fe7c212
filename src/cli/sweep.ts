import { type Command, InvalidArgumentError } from 'commander';
import { UserError } from '../base/errors.js';
import { builtInCompiler } from '../compilers/built-in.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import { ensureSetUp, partsFor } from '../compilers/setup/ensure.js';
import { BUILT_IN_COMPILERS, backendsFor, DEFAULT_COMPILER, versionOf } from '../compilers/under-test.js';
import { traitsOf } from '../dialects/dialects.js';
import { closeAll, openBackends } from '../harness/backends.js';
import type { Shard } from '../harness/result.js';
import { NO_DRIVER_CACHE } from '../harness/runner-environment.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import { SearchProgress } from '../report/search-progress.js';
import { painterFor } from '../report/style.js';
import { renderSweep, sweepJson, sweepReport } from '../report/sweep.js';
import { compilerNamed } from '../scene/configuration.js';
import { FAMILIES, familiesOf, type Selection } from '../sweep/families.js';
import type { Search } from '../sweep/finding/baseline.js';
import { createGenerator } from '../sweep/sequence.js';
import { SHAPE_LANGUAGES, type ShapeLanguage } from '../sweep/shape.js';
import { profilesOf } from '../sweep/subject.js';
import { type SweepOptions, type SweepResult, sweep } from '../sweep/sweep.js';
import { EXIT } from './exit.js';
import { addFindingOptions, type FindingFlags, FindingReports } from './findings.js';
import { interruptibly } from './interrupt.js';
import { addRunnerOptions, type BackendFlags, collectNames, parseShard, wholeNumber } from './options.js';
import { warn } from './reporting.js';

interface SweepFlags extends Omit<BackendFlags, 'cache'>, FindingFlags, Selection {
  readonly compiler: string;
  readonly count: number;
  readonly seed: number;
  readonly language?: ShapeLanguage[];
  readonly shard?: Omit<Shard, 'suite'>;
}

const MOST_SHAPES = 100_000_000;

function collectLanguages(text: string, earlier: readonly ShapeLanguage[] = []): ShapeLanguage[] {
  const named = text.split(',').map((name) => SHAPE_LANGUAGES.find((each) => each === name));
  if (named.every((each) => each !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`The languages are ${SHAPE_LANGUAGES.join(', ')}.`);
}

const NOTHING_TESTED = 'every shape was unsupported or skipped, so nothing was tested';

const isUntested = ({ shapes, passed, failed }: SweepResult): boolean => shapes > 0 && passed + failed === 0;

/** A backend for which there is no such shape is left out, unless it was named or is the last. */
function planAll<P>(
  backends: readonly Backend[],
  planFor: (backend: Backend) => P,
  areNamed: boolean,
): Map<Backend, P> {
  const plans = new Map<Backend, P>();
  const errors: UserError[] = [];
  for (const backend of backends) {
    try {
      plans.set(backend, planFor(backend));
    } catch (error) {
      if (areNamed || !(error instanceof UserError)) throw error;
      errors.push(error);
    }
  }
  if (plans.size === 0) throw errors[0];
  for (const { message } of errors) warn(message);
  return plans;
}

/** The flags that decide which shapes are tried. */
function commandOf({ seed, count, language, only, exclude, shard }: SweepFlags, family: string): string {
  const lists = Object.entries({ language, only, exclude }).flatMap(([flag, names]) =>
    names ? `--${flag} ${names.toSorted()}` : [],
  );
  const part = shard ? [`--shard ${shard.index}/${shard.count}`] : [];
  return [`sweep --family ${family} --seed ${seed} --count ${count}`, ...lists, ...part].join(' ');
}

async function run(flags: SweepFlags): Promise<void> {
  const { compiler: name, count, seed, language, only, exclude, shard, outputDir, backend: asked } = flags;
  const { device, requireHardware, validation, timeout, jobs } = flags;
  const [compiler, families, reports] = [compilerNamed(name), familiesOf(flags), new FindingReports(flags)];
  const dialects = language?.map((each) => traitsOf(LANGUAGE_TRAITS[each]));
  const homes = dialects?.filter(({ portable }) => !portable).map(({ home }) => home);
  const backends = asked ?? (compiler && backendsFor(compiler)) ?? (homes?.length ? homes : undefined);
  const planFor = (backend: Backend): Pick<SweepOptions<unknown>, 'family' | 'generate'>[] => {
    const profiles = profilesOf(compiler, backend, language, exclude);
    return families.map((family) => ({ family, generate: createGenerator(family, profiles, seed, only) }));
  };
  const plans = planAll(backends ?? BACKENDS, planFor, asked !== undefined);
  // A compiler under test may need a tool that its backend does not.
  await ensureSetUp(partsFor(compiler ? undefined : backends));
  const version = await versionOf(compiler);
  if (language?.includes('slang')) await builtInCompiler('slang').version();
  const heading = { compiler: name, compilerVersion: version, seed };

  await interruptibly(async (signal) => {
    const settings = { device, requireHardware, validation, timeout, jobs };
    const opening = openBackends(
      { ...settings, backends: asked, cache: false, environment: NO_DRIVER_CACHE, signal, warn },
      backends || plans.size < BACKENDS.length ? [...plans.keys()] : undefined,
    );
    const harnesses = await opening.catch((error) => (signal.aborted ? [] : Promise.reject(error)));
    const results: SweepResult[] = [];
    const searches: Search[] = [];
    try {
      for (const harness of harnesses) {
        const { backend } = harness;
        for (const plan of plans.get(backend) ?? []) {
          if (signal.aborted) break;
          const progress = new SearchProgress(process.stderr, backend, 'shrinking');
          const found = await sweep(harness, {
            ...{ ...plan, compiler, version, seed, count, shard, signal, directory: outputDir },
            onProgress: (state) => progress.show(state),
          }).finally(() => progress.end());
          const result = { ...found, findings: reports.assess(found.findings) };
          if (!signal.aborted && !isUntested(result)) {
            searches.push({ compiler: name, backend, command: commandOf(flags, result.family) });
          }
          const gap = results.push(result) > 1 ? '\n' : '';
          reports.terminal?.write(gap + renderSweep(result, heading, painterFor(reports.terminal)));
        }
        await harness.close();
      }
    } finally {
      await closeAll(harnesses);
    }
    // One build of a compiler need not write every language that the compiler can.
    const isIdle = compiler && !asked ? results.every(isUntested) : results.some(isUntested);
    const gaps = signal.aborted ? ['the sweep was interrupted'] : isIdle ? [NOTHING_TESTED] : [];
    const findings = results.flatMap((result) => result.findings);
    const json = (): object => sweepJson(results, { ...heading, interrupted: signal.aborted });
    await reports.conclude({ json, report: () => sweepReport(results, name, gaps) }, searches, findings);
    if (signal.aborted) console.error('Interrupted. The findings so far are kept.');
    else if (findings.some(({ known }) => !known)) process.exitCode = EXIT.fault;
    else if (isIdle) throw new UserError(NOTHING_TESTED);
  });
}

export function define(command: Command): void {
  const names = [DEFAULT_COMPILER, ...BUILT_IN_COMPILERS].join(', ');
  command
    .option('--compiler <name>', `${names}, or one from interstage.config.yaml`, DEFAULT_COMPILER)
    .option('--count <shapes>', 'how many shapes to try on each backend', wholeNumber(1, MOST_SHAPES), 500)
    .option('--seed <number>', 'the same seed gives the same shapes', wholeNumber(0, Number.MAX_SAFE_INTEGER), 1)
    .option('--language <name>', `write only ${SHAPE_LANGUAGES.join(', ')}; may be repeated`, collectLanguages)
    .option(
      '--family <name>',
      `${FAMILIES.map(({ name }) => name).join(' (the default) or ')}; may be repeated`,
      collectNames,
    )
    .option('--only <feature>', 'only shapes that have one of these; may be repeated', collectNames)
    .option('--exclude <feature>', 'no shape that has one of these; may be repeated', collectNames)
    .option('--shard <i/n>', 'only the Ith of N parts of the shapes', parseShard);
  addFindingOptions(command, 'sweep');
  addRunnerOptions(command).action(run);
}
