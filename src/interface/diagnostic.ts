import { CODES, type DiagnosticCode, type Repair } from './codes.js';
import type { Leaf } from './leaves.js';
import type { EntryPoint, Stage, TargetName } from './module.js';
import type { ShaderError } from './shader-error.js';
import { positionOf, type Span } from './source.js';

export type { DiagnosticCode };

/** A place that a fault involves, and what to say of it. */
export interface Label {
  readonly file: string;
  readonly stage?: Stage;
  readonly span?: Span;
  readonly text: string;
}

/** What a rule finds. The first label is the faulty place. */
export interface Fault {
  readonly code: DiagnosticCode;
  /** Default: `error`. */
  readonly severity?: 'error' | 'warning';
  readonly message: string;
  readonly labels: readonly [Label, ...Label[]];
  readonly location?: number;
  readonly path?: string;
  readonly rule?: string;
  readonly cause?: string;
  /** Default: the code's, with the code's `repair`. */
  readonly remedy?: string;
  readonly repair?: Repair;
}

/** A source line that a diagnostic points at. Binary SPIR-V has no lines. */
export interface Excerpt {
  readonly file: string;
  readonly stage: Stage | null;
  readonly line: number | null;
  readonly column: number | null;
  /** How many characters of `source` are meant, from `column` on. */
  readonly length: number | null;
  readonly source: string | null;
  readonly label: string;
}

/** Plain data: `check --json` prints it as it is. */
export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly target: TargetName;
  readonly file: string;
  readonly stage: Stage | null;
  readonly line: number | null;
  readonly location: number | null;
  /** The member as the user would write it: `sent.cells[1].code`. */
  readonly path: string | null;
  readonly rule: string | null;
  readonly cause: string | null;
  readonly remedy: string;
  readonly excerpts: readonly Excerpt[];
}

export function labelAt(entryPoint: EntryPoint, place: Pick<Leaf, 'span'> | { span?: Span }, text: string): Label {
  return { file: entryPoint.file, stage: entryPoint.stage, span: place.span, text };
}

/** Generated code can be one enormous line. */
const MAX_EXCERPT = 400;

function excerptOf({ file, stage, span, text: label }: Label): Excerpt {
  if (!span) return { file, stage: stage ?? null, line: null, column: null, length: null, source: null, label };
  const { line, column, lineText } = positionOf(span);
  const length = Math.max(1, Math.min(span.end - span.start, lineText.length - column + 1));
  const source = lineText.length > MAX_EXCERPT ? null : lineText;
  return { file: span.source.file, stage: stage ?? null, line, column, length, source, label };
}

const REPAIRED_BY: Readonly<Partial<Record<Repair, string>>> = {
  automatic: '`interstage legalize` does',
  'between-stages': 'between stages, `interstage legalize` does',
};

/** `legalized`: the fault is still there after `legalize`, so that is no remedy. */
export function diagnose(fault: Fault, target: TargetName, legalized = false): Diagnostic {
  const { remedy = '', repair = 'never' } = fault.remedy === undefined ? CODES[fault.code] : fault;
  const command = REPAIRED_BY[repair];
  const first = excerptOf(fault.labels[0]);
  return {
    severity: fault.severity ?? 'error',
    code: fault.code,
    message: fault.message,
    target,
    file: first.file,
    stage: first.stage,
    line: first.line,
    location: fault.location ?? null,
    path: fault.path ?? null,
    rule: fault.rule ?? null,
    cause: fault.cause ?? null,
    remedy: command ? remedy + (legalized ? ' by hand' : `: ${command}`) : remedy,
    excerpts: [first, ...fault.labels.slice(1).map(excerptOf)],
  };
}

export function faultOf({ code, reason, file, span, location }: ShaderError): Fault {
  return { code, message: reason, location, labels: [{ file, span, text: '' }] };
}

export function isError({ severity }: Pick<Fault, 'severity'>): boolean {
  return severity !== 'warning';
}

/** One line, for a scene's message. */
export function summarize({ file, line, severity, code, message }: Diagnostic): string {
  return `${file}${line === null ? '' : `:${line}`}: ${severity}[${code}]: ${message}`;
}
