// What MoltenVK does not offer, by the features, limits and extensions of its physical device.
import type { Fault } from '../../interface/diagnostic.js';
import { isUnused } from '../../interface/leaves.js';
import type { EntryPoint } from '../../interface/module.js';
import { leafFaults } from '../declarations.js';
import { atEntryPoint, type Finding, sidesOf } from '../side.js';
import { MOLTENVK } from './version.js';

/** Core capabilities, and the Vulkan feature that each needs. */
const LACKED_CAPABILITIES = new Map([
  ['Float64', 'shaderFloat64'],
  ['Int64Atomics', 'shaderBufferInt64Atomics'],
  ['CullDistance', 'shaderCullDistance'],
  ['SparseResidency', 'shaderResourceResidency'],
  ['StorageImageMultisample', 'shaderStorageImageMultisample'],
  ['ImageMSArray', 'shaderStorageImageMultisample'],
  ['TransformFeedback', 'transformFeedback'],
  ['GeometryStreams', 'geometryStreams'],
  ['Geometry', 'geometryShader'],
]);

/** Of the capabilities that extensions add, it has these. */
const OFFERED_CAPABILITIES = new Set([
  'AtomicFloat32AddEXT',
  'ExpectAssumeKHR',
  'FMAKHR',
  'FragmentBarycentricKHR',
  'FragmentShaderPixelInterlockEXT',
  'FragmentShaderSampleInterlockEXT',
  'GroupNonUniformRotateKHR',
  'ImageReadWriteLodAMD',
  'QuadControlKHR',
  'ShaderViewportIndexLayerEXT',
  'StencilExportEXT',
  'SubgroupBallotKHR',
  'SubgroupVoteKHR',
]);

const LACKED_MODES = new Map([
  ['Isolines', 'tessellationIsolines'],
  ['PointMode', 'tessellationPointMode'],
]);

export const DESCRIPTOR_SETS = 8;
const PUSH_CONSTANT_BYTES = 4096;
const CLIP_DISTANCES = 8;

/** glslang declares Geometry for a fragment stage's PrimitiveId or Layer, both of which Metal has. */
function isConvertedAnyway(entryPoint: EntryPoint, capability: string): boolean {
  if (capability !== 'CullDistance') return capability === 'Geometry';
  return sidesOf(entryPoint).every(({ leaves }) =>
    leaves.every((leaf) => leaf.attributes.builtIn !== capability || isUnused(leaf)),
  );
}

function capabilityFinding(entryPoint: EntryPoint, capability: string): Finding[] {
  const feature = LACKED_CAPABILITIES.get(capability);
  const isExtension = /(KHR|EXT|NV|AMD|ARM|QCOM|VALVE)$/.test(capability);
  if (!feature && (!isExtension || OFFERED_CAPABILITIES.has(capability))) return [];
  const lack = `${MOLTENVK} lacks ${feature ? `the feature ${feature}` : 'its extension'}`;
  const message = `\`${entryPoint.name}\` has the capability ${capability}, and ${lack}`;
  const rule = 'each capability needs its feature or extension (VUID-VkShaderModuleCreateInfo-pCode-08740)';
  const harmless = isConvertedAnyway(entryPoint, capability) && {
    severity: 'warning' as const,
    cause: 'it converts this shader all the same, but the validation layers refuse it',
  };
  return [{ code: 'unsupported-feature', message, rule, ...harmless }];
}

function modeFinding({ name }: EntryPoint, mode: string): Finding[] {
  const feature = LACKED_MODES.get(mode);
  if (!feature) return [];
  const message = `\`${name}\` has the execution mode ${mode}, and ${MOLTENVK} lacks the feature ${feature}`;
  return [{ code: 'unsupported-feature', message, rule: 'Metal tessellates only into triangles' }];
}

const pastLimit = (message: string, limit: string, value: number): Finding => ({
  code: 'limit-exceeded',
  message,
  rule: `on ${MOLTENVK}, ${limit} is ${value}`,
  remedy: 'stay within the limit',
});

function resourceFindings({ name, resources, pushConstantSize }: EntryPoint): Finding[] {
  const findings = resources
    .filter(({ set }) => set >= DESCRIPTOR_SETS)
    .map(({ name, set }) => pastLimit(`\`${name}\` is in set ${set}`, 'maxBoundDescriptorSets', DESCRIPTOR_SETS));
  if (pushConstantSize <= PUSH_CONSTANT_BYTES) return findings;
  const message = `\`${name}\` has ${pushConstantSize} bytes of push constants`;
  return [...findings, pastLimit(message, 'maxPushConstantsSize', PUSH_CONSTANT_BYTES)];
}

export function featureFaults(entryPoint: EntryPoint): Fault[] {
  const { capabilities = [], modes = [] } = entryPoint;
  const findings = [
    ...capabilities.flatMap((capability) => capabilityFinding(entryPoint, capability)),
    ...modes.flatMap((mode) => modeFinding(entryPoint, mode)),
    ...resourceFindings(entryPoint),
  ];
  const clipping = sidesOf(entryPoint).flatMap((side) =>
    leafFaults(side, side.leaves, ({ attributes, type, path }) =>
      attributes.builtIn === 'ClipDistance' && type.kind === 'array' && type.length > CLIP_DISTANCES
        ? pastLimit(`\`${path}\` has ${type.length} elements`, 'maxClipDistances', CLIP_DISTANCES)
        : undefined,
    ),
  );
  return [...findings.map((finding) => atEntryPoint(entryPoint, finding)), ...clipping];
}
