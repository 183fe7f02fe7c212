// Metal passes tessellation data as arrays of structs. Each stage declares its own struct, and nothing checks them.
import { traitsOf } from '../dialects/dialects.js';
import { type Fault, type Label, labelAt } from '../interface/diagnostic.js';
import { isUnused, recordLeaves, type ValueLeaf } from '../interface/leaves.js';
import type { BufferRecord, EntryPoint } from '../interface/module.js';
import { RECORD_ROUTES, tessellationBuffersOf } from '../interface/tessellation.js';
import { SCALAR_BITS, typeName } from '../interface/types.js';
import { typeFault } from './matching.js';
import { isInvented, matchByName } from './names.js';
import { bufferOf, neighbours, partAmong, partOf, skipsAStage } from './order.js';
import { type Pairs, zip } from './pairing.js';
import { atEntryPoint, sideOf } from './side.js';

export interface RecordEnd {
  readonly entryPoint: EntryPoint;
  readonly record: BufferRecord;
}

/** One buffer, as two stages declare it. */
export interface RecordLink {
  readonly writer: RecordEnd;
  readonly reader: RecordEnd;
}

/** A buffer that a tessellation stage reads, with the one to which the stage before writes it. */
export interface Route {
  readonly from: EntryPoint;
  readonly to: EntryPoint;
  readonly written: number | undefined;
  readonly read: number;
}

export function routesBetween(from: EntryPoint, to: EntryPoint): Route[] {
  return RECORD_ROUTES.flatMap(([output, input]) => {
    const read = bufferOf(to, input);
    return read === undefined ? [] : { from, to, written: bufferOf(from, output), read };
  });
}

function recordNeighbours(entryPoints: readonly EntryPoint[]): [writer: EntryPoint, reader: EntryPoint][] {
  return neighbours(entryPoints)
    .filter(([from, to]) => !skipsAStage(from, to) && to.stage !== 'fragment')
    .filter((pair) => pair.every((entryPoint) => traitsOf(entryPoint).tessellatesInKernels));
}

function routesOf(entryPoints: readonly EntryPoint[]): Route[] {
  return recordNeighbours(entryPoints).flatMap(([from, to]) => routesBetween(from, to));
}

function linkOf({ from, to, written, read }: Route): RecordLink | undefined {
  const end = (entryPoint: EntryPoint, index: number | undefined): RecordEnd | undefined => {
    const record = entryPoint.records.find(({ binding }) => binding === index);
    return record && { entryPoint, record };
  };
  const [writer, reader] = [end(from, written), end(to, read)];
  return writer && reader && { writer, reader };
}

export function recordLinksOf(entryPoints: readonly EntryPoint[]): RecordLink[] {
  return routesOf(entryPoints).flatMap((route) => linkOf(route) ?? []);
}

const nameOf = (leaf: ValueLeaf): string => leaf.declarations.at(-1)?.name ?? '';

/** Bytes that only fill a gap, as SPIRV-Cross and the legalizer write them. */
function isFiller(leaf: ValueLeaf): boolean {
  return SCALAR_BITS[leaf.type.scalar] === 8 && /pad/i.test(nameOf(leaf));
}

/** What a person calls a member that fills a gap. It is data after all where both records have it. */
function isPadding(leaf: ValueLeaf): boolean {
  return /(^|_)(pad|padding|unused|reserved)_?\d*_?$/i.test(nameOf(leaf));
}

/** SPIRV-Cross stands an unnamed unsigned vector in for a location that the stage does not use. No code mentions it. */
export function isPlaceholder(leaf: ValueLeaf): boolean {
  return isFiller(leaf) || (leaf.type.scalar.startsWith('u') && isInvented(nameOf(leaf)) && isUnused(leaf));
}

export function valuesOf({ record }: RecordEnd): ValueLeaf[] {
  return recordLeaves(record)
    .filter((leaf): leaf is ValueLeaf => leaf.type.kind === 'vector')
    .filter((leaf) => !isFiller(leaf));
}

function fits(from: ValueLeaf, to: ValueLeaf): boolean {
  return isPlaceholder(from) || isPlaceholder(to) || !typeFault(from.type, to.type);
}

interface Pairing {
  readonly pairs: Pairs;
  /** Inputs that only their offset paired, each with an unread output that it could as well have meant. */
  readonly doubts: Pairs;
}

