// The planner: interfaces and a target in, a plan for each entry point out. One algorithm serves every dialect.
//
//   out: @location(0) cells: array<Cell, 2>        out: @location(0) cells_0_code: vec4i ... @location(3)
//   in:  the same, with a narrower `code`     =>   in:  the same four, `code` widened, both sides flat

import { required } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { CODES } from '../interface/codes.js';
import { type Fault, isError } from '../interface/diagnostic.js';
import type { EntryPoint, PipelineStage, TargetName } from '../interface/module.js';
import type { EntryPlan, SidePlan } from '../interface/plan.js';
import { otherEntryPoints, sideFaults } from '../targets/check.js';
import { matchingFaults } from '../targets/matching.js';
import { boundariesOf } from '../targets/order.js';
import { type Pairs, pairLeaves } from '../targets/pairing.js';
import type { PipelineState } from '../targets/pipeline-state.js';
import { type RecordLink, recordLinksOf } from '../targets/records.js';
import { type Side, sideOf, sidesOf } from '../targets/side.js';
import { colorWidthsOf } from '../targets/state/colors.js';
import { lacksPointSize } from '../targets/state/primitives.js';
import { STATE_RULES } from '../targets/state/rules.js';
import type { Target } from '../targets/target.js';
import { HOMES, TARGETS } from '../targets/targets.js';
import { placeWires } from './locations.js';
import { linkWires } from './naming.js';
import { planRecord } from './records.js';
import { canDecorate, hasComposites, isChanged, lacksUserName, type Routing, slotsOf } from './slots.js';
import { both, type Channel, type Wire, wiresOf } from './wires.js';

export interface LegalizeOptions {
  /** Flatten composites even where the target allows them. */
  readonly flatten?: boolean;
  /** Assign the locations between stages afresh. */
  readonly relocate?: boolean;
}

export interface PlanOptions extends LegalizeOptions, Pick<Routing, 'colorWidths'> {
  /** Negate the Y of the position that the vertex stage writes. */
  readonly flipY?: boolean;
  /** Records that the stages read and that a kernel outside the pipeline writes. */
  readonly recordLinks?: readonly RecordLink[];
  /** With it, short colour outputs are widened and a point size is added, where the target needs them. */
  readonly state?: PipelineState;
}

const callsForRepair = (fault: Fault): boolean => isError(fault) || CODES[fault.code].flattens === true;

const hasVariables = ({ entryPoint }: Side): boolean => traitsOf(entryPoint).io === 'variables';

function pairsOf(wires: readonly Wire[]): Pairs {
  return new Map(
    wires.flatMap(({ inputs, outputs }) => (inputs && outputs ? [[inputs.leaf, outputs.leaf] as const] : [])),
  );
}

function shapesDiffer({ outputs: writer, inputs: reader }: Channel, wires: readonly Wire[], target: Target): boolean {
  if (!writer || !reader || !target.keepsComposites) return false;
  return matchingFaults({ writer, reader }, target, pairsOf(wires)).some(({ code }) => code === 'shape-mismatch');
}

function relinkedBy(wires: readonly Wire[], { outputs: writer, inputs: reader }: Channel): SidePlan['relinked'] {
  const before = writer && reader && pairLeaves({ writer, reader });
  const after = pairsOf(wires);
  return reader?.values.flatMap((input) => {
    const [from, to] = [before?.get(input), after.get(input)];
    return from && to && from !== to ? [{ input, from, to }] : [];
  });
}

