// Which stages follow which.
import { traitsOf } from '../dialects/dialects.js';
import { type EntryPoint, STAGES, type Stage } from '../interface/module.js';
import { type Boundary, sideOf } from './side.js';

/** The buffer indices through which SPIRV-Cross and MoltenVK pass tessellation data. */
export const TESSELLATION_BUFFERS = { output: 28, patchOutput: 27, factors: 26, input: 22, patchInput: 20 } as const;

export function bindsBuffer({ resources }: EntryPoint, index: number): boolean {
  return resources.some(
    ({ kind, binding, inArgumentBuffer }) =>
      !inArgumentBuffer && binding === index && kind.endsWith('-buffer') && !kind.includes('texel'),
  );
}

/** The part that an entry point plays. In MSL the stages before tessellation are kernels, known by their buffers. */
export function partOf(entryPoint: EntryPoint): Stage {
  if (!traitsOf(entryPoint).tessellatesInKernels || entryPoint.stage !== 'compute') return entryPoint.stage;
  const { output, ...others } = TESSELLATION_BUFFERS;
  if (Object.values(others).some((index) => bindsBuffer(entryPoint, index))) return 'tessellation-control';
  return bindsBuffer(entryPoint, output) ? 'vertex' : 'compute';
}

export function inPipelineOrder<T extends { readonly entryPoint: EntryPoint }>(stages: readonly T[]): T[] {
  return stages.toSorted((a, b) => STAGES.indexOf(partOf(a.entryPoint)) - STAGES.indexOf(partOf(b.entryPoint)));
}

/** Whether a stage that must stand between them is absent. */
export function skipsAStage(writer: EntryPoint, reader: EntryPoint): boolean {
  const [from, to] = [partOf(writer), partOf(reader)];
  // Any kernel may be the one that writes an evaluation stage's records.
  if (from === to || (writer.stage === 'compute' && to === 'tessellation-evaluation')) return false;
  return from === 'task' ? to !== 'mesh' : (from === 'tessellation-control') !== (to === 'tessellation-evaluation');
}

/** Consecutive graphics stages, in pipeline order. */
export function neighbours(entryPoints: readonly EntryPoint[]): [writer: EntryPoint, reader: EntryPoint][] {
  const graphics = inPipelineOrder(entryPoints.map((entryPoint) => ({ entryPoint })))
    .map(({ entryPoint }) => entryPoint)
    .filter((entryPoint) => partOf(entryPoint) !== 'compute');
  return graphics.flatMap((writer, index): [EntryPoint, EntryPoint][] => {
    const reader = graphics[index + 1];
    return reader ? [[writer, reader]] : [];
  });
}

export function boundariesOf(entryPoints: readonly EntryPoint[]): Boundary[] {
  return neighbours(entryPoints)
    .filter(([writer, reader]) => !skipsAStage(writer, reader))
    .map(([writer, reader]) => ({ writer: sideOf(writer, 'outputs'), reader: sideOf(reader, 'inputs') }))
    .filter(({ reader }) => reader.role === 'varyings');
}
