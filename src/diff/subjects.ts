// What is compared with what: the subjects of a run, and the reference for each stage.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { required, UserError } from '../base/errors.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import type { Language } from '../compilers/source.js';
import {
  backendsFor,
  type CompilerUnderTest,
  canRead,
  DEFAULT_COMPILER,
  takes,
  versionOf,
} from '../compilers/under-test.js';
import { traitsOf } from '../dialects/dialects.js';
import { type BackendOptions, closeAll, openBackends } from '../harness/backends.js';
import type { Harness } from '../harness/harness.js';
import type { CompilerUse } from '../harness/result.js';
import type { Stage } from '../interface/module.js';
import type { Backend } from '../job/runner.js';
import { compilerNamed } from '../scene/configuration.js';
import type { Comparison } from './examine.js';
import { deviceKeyOf, type Side } from './side.js';

export interface SubjectOptions extends BackendOptions {
  readonly compilers?: readonly string[];
  readonly against?: string;
  readonly againstDevice?: string;
}

export interface Subject extends Side {
  readonly use: CompilerUse;
}

/** The controls are SPIR-V. */
const CONTROL_BACKEND: Backend = 'vulkan';

const homeOf = (language: Language): Backend => traitsOf(LANGUAGE_TRAITS[language]).home;

/** Why a compiler does not take a stage on a backend, if it does not. */
function refusalOf(
  compiler: CompilerUnderTest,
  backend: Backend,
  language: Language,
  stage?: Stage,
): string | undefined {
  const { from } = compiler.translationFor(backend);
  if (!canRead(from, language)) return `for ${backend}, ${compiler.name} reads ${from}, and the source is ${language}`;
  return stage && !takes(compiler, stage) ? `${compiler.name} takes no ${stage} stage` : undefined;
}

export class Subjects {
  readonly #references = new Map<Backend, Promise<Harness>>();

  private constructor(
    readonly all: readonly Subject[],
    readonly against: { readonly compiler?: CompilerUnderTest; readonly use: CompilerUse } | undefined,
    private readonly harnesses: readonly Harness[],
    private readonly options: SubjectOptions,
  ) {}

  /** Throws `UserError` for a compiler or a device that is missing. */
  static async open(options: SubjectOptions): Promise<Subjects> {
    const { compilers = [], backends: asked = [], againstDevice } = options;
    const choose = async (name: string): Promise<NonNullable<Subjects['against']>> => {
      const compiler = compilerNamed(name);
      return { compiler, use: { name, version: await versionOf(compiler) } };
    };
    const chosen = await Promise.all((compilers.length > 0 ? [...new Set(compilers)] : [DEFAULT_COMPILER]).map(choose));
    const against = options.against === undefined ? undefined : await choose(options.against);
    if (againstDevice === undefined && chosen.some(({ use }) => use.name === against?.use.name)) {
      throw new UserError(`${against?.use.name} would be compared with itself`);
    }
    /** Empty for all that have a device. */
    const backendsOf = (compiler = against?.compiler): readonly Backend[] =>
      asked.length > 0
        ? asked
        : compiler
          ? backendsFor(compiler)
          : againstDevice === undefined
            ? []
            : [CONTROL_BACKEND];
    const lists = chosen.map(({ compiler }) => backendsOf(compiler));
    const harnesses = await openBackends(options, lists.some(({ length }) => length === 0) ? [] : lists.flat());
    const all = chosen.flatMap((each, index) =>
      harnesses
        .filter(({ backend }) => lists[index]?.length === 0 || lists[index]?.includes(backend))
        .map((harness) => ({ ...each, harness })),
    );
    const subjects = new Subjects(all, against, harnesses, options);
    await subjects.#checkReferences().catch(async (error: unknown) => {
      await subjects.close();
      throw error;
    });
    return subjects;
  }

  /** One compiler on one device would agree with itself, whatever either does. */
  async #checkReferences(): Promise<void> {
    await this.#harnessFor(CONTROL_BACKEND);
    if (this.options.againstDevice === undefined) return;
    for (const { use, harness } of this.all) {
      const name = this.against?.use.name ?? (harness.backend === CONTROL_BACKEND && DEFAULT_COMPILER);
      if (use.name !== name || deviceKeyOf(await this.#harnessFor(harness.backend)) !== deviceKeyOf(harness)) continue;
      throw new UserError(
        `${harness.report.device.name} would be compared with itself; choose another device with --device`,
      );
    }
  }

  /** How many pipelines to have in hand at once. Each has several stages, and each of those several jobs. */
  get width(): number {
    return Math.max(2, Math.ceil(Math.max(...this.harnesses.map(({ width }) => width)) / 2));
  }

  /** The subject for the MSL in a dump, which takes the place of the default translation. */
  get dumped(): Subject | undefined {
    const isDefault = !this.against && this.options.againstDevice === undefined;
    return this.all.find(
      ({ compiler, harness }) => isDefault && !compiler && BACKEND_TRAITS[harness.backend].dialect === 'msl',
    );
  }

  /** Why a stage does not go through a subject, if it does not. */
  refusalOf({ compiler, harness: { backend } }: Subject, language: Language, stage?: Stage): string | undefined {
    if (compiler) return refusalOf(compiler, backend, language, stage);
    const isReference =
      backend === homeOf(language) && !this.against?.compiler && this.options.againstDevice === undefined;
    return isReference ? `it runs on ${backend} as it is, so there is nothing to compare` : undefined;
  }

  /** A string says why there is no reference. */
  async comparisonFor(subject: Subject, language: Language, stage: Stage): Promise<Comparison | string> {
    const { compiler } = this.against ?? {};
    const own = subject.harness.backend;
    let backend = this.against ? own : homeOf(language);
    if (compiler) {
      const backends = backendsFor(compiler).sort((a, b) => Number(b === own) - Number(a === own));
      backend =
        backends.find((each) => !refusalOf(compiler, each, language, stage)) ?? required(backends[0], 'a backend');
      const refusal = refusalOf(compiler, backend, language, stage);
      if (refusal) return refusal;
    }
    const [harness, controlling] = await Promise.all([this.#harnessFor(backend), this.#harnessFor(CONTROL_BACKEND)]);
    return { subject, reference: { harness, compiler }, controlling };
  }

  /** Every harness that has been opened. */
  async #opened(): Promise<Harness[]> {
    const settled = await Promise.allSettled(this.#references.values());
    return [
      ...new Set([...this.harnesses, ...settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : []))]),
    ];
  }

  /** The reference's. `--device` is about the subjects, and so about the reference only where they share a backend. */
  #harnessFor(backend: Backend): Promise<Harness> {
    const { againstDevice } = this.options;
    const hasSubject = this.harnesses.find((each) => each.backend === backend);
    const isNamed = againstDevice !== undefined && (hasSubject !== undefined || !this.against?.compiler);
    const opening =
      this.#references.get(backend) ??
      (hasSubject && !isNamed
        ? Promise.resolve(hasSubject)
        : openBackends({ ...this.options, backends: [], device: isNamed ? againstDevice : undefined }, [backend]).then(
            ([only]) => required(only, 'a backend'),
          ));
    this.#references.set(backend, opening);
    return opening;
  }

  async close(): Promise<void> {
    await closeAll(await this.#opened());
  }
}
