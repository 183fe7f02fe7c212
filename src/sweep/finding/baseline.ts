// The findings that are known, so that only new ones fail a run.
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { writeAtomically } from '../../base/files.js';
import { readJsonFile, whileLocked } from '../../harness/json-file.js';
import { compareText } from '../../harness/result.js';
import { BACKENDS, type Backend } from '../../job/runner.js';
import type { FindingRecord } from './record.js';

const entryShape = z.strictObject({
  compiler: z.string(),
  backend: z.enum(BACKENDS),
  summary: z.string(),
  signature: z.string(),
  needs: z.array(z.string()),
  /** The searches that found it. */
  foundBy: z.array(z.string()),
});
const baselineShape = z.strictObject({ version: z.literal(1), findings: z.array(entryShape) });

type Entry = z.infer<typeof entryShape>;

/** What a run that went to its end has looked through. The same search finds the same, until something is mended. */
export interface Search {
  readonly compiler: string;
  readonly backend: Backend;
  /** Whatever decides what is tried, such as `sweep --seed 1 --count 500`. */
  readonly command: string;
}

/** The lines of a compiler's own source move from one version to the next. */
const withoutLines = (signature: string): string => signature.replace(/(?<=\.\w+):\d+/g, '');

function covers(entry: Entry, { compiler, backend, signature, needs }: FindingRecord): boolean {
  return (
    entry.compiler === compiler &&
    entry.backend === backend &&
    withoutLines(entry.signature) === withoutLines(signature) &&
    entry.needs.every((each) => needs.includes(each))
  );
}

const isFor = (search: Search, { compiler, backend }: Pick<Entry, 'compiler' | 'backend'>): boolean =>
  search.compiler === compiler && search.backend === backend;

export class FindingBaseline {
  #entries: Entry[] = [];

  /** A missing file is an error, unless it is about to be written. */
  constructor(
    readonly file: string,
    { toUpdate = false } = {},
  ) {
    this.#read(toUpdate);
  }

  #read(mayBeMissing: boolean): void {
    const isNew = mayBeMissing && !existsSync(this.file);
    this.#entries = isNew ? [] : readJsonFile(this.file, 'a baseline of findings', baselineShape).findings;
  }

  knows(finding: FindingRecord): boolean {
    return this.#entries.some((entry) => covers(entry, finding));
  }

  /** The summaries of the entries that these very searches once found, and now do not. */
  gone(searches: readonly Search[], findings: readonly FindingRecord[]): string[] {
    return this.#entries
      .filter((entry) => searches.some((search) => isFor(search, entry) && entry.foundBy.includes(search.command)))
      .filter((entry) => !findings.some((finding) => covers(entry, finding)))
      .map(({ backend, summary }) => `on ${backend}, ${summary}`);
  }

  /** What other searches found stays, and so does an entry that names no search. */
  update(searches: readonly Search[], findings: readonly FindingRecord[]): Promise<void> {
    return whileLocked(this.file, () => {
      this.#read(true);
      for (const search of searches)
        this.#record(
          search,
          findings.filter((finding) => isFor(search, finding)),
        );
      const keyOf = ({ compiler, backend, summary }: Entry): string => `${compiler} ${backend} ${summary}`;
      const sorted = this.#entries.toSorted((a, b) => compareText(keyOf(a), keyOf(b)));
      writeAtomically(this.file, `${JSON.stringify({ version: 1, findings: sorted }, null, 2)}\n`);
    });
  }

  #record(search: Search, findings: readonly FindingRecord[]): void {
    const { compiler, backend, command } = search;
    this.#entries = this.#entries.flatMap((entry) => {
      if (!isFor(search, entry) || !entry.foundBy.includes(command)) return entry;
      const foundBy = entry.foundBy.filter((each) => each !== command);
      return foundBy.length > 0 ? { ...entry, foundBy } : [];
    });
    for (const finding of findings) {
      const { summary, signature, needs } = finding;
      const same = this.#entries.find((entry) => covers(entry, finding) && entry.signature === signature);
      if (!same) this.#entries.push({ compiler, backend, summary, signature, needs: [...needs], foundBy: [command] });
      else if (same.foundBy.length > 0 && !same.foundBy.includes(command)) same.foundBy.push(command);
    }
  }
}
