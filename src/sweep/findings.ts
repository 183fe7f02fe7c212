// From failures to findings: each is shrunk, unless a finding already accounts for it.
import type { Stage } from '../interface/module.js';
import type { Examiner } from './examine.js';
import type { Attempt, FailedAttempt, Family } from './family.js';
import { isExcluded } from './sequence.js';
import { FINDING_KINDS } from './symptom.js';

export interface Finding<S> {
  /** The smallest so far. */
  failure: FailedAttempt<S>;
  /** False while it is being shrunk, and for good if the sweep was interrupted then. */
  shrunk: boolean;
  /** The shapes that it accounts for, by index. */
  readonly shapes: Set<number>;
  /** Where one stage alone through the compiler is known to be enough. */
  readonly stages: Set<Stage>;
  /** Whether the same values draw rightly as flat GLSL with no compiler under test. If not, it may not be at fault. */
  controlPassed?: boolean;
}

/** The features that tell causes apart. A wrong value has no message to go by, so there their places count too. */
export function cluesOf<S>(family: Family<S>, { kind, attempt }: FailedAttempt<S>): string[] {
  const traits = family.placedFeaturesOf(attempt.shape);
  if (kind === 'wrong-value') return traits;
  const features = traits.map((trait) => trait.replace(/.*: /, ''));
  return kind === 'refusal'
    ? features.map((each) => each.replace(/^(array|matrix|struct|block)$/, 'composite'))
    : features;
}

/**
 * Two failures are taken to have one cause if they fail in the same way and the smaller has no feature that the other
 * lacks. A second cause in a large shape is so passed over, and is found where it occurs without the first.
 */
function accountsFor<S>(family: Family<S>, { failure: known }: Finding<S>, failure: FailedAttempt<S>): boolean {
  if (known.signature !== failure.signature) return false;
  const clues = new Set(cluesOf(family, failure));
  return cluesOf(family, known).every((clue) => clues.has(clue));
}

/**
 * One source that is mistranslated has one fault, whether that shows as a wrong value or in some words of the API's.
 * What the compiler itself says is another matter: it may refuse one stage and mistranslate the other, or crash on
 * each for a different cause.
 */
function isTwin<S>({ failure: known }: Finding<S>, { kind, signature, attempt }: FailedAttempt<S>): boolean {
  if (kind === 'crash' && known.signature !== signature) return false;
  const kinds = [known.kind, kind];
  const alike = known.kind === kind || (kinds.includes('wrong-value') && kinds.includes('invalid-output'));
  return alike && JSON.stringify(known.attempt.shape) === JSON.stringify(attempt.shape);
}

const rankOf = <S>({ failure }: Finding<S>): number => FINDING_KINDS.indexOf(failure.kind);

/**
 * Yields what `fails` returned for each smaller shape that fails; the last is the smallest. No shape is tried twice,
 * which also ends the search.
 */
export async function* shrink<S, T>(
  family: Family<S>,
  { shape: start, profile }: Attempt<S>,
  fails: (shape: S) => Promise<T | undefined>,
): AsyncGenerator<T> {
  const tried = new Set([JSON.stringify(start)]);
  for (let shape: S | undefined = start; shape; ) {
    const candidates: Iterable<S> = family.smallerShapes(shape, profile);
    shape = undefined;
    for (const candidate of candidates) {
      const key = JSON.stringify(candidate);
      if (tried.has(key) || isExcluded(family, candidate, profile)) continue;
      tried.add(key);
      const failure = await fails(candidate);
      if (failure === undefined) continue;
      yield failure;
      shape = candidate;
      break;
    }
  }
}

export class Findings<S> {
  readonly #all: Finding<S>[] = [];
  readonly #examiner: Examiner<S>;
  readonly #signal: AbortSignal | undefined;
  /** Failures that were merged for being twins, so that others like them are not shrunk again. */
  readonly #aliases: { readonly alias: Finding<S>; readonly of: Finding<S> }[] = [];

  constructor(examiner: Examiner<S>, signal: AbortSignal | undefined) {
    this.#examiner = examiner;
    this.#signal = signal;
  }

  /** Wrong values first, and then in the order found. */
  get ranked(): Finding<S>[] {
    return this.#all.toSorted((a, b) => rankOf(a) - rankOf(b));
  }

  #owner(failure: FailedAttempt<S>, others: readonly Finding<S>[] = this.#all): Finding<S> | undefined {
    return (
      others.find((finding) => accountsFor(this.#examiner.family, finding, failure)) ??
      this.#aliases.find(({ alias }) => accountsFor(this.#examiner.family, alias, failure))?.of
    );
  }

  #open(index: number, failure: FailedAttempt<S>): Finding<S> {
    const finding = { failure, shrunk: false, shapes: new Set([index]), stages: new Set<Stage>() };
    this.#all.push(finding);
    return finding;
  }

  /** With no time to shrink: it joins any finding that fails in the same way. */
  addAsItIs(index: number, failure: FailedAttempt<S>): void {
    const owner = this.#owner(failure) ?? this.#all.find((each) => each.failure.signature === failure.signature);
    (owner ?? this.#open(index, failure)).shapes.add(index);
  }

  /** Gives the finding if it is a new one. One call at a time. */
  async add(index: number, failure: FailedAttempt<S>): Promise<Finding<S> | undefined> {
    const known = this.#owner(failure);
    known?.shapes.add(index);
    if (known) return undefined;

    const finding = this.#open(index, failure);
    await this.#shrink(finding);
    if (this.#signal?.aborted) return undefined;
    const others = this.#all.filter((other) => other !== finding);
    const twin = others.find((other) => isTwin(other, finding.failure));
    const owner = this.#owner(finding.failure, others) ?? twin;
    // A wrong value is worth its own finding, even where the API has already objected to the same source.
    if (!owner || rankOf(finding) < rankOf(owner)) return finding;
    this.#all.splice(this.#all.indexOf(finding), 1);
    if (owner === twin) this.#aliases.push({ alias: finding, of: owner });
    owner.shapes.add(index);
    return undefined;
  }

  async #shrink(finding: Finding<S>): Promise<void> {
    const { family } = this.#examiner;
    const { signature } = finding.failure;
    const fails = async (attempt: Attempt<S>): Promise<FailedAttempt<S> | undefined> => {
      if (this.#signal?.aborted || (attempt.only && !family.stages?.canMix(attempt, attempt.only))) return undefined;
      const result = await this.#examiner.examine(attempt);
      const alike =
        result.status === 'failed' && result.signature === signature && !family.stages?.isNamedApart(result);
      return alike && !this.#signal?.aborted ? result : undefined;
    };
    const start = finding.failure.attempt;
    for await (const smaller of shrink(family, start, (shape) => fails({ ...start, shape }))) {
      finding.failure = smaller;
    }
    const solos = await Promise.all((family.stages?.soloAttempts(finding.failure.attempt) ?? []).map(fails));
    for (const solo of solos) if (solo?.attempt.only) finding.stages.add(solo.attempt.only);
    const { shape, profile } = finding.failure.attempt;
    const control = family.stages?.hasControl(shape)
      ? await this.#examiner.examine({ shape, profile, control: 'flat' })
      : undefined;
    if (this.#signal?.aborted) return;
    if (control?.status === 'passed' || control?.status === 'failed')
      finding.controlPassed = control.status === 'passed';
    finding.shrunk = true;
  }
}
