// Lays a plan out, stage by stage, from declarations alone.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { groupBy, range } from '../base/collections.js';
import { required, Unsupported } from '../base/errors.js';
import { traitsOf } from '../dialects/dialects.js';
import { isValue, type ValueLeaf, walk } from '../interface/leaves.js';
import type { Direction, PipelineStage, Stage } from '../interface/module.js';
import type { ProbeBody, ProbeRead } from '../interface/probe.js';
import type { IoType } from '../interface/types.js';
import { matchByName } from '../targets/names.js';
import { partOf } from '../targets/order.js';
import {
  pairByLocation,
  type RecordLink,
  recordLinksOf,
  routesBetween,
  unknownRoute,
  valuesOf,
} from '../targets/records.js';
import { sideOf } from '../targets/side.js';
import { type Corner, codePasses, PRIMITIVES } from './codes.js';
import { type Component, channelOf, componentsOf, leavesIn, placeKey, wholeOf } from './components.js';
import { attributesFor, type Port, targetsFor } from './fixed-function.js';
import { functionsOf, type ProbeFunction, verticesOf } from './functions.js';
import { type Boundary, type ProbePlan, type ProbeStage, type Readback, ROWS, type Writer } from './plan.js';

/** On one side of one stage. No device passes a quarter as many. */
const MAX_COMPONENTS = 1024;

function componentsIn(type: IoType): number {
  if (type.kind === 'struct') return type.members.reduce((sum, member) => sum + componentsIn(member.type), 0);
  if (type.kind === 'array') return type.length * componentsIn(type.element);
  return type.kind === 'matrix' ? type.columns * type.rows : type.kind === 'vector' ? type.width : 0;
}

class Planner {
  private readonly notes: string[] = [];
  private readonly functions: readonly ProbeFunction[];
  private readonly links: readonly RecordLink[];
  private readonly corners: readonly Corner[];
  /** The last stage before rasterization. */
  private readonly last: ProbeFunction | undefined;
  private readonly stages: ProbeStage[] = [];
  private readonly boundaries: Boundary[] = [];
  private readonly used = { codes: 0, tableWords: 0, reportWords: 0 };
  private attributes: readonly Port[] = [];
  private attributeWriter: Writer = { outputs: [], firstCode: 0, elements: 1 };
  private relayed: readonly Component[] = [];
  private depthWord: number | undefined;
  private hasGap = false;

  constructor(pipeline: readonly PipelineStage[]) {
    this.functions = functionsOf(pipeline);
    this.links = recordLinksOf([...new Set(this.functions.map(({ entryPoint }) => entryPoint))]);
    this.corners = required(PRIMITIVES[this.vertices('mesh') ?? 3], 'a primitive');
    this.last = this.functions.findLast(({ stage, alone }) => !alone && stage !== 'fragment' && stage !== 'compute');
  }

  plan(widened: boolean): ProbePlan {
    for (const [at, fn] of this.functions.entries()) this.addStage(fn, this.functions[at + 1]?.stage);
    const fragment = this.stages.find(({ body }) => body.stage === 'fragment');
    const targets = fragment
      ? this.addTargets(fragment.writer, widened && BACKEND_TRAITS[traitsOf(fragment.module).home].allowsShortColors)
      : [];
    const { boundaries, attributes, attributeWriter, corners, width } = this;
    const sizes = { tableWords: Math.max(1, this.used.tableWords), reportWords: Math.max(1, this.used.reportWords) };
    const tessellates = this.functions.some(({ stage }) => stage === 'tessellation-control');
    return {
      ...{ boundaries, attributes, attributeWriter, targets, corners, width, ...sizes },
      stages: this.stages.map((stage) => ({ ...stage, body: { ...stage.body, ...sizes } })),
      primitives: 1 + this.relayed.length,
      inputVertices: tessellates ? ROWS : (this.vertices('geometry') ?? ROWS),
      passes: codePasses(this.used.codes),
      notes: [...new Set(this.notes)],
      hasGap: this.hasGap,
    };
  }

  /** A power of two, so that positions are exact. A line ends in a second pixel. */
  private get width(): number {
    return this.corners.length === 2 ? 2 : 2 ** Math.ceil(Math.log2(1 + this.relayed.length));
  }

  private vertices(stage: Stage): number | undefined {
    return verticesOf(this.functions.find((fn) => fn.stage === stage));
  }

  private take(what: keyof Planner['used'], count: number): number {
    this.used[what] += count;
    return this.used[what] - count;
  }

  private writer(outputs: readonly Component[], elements: number): Writer {
    return { outputs, firstCode: this.take('codes', outputs.length * elements), elements };
  }

