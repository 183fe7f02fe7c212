// The work behind `probe`, for the function and for the command.
import { groupBy } from '../base/collections.js';
import type { Capture } from '../captures/capture.js';
import type { Sources } from '../captures/sources.js';
import type { BackendOptions } from '../harness/backends.js';
import { CaptureProber, type Probed } from '../probe/captures.js';
import type { ProbeJson } from '../probe/json.js';
import { Probe, type ProbeResult } from '../probe/probe.js';
import { describeUnmeasured, probeJson } from '../report/wiring.js';
import { compilerNamed } from '../scene/configuration.js';
import { type BeforeCompiling, forEachCapture, resultOf } from './captures.js';
import type { ProbeOptions, ProbeReport } from './probe-types.js';
import { readPipelines } from './shaders.js';

/** For the command line. */
export interface ProbeHooks extends Pick<BackendOptions, 'signal' | 'warn'> {
  readonly beforeCompiling?: BeforeCompiling;
  /** Called before the first device is opened. */
  beforeRunning?(): Promise<void>;
  /** `capture` is absent where the inputs are shader files alone. */
  onResult?(result: ProbeResult, capture?: Capture): void | Promise<void>;
}

/** Copies the options by name, so that none of the harness's own can be reached from outside. */
function backendOptionsOf(options: ProbeOptions, { signal, warn }: ProbeHooks): BackendOptions {
  const { backends, device, requireHardware, validation, cache, timeout } = options;
  return { backends, device, requireHardware, validation, cache, timeout, signal, warn };
}

function inPipeline<T>(items: readonly T[] = [], pipeline: string): (T & { readonly pipeline: string })[] {
  return items.map((item) => ({ ...item, pipeline }));
}

function eachOnce(notes: readonly { readonly name: string; readonly note: string }[]): string[] {
  return Array.from(
    groupBy(notes, ({ note }) => note),
    ([note, [first, ...others]]) => `${first?.name}${others.length > 0 ? ` and ${others.length} more` : ''}: ${note}`,
  );
}

export async function probeSources(
  sources: Sources,
  options: ProbeOptions,
  hooks: ProbeHooks = {},
): Promise<ProbeReport> {
  const compiler = options.compiler === undefined ? undefined : compilerNamed(options.compiler);
  const backendOptions = backendOptionsOf(options, hooks);
  async function getReady(): Promise<void> {
    await hooks.beforeRunning?.();
    await compiler?.version();
  }
  if (sources.collections.length === 0) {
    const { pipelines } = await readPipelines(sources.named, 'vulkan', options);
    const stages = pipelines.map((pipeline) => pipeline.stages);
    const probe = await Probe.of(stages, { compiler, constants: options.constants });
    await getReady();
    const result = await probe.run(backendOptions);
    if (!hooks.signal?.aborted) await hooks.onResult?.(result);
    return probeJson(result);
  }

  await getReady();
  const prober = new CaptureProber({ ...backendOptions, compiler });
  const parts: { readonly name: string; readonly json?: ProbeJson; readonly probed: Omit<Probed, 'result'> }[] = [];
  const pipelines: NonNullable<ProbeReport['pipelines']>[number][] = [];
  async function visit(capture: Capture): Promise<void> {
    hooks.signal?.throwIfAborted();
    // A result holds its modules, so only its JSON is kept.
    const { result, ...probed } = await prober.probe(capture);
    const json = result && probeJson(result);
    const reason = probed.reason ?? (result?.verdict === 'unmeasured' ? describeUnmeasured(result) : null);
    parts.push({ name: capture.name, json, probed });
    pipelines.push({
      ...resultOf({ ...capture, unknown: probed.unknown }, probed.verdict, reason),
      blame: json?.blame ?? null,
    });
    if (result) await hooks.onResult?.(result, capture);
  }
  const reading = { ...options, backend: options.backends?.[0] ?? 'vulkan', beforeCompiling: hooks.beforeCompiling };
  const { notes, gaps } = await forEachCapture(sources, reading, visit).finally(() => prober.close());

  const verdicts = new Set(parts.flatMap(({ probed }) => (probed.trivial ? [] : probed.verdict)));
  const isWhole = verdicts.size > 0 && !verdicts.has('unmeasured') && gaps.length === 0;
  return {
    verdict: verdicts.has('faulty') ? 'faulty' : isWhole ? 'sound' : 'unmeasured',
    pipelines,
    wires: parts.flatMap(({ name, json }) => inPipeline(json?.wires, name)),
    backends: parts.flatMap(({ name, json }) => inPipeline(json?.backends, name)),
    disagreements: parts.flatMap(({ name, json }) => inPipeline(json?.disagreements, name)),
    blame: null,
    notes: [
      ...notes,
      ...eachOnce(parts.flatMap(({ name, json }) => json?.notes.map((note) => ({ name, note })) ?? [])),
    ],
    diagnostics: parts.flatMap(({ name, json, probed }) => inPipeline(probed.diagnostics ?? json?.diagnostics, name)),
    gaps: verdicts.size > 0 ? gaps : [...gaps, 'no pipeline has two stages'],
  };
}
