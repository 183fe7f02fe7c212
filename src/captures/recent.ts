import { MEBIBYTE } from '../base/files.js';

/** Bytes of code. A module that has been read takes about thirty times its size in memory. */
const CAPACITY = MEBIBYTE;

/** Keeps the modules that were used last, since pipelines share them and all of them may not fit in memory. */
export class Recent<T> {
  readonly #entries = new Map<string, { readonly value: T; readonly bytes: number }>();
  #bytes = 0;

  async get(key: string, read: () => Promise<{ readonly value: T; readonly bytes: number }>): Promise<T> {
    const kept = this.#entries.get(key);
    const entry = kept ?? (await read());
    this.#forget(key);
    this.#entries.set(key, entry);
    this.#bytes += entry.bytes;
    if (this.#bytes <= CAPACITY) return entry.value;
    for (const oldest of this.#entries.keys()) {
      if (this.#bytes <= CAPACITY || oldest === key) break;
      this.#forget(oldest);
    }
    return entry.value;
  }

  #forget(key: string): void {
    this.#bytes -= this.#entries.get(key)?.bytes ?? 0;
    this.#entries.delete(key);
  }
}
