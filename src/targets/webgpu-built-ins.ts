// WGSL, "Built-in Inputs and Outputs", and what WebGPU counts of them.
import { range } from '../base/collections.js';
import type { Stage } from '../interface/module.js';
import { type BuiltIn, tableOf } from './built-ins.js';

export interface WebGpuBuiltIn extends BuiltIn {
  /** SPIR-V's names for it. */
  readonly spirv: readonly string[];
  /** As a fragment input, it counts against maxInterStageShaderVariables. */
  readonly counts?: true;
}

const input = (type: string, inputs: readonly Stage[], ...spirv: string[]): WebGpuBuiltIn => ({
  types: [type],
  inputs,
  spirv,
});

const counted = (type: string, spirv: string, ...others: Stage[]): WebGpuBuiltIn => ({
  ...input(type, ['fragment', ...others], spirv),
  counts: true,
});

export const WEBGPU_BUILT_INS = tableOf<WebGpuBuiltIn>([
  ['vertex_index', input('u32', ['vertex'], 'VertexIndex')],
  ['instance_index', input('u32', ['vertex'], 'InstanceIndex')],
  ['position', { ...input('vec4<f32>', ['fragment'], 'Position', 'FragCoord'), outputs: ['vertex'] }],
  [
    'clip_distances',
    { types: range(8).map((last) => `array<f32, ${last + 1}>`), outputs: ['vertex'], spirv: ['ClipDistance'] },
  ],
  ['front_facing', counted('bool', 'FrontFacing')],
  ['sample_index', counted('u32', 'SampleId')],
  ['sample_mask', { ...counted('u32', 'SampleMask'), outputs: ['fragment'] }],
  ['primitive_index', counted('u32', 'PrimitiveId')],
  ['frag_depth', { types: ['f32'], outputs: ['fragment'], spirv: ['FragDepth'] }],
  ['local_invocation_id', input('vec3<u32>', ['compute'], 'LocalInvocationId')],
  ['global_invocation_id', input('vec3<u32>', ['compute'], 'GlobalInvocationId')],
  ['workgroup_id', input('vec3<u32>', ['compute'], 'WorkgroupId')],
  ['num_workgroups', input('vec3<u32>', ['compute'], 'NumWorkgroups')],
  ['local_invocation_index', input('u32', ['compute'], 'LocalInvocationIndex')],
  ['global_invocation_index workgroup_index', input('u32', ['compute'])],
  ['subgroup_id', input('u32', ['compute'], 'SubgroupId')],
  ['num_subgroups', input('u32', ['compute'], 'NumSubgroups')],
  ['subgroup_invocation_id', counted('u32', 'SubgroupLocalInvocationId', 'compute')],
  ['subgroup_size', counted('u32', 'SubgroupSize', 'compute')],
]);

const BY_EITHER_NAME = new Map(
  [...WEBGPU_BUILT_INS].flatMap(([name, row]) => [name, ...row.spirv].map((each) => [each, row] as const)),
);

/** By WGSL's name or by SPIR-V's. */
export function webGpuCounterpart(name: string | undefined): WebGpuBuiltIn | undefined {
  return BY_EITHER_NAME.get(name ?? '');
}