  private ends({ entryPoint }: ProbeFunction, leaves: readonly ValueLeaf[], keys: 'location' | 'name'): Component[] {
    const usable = leaves.filter(({ type, attributes, path }) => {
      if (attributes.conditional) throw new Unsupported(`a function constant decides where \`${path}\` is`);
      if (type.scalar === 'bool') this.notes.push(`\`${path}\` is not probed: a bool can carry no code`);
      return type.scalar !== 'bool';
    });
    const ends = componentsOf(usable, entryPoint.dialect, keys);
    if (ends.length <= MAX_COMPONENTS) return ends;
    throw new Unsupported(
      `${entryPoint.file}: \`${entryPoint.name}\` passes ${ends.length} components, and a probe takes ${MAX_COMPONENTS}`,
    );
  }

  private values({ entryPoint, stage, alone }: ProbeFunction, direction: Direction): readonly ValueLeaf[] {
    if (alone && direction === 'outputs') return [];
    const { payload, file } = entryPoint;
    if (!payload || stage !== (direction === 'outputs' ? 'task' : 'mesh')) return sideOf(entryPoint, direction).values;
    const payloads = this.functions.flatMap((fn) => fn.entryPoint.payload ?? []);
    if (payloads.every(({ type }) => componentsIn(type) <= MAX_COMPONENTS))
      return walk([payload], file).filter(isValue);
    this.notes.push(`the payload is not probed: it has more than ${MAX_COMPONENTS} components`);
    return [];
  }

  private addStage(fn: ProbeFunction, next: Stage | undefined): void {
    const { entryPoint, stage } = fn;
    const isKernel = stage === 'compute';
    const known = this.boundaries.length;
    const reads = this.addInputs(fn);
    const incoming = this.boundaries.slice(known).flatMap(({ link }) => link?.reader ?? []);
    const outgoing = this.links.flatMap(({ writer }) => (isKernel && writer.entryPoint === entryPoint ? writer : []));
    const written = isKernel ? outgoing.flatMap(valuesOf) : this.values(fn, 'outputs');
    const outputs = this.ends(fn, written, stage === 'fragment' || next === 'fragment' ? 'location' : 'name');
    const writer = this.writer(outputs, isKernel || next?.startsWith('tessellation') ? ROWS : 1);
    const rows = stage === 'fragment' ? 1 : ROWS;
    const tableWord = this.take('tableWords', rows * outputs.length);
    const body: ProbeBody = {
      // The buffers' sizes are known once every stage is laid out.
      ...{ entryPoint, stage, reads, rows, tableWords: 0, reportWords: 0 },
      records: [...incoming, ...outgoing].map(({ record }) => record),
      ranWord: reads.length > 0 || stage === 'fragment' ? this.take('reportWords', 1) : undefined,
      writes: outputs.flatMap(({ leaf, component }, at) =>
        leaf && component === 0 ? { leaf, word: tableWord + at } : [],
      ),
      rowWords: outputs.length,
      positionWord: fn === this.last ? this.take('tableWords', 4 * ROWS * (1 + this.relayed.length)) : undefined,
      relayed: stage === 'vertex' ? leavesIn(this.relayed) : [],
      depthWord: stage === 'fragment' ? this.depthWord : undefined,
      primitiveVertices: stage === 'mesh' ? this.corners.length : (this.vertices('geometry') ?? ROWS),
    };
    this.stages.push({ ...fn, body, writer, tableWord });
  }

  private addGap(what: string, reason: string): void {
    this.notes.push(`${what} is not probed: ${reason}`);
    this.hasGap = true;
  }

  private addRecords(before: ProbeStage, fn: ProbeFunction): ProbeRead[] {
    const { entryPoint } = fn;
    const part = `the ${partOf(entryPoint)} stage`;
    const doubt = unknownRoute(before.entryPoint, entryPoint);
    if (this.values(fn, 'inputs').length > 0)
      this.addGap(`the \`stage_in\` of ${part}`, "the application's descriptor wires it, and no shader holds that");
    else if (doubt) this.addGap(`the input of ${part}`, doubt);
    return routesBetween(before.entryPoint, entryPoint).flatMap(({ written, read }) => {
      const record = entryPoint.records.find(({ binding }) => binding === read);
      const link = this.links.find(({ reader }) => reader.record === record);
      if (!record || (!link && written !== undefined)) {
        this.addGap(`buffer ${read} of ${part}`, 'both stages must declare it as structs of a known layout');
        return [];
      }
      const reader = { entryPoint, record };
      return this.addBoundary(before, fn, this.ends(fn, valuesOf(reader), 'name'), () => ROWS, link ?? { reader });
    });
  }

  private addInputs(fn: ProbeFunction): ProbeRead[] {
    const { entryPoint, stage } = fn;
    if (stage === 'vertex' && partOf(entryPoint) === 'vertex')
      return this.addAttributes(fn, this.ends(fn, this.values(fn, 'inputs'), 'location'));
    const before = this.stages.at(-1);
    if (!before || before.entryPoint === entryPoint) return [];
    if (stage === 'compute') return this.addRecords(before, fn);
    const values = this.values(fn, 'inputs');
    const supplied: Partial<Record<Stage, number>> = {
      'tessellation-evaluation': this.vertices('tessellation-control') ?? this.vertices('tessellation-evaluation'),
      geometry: this.vertices('geometry'),
      fragment: this.corners.length,
    };
    const ends = this.ends(fn, values, stage === 'fragment' ? 'location' : 'name');
    return this.addBoundary(before, fn, ends, ({ variable: { arrayed } }) =>
      typeof arrayed === 'number' ? Math.min(arrayed, supplied[stage] ?? ROWS, ROWS) : undefined,
    );
  }

