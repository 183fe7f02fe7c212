// A pipeline's interfaces as plain data, with neighbouring stages side by side. `reflect --json` prints it as it is.
import { traitsOf } from '../dialects/dialects.js';
import { componentCount, isUnused, isValue, type Leaf } from '../interface/leaves.js';
import {
  asSpecialized,
  type BufferRecord,
  type EntryPoint,
  type ResourceVariable,
  type Stage,
} from '../interface/module.js';
import { positionOf } from '../interface/source.js';
import { type Interpolation, type Rate, type Sampling, typeName } from '../interface/types.js';
import { kindName, tableOf } from './bindings.js';
import { mustBeFlat } from './declarations.js';
import { boundariesOf, inPipelineOrder, partAmong, partOf } from './order.js';
import { type Pairs, pairLeaves } from './pairing.js';
import { pairRecords, recordLinksOf, valuesOf } from './records.js';
import { isFragmentInput, type Side, sidesOf } from './side.js';

/** A scalar, a vector or a built-in. */
export interface ReflectedValue {
  readonly path: string;
  readonly type: string;
  readonly builtIn: string | null;
  readonly location: number | null;
  /** The first of its `components`. */
  readonly component: number | null;
  /** How many 32-bit components it takes. */
  readonly components: number | null;
  /** The dual-source index. */
  readonly index: number | null;
  /** MSL's `user(name)`. */
  readonly user: string | null;
  /** As declared; a fragment input's has the default filled in. */
  readonly interpolation: Interpolation | null;
  readonly sampling: Sampling | null;
  readonly rate: Rate;
  /** The length of the per-vertex or per-primitive array around it. */
  readonly arrayed: number | null;
  /** In a buffer record, its byte offset. */
  readonly offset: number | null;
  readonly line: number | null;
}

/** A scalar, vector or matrix in a buffer or in the push constants. Of an array, the first four elements are listed. */
export interface ReflectedMember {
  readonly path: string;
  readonly type: string;
  readonly offset: number;
  /** False where the stage surely never accesses it. */
  readonly used: boolean;
}

export interface ReflectedResource {
  readonly name: string;
  readonly kind: ResourceVariable['kind'];
  /** In words: `2d uint sampled image`. */
  readonly type: string;
  /** Both are null for push constants. MSL has no sets, and says in `table` whose index `binding` is. */
  readonly set: number | null;
  readonly binding: number | null;
  readonly table: string | null;
  /** The length of an array of resources; 0 where it has none. */
  readonly count: number | null;
  /** The fewest bytes that a buffer, or the push constants, must have. */
  readonly size: number | null;
  readonly members: readonly ReflectedMember[];
  readonly line: number | null;
}

export interface ReflectedStage {
  readonly file: string;
  readonly entryPoint: string;
  readonly stage: Stage;
  readonly inputs: readonly ReflectedValue[];
  readonly outputs: readonly ReflectedValue[];
  /** Those that it uses; in MSL, all that it declares. */
  readonly resources: readonly ReflectedResource[];
}

/** One end of a boundary. `buffer` and `stride` are null unless the data passes through a buffer. */
export interface ReflectedEnd extends Pick<ReflectedStage, 'file' | 'entryPoint' | 'stage'> {
  readonly buffer: number | null;
  readonly stride: number | null;
}

/** An end is null where it is a vertex buffer, a colour attachment, or a stage that was not given. */
export interface ReflectedBoundary {
  readonly writer: ReflectedEnd | null;
  readonly reader: ReflectedEnd | null;
  readonly rows: readonly { readonly output: ReflectedValue | null; readonly input: ReflectedValue | null }[];
}

export interface Reflection {
  readonly stages: readonly ReflectedStage[];
  readonly boundaries: readonly ReflectedBoundary[];
}

/** `side` is absent for a member of a record. */
function reflectLeaf(leaf: Leaf, side?: Side): ReflectedValue {
  const attributes = side ? leaf.attributes : {};
  const value = isValue(leaf) ? leaf : undefined;
  const usual = value && side && isFragmentInput(side) && !attributes.perVertex;
  const isFlat =
    attributes.rate === 'primitive' ||
    (value && side && traitsOf(side.entryPoint).statesFlat === 'neither' && mustBeFlat(value));
  const implied = isFlat ? 'flat' : 'perspective';
  return {
    path: leaf.path,
    type: typeName(leaf.type),
    builtIn: attributes.builtIn ?? null,
    location: attributes.location ?? null,
    component: value && side ? (attributes.component ?? 0) : null,
    components: value ? componentCount(value.type) : null,
    index: attributes.index ?? null,
    user: attributes.user ?? null,
    interpolation: attributes.interpolation ?? (usual ? implied : null),
    sampling: attributes.sampling ?? null,
    rate: attributes.rate ?? 'vertex',
    arrayed: typeof leaf.variable.arrayed === 'number' ? leaf.variable.arrayed : null,
    offset: side ? null : leaf.offset,
    line: leaf.span ? positionOf(leaf.span).line : null,
  };
}

