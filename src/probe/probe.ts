// The probe: replaces a pipeline's bodies, runs it on each backend, and decodes which output reached each input.

import { BACKEND_TRAITS } from '../backends/backends.js';
import { required, Unsupported, UserError } from '../base/errors.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import type { Language } from '../compilers/source.js';
import { backendsFor, type CompilerUnderTest, canRead } from '../compilers/under-test.js';
import { DIALECT_TRAITS, traitsOf } from '../dialects/dialects.js';
import { type BackendOptions, closeAll, openBackends } from '../harness/backends.js';
import { Harness } from '../harness/harness.js';
import { type Diagnostic, type DiagnosticCode, isError, summarize } from '../interface/diagnostic.js';
import { DIALECTS, type PipelineStage } from '../interface/module.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import { type Failure, worstOf } from '../prepare/failure.js';
import type { LoadedStage } from '../prepare/load.js';
import { createStageLoader } from '../prepare/stages.js';
import { checkPipeline } from '../targets/check.js';
import { HOMES } from '../targets/targets.js';
import type { BackendOutcome, ProbeJson } from './json.js';
import { type Measurement, measure, stoppedBy } from './measure.js';
import { dialectOf, type Subject, type SubjectOptions, subjectOf } from './subject.js';
import { brokenByTranslation, cellOf, isFaulty, type Row, rowsOf } from './wiring.js';

export interface ProbeOptions extends Pick<SubjectOptions, 'constants' | 'provokingVertex'> {
  /** Its output is probed beside the shaders as they are. */
  readonly compiler?: CompilerUnderTest;
  /** What made the second of two dialects from the first, where that is known. */
  readonly translator?: string;
}

export interface ProbeRun extends Measurement, BackendOutcome {
  readonly subject: Subject;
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
  readonly verdict: ProbeJson['verdict'];
}

interface Tested {
  readonly compiler: CompilerUnderTest;
  readonly sources: readonly LoadedStage[];
  /** Where its output runs. */
  readonly backends: readonly Backend[];
}

/** A pipeline that breaks only these rules is well formed: it just reads values that Vulkan leaves undefined. */
const MISMATCHES: readonly DiagnosticCode[] = ['missing-output', 'wider-input', 'type-mismatch', 'shape-mismatch'];

/** The backends on which the compiler's output from these stages runs. Throws if there is none. */
function outputBackends(compiler: CompilerUnderTest, stages: readonly LoadedStage[]): Backend[] {
  const inputOn = (backend: Backend): Language => compiler.translationFor(backend).from;
  const all = backendsFor(compiler);
  const backends = all.filter((backend) => stages.every(({ language }) => canRead(inputOn(backend), language)));
  if (backends.length > 0) return backends;
  const reads = [...new Set(all.map(inputOn))].map((from) => LANGUAGE_TRAITS[from].title).join(' or ');
  throw new UserError(`for ${compiler.name} the stages must be ${reads}`);
}

export class Probe {
  private readonly home: Backend;

  /** `pipelines` are one pipeline, in one dialect or in each of several. Throws where it cannot be probed. */
  static async of(
    pipelines: readonly (readonly LoadedStage[])[],
    { compiler, translator, constants, provokingVertex }: ProbeOptions = {},
  ): Promise<Probe> {
    const rank = (stages: readonly LoadedStage[]): number => DIALECTS.indexOf(dialectOf(stages));
    const chosen = pipelines.toSorted((a, b) => rank(a) - rank(b)).slice(0, compiler ? 1 : undefined);
    const sources = chosen.flat();
    const tested = compiler && { compiler, sources, backends: outputBackends(compiler, sources) };
    if (compiler && Object.keys(constants ?? {}).length > 0)
      throw new UserError(`${compiler.name} cannot be given constants`);
    const subjects = chosen.map((stages) =>
      subjectOf(stages, { prefix: 'probe', widened: !compiler, constants, provokingVertex }),
    );
    return new Probe(await Promise.all(subjects), tested, translator);
  }

