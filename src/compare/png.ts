import { messageOf, UserError } from '../base/errors.js';
import { MEBIBYTE, readBytes } from '../base/files.js';

const MAX_PNG_BYTES = 256 * MEBIBYTE;
const MAX_PNG_PIXELS = 64 * MEBIBYTE;
/** In the header chunk, which always comes first. */
const BIT_DEPTH_OFFSET = 24;
const SIGNATURE = '\x89PNG\r\n\x1a\n';

/** Four bytes a pixel, top row first, alpha not premultiplied. */
export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
  /** For a PNG of 16 bits a channel, its samples. `data` then has only their high bytes. */
  readonly samples16?: Uint16Array;
}

export function pictureOf16(width: number, height: number, samples16: Uint16Array): Picture {
  return { width, height, samples16, data: new Uint8Array(samples16.map((sample) => sample >> 8)) };
}

async function loadSharp(): Promise<typeof import('sharp').default> {
  const { default: sharp } = await import('sharp');
  sharp.cache(false);
  return sharp;
}

/** For a moment when there is nothing else to do. A failure comes again, and is reported, with the first image. */
export function preloadPng(): void {
  loadSharp().catch(() => {});
}

/** The stored values: a colour profile in the file is not applied. */
export async function readPng(file: string): Promise<Picture> {
  const bytes = readBytes(file, MAX_PNG_BYTES);
  if (bytes.toString('latin1', 0, SIGNATURE.length) !== SIGNATURE) throw new UserError(`${file} is not a PNG`);
  const sharp = await loadSharp();
  try {
    const isDeep = bytes[BIT_DEPTH_OFFSET] === 16;
    const { data, info } = await sharp(bytes, { ignoreIcc: true, limitInputPixels: MAX_PNG_PIXELS })
      .toColourspace(isDeep ? 'rgb16' : 'srgb')
      .ensureAlpha()
      .raw({ depth: isDeep ? 'ushort' : 'uchar' })
      .toBuffer({ resolveWithObject: true });
    if (!isDeep) return { width: info.width, height: info.height, data };
    return pictureOf16(info.width, info.height, new Uint16Array(data.buffer, data.byteOffset, data.length / 2));
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${messageOf(error)}`);
  }
}

export async function encodePng({ width, height, data, samples16 }: Picture): Promise<Uint8Array> {
  const sharp = await loadSharp();
  return sharp(samples16 ?? data, { raw: { width, height, channels: 4 }, limitInputPixels: false })
    .toColourspace(samples16 ? 'rgb16' : 'srgb')
    .png()
    .toBuffer();
}
