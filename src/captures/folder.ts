// The shader files of a folder. Nothing there says which belong together, so those with one stem are taken to.
import { posix } from 'node:path';
import { groupBy } from '../base/collections.js';
import { Unsupported } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import { LANGUAGE_TRAITS, languageOf, stageOf } from '../compilers/language.js';
import { MAX_SHADER_BYTES } from '../interface/limits.js';
import { ShaderError } from '../interface/shader-error.js';
import { createLoader, type LoadedStage } from '../prepare/load.js';
import { graphicsOf, inPipelineOrder, partOf } from '../targets/order.js';
import { type Capture, type ReadOptions, unknownFor } from './capture.js';
import { RAY_TRACING_FILE } from './sources.js';
import { withConstants, withSettings } from './stages.js';

const STAGE_WORDS = 'vert|frag|tesc|tese|geom|vertex|fragment|vs|fs|ps|hs|ds|gs';
const STAGE_EXTENSION = new RegExp(`\\.(${STAGE_WORDS}|comp|cs|mesh|task)$`, 'i');
/** `a_vs`, or `vert` alone, as glslang names its output. `a_mesh` may as well name a mesh. */
const STAGE_SUFFIX = new RegExp(`(^|[-_/])(${STAGE_WORDS})$`, 'i');
/** `SkyVS` and `skyFrag`. */
const CAMEL_CASE_SUFFIX = /(?<=[\p{Ll}\d])([VFPHDG]S|Vert(ex)?|Frag(ment)?)$/u;
const BINARY = /\.spv$/i;

const lessExtension = (file: string): string => file.slice(0, file.length - posix.extname(file).length);

/** What the files of one pipeline share: their path, less the language and the stage. */
export function stemOf(file: string): string {
  if (RAY_TRACING_FILE.test(file)) return file.replace(RAY_TRACING_FILE, '');
  const name = lessExtension(file).replace(STAGE_EXTENSION, '');
  // `PerVertex.vert` has named its stage already, and `PerVertex.frag` goes with it.
  const camelCase = stageOf(file) ? name : name.replace(CAMEL_CASE_SUFFIX, '');
  return camelCase.replace(STAGE_SUFFIX, '') || '.';
}

/** A `.spv` stands for its source: `a.vert.spv` for `a.vert`, for `a.vert.hlsl`, and for an `a.slang` of all stages. */
function withoutCompiledSources(files: readonly string[]): string[] {
  const compiled = new Set(files.filter((file) => BINARY.test(file)).map((file) => lessExtension(file).toLowerCase()));
  const isCompiled = (file: string): boolean => {
    const rest = lessExtension(file);
    if (compiled.has(file.toLowerCase())) return true;
    if (rest !== stemOf(file)) return compiled.has(rest.toLowerCase());
    return compiled.size > 0 && !stageOf(file) && !RAY_TRACING_FILE.test(file);
  };
  const isSource = (file: string): boolean =>
    !BINARY.test(file) && (RAY_TRACING_FILE.test(file) || LANGUAGE_TRAITS[languageOf(file)].dialect === 'spirv');
  return files.filter((file) => !(isSource(file) && isCompiled(file)));
}

function canBeOnePipeline(stages: readonly LoadedStage[]): boolean {
  const parts = new Set(stages.map(({ entryPoint }) => partOf(entryPoint)));
  return parts.size === stages.length && !(parts.has('vertex') && parts.has('mesh'));
}

/** Where a stem has two entry points for one stage, they are told apart by the first of these that settles it. */
const DIVISIONS: readonly ((stage: LoadedStage) => unknown)[] = [
  ({ module }) => module.dialect,
  ({ language }) => language,
  ({ shader }) => shader.file,
  (stage) => stage,
];

function divide(stages: readonly LoadedStage[], [division, ...finer] = DIVISIONS): LoadedStage[][] {
  if (!division || canBeOnePipeline(stages)) return stages.length > 0 ? [inPipelineOrder(stages)] : [];
  return [...groupBy(stages, division).values()].flatMap((group) => divide(group, finer));
}

/** A file that only others include has no entry point, and no function that looks like one. */
function isIncluded(file: string, error: unknown): boolean {
  if (BINARY.test(file) || !(error instanceof ShaderError) || error.code !== 'no-entry-point') return false;
  return !/main\s*\(/i.test(decodeText(readBytes(file, MAX_SHADER_BYTES)));
}

type Unnamed = Omit<Capture, 'name'>;

/** The graphics pipeline has the stem's name. Where there are several, each is named after its first file. */
function named(stem: string, captures: readonly Unnamed[]): Capture[] {
  const isGraphics = ({ stages, unknown }: Unnamed): boolean =>
    unknown?.unreadable ?? stages[0]?.entryPoint.stage !== 'compute';
  const graphics = captures.filter(isGraphics);
  const [main, second] = graphics.length > 0 ? graphics : captures;
  const byFile = groupBy(captures, ({ files }) => files[0]);
  return captures.map((capture) => {
    const { files, stages } = capture;
    const [file = stem] = files;
    const entry = stages[0]?.entryPoint.name;
    const own = entry === undefined || byFile.get(file)?.length === 1 ? file : `${file}:${entry}`;
    return { name: capture === main && !second ? stem : own, ...capture };
  });
}

async function readStem(files: readonly string[], options: ReadOptions, included: string[]): Promise<Unnamed[]> {
  const { compilers, settings, constants } = options;
  const load = createLoader(compilers);
  const results = await Promise.allSettled(
    files.map(async (file) => {
      if (RAY_TRACING_FILE.test(file)) throw new Unsupported('ray-tracing stages are not read');
      return load(withSettings({ file }, settings), constants);
    }),
  );
  const stages = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const apart: Unnamed[] = [];
  const lost = new Map<string, unknown>();
  for (const [at, file] of files.entries()) {
    const result = results[at];
    if (result?.status !== 'rejected') continue;
    const unknown = unknownFor(result.reason);
    if (isIncluded(file, result.reason)) included.push(file);
    else if (RAY_TRACING_FILE.test(file) || stageOf(file) === 'compute')
      apart.push({ files: [file], stages: [], unknown });
    else lost.set(file, result.reason);
  }
  const filesOf = (own: readonly LoadedStage[]): string[] => [...new Set(own.map(({ shader }) => shader.file))];
  const captureOf = (own: readonly LoadedStage[]): Unnamed => ({
    files: filesOf(own),
    stages: own.map((stage) => withConstants(stage, constants)),
    guessed: own.length > 1,
  });
  const graphics = graphicsOf(stages);
  const kernels = stages.filter((stage) => !graphics.includes(stage));
  // The stages on either side of one that is lost must not be matched with each other.
  const drawn =
    lost.size > 0
      ? [{ files: [...lost.keys(), ...filesOf(graphics)], stages: [], unknown: unknownFor(...lost.values()) }]
      : divide(graphics).map(captureOf);
  return [...drawn, ...kernels.map((kernel) => captureOf([kernel])), ...apart];
}

export async function* readFolder(files: readonly string[], options: ReadOptions): AsyncGenerator<Capture> {
  const included: string[] = [];
  for (const [stem, own] of groupBy(files, stemOf)) {
    yield* named(stem, await readStem(withoutCompiledSources(own), options, included));
  }
  if (included.length > 0) options.remark({ message: `these files have no entry point: ${included.join(', ')}` });
}
