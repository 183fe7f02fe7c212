// The HTML page's tables of texts and pictures: each is held once, and all within a size that a browser opens.
import { createHash } from 'node:crypto';
import { deflateSync, gunzipSync } from 'node:zlib';
import { messageOf } from '../base/errors.js';
import { MEBIBYTE, readBytes } from '../base/files.js';
import { readPng } from '../compare/png.js';
import type { PackedPicture, PageData, Reference } from './page-data.js';

const ROOM_FOR_TEXT = 24 * MEBIBYTE;
const ROOM_FOR_PICTURES = 48 * MEBIBYTE;
const ROOM_FOR_TEXELS = 24 * MEBIBYTE;
/** Of one image, unpacked. */
const MOST_TEXEL_BYTES = 64 * MEBIBYTE;
/** Browsers promise no larger canvas. */
const MOST_PIXELS = 4096 * 4096;
const LONGEST_SIDE = 16_384;

class Table<Entry> {
  readonly entries: Entry[] = [];
  readonly #references = new Map<string, Reference>();
  #room: number;

  constructor(
    room: number,
    private readonly sizeOf: (entry: Entry) => number,
  ) {
    this.#room = room;
  }

  /** `elsewhere` says where to look once the table is full. */
  async add(content: string | Uint8Array, make: () => Entry | Promise<Entry>, elsewhere: string): Promise<Reference> {
    const key = createHash('sha256').update(content).digest('base64');
    const known = this.#references.get(key);
    if (known !== undefined) return known;
    if (this.#room <= 0) return { absent: `The page is full; see ${elsewhere}.` };
    const entry = await make();
    this.#room -= this.sizeOf(entry);
    this.#references.set(key, this.entries.length);
    return this.entries.push(entry) - 1;
  }

  async addFile(path: string, make: (path: string, bytes: Buffer) => Entry | Promise<Entry>): Promise<Reference> {
    try {
      const bytes = readBytes(path, ROOM_FOR_PICTURES);
      return await this.add(bytes, () => make(path, bytes), path);
    } catch (error) {
      return { absent: messageOf(error) };
    }
  }
}

async function packPicture(path: string): Promise<PackedPicture> {
  const { width, height, data, samples16 } = await readPng(path);
  if (width * height > MOST_PIXELS || Math.max(width, height) > LONGEST_SIDE) {
    throw new Error(`at ${width}x${height} it is too large for the page; see ${path}`);
  }
  for (let at = data.length - 1; at >= 4; at--) data[at] = (data[at] ?? 0) - (data[at - 4] ?? 0);
  const pack = (samples: Uint8Array | Uint16Array): string => deflateSync(samples).toString('base64');
  return { width, height, data: pack(data), samples16: samples16 && pack(samples16) };
}

function packTexels(path: string, bytes: Buffer): string {
  try {
    gunzipSync(bytes, { maxOutputLength: MOST_TEXEL_BYTES });
  } catch {
    throw new Error(`${path} is damaged, or too large for the page`);
  }
  return bytes.toString('base64');
}

export class PageTables {
  readonly #texts = new Table<string>(ROOM_FOR_TEXT, (text) => text.length);
  readonly #pictures = new Table<PackedPicture>(
    ROOM_FOR_PICTURES,
    (each) => each.data.length + (each.samples16?.length ?? 0),
  );
  readonly #texels = new Table<string>(ROOM_FOR_TEXELS, (text) => text.length);

  get entries(): Pick<PageData, 'texts' | 'pictures' | 'texels'> {
    return { texts: this.#texts.entries, pictures: this.#pictures.entries, texels: this.#texels.entries };
  }

  addText(text: string): Promise<Reference> {
    return this.#texts.add(text, () => text, 'the JSON report');
  }

  /** As a text, so that the page parses it only when it is shown. */
  async addList(items: readonly unknown[] | undefined): Promise<Reference | undefined> {
    return items?.length ? this.addText(JSON.stringify(items)) : undefined;
  }

  addPicture(path: string): Promise<Reference> {
    return this.#pictures.addFile(path, packPicture);
  }

  addTexels(path: string): Promise<Reference> {
    return this.#texels.addFile(path, packTexels);
  }
}
