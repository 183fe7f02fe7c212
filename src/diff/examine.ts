// The verdict on one stage, or on a whole pipeline, for one subject.
import { MissingTool, required, Unsupported } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import { Op } from '../dialects/spirv/grammar.generated.js';
import type { Harness } from '../harness/harness.js';
import { isUnused, isValue, leavesOf } from '../interface/leaves.js';
import type { EntryPoint } from '../interface/module.js';
import { CompilerUnderTestError, OutputLoader } from '../prepare/compiled/load.js';
import { type Failure, failureOf } from '../prepare/failure.js';
import { createLoader, type LoadedStage } from '../prepare/load.js';
import type { Prepared } from '../prepare/prepared.js';
import { type Compilations, recording } from '../sweep/finding/compilations.js';
import { compilerSymptom, complaint, gistOf, type Symptom } from '../sweep/symptom.js';
import type { PipelineState } from '../targets/pipeline-state.js';
import { instructionsIn, isAtomic } from '../translate/passes/code.js';
import { describeWrong, type Tally, tallyOf, type WrongValue, wrongValuesIn } from './compare.js';
import { constantSetsOf } from './constants.js';
import { Fixture } from './fixture/fixture.js';
import { LEAST_TRIALS } from './fixture/inputs.js';
import { misfitOf } from './misfit.js';
import { pathOf } from './paths.js';
import { causesIn, Reference } from './reference.js';
import { deviceKeyOf, type Side } from './side.js';
import { Stopped, Trials } from './trials.js';
import { type ConstantValues, type StageView, viewOf } from './view.js';

export interface Comparison {
  readonly subject: Side;
  readonly reference: Side;
  /** Vulkan, on which the controls run. */
  readonly controlling: Harness;
}

export interface Difference extends Symptom {
  readonly verdict: 'different';
  readonly fixture: Fixture;
  /** Absent where the compiler failed before anything ran. */
  readonly reference?: Reference;
  readonly wrong?: WrongValue;
  readonly compilations?: Compilations;
  /** What the runner was given, which shows the default translation's output. */
  readonly traces?: Prepared['traces'];
}

export type Examined =
  | { readonly verdict: 'same'; readonly tally: Tally; readonly references: readonly Reference[] }
  | {
      readonly verdict: 'inconclusive' | 'unsupported';
      readonly reason: string;
      readonly tally?: Tally;
      readonly misfit?: boolean;
      /** The reference ran, and the subject gave no answer or a doubtful one. */
      readonly isSubjects?: true;
    }
  | Difference;

export interface ExamineOptions {
  readonly seed: number;
  readonly compilers: Compilers;
  readonly state?: PipelineState;
  readonly writer?: EntryPoint;
  /** Leave out what differs between devices, even where both sides have one. */
  readonly portable?: boolean;
}

/** An API's words for valid code that is past a limit, or needs a feature. */
const PAST_LIMIT =
  /exceeds? (the )?(max|limit)|larger than the maximum|infringes limits|does not support storage texture access/i;

const unsupported = (reason: string): Examined => ({ verdict: 'unsupported', reason });
const listed = (causes: number): string => causesIn(causes).join(', or ');

/** What stops a stage before any subject is to blame. Throws any error that is our own bug. */
function beyondUs(error: unknown, { compiler }: Side): Examined {
  const { kind, message, by } = error instanceof Stopped ? error.failure : failureOf(error, null);
  if (kind === 'mistake' && by === 'compiler-under-test') throw new MissingTool(message);
  if (!(error instanceof Stopped) || kind === 'unsupported') return unsupported(gistOf(message));
  const who = error.isControl
    ? 'the source, with our checks added,'
    : compiler
      ? `the output of ${compiler.name}`
      : 'the source';
  if (by !== 'backend' || kind === 'rejected') return unsupported(`${who} is refused: ${gistOf(message)}`);
  return { verdict: 'inconclusive', reason: `${who} did not finish: ${gistOf(message)}` };
}

/** No invented input could change what it writes. */
function readsNothing({ entryPoint, module }: StageView): boolean {
  const code = instructionsIn(module);
  const buffers = entryPoint.resourceVariables.map(({ id }) => id);
  const readsResource = code.some(
    ({ op, operands }) => (op === Op.Load || isAtomic(op)) && buffers.includes(pathOf(module, operands[0]).root),
  );
  const inputs = leavesOf(entryPoint, 'inputs').filter((leaf) => !isUnused(leaf));
  const branches = code.some(({ op }) => op === Op.SelectionMerge || op === Op.Select);
  return !readsResource && !inputs.some(isValue) && (inputs.length === 0 || !branches);
}

