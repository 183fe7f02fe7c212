// Fossilize's stream archive (fossilize_db.cpp): a header, then entries of a tag, a hash and a payload.
// Only an index is kept in memory. A payload is read when it is asked for.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import zlib from 'node:zlib';
import { messageOf, UserError } from '../../base/errors.js';
import { causeOf, MEBIBYTE } from '../../base/files.js';
import type { Remark } from '../capture.js';

export const TAGS = { module: 4, renderPass: 5, graphics: 6, compute: 7, rayTracing: 9 } as const;

const MAGIC = Buffer.from('\x81FOSSILIZEDB\0\0\0', 'latin1');
const VERSIONS = [5, 6];
const TAG_DIGITS = 24;
const NAME_DIGITS = 40;
const NAME = /^[0-9a-f]{40}$/i;
/** The name, then the stored size, the format, the CRC-32 and the full size. */
const ENTRY_HEADER_BYTES = NAME_DIGITS + 16;
const FORMATS = { raw: 1, deflate: 2 } as const;

/** The largest shader, in base64, fits. */
const MAX_PAYLOAD_BYTES = 32 * MEBIBYTE;
const MAX_ENTRIES = 2 ** 21;
/** Most entries are small and are read in order, so one call serves many. */
const READ_AHEAD = 2 ** 14;

export interface Entry {
  readonly file: string;
  readonly tag: number;
  readonly hash: string;
  /** Of the payload. */
  readonly offset: number;
  readonly storedSize: number;
  readonly format: number;
  readonly crc: number;
  readonly size: number;
}

export function damaged({ file, hash, offset }: Entry, cause: string): UserError {
  return new UserError(`${file}: the entry ${hash}, at byte ${offset - ENTRY_HEADER_BYTES}, is damaged: ${cause}`);
}

/** Deflate never grows data by more than this (miniz's `mz_compressBound`). */
const deflateBound = (size: number): number => 128 + size * 1.1;

function entryOf(file: string, header: Buffer, offset: number): Entry | undefined {
  const name = header.toString('latin1', 0, NAME_DIGITS);
  const [storedSize = 0, format = 0, crc = 0, size = 0] = [0, 4, 8, 12].map((at) =>
    header.readUInt32LE(NAME_DIGITS + at),
  );
  const isPossible =
    format === FORMATS.raw ? storedSize === size : format === FORMATS.deflate && storedSize <= deflateBound(size);
  if (!NAME.test(name) || !isPossible) return undefined;
  const tag = Number.parseInt(name.slice(0, TAG_DIGITS), 16);
  const hash = header.toString('latin1', TAG_DIGITS, NAME_DIGITS).toLowerCase();
  return { file, tag, hash, offset, storedSize, format, crc, size };
}

/** Several files as one, since Fossilize leaves out of a new file what an earlier one holds. */
export class Archives {
  readonly #descriptors = new Map<string, number>();
  readonly #entries = new Map<number, Map<string, Entry>>();
  readonly #unread = new Set<Entry>();
  #last = { file: '', offset: 0, bytes: Buffer.alloc(0) };

  /** Throws for a file that is no archive. Says where one ends early, and keeps the entries before that. */
  add(file: string): Remark | undefined {
    try {
      this.#descriptors.set(file, openSync(file, 'r'));
      return this.#index(file);
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`cannot read ${file}: ${causeOf(error)}`);
    }
  }

  close(): void {
    for (const descriptor of this.#descriptors.values()) closeSync(descriptor);
  }

  find(tag: number, hash: string): Entry | undefined {
    return this.#entries.get(tag)?.get(hash.toLowerCase());
  }

  /** In the order in which they were written. */
  all(tag: number): Iterable<Entry> {
    return this.#entries.get(tag)?.values() ?? [];
  }

  /** Those whose payload was never asked for. */
  unread(): Iterable<Entry> {
    return this.#unread;
  }

  payload(entry: Entry): Buffer {
    const { file, hash, offset, storedSize, format, crc, size } = entry;
    this.#unread.delete(entry);
    if (size > MAX_PAYLOAD_BYTES) {
      const limit = MAX_PAYLOAD_BYTES / MEBIBYTE;
      throw new UserError(`${file}: the entry ${hash} has ${size} bytes, which is past the limit of ${limit} MiB`);
    }
    const stored = this.#read(file, offset, storedSize);
    if (crc !== 0 && zlib.crc32(stored) !== crc) throw damaged(entry, 'its checksum is wrong');
    if (format === FORMATS.raw) return stored;
    let payload: Buffer;
    try {
      const chunkSize = Math.max(size + 1, zlib.constants.Z_MIN_CHUNK);
      payload = zlib.inflateSync(stored, { maxOutputLength: Math.max(size, 1), chunkSize });
    } catch (error) {
      throw damaged(entry, `it does not inflate to ${size} bytes (${messageOf(error)})`);
    }
    if (payload.length !== size) throw damaged(entry, `it inflates to ${payload.length} bytes, and not to ${size}`);
    return payload;
  }

  #read(file: string, offset: number, size: number): Buffer {
    const last = this.#last;
    if (last.file !== file || offset < last.offset || offset + size > last.offset + last.bytes.length) {
      const room = Buffer.allocUnsafe(Math.max(size, READ_AHEAD));
      const bytes = room.subarray(0, readSync(this.#descriptors.get(file) ?? -1, room, 0, room.length, offset));
      this.#last = { file, offset, bytes };
    }
    const start = offset - this.#last.offset;
    return this.#last.bytes.subarray(start, start + size);
  }

  #index(file: string): Remark | undefined {
    const { size: end } = fstatSync(this.#descriptors.get(file) ?? -1);
    const head = this.#read(file, 0, MAGIC.length + 1);
    const version = head[MAGIC.length];
    if (version === undefined || !MAGIC.equals(head.subarray(0, MAGIC.length))) {
      throw new UserError(`${file} is not a Fossilize archive: it does not start with the magic number`);
    }
    if (!VERSIONS.includes(version)) {
      throw new UserError(
        `${file} is a Fossilize archive of version ${version}; versions ${VERSIONS.join(' and ')} are read`,
      );
    }
    for (let at = head.length; at < end; ) {
      const truncated = `${file} is truncated: the entry at byte ${at} is cut off, and only those before it are read`;
      if (at + ENTRY_HEADER_BYTES > end) return { message: truncated };
      const entry = entryOf(file, this.#read(file, at, ENTRY_HEADER_BYTES), at + ENTRY_HEADER_BYTES);
      if (!entry) {
        const message = `${file} is damaged: no valid entry starts at byte ${at}, and only those before it are read`;
        return { message, damage: true };
      }
      at = entry.offset + entry.storedSize;
      if (at > end) {
        if (entry.size <= MAX_PAYLOAD_BYTES) return { message: truncated };
        return {
          message: damaged(entry, `it claims ${entry.size} bytes, which is past the limit`).message,
          damage: true,
        };
      }
      this.#keep(entry);
    }
    return undefined;
  }

  #keep(entry: Entry): void {
    const entries = this.#entries.get(entry.tag) ?? new Map<string, Entry>();
    this.#entries.set(entry.tag, entries);
    if (entries.has(entry.hash)) return;
    entries.set(entry.hash, entry);
    if (this.#unread.add(entry).size > MAX_ENTRIES) {
      throw new UserError(`${entry.file}: its entries are past the limit of ${MAX_ENTRIES}`);
    }
  }
}
