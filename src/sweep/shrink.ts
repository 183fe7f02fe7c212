// The interfaces that are one step smaller than a given one.
import type { MatrixType, VectorType } from '../interface/types.js';
import { isLegal, type Profile, pipelinesFor } from './rules.js';
import { type Field, membersOf, type Port, type Shape, type ShapeType, vector, withMembers } from './shape.js';
import { plainShape } from './small.js';

/** The object less one optional key, for each that it has. */
export function* unmarked<T extends object>(value: T, kept: readonly (keyof T)[]): Generator<T> {
  for (const key of Object.keys(value) as (keyof T)[]) {
    if (kept.includes(key)) continue;
    const { [key]: _, ...rest } = value;
    yield rest as T;
  }
}

export function* smallerValues(type: VectorType | MatrixType): Generator<VectorType | MatrixType> {
  if (type.kind === 'vector') {
    if (type.scalar !== 'f32') yield vector('f32', type.width);
    for (const width of [1, 2, 3]) if (width < type.width) yield vector(type.scalar, width);
    return;
  }
  yield vector('f32', 1);
  if (type.columns > 2 || type.rows > 2) yield { ...type, columns: 2, rows: 2 };
  if (type.columns > 2) yield { ...type, columns: type.columns - 1 };
  if (type.rows > 2) yield { ...type, rows: type.rows - 1 };
}

function* smallerTypes(type: ShapeType): Generator<ShapeType> {
  switch (type.kind) {
    case 'vector':
    case 'matrix':
      yield* smallerValues(type);
      return;
    case 'array':
      yield type.element;
      for (const length of [1, 2]) if (length < type.length) yield { ...type, length };
      for (const element of smallerTypes(type.element)) yield { ...type, element };
      return;
    case 'struct':
      yield* unmarked(type, ['kind', 'members']);
      for (const members of smallerLists(type.members)) yield { ...type, members };
  }
}

function* smallerLists(fields: readonly Field[]): Generator<readonly Field[]> {
  if (fields.length > 2) for (const field of fields) yield [field];
  for (const index of fields.keys()) yield fields.toSpliced(index, 1);
  for (const [index, field] of fields.entries()) {
    const { type, ...marks } = field;
    // The members take the struct's place, and its marks.
    if (type.kind === 'struct')
      yield fields.toSpliced(index, 1, ...type.members.map((each) => ({ ...marks, ...each })));
    if (Object.keys(marks).length > 1) yield fields.with(index, { type });
    for (const plainer of unmarked(field, ['type'])) yield fields.with(index, plainer);
    if (field.gap && field.gap > 1) yield fields.with(index, { ...field, gap: 1 });
    // An interpolation is tried on the members too, which can free it from the others' types.
    if (field.interpolation && type.kind === 'struct' && type.members.length > 1) {
      const { interpolation, ...rest } = field;
      for (const at of type.members.keys()) {
        const members = membersOf(field).map((each, other) => (other === at ? { ...each, interpolation } : each));
        yield fields.with(index, withMembers(rest, members));
      }
    }
    for (const smaller of smallerTypes(type)) yield fields.with(index, { ...field, type: smaller });
  }
}

/** The same ports, or some of them, in each shorter pipeline. */
function* shorterPipelines(shape: Shape, profile: Profile): Generator<Shape> {
  const [first, last] = [shape.ports[0], shape.ports.at(-1)];
  for (const stages of pipelinesFor(profile)) {
    const simpler = stages.length < shape.stages.length || (stages[0] === 'vertex' && shape.stages[0] === 'mesh');
    if (!simpler || !first || !last || (stages[0] === 'vertex' && stages.length > shape.stages.length)) continue;
    const between = shape.ports.slice(1, -1);
    const dropped = shape.stages.length - stages.length;
    for (let at = 0; at + dropped <= between.length; at++) {
      yield { ...shape, stages, ports: [first, ...between.toSpliced(at, dropped), last] };
    }
  }
}

/** The boldest first. */
function* candidatesOf(shape: Shape, profile: Profile): Generator<Shape> {
  const withPort = (index: number, port: Port): Shape => ({ ...shape, ports: shape.ports.with(index, port) });
  if (shape.styles.length > 1) yield { ...shape, styles: [] };
  yield* shorterPipelines(shape, profile);
  for (const [index, plain] of plainShape(profile, shape.stages).ports.entries()) {
    if (shape.ports[index]?.fields.length) yield withPort(index, plain);
  }
  for (const index of shape.styles.keys()) yield { ...shape, styles: shape.styles.toSpliced(index, 1) };
  for (const [index, port] of shape.ports.entries()) {
    for (const plainer of unmarked(port, ['fields'])) yield withPort(index, plainer);
    for (const fields of smallerLists(port.fields)) yield withPort(index, { ...port, fields });
  }
}

export function* smallerShapes(shape: Shape, profile: Profile): Generator<Shape> {
  for (const candidate of candidatesOf(shape, profile)) if (isLegal(candidate, profile)) yield candidate;
}
