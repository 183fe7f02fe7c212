// The families of shapes, and which of them a sweep takes.
import { UserError } from '../base/errors.js';
import { hint } from '../scene/place.js';
import type { Family } from './family.js';
import { INTERFACES } from './interfaces.js';
import { LAYOUTS } from './layouts/family.js';
import { SHAPE_LANGUAGES } from './shape.js';

/** The usual one first. */
export const FAMILIES: readonly Family<unknown>[] = [INTERFACES, LAYOUTS];

export interface Selection {
  readonly family?: readonly string[];
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
}

function checkNames(what: string, names: readonly string[], known: readonly string[]): void {
  const stray = names.find((name) => !known.includes(name));
  if (stray === undefined) return;
  throw new UserError(
    `there is no ${what} ${JSON.stringify(stray)}${hint(stray, known) || `; there are ${known.join(', ')}`}`,
  );
}

const featuresIn = ({ features }: Family<unknown>): string[] => [...SHAPE_LANGUAGES, ...features];

/** With none named, the first that has a feature which `only` asks for. */
export function familiesOf({ family: names, only, exclude = [] }: Selection): Family<unknown>[] {
  checkNames(
    'family',
    names ?? [],
    FAMILIES.map(({ name }) => name),
  );
  checkNames('feature', [...(only ?? []), ...exclude], [...new Set(FAMILIES.flatMap(featuresIn))].sort());
  if (names) return FAMILIES.filter(({ name }) => names.includes(name));
  return FAMILIES.filter((family) => only?.some((feature) => featuresIn(family).includes(feature)) ?? true).slice(0, 1);
}
