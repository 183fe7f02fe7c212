// A tessellation draw, in MoltenVK's three passes. The vertex stage and the control stage are kernels that write records
// into buffers of the runner's own, and `drawPatches` runs the evaluation stage as a vertex function.
import { type Draw, INDEX_ARRAYS, type Stage, type Tessellation, type TessellationBuffer } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import type { Spacing } from '../../src/job/state.js';
import type { Tables } from './argument-buffers.js';
import { setVertexBuffers, stageInputDescriptor, streamsOf } from './attributes.js';
import { Bindings } from './bindings.js';
import type { Constant } from './constants.js';
import { compute } from './device.js';
import { type ComputeEncoder, kernelEncoder, stageEncoder } from './encoders.js';
import type { Functions } from './functions.js';
import type { Id } from './objc.js';
import { renderDescriptor } from './pipeline.js';
import { type Rendering, renderDraw } from './render.js';
import { createBuffer, type Resources, type SharedBuffer } from './resources.js';
import { computePipeline, sizeOf } from './threadgroups.js';

type Contents = TessellationBuffer['holds'];
type Buffers = Partial<Record<Contents, SharedBuffer>>;

interface Kernel {
  readonly stage: Stage;
  readonly id: Id<'MTLFunction'>;
  readonly pipeline: Id<'MTLComputePipelineState'>;
}

const PARTITION_MODES: Readonly<Record<Spacing, Constant<'MTLTessellationPartitionMode'>>> = {
  equal: 'Integer',
  'fractional-even': 'FractionalEven',
  'fractional-odd': 'FractionalOdd',
  pow2: 'Pow2',
};

const MAX_CONTROL_POINTS = 32;
/** A quad's six halves. A triangle has four. */
const FACTOR_BYTES = 12;

/** Records start as this, so that a member which nobody writes cannot pass for a zero. */
const UNWRITTEN = 0xcd;

const bytesOf = ({ buffer }: Uint16Array | Uint32Array): Uint8Array => new Uint8Array(buffer);
const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));

/** Whole patches, so that a barrier holds a patch together, and whole SIMD groups as far as the kernel allows. */
function controlThreadgroup({ pipeline }: Kernel, points: number, { patchPerThreadgroup }: Tessellation): number {
  const most = pipeline.send('maxTotalThreadsPerThreadgroup');
  for (let width = patchPerThreadgroup ? 1 : pipeline.send('threadExecutionWidth'); width >= 1; width >>= 1) {
    const threads = (points * width) / greatestDivisor(points, width);
    if (threads <= most) return threads;
  }
  throw new Unsupported(`a patch of ${points} control points is past this kernel's ${most} threads`);
}

class TessellatedDraw {
  readonly #vertex: Kernel | undefined;
  readonly #control: Kernel;
  readonly #rendering: Rendering;
  readonly #inputPoints: number;
  readonly #outputPoints: number;
  /** Of one instance. The vertices of an incomplete last patch are left out. */
  readonly #vertexCount: number;

  constructor(
    readonly resources: Resources,
    all: Functions,
    readonly draw: Draw,
    readonly tessellation: Tessellation,
  ) {
    const { gpu } = resources;
    this.#inputPoints = required(draw.primitive.patchSize, 'a patch size');
    this.#vertexCount = draw.count - (draw.count % this.#inputPoints);
    const kernelOf = (stage: Stage, input?: Id<'MTLStageInputOutputDescriptor'>): Kernel | undefined => {
      const found = draw.stages.find((each) => each.stage === stage);
      const id = found && all.get(found, 'Kernel');
      return id && { stage, id, pipeline: computePipeline(gpu, id, input) };
    };
    const indices = tessellation.buffers.find(({ holds }) => holds === 'indices');
    this.#vertex = kernelOf(
      'vertex',
      indices && streamsOf(draw).length > 0 ? stageInputDescriptor(gpu, draw, indices) : undefined,
    );
    this.#control = required(kernelOf('tessellation-control'), 'a control kernel');

