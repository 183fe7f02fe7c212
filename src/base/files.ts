import {
  accessSync,
  type BigIntStats,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { codeOf, messageOf, UserError } from './errors.js';

export const MEBIBYTE = 2 ** 20;

/** A system error in words, less its code and path. */
export function causeOf(error: unknown): string {
  const errno = error instanceof Error && 'errno' in error ? Number(error.errno) : 0;
  return getSystemErrorMap().get(errno)?.[1] ?? messageOf(error);
}

/** In words, a system call that failed because of the machine, as on a full disk. Undefined for any other error. */
export function systemFailureOf(error: unknown): string | undefined {
  if (!(error instanceof Error && 'syscall' in error)) return undefined;
  return `${error.syscall}${'path' in error ? ` of ${error.path}` : ''} failed: ${causeOf(error)}`;
}

/** The end of a message about a missing file whose path was written for Windows. */
export function backslashHint(path: string): string {
  if (/\p{Cc}/u.test(path)) return '; between double quotes a backslash starts an escape, so write / instead';
  return sep === '/' && path.includes('\\')
    ? '; a backslash separates folders only on Windows, so write / instead'
    : '';
}

export const identityOf = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** The same for every path that leads to one file. Undefined if there is no such file. */
export function identityAt(path: string): string | undefined {
  try {
    return identityOf(statSync(path, { bigint: true }));
  } catch {
    return undefined;
  }
}

/** The path of each file that `readBytes` has read, by its identity. */
const inputs = new Map<string, string>();

/** For a file that another program may read in our place. */
export function noteInput(path: string, identity: string | undefined = identityAt(path)): void {
  if (identity) inputs.set(identity, resolve(path));
}

/** Whether this process has read the file, by whichever path. */
export function isInput(path: string): boolean {
  const identity = identityAt(path);
  const known = identity && inputs.get(identity);
  // A deleted file's identity is given to new ones.
  return known !== undefined && identityAt(known) === identity;
}

/** For a file that was read only to learn that it is an earlier output. */
export function forgetInput(path: string): void {
  inputs.delete(identityAt(path) ?? '');
}

/** Reads a user's file, refusing one past `limit` bytes before any of it is loaded. */
export function readBytes(path: string, limit: number): Buffer {
  try {
    const stats = statSync(path, { bigint: true });
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > limit) throw new Error(`its ${stats.size} bytes are past the limit of ${limit / MEBIBYTE} MiB`);
    noteInput(path, identityOf(stats));
    return readFileSync(path);
  } catch (error) {
    throw new UserError(
      `cannot read ${path}: ${causeOf(error)}${codeOf(error) === 'ENOENT' ? backslashHint(path) : ''}`,
    );
  }
}

/** The Encoding Standard's "decode": UTF-8, unless a byte-order mark says UTF-16. The mark is left out. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

const RENAME_TRIES = 20;
const RENAME_PAUSE = 50;

/** Windows refuses while any program has either file open, as a virus scanner has each new one for a moment. */
function rename(from: string, to: string, tries: number = RENAME_TRIES): void {
  try {
    renameSync(from, to);
  } catch (error) {
    const held = process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(codeOf(error) ?? '');
    if (!held || tries === 1) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE);
    rename(from, to, tries - 1);
  }
}

/** With those above it. Node's own recursive call says "no such file" for a folder that is read-only. */
export function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!existsSync(folder)) throw error;
  }
}

export function writeFailure(path: string, error: unknown): UserError {
  return error instanceof UserError ? error : new UserError(`cannot write ${path}: ${causeOf(error)}`);
}

/** Gives a system error the words of a failed write. */
export function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw writeFailure(path, error);
  }
}

export type Content = string | Uint8Array;

/** A file's new content, under a temporary name beside it. */
export interface Draft {
  /** Puts it in the file's place. */
  commit(): void;
  /** Removes it, unless it was committed. */
  discard(): void;
}

/** Where `path` is a link, the draft is of the file that it leads to. That file keeps its permissions. */
export function draftOf(path: string, content: Content): Draft {
  const old = statSync(path, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw new Error(old.isDirectory() ? 'it is a folder' : 'it is not a file');
  if (old) accessSync(path, constants.W_OK);
  else if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error('it is a link to nothing');
  else makeFolder(dirname(path));
  const target = old ? realpathSync.native(path) : path;
  const draft = join(dirname(target), `.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  const discard = (): void => rmSync(draft, { force: true });
  try {
    writeFileSync(draft, content, { flag: 'wx' });
    if (old && old.mode !== statSync(draft).mode) chmodSync(draft, old.mode & 0o777);
  } catch (error) {
    if (existsSync(draft)) discard();
    throw error;
  }
  return { commit: () => rename(draft, target), discard };
}

/** Opening a pipe that has no reader would block for ever, and Ctrl-C could not be handled meanwhile. */
function writeToPipe(path: string, content: Content): void {
  let held: number;
  try {
    held = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  } catch (error) {
    throw codeOf(error) === 'ENXIO' ? new Error('it is a pipe that nothing reads') : error;
  }
  try {
    writeFileSync(path, content);
  } finally {
    closeSync(held);
  }
}

/**
 * A reader sees the old file or the new one, never a part of either. A link, a pipe or a device stays, and the content
 * goes through it. So this is for a path that the user gave or that lies in our cache; others take `writeInside`.
 */
export function writeAtomically(path: string, content: Content): void {
  writing(path, () => {
    const old = statSync(path, { throwIfNoEntry: false });
    if (old?.isFIFO()) return writeToPipe(path, content);
    if (old?.isCharacterDevice()) return writeFileSync(path, content);
    const draft = draftOf(path, content);
    try {
      draft.commit();
    } finally {
      draft.discard();
    }
  });
}

function nearestPackage(folder: string): string {
  const isLast = existsSync(join(folder, 'package.json')) || folder === dirname(folder);
  return isLast ? folder : nearestPackage(dirname(folder));
}

let packageRoot: string | undefined;

/** A path inside the package, the same whether this code runs from `src/`, from `dist/` or in a bundle. */
export function packagePath(...parts: string[]): string {
  packageRoot ??= nearestPackage(dirname(fileURLToPath(import.meta.url)));
  return join(packageRoot, ...parts);
}

/** The script that starts a process of ours, by its source's path less the extension. A bundle starts bundles. */
export function scriptPath(source: string): string {
  const stem = packagePath('dist', source);
  const bundles = import.meta.url.endsWith('.cjs') ? [`${stem}.cjs`, `${stem}.mjs`] : [];
  return bundles.find((path) => existsSync(path)) ?? `${stem}.js`;
}

/** Whether `path` is `folder` or lies below it, going by their names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** How reports name a file: from the working directory if it lies there, and with forward slashes everywhere. */
export function displayPath(path: string): string {
  return (isInside('.', path) ? relative('.', path) : resolve(path)).replaceAll(sep, '/');
}
