import type { PackedPicture } from '../page-data.js';
import { h } from './dom.js';

export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
  readonly samples16?: Uint16Array;
}

export async function inflate(base64: string, format: CompressionFormat): Promise<Uint8Array> {
  const packed = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream(format));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export async function unpack({ width, height, ...packed }: PackedPicture): Promise<Pixels> {
  const data = await inflate(packed.data, 'deflate');
  for (let at = 4; at < data.length; at++) data[at] = (data[at] ?? 0) + (data[at - 4] ?? 0);
  const deep = packed.samples16 === undefined ? undefined : await inflate(packed.samples16, 'deflate');
  return { width, height, data, samples16: deep && new Uint16Array(deep.buffer) };
}

export function pixelAt(image: Pixels | undefined, x: number, y: number): number[] | undefined {
  if (!image || x >= image.width || y >= image.height) return undefined;
  const at = (y * image.width + x) * 4;
  return [...(image.samples16 ?? image.data).subarray(at, at + 4)];
}

export function canvasOf({ width, height }: Pixels, label: string): HTMLCanvasElement {
  return h('canvas', { width, height, role: 'img', 'aria-label': label });
}

/** Tests often keep data in alpha, which would hide the colours. */
export function paint(canvas: HTMLCanvasElement, image: Pixels, opaque: boolean): void {
  const data = new Uint8ClampedArray(image.data);
  if (opaque) for (let at = 3; at < data.length; at += 4) data[at] = 255;
  canvas.getContext('2d')?.putImageData(new ImageData(data, image.width, image.height), 0, 0);
}
