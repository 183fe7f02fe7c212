// Differences with one cause stand once.

import { LONGEST_DURATION } from '../base/numbers.js';
import type { Comparison, Difference, ExamineOptions } from './examine.js';
import { operationsOf, Shrinker } from './shrink.js';
import type { Subject } from './subjects.js';

export interface Finding {
  readonly subject: Subject;
  readonly comparison: Comparison;
  /** As it was first found, and at its smallest. */
  readonly original: Difference;
  readonly smallest: Difference;
  /** For a wrong value: the kinds of operation that are left in it. */
  readonly operations: readonly string[];
  /** Whether shrinking came to its end within the time. */
  readonly shrunk: boolean;
  readonly pipelines: Set<string>;
}

/** In milliseconds. It decides which differences are one finding, so a slow machine should seldom reach it. */
const NARROWING_TIME = 60_000;

/** Not `AbortSignal.timeout`: Node 20 may collect one that only `any` refers to, and it then never fires. */
export function timeLimit(milliseconds: number, signal?: AbortSignal): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), Math.min(milliseconds, LONGEST_DURATION)).unref();
  return signal ? AbortSignal.any([controller.signal, signal]) : controller.signal;
}

const isWithin = (inner: readonly string[], outer: readonly string[]): boolean =>
  inner.every((kind) => outer.includes(kind));

/**
 * A wrong value may need further operations to carry it out. With no operation, the fault is in how values move. A stage
 * that is not narrowed has all sorts of operations that are not to blame.
 */
function hasOneCause({ operations, smallest }: Finding, other: Difference, isNarrowed: boolean): boolean {
  if (smallest.signature !== other.signature) return false;
  if (!other.wrong) return true;
  const own = operationsOf(other);
  if (own.length === 0 || operations.length === 0) {
    return own.length === operations.length && smallest.fixture.stages.join() === other.fixture.stages.join();
  }
  return isNarrowed ? isWithin(own, operations) || isWithin(operations, own) : own.join() === operations.join();
}

export class Findings {
  readonly all: Finding[] = [];

  constructor(
    private readonly shrinkTime: number,
    private readonly signal?: AbortSignal,
  ) {}

  /** Gives the finding that a difference belongs to. Calls must not overlap. */
  async add(
    pipeline: string,
    subject: Subject,
    comparison: Comparison,
    original: Difference,
    options: ExamineOptions,
  ): Promise<Finding> {
    const own = this.all.filter(
      (finding) => finding.subject.use.name === subject.use.name && finding.subject.harness === subject.harness,
    );
    const shrinker = this.shrinkTime > 0 ? Shrinker.of(original, comparison, options) : undefined;
    const known = (): Finding | undefined =>
      own.find((finding) => hasOneCause(finding, shrinker?.best ?? original, shrinker !== undefined));
    if (original.wrong || !known()) {
      const likely = own.filter(
        ({ operations }) => operations.length > 0 && isWithin(operations, operationsOf(original)),
      );
      await shrinker?.narrow(
        likely.map(({ operations }) => operations),
        timeLimit(Math.max(NARROWING_TIME, this.shrinkTime), this.signal),
      );
    }
    const limit = timeLimit(this.shrinkTime, this.signal);
    if (!known()) await shrinker?.reduce(limit);
    const smallest = shrinker?.best ?? original;
    const finding = known() ?? {
      ...{ subject, comparison, original, smallest },
      operations: original.wrong ? operationsOf(smallest) : [],
      shrunk: shrinker !== undefined && !limit.aborted,
      pipelines: new Set(),
    };
    if (finding.pipelines.size === 0) this.all.push(finding);
    finding.pipelines.add(pipeline);
    return finding;
  }
}
