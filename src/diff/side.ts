// One side of a comparison: where a stage runs, and what it goes through on the way.
import type { CompilerUnderTest } from '../compilers/under-test.js';
import type { Harness } from '../harness/harness.js';

export interface Side {
  readonly harness: Harness;
  /** Absent: the source on its home API, and the default translation elsewhere. */
  readonly compiler?: CompilerUnderTest;
}

export function deviceKeyOf({ backend, report: { device } }: Harness): string {
  return `${backend} ${device.name} ${device.driver}`;
}
