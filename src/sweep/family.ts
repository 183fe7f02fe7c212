// A family of shapes: all that the sweep needs to know of them. Running, shrinking and reporting are the same for all.
import type { Mismatch } from '../compare/expectation.js';
import type { CompilerUnderTest } from '../compilers/under-test.js';
import type { Code, Stage } from '../interface/module.js';
import type { SceneDefinition } from '../scene/definition.js';
import type { Compilations } from './finding/compilations.js';
import type { Random } from './random.js';
import type { Profile } from './rules.js';
import type { Symptom } from './symptom.js';

/** One way to run a shape. */
export interface Attempt<S> {
  readonly shape: S;
  readonly profile: Profile;
  /** Absent for the default translation. */
  readonly compiler?: CompilerUnderTest;
  /** The one stage that goes through the compiler, with the default translation for the rest. Default: all. */
  readonly only?: Stage;
  /**
   * A run that tests the device. `flat` writes every stage as flat GLSL, to see whether it can pass these values at
   * all. `untouched` gives it the shape with neither a compiler nor our legalizer in between.
   */
  readonly control?: 'flat' | 'untouched';
}

/** What the compiler, or the default translation, made of one stage. */
export interface StageOutput {
  readonly stage: Stage;
  readonly file: string;
  readonly code: Code | Uint8Array;
}

export interface FailedAttempt<S> extends Symptom {
  readonly status: 'failed';
  readonly attempt: Attempt<S>;
  readonly stageOutputs: readonly StageOutput[];
  readonly compilations?: Compilations;
}

export interface AttemptScene {
  readonly sources: readonly { readonly file: string; readonly text: string }[];
  /** It holds the sources' text as well as their names. */
  readonly scene: SceneDefinition;
  /** `floats` has what each of the scene's expectations was compared with. */
  wrongValue(floats: readonly Float32Array[], mismatch: Mismatch, message: string): Symptom;
}

/** A shape is plain data, and equal shapes are equal JSON. */
export interface Family<S> {
  readonly name: string;
  /** All that `featuresOf` can give, beside the languages. */
  readonly features: readonly string[];
  /** How to read a finding's values. */
  readonly legend: string;
  /** Whether it has shapes in this language for this compiler. */
  suits(profile: Profile): boolean;
  /** Those that come first, each with few features. */
  smallShapes(profile: Profile, random: Random): S[];
  /** `size` rises from 3 to 10 as the sweep goes on. */
  randomShape(profile: Profile, random: Random, size: number): S;
  featuresOf(shape: S): Set<string>;
  /** Each feature that may tell one cause from another, perhaps with its place, as in `varyings: flat`. */
  placedFeaturesOf(shape: S): string[];
  /** Legal shapes that are one step smaller, the boldest first. */
  smallerShapes(shape: S, profile: Profile): Iterable<S>;
  sceneOf(attempt: Attempt<S>): AttemptScene;
  /** For shapes of several stages. */
  readonly stages?: {
    /** Every way of trying a shape, the whole pipeline first. */
    attemptsAt(attempt: Attempt<S>): Attempt<S>[];
    /** With each stage alone going through the compiler. */
    soloAttempts(attempt: Attempt<S>): Attempt<S>[];
    canMix(attempt: Attempt<S>, only: Stage): boolean;
    /** Whether it failed only because two compilers name their varyings differently. */
    isNamedApart(failure: FailedAttempt<S>): boolean;
    /** Whether the `flat` control can be written. */
    hasControl(shape: S): boolean;
  };
}
