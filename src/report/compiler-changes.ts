// What changed from one compiler to the next, or from one version of a compiler to the next.
import { groupBy } from '../base/collections.js';
import { type CompilerUse, compilerKeyOf, type Result, type Run } from '../harness/result.js';
import { columnKeyOf, describeCompilerUse } from './outline.js';
import { printable } from './style.js';

const CHANGES_LISTED = 50;

type Pair = readonly [before: Result, after: Result];

/** The same scene on the same device. */
const placeOf = ({ scene, backend, device }: Result): string => `${columnKeyOf({ backend, device })}${scene}`;

/** What broke comes first, then what was mended, and what only one of the two can read comes last. */
function rankOf([before, after]: Pair): number {
  if (before.status === 'skip' || after.status === 'skip') return 2;
  return before.status === 'pass' ? 0 : 1;
}

function describeStep(from: CompilerUse, to: CompilerUse, pairs: readonly Pair[]): string[] {
  const changes = pairs.filter(([a, b]) => a.status !== b.status).sort((a, b) => rankOf(a) - rankOf(b));
  const rest = changes.length - CHANGES_LISTED;
  return [
    `From ${describeCompilerUse(from)} to ${describeCompilerUse(to)}, ${changes.length} of ${pairs.length} changed`,
    ...changes
      .slice(0, CHANGES_LISTED)
      .map(([a, b]) => `  ${`${a.status} -> ${b.status}`.padEnd(16)} ${b.backend.padEnd(6)} ${b.scene}`),
    ...(rest > 0 ? [`  and ${rest} more`] : []),
    '',
  ].map((line) => printable(line).replaceAll('\n', ' '));
}

/** A paragraph for each compiler after the first, against the one before it. */
export function describeCompilerChanges({ results, compilers = [] }: Run): string[] {
  const byCompiler = groupBy(results, ({ compiler }) => compilerKeyOf(compiler));
  const resultsOf = (compiler: CompilerUse): Result[] => byCompiler.get(compilerKeyOf(compiler)) ?? [];
  return compilers.flatMap((to, index) => {
    const from = compilers[index - 1];
    if (!from) return [];
    const earlier = new Map(resultsOf(from).map((result) => [placeOf(result), result]));
    const pairs = resultsOf(to).flatMap((after): Pair[] => {
      const before = earlier.get(placeOf(after));
      return before ? [[before, after]] : [];
    });
    return pairs.length > 0 ? describeStep(from, to, pairs) : [];
  });
}
