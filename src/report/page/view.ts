// What is shown. It lives in the address, so that a link can lead to one failure and Back undoes a step.
export const FILTERS = ['find', 'status', 'only', 'hide', 'cause'] as const;
export type Filter = (typeof FILTERS)[number];
type Name = Filter | 'scene' | 'result' | 'page';

export class View {
  #values = new URLSearchParams();

  /** From the address. */
  load(): void {
    this.#values = new URLSearchParams(location.hash.slice(1));
  }

  get(name: Name): string {
    return this.#values.get(name) ?? '';
  }

  list(name: Name): string[] {
    return this.get(name).split(' ').filter(Boolean);
  }

  toggle(name: Name, item: string): void {
    const items = new Set(this.list(name));
    if (!items.delete(item)) items.add(item);
    this.set(name, [...items].join(' '));
  }

  set(name: Name, value: string): void {
    if (value) this.#values.set(name, value);
    else this.#values.delete(name);
  }

  /** To the address: as a step of its own, or as a part of the last. */
  save(how: 'pushState' | 'replaceState'): void {
    if (location.hash.slice(1) === String(this.#values)) return;
    try {
      history[how](null, '', `#${this.#values}`);
    } catch {
      // A sandboxed frame, in which CI systems show artifacts, has no history.
    }
  }
}
