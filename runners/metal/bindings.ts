// Turns a program's bindings into entries of each stage's buffer, texture and sampler tables, and of its argument buffers.
import { texelLayout } from '../../src/job/formats.js';
import type { Binding, Descriptor, Program, Stage, ViewDimension } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { type ArgumentBuffer, createArgumentBuffer, type Tables } from './argument-buffers.js';
import type { Constant } from './constants.js';
import { blit } from './device.js';
import type { StageEncoder } from './encoders.js';
import { checkReadWrite, pixelFormat } from './formats.js';
import type { Id } from './objc.js';
import { createBuffer, type Resources } from './resources.js';

/** One descriptor's place in one table. */
interface Entry {
  readonly binding: Binding;
  readonly resource?: Id<'MTLBuffer'> | Id<'MTLTexture'>;
  apply(tables: Tables & Partial<ArgumentBuffer>): void;
}

const USAGES: Readonly<Record<Binding['access'], readonly Constant<'MTLResourceUsage'>[]>> = {
  read: ['Read'],
  write: ['Write'],
  'read-write': ['Read', 'Write'],
};

const VIEW_TYPES: Readonly<Record<ViewDimension, Constant<'MTLTextureType'>>> = {
  '1d': 'Type1D',
  '1d-array': 'Type1DArray',
  '2d': 'Type2D',
  '2d-array': 'Type2DArray',
  cube: 'TypeCube',
  'cube-array': 'TypeCubeArray',
  '3d': 'Type3D',
};

/** A multiple of what any GPU asks of a linear texture's row. */
const ROW_ALIGNMENT = 256;

const startOf = ({ offset = 0, dynamicOffset = 0 }: Descriptor): number => offset + dynamicOffset;

function viewOf(resources: Resources, binding: Binding, descriptor: Descriptor): Id<'MTLTexture'> {
  const { id, image, type, format } = resources.texture(descriptor.image);
  const { access, dimension, kind } = binding;
  if (access === 'read-write') checkReadWrite(resources.gpu, format);
  // A view cannot change these, so the texture goes as it is and Metal judges it.
  const fixed = image.samples > 1 || !dimension?.replace('cube', '2d').startsWith(image.dimension);
  const viewType = fixed || !dimension ? type : VIEW_TYPES[dimension];
  const base = descriptor.baseMipLevel ?? 0;
  const levels = kind === 'storage-image' ? 1 : image.mipLevels - base;
  if (viewType === type && levels === image.mipLevels) return id;
  const slices = viewType.endsWith('Array') ? image.size[2] : viewType === 'TypeCube' ? 6 : 1;
  return id.send(
    'newTextureViewWithPixelFormat:textureType:levels:slices:',
    format,
    viewType,
    { location: base, length: levels },
    { location: 0, length: slices },
  );
}

/** Made before a pass begins, since texel buffers need a pass of their own. */
export class Bindings {
  readonly #resources: Resources;
  readonly #entries: Entry[] = [];
  readonly #copiesBack: (() => void)[] = [];

  constructor(resources: Resources, { bindings, pushConstants }: Program) {
    if (pushConstants?.length) throw new Unsupported('Metal has no push constants; they must be bound as a buffer');
    this.#resources = resources;
    for (const binding of bindings) {
      for (const [element, descriptor] of binding.descriptors.entries())
        this.#add(binding, descriptor, binding.binding + element);
    }
  }

