// How a shape failed, in words that stay the same as it shrinks.
import { required } from '../base/errors.js';
import type { Mismatch } from '../compare/expectation.js';
import { pixelOf, shownValues, TOLERANCE } from './picture.js';
import type { ShapePipeline } from './pipeline.js';

/** Worst first: a wrong value raises no error anywhere. */
export const FINDING_KINDS = ['wrong-value', 'crash', 'invalid-output', 'refusal'] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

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

/** The lines of a message that state the fault, less places, source excerpts and advice. */
export function gistOf(message: string): string {
  const lines = message
    .split(/\r?\n/)
    .map((line) =>
      line
        .replace(/^(\s*[^\s:,]+\.\w+( \(as \w+\))?(:\d+){0,2}(\(\d+\))?[:,] )+/, '')
        .replace(/(^|\s):\d+:\d+ /, '$1')
        .trim(),
    )
    .filter((line) => /\w\w/.test(line) && !/\b(warning|note)\b[^:]{0,8}:|^The Vulkan spec states/i.test(line));
  const start = Math.max(
    lines.findIndex((line) => /\berror\b|VUID/i.test(line)),
    0,
  );
  // naga gives its reasons as a chain, each after an equals sign, and the last is the cause.
  const cause = lines.findLast((line) => line.startsWith('= '))?.slice(2);
  const gist = (cause ?? lines.slice(start, start + (lines[start]?.endsWith(':') ? 2 : 1)).join(' ')).replace(
    /\s+/g,
    ' ',
  );
  return gist.length > LONGEST_GIST ? `${gist.slice(0, LONGEST_GIST - 3)}...` : gist;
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
  const gist = gistOf(message);
  return { kind, signature: `${kind}: ${signatureOf(gist)}`, gist, message };
}

const listed = (numbers: readonly number[]): string => {
  const text = numbers.map((number) => Math.round(number * 100) / 100).join(', ');
  return numbers.length > 1 ? `(${text})` : text;
};

/** `row` is the first target as it was drawn, four floats a pixel. */
export function wrongValue(pipeline: ShapePipeline, row: Float32Array, mismatch: Mismatch, message: string): Symptom {
  const shown = shownValues(pipeline);
  const actualAt = (x: number): number[] => Array.from(row.subarray(4 * x, 4 * x + 4));
  const shows = (x: number, expected: readonly number[]): boolean =>
    actualAt(x).every((number, index) => Math.abs(number - (expected[index] ?? 0)) <= TOLERANCE);
  const symptom = (way: string, gist: string): Symptom => ({
    kind: 'wrong-value',
    signature: `wrong-value: ${way}`,
    gist,
    message,
  });

  const x = shown.findIndex((_, at) => !shows(at, pixelOf(shown, at)));
  if (x < 0) return symptom('value', `the target ${mismatch.label} does not get the colour that was written`);
  const { path, interpolation, type } = required(shown[x], 'a shown value');
  const mistaken = (['perspective', 'linear', 'flat'] as const).find((each) => shows(x, pixelOf(shown, x, each)));
  if (mistaken) {
    return symptom(`${interpolation} as ${mistaken}`, `\`${path}\` is ${interpolation}, and arrives as ${mistaken}`);
  }
  const [actual, expected] = [actualAt(x), pixelOf(shown, x)].map((pixel) => listed(pixel.slice(0, type.width)));
  return symptom('value', `\`${path}\` arrives as ${actual}, not ${expected}`);
}