  private constructor(
    /** Two for a MoltenVK dump: its SPIR-V, then its MSL. */
    private readonly subjects: readonly Subject[],
    private readonly tested?: Tested,
    private readonly translator?: string,
  ) {
    this.home = traitsOf(required(subjects[0], 'a pipeline')).home;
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
    const { home, tested } = this;
    // The home backend comes first, so that its names head the rows.
    const rank = ({ backend }: Harness): number => (backend === home ? -1 : BACKENDS.indexOf(backend));
    const ordered = harnesses.toSorted((a, b) => rank(a) - rank(b));
    const runs = await Promise.all(
      ordered.flatMap((harness) => {
        const runsOutput = tested?.backends.includes(harness.backend);
        return [
          ...(runsOutput && harness.backend !== home ? [] : [this.runAsGiven(harness, options)]),
          ...(tested && runsOutput ? [this.runCompiled(tested, harness, options)] : []),
        ];
      }),
    );
    const rows = rowsOf(runs.flatMap((run) => run.wires.map((wire) => cellOf(run, wire))));
    const subjects = [...new Set(runs.map(({ subject }) => subject))];
    const faulty = rows.some(isFaulty) || runs.some(({ status }) => status === 'refused' || status === 'failed');
    const translated = runs.filter(({ translator }) => translator);
    const needed = tested || translated.length > 0 ? translated : runs;
    const isWhole = needed.some(({ status }) => status === 'measured') && !subjects.some(({ plan }) => plan.hasGap);
    const unprobed = this.subjects
      .filter((subject) => !tested && !subjects.includes(subject))
      .map(
        (subject) =>
          `the ${subject.dialect.toUpperCase()} is not probed: that takes --backend ${traitsOf(subject).home}`,
      );
    return {
      runs,
      rows,
      blame: translated.map((run) => blameOf(run, runs, rows, home)).find(Boolean) ?? null,
      diagnostics: subjects.flatMap(({ stages, dialect }) => checkPipeline(stages, HOMES[dialect].name)),
      notes: [...new Set([...subjects.flatMap(({ plan }) => plan.notes), ...unprobed])],
      verdict: faulty ? 'faulty' : isWhole ? 'sound' : 'unmeasured',
    };
  }

  /** Equal for probes that `open` gives the same backends. */
  get needs(): string {
    return JSON.stringify([this.subjects.map(({ dialect }) => dialect), this.tested?.backends]);
  }

