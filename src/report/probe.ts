// What `probe` found in many pipelines.
import { groupBy } from '../base/collections.js';
import { GUESS } from '../captures/check.js';
import type { Status } from '../harness/result.js';
import type { ProbeJson } from '../probe/json.js';
import { renderDiagnostics } from './diagnostics.js';
import {
  annotatePipelines,
  type Details,
  listPipelines,
  type PipelineReport,
  renderReasons,
  tallyVerdicts,
} from './pipeline-report.js';
import { probeDetails } from './probe-details.js';
import { describeDevice, type Paint, printable } from './style.js';
import { renderDevices } from './wiring.js';

interface Pipeline {
  readonly name: string;
  readonly files: readonly string[];
  readonly line: number | null;
  readonly verdict: ProbeJson['verdict'];
  readonly reason: string | null;
  readonly unreadable: boolean;
  readonly guessed: boolean;
  readonly blame?: ProbeJson['blame'];
}

/** By a pipeline's name: its tables and diagnostics, as text. */
export type Findings = ReadonlyMap<string, string>;

const VERDICTS: readonly ProbeJson['verdict'][] = ['sound', 'faulty', 'unmeasured'];

/** A pipeline that was not run may be faulty by its diagnostics alone. */
function findingOf(json: ProbeJson, findings: Findings, paint: Paint): (pipeline: Pipeline) => string {
  const diagnostics = groupBy(json.diagnostics, ({ pipeline }) => pipeline);
  return ({ name, verdict, guessed }) => {
    const finding = findings.get(name) ?? renderDiagnostics(diagnostics.get(name) ?? [], paint).replace(/\n$/, '');
    return guessed && verdict === 'faulty' ? `note: ${GUESS}\n\n${finding}` : finding;
  };
}

/** The tables of a sound pipeline are shown only if no other was measured. */
export function renderProbes(
  json: ProbeJson,
  pipelines: readonly Pipeline[],
  findings: Findings,
  paint: Paint,
): string {
  const measured = pipelines.filter(({ verdict }) => verdict !== 'unmeasured');
  const shown = measured.filter(({ verdict }) => verdict === 'faulty' || measured.length === 1);
  const sections = Array.from(groupBy(shown, findingOf(json, findings, paint)), ([finding, alike]) => {
    const head = printable(`${alike[0]?.verdict} ${listPipelines(alike.map(({ name }) => name))}`);
    return `${paint('bold', head)}\n\n${finding}\n`;
  });
  const devices = renderDevices(json.backends, paint);
  const tally = paint(json.verdict === 'sound' ? 'green' : 'red', tallyVerdicts(pipelines, VERDICTS));
  return `${devices && `${devices}\n`}${sections.join('')}${renderReasons(pipelines, paint)}${tally}\n`;
}

/** Where there is one pipeline, the JSON's items do not name it. */
function detailsOf(json: ProbeJson): (pipeline: Pipeline) => Details {
  function ownOf<Item extends { readonly pipeline?: string }>(items: readonly Item[]): (name: string) => Item[] {
    const groups = groupBy(items, ({ pipeline }) => pipeline);
    return (name) => groups.get(name) ?? groups.get(undefined) ?? [];
  }
  const [wires, backends] = [ownOf(json.wires), ownOf(json.backends)];
  const [disagreements, diagnostics] = [ownOf(json.disagreements), ownOf(json.diagnostics)];
  return ({ name, verdict, reason, guessed, blame = json.blame }) => {
    const own = { wires: wires(name), backends: backends(name), disagreements: disagreements(name) };
    const remarks = guessed && verdict === 'faulty' ? [`note: ${GUESS}`] : [];
    return probeDetails({ verdict, blame, ...own, diagnostics: diagnostics(name) }, reason, remarks);
  };
}

/** `findings` have no colours. */
export function probeReport(
  json: ProbeJson,
  pipelines: readonly Pipeline[],
  findings: Findings,
): Pick<PipelineReport, 'facts' | 'pipelines' | 'annotations'> {
  const details = detailsOf(json);
  const finding = findingOf(json, findings, (_, text) => text);
  // The last line sums the tables up, so it makes the headline.
  const headed = (text: string): string => `${text.trimEnd().split('\n').at(-1)}\n\n${text}`;
  const messageOf = (each: Pipeline): string =>
    each.verdict === 'faulty' ? headed(finding(each)) : (each.reason ?? '');
  const isFault = ({ verdict, unreadable }: Pipeline): boolean => verdict === 'faulty' || unreadable;
  const statusOf = ({ verdict, unreadable }: Pipeline): Status =>
    (({ sound: 'pass', faulty: 'fail', unmeasured: unreadable ? 'error' : 'skip' }) as const)[verdict];
  const devices = new Set(json.backends.map(({ backend, device }) => `${backend}: ${describeDevice(device)}`));
  return {
    facts: [...devices],
    pipelines: pipelines.map((each) => ({
      name: each.name,
      status: statusOf(each),
      fault: isFault(each),
      message: messageOf(each),
      duration: 0,
      details: details(each),
    })),
    annotations: annotatePipelines(pipelines.filter(isFault), messageOf),
  };
}
