// What `check` and `probe` share: their arguments, and the reports on many pipelines.
import type { Command } from 'commander';
import type { BeforeCompiling, PipelineResult, Remarks } from '../api/captures.js';
import { stemOf } from '../captures/folder.js';
import type { Sources } from '../captures/sources.js';
import { LANGUAGE_TRAITS, languageOf } from '../compilers/language.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import { openReports, type Reports } from '../report/destinations.js';
import { PIPELINE_FORMATS, type Reportable } from '../report/pipeline-formats.js';
import { printable } from '../report/style.js';
import { addReporterOptions, type ReportFlags, warn } from './reporting.js';
import { type ShaderFlags, takeShaders } from './shader-options.js';

export type PipelineFlags = ShaderFlags & Pick<ReportFlags, 'reporter' | 'outputDir'>;

export function takePipelines(command: Command): Command {
  const paths =
    "one pipeline's shaders (file:entry picks an entry point), or folders, scenes, MoltenVK dumps and Fossilize archives";
  for (const argument of takeShaders(command).registeredArguments) argument.description = paths;
  return addReporterOptions(command, PIPELINE_FORMATS, 'the reports');
}

/** `--json` is `--reporter json`. */
export function reportsFor({ json, reporter = [], outputDir }: PipelineFlags, sources: Sources): Reports<Reportable> {
  const reports = openReports(PIPELINE_FORMATS, json ? ['json', ...reporter] : reporter, outputDir);
  reports.protect([...sources.found, ...sources.scenes, ...sources.archives, ...sources.dumps]);
  return reports;
}

/** Brings in the compilers when a shader first needs one, and only once. */
export function compilersOnDemand(): BeforeCompiling {
  let setUp: Promise<void> | undefined;
  return async ({ file, language = languageOf(file) }) => {
    if (LANGUAGE_TRAITS[language].dialect === language) return;
    setUp ??= ensureSetUp(['shaderc', 'spirv-tools']);
    await setUp;
  };
}

/** On standard error, so that they are seen whatever the reports are. */
export function tellRemarks({ notes = [], gaps = [] }: Partial<Remarks>): void {
  for (const note of notes) warn(note);
  for (const gap of gaps) console.error(`error: ${printable(gap)}`);
}

/** How a report lists the one pipeline that shader files are. */
export function namedPipeline({ named }: Sources): Omit<PipelineResult<never>, 'verdict'> {
  const files = [...new Set(named.map(({ file }) => file))];
  return { name: stemOf(files[0] ?? ''), files, reason: null, unreadable: false, guessed: false, line: null };
}
