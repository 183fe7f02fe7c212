// What the reference computes in each trial, and which of those values another side can be held to.
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Value } from '../compare/fields.js';
import { distance, isEqual } from '../compare/relation.js';
import type { Harness } from '../harness/harness.js';
import { Random } from '../sweep/random.js';
import { type Controls, controlsOf } from './control/control.js';
import { findRaces } from './control/races.js';
import {
  bitOf,
  CAUSES,
  type Cause,
  FATAL_CAUSES,
  POISON_RESULT,
  type Settings,
  type Site,
  WORDS,
} from './control/settings.js';
import { isLone, LONE_TRIALS } from './fixture/inputs.js';
import type { Output } from './fixture/trial.js';
import { deviceKeyOf, type Side } from './side.js';
import { agree } from './tolerance.js';
import type { ControlRun, Trials } from './trials.js';

export interface ExpectedOutput extends Output {
  readonly values: readonly Value[];
  /** For each cell, the bits of the causes for which it is left out. */
  readonly causes: Uint16Array;
  /** For each cell, the furthest that noise has moved it. */
  readonly spreads: Float64Array;
  /** What the control gave. */
  readonly controlled: readonly Value[];
}

export interface ExpectedTrial {
  readonly trial: number;
  readonly outputs: readonly ExpectedOutput[];
  readonly suspicion: Suspicion;
  /** How many pairs of runs with noise it has had. */
  noisePairs: number;
}

const FIRST_POISON = [731.37, 1] as const;
const LATER_POISONS = [
  [-917.73, -1],
  [Number.NaN, 0x2c9277b],
  [0.4321, 0],
] as const;
/** Entries: at first, and at most. */
const [LOG_CAPACITY, MOST_LOG_CAPACITY] = [4096, 2 ** 19];
/** Sums of floats by atomics come out a little differently each time. */
const REPEATABLE = { absolute: 0, relative: 1e-6 };
const FATAL_BITS = FATAL_CAUSES.reduce((bits, cause) => bits | bitOf(cause), 0);

const CROWDED_BITS =
  bitOf('a race between invocations') | bitOf('a write out of bounds') | bitOf('an index far out of bounds');

export const causesIn = (bits: number): Cause[] => CAUSES.filter((cause) => bits & bitOf(cause));

/** What the controls have met in one trial. */
interface Suspicion {
  /** For each site, what is to be poisoned there. */
  readonly flags: number[];
  /** The bits of the causes. */
  bits: number;
}

/** Where the log is too short, the trial is run again with a longer one. */
async function readLogs(
  runner: Trials,
  harness: Harness,
  controls: Controls,
  trials: readonly Pick<ExpectedTrial, 'trial' | 'suspicion'>[],
  logCapacity = LOG_CAPACITY,
): Promise<void> {
  const [runs = []] = await runner.runControls(
    harness,
    controls,
    trials.map(({ trial }) => trial),
    [trials.map(() => ({ logCapacity }))],
  );
  for (const [index, { words }] of runs.entries()) {
    const [trial, logged] = [required(trials[index], 'a trial'), words[WORDS.logged] ?? 0];
    const { suspicion } = trial;
    if ((words[WORDS.met] ?? 0) & FATAL_BITS) continue;
    if (logged <= logCapacity) {
      for (const cause of findRaces(words, logged, controls.sites, suspicion.flags)) suspicion.bits |= bitOf(cause);
    } else if (logged <= MOST_LOG_CAPACITY && logCapacity === LOG_CAPACITY) {
      await readLogs(runner, harness, controls, [trial], logged);
    } else suspicion.bits |= bitOf('a loop that runs too long');
  }
}

/** `isSource` says that the reference and the control are one shader on one device, and so ought to agree. */
function markUnsure({ cells, values, controlled, causes, initial, image }: ExpectedOutput, isSource: boolean): void {
  for (const [place, { field }] of cells.entries()) {
    const [value = 0, control = 0] = [values[place], controlled[place]];
    // A depth outside the viewport's range is undefined, and a driver may have clamped it.
    const isStrayDepth = image?.aspect === 'depth' && control !== initial[place] && (control <= 0 || control >= 1);
    if (isStrayDepth || !Number.isFinite(Number(control)))
      causes[place] ||= bitOf('an operation with no defined result');
    else if (isSource && !agree(value, control, field))
      causes[place] ||= bitOf("the reference's driver, which is not consistent");
  }
}

const metIn = (runs: readonly ControlRun[]): number =>
  runs.reduce((bits, { words }) => bits | (words[WORDS.met] ?? 0), 0);

/** Leaves out each value that poison has changed. */
function markPoisoned({ outputs, suspicion }: ExpectedTrial, runs: readonly ControlRun[]): void {
  const bits = suspicion.bits | metIn(runs) || bitOf('an unset variable or output');
  for (const [at, { causes, controlled }] of outputs.entries()) {
    for (const [place, value] of controlled.entries()) {
      const isChanged = runs.some(({ reading }) => !isEqual(reading[at]?.[place] ?? 0, value, REPEATABLE));
      if (isChanged || bits & FATAL_BITS) causes[place] ||= bits;
    }
  }
}

interface Screened extends Pick<ExpectedTrial, 'trial' | 'suspicion'> {
  readonly plain: ControlRun;
  readonly poisoned: ControlRun;
}

