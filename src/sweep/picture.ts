// What a shape must draw. One triangle lies over a single row of pixels, and pixel N shows the Nth value that the
// fragment stage reads. The row is the triangle's axis, so the picture is the same whichever way Y points, and no
// vertex is clipped.
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Interpolation } from '../interface/types.js';
import { DRIFT, type ShapePipeline, type Value } from './pipeline.js';

/** Each has another w, which tells perspective from linear interpolation. */
export const CORNERS = [
  [-1, -1, 0, 1],
  [-2, 2, 0, 2],
  [4, 0, 0, 4],
] as const;

/** Any two numbers differ by at least 1. */
export const TOLERANCE = 0.25;

export function shownValues({ links }: ShapePipeline): Value[] {
  return required(links.at(-2), "the fragment stage's inputs").inputs.values.filter(({ ignored }) => !ignored);
}

/** The index of a vertex, 0 to 2, as it is interpolated to the centre of pixel `x`. */
function vertexAt(x: number, width: number, interpolation: Interpolation): number {
  if (interpolation === 'flat') return 0;
  const along = (x + 0.5) / width;
  const weights = CORNERS.map(
    ([, , , w], vertex) => (vertex === 2 ? along : (1 - along) / 2) / (interpolation === 'perspective' ? w : 1),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.reduce((sum, weight, vertex) => sum + weight * vertex, 0) / total;
}

/** Pixel `x`, if its value is interpolated in this way. */
export function pixelOf(shown: readonly Value[], x: number, interpolation?: Interpolation): number[] {
  const value = required(shown[x], 'a shown value');
  const drift = value.drifts ? DRIFT * vertexAt(x, shown.length, interpolation ?? value.interpolation) : 0;
  return range(4).map((index) => {
    const number = value.numbers[index];
    return number === undefined ? 0 : Math.round((number + drift) * 100) / 100;
  });
}

/** With nothing to show, the first colour has its own numbers, as the others always do. */
export function rowOf(pipeline: ShapePipeline): number[][] {
  const shown = shownValues(pipeline);
  if (shown.length > 0) return shown.map((_, x) => pixelOf(shown, x));
  return [[...required(pipeline.links.at(-1)?.outputs.values[0], 'the first colour').numbers]];
}
