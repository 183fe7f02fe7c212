// One table of formats for images, texel buffers and vertex attributes. Names are WebGPU's, continued in the same
// pattern where WebGPU has no such format (`rgb8unorm`, `rg16sscaled`).

export type ChannelName = 'r' | 'g' | 'b' | 'a' | 'depth' | 'stencil';
export type ChannelType = 'unorm' | 'snorm' | 'uscaled' | 'sscaled' | 'uint' | 'sint' | 'float' | 'ufloat' | 'srgb';
export type Aspect = 'color' | 'depth' | 'stencil';

export interface Channel {
  readonly name: ChannelName;
  readonly type: ChannelType;
  readonly bits: number;
  /** In bits, from the least significant of a little-endian texel. */
  readonly offset: number;
}

/** One aspect of a texel as jobs hold it. Depth and stencil are written and read apart, as the APIs do. */
export interface TexelLayout {
  readonly bytes: number;
  /** In memory order. */
  readonly channels: readonly Channel[];
}

export interface Format {
  readonly name: string;
  /** The `VkFormat`, less `VK_FORMAT_`. */
  readonly vulkan: string;
  /** Its name as a vertex format, in WebGPU's pattern: `float32x2` for `rg32float`. */
  readonly vertex?: string;
  readonly aspects: Readonly<Partial<Record<Aspect, TexelLayout>>>;
}

type Field = readonly [name: ChannelName, bits: number, type: ChannelType];

function layout(fields: readonly Field[], bytes?: number): TexelLayout {
  let end = 0;
  const channels = fields.map(([name, bits, type]): Channel => {
    end += bits;
    return { name, bits, type: type === 'srgb' && name === 'a' ? 'unorm' : type, offset: end - bits };
  });
  return { bytes: bytes ?? end / 8, channels };
}

const NORMAL: readonly ChannelType[] = ['unorm', 'snorm', 'uscaled', 'sscaled', 'uint', 'sint'];
const TYPES_BY_BITS: readonly (readonly [number, readonly ChannelType[]])[] = [
  [8, [...NORMAL, 'srgb']],
  [16, [...NORMAL, 'float']],
  [32, ['uint', 'sint', 'float']],
  [64, ['uint', 'sint', 'float']],
];
const ORDERS: readonly (readonly ChannelName[])[] = [
  ['r'],
  ['r', 'g'],
  ['r', 'g', 'b'],
  ['r', 'g', 'b', 'a'],
  ['b', 'g', 'r'],
  ['b', 'g', 'r', 'a'],
];

const vulkanType = (type: ChannelType): string => (type === 'float' ? 'SFLOAT' : type.toUpperCase());

function regular(order: readonly ChannelName[], bits: number, type: ChannelType): Format {
  const count = order.length === 1 ? '' : `x${order.length}`;
  return {
    name: `${order.join('')}${bits}${type === 'srgb' ? 'unorm-srgb' : type}`,
    vulkan: `${order.map((name) => name.toUpperCase() + bits).join('')}_${vulkanType(type)}`,
    vertex: type === 'srgb' ? undefined : `${type}${bits}${count}${order[0] === 'b' ? '-bgra' : ''}`,
    aspects: { color: layout(order.map((name) => [name, bits, type])) },
  };
}

/** `widths` run from the least significant bit; Vulkan's names run from the most. */
function packed(
  name: string,
  type: ChannelType,
  widths: Partial<Record<ChannelName, number>>,
  vertex?: string,
): Format {
  const fields = Object.keys(widths).flatMap((key) =>
    (['r', 'g', 'b', 'a'] as const)
      .filter((each) => each === key)
      .map((each): Field => [each, widths[each] ?? 0, type]),
  );
  const color = layout(fields);
  const order = fields.map(([channel, bits]) => channel.toUpperCase() + bits).reverse();
  return { name, vertex, vulkan: `${order.join('')}_${vulkanType(type)}_PACK${color.bytes * 8}`, aspects: { color } };
}

const depth16 = layout([['depth', 16, 'unorm']]);
const depth24 = layout([['depth', 24, 'unorm']], 4);
const depth32 = layout([['depth', 32, 'float']]);
const stencil = layout([['stencil', 8, 'uint']]);

export const FORMATS: readonly Format[] = [
  ...TYPES_BY_BITS.flatMap(([bits, types]) =>
    ORDERS.filter((order) => bits === 8 || order[0] === 'r').flatMap((order) =>
      types.map((type) => regular(order, bits, type)),
    ),
  ),
  ...NORMAL.flatMap((type) => [
    packed(`rgb10a2${type}`, type, { r: 10, g: 10, b: 10, a: 2 }, `${type}10-10-10-2`),
    packed(`bgr10a2${type}`, type, { b: 10, g: 10, r: 10, a: 2 }),
  ]),
  packed('rg11b10ufloat', 'ufloat', { r: 11, g: 11, b: 10 }),
  packed('b5g6r5unorm', 'unorm', { b: 5, g: 6, r: 5 }),
  packed('r5g6b5unorm', 'unorm', { r: 5, g: 6, b: 5 }),
  packed('bgr5a1unorm', 'unorm', { b: 5, g: 5, r: 5, a: 1 }),
  packed('a1bgr5unorm', 'unorm', { a: 1, b: 5, g: 5, r: 5 }),
  packed('a1rgb5unorm', 'unorm', { a: 1, r: 5, g: 5, b: 5 }),
  packed('abgr4unorm', 'unorm', { a: 4, b: 4, g: 4, r: 4 }),
  packed('argb4unorm', 'unorm', { a: 4, r: 4, g: 4, b: 4 }),
  { name: 'depth16unorm', vulkan: 'D16_UNORM', aspects: { depth: depth16 } },
  { name: 'depth24plus', vulkan: 'X8_D24_UNORM_PACK32', aspects: { depth: depth24 } },
  { name: 'depth32float', vulkan: 'D32_SFLOAT', aspects: { depth: depth32 } },
  { name: 'stencil8', vulkan: 'S8_UINT', aspects: { stencil } },
  { name: 'depth16unorm-stencil8', vulkan: 'D16_UNORM_S8_UINT', aspects: { depth: depth16, stencil } },
  { name: 'depth24plus-stencil8', vulkan: 'D24_UNORM_S8_UINT', aspects: { depth: depth24, stencil } },
  { name: 'depth32float-stencil8', vulkan: 'D32_SFLOAT_S8_UINT', aspects: { depth: depth32, stencil } },
];

const byName = new Map(FORMATS.map((format) => [format.name, format]));

/** For a name in a job, which whoever built the job has checked. */
export function formatOf(name: string): Format {
  const format = byName.get(name);
  if (!format) throw new Error(`internal error: no format is named ${name}`);
  return format;
}

export function texelLayout(name: string, aspect: Aspect): TexelLayout {
  const texel = formatOf(name).aspects[aspect];
  if (!texel) throw new Error(`internal error: ${name} has no ${aspect} aspect`);
  return texel;
}

/** The kind of scalar that a shader reads from or writes to the channel. */
export function scalarClass({ type }: Channel): 'float' | 'sint' | 'uint' {
  return type === 'sint' || type === 'uint' ? type : 'float';
}