/** Where both records' locations are known, they say what is meant to meet, whatever the names are. */
export function pairByLocation({ writer, reader }: RecordLink): Pairs | undefined {
  const [outputs, inputs] = [writer.record.locations, reader.record.locations];
  if (!outputs || !inputs) return undefined;
  const placeOf = (leaf: ValueLeaf, locations: typeof outputs): number | string =>
    locations.get(leaf) ?? leaf.path.replace(/^\w+/, '');
  const written = new Map(valuesOf(writer).map((leaf) => [placeOf(leaf, outputs), leaf]));
  return new Map(
    valuesOf(reader).flatMap((leaf) => {
      const output = isPlaceholder(leaf) ? undefined : written.get(placeOf(leaf, inputs));
      return output ? [[leaf, output] as const] : [];
    }),
  );
}

function pairing(link: RecordLink): Pairing {
  const located = pairByLocation(link);
  if (located) return { pairs: located, doubts: new Map() };
  const [written, read] = [valuesOf(link.writer), valuesOf(link.reader)];
  const named = matchByName({ leaves: written, dialect: 'msl' }, { leaves: read, dialect: 'msl' });
  const taken = new Set(named.values());
  const left = written.filter((leaf) => !taken.has(leaf));
  const inputs = read.filter((leaf) => !named.has(leaf) && !isPadding(leaf));
  // A built-in has one name in every stage, so one that is left over is unread.
  const users = left.filter((leaf) => !isPadding(leaf) && !nameOf(leaf).startsWith('gl_'));
  const ordered = [users, left]
    .filter(({ length }) => length === inputs.length)
    .map((outputs) => [...zip(outputs, inputs)])
    .find((pairs) => pairs.every(([to, from]) => fits(from, to)));
  if (ordered) return { pairs: new Map([...named, ...ordered]), doubts: new Map() };

  const [pairs, doubts]: [Pairs, Pairs] = [new Map(named), new Map()];
  const byOffset = new Map(left.map((leaf) => [leaf.offset, leaf]));
  const offsets = new Set(inputs.map(({ offset }) => offset));
  const unread = users.filter((leaf) => !offsets.has(leaf.offset) && !isPlaceholder(leaf));
  for (const leaf of inputs) {
    const there = byOffset.get(leaf.offset);
    if (there) pairs.set(leaf, there);
    const rival = there && !isPlaceholder(leaf) && unread.find((other) => fits(other, leaf));
    if (rival) doubts.set(leaf, rival);
  }
  return { pairs, doubts };
}

/** By name; the rest by order if as many are left on each side, or else by where they lie. */
export const pairRecords = (link: RecordLink): Pairs => pairing(link).pairs;

/** Once the layouts drift, where a member lies no longer shows what it was meant to read. */
export function recordGuesses(link: RecordLink): Fault[] {
  return [...pairing(link).doubts].map(([leaf, rival]) => ({
    code: 'refused',
    message: `no member of the writer's record is called \`${nameOf(leaf)}\`, and more than one could be meant`,
    labels: [label(link.reader, 'reads', leaf), label(link.writer, 'also writes', rival)],
    path: leaf.path,
    remedy: 'give it the name that the writer gives it',
  }));
}

const RULE = 'the stages share bytes, not names: every offset and the stride must agree, and Metal checks neither';

function label({ entryPoint, record }: RecordEnd, verb: string, leaf?: ValueLeaf): Label {
  if (!leaf) {
    const { type } = record.variable;
    const text = `${verb} records of ${record.stride} bytes in buffer ${record.binding}`;
    return labelAt(entryPoint, type.kind === 'struct' && type.span ? type : record.variable, text);
  }
  return labelAt(entryPoint, leaf, `${verb} \`${leaf.path}\`: ${typeName(leaf.type)} at byte ${leaf.offset}`);
}

function driftCause({ writer, reader }: RecordLink, pairs: Pairs): string | undefined {
  for (const [to, from] of pairs) {
    if (typeName(to.type) === typeName(from.type) || isPlaceholder(to)) continue;
    return `\`${to.path}\` is ${typeName(to.type)} where ${typeName(from.type)} is written`;
  }
  if (valuesOf(reader).some(isPlaceholder)) return "the reader's record has fillers in place of what it does not read";
  const read = new Set(pairs.values());
  const dropped = valuesOf(writer).find((leaf) => !read.has(leaf));
  return dropped && `the reader's record leaves out \`${dropped.path}\``;
}

