// A job's buffers, textures and samplers. Buffers are shared and textures private, the one pair that every Mac has.
import koffi from 'koffi';
import { formatOf } from '../../src/job/formats.js';
import type { Job, JobImage, JobSampler } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { type ImageUse, usageOf } from '../common/usage.js';
import type { Constant } from './constants.js';
import type { Gpu } from './device.js';
import { ADDRESS_MODES, pixelFormat, stateOf } from './formats.js';
import type { Id } from './objc.js';

export interface SharedBuffer {
  readonly id: Id<'MTLBuffer'>;
  /** The device's own memory, valid until the buffer is released. */
  readonly bytes: Uint8Array;
}

export interface Texture {
  readonly id: Id<'MTLTexture'>;
  readonly image: JobImage;
  readonly type: Constant<'MTLTextureType'>;
  readonly format: Constant<'MTLPixelFormat'>;
}

/** MSL pads a struct to its alignment, and validation wants a buffer as long as the struct. */
const LARGEST_ALIGNMENT = 16;

/** It starts zeroed. */
export function createBuffer({ device, report }: Gpu, size: number, data?: Uint8Array): SharedBuffer {
  const length = alignUp(Math.max(size, 1), LARGEST_ALIGNMENT);
  if (length > report.limits.maxBufferLength) {
    throw new Unsupported(`a buffer of ${size} bytes is past the device's limit of ${report.limits.maxBufferLength}`);
  }
  const id = device.send('newBufferWithLength:options:', length, 'StorageModeShared');
  const bytes = new Uint8Array(koffi.view(id.send('contents'), length), 0, size);
  if (data) bytes.set(data);
  return { id, bytes };
}

/** No buffer can be copied into these, or not on every GPU, so a render pass zeroes them. */
export function isZeroedByPass({ samples, format }: JobImage): boolean {
  return samples > 1 || !formatOf(format).aspects.color;
}

function textureType({ dimension, samples, size }: JobImage): Constant<'MTLTextureType'> {
  if (dimension === '3d') return 'Type3D';
  if (dimension === '1d') return size[2] > 1 ? 'Type1DArray' : 'Type1D';
  if (samples > 1) return 'Type2DMultisample';
  return size[2] > 1 ? 'Type2DArray' : 'Type2D';
}

function checkImage({ device, report: { limits } }: Gpu, image: JobImage, rendered: boolean): void {
  const { label, dimension, size, mipLevels, samples, format } = image;
  const refuse = (what: string): never => {
    throw new Unsupported(`Metal has no ${what}, which the image ${label} needs`);
  };
  const widest = dimension === '3d' ? limits.maxTextureDepthOrLayers : limits.maxTextureSize;
  if (Math.max(size[0], size[1]) > widest || size[2] > limits.maxTextureDepthOrLayers) {
    refuse(`texture of ${size.join(' by ')} texels`);
  }
  if (dimension === '1d' && mipLevels > 1) refuse('1D texture with mip levels');
  if (dimension === '1d' && rendered) refuse('1D render target');
  if (dimension === '3d' && !formatOf(format).aspects.color) refuse('3D depth or stencil texture');
  if (samples > 1 && size[2] > 1) refuse('multisampled array on every device');
  if (samples > 1 && !device.send('supportsTextureSampleCount:', samples)) refuse(`${samples}-sample texture here`);
}

