// A pipeline and a RUN, as a script's draw or dispatch.
import { range } from '../base/collections.js';
import { type Descriptor, type DrawState, INDEX_ARRAYS, type JobSampler, type Rectangle } from '../job/job.js';
import type { PrimitiveState } from '../job/state.js';
import type { Bind, ScriptDraw, ScriptProgram, ScriptShader } from '../prepare/script.js';
import type { AmberBuffer, AmberPipeline, Bound, BoundResource, Step, Target } from './model.js';
import { targetsOf } from './pipelines.js';
import type { Storage } from './storage.js';
import { formatOfType } from './types.js';

type Run = Step & { readonly kind: 'dispatch' | 'draw-rect' | 'draw-array' };
type Geometry = Pick<ScriptDraw, 'vertexBuffers' | 'indices' | 'first' | 'count' | 'firstInstance' | 'instances'> &
  Pick<PrimitiveState, 'topology'>;

const INDEX_FORMATS: Readonly<Record<number, 'uint8' | 'uint16' | 'uint32'>> = { 1: 'uint8', 2: 'uint16', 4: 'uint32' };
const MAX_DESCRIPTORS = 1_000_000;
/** Far more than any device takes. */
const MAX_PUSH_BYTES = 4096;
const ALL_CHANNELS = 15;
const VERTEX_BYTES = 8;

/** Each vertex as the corner of its cell that it lies on, across then down, in Amber's order. */
const STRIP_CORNERS = [0, 1, 0, 0, 1, 1, 1, 0];
const CELL_CORNERS = [1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];

/** In single precision at each step, as Amber computes them, so that edges fall on the same pixels. */
function rectangleVertices(
  rect: Rectangle,
  size: readonly [number, number],
  cells: readonly [number, number],
  corners: readonly number[],
): Uint8Array {
  const f = Math.fround;
  const edges = (start: number, extent: number, axis: 0 | 1): number[] => {
    const [from, step] = [f(f(start / size[axis]) * 2 - 1), f((f(extent / size[axis]) * 2) / cells[axis])];
    return range(cells[axis] + 1).map((index) => from + f(step * index));
  };
  const [xs, ys] = [edges(rect.x, rect.width, 0), edges(rect.y, rect.height, 1)];
  const vertices = new Float32Array(cells[0] * cells[1] * corners.length);
  let at = 0;
  for (let row = 0; row < cells[1]; row++) {
    for (let column = 0; column < cells[0]; column++) {
      for (let corner = 0; corner < corners.length; corner += 2) {
        vertices[at++] = xs[column + (corners[corner] ?? 0)] ?? 0;
        vertices[at++] = ys[row + (corners[corner + 1] ?? 0)] ?? 0;
      }
    }
  }
  return new Uint8Array(vertices.buffer);
}

export class Programs {
  readonly #storage: Storage;
  readonly #samplers = new Map<JobSampler, number>();
  /** Pipelines that attach a shader alike share one object, which is then compiled once. */
  readonly #shaders = new Map<string, ScriptShader>();
  readonly #used = new Set<ScriptShader>();
  readonly #rectangles = new Map<Step, number>();
  #descriptors = 0;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  get samplers(): JobSampler[] {
    return [...this.#samplers.keys()];
  }

