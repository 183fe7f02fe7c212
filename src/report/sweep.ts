// A sweep on a terminal, as JSON, and for a CI system.
import type { SweepResult, Tally } from '../sweep/sweep.js';
import { FINDING_KINDS } from '../sweep/symptom.js';
import { findingsReport, renderFinding, tallyFindings } from './findings.js';
import { count as counted, type PipelineReport } from './pipeline-report.js';
import { describeDevice, indent, type Paint, printable, showDuration } from './style.js';

const TEXT_WIDTH = 100;

export interface SweepHeading {
  readonly compiler: string;
  readonly compilerVersion: string;
  readonly seed: number;
  readonly interrupted: boolean;
}

function wrapped(items: readonly string[]): string {
  const lines = [''];
  for (const item of items) {
    if (`${lines.at(-1)}${item}`.length > TEXT_WIDTH) lines.push('');
    lines[lines.length - 1] += `${item}, `;
  }
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .slice(0, -1);
}

function speedOf({ shapes, time: { wall, interstage, compilers, driver } }: SweepResult): string {
  const share = (part: number): string => `${Math.round((100 * part) / Math.max(1, interstage + compilers + driver))}%`;
  const split = `driver ${share(driver)}, compilers ${share(compilers)}, interstage ${share(interstage)}`;
  return `${((1000 * shapes) / Math.max(1, wall)).toFixed(1)} shapes a second over ${showDuration(wall)}: ${split}`;
}

function totalsOf(result: SweepResult): string {
  const { passed, shapes } = result;
  const others = (['failed', 'unsupported', 'skipped'] as const).filter((status) => result[status] > 0);
  const totals = [`${passed} of ${counted(shapes, 'shape')} passed`, ...others.map((key) => `${result[key]} ${key}`)];
  return totals.join(', ');
}

export function renderSweep(result: SweepResult, heading: Omit<SweepHeading, 'interrupted'>, paint: Paint): string {
  const { backend, device, validation, shapes, passed, features, findings, reasons } = result;
  const sound = findings.every(({ known }) => known) && passed > 0;
  const paragraphs = [
    `${paint('bold', `${heading.compiler} ${printable(heading.compilerVersion)}`)}, ${result.family}, seed ${heading.seed}\n` +
      `${paint('bold', backend)}  ${printable(describeDevice(device))}, validation ${validation ? 'on' : 'off'}`,
    shapes > 0 && `Features\n${indent(wrapped(Object.entries(features).map((entry) => entry.join(' '))), 2)}`,
    reasons
      .map(
        ({ status, reason, shapes }) => `${paint('yellow', status)}, ${counted(shapes, 'shape')}: ${printable(reason)}`,
      )
      .join('\n'),
    ...findings.map((finding, index) =>
      renderFinding(
        finding,
        index,
        `${counted(finding.shapes, 'shape')}${finding.shrunk ? '' : '; not fully shrunk'}`,
        paint,
      ),
    ),
    `${paint(sound ? 'green' : 'red', `${totalsOf(result)}; ${tallyFindings(findings)}`)}\n${speedOf(result)}`,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** The totals of all backends, and then each on its own. */
export function sweepJson(results: readonly SweepResult[], heading: SweepHeading): object {
  const sum = (key: keyof Tally): number => results.reduce((total, result) => total + result[key], 0);
  const features: Record<string, number> = {};
  for (const [name, count] of results.flatMap((result) => Object.entries(result.features))) {
    features[name] = (features[name] ?? 0) + count;
  }
  const findings = results.flatMap((result) => result.findings);
  return {
    ...{ shapes: sum('shapes'), passed: sum('passed'), failed: sum('failed') },
    ...{ unsupported: sum('unsupported'), skipped: sum('skipped'), features },
    findings: findings.toSorted((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind)),
    ...heading,
    backends: results.map(({ findings: _findings, features: _features, ...rest }) => rest),
  };
}

/** Beside the findings, a test for each family on each backend, so that a clean sweep is not an empty report. */
export function sweepReport(
  results: readonly SweepResult[],
  compiler: string,
  gaps: readonly string[],
): PipelineReport {
  const searches = results.map((result) => ({
    name: `${result.backend}: ${result.family}`,
    status: result.passed > 0 ? ('pass' as const) : ('skip' as const),
    ...{ message: totalsOf(result), duration: result.time.wall, fault: false },
    details: {
      causes: [],
      message: [
        totalsOf(result),
        ...result.reasons.map(({ status, reason, shapes }) => `${status}, ${counted(shapes, 'shape')}: ${reason}`),
      ].join('\n'),
    },
  }));
  const duration = searches.reduce((sum, each) => sum + each.duration, 0);
  const { pipelines, annotations } = findingsReport(results.flatMap(({ findings }) => findings));
  const facts = [...new Set(results.map(({ backend, device }) => `${backend}: ${describeDevice(device)}`))];
  return {
    suite: `sweep.${compiler}`,
    noun: 'result',
    facts,
    pipelines: [...searches, ...pipelines],
    annotations,
    gaps,
    duration,
  };
}
