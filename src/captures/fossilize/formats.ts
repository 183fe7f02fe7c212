// From a `VkFormat` to its name in `job/formats.ts`.
import { FORMATS } from '../../job/formats.js';

const INTEGER = ['UNORM', 'SNORM', 'USCALED', 'SSCALED', 'UINT', 'SINT'];
const WIDE = ['UINT', 'SINT', 'SFLOAT'];
const ORDERS = ['R', 'RG', 'RGB', 'RGBA'];

function family(orders: readonly string[], bits: number, types: readonly string[]): string[] {
  return orders.flatMap((order) => types.map((type) => `${order.replace(/./g, `$&${bits}`)}_${type}`));
}

/** The core formats that are not compressed, in the order of their numbers. */
const CORE = [
  'UNDEFINED',
  'R4G4_UNORM_PACK8',
  ...['R4G4B4A4', 'B4G4R4A4', 'R5G6B5', 'B5G6R5', 'R5G5B5A1', 'B5G5R5A1', 'A1R5G5B5'].map(
    (each) => `${each}_UNORM_PACK16`,
  ),
  // The last stands for A8B8G8R8_*_PACK32, which has the same bytes.
  ...family(['R', 'RG', 'RGB', 'BGR', 'RGBA', 'BGRA', 'RGBA'], 8, [...INTEGER, 'SRGB']),
  ...['A2R10G10B10', 'A2B10G10R10'].flatMap((order) => INTEGER.map((type) => `${order}_${type}_PACK32`)),
  ...family(ORDERS, 16, [...INTEGER, 'SFLOAT']),
  ...family(ORDERS, 32, WIDE),
  ...family(ORDERS, 64, WIDE),
  ...['B10G11R11_UFLOAT_PACK32', 'E5B9G9R9_UFLOAT_PACK32', 'D16_UNORM', 'X8_D24_UNORM_PACK32', 'D32_SFLOAT', 'S8_UINT'],
  ...['D16_UNORM_S8_UINT', 'D24_UNORM_S8_UINT', 'D32_SFLOAT_S8_UINT'],
];

const NAMES = new Map(FORMATS.map(({ vulkan, name }) => [vulkan, name]));

export function formatNamed(vkFormat: number): string | undefined {
  return NAMES.get(CORE[vkFormat] ?? '');
}
