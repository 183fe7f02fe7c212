// BUFFER and IMAGE, and their initializers.
import { dirname, resolve } from 'node:path';
import { UserError } from '../base/errors.js';
import { decodeText, MEBIBYTE, readBytes } from '../base/files.js';
import { encodeValues, isFloat, locate, type Value, viewOf, writeField } from '../compare/fields.js';
import { checkFitsByte } from '../compare/picture.js';
import { type Picture, readPng } from '../compare/png.js';
import { MAX_IMAGE_EXTENT, MAX_RESOURCE_BYTES, MAX_TOTAL_BYTES } from '../scene/limits.js';
import { layOut } from './layout.js';
import type { AmberBuffer, AmberFile } from './model.js';
import { readType } from './structs.js';
import { named, Tokens } from './tokens.js';
import { type DataType, formatOfType } from './types.js';
import { asStored, readValue, valueFor } from './values.js';

/** Of a script, and of a text file of values. */
export const MAX_TEXT_BYTES = 16 * MEBIBYTE;
const MAX_MIP_LEVELS = Math.log2(MAX_IMAGE_EXTENT) + 1;

/** Reads a path, which is relative to the script, and has `load` read that file; a failure names the script's line. */
export function withFile<Result>({ tokens, files }: AmberFile, load: (path: string) => Result): Result {
  const path = resolve(dirname(tokens.file), tokens.name("a file's path"));
  files.push(path);
  try {
    return load(path);
  } catch (error) {
    return blame(tokens, error);
  }
}

function blame(tokens: Tokens, error: unknown): never {
  if (error instanceof UserError) tokens.fail(error.message);
  throw error;
}

export function checkBytes(tokens: Tokens, name: string, bytes: number, line?: number): void {
  if (bytes > MAX_RESOURCE_BYTES)
    tokens.fail(`${name} takes ${bytes} bytes, past the limit of ${MAX_RESOURCE_BYTES / MEBIBYTE} MiB`, line);
}

/** To be called before its data is made. */
function reserve(file: AmberFile, buffer: AmberBuffer, count: number): void {
  const bytes = count * buffer.layout.bytes;
  buffer.count = count;
  checkBytes(file.tokens, buffer.name, bytes, buffer.line);
  file.allocated += bytes;
  if (file.allocated > MAX_TOTAL_BYTES)
    file.tokens.fail(`the buffers are past the limit of ${MAX_TOTAL_BYTES / MEBIBYTE} MiB in all`);
}

export function declare({ tokens }: AmberFile, name: string, type: DataType): AmberBuffer {
  const packing = tokens.at('STD140', 'STD430')
    ? tokens.choice({ STD140: 'std140', STD430: 'std430' } as const)
    : 'std430';
  const layout = layOut(type, packing, (cause) => tokens.fail(cause));
  return {
    name,
    line: tokens.line,
    type,
    layout,
    count: 0,
    size: [1, 1, 1],
    dimension: '2d',
    mipLevels: 1,
    samples: 1,
  };
}

/** `stated` is the count that the buffer must then have, if any. */
function takeValues(file: AmberFile, buffer: AmberBuffer, values: readonly Value[], stated?: number): void {
  const { name, layout, line } = buffer;
  const count = values.length / layout.channels.length;
  if (!Number.isInteger(count)) {
    file.tokens.fail(
      `${name} has ${values.length} values, which do not fill elements of ${layout.channels.length}`,
      line,
    );
  }
  if (stated !== undefined && stated !== count)
    file.tokens.fail(`${name} has ${stated} elements, and its data ${count}`, line);
  reserve(file, buffer, count);
  buffer.data = encodeValues(layout, values);
}

function storedValue(tokens: Tokens, { layout }: AmberBuffer, index: number): Value {
  return asStored(locate(layout, index)[1], readValue(tokens, layout, index));
}

