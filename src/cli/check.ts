import type { Command } from 'commander';
import type { PipelineResult } from '../api/captures.js';
import { type CheckOptions, type CheckResult, checkSources, fails } from '../api/check.js';
import { CHECK_VERDICTS, type CheckVerdict, verdictOn } from '../captures/check.js';
import { findSources, type Sources } from '../captures/sources.js';
import type { TargetName } from '../interface/module.js';
import { checkReport, renderCauses } from '../report/check.js';
import { renderDiagnostics, tally } from '../report/diagnostics.js';
import { type PipelineReport, tallyVerdicts } from '../report/pipeline-report.js';
import { type Paint, painterFor } from '../report/style.js';
import { TARGETS } from '../targets/targets.js';
import { EXIT } from './exit.js';
import {
  compilersOnDemand,
  namedPipeline,
  type PipelineFlags,
  reportsFor,
  takePipelines,
  tellRemarks,
} from './pipeline-reports.js';
import { exitCodeOf, shaderOptionsOf, targetOption } from './shader-options.js';

interface Flags extends PipelineFlags {
  readonly target: TargetName;
  readonly strict?: boolean;
  readonly failOnUnknown?: boolean;
}

function exitCodeFor({ ok, diagnostics, pipelines, gaps = [] }: CheckResult, options: CheckOptions): number {
  if (ok || !pipelines) return exitCodeOf(ok, diagnostics);
  const isWhole = gaps.length === 0 && !pipelines.some(({ unreadable }) => unreadable);
  return isWhole && pipelines.some((each) => each.verdict !== 'unknown' && fails(each, options))
    ? EXIT.fault
    : EXIT.unable;
}

function render({ diagnostics, pipelines }: CheckResult, target: TargetName, paint: Paint): string {
  const { title } = TARGETS[target];
  if (!pipelines) return `${renderDiagnostics(diagnostics, paint)}${title}: ${tally(diagnostics)}\n`;
  return `${renderCauses(diagnostics, pipelines, paint)}${title}: ${tallyVerdicts(pipelines, CHECK_VERDICTS)}\n`;
}

/** To a report, shader files are a list of one pipeline. */
function reportOn(
  result: CheckResult,
  sources: Sources,
  options: CheckOptions,
): Pick<PipelineReport, 'pipelines' | 'annotations'> {
  const { ok, diagnostics, pipelines } = result;
  const isFault = (pipeline: PipelineResult<CheckVerdict>): boolean => fails(pipeline, options);
  if (pipelines) return checkReport(diagnostics, pipelines, isFault);
  const unreadable = exitCodeOf(ok, diagnostics) === EXIT.unable;
  const only = {
    ...namedPipeline(sources),
    unreadable,
    verdict: unreadable ? 'unknown' : verdictOn(diagnostics),
  } as const;
  return checkReport(
    diagnostics.map((each) => ({ ...each, pipeline: only.name })),
    [only],
    isFault,
  );
}

async function check(paths: string[], flags: Flags): Promise<void> {
  const { target, strict, failOnUnknown } = flags;
  const sources = findSources(paths);
  const reports = reportsFor(flags, sources);
  const named = sources.named.map(({ file }) => file);
  const options = { ...(await shaderOptionsOf(named, flags)), target, strict, failOnUnknown };
  const started = performance.now();
  const result = await checkSources(sources, options, compilersOnDemand());
  const { ok: _, ...json } = result;
  process.exitCode = exitCodeFor(result, options);
  reports.terminal?.write(render(result, target, painterFor(reports.terminal)));
  tellRemarks(result);
  const common = { suite: `check.${target}`, gaps: result.gaps ?? [], duration: performance.now() - started };
  await reports.write({ json: () => json, report: () => ({ ...common, ...reportOn(result, sources, options) }) });
}

export function define(command: Command): void {
  command
    .addOption(targetOption())
    .option('--strict', 'fail on warnings too')
    .option('--fail-on-unknown', 'fail if a pipeline could not be judged');
  takePipelines(command).action(check);
}