  /** Gives each input its words in the report. `vertices` is how many elements of a leaf are read, if it has any. */
  private report(
    ends: readonly Component[],
    vertices: (leaf: ValueLeaf) => number | undefined,
  ): { reads: ProbeRead[]; readbacks: Readback[][] } {
    const reads: ProbeRead[] = [];
    const readbacks = leavesIn(ends).flatMap((leaf) => {
      const count = vertices(leaf);
      const words = range(count ?? 1).map(() => this.take('reportWords', leaf.type.width));
      reads.push(...words.map((word, vertex) => ({ leaf, word, vertex: count === undefined ? undefined : vertex })));
      return range(leaf.type.width).map((at) => words.map((word): Readback => ({ kind: 'report', word: word + at })));
    });
    return { reads, readbacks };
  }

  private addBoundary(
    from: ProbeStage,
    to: ProbeFunction,
    ends: readonly Component[],
    vertices: (leaf: ValueLeaf) => number | undefined,
    link?: Boundary['link'],
  ): ProbeRead[] {
    const { reads, readbacks } = this.report(ends, vertices);
    const { outputs } = from.writer;
    const candidates = leavesIn(outputs).filter(({ variable }) => !link || variable === link.writer?.record.variable);
    const located = link?.writer && pairByLocation({ writer: link.writer, reader: link.reader });
    const matches =
      located ??
      matchByName(
        { leaves: candidates, dialect: from.entryPoint.dialect },
        { leaves: leavesIn(ends), dialect: to.entryPoint.dialect },
      );
    const components = groupBy(outputs, ({ leaf }) => leaf);
    const inputs = ends.map((end, at) => {
      const named = components.get(end.leaf && matches.get(end.leaf)) ?? [];
      return {
        ...end,
        readbacks: readbacks[at] ?? [],
        namesake: named[end.component] ?? (named[0] && wholeOf(named[0])),
      };
    });
    this.boundaries.push({ stage: partOf(to.entryPoint), writer: from.writer, inputs, link });
    return reads;
  }

  /** A boundary at which an input's namesake is the output of its place. */
  private addByPlace(
    stage: Boundary['stage'],
    writer: Writer,
    ends: readonly Component[],
    readbacks: readonly Readback[][],
  ): void {
    const outputs = new Map(writer.outputs.map((end) => [end.key, end]));
    const inputs = ends.map((end, at) => ({ ...end, readbacks: readbacks[at] ?? [], namesake: outputs.get(end.key) }));
    this.boundaries.push({ stage, writer, inputs });
  }

  private addAttributes(vertex: ProbeFunction, ends: readonly Component[]): ProbeRead[] {
    if (ends.length === 0) return [];
    this.attributes = attributesFor(ends);
    this.attributeWriter = this.writer(
      this.attributes.flatMap((port) => port.ends),
      1,
    );
    if (vertex !== this.last) {
      const { reads, readbacks } = this.report(ends, () => undefined);
      this.addByPlace('vertex', this.attributeWriter, ends, readbacks);
      return reads;
    }
    this.relayed = ends;
    const first = this.take('reportWords', this.width);
    this.depthWord = first;
    this.addByPlace(
      'vertex',
      this.attributeWriter,
      ends,
      ends.map((_, at) => [{ kind: 'depth', word: first + 1 + at }]),
    );
    return [];
  }

  private addTargets(writer: Writer, widened: boolean): Port[] {
    // A sole colour of an MSL function needs no number.
    const [sole, other] = leavesIn(writer.outputs);
    const implied = sole && !other && sole.attributes.location === undefined;
    const outputs = writer.outputs.map((end) =>
      implied ? { ...end, location: 0, key: placeKey(0, channelOf(end)) } : end,
    );
    const targets = targetsFor(outputs, widened);
    const ends = targets.flatMap((port) => port.ends);
    const readbacks = targets.flatMap((port, target) =>
      port.ends.map(({ component }): Readback[] => [{ kind: 'target', target, channel: component }]),
    );
    this.addByPlace('color-target', { ...writer, outputs }, ends, readbacks);
    const seen = new Set(ends.map(({ key }) => key));
    for (const { name, key, location } of outputs) {
      if (location !== null && !seen.has(key))
        this.notes.push(`\`${name}\` is not probed: no integer format has three channels`);
    }
    return targets;
  }
}

/** `widened`: a narrow colour output of SPIR-V gains components on its way to an API that needs them. */
export function planProbe(pipeline: readonly PipelineStage[], widened: boolean): ProbePlan {
  return new Planner(pipeline).plan(widened);
}
