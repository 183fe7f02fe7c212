// The two ends of a wire: single components, with the names that they are shown and compared by.

import { range } from '../base/collections.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { variableId } from '../dialects/spirv/variables.js';
import { COMPONENTS } from '../dialects/text/wrap.js';
import type { ValueLeaf } from '../interface/leaves.js';
import type { Dialect } from '../interface/module.js';
import { SCALAR_BITS, type Scalar } from '../interface/types.js';

export interface Component {
  /** `cells[1].code.x`; a scalar has no component's letter. */
  readonly name: string;
  /** The same in a pipeline and in its translation, as far as can be told. */
  readonly key: string;
  readonly scalar: Scalar;
  /** Absent for a component of a vertex attribute or of a colour target. */
  readonly leaf?: ValueLeaf;
  /** Counted from the leaf's first. */
  readonly component: number;
  readonly location: number | null;
}

/** A 64-bit value counts as one of its location's components here, since a format's channels do. */
export function channelOf({ leaf, component }: Pick<Component, 'leaf' | 'component'>): number {
  const isWide = leaf && SCALAR_BITS[leaf.type.scalar] === 64;
  return (leaf?.attributes.component ?? 0) / (isWide ? 2 : 1) + component;
}

export function placeKey(location: number, channel: number, index = 0): string {
  return `${location}.${channel}.${index}`;
}

export function leavesIn(ends: readonly Component[]): ValueLeaf[] {
  return ends.flatMap(({ leaf, component }) => (leaf && component === 0 ? leaf : []));
}

/** The name of a struct parameter, or of a pointer to records, is its function's own and is left out. */
function pathOf({ variable: { name, type }, path, steps }: ValueLeaf, dialect: Dialect): string {
  if (DIALECT_TRAITS[dialect].io === 'variables') return path;
  if (!name) return steps.length === 0 ? 'result' : path;
  return type.kind === 'struct' ? path.slice(name.length + 1) : path;
}

export function wholeOf(first: Component): Component {
  return { ...first, name: first.leaf?.type.width === 1 ? first.name : first.name.replace(/\.x$/, ''), key: '' };
}

/** As SPIRV-Cross would name it in a record: it calls a variable with no name after its id. */
function nameKey({ variable, steps }: ValueLeaf, dialect: Dialect, component: number): string {
  const root = dialect === 'spirv' ? variable.name || `m_${variableId(variable)}` : '';
  const parts = steps.map(({ from, index }) =>
    from.kind === 'struct' ? from.members[index]?.name || `m${index}` : index,
  );
  return ['', root, ...parts, component].join('_').replace(/[\W_]+/g, '_');
}

/** `keys` says what survives translation: locations at a vertex or fragment stage, names through Metal's buffers. */
export function componentsOf(leaves: readonly ValueLeaf[], dialect: Dialect, keys: 'location' | 'name'): Component[] {
  const short = leaves.map((leaf) => pathOf(leaf, dialect));
  const paths = new Set(short).size === short.length ? short : leaves.map(({ path }) => path);
  const taken = new Set<string>();
  const unique = (text: string): string => {
    const free = taken.has(text) ? `${text}#${taken.size}` : text;
    taken.add(free);
    return free;
  };
  return leaves.flatMap((leaf, at) =>
    range(leaf.type.width).map((component) => {
      const { location = null, index } = leaf.attributes;
      const name = `${paths[at]}${leaf.type.width > 1 ? `.${COMPONENTS[component]}` : ''}`;
      const byPlace = keys === 'location' && location !== null;
      const key = byPlace
        ? placeKey(location, channelOf({ leaf, component }), index)
        : nameKey(leaf, dialect, component);
      return { name: unique(name), key: unique(key), scalar: leaf.type.scalar, leaf, component, location };
    }),
  );
}
