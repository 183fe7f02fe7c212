// Whether a pipeline's shaders suit as much of its state as is known.
import type { Fault } from '../../interface/diagnostic.js';
import type { ConstantValue, EntryPoint } from '../../interface/module.js';
import type { PipelineState } from '../pipeline-state.js';
import { atEntryPoint, sideOf } from '../side.js';
import type { Target } from '../target.js';
import { attributeFaults } from './attributes.js';
import { colorFaults, depthStencilFaults } from './colors.js';
import { pointFaults, stageOf, topologyFaults } from './primitives.js';
import { STATE_RULES } from './rules.js';

function constantFaults(entryPoint: EntryPoint, given: readonly ConstantValue[]): Fault[] {
  const { requiredConstants = [], name: entry } = entryPoint;
  return requiredConstants
    .filter((name) => !given.some((constant) => constant.name === name))
    .map((name) =>
      atEntryPoint(entryPoint, {
        code: 'missing-constant',
        message: `\`${entry}\` uses the constant \`${name}\`, which has no default and is not set`,
        rule: 'the pipeline sets each constant that is used and has no default (WebGPU, "validating GPUProgrammableStage"; MSL 5.8.1)',
      }),
    );
}

export function stateFaults(entryPoints: readonly EntryPoint[], state: PipelineState, target: Target): Fault[] {
  const { topology, attributes, targets, depthStencil, rasterizerDiscard, constants } = state;
  const rules = STATE_RULES[target.name];
  const vertex = stageOf(entryPoints, 'vertex');
  const fragment = rasterizerDiscard ? undefined : stageOf(entryPoints, 'fragment');
  const outputs = fragment && sideOf(fragment, 'outputs');
  return [
    ...(vertex && attributes ? attributeFaults(sideOf(vertex, 'inputs'), attributes, target) : []),
    ...(topology ? topologyFaults(entryPoints, topology, target) : []),
    ...pointFaults(entryPoints, state, target),
    ...(outputs && targets ? colorFaults(outputs, targets, rules) : []),
    ...(outputs && depthStencil !== undefined ? depthStencilFaults(outputs, depthStencil, rules) : []),
    ...(constants ? entryPoints.flatMap((each) => constantFaults(each, constants[each.stage] ?? [])) : []),
  ];
}
