// Forty headers that each include the next twice are 2^40 inclusions, so repeats have a limit of their own.
import { MAX_NESTING, MAX_SHADER_BYTES } from '../interface/limits.js';

/** Different files that one shader includes. */
export const MAX_INCLUDED_FILES = 16_384;

/** How often, all told, a shader's headers are read again after their first time. */
export const MAX_REPEATED_INCLUDES = 4096;

/** Counts the inclusions of one compilation. */
export class IncludeBudget {
  readonly #seen = new Set<number>();
  #repeats = 0;
  #size = 0;

  has(file: number): boolean {
    return this.#seen.has(file);
  }

  /** Says which limit this inclusion is past, if any. */
  spend(file: number, size: number, depth: number): string | undefined {
    if (depth > MAX_NESTING) return `its includes never end, or nest past the limit of ${MAX_NESTING} levels`;
    if (this.#seen.has(file)) this.#repeats++;
    this.#seen.add(file);
    this.#size += size;
    if (this.#size > MAX_SHADER_BYTES)
      return `with what it includes, it is past the limit of ${MAX_SHADER_BYTES} bytes`;
    if (this.#repeats <= MAX_REPEATED_INCLUDES) return undefined;
    return `its headers are included again more than the limit of ${MAX_REPEATED_INCLUDES} times; give them include guards`;
  }
}
