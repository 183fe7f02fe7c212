// From the bytes that a device returned to wires.
import { required } from '../base/errors.js';
import { decodeValues, scalarLayout, viewOf } from '../compare/fields.js';
import { RELAY_SCALE } from '../interface/probe.js';
import { type Interpolation, SCALAR_BITS, type Scalar } from '../interface/types.js';
import { texelLayout } from '../job/formats.js';
import { isPlaceholder } from '../targets/records.js';
import { cornerOf, decode, interpolationOf, offsetInRamp } from './codes.js';
import type { Component } from './components.js';
import type { ByteRange } from './json.js';
import type { Boundary, Input, ProbePlan, Readback } from './plan.js';
import { codeOf, type Pass } from './scene.js';

/** What the scene's buffers and images held at its end, by name. */
export type Returned = ReadonlyMap<string, Uint8Array>;

/** One component of one vertex or record. */
export interface Source {
  readonly end: Component;
  readonly element: number;
}

export interface Measured {
  readonly boundary: Boundary;
  readonly input: Input;
  /** The vertex or record that was read. One past the first is listed only if it is not wired as the first is. */
  readonly element: number;
  readonly source: Source | undefined;
  readonly interpolation: Interpolation | null;
  /** The value that `interpolation` was told by. */
  readonly blended?: number;
  /** For a flat value: the vertex of the primitive that it came from. */
  readonly provokingVertex?: number | null;
  /** In a buffer of records: where the input was read, and where the code of its namesake was found. */
  readonly read?: ByteRange;
  readonly written?: ByteRange;
}

const bytesAt = (offset: number | undefined, scalar: Scalar): ByteRange | undefined =>
  offset === undefined ? undefined : [offset, offset + SCALAR_BITS[scalar] / 8 - 1];

class Decoder {
  private readonly plan: ProbePlan;
  private readonly passes: readonly Pass[];
  private readonly returned: Returned;
  private readonly found = new Map<string, ReadonlyMap<number | undefined, number>>();

  constructor(plan: ProbePlan, passes: readonly Pass[], returned: Returned) {
    [this.plan, this.passes, this.returned] = [plan, passes, returned];
  }

  wires(boundary: Boundary, input: Input): Measured[] {
    const { elements } = boundary.writer;
    const all = input.readbacks.map((readback, element): Measured => {
      const source = this.source(boundary, input, readback);
      const isInterpolated = source && boundary.stage === 'fragment' && input.leaf?.variable.arrayed === undefined;
      const [blended] = isInterpolated ? this.values(readback, 'blend') : [];
      const interpolation = blended === undefined ? null : interpolationOf(blended, this.plan.corners);
      const isOfVertex = blended !== undefined && source?.end.leaf?.attributes.rate !== 'primitive';
      const provokingVertex = isOfVertex ? cornerOf(blended, this.plan.corners) : null;
      const measured = { boundary, input, element, source, interpolation, blended, provokingVertex };
      return boundary.link ? { ...measured, ...this.bytes(boundary, input, readback, element) } : measured;
    });
    const first = all[0]?.source;
    const follows = ({ source, element }: Measured): boolean =>
      source?.end === first?.end && (!source || source.element === element % elements);
    return all.filter((each) => each.element === 0 || !follows(each));
  }

  private bytesIn(name: string | undefined): Uint8Array {
    return required(this.returned.get(name ?? ''), 'a buffer or an image of the probe');
  }

  private values(readback: Readback, kind: Pass['kind']): number[] {
    return this.passes
      .filter((pass) => pass.kind === kind)
      .map((pass) => {
        if (readback.kind !== 'target') {
          return (
            viewOf(this.bytesIn(pass.report)).getFloat32(4 * readback.word, true) *
            (readback.kind === 'depth' ? RELAY_SCALE : 1)
          );
        }
        const { format } = required(this.plan.targets[readback.target], 'a target');
        const texels = this.bytesIn(pass.targets[readback.target]);
        return Number(decodeValues(texelLayout(format, 'color'), texels)[readback.channel]);
      });
  }

  /** Only a code of the stage just before counts. Any other is a stale value. */
  private source({ writer, link }: Boundary, input: Input, readback: Readback): Source | undefined {
    const code = (decode(this.values(readback, 'code')) ?? -1) - writer.firstCode;
    const end = writer.outputs[Math.floor(code / writer.elements)];
    // The real writer leaves its padding unwritten.
    const isPadding = link && end?.leaf && input.leaf && isPlaceholder(end.leaf) && !isPlaceholder(input.leaf);
    return end && !isPadding ? { end, element: code % writer.elements } : undefined;
  }

  private bytes(
    boundary: Boundary,
    input: Input,
    readback: Readback,
    element: number,
  ): Pick<Measured, 'read' | 'written'> {
    const [value = 0] = this.values(readback, 'bytes');
    const read = bytesAt(offsetInRamp(value, input.scalar), input.scalar);
    const { namesake } = input;
    const output = namesake ? boundary.writer.outputs.indexOf(namesake) : -1;
    if (!namesake || output < 0) return { read };
    const code = codeOf(boundary.writer, output, element);
    return { read, written: bytesAt(this.codesIn(boundary, namesake.scalar).get(code), namesake.scalar) };
  }

  /** The offset of each code that the writer left in the buffer as a value of this type. */
  private codesIn(boundary: Boundary, scalar: Scalar): ReadonlyMap<number | undefined, number> {
    const key = `${this.plan.boundaries.indexOf(boundary)} ${scalar}`;
    const known = this.found.get(key);
    if (known || scalar === 'bool' || scalar === 'bf16') return known ?? new Map();
    const layout = scalarLayout(scalar);
    const passes = this.passes
      .filter(({ kind }) => kind === 'code')
      .map(({ records }) => decodeValues(layout, this.bytesIn(records.get(boundary))).map(Number));
    const offsets = new Map(
      passes[0]?.map((_, at) => [decode(passes.map((values) => values[at] ?? 0)), at * layout.bytes]),
    );
    this.found.set(key, offsets);
    return offsets;
  }
}

export function decodeWires(plan: ProbePlan, passes: readonly Pass[], returned: Returned): Measured[] {
  const decoder = new Decoder(plan, passes, returned);
  return plan.boundaries.flatMap((boundary) => boundary.inputs.flatMap((input) => decoder.wires(boundary, input)));
}

/** The first stage that was to report and left no mark. Its inputs are then unknown, not dead. */
export function silentStage(
  { stages }: ProbePlan,
  passes: readonly Pass[],
  returned: Returned,
): ProbePlan['stages'][number] | undefined {
  const reports = passes
    .filter(({ kind }) => kind === 'code')
    .map(({ report }) => viewOf(required(returned.get(report), 'a report')));
  return stages.find(
    ({ body: { ranWord } }) =>
      ranWord !== undefined && reports.some((view) => view.getFloat32(4 * ranWord, true) !== 1),
  );
}
