// Metal passes tessellation data as arrays of structs. Each stage declares its own struct, and nothing checks them.
import { traitsOf } from '../dialects/dialects.js';
import { type Fault, type Label, labelAt } from '../interface/diagnostic.js';
import { recordLeaves, type ValueLeaf } from '../interface/leaves.js';
import type { BufferRecord, EntryPoint } from '../interface/module.js';
import { SCALAR_BITS, typeName } from '../interface/types.js';
import { typeFault } from './matching.js';
import { isInvented, matchByName } from './names.js';
import { bindsBuffer, neighbours, skipsAStage, TESSELLATION_BUFFERS } from './order.js';
import { type Pairs, zip } from './pairing.js';
import { atEntryPoint } from './side.js';

export interface RecordEnd {
  readonly entryPoint: EntryPoint;
  readonly record: BufferRecord;
}

/** One buffer, as two stages declare it. */
export interface RecordLink {
  readonly writer: RecordEnd;
  readonly reader: RecordEnd;
}

const { output, patchOutput, input, patchInput } = TESSELLATION_BUFFERS;

/** Each index that is written, with the index that reads it. */
export const RECORD_ROUTES = [
  [output, input],
  [patchOutput, patchInput],
] as const;

interface Route {
  readonly from: EntryPoint;
  readonly to: EntryPoint;
  readonly written: number;
  readonly read: number;
}

/** Each buffer that a tessellation stage reads, with the index at which the stage before would write it. */
function routesOf(entryPoints: readonly EntryPoint[]): Route[] {
  return neighbours(entryPoints)
    .filter(([from, to]) => !skipsAStage(from, to) && to.stage !== 'fragment')
    .filter((pair) => pair.every((entryPoint) => traitsOf(entryPoint).tessellatesInKernels))
    .flatMap(([from, to]) => RECORD_ROUTES.map(([written, read]) => ({ from, to, written, read })))
    .filter(({ to, read }) => bindsBuffer(to, read));
}

function linkOf({ from, to, written, read }: Route): RecordLink | undefined {
  const end = (entryPoint: EntryPoint, index: number): RecordEnd | undefined => {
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

/** SPIRV-Cross stands an unnamed unsigned vector in for a location that the stage does not use. */
export function isPlaceholder(leaf: ValueLeaf): boolean {
  return isFiller(leaf) || (leaf.type.scalar.startsWith('u') && isInvented(nameOf(leaf)));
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

function pairing({ writer, reader }: RecordLink): Pairing {
  const [written, read] = [valuesOf(writer), valuesOf(reader)];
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

function driftCause({ writer }: RecordLink, pairs: Pairs): string | undefined {
  for (const [to, from] of pairs) {
    if (typeName(to.type) === typeName(from.type) || isPlaceholder(to)) continue;
    return `\`${to.path}\` is ${typeName(to.type)} where ${typeName(from.type)} is written`;
  }
  const read = new Set(pairs.values());
  const dropped = valuesOf(writer).find((leaf) => !read.has(leaf));
  return dropped && `the reader's record leaves out \`${dropped.path}\``;
}

export function recordFaults(link: RecordLink): Fault[] {
  const { writer, reader } = link;
  const pairs = pairRecords(link);
  const cause = driftCause(link, pairs);
  const faults = valuesOf(reader).flatMap((leaf): Fault[] => {
    if (isPlaceholder(leaf) && (pairs.get(leaf)?.offset ?? leaf.offset) === leaf.offset) return [];
    const from = pairs.get(leaf);
    if (!from && isPadding(leaf)) return [];
    const labels = [label(reader, 'reads', leaf), label(writer, 'writes', from)] as const;
    const common = { labels, path: leaf.path, rule: RULE };
    if (!from || (isPlaceholder(from) && from.type.scalar !== leaf.type.scalar)) {
      return [{ ...common, code: 'missing-output', message: `nothing is written for \`${leaf.path}\`` }];
    }
    const code = isPlaceholder(leaf) ? undefined : typeFault(from.type, leaf.type);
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
  if (writer.record.stride === reader.record.stride) return faults;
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

/** Buffers that are read, and that no pair of records accounts for. */
export function unlinkedRecordFaults(entryPoints: readonly EntryPoint[]): Fault[] {
  return routesOf(entryPoints).flatMap((route) => {
    const { from, to, written, read } = route;
    // Two kernels that only read these indices are not known to be neighbours.
    const writes = RECORD_ROUTES.some(([index]) => bindsBuffer(from, index));
    if (linkOf(route) || (to.stage === 'compute' && !writes)) return [];
    const [code, severity, fault] = bindsBuffer(from, written)
      ? (['undecidable', 'warning', 'the layouts are compared only where both stages declare structs'] as const)
      : (['missing-output', 'error', `\`${from.name}\` has no buffer ${written} to write it`] as const);
    const related = [labelAt(from, from, 'the stage before')];
    const message = `\`${to.name}\` reads buffer ${read}, but ${fault}`;
    return [atEntryPoint(to, { code, severity, message, related, rule: RULE })];
  });
}
