// A loaded scene, whether it came from YAML, from AmberScript or from a generator.
import { UserError } from '../base/errors.js';
import type { Expectation } from '../compare/expectation.js';
import type { Backend } from '../job/runner.js';
import type { Script } from '../prepare/script.js';

/** A draw or dispatch that a compiler, the API or our checker in its place must refuse. */
export interface ExpectedRejection {
  /** Its index in the script. */
  readonly command: number;
  readonly pattern: RegExp;
}

/** What a scene does on one backend. */
export interface TestCase {
  readonly script: Script;
  /** The line of each of the script's commands, for messages. */
  readonly lines?: readonly (number | undefined)[];
  /** The line of each of the script's requirements. */
  readonly requirementLines?: readonly (number | undefined)[];
  /** The number, from 1, of the step that each draw and dispatch comes from, by its index in the script. */
  readonly steps?: ReadonlyMap<number, number>;
  readonly expectations: readonly Expectation[];
  readonly rejections?: readonly ExpectedRejection[];
  /** What a pass does not show, for its message. */
  readonly notes?: readonly string[];
  /** With nothing expected, running to the end is a pass, as in AmberScript. Otherwise that is an error. */
  readonly passesByRunning?: boolean;
  /** The files that its buffers and images were filled from, for `--watch`. */
  readonly files?: readonly string[];
}

/** Loading a scene, or asking for a test case, throws `UserError` for an `error` and `Unsupported` for a `skip`. */
export interface Scene {
  readonly summary?: string;
  /** `mayExpectNothing` is for a reader of its pipelines, which runs nothing. */
  caseFor(backend: Backend, options?: { readonly mayExpectNothing?: boolean }): TestCase;
}

/** A mistake in a scene file. */
export class SceneError extends UserError {
  override readonly name = 'SceneError';
  readonly line: number | undefined;
  /** Other files whose change could mend it. */
  readonly files: string[] = [];
  /** The scene's own, where it could be read. */
  summary: string | undefined;

  constructor(file: string, line: number | undefined, cause: string) {
    super(`${placeOf(file, line)}: ${cause}`);
    this.line = line;
  }
}

export function placeOf(file: string, line: number | undefined): string {
  return line === undefined ? file : `${file}:${line}`;
}
