// What a scene puts in its buffers and images.
import { MEBIBYTE, readBytes } from '../base/files.js';
import {
  type ElementLayout,
  encodeValues,
  locate,
  misfit,
  scalarLayout,
  type Value,
  viewOf,
  writeField,
} from '../compare/fields.js';
import { inRgbaOrder, texelsOf } from '../compare/picture.js';
import { readPng } from '../compare/png.js';
import { formatOf, type TexelLayout } from '../job/formats.js';
import type { JobBuffer, Triple } from '../job/job.js';
import type { BytesDefinition, ElementDefinition, TexelsDefinition, ValueDefinition } from './definition.js';
import { MAX_RESOURCE_BYTES } from './limits.js';
import type { Place } from './place.js';

export function numberOf(value: ValueDefinition): Value {
  return typeof value === 'string' ? Number(value) : value;
}

export function numbersOf(values: ValueDefinition | readonly (ValueDefinition | ValueDefinition[])[]): Value[] {
  // `flat` is slow, and most lists are flat already.
  const isFlat = Array.isArray(values) && !values.some(Array.isArray);
  return (isFlat ? values : [values].flat(2)).map(numberOf);
}

export function checkSize(bytes: number, place: Place, limit: number = MAX_RESOURCE_BYTES, what = 'it takes'): void {
  if (bytes > limit) throw place.error(`${what} ${bytes} bytes, past the limit of ${limit / MEBIBYTE} MiB`);
}

export function elementLayout(definition: ElementDefinition, place: Place): ElementLayout {
  const { type, format = '', stride } = definition;
  place.oneOf(definition, ['type', 'format']);
  const texel = type ? undefined : formatOf(format).aspects.color;
  const layout = type ? scalarLayout(type) : texel && inRgbaOrder(texel);
  if (!layout) throw place.at('format').error('must be a colour format');
  if (stride !== undefined && stride < layout.bytes) {
    throw place.at('stride').error(`is less than the ${layout.bytes} bytes of an element`);
  }
  return { ...layout, bytes: stride ?? layout.bytes };
}

function checkFit(layout: ElementLayout, index: number, value: Value, place: Place): void {
  const cause = misfit(locate(layout, index)[1], value);
  if (cause) throw place.error(`at index ${index}, ${cause}`);
}

function encode(layout: ElementLayout, values: readonly Value[], place: Place): Uint8Array {
  const width = layout.channels.length;
  if (values.length % width !== 0) throw place.error(`its ${values.length} values are not whole elements of ${width}`);
  checkSize((values.length / width) * layout.bytes, place);
  for (const [index, value] of values.entries()) checkFit(layout, index, value, place);
  return encodeValues(layout, values);
}

function series(layout: ElementLayout, count: number, from: Value, step: Value, place: Place): Uint8Array {
  const exact = layout.channels[0]?.bits === 64 && [from, step].every((each) => Number.isInteger(Number(each)));
  const valueAt = (index: number): Value =>
    exact ? BigInt(from) + BigInt(step) * BigInt(index) : Number(from) + Number(step) * index;
  const length = count * layout.channels.length;
  for (const index of [0, Math.min(1, length - 1), length - 1]) checkFit(layout, index, valueAt(index), place);
  const bytes = new Uint8Array(count * layout.bytes);
  const view = viewOf(bytes);
  for (let index = 0; index < length; index++) writeField(view, ...locate(layout, index), valueAt(index));
  return bytes;
}

/** Notes the file as one that the scene depends on. */
export type UseFile = (path: string, place: Place) => string;

function firstBytes(definition: BytesDefinition, place: Place, useFile: UseFile): Uint8Array | undefined {
  const { data, fill, series: rising, file, count } = definition;
  if ([data, fill, rising, file].every((each) => each === undefined)) return undefined;
  const at = place.at(place.oneOf(definition, ['data', 'fill', 'series', 'file']));
  if (file !== undefined) return at.attempt(() => readBytes(useFile(file, at), MAX_RESOURCE_BYTES));
  const layout = elementLayout(definition, place);
  if (data) return encode(layout, numbersOf(data), at);
  if (count === undefined) throw at.error('needs a count');
  if (rising) return series(layout, count, numberOf(rising.from), numberOf(rising.step ?? 1), at);
  const element = layout.channels.map(() => numberOf(fill ?? 0));
  return Buffer.alloc(count * layout.bytes, encode(layout, element, at));
}

/** The bytes that its `count` asks for, known before anything is built. */
export function statedSize(definition: BytesDefinition, place: Place): number | undefined {
  return definition.count === undefined ? undefined : definition.count * elementLayout(definition, place).bytes;
}

export function bufferContents(definition: BytesDefinition, place: Place, useFile: UseFile): Omit<JobBuffer, 'label'> {
  const { fields = [] } = definition;
  const stated = statedSize(definition, place);
  checkSize(stated ?? 0, place);
  const first = firstBytes(definition, place, useFile);
  const parts = fields.map((field, index) => {
    const at = place.at('fields', index);
    const layout = elementLayout(field, at);
    const values = numbersOf(field.data);
    const end = field.offset + Math.ceil(values.length / layout.channels.length) * layout.bytes;
    return { at, layout, values, offset: field.offset, end };
  });
  const used = parts.reduce((most, { end }) => Math.max(most, end), first?.length ?? 0);
  checkSize(used, place);
  const size = stated ?? used;
  if (used > size) throw place.at('count').error(`gives ${size} bytes, and the contents take ${used}`);
  if (size === 0) throw place.error('is empty: give it data, a count, a file or fields');
  if (parts.length === 0) return { size, data: first };
  const data = new Uint8Array(used);
  data.set(first ?? []);
  const view = viewOf(data);
  for (const { at, layout, values, offset } of parts) {
    for (const [index, value] of values.entries()) {
      checkFit(layout, index, value, at.at('data'));
      const [element, field] = locate(layout, index);
      writeField(view, offset + element, field, value);
    }
  }
  return { size, data };
}

/** The tightly packed texels of one level. */
export async function levelContents(
  definition: TexelsDefinition,
  { texel, size: [width, height, layers] }: { readonly texel: TexelLayout; readonly size: Triple },
  place: Place,
  useFile: UseFile,
): Promise<Uint8Array> {
  const { data, fill, file } = definition;
  const at = place.at(place.oneOf(definition, ['data', 'fill', 'file']));
  const texels = width * height * layers;
  if (file === undefined) {
    const values = numbersOf(data ?? fill ?? []);
    const needed = texel.channels.length * (data ? texels : 1);
    if (values.length !== needed) throw at.error(`has ${values.length} values, and needs ${needed}`);
    return Buffer.alloc(texels * texel.bytes, encode(inRgbaOrder(texel), values, at));
  }
  const path = useFile(file, at);
  if (!/\.png$/i.test(path)) {
    const bytes = at.attempt(() => readBytes(path, MAX_RESOURCE_BYTES));
    if (bytes.length === texels * texel.bytes) return bytes;
    throw at.error(`${path} has ${bytes.length} bytes, and the image needs ${texels * texel.bytes}`);
  }
  const picture = await readPng(path).catch((error) => Promise.reject(at.blame(error)));
  if (picture.width === width && picture.height === height * layers) return at.attempt(() => texelsOf(picture, texel));
  throw at.error(`${path} is ${picture.width}x${picture.height}, and the image needs ${width}x${height * layers}`);
}
