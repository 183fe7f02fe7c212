// From what happened to a verdict. If the outcome is unknown, the verdict is not a pass.

import { MissingTool, OtherBackend, required, Unsupported, UserError } from '../base/errors.js';
import { systemFailureOf } from '../base/files.js';
import { type CompareContext, compare } from '../compare/compare.js';
import type { Mismatch } from '../compare/expectation.js';
import { ExpectedImages } from '../compare/expected-images.js';
import { preloadPng } from '../compare/png.js';
import type { DeviceReport } from '../job/runner.js';
import type { Failure } from '../prepare/failure.js';
import type { Prepared } from '../prepare/prepared.js';
import { placeOf, SceneError, type TestCase } from '../scene/scene.js';
import { type Execution, executionOf } from './execution.js';
import { matchesRefusal } from './rejection.js';
import type { Verdict } from './result.js';
import type { RunOutcome } from './runner-process.js';

export interface JudgeContext extends Pick<CompareContext, 'picturePrefix'> {
  /** Names the scene in messages. */
  readonly file: string;
  readonly expectedImages?: ExpectedImages;
  /** Default: validation is whole. */
  readonly report?: Pick<DeviceReport, 'validation' | 'oldLayers'>;
}

export interface Judgement extends Pick<Execution, 'reads'> {
  readonly verdict: Verdict;
  /** Of preparing and of running, expected or not. */
  readonly failures: readonly Failure[];
  /** The commands that the verdict is about, where it is about some. */
  readonly blamed: ReadonlySet<number>;
  /** Whether a runner was given the job. */
  readonly ran: boolean;
}

type Unmet = Pick<Mismatch, 'label' | 'line'>;
type Complaint = Pick<Failure, 'command' | 'message'>;

/** A pattern that names a rule of Vulkan, or its number. Only the validation layers do that. */
const NAMES_A_RULE = /VUID|\b\d{5}\b/i;
const COMPLAINTS_SHOWN = 8;
const MOST_NAMED = 32;
const LONGEST_COMPLAINT = 16_384;

/** The verdict on a scene that threw. */
export function verdictOn(error: unknown): Verdict {
  if (error instanceof OtherBackend) return { status: 'skip', message: error.message, otherBackend: true };
  if (error instanceof Unsupported) return { status: 'skip', message: error.message };
  if (error instanceof MissingTool) return { status: 'error', message: error.message, missingTool: true };
  if (error instanceof SceneError) return { status: 'error', message: error.message, line: error.line };
  if (error instanceof UserError) return { status: 'error', message: error.message };
  const bug = `this is a bug in interstage: ${error instanceof Error ? error.stack : error}`;
  return { status: 'error', message: systemFailureOf(error) ?? bug };
}

/** Of the expectations that are past those shown. */
function describeRest(file: string, rest: readonly Unmet[]): string[] {
  if (rest.length === 0) return [];
  const places = [...new Set(rest.map(({ label, line }) => (line === undefined ? label : `${label} on line ${line}`)))];
  const listed = [...places.slice(0, MOST_NAMED), ...(places.length > MOST_NAMED ? ['and others'] : [])].join(', ');
  return [
    `${file}: ${rest.length} more ${rest.length === 1 ? 'expectation is' : 'expectations are'} not met: ${listed}`,
  ];
}

class Judge {
  readonly blamed = new Set<number>();
  readonly #testCase: TestCase;
  readonly #context: JudgeContext;
  readonly #patterns: ReadonlyMap<number | null, RegExp>;

  constructor(testCase: TestCase, context: JudgeContext) {
    this.#testCase = testCase;
    this.#context = context;
    this.#patterns = new Map(testCase.rejections?.map(({ command, pattern }) => [command, pattern]));
  }

