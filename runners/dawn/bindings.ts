// Bind groups and their layouts. Layouts are explicit, since `auto` would demand that every float image be filterable.

import { formatOf } from '../../src/job/formats.js';
import type { Binding, Descriptor, Program, Stage } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { type Resources, ShaderStage } from './resources.js';
import { isFilterable, lacks, requireFeature, textureFormat } from './support.js';

const VISIBILITY: Partial<Record<Stage, number>> = {
  vertex: ShaderStage.VERTEX,
  fragment: ShaderStage.FRAGMENT,
  compute: ShaderStage.COMPUTE,
};

const STORAGE_ACCESS = { read: 'read-only', write: 'write-only', 'read-write': 'read-write' } as const;

interface Entry {
  readonly type: Omit<GPUBindGroupLayoutEntry, 'binding' | 'visibility'>;
  readonly resource: GPUBindingResource;
}

export interface Group {
  readonly layout: GPUBindGroupLayoutEntry[];
  readonly entries: GPUBindGroupEntry[];
}

function bufferEntry(resources: Resources, { kind, access }: Binding, descriptor: Descriptor): Entry {
  const { limits } = resources.device;
  const uniform = kind === 'uniform-buffer';
  const offset = (descriptor.offset ?? 0) + (descriptor.dynamicOffset ?? 0);
  const alignment = uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
  if (offset % alignment !== 0) {
    throw new Unsupported(`this device binds a ${kind} at multiples of ${alignment} bytes, and not at ${offset}`);
  }
  const rest = resources.bufferSize(descriptor.buffer) - offset;
  const size = descriptor.size ?? (uniform ? Math.min(rest, limits.maxUniformBufferBindingSize) : rest);
  return {
    type: { buffer: { type: uniform ? 'uniform' : access === 'read' ? 'read-only-storage' : 'storage' } },
    resource: { buffer: resources.buffer(descriptor.buffer), offset, size: alignUp(size, 4) },
  };
}

function imageEntry(resources: Resources, binding: Binding, { image, baseMipLevel }: Descriptor): Entry {
  const { device } = resources;
  const texture = resources.texture(image);
  const { dimension = '2d', sampleType = 'float', multisampled } = binding;
  if (dimension === '1d-array') lacks('arrays of 1D images');
  const storage = binding.kind === 'storage-image';
  if (storage && multisampled) lacks('multisampled storage images');
  const { depth, stencil } = formatOf(texture.format).aspects;
  const resource = texture.createView({
    dimension,
    baseMipLevel,
    mipLevelCount: storage ? 1 : undefined,
    aspect: depth && stencil ? (sampleType === 'uint' ? 'stencil-only' : 'depth-only') : 'all',
  });
  if (storage) {
    const format = textureFormat(device, binding.format ?? texture.format);
    return {
      resource,
      type: { storageTexture: { access: STORAGE_ACCESS[binding.access], format, viewDimension: dimension } },
    };
  }
  const unfilterable = sampleType === 'float' && (multisampled || !isFilterable(device, texture.format));
  const type = unfilterable ? 'unfilterable-float' : sampleType;
  return { resource, type: { texture: { sampleType: type, viewDimension: dimension, multisampled } } };
}

function samplerEntry(resources: Resources, descriptor: Descriptor): Entry {
  const sampler = required(resources.job.samplers[descriptor.sampler ?? -1], `sampler ${descriptor.sampler}`);
  const filtering = [sampler.magFilter, sampler.minFilter, sampler.mipmapFilter].includes('linear');
  return {
    type: { sampler: { type: sampler.compare ? 'comparison' : filtering ? 'filtering' : 'non-filtering' } },
    resource: resources.newSampler(sampler),
  };
}

function entryOf(resources: Resources, binding: Binding): Entry {
  const [descriptor, ...others] = binding.descriptors;
  if (!descriptor || others.length > 0) lacks('descriptor arrays');
  switch (binding.kind) {
    case 'uniform-buffer':
    case 'storage-buffer':
      return bufferEntry(resources, binding, descriptor);
    case 'sampled-image':
    case 'storage-image':
      return imageEntry(resources, binding, descriptor);
    case 'sampler':
      return samplerEntry(resources, descriptor);
    case 'combined-image-sampler':
      return lacks('combined image samplers');
    case 'uniform-texel-buffer':
    case 'storage-texel-buffer':
      return lacks('texel buffers');
  }
}

/** By set, with an empty group in each gap. */
export function groupsOf(resources: Resources, bindings: readonly Binding[]): Group[] {
  const groups: Group[] = [];
  for (const each of bindings) {
    const { type, resource } = entryOf(resources, each);
    const { set, binding, stages } = each;
    // One group past the limit is enough for Dawn to refuse the layout.
    const index = Math.min(set, resources.device.limits.maxBindGroups);
    while (groups.length <= index) groups.push({ layout: [], entries: [] });
    const visibility = stages.reduce((bits, stage) => bits | (VISIBILITY[stage] ?? 0), 0);
    groups[index]?.layout.push({ binding, visibility, ...type });
    groups[index]?.entries.push({ binding, resource });
  }
  const filters = groups.some(({ layout }) => layout.some(({ sampler }) => sampler?.type === 'filtering'));
  for (const { kind, descriptors } of filters ? bindings : []) {
    const format = kind === 'sampled-image' ? resources.texture(descriptors[0]?.image).format : '';
    if (/^r.*32float$/.test(format)) requireFeature(resources.device, 'float32-filterable', `filtering ${format}`);
  }
  return groups;
}

export function setBindGroups(
  device: GPUDevice,
  pass: GPUBindingCommandsMixin,
  pipeline: GPUPipelineBase,
  groups: readonly Group[],
  { pushConstants }: Program,
): void {
  if (pushConstants?.length) pass.setImmediates(0, Uint8Array.from(pushConstants));
  groups.forEach(({ entries }, set) => {
    pass.setBindGroup(set, device.createBindGroup({ layout: pipeline.getBindGroupLayout(set), entries }));
  });
}
