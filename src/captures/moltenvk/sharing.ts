// A dump names its files after the SPIR-V alone, so pipelines that share a module share one `.metal`: the last that was
// written. This tells whether it is the one that a pipeline ran with.
import { groupBy } from '../../base/collections.js';
import {
  type CacheKey,
  cacheKeyOf,
  expectedInterface,
  foundInterface,
  type Placed,
} from '../../targets/moltenvk/converted.js';
import type { Conversion } from '../capture.js';
import type { DumpedShader, PipelineList } from './files.js';
import type { DumpedModules, Loaded } from './modules.js';

/** What one pipeline asks of a module. Both are absent where some SPIR-V is missing. */
interface Use {
  readonly name: string;
  readonly expected?: string;
  readonly key?: CacheKey;
}

/** The stages whose interfaces MoltenVK tells SPIRV-Cross of. */
function neighboursIn({ shaders }: PipelineList, { stem }: DumpedShader): (DumpedShader | undefined)[] {
  const at = shaders.findIndex((each) => each.stem === stem);
  const next = shaders[at + 1];
  return [shaders[at - 1], next?.stage === 'fragment' ? undefined : next];
}

const contextOf = (list: PipelineList, shader: DumpedShader): string =>
  neighboursIn(list, shader)
    .map((each) => each?.stem)
    .join();

export class Sharing {
  readonly #lists = new Map<string, PipelineList[]>();
  readonly #uses = new Map<string, Promise<Map<string, Use>>>();

  constructor(
    lists: readonly PipelineList[],
    private readonly modules: DumpedModules,
  ) {
    const pairs = lists.flatMap((list) => list.shaders.map(({ stem }) => ({ stem, list })));
    for (const [stem, own] of groupBy(pairs, (pair) => pair.stem)) {
      this.#lists.set(
        stem,
        own.map(({ list }) => list),
      );
    }
  }

  listsWith({ stem }: DumpedShader): readonly PipelineList[] {
    return this.#lists.get(stem) ?? [];
  }

  /** For a `.metal` that does not suit this pipeline: what explains it, or nothing if it is the pipeline's own. */
  async explain(
    list: PipelineList,
    shader: DumpedShader,
    loaded: Loaded,
  ): Promise<Pick<Conversion, 'status' | 'other'> | undefined> {
    if (this.listsWith(shader).length < 2) return undefined;
    const uses = await this.#usesOf(shader);
    const own = uses.get(contextOf(list, shader));
    const others = [...uses.values()].filter((use) => use !== own);
    const found = loaded.msl && foundInterface(loaded.msl.entryPoint);
    if (!own || (found !== undefined && found === own.expected)) return undefined;
    const makers = others.filter(({ expected }) => found !== undefined && expected === found);
    // Where the cache misses, the module is converted again and the file is written again.
    const isMiss = ({ key }: Use): boolean => !key?.uses.every((each) => own.key?.offers.has(each));
    const overwriter = (makers.length > 0 ? makers : others).find(isMiss);
    if (overwriter) return { status: 'stale', other: overwriter.name };
    return makers[0] && { status: 'reused', other: makers[0].name };
  }

  /** One for each distinct set of neighbours. */
  #usesOf(shader: DumpedShader): Promise<Map<string, Use>> {
    const find = async (): Promise<Map<string, Use>> => {
      const uses = new Map<string, Use>();
      for (const list of this.listsWith(shader)) {
        const context = contextOf(list, shader);
        if (uses.has(context)) continue;
        const placed = await this.#place(list, shader);
        uses.set(context, {
          name: list.name,
          ...(placed && { expected: expectedInterface(placed), key: cacheKeyOf(placed) }),
        });
      }
      return uses;
    };
    const uses = this.#uses.get(shader.stem) ?? find();
    this.#uses.set(shader.stem, uses);
    return uses;
  }

  async #place(list: PipelineList, shader: DumpedShader): Promise<Placed | undefined> {
    const loaded = await Promise.all(
      [shader, ...neighboursIn(list, shader)].map((each) => each && this.modules.load(each)),
    );
    const [entryPoint, before, after] = loaded.map((each) => each?.spirv?.entryPoint);
    return entryPoint && loaded.every((each) => !each || each.spirv) ? { before, entryPoint, after } : undefined;
  }
}
