// The topology against the stages that assemble and rasterize it.
import { traitsOf } from '../../dialects/dialects.js';
import type { Fault } from '../../interface/diagnostic.js';
import { isUnused } from '../../interface/leaves.js';
import type { EntryPoint, Stage } from '../../interface/module.js';
import type { Topology } from '../../job/state.js';
import { partAmong } from '../order.js';
import type { PipelineState } from '../pipeline-state.js';
import { atEntryPoint, atLeaf, sideOf } from '../side.js';
import type { Target } from '../target.js';
import { STATE_RULES } from './rules.js';

export function stageOf(entryPoints: readonly EntryPoint[], stage: Stage): EntryPoint | undefined {
  return entryPoints.find((entryPoint) => partAmong(entryPoint, entryPoints) === stage);
}

export function hasMode(entryPoint: EntryPoint | undefined, mode: string): boolean {
  return entryPoint?.modes?.includes(mode) === true;
}

/** The execution mode with which a geometry stage takes each topology. */
function inputModeOf(topology: Topology): string {
  if (topology === 'point-list') return 'InputPoints';
  if (topology.endsWith('adjacency')) return `Input${topology.startsWith('line') ? 'Lines' : 'Triangles'}Adjacency`;
  return topology.startsWith('line') ? 'InputLines' : 'Triangles';
}

export function topologyFaults(entryPoints: readonly EntryPoint[], topology: Topology, target: Target): Fault[] {
  const [vertex, evaluation, geometry] = (['vertex', 'tessellation-evaluation', 'geometry'] as const).map((stage) =>
    stageOf(entryPoints, stage),
  );
  if (!vertex) return [];
  const mismatch = (at: EntryPoint, needed: string, vuid: string): Fault[] => [
    atEntryPoint(at, {
      code: 'topology-mismatch',
      message: `the topology is ${topology}, ${needed}`,
      rule: `the topology suits the stage after the vertex stage (VUID-VkGraphicsPipelineCreateInfo-${vuid})`,
    }),
  ];
  if (STATE_RULES[target.name].lackedTopologies?.test(topology)) {
    return [
      atEntryPoint(vertex, { code: 'unsupported-feature', message: `${target.title} cannot draw a ${topology}` }),
    ];
  }
  if (evaluation) {
    return topology === 'patch-list' ? [] : mismatch(evaluation, 'but tessellation takes patches', 'pStages-08888');
  }
  if (topology === 'patch-list') return mismatch(vertex, 'but there is no tessellation', 'topology-08889');
  if (!geometry || hasMode(geometry, inputModeOf(topology))) return [];
  const faults = mismatch(geometry, `but the geometry stage lacks the mode ${inputModeOf(topology)}`, 'pStages-00738');
  // The validation layers do not tell a primitive with adjacency from one without.
  const primitive = /line|triangle/.exec(topology)?.[0];
  const isNear = primitive && geometry.modes?.some((mode) => new RegExp(`^(Input)?${primitive}s`, 'i').test(mode));
  return isNear ? faults.map((fault) => ({ ...fault, severity: 'warning' })) : faults;
}

/** The last stage before the rasterizer, if what it makes is points. */
function pointSourceOf(entryPoints: readonly EntryPoint[], topology: Topology | undefined): EntryPoint | undefined {
  const last = stageOf(entryPoints, 'geometry') ?? stageOf(entryPoints, 'mesh');
  if (last) return hasMode(last, 'OutputPoints') ? last : undefined;
  const evaluation = stageOf(entryPoints, 'tessellation-evaluation');
  if (evaluation) return entryPoints.some((each) => hasMode(each, 'PointMode')) ? evaluation : undefined;
  return topology === 'point-list' ? entryPoints.find(({ stage }) => stage === 'vertex') : undefined;
}

/** The stage that must write a point size, and does not. */
export function lacksPointSize(
  entryPoints: readonly EntryPoint[],
  { topology, rasterizerDiscard }: PipelineState,
  target: Target,
): EntryPoint | undefined {
  // With no state and no fragment stage, the points may only be captured.
  const rasterizes = rasterizerDiscard === undefined ? stageOf(entryPoints, 'fragment') : !rasterizerDiscard;
  const source = rasterizes && STATE_RULES[target.name].missingPointSize && pointSourceOf(entryPoints, topology);
  const builtIn = source && traitsOf(source).pointSize;
  if (!builtIn || source.outputs.length === 0) return undefined;
  const { leaves } = sideOf(source, 'outputs');
  return leaves.some((leaf) => leaf.attributes.builtIn === builtIn && !isUnused(leaf)) ? undefined : source;
}

/** Each four clip distances take a variable too. */
function pointLimitFaults(vertex: EntryPoint, variables: number): Fault[] {
  const outputs = sideOf(vertex, 'outputs');
  const clip = outputs.leaves.find((leaf) => /^clip_?distance/i.test(leaf.attributes.builtIn ?? '') && !isUnused(leaf));
  const limit = variables - (clip?.type.kind === 'array' ? Math.ceil(clip.type.length / 4) : 0);
  const past = [...new Map(outputs.values.map((leaf) => [leaf.attributes.location ?? leaf, leaf])).values()][limit];
  if (!past) return [];
  return [
    atLeaf(outputs, past, {
      code: 'limit-exceeded',
      message: `\`${past.path}\` is past the ${limit} outputs that this stage may have when it draws points`,
      rule: 'a point-list takes one of maxInterStageShaderVariables (WebGPU, "validating inter-stage interfaces")',
      remedy: 'use fewer outputs',
    }),
  ];
}

export function pointFaults(entryPoints: readonly EntryPoint[], state: PipelineState, target: Target): Fault[] {
  const { missingPointSize, pointVariables } = STATE_RULES[target.name];
  const source = lacksPointSize(entryPoints, state, target);
  if (source) {
    const message = `\`${source.name}\` makes points, and writes no point size`;
    const byHand = source.stage !== 'vertex' && { remedy: 'write the point size' };
    return [atEntryPoint(source, { code: 'missing-point-size', message, ...missingPointSize, ...byHand })];
  }
  const vertex = stageOf(entryPoints, 'vertex');
  return vertex && pointVariables && state.topology === 'point-list' ? pointLimitFaults(vertex, pointVariables) : [];
}
