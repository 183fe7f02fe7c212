// What the reporters take from `check` and `probe`, and the parts of a terminal's report that the two share.
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Outcome } from './outline.js';
import { indent, type Paint, printable } from './style.js';

/** A message on a line of a file, for a CI system. It stands for `count` results. */
export interface Annotation {
  readonly level: 'error' | 'warning';
  readonly title: string;
  readonly message: string;
  readonly file: string;
  readonly line?: number;
  readonly count: number;
}

/** The wires into one stage, as some backends have them. */
export interface WiringPicture {
  readonly title: string;
  readonly wires: readonly {
    readonly input: string;
    /** Null if nothing arrives. */
    readonly from: string | null;
    /** The output that bears the input's name. */
    readonly namesake: string | null;
    readonly note: string;
    /** Empty if the wire is right. */
    readonly fault: string;
  }[];
}

/** What the HTML page alone shows of a pipeline. Its `message` takes the place of the one that says all this in words. */
export interface Details extends Partial<Pick<Outcome, 'message' | 'summary' | 'diagnostics'>> {
  readonly name?: string;
  /** The command's own word for the status, such as `sound`. */
  readonly verdict?: string;
  /** What it is counted under. Default: unless it passed, the first line of its message. */
  readonly causes?: readonly string[];
  readonly wiring?: readonly WiringPicture[];
  /** The scenes in findings' folders. The page shows each one's account, and its sources beside the compiler's output. */
  readonly findings?: readonly string[];
}

export interface PipelineReport {
  /** Such as `check.metal`. */
  readonly suite: string;
  /** What the page calls one of `pipelines`. Default: `pipeline`. */
  readonly noun?: string;
  /** For the page's heading, such as the devices. */
  readonly facts?: readonly string[];
  readonly pipelines: readonly (Outcome & { readonly name: string; readonly details?: Details })[];
  readonly annotations: readonly Annotation[];
  /** Why it is incomplete. */
  readonly gaps: readonly string[];
  /** In milliseconds. */
  readonly duration: number;
}

const MOST_LISTED = 10;

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** `in 12 pipelines:`, and the first of them, each on a line. */
export function listPipelines(names: readonly string[]): string {
  if (names.length === 1) return `in the pipeline ${names[0]}`;
  const rest = names.length - MOST_LISTED;
  const lines = [...names.slice(0, MOST_LISTED), ...(rest > 0 ? [`and ${rest} more; --json lists all`] : [])];
  return `in ${names.length} pipelines:\n${indent(lines.join('\n'), 2)}`;
}

/** Each reason once, with the pipelines that have it. */
export function renderReasons(
  pipelines: readonly { readonly name: string; readonly verdict: string; readonly reason: string | null }[],
  paint: Paint,
): string {
  const unjudged = pipelines.filter(({ reason }) => reason !== null);
  return Array.from(
    groupBy(unjudged, ({ reason }) => reason ?? ''),
    ([reason, alike]) => {
      const list = indent(listPipelines(alike.map(({ name }) => name)), 2);
      return `${paint('yellow', alike[0]?.verdict ?? '')}: ${printable(`${reason}\n${list}`)}\n\n`;
    },
  ).join('');
}

/** `13 pipelines: 7 ok, 5 error, 1 unknown`. */
export function tallyVerdicts(pipelines: readonly { readonly verdict: string }[], order: readonly string[]): string {
  const groups = groupBy(pipelines, ({ verdict }) => verdict);
  const parts = order.flatMap((verdict) => (groups.has(verdict) ? `${groups.get(verdict)?.length} ${verdict}` : []));
  return `${count(pipelines.length, 'pipeline')}: ${parts.join(', ')}`;
}

/** One error for each message, on the first file of the first pipeline that has it. */
export function annotatePipelines<
  P extends {
    readonly name: string;
    readonly files: readonly string[];
    readonly line: number | null;
    readonly verdict: string;
  },
>(pipelines: readonly P[], messageOf: (pipeline: P) => string): Annotation[] {
  return Array.from(groupBy(pipelines, messageOf), ([message, alike]) => {
    const { verdict, files, line } = required(alike[0], 'a pipeline');
    const list = listPipelines(alike.map(({ name }) => name));
    const place = { file: files[0] ?? '', line: line ?? undefined };
    return { level: 'error', title: verdict, message: `${list}\n${message}`, ...place, count: alike.length };
  });
}
