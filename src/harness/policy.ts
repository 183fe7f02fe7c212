// Which results make a run fail.
import type { Baseline } from './baseline.js';
import type { Result, Status } from './result.js';

export interface Policy {
  readonly baseline?: Baseline;
  /** The results are about to become the baseline, so none is a change. */
  readonly updateBaseline?: boolean;
  readonly failOnSkip?: boolean;
}

/** Those that another try might change. */
export const UNSTEADY: readonly Status[] = ['fail', 'crash', 'timeout'];

function isFault(status: Status, expected: Status | undefined, failOnSkip: boolean): boolean {
  const plain = (each: Status): Status => (each === 'skip' && !failOnSkip ? 'pass' : each);
  if (expected === undefined) return plain(status) !== 'pass' && status !== 'flake';
  if (expected === 'flake') return plain(status) === 'error' || plain(status) === 'skip';
  return plain(status) !== plain(expected);
}

export function assess(
  result: Pick<Result, 'scene' | 'backend' | 'device' | 'compiler' | 'status' | 'missingTool'>,
  { baseline, updateBaseline, failOnSkip = false }: Policy,
): Pick<Result, 'expected' | 'fault'> {
  if (result.missingTool) return { expected: undefined, fault: true };
  const expected = updateBaseline ? result.status : baseline?.expected(result);
  return { expected, fault: isFault(result.status, expected, failOnSkip) };
}
