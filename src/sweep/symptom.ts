// How a compiler or a device failed, in words that stay the same from one shader to the next.
import { UserError } from '../base/errors.js';
import { INTERNAL_ERROR, LACKS, QUOTED_SOURCE, withoutRemarks } from '../compilers/refusals.js';
import type { Failure } from '../prepare/failure.js';

/** Worst first: a wrong value raises no error anywhere. */
export const FINDING_KINDS = ['wrong-value', 'crash', 'invalid-output', 'refusal'] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export const FINDING_TITLES: Readonly<Record<FindingKind, string>> = {
  'wrong-value': 'wrong value',
  crash: 'crash',
  'invalid-output': 'invalid output',
  refusal: 'refusal of legal source',
};

export interface Symptom {
  readonly kind: FindingKind;
  /** Equal for two that fail in the same way. */
  readonly signature: string;
  /** One line. */
  readonly gist: string;
  /** All that was said. */
  readonly message: string;
}

const LONGEST_GIST = 240;
/** Short enough that it does not matter where a gist was cut. */
const LONGEST_SIGNATURE = 120;

/** The first line that one of these finds states the fault. A banner or a count may also say "error". */
const STATEMENTS = [/\berror\b[^:]{0,12}:|\bE\d{4}:|VUID/i, /(?<!\d )\berror\b|\bfailed\b|\bexception\b|\bfatal\b/i];

const shortened = (text: string): string => {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_GIST ? `${line.slice(0, LONGEST_GIST - 3)}...` : line;
};

/** Less places, source excerpts and advice. */
function linesOf(message: string): string[] {
  // An error's own line may stand right above a caret.
  const unquoted = message.replace(QUOTED_SOURCE, (line) => (STATEMENTS[0]?.test(line) ? line : ''));
  return (withoutRemarks(unquoted).trim() || message)
    .split(/\r?\n/)
    .map((line) =>
      line
        .replace(/^(\s*[^\s:,]+\.\w+( \(as \w+\))?(:\d+){0,2}(\(\d+(, ?\d+)?\))?[:,] )+/, '')
        .replace(/(^|\s)(\S+\.\w+)?:\d+:\d+ /, '$1')
        .trim(),
    )
    .filter((line) => /\w\w/.test(line) && !/^The Vulkan spec states/.test(line));
}

/** The line at `start`, and those that it leads on to. */
function statementAt(lines: readonly string[], start: number): string {
  let end = start;
  while (lines[end]?.endsWith(':') && end < start + 2) end++;
  return lines.slice(start, end + 1).join(' ');
}

/** The part of a message that states the fault. */
export function gistOf(message: string): string {
  const lines = linesOf(message);
  const start = STATEMENTS.map((pattern) => lines.findIndex((line) => pattern.test(line))).find((at) => at >= 0);
  // naga gives its reasons as a chain, each after an equals sign, and the last is the cause.
  const cause = lines.findLast((line) => line.startsWith('= '))?.slice(2);
  return shortened(cause ?? statementAt(lines, start ?? 0));
}

function refusalOf(message: string): Pick<Symptom, 'gist' | 'signature'> {
  const gist = gistOf(message);
  return { gist, signature: signatureOf(gist) };
}

/** Where a program that crashed says why, the most telling first. */
const CAUSES = [
  /\bassert(ion)?\b.*\bfail|panicked at|internal compiler error|\bwhat\(\):|LLVM ERROR|SUMMARY: \w+Sanitizer|\bunreachable\b/i,
  /^(\w+\.)*\w*(Error|Exception)\b[^:]{0,40}: |^panic: /,
  /\b(error|fatal)\b[^:]{0,12}:/i,
];

/** A crash's message starts with how the program ended, which says little. Its cause may be anywhere below. */
function crashOf(message: string): Pick<Symptom, 'gist' | 'signature'> {
  const [, ending, output = ''] = /(\S+ crashed \(\w+\))(?:: (.*))?/s.exec(message) ?? [];
  if (!ending) return refusalOf(message);
  const lines = withoutRemarks(output)
    .split('\n')
    .map((line) => line.replace(/^[\s=*-]+/, '').trim())
    .filter(Boolean);
  const start = CAUSES.map((pattern) => lines.findIndex((line) => pattern.test(line))).find((at) => at >= 0);
  // With no such line, its last words are the nearest to the crash. Only a path's last part is the same everywhere.
  const cause = statementAt(lines, start ?? lines.length - 1).replace(
    /(?<![^\s'"(])[^\s'"(]*[\\/](?=[\w.-]+\.\w)/g,
    '',
  );
  // A place in the compiler's own source tells causes apart. Other numbers, and names that hold one, change.
  const steady = cause.replace(
    /([\w-]+\.(?:[ch](?:c|pp|xx)?|mm?|rs|go|py|[cm]?js):\d+)|\w*\d\w*/g,
    (_, place) => place ?? '#',
  );
  const after = (text: string): string => shortened(text ? `${ending}: ${text}` : ending);
  return { gist: after(cause), signature: after(steady) };
}

/** Less the names, numbers and types that change with the shape. */
export function signatureOf(gist: string): string {
  return (
    /VUID-[\w-]+/.exec(gist)?.[0] ??
    gist
      // A C++ compiler quotes whole expressions, which may hold quotes themselves.
      .replace(/(?<=^|\s)'.*?('(?=\s|$)|$)/g, '_')
      .replace(/`[^`]*`|'[^']*'|"[^"]*"|\([^()]*\)|\{.*\}/g, '_')
      .replace(/\S*\d\S*|\w+Main\b|VK_SHADER_STAGE\w+/g, '#')
      .slice(0, LONGEST_SIGNATURE)
  );
}

export function complaint(kind: FindingKind, message: string): Symptom {
  const { gist, signature } = kind === 'crash' ? crashOf(message) : refusalOf(message);
  return { kind, signature: `${kind}: ${signature}`, gist, message };
}

/** What a compiler under test said of a stage: a fault, or that it lacks a feature. */
export function compilerSymptom(
  { kind, message, file }: Failure,
  lacks: RegExp = LACKS,
): Symptom | { readonly lack: string } {
  if (kind === 'mistake') throw new UserError(message);
  const words = withoutRemarks(message.replace(`${file}: `, '').replace(QUOTED_SOURCE, ''));
  if (kind === 'crash' || INTERNAL_ERROR.test(words)) return complaint('crash', message);
  return kind === 'unsupported' || lacks.test(words) ? { lack: gistOf(message) } : complaint('refusal', message);
}
