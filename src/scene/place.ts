import { dirname, isAbsolute, join } from 'node:path';
import { UserError } from '../base/errors.js';
import { SceneError } from './scene.js';

/** Keys and indices from the top of a scene. */
export type Path = readonly PropertyKey[];

/** Where a scene came from. One that was built in code has no lines. */
export interface Origin {
  /** Names the scene in messages and anchors its relative paths. */
  readonly file: string;
  lineOf?(path: Path): number | undefined;
}

/** A spot in a scene, for saying what is wrong there. */
export class Place {
  readonly origin: Origin;
  readonly #path: Path;

  constructor(origin: Origin, path: Path = []) {
    this.origin = origin;
    this.#path = path;
  }

  at(...keys: PropertyKey[]): Place {
    return new Place(this.origin, [...this.#path, ...keys]);
  }

  get line(): number | undefined {
    return this.origin.lineOf?.(this.#path);
  }

  error(cause: string): SceneError {
    const trail = this.#path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    return new SceneError(this.origin.file, this.line, trail ? `${trail.slice(1)}: ${cause}` : cause);
  }

  /** Lays at this spot the `UserError` of code that knows nothing of scenes. */
  blame(error: unknown): unknown {
    return error instanceof UserError && !(error instanceof SceneError) ? this.error(error.message) : error;
  }

  attempt<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw this.blame(error);
    }
  }

  /** A path as a scene gives it: absolute, or from the scene's folder. */
  resolve(path: string): string {
    return isAbsolute(path) ? path : join(dirname(this.origin.file), path);
  }

  /** The one of `keys` that `value` has. */
  oneOf<K extends string>(value: Partial<Record<K, unknown>>, keys: readonly K[]): K {
    const [first, second] = keys.filter((key) => value[key] !== undefined);
    if (first === undefined) throw this.error(`needs one of ${keys.join(', ')}`);
    if (second !== undefined) throw this.at(second).error(`cannot stand beside ${first}`);
    return first;
  }

  /** Refuses keys that would have no effect. */
  forbid<K extends string>(value: Partial<Record<K, unknown>>, keys: readonly K[], reason: string): void {
    const key = keys.find((each) => value[each] !== undefined);
    if (key !== undefined) throw this.at(key).error(`has no meaning ${reason}`);
  }
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

const CHOICES_LISTED = 12;
const LONGEST_GUESS = 64;

/** The choice that the fewest edits make of `word`, if it is near enough to have been meant. */
export function nearestTo(word: string, choices: readonly string[]): { choice: string; edits: number } | undefined {
  const typed = word.slice(0, LONGEST_GUESS).toLowerCase();
  return choices
    .map((choice) => ({ choice, edits: editDistance(typed, choice.slice(0, LONGEST_GUESS).toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, typed.length / 3))
    .sort((a, b) => a.edits - b.edits)[0];
}

/** The end of a message about a word that is none of `choices`. */
export function hint(word: string, choices: readonly string[]): string {
  const nearest = nearestTo(word, choices);
  if (nearest) return `; did you mean ${nearest.choice}?`;
  return choices.length > 0 && choices.length <= CHOICES_LISTED ? `; the choices are ${choices.join(', ')}` : '';
}
