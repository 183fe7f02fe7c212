// The passes of a probe, as a scene with no expectations. The shaders are the same in each; only the buffers differ.
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { decodeValues, encodeValues, scalarLayout } from '../compare/fields.js';
import { writesDepth } from '../interface/leaves.js';
import { probeBindingOf, REPORT_BINDING, TABLE_BINDING } from '../interface/probe.js';
import { formatOf, texelLayout } from '../job/formats.js';
import type { Blend, Topology } from '../job/state.js';
import type { DrawDefinition, ProgramDefinition, SceneDefinition, StepDefinition } from '../scene/definition.js';
import { encode, ramp } from './codes.js';
import { type Boundary, type ProbePlan, ROWS, type Writer } from './plan.js';

export interface Pass {
  /** Codes come first; then one pass to tell interpolations apart, and one to see which bytes a record is read from. */
  readonly kind: 'code' | 'blend' | 'bytes';
  /** Names of the scene's buffers and images. */
  readonly report: string;
  readonly records: ReadonlyMap<Boundary, string>;
  /** For each of the plan's targets; none outside the passes with codes. */
  readonly targets: readonly string[];
}

/** The `shaders` of a step, from the indices of its stages in the plan. */
export type ShadersOf = (stages: readonly number[]) => ProgramDefinition['shaders'];

type Bind = NonNullable<ProgramDefinition['bind']>[number];
type Targets = NonNullable<DrawDefinition['targets']>;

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

class SceneWriter {
  readonly buffers: NonNullable<SceneDefinition['buffers']> = {};
  readonly images: NonNullable<SceneDefinition['images']> = {};
  readonly steps: StepDefinition[] = [];

  constructor(
    private readonly plan: ProbePlan,
    private readonly shadersOf: ShadersOf,
    private readonly clipY: DrawDefinition['clipY'],
  ) {}

  pass(kind: Pass['kind'], digit: number): Pass {
    const { plan } = this;
    const label = kind === 'code' ? `code${digit}` : kind;
    const [table, report] = [`${label}-table`, `${label}-report`];
    this.buffers[table] = { type: 'f32', data: [...tableOf(plan, kind === 'blend' ? undefined : digit)] };
    this.buffers[report] = { type: 'f32', count: plan.reportWords };
    const bind = [
      { binding: TABLE_BINDING, buffer: table },
      { binding: REPORT_BINDING, buffer: report },
    ];
    const records = kind === 'blend' ? new Map() : this.dispatches(label, bind, kind === 'bytes');
    const targets = kind === 'bytes' ? [] : this.draws(label, bind, digit, kind === 'code');
    return { kind, report, records, targets };
  }

  private buffer(name: string, bytes: Uint8Array): string {
    this.buffers[name] = { type: 'u32', data: decodeValues(scalarLayout('u32'), bytes) };
    return name;
  }

  private image(name: string, format: string): string {
    this.images[name] = { format, size: [this.plan.width, 1] };
    return name;
  }

  private dispatches(label: string, common: readonly Bind[], readsRamp: boolean): Map<Boundary, string> {
    const written = new Map<Boundary, string>();
    const binds = new Map<unknown, Bind>();
    for (const boundary of this.plan.boundaries) {
      if (!boundary.link) continue;
      const [writer, reader] = [boundary.link.writer?.record, boundary.link.reader.record];
      const count = Math.ceil((ROWS * Math.max(writer?.stride ?? 0, reader.stride)) / 4);
      const buffer = `${label}-${boundary.stage}-buffer${reader.binding}`;
      this.buffers[buffer] = { type: 'u32', count };
      written.set(boundary, buffer);
      const from = boundary.link.writer;
      if (from) binds.set(from.record, { binding: probeBindingOf(from.entryPoint, from.record), buffer });
      binds.set(reader, {
        binding: probeBindingOf(boundary.link.reader.entryPoint, reader),
        buffer: readsRamp ? this.buffer(`${buffer}-ramp`, ramp(4 * count)) : buffer,
      });
    }
    for (const [at, { body }] of this.plan.stages.entries()) {
      if (body.stage !== 'compute') continue;
      const bind = [...common, ...body.records.map((record) => required(binds.get(record), "a record's buffer"))];
      this.steps.push({ dispatch: { shaders: this.shadersOf([at]), bind, groups: [ROWS, 1, 1] } });
    }
    return written;
  }

