// What failed in the last run from this working directory. It is kept in the cache, so a run leaves no litter.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../base/files.js';
import { cacheDirectory } from '../compilers/environment.js';
import type { Backend } from '../job/runner.js';
import { digestOf } from './discover.js';
import type { Result, Run } from './result.js';

export type Failure = readonly [scene: string, backend: Backend, compiler?: string];

const failureOf = ({ scene, backend, compiler }: Result): Failure =>
  compiler ? [scene, backend, compiler.name] : [scene, backend];

const recordFile = (): string =>
  join(cacheDirectory(), 'last-failed', `${digestOf(process.cwd()).toString('hex', 0, 16)}.json`);

export function lastFailures(): Failure[] {
  try {
    return [...JSON.parse(readFileSync(recordFile(), 'utf8'))];
  } catch {
    return [];
  }
}

/** After a run that stopped short, earlier failures that it did not reach are kept. Throws if it cannot write. */
export function rememberFailures({ results, stopped }: Run): void {
  const reached = new Set(results.map((result) => String(failureOf(result))));
  const failures: Failure[] = [
    ...(stopped ? lastFailures().filter((failure) => !reached.has(String(failure))) : []),
    ...results.filter(({ fault }) => fault).map(failureOf),
  ];
  if (failures.length > 0) writeAtomically(recordFile(), JSON.stringify(failures));
  else rmSync(recordFile(), { force: true });
}
