// What of a job Metal lacks, found before any of it runs.
import type { AddressMode, Draw, Job, Program } from '../../src/job/job.js';
import { type DeviceReport, Unsupported } from '../../src/job/runner.js';
import type { Topology } from '../../src/job/state.js';
import type { Constant } from './constants.js';
import { isVirtual } from './device.js';

export const PRIMITIVE_TYPES: Readonly<Partial<Record<Topology, Constant<'MTLPrimitiveType'>>>> = {
  'point-list': 'Point',
  'line-list': 'Line',
  'line-strip': 'LineStrip',
  'triangle-list': 'Triangle',
  'triangle-strip': 'TriangleStrip',
};

/** The Vulkan features and extensions whose abilities every Metal device has. */
const MET_REQUIREMENTS: ReadonlySet<string> = new Set([
  'depthBiasClamp',
  'dualSrcBlend',
  'fillModeNonSolid',
  'fragmentStoresAndAtomics',
  'fullDrawIndexUint32',
  'independentBlend',
  'indexTypeUint8',
  'largePoints',
  'sampleRateShading',
  'shaderClipDistance',
  'shaderDrawParameters',
  'shaderFloat16',
  'shaderImageGatherExtended',
  'shaderInt8',
  'shaderInt16',
  'shaderSampledImageArrayDynamicIndexing',
  'shaderStorageBufferArrayDynamicIndexing',
  'shaderStorageImageArrayDynamicIndexing',
  'shaderStorageImageExtendedFormats',
  'shaderUniformBufferArrayDynamicIndexing',
  'storageBuffer8BitAccess',
  'storageBuffer16BitAccess',
  'storageInputOutput16',
  'storagePushConstant8',
  'storagePushConstant16',
  'uniformAndStorageBuffer8BitAccess',
  'uniformAndStorageBuffer16BitAccess',
  'vertexPipelineStoresAndAtomics',
  'VK_EXT_index_type_uint8',
  'VK_KHR_8bit_storage',
  'VK_KHR_16bit_storage',
  'VK_KHR_get_physical_device_properties2',
  'VK_KHR_shader_draw_parameters',
  'VK_KHR_shader_float16_int8',
  'VK_KHR_storage_buffer_storage_class',
]);

/** What only some Metal devices can do. */
interface Ability {
  readonly title: string;
  /** The Vulkan features and extensions that ask for it. */
  readonly requirements: readonly string[];
  /** A device of any of these families has it. Metal has no query for the ability itself. */
  readonly families: readonly Constant<'MTLGPUFamily'>[];
  /** The paravirtual GPU of a virtual machine is reported to lack it, whichever families it names. */
  readonly notVirtual?: boolean;
  /** Whether a job uses it without asking. */
  usedBy?(job: Job): boolean;
}

const addresses =
  (mode: AddressMode) =>
  ({ samplers }: Job): boolean =>
    samplers.some(({ addressModes }) => addressModes.includes(mode));

const ABILITIES: readonly Ability[] = [
  {
    title: 'the address mode mirror-clamp-to-edge',
    requirements: ['samplerMirrorClampToEdge', 'VK_KHR_sampler_mirror_clamp_to_edge'],
    families: ['Apple7', 'Mac2'],
    notVirtual: true,
    usedBy: addresses('mirror-clamp-to-edge'),
  },
  {
    title: 'border colours',
    requirements: [],
    families: ['Apple7', 'Mac2'],
    notVirtual: true,
    usedBy: addresses('clamp-to-border'),
  },
  {
    title: 'depth clamping',
    requirements: ['depthClamp'],
    families: ['Apple4', 'Mac2'],
    notVirtual: true,
    usedBy: ({ commands }) => commands.some((command) => command.kind === 'draw' && command.primitive.unclippedDepth),
  },
  {
    title: 'tessellation by kernels',
    requirements: ['tessellationShader'],
    // These can end a grid in a smaller threadgroup.
    families: ['Apple4', 'Mac2'],
    usedBy: ({ commands }) => commands.some((command) => command.kind === 'draw' && command.tessellation),
  },
  {
    title: 'mesh functions',
    requirements: ['meshShader', 'taskShader', 'VK_EXT_mesh_shader'],
    families: ['Apple7', 'Mac2'],
    notVirtual: true,
    usedBy: ({ commands }) => commands.some((command) => command.kind === 'draw' && command.groups),
  },
  { title: 'arrays of cube maps', requirements: ['imageCubeArray'], families: ['Apple4', 'Mac2'] },
  { title: '64-bit integers', requirements: ['shaderInt64'], families: ['Apple4', 'Mac2'] },
];

function checkAbilities(job: Job, { device, features }: DeviceReport): void {
  for (const { title, requirements, families, notVirtual, usedBy } of ABILITIES) {
    const has = families.some((family) => features.includes(family)) && !(notVirtual && isVirtual(device.name));
    if (!has && (requirements.some((name) => job.requirements.includes(name)) || usedBy?.(job))) {
      throw new Unsupported(`${device.name} lacks ${title}`);
    }
  }
}

function checkStages({ stages }: Program): void {
  for (const { stage, subgroup } of stages) {
    if (stage === 'geometry') throw new Unsupported('Metal has no geometry stage');
    if (Object.values(subgroup ?? {}).some(Boolean)) throw new Unsupported('Metal has no subgroup size control');
  }
}

function checkDraw({ primitive: { topology, polygonMode, provokingVertex }, depthStencil, tessellation }: Draw): void {
  if (!tessellation && !PRIMITIVE_TYPES[topology]) throw new Unsupported(`Metal has no ${topology} topology`);
  if (polygonMode === 'point') throw new Unsupported('Metal cannot draw polygons as points');
  if (provokingVertex === 'last') throw new Unsupported('Metal has no way to take flat values from the last vertex');
  if (depthStencil?.depthBounds) throw new Unsupported('Metal has no depth bounds test');
}

export function checkSupport(job: Job, report: DeviceReport): void {
  const { requirements, commands } = job;
  const optional = ABILITIES.flatMap((ability) => ability.requirements);
  const lacking = requirements.filter((name) => !MET_REQUIREMENTS.has(name) && !optional.includes(name));
  if (lacking.length > 0) throw new Unsupported(`Metal has no counterpart of ${lacking.join(', ')}`);
  checkAbilities(job, report);
  for (const command of commands) {
    if (command.kind === 'draw' || command.kind === 'dispatch') checkStages(command);
    if (command.kind === 'draw') checkDraw(command);
  }
}
