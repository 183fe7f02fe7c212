// Whether two stages mean the same thing by a name, once compilers have added their prefixes and suffixes.

import { groupBy } from '../base/collections.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { blockOf, type Leaf } from '../interface/leaves.js';
import type { Dialect } from '../interface/module.js';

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

/**
 * From the strictest: as written, with a parameter's or block's name in front, less suffixes, as a flattener would
 * join them, and the last member alone.
 */
const SPELLINGS: readonly ((segments: Segments, leaf: Leaf, dialect: Dialect) => string)[] = [
  (segments) => segments.join('.'),
  (segments, leaf, dialect) => withOwner(segments, leaf, dialect).join('.'),
  (segments) => plain(segments).join('.'),
  (segments) => segments.join('_'),
  (segments) => plain(segments).join('_'),
  (segments) => plain(segments.slice(segments.findLastIndex((each) => typeof each === 'string'))).join('.'),
];

export interface Named<L extends Leaf> {
  readonly leaves: readonly L[];
  readonly dialect: Dialect;
}

function segmentsIn<L extends Leaf>({ leaves, dialect }: Named<L>): [L, Segments][] {
  return leaves.flatMap((leaf): [L, Segments][] => {
    const segments = segmentsOf(leaf, dialect);
    return segments ? [[leaf, segments]] : [];
  });
}

/**
 * For each input, the output that bears its name, where each side has exactly one of that name. Those that are matched
 * still count: where `uv_1` meets `uv_1`, the numbers are the user's, and `uv_0` is not `uv_2`.
 */
export function matchByName<L extends Leaf>(outputs: Named<L>, inputs: Named<L>): Map<L, L> {
  const [written, read] = [segmentsIn(outputs), segmentsIn(inputs)];
  const matches = new Map<L, L>();
  const fed = new Set<L>();
  for (const spell of SPELLINGS) {
    if (matches.size === Math.min(written.length, read.length)) break;
    const candidates = groupBy(written, ([leaf, segments]) => spell(segments, leaf, outputs.dialect));
    for (const [key, [input, ...rivals]] of groupBy(read, ([leaf, segments]) =>
      spell(segments, leaf, inputs.dialect),
    )) {
      const [output, ...others] = candidates.get(key) ?? [];
      if (!input || !output || rivals.length + others.length > 0) continue;
      if (matches.has(input[0]) || fed.has(output[0])) continue;
      matches.set(input[0], output[0]);
      fed.add(output[0]);
    }
  }
  return matches;
}
