// The shapes that come first: each way to nest a value, then each other feature, one at a time.
import type { Stage } from '../interface/module.js';
import type { Random } from './random.js';
import { isLegal, type Profile, pipelinesFor, statesNoLocations } from './rules.js';
import {
  boundaryAt,
  CODING_STYLES,
  type CodingStyle,
  type Field,
  type Port,
  type Shape,
  type ShapeType,
  vector,
} from './shape.js';

export const COLOR: Field = { type: vector('f32', 4) };

/** The least that each port can hold. */
export function plainShape(profile: Profile, stages: readonly Stage[]): Shape {
  const marks = statesNoLocations(profile) && { implicit: true };
  const between = stages.slice(1).map((): Port => ({ fields: [{ type: vector('f32', 1) }], ...marks }));
  return {
    language: profile.language,
    stages,
    styles: [],
    ports: [{ fields: [], ...marks }, ...between, { fields: [COLOR] }],
  };
}

const array = (element: ShapeType): ShapeType => ({ kind: 'array', element, length: 2 });
const struct = (...members: Field[]): ShapeType & { kind: 'struct' } => ({ kind: 'struct', members });
const block = (...members: Field[]): Field => ({ type: { ...struct(...members), block: true } });

/** The type alone, and inside each chain of one or two arrays and structs. */
function nestings(type: ShapeType): ShapeType[] {
  const wrap = (inner: ShapeType): ShapeType[] => [struct({ type: inner }), array(inner)];
  return [type, ...wrap(type), ...wrap(type).flatMap(wrap)];
}

type Sketch = Port & { readonly styles?: readonly CodingStyle[] };

/** A plain value follows each composite, since that is what a miscounted one runs into. */
function sketchesOf(random: Random): { nested: Sketch[]; others: Sketch[]; arrayed: Sketch[] } {
  const float = (least = 1, most = 4): Field => ({ type: vector('f32', random.between(least, most)) });
  const flat = (type: ShapeType): Field => ({ type, interpolation: 'flat' });
  const integer = (): ShapeType => vector(random.pick(['i32', 'u32'] as const), random.between(1, 4));
  const columns = random.between(2, 4);
  const matrix: Field = { type: { kind: 'matrix', scalar: 'f32', columns, rows: random.between(2, columns) } };
  const pair = struct(float(), float());
  const narrow: Field = { ...float(4), narrowed: random.between(2, 3) };
  const narrowInteger: Field = { type: vector('i32', 4), narrowed: 3 };
  const of = (...fields: Field[]): Sketch => ({ fields });
  const before = (field: Field): Sketch => of(field, float());

  const flats = nestings(float().type).map(flat);
  const nested = [
    of(float()),
    ...nestings(float().type).map((type) => before({ type })),
    before(matrix),
    ...flats.flatMap((field) => [of(field), of(block(field))]),
  ];
  const others = [
    of(flat(integer()), float()),
    of({ type: integer() }),
    of({ ...float(), interpolation: 'linear' }),
    of({ ...float(), interpolation: 'perspective', sampling: 'centroid' }),
    of({ ...float(), interpolation: 'linear', sampling: 'sample' }),
    of({ ...flat(float().type), oneSided: true }),
    of(float(), { ...float(), gap: random.between(1, 3) }),
    of({ ...float(), late: true }, float()),
    of(float(2, 2), { ...float(2, 2), moved: true }),
    { ...of(float(2, 2), { ...float(2, 2), moved: true }), implicit: true },
    of({ ...float(), unread: true }, float()),
    of({ ...float(), ignored: true }, float()),
    of(float(1, 2), { ...float(1, 2), packed: true }),
    of({ ...float(1, 2), component: random.between(1, 2) }),
    of(narrow),
    of(flat(array(struct(float(), narrowInteger)))),
    of(block(flat(array(struct(float(), narrowInteger))))),
    of({ type: struct(flat(float().type), float()) }),
    of({ type: { ...pair, numbered: true } }),
    of({ type: { ...struct({ ...float(), late: true }, float()), numbered: true, block: true } }),
    of(float(), { type: { ...pair, stale: true } }),
    of({ type: pair }, { type: pair }),
    before({ type: array(block(float()).type) }),
    { ...before({ type: array(float().type) }), dense: true },
    ...(['implicit', 'loose', 'nestedPosition'] as const).map((key) => ({ ...before({ type: pair }), [key]: true })),
    ...CODING_STYLES.map((style) => ({ ...before({ type: array(pair) }), styles: [style] })),
  ];
  const rated = (['patch', 'primitive'] as const).map((rate) => before({ type: array(float().type), rate }));
  return {
    nested,
    others,
    arrayed: [before({ type: array(pair) }), before({ type: struct(narrow, float()) }), ...rated],
  };
}

export function smallShapes(profile: Profile, random: Random): Shape[] {
  const { nested, others, arrayed } = sketchesOf(random);
  const [plain = [], ...longer] = pipelinesFor(profile);
  const put = (stages: readonly Stage[], at: number, { styles = [], ...port }: Sketch): Shape => {
    const shape = plainShape(profile, stages);
    return { ...shape, styles, ports: shape.ports.with(at, { ...shape.ports[at], ...port }) };
  };
  const inputs = [...nested.slice(0, 5), ...nested.slice(8, 9), ...others.slice(1, 2)];
  const [, wrapped = COLOR.type, pair = COLOR.type] = nestings(COLOR.type);
  const colors: Field[][] = [[{ type: wrapped }], [{ type: pair }], [COLOR, { type: vector('u32', 2), gap: 1 }]];
  const shapes = [
    ...nested.map((sketch) => put(plain, 1, sketch)),
    ...inputs.map((sketch) => put(plain, 0, sketch)),
    ...colors.map((fields) => put(plain, 2, { fields })),
    ...others.map((sketch) => put(plain, 1, sketch)),
    ...longer.flatMap((stages) =>
      stages.flatMap((_, at) => {
        // The longest pipeline adds only one boundary to the others'.
        const known = at === 0 || (stages.length === 5 && boundaryAt(stages, at).reader !== 'geometry');
        return known ? [] : arrayed.map((sketch) => put(stages, at, sketch));
      }),
    ),
  ];
  return shapes.filter((shape) => isLegal(shape, profile));
}
