// What a probe found, for the terminal and as JSON.
import { groupBy } from '../base/collections.js';
import { STAGES } from '../interface/module.js';
import type { ByteRange, InputPlace, ProbeJson, Wire } from '../probe/json.js';
import type { Blame, ProbeResult, ProbeRun } from '../probe/probe.js';
import { cellOn, isFaulty, type Row, type RunKey } from '../probe/wiring.js';
import { renderDiagnostics } from './diagnostics.js';
import { renderTable, type Table } from './interface-table.js';
import { count } from './pipeline-report.js';
import { describeDevice, indent, type Paint, printable } from './style.js';

const MOST_NAMED = 8;

const showBytes = ([first, last]: ByteRange): string => (first === last ? `byte ${first}` : `bytes ${first}-${last}`);

/** How its value arrived. */
export function describeArrival({ interpolation, provokingVertex, fault, bytesRead }: Wire): string {
  const read = fault && bytesRead ? `(${showBytes(bytesRead)})` : null;
  const vertex = provokingVertex !== null && `(vertex ${provokingVertex})`;
  return [interpolation, vertex, read].filter(Boolean).join(' ');
}

const describeWire = (wire: Wire): string => `${wire.from ?? 'nothing'} ${describeArrival(wire)}`.trimEnd();

export function describeFault({ fault, namesake, bytesWritten }: Wire): string[] {
  if (fault === 'misinterpolated') return ['NOT INTERPOLATED AS DECLARED'];
  if (fault === null) return [];
  const where = bytesWritten ? ` is at ${showBytes(bytesWritten)}` : ' bears its name';
  return [`${fault.toUpperCase()}${namesake ? `: ${namesake}${where}` : ''}`];
}

function marksOf({ cells, disagreement, flatOnOutputOnly }: Row): string {
  const differs = { source: 'BACKENDS DISAGREE', interpolation: 'INTERPOLATED DIFFERENTLY' };
  const faulty = cells.filter(({ wire }) => wire.fault !== 'misinterpolated' || disagreement !== 'interpolation');
  const marks = [
    ...faulty.flatMap(({ wire }) => describeFault(wire)),
    ...(disagreement ? [differs[disagreement]] : []),
  ];
  return marks.length === 0 && flatOnOutputOnly ? 'only the output is declared flat' : [...new Set(marks)].join('; ');
}

export function headOf({ backend, translator }: RunKey): string {
  return translator && !translator.includes(' ') ? `${backend}, through ${translator}` : backend;
}

/** By the side that reads, in the order of the pipeline. */
export function byBoundary<Item extends Pick<Wire, 'stage'>>(all: readonly Item[]): { title: string; items: Item[] }[] {
  const order: readonly string[] = [...STAGES, 'color-target'];
  return [...groupBy(all, ({ stage }) => stage)]
    .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))
    .map(([stage, items]) => ({ title: stage === 'color-target' ? 'colour targets' : `${stage} inputs`, items }));
}

function tablesOf({ runs, rows }: ProbeResult): Table[] {
  const shown = runs.filter(({ wires }) => wires.length > 0);
  return byBoundary(rows).map(({ title, items }) => ({
    title,
    head: ['input', ...shown.map(headOf), ''],
    rows: items.map((row) => {
      const wires = shown.map((run) => cellOn(row, run)?.wire);
      return [row.input, ...wires.map((wire) => (wire ? describeWire(wire) : '-')), marksOf(row)];
    }),
  }));
}

function describeBlame({ translator, home, backend, rows }: Blame): string {
  if (rows.length === 0) {
    return `This is the fault of ${translator}: the pipeline runs on ${home}, and after translation it does not on ${backend}.`;
  }
  const names = rows.slice(0, MOST_NAMED).map(({ input }) => input);
  const more = rows.length > names.length ? ` and ${rows.length - names.length} more` : '';
  const verb = rows.length === 1 ? 'is' : 'are';
  return `This is the fault of ${translator}: ${names.join(', ')}${more} ${verb} right on ${home} and wrong after translation.`;
}

