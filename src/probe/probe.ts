// The probe: replaces a pipeline's bodies, runs it on each backend, and decodes which output reached each input.
import { Unsupported, UserError } from '../base/errors.js';
import { type BackendOptions, closeAll, openBackends } from '../harness/backends.js';
import { Harness } from '../harness/harness.js';
import { type Diagnostic, type DiagnosticCode, isError, summarize } from '../interface/diagnostic.js';
import type { Dialect, PipelineStage } from '../interface/module.js';
import { BACKENDS, type Backend, type Device } from '../job/runner.js';
import { BARE_ROUTES, type Translator } from '../prepare/bare.js';
import type { ScriptShader } from '../prepare/script.js';
import { checkPipeline } from '../targets/check.js';
import { HOMES } from '../targets/targets.js';
import { type Measurement, measure, probeShaders, runShaders } from './measure.js';
import type { ProbePlan } from './plan.js';
import { planProbe } from './planner.js';
import { brokenByTranslation, cellOf, isFaulty, type Row, rowsOf } from './wiring.js';

export interface ProbeOptions {
  /** Sends the probe shaders through this translator bare, beside a run of them as they are. */
  readonly compiler?: Translator;
  /** Specialization constants, which can be the lengths of arrays. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
}

/** One pipeline with its bodies replaced. */
export interface Subject extends Pick<ProbeOptions, 'constants'> {
  readonly stages: readonly PipelineStage[];
  readonly dialect: Dialect;
  readonly plan: ProbePlan;
  readonly shaders: readonly ScriptShader[];
}

export interface ProbeRun extends Measurement {
  readonly backend: Backend;
  readonly device: Device;
  readonly subject: Subject;
  /** What made the shaders that ran from those that ran at home, where none of our legalizing came between. */
  readonly translator: string | null;
  /** How the wires of a refused pipeline were measured all the same. */
  readonly caveat: string | null;
}

/** What is right where the shaders run as written, and wrong after translation. */
export interface Blame {
  readonly translator: string;
  readonly home: Backend;
  readonly backend: Backend;
  /** Empty where the translation could not be run at all. */
  readonly rows: readonly Row[];
}

export interface ProbeResult {
  readonly runs: readonly ProbeRun[];
  readonly rows: readonly Row[];
  readonly blame: Blame | null;
  /** The checker's, of the shaders as given. They explain; they never decide a wire. */
  readonly diagnostics: readonly Diagnostic[];
  readonly notes: readonly string[];
  /** `unmeasured`: every backend was skipped, the one that was to show a translation was, or a boundary was. */
  readonly verdict: 'sound' | 'faulty' | 'unmeasured';
}

const HOME_BACKENDS: Readonly<Record<Dialect, Backend>> = { spirv: 'vulkan', wgsl: 'dawn', msl: 'metal' };

/** A pipeline that breaks only these rules is well formed: it just reads values that Vulkan leaves undefined. */
const MISMATCHES: readonly DiagnosticCode[] = ['missing-output', 'wider-input', 'type-mismatch', 'shape-mismatch'];

export class Probe {
  /** Two for a MoltenVK dump: its SPIR-V, then its MSL. */
  readonly subjects: readonly Subject[];
  private readonly compiler: Translator | undefined;
  private readonly route: { readonly home: Backend; readonly to: Backend } | undefined;

  /** `pipelines` are one pipeline, in one dialect or in each of several. Throws where it cannot be probed. */
  constructor(pipelines: readonly (readonly PipelineStage[])[], { compiler, constants }: ProbeOptions = {}) {
    const dialectOf = (stages: readonly PipelineStage[]): Dialect =>
      stages.find(({ module }) => module.dialect === 'msl') ? 'msl' : (stages[0]?.module.dialect ?? 'spirv');
    const order = Object.keys(HOME_BACKENDS);
    let chosen = pipelines.toSorted((a, b) => order.indexOf(dialectOf(a)) - order.indexOf(dialectOf(b)));
    if (compiler) {
      chosen = chosen.slice(0, 1);
      const [dialect, other] = new Set(chosen.flat().map(({ module }) => module.dialect));
      this.route = dialect && !other ? BARE_ROUTES[compiler][dialect] : undefined;
      if (!this.route) {
        const reads = compiler === 'naga' ? 'all SPIR-V or all WGSL' : 'SPIR-V, or a language that compiles to it';
        throw new UserError(`for ${compiler} the stages must be ${reads}`);
      }
      if (Object.keys(constants ?? {}).length > 0) throw new UserError(`a bare ${compiler} cannot be given constants`);
    }
    this.compiler = compiler;
    this.subjects = chosen.map((stages) => {
      const plan = planProbe(stages, !compiler);
      return { stages, dialect: dialectOf(stages), plan, constants, shaders: probeShaders(plan, constants) };
    });
  }

  /** Opens the backends that the options and the shaders call for, and closes them again. */
  async run(options: BackendOptions = {}): Promise<ProbeResult> {
    const harnesses = await this.open(options);
    try {
      return await this.runOn(harnesses, options);
    } finally {
      await closeAll(harnesses);
    }
  }

