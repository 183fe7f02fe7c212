// The stages around tessellation, in MoltenVK's form: two kernels and a vertex function that pass records in buffers.
import { required, Unsupported } from '../../base/errors.js';
import { alignUp } from '../../base/numbers.js';
import type { Compilers } from '../../compilers/compilers.js';
import { isSpirv } from '../../dialects/dialects.js';
import { readMsl } from '../../dialects/msl/read.js';
import { Decoration, ExecutionMode, ExecutionModel, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { ExecutionModeUse, SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { entryOf } from '../../dialects/spirv/stages.js';
import { accessPath } from '../../dialects/text/wrap.js';
import { type Leaf, recordLeaves } from '../../interface/leaves.js';
import type { EntryPoint, PipelineStage, Stage } from '../../interface/module.js';
import type { RecordPlan } from '../../interface/plan.js';
import { INDICES_NAME } from '../../interface/tessellation.js';
import { typeName } from '../../interface/types.js';
import { type RecordLink, recordLinksOf } from '../../targets/records.js';
import type { Layout, StageShader, Translated } from '../layout.js';
import { toSpirv } from '../translate.js';
import { confineLevels } from './levels.js';
import { spirvAsMsl } from './translate.js';

export const TESSELLATION_FLAGS: Readonly<Partial<Record<Stage, readonly string[]>>> = {
  vertex: ['--msl-capture-output', '--msl-vertex-for-tessellation'],
  'tessellation-control': ['--msl-multi-patch-workgroup'],
  'tessellation-evaluation': ['--msl-raw-buffer-tese-input'],
};

/** The modes that SPIRV-Cross needs in both stages, and that Vulkan takes from either. */
const SHARED_MODES: readonly number[] = [ExecutionMode.Triangles, ExecutionMode.Quads, ExecutionMode.OutputVertices];

/** What each stage's inputs and outputs are called where they are records. */
const RECORD_NAMES: Readonly<Partial<Record<Stage, Readonly<Record<number, string>>>>> = {
  vertex: { [StorageClass.Output]: 'vertex' },
  'tessellation-control': { [StorageClass.Input]: 'vertex', [StorageClass.Output]: 'point' },
  'tessellation-evaluation': { [StorageClass.Input]: 'point' },
};

/** The size and alignment of a `float4`, which no built-in passes. */
const WIDEST = 16;
/** SPIRV-Cross's default for it. */
const INDICES_INDEX = 21;

export function sharedModesOf(stages: readonly PipelineStage[]): ExecutionModeUse[] {
  return stages
    .flatMap(({ module, entryPoint }) =>
      isSpirv(module) && entryPoint.stage.startsWith('tessellation')
        ? entryOf(parseModule(module.code, module.file), entryPoint).modes
        : [],
    )
    .filter(({ mode }) => SHARED_MODES.includes(mode));
}

export function addModes(entry: SpirvEntryPoint, modes: readonly ExecutionModeUse[]): void {
  if (entry.model === ExecutionModel.Vertex) return;
  for (const each of modes) if (!entry.modes.some(({ mode }) => mode === each.mode)) entry.modes.push(each);
}

/**
 * Names each variable of a record after its place, by which the two ends are then lined up. SPIRV-Cross takes no
 * Component there, so each also gets a location of its own. The interface is flat by now.
 */
function nameByPlace(module: SpirvModule, entry: SpirvEntryPoint, stage: Stage): void {
  const { decorations } = module;
  const placed = entry.interface.flatMap((id) => {
    const record = RECORD_NAMES[stage]?.[module.pointerOf(id).storage];
    const location = decorations.value(id, Decoration.Location);
    const component = decorations.value(id, Decoration.Component) ?? 0;
    return record && location !== undefined ? [{ id, record, location, component }] : [];
  });
  placed.sort((a, b) => a.location - b.location || a.component - b.component);
  for (const [index, { id, record, location, component }] of placed.entries()) {
    module.names.set(id, `${decorations.has(id, Decoration.Patch) ? 'patch' : record}${location}${'xyzw'[component]}`);
    decorations.remove(id, [Decoration.Component]);
    decorations.set(id, Decoration.Location, [index]);
  }
}

/** Only SPIRV-Cross's library can be asked for a kernel that reads indices, so this makes the change that it would. */
function readingIndices(text: string, { file }: EntryPoint): string {
  if (!/\bgl_VertexIndex\b/.test(text)) return text;
  const counted = /(?<= gl_VertexIndex = )gl_GlobalInvocationID\.x(?= \+ spvDispatchBase\.x;)/;
  const header = /^kernel void main0\(/m;
  if (!counted.test(text) || !header.test(text))
    throw new Unsupported(`${file}: SPIRV-Cross wrote a vertex kernel whose vertex index is of no known form`);
  return text
    .replace(counted, `${INDICES_NAME}[$&]`)
    .replace(header, `$&const device uint* ${INDICES_NAME} [[buffer(${INDICES_INDEX})]], `);
}

/**
 * One layout for both ends. The reader's record leaves out what it does not read. It may also read a built-in that is
 * never written, whose value is undefined; the writer's record then grows to make room for that.
 */
function plansOf({ writer, reader }: RecordLink): RecordPlan[] {
  const keyOf = (leaf: Leaf): string => accessPath('', leaf);
  const memberOf = ({ declarations }: Leaf): string => declarations[1]?.name ?? '';
  const written = new Map(recordLeaves(writer.record).map((leaf) => [keyOf(leaf), leaf]));
  const read = recordLeaves(reader.record);
  const unwritten = read.filter((leaf) => !written.has(keyOf(leaf)));
  const members = new Set([...written.values()].map(memberOf));
  const odd = read.find((leaf) => {
    const from = written.get(keyOf(leaf));
    if (from) return typeName(from.type) !== typeName(leaf.type);
    return !memberOf(leaf).startsWith('gl_') || members.has(memberOf(leaf));
  });
  if (odd)
    throw new Unsupported(`${reader.entryPoint.file} reads \`${odd.path}\`, which the stage before does not write`);
  const spare = alignUp(writer.record.stride, WIDEST);
  const stride = unwritten.length > 0 ? spare + alignUp(reader.record.stride, WIDEST) : writer.record.stride;
  const offsets = read.map((leaf) => written.get(keyOf(leaf))?.offset ?? spare + (leaf.offset ?? 0));
  return [
    { record: writer.record, stride, offsets: [...written.values()].map(({ offset = 0 }) => offset) },
    { record: reader.record, stride, offsets },
  ].filter(
    ({ record, offsets }) =>
      record.stride !== stride || recordLeaves(record).some(({ offset }, at) => offset !== offsets[at]),
  );
}

function linedUp(translated: Translated, plans: readonly RecordPlan[]): Translated {
  const { module, entryPoint } = required(translated.read, 'the MSL');
  const records = plans.filter(({ record }) => entryPoint.records.includes(record));
  if (records.length === 0) return translated;
  const kept = { action: 'keep', slots: [] } as const;
  const text = String(module.rewrite([{ entryPoint, inputs: kept, outputs: kept, records, flipY: false }]));
  const rewritten = readMsl({ file: module.file, text });
  const read: PipelineStage = { module: rewritten, entryPoint: required(rewritten.entryPoints[0], 'the entry point') };
  return { ...translated, code: text, read };
}

/** Of a pipeline's stages, those up to the evaluation stage. They are translated together, since they share layouts. */
export async function tessellationAsMsl<S extends StageShader>(
  pipeline: readonly S[],
  layoutOf: (shader: S) => Layout,
  compilers: Compilers,
): Promise<Map<S, Translated>> {
  const shaders = pipeline.filter(({ entryPoint }) => TESSELLATION_FLAGS[entryPoint.stage]);
  const modes = sharedModesOf(shaders);
  const translations = await Promise.all(
    shaders.map(async (shader) => {
      const { entryPoint } = shader;
      const { stage } = entryPoint;
      return spirvAsMsl(await toSpirv(shader, compilers), shader, layoutOf(shader), compilers, {
        flags: TESSELLATION_FLAGS[stage],
        editModule(module, entry) {
          addModes(entry, modes);
          confineLevels(module, entry);
          nameByPlace(module, entry, stage);
        },
        editText: (text) => (stage === 'vertex' ? readingIndices(text, entryPoint) : text),
      });
    }),
  );
  const plans = recordLinksOf(translations.flatMap(({ read }) => read?.entryPoint ?? [])).flatMap(plansOf);
  return new Map(shaders.map((shader, at) => [shader, linedUp(required(translations[at], 'a translation'), plans)]));
}