  /** They step by instance, so every vertex has the same and a primitive's depth is level. */
  private vertexBuffers(label: string, digit: number): DrawDefinition['vertexBuffers'] {
    const { attributes: ports, attributeWriter, passes } = this.plan;
    if (ports.length === 0) return undefined;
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
      return { location, format: required(formatOf(format).vertex, 'a vertex format'), offset: stride - padded.length };
    });
    return [
      { buffer: this.buffer(`${label}-vertices`, Buffer.concat(parts)), stride, stepMode: 'instance', attributes },
    ];
  }

  /** A draw with no colours still needs an attachment. */
  private unusedTarget(label: string): Targets {
    return [{ image: this.image(`${label}-unused`, 'r8unorm'), writeMask: 0 }];
  }

  /** The targets of each draw. A second source needs a draw of its own. */
  private targetGroups(label: string, images: readonly string[]): Targets[] {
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
      const slots: Targets = [];
      for (const at of group) {
        const { location, index, ends } = required(targets[at], 'a target');
        const image = required(images[at], 'an image');
        if (index > 0) this.steps.push({ clear: { image, color: [1, 1, 1, 1] } });
        const writeMask = ends.reduce((mask, { component }) => mask | (1 << component), 0);
        slots[location] = { image, writeMask, blend: index > 0 ? SECOND_SOURCE : undefined };
      }
      return Array.from(slots, (slot) => slot ?? null);
    });
  }

  private draws(label: string, bind: Bind[], digit: number, carriesCodes: boolean): string[] {
    const { stages, targets, primitives, inputVertices, provokingVertex } = this.plan;
    const drawn = range(stages.length).filter((at) => stages[at]?.stage !== 'compute' && !stages[at]?.alone);
    const alone = range(stages.length).filter((at) => stages[at]?.alone);
    if (drawn.length + alone.length === 0) return [];
    const has = (stage: string): boolean => stages.some(({ body }) => body.stage === stage);
    // Every pixel stores its inputs in the same words, so only one is drawn where the values vary across it.
    const vertices = inputVertices * (carriesCodes ? primitives : 1);
    const shape = has('tessellation-control') ? { patchSize: inputVertices } : { topology: TOPOLOGIES[inputVertices] };
    const draw = {
      bind,
      ...(has('mesh') ? { groups: [1, 1, 1] } : { vertices, ...shape }),
      clipY: this.clipY,
      provokingVertex,
    };
    const needsDepth = stages.some(({ entryPoint }) => writesDepth(entryPoint));
    const depthStencil = needsDepth
      ? ({ image: this.image(`${label}-depth`, 'depth32float'), depthCompare: 'always' } as const)
      : undefined;
    const fetched = { vertexBuffers: this.vertexBuffers(label, digit) };
    if (alone.length > 0) {
      const unused = this.unusedTarget(`${label}-attributes`);
      this.steps.push({
        draw: { shaders: this.shadersOf(alone), ...draw, ...fetched, vertices: inputVertices, targets: unused },
      });
    }
    if (drawn.length === 0) return [];
    const images = targets.map(({ location, index, format }) =>
      this.image(`${label}-target${location}${index ? '-src1' : ''}`, format),
    );
    for (const group of this.targetGroups(label, images).slice(0, carriesCodes ? undefined : 1)) {
      this.steps.push({
        draw: {
          shaders: this.shadersOf(drawn),
          ...draw,
          targets: group,
          depthStencil,
          ...(alone.length === 0 && fetched),
        },
      });
    }
    return carriesCodes ? images : [];
  }
}

/** The picture is the same either way up, so `clipY` can be whichever leaves the shaders untouched. */
export function sceneOf(
  plan: ProbePlan,
  shadersOf: ShadersOf,
  clipY?: DrawDefinition['clipY'],
): { scene: SceneDefinition; passes: Pass[] } {
  const writer = new SceneWriter(plan, shadersOf, clipY);
  const passes = range(plan.passes).map((digit) => writer.pass('code', digit));
  const hasVaryings = plan.boundaries.some(({ stage, inputs }) => stage === 'fragment' && inputs.length > 0);
  // On a point all interpolations are the same.
  if (hasVaryings && plan.corners.length > 1) passes.push(writer.pass('blend', 0));
  if (plan.boundaries.some(({ link }) => link)) passes.push(writer.pass('bytes', 0));
  const { buffers, images, steps } = writer;
  return { scene: { buffers, images, steps }, passes };
}
