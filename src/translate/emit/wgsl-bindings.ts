// Where the WGSL of a whole pipeline declares each resource. A binding has one type in WebGPU, so a resource keeps its
// set and binding only if nothing else needs them. All others take the bindings after the last of set 0.
import type { EntryPoint, ResourceType } from '../../interface/module.js';
import { kindName } from '../../targets/bindings.js';
import type { BindingPoint, Layout, Origin } from '../layout.js';
import { describeOrigin } from './emitted.js';

const keyOf = ({ set, binding }: BindingPoint): string => `${set} ${binding}`;
const typeOf = (type: ResourceType): string => kindName({ ...type, name: '' });

export class WgslBindings {
  /** The type of what is declared at each binding of the source. */
  readonly #kept = new Map<string, string>();
  readonly #moved = new Map<string, BindingPoint>();
  /** The bindings at which the source has something other than a sampler. */
  readonly #images: ReadonlySet<string>;
  readonly #next: number;

  /** `written` are those of the pipeline's entry points that are WGSL already, and stay as they are. */
  constructor(pipeline: readonly EntryPoint[], written: readonly EntryPoint[]) {
    const resources = pipeline.flatMap((entryPoint) => entryPoint.resources);
    this.#images = new Set(resources.filter(({ kind }) => kind !== 'sampler').map(keyOf));
    this.#next = resources.reduce((next, { set, binding }) => (set === 0 ? Math.max(next, binding + 1) : next), 0);
    for (const resource of written.flatMap((entryPoint) => entryPoint.resources))
      this.#kept.set(keyOf(resource), typeOf(resource));
  }

  #keep(origin: Origin, type: string): BindingPoint | undefined {
    if (!('element' in origin) || origin.element > 0) return undefined;
    const key = keyOf(origin);
    if (origin.kind === 'sampler' && this.#images.has(key)) return undefined;
    if (!this.#kept.has(key)) this.#kept.set(key, type);
    return this.#kept.get(key) === type ? origin : undefined;
  }

  /** For one stage. It adds to `notes` what it moves. */
  placerFor(entryPoint: EntryPoint, notes: Set<string>): Layout['place'] {
    const counts = new Map<string, number>();
    return (origin, declared) => {
      const type = typeOf(declared);
      const identity = 'element' in origin ? `${keyOf(origin)} ${origin.element} ${type}` : origin.kind;
      // A stage may declare one descriptor twice, and WGSL gives each variable a binding of its own.
      const count = counts.get(identity) ?? 0;
      counts.set(identity, count + 1);
      const kept = count === 0 ? this.#keep(origin, type) : undefined;
      if (kept) return kept;
      const point = this.#moved.get(`${identity} ${count}`) ?? { set: 0, binding: this.#next + this.#moved.size };
      this.#moved.set(`${identity} ${count}`, point);
      const isTwice = 'element' in origin && origin.element === 0 && origin.kind !== 'sampler';
      const label = describeOrigin(origin, entryPoint) + (isTwice ? `, as a ${type}` : '');
      notes.add(`${label}: now at group 0, binding ${point.binding}`);
      return point;
    };
  }
}
