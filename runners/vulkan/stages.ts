// One programmable stage of a pipeline: its specialization, its subgroup size and its workgroup's limits.
import type { ConstantValue, ProgrammableStage } from '../../src/job/job.js';
import { halfBits, Unsupported } from '../../src/job/runner.js';
import type { Adapter } from './adapter.js';
import { VK } from './api.generated.js';
import { STAGE_BITS } from './enums.js';
import { type Fields, type Handle, NULL, pack, packBytes } from './structs.js';

function constantBytes({ name, scalar, value }: ConstantValue): Uint8Array {
  if (scalar === 'f32') return new Uint8Array(Float32Array.of(value).buffer);
  if (scalar === 'f64') return new Uint8Array(Float64Array.of(value).buffer);
  if (scalar === 'f16') return new Uint8Array(Uint16Array.of(halfBits(value)).buffer);
  if (scalar === 'bf16') throw new Unsupported(`the bfloat16 specialization constant ${name}`);
  return new Uint8Array(BigInt64Array.of(BigInt(value)).buffer, 0, scalar === 'bool' ? 4 : Number(scalar.slice(1)) / 8);
}

function specialization(constants: readonly ConstantValue[]): Fields<'VkSpecializationInfo'> | undefined {
  if (constants.length === 0) return undefined;
  const data = new Uint8Array(8 * constants.length);
  const pMapEntries = constants.map((constant, index) => {
    if (constant.id === undefined) throw new Unsupported(`the constant ${constant.name} has no SpecId`);
    const bytes = constantBytes(constant);
    data.set(bytes, 8 * index);
    return { constantID: constant.id, offset: 8 * index, size: bytes.length };
  });
  return { pMapEntries, dataSize: data.length, pData: packBytes(data) };
}

function subgroupSize(adapter: Adapter, { stage, subgroup }: ProgrammableStage): Handle {
  if (subgroup?.size === undefined) return NULL;
  const {
    minSubgroupSize: min,
    maxSubgroupSize: max,
    requiredSubgroupSizeStages,
  } = adapter.properties('VkPhysicalDeviceSubgroupSizeControlProperties');
  const size = typeof subgroup.size === 'number' ? subgroup.size : { min, max }[subgroup.size];
  if (!(requiredSubgroupSizeStages & STAGE_BITS[stage]))
    throw new Unsupported(`the device cannot fix the subgroup size of a ${stage} stage`);
  if (size < min || size > max)
    throw new Unsupported(`the device's subgroups have ${min} to ${max} invocations, not ${size}`);
  return pack('VkPipelineShaderStageRequiredSubgroupSizeCreateInfo', { requiredSubgroupSize: size });
}

export function stageInfo(
  adapter: Adapter,
  stage: ProgrammableStage,
  module: Handle,
): Fields<'VkPipelineShaderStageCreateInfo'> {
  const { varying, full } = stage.subgroup ?? {};
  return {
    pNext: subgroupSize(adapter, stage),
    flags:
      (varying ? VK.PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT : 0) |
      (full ? VK.PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0),
    stage: STAGE_BITS[stage.stage],
    module,
    pName: stage.entryPoint,
    pSpecializationInfo: specialization(stage.constants),
  };
}
