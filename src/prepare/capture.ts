// A draw's `capture`: the stages are changed, after any compiler under test, so that all they write can be read back.
import { range, WeakMemo } from '../base/collections.js';
import { Rejected, Unsupported } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { createNamer } from '../dialects/text/names.js';
import { isError, summarize } from '../interface/diagnostic.js';
import { isValue, type Leaf, leavesOf } from '../interface/leaves.js';
import type { Dialect, EntryPoint, PipelineStage } from '../interface/module.js';
import type { EntryPlan, Slot } from '../interface/plan.js';
import { checkPipeline } from '../targets/check.js';
import { HOMES } from '../targets/targets.js';
import { colorWidths } from './colors.js';
import type { LoadedStage } from './load.js';
import { keepingPlan, rewritten } from './rewritten.js';
import { CAPTURED_BUILT_INS, type CapturedBuiltIn, type DrawCapture, type Script, type ScriptDraw } from './script.js';

/** Each dialect's name for those that it has. */
export const BUILT_IN_NAMES: Readonly<Record<Dialect, Partial<Record<CapturedBuiltIn, string>>>> = {
  spirv: Object.fromEntries(CAPTURED_BUILT_INS.map((name) => [name, name])),
  wgsl: { Position: 'position', ClipDistance: 'clip_distances' },
  msl: {
    Position: 'position',
    PointSize: 'point_size',
    ClipDistance: 'clip_distance',
    Layer: 'render_target_array_index',
    ViewportIndex: 'viewport_array_index',
  },
};

function elementsOf(leaf: Leaf): Leaf[] {
  const { type: from, steps } = leaf;
  if (from.kind !== 'array' || from.element.kind !== 'vector') return [leaf];
  const type = from.element;
  return range(from.length).map((index) => ({ ...leaf, type, steps: [...steps, { from, index }] }));
}

function capturedSlots(entryPoint: EntryPoint, { builtIns = {} }: DrawCapture, taken: readonly Slot[]): Slot[] {
  const unique = createNamer(new Set(taken.map(({ name }) => name)));
  return CAPTURED_BUILT_INS.flatMap((builtIn) => {
    const first = builtIns[builtIn];
    if (first === undefined) return [];
    const name = BUILT_IN_NAMES[entryPoint.dialect][builtIn];
    if (!name) throw new Unsupported(`${entryPoint.dialect.toUpperCase()} has no ${builtIn} to capture`);
    const whole = leavesOf(entryPoint, 'outputs').find(({ attributes }) => attributes.builtIn === name);
    if (!whole) throw new Rejected(`${entryPoint.file}: \`${entryPoint.name}\` has no ${builtIn} output`);
    return elementsOf(whole).map((leaf, index): Slot => {
      const location = first + index;
      const rival = taken.find(({ attributes }) => attributes.location === location);
      if (rival) {
        throw new Rejected(
          `${entryPoint.file}: \`${rival.parts[0].leaf.path}\` is at location ${location}, which should be free`,
        );
      }
      const user = traitsOf(entryPoint).linksBy === 'name' ? `locn${location}` : undefined;
      return {
        name: unique(`captured${builtIn}`),
        scalar: builtIn === 'Layer' || builtIn === 'ViewportIndex' ? 'i32' : 'f32',
        width: builtIn === 'Position' ? 4 : 1,
        attributes: { location, user, interpolation: 'flat' },
        parts: [{ leaf, offset: 0 }],
      };
    });
  });
}

/** WGSL's `either` lets the device choose the vertex of a flat value, and links to no stage in another language. */
const isEither = ({ attributes }: Slot): boolean => attributes.sampling === 'either';
const fromFirst = (slot: Slot): Slot =>
  isEither(slot) ? { ...slot, attributes: { ...slot.attributes, sampling: undefined } } : slot;

function vertexPlan(stage: LoadedStage, capture: DrawCapture): EntryPlan {
  const { entryPoint, shader } = stage;
  const plan = keepingPlan(stage, HOMES[entryPoint.dialect]);
  const { io, pointSize } = traitsOf(entryPoint);
  const action = io === 'parameters' ? 'flatten' : 'keep';
  const values = plan.outputs.slots.filter(({ parts }) => isValue(parts[0].leaf)).map(fromFirst);
  return {
    ...plan,
    inputs: { ...plan.inputs, action },
    outputs: { action, slots: [...values, ...capturedSlots(entryPoint, capture, values)] },
    // What is captured is the position as the source has it.
    flipY: shader.origin?.translation.flipsY ?? false,
    addsPointSize: io === 'parameters' && pointSize !== undefined,
    positionAttribute: capture.positionAttribute,
  };
}

/** Undefined where nothing is to change. */
function fragmentPlan(stage: LoadedStage, { targets }: ScriptDraw, script: Script): EntryPlan | undefined {
  const plan = keepingPlan(stage, HOMES[stage.entryPoint.dialect], { colorWidths: colorWidths(targets, script) });
  const widens = plan.outputs.slots.some(({ width, parts: [{ leaf }] }) => isValue(leaf) && width > leaf.type.width);
  const chooses = plan.inputs.slots.some(isEither);
  if (!widens && !chooses) return undefined;
  return {
    ...plan,
    inputs: chooses ? { action: 'flatten', slots: plan.inputs.slots.map(fromFirst) } : plan.inputs,
    outputs: widens ? { ...plan.outputs, action: 'flatten' } : plan.outputs,
  };
}

async function captured(stage: LoadedStage, draw: ScriptDraw, script: Script): Promise<LoadedStage> {
  const { entryPoint } = stage;
  const { capture = {} } = draw;
  const isVertex = entryPoint.stage === 'vertex' && capture.positionAttribute !== undefined;
  // SPIR-V may write less than a target holds.
  if (!isVertex && (entryPoint.stage !== 'fragment' || traitsOf(entryPoint).io === 'variables')) return stage;
  // The new entry point would hide what is wrong with the old one.
  const errors = checkPipeline([stage], HOMES[entryPoint.dialect].name).filter(isError);
  if (errors.length > 0 && isVertex) throw new Rejected(errors.map(summarize).join('\n'));
  if (errors.length > 0) return stage;
  const plan = isVertex ? vertexPlan(stage, capture) : fragmentPlan(stage, draw, script);
  return plan ? rewritten(stage, plan) : stage;
}

/** Draws that share a stage share its rewrite too, and so their module in the job. */
const rewrites = new WeakMemo<Promise<PipelineStage>>();

export function withCapture(stages: readonly LoadedStage[], draw: ScriptDraw, script: Script): Promise<LoadedStage[]> {
  const key = JSON.stringify([draw.capture, ...colorWidths(draw.targets, script)]);
  return Promise.all(
    stages.map(async (stage) => {
      const { module, entryPoint } = await rewrites.get(stage.entryPoint, key, () => captured(stage, draw, script));
      return { ...stage, module, entryPoint };
    }),
  );
}
