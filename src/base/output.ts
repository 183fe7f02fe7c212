// Files that a command writes in a folder, under names of its own or of a scene's choosing. The folder may have come
// with a stranger's scene, so no link in it is trusted.
import { existsSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from './errors.js';
import {
  type Content,
  type Draft,
  displayPath,
  draftOf,
  isInput,
  isInside,
  writeAtomically,
  writing,
} from './files.js';

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** With links followed as far as the path exists. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
}

/** Throws unless `path` lies in `folder` once its links are followed. The folder itself may be a link. */
export function checkInside(folder: string, path: string): void {
  if (writing(path, () => isInside(realPath(resolve(folder)), realPath(resolve(path))))) return;
  throw new UserError(`cannot write ${displayPath(path)}: it leads outside ${displayPath(folder) || '.'}`);
}

/** Throws for a file that this process has read, such as a scene, a shader or a header. */
export function checkNotInput(path: string): void {
  if (isInput(path)) throw new UserError(`cannot write ${displayPath(path)}: it is one of the inputs`);
}

export interface OutputFile {
  /** No link may lead the file out of this folder. */
  readonly folder: string;
  readonly path: string;
  readonly content: Content;
}

/** Writes all the files or none. */
export function writeInside(files: readonly OutputFile[]): void {
  for (const { folder, path } of files) checkInside(folder, path);
  const drafts: { path: string; draft: Draft }[] = [];
  const undos: (() => void)[] = [];
  try {
    for (const { path, content } of files) drafts.push({ path, draft: writing(path, () => draftOf(path, content)) });
    for (const [index, { path, draft }] of drafts.entries()) {
      writing(path, () => {
        const old = index < drafts.length - 1 && existsSync(path) ? readFileSync(path) : undefined;
        draft.commit();
        undos.unshift(() => (old ? writeAtomically(path, old) : rmSync(path)));
      });
    }
  } catch (error) {
    for (const { draft } of drafts) draft.discard();
    for (const undo of undos) undo();
    throw error;
  }
}

/** Writes a command's results by their names in `folder`: all or none, and never over a file that it has read. */
export function writeOutputs(folder: string, named: Iterable<readonly [name: string, content: Content]>): void {
  const files = Array.from(named, ([name, content]) => ({ folder, path: join(folder, name), content }));
  for (const { path } of files) checkNotInput(path);
  writeInside(files);
}
