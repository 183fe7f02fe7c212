// Finds the source's resource behind each resource of a compiler's output. Only a match that is certain is made.
//
//   layout(binding = 0) uniform sampler2D t;        @binding(0) var t_image: texture_2d<f32>;   the image of t
//   layout(binding = 1) buffer B { ... };      =>   @binding(1) var t_sampler: sampler;         the sampler of t
//                                                   @binding(2) var<storage> v_1: B;            B
import { groupBy } from '../../base/collections.js';
import { alignUp } from '../../base/numbers.js';
import type { Translation } from '../../compilers/under-test.js';
import type { ResourceVariable } from '../../interface/module.js';
import { formerNames, sourceName } from './names.js';

/** What one variable of the output holds. */
export interface Match {
  readonly source: ResourceVariable;
  readonly part: 'whole' | 'image' | 'sampler';
  /** Where it is one element of the source's array. */
  readonly element?: number;
}

export type Matches = ReadonlyMap<ResourceVariable, Match>;

type Kind = ResourceVariable['kind'];
type Rule = (output: ResourceVariable, match: Match) => boolean;

/** By the output's kind, the other kinds that it can stand for. */
const CONVERSIONS: Readonly<Partial<Record<Kind, Partial<Record<Kind, Match['part']>>>>> = {
  'uniform-buffer': { 'push-constants': 'whole', 'storage-buffer': 'whole' },
  'storage-buffer': { 'push-constants': 'whole', 'uniform-buffer': 'whole' },
  // vkd3d makes texel buffers of structured and raw buffers.
  'uniform-texel-buffer': { 'storage-buffer': 'whole', 'storage-texel-buffer': 'whole' },
  'storage-texel-buffer': { 'storage-buffer': 'whole' },
  'sampled-image': { 'combined-image-sampler': 'image', 'storage-image': 'whole' },
  sampler: { 'combined-image-sampler': 'sampler' },
};

function candidatesFor(output: ResourceVariable, sources: readonly ResourceVariable[]): Match[] {
  return sources.flatMap((source) => {
    const part = source.kind === output.kind ? 'whole' : CONVERSIONS[output.kind]?.[source.kind];
    return part ? [{ source, part }] : [];
  });
}

const isAdded = ({ source, part }: Match): boolean => part === 'sampler' || source.kind === 'push-constants';
const pointOf = ({ set, binding }: ResourceVariable): string => `${set} ${binding}`;

/** Adds each match that the rule leaves no doubt of, and goes on while one match removes the doubt of another. */
function extend(
  known: Matches,
  outputs: readonly ResourceVariable[],
  sources: readonly ResourceVariable[],
  rule: Rule,
): Matches {
  const matches = new Map(known);
  const keyOf = ({ source, part }: Match): string => `${sources.indexOf(source)} ${part}`;
  const open = new Map(
    outputs
      .filter((output) => !known.has(output))
      .map((output) => [output, candidatesFor(output, sources).filter((match) => rule(output, match))]),
  );
  for (let added = true; added; ) {
    const taken = new Set([...matches.values()].map(keyOf));
    const certain = [...open].flatMap(([output, candidates]) => {
      const free = candidates.filter((match) => !taken.has(keyOf(match)));
      // Variables that alias one binding hold the same thing.
      const [match] = new Set(free.map(({ source }) => pointOf(source))).size === 1 ? free : [];
      return match ? [{ output, match, room: free.length }] : [];
    });
    added = false;
    for (const rivals of groupBy(certain, ({ match }) => keyOf(match)).values()) {
      const [first] = rivals;
      if (!first || rivals.length > first.room) continue;
      matches.set(first.output, first.match);
      added = open.delete(first.output);
    }
  }
  return matches;
}

const byType: Rule = ({ typeName }, { source }) => formerNames(typeName).includes(sourceName(source.typeName ?? ''));
const byName: Rule = ({ name }, { source }) => formerNames(name).includes(sourceName(source.name));

/** The same kind, or a part of it, in the same form. */
const isAlike: Rule = (output, { source, part }) => {
  const agree = (key: 'dimension' | 'multisampled' | 'count'): boolean =>
    part === 'sampler' || output[key] === undefined || source[key] === undefined || output[key] === source[key];
  const fits = alignUp(output.minimumSize ?? 0, 16) <= alignUp(source.minimumSize ?? Infinity, 16);
  const writes = output.access !== 'read' && source.access === 'read' && output.kind !== source.kind;
  const isConverted = part === 'whole' && source.kind !== output.kind && source.kind !== 'push-constants';
  const keepsKind =
    !isConverted || (output.kind.endsWith('texel-buffer') && (output.access === 'read') === (source.access === 'read'));
  return keepsKind && fits && !writes && (['dimension', 'multisampled', 'count'] as const).every(agree);
};

/** MSL has no sets but its argument buffers, so outside those the binding alone is compared. */
function byNumber(hasSets: boolean, numberOf: (match: Match) => number | undefined): Rule {
  return (output, match) => {
    const sameClass = output.kind === match.source.kind || match.part !== 'whole' || !hasSets;
    const sameSet = !(hasSets || output.inArgumentBuffer) || output.set === match.source.set;
    const writesUniform = output.access !== 'read' && match.source.kind === 'uniform-buffer';
    return sameClass && sameSet && !writesUniform && output.binding === numberOf(match);
  };
}

