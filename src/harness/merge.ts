// Joins the reports of shards and machines.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { groupBy, range } from '../base/collections.js';
import { UserError } from '../base/errors.js';
import { displayPath } from '../base/files.js';
import { digestOf } from './discover.js';
import { readJsonFile } from './json-file.js';
import { assess } from './policy.js';
import { report } from './report-schema.js';
import {
  type BackendUse,
  type CompilerUse,
  compareText,
  compilerKeyOf,
  inReportOrder,
  type Result,
  type Run,
  withPicturePaths,
} from './result.js';

interface Report extends Run {
  /** In a merged report: a digest of each run that it holds. */
  readonly merged?: readonly string[];
}

/**
 * A report that was printed could not know its own folder, and names pictures from the working directory of its run.
 * They are then beside it, or that directory is above it.
 */
function findPicture(reportFile: string, path: string): string {
  const home = dirname(resolve(reportFile));
  const places = [resolve(home, path), resolve(home, basename(path))];
  for (let folder = home; folder !== dirname(folder); ) {
    folder = dirname(folder);
    places.push(resolve(folder, path));
  }
  return displayPath(places.find((place) => existsSync(place)) ?? resolve(home, path));
}

export function readReport(file: string): Report {
  const { results, planned = results.length, ...rest } = readJsonFile(file, "a run's JSON report", report);
  const assessed = results.map((result) => ({ ...result, fault: result.fault ?? assess(result, {}).fault }));
  return withPicturePaths({ ...rest, results: assessed, planned }, (path) => findPicture(file, path));
}

/** Machines may differ within a set of shards, and several sets may be joined: each index must come equally often. */
function missingShards(runs: readonly Run[]): string[] {
  const parts = runs.flatMap(({ shard, backends, compilers }) => {
    const routes = compilers?.map(({ name, version }) => ` through ${name} (${version})`) ?? [''];
    return shard
      ? backends.flatMap(({ backend }) => routes.map((route) => ({ ...shard, place: backend + route })))
      : [];
  });
  const sets = [...groupBy(parts, ({ suite, count, place }) => `${suite} ${count} ${place}`).values()];
  const suites = new Set(parts.map(({ suite }) => suite));
  return sets.flatMap((set) => {
    const byIndex = groupBy(set, ({ index }) => index);
    const most = Math.max(...[...byIndex.values()].map(({ length }) => length));
    const { count = 0, place, suite } = set[0] ?? {};
    const whose = suites.size > 1 ? ` for the scene list ${suite} (the reports divide different lists of scenes)` : '';
    return range(count).flatMap((index) => {
      const found = byIndex.get(index + 1)?.length ?? 0;
      const times = found > 0 ? ` from ${most - found} of ${most} sets` : '';
      return found < most ? [`shard ${index + 1}/${count} on ${place} is missing${times}${whose}`] : [];
    });
  });
}

const outlineOf = ({ scene, backend, device, status, duration, compiler }: Result): string =>
  JSON.stringify([scene, backend, device, status, duration, ...(compiler ? [compiler] : [])]);

interface Source {
  readonly file: string;
  readonly run: Report;
  /** A digest of each run that it holds: only its own, unless it was merged. A copy has the same. */
  readonly parts: readonly string[];
}

function sourceOf(file: string): Source {
  const run = readReport(file);
  const { merged, started, duration, shard, backends, results } = run;
  const digest = (): string =>
    digestOf(JSON.stringify([started, duration, shard, backends, results.map(outlineOf)])).toString('hex', 0, 16);
  return { file, run, parts: merged ?? [digest()] };
}

const overlap = (whole: Source, part: Source): UserError =>
  new UserError(`${whole.file} is an earlier merge that holds results of ${part.file}; leave one of them out`);

/** Version 0.1.0 wrote no `merged`. Such a report began with its first part, and has all of that part's results. */
function refuseUnmarkedMerges(sources: readonly Source[]): void {
  const dated = sources.filter(({ run }) => run.started && !run.merged);
  for (const group of groupBy(dated, ({ run }) => run.started).values()) {
    for (const whole of group.filter(({ run }) => !run.shard)) {
      const held = new Set(whole.run.results.map(outlineOf));
      const part = group.find((each) => each !== whole && each.run.results.every((one) => held.has(outlineOf(one))));
      if (part) throw overlap(whole, part);
    }
  }
}

/** Leaves out copies, and earlier merges of runs that are all there. */
function distinctSources(sources: readonly Source[]): Source[] {
  const rank = ({ run: { merged } }: Source): number => (merged ? 1 / merged.length : 0);
  const counted = new Map<string, Source>();
  // Runs come first, since only they say which shard they are; then the largest merges.
  const distinct = sources
    .toSorted((a, b) => rank(a) - rank(b))
    .filter((source) => {
      const holders = source.parts.flatMap((part) => counted.get(part) ?? []);
      if (holders.length === source.parts.length) return false;
      if (holders[0]) throw overlap(source, holders[0]);
      for (const part of source.parts) counted.set(part, source);
      return true;
    });
  refuseUnmarkedMerges(distinct);
  return distinct;
}

/** In the order in which they were first run, so that a change reads from the old to the new. */
function compilersOf(runs: readonly Run[]): CompilerUse[] {
  const all = runs
    .toSorted((a, b) => compareText(a.started, b.started))
    .flatMap(({ compilers = [], results }) => [...compilers, ...results.flatMap(({ compiler }) => compiler ?? [])]);
  return [...new Map(all.map((each) => [compilerKeyOf(each), each])).values()];
}

export function mergeReports(files: readonly string[]): Report {
  const distinct = distinctSources(files.map(sourceOf));
  const runs = distinct.map(({ run }) => run);
  const missing = [
    ...missingShards(runs),
    ...distinct.flatMap(({ file, run: { missing, results, planned, stopped } }) => {
      if (missing || (results.length >= planned && !stopped)) return missing ?? [];
      return [`${file} is incomplete: it has ${results.length} of ${planned} results`];
    }),
  ];
  const uses = runs.flatMap(({ backends }) => backends).map((use): [string, BackendUse] => [JSON.stringify(use), use]);
  const compilers = compilersOf(runs);
  return {
    version: 1,
    results: inReportOrder(
      runs.flatMap(({ results }) => results),
      compilers,
    ),
    backends: [...new Map(uses).values()],
    compilers: compilers.length > 0 ? compilers : undefined,
    planned: runs.reduce((sum, { planned }) => sum + planned, 0),
    missing: missing.length > 0 ? missing : undefined,
    merged: distinct.flatMap(({ parts }) => parts),
    started: runs.map(({ started }) => started).sort()[0] ?? '',
    duration: runs.reduce((longest, { duration }) => Math.max(longest, duration), 0),
  };
}