  #shadersOf(pipeline: AmberPipeline): ScriptShader[] {
    return [...pipeline.shaders].map(([stage, { shader, ...settings }]) => {
      const key = JSON.stringify([shader.name, stage, settings]);
      const source = this.#shaders.get(key) ?? { ...shader.source, ...settings, stage };
      this.#shaders.set(key, source);
      return source;
    });
  }

  /** Those of these pipelines' shaders that nothing has run. */
  idleShaders(pipelines: readonly AmberPipeline[]): ScriptShader[] {
    const attached = new Set(pipelines.flatMap((pipeline) => this.#shadersOf(pipeline)));
    return [...attached].filter((shader) => !this.#used.has(shader));
  }

  #sampler(sampler: JobSampler | undefined): number | undefined {
    if (sampler && !this.#samplers.has(sampler)) this.#samplers.set(sampler, this.#samplers.size);
    return sampler && this.#samplers.get(sampler);
  }

  #descriptor({ as, writable, line }: Bound, { buffer, sampler, ...view }: BoundResource): Descriptor {
    const storage = this.#storage;
    if (++this.#descriptors > MAX_DESCRIPTORS)
      storage.fail(`the runs are past the limit of ${MAX_DESCRIPTORS} descriptors in all`);
    if (!buffer) return { sampler: this.#sampler(sampler) };
    if (as === 'image') {
      const { baseMipLevel = 0 } = view;
      const levels = writable ? [baseMipLevel] : range(buffer.mipLevels).slice(baseMipLevel);
      if (writable) storage.willWriteLevel(buffer, baseMipLevel);
      return { image: storage.asImage(buffer, levels), baseMipLevel, sampler: this.#sampler(sampler) };
    }
    const index = storage.asBuffer(buffer);
    const [start, bytes] = [(view.offset ?? 0) + (view.dynamicOffset ?? 0), buffer.count * buffer.layout.bytes];
    if (start + (view.size ?? 1) > bytes || view.size === 0) {
      storage.fail(`the range that line ${line} binds is empty, or runs past the ${bytes} bytes of ${buffer.name}`);
    }
    if (as === 'buffer') return { buffer: index, ...view };
    return { buffer: index, format: storage.formatOf(buffer, 'color', 'a texel buffer').name };
  }

  #program(pipeline: AmberPipeline): ScriptProgram {
    const shaders = this.#shadersOf(pipeline);
    for (const shader of shaders) this.#used.add(shader);
    const bind = [...pipeline.bound.values()].map(
      (bound): Bind => ({
        set: bound.set,
        binding: bound.binding,
        descriptors: bound.resources.map((each) => this.#descriptor(bound, each)),
      }),
    );
    const source = pipeline.pushConstants;
    if (source && source.count * source.layout.bytes > MAX_PUSH_BYTES)
      this.#storage.unsupported(`pushing more than ${MAX_PUSH_BYTES} bytes`);
    const pushConstants =
      source &&
      (this.#storage.known(source) ??
        this.#storage.unsupported(`taking push constants from ${source.name} once a pipeline has written it`));
    return { shaders, bind, pushConstants };
  }

  #rectangle(step: Step & { kind: 'draw-rect' }): Geometry {
    const { rect, cells, pipeline } = step;
    const corners = cells ? CELL_CORNERS : STRIP_CORNERS;
    const grid = cells ?? [1, 1];
    const count = (grid[0] * grid[1] * corners.length) / 2;
    const buffer =
      this.#rectangles.get(step) ??
      this.#storage.addBuffer("the draw's vertex data", count * VERTEX_BYTES, () =>
        rectangleVertices(rect, pipeline.size, grid, corners),
      );
    this.#rectangles.set(step, buffer);
    const attributes = [{ location: 0, format: 'rg32float', offset: 0 }];
    return {
      topology: cells ? 'triangle-list' : 'triangle-strip',
      vertexBuffers: [{ buffer, offset: 0, stride: VERTEX_BYTES, stepMode: 'vertex', attributes }],
      count,
      first: 0,
      instances: 1,
      firstInstance: 0,
    };
  }

  #indices(buffer: AmberBuffer, strip: boolean): DrawState['indices'] {
    const storage = this.#storage;
    const { bytes, channels } = buffer.layout;
    const format =
      channels.length === 1 &&
      channels[0]?.type.endsWith('int') &&
      channels[0].bits === 8 * bytes &&
      INDEX_FORMATS[bytes];
    if (!format) return storage.fail(`INDEX_DATA takes integers of 8, 16 or 32 bits, not ${buffer.type.name}`);
    const known = strip ? storage.known(buffer) : undefined;
    const values = known && new INDEX_ARRAYS[format](new Uint8Array(known).buffer);
    if (!values?.includes(2 ** (8 * bytes) - 1)) return { buffer: storage.asBuffer(buffer), format, baseVertex: 0 };
    // A job's strip restarts at the index of all ones, and Amber's does not. In 32 bits it is an index like any other.
    if (format === 'uint32') storage.unsupported('the index 0xffffffff in a strip');
    const widened = storage.addBuffer(
      buffer.name,
      4 * values.length,
      () => new Uint8Array(Uint32Array.from(values).buffer),
    );
    return { buffer: widened, format: 'uint32', baseVertex: 0 };
  }

  #array({ pipeline, topology, indexed, range }: Step & { kind: 'draw-array' }): Geometry {
    const vertexBuffers = [...pipeline.vertexData].map(([location, { buffer, format, stepMode, offset, stride }]) => {
      // The offset goes to the buffer, since only Vulkan lets an attribute's reach past the stride.
      const attributes = [{ location, format: format.name, offset: 0 }];
      return { buffer: this.#storage.asBuffer(buffer), offset, stride, stepMode, attributes };
    });
    const indices =
      indexed && pipeline.indexData ? this.#indices(pipeline.indexData, topology.includes('strip')) : undefined;
    return { topology, vertexBuffers, indices, ...range };
  }

  /** The job's image. With `loads`, what the buffer holds is brought into it. */
  target({ buffer, mipLevel }: Target, role: 'color' | 'depth_stencil', loads: boolean): number {
    const storage = this.#storage;
    storage.formatOf(buffer, role, `a ${role} target`);
    storage.willWriteLevel(buffer, mipLevel);
    return storage.asImage(buffer, loads ? [mipLevel] : []);
  }

  #attachments(pipeline: AmberPipeline): Pick<DrawState, 'targets' | 'depthStencil'> {
    const { colors, depthStencil, depth, stencil, blend } = pipeline;
    const storage = this.#storage;
    const drawn = [...[...colors.values()].map(({ buffer }) => buffer), ...(depthStencil ? [depthStencil] : [])];
    if (new Set(drawn.map(({ samples }) => samples)).size > 1)
      storage.fail(`the targets of ${pipeline.name} differ in their SAMPLES`);
    const resolves = [...pipeline.resolves];
    const targets = range(Math.max(...colors.keys()) + 1).map((location) => {
      const target = colors.get(location);
      if (!target) return null;
      const into = target.buffer.samples > 1 ? resolves.shift() : undefined;
      if (into && (into.samples > 1 || formatOfType(into.type) !== formatOfType(target.buffer.type))) {
        storage.fail(
          `${into.name} must have one sample and the format of ${target.buffer.name}, to be its resolve target`,
        );
      }
      const resolve = into && this.target({ buffer: into, mipLevel: 0 }, 'color', false);
      return {
        image: this.target(target, 'color', true),
        mipLevel: target.mipLevel,
        blend,
        writeMask: ALL_CHANNELS,
        resolve,
      };
    });
    if (resolves[0])
      storage.fail(`${pipeline.name} has no multisampled colour target to resolve into ${resolves[0].name}`);
    if (!depthStencil) return { targets };
    const image = this.target({ buffer: depthStencil, mipLevel: 0 }, 'depth_stencil', true);
    const aspects = formatOfType(depthStencil.type)?.aspects;
    const tested = depth.test && aspects?.depth !== undefined;
    return {
      targets,
      depthStencil: {
        image,
        mipLevel: 0,
        depthCompare: tested ? depth.compare : 'always',
        depthWrite: tested && depth.write,
        depthBias: depth.bias,
        stencil: stencil.test && aspects?.stencil ? { front: stencil.front, back: stencil.back } : undefined,
      },
    };
  }

  run(step: Run): void {
    const storage = this.#storage;
    const { pipeline } = step;
    const program = this.#program(pipeline);
    if (step.kind === 'dispatch') storage.emit({ kind: 'dispatch', ...program, groups: step.groups });
    else {
      const { topology, ...geometry } = step.kind === 'draw-rect' ? this.#rectangle(step) : this.#array(step);
      const { size, viewport, polygonMode, depth } = pipeline;
      const patchSize = topology === 'patch-list' ? pipeline.patchSize : undefined;
      const primitive = {
        topology,
        patchSize,
        frontFace: 'ccw',
        cullMode: 'none',
        polygonMode,
        unclippedDepth: depth.clamp,
      } as const;
      // Amber hands HLSL to Vulkan as it stands, so Y points down for every language.
      storage.emit({
        kind: 'draw',
        ...program,
        ...geometry,
        ...this.#attachments(pipeline),
        primitive,
        size,
        viewport,
        clipY: 'down',
      });
    }
    for (const { as, resources } of [...pipeline.bound.values()].filter(({ writable }) => writable)) {
      for (const { buffer, baseMipLevel = 0 } of resources) {
        if (buffer && as === 'image') storage.wroteLevel(buffer, baseMipLevel);
        else if (buffer) storage.wroteBuffer(buffer);
      }
    }
    if (step.kind !== 'dispatch')
      for (const { buffer, mipLevel } of targetsOf(pipeline)) storage.wroteLevel(buffer, mipLevel);
  }
}