function reflectResource(variable: ResourceVariable, entryPoint: EntryPoint): ReflectedResource {
  const { name, kind, set, binding, count, minimumSize, span } = variable;
  const { bindsPerStage } = traitsOf(entryPoint);
  return {
    name,
    kind,
    type: kindName(variable),
    set: bindsPerStage ? null : (set ?? null),
    binding: binding ?? null,
    table: bindsPerStage ? tableOf(variable) : null,
    count: count ?? null,
    size: minimumSize ?? null,
    members: (variable.members?.() ?? []).map(({ path, type, offset, used }) => ({
      path,
      type: typeName(type),
      offset,
      used,
    })),
    line: span ? positionOf(span).line : null,
  };
}

function endOf(entryPoint: EntryPoint, record?: BufferRecord): ReflectedEnd {
  const { file, name } = entryPoint;
  return {
    file,
    entryPoint: name,
    stage: partOf(entryPoint),
    buffer: record?.binding ?? null,
    stride: record?.stride ?? null,
  };
}

type Row = ReflectedBoundary['rows'][number];

function rankOf({ output, input }: Row): number {
  const { location, component, offset } = output ?? input ?? {};
  return (
    offset ?? (location === null || location === undefined ? Number.MAX_SAFE_INTEGER : 4 * location + (component ?? 0))
  );
}

function rowsOf(
  outputs: readonly Leaf[],
  inputs: readonly Leaf[],
  pairs: ReadonlyMap<Leaf, Leaf>,
  writer?: Side,
  reader?: Side,
): Row[] {
  const read = new Set(pairs.values());
  return [
    ...inputs.map((input) => {
      const output = pairs.get(input);
      return { output: output ? reflectLeaf(output, writer) : null, input: reflectLeaf(input, reader) };
    }),
    ...outputs
      .filter((output) => !read.has(output))
      .map((output) => ({ output: reflectLeaf(output, writer), input: null })),
  ].sort((a, b) => rankOf(a) - rankOf(b));
}

const userLeaves = (side?: Side): Leaf[] =>
  side?.leaves.filter(({ attributes }) => attributes.builtIn === undefined) ?? [];

function boundaryOf(writer: Side | undefined, reader: Side | undefined): ReflectedBoundary[] {
  const pairs: Pairs = writer && reader ? pairLeaves({ writer, reader }) : new Map();
  const rows = rowsOf(userLeaves(writer), userLeaves(reader), pairs, writer, reader);
  if (rows.length === 0) return [];
  return [{ writer: writer ? endOf(writer.entryPoint) : null, reader: reader ? endOf(reader.entryPoint) : null, rows }];
}

/** `given` are one pipeline's entry points, in any order. */
export function reflectPipeline(given: readonly EntryPoint[]): Reflection {
  const entryPoints = inPipelineOrder(given.map((each) => ({ entryPoint: asSpecialized(each) }))).map(
    ({ entryPoint }) => entryPoint,
  );
  const joined = boundariesOf(entryPoints);
  const links = recordLinksOf(entryPoints);
  const stages = entryPoints.map((entryPoint): ReflectedStage => {
    const [inputs = [], outputs = []] = sidesOf(entryPoint).map((side) =>
      side.leaves.filter((leaf) => isValue(leaf) || !isUnused(leaf)).map((leaf) => reflectLeaf(leaf, side)),
    );
    const resources = entryPoint.resourceVariables.map((variable) => reflectResource(variable, entryPoint));
    return {
      file: entryPoint.file,
      entryPoint: entryPoint.name,
      stage: partAmong(entryPoint, entryPoints),
      inputs,
      outputs,
      resources,
    };
  });
  const boundaries = entryPoints.flatMap((entryPoint) => {
    const [inputs, outputs] = sidesOf(entryPoint);
    return [
      ...links
        .filter(({ reader }) => reader.entryPoint === entryPoint)
        .map((link) => ({
          writer: endOf(link.writer.entryPoint, link.writer.record),
          reader: endOf(entryPoint, link.reader.record),
          rows: rowsOf(valuesOf(link.writer), valuesOf(link.reader), pairRecords(link)),
        })),
      ...boundaryOf(joined.find(({ reader }) => reader === inputs)?.writer, inputs),
      ...(joined.some(({ writer }) => writer === outputs) ? [] : boundaryOf(outputs, undefined)),
    ];
  });
  return { stages, boundaries };
}
