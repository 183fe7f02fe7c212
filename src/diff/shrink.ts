// Makes a stage that differs smaller, while it differs in the same way.
import { required, Unsupported, UserError } from '../base/errors.js';
import { declaredBy } from '../captures/stages.js';
import { reduceSpirv } from '../compilers/reduce.js';
import { canRead } from '../compilers/under-test.js';
import { contentOf } from '../compilers/words.js';
import { isSpirv } from '../dialects/dialects.js';
import { createLoader } from '../prepare/load.js';
import { type Comparison, type Difference, type ExamineOptions, Examiner } from './examine.js';
import { operationsIn, withoutOperations } from './operations.js';
import type { StageView } from './view.js';

const CLEANING = [
  ...[
    '--skip-validation',
    '--eliminate-dead-branches',
    '--eliminate-local-single-block',
    '--eliminate-local-single-store',
  ],
  ...['--eliminate-dead-code-aggressive', '--eliminate-dead-functions', '--merge-blocks'],
];

export function operationsOf({ fixture }: Difference): string[] {
  return [...new Set(fixture.views.flatMap(({ module }) => operationsIn(module)))].sort();
}

export class Shrinker {
  /** The smallest so far. */
  best: Difference;
  #words: Uint32Array;
  /** Of the step that is under way. */
  #signal = AbortSignal.abort();

  /** Undefined where the stage is no SPIR-V, or a compiler reads its source. */
  static of(difference: Difference, comparison: Comparison, options: ExamineOptions): Shrinker | undefined {
    const [view, other] = difference.fixture.views;
    const takesSpirv = [comparison.subject, comparison.reference].every(({ compiler, harness }) => {
      const { from = 'spirv', isFinished = false } = compiler?.translationFor(harness.backend) ?? {};
      return !isFinished && canRead(from, 'spirv');
    });
    const module = view?.loaded.module;
    return module && isSpirv(module) && !other && takesSpirv
      ? new Shrinker(difference, module.code, comparison, options)
      : undefined;
  }

  private constructor(
    private readonly original: Difference,
    words: Uint32Array,
    private readonly comparison: Comparison,
    private readonly options: ExamineOptions,
  ) {
    this.best = original;
    this.#words = words;
  }

  /** Takes out every kind of operation that the difference does not need. `likely` are sets that may be all it needs. */
  async narrow(likely: readonly (readonly string[])[], signal: AbortSignal): Promise<void> {
    this.#signal = signal;
    for (const kept of likely) {
      const others = operationsOf(this.best).filter((kind) => !kept.includes(kind));
      if (others.length === 0 || (await this.#tryWithout(others))) return;
    }
    await this.#remove(operationsOf(this.best));
  }

  /** With spirv-reduce. */
  async reduce(signal: AbortSignal): Promise<void> {
    this.#signal = signal;
    if (!this.#signal.aborted) await reduceSpirv(this.#words, (words) => this.#try(words), this.#signal);
  }

  async #remove(wanted: readonly string[]): Promise<void> {
    const kinds = operationsOf(this.best).filter((kind) => wanted.includes(kind));
    if (kinds.length === 0 || (await this.#tryWithout(kinds)) || kinds.length === 1) return;
    await this.#remove(kinds.slice(0, kinds.length / 2));
    await this.#remove(kinds.slice(kinds.length / 2));
  }

  async #tryWithout(kinds: readonly string[]): Promise<boolean> {
    const { file } = this.#shader;
    for (const last of [false, true]) {
      if (this.#signal.aborted) return false;
      const words = withoutOperations(this.#words, file, kinds, last);
      if (await this.#try(await this.options.compilers.optimize(words, CLEANING, file).catch(() => words))) return true;
    }
    return false;
  }

  get #shader(): StageView['shader'] {
    return required(this.original.fixture.views[0], 'a stage').shader;
  }

  /** The controls see to it that a smaller stage does not differ only because it has become undefined. */
  async #try(words: Uint32Array): Promise<boolean> {
    const { file, entryPoint, stage, constants } = this.#shader;
    try {
      const source = {
        file: `${file.replace(/\.spv$/i, '')}.shrunk.spv`,
        content: contentOf(words),
        language: 'spirv',
        entryPoint,
        stage,
      } as const;
      const [loaded] = await createLoader(this.options.compilers)(source, constants);
      if (!loaded) return false;
      const declared = Object.keys(declaredBy(loaded.module, constants));
      const given = Object.fromEntries(Object.entries(constants).filter(([key]) => declared.includes(key)));
      const result = await new Examiner([loaded], this.options).examine(this.comparison, [[given]]);
      if (this.#signal.aborted || result.verdict !== 'different' || result.signature !== this.original.signature)
        return false;
      [this.best, this.#words] = [result, words];
      return true;
    } catch (error) {
      if (error instanceof UserError || error instanceof Unsupported) return false;
      throw error;
    }
  }
}
