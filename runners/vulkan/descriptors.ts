// Descriptor sets: their layout, and filling and binding them for one draw or dispatch.
import { formatOf, texelLayout } from '../../src/job/formats.js';
import type { Binding, Descriptor, Program, ResourceKind } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { usageFlags } from '../common/usage.js';
import type { Adapter } from './adapter.js';
import { VK } from './api.generated.js';
import { descriptorType, isDynamic, STAGE_BITS, VIEW_TYPES } from './enums.js';
import { formatNumber } from './images.js';
import type { JobResources } from './resources.js';
import { allocate, type Fields, type Handle, NULL, pack } from './structs.js';

export type SetLayout = readonly Fields<'VkDescriptorSetLayoutBinding'>[];

/** The limits `maxPerStageDescriptor…` and `maxDescriptorSet…`, by the ends of their names, and what each counts. */
const COUNTED = [
  ['Samplers', ['sampler', 'combined-image-sampler']],
  ['UniformBuffers', ['uniform-buffer']],
  ['StorageBuffers', ['storage-buffer']],
  ['SampledImages', ['sampled-image', 'combined-image-sampler', 'uniform-texel-buffer']],
  ['StorageImages', ['storage-image', 'storage-texel-buffer']],
] as const satisfies readonly (readonly [string, readonly ResourceKind[]])[];

/** One for each set and binding, in the order that dynamic offsets go by. */
export function mergeBindings({ bindings }: Program): Binding[] {
  const merged: Binding[] = [];
  const contents = ({ kind, dimension, descriptors }: Binding): string =>
    JSON.stringify([kind, dimension, descriptors]);
  for (const next of bindings.toSorted((a, b) => a.set - b.set || a.binding - b.binding)) {
    const last = merged.at(-1);
    if (last?.set !== next.set || last.binding !== next.binding) merged.push(next);
    else if (contents(last) === contents(next))
      merged[merged.length - 1] = { ...last, stages: [...last.stages, ...next.stages] };
    else throw new Unsupported(`Vulkan has one resource at set ${next.set}, binding ${next.binding}, for all stages`);
  }
  return merged;
}

/** `targets` is how many colour targets are drawn to, which count among a fragment stage's resources. */
function checkCounts(adapter: Adapter, bindings: readonly Binding[], targets: number): void {
  const count = (test: (binding: Binding) => boolean): number =>
    bindings.filter(test).reduce((sum, { descriptors }) => sum + descriptors.length, 0);
  const used = new Set(bindings.flatMap(({ stages }) => stages));
  for (const [name, kinds] of COUNTED) {
    const isCounted = ({ kind }: Binding): boolean => kinds.some((each) => each === kind);
    for (const stage of used) {
      const own = count((binding) => isCounted(binding) && binding.stages.includes(stage));
      adapter.checkLimit(`the ${stage} stage's ${kinds[0]} count`, own, `maxPerStageDescriptor${name}`);
    }
    adapter.checkLimit(`the ${kinds[0]} count`, count(isCounted), `maxDescriptorSet${name}`);
  }
  for (const stage of used) {
    const outputs = stage === 'fragment' ? targets : 0;
    const own = outputs + count(({ kind, stages }) => kind !== 'sampler' && stages.includes(stage));
    adapter.checkLimit(`the ${stage} stage's resource count`, own, 'maxPerStageResources');
  }
  const stored = count(({ kind, stages }) => /^storage-(buffer|image)/.test(kind) && stages.includes('fragment'));
  const what = "the fragment stage's count of targets and storage resources";
  adapter.checkLimit(what, targets + stored, 'maxFragmentCombinedOutputResources');
  const dynamic = (kind: ResourceKind): number => count((binding) => binding.kind === kind && isDynamic(binding));
  adapter.checkLimit(
    'the count of dynamic uniform buffers',
    dynamic('uniform-buffer'),
    'maxDescriptorSetUniformBuffersDynamic',
  );
  adapter.checkLimit(
    'the count of dynamic storage buffers',
    dynamic('storage-buffer'),
    'maxDescriptorSetStorageBuffersDynamic',
  );
}

export function setLayouts(adapter: Adapter, bindings: readonly Binding[], targets: number): SetLayout[] {
  checkCounts(adapter, bindings, targets);
  const length = (bindings.at(-1)?.set ?? -1) + 1;
  adapter.checkLimit('the count of descriptor sets', length, 'maxBoundDescriptorSets');
  return Array.from({ length }, (_, set) =>
    bindings
      .filter((binding) => binding.set === set)
      .map((binding) => ({
        binding: binding.binding,
        descriptorType: descriptorType(binding),
        descriptorCount: binding.descriptors.length,
        stageFlags: usageFlags(binding.stages, STAGE_BITS),
      })),
  );
}

function bufferInfo(
  resources: JobResources,
  { kind }: Binding,
  descriptor: Descriptor,
): Fields<'VkDescriptorBufferInfo'> {
  const { adapter } = resources.device;
  const { handle, label, size } = resources.buffer(descriptor.buffer);
  const { offset = 0, dynamicOffset = 0, size: range = size - offset - dynamicOffset } = descriptor;
  const name = kind === 'uniform-buffer' ? 'Uniform' : 'Storage';
  adapter.checkAlignment(`the offset into "${label}"`, offset, `min${name}BufferOffsetAlignment`);
  adapter.checkAlignment(`the dynamic offset into "${label}"`, dynamicOffset, `min${name}BufferOffsetAlignment`);
  adapter.checkLimit(`the bound size of "${label}"`, range, `max${name}BufferRange`);
  return { buffer: handle, offset, range };
}