/** Agreement counts only if the values had something to show. */
function conclude(references: readonly Reference[]): Examined {
  const tally = tallyOf(references);
  const { compared, causes, hasSubstance, varies, isMostlyLost } = tally;
  const isConstant = references.every(({ runner }) => runner.fixture.views.every(readsNothing));
  if (varies || (compared > 0 && !isMostlyLost && (hasSubstance || isConstant)))
    return { verdict: 'same', tally, references };
  const reason =
    causes === 0
      ? compared === 0
        ? 'it wrote nothing'
        : 'it wrote only zeros and ones, whatever its inputs'
      : references.every(({ trials }) => trials.length === 0)
        ? `every trial has ${listed(causes)}`
        : `what it writes depends on ${listed(causes)}`;
  return { verdict: 'inconclusive', reason, tally };
}

/** The references are shared between the subjects that it examines. */
export class Examiner {
  readonly #views = new Map<string, Promise<StageView[]>>();
  readonly #references = new Map<string, Promise<Reference>>();

  /** `stages` are one stage, or a whole pipeline. */
  constructor(
    private readonly stages: readonly LoadedStage[],
    private readonly options: ExamineOptions,
  ) {}

  /** Rejects only where a compiler cannot be used at all. `sets` are each stage's constants, round by round. */
  async examine(comparison: Comparison, rounds = this.#rounds()): Promise<Examined> {
    const references: Reference[] = [];
    let doubt: Examined | undefined;
    for (const [round, constants] of rounds.entries()) {
      const result = await this.#round(comparison, constants, round > 0);
      if (result instanceof Reference) references.push(result);
      // Other constants may make a shader invalid, or more than a compiler can take.
      else if (round === 0 || result.verdict === 'different') return result;
      else if ('isSubjects' in result) doubt ??= result;
    }
    return doubt ?? conclude(references);
  }