  #lineOf(command: number | null): number | undefined {
    return command === null ? undefined : this.#testCase.lines?.[command];
  }

  #verdict(status: Verdict['status'], complaints: readonly Complaint[]): Verdict | undefined {
    const [first] = complaints;
    if (!first) return undefined;
    for (const { command } of complaints) if (command !== null) this.blamed.add(command);
    const texts = complaints.map(
      ({ command, message }) => `${placeOf(this.#context.file, this.#lineOf(command))}: ${message.trim()}`,
    );
    const distinct = [...new Set(texts)];
    const shown = distinct.slice(0, COMPLAINTS_SHOWN).map((text) => text.slice(0, LONGEST_COMPLAINT));
    if (distinct.length > shown.length) shown.push(`and ${distinct.length - shown.length} more`);
    return { status, message: shown.join('\n'), line: this.#lineOf(first.command) };
  }

  #matches(pattern: RegExp, { command, message }: Complaint): boolean {
    const step = this.#testCase.script.commands[command ?? -1];
    const matches = matchesRefusal(pattern, message, step && 'shaders' in step ? step.shaders : []);
    if (matches !== undefined) return matches;
    throw new SceneError(this.#context.file, this.#lineOf(command), `${pattern} takes too long to match`);
  }

  /** Those of the refusals that the scene did not ask for, in these words and of this command. */
  #unexpected(refusals: readonly Complaint[]): Complaint[] {
    const met = new Set<number | null>();
    for (const refusal of refusals) {
      const pattern = this.#patterns.get(refusal.command);
      if (pattern && this.#matches(pattern, refusal)) met.add(refusal.command);
    }
    return refusals
      .filter(({ command }) => !met.has(command))
      .map(({ command, message }) => {
        const pattern = this.#patterns.get(command);
        const preface = pattern ? `it was refused, but not in words that match /${pattern.source}/:\n` : '';
        return { command, message: preface + message };
      });
  }

  /** The steps that must be rejected, and that nothing has refused so far. */
  #unrefused(failures: readonly Failure[]): (number | null)[] {
    return [...this.#patterns.keys()].filter((command) => !failures.some((failure) => failure.command === command));
  }

  #namesRule(command: number | null): boolean {
    return NAMES_A_RULE.test(this.#patterns.get(command)?.source ?? '');
  }

  /** The skip of a scene whose `rejected` was not met, where validation that is off or old may be the cause. */
  #unvalidated(commands: readonly (number | null)[]): Verdict | undefined {
    const [command] = commands;
    if (command === undefined) return undefined;
    const { validation, oldLayers } = this.#context.report ?? {};
    const cause = validation ? `the validation layers ${oldLayers} are too old` : 'validation is off';
    const message = `${cause}, so nothing here rejects the step with /${this.#patterns.get(command)?.source}/`;
    return { status: 'skip', message, line: this.#lineOf(command) };
  }

  /** The verdict, where preparing has already settled it. */
  beforeRunning(failures: readonly Failure[]): Verdict | undefined {
    const { expectations, passesByRunning } = this.#testCase;
    if (expectations.length + this.#patterns.size === 0 && !passesByRunning) {
      return this.#verdict('error', [{ command: null, message: 'nothing is expected, so nothing can pass' }]);
    }
    const ofKind = (...kinds: Failure['kind'][]): Failure[] => failures.filter(({ kind }) => kinds.includes(kind));
    const [unsupported] = ofKind('unsupported');
    // An invalid step is not given to a driver that could never refuse it in those words.
    const unguarded = this.#context.report?.validation === false ? this.#unrefused(failures) : [];
    return (
      this.#verdict('error', ofKind('mistake')) ??
      this.#verdict('fail', [...this.#unexpected(ofKind('rejected')), ...ofKind('refused', 'crash', 'timeout')]) ??
      (unsupported && { status: 'skip', message: unsupported.message, line: this.#lineOf(unsupported.command) }) ??
      this.#unvalidated(unguarded.filter((command) => this.#namesRule(command)))
    );
  }

  /** `earlier` are the failures of preparing, all of which the scene expected. */
  async afterRunning(earlier: readonly Failure[], { failures, reads }: Execution): Promise<Verdict> {
    const { validation = true, oldLayers } = this.#context.report ?? {};
    const accepted = this.#unrefused([...failures, ...earlier]);
    if (!reads) {
      const { kind, message, output } = required(failures[0], 'why the job stopped');
      const status = kind === 'unsupported' ? 'skip' : kind === 'timeout' ? kind : 'crash';
      // A driver may do anything with an invalid step that nothing kept from it.
      const excused = status === 'skip' || validation ? undefined : this.#unvalidated(accepted);
      return excused ?? { status, message: output ? `${message}. Its last output:\n${output}` : message, output };
    }
    const unexpected = this.#unexpected(failures);
    const ran = accepted.map((command) => ({
      command,
      message: `it should be rejected with /${this.#patterns.get(command)?.source}/, but it ran`,
    }));
    // Old layers lack some rules, and word others differently.
    const excused = [
      ...unexpected.filter(({ command }) => oldLayers && this.#patterns.has(command)),
      ...ran.filter(({ command }) => !validation || (oldLayers && this.#namesRule(command))),
    ];
    const faults = [...unexpected, ...ran].filter((complaint) => !excused.includes(complaint));
    return (
      this.#verdict('fail', faults) ?? this.#unvalidated(excused.map(({ command }) => command)) ?? this.#compare(reads)
    );
  }

  async #compare(reads: ReadonlyMap<number, Uint8Array>): Promise<Verdict> {
    const { file, picturePrefix, expectedImages = new ExpectedImages() } = this.#context;
    const [mismatches, rest]: [Mismatch[], Unmet[]] = [[], []];
    const { written, withheld } = await expectedImages.use(async (comparePicture) => {
      for (const [index, expectation] of this.#testCase.expectations.entries()) {
        const isShown = mismatches.length < COMPLAINTS_SHOWN;
        try {
          const mismatch = await compare(expectation, {
            bytesOf: (read) => required(reads.get(read), "an expectation's read"),
            comparePicture,
            picturePrefix: picturePrefix && isShown ? `${picturePrefix}-${index + 1}` : undefined,
          });
          if (mismatch && isShown) mismatches.push(mismatch);
          else if (mismatch) rest.push({ label: mismatch.label, line: mismatch.line });
        } catch (error) {
          throw error instanceof UserError ? new SceneError(file, expectation.line, error.message) : error;
        }
      }
      return mismatches.length === 0;
    });
    const notes = [
      ...describeRest(file, rest),
      ...(this.#testCase.notes ?? []),
      ...written.map((path) => `wrote ${path}`),
      ...withheld.map((path) => `--update did not write ${path}, because the scene fails`),
    ];
    const message = [...mismatches.map((each) => `${placeOf(file, each.line)}: ${each.message}`), ...notes].join('\n');
    const [first] = mismatches;
    const unmet = rest.length > 0 ? mismatches.length + rest.length : undefined;
    return first ? { status: 'fail', message, line: first.line, mismatches, unmet } : { status: 'pass', message };
  }
}

/** Calls `run` unless the verdict is plain without it. Never rejects. */
export async function judge(
  testCase: TestCase,
  prepared: Prepared,
  run: () => Promise<RunOutcome>,
  context: JudgeContext,
): Promise<Judgement> {
  const { failures } = prepared;
  const judging = new Judge(testCase, context);
  const { blamed } = judging;
  let ran = false;
  try {
    const verdict = judging.beforeRunning(failures);
    if (verdict) return { verdict, failures, blamed, ran };
    const outcome = run();
    ran = true;
    if (testCase.expectations.some(({ kind }) => kind === 'picture')) preloadPng();
    const execution = executionOf(prepared, await outcome);
    return {
      verdict: await judging.afterRunning(failures, execution),
      failures: [...failures, ...execution.failures],
      reads: execution.reads,
      blamed,
      ran,
    };
  } catch (error) {
    return { verdict: verdictOn(error), failures, blamed, ran };
  }
}
