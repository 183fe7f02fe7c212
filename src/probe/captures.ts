// Probes one capture after another, on devices that stay open.
import { type Capture, unknownFor } from '../captures/capture.js';
import type { CompilerUnderTest } from '../compilers/under-test.js';
import { type BackendOptions, closeAll } from '../harness/backends.js';
import type { Harness } from '../harness/harness.js';
import type { Diagnostic } from '../interface/diagnostic.js';
import { Probe, type ProbeResult } from './probe.js';

export interface Probed {
  readonly verdict: ProbeResult['verdict'];
  /** Absent where nothing was run. */
  readonly result?: ProbeResult;
  /** Why nothing was run. */
  readonly reason?: string;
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
  async probe({ stages, state, unknown }: Capture): Promise<Probed> {
    if (unknown) return { verdict: 'unmeasured', reason: unknown.reason };
    if (stages.length < 2) return TRIVIAL;
    const probe = await Probe.of([stages], {
      compiler: this.options.compiler,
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
