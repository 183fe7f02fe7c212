// What `check` found in many pipelines.
import { groupBy } from '../base/collections.js';
import { required } from '../base/errors.js';
import type { Status } from '../harness/result.js';
import { type Diagnostic, summarize } from '../interface/diagnostic.js';
import { renderDiagnostic } from './diagnostics.js';
import {
  type Annotation,
  annotatePipelines,
  listPipelines,
  type PipelineReport,
  renderReasons,
} from './pipeline-report.js';
import { indent, type Paint, printable } from './style.js';

type Found = Diagnostic & { readonly pipeline?: string };

interface Pipeline {
  readonly name: string;
  readonly files: readonly string[];
  readonly line: number | null;
  readonly verdict: string;
  readonly reason: string | null;
  readonly unreadable: boolean;
}

const plain: Paint = (_, text) => text;

const causeOf = ({ severity, code, message, cause }: Diagnostic): string =>
  JSON.stringify([severity, code, message, cause]);
const placeOf = ({ file, line }: Diagnostic): string => (line === null ? file : `${file}:${line}`);

/** Each cause once: the first place that has it in full, and then the pipelines, with their place where it is another. */
export function renderCauses(diagnostics: readonly Found[], pipelines: readonly Pipeline[], paint: Paint): string {
  const causes = Array.from(groupBy(diagnostics, causeOf).values(), (alike) => {
    const first = required(alike[0], 'a diagnostic');
    const names = Array.from(
      groupBy(alike, ({ pipeline }) => pipeline),
      ([name, own]) => {
        const places = [...new Set(own.map(placeOf))];
        return places.length === 1 && places[0] === placeOf(first) ? `${name}` : `${name} (${places.join(', ')})`;
      },
    );
    return `${renderDiagnostic(first, paint)}${printable(indent(listPipelines(names), 2))}\n\n`;
  });
  // A shader that does not compile has been shown already.
  const shown = new Set(diagnostics.map(({ pipeline }) => pipeline));
  const untold = pipelines.filter(({ name, unreadable }) => !(unreadable && shown.has(name)));
  return causes.join('') + renderReasons(untold, paint);
}

/** A module in an archive, or a shader in a scene, is no file: the annotation goes on what holds it. */
function annotationsOf(diagnostics: readonly Found[], pipelines: readonly Pipeline[]): Annotation[] {
  const byName = new Map(pipelines.map((pipeline) => [pipeline.name, pipeline]));
  const located = diagnostics.map((diagnostic) => {
    const { files, line } = required(byName.get(diagnostic.pipeline ?? ''), 'a pipeline');
    const isFile = files.includes(diagnostic.file);
    const place = isFile ? { file: diagnostic.file, line: diagnostic.line } : { file: files[0] ?? '', line };
    return { diagnostic, file: place.file, line: place.line ?? undefined };
  });
  const groups = groupBy(located, ({ diagnostic, file, line }) => `${file}:${line} ${causeOf(diagnostic)}`);
  return Array.from(groups.values(), (alike) => {
    const { diagnostic, file, line } = required(alike[0], 'a diagnostic');
    const { severity: level, code, message, cause, remedy } = diagnostic;
    const names = [...new Set(alike.map((each) => each.diagnostic.pipeline ?? ''))];
    const lines = [message, ...(cause ? [`cause: ${cause}`] : []), `help: ${remedy}`, listPipelines(names)];
    return { level, title: code, message: lines.join('\n'), file, line, count: alike.length };
  });
}

/** `fails` says which pipelines keep the check from passing. */
export function checkReport<P extends Pipeline>(
  diagnostics: readonly Found[],
  pipelines: readonly P[],
  fails: (pipeline: P) => boolean,
): Pick<PipelineReport, 'pipelines' | 'annotations'> {
  const found = groupBy(diagnostics, ({ pipeline }) => pipeline);
  const outcomes = pipelines.map((pipeline) => {
    const { name, verdict, reason } = pipeline;
    const [own = [], fault] = [found.get(name), fails(pipeline)];
    const status: Status = verdict === 'unknown' ? (fault ? 'error' : 'skip') : fault ? 'fail' : 'pass';
    const headline = reason ?? own.slice(0, 1).map(summarize).join('');
    const message = [headline, ...own.map((each) => renderDiagnostic(each, plain))].join('\n\n');
    const causes = own.map(({ severity, code, message }) => `${severity}[${code}]: ${message}`);
    const details = { verdict, message: reason ?? '', causes: own.length > 0 || !reason ? causes : [reason] };
    // Without the pipeline's name, the page holds equal diagnostics once.
    const diagnostics = own.map(({ pipeline: _, ...diagnostic }) => diagnostic);
    return { name, status, fault, message, duration: 0, details: { ...details, diagnostics } };
  });
  const unjudged = pipelines.filter((each) => each.verdict === 'unknown' && fails(each) && !found.has(each.name));
  return {
    pipelines: outcomes,
    annotations: [
      ...annotationsOf(diagnostics, pipelines),
      ...annotatePipelines(unjudged, ({ reason }) => reason ?? ''),
    ],
  };
}
