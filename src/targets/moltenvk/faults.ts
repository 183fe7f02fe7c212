// What MoltenVK lacks or refuses, as errors, and what it converts wrongly, as warnings.
import type { Fault } from '../../interface/diagnostic.js';
import type { Leaf } from '../../interface/leaves.js';
import type { EntryPoint } from '../../interface/module.js';
import type { ArrayType } from '../../interface/types.js';
import { leafFaults } from '../declarations.js';
import { boundariesOf } from '../order.js';
import type { PipelineState } from '../pipeline-state.js';
import { ownLocation, type Side, sidesOf } from '../side.js';
import { bufferFaults } from './buffers.js';
import { featureFaults } from './features.js';
import { recordFaults } from './records.js';
import { refusalFaults } from './refusals.js';
import { varyingFaults } from './varyings.js';
import { MOLTENVK } from './version.js';

function specializedArrayOf({ steps }: Leaf): ArrayType | undefined {
  for (const { from } of steps) if (from.kind === 'array' && from.defaultLength !== undefined) return from;
  return undefined;
}

/** SPIRV-Cross flattens before the constants are set, and MoltenVK takes a constant's id for the length. */
function specializedArrayFaults(side: Side, isRecord: boolean): Fault[] {
  return leafFaults(side, side.values, (leaf) => {
    const array = specializedArrayOf(leaf);
    if (!array || (isRecord ? side.direction === 'inputs' : array.defaultLength === array.length)) return undefined;
    const name = leaf.path.replace(/\[\d+\].*/, '');
    return {
      code: 'wrong-conversion',
      severity: 'warning',
      message: isRecord
        ? `${MOLTENVK} miscounts the elements of \`${name}\`, and adds fillers for too many to the next stage's record`
        : `${MOLTENVK} passes ${array.defaultLength} elements of \`${name}\`, but it has ${array.length}`,
      cause: 'its length is a specialization constant, which is set only after the conversion',
      remedy: 'give it a fixed length',
      repair: 'automatic',
    };
  });
}

export function moltenvkFaults(entryPoints: readonly EntryPoint[], { attributes = [] }: PipelineState = {}): Fault[] {
  const isTessellated = entryPoints.some(({ stage }) => stage.startsWith('tessellation'));
  const isRecord = ({ entryPoint: { stage }, direction }: Side): boolean =>
    stage === 'tessellation-control' ||
    (isTessellated && stage === (direction === 'inputs' ? 'tessellation-evaluation' : 'vertex'));
  const own = new Map(
    entryPoints
      .flatMap(sidesOf)
      .map((side) => [side, [...refusalFaults(side, isRecord(side)), ...specializedArrayFaults(side, isRecord(side))]]),
  );
  const isConverted = (side: Side): boolean =>
    own.get(side)?.length === 0 && side.values.every((leaf) => ownLocation(leaf) !== undefined);
  const between = boundariesOf(entryPoints)
    .filter(({ writer, reader }) => isConverted(writer) && isConverted(reader))
    .flatMap((boundary) => (isRecord(boundary.reader) ? recordFaults(boundary) : varyingFaults(boundary)));
  return [
    ...entryPoints.flatMap(featureFaults),
    ...bufferFaults(entryPoints, attributes),
    ...[...own.values()].flat(),
    ...between,
  ];
}
