// A wire is one value on its way from an output to an input. Plans are made for wires, so both ends agree.

import { traitsOf } from '../dialects/dialects.js';
import { CODES } from '../interface/codes.js';
import { type Fault, isError } from '../interface/diagnostic.js';
import type { ValueLeaf } from '../interface/leaves.js';
import type { Direction } from '../interface/module.js';
import type { Attributes } from '../interface/types.js';
import { mustBeFlat, repeats } from '../targets/declarations.js';
import { isDispensable, isTooNarrow, matchingFaults, typeFault, unfedFinding } from '../targets/matching.js';
import { type Pairs, pairForRelocation, pairLeaves } from '../targets/pairing.js';
import { atLeaf, type Boundary, describe, inDeclarationOrder, isFragmentInput, type Side } from '../targets/side.js';
import type { Target } from '../targets/target.js';
import { HOMES } from '../targets/targets.js';
import { refuseAny } from './refusal.js';

/** A boundary, or one side whose other end is a buffer, an attachment or a stage that was not given. */
export type Channel = Readonly<Partial<Record<Direction, Side>>>;

type Interpolated = Pick<Attributes, 'interpolation' | 'sampling'>;

/** One end of a wire, as it is to be declared. */
export interface WireEnd extends Interpolated {
  readonly leaf: ValueLeaf;
  readonly width: number;
}

export type Wire = Readonly<Partial<Record<Direction, WireEnd>>>;

export const DIRECTIONS: readonly Direction[] = ['outputs', 'inputs'];

/** The sides of a channel, or the ends of a wire: the writer's first. */
export function both<T>(pair: Readonly<Partial<Record<Direction, T>>>): T[] {
  return DIRECTIONS.flatMap((direction) => pair[direction] ?? []);
}

function pairingFaults(boundary: Boundary, target: Target, pairs: Pairs, afresh: boolean): Fault[] {
  const { writer, reader } = boundary;
  const unfed = reader.values.filter((input) => !pairs.has(input) && !isDispensable(reader, input));
  const retyped = new Set([...pairs].filter(([to, from]) => typeFault(from.type, to.type)).map(([{ path }]) => path));
  const found = matchingFaults(boundary, target, pairs);
  const told = afresh ? [] : found.filter((fault) => fault.code === 'missing-output' && isError(fault));
  const faults = found.filter(
    // Once locations are assigned afresh, the component at which an input starts no longer matters.
    ({ code, path = '' }) =>
      CODES[code].repair === 'needs-guess' && (!afresh || code !== 'type-mismatch' || retyped.has(path)),
  );
  const rivals = repeats([...pairs.keys()], (input) => String(writer.values.indexOf(pairs.get(input) ?? input)));
  return [
    ...told,
    ...unfed
      .filter((input) => !told.some(({ path }) => path === input.path))
      .map((input) =>
        atLeaf(reader, input, {
          ...unfedFinding(boundary, target, input),
          cause: 'no one output bears its name, and the order cannot settle it',
        }),
      ),
    ...faults.filter(isError),
    ...rivals.map(([input, first]) =>
      atLeaf(reader, input, {
        code: 'refused',
        message: `\`${input.path}\` and \`${first.path}\` read the same output`,
        related: [describe(reader, first)],
      }),
    ),
  ];
}

function stated({ entryPoint }: Side, { attributes, declarations }: ValueLeaf): Interpolated {
  // SPIR-V has a decoration for each. In the others, one attribute says both, and the innermost counts.
  const innermost = declarations.findLast((each) => each.attributes.interpolation)?.attributes;
  const { interpolation, sampling } = traitsOf(entryPoint).io === 'variables' ? attributes : (innermost ?? {});
  return { interpolation, sampling };
}

/** What one end says on its own, once integers have gained `flat`. */
function interpolationAt(side: Side, leaf: ValueLeaf, target: Target): Interpolated {
  if (side.role !== 'varyings') return {};
  const own = stated(side, leaf);
  const onBoth = traitsOf(side.entryPoint).statesFlat === 'both';
  const demanded = isFragmentInput(side) || onBoth || target.matchesInterpolation;
  const flat = own.interpolation === 'flat' || (demanded && mustBeFlat(leaf) && !leaf.attributes.perVertex);
  if (!flat) return own;
  // WGSL has no flat centroid, and the value is the same without it.
  const keepsSampling = own.interpolation === 'flat' && (onBoth || !target.matchesInterpolation);
  return { interpolation: 'flat', sampling: keepsSampling ? own.sampling : undefined };
}

function endOf(side: Side, leaf: ValueLeaf, target: Target): WireEnd {
  return { leaf, width: leaf.type.width, ...interpolationAt(side, leaf, target) };
}

function join({ writer, reader }: Boundary, target: Target, output: ValueLeaf, input: ValueLeaf): Wire {
  const from = endOf(writer, output, target);
  const narrow = endOf(reader, input, target);
  const to = isTooNarrow(target, output.type, input.type) ? { ...narrow, width: from.width } : narrow;
  if (!target.matchesInterpolation) return { outputs: from, inputs: to };
  const adopt = (end: WireEnd, { interpolation, sampling }: WireEnd): WireEnd => ({ ...end, interpolation, sampling });
  // In SPIR-V the fragment side wins. In WGSL an explicit attribute wins, and two that differ are left to be refused.
  const explicit = ({ attributes }: ValueLeaf): boolean => attributes.interpolation !== undefined;
  if (!HOMES[reader.entryPoint.dialect].matchesInterpolation || !explicit(output))
    return { outputs: adopt(from, to), inputs: to };
  return { outputs: from, inputs: explicit(input) ? to : adopt(to, from) };
}

/** In the writer's order of declaration. Refuses an input whose value would have to be guessed. */
export function wiresOf({ outputs: writer, inputs: reader }: Channel, target: Target, afresh: boolean): Wire[] {
  const valuesOf = (side: Side): readonly ValueLeaf[] => (afresh ? inDeclarationOrder(side) : side.values);
  if (!writer || !reader) {
    return both({ outputs: writer, inputs: reader }).flatMap((side) =>
      valuesOf(side).map((leaf) => ({ [side.direction]: endOf(side, leaf, target) })),
    );
  }
  const boundary = { writer, reader };
  const pairs = afresh ? pairForRelocation(boundary) : pairLeaves(boundary);
  refuseAny(pairingFaults(boundary, target, pairs, afresh), target.name);
  const readers = new Map([...pairs].map(([input, output]) => [output, input]));
  return [
    ...valuesOf(writer).map((output) => {
      const input = readers.get(output);
      return input ? join(boundary, target, output, input) : { outputs: endOf(writer, output, target) };
    }),
    ...reader.values.filter((input) => !pairs.has(input)).map((input) => ({ inputs: endOf(reader, input, target) })),
  ];
}
