// What a pipeline's interfaces need of a Vulkan device, where some devices have less than the checker allows.
import { componentCount, isUnused, type ValueLeaf } from '../interface/leaves.js';
import type { Direction, EntryPoint, Stage } from '../interface/module.js';
import type { Demand } from '../job/job.js';
import type { Topology } from '../job/state.js';
import { boundariesOf } from './order.js';
import { pairLeaves } from './pairing.js';
import { ownLocation, type Side, sideName, sideOf, sidesOf } from './side.js';

/** From "Shader Input and Output Locations". No device has fewer mesh outputs than the checker allows. */
const COMPONENT_LIMITS: Partial<Record<Stage, Partial<Record<Direction, string>>>> = {
  vertex: { outputs: 'maxVertexOutputComponents' },
  'tessellation-control': {
    inputs: 'maxTessellationControlPerVertexInputComponents',
    outputs: 'maxTessellationControlPerVertexOutputComponents',
  },
  'tessellation-evaluation': {
    inputs: 'maxTessellationEvaluationInputComponents',
    outputs: 'maxTessellationEvaluationOutputComponents',
  },
  geometry: { inputs: 'maxGeometryInputComponents', outputs: 'maxGeometryOutputComponents' },
  fragment: { inputs: 'maxFragmentInputComponents' },
};

const endOf = (leaf: ValueLeaf): number =>
  4 * (ownLocation(leaf) ?? 0) + (leaf.attributes.component ?? 0) + componentCount(leaf.type);

/** Of the leaves, the one that ends last. */
function limitDemands(side: Side, leaves: readonly ValueLeaf[], limit: string | undefined, unit = 1): Demand[] {
  const [first] = leaves;
  if (!first || !limit) return [];
  const last = leaves.reduce((found, leaf) => (endOf(leaf) > endOf(found) ? leaf : found), first);
  const place = `the ${sideName(side)} \`${last.path}\` at location ${ownLocation(last)}`;
  const user = `the count of ${unit === 1 ? 'components' : 'locations'} up to ${place}`;
  return [{ limit, value: Math.ceil(endOf(last) / unit), user }];
}

function sideDemands(side: Side): Demand[] {
  const { entryPoint, direction, values } = side;
  if (entryPoint.stage === 'fragment' && direction === 'outputs')
    return limitDemands(side, values, 'maxFragmentOutputAttachments', 4);
  const isPatchOutput = ({ attributes }: ValueLeaf): boolean => attributes.rate === 'patch' && direction === 'outputs';
  const others = values.filter((leaf) => !isPatchOutput(leaf));
  return [
    ...limitDemands(side, others, COMPONENT_LIMITS[entryPoint.stage]?.[direction]),
    ...limitDemands(side, values.filter(isPatchOutput), 'maxTessellationControlPerPatchOutputComponents'),
  ];
}

/** VUID-RuntimeSpirv-maintenance4-06817 */
function narrowerInputs(entryPoints: readonly EntryPoint[]): Demand[] {
  return boundariesOf(entryPoints).flatMap((boundary) => {
    const narrower = [...pairLeaves(boundary)].find(
      ([{ type: read }, { type: written }]) =>
        read.scalar === written.scalar && read.width > 1 && read.width < written.width,
    );
    const user = `a ${sideName(boundary.reader)} that is narrower than its output`;
    return narrower ? { feature: 'maintenance4', user } : [];
  });
}

/** VUID-VkGraphicsPipelineCreateInfo-topology-08773. A translation is given a point size. */
function unsizedPoints(entryPoints: readonly EntryPoint[], topology: Topology): Demand[] {
  const [only, another] = entryPoints.filter(({ stage }) => stage !== 'fragment');
  if (topology !== 'point-list' || another || only?.stage !== 'vertex' || only.dialect !== 'spirv') return [];
  const sized = sideOf(only, 'outputs').leaves.some(
    (leaf) => leaf.attributes.builtIn === 'PointSize' && !isUnused(leaf),
  );
  return sized ? [] : [{ feature: 'maintenance5', user: `a point with no PointSize in ${only.file}` }];
}

export function vulkanDemands(entryPoints: readonly EntryPoint[], topology: Topology): Demand[] {
  return [
    ...entryPoints.flatMap(sidesOf).flatMap(sideDemands),
    ...narrowerInputs(entryPoints),
    ...unsizedPoints(entryPoints, topology),
  ];
}
