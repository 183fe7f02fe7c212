// The values of one pixel, as they were compared. A picture has only a likeness of most formats' values.
import type { ImageValues } from '../../compare/expectation.js';
import { nearestStored, readField, shaderValue, type Value, viewOf } from '../../compare/fields.js';
import { isNormalized, levelOf, placeOf } from '../../compare/levels.js';
import { showValue } from '../../compare/relation.js';
import type { Channel } from '../../job/formats.js';
import type { PictureRole } from '../page-data.js';
import { faint, h, row, table } from './dom.js';
import { type Pixels, pixelAt } from './pixels.js';

export interface Compared {
  readonly images: Partial<Record<PictureRole, Pixels>>;
  /** Absent if the report has only the pictures. */
  readonly exact?: ImageValues & { readonly bytes: Uint8Array };
}

type Cells = readonly (string | undefined)[];

interface Reading {
  readonly channels: readonly string[];
  readonly expected: Cells;
  readonly actual: Cells;
  readonly stored?: Cells;
  readonly note?: string;
}

/** Exact for 64-bit integers. Nothing where either is no plain number, as with `> 3` or NaN. */
export function subtract(actual: string, expected: string): string {
  if ([actual, expected].every((text) => /^-?\d+$/.test(text))) return String(BigInt(actual) - BigInt(expected));
  const difference = Number(actual) - Number(expected);
  return Number.isFinite(difference) ? String(Number(difference.toPrecision(6))) : '';
}

function isCompared({ size: [width, height], rect, layer }: ImageValues, x: number, y: number): boolean {
  const area = rect ?? { x: 0, y: 0, width, height };
  const [across, down] = [x - area.x, (y % height) - area.y];
  const isInside = across >= 0 && across < area.width && down >= 0 && down < area.height;
  return isInside && (layer === undefined || layer === Math.floor(y / height));
}

function ofPictures({ images }: Compared, x: number, y: number): Reading {
  const [expected = [], actual = []] = [images.expected, images.actual].map((each) => pixelAt(each, x, y)?.map(String));
  const note = "These are the pictures' values, which are rounded and clamped unless the format has 8 bits a channel.";
  return { channels: ['r', 'g', 'b', 'a'], expected, actual, note };
}

function readingOf(compared: Compared, x: number, y: number): Reading {
  const { images, exact } = compared;
  if (!exact) return ofPictures(compared, x, y);
  const { texel, size, bytes, color, normalized } = exact;
  const at = (y * size[0] + x) * texel.bytes;
  const isThere = x < size[0] && at + texel.bytes <= bytes.length;
  const each = (show: (stored: Value, channel: Channel) => string): Cells =>
    texel.channels.map((channel) => (isThere ? show(readField(viewOf(bytes), at, channel), channel) : undefined));
  const channels = texel.channels.map(({ name }) => name);
  if (color) {
    const show = (value: Value, channel: Channel): string =>
      normalized && isNormalized(channel) ? String(Number(Number(value).toFixed(4))) : showValue(value, channel);
    const expected = texel.channels.map((channel) => {
      const text = isCompared(exact, x, y) ? color[channel.name] : undefined;
      return text === undefined || channel.bits === 64 ? text : show(nearestStored(channel, Number(text)), channel);
    });
    const actual = each((stored, channel) => show(normalized ? shaderValue(channel, stored) : stored, channel));
    return { channels, expected, actual };
  }
  const top = images.expected?.samples16 ? 65_535 : 255;
  const levels = pixelAt(images.expected, x, y);
  const expected = texel.channels.map((channel) => levels?.[placeOf(channel)]?.toString());
  const [actual, stored] = [each((value, channel) => String(levelOf(channel, value, top))), each(showValue)];
  if (actual.join() === stored.join()) return { channels, expected, actual };
  return { channels, expected, actual, stored, note: `Expected and actual are in the PNG's steps, from 0 to ${top}.` };
}

export function showReadout(compared: Compared, x: number, y: number, pinned: boolean): HTMLElement[] {
  const { channels, expected, actual, stored, note } = readingOf(compared, x, y);
  const differences = actual.map((value, at) => {
    const wanted = expected[at];
    if (value === undefined || wanted === undefined) return undefined;
    return value === wanted ? '0' : subtract(value, wanted) || 'unequal';
  });
  // The difference image is red where a pixel is wrong, and grey elsewhere.
  const mark = pixelAt(compared.images.difference, x, y);
  const isWrong = mark?.[1] === 0;
  const rows = Object.entries({ expected, actual, difference: differences, ...(stored && { stored }) }).map(
    ([name, values]) => {
      const isBad = (at: number): boolean => isWrong && (differences[at] ?? '0') !== '0';
      return row([name, ...channels.map((_, at) => h('span', { class: isBad(at) && 'bad' }, values[at] ?? '-'))]);
    },
  );
  const verdict = isWrong
    ? 'is wrong'
    : compared.exact && !isCompared(compared.exact, x, y)
      ? 'was not compared'
      : 'passes';
  const remarks = [
    pinned ? 'Pinned: click it again or press Escape to let go.' : 'Click or tap a pixel to pin it.',
    note,
  ];
  return [
    table('values', [`pixel (${x}, ${y})`, ...channels.map((name) => name.toUpperCase())], rows),
    ...(mark ? [h('p', { class: isWrong ? 'bad' : 'good' }, `This pixel ${verdict}.`)] : []),
    faint(remarks.filter(Boolean).join(' ')),
  ];
}