export function recordFaults(link: RecordLink): Fault[] {
  const { writer, reader } = link;
  const pairs = pairRecords(link);
  const cause = driftCause(link, pairs);
  const faults = valuesOf(reader).flatMap((leaf): Fault[] => {
    if (isPlaceholder(leaf)) return [];
    const from = pairs.get(leaf);
    if (!from && isPadding(leaf)) return [];
    const labels = [label(reader, 'reads', leaf), label(writer, 'writes', from)] as const;
    const common = { labels, path: leaf.path, rule: RULE };
    if (!from || (isPlaceholder(from) && from.type.scalar !== leaf.type.scalar)) {
      return [{ ...common, code: 'missing-output', message: `nothing is written for \`${leaf.path}\`` }];
    }
    const code = typeFault(from.type, leaf.type);
    if (code) {
      return [
        {
          ...common,
          code,
          message: `\`${leaf.path}\` is ${typeName(leaf.type)}, but ${typeName(from.type)} is written`,
        },
      ];
    }
    if (from.offset === leaf.offset) return [];
    const message = `\`${leaf.path}\` is read at byte ${leaf.offset}, but written at byte ${from.offset}`;
    return [{ ...common, code: 'record-drift', message, cause }];
  });
  if (writer.record.stride === reader.record.stride || valuesOf(reader).every(isPlaceholder)) return faults;
  return [
    ...faults,
    {
      code: 'record-drift',
      message: `records are read ${reader.record.stride} bytes apart, but written ${writer.record.stride} bytes apart`,
      labels: [label(reader, 'reads'), label(writer, 'writes')],
      path: reader.record.variable.name,
      rule: RULE,
      cause,
    },
  ];
}

function unlinkedFaults(route: Route): Fault[] {
  const { from, to, written, read } = route;
  // Two kernels that only read these indices are not known to be neighbours.
  const writes = RECORD_ROUTES.some(([role]) => bufferOf(from, role) !== undefined);
  if (linkOf(route) || (partOf(from) === partOf(to) && !writes)) return [];
  const [code, severity, fault] =
    written === undefined
      ? (['missing-output', 'error', `\`${from.name}\` has no buffer to write it`] as const)
      : (['undecidable', 'warning', 'the layouts are compared only where both stages declare structs'] as const);
  const related = [labelAt(from, from, 'the stage before')];
  const message = `\`${to.name}\` reads buffer ${read}, but ${fault}`;
  return [atEntryPoint(to, { code, severity, message, related, rule: RULE })];
}

function unpaired(writer: EntryPoint, reader: EntryPoint, cause: string): Fault {
  return atEntryPoint(reader, {
    code: 'undecidable',
    severity: 'warning',
    message: `the records of \`${writer.name}\` and \`${reader.name}\` are not compared`,
    related: [labelAt(writer, writer, 'the kernel that may write them')],
    rule: RULE,
    cause,
    remedy: 'pass them as structs, in buffers that are called `spvOut` and `spvIn`, or `spvPatchOut` and `spvPatchIn`',
  });
}

/** Why a stage may take its writer's records in a way that we cannot follow. */
export function unknownRoute(from: EntryPoint, to: EntryPoint): string | undefined {
  const routes = routesBetween(from, to);
  const isLeft = ([role]: (typeof RECORD_ROUTES)[number]): boolean =>
    bufferOf(from, role) !== undefined && !routes.some(({ written }) => written === bufferOf(from, role));
  if (!RECORD_ROUTES.some(isLeft)) return undefined;
  if (sideOf(to, 'inputs').values.length > 0)
    return "the application's descriptor wires `stage_in`, and no shader holds that";
  const { indices, named } = tessellationBuffersOf(to.resources);
  const other = !named && to.records.find(({ binding }) => !Object.values(indices).includes(binding));
  return other && routes.length === 0
    ? `nothing says whether \`${other.variable.name}\` is the buffer that holds them`
    : undefined;
}

/** Records that are passed on, and that no pair of structs accounts for. */
export function unlinkedRecordFaults(entryPoints: readonly EntryPoint[]): Fault[] {
  const pairs = recordNeighbours(entryPoints);
  const unfollowed = pairs.flatMap(([from, to]) => {
    const cause = unknownRoute(from, to);
    return cause ? unpaired(from, to, cause) : [];
  });
  const kernel = entryPoints.find(
    (each) => each.records.some(({ readOnly }) => !readOnly) && partAmong(each, entryPoints) === 'compute',
  );
  const unfed = entryPoints.flatMap((to) => {
    const isFirst = partAmong(to, entryPoints).startsWith('tessellation') && !pairs.some(([, reader]) => reader === to);
    const reads = kernel && isFirst && routesBetween(kernel, to).length > 0;
    return reads ? unpaired(kernel, to, 'nothing says which buffer the kernel writes them to') : [];
  });
  return [...routesOf(entryPoints).flatMap(unlinkedFaults), ...unfollowed, ...unfed];
}
