// Whether two stages mean the same thing by a name, once people and compilers have added prefixes and suffixes.

import { groupBy } from '../base/collections.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { blockOf, type Leaf } from '../interface/leaves.js';
import { type Dialect, splitSemantic, type Variable } from '../interface/module.js';

/** What SPIRV-Cross, naga, Tint and Slang call a thing that had no name. */
const INVENTED = /^(|_?m?_?\d+|_S\d+|(member|param|loc|tint_symbol|tint_member)_?\d*)_?$/;

export function isInvented(name: string): boolean {
  return INVENTED.test(name);
}

/** The parts of the variable's name that the other stage could share. */
function rootOf({ variable: { name, type } }: Leaf, dialect: Dialect): string[] {
  // A parameter's name is its function's own, and so is the instance name of a block.
  if (type.kind === 'struct' && (DIALECT_TRAITS[dialect].io === 'parameters' || type.block)) return [];
  if (type.kind === 'array' && type.element.kind === 'struct' && type.element.block) return [];
  // HLSL and Slang give `@entryPointOutput.uv`, `input.uv` and `out.var.UV`.
  const parts = name.split('.');
  return parts.length > 1 ? parts.slice(parts[1] === 'var' && parts.length > 2 ? 2 : 1) : parts;
}

/** Names and indices from the root down; undefined if the leaf has no name of the user's. */
export function segmentsOf(leaf: Leaf, dialect: Dialect): (string | number)[] | undefined {
  const segments = [
    ...rootOf(leaf, dialect),
    ...leaf.steps.map(({ from, index }) => (from.kind === 'struct' ? (from.members[index]?.name ?? '') : index)),
  ];
  const last = segments.findLast((segment) => typeof segment === 'string');
  return last === undefined || isInvented(last) ? undefined : segments;
}

type Segments = readonly (string | number)[];

const plain = (segments: Segments): Segments =>
  segments.map((segment) => (typeof segment === 'string' ? segment.replace(/(_\d+)?_?$/, '') : segment));

const lastMember = (segments: Segments): Segments =>
  segments.slice(segments.findLastIndex((each) => typeof each === 'string'));

/**
 * A struct that is one parameter among several may be one member of the other stage's struct. Blocks with the same
 * members are told apart by their own names, as GLSL links them.
 */
function withOwner(segments: Segments, leaf: Leaf, dialect: Dialect): Segments {
  const parameter =
    DIALECT_TRAITS[dialect].io === 'parameters' && leaf.steps[0]?.from.kind === 'struct' && leaf.variable.name;
  const owner = blockOf(leaf)?.name ?? parameter;
  return owner ? [owner, ...segments] : segments;
}

/** `outWorldPos`, `out_world_pos` and `OUT_WORLD_POS` have the same words. */
function wordsIn(name: string): string[] {
  return name.match(/\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?[^\p{Lu}_]+/gu)?.map((word) => word.toLowerCase()) ?? [];
}

const DIRECTION = /^(in|out|input|output|i|o)$/;
/** As in `vColor`, `fsColor`, `frag_color`, `v2f_color` and `Color_FS_in`. */
const DIRECTION_OR_STAGE =
  /^(in|out|input|output|[iovfg]|[vfpghdmtce]s|[vfp]s(in|out)|t[ce]s?|tes[ce]|v2[fp]|vert|vertex|frag|fragment|geom?|var|vary|varying|pass|ex|interp)$/;

/** Less the words at either end that match `affix`. One word always stays. */
function without(affix: RegExp, segments: Segments): string {
  const stems = plain(segments).map((segment) => {
    const words = typeof segment === 'string' ? wordsIn(segment) : [];
    while (words.length > 1 && affix.test(words[0] ?? '')) words.shift();
    while (words.length > 1 && affix.test(words.at(-1) ?? '')) words.pop();
    return words.join('') || segment;
  });
  return stems.join('.');
}

type Spelling = (segments: Segments, leaf: Leaf, dialect: Dialect) => string;

/**
 * From the strictest: as written, with a parameter's or block's name in front, less suffixes, as a flattener would
 * join them, and the last member alone.
 */
