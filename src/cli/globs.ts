// Windows' shells pass `dump/*` on as it is, so the commands expand it, as a POSIX shell would have.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Command } from 'commander';

const WILDCARDS = /([*?]+)/;

/** A path that exists, or a pattern that matches nothing, stays as it is. Only `*`, `**` and `?` are special. */
async function expand(path: string): Promise<string[]> {
  if (!WILDCARDS.test(path) || existsSync(path)) return [path];
  const { escapePath, glob } = await import('tinyglobby');
  const slashed = path.replaceAll(sep, '/');
  // The search starts from the pattern's own folder, which may be on another drive.
  const folder = path.slice(0, slashed.lastIndexOf('/', slashed.search(WILDCARDS)) + 1);
  const pieces = slashed.slice(folder.length).split(WILDCARDS);
  const matches = await glob(pieces.map((piece) => (WILDCARDS.test(piece) ? piece : escapePath(piece))).join(''), {
    cwd: folder || '.',
    onlyFiles: false,
    expandDirectories: false,
    caseSensitiveMatch: process.platform !== 'win32',
  });
  return matches.length > 0 ? matches.sort().map((match) => join(folder, match)) : [path];
}

/** Expands the lists of paths that a command was given. */
export async function expandGlobs(command: Command): Promise<void> {
  for (const [index, paths] of command.processedArgs.entries()) {
    if (Array.isArray(paths)) command.processedArgs[index] = (await Promise.all(paths.map(expand))).flat();
  }
}
