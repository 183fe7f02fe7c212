// The table that `reflect` prints: a row for each value, with the writing stage beside the reading one.
import { groupBy, range } from '../base/collections.js';
import type {
  ReflectedBoundary,
  ReflectedEnd,
  ReflectedStage,
  ReflectedValue,
  Reflection,
} from '../targets/reflection.js';
import { type Paint, printable } from './style.js';

export interface Table {
  readonly title: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

function titleOf({ writer, reader }: ReflectedBoundary): string {
  const name = ({ stage, file, entryPoint, buffer, stride }: ReflectedEnd): string =>
    `${stage} (${file}:${entryPoint}${buffer === null ? '' : `, buffer ${buffer}, stride ${stride}`})`;
  const from = writer ? name(writer) : reader?.stage === 'vertex' ? 'vertex buffers' : '...';
  const to = reader ? name(reader) : writer?.stage === 'fragment' ? 'colour targets' : '...';
  return `${from} -> ${to}`;
}

function cellOf(value: ReflectedValue | null): string {
  if (!value) return '-';
  const { path, type, interpolation, sampling, rate, arrayed, offset } = value;
  const notes = [
    offset !== null && `at byte ${offset}`,
    interpolation !== 'perspective' && interpolation,
    sampling,
    rate !== 'vertex' && `per ${rate}`,
    arrayed !== null && `[${arrayed}]`,
  ];
  return [`${path}: ${type}`, ...notes.filter(Boolean)].join(' ');
}

/** `xy..`; a 64-bit vector can run on into a second location. */
function maskOf(value: ReflectedValue | null): string {
  const { component = null, components = null } = value ?? {};
  if (component === null || components === null) return '';
  const used = (at: number): boolean => at >= component && at < component + components;
  return range(components > 4 ? 8 : 4)
    .map((at) => (used(at) ? 'xyzw'.charAt(at % 4) : '.'))
    .join('');
}

function addressOf({ user, location, index }: ReflectedValue): string {
  if (user !== null) return `user(${user})`;
  return location === null ? 'none' : `${location}${index ? `, index ${index}` : ''}`;
}

function tableOf(boundary: ReflectedBoundary): Table {
  const ends = (['output', 'input'] as const).flatMap((column) => {
    const end = column === 'output' ? boundary.writer : boundary.reader;
    return end ? [{ column, ...end }] : [];
  });
  const located = ends.every(({ buffer }) => buffer === null);
  const head = [
    ...(located ? ['location'] : []),
    ...ends.flatMap(({ column, stage }) => [...(located ? [''] : []), `${stage} ${column}`]),
  ];
  const rows = boundary.rows.map((row) => {
    const values = ends.map(({ column }) => row[column]);
    const addresses = new Set(values.flatMap((value) => (value ? [addressOf(value)] : [])));
    return located
      ? [[...addresses].join(' / '), ...values.flatMap((value) => [maskOf(value), cellOf(value)])]
      : values.map(cellOf);
  });
  return { title: titleOf(boundary), head, rows };
}

/** A row for each key, in the order of `rank`, and a column for each stage. */
function byStage<T>(
  stages: readonly ReflectedStage[],
  itemsOf: (stage: ReflectedStage) => readonly T[],
  { key, rank, cell }: { key(item: T): string; rank(a: T, b: T): number; cell(item: T): string },
): string[][] {
  const columns = stages.map((stage) => groupBy(itemsOf(stage), key));
  const keys = new Set(stages.flatMap(itemsOf).sort(rank).map(key));
  return [...keys].map((each) => [each, ...columns.map((column) => column.get(each)?.map(cell).join('; ') ?? '-')]);
}

function resourceTables(stages: readonly ReflectedStage[]): Table[] {
  const names = stages.map(({ stage }) => stage);
  const bound = byStage(stages, ({ resources }) => resources.filter(({ binding }) => binding !== null), {
    key: ({ set, binding, table }) => (table ? `${table}(${binding})` : `set ${set}, binding ${binding}`),
    rank: (a, b) =>
      (a.table ?? '').localeCompare(b.table ?? '') ||
      (a.set ?? 0) - (b.set ?? 0) ||
      (a.binding ?? 0) - (b.binding ?? 0),
    cell: ({ name, type, count, size }) =>
      `${name || '(unnamed)'}${count === null ? '' : `[${count || ''}]`}: ${type}${size ? `, ${size} bytes` : ''}`,
  });
  const pushed = byStage(
    stages,
    ({ resources }) => resources.flatMap(({ binding, members }) => (binding === null ? members : [])),
    {
      key: ({ offset }) => String(offset),
      rank: (a, b) => a.offset - b.offset,
      cell: ({ path, type, used }) => `${path || '(unnamed)'}: ${type}${used ? '' : ' (unused)'}`,
    },
  );
  return [
    { title: 'resources', head: ['binding', ...names], rows: bound },
    { title: 'push constants', head: ['byte', ...names], rows: pushed },
  ].filter(({ rows }) => rows.length > 0);
}

/** The cells as plain text, for any medium to lay out. */
export function interfaceTables({ stages, boundaries }: Reflection): Table[] {
  const builtIns = (values: readonly ReflectedValue[]): string =>
    values.flatMap(({ builtIn }) => builtIn ?? []).join(', ') || '-';
  const rows = stages.map(({ stage, inputs, outputs }) => [stage, builtIns(inputs), builtIns(outputs)]);
  return [
    ...boundaries.map(tableOf),
    { title: 'built-ins', head: ['stage', 'inputs', 'outputs'], rows },
    ...resourceTables(stages),
  ];
}

export function renderTable({ title, head, rows }: Table, paint: Paint): string {
  const lines = [head, ...rows].map((cells) => cells.map(printable));
  const widths = head.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const [first = '', ...rest] = lines.map((cells) =>
    `  ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd(),
  );
  return [paint('bold', printable(title)), paint('dim', first), ...rest, ''].join('\n');
}