function texelView(resources: JobResources, binding: Binding, descriptor: Descriptor): Handle {
  const { adapter, vk } = resources.device;
  const { handle, label, size } = resources.buffer(descriptor.buffer);
  const format = required(descriptor.format ?? binding.format, `the format of the texel buffer "${label}"`);
  const feature =
    binding.kind === 'uniform-texel-buffer'
      ? VK.FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT
      : VK.FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
  if (!(adapter.formatProperties(formatOf(format).vulkan).bufferFeatures & feature)) {
    throw new Unsupported(`the device cannot use ${format} in a ${binding.kind} ("${label}")`);
  }
  const offset = (descriptor.offset ?? 0) + (descriptor.dynamicOffset ?? 0);
  const { bytes } = texelLayout(format, 'color');
  const texels = Math.floor((descriptor.size ?? size - offset) / bytes);
  adapter.checkAlignment(`the offset into "${label}"`, offset, 'minTexelBufferOffsetAlignment');
  adapter.checkLimit(`the texel count of "${label}"`, texels, 'maxTexelBufferElements');
  const info = pack('VkBufferViewCreateInfo', {
    buffer: handle,
    format: formatNumber(format),
    offset,
    range: texels * bytes,
  });
  return resources.scope.create(vk.vkCreateBufferView, vk.vkDestroyBufferView, info);
}

function imageView(resources: JobResources, { kind, dimension, sampleType }: Binding, descriptor: Descriptor): Handle {
  const image = resources.image(descriptor.image);
  const { baseMipLevel = 0 } = descriptor;
  const type = dimension ?? image.dimension;
  // A shader sees one aspect: stencil if it reads integers.
  const both = image.aspectMask === (VK.IMAGE_ASPECT_DEPTH_BIT | VK.IMAGE_ASPECT_STENCIL_BIT);
  const chosen =
    sampleType === 'uint' || sampleType === 'sint' ? VK.IMAGE_ASPECT_STENCIL_BIT : VK.IMAGE_ASPECT_DEPTH_BIT;
  return resources.view(image, VIEW_TYPES[type], {
    aspectMask: both ? chosen : image.aspectMask,
    baseMipLevel,
    levelCount: kind === 'storage-image' ? 1 : image.mipLevels - baseMipLevel,
    layerCount: type.endsWith('array') ? image.layers : type === 'cube' ? 6 : 1,
  });
}

/** Only a combined descriptor says which sampler meets which image. */
function checkFiltering(resources: JobResources, { image, sampler }: Descriptor): void {
  const { magFilter, minFilter, mipmapFilter, compare } = resources.job.samplers[sampler ?? -1] ?? {};
  if (image === undefined || compare || ![magFilter, minFilter, mipmapFilter].includes('linear')) return;
  const { features, format, label } = resources.image(image);
  if (!(features & VK.FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
    throw new Unsupported(`the device cannot filter ${format} ("${label}")`);
}

function contents(resources: JobResources, binding: Binding): Fields<'VkWriteDescriptorSet'> {
  const { kind, descriptors } = binding;
  if (kind.endsWith('texel-buffer'))
    return { pTexelBufferView: descriptors.map((each) => texelView(resources, binding, each)) };
  if (kind.endsWith('buffer')) return { pBufferInfo: descriptors.map((each) => bufferInfo(resources, binding, each)) };
  if (kind === 'combined-image-sampler') for (const each of descriptors) checkFiltering(resources, each);
  const pImageInfo = descriptors.map((each) => ({
    sampler: kind.endsWith('sampler') ? resources.sampler(each.sampler) : NULL,
    imageView: kind === 'sampler' ? NULL : imageView(resources, binding, each),
    imageLayout: VK.IMAGE_LAYOUT_GENERAL,
  }));
  return { pImageInfo };
}

export function bindDescriptors(
  resources: JobResources,
  bindings: readonly Binding[],
  {
    bindPoint,
    layout,
    sets,
  }: { readonly bindPoint: number; readonly layout: Handle; readonly sets: readonly Handle[] },
): void {
  if (bindings.length === 0) return;
  const { vk, handle, commandBuffer } = resources.device;
  const pPoolSizes = bindings.map((binding) => ({
    type: descriptorType(binding),
    descriptorCount: binding.descriptors.length,
  }));
  const pool = pack('VkDescriptorPoolCreateInfo', { maxSets: sets.length, pPoolSizes });
  const descriptorPool = resources.scope.create(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool, pool);
  const { address, view, offset } = allocate(8 * sets.length);
  vk.vkAllocateDescriptorSets(
    handle,
    pack('VkDescriptorSetAllocateInfo', { descriptorPool, pSetLayouts: sets }),
    address,
  );
  const writes = bindings.map((binding) => ({
    dstSet: view.getBigUint64(offset + 8 * binding.set, true),
    dstBinding: binding.binding,
    descriptorType: descriptorType(binding),
    ...contents(resources, binding),
  }));
  vk.vkUpdateDescriptorSets(handle, writes.length, pack('VkWriteDescriptorSet', ...writes), 0, NULL);
  const offsets = bindings
    .filter((binding) => isDynamic(binding) && !binding.kind.includes('texel'))
    .flatMap(({ descriptors }) => descriptors.map(({ dynamicOffset = 0 }) => dynamicOffset));
  vk.vkCmdBindDescriptorSets(
    commandBuffer,
    bindPoint,
    layout,
    0,
    sets.length,
    address,
    offsets.length,
    pack('u32', ...offsets),
  );
}
