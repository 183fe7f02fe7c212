// Which scenes a run takes.
import { createHash } from 'node:crypto';
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UserError } from '../base/errors.js';
import { causeOf, displayPath } from '../base/files.js';
import { SceneError } from '../scene/scene.js';
import { loadScene } from './load.js';
import type { Shard } from './result.js';

const SCENE_FILE = /\.(scene\.(ya?ml|json)|amber)$/i;

/** Files that are named are taken whatever they are called; folders are searched for `wanted`. Sorted, each once. */
export function findFiles(paths: readonly string[], wanted: RegExp = SCENE_FILE): string[] {
  const files = new Set<string>();
  const visited = new Set<string>();

  function search(folder: string): void {
    const real = realpathSync(folder);
    if (visited.has(real)) return;
    visited.add(real);
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const path = join(folder, entry.name);
      const target = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
      if (target?.isDirectory()) search(path);
      else if (wanted.test(entry.name)) files.add(displayPath(path));
    }
  }

  for (const path of paths) {
    try {
      if (statSync(path).isDirectory()) search(path);
      else files.add(displayPath(path));
    } catch (error) {
      // It may be a folder further down. Windows' errors name the whole path.
      const unread = error instanceof Error && 'path' in error ? String(error.path) : path;
      throw new UserError(`cannot read ${resolve(unread) === resolve(path) ? path : unread}: ${causeOf(error)}`);
    }
  }
  return [...files].sort();
}

/** A scene with a mistake still has a summary, and must not drop out of the run that it would fail. */
async function summaryOf(file: string): Promise<string | undefined> {
  try {
    return (await loadScene(file)).summary;
  } catch (error) {
    return error instanceof SceneError ? error.summary : undefined;
  }
}

/** Those whose path or summary matches. */
export async function filterScenes(files: readonly string[], pattern: RegExp): Promise<string[]> {
  const matching: string[] = [];
  for (const file of files) {
    const summary = pattern.test(file) ? file : await summaryOf(file);
    if (summary !== undefined && pattern.test(summary)) matching.push(file);
  }
  return matching;
}

/** The same on every system, whichever way it composes accents. */
export function digestOf(text: string): Buffer {
  return createHash('sha256').update(text.normalize()).digest();
}

/** It depends on the name alone, so adding a scene or a pipeline moves no other. */
export function isInShard(name: string, { index, count }: Omit<Shard, 'suite'>): boolean {
  return digestOf(name).readUInt32BE() % count === index - 1;
}

export function takeShard(
  files: readonly string[],
  { index, count }: Omit<Shard, 'suite'>,
): { files: string[]; shard: Shard } {
  const names = files.map((file) => file.normalize()).sort();
  return {
    files: files.filter((file) => isInShard(file, { index, count })),
    shard: { index, count, suite: digestOf(names.join('\n')).toString('hex', 0, 8) },
  };
}