function createTexture(gpu: Gpu, image: JobImage, uses: ReadonlySet<ImageUse>): Texture {
  const cleared = uses.has('clear') || isZeroedByPass(image);
  const rendered = cleared || uses.has('attachment') || uses.has('resolve');
  checkImage(gpu, image, rendered);
  if (uses.has('storage') && isZeroedByPass(image)) {
    throw new Unsupported(`Metal cannot write the multisampled or depth image ${image.label} from a shader`);
  }
  const usage: Constant<'MTLTextureUsage'>[] = ['ShaderRead'];
  if (uses.has('storage')) usage.push('ShaderWrite');
  if (rendered) usage.push('RenderTarget');
  const [type, format] = [textureType(image), pixelFormat(gpu, image.format)];
  const descriptor = gpu.runtime.create('MTLTextureDescriptor');
  descriptor.send('setTextureType:', type);
  descriptor.send('setPixelFormat:', format);
  descriptor.send('setWidth:', image.size[0]);
  descriptor.send('setHeight:', image.size[1]);
  descriptor.send(type === 'Type3D' ? 'setDepth:' : 'setArrayLength:', image.size[2]);
  descriptor.send('setMipmapLevelCount:', image.mipLevels);
  descriptor.send('setSampleCount:', image.samples);
  descriptor.send('setUsage:', usage);
  descriptor.send('setStorageMode:', 'Private');
  return { id: gpu.device.send('newTextureWithDescriptor:', descriptor), image, type, format };
}

function createSampler(
  { runtime, device }: Gpu,
  sampler: JobSampler,
  inArgumentBuffers: boolean,
): Id<'MTLSamplerState'> {
  const { minFilter, magFilter, mipmapFilter, addressModes, unnormalizedCoordinates, borderColor, compare } = sampler;
  const descriptor = runtime.create('MTLSamplerDescriptor');
  descriptor.send('setMinFilter:', stateOf('MTLSamplerMinMagFilter', minFilter));
  descriptor.send('setMagFilter:', stateOf('MTLSamplerMinMagFilter', magFilter));
  descriptor.send(
    'setMipFilter:',
    unnormalizedCoordinates ? 'NotMipmapped' : stateOf('MTLSamplerMipFilter', mipmapFilter),
  );
  descriptor.send('setSAddressMode:', ADDRESS_MODES[addressModes[0]]);
  descriptor.send('setTAddressMode:', ADDRESS_MODES[addressModes[1]]);
  // Without normalized coordinates every axis must clamp, even the third, which such a sampler never reads.
  descriptor.send('setRAddressMode:', unnormalizedCoordinates ? 'ClampToEdge' : ADDRESS_MODES[addressModes[2]]);
  // One border colour serves integer and float textures alike, so `integerBorder` needs no call.
  descriptor.send('setBorderColor:', stateOf('MTLSamplerBorderColor', borderColor ?? 'transparent-black'));
  descriptor.send('setNormalizedCoordinates:', !unnormalizedCoordinates);
  descriptor.send('setLodMinClamp:', sampler.lodMinClamp);
  descriptor.send('setLodMaxClamp:', sampler.lodMaxClamp);
  if (inArgumentBuffers) descriptor.send('setSupportArgumentBuffers:', true);
  if (compare) descriptor.send('setCompareFunction:', stateOf('MTLCompareFunction', compare));
  return device.send('newSamplerStateWithDescriptor:', descriptor);
}

/** They belong to the scope that is open when this is made. Textures start undefined. */
export class Resources {
  readonly #buffers: readonly SharedBuffer[];
  readonly #textures: readonly Texture[];
  readonly #samplers: readonly Id<'MTLSamplerState'>[];

  constructor(
    readonly gpu: Gpu,
    readonly job: Job,
  ) {
    const { images } = usageOf(job);
    this.#buffers = job.buffers.map(({ size, data }) => createBuffer(gpu, size, data));
    this.#textures = job.images.map((image, index) => createTexture(gpu, image, images[index] ?? new Set()));
    const inArgumentBuffers = job.commands.some(
      (command) => 'bindings' in command && command.bindings.some((binding) => binding.inArgumentBuffer),
    );
    this.#samplers = job.samplers.map((sampler) => createSampler(gpu, sampler, inArgumentBuffers));
  }

  buffer(index: number | undefined): SharedBuffer {
    return required(this.#buffers[index ?? -1], `buffer ${index}`);
  }

  texture(index: number | undefined): Texture {
    return required(this.#textures[index ?? -1], `image ${index}`);
  }

  sampler(index: number | undefined): Id<'MTLSamplerState'> {
    return required(this.#samplers[index ?? -1], `sampler ${index}`);
  }
}
