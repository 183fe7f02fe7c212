// The buffers, images, views and samplers of one job. Images stay in the general layout, which allows every use, so
// that one memory barrier between commands is all the synchronization there is.
import type { Job, JobSampler } from '../../src/job/job.js';
import { required } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { type BufferUse, usageFlags, usageOf } from '../common/usage.js';
import { VK } from './api.generated.js';
import type { LogicalDevice, Scope } from './device.js';
import { ADDRESS_MODES, COMPARE_OPS, FILTERS } from './enums.js';
import { createImage, type Image, wholeImage } from './images.js';
import type { Memory } from './memory.js';
import { type Fields, type Handle, NULL, pack } from './structs.js';

const BUFFER_USAGE: Readonly<Record<BufferUse, number>> = {
  vertex: VK.BUFFER_USAGE_VERTEX_BUFFER_BIT,
  index: VK.BUFFER_USAGE_INDEX_BUFFER_BIT,
  uniform: VK.BUFFER_USAGE_UNIFORM_BUFFER_BIT,
  storage: VK.BUFFER_USAGE_STORAGE_BUFFER_BIT,
  'uniform-texel': VK.BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
  'storage-texel': VK.BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
};

const BORDER_COLORS = {
  'transparent-black': [VK.BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK.BORDER_COLOR_INT_TRANSPARENT_BLACK],
  'opaque-black': [VK.BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK.BORDER_COLOR_INT_OPAQUE_BLACK],
  'opaque-white': [VK.BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK.BORDER_COLOR_INT_OPAQUE_WHITE],
} as const;

export interface DeviceBuffer {
  readonly handle: Handle;
  readonly label: string;
  readonly size: number;
}

function samplerInfo(sampler: JobSampler): Handle {
  const [addressModeU, addressModeV, addressModeW] = sampler.addressModes.map((mode) => ADDRESS_MODES[mode]);
  return pack('VkSamplerCreateInfo', {
    magFilter: FILTERS[sampler.magFilter],
    minFilter: FILTERS[sampler.minFilter],
    mipmapMode: sampler.mipmapFilter === 'linear' ? VK.SAMPLER_MIPMAP_MODE_LINEAR : VK.SAMPLER_MIPMAP_MODE_NEAREST,
    addressModeU,
    addressModeV,
    addressModeW,
    compareEnable: sampler.compare !== undefined,
    compareOp: COMPARE_OPS[sampler.compare ?? 'never'],
    minLod: sampler.lodMinClamp,
    maxLod: sampler.lodMaxClamp,
    borderColor: BORDER_COLORS[sampler.borderColor ?? 'transparent-black'][sampler.integerBorder ? 1 : 0],
    unnormalizedCoordinates: sampler.unnormalizedCoordinates,
  });
}

export class JobResources {
  readonly job: Job;
  readonly device: LogicalDevice;
  readonly memory: Memory;
  /** Destroyed when the job is over. */
  readonly scope: Scope;
  readonly #buffers: readonly DeviceBuffer[];
  readonly #images: readonly (Image | undefined)[];
  readonly #made = new Map<string, Handle>();

