import type { Part } from './parts.js';

export interface Fetched {
  /** A folder in the stage, laid out like `/usr`. */
  readonly prefix: string;
  /** Those of the wanted parts that the source had. */
  readonly parts: readonly Part[];
}

/** A place that packages come from. */
export interface Source {
  /** Starts the name of each folder that it installs. */
  readonly name: string;
  /** The value of `--from` that allows it. */
  readonly from: 'conda' | 'debian';
  /** Its package manager, if the machine has that. */
  findManager(): string | undefined;
  offers(part: Part): boolean;
  /** Works in the empty folder `stage`. Throws `UserError` if it has none of the parts, or fails. */
  fetch(manager: string, parts: readonly Part[], stage: string): Promise<Fetched>;
}
