// Each graphics and compute pipeline of Fossilize archives, with its libraries linked in.
import { required, Unsupported, UserError } from '../../base/errors.js';
import type { Stage } from '../../interface/module.js';
import { createLoader, type LoadedStage, pipelineOf } from '../../prepare/load.js';
import type { Constants } from '../../prepare/script.js';
import { attempt, type Capture, type ReadOptions, unknownFor } from '../capture.js';
import { Recent } from '../recent.js';
import { Archives, type Entry, TAGS } from './container.js';
import { computeStageIn, type GraphicsInfo, graphicsIn, moduleIn, renderPassIn, type StageInfo } from './payloads.js';
import { constantsOf } from './specialization.js';
import { isLibrary, librariesOf, partWith, stateOf } from './state.js';

/** By `VkShaderStageFlagBits`. */
const STAGES: ReadonlyMap<number, Stage> = new Map([
  [0x01, 'vertex'],
  [0x02, 'tessellation-control'],
  [0x04, 'tessellation-evaluation'],
  [0x08, 'geometry'],
  [0x10, 'fragment'],
  [0x20, 'compute'],
  [0x40, 'task'],
  [0x80, 'mesh'],
]);

const NULL_HANDLE = '0000000000000000';
/** Four parts make a pipeline, and a library may only wrap others. */
const MAX_LIBRARIES = 64;

type Contents = Pick<Capture, 'stages' | 'state'>;

class ArchiveReader {
  readonly #stages = new Recent<LoadedStage>();
  /** The libraries that some pipeline links. */
  readonly #linked = new Set<Entry>();

  constructor(
    private readonly archives: Archives,
    private readonly options: ReadOptions,
  ) {}

  async *read(): AsyncGenerator<Capture> {
    const { archives } = this;
    const capture = ({ hash, file }: Entry, read: () => Promise<Contents>): Promise<Capture> =>
      attempt({ name: hash, files: [file] }, read);
    const libraries: Entry[] = [];
    for (const entry of archives.all(TAGS.graphics)) {
      const found = await capture(entry, async () => {
        const info = graphicsIn(archives, entry);
        if (!isLibrary(info)) return this.#graphics(entry, info);
        libraries.push(entry);
        return { stages: [] };
      });
      if (libraries.at(-1) !== entry) yield found;
    }
    // A library that nothing links is judged by itself. One that wraps others was written after them.
    for (const entry of libraries.toReversed()) {
      if (this.#linked.has(entry)) continue;
      const found = await capture(entry, () => this.#graphics(entry, graphicsIn(archives, entry)));
      if (found.stages.length > 0 || found.unknown) yield found;
    }
    for (const entry of archives.all(TAGS.compute)) {
      yield capture(entry, async () => ({ stages: [await this.#stage(entry, computeStageIn(archives, entry))] }));
    }
    for (const entry of archives.all(TAGS.rayTracing)) {
      yield capture(entry, () => Promise.reject(new Unsupported('ray-tracing stages are not read')));
    }
  }

  #entry(user: Entry, tag: number, hash: string, what: string): Entry {
    const entry = this.archives.find(tag, hash);
    if (entry) return entry;
    throw new UserError(`${user.file} lacks the ${what} ${hash}; if another archive has it, name that one too`);
  }

  async #graphics(entry: Entry, info: GraphicsInfo): Promise<Contents> {
    const parts = [info];
    for (const part of parts) {
      for (const hash of librariesOf(part)) {
        const library = this.#entry(entry, TAGS.graphics, hash, 'library');
        this.#linked.add(library);
        if (parts.push(graphicsIn(this.archives, library)) > MAX_LIBRARIES) {
          throw new UserError(
            `${entry.file}: ${entry.hash} links more than ${MAX_LIBRARIES} libraries, or links itself`,
          );
        }
      }
    }
    const handle = partWith(parts, 'fragmentOutput')?.renderPass ?? NULL_HANDLE;
    const pass = handle === NULL_HANDLE ? undefined : this.#entry(entry, TAGS.renderPass, handle, 'render pass');
    const stages: LoadedStage[] = [];
    for (const stage of parts.flatMap((part) => part.stages)) stages.push(await this.#stage(entry, stage));
    if (stages.length === 0 && !isLibrary(info)) throw new UserError(`${entry.file}: ${entry.hash} has no stage`);
    return { stages: pipelineOf(stages), state: stateOf(parts, pass && renderPassIn(this.archives, pass)) };
  }

  async #stage(user: Entry, info: StageInfo): Promise<LoadedStage> {
    const stage = STAGES.get(info.stage);
    if (!stage) throw new Unsupported(`the shader stage 0x${info.stage.toString(16)} is not read`);
    const entry = this.#entry(user, TAGS.module, info.module, 'module');
    const load = (constants: Constants, contentOf: () => string | Uint8Array | undefined): Promise<LoadedStage> =>
      this.#stages.get(JSON.stringify([entry.hash, stage, info.name, constants]), async () => {
        const content = required(contentOf(), 'a module');
        const shader = { file: `${entry.file}#${entry.hash}`, content, stage, entryPoint: info.name, constants };
        const [loaded] = await createLoader(this.options.compilers)({ ...shader, language: 'spirv' });
        return { value: required(loaded, 'a stage'), bytes: content.length };
      });
    const plain = await load({}, () => moduleIn(this.archives, entry));
    return load(constantsOf(info, plain.module), () => plain.shader.content);
  }
}

/** Throws for a file that is no archive. */
export async function* readArchives(files: readonly string[], options: ReadOptions): AsyncGenerator<Capture> {
  const archives = new Archives();
  try {
    for (const file of files) {
      const remark = archives.add(file);
      if (remark) options.remark(remark);
    }
    yield* new ArchiveReader(archives, options).read();
    // Damage is reported even where no pipeline needs the entry.
    for (const entry of archives.unread()) {
      try {
        archives.payload(entry);
      } catch (error) {
        options.remark({ message: unknownFor(error).reason, damage: true });
      }
    }
  } finally {
    archives.close();
  }
}
