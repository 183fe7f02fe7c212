import { join } from 'node:path';
import type { Command } from 'commander';
import { probeSources } from '../api/probe-sources.js';
import { UnreadableShaders } from '../api/shaders.js';
import type { Capture } from '../captures/capture.js';
import { findSources } from '../captures/sources.js';
import { ensureSetUp } from '../compilers/setup/ensure.js';
import { BUILT_IN_COMPILERS } from '../compilers/under-test.js';
import type { ProbeResult } from '../probe/probe.js';
import { renderDiagnostics } from '../report/diagnostics.js';
import { probeReport, renderProbes } from '../report/probe.js';
import { painterFor, printable } from '../report/style.js';
import { describeUnmeasured, renderFindings, renderProbe } from '../report/wiring.js';
import { EXIT } from './exit.js';
import { interruptibly } from './interrupt.js';
import { addDeviceOptions, type BackendFlags, parseDuration } from './options.js';
import {
  compilersOnDemand,
  namedPipeline,
  type PipelineFlags,
  reportsFor,
  takePipelines,
  tellRemarks,
} from './pipeline-reports.js';
import { warn } from './reporting.js';
import { shaderOptionsOf } from './shader-options.js';

interface Flags extends PipelineFlags, BackendFlags {
  readonly compiler?: string;
  readonly keep?: string;
}

const EXIT_CODES = { sound: EXIT.ok, faulty: EXIT.fault, unmeasured: EXIT.unable } as const;

async function keepIn(folder: string, result: ProbeResult, inputs: readonly string[]): Promise<string> {
  const { keepProbe } = await import('../probe/keep.js');
  return printable(`kept ${keepProbe(result, folder, inputs).join(' and ') || `the shaders in ${folder}`}\n`);
}

async function probe(paths: readonly string[], flags: Flags, signal: AbortSignal): Promise<void> {
  const { backend: backends, device, requireHardware, validation, timeout, compiler, keep } = flags;
  const sources = findSources(paths);
  const reports = reportsFor(flags, sources);
  const { terminal } = reports;
  const paint = painterFor(terminal ?? process.stderr);
  const only = namedPipeline(sources);
  const options = {
    ...(await shaderOptionsOf(only.files, flags)),
    backends,
    device,
    requireHardware,
    validation,
    timeout,
    compiler,
  };
  const [plain, painted] = [new Map<string, string>(), new Map<string, string>()];
  const kept: string[] = [];
  let reason: string | null = null;

  async function onResult(result: ProbeResult, capture?: Capture): Promise<void> {
    const { name, files } = capture ?? only;
    const isFaulty = result.verdict === 'faulty';
    if (isFaulty)
      plain.set(
        name,
        renderFindings(result, (_, text) => text),
      );
    if (!capture) terminal?.write(renderProbe(result, paint));
    else if (result.verdict !== 'unmeasured' && (isFaulty || painted.size === 0))
      painted.set(name, renderFindings(result, paint));
    if (!capture && result.verdict === 'unmeasured') reason = describeUnmeasured(result);
    if (keep === undefined || (capture && !isFaulty)) return;
    // Of many pipelines, each faulty one gets a folder.
    kept.push(
      await keepIn(
        capture ? join(keep, `${kept.length + 1}-${name.replace(/[^\w.-]+/g, '_').slice(-100)}`) : keep,
        result,
        files,
      ),
    );
  }

  const started = performance.now();
  const hooks = { signal, warn, onResult, beforeCompiling: compilersOnDemand(), beforeRunning: () => ensureSetUp() };
  const json = await probeSources(sources, options, hooks);
  if (signal.aborted) return;
  const { pipelines = [{ ...only, verdict: json.verdict, reason }], gaps = [] } = json;
  const isWhole = gaps.length === 0 && !pipelines.some(({ unreadable }) => unreadable);
  process.exitCode = isWhole ? EXIT_CODES[json.verdict] : EXIT.unable;
  if (json.pipelines) terminal?.write(renderProbes(json, pipelines, painted, paint));
  for (const line of kept) (terminal ?? process.stderr).write(line);
  tellRemarks({ notes: json.pipelines && json.notes, gaps });
  // A report of skips alone would look green.
  const incomplete = json.verdict === 'unmeasured' && gaps.length === 0 ? ['not every pipeline was measured'] : gaps;
  const common = { suite: 'probe', gaps: incomplete, duration: performance.now() - started };
  await reports.write({ json: () => json, report: () => ({ ...common, ...probeReport(json, pipelines, plain) }) });
}

export function define(command: Command): void {
  addDeviceOptions(takePipelines(command))
    .option(
      '--compiler <name>',
      `probe what it makes of the shaders: ${BUILT_IN_COMPILERS.join(', ')}, or one from interstage.config.yaml`,
    )
    .option('--keep <dir>', 'write the probe shaders, and a scene that reproduces the result')
    .option('--no-validation', "turn the APIs' validation off")
    .option('--timeout <time>', 'how long a device may take (default: 60s)', parseDuration)
    .action((paths: string[], flags: Flags) =>
      interruptibly(async (signal) => {
        const interrupted = new Promise<void>((done) => signal.addEventListener('abort', () => done()));
        try {
          await Promise.race([probe(paths, flags, signal), interrupted]);
        } catch (error) {
          if (!(error instanceof UnreadableShaders)) throw error;
          process.stderr.write(renderDiagnostics(error.diagnostics, painterFor(process.stderr)));
          process.exitCode = EXIT.unable;
        }
      }),
    );
}
