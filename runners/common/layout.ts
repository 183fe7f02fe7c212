// Where the bytes of an image level lie in a buffer. Jobs pack rows tightly; an API may want them aligned.
import { texelLayout } from '../../src/job/formats.js';
import { type ImageLevel, type Job, levelSize, type Triple } from '../../src/job/job.js';
import { required } from '../../src/job/runner.js';

export interface LevelLayout {
  /** Width, height, and depth or array layers. */
  readonly size: Triple;
  /** Over all slices. */
  readonly rows: number;
  /** A row's texels alone. */
  readonly rowBytes: number;
  /** From one row to the next. */
  readonly rowPitch: number;
  /** `rows` times `rowBytes`: the level as a job holds it. */
  readonly packedBytes: number;
  /** `rows` times `rowPitch`. */
  readonly paddedBytes: number;
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

export function levelLayout(job: Pick<Job, 'images'>, level: ImageLevel, rowAlignment = 1): LevelLayout {
  const image = required(job.images[level.image], `image ${level.image}`);
  const size = levelSize(image, level.mipLevel);
  const rows = size[1] * size[2];
  const rowBytes = size[0] * texelLayout(image.format, level.aspect).bytes;
  const rowPitch = alignUp(rowBytes, rowAlignment);
  return { size, rows, rowBytes, rowPitch, packedBytes: rows * rowBytes, paddedBytes: rows * rowPitch };
}

/** Always a copy, so `padded` may be mapped memory. */
export function unpadRows(padded: Uint8Array, { rows, rowBytes, rowPitch }: LevelLayout): Uint8Array {
  const packed = new Uint8Array(rows * rowBytes);
  for (let row = 0; row < rows; row++) {
    packed.set(padded.subarray(row * rowPitch, row * rowPitch + rowBytes), row * rowBytes);
  }
  return packed;
}
