// What every format says of a run in the same words.
import { groupBy } from '../base/collections.js';
import { type CompilerUse, compilerKeyOf, type Result, type Run } from '../harness/result.js';
import { renderDiagnostic } from './diagnostics.js';

/** What became of a scene or a pipeline, wherever it was tried. */
export type Outcome = Omit<Result, 'scene' | 'backend' | 'device'>;

export const isIdle = ({ status, fault }: Result): boolean => status === 'skip' && !fault;

/** Why a run with no fault in it is still no pass. A report must show these, or it would look green. */
export function gapsOf({ results, planned, stopped, missing = [], shard }: Run): string[] {
  const gaps = [...missing, ...new Set(results.flatMap(({ missingTool, message }) => (missingTool ? message : [])))];
  if (stopped) {
    const cause = stopped === 'bail' ? 'the run stopped at the first fault' : 'the run was interrupted';
    gaps.push(`${cause}: ${planned - results.length} of ${planned} did not run`);
  }
  // A shard may rightly be empty; a whole run may not.
  if (results.length === 0 && !shard && !stopped) gaps.push('there are no results');
  if (results.length > 0 && results.every(isIdle)) {
    gaps.push('every scene was skipped');
  } else if (!shard) {
    for (const own of groupBy(results, ({ compiler }) => compilerKeyOf(compiler)).values()) {
      const compiler = own[0]?.compiler;
      if (compiler && own.every(isIdle)) gaps.push(`every scene was skipped through ${compiler.name}`);
    }
  }
  return gaps;
}

/** Such as `crash`, `fail (known)` or `unexpected pass (the baseline expects fail)`. */
export function standingOf({ status, expected, fault }: Outcome): string {
  if (expected === undefined || expected === 'pass') return status;
  if (!fault) return status === 'pass' ? status : `${status} (known)`;
  return `${status === 'pass' ? 'unexpected pass' : status} (the baseline expects ${expected})`;
}

export function accountOf(result: Outcome): string {
  const headline = [standingOf(result), result.message].filter(Boolean).join(': ');
  return [
    headline,
    ...(result.diagnostics ?? []).map((each) => renderDiagnostic(each, (_, text) => text).trimEnd()),
  ].join('\n\n');
}

export function picturesOf({ mismatches = [] }: Outcome): { role: string; path: string }[] {
  return mismatches.flatMap(({ image }) => Object.entries(image?.files ?? {}).map(([role, path]) => ({ role, path })));
}

/** Tells one device on one backend, through one version of one compiler, from another. */
export function columnKeyOf({ backend, device, compiler }: Pick<Result, 'backend' | 'device' | 'compiler'>): string {
  return JSON.stringify([backend, device.name, device.kind, device.driver, compiler?.name, compiler?.version]);
}

export function describeCompilerUse({ name, version }: CompilerUse): string {
  return `${name} (${version})`;
}

/** ` through NAME (VERSION)`, or nothing. */
export function routeOf({ compiler }: Pick<Result, 'compiler'>): string {
  return compiler ? ` through ${describeCompilerUse(compiler)}` : '';
}

/** For XML and HTML, in text and between double quotes. What XML cannot hold at all is replaced. */
export function escapeMarkup(text: string): string {
  return text
    .replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
