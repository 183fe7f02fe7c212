import type { Code, EntryPoint } from '../../interface/module.js';
import { bindingAt, type Origin } from '../layout.js';

export interface Emitted {
  readonly code: Code;
  /** What the translation moved or added, for whoever binds its resources. */
  readonly notes: readonly string[];
}

/** The sampler of a combined image sampler has no declaration of its own in the source. */
export function isSplitSampler(origin: Origin, { resources }: EntryPoint): boolean {
  return origin.kind === 'sampler' && bindingAt(resources, origin)?.kind !== 'sampler';
}

export function describeOrigin(origin: Origin, entryPoint: EntryPoint): string {
  if (!('element' in origin)) return `the ${origin.kind.replace('-', ' ')}`;
  const { set, binding, element } = origin;
  const { name, count } = bindingAt(entryPoint.resources, origin) ?? {};
  const label = `\`${name}${count === undefined ? '' : `[${element}]`}\` (set ${set}, binding ${binding})`;
  return isSplitSampler(origin, entryPoint) ? `the sampler of ${label}` : label;
}