/** `isForeign` says that some side runs on another device than the controls. */
async function screen(
  runner: Trials,
  harness: Harness,
  controls: Controls,
  trials: readonly number[],
  isForeign: boolean,
): Promise<Screened[]> {
  const all = trials.map((trial) => {
    const isDoubtful = (site: Site): boolean =>
      site.kind === 'device' && isForeign && !(site.needsOthers && isLone(trial));
    return {
      trial,
      suspicion: { flags: controls.sites.map((site) => (isDoubtful(site) ? POISON_RESULT : 0)), bits: 0 },
    };
  });
  if (controls.sites.some(({ kind }) => kind !== 'device')) await readLogs(runner, harness, controls, all);
  const runs = await runner.runControls(harness, controls, trials, [
    all.map(() => ({})),
    all.map(({ suspicion }) => ({ poison: FIRST_POISON, flags: suspicion.flags })),
  ]);
  return all.map((each, index) => {
    const [plain, poisoned] = [required(runs[0]?.[index], 'a run'), required(runs[1]?.[index], 'a run')];
    each.suspicion.bits |= metIn([plain, poisoned]);
    return { ...each, plain, poisoned };
  });
}

export class Reference {
  #noisy: Controls | undefined;

  private constructor(
    readonly runner: Trials,
    private readonly controlling: Harness,
    private readonly controls: Controls,
    /** Those that nothing spoilt. */
    readonly trials: readonly ExpectedTrial[],
    /** The bits of what spoilt the others. */
    readonly spoilers: number,
  ) {}

  /** The controls run first, so that no trial is run bare that would hang or write out of bounds. Throws `Stopped`. */
  static async of(runner: Trials, side: Side, controlling: Harness, count: number): Promise<Reference> {
    const { fixture } = runner;
    const controls = controlsOf(fixture, false);
    const isForeign = fixture.options.acrossDevices || deviceKeyOf(side.harness) !== deviceKeyOf(controlling);
    const all = await screen(runner, controlling, controls, range(count), isForeign);
    const crowded = all.filter(({ suspicion }) => suspicion.bits & CROWDED_BITS);
    if (2 * crowded.length > count || controls.sites.some((site) => site.kind === 'device' && site.needsOthers)) {
      all.push(...(await screen(runner, controlling, controls, LONE_TRIALS, isForeign)));
    }
    const sound = all.filter(({ suspicion }) => !(suspicion.bits & FATAL_BITS));
    const { readings } =
      sound.length > 0
        ? await runner.run(
            side,
            sound.map(({ trial }) => trial),
          )
        : { readings: [] };
    const isSource = !side.compiler && side.harness === controlling;

    const trials = sound.map(({ trial, suspicion, plain, poisoned }, index): ExpectedTrial => {
      const outputs = fixture.outputsOf(trial).map((output, at): ExpectedOutput => {
        const [values = [], controlled = []] = [readings[index]?.[at], plain.reading[at]];
        const { length } = values;
        return { ...output, values, controlled, causes: new Uint16Array(length), spreads: new Float64Array(length) };
      });
      const expected = { trial, outputs, suspicion, noisePairs: 0 };
      markPoisoned(expected, [poisoned]);
      for (const output of outputs) markUnsure(output, isSource);
      return expected;
    });
    const spoilers = all.reduce((bits, { suspicion }) => bits | (suspicion.bits & FATAL_BITS), 0);
    return new Reference(runner, controlling, controls, trials, spoilers);
  }

  /** Less the trials in which the controls met this. */
  without(cause: Cause): Reference {
    const trials = this.trials.filter(({ suspicion }) => !(suspicion.bits & bitOf(cause)));
    return new Reference(this.runner, this.controlling, this.controls, trials, this.spoilers | bitOf(cause));
  }

  /** One poison shows nearly all that is undefined. The others are tried before anyone is accused. */
  async #addPoison(trials: readonly ExpectedTrial[]): Promise<void> {
    if (trials.length === 0) return;
    const settings = LATER_POISONS.map((poison) => trials.map(({ suspicion: { flags } }) => ({ poison, flags })));
    const runs = await this.runner.runControls(
      this.controlling,
      this.controls,
      trials.map(({ trial }) => trial),
      settings,
    );
    for (const [index, trial] of trials.entries())
      markPoisoned(
        trial,
        runs.flatMap((run) => run[index] ?? []),
      );
  }

  /** Gives these trials every poison, and brings each to so many pairs of runs with opposite noise. Throws `Stopped`. */
  async addNoise(wanted: readonly ExpectedTrial[], pairs: number): Promise<void> {
    const trials = wanted.filter(({ noisePairs }) => noisePairs < pairs);
    if (trials.length === 0) return;
    await this.#addPoison(trials.filter(({ noisePairs }) => noisePairs === 0));
    this.#noisy ??= controlsOf(this.runner.fixture, true);
    // Another device's error can make an operation undefined, as by taking the base of a power below 0.
    const poison = this.runner.fixture.options.acrossDevices ? FIRST_POISON : undefined;
    const settings = range(pairs)
      .slice(Math.min(...trials.map(({ noisePairs }) => noisePairs)))
      .map((pair) => 2 * new Random(0, pair).between(0, 2 ** 31 - 1) + 1)
      .flatMap((seed) => [1, -1].map((scale) => trials.map((): Settings => ({ noise: [seed, scale], poison }))));
    const runs = await this.runner.runControls(
      this.controlling,
      this.#noisy,
      trials.map(({ trial }) => trial),
      settings,
    );
    for (const [index, trial] of trials.entries()) {
      trial.noisePairs = pairs;
      for (const { reading } of runs.flatMap((run) => run[index] ?? [])) {
        for (const [at, { spreads, controlled }] of trial.outputs.entries()) {
          for (const [place, value] of controlled.entries()) {
            spreads[place] = Math.max(spreads[place] ?? 0, distance(reading[at]?.[place] ?? 0, value));
          }
        }
      }
    }
  }
}
