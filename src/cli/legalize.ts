import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type LegalizeOptions, type LegalizeResult, legalizeSources } from '../api/legalize.js';
import { LEGALIZE_VERDICTS } from '../api/legalize-result.js';
import { groupBy } from '../base/collections.js';
import { writeOutputs } from '../base/output.js';
import { findSources } from '../captures/sources.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import { renderCauses } from '../report/check.js';
import { renderDiagnostics, tally } from '../report/diagnostics.js';
import { tallyVerdicts } from '../report/pipeline-report.js';
import { painterFor, printable } from '../report/style.js';
import { EXIT } from './exit.js';
import { compilersOnDemand } from './pipeline-reports.js';
import {
  exitCodeOf,
  printJson,
  type ShaderFlags,
  shaderOptionsOf,
  takeShaders,
  targetOption,
} from './shader-options.js';

interface Flags extends ShaderFlags, Pick<LegalizeOptions, 'target' | 'flatten' | 'relocate' | 'emit'> {
  readonly outDir: string;
}

function describe(
  { files, changes, shaderInputOverrides }: Omit<LegalizeResult, 'ok' | 'diagnostics'>,
  outDir: string,
): string {
  const lines = [...new Set(files.map(({ file }) => file))].flatMap((input) => {
    const paths = files.filter(({ file }) => file === input).map(({ name }) => join(outDir, name));
    const own = changes.filter(({ file }) => file === input).map(({ description }) => description);
    const overrides = shaderInputOverrides
      .filter(({ file }) => file === input)
      .map((each) => `SPIRV-Cross overrides for the ${each.stage} stage: ${each.arguments.join(' ')}`);
    return [
      `${input} -> ${paths.join(', ')}`,
      ...[...(own.length > 0 ? own : ['no change']), ...overrides].map((line) => `  ${line}`),
    ];
  });
  return `${printable(lines.join('\n'))}\n`;
}

const byPipeline = <T extends { readonly pipeline?: string }>(items: readonly T[]): Map<string | undefined, T[]> =>
  groupBy(items, ({ pipeline }) => pipeline);

/** Of many pipelines, only what changed is listed. */
function reportOnMany(result: LegalizeResult, outDir: string): void {
  const { pipelines = [], diagnostics } = result;
  const paint = painterFor(process.stdout);
  const [files, changes, overrides] = [
    byPipeline(result.files),
    byPipeline(result.changes),
    byPipeline(result.shaderInputOverrides),
  ];
  for (const [name, own] of changes) {
    const changed = files.get(name)?.filter(({ file }) => own.some((change) => change.file === file)) ?? [];
    process.stdout.write(
      `${describe({ files: changed, changes: own, shaderInputOverrides: overrides.get(name) ?? [] }, outDir)}\n`,
    );
  }
  process.stdout.write(
    `${renderCauses(diagnostics, pipelines, paint)}${tallyVerdicts(pipelines, LEGALIZE_VERDICTS)}\n`,
  );
}

export function define(command: Command): void {
  command
    .addOption(targetOption())
    .requiredOption('--out-dir <directory>', 'where to write the repaired shaders')
    .option('--flatten', 'flatten composites even where the target allows them')
    .option('--relocate', 'assign locations afresh, matching the stages by name')
    .addOption(new Option('--emit <language>', 'translate the result').choices(['wgsl', 'msl', 'spirv', 'glsl']));
  for (const argument of takeShaders(command).registeredArguments)
    argument.description = "one pipeline's shaders (file:entry picks an entry point), or scenes and MoltenVK dumps";
  command.action(async (files: string[], flags: Flags) => {
    const { target, flatten, relocate, emit, outDir } = flags;
    if (emit) await ensureSetUp(['spirv-tools', 'spirv-cross']);
    const sources = findSources(files);
    const named = sources.named.map(({ file }) => file);
    const options = { ...(await shaderOptionsOf(named, flags)), target, flatten, relocate, emit };
    const result = await legalizeSources(sources, options, compilersOnDemand());
    const { ok, diagnostics, pipelines } = result;
    writeOutputs(
      outDir,
      result.files.map(({ name, content }) => [name, content]),
    );
    const isUnable =
      pipelines?.some(({ unreadable }) => unreadable) || pipelines?.every(({ verdict }) => verdict === 'unknown');
    process.exitCode = isUnable ? EXIT.unable : exitCodeOf(ok, diagnostics);
    if (flags.json)
      return printJson({
        ...result,
        files: result.files.map(({ file, name, pipeline }) => ({ file, path: join(outDir, name), pipeline })),
      });
    if (pipelines) return reportOnMany(result, outDir);
    process.stderr.write(renderDiagnostics(diagnostics, painterFor(process.stderr)));
    if (ok) process.stdout.write(describe(result, outDir));
    else process.stderr.write(`Nothing was written: ${tally(diagnostics)} that no repair can mend without a guess.\n`);
  });
}
