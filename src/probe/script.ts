// The passes of a probe, as a script. The shaders are the same in each; only the buffers differ.
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { encodeValues } from '../compare/fields.js';
import { writesDepth } from '../interface/leaves.js';
import { REPORT_BINDING, TABLE_BINDING } from '../interface/probe.js';
import { texelLayout } from '../job/formats.js';
import type { ColorTarget, JobBuffer, JobImage } from '../job/job.js';
import type { Blend, Topology } from '../job/state.js';
import type { Bind, Script, ScriptCommand, ScriptDraw, ScriptShader } from '../prepare/script.js';
import { encode, ramp } from './codes.js';
import { type Boundary, type ProbePlan, ROWS, type Writer } from './plan.js';

export interface Pass {
  /** Codes come first; then one pass to tell interpolations apart, and one to see which bytes a record is read from. */
  readonly kind: 'code' | 'blend' | 'bytes';
  /** Indices of the script's buffers and images. */
  readonly report: number;
  readonly records: ReadonlyMap<Boundary, number>;
  /** For each of the plan's targets; none outside the passes with codes. */
  readonly targets: readonly number[];
}

export interface ProbeScript {
  readonly script: Script;
  readonly passes: readonly Pass[];
}

const TOPOLOGIES: Readonly<Record<number, Topology>> = {
  1: 'point-list',
  2: 'line-list',
  3: 'triangle-list',
  4: 'line-list-with-adjacency',
  6: 'triangle-list-with-adjacency',
};

/** WebGPU allows 32 bytes for a sample, which is four of our widest targets. */
const TARGETS_IN_A_DRAW = 4;

/** A target that holds 1 ends up holding the second source. */
const SECOND_SOURCE: Blend = {
  color: { operation: 'add', srcFactor: 'zero', dstFactor: 'src1' },
  alpha: { operation: 'add', srcFactor: 'zero', dstFactor: 'src1-alpha' },
};

export function codeOf({ firstCode, elements }: Writer, output: number, element: number): number {
  return firstCode + output * elements + (element % elements);
}

function tableOf(plan: ProbePlan, digit: number | undefined): Float32Array {
  const { stages, corners, width, primitives, passes } = plan;
  const table = new Float32Array(plan.tableWords);
  for (const { body, writer, tableWord } of stages) {
    for (const row of range(body.rows)) {
      const values = writer.outputs.map((_, output) =>
        digit === undefined ? corners[row]?.value : encode(codeOf(writer, output, row), passes)[digit],
      );
      table.set(
        values.map((value) => value ?? 0),
        tableWord + row * body.rowWords,
      );
    }
    if (body.positionWord === undefined) continue;
    const positions = range(primitives).flatMap((pixel) =>
      corners.flatMap(({ x, y, w }) => [((2 * pixel + 1 + x) / width - 1) * w, y * w, 0, w]),
    );
    table.set(positions, body.positionWord);
  }
  return table;
}

class ScriptWriter {
  readonly buffers: JobBuffer[] = [];
  readonly images: JobImage[] = [];
  readonly commands: ScriptCommand[] = [];
  private readonly plan: ProbePlan;
  private readonly shaders: readonly ScriptShader[];

  constructor(plan: ProbePlan, shaders: readonly ScriptShader[]) {
    [this.plan, this.shaders] = [plan, shaders];
  }

  pass(kind: Pass['kind'], digit: number): Pass {
    const { plan } = this;
    const label = kind === 'code' ? `code${digit}` : kind;
    const table = this.buffer(
      `${label}-table`,
      new Uint8Array(tableOf(plan, kind === 'blend' ? undefined : digit).buffer),
    );
    const report = this.buffer(`${label}-report`, 4 * plan.reportWords);
    const bind = [binding(TABLE_BINDING, table), binding(REPORT_BINDING, report)];
    const records = kind === 'blend' ? new Map() : this.dispatches(label, bind, kind === 'bytes');
    const targets = kind === 'bytes' ? [] : this.draws(label, bind, digit, kind === 'code');
    return { kind, report, records, targets };
  }

