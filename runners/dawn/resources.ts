// The buffers, textures and samplers of one job.

import { formatOf } from '../../src/job/formats.js';
import type { AddressMode, Job, JobBuffer, JobImage, JobSampler } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { type BufferUse, type ImageUse, usageFlags, usageOf } from '../common/usage.js';
import { checked, gist } from './device.js';
import { checkRequirement, lacks, textureFormat } from './support.js';
import { globals } from './webgpu.js';

export const {
  GPUBufferUsage: BufferUsage,
  GPUTextureUsage: TextureUsage,
  GPUShaderStage: ShaderStage,
  GPUMapMode: MapMode,
} = globals as Pick<typeof globalThis, 'GPUBufferUsage' | 'GPUTextureUsage' | 'GPUShaderStage' | 'GPUMapMode'>;

/** Buffers are allocated in whole vectors, since that is how a translated shader reads a uniform block. */
const BUFFER_GRANULE = 16;

const BUFFER_BITS: Readonly<Record<BufferUse, number>> = {
  vertex: BufferUsage.VERTEX,
  index: BufferUsage.INDEX,
  uniform: BufferUsage.UNIFORM,
  storage: BufferUsage.STORAGE,
  'uniform-texel': 0,
  'storage-texel': 0,
};

const IMAGE_BITS: Readonly<Record<ImageUse, number>> = {
  sampled: TextureUsage.TEXTURE_BINDING,
  storage: TextureUsage.STORAGE_BINDING,
  attachment: TextureUsage.RENDER_ATTACHMENT,
  resolve: TextureUsage.RENDER_ATTACHMENT,
  clear: TextureUsage.RENDER_ATTACHMENT,
  'copy-from': 0,
  'copy-to': 0,
  cube: 0,
};

function addressMode(mode: AddressMode): GPUAddressMode {
  return mode === 'clamp-to-border' || mode === 'mirror-clamp-to-edge' ? lacks(`address mode ${mode}`) : mode;
}

export class Resources {
  readonly device: GPUDevice;
  readonly job: Job;
  readonly #buffers: GPUBuffer[] = [];
  readonly #textures: GPUTexture[] = [];
  readonly #owned: (GPUBuffer | GPUTexture)[] = [];

  constructor(device: GPUDevice, job: Job) {
    this.device = device;
    this.job = job;
  }

  /** A job's sizes and formats have been checked, so what Dawn refuses here is beyond WebGPU or the device. */
  async create(): Promise<void> {
    for (const name of this.job.requirements) checkRequirement(this.device, name);
    const usage = usageOf(this.job);
    const { error } = await checked(this.device, () => {
      this.job.buffers.forEach((buffer, index) => {
        this.#buffers.push(this.newBuffer(buffer, usageFlags(usage.buffers[index] ?? [], BUFFER_BITS)));
      });
      this.job.images.forEach((image, index) => {
        this.#textures.push(this.newTexture(image, usageFlags(usage.images[index] ?? [], IMAGE_BITS)));
      });
    });
    if (error) throw new Unsupported(`WebGPU cannot create a buffer or an image: ${gist(error)}`);
  }

  /** It lasts as long as the job. */
  newBuffer({ label, size, data }: JobBuffer, usage: number): GPUBuffer {
    const buffer = this.device.createBuffer({
      label,
      size: alignUp(size, BUFFER_GRANULE),
      usage: usage | BufferUsage.COPY_DST | (usage & BufferUsage.MAP_READ ? 0 : BufferUsage.COPY_SRC),
    });
    this.#owned.push(buffer);
    if (data?.length) {
      const words = new Uint8Array(alignUp(data.length, 4));
      words.set(data);
      this.device.queue.writeBuffer(buffer, 0, words);
    }
    return buffer;
  }

  newTexture({ label, format, dimension, size, mipLevels, samples }: JobImage, usage: number): GPUTexture {
    // Depth that WebGPU cannot copy is read and written by shaders.
    const depth = formatOf(format).aspects.depth ? TextureUsage.TEXTURE_BINDING | TextureUsage.RENDER_ATTACHMENT : 0;
    const multisampled = samples > 1 ? TextureUsage.RENDER_ATTACHMENT : 0;
    const texture = this.device.createTexture({
      label,
      format: textureFormat(this.device, format),
      dimension,
      size: [...size],
      mipLevelCount: mipLevels,
      sampleCount: samples,
      usage: usage | depth | multisampled | TextureUsage.COPY_SRC | TextureUsage.COPY_DST,
    });
    this.#owned.push(texture);
    return texture;
  }

  newSampler(sampler: JobSampler): GPUSampler {
    if (sampler.unnormalizedCoordinates) lacks('samplers with unnormalized coordinates');
    const { magFilter, minFilter, mipmapFilter, compare, addressModes } = sampler;
    const [addressModeU, addressModeV, addressModeW] = addressModes.map(addressMode);
    return this.device.createSampler({
      magFilter,
      minFilter,
      mipmapFilter,
      compare,
      addressModeU,
      addressModeV,
      addressModeW,
      // WebGPU refuses a negative level of detail, which samples as 0 does.
      lodMinClamp: Math.max(0, sampler.lodMinClamp),
      lodMaxClamp: Math.max(0, sampler.lodMaxClamp),
    });
  }

  buffer(index: number | undefined): GPUBuffer {
    return required(this.#buffers[index ?? -1], `buffer ${index}`);
  }

  /** As the job gave it, without the padding. */
  bufferSize(index: number | undefined): number {
    return required(this.job.buffers[index ?? -1], `buffer ${index}`).size;
  }

  texture(index: number | undefined): GPUTexture {
    return required(this.#textures[index ?? -1], `image ${index}`);
  }

  destroy(): void {
    for (const each of this.#owned) each.destroy();
  }
}
