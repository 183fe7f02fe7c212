// Lays the backends' wires side by side, and says what is wrong with them.
import { groupBy } from '../base/collections.js';
import type { Interpolation } from '../interface/types.js';
import { mustBeFlat } from '../targets/declarations.js';
import { isPlaceholder } from '../targets/records.js';
import type { Component } from './components.js';
import type { Measured } from './decode.js';
import type { Wire } from './json.js';
import type { Boundary } from './plan.js';

/** What tells one run of a probe from another. */
export type RunKey = Pick<Wire, 'backend' | 'translator'>;

export interface Cell {
  readonly wire: Wire;
  readonly measured: Measured;
}

/** One input component, on every backend that has it. */
export interface Row {
  readonly stage: Boundary['stage'];
  readonly input: string;
  readonly cells: readonly Cell[];
  readonly disagreement: 'source' | 'interpolation' | null;
  /** The output alone is declared flat, which is legal and has no effect. */
  readonly flatOnOutputOnly: boolean;
}

const inElement = (element: number | undefined, { name }: Component): string =>
  element ? `[${element}].${name}` : name;

/** Of a fragment input, with the default filled in. In MSL only the output says that a value belongs to a primitive. */
export function declaredInterpolation({ leaf }: Component, output: Component | undefined): Interpolation {
  const isPerPrimitive = [leaf, output?.leaf].some((each) => each?.attributes.rate === 'primitive');
  if (isPerPrimitive || (leaf && mustBeFlat(leaf))) return 'flat';
  return leaf?.attributes.interpolation ?? 'perspective';
}

function faultOf({ boundary, input, element, source, interpolation, blended }: Measured): Wire['fault'] {
  if (!source) return 'dead';
  if (source.element !== element % boundary.writer.elements) return 'crossed';
  if (input.namesake && input.namesake !== source.end) return 'crossed';
  return blended !== undefined && interpolation !== declaredInterpolation(input, source.end) ? 'misinterpolated' : null;
}

export function cellOf({ backend, translator }: RunKey, measured: Measured): Cell {
  const { boundary, input, element, source, interpolation, read = null, written = null } = measured;
  const wire: Wire = {
    backend,
    translator,
    stage: boundary.stage,
    input: inElement(element, input),
    from: source ? inElement(source.element, source.end) : null,
    interpolation,
    provokingVertex: measured.provokingVertex ?? null,
    location: input.location,
    namesake: input.namesake ? inElement(element % boundary.writer.elements, input.namesake) : null,
    fault: faultOf(measured),
    bytesRead: read,
    bytesWritten: written,
  };
  return { wire, measured };
}

/** A translation may have renamed an output beyond recognition; that alone is no disagreement. */
export function sourcesDiffer({ measured: a }: Cell, { measured: b }: Cell): boolean {
  if (!a.source || !b.source) return a.source !== b.source;
  if (a.source.end.key === b.source.end.key) return a.source.element !== b.source.element;
  const knows = ({ boundary }: Measured, { key }: Component): boolean =>
    boundary.writer.outputs.some((end) => end.key === key);
  return knows(a, b.source.end) || knows(b, a.source.end);
}

function rowKey({ boundary, input, element }: Measured): string {
  return [boundary.stage, input.key, element].join(' ');
}

/** SPIRV-Cross pads a record with members that nothing reads. One that the SPIR-V has too is a real input with no name. */
function withoutPadding(all: readonly Cell[]): Cell[] {
  const inputKey = ({ measured: { boundary, input } }: Cell): string => `${boundary.stage} ${input.key}`;
  const mayBePadding = ({ measured: { boundary, input, source } }: Cell): boolean =>
    boundary.link !== undefined && input.leaf !== undefined && isPlaceholder(input.leaf) && !source;
  const real = new Set(all.filter((cell) => cell.measured.element === 0 && !mayBePadding(cell)).map(inputKey));
  return all.filter((cell) => real.has(inputKey(cell)));
}

/** Rows and cells keep the order given. */
export function rowsOf(all: readonly Cell[]): Row[] {
  return [...groupBy(withoutPadding(all), ({ measured }) => rowKey(measured)).values()].flatMap((cells): Row[] => {
    const [first] = cells;
    if (!first) return [];
    const { stage, input } = first.wire;
    const blends = new Set(cells.map(({ wire }) => wire.interpolation));
    const disagreement = cells.some((cell) => sourcesDiffer(first, cell))
      ? 'source'
      : blends.size > 1
        ? 'interpolation'
        : null;
    const flatOnOutputOnly = cells.some(
      ({ measured: { source, interpolation } }) =>
        source?.end.leaf?.attributes.interpolation === 'flat' && interpolation !== null && interpolation !== 'flat',
    );
    return [{ stage, input, cells, disagreement, flatOnOutputOnly }];
  });
}

export function cellOn({ cells }: Row, { backend, translator }: RunKey): Cell | undefined {
  return cells.find(({ wire }) => wire.backend === backend && wire.translator === translator);
}

export function isFaulty({ cells, disagreement }: Row): boolean {
  return disagreement !== null || cells.some(({ wire }) => wire.fault !== null);
}

/**
 * The inputs that are right on `home` and wrong on `translated`. One that `home` has no row for counts if `home` has no
 * fault at all at that stage: a translation renames things, and a later record has a row only where it drifts.
 */
export function brokenByTranslation(rows: readonly Row[], home: RunKey, translated: RunKey): Row[] {
  const unsound = new Set(rows.filter((row) => cellOn(row, home)?.wire.fault).map(({ stage }) => stage));
  return rows.filter((row) => {
    const [before, after] = [cellOn(row, home), cellOn(row, translated)];
    if (!after || (before ? before.wire.fault : unsound.has(row.stage))) return false;
    if (after.wire.fault) return true;
    return (
      before !== undefined && (sourcesDiffer(before, after) || before.wire.interpolation !== after.wire.interpolation)
    );
  });
}
