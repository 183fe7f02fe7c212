// Which stages follow which.
import { traitsOf } from '../dialects/dialects.js';
import { type EntryPoint, STAGES, type Stage } from '../interface/module.js';
import { type BufferRole, RECORD_ROUTES, tessellationBuffersOf } from '../interface/tessellation.js';
import { type Boundary, sideOf } from './side.js';

/** The index of the buffer that plays this role in an MSL function. */
export function bufferOf({ resources }: EntryPoint, role: BufferRole): number | undefined {
  return tessellationBuffersOf(resources).indices[role];
}

const hasBuffer = (entryPoint: EntryPoint, role: BufferRole): boolean => bufferOf(entryPoint, role) !== undefined;

const isKernel = (entryPoint: EntryPoint): boolean =>
  entryPoint.stage === 'compute' && traitsOf(entryPoint).tessellatesInKernels;

/** SPIRV-Cross gives this to every vertex kernel, even one that writes no record. */
const hasInputSize = ({ inputs }: EntryPoint): boolean => inputs.some(({ name }) => name === 'spvStageInputSize');

/** The part that an entry point would play. In MSL the stages before tessellation are kernels, known by their buffers. */
export function partOf(entryPoint: EntryPoint): Stage {
  if (!isKernel(entryPoint)) return entryPoint.stage;
  if (hasInputSize(entryPoint)) return 'vertex';
  const roles = Object.keys(tessellationBuffersOf(entryPoint.resources).indices);
  if (roles.some((role) => role !== 'output')) return 'tessellation-control';
  return roles.length > 0 ? 'vertex' : 'compute';
}

/** The part that it plays among a pipeline's entry points. A kernel that only an index marks needs a partner. */
export function partAmong(entryPoint: EntryPoint, entryPoints: readonly EntryPoint[]): Stage {
  const part = partOf(entryPoint);
  if (part === entryPoint.stage || hasInputSize(entryPoint) || tessellationBuffersOf(entryPoint.resources).named)
    return part;
  const feeds = (writer: EntryPoint, reader: EntryPoint): boolean =>
    RECORD_ROUTES.some(([written]) => hasBuffer(writer, written)) &&
    RECORD_ROUTES.some(([, read]) => hasBuffer(reader, read));
  const isPartner = (other: EntryPoint): boolean => {
    if (other === entryPoint || !traitsOf(other).tessellatesInKernels || other.stage === 'fragment') return false;
    if (tessellationBuffersOf(other.resources).moved) return false;
    return other.stage === 'tessellation-evaluation' || feeds(entryPoint, other) || feeds(other, entryPoint);
  };
  return entryPoints.some(isPartner) ? part : 'compute';
}

/** Each of a pipeline's stages, with the part that it plays there. */
export function partsOf<T extends { readonly entryPoint: EntryPoint }>(stages: readonly T[]): Map<T, Stage> {
  const entryPoints = stages.map(({ entryPoint }) => entryPoint);
  return new Map(stages.map((stage) => [stage, partAmong(stage.entryPoint, entryPoints)]));
}

export function inPipelineOrder<T extends { readonly entryPoint: EntryPoint }>(stages: readonly T[]): T[] {
  const parts = partsOf(stages);
  const rank = (stage: T): number => STAGES.indexOf(parts.get(stage) ?? 'compute');
  return stages.toSorted((a, b) => rank(a) - rank(b));
}

/** In pipeline order. */
export function graphicsOf<T extends { readonly entryPoint: EntryPoint }>(stages: readonly T[]): T[] {
  const parts = partsOf(stages);
  return inPipelineOrder(stages).filter((stage) => parts.get(stage) !== 'compute');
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
  const graphics = graphicsOf(entryPoints.map((entryPoint) => ({ entryPoint }))).map(({ entryPoint }) => entryPoint);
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
