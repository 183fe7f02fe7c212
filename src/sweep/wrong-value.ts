// Which value of an interface arrived wrongly, and how.
import { required } from '../base/errors.js';
import type { Mismatch } from '../compare/expectation.js';
import { pixelOf, shownValues, TOLERANCE } from './picture.js';
import type { ShapePipeline } from './pipeline.js';
import type { Symptom } from './symptom.js';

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
