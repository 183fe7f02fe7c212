// One draw or dispatch, from loaded stages to a job's command.

import { BACKEND_TRAITS, type BackendTraits } from '../backends/backends.js';
import { range } from '../base/collections.js';
import { Rejected, Unsupported, UserError } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { writesDepth } from '../interface/leaves.js';
import type { EntryPoint, PipelineStage } from '../interface/module.js';
import type { Dispatch, Draw, Program, VertexBuffer } from '../job/job.js';
import type { Backend } from '../job/runner.js';
import type { RecordLink } from '../targets/records.js';
import type { Target } from '../targets/target.js';
import { HOMES, TARGETS } from '../targets/targets.js';
import { bindingsOf, pushConstantsOf } from './bindings.js';
import { colorWidths, maskUnwritten, shortOutput } from './colors.js';
import { constantValues } from './constants.js';
import { clipYOf, type LoadedStage } from './load.js';
import { type Needs, repair } from './repair.js';
import { type RouteContext, route } from './route.js';
import type { Script, ScriptDispatch, ScriptDraw } from './script.js';

export interface ProgramContext extends RouteContext {
  readonly script: Script;
}

const targetOf = (backend: Backend): Target => TARGETS[BACKEND_TRAITS[backend].target];
const homeOf = (entryPoint: EntryPoint): BackendTraits => BACKEND_TRAITS[traitsOf(entryPoint).home];

function refuseUnsupported(stages: readonly LoadedStage[], backend: Backend): void {
  for (const { entryPoint } of stages) {
    const { file, stage, dialect, unbindable = [] } = entryPoint;
    const { portable, home } = traitsOf(entryPoint);
    if (!portable && home !== backend) {
      throw new Unsupported(`${file} is ${dialect.toUpperCase()}, which runs on ${HOMES[dialect].title} only`);
    }
    if (!BACKEND_TRAITS[backend].stages.includes(stage)) {
      const { title, stages: known } = targetOf(backend);
      const hasMore = known.some((each) => !BACKEND_TRAITS[backend].stages.includes(each));
      throw new Unsupported(`${hasMore ? `the ${title} runner draws with` : `${title} has`} no ${stage} stage`);
    }
    if (unbindable.length > 0) throw new Unsupported(`${file} uses ${unbindable.join(' and ')}, which cannot be bound`);
  }
}

/** Some APIs would draw nothing and say nothing. */
function checkShape({ groups, primitive }: ScriptDraw, stages: readonly LoadedStage[]): void {
  const has = (part: string): boolean => stages.some(({ entryPoint }) => entryPoint.stage.startsWith(part));
  if (has('mesh') !== (groups !== undefined)) {
    throw new UserError(groups ? 'groups are for a mesh stage; this draw needs vertices' : 'a mesh draw needs groups');
  }
  if (has('tessellation') !== (primitive.topology === 'patch-list')) {
    throw new UserError(has('tessellation') ? 'tessellation needs a patchSize' : 'patches need tessellation stages');
  }
}

/** WebGPU and Metal clamp a written depth to the viewport's range. Vulkan does so only when depth is unclipped. */
function checkWrittenDepth(draw: ScriptDraw, fragment: EntryPoint | undefined, backend: Backend): void {
  const { depthStencil, primitive, viewport: { minDepth = 0, maxDepth = 1 } = {} } = draw;
  if (!fragment || !depthStencil || primitive.unclippedDepth || Math.abs(maxDepth - minDepth) >= 1) return;
  if (homeOf(fragment).clampsWrittenDepth === BACKEND_TRAITS[backend].clampsWrittenDepth) return;
  if (writesDepth(fragment)) {
    throw new Unsupported(
      `${fragment.file} writes a depth, which WebGPU and Metal clamp to the depth range and Vulkan does not`,
    );
  }
}

