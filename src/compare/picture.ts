// Texels to pictures and back.
import { UserError } from '../base/errors.js';
import type { Channel, TexelLayout } from '../job/formats.js';
import { isFloat, misfit, readField, viewOf, writeField } from './fields.js';
import { isNormalized, levelOf, OPAQUE, PLACES, placeOf, storedOf } from './levels.js';
import { type Picture, pictureOf16 } from './png.js';

export const RGBA = ['r', 'g', 'b', 'a'] as const;
const OPAQUE_16 = 65_535;

/** The same texel with its channels listed as users write them, whatever their order in memory. */
export function inRgbaOrder(texel: TexelLayout): TexelLayout {
  return { ...texel, channels: texel.channels.toSorted((a, b) => placeOf(a) - placeOf(b)) };
}

export function isRgba8({ bytes, channels }: TexelLayout): boolean {
  const plain = ({ type, name }: Channel, index: number): boolean =>
    name === RGBA[index] && (type === 'unorm' || type === 'srgb' || type === 'uint');
  return bytes === 4 && channels.length === 4 && channels.every((each, i) => each.bits === 8 && plain(each, i));
}

/** The greatest sample of the picture. */
export const topOf = ({ samples16 }: Picture): number => (samples16 ? OPAQUE_16 : OPAQUE);
export const samplesOf = ({ samples16, data }: Picture): Uint8Array | Uint16Array => samples16 ?? data;

export interface Likeness extends Picture {
  /** 1 for each pixel that had to be clamped; absent if none was. */
  readonly clamped?: Uint8Array;
}

/** `top` is the greatest sample, and so chooses 8 or 16 bits. */
export function pictureOf(
  bytes: Uint8Array,
  texel: TexelLayout,
  width: number,
  height: number,
  top: number = OPAQUE,
): Likeness {
  if (top === OPAQUE && isRgba8(texel)) return { width, height, data: bytes };
  const view = viewOf(bytes);
  const data = new (top === OPAQUE ? Uint8Array : Uint16Array)(width * height * 4);
  let clamped: Uint8Array | undefined;
  for (let pixel = 0; pixel < width * height; pixel++) {
    data[pixel * 4 + 3] = top;
    for (const channel of texel.channels) {
      const level = levelOf(channel, readField(view, pixel * texel.bytes, channel), top);
      for (const place of PLACES[channel.name]) data[pixel * 4 + place] = Math.min(Math.max(level, 0), top);
      if (level >= 0 && level <= top) continue;
      clamped ??= new Uint8Array(width * height);
      clamped[pixel] = 1;
    }
  }
  return data instanceof Uint8Array
    ? { width, height, data, clamped }
    : { ...pictureOf16(width, height, data), clamped };
}

/** Throws where 8 bits would drop a part of a 16-bit sample. */
export function checkFitsByte(sample: number): void {
  if (sample % (OPAQUE_16 / OPAQUE) === 0) return;
  throw new UserError(`the PNG has 16 bits a channel, and 8 bits cannot hold its sample ${sample}`);
}

/** Throws `UserError` for a sample that its channel cannot hold. */
export function texelsOf(picture: Picture, texel: TexelLayout): Uint8Array {
  const { width, height, data, samples16 } = picture;
  if (!samples16 && isRgba8(texel)) return data;
  const [samples, top] = [samplesOf(picture), topOf(picture)];
  const bytes = new Uint8Array(width * height * texel.bytes);
  const view = viewOf(bytes);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (const channel of texel.channels) {
      const sample = samples[pixel * 4 + placeOf(channel)] ?? 0;
      if (samples16 && channel.bits <= 8) checkFitsByte(sample);
      const stored = storedOf(channel, sample, top);
      const cause =
        samples16 && channel.bits > 8 && !isFloat(channel) && !isNormalized(channel) && misfit(channel, stored);
      if (cause) throw new UserError(`in the PNG, ${cause}`);
      writeField(view, pixel * texel.bytes, channel, stored);
    }
  }
  return bytes;
}

/** Wrong pixels in red, over a faint grey copy of the picture. */
export function differenceOf({ width, height, data }: Picture, wrong: Uint8Array): Picture {
  const difference = new Uint8Array(data.length).fill(OPAQUE);
  for (let pixel = 0; pixel < wrong.length; pixel++) {
    const at = pixel * 4;
    const brightness = ((data[at] ?? 0) + (data[at + 1] ?? 0) + (data[at + 2] ?? 0)) / 3;
    if (wrong[pixel]) difference.fill(0, at + 1, at + 3);
    else difference.fill(192 + brightness / 4, at, at + 3);
  }
  return { width, height, data: difference };
}