  /** `options` are for a second Vulkan device, should the pipeline have to be run without validation. */
  async runOn(harnesses: readonly Harness[], options: BackendOptions = {}): Promise<ProbeResult> {
    const home = this.route?.home ?? HOME_BACKENDS[this.subjects[0]?.dialect ?? 'spirv'];
    // The home backend comes first, so that its names head the rows.
    const rank = ({ backend }: Harness): number => (backend === home ? -1 : BACKENDS.indexOf(backend));
    const ordered = harnesses.toSorted((a, b) => rank(a) - rank(b));
    const runs = await Promise.all(ordered.map((harness) => this.runOne(harness, options)));
    const rows = rowsOf(runs.flatMap(({ backend, wires }) => wires.map((wire) => cellOf(backend, wire))));
    const subjects = [...new Set(runs.map(({ subject }) => subject))];
    const faulty = rows.some(isFaulty) || runs.some(({ status }) => status === 'refused' || status === 'failed');
    const translated = runs.filter(({ translator }) => translator);
    const needed = this.route || translated.length > 0 ? translated : runs;
    const isWhole = needed.some(({ status }) => status === 'measured') && !subjects.some(({ plan }) => plan.hasGap);
    const notesOn = (subject: Subject): readonly string[] =>
      subjects.includes(subject)
        ? subject.plan.notes
        : [
            `the ${subject.dialect.toUpperCase()} is not probed: that takes --backend ${HOME_BACKENDS[subject.dialect]}`,
          ];
    return {
      runs,
      rows,
      blame: blameOf(runs, rows, home),
      diagnostics: subjects.flatMap(({ stages, dialect }) => checkPipeline(stages, HOMES[dialect].name)),
      notes: [...new Set(this.subjects.flatMap(notesOn))],
      verdict: faulty ? 'faulty' : isWhole ? 'sound' : 'unmeasured',
    };
  }

  private async open(options: BackendOptions): Promise<Harness[]> {
    const { route } = this;
    const onlyMetal = this.subjects.every(({ dialect }) => dialect === 'msl');
    const backends = options.backends ?? (route ? [route.to] : onlyMetal ? ['metal' as const] : undefined);
    if (route && !backends?.includes(route.to)) {
      throw new UserError(
        `what ${this.compiler} makes of these shaders runs on ${route.to}: add --backend ${route.to}`,
      );
    }
    const asked = openBackends({ ...options, backends, jobs: 1 });
    if (!route || backends?.includes(route.home)) return asked;
    const reference = Harness.open(route.home, { ...options, device: undefined, jobs: 1 }).then(
      (harness) => [harness],
      (error: unknown) => {
        if (!(error instanceof Unsupported)) throw error;
        options.warn?.(`${route.home} is not available to compare with: ${error.message}`);
        return [];
      },
    );
    const opened = await Promise.allSettled([asked, reference]);
    const harnesses = opened.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    const failure = opened.find((each) => each.status === 'rejected');
    if (!failure) return harnesses;
    await closeAll(harnesses);
    throw failure.reason;
  }

  private async runOne(harness: Harness, options: BackendOptions): Promise<ProbeRun> {
    const { backend, report } = harness;
    const [first] = this.subjects;
    if (!first) throw new UserError('no shader was given');
    const subject = this.subjects.find(({ dialect }) => HOME_BACKENDS[dialect] === backend) ?? first;
    const bare = this.route?.to === backend ? this.compiler : undefined;
    const measurement = await measure(subject.plan, subject.shaders, harness, bare);
    const translator =
      bare ?? (subject === first ? null : `the translator that wrote the ${subject.dialect.toUpperCase()}`);
    const run = { ...measurement, backend, device: report.device, subject, translator, caveat: null };
    if (run.status !== 'refused') return run;
    const lack = bare && (await lackOf(subject, harness));
    return {
      ...run,
      ...(lack ? { status: 'skipped', message: lack } : await lookBehindRefusal(run, harness, options)),
    };
  }
}

function errorsOn(backend: Backend, stages: readonly PipelineStage[]): Diagnostic[] {
  return checkPipeline(stages, backend === 'dawn' ? 'webgpu' : backend).filter(isError);
}

/** No translator is at fault for what is past the backend's limits, or what it cannot run even when legalized. */
async function lackOf({ stages, plan, shaders }: Subject, harness: Harness): Promise<string | null> {
  const excess = errorsOn(harness.backend, stages).find(({ code }) => code === 'limit-exceeded');
  if (excess) return summarize(excess);
  const { status, message } = await measure(plan, shaders, harness);
  return status === 'skipped' ? message : null;
}

/** Two kinds of refusal hide wires that are worth seeing. The run stays refused. */
async function lookBehindRefusal(
  { backend, subject: { plan, stages, dialect }, shaders, translator }: ProbeRun,
  harness: Harness,
  options: BackendOptions,
): Promise<Partial<ProbeRun>> {
  if (dialect !== 'spirv' || !shaders) return {};
  const errors = errorsOn(backend, stages);
  const areAll = (codes: readonly DiagnosticCode[]): boolean =>
    errors.length > 0 && errors.every(({ code }) => codes.includes(code));
  // A translator that leaves an input narrow may well have lost its `flat` too.
  if (translator && areAll(['narrower-input'])) {
    return {
      wires: (await runShaders(plan, shaders, harness, {})).wires,
      caveat: 'after widening the narrower inputs',
    };
  }
  if (backend !== 'vulkan' || !harness.report.validation || !areAll(MISMATCHES)) return {};
  const unchecked = await Harness.open(backend, { ...options, validation: false, jobs: 1 });
  try {
    return { wires: (await runShaders(plan, shaders, unchecked)).wires, caveat: 'with validation off' };
  } finally {
    await unchecked.close();
  }
}

function blameOf(runs: readonly ProbeRun[], rows: readonly Row[], home: Backend): Blame | null {
  const translated = runs.find(({ translator }) => translator);
  const original = runs.find(({ backend }) => backend === home);
  if (!translated?.translator || original?.status !== 'measured') return null;
  const { translator, backend, status } = translated;
  // A crash or a hang may as well be the driver's.
  if (status === 'skipped' || status === 'failed') return null;
  const broken = brokenByTranslation(rows, home, backend);
  return status === 'measured' && broken.length === 0 ? null : { translator, home, backend, rows: broken };
}
