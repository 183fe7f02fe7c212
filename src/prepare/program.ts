// One draw or dispatch, from loaded stages to a job's command.

import { BACKEND_TRAITS, type BackendTraits } from '../backends/backends.js';
import { range } from '../base/collections.js';
import { Rejected, Unsupported, UserError } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { writesDepth } from '../interface/leaves.js';
import type { EntryPoint, PipelineStage, Stage } from '../interface/module.js';
import type { Dispatch, Draw, Triple, VertexBuffer } from '../job/job.js';
import type { Backend } from '../job/runner.js';
import type { RecordLink } from '../targets/records.js';
import type { Target } from '../targets/target.js';
import { HOMES, TARGETS } from '../targets/targets.js';
import { bindingsOf, pushConstantsOf } from './bindings.js';
import { colorWidths, maskUnwritten, shortOutput } from './colors.js';
import { constantValues } from './constants.js';
import { clipYOf, type LoadedStage } from './load.js';
import { type Needs, repair } from './repair.js';
import { type RouteContext, type Routed, route } from './route.js';
import type { Script, ScriptDispatch, ScriptDraw } from './script.js';
import { asPart, type Tessellator, tessellatorOf, withoutRunnersBuffers } from './tessellation.js';

export interface ProgramContext extends RouteContext {
  readonly script: Script;
}

/** The keys of a draw that say what MSL does not, and the stage that each is for. */
const UNSTATED_IN_MSL = {
  workgroupSize: 'mesh',
  taskWorkgroupSize: 'task',
  tessellation: 'tessellation-evaluation',
} as const;

const targetOf = (backend: Backend): Target => TARGETS[BACKEND_TRAITS[backend].target];
const homeOf = (entryPoint: EntryPoint): BackendTraits => BACKEND_TRAITS[traitsOf(entryPoint).home];

function refuseUnsupported(stages: readonly LoadedStage[], backend: Backend): void {
  for (const { entryPoint } of stages) {
    const { file, stage, dialect, unbindable = [] } = entryPoint;
    const { portable, home } = traitsOf(entryPoint);
    if (!portable && home !== backend) {
      throw new Unsupported(`${file} is ${dialect.toUpperCase()}, which runs on ${HOMES[dialect].title} only`);
    }
    if (!BACKEND_TRAITS[backend].stages.includes(stage))
      throw new Unsupported(`${targetOf(backend).title} has no ${stage} stage`);
    if (unbindable.length > 0) throw new Unsupported(`${file} uses ${unbindable.join(' and ')}, which cannot be bound`);
  }
}

/** Some APIs would draw nothing and say nothing. */
function checkShape(draw: ScriptDraw, stages: readonly LoadedStage[]): void {
  const { groups, primitive } = draw;
  const has = (part: string): boolean => stages.some(({ entryPoint }) => entryPoint.stage.startsWith(part));
  if (has('mesh') !== (groups !== undefined)) {
    throw new UserError(groups ? 'groups are for a mesh stage; this draw needs vertices' : 'a mesh draw needs groups');
  }
  if (has('tessellation') !== (primitive.topology === 'patch-list')) {
    throw new UserError(has('tessellation') ? 'tessellation needs a patchSize' : 'patches need tessellation stages');
  }
  for (const [key, stage] of Object.entries(UNSTATED_IN_MSL) as [keyof typeof UNSTATED_IN_MSL, Stage][]) {
    const takesIt = ({ entryPoint }: LoadedStage): boolean =>
      entryPoint.stage === stage && !traitsOf(entryPoint).statesWorkgroupSize;
    if (draw[key] && !stages.some(takesIt))
      throw new UserError(`${key} is for a ${stage} stage in MSL, and this draw has none`);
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
function withSlots(
  { vertexBuffers }: ScriptDraw,
  { bindings, tessellation }: Routed,
  backend: Backend,
): VertexBuffer[] {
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
  taken.push(...(tessellation?.buffers ?? []).flatMap(({ stage, binding }) => (stage === 'vertex' ? binding : [])));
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
  tessellator?: Tessellator,
): Promise<Routed> {
  const { script } = context;
  const draw = command.kind === 'draw' ? command : undefined;
  const sizes: Partial<Record<Stage, Triple>> = { mesh: draw?.workgroupSize, task: draw?.taskWorkgroupSize };
  const stages = (tessellator ? legal.map(asPart) : legal).map((stage, index) => {
    const shader = loaded[index]?.shader;
    const constants = constantValues(stage.module, { ...command.constants, ...shader?.constants });
    return {
      module: stage.module,
      entryPoint: stage.entryPoint,
      constants,
      subgroup: shader?.subgroup,
      workgroupSize: sizes[stage.entryPoint.stage],
    };
  });
  const bindings = bindingsOf(tessellator ? stages.map(withoutRunnersBuffers) : legal, command, script);
  const pushConstants = pushConstantsOf(legal, command, script);
  return route({ stages, bindings, pushConstants, draw, tessellator }, context);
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
  const isPatches = command.primitive.topology === 'patch-list';
  const tessellator =
    isPatches && traitsOf(BACKEND_TRAITS[backend]).tessellatesInKernels ? tessellatorOf(command, stages) : undefined;
  for (const { entryPoint } of stages) {
    const memory = entryPoint.resourceVariables.find(({ kind }) => kind === 'threadgroup-memory');
    if (memory)
      throw new Unsupported(`${entryPoint.file}: a draw gives no length to the threadgroup memory \`${memory.name}\``);
  }
  // A plan negates the position in a vertex stage alone.
  const flipsInViewport = clipY === 'either' || isPatches || command.groups !== undefined;
  const isFragment = ({ entryPoint }: PipelineStage): boolean => entryPoint.stage === 'fragment';
  const up = clipYOf(stages, command.clipY) === 'up';
  const given = stages.find(isFragment)?.entryPoint;
  const mayWriteLess = given === undefined || homeOf(given).allowsShortColors;
  const options = { backend: targetOf(backend), compilers, legalize: script.legalize };
  const widths = mayWriteLess && !allowsShortColors ? colorWidths(command.targets, script) : undefined;
  const legal = await repair(stages, {
    ...options,
    needs: { ...needs, flipY: !flipsInViewport && !up, colorWidths: widths },
  });

  const fragment = legal.find(isFragment)?.entryPoint;
  const isTranslated = fragment && traitsOf(fragment).home !== backend;
  const short = isTranslated && !mayWriteLess && shortOutput(command.targets, fragment, script);
  if (short) throw new Rejected(short);
  checkWrittenDepth(command, given, backend);
  const targets = mayWriteLess ? maskUnwritten(command.targets, given) : command.targets;
  const program = await bindAndRoute({ ...command, targets }, stages, legal, context, tessellator);
  const {
    shaders: _shaders,
    bind: _bind,
    constants: _constants,
    pushConstants: _pushed,
    clipY: _clipY,
    workgroupSize: _size,
    taskWorkgroupSize: _taskSize,
    tessellation: _tessellation,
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
    flipViewport: flipsInViewport && up !== (clipY === 'up'),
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