function readData(file: AmberFile, buffer: AmberBuffer, stated?: number): void {
  const { tokens } = file;
  const values: Value[] = [];
  tokens.block(`the DATA of ${buffer.name}`, () => values.push(storedValue(tokens, buffer, values.length)));
  takeValues(file, buffer, values, stated);
}

function readFill(file: AmberFile, buffer: AmberBuffer, count: number): void {
  const { tokens } = file;
  const { layout } = buffer;
  const value = tokens.value('the value to fill with');
  reserve(file, buffer, count);
  if (Object.is(value, 0)) return;
  const element = encodeValues(
    layout,
    layout.channels.map((field) => asStored(field, valueFor(tokens, field, value))),
  );
  buffer.data = Buffer.alloc(count * layout.bytes, element);
}

function readSeries(file: AmberFile, buffer: AmberBuffer, count: number): void {
  const { tokens } = file;
  const { layout, type } = buffer;
  const [, field] = locate(layout, 0);
  if (layout.channels.length > 1) tokens.fail(`SERIES_FROM needs a scalar type, not ${type.name}`);
  let value = readValue(tokens, layout, 0);
  tokens.keyword('INC_BY');
  const step = readValue(tokens, layout, 0);
  reserve(file, buffer, count);
  buffer.data = new Uint8Array(count * layout.bytes);
  const view = viewOf(buffer.data);
  for (let index = 0; index < count; index++) {
    writeField(view, index * layout.bytes, field, asStored(field, value));
    if (typeof value === 'bigint') value += BigInt(step);
    else value = isFloat(field) ? value + Number(step) : (value + Number(step)) | 0;
  }
}

function takeBytes(file: AmberFile, buffer: AmberBuffer, bytes: Uint8Array): void {
  reserve(file, buffer, Math.floor(bytes.length / buffer.layout.bytes));
  buffer.data = bytes.subarray(0, buffer.count * buffer.layout.bytes);
}

/** Amber would drop the low bits of a 16-bit PNG, and an image that differs in them would pass. */
async function readPng8(path: string): Promise<Picture> {
  const picture = await readPng(path);
  picture.samples16?.forEach(checkFitsByte);
  return picture;
}

/** The file's length wins over a stated `SIZE`. */
async function readFile(file: AmberFile, buffer: AmberBuffer): Promise<void> {
  const { tokens } = file;
  if (tokens.accept('BINARY'))
    takeBytes(
      file,
      buffer,
      withFile(file, (path) => readBytes(path, MAX_RESOURCE_BYTES)),
    );
  else if (tokens.accept('TEXT')) {
    const values: Value[] = [];
    withFile(file, (path) => {
      const text = new Tokens(path, decodeText(readBytes(path, MAX_TEXT_BYTES)));
      while (text.skipLines() && !text.at('END')) values.push(storedValue(text, buffer, values.length));
    });
    takeValues(file, buffer, values);
  } else {
    tokens.accept('PNG');
    if (buffer.layout.bytes !== 4)
      tokens.fail(`a PNG gives four bytes a pixel, and ${buffer.type.name} has ${buffer.layout.bytes}`);
    const { width, height, data } = await withFile(file, readPng8).catch((error) => blame(tokens, error));
    takeBytes(file, buffer, data);
    buffer.size = [width, height, 1];
  }
}

/** For a buffer whose count is known. With no initializer it is zeroed. */
function readInitializer(file: AmberFile, buffer: AmberBuffer, count: number): void {
  const { tokens } = file;
  if (tokens.accept('DATA')) readData(file, buffer, count);
  else {
    if (tokens.atLineEnd) reserve(file, buffer, count);
    else tokens.choice({ FILL: readFill, SERIES_FROM: readSeries }, 'FILL, SERIES_FROM or DATA')(file, buffer, count);
    tokens.endLine();
  }
}

const readExtent = (tokens: Tokens, what: string): number => tokens.integer(`the ${what}`, 1, MAX_RESOURCE_BYTES);
const readMipLevels = (tokens: Tokens): number => tokens.integer('the count of mip levels', 1, MAX_MIP_LEVELS);

