import type { Code, EntryPoint } from '../../interface/module.js';
import type { Origin } from '../layout.js';

export interface Emitted {
  readonly code: Code;
  /** What the translation moved or added, for whoever binds its resources. */
  readonly notes: readonly string[];
}

export function describeOrigin(origin: Origin, { resources }: EntryPoint): string {
  if (!('element' in origin)) return `the ${origin.kind.replace('-', ' ')}`;
  const { set, binding, element } = origin;
  const here = resources.filter((resource) => resource.set === set && resource.binding === binding);
  const wantsSampler = origin.kind === 'sampler';
  const { name, count, kind } = here.find((each) => (each.kind === 'sampler') === wantsSampler) ?? here[0] ?? {};
  const label = `\`${name}${count === undefined ? '' : `[${element}]`}\` (set ${set}, binding ${binding})`;
  // The sampler of a combined image sampler has no declaration of its own in the source.
  return wantsSampler && kind !== 'sampler' ? `the sampler of ${label}` : label;
}
