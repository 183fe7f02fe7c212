// `diff` on a terminal, and for the reporters.
import { groupBy } from '../base/collections.js';
import type { Status } from '../harness/result.js';
import type { Device } from '../job/runner.js';
import {
  annotatePipelines,
  count,
  listPipelines,
  type PipelineReport,
  renderReasons,
  tallyVerdicts,
} from './pipeline-report.js';
import { describeDevice, indent, type Paint, printable } from './style.js';

interface Pipeline {
  readonly name: string;
  readonly files: readonly string[];
  readonly line: number | null;
  readonly verdict: string;
  readonly reason: string | null;
  readonly compiler: string;
  readonly compilerVersion: string;
  readonly backend: string;
  readonly device: Device;
  readonly stages: readonly {
    readonly compared: number;
    readonly leftOut: number;
    readonly leftOutFor: readonly string[];
    readonly finding: string | null;
  }[];
  readonly expected?: Status;
  readonly fault: boolean;
  readonly duration: number;
}

interface Finding {
  readonly summary: string;
  readonly scene: string;
  readonly compiler: string;
  readonly backend: string;
  readonly pipelines: readonly string[];
}

const ORDER = ['same', 'different', 'inconclusive', 'unsupported'];

const subjectOf = ({ compiler, backend }: Pipeline | Finding): string => `${compiler} on ${backend}`;

function describeValues(pipelines: readonly Pipeline[]): string {
  const stages = pipelines.flatMap((each) => each.stages);
  const [compared = 0, leftOut = 0] = (['compared', 'leftOut'] as const).map((key) =>
    stages.reduce((sum, stage) => sum + stage[key], 0),
  );
  const causes = Array.from(
    groupBy(
      stages.flatMap(({ leftOutFor }) => leftOutFor),
      (cause) => cause,
    ),
    ([cause, { length }]) => `${cause} (${count(length, 'stage')})`,
  );
  return `${count(compared, 'value')} agreed${causes.length > 0 ? `; ${leftOut} were left out, or their trial was, for ${causes.join(', ')}` : ''}`;
}

export function renderDiff(all: readonly Pipeline[], findings: readonly Finding[], paint: Paint): string {
  let number = 0;
  return Array.from(groupBy(all, subjectOf), ([subject, pipelines]) => {
    const [first] = pipelines;
    const heading =
      first &&
      `${paint('bold', first.compiler)} ${printable(first.compilerVersion)} on ${paint('bold', first.backend)}  ${printable(describeDevice(first.device))}\n\n`;
    const unjudged = groupBy(
      pipelines.filter(({ verdict }) => verdict !== 'different'),
      ({ verdict }) => verdict,
    );
    const found = findings
      .filter((finding) => subjectOf(finding) === subject)
      .map(({ summary, scene, pipelines: names }) => {
        const isKnown = pipelines.every(({ name, fault }) => !fault || !names.includes(name));
        const details = indent(printable(`${scene}\n${listPipelines(names)}`), 3);
        return `${paint(isKnown ? 'yellow' : 'red', `${++number}.`)} ${isKnown ? '(known) ' : ''}${printable(summary)}\n${paint('dim', details)}\n\n`;
      });
    const changed = pipelines
      .filter(({ fault, expected = 'pass' }) => fault && expected !== 'pass')
      .map(
        ({ name, verdict, expected }) =>
          `${paint('red', 'changed')}: ${printable(name)} is ${verdict}, and the baseline expects ${expected}\n`,
      );
    const isSound = !pipelines.some(({ fault }) => fault) && unjudged.has('same');
    return [
      heading,
      ...[...unjudged.values()].map((own) => renderReasons(own, paint)),
      ...found,
      ...changed,
      `${paint('dim', describeValues(pipelines))}\n`,
      `${paint(isSound ? 'green' : pipelines.some(({ fault }) => fault) ? 'red' : 'yellow', `${subject}: ${tallyVerdicts(pipelines, ORDER)}; ${count(found.length, 'finding')}`)}\n`,
    ].join('');
  }).join('\n');
}

export function diffReport<P extends Pipeline>(
  all: readonly P[],
  findings: readonly Finding[],
  statusOf: (pipeline: P) => Status,
): Pick<PipelineReport, 'pipelines' | 'annotations' | 'facts'> {
  const scenesOf = ({ stages }: P): string[] => [...new Set(stages.flatMap(({ finding }) => finding ?? []))];
  const messageOf = (pipeline: P): string =>
    [`${subjectOf(pipeline)}: ${pipeline.reason ?? pipeline.verdict}`, ...scenesOf(pipeline)].join('\n');
  const summaries = new Map(findings.map(({ scene, summary }) => [scene, summary]));
  return {
    facts: [
      ...new Set(all.map((each) => `${subjectOf(each)}: ${each.compilerVersion}, ${describeDevice(each.device)}`)),
    ],
    pipelines: all.map((pipeline) => {
      const { name, verdict, reason, expected, fault, duration } = pipeline;
      const scenes = scenesOf(pipeline);
      const causes = scenes.length > 0 ? scenes.flatMap((scene) => summaries.get(scene) ?? []) : reason?.split('\n', 1);
      return {
        ...{ name: `${name} [${subjectOf(pipeline)}]`, status: statusOf(pipeline), expected, fault, duration },
        message: verdict === 'same' ? '' : `${verdict}: ${messageOf(pipeline)}`,
        details: { verdict, causes, message: reason ?? describeValues([pipeline]), findings: scenes },
      };
    }),
    annotations: annotatePipelines(
      all.filter(({ fault }) => fault),
      messageOf,
    ),
  };
}