function planChannel(channel: Channel, target: Target, options: PlanOptions): [Side, SidePlan][] {
  const sides = both(channel);
  const afresh = options.relocate === true;
  const wires = wiresOf(channel, target, afresh);
  const mustFlatten = (side: Side): boolean =>
    hasComposites(side) && (options.flatten === true || (hasVariables(side) && !target.keepsComposites));
  let sound = sides.filter((side) => !mustFlatten(side) && !sideFaults(side, target).some(callsForRepair));

  const merges =
    !target.keepsComposites &&
    sides.every((side) => hasVariables(side) && side.values.every(({ variable }) => variable.arrayed === undefined));
  const byName =
    !afresh && sides.every(({ role, entryPoint }) => role === 'varyings' && traitsOf(entryPoint).linksBy === 'name');
  if (byName) {
    const widens = (side: Side): boolean =>
      wires.some(({ [side.direction]: end }) => end && end.width !== end.leaf.type.width);
    sound = sound.filter((side) => !widens(side) && !lacksUserName(side, wires));
  }
  const addresses = byName ? linkWires(wires, sound) : placeWires(wires, { channel, target, sound, merges, afresh });

  const plans = sides.map((side): [Side, SidePlan] => {
    const slots = slotsOf(side, wires, { addresses, merges, colorWidths: options.colorWidths });
    if (sound.includes(side) && !slots.some((slot) => isChanged(side, slot))) return [side, { action: 'keep', slots }];
    return [
      side,
      { action: hasVariables(side) && !mustFlatten(side) && canDecorate(slots) ? 'decorate' : 'flatten', slots },
    ];
  });
  // SPIR-V matches composites member by member, so where one side is flattened the other must be too.
  const spreads = plans.some(([, { action }]) => action === 'flatten') || shapesDiffer(channel, wires, target);
  return plans.map(([side, { action, slots }]) => {
    const relinked = afresh && side === channel.inputs ? relinkedBy(wires, channel) : undefined;
    return [
      side,
      { action: spreads && hasVariables(side) && hasComposites(side) ? 'flatten' : action, slots, relinked },
    ];
  });
}

function planEntryPoints(entryPoints: readonly EntryPoint[], target: Target, options: PlanOptions): EntryPlan[] {
  const boundaries = boundariesOf(entryPoints);
  const joined = new Set(boundaries.flatMap(({ writer, reader }) => [writer, reader]));
  const channels: Channel[] = [
    ...boundaries.map(({ writer, reader }) => ({ outputs: writer, inputs: reader })),
    ...entryPoints.flatMap(sidesOf).flatMap((side) => (joined.has(side) ? [] : [{ [side.direction]: side }])),
  ];
  const { state = {} } = options;
  const widens = state.targets && STATE_RULES[target.name].shortColor?.severity === 'error';
  const colorWidths = options.colorWidths ?? (widens ? colorWidthsOf(state.targets ?? []) : undefined);
  const flatten =
    options.flatten || target.layerFaults?.(entryPoints, state).some(({ repair }) => repair === 'automatic');
  const plans = new Map(
    channels.flatMap((channel) => planChannel(channel, target, { ...options, flatten, colorWidths })),
  );
  const unsized = lacksPointSize(entryPoints, state, target);
  const sized = unsized?.stage === 'vertex' ? sideOf(unsized, 'outputs') : undefined;
  if (sized && !hasVariables(sized)) plans.set(sized, { ...required(plans.get(sized), 'a plan'), action: 'flatten' });
  const links = [...recordLinksOf(entryPoints), ...(options.recordLinks ?? [])];
  return entryPoints.map((entryPoint) => ({
    entryPoint,
    inputs: required(plans.get(sideOf(entryPoint, 'inputs')), 'a plan'),
    outputs: required(plans.get(sideOf(entryPoint, 'outputs')), 'a plan'),
    records: links.filter(({ reader }) => reader.entryPoint === entryPoint).flatMap((link) => planRecord(link) ?? []),
    flipY: options.flipY === true && entryPoint.stage === 'vertex',
    addsPointSize: entryPoint === sized?.entryPoint,
  }));
}

export function changesAnything({ inputs, outputs, records, flipY, addsPointSize = false }: EntryPlan): boolean {
  return inputs.action !== 'keep' || outputs.action !== 'keep' || records.length > 0 || flipY || addsPointSize;
}

/**
 * A plan for each stage, in the order given, and then for the other entry points that would fail their module.
 * Throws a LegalizeError where a repair would need a guess.
 */
export function planPipeline(
  stages: readonly PipelineStage[],
  target: TargetName,
  options: PlanOptions = {},
): EntryPlan[] {
  const entryPoints = stages.map(({ entryPoint }) => entryPoint);
  const others = [...new Set(stages.map(({ module }) => module))]
    .flatMap((module) => otherEntryPoints(module, entryPoints))
    .flatMap((entryPoint) => planEntryPoints([entryPoint], HOMES[entryPoint.dialect], {}));
  return [...planEntryPoints(entryPoints, TARGETS[target], options), ...others.filter(changesAnything)];
}
