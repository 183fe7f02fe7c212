// Probes one capture after another, on devices that stay open.
import { type Capture, type Conversion, type Unknown, unknownFor, unknownOfMsl } from '../captures/capture.js';
import { conversionFaults } from '../captures/moltenvk/check.js';
import type { CompilerUnderTest } from '../compilers/under-test.js';
import { type BackendOptions, closeAll } from '../harness/backends.js';
import type { Harness } from '../harness/harness.js';
import { type Diagnostic, diagnose, isError } from '../interface/diagnostic.js';
import type { LoadedStage } from '../prepare/load.js';
import { Probe, type ProbeResult } from './probe.js';

export interface Probed {
  readonly verdict: ProbeResult['verdict'];
  /** Absent where nothing was run. */
  readonly result?: ProbeResult;
  /** Why nothing was run. */
  readonly reason?: string;
  /** Where the files are why. */
  readonly unknown?: Unknown;
  /** It has no two stages, so that nothing is lost by leaving it unmeasured. */
  readonly trivial?: boolean;
  /** What explains a verdict for which nothing was run. */
  readonly diagnostics?: readonly Diagnostic[];
}

const TRIVIAL: Probed = {
  verdict: 'unmeasured',
  reason: 'it has one stage, so there is no wire to measure',
  trivial: true,
};

const unmeasured = (error: unknown): Probed => ({ verdict: 'unmeasured', reason: unknownFor(error).reason });

export class CaptureProber {
  readonly #opened = new Map<string, Promise<Harness[]>>();

  constructor(private readonly options: BackendOptions & { readonly compiler?: CompilerUnderTest }) {}

  /** Throws only where a backend cannot be opened. */
  async probe(capture: Capture): Promise<Probed> {
    const { stages, conversions, unknown } = capture;
    const { compiler, backends } = this.options;
    if (conversions && !compiler && (backends?.includes('metal') ?? true)) return this.#probeDump(capture, conversions);
    if (unknown) return { verdict: 'unmeasured', reason: unknown.reason, unknown };
    if (stages.length < 2) return TRIVIAL;
    const probed = await this.#run([stages], capture);
    if (!conversions || compiler || !probed.result) return probed;
    const notes = [...probed.result.notes, 'the MSL is not probed: that takes --backend metal'];
    return { ...probed, result: { ...probed.result, notes } };
  }

  /** On Metal it runs the MSL that MoltenVK wrote, and never a translation of ours in its place. */
  async #probeDump(capture: Capture, conversions: readonly Conversion[]): Promise<Probed> {
    const diagnostics = conversionFaults(conversions).map((fault) => diagnose(fault, 'metal'));
    if (conversions.some(({ status }) => status === 'failed')) return { verdict: 'faulty', diagnostics };
    const unknown = unknownOfMsl(conversions);
    if (unknown)
      return diagnostics.some(isError)
        ? { verdict: 'faulty', diagnostics }
        : { verdict: 'unmeasured', reason: unknown.reason, unknown };
    if (conversions.length < 2) return TRIVIAL;
    const msl = conversions.flatMap((each) => each.msl ?? []);
    const probed = await this.#run(capture.unknown ? [msl] : [capture.stages, msl], capture);
    if (!probed.result) return probed;
    const others = probed.result.diagnostics.filter(({ target }) => target !== 'metal');
    return { ...probed, result: { ...probed.result, diagnostics: [...others, ...diagnostics] } };
  }

  async #run(forms: readonly (readonly LoadedStage[])[], { state }: Capture): Promise<Probed> {
    const probe = await Probe.of(forms, {
      compiler: this.options.compiler,
      translator: 'MoltenVK',
      provokingVertex: state?.provokingVertex,
    }).catch(unmeasured);
    if (!(probe instanceof Probe)) return probe;
    const opening = this.#opened.get(probe.needs) ?? probe.open(this.options);
    this.#opened.set(probe.needs, opening);
    return probe.runOn(await opening, this.options).then((result) => ({ verdict: result.verdict, result }), unmeasured);
  }

  async close(): Promise<void> {
    const settled = await Promise.allSettled(this.#opened.values());
    await closeAll(settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : [])));
  }
}