  #rounds(): ConstantValues[][] {
    const sets = this.stages.map(constantSetsOf);
    return sets.length === 1 ? sets.flat().map((set) => [set]) : [sets.flatMap((own) => own.slice(0, 1))];
  }

  async #fixture(
    { subject, reference }: Comparison,
    constants: readonly ConstantValues[],
    isBare = false,
  ): Promise<Fixture> {
    const { seed, state, writer, compilers, portable } = this.options;
    const key = JSON.stringify(constants);
    const viewing =
      this.#views.get(key) ??
      Promise.all(this.stages.map((stage, at) => viewOf(stage, constants[at] ?? {}, compilers)));
    this.#views.set(key, viewing);
    const written = [subject, reference].flatMap(({ compiler, harness }) =>
      compiler ? LANGUAGE_TRAITS[compiler.translationFor(harness.backend).to].dialect : [],
    );
    const dialects = [...new Set([...this.stages.map(({ module }) => module.dialect), ...written])];
    return new Fixture(await viewing, {
      seed,
      state,
      writer,
      dialects,
      isBare,
      acrossDevices: portable || deviceKeyOf(subject.harness) !== deviceKeyOf(reference.harness),
    });
  }

  #reference({ reference, controlling }: Comparison, fixture: Fixture, isVaried: boolean): Promise<Reference> {
    const { dialects, acrossDevices } = fixture.options;
    const key = JSON.stringify([
      fixture.views.map(({ shader }) => shader.constants),
      dialects,
      acrossDevices,
      deviceKeyOf(reference.harness),
    ]);
    const count = isVaried ? Math.min(fixture.trials, LEAST_TRIALS) : fixture.trials;
    const making =
      this.#references.get(key) ??
      Reference.of(new Trials(fixture, this.options.compilers), reference, controlling, count);
    this.#references.set(key, making);
    return making;
  }

  async #round(
    comparison: Comparison,
    constants: readonly ConstantValues[],
    isVaried: boolean,
  ): Promise<Reference | Examined> {
    const { harness, compiler: given } = comparison.subject;
    const { compiler, compilations } = given ? recording(given) : {};
    let fixture: Fixture;
    let outputs: readonly LoadedStage[];
    let reference: Reference;
    try {
      fixture = await this.#fixture(comparison, constants);
      const compiled = await this.#compile({ harness, compiler }, fixture);
      if ('verdict' in compiled) return compiled;
      const making = this.#reference(comparison, fixture, isVaried);
      // With the reference's values, the finding's scene still tests something once the compiler is mended.
      if ('kind' in compiled)
        return {
          ...compiled,
          verdict: 'different',
          fixture,
          compilations,
          reference: await making.catch(() => undefined),
        };
      [outputs, reference] = [compiled, await making];
    } catch (error) {
      const crash = error instanceof Unsupported && (await this.#crashOn(comparison, constants));
      return crash || beyondUs(error, comparison.reference);
    }
    if (reference.trials.length === 0) return reference;
    const result = await this.#compare({ harness, compiler }, reference);
    if (result instanceof Reference) return result;
    if (result.verdict === 'inconclusive') return { ...result, isSubjects: true };
    if (result.verdict !== 'different') return result;
    const misfit = misfitOf(fixture, outputs);
    return misfit ? { verdict: 'unsupported', reason: misfit, misfit: true } : { ...result, compilations };
  }

  /** A stage that cannot be run is still compiled. */
  async #crashOn(comparison: Comparison, constants: readonly ConstantValues[]): Promise<Difference | undefined> {
    const { harness, compiler: given } = comparison.subject;
    const fixture = given && (await this.#fixture(comparison, constants, true).catch(() => undefined));
    if (!fixture) return undefined;
    const { compiler, compilations } = recording(given);
    const compiled = await this.#compile({ harness, compiler }, fixture);
    const hasCrashed = 'kind' in compiled && compiled.kind === 'crash';
    return hasCrashed ? { ...compiled, verdict: 'different', fixture, compilations } : undefined;
  }

  /** Before anything runs, since a compiler that crashes is at fault whatever the stage computes. */
  async #compile(
    { compiler, harness }: Side,
    { views }: Fixture,
  ): Promise<readonly LoadedStage[] | Symptom | Examined> {
    if (!compiler) return [];
    const { compilers } = this.options;
    const loader = new OutputLoader(harness.backend, compilers, createLoader(compilers));
    try {
      return (
        await Promise.all(views.map(({ shader }) => loader.load(shader, compiler, shader.stage === 'compute')))
      ).flat();
    } catch (error) {
      if (!(error instanceof CompilerUnderTestError)) {
        const { kind, message } = failureOf(error, null);
        return kind === 'rejected' ? complaint('invalid-output', message) : unsupported(gistOf(message));
      }
      const failure = failureOf(error.cause, null);
      if (failure.kind === 'mistake') throw new MissingTool(failure.message);
      const said = compilerSymptom(failure, compiler.unsupported);
      if ('lack' in said) return unsupported(said.lack);
      return said.kind === 'refusal' ? unsupported(`${compiler.name} refuses it: ${said.gist}`) : said;
    }
  }

  async #compare(subject: Side, reference: Reference): Promise<Reference | Examined> {
    const { runner } = reference;
    const trials = reference.trials.map(({ trial }) => trial);
    const known = { verdict: 'different', fixture: runner.fixture, reference } as const;
    let ran: Awaited<ReturnType<Trials['run']>>;
    try {
      ran = await runner.run(subject, trials);
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      const { prepared, failure } = error;
      // A read out of bounds only gives a wrong value on most devices, but some stop at it.
      const safe =
        failure.by === 'backend' && failure.kind !== 'unsupported' && reference.without('a read out of bounds');
      if (safe && safe.trials.length < trials.length)
        return safe.trials.length > 0 ? this.#compare(subject, safe) : safe;
      const blame = await this.#blame(subject, reference, failure);
      return 'verdict' in blame ? blame : { ...blame, ...known, traces: prepared.traces };
    }
    try {
      const all = await wrongValuesIn(reference, ran.readings);
      const [wrong] = all;
      if (!wrong) return reference;
      const gist = describeWrong(wrong);
      const message = `${gist} (trial ${wrong.trial.trial + 1}; ${all.length} wrong in all trials)`;
      const { prepared } = ran;
      return {
        kind: 'wrong-value',
        signature: 'wrong-value',
        gist,
        message,
        ...known,
        wrong,
        traces: prepared.traces,
      };
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      return {
        verdict: 'inconclusive',
        reason: `values differ, and the check of precision could not run: ${gistOf(error.message)}`,
      };
    }
  }

  /** The reference ran, and the subject did not. */
  async #blame(subject: Side, reference: Reference, { kind, by, message }: Failure): Promise<Symptom | Examined> {
    const { runner, trials } = reference;
    if (kind === 'crash' && by !== 'backend') return complaint('crash', message);
    const loops = runner.fixture.views.some(({ module }) =>
      instructionsIn(module).some(({ op }) => op === Op.LoopMerge),
    );
    // An undefined value may decide when a loop ends. So may a helper invocation, whose inputs no control sees.
    const hasOwnHelpers = runner.fixture.options.acrossDevices && runner.fixture.stages.includes('fragment');
    if (kind === 'timeout' && loops && !hasOwnHelpers && tallyOf([reference]).causes === 0) {
      return complaint('wrong-value', `it does not end, and the reference does: ${message}`);
    }
    if (kind === 'crash' || kind === 'timeout')
      return { verdict: 'inconclusive', reason: `the driver did not finish: ${gistOf(message)}` };
    const isInvalid = kind === 'rejected' && (by === 'backend' || subject.compiler) && !PAST_LIMIT.test(message);
    if (!isInvalid) return unsupported(gistOf(message));
    if (subject.compiler) {
      // No compiler is to blame where the API has no way to say what the source does.
      const usual = await runner
        .run({ harness: subject.harness }, [required(trials[0], 'a trial').trial])
        .catch((error: unknown) => error);
      if (usual instanceof Stopped && usual.failure.kind === 'unsupported') return unsupported(gistOf(usual.message));
    }
    return complaint('invalid-output', message);
  }
}
