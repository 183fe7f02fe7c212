// Brings a program's stages into the backend's language, and binds what each translation asks for.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { WeakMemo } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import type { EntryPoint, Stage } from '../interface/module.js';
import { formatOf } from '../job/formats.js';
import type {
  Binding,
  Descriptor,
  Dispatch,
  Draw,
  DrawState,
  JobBuffer,
  JobShader,
  Program,
  ProgrammableStage,
  Resources,
} from '../job/job.js';
import type { Backend, DeviceReport } from '../job/runner.js';
import {
  bindingAt,
  type DescriptorFacts,
  type Layout,
  type MappedBinding,
  type StageShader,
  type Translated,
} from '../translate/layout.js';
import { translate } from '../translate/translate.js';
import { type Tessellator, tessellationOf } from './tessellation.js';

export interface BoundProgram {
  /** Legal on the backend's target, if they need translating. */
  readonly stages: readonly (StageShader & Pick<ProgrammableStage, 'subgroup' | 'workgroupSize'>)[];
  /** In the source's numbering: what the stages use, and no more. */
  readonly bindings: readonly Binding[];
  readonly pushConstants?: Uint8Array;
  readonly draw?: Pick<DrawState, 'primitive' | 'targets' | 'depthStencil'>;
  /** Where the backend tessellates in kernels. */
  readonly tessellator?: Tessellator;
}

export type Routed = Program & Pick<Dispatch, 'workgroupSize'> & Pick<Draw, 'tessellation' | 'rasterizerDiscard'>;

export interface RouteContext {
  readonly backend: Backend;
  readonly compilers: Compilers;
  readonly device: DeviceReport;
  readonly resources: Resources;
  /** Each adds to the job and returns the index. Equal code is added once. */
  addShader(shader: JobShader): number;
  addBuffer(buffer: JobBuffer): number;
}

function factsOf(descriptor: Descriptor, { buffers, images, samplers }: Resources): DescriptorFacts {
  const { buffer: id = -1, offset = 0, dynamicOffset = 0, size } = descriptor;
  const [buffer, image, sampler] = [buffers[id], images[descriptor.image ?? -1], samplers[descriptor.sampler ?? -1]];
  const start = offset + dynamicOffset;
  return {
    buffer: buffer && { id, start, end: size === undefined ? buffer.size : start + size, size: buffer.size },
    image: image && { format: image.format, isColor: 'color' in formatOf(image.format).aspects, layers: image.size[2] },
    compares: sampler && sampler.compare !== undefined,
  };
}

function layoutOf({ bindings, draw }: BoundProgram, { resources, device }: RouteContext): Layout {
  const attachments = [...(draw?.targets ?? []), draw?.depthStencil];
  const format = resources.images[draw?.depthStencil?.image ?? -1]?.format ?? '';
  return {
    bindings: bindings.map(({ stages: _, descriptors, ...binding }) => {
      return { ...binding, descriptors: descriptors.map((descriptor) => factsOf(descriptor, resources)) };
    }),
    uniformBufferLimit: device.limits.maxUniformBufferBindingSize ?? 0,
    widenHalves: !device.features.includes('storageInputOutput16'),
    points: draw?.primitive.topology === 'point-list',
    multisampled: attachments.some((each) => each && resources.images[each.image]?.samples !== 1),
    depth: format.includes('depth'),
    stencil: format.includes('stencil'),
  };
}

/** `map` is the whole stage's, and `program` has that stage's bindings alone. */
function descriptorsFor(
  mapped: MappedBinding,
  map: readonly MappedBinding[],
  program: BoundProgram,
  context: RouteContext,
): Descriptor[] {
  const { origin, count = 1, size } = mapped;
  if ('element' in origin) {
    const { descriptors } = required(bindingAt(program.bindings, origin), 'a binding of the source');
    return descriptors.slice(origin.element, origin.element + count).map((whole) => {
      const { buffer, image, baseMipLevel, sampler } = whole;
      return { descriptor: whole, buffer: { buffer, size }, image: { image, baseMipLevel }, sampler: { sampler } }[
        origin.kind
      ];
    });
  }
  const add = (label: string, data: Uint8Array): Descriptor[] => [
    { buffer: context.addBuffer({ label, size: Math.max(size ?? 0, data.length), data }), size },
  ];
  if (origin.kind === 'push-constants') return add('push constants', program.pushConstants ?? new Uint8Array());
  const sizes = new Uint32Array((size ?? 0) / 4);
  for (const each of map.filter(({ kind }) => kind === 'storage-buffer')) {
    const buffers = descriptorsFor(each, map, program, context).map(
      (bound) => factsOf(bound, context.resources).buffer,
    );
    sizes.set(
      buffers.map((buffer) => (buffer ? Math.max(0, buffer.end - buffer.start) : 0)),
      each.binding,
    );
  }
  return add('buffer sizes', new Uint8Array(sizes.buffer));
}

