// What came of a prepared script, in the script's own numbering.
import { required } from '../base/errors.js';
import type { Failure } from '../prepare/failure.js';
import type { Prepared } from '../prepare/prepared.js';
import type { RunOutcome } from './runner-process.js';

export interface Execution {
  /** The runner's alone. */
  readonly failures: readonly Failure[];
  /** The bytes of each read, by its index in the script. Absent if the job did not run to its end. */
  readonly reads?: ReadonlyMap<number, Uint8Array>;
}

export function executionOf({ job, origins }: Prepared, outcome: RunOutcome): Execution {
  const whole = { command: null, by: 'backend' } as const;
  if (outcome.kind === 'unsupported') return { failures: [{ ...whole, kind: outcome.kind, message: outcome.reason }] };
  if (outcome.kind !== 'done') return { failures: [{ ...whole, ...outcome }] };
  const reading = origins.filter((_, index) => job.commands[index]?.kind.startsWith('read-'));
  return {
    failures: outcome.rejections.map(({ command, message }) => {
      const origin = command === null ? null : required(origins[command], 'a refused command');
      return { ...whole, kind: 'rejected', command: origin, message };
    }),
    reads: new Map(reading.map((command, index) => [command, required(outcome.reads[index], "a runner's read")])),
  };
}
