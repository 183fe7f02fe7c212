// Creating a job's image, once the device is known to support it as it is used.
import { type Aspect, formatOf } from '../../src/job/formats.js';
import type { JobImage } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { type ImageUse, usageFlags } from '../common/usage.js';
import type { Adapter } from './adapter.js';
import { VK, VK_FORMATS } from './api.generated.js';
import type { LogicalDevice, Scope } from './device.js';
import { ASPECT_BITS } from './enums.js';
import { VulkanError } from './loader.js';
import { type Fields, type Handle, pack, query } from './structs.js';

export interface Image extends JobImage {
  readonly handle: Handle;
  readonly vulkanFormat: number;
  /** `VkFormatFeatureFlags`. */
  readonly features: number;
  readonly aspectMask: number;
  readonly layers: number;
}

const IMAGE_TYPES = { '1d': VK.IMAGE_TYPE_1D, '2d': VK.IMAGE_TYPE_2D, '3d': VK.IMAGE_TYPE_3D };

/** "24 plus" promises at least 24 bits, and AMD and Apple have only the 32-bit formats. */
const DEEPER: Readonly<Record<string, string>> = {
  depth24plus: 'depth32float',
  'depth24plus-stencil8': 'depth32float-stencil8',
};

export const formatNumber = (name: string): number =>
  required(VK_FORMATS[formatOf(name).vulkan], `the VkFormat of ${name}`);

/** Every image is zeroed by a transfer, so `clear` is always among its uses. */
function useTable(color: boolean): Record<ImageUse, readonly [usage: number, feature: number, role: string]> {
  const destination = [VK.IMAGE_USAGE_TRANSFER_DST_BIT, VK.FORMAT_FEATURE_TRANSFER_DST_BIT, 'an image'] as const;
  const attachment = color
    ? ([VK.IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK.FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, 'a colour target'] as const)
    : ([
        VK.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
        VK.FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
        'a depth or stencil target',
      ] as const);
  return {
    sampled: [VK.IMAGE_USAGE_SAMPLED_BIT, VK.FORMAT_FEATURE_SAMPLED_IMAGE_BIT, 'a sampled image'],
    storage: [VK.IMAGE_USAGE_STORAGE_BIT, VK.FORMAT_FEATURE_STORAGE_IMAGE_BIT, 'a storage image'],
    attachment,
    resolve: attachment,
    clear: destination,
    'copy-to': destination,
    'copy-from': [VK.IMAGE_USAGE_TRANSFER_SRC_BIT, VK.FORMAT_FEATURE_TRANSFER_SRC_BIT, 'the source of a copy'],
    cube: [0, 0, 'a cube'],
  };
}

function checkShape(adapter: Adapter, image: Omit<Image, 'handle'>, usage: number, flags: number): void {
  const { label, format, dimension, size, mipLevels, samples, layers } = image;
  const lacking = (): Unsupported =>
    new Unsupported(
      `the device has no ${dimension} ${format} image with ${samples} samples for the uses of "${label}"`,
    );
  try {
    const { maxExtent, maxMipLevels, maxArrayLayers, sampleCounts } = query('VkImageFormatProperties', (out) =>
      adapter.instance.vk.vkGetPhysicalDeviceImageFormatProperties(
        adapter.handle,
        image.vulkanFormat,
        IMAGE_TYPES[dimension],
        VK.IMAGE_TILING_OPTIMAL,
        usage,
        flags,
        out,
      ),
    );
    if (!(sampleCounts & samples)) throw lacking();
    adapter.within(`the width of "${label}"`, size[0], 'limit', maxExtent.width);
    adapter.within(`the height of "${label}"`, size[1], 'limit', maxExtent.height);
    adapter.within(`the depth of "${label}"`, size[2] / layers, 'limit', maxExtent.depth);
    adapter.within(`the layer count of "${label}"`, layers, 'limit', maxArrayLayers);
    adapter.within(`the mip level count of "${label}"`, mipLevels, 'limit', maxMipLevels);
  } catch (error) {
    throw error instanceof VulkanError && error.result === VK.ERROR_FORMAT_NOT_SUPPORTED ? lacking() : error;
  }
}

/** `biased` says that a constant depth bias, which counts in steps of the format, is applied to it. */
export function createImage(
  { adapter, vk }: LogicalDevice,
  scope: Scope,
  source: JobImage,
  uses: ReadonlySet<ImageUse>,
  biased: boolean,
): Image {
  const { aspects } = formatOf(source.format);
  const table = useTable(aspects.color !== undefined);
  const needs = [table.clear, ...[...uses].map((use) => table[use])];
  const featuresOf = (format: string): number =>
    adapter.formatProperties(formatOf(format).vulkan).optimalTilingFeatures;
  const unmet = (format: string): string | undefined =>
    needs.find(([, feature]) => (featuresOf(format) & feature) !== feature)?.[2];
  const bitsAreSeen = biased || uses.has('copy-from') || uses.has('copy-to');
  const format = (unmet(source.format) && !bitsAreSeen && DEEPER[source.format]) || source.format;
  if (unmet(format))
    throw new Unsupported(`the device cannot use ${source.format} as ${unmet(format)} ("${source.label}")`);

  const [width, height, depth] = source.size;
  const image = {
    ...source,
    vulkanFormat: formatNumber(format),
    features: featuresOf(format),
    aspectMask: usageFlags(Object.keys(aspects) as Aspect[], ASPECT_BITS),
    layers: source.dimension === '3d' ? 1 : depth,
  };
  const usage = needs.reduce((bits, [bit]) => bits | bit, 0);
  const flags = uses.has('cube') ? VK.IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0;
  checkShape(adapter, image, usage, flags);
  // However little of it is drawn to (VUID-VkImageCreateInfo-usage-00964).
  if (uses.has('attachment') || uses.has('resolve')) {
    adapter.checkLimit(`the width of the target "${source.label}"`, width, 'maxFramebufferWidth');
    adapter.checkLimit(`the height of the target "${source.label}"`, height, 'maxFramebufferHeight');
  }
  const info = pack('VkImageCreateInfo', {
    flags,
    imageType: IMAGE_TYPES[source.dimension],
    format: image.vulkanFormat,
    extent: { width, height, depth: depth / image.layers },
    mipLevels: source.mipLevels,
    arrayLayers: image.layers,
    samples: source.samples,
    tiling: VK.IMAGE_TILING_OPTIMAL,
    usage,
    initialLayout: VK.IMAGE_LAYOUT_UNDEFINED,
  });
  return { ...image, handle: scope.create(vk.vkCreateImage, vk.vkDestroyImage, info) };
}

export function wholeImage({ aspectMask, mipLevels, layers }: Image): Fields<'VkImageSubresourceRange'> {
  return { aspectMask, levelCount: mipLevels, layerCount: layers };
}