const SPELLINGS: readonly Spelling[] = [
  (segments) => segments.join('.'),
  (segments, leaf, dialect) => withOwner(segments, leaf, dialect).join('.'),
  (segments) => plain(segments).join('.'),
  (segments) => segments.join('_'),
  (segments) => plain(segments).join('_'),
  (segments) => plain(lastMember(segments)).join('.'),
];

/** What people add to tell an input from an output, with a break between the words or with none. */
const AFFIXLESS: readonly Spelling[] = [
  (segments) => without(DIRECTION, segments),
  (segments) => without(DIRECTION_OR_STAGE, segments),
  (segments) => without(DIRECTION_OR_STAGE, lastMember(segments)),
  (segments) => without(DIRECTION_OR_STAGE, segments).replace(/^(in|out)(put)?(?=..)/, ''),
];

export interface Named<L extends Leaf> {
  readonly leaves: readonly L[];
  readonly dialect: Dialect;
}

/** Matches the leaves whose key no other on their side has. Those that are already matched count as rivals too. */
function matchByKey<L extends Leaf>(
  matches: Map<L, L>,
  written: ReadonlyMap<string | undefined, L[]>,
  read: ReadonlyMap<string | undefined, L[]>,
  fits: (output: L, input: L) => boolean = () => true,
): void {
  const fed = new Set(matches.values());
  for (const [key, [input, ...rivals]] of read) {
    const [output, ...others] = written.get(key) ?? [];
    if (key === undefined || !input || !output || rivals.length + others.length > 0) continue;
    if (!matches.has(input) && !fed.has(output) && fits(output, input)) matches.set(input, output);
  }
}

function matchBySpellings<L extends Leaf>(
  matches: Map<L, L>,
  spellings: readonly Spelling[],
  sides: readonly [outputs: Named<L>, inputs: Named<L>],
  fits?: (output: L, input: L) => boolean,
): Map<L, L> {
  const most = Math.min(...sides.map(({ leaves }) => leaves.length));
  if (matches.size === most) return matches;
  const [written = [], read = []] = sides.map(({ leaves, dialect }) => leaves.map((leaf) => segmentsOf(leaf, dialect)));
  const keyed = ({ leaves, dialect }: Named<L>, all: typeof read, spell: Spelling): Map<string | undefined, L[]> => {
    const keys = new Map(leaves.map((leaf, at) => [leaf, all[at] && spell(all[at], leaf, dialect)]));
    return groupBy(leaves, (leaf) => keys.get(leaf));
  };
  for (const spell of spellings) {
    if (matches.size < most) matchByKey(matches, keyed(sides[0], written, spell), keyed(sides[1], read, spell), fits);
  }
  return matches;
}

/**
 * For each input, the output that bears its name, where each side has exactly one of that name. Those that are matched
 * still count: where `uv_1` meets `uv_1`, the numbers are the user's, and `uv_0` is not `uv_2`.
 */
export function matchByExactName<L extends Leaf>(outputs: Named<L>, inputs: Named<L>): Map<L, L> {
  return matchBySpellings(new Map(), SPELLINGS, [outputs, inputs]);
}

/** HLSL's semantics ignore case, `UV` is `UV0`, and the elements of a composite count on from its number. */
function bySemantic<L extends Leaf>({ leaves }: Named<L>): Map<string | undefined, L[]> {
  const counts = new Map<Variable, number>();
  return groupBy(leaves, ({ variable }) => {
    if (variable.semantic === undefined) return undefined;
    const ordinal = counts.get(variable) ?? 0;
    counts.set(variable, ordinal + 1);
    const [name, number] = splitSemantic(variable.semantic);
    return `${name.toUpperCase()} ${number + ordinal}`;
  });
}

function canFeed({ type: written }: Leaf, { type: read }: Leaf): boolean {
  return (
    written.kind === 'vector' && read.kind === 'vector' && written.scalar === read.scalar && written.width >= read.width
  );
}

/** By HLSL's semantic, then by name, and then by name less its affixes where the types agree: `outTint` is `inTint`. */
export function matchByName<L extends Leaf>(outputs: Named<L>, inputs: Named<L>): Map<L, L> {
  const matches = new Map<L, L>();
  matchByKey(matches, bySemantic(outputs), bySemantic(inputs));
  matchBySpellings(matches, SPELLINGS, [outputs, inputs]);
  return matchBySpellings(matches, AFFIXLESS, [outputs, inputs], canFeed);
}
