import { dirname } from 'node:path';
import { messageOf } from '../base/errors.js';
import { displayPath } from '../base/files.js';
import { writeInside } from '../base/output.js';
import { comparePair, compareValues } from './buffer.js';
import type { Expectation, Mismatch } from './expectation.js';
import type { PictureComparer } from './expected-images.js';
import { compareColor, type ImageMismatch } from './image.js';
import { encodePng } from './png.js';

export interface CompareContext {
  /** What the read command with this index in the script gave. */
  bytesOf(read: number): Uint8Array;
  readonly comparePicture: PictureComparer;
  /** The start of the paths of the pictures that a failure leaves. Without it, none is written. */
  readonly picturePrefix?: string;
}

async function savePictures({ pictures, ...mismatch }: ImageMismatch, prefix: string | undefined): Promise<Mismatch> {
  if (prefix === undefined) return mismatch;
  const files: Record<string, string> = {};
  const notes: string[] = [];
  try {
    for (const [role, { width, height, data }] of Object.entries(pictures)) {
      const path = displayPath(`${prefix}.${role}.png`);
      writeInside([{ folder: dirname(prefix), path, content: await encodePng({ width, height, data }) }]);
      files[role] = path;
      if (role !== 'expected') notes.push(`  ${role}: ${path}`);
    }
  } catch (error) {
    notes.push(`  ${messageOf(error)}`);
  }
  return { ...mismatch, message: [mismatch.message, ...notes].join('\n'), image: { ...mismatch.image, files } };
}

/** Undefined if the expectation is met. Throws `UserError` for one that is itself wrong or that compares nothing. */
export async function compare(expectation: Expectation, context: CompareContext): Promise<Mismatch | undefined> {
  const bytes = context.bytesOf(expectation.read);
  if (expectation.kind === 'values') return compareValues(expectation, bytes);
  if (expectation.kind === 'pair') return comparePair(expectation, bytes, context.bytesOf(expectation.other.read));
  const mismatch =
    expectation.kind === 'color' ? compareColor(expectation, bytes) : await context.comparePicture(expectation, bytes);
  return mismatch && savePictures(mismatch, context.picturePrefix);
}
