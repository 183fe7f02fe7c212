// The one reader of pipelines. It yields them one at a time, and keeps only the modules that were used last.
import { UserError } from '../base/errors.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { createLoader, pipelinesOf } from '../prepare/load.js';
import { type Capture, type ReadOptions, unknownFor } from './capture.js';
import { readFolder, stemOf } from './folder.js';
import type { Sources } from './sources.js';
import { withConstants, withSettings } from './stages.js';

/** One pipeline, or one for each dialect where every stage is given in several. */
async function readNamed({ named }: Sources, { compilers, settings, constants }: ReadOptions): Promise<Capture[]> {
  const files = [...new Set(named.map(({ file }) => file))];
  if (files[0] === undefined) return [];
  const name = stemOf(files[0]);
  const load = createLoader(compilers);
  try {
    const loaded = await Promise.all(named.map((shader) => load(withSettings(shader, settings), constants)));
    return pipelinesOf(loaded.flat()).map((stages, index) => ({
      name: index > 0 && stages[0] ? `${name}.${DIALECT_TRAITS[stages[0].module.dialect].extension}` : name,
      files: [...new Set(stages.map(({ shader }) => shader.file))],
      stages: stages.map((stage) => withConstants(stage, constants)),
    }));
  } catch (error) {
    return [{ name, files, stages: [], unknown: unknownFor(error) }];
  }
}

async function* readAll(sources: Sources, options: ReadOptions): AsyncGenerator<Capture> {
  yield* await readNamed(sources, options);
  yield* readFolder(sources.found, options);
  if (sources.dumps.length > 0) yield* (await import('./moltenvk/read.js')).readDumps(sources.dumps, options);
  for (const file of sources.scenes) yield* (await import('./scene.js')).readScene(file, options);
  if (sources.archives.length > 0) yield* (await import('./fossilize/read.js')).readArchives(sources.archives, options);
}

/** Throws for a file that is no archive, and at the end for a constant that no shader has declared. */
export async function* readCaptures(sources: Sources, options: ReadOptions): AsyncGenerator<Capture> {
  const unused = new Set(Object.keys(options.constants ?? {}));
  const names = new Map<string, number>();
  for await (const capture of readAll(sources, options)) {
    for (const { shader } of capture.stages) for (const key of Object.keys(shader.constants ?? {})) unused.delete(key);
    const count = (names.get(capture.name) ?? 0) + 1;
    names.set(capture.name, count);
    yield count === 1 ? capture : { ...capture, name: `${capture.name} (${count})` };
  }
  const [misspelt] = unused;
  if (misspelt !== undefined) throw new UserError(`no shader file declares the constant ${misspelt}`);
}
