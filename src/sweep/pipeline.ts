// From a shape to the declarations of each stage, and the number that each component carries.
import { groupBy, range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { type Step, walk } from '../interface/leaves.js';
import type { Direction, Stage, Variable } from '../interface/module.js';
import { type Declaration, type Interpolation, type IoType, isInteger, type VectorType } from '../interface/types.js';
import { boundaryAt, type Field, type Port, type PortBoundary, placesOf, type Shape, type ShapeType } from './shape.js';

/** What each vertex adds to a number. It is more than any number, and twice it still fits a half exactly. */
export const DRIFT = 500;

/** A scalar or vector of one side. */
export interface Value {
  readonly variable: Variable;
  readonly steps: readonly Step[];
  readonly path: string;
  readonly type: VectorType;
  readonly location: number;
  readonly component: number;
  /** As the reader declares it. */
  readonly interpolation: Interpolation;
  readonly sampling: Field['sampling'];
  /** Of each component, at the first vertex. No two in a pipeline are equal. */
  readonly numbers: readonly number[];
  /** Whether each vertex adds `DRIFT`. */
  readonly drifts: boolean;
  /** Declared, and never looked at. */
  readonly ignored: boolean;
}

/** One side of a port. Every location is stated here; a writer leaves them out where the port is implicit. */
export interface PortSide {
  readonly variables: readonly Variable[];
  readonly values: readonly Value[];
}

export interface Link extends PortBoundary, Readonly<Record<Direction, PortSide>> {
  readonly port: Port;
}

export interface ShapePipeline extends Omit<Shape, 'ports'> {
  readonly links: readonly Link[];
}

interface Declaring {
  readonly reads: boolean;
  readonly dense: boolean | undefined;
  readonly ignored: Set<Declaration>;
}

function typeOf(type: ShapeType, field: Field, location: number | undefined, declaring: Declaring): IoType {
  switch (type.kind) {
    case 'vector':
      return declaring.reads && field.narrowed ? { ...type, width: field.narrowed } : type;
    case 'matrix':
      return type;
    case 'array':
      return { ...type, element: typeOf(type.element, field, location, declaring) };
    case 'struct': {
      const base = type.numbered ? location : type.stale ? 0 : undefined;
      return { kind: 'struct', name: '', block: type.block, members: declare(type.members, 'f', base, declaring) };
    }
  }
}

/** `base` is the location that the fields count from, if they have locations. */
function declare(fields: readonly Field[], prefix: string, base: number | undefined, how: Declaring): Declaration[] {
  const { places } = placesOf(fields, how.dense);
  const declarations: Declaration[] = [];
  for (const [index, field] of fields.entries()) {
    if (how.reads && field.unread) continue;
    const { location: offset, component } = required(places[index], "a field's place");
    const location = base === undefined ? undefined : base + offset;
    const { interpolation, sampling } = field.oneSided && !how.reads ? ({} as Partial<Field>) : field;
    const own = field.type.kind === 'struct' && field.type.numbered ? undefined : location;
    const declaration = {
      name: `${prefix}${index}`,
      type: typeOf(field.type, field, location, how),
      attributes: { location: own, component, interpolation, sampling, rate: field.rate },
    };
    if (how.reads && field.ignored) how.ignored.add(declaration);
    if (how.reads && field.moved) declarations.unshift(declaration);
    else declarations.push(declaration);
  }
  return declarations;
}

/** One side, with its components numbered on from `after`. */
export function portSideOf(port: Port, after: number, direction: Direction, prefix = 'v'): PortSide {
  const ignored = new Set<Declaration>();
  const variables = declare(port.fields, prefix, 0, { reads: direction === 'inputs', dense: port.dense, ignored });
  let next = after;
  const values = walk(variables, 'a shape').map(({ variable, steps, path, attributes, declarations, type }) => {
    if (type.kind !== 'vector') throw new Error(`internal error: ${path} is no vector`);
    const { location = 0, component = 0, sampling, rate } = attributes;
    const interpolation = attributes.interpolation ?? (isInteger(type.scalar) ? 'flat' : 'perspective');
    const numbers = range(type.width).map(() => ++next);
    const skipped = declarations.some((declaration) => ignored.has(declaration));
    const drifts = rate === undefined;
    return {
      variable,
      steps,
      path,
      type,
      location,
      component,
      interpolation,
      sampling,
      numbers,
      drifts,
      ignored: skipped,
    };
  });
  return { variables, values };
}

function linkOf(port: Port, boundary: PortBoundary, after: number, prefix: string): Link {
  const [written, read] = [portSideOf(port, after, 'outputs', prefix), portSideOf(port, after, 'inputs', prefix)];
  const readers = new Map(read.values.map((value) => [value.path, value]));
  // A tessellator may put any vertex first, so a flat value must be the same at all of them.
  const unordered = boundary.writer === 'tessellation-evaluation' && boundary.reader === 'fragment';
  const outputs = written.values.map((value) => {
    const { interpolation, sampling } = readers.get(value.path) ?? value;
    const steady = boundary.role === 'colors' || (unordered && interpolation === 'flat');
    return { ...value, interpolation, sampling, drifts: value.drifts && !steady };
  });
  const writers = new Map(outputs.map((value) => [value.path, value]));
  const inputs = read.values.map((value) => {
    const { numbers, drifts } = required(writers.get(value.path), `the writer of ${value.path}`);
    return { ...value, numbers: numbers.slice(0, value.type.width), drifts };
  });
  return { ...boundary, port, outputs: { ...written, values: outputs }, inputs: { ...read, values: inputs } };
}

const PREFIXES: Readonly<Partial<Record<Stage, string>>> = {
  compute: 'r',
  'tessellation-control': 't',
  'tessellation-evaluation': 'e',
  geometry: 'g',
};

function prefixOf({ role, writer }: PortBoundary): string {
  return role === 'attributes' ? 'a' : role === 'colors' ? 'c' : ((writer && PREFIXES[writer]) ?? 'v');
}

/** The last port is numbered first, so that the colours fit 8-bit targets. */
export function pipelineOf({ ports, ...shape }: Shape): ShapePipeline {
  const links: Link[] = [];
  let after = 0;
  for (const [index, port] of [...ports.entries()].reverse()) {
    const boundary = boundaryAt(shape.stages, index);
    const link = linkOf(port, boundary, after, prefixOf(boundary));
    links.unshift(link);
    // The first colour's numbers are never written, so they may be used again.
    const last =
      boundary.role === 'colors' && link.outputs.values.length === 1 ? undefined : link.outputs.values.at(-1);
    after = last?.numbers.at(-1) ?? after;
  }
  return { ...shape, links };
}

function flatSide({ values }: PortSide, { reader }: PortBoundary): PortSide {
  const flat = values.map((value): Value => {
    const { path, type, location, component, interpolation, sampling } = value;
    const qualifiers = reader === 'fragment' && { interpolation, sampling };
    const name = path.replace(/\W+/g, '_').replace(/_$/, '');
    const attributes = {
      location,
      component: component || undefined,
      ...qualifiers,
      rate: value.variable.attributes.rate,
    };
    return { ...value, variable: { name, type, attributes }, steps: [], path: name };
  });
  return { variables: flat.map(({ variable }) => variable), values: flat };
}

/** The same values at the same locations, in the plainest GLSL: a partner for a stage in any other language. */
export function asFlatGlsl({ stages, links }: ShapePipeline): ShapePipeline {
  const flat = links.map((link) => ({
    ...link,
    outputs: flatSide(link.outputs, link),
    inputs: flatSide(link.inputs, link),
  }));
  return { language: 'glsl', stages, styles: [], links: flat };
}

/** What lies at one location. A component that nothing covers is a hole in `numbers`. */
export interface Cell {
  readonly location: number;
  readonly scalar: VectorType['scalar'];
  readonly numbers: readonly number[];
}

/** In order of declaration. */
export function cellsOf(values: readonly Value[]): Cell[] {
  return Array.from(
    groupBy(values, ({ location }) => location),
    ([location, sharers]) => {
      const numbers: number[] = [];
      for (const value of sharers) {
        for (const [index, number] of value.numbers.entries()) numbers[value.component + index] = number;
      }
      return { location, scalar: required(sharers[0], 'a value').type.scalar, numbers };
    },
  );
}

/** The first is wide enough for any value. The others are as small as their numbers allow, to keep within limits. */
export function colorTargets(values: readonly Value[]): (Cell & { format: string; bytes: number })[] {
  return cellsOf(values).map((cell, index) => {
    const { length } = cell.numbers;
    const [bits, kind] =
      cell.scalar === 'f32' ? [index === 0 ? 32 : 16, 'float'] : [8, cell.scalar === 'i32' ? 'sint' : 'uint'];
    return { ...cell, format: `${'rgba'.slice(0, length)}${bits}${kind}`, bytes: Math.max(4, (length * bits) / 8) };
  });
}