    const functions = all.ofDraw(draw, { 'tessellation-evaluation': 'Vertex' });
    const evaluation = required(
      functions.find(({ type }) => type === 'Vertex'),
      'an evaluation function',
    );
    const declared = evaluation.id.send('patchControlPointCount');
    if (declared === 0)
      throw new Unsupported(
        `the [[patch]] of ${evaluation.entryPoint} has 0 control points, so the control kernel would have no thread`,
      );
    this.#outputPoints = declared > 0 ? declared : this.#inputPoints;
    if (Math.max(this.#inputPoints, this.#outputPoints) > MAX_CONTROL_POINTS)
      throw new Unsupported(`a Metal patch has at most ${MAX_CONTROL_POINTS} control points`);
    const descriptor = renderDescriptor(resources, functions, draw);
    descriptor.send('setMaxTessellationFactor:', gpu.report.limits.maxTessellationFactor);
    descriptor.send('setTessellationFactorStepFunction:', 'PerPatch');
    descriptor.send('setTessellationPartitionMode:', PARTITION_MODES[tessellation.spacing]);
    descriptor.send(
      'setTessellationOutputWindingOrder:',
      tessellation.winding === 'cw' ? 'Clockwise' : 'CounterClockwise',
    );
    const pipeline = gpu.device.send('newRenderPipelineStateWithDescriptor:error:', descriptor);
    const isEmpty = Math.min(this.#vertexCount, draw.instances) <= 0;
    this.#rendering = { pipeline, functions, bindings: new Bindings(resources, draw), isEmpty };
  }

  run(): void {
    const { resources, draw, tessellation } = this;
    if (this.#rendering.isEmpty) renderDraw(resources, draw, this.#rendering, () => {});
    else {
      const vertices = this.#shadeVertices();
      const patches = this.#vertexCount / this.#inputPoints;
      if (!tessellation.restartsPatchIds) this.#drawPatches(vertices, patches * draw.instances);
      else {
        const length = this.#vertexCount * this.#strideOf('vertices');
        for (let instance = 0; instance < draw.instances; instance++) {
          const own = vertices.bytes.subarray(instance * length, (instance + 1) * length);
          resources.gpu.runtime.scope(() => this.#drawPatches(createBuffer(resources.gpu, length, own), patches));
        }
      }
    }
    this.#rendering.bindings.finish();
  }

  /** Where two stages disagree on a record, the buffer is long enough for both. */
  #strideOf(contents: Contents): number {
    return Math.max(0, ...this.tessellation.buffers.flatMap(({ holds, stride }) => (holds === contents ? stride : [])));
  }

  #allocate(contents: Contents, count: number): SharedBuffer {
    const buffer = createBuffer(this.resources.gpu, count * this.#strideOf(contents));
    buffer.bytes.fill(UNWRITTEN);
    return buffer;
  }

  #bind(stage: Stage, tables: Tables, buffers: Buffers): void {
    for (const { holds, binding } of this.tessellation.buffers.filter((each) => each.stage === stage))
      tables.buffer(required(buffers[holds], `the buffer of ${holds}`).id, 0, binding);
  }

  #runKernel({ stage, id, pipeline }: Kernel, buffers: Buffers, dispatch: (encoder: ComputeEncoder) => void): void {
    compute(this.resources.gpu, (encoder) => {
      encoder.send('setComputePipelineState:', pipeline);
      this.#rendering.bindings.apply(stage, id, kernelEncoder(encoder));
      this.#bind(stage, kernelEncoder(encoder), buffers);
      dispatch(encoder);
    });
  }

  /** As wide as the kernel reads them. A draw with no indices counts from 0. */
  #indices(): SharedBuffer {
    const { indices, first } = this.draw;
    let values = new Uint32Array(this.#vertexCount).map((_, position) => position);
    if (indices) {
      const Given = INDEX_ARRAYS[indices.format];
      const [start, end] = [first, first + values.length].map((position) => position * Given.BYTES_PER_ELEMENT);
      values = Uint32Array.from(new Given(this.resources.buffer(indices.buffer).bytes.slice(start, end).buffer));
    }
    const isShort = this.#strideOf('indices') === 2;
    if (isShort && values.some((index) => index > 0xffff))
      throw new Unsupported('the vertex kernel reads 16-bit indices, and the draw has larger ones');
    const bytes = bytesOf(isShort ? Uint16Array.from(values) : values);
    return createBuffer(this.resources.gpu, bytes.length, bytes);
  }

  /** A record for each vertex of each instance, in the order that they are drawn. */
  #shadeVertices(): SharedBuffer {
    const { resources, draw } = this;
    const vertices = this.#allocate('vertices', this.#vertexCount * draw.instances);
    const kernel = this.#vertex;
    if (!kernel) return vertices;
    const threads = sizeOf([this.#vertexCount, draw.instances, 1]);
    // A negative base vertex wraps round, as the kernel's own sum does.
    const origin = { x: (draw.indices?.baseVertex ?? draw.first) >>> 0, y: draw.firstInstance, z: 0 };
    this.#runKernel(kernel, { vertices, indices: this.#indices() }, (encoder) => {
      setVertexBuffers(kernelEncoder(encoder), resources, draw);
      encoder.send('setStageInRegion:', { ...origin, ...threads });
      encoder.send(
        'dispatchThreads:threadsPerThreadgroup:',
        threads,
        sizeOf([kernel.pipeline.send('threadExecutionWidth'), 1, 1]),
      );
    });
    return vertices;
  }

  #drawPatches(vertices: SharedBuffer, count: number): void {
    const { resources, draw } = this;
    const points = this.#outputPoints;
    const counts = bytesOf(Uint32Array.of(this.#inputPoints, count));
    const buffers = {
      vertices,
      points: this.#allocate('points', count * points),
      patches: this.#allocate('patches', count),
      factors: createBuffer(resources.gpu, count * Math.max(FACTOR_BYTES, this.#strideOf('factors'))),
      counts: createBuffer(resources.gpu, counts.length, counts),
    };
    const threadgroup = sizeOf([controlThreadgroup(this.#control, points, this.tessellation), 1, 1]);
    this.#runKernel(this.#control, buffers, (encoder) =>
      encoder.send('dispatchThreads:threadsPerThreadgroup:', sizeOf([count * points, 1, 1]), threadgroup),
    );
    renderDraw(resources, draw, this.#rendering, (encoder) => {
      this.#bind('tessellation-evaluation', stageEncoder(encoder, 'Vertex'), buffers);
      encoder.send('setTessellationFactorBuffer:offset:instanceStride:', buffers.factors.id, 0, 0);
      encoder.send(
        'drawPatches:patchStart:patchCount:patchIndexBuffer:patchIndexBufferOffset:instanceCount:baseInstance:',
        points,
        0,
        count,
        null,
        0,
        1,
        0,
      );
    });
  }
}

export function drawPatches(resources: Resources, functions: Functions, draw: Draw, tessellation: Tessellation): void {
  new TessellatedDraw(resources, functions, draw, tessellation).run();
}
