// A script's draw or dispatch, as the checker and the legalizer see it.
import type { Resources } from '../job/job.js';
import type { PipelineState } from '../targets/pipeline-state.js';
import { constantValues } from './constants.js';
import type { LoadedStage } from './load.js';
import type { ScriptDispatch, ScriptDraw } from './script.js';

/** `stages` are the command's own. Throws a UserError for a constant whose value does not fit its type. */
export function pipelineStateOf(
  command: ScriptDraw | ScriptDispatch,
  { images }: Pick<Resources, 'images'>,
  stages: readonly LoadedStage[],
): PipelineState {
  const constants = Object.fromEntries(
    stages.map(({ module, entryPoint, shader }) => [
      entryPoint.stage,
      constantValues(module, { ...command.constants, ...shader.constants }),
    ]),
  );
  if (command.kind !== 'draw') return { constants };
  const { primitive, vertexBuffers, targets, depthStencil } = command;
  return {
    topology: primitive.topology,
    provokingVertex: primitive.provokingVertex,
    attributes: vertexBuffers.flatMap(({ attributes, stride }, binding) =>
      attributes.map(({ location, format }) => ({ location, format, binding, stride })),
    ),
    targets: targets.map(
      (target) => target && { format: images[target.image]?.format, writeMask: target.writeMask, blend: target.blend },
    ),
    depthStencil: depthStencil ? images[depthStencil.image]?.format : null,
    rasterizerDiscard: false,
    constants,
  };
}