function readSamples(tokens: Tokens): number {
  const samples = tokens.integer('the count of samples', 1, 64);
  return Number.isInteger(Math.log2(samples))
    ? samples
    : tokens.fail(`the count of samples is a power of two, not ${samples}`);
}

function add({ tokens, buffers }: AmberFile, buffer: AmberBuffer): void {
  if (buffer.data && Object.keys(formatOfType(buffer.type)?.aspects ?? {}).length > 1) {
    tokens.unsupported(`initial data for ${buffer.type.name}, whose depth and stencil lie apart,`, buffer.line);
  }
  buffers.add(buffer.name, buffer);
}

export async function parseBuffer(file: AmberFile): Promise<void> {
  const { tokens } = file;
  const name = file.buffers.fresh();
  const byFormat = tokens.choice({ FORMAT: true, DATA_TYPE: false });
  const buffer = declare(file, name, readType(file));
  if (byFormat) {
    while (!tokens.atLineEnd) {
      const option = tokens.choice(named('MIP_LEVELS', 'SAMPLES', 'FILE'));
      if (option === 'FILE') await readFile(file, buffer);
      else if (option === 'SAMPLES') buffer.samples = readSamples(tokens);
      else buffer.mipLevels = readMipLevels(tokens);
    }
  } else {
    const form = tokens.choice(named('DATA', 'SIZE', 'WIDTH'));
    if (form === 'DATA') readData(file, buffer);
    else if (form === 'WIDTH') {
      buffer.size = [readExtent(tokens, 'WIDTH'), tokens.labelled('HEIGHT', 1, MAX_RESOURCE_BYTES), 1];
      readInitializer(file, buffer, buffer.size[0] * buffer.size[1]);
    } else {
      const count = tokens.integer('the SIZE');
      if (tokens.accept('FILE')) {
        await readFile(file, buffer);
        tokens.endLine();
      } else readInitializer(file, buffer, count);
    }
  }
  add(file, buffer);
}

export function parseImage(file: AmberFile): void {
  const { tokens } = file;
  const name = file.buffers.fresh();
  const extents: { WIDTH?: number; HEIGHT?: number; DEPTH?: number } = {};
  const shape: Partial<Pick<AmberBuffer, 'dimension' | 'mipLevels' | 'samples'>> = {};
  let declared: AmberBuffer | undefined;
  const readFormat = (): unknown => (declared = declare(file, name, readType(file)));
  const handlers = {
    FORMAT: readFormat,
    DATA_TYPE: readFormat,
    MIP_LEVELS: () => (shape.mipLevels = readMipLevels(tokens)),
    SAMPLES: () => (shape.samples = readSamples(tokens)),
    DIM_1D: () => (shape.dimension = '1d'),
    DIM_2D: () => (shape.dimension = '2d'),
    DIM_3D: () => (shape.dimension = '3d'),
    WIDTH: () => (extents.WIDTH = readExtent(tokens, 'WIDTH')),
    HEIGHT: () => (extents.HEIGHT = readExtent(tokens, 'HEIGHT')),
    DEPTH: () => (extents.DEPTH = readExtent(tokens, 'DEPTH')),
  };
  while (!tokens.atLineEnd && !tokens.at('FILL', 'SERIES_FROM', 'DATA')) tokens.choice<() => unknown>(handlers)();
  const buffer = Object.assign(declared ?? tokens.fail(`${name} needs a FORMAT or a DATA_TYPE`), shape);
  const needed = (['WIDTH', 'HEIGHT', 'DEPTH'] as const).slice(0, Number.parseInt(shape.dimension ?? '1d', 10));
  for (const extent of needed) if (!extents[extent]) tokens.fail(`${name} needs a ${extent}`);
  const { WIDTH = 1, HEIGHT = 1, DEPTH = 1 } = extents;
  buffer.size = [WIDTH, HEIGHT, DEPTH];
  readInitializer(file, buffer, WIDTH * HEIGHT * DEPTH);
  add(file, buffer);
}
