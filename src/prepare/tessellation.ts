// What a tessellation draw needs where its first two stages are kernels. The runner makes the passes and their buffers.
import { range } from '../base/collections.js';
import { required, Unsupported } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { isUnused, leavesOf } from '../interface/leaves.js';
import type { EntryPoint, PipelineStage, Resource, Stage } from '../interface/module.js';
import { type BufferRole, INDICES_NAME, tessellationBuffersOf } from '../interface/tessellation.js';
import type { Tessellation, TessellationBuffer } from '../job/job.js';
import type { Spacing } from '../job/state.js';
import { bufferOf, partOf } from '../targets/order.js';
import { sideOf } from '../targets/side.js';
import type { LoadedStage } from './load.js';
import type { ScriptDraw } from './script.js';

export type Tessellator = Pick<Tessellation, 'spacing' | 'winding' | 'restartsPatchIds'>;

const CONTENTS: Readonly<Partial<Record<Stage, Partial<Record<BufferRole, TessellationBuffer['holds']>>>>> = {
  vertex: { output: 'vertices' },
  'tessellation-control': {
    input: 'vertices',
    parameters: 'counts',
    output: 'points',
    patchOutput: 'patches',
    factors: 'factors',
  },
  'tessellation-evaluation': { input: 'points', patchInput: 'patches', factors: 'factors' },
};

const SPACINGS: Readonly<Record<string, Spacing>> = {
  SpacingEqual: 'equal',
  SpacingFractionalEven: 'fractional-even',
  SpacingFractionalOdd: 'fractional-odd',
};

const LACKED_MODES: Readonly<Record<string, string>> = { Isolines: 'isolines', PointMode: 'point mode' };

const BUFFER_SLOTS = 31;
const INDEX_BYTES = 4;

const isKernelForm = ({ entryPoint }: PipelineStage): boolean => traitsOf(entryPoint).tessellatesInKernels;

function readsBuiltIn(entryPoint: EntryPoint, name: string): boolean {
  return leavesOf(entryPoint, 'inputs').some((leaf) => leaf.attributes.builtIn === name && !isUnused(leaf));
}

/** MSL runs as written, so it must have MoltenVK's form already. */
function checkKernelForm(stages: readonly PipelineStage[]): void {
  const fail = ({ file, name }: EntryPoint, what: string): never => {
    throw new Unsupported(`${file}: \`${name}\` ${what}`);
  };
  const entryPoints = stages.map(({ entryPoint }) => entryPoint);
  for (const entryPoint of entryPoints) {
    const part = partOf(entryPoint);
    if (entryPoint.stage === 'vertex')
      fail(entryPoint, 'is a vertex function, and before tessellation Metal needs a kernel');
    if (part !== 'vertex' && sideOf(entryPoint, 'inputs').values.length > 0)
      fail(entryPoint, 'takes its patch through [[stage_in]], and a draw passes patches in buffers of records');
    if (part === 'tessellation-control' && bufferOf(entryPoint, 'factors') === undefined)
      fail(entryPoint, 'has no buffer of tessellation factors');
  }
  const last = required(entryPoints.at(-1), 'a stage');
  if (!entryPoints.some((each) => partOf(each) === 'tessellation-control'))
    fail(last, 'has no control kernel before it, to write its tessellation factors');
}