/** On Metal, vertex buffers share a table with the vertex stage's own buffers, and take its highest free slots. */
function withSlots({ vertexBuffers }: ScriptDraw, { bindings }: Program, backend: Backend): VertexBuffer[] {
  const { sharedVertexSlots: slots } = BACKEND_TRAITS[backend];
  if (!slots) return vertexBuffers.map((buffer, slot) => ({ ...buffer, slot }));
  const taken = bindings
    .filter(({ stages }) => stages.includes('vertex'))
    .flatMap(({ kind, set, binding, descriptors, inArgumentBuffer }) => {
      if (inArgumentBuffer) return set;
      return kind === 'uniform-buffer' || kind === 'storage-buffer'
        ? descriptors.map((_, index) => binding + index)
        : [];
    });
  const free = range(slots).filter((slot) => !taken.includes(slot));
  return vertexBuffers.map((buffer) => {
    const slot = free.pop();
    if (slot === undefined)
      throw new Unsupported(`${targetOf(backend).title} has ${slots} buffer slots for the vertex stage`);
    return { ...buffer, slot };
  });
}

function bindAndRoute(
  command: ScriptDraw | ScriptDispatch,
  loaded: readonly LoadedStage[],
  legal: readonly PipelineStage[],
  context: ProgramContext,
): Promise<Program> {
  const { backend, script } = context;
  const stages = legal.map((stage, index) => {
    const shader = loaded[index]?.shader;
    const constants = constantValues(stage.module, { ...command.constants, ...shader?.constants });
    return { module: stage.module, entryPoint: stage.entryPoint, constants, subgroup: shader?.subgroup };
  });
  const bindings = bindingsOf(legal, command, script, backend);
  const pushConstants = pushConstantsOf(legal, command, script);
  const draw = command.kind === 'draw' ? command : undefined;
  return route({ stages, bindings, pushConstants, draw }, context);
}

async function prepareDraw(
  command: ScriptDraw,
  stages: readonly LoadedStage[],
  context: ProgramContext,
  needs: Needs,
): Promise<Draw> {
  const { backend, script, compilers } = context;
  const { allowsShortColors, clipY } = BACKEND_TRAITS[backend];
  checkShape(command, stages);
  const isFragment = ({ entryPoint }: PipelineStage): boolean => entryPoint.stage === 'fragment';
  const up = clipYOf(stages, command.clipY) === 'up';
  const given = stages.find(isFragment)?.entryPoint;
  const mayWriteLess = given === undefined || homeOf(given).allowsShortColors;
  const options = { backend: targetOf(backend), compilers, legalize: script.legalize };
  const widths = mayWriteLess && !allowsShortColors ? colorWidths(command.targets, script) : undefined;
  const legal = await repair(stages, {
    ...options,
    needs: { ...needs, flipY: clipY === 'up' && !up, colorWidths: widths },
  });

  const fragment = legal.find(isFragment)?.entryPoint;
  const isTranslated = fragment && traitsOf(fragment).home !== backend;
  const short = isTranslated && !mayWriteLess && shortOutput(command.targets, fragment, script);
  if (short) throw new Rejected(short);
  checkWrittenDepth(command, given, backend);
  const targets = mayWriteLess ? maskUnwritten(command.targets, given) : command.targets;
  const program = await bindAndRoute({ ...command, targets }, stages, legal, context);
  const {
    shaders: _shaders,
    bind: _bind,
    constants: _constants,
    pushConstants: _pushed,
    clipY: _clipY,
    ...state
  } = command;
  return {
    ...state,
    ...program,
    targets,
    demands: targetOf(backend).demandsOf?.(
      legal.map(({ entryPoint }) => entryPoint),
      command.primitive.topology,
    ),
    vertexBuffers: withSlots(command, program, backend),
    flipViewport: clipY === 'either' && up,
  };
}

/** `recordLinks` are the buffers that earlier kernels wrote for these stages. */
export async function prepareProgram(
  command: ScriptDraw | ScriptDispatch,
  stages: readonly LoadedStage[],
  recordLinks: readonly RecordLink[],
  context: ProgramContext,
): Promise<Draw | Dispatch> {
  const { backend, compilers, script } = context;
  refuseUnsupported(stages, backend);
  if (command.kind === 'draw') {
    const { capture, ...draw } = command;
    const captured = capture ? await (await import('./capture.js')).withCapture(stages, command, script) : stages;
    return prepareDraw(draw, captured, context, { recordLinks });
  }
  const legal = await repair(stages, {
    backend: targetOf(backend),
    compilers,
    legalize: script.legalize,
    needs: { recordLinks },
  });
  const { kind, groups, workgroupSize, threadgroupMemory } = command;
  return { kind, groups, workgroupSize, threadgroupMemory, ...(await bindAndRoute(command, stages, legal, context)) };
}
