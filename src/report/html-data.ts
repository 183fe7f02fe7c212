// A run as the HTML page holds it: each shader and picture once, and within a size that a browser opens.
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { groupBy } from '../base/collections.js';
import { messageOf } from '../base/errors.js';
import { MEBIBYTE, readBytes } from '../base/files.js';
import type { Mismatch } from '../compare/expectation.js';
import { readPng } from '../compare/png.js';
import { byColumn, countStatuses, type Result, type Run } from '../harness/result.js';
import { columnKeyOf, standingOf } from './outline.js';
import type {
  PackedPicture,
  PageColumn,
  PageData,
  PageMismatch,
  PageResult,
  PictureRole,
  Reference,
} from './page-data.js';

const ROOM_FOR_TEXT = 24 * MEBIBYTE;
const ROOM_FOR_PICTURES = 48 * MEBIBYTE;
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
}

async function pack(path: string): Promise<PackedPicture> {
  const { width, height, data } = await readPng(path);
  if (width * height > MOST_PIXELS || Math.max(width, height) > LONGEST_SIDE) {
    throw new Error(`at ${width}x${height} it is too large for the page; see ${path}`);
  }
  for (let at = data.length - 1; at >= 4; at--) data[at] = (data[at] ?? 0) - (data[at - 4] ?? 0);
  return { width, height, data: deflateSync(data).toString('base64') };
}

function columnsOf({ backends, compilers, results }: Run): Map<string, PageColumn> {
  const uses = groupBy(backends, columnKeyOf);
  // A merged report need not have every compiler on every device, so there only results make columns.
  const subjects: PageColumn[] = compilers ? [...results] : [...backends, ...results];
  const columns = subjects.map(({ backend, device, compiler }): [string, PageColumn] => {
    const validation = uses.get(columnKeyOf({ backend, device }))?.every((use) => use.validation);
    return [columnKeyOf({ backend, device, compiler }), { backend, device, compiler, validation }];
  });
  const order = byColumn(compilers);
  return new Map([...new Map(columns)].sort(([, a], [, b]) => order(a, b)));
}

/** Lower is more urgent. */
function rankOf(results: readonly Result[]): number {
  if (results.some(({ fault }) => fault)) return 0;
  return results.some(({ status }) => status !== 'pass' && status !== 'skip') ? 1 : 2;
}

export async function pageDataOf(run: Run): Promise<PageData> {
  const columns = columnsOf(run);
  const keys = [...columns.keys()];
  const texts = new Table<string>(ROOM_FOR_TEXT, (text) => text.length);
  const pictures = new Table<PackedPicture>(ROOM_FOR_PICTURES, ({ data }) => data.length);
  const addText = (text: string): Promise<Reference> => texts.add(text, () => text, 'the JSON report');

  async function withPictures(mismatch: Mismatch): Promise<PageMismatch> {
    const references: Partial<Record<PictureRole, Reference>> = {};
    for (const [role, path] of Object.entries(mismatch.image?.files ?? {}) as [PictureRole, string][]) {
      try {
        references[role] = await pictures.add(readBytes(path, ROOM_FOR_PICTURES), () => pack(path), path);
      } catch (error) {
        references[role] = { absent: messageOf(error) };
      }
    }
    return { ...mismatch, pictures: references };
  }

  async function pageResultOf(result: Result): Promise<PageResult> {
    const { status, fault, message, duration, repeat, attempts } = result;
    const column = keys.indexOf(columnKeyOf(result));
    const mismatches = await inTurn(result.mismatches, withPictures);
    const shaders = await inTurn(result.shaders, async (shader) => ({
      ...shader,
      source: await addText(shader.source),
      ran: await addText(shader.ran),
    }));
    const standing = standingOf(result);
    return { column, status, standing, fault, message, duration, repeat, attempts, mismatches, shaders };
  }

  // In the order of urgency, so that faults have the first claim on the room.
  const groups = [...groupBy(run.results, ({ scene }) => scene)].sort(([, a], [, b]) => rankOf(a) - rankOf(b));
  const scenes = await inTurn(groups, async ([name, results]) => ({
    name,
    summary: results.find(({ summary }) => summary)?.summary,
    results: await inTurn(results, pageResultOf),
  }));
  const counts = countStatuses(run.results);
  return { counts, columns: [...columns.values()], scenes, texts: texts.entries, pictures: pictures.entries };
}

/** One at a time, so that only one picture is in memory. */
async function inTurn<In, Out>(items: readonly In[] | undefined, make: (item: In) => Promise<Out>): Promise<Out[]> {
  const made: Out[] = [];
  for (const item of items ?? []) made.push(await make(item));
  return made;
}
