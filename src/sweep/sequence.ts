// The shape at each index of a sweep. It depends on the seed, the profiles and the selection, and on nothing else.
import { required, UserError } from '../base/errors.js';
import type { Attempt, Family } from './family.js';
import { Random } from './random.js';
import type { Profile } from './rules.js';

/** Shapes grow with their index, and reach their full size this many after the small ones. */
const RAMP = 200;
const [LEAST_SIZE, GREATEST_SIZE] = [3, 10];
/** How many random shapes are drawn to find one that is selected. */
const MOST_DRAWS = 500;

export function isExcluded<S>(family: Family<S>, shape: S, { exclude = [] }: Profile): boolean {
  const features = exclude.length > 0 ? family.featuresOf(shape) : undefined;
  return exclude.some((feature) => features?.has(feature));
}

/** The profiles, one for each language, take turns. With `only`, each shape has one of those features. */
export function createGenerator<S>(
  family: Family<S>,
  profiles: readonly Profile[],
  seed: number,
  only?: readonly string[],
): (index: number) => Pick<Attempt<S>, 'shape' | 'profile'> {
  const isSelected = (shape: S, profile: Profile): boolean =>
    !isExcluded(family, shape, profile) && (!only || [...family.featuresOf(shape)].some((each) => only.includes(each)));

  function draw(profile: Profile, random: Random, size: number): S | undefined {
    for (let draws = 0; draws < MOST_DRAWS; draws++) {
      const shape = family.randomShape(profile, random, size);
      if (isSelected(shape, profile)) return shape;
    }
    return undefined;
  }

  const turns = profiles.flatMap((profile, turn) => {
    if (!family.suits(profile) || profile.exclude?.includes(profile.language)) return [];
    const random = new Random(seed, ~turn);
    const small = family.smallShapes(profile, random).filter((shape) => isSelected(shape, profile));
    // A language that cannot have the features takes no turn.
    const spare = small[0] ?? draw(profile, random, LEAST_SIZE);
    return spare === undefined ? [] : [{ profile, small, spare }];
  });
  if (turns.length === 0) {
    const [languages, [{ backend, exclude } = {}]] = [profiles.map(({ language }) => language).join(' or '), profiles];
    const selected = only || exclude?.length ? ' with these features' : '';
    throw new UserError(
      `on ${backend}, the family ${family.name} has no shape${selected} in ${languages} for this compiler`,
    );
  }
  return (index) => {
    const round = Math.floor(index / turns.length);
    const { profile, small, spare } = required(turns[index % turns.length], 'a profile');
    const size = LEAST_SIZE + Math.floor(((GREATEST_SIZE - LEAST_SIZE) * Math.min(round - small.length, RAMP)) / RAMP);
    return { profile, shape: small[round] ?? draw(profile, new Random(seed, index), size) ?? spare };
  };
}