/** The tessellator's state: from SPIR-V's execution modes, or for MSL from the draw. Throws where Metal cannot draw it. */
export function tessellatorOf({ tessellation }: ScriptDraw, stages: readonly LoadedStage[]): Tessellator {
  const early = stages.filter(({ entryPoint }) => entryPoint.stage !== 'fragment');
  const sources = early.map((stage) => stage.original ?? stage).filter((stage) => !isKernelForm(stage));
  const modes = sources.flatMap(({ entryPoint }) => entryPoint.modes ?? []);
  const [lacked] = modes.flatMap((mode) => LACKED_MODES[mode] ?? []);
  if (lacked) throw new Unsupported(`Metal's tessellator has no ${lacked}`);
  const written = early.filter(isKernelForm);
  if (written.length > 0 && written.length < early.length)
    throw new Unsupported('the stages up to tessellation share records, so all of them or none must be MSL');
  if (written.length > 0) checkKernelForm(written);
  if (sources.length === 0) {
    const made = written.find(({ shader }) => shader.origin)?.shader.origin;
    if (made && !tessellation) throw new Unsupported(`the spacing and winding of ${made.file} cannot be read`);
    return {
      spacing: tessellation?.spacing ?? 'equal',
      winding: tessellation?.winding ?? 'cw',
      restartsPatchIds: false,
    };
  }
  return {
    spacing: modes.flatMap((mode) => SPACINGS[mode] ?? [])[0] ?? 'equal',
    winding: modes.includes('VertexOrderCw') ? 'ccw' : 'cw',
    restartsPatchIds: stages.some((stage) => readsBuiltIn((stage.original ?? stage).entryPoint, 'PrimitiveId')),
  };
}

/** The function's parameters that the runner binds. `stage` is the part that it plays. */
function runnersBuffers({ resources }: EntryPoint, stage: Stage): Map<Resource, TessellationBuffer['holds']> {
  const { indices } = tessellationBuffersOf(resources);
  const contents = new Map(
    Object.entries(indices).map(([role, index]) => [index, CONTENTS[stage]?.[role as BufferRole]]),
  );
  return new Map(
    resources.flatMap((resource) => {
      const { name, kind, binding, inArgumentBuffer } = resource;
      if (inArgumentBuffer || (kind !== 'uniform-buffer' && kind !== 'storage-buffer')) return [];
      const holds = stage === 'vertex' && name === INDICES_NAME ? 'indices' : contents.get(binding);
      return holds ? [[resource, holds] as const] : [];
    }),
  );
}

/** A kernel as the stage that it stands for. */
export function asPart<S extends PipelineStage>(stage: S): S {
  return { ...stage, entryPoint: { ...stage.entryPoint, stage: partOf(stage.entryPoint) } };
}

/** With only the resources that the script binds. */
export function withoutRunnersBuffers(stage: PipelineStage): PipelineStage {
  const { entryPoint } = stage;
  if (!isKernelForm(stage)) return stage;
  const own = runnersBuffers(entryPoint, entryPoint.stage);
  return { ...stage, entryPoint: { ...entryPoint, resources: entryPoint.resources.filter((each) => !own.has(each)) } };
}

/** `functions` are the MSL that runs, by stage. */
export function tessellationOf(tessellator: Tessellator, functions: ReadonlyMap<Stage, EntryPoint>): Tessellation {
  const buffers = [...functions].flatMap(([stage, entryPoint]) =>
    Array.from(runnersBuffers(entryPoint, stage), ([{ name, binding, minimumSize }, holds]): TessellationBuffer => {
      if (!minimumSize)
        throw new Unsupported(`${entryPoint.file}: the size of what \`${name}\` points at is not known`);
      return { stage, binding, holds, stride: minimumSize };
    }),
  );
  const vertex = functions.get('vertex');
  if (vertex && !buffers.some(({ holds }) => holds === 'indices')) {
    // Metal reads them to fetch the attributes, even if the kernel does not.
    const taken = vertex.resourceVariables.flatMap(({ binding = 0, count = 1 }) =>
      range(count).map((at) => binding + at),
    );
    const binding = range(BUFFER_SLOTS).findLast((slot) => !taken.includes(slot));
    if (binding === undefined) throw new Unsupported(`${vertex.file}: no buffer slot is left for the indices`);
    buffers.push({ stage: 'vertex', binding, holds: 'indices', stride: INDEX_BYTES });
  }
  const control = required(functions.get('tessellation-control'), 'a control kernel');
  const patchPerThreadgroup = leavesOf(control, 'inputs').some(({ attributes }) =>
    attributes.builtIn?.includes('threadgroup'),
  );
  return { ...tessellator, buffers, patchPerThreadgroup };
}