  /** `owner` is the stage's function. */
  apply(stage: Stage, owner: Id<'MTLFunction'>, encoder: StageEncoder): void {
    const argumentBuffers = new Map<number, ArgumentBuffer>();
    for (const { binding, resource, apply } of this.#entries) {
      const { stages, set, access, inArgumentBuffer } = binding;
      if (!stages.includes(stage)) continue;
      if (!inArgumentBuffer) {
        apply(encoder);
        continue;
      }
      const argumentBuffer = argumentBuffers.get(set) ?? createArgumentBuffer(this.#resources.gpu, owner, set);
      argumentBuffers.set(set, argumentBuffer);
      apply(argumentBuffer);
      if (resource) encoder.use(resource, USAGES[access]);
    }
    for (const [index, { id }] of argumentBuffers) encoder.buffer(id, 0, index);
  }

  /** Call it once the pass has run. */
  finish(): void {
    for (const copyBack of this.#copiesBack) copyBack();
  }

  #add(binding: Binding, descriptor: Descriptor, index: number): void {
    const { kind, inArgumentBuffer, inlineSize } = binding;
    const resources = this.#resources;
    const { limits } = resources.gpu.report;
    const add = (table: string, limit: number, apply: Entry['apply'], resource?: Entry['resource']): void => {
      if (index >= limit && !inArgumentBuffer)
        throw new Unsupported(`a Metal stage has ${limit} ${table} slots, and this needs slot ${index}`);
      this.#entries.push({ binding, resource, apply });
    };
    if (kind === 'uniform-buffer' || kind === 'storage-buffer') {
      const { id, bytes } = resources.buffer(descriptor.buffer);
      const offset = startOf(descriptor);
      if (inlineSize !== undefined) {
        const apply: Entry['apply'] = ({ constant }) =>
          required(constant, 'an argument buffer')(bytes.subarray(offset, offset + inlineSize), index);
        this.#entries.push({ binding, apply });
        return;
      }
      const alignment = kind === 'uniform-buffer' ? limits.minConstantBufferAlignment : limits.minDeviceBufferAlignment;
      if (offset % alignment) throw new Unsupported(`the buffer offset ${offset} is not a multiple of ${alignment}`);
      add('buffer', limits.maxBuffers, (tables) => tables.buffer(id, offset, index), id);
      return;
    }
    if (kind === 'sampler' || kind === 'combined-image-sampler') {
      add('sampler', limits.maxSamplers, (tables) => tables.sampler(resources.sampler(descriptor.sampler), index));
    }
    if (kind !== 'sampler') {
      const texel = kind === 'uniform-texel-buffer' || kind === 'storage-texel-buffer';
      const texture = texel ? this.#textureBuffer(binding, descriptor) : viewOf(resources, binding, descriptor);
      add('texture', limits.maxTextures, (tables) => tables.texture(texture, index), texture);
    }
  }

  /** Only Apple's GPUs make textures of shared memory, so the texels are copied to a private buffer, and back. */
  #textureBuffer({ access, kind }: Binding, descriptor: Descriptor): Id<'MTLTexture'> {
    const { gpu } = this.#resources;
    const format = required(descriptor.format, "a texel buffer's format");
    if (access === 'read-write') checkReadWrite(gpu, pixelFormat(gpu, format));
    const rest = this.#resources.buffer(descriptor.buffer).bytes.subarray(startOf(descriptor));
    const texels = rest.subarray(0, descriptor.size);
    const width = Math.floor(texels.length / texelLayout(format, 'color').bytes);
    if (width < 1 || width > gpu.report.limits.maxTextureBufferWidth) {
      throw new Unsupported(`Metal has no texture buffer of ${width} texels`);
    }
    const length = alignUp(texels.length, ROW_ALIGNMENT);
    const staging = createBuffer(gpu, length, texels);
    const backing = gpu.device.send('newBufferWithLength:options:', length, 'StorageModePrivate');
    const copy = (from: Id<'MTLBuffer'>, to: Id<'MTLBuffer'>): void =>
      blit(gpu, (encoder) =>
        encoder.send('copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:', from, 0, to, 0, length),
      );
    copy(staging.id, backing);
    const written = kind === 'storage-texel-buffer';
    if (written) {
      const before = texels.slice();
      this.#copiesBack.push(() => {
        copy(backing, staging.id);
        // Only what changed, since the pass may have written the same buffer through another binding.
        for (const [at, byte] of staging.bytes.subarray(0, texels.length).entries())
          if (byte !== before[at]) texels[at] = byte;
      });
    }
    const description = gpu.runtime.create('MTLTextureDescriptor');
    description.send('setTextureType:', 'TypeTextureBuffer');
    description.send('setPixelFormat:', pixelFormat(gpu, format));
    description.send('setWidth:', width);
    description.send('setUsage:', written ? ['ShaderRead', 'ShaderWrite'] : 'ShaderRead');
    description.send('setStorageMode:', 'Private');
    return backing.send('newTextureWithDescriptor:offset:bytesPerRow:', description, 0, length);
  }
}