  private buffer(label: string, contents: Uint8Array | number): number {
    const buffer = typeof contents === 'number' ? { size: contents } : { size: contents.length, data: contents };
    return this.buffers.push({ label, ...buffer }) - 1;
  }

  private image(label: string, format: string): number {
    return (
      this.images.push({ label, format, dimension: '2d', size: [this.plan.width, 1, 1], mipLevels: 1, samples: 1 }) - 1
    );
  }

  private dispatches(label: string, common: readonly Bind[], readsRamp: boolean): Map<Boundary, number> {
    const written = new Map<Boundary, number>();
    const binds = new Map<unknown, Bind>();
    for (const boundary of this.plan.boundaries) {
      if (!boundary.link) continue;
      const [writer, reader] = [boundary.link.writer?.record, boundary.link.reader.record];
      const size = 4 * Math.ceil((ROWS * Math.max(writer?.stride ?? 0, reader.stride)) / 4);
      const name = `${label}-${boundary.stage}-buffer${reader.binding}`;
      const buffer = this.buffer(name, size);
      written.set(boundary, buffer);
      if (writer) binds.set(writer, binding(writer.binding, buffer));
      binds.set(reader, binding(reader.binding, readsRamp ? this.buffer(`${name}-ramp`, ramp(size)) : buffer));
    }
    for (const [at, { body }] of this.plan.stages.entries()) {
      if (body.stage !== 'compute') continue;
      const bind = [...common, ...body.records.map((record) => required(binds.get(record), "a record's buffer"))];
      this.commands.push({ kind: 'dispatch', shaders: this.shaders.slice(at, at + 1), bind, groups: [ROWS, 1, 1] });
    }
    return written;
  }

  /** They step by instance, so every vertex has the same and a primitive's depth is level. */
  private vertexBuffers(label: string, digit: number): ScriptDraw['vertexBuffers'] {
    const { attributes: ports, attributeWriter, passes } = this.plan;
    if (ports.length === 0) return [];
    const codes = new Map(
      attributeWriter.outputs.map((end, output) => [end, encode(codeOf(attributeWriter, output, 0), passes)]),
    );
    const parts: Uint8Array[] = [];
    let stride = 0;
    const attributes = ports.map(({ location, format, ends }) => {
      const bytes = encodeValues(
        texelLayout(format, 'color'),
        ends.map((end) => codes.get(end)?.[digit] ?? 0),
      );
      const padded = Buffer.concat([bytes], 8 * Math.ceil(bytes.length / 8));
      parts.push(padded);
      stride += padded.length;
      return { location, format, offset: stride - padded.length };
    });
    const buffer = this.buffer(`${label}-vertices`, Buffer.concat(parts));
    return [{ buffer, offset: 0, stride, stepMode: 'instance', attributes }];
  }

  /** A draw with no colours still needs an attachment. */
  private unusedTarget(label: string): ColorTarget[] {
    return [{ image: this.image(`${label}-unused`, 'r8unorm'), mipLevel: 0, writeMask: 0 }];
  }

  /** The targets of each draw. A second source needs a draw of its own. */
  private targetGroups(label: string, images: readonly number[]): (ColorTarget | null)[][] {
    const { targets } = this.plan;
    const first = range(images.length).filter((at) => targets[at]?.index === 0);
    const groups = [
      ...range(Math.ceil(first.length / TARGETS_IN_A_DRAW)).map((at) =>
        first.slice(at * TARGETS_IN_A_DRAW, (at + 1) * TARGETS_IN_A_DRAW),
      ),
      ...range(images.length).flatMap((at) => (first.includes(at) ? [] : [[at]])),
    ];
    if (groups.length === 0) return [this.unusedTarget(label)];
    return groups.map((group) => {
      const slots: (ColorTarget | null)[] = [];
      for (const at of group) {
        const { location, index, ends } = required(targets[at], 'a target');
        const attachment = { image: required(images[at], 'an image'), mipLevel: 0 };
        if (index > 0) this.commands.push({ kind: 'clear', ...attachment, color: [1, 1, 1, 1] });
        const writeMask = ends.reduce((mask, { component }) => mask | (1 << component), 0);
        slots[location] = { ...attachment, writeMask, blend: index > 0 ? SECOND_SOURCE : undefined };
      }
      return Array.from(slots, (slot) => slot ?? null);
    });
  }

