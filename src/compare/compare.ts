import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { messageOf } from '../base/errors.js';
import { displayPath } from '../base/files.js';
import { writeInside } from '../base/output.js';
import { comparePair, compareValues } from './buffer.js';
import type { ColorExpectation, Expectation, ImageValues, Mismatch, PictureExpectation } from './expectation.js';
import type { PictureComparer } from './expected-images.js';
import { compareColor, type ImageMismatch } from './image.js';
import { inRgbaOrder, isRgba8 } from './picture.js';
import { encodePng } from './png.js';

export interface CompareContext {
  /** What the read command with this index in the script gave. */
  bytesOf(read: number): Uint8Array;
  readonly comparePicture: PictureComparer;
  /** The start of the paths of the pictures that a failure leaves. Without it, none is written. */
  readonly picturePrefix?: string;
}

function valuesOf(expectation: ColorExpectation | PictureExpectation): ImageValues {
  const { texel, size, rect, layer } = expectation;
  const region = { texel: inRgbaOrder(texel), size, rect, layer };
  if (expectation.kind === 'picture') return region;
  const color = Object.entries(expectation.color).map(([name, value]) => [name, String(value)]);
  return { ...region, color: Object.fromEntries(color), normalized: expectation.normalized };
}

async function savePictures(
  { pictures, ...mismatch }: ImageMismatch,
  expectation: ColorExpectation | PictureExpectation,
  bytes: Uint8Array,
  prefix: string | undefined,
): Promise<Mismatch> {
  if (prefix === undefined) return mismatch;
  const folder = dirname(prefix);
  function save(name: string, content: Uint8Array): string {
    const path = displayPath(`${prefix}.${name}`);
    writeInside([{ folder, path, content }]);
    return path;
  }
  const files: Record<string, string> = {};
  let values: ImageValues | undefined;
  const notes: string[] = [];
  try {
    for (const [role, picture] of Object.entries(pictures)) {
      files[role] = save(`${role}.png`, await encodePng(picture));
      if (role !== 'expected') notes.push(`  ${role}: ${files[role]}`);
    }
    const texels = isRgba8(expectation.texel)
      ? undefined
      : await promisify(gzip)(bytes, { level: constants.Z_BEST_SPEED });
    values = { ...valuesOf(expectation), file: texels && save('texels.gz', texels) };
  } catch (error) {
    notes.push(`  ${messageOf(error)}`);
  }
  return { ...mismatch, message: [mismatch.message, ...notes].join('\n'), image: { ...mismatch.image, files, values } };
}

/** Undefined if the expectation is met. Throws `UserError` for one that is itself wrong or that compares nothing. */
export async function compare(expectation: Expectation, context: CompareContext): Promise<Mismatch | undefined> {
  const bytes = context.bytesOf(expectation.read);
  if (expectation.kind === 'values') return compareValues(expectation, bytes);
  if (expectation.kind === 'pair') return comparePair(expectation, bytes, context.bytesOf(expectation.other.read));
  const mismatch =
    expectation.kind === 'color' ? compareColor(expectation, bytes) : await context.comparePicture(expectation, bytes);
  return mismatch && savePictures(mismatch, expectation, bytes, context.picturePrefix);
}
