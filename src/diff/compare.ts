// Holds one side's readings against the reference, value by value.
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Value } from '../compare/fields.js';
import { showValue } from '../compare/relation.js';
import { bitOf } from './control/settings.js';
import type { Cell } from './fixture/cells.js';
import type { ExpectedOutput, ExpectedTrial, Reference } from './reference.js';
import { agree, isBlank, isUnsteady } from './tolerance.js';
import type { Reading } from './trials.js';

export interface WrongValue {
  readonly trial: ExpectedTrial;
  readonly output: ExpectedOutput;
  /** The index of the cell. */
  readonly place: number;
  readonly actual: Value;
}

export interface Tally {
  /** Values that the reference produced, and that were held against the other side. */
  readonly compared: number;
  readonly leftOut: number;
  /** The bits of the causes. */
  readonly causes: number;
  /** Some compared value is neither 0 nor 1. */
  readonly hasSubstance: boolean;
  /** Some compared component is not the same in every invocation and trial. */
  readonly varies: boolean;
  /** More components have no compared value than have one. */
  readonly isMostlyLost: boolean;
}

/** Pairs of runs with noise: for every trial that differs, and then for those that still do. */
export const [FEW_PAIRS, MANY_PAIRS] = [3, 12];
/** Where noise upsets this share of a component's values, it may have missed as many more as the second says. */
const [UPSET_SHARE, MISSED_SHARE] = [0.1, 0.25];

const cellAt = ({ cells }: ExpectedOutput, place: number): Cell => required(cells[place], 'a cell');
const componentOf = (output: ExpectedOutput, place: number): string =>
  `${output.label} ${cellAt(output, place).member}`;

/** The bits of the causes for which a cell is left out. */
export function causesAt(output: ExpectedOutput, place: number): number {
  const { causes, spreads, values } = output;
  const spread = spreads[place] ?? 0;
  if (causes[place] || spread === 0) return causes[place] ?? 0;
  return isUnsteady(values[place] ?? 0, cellAt(output, place).field, spread) ? bitOf('precision') : 0;
}

function wrongIn({ trials }: Reference, readings: readonly Reading[]): WrongValue[] {
  return trials.flatMap((trial, index) =>
    trial.outputs.flatMap((output, at) =>
      (readings[index]?.[at] ?? []).flatMap((actual, place) => {
        const agrees = agree(actual, output.values[place] ?? 0, cellAt(output, place).field, output.spreads[place]);
        return agrees || causesAt(output, place) ? [] : { trial, output, place, actual };
      }),
    ),
  );
}

/** A hash or a threshold of an inexact value can come out alike in every run with noise, and still differ on a device. */
function leaveOutStragglers({ trials }: Reference, wrong: readonly WrongValue[]): void {
  for (const [component, own] of groupBy(wrong, ({ output, place }) => componentOf(output, place))) {
    let [upset, all] = [0, 0];
    for (const output of trials
      .filter((trial) => own.some((each) => each.trial === trial))
      .flatMap(({ outputs }) => outputs)) {
      for (const [place, value] of output.values.entries()) {
        if (componentOf(output, place) !== component) continue;
        const isUpset = causesAt(output, place) === bitOf('precision');
        upset += Number(isUpset);
        all += Number(isUpset || value !== output.initial[place]);
      }
    }
    if (upset < UPSET_SHARE * all || own.length > MISSED_SHARE * upset) continue;
    for (const { output, place } of own) output.causes[place] = bitOf('precision');
  }
}

const upsetIn = ({ outputs }: ExpectedTrial): number =>
  outputs.flatMap((output) => output.values.filter((_, place) => causesAt(output, place) === bitOf('precision')))
    .length;

/** Those that neither an undefined value nor precision explains, the surest trial's first. Throws `Stopped`. */
export async function wrongValuesIn(reference: Reference, readings: readonly Reading[]): Promise<WrongValue[]> {
  const trialsOf = (wrong: readonly WrongValue[]): ExpectedTrial[] => [...new Set(wrong.map(({ trial }) => trial))];
  let wrong = wrongIn(reference, readings);
  for (const pairs of [FEW_PAIRS, MANY_PAIRS]) {
    const isTouched = ({ outputs, noisePairs }: ExpectedTrial): boolean =>
      noisePairs === 0 || outputs.some(({ spreads }) => spreads.some((spread) => spread !== 0));
    if (wrong.length === 0) return wrong;
    await reference.addNoise(trialsOf(wrong).filter(isTouched), pairs);
    wrong = wrongIn(reference, readings);
  }
  leaveOutStragglers(reference, wrong);
  const byTrial = groupBy(wrongIn(reference, readings), ({ trial }) => trial);
  return Array.from(byTrial, ([trial, own]) => ({ own, doubt: upsetIn(trial) / own.length }))
    .sort((a, b) => a.doubt - b.doubt)
    .flatMap(({ own }) => own);
}

export function tallyOf(references: readonly Pick<Reference, 'trials' | 'spoilers'>[]): Tally {
  let [compared, leftOut, hasSubstance, varies] = [0, 0, false, false];
  let causes = references.reduce((bits, { spoilers }) => bits | spoilers, 0);
  const firsts = new Map<string, Value | undefined>();
  for (const output of references.flatMap(({ trials }) => trials.flatMap(({ outputs }) => outputs))) {
    for (const [place, value] of output.values.entries()) {
      const bits = causesAt(output, place);
      causes |= bits;
      leftOut += Number(bits !== 0);
      if (!bits && value === output.initial[place]) continue;
      const [component, { field }] = [componentOf(output, place), cellAt(output, place)];
      const first = firsts.get(component) ?? (bits ? undefined : value);
      firsts.set(component, first);
      if (bits) continue;
      compared++;
      hasSubstance ||= !isBlank(value, field);
      varies ||= !agree(value, first ?? value, field);
    }
  }
  const lost = [...firsts.values()].filter((first) => first === undefined).length;
  return { compared, leftOut, causes, hasSubstance, varies, isMostlyLost: 2 * lost > firsts.size };
}

/** Such as "`color` at location 0, pixel (2, 5), g is 0.25, and should be 0.5". */
export function describeWrong({ output, place, actual }: WrongValue): string {
  const { label, image, format, cells, values, initial } = output;
  const { path, field, offset } = cellAt(output, place);
  const texel = offset / (cells.find((cell) => cell.offset > 0)?.offset ?? 1);
  const [width = 1, height = 1, depth = 1] = image?.size ?? [];
  const coordinates = [
    texel % width,
    Math.floor(texel / width) % height,
    ...(depth > 1 ? [Math.floor(texel / width / height)] : []),
  ];
  const subject = image
    ? `${label}, pixel (${coordinates.join(', ')})${image.aspect === 'color' ? `, ${path}` : ''}`
    : format
      ? `${label}, texel ${texel}, ${path}`
      : label === 'outputs'
        ? path
        : `${label}.${path}`;
  const shown = (value: Value = 0): string =>
    value === initial[place] ? `unwritten (${showValue(value, field)})` : showValue(value, field);
  return `${subject} is ${shown(actual)}, and should be ${shown(values[place])}`;
}