  private draws(label: string, bind: readonly Bind[], digit: number, carriesCodes: boolean): number[] {
    const { stages, targets, width, primitives, inputVertices } = this.plan;
    const shaders = this.shaders.filter((_, at) => stages[at]?.stage !== 'compute' && !stages[at]?.alone);
    const alone = this.shaders.filter((_, at) => stages[at]?.alone);
    if (shaders.length + alone.length === 0) return [];
    const has = (stage: string): boolean => stages.some(({ body }) => body.stage === stage);
    const needsDepth = stages.some(({ entryPoint }) => writesDepth(entryPoint));
    // Every pixel stores its inputs in the same words, so only one is drawn where the values vary across it.
    const count = inputVertices * (carriesCodes ? primitives : 1);
    const patches = { topology: 'patch-list', patchSize: inputVertices } as const;
    const shape = has('tessellation-control')
      ? patches
      : { topology: required(TOPOLOGIES[inputVertices], 'a topology') };
    const depth = needsDepth ? { image: this.image(`${label}-depth`, 'depth32float'), mipLevel: 0 } : undefined;
    let draw: Omit<ScriptDraw, 'targets'> = {
      kind: 'draw',
      ...{ shaders, bind, count, first: 0, instances: 1, firstInstance: 0, size: [width, 1] },
      primitive: { ...shape, frontFace: 'ccw', cullMode: 'none' },
      vertexBuffers: this.vertexBuffers(label, digit),
      groups: has('mesh') ? [1, 1, 1] : undefined,
      depthStencil: depth && { ...depth, depthCompare: 'always', depthWrite: true },
    };
    if (alone.length > 0) {
      const unused = this.unusedTarget(`${label}-attributes`);
      this.commands.push({ ...draw, shaders: alone, count: inputVertices, depthStencil: undefined, targets: unused });
      draw = { ...draw, vertexBuffers: [] };
    }
    if (shaders.length === 0) return [];
    const images = targets.map(({ location, index, format }) =>
      this.image(`${label}-target${location}${index ? '-src1' : ''}`, format),
    );
    const groups = this.targetGroups(label, images);
    for (const group of carriesCodes ? groups : groups.slice(0, 1)) this.commands.push({ ...draw, targets: group });
    return carriesCodes ? images : [];
  }
}

function binding(index: number, buffer: number): Bind {
  return { set: 0, binding: index, descriptors: [{ buffer }] };
}

/** `shaders` has one for each of the plan's stages. The script reads nothing back: its user adds that. */
export function scriptOf(plan: ProbePlan, shaders: readonly ScriptShader[]): ProbeScript {
  const writer = new ScriptWriter(plan, shaders);
  const passes = range(plan.passes).map((digit) => writer.pass('code', digit));
  const hasVaryings = plan.boundaries.some(({ stage, inputs }) => stage === 'fragment' && inputs.length > 0);
  // On a point all interpolations are the same.
  if (hasVaryings && plan.corners.length > 1) passes.push(writer.pass('blend', 0));
  if (plan.boundaries.some(({ link }) => link)) passes.push(writer.pass('bytes', 0));
  const { buffers, images, commands } = writer;
  return { script: { buffers, images, samplers: [], requirements: [], commands }, passes };
}
