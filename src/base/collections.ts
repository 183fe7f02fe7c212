/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** 0 to `count` - 1. */
export function range(count: number): number[] {
  const indices: number[] = [];
  for (let index = 0; index < Math.floor(count); index++) indices.push(index);
  return indices;
}

/** Remembers a value for each key, for as long as the owner lives. */
export class WeakMemo<T> {
  readonly #known = new WeakMap<object, Map<string, T>>();

  get(owner: object, key: string, make: () => T): T {
    const own = this.#known.get(owner) ?? new Map<string, T>();
    const value = own.get(key) ?? make();
    this.#known.set(owner, own.set(key, value));
    return value;
  }
}