/** Commands that bind a stage alike share its translation. `next` is the first binding that it left free. */
const translations = new WeakMemo<Promise<{ readonly made: Translated; readonly next: number }>>();

/** A buffer's id only tells which descriptors share one, so each is numbered by its first use. */
function keyOf(layout: Layout, others: unknown): string {
  const ids = layout.bindings.flatMap(({ descriptors }) => descriptors.map(({ buffer }) => buffer?.id));
  return JSON.stringify([layout, others], (name, value) =>
    name === 'buffer' && value ? { ...value, id: ids.indexOf(value.id) } : value,
  );
}

/** A stage in the backend's own language goes through untouched. The caller has already dealt with `clipY`. */
export async function route(program: BoundProgram, context: RouteContext): Promise<Routed> {
  const { dialect } = BACKEND_TRAITS[context.backend];
  const usedBy = (stages: readonly StageShader[]): Binding[] =>
    program.bindings
      .map((each) => ({
        ...each,
        stages: each.stages.filter((stage) => stages.some(({ entryPoint }) => entryPoint.stage === stage)),
      }))
      .filter((each) => each.stages.length > 0);
  const numbered = program.stages.filter(({ module }) => module.dialect === dialect);

  // A translation is numbered afresh in set 0, so that it meets no limit on sets or bindings.
  const taken = usedBy(numbered);
  let next = 0;
  const place: Layout['place'] = () => {
    while (bindingAt(taken, { set: 0, binding: next })) next++;
    return { set: 0, binding: next++ };
  };

  const programOf = (shader: StageShader): BoundProgram => ({ ...program, bindings: usedBy([shader]) });
  const layoutFor = (shader: StageShader): Layout => ({ ...layoutOf(programOf(shader), context), place });
  async function translateOnce(shader: StageShader): Promise<Translated> {
    const layout = layoutFor(shader);
    const key = keyOf(layout, [dialect, shader.constants, next, taken.map(({ set, binding }) => [set, binding])]);
    const known = await translations.get(shader.entryPoint, key, async () => {
      return { made: await translate(shader, dialect, layout, context.compilers), next };
    });
    next = known.next;
    return known.made;
  }
  const { tessellator } = program;
  const foreign = program.stages.filter((stage) => !numbered.includes(stage));
  const kernels =
    tessellator &&
    (await (await import('../translate/msl/tessellation.js')).tessellationAsMsl(foreign, layoutFor, context.compilers));

  const stages: ProgrammableStage[] = [];
  /** Those that were read in the backend's language. */
  const functions = new Map<Stage, EntryPoint>();
  const mapped: Binding[] = [];
  let workgroupSize: Dispatch['workgroupSize'];
  for (const shader of program.stages) {
    const {
      module,
      entryPoint: { stage, name },
      constants,
      subgroup,
    } = shader;
    if (module.dialect === dialect) {
      functions.set(stage, shader.entryPoint);
      stages.push({
        stage,
        ...(shader.workgroupSize && { workgroupSize: shader.workgroupSize }),
        subgroup,
        constants,
        entryPoint: name,
        shader: context.addShader({ label: module.file, code: module.code }),
      });
      continue;
    }
    const own = programOf(shader);
    const made = kernels?.get(shader) ?? (await translateOnce(shader));
    if (made.read) functions.set(stage, made.read.entryPoint);
    const index = context.addShader({ label: module.file, code: made.code, translated: true });
    stages.push({
      stage,
      subgroup,
      constants: [],
      entryPoint: made.entryPoint,
      shader: index,
      ...(program.draw && made.workgroupSize && { workgroupSize: made.workgroupSize }),
    });
    if (!program.draw) workgroupSize = made.workgroupSize;
    if (!made.bindingMap) numbered.push(shader);
    for (const each of made.bindingMap ?? []) {
      const { origin: _origin, count: _count, size: _size, ...binding } = each;
      mapped.push({
        ...binding,
        stages: [stage],
        descriptors: descriptorsFor(each, made.bindingMap ?? [], own, context),
      });
    }
  }
  const last = functions.get('tessellation-evaluation') ?? functions.get('vertex');
  // MSL that pairs such a function with a fragment function is left for Metal to refuse.
  const isPaired = [last?.stage, 'fragment'].every((stage) =>
    numbered.some(({ entryPoint }) => entryPoint.stage === stage),
  );
  const discards = DIALECT_TRAITS[dialect].tessellatesInKernels && last?.outputs.length === 0 && !isPaired;
  return {
    stages,
    ...(tessellator && { tessellation: tessellationOf(tessellator, functions) }),
    ...(discards && { rasterizerDiscard: true }),
    bindings: [...usedBy(numbered), ...mapped],
    ...(numbered.some(({ entryPoint }) => entryPoint.pushConstantSize > 0) && { pushConstants: program.pushConstants }),
    ...(workgroupSize && { workgroupSize }),
  };
}
