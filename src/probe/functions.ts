// Which of a pipeline's entry points a probe runs, and as what.
import { UserError } from '../base/errors.js';
import { isSpirv, traitsOf } from '../dialects/dialects.js';
import { primitiveVerticesOf } from '../dialects/spirv/probe.js';
import type { PipelineStage, Stage } from '../interface/module.js';
import { graphicsOf, partOf, skipsAStage } from '../targets/order.js';
import { sideOf } from '../targets/side.js';

/** One entry point as one kind of function. In MSL it may have two. */
export interface ProbeFunction extends PipelineStage {
  readonly stage: Stage;
  /** It only reports its attributes, in a draw of its own. */
  readonly alone?: boolean;
}

/** Records are copied by kernels, whose buffers can be read back and replaced, and all else by vertex functions. */
function mslFunctions(each: PipelineStage, isFirst: boolean, next: Stage | undefined): ProbeFunction[] {
  const { entryPoint } = each;
  const [kernel, vertex] = [
    { ...each, stage: 'compute' },
    { ...each, stage: 'vertex' },
  ] as const;
  if (entryPoint.stage === 'tessellation-evaluation') return [...(isFirst ? [] : [kernel]), ...(next ? [vertex] : [])];
  if (partOf(entryPoint) !== 'vertex' || next !== 'tessellation-control') return [{ ...each, stage: entryPoint.stage }];
  return sideOf(entryPoint, 'inputs').values.length > 0 ? [{ ...vertex, alone: true }, kernel] : [kernel];
}

export function functionsOf(pipeline: readonly PipelineStage[]): ProbeFunction[] {
  const stages = graphicsOf(pipeline);
  const parts = stages.map(({ entryPoint }) => partOf(entryPoint));
  for (const [at, { entryPoint }] of stages.entries()) {
    const before = stages[at - 1]?.entryPoint;
    if (before && skipsAStage(before, entryPoint)) {
      throw new UserError(`the ${parts[at]} stage cannot follow the ${parts[at - 1]} stage: name the one between them`);
    }
  }
  const starts =
    (stages[0] && traitsOf(stages[0].entryPoint).tessellatesInKernels) ||
    ['task', 'mesh', 'vertex'].includes(parts[0] ?? '');
  if (stages.length < 2 || !starts) {
    const found = parts.length > 0 ? `only ${parts.join(' and ')}` : 'no graphics stage';
    throw new UserError(`a probe needs a pipeline's first stage and at least one more; these files have ${found}`);
  }
  return stages.flatMap((each, at) =>
    traitsOf(each.entryPoint).tessellatesInKernels
      ? mslFunctions(each, at === 0, parts[at + 1])
      : { ...each, stage: each.entryPoint.stage },
  );
}

const MESH_CORNERS: Readonly<Record<string, number>> = { OutputPoints: 1, OutputLinesEXT: 2, OutputTrianglesEXT: 3 };

/** Of a primitive that a geometry stage takes or a mesh stage makes, or of a patch. */
export function verticesOf(fn: ProbeFunction | undefined): number | undefined {
  if (fn && isSpirv(fn.module)) return primitiveVerticesOf(fn.module.code, fn.entryPoint);
  return fn?.entryPoint.modes?.flatMap((mode) => MESH_CORNERS[mode] ?? [])[0];
}
