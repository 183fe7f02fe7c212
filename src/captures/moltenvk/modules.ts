// Loads the two forms of a dumped shader, and keeps those that were used last.
import { UserError } from '../../base/errors.js';
import { decodeText, readBytes } from '../../base/files.js';
import type { Compilers } from '../../compilers/compilers.js';
import { MAX_SHADER_BYTES } from '../../interface/limits.js';
import type { EntryPoint } from '../../interface/module.js';
import { createLoader, type LoadedStage } from '../../prepare/load.js';
import { locateRecords } from '../../targets/moltenvk/converted.js';
import { partOf } from '../../targets/order.js';
import { type Conversion, type Unknown, unknownFor } from '../capture.js';
import { Recent } from '../recent.js';
import type { DumpedShader } from './files.js';

export interface Loaded extends Conversion {
  /** Why there is no `spirv`. */
  readonly lost?: Unknown;
  /** Neither of its files is there. */
  readonly absent: boolean;
  /** The module has several entry points for this stage, and a list does not say which is meant. */
  readonly ambiguous: boolean;
}

/** What MoltenVK's code would write for a failure. In practice it leaves the file empty. */
const FAILURE = /^\s*(Failed to convert:|$)/;

const isConversionOf = (msl: EntryPoint | undefined, { name }: EntryPoint): boolean =>
  msl?.name === name || msl?.name === `${name}0`;

export class DumpedModules {
  readonly #recent = new Recent<Loaded>();

  /** `paths` are the folder's files, by their names in lower case. */
  constructor(
    private readonly folder: string,
    private readonly paths: ReadonlyMap<string, string>,
    private readonly compilers: Compilers,
  ) {}

  filesOf({ stem }: DumpedShader): string[] {
    return ['spv', 'metal'].flatMap((extension) => this.paths.get(`${stem}.${extension}`) ?? []);
  }

  load(shader: DumpedShader): Promise<Loaded> {
    return this.#recent.get(shader.stem, () => this.#read(shader));
  }

  async #read({ stage, stem }: DumpedShader): Promise<{ value: Loaded; bytes: number }> {
    const load = createLoader(this.compilers);
    let bytes = 0;
    const open = (name: string): { file: string; content: Buffer } => {
      const file = this.paths.get(name);
      if (file === undefined) throw new UserError(`${this.folder} lacks ${name}`);
      const content = readBytes(file, MAX_SHADER_BYTES);
      bytes += content.length;
      return { file, content };
    };
    async function readMsl(): Promise<Pick<Conversion, 'status' | 'msl'>> {
      const source = open(`${stem}.metal`);
      if (FAILURE.test(decodeText(source.content))) return { status: 'failed' };
      const found = await load({ ...source, language: 'msl' });
      // A compute shader may use any index, and so look like another stage.
      const msl = found.find(({ entryPoint }) => [entryPoint.stage, partOf(entryPoint)].includes(stage));
      if (!msl) throw new UserError(`${source.file} has no ${stage} function`);
      return { status: 'current', msl };
    }
    const readSpirv = async (): Promise<LoadedStage[]> => load({ ...open(`${stem}.spv`), language: 'spirv', stage });
    const [spv, metal] = await Promise.allSettled([readSpirv(), readMsl()]);
    const converted: Pick<Conversion, 'status' | 'msl' | 'unknown'> =
      metal.status === 'fulfilled' ? metal.value : { status: 'missing', unknown: unknownFor(metal.reason) };
    const msl = converted.msl?.entryPoint;
    const all = spv.status === 'fulfilled' ? spv.value : [];
    const spirv = all.find(({ entryPoint }) => isConversionOf(msl, entryPoint)) ?? all[0];
    if (spirv && msl) locateRecords(msl, spirv.entryPoint);
    const value = {
      ...converted,
      stage,
      file: this.paths.get(`${stem}.metal`) ?? `${this.folder}/${stem}.metal`,
      spirv,
      lost: spv.status === 'rejected' ? unknownFor(spv.reason) : undefined,
      absent: this.filesOf({ stage, stem }).length === 0,
      ambiguous: all.length > 1,
    };
    return { value, bytes };
  }
}
