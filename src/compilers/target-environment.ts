import { UserError } from '../base/errors.js';
import type { Stage } from '../interface/module.js';

/** Minor versions: Vulkan 1.`vulkan` and SPIR-V 1.`spirv`. */
export interface TargetVersions {
  readonly vulkan: number;
  readonly spirv: number;
}

const ENVIRONMENTS = new Map<string, TargetVersions>([
  ['vulkan1.0', { vulkan: 0, spirv: 0 }],
  ['vulkan1.1', { vulkan: 1, spirv: 3 }],
  ['vulkan1.1spv1.4', { vulkan: 1, spirv: 4 }],
  ['vulkan1.2', { vulkan: 2, spirv: 5 }],
  ['vulkan1.3', { vulkan: 3, spirv: 6 }],
  ['vulkan1.4', { vulkan: 4, spirv: 6 }],
  ...[0, 1, 1, 1, 2, 2, 3].map((vulkan, spirv): [string, TargetVersions] => [`spv1.${spirv}`, { vulkan, spirv }]),
]);

export function versionsOf(environment: string): TargetVersions {
  const versions = ENVIRONMENTS.get(environment);
  if (versions) return versions;
  const known = [...ENVIRONMENTS.keys()].join(', ');
  throw new UserError(`unknown target environment "${environment}"; the known ones are ${known}`);
}

/** What glslang refuses for SPIR-V 1.3, from the latest version down. */
const LATER_EXTENSIONS: readonly (readonly [use: RegExp, environment: string])[] = [
  [/#\s*extension\s+GL_NV_cooperative_matrix(2|_decode_vector)\b/, 'vulkan1.3'],
  [
    /#\s*extension\s+GL_(EXT_(mesh_shader|ray_tracing|shared_memory_block|control_flow_attributes2)|NV_ray_tracing_motion_blur)\b/,
    'vulkan1.1spv1.4',
  ],
];

/** The oldest will do, and naga cannot read the `discard` of Vulkan 1.3. SPV_EXT_mesh_shader needs SPIR-V 1.4. */
export function environmentOfSource(stage: Stage, texts: readonly string[]): string {
  const [, needed] = LATER_EXTENSIONS.find(([use]) => texts.some((text) => use.test(text))) ?? [];
  return needed ?? (stage === 'task' || stage === 'mesh' ? 'vulkan1.1spv1.4' : 'vulkan1.1');
}

/** What needs a later SPIR-V than 1.3 unless the module declares the extension, by the version that took it in. */
const PROMOTED: readonly (readonly [minor: number, use: RegExp, extension?: string])[] = [
  [6, /\bOpTerminateInvocation\b/, 'SPV_KHR_terminate_invocation'],
  [6, /\bOpCapability\s+DemoteToHelperInvocation/, 'SPV_EXT_demote_to_helper_invocation'],
  [6, /\bLocalSizeId\b/],
  [5, /\bOpCapability\s+(ShaderLayer|ShaderViewportIndex)\b/],
  [5, /\bOpCapability\s+VulkanMemoryModel/, 'SPV_KHR_vulkan_memory_model'],
  [5, /\bOpCapability\s+(ShaderNonUniform|RuntimeDescriptorArray)/, 'SPV_EXT_descriptor_indexing'],
  [5, /\bOpCapability\s+StorageBuffer8BitAccess/, 'SPV_KHR_8bit_storage'],
  [5, /\bOpCapability\s+PhysicalStorageBufferAddresses/, '_physical_storage_buffer'],
  [4, /\b(MeshShadingEXT|OpCopyLogical|OpPtrEqual|OpPtrNotEqual|OpPtrDiff)\b/],
];

/** Assembly has no version of its own: take the comment that `spirv-dis` writes, or else the oldest that fits. */
export function environmentOfAssembly(text: string): string {
  const stated = /^[ \t]*;[ \t]*Version:[ \t]*(1\.[0-6])\b/m.exec(text)?.[1];
  if (stated) return `spv${stated}`;
  const code = text.replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|;.*/g, '$1');
  const needed = PROMOTED.find(([, use, extension]) => use.test(code) && !(extension && code.includes(extension)));
  if (needed) return `spv1.${needed[0]}`;
  // Only from 1.4 may an entry point list variables other than its inputs and outputs.
  const lists = Array.from(
    code.matchAll(/\bOpEntryPoint\s+\w+\s+%\w+\s+"[^"]*"((?:\s*%\w+\b(?!\s*=))*)/g),
    ([, ids]) => ids,
  );
  const listed = new Set(lists.join(' ').split(/\s+/));
  const others = code.matchAll(/(%\w+)\s*=\s*OpVariable\s+%\w+\s+(?!Input|Output)\w/g);
  return Array.from(others).some(([, id = '']) => listed.has(id)) ? 'spv1.4' : 'spv1.3';
}