function describeStop(run: ProbeRun, paint: Paint): string[] {
  const { status, message, wires, caveat } = run;
  if (message === null) return [];
  const title = `${headOf(run)}: ${status}${wires.length > 0 ? `; its wires were measured ${caveat}` : ''}`;
  return [`${paint(status === 'skipped' ? 'yellow' : 'red', title)}\n${indent(printable(message.trimEnd()), 2)}\n`];
}

function whatIsUnmeasured(runs: readonly ProbeRun[]): string {
  const measured = runs.filter(({ status }) => status === 'measured');
  if (measured.length === 0) return 'nothing was measured';
  const hasGap = measured.some(({ subject }) => subject.plan.hasGap);
  return hasGap ? 'a boundary was not measured' : 'the translation was not measured';
}

export function describeUnmeasured({ runs, notes }: ProbeResult): string {
  const skips = runs.flatMap((run) => (run.status === 'skipped' ? `${headOf(run)}: ${run.message}` : []));
  return [whatIsUnmeasured(runs), ...skips, ...notes].join('; ');
}

function summaryOf({ runs, rows, verdict }: ProbeResult, paint: Paint): string {
  const stopped = runs.filter(({ status }) => status === 'refused' || status === 'failed');
  const measured = runs
    .filter(({ wires, status }) => wires.length > 0 || status === 'measured')
    .map(({ backend }) => backend);
  const faults = rows.filter(isFaulty).length;
  const parts = [
    ...(measured.length > 0
      ? [
          `${count(rows.length, 'wire')} on ${[...new Set(measured)].join(', ')}: ${faults > 0 ? `${faults} wrong` : 'none wrong'}`,
        ]
      : []),
    ...stopped.map(({ backend, status }) => `${status} on ${backend}`),
    ...(verdict === 'unmeasured' ? [whatIsUnmeasured(runs)] : []),
  ];
  return paint(verdict === 'sound' ? 'green' : 'red', parts.join('; '));
}

export function renderDevices(runs: readonly Pick<ProbeRun, 'backend' | 'device'>[], paint: Paint): string {
  const devices = new Set(runs.map(({ backend, device }) => `${backend}: ${describeDevice(device)}`));
  return [...devices].map((device) => `${paint('dim', printable(device))}\n`).join('');
}

/** All but the devices. */
export function renderFindings(result: ProbeResult, paint: Paint): string {
  const { runs, blame, diagnostics, notes, verdict } = result;
  // Where the wires are sound, a warning has been answered; an error has not.
  const told = diagnostics.filter(({ severity }) => verdict === 'faulty' || severity === 'error');
  const sections = [
    ...tablesOf(result).map((table) => renderTable(table, paint)),
    ...runs.flatMap((run) => describeStop(run, paint)),
    notes.map((note) => `note: ${printable(note)}\n`).join(''),
    renderDiagnostics(told, paint).replace(/\n$/, ''),
    `${blame ? `${paint('bold', printable(describeBlame(blame)))}\n` : ''}${summaryOf(result, paint)}\n`,
  ];
  return sections.filter(Boolean).join('\n');
}

export function renderProbe(result: ProbeResult, paint: Paint): string {
  return `${renderDevices(result.runs, paint)}\n${renderFindings(result, paint)}`;
}

export function probeJson({ runs, rows, blame, diagnostics, notes, verdict }: ProbeResult): ProbeJson {
  const place = ({ stage, input }: Row): InputPlace => ({ stage, input });
  return {
    verdict,
    wires: runs.flatMap((run) => rows.flatMap((row) => cellOn(row, run)?.wire ?? [])),
    backends: runs.map(({ backend, status, message, device, translator, caveat }) => ({
      backend,
      status,
      message,
      device,
      translator,
      caveat,
    })),
    disagreements: rows.flatMap((row) => (row.disagreement ? [{ ...place(row), about: row.disagreement }] : [])),
    blame: blame && { translator: blame.translator, message: describeBlame(blame), wires: blame.rows.map(place) },
    notes,
    diagnostics,
  };
}