  /** Creates them, and records the commands that give them their first contents. */
  constructor(job: Job, device: LogicalDevice, memory: Memory, scope: Scope) {
    this.job = job;
    this.device = device;
    this.memory = memory;
    this.scope = scope;
    const usage = usageOf(job);
    this.#buffers = job.buffers.map(({ label, size, data }, index) => {
      memory.checkBufferSize(`"${label}"`, size);
      return { label, size, handle: this.#createBuffer(size, data, usage.buffers[index] ?? []) };
    });
    const depthTargets = job.commands.flatMap((command) => (command.kind === 'draw' && command.depthStencil) || []);
    const biased = new Set(depthTargets.filter(({ depthBias }) => depthBias?.constant).map(({ image }) => image));
    this.#images = job.images.map((image, index) => {
      const uses = usage.images[index];
      return uses?.size ? createImage(device, scope, image, uses, biased.has(index)) : undefined;
    });
    this.#zero(this.#images.filter((image) => image !== undefined));
  }

  /** A fill works in whole words, so the size is rounded up. Descriptors are given the true one. */
  #createBuffer(bytes: number, data: Uint8Array | undefined, uses: Iterable<BufferUse>): Handle {
    const { vk, commandBuffer } = this.device;
    const size = Math.max(4, alignUp(bytes, 4));
    const usage = usageFlags(uses, BUFFER_USAGE) | VK.BUFFER_USAGE_TRANSFER_SRC_BIT | VK.BUFFER_USAGE_TRANSFER_DST_BIT;
    const buffer = this.scope.create(
      vk.vkCreateBuffer,
      vk.vkDestroyBuffer,
      pack('VkBufferCreateInfo', { size, usage }),
    );
    this.memory.bindBuffer(buffer);
    const given = alignUp(data?.length ?? 0, 4);
    if (data && given > 0) {
      const staged = this.memory.stage(given);
      staged.bytes.fill(0, data.length).set(data);
      vk.vkCmdCopyBuffer(
        commandBuffer,
        staged.buffer,
        buffer,
        1,
        pack('VkBufferCopy', { srcOffset: staged.offset, size: given }),
      );
    }
    if (given < size) vk.vkCmdFillBuffer(commandBuffer, buffer, given, size - given, 0);
    return buffer;
  }

  #zero(images: readonly Image[]): void {
    const { vk, commandBuffer } = this.device;
    for (const image of images) {
      this.memory.bindImage(image.handle);
      const barrier = pack('VkImageMemoryBarrier', {
        dstAccessMask: VK.ACCESS_TRANSFER_WRITE_BIT,
        oldLayout: VK.IMAGE_LAYOUT_UNDEFINED,
        newLayout: VK.IMAGE_LAYOUT_GENERAL,
        srcQueueFamilyIndex: VK.QUEUE_FAMILY_IGNORED,
        dstQueueFamilyIndex: VK.QUEUE_FAMILY_IGNORED,
        image: image.handle,
        subresourceRange: wholeImage(image),
      });
      vk.vkCmdPipelineBarrier(
        commandBuffer,
        VK.PIPELINE_STAGE_TOP_OF_PIPE_BIT,
        VK.PIPELINE_STAGE_TRANSFER_BIT,
        0,
        0,
        NULL,
        0,
        NULL,
        1,
        barrier,
      );
      this.clear(image, wholeImage(image), {});
    }
  }

  clear(image: Image, range: Fields<'VkImageSubresourceRange'>, value: Fields<'VkClearValue'>): void {
    const { vk, commandBuffer } = this.device;
    const clear =
      image.aspectMask === VK.IMAGE_ASPECT_COLOR_BIT ? vk.vkCmdClearColorImage : vk.vkCmdClearDepthStencilImage;
    clear(
      commandBuffer,
      image.handle,
      VK.IMAGE_LAYOUT_GENERAL,
      pack('VkClearValue', value),
      1,
      pack('VkImageSubresourceRange', range),
    );
  }

  buffer(index: number | undefined): DeviceBuffer {
    return required(this.#buffers[index ?? -1], `buffer ${index}`);
  }

  image(index: number | undefined): Image {
    return required(this.#images[index ?? -1], `image ${index}`);
  }

  #once(key: unknown[], create: () => Handle): Handle {
    const name = JSON.stringify(key);
    const handle = this.#made.get(name) ?? create();
    this.#made.set(name, handle);
    return handle;
  }

  view({ handle, vulkanFormat }: Image, viewType: number, subresourceRange: Fields<'VkImageSubresourceRange'>): Handle {
    const { vk } = this.device;
    return this.#once(['view', String(handle), viewType, subresourceRange], () => {
      const info = pack('VkImageViewCreateInfo', { image: handle, viewType, format: vulkanFormat, subresourceRange });
      return this.scope.create(vk.vkCreateImageView, vk.vkDestroyImageView, info);
    });
  }

  sampler(index: number | undefined): Handle {
    const { vk } = this.device;
    const sampler = required(this.job.samplers[index ?? -1], `sampler ${index}`);
    return this.#once(['sampler', index], () =>
      this.scope.create(vk.vkCreateSampler, vk.vkDestroySampler, samplerInfo(sampler)),
    );
  }
}