/** Tint puts a split sampler after its image, and moves later bindings up until none is shared. */
function shiftedNumbers(sources: readonly ResourceVariable[]): (match: Match) => number | undefined {
  const numbers = new Map<ResourceVariable, number>();
  for (const group of groupBy(sources, ({ set }) => set).values()) {
    let next = 0;
    for (const source of group) {
      numbers.set(source, Math.max(next, source.binding ?? 0));
      next = Math.max(next, source.binding ?? 0) + (source.kind === 'combined-image-sampler' ? 2 : 1);
    }
  }
  return ({ source, part }) => (numbers.get(source) ?? 0) + Number(part === 'sampler');
}

/** SPIRV-Cross names a variable that has no name after its id. */
const byId: Rule = ({ name }, { source }) => /^m?_(\d+)(Smplr)?$/.exec(name)?.[1] === String(source.id);

/** What the registers of each class are offset by, where classes share numbers: see docs/languages.md. */
const REGISTER_SHIFT = 100;

/** For shader model 5.0, vkd3d names a variable after its register: `t3`, `u0`, `cb2_0`. */
const byRegister: Rule = ({ name }, { source: { kind, access, set, binding = -1 } }) => {
  const [, letters, number] = /^(cb|[tsu])(\d+)(_\d+)?$/.exec(name) ?? [];
  const own = kind === 'sampler' ? 's' : kind === 'uniform-buffer' ? 'cb' : access === 'read' ? 't' : 'u';
  return letters === own && set === 0 && Number(number) === binding % REGISTER_SHIFT;
};

/** The nth of a kind is the nth of that kind in the source. */
function byOrder(outputs: readonly ResourceVariable[], sources: readonly ResourceVariable[]): Rule {
  const sorted = outputs.toSorted((a, b) => (a.set ?? 0) - (b.set ?? 0) || (a.binding ?? 0) - (b.binding ?? 0));
  return (output, { source }) => {
    const peers = sorted.filter(({ kind }) => kind === output.kind);
    const formers = candidatesFor(output, sources).filter(
      (match) => match.source.kind === output.kind || match.part !== 'whole',
    );
    return peers.length === formers.length && formers[peers.indexOf(output)]?.source === source;
  };
}

export interface Matching extends Pick<Translation, 'numbering'> {
  /** Whether the output's dialect has descriptor sets. */
  readonly hasSets: boolean;
  /** Whether a name such as `t3` tells a register. */
  readonly namesRegisters: boolean;
}

function matchWhole(
  outputs: readonly ResourceVariable[],
  sources: readonly ResourceVariable[],
  { numbering, hasSets, namesRegisters }: Matching,
): Matches {
  const by = (known: Matches, rule: Rule): Matches => extend(known, outputs, sources, rule);
  /** What the compiler had to add has no number in the source. */
  const withAdded = (known: Matches): Matches =>
    [byName, isAlike].reduce((all, rule) => by(all, (output, match) => isAdded(match) && rule(output, match)), known);
  const kept = byNumber(hasSets, ({ source }) => source.binding);
  if (numbering) return withAdded(by(new Map(), numbering === 'kept' ? kept : byOrder(outputs, sources)));

  const both: Rule = (output, match) => byType(output, match) && byName(output, match);
  const named = [both, byType, byName].reduce(by, new Map());
  // Numbers can agree by chance, so a scheme counts only if it explains every variable.
  for (const scheme of [
    byId,
    ...(namesRegisters ? [byRegister] : []),
    kept,
    byNumber(hasSets, shiftedNumbers(sources)),
  ]) {
    const isNumbering = scheme !== byId && scheme !== byRegister;
    if (isNumbering && [...named].some(([output, match]) => !isAdded(match) && !scheme(output, match))) continue;
    const matches = withAdded(by(named, scheme));
    if (matches.size === outputs.length) return matches;
  }
  return by(by(named, byId), isAlike);
}

/** MSL has no array of buffers, so SPIRV-Cross declares `name_0`, `name_1` and so on. */
function elementOf(output: ResourceVariable, sources: readonly ResourceVariable[]): Match | undefined {
  const [, base, digits] = /^(.+)_(\d+)$/.exec(output.name) ?? [];
  const source = sources.find(
    ({ name, id, count = 0 }) => Number(digits) < count && (base === name || base === `_${id}`),
  );
  const isBuffer = ({ kind }: ResourceVariable): boolean => kind === 'uniform-buffer' || kind === 'storage-buffer';
  const isSplit = source && isBuffer(source) && isBuffer(output) && output.count === undefined;
  return isSplit && !sources.some(({ name }) => name === output.name)
    ? { source, part: 'whole', element: Number(digits) }
    : undefined;
}

/** `sources` are in the order of their bindings. An output whose source is in doubt is left out. */
export function matchResources(
  outputs: readonly ResourceVariable[],
  sources: readonly ResourceVariable[],
  matching: Matching,
): Matches {
  const elements = new Map(
    outputs.flatMap((output): [ResourceVariable, Match][] => {
      const match = matching.hasSets ? undefined : elementOf(output, sources);
      return match ? [[output, match]] : [];
    }),
  );
  const split = new Set(Array.from(elements.values(), ({ source }) => source));
  const whole = matchWhole(
    outputs.filter((output) => !elements.has(output)),
    sources.filter((source) => !split.has(source)),
    matching,
  );
  return new Map([...whole, ...elements]);
}