  /** The caller closes them. */
  async open(options: BackendOptions): Promise<Harness[]> {
    const { home, tested } = this;
    const portable = this.subjects.some((subject) => traitsOf(subject).portable);
    const backends = options.backends ?? tested?.backends ?? (portable ? undefined : [home]);
    if (tested && !backends?.some((backend) => tested.backends.includes(backend))) {
      const where = tested.backends.join(' or ');
      throw new UserError(
        `what ${tested.compiler.name} makes of these shaders runs on ${where}: add --backend ${where}`,
      );
    }
    const asked = openBackends({ ...options, jobs: 1 }, backends);
    if (!tested || backends?.includes(home)) return asked;
    const reference = Harness.open(home, { ...options, device: undefined, jobs: 1 }).then(
      (harness) => [harness],
      (error: unknown) => {
        if (!(error instanceof Unsupported)) throw error;
        options.warn?.(`${home} is not available to compare with: ${error.message}`);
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

  private async runAsGiven(harness: Harness, options: BackendOptions): Promise<ProbeRun> {
    const first = required(this.subjects[0], 'a pipeline');
    const subject = this.subjects.find((each) => traitsOf(each).home === harness.backend) ?? first;
    const unnamed = `the translator that wrote the ${subject.dialect.toUpperCase()}`;
    const translator = subject === first ? null : (this.translator ?? unnamed);
    const run = runOf(await measure(subject.plan, subject.shaders, harness), subject, translator, harness);
    return { ...run, ...(await measureRefused(run, harness, options)) };
  }

  /** Probe bodies exist in the dialects alone. A compiler that reads another language is given the user's sources. */
  private async runCompiled(
    { compiler, sources }: Tested,
    harness: Harness,
    options: BackendOptions,
  ): Promise<ProbeRun> {
    const given = required(this.subjects[0], 'a pipeline');
    const takesProbe = canRead(compiler.translationFor(harness.backend).from, given.dialect);
    const subject = takesProbe ? given : await compiledSubject(sources, compiler, harness, given);
    const through = { compiler: takesProbe ? compiler : undefined };
    const run =
      'plan' in subject
        ? runOf(await measure(subject.plan, subject.shaders, harness, through), subject, compiler.name, harness)
        : runOf(stoppedBy(subject), given, compiler.name, harness);
    const lack = run.status === 'refused' && (await lackOf(given, harness));
    return { ...run, ...(lack ? { status: 'skipped', message: lack } : await measureRefused(run, harness, options)) };
  }
}

function runOf(measurement: Measurement, subject: Subject, translator: string | null, harness: Harness): ProbeRun {
  return { ...measurement, backend: harness.backend, device: harness.report.device, subject, translator, caveat: null };
}

/** The interfaces that the compiler makes of the user's sources. */
async function compiledSubject(
  sources: readonly LoadedStage[],
  compiler: CompilerUnderTest,
  { backend, compilers }: Harness,
  { provokingVertex }: Subject,
): Promise<Subject | Failure> {
  const shaders = sources.map(({ shader, entryPoint: { name, stage } }) => ({
    ...shader,
    entryPoint: name,
    stage,
    compiler,
  }));
  const { stages, failures } = await createStageLoader(backend, compilers).loadStages({ kind: 'draw', shaders }, null);
  return worstOf(failures) ?? subjectOf(stages, { prefix: `probe-${compiler.name}`, widened: false, provokingVertex });
}

function errorsOn(backend: Backend, stages: readonly PipelineStage[]): Diagnostic[] {
  return checkPipeline(stages, BACKEND_TRAITS[backend].target).filter(isError);
}

/** No translator is at fault for what is past the backend's limits, or what it cannot run even when legalized. */
async function lackOf({ stages, plan, shaders }: Subject, harness: Harness): Promise<string | null> {
  const excess = errorsOn(harness.backend, stages).find(({ code }) => code === 'limit-exceeded');
  if (excess) return summarize(excess);
  const { status, message } = await measure(plan, shaders, harness);
  return status === 'skipped' ? message : null;
}

/** Two kinds of refused pipeline can be measured all the same. The run stays refused. */
async function measureRefused(
  { status, backend, subject: { plan, stages, dialect }, shaders, translator }: ProbeRun,
  harness: Harness,
  options: BackendOptions,
): Promise<Partial<ProbeRun>> {
  if (status !== 'refused' || !HOMES[dialect].allowsNarrowerInput || !shaders) return {};
  const errors = errorsOn(backend, stages);
  const areAll = (codes: readonly DiagnosticCode[]): boolean =>
    errors.length > 0 && errors.every(({ code }) => codes.includes(code));
  // A translator that leaves an input narrow may well have lost its `flat` too.
  if (translator && areAll(['narrower-input'])) {
    return {
      wires: (await measure(plan, shaders, harness, { legalize: true })).wires,
      caveat: 'after widening the narrower inputs',
    };
  }
  if (backend !== DIALECT_TRAITS[dialect].home || !harness.report.validation || !areAll(MISMATCHES)) return {};
  const unchecked = await Harness.open(backend, { ...options, validation: false, jobs: 1 });
  try {
    return { wires: (await measure(plan, shaders, unchecked)).wires, caveat: 'with validation off' };
  } finally {
    await unchecked.close();
  }
}

function blameOf(translated: ProbeRun, runs: readonly ProbeRun[], rows: readonly Row[], home: Backend): Blame | null {
  const { translator, backend, status } = translated;
  const original = runs.find((run) => run.backend === home && !run.translator);
  // A crash or a hang may as well be the driver's.
  if (!translator || original?.status !== 'measured' || status === 'skipped' || status === 'failed') return null;
  const broken = brokenByTranslation(rows, original, translated);
  return status === 'measured' && broken.length === 0 ? null : { translator, home, backend, rows: broken };
}
