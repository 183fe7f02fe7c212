// Which copy of the validation layers a runner loads: the user's own where their variables name one, or else ours.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { writeAtomically } from '../base/files.js';
import { cacheDirectory, layerDirectory, libraryDirectories, pathList, prepend } from '../compilers/environment.js';

const MANIFEST = 'VkLayer_khronos_validation.json';
const BARE_LIBRARY = /"(libVkLayer_khronos_validation\.(?:so|dylib))"/;

/**
 * A manifest often gives its library's name alone, and our own copy would be found first. Returns the folder of a
 * manifest that has the whole path, where the library is on the user's library path or in the manifest's own prefix.
 */
function withLibraryPath(manifest: string): string | undefined {
  const text = readFileSync(manifest, 'utf8');
  const [, name] = BARE_LIBRARY.exec(text) ?? [];
  const prefix = resolve(manifest, '../../../..');
  const folders = [...pathList(process.env.LD_LIBRARY_PATH), dirname(manifest), ...libraryDirectories(prefix)];
  const library = name && folders.map((folder) => resolve(folder, name)).find(existsSync);
  if (!library) return undefined;
  const edited = text.replace(BARE_LIBRARY, () => JSON.stringify(library));
  const folder = join(cacheDirectory(), 'layers', createHash('sha256').update(edited).digest('hex').slice(0, 16));
  if (!existsSync(join(folder, MANIFEST))) writeAtomically(join(folder, MANIFEST), edited);
  return folder;
}

/** As with the loader, `VK_LAYER_PATH` is the whole search path, and `VK_ADD_LAYER_PATH` comes before the usual one. */
export function chooseLayers(environment: NodeJS.ProcessEnv, prefixes: readonly string[]): void {
  const variable = environment.VK_LAYER_PATH ? 'VK_LAYER_PATH' : 'VK_ADD_LAYER_PATH';
  const own = pathList(environment[variable]);
  if (!environment.VK_LAYER_PATH) {
    const ours = prefixes.map(layerDirectory);
    environment[variable] = [...own, ...ours].join(delimiter) || undefined;
  }
  const manifest = own.map((path) => (path.endsWith(MANIFEST) ? path : join(path, MANIFEST))).find(existsSync);
  const folder = manifest && withLibraryPath(manifest);
  if (folder) prepend(environment, variable, [folder]);
}
