// The pipelines of MoltenVK's shader dump: one for each list, and one for each compute shader.
import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { UserError } from '../../base/errors.js';
import { causeOf } from '../../base/files.js';
import { isError } from '../../interface/diagnostic.js';
import { STAGES } from '../../interface/module.js';
import { pipelineFaults } from '../../targets/check.js';
import { moltenvkFaults } from '../../targets/moltenvk/faults.js';
import { type Capture, type Conversion, mergeUnknowns, type ReadOptions, unknownFor } from '../capture.js';
import { withConstants } from '../stages.js';
import {
  type DumpedShader,
  isWholePipeline,
  LIST_FILE,
  listNameOf,
  type PipelineList,
  readList,
  shaderIn,
} from './files.js';
import { DumpedModules, type Loaded } from './modules.js';
import { Sharing } from './sharing.js';

function pathsIn(folder: string): Map<string, string> {
  try {
    return new Map(readdirSync(folder).map((name) => [name.toLowerCase(), posix.join(folder, name)]));
  } catch (error) {
    throw new UserError(`cannot read ${folder}: ${causeOf(error)}`);
  }
}

function tryList(file: string): PipelineList | UserError {
  try {
    return readList(file);
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

/** Only a vertex function that feeds no rasterizer returns nothing. */
const returnsNothing = ({ msl }: Loaded): boolean =>
  msl !== undefined && msl.entryPoint.stage !== 'compute' && msl.entryPoint.outputs.length === 0;

/** MSL that fits together serves as a pipeline's own, unless its own would not have. */
function needsExplaining(loaded: readonly Loaded[]): boolean {
  const msl = loaded.flatMap((each) => each.msl ?? []);
  if (msl.length < loaded.length || pipelineFaults(msl, 'metal').some(isError)) return true;
  return moltenvkFaults(loaded.flatMap(({ spirv }) => spirv?.entryPoint ?? [])).length > 0;
}

class DumpReader {
  readonly #modules: DumpedModules;
  readonly #lists: ReadonlyMap<string, PipelineList | UserError>;
  readonly #sharing: Sharing;

  /** Every list of the folder is read, since one that was not named may have overwritten a file. */
  constructor(
    folder: string,
    private readonly options: ReadOptions,
  ) {
    const paths = pathsIn(folder);
    this.#modules = new DumpedModules(folder, paths, options.compilers);
    this.#lists = new Map(
      [...paths.values()].filter((file) => LIST_FILE.test(file)).map((file) => [file, tryList(file)]),
    );
    const lists = [...this.#lists.values()].flatMap((list) => (list instanceof UserError ? [] : list));
    this.#sharing = new Sharing(lists, this.#modules);
  }

  async *read(files: readonly string[]): AsyncGenerator<Capture> {
    for (const file of files.filter((each) => LIST_FILE.test(each))) {
      const list = this.#lists.get(file) ?? tryList(file);
      if (list instanceof UserError)
        yield { name: listNameOf(file), files: [file], stages: [], unknown: unknownFor(list) };
      else yield this.#capture(list, [file]);
    }
    const shaders = [
      ...new Map(files.flatMap((file) => shaderIn(file) ?? []).map((each) => [each.stem, each])).values(),
    ];
    const unlisted = shaders
      .filter((shader) => shader.stage !== 'compute' && this.#sharing.listsWith(shader).length === 0)
      .sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
    if (this.#lists.size === 0 && unlisted[0] && isWholePipeline(unlisted)) {
      yield { ...(await this.#capture({ name: unlisted[0].stem, shaders: unlisted })), guessed: true };
    } else {
      const unknown = { reason: 'no pipeline list names it, so its neighbours are not known', unreadable: false };
      for (const shader of unlisted)
        yield { name: shader.stem, files: this.#modules.filesOf(shader), stages: [], unknown };
    }
    for (const shader of shaders) {
      if (shader.stage === 'compute') yield this.#capture({ name: shader.stem, shaders: [shader] });
    }
  }

  async #capture(list: PipelineList, own: readonly string[] = []): Promise<Capture> {
    const all = await Promise.all(list.shaders.map((shader) => this.#modules.load(shader)));
    const loaded = this.#hasNoRasterizer(list, all) ? all.slice(0, -1) : all;
    const isDoubted = needsExplaining(loaded);
    const conversions: Conversion[] = [];
    for (const [at, shader] of list.shaders.entries()) {
      const each = loaded[at];
      if (!each) continue;
      const { stage, file, spirv, msl, status, unknown } = each;
      const stale = await this.#staleness(list, shader, each, isDoubted, loaded[at + 1]);
      conversions.push({ stage, file, spirv, msl, status, unknown, ...stale });
    }
    // MoltenVK stops at a stage that it cannot convert, so it is no damage that the later ones have no files.
    const isCutShort = conversions.some(({ status }) => status === 'failed' || status === 'stale');
    const excuse = <T extends { readonly unreadable: boolean }>(unknown: T, at: number): T =>
      isCutShort && loaded[at]?.absent ? { ...unknown, unreadable: false } : unknown;
    const unknown = mergeUnknowns(loaded.flatMap(({ lost }, at) => (lost ? excuse(lost, at) : [])));
    return {
      name: list.name,
      files: [...own, ...list.shaders.flatMap((shader) => this.#modules.filesOf(shader))],
      stages: unknown ? [] : loaded.flatMap(({ spirv }) => (spirv ? withConstants(spirv, this.options.constants) : [])),
      conversions: conversions.map((each, at) => ({ ...each, unknown: each.unknown && excuse(each.unknown, at) })),
      unknown,
    };
  }

  /** With rasterization off, the fragment module is listed and never converted for this pipeline. */
  #hasNoRasterizer({ shaders }: PipelineList, loaded: readonly Loaded[]): boolean {
    const [last, fragment] = loaded.slice(-2);
    const lastShader = shaders.at(-2);
    if (!last || !lastShader || fragment?.stage !== 'fragment' || !returnsNothing(last)) return false;
    return fragment.absent || this.#sharing.listsWith(lastShader).length < 2;
  }

  async #staleness(
    list: PipelineList,
    shader: DumpedShader,
    loaded: Loaded,
    isDoubted: boolean,
    next: Loaded | undefined,
  ): Promise<Partial<Conversion> | undefined> {
    const { stage, msl, status, file, ambiguous } = loaded;
    const stale = (reason: string): Partial<Conversion> => ({
      status: 'stale',
      unknown: { reason, unreadable: false },
    });
    const isOtherKind =
      (stage === 'vertex' &&
        msl &&
        (msl.entryPoint.stage === 'compute') !== (next?.stage === 'tessellation-control')) ||
      (next?.stage === 'fragment' && returnsNothing(loaded));
    if (status === 'missing' || (!isDoubted && !isOtherKind)) return undefined;
    if (ambiguous && msl)
      return stale(`${file} is of one among several entry points, and the list does not say which it used`);
    const shared = await this.#sharing.explain(list, shader, loaded);
    if (shared?.status !== 'stale' && !isOtherKind) return shared;
    const other = shared?.other ?? 'another pipeline';
    return {
      ...shared,
      ...stale(`${file} is not what this pipeline ran: ${other} converted the same module, and overwrote it`),
    };
  }
}

/** `files` are lists and shaders, of any number of dumps. */
export async function* readDumps(files: readonly string[], options: ReadOptions): AsyncGenerator<Capture> {
  for (const [folder, own] of groupBy(files, (file) => posix.dirname(file)))
    yield* new DumpReader(folder, options).read(own);
}
