import { UserError } from '../base/errors.js';
import { positionOf, type Span } from './source.js';

export type ShaderErrorCode =
  /** Text that does not parse, or that names a type or a constant that cannot be resolved. */
  | 'syntax'
  /** An IO or stage attribute that parses, and that the language forbids as it is written. */
  | 'invalid-attribute'
  /** WGSL that cannot be read without an extension that we do not know. */
  | 'unsupported-extension'
  /** A binary module that is truncated or inconsistent. */
  | 'malformed-module'
  /** A compiler or an assembler refused the source. */
  | 'compile-failed'
  | 'no-entry-point'
  | 'recursive-type'
  /** Past one of the limits in `limits.ts`. */
  | 'too-large'
  /** A repair would need a guess, or the rewrite cannot keep some construct. */
  | 'refused';

/** A shader that cannot be read or rewritten. `check` and `legalize` show it as a diagnostic; a scene fails on it. */
export class ShaderError extends UserError {
  override readonly name = 'ShaderError';
  readonly code: ShaderErrorCode;
  /** The message less its place. */
  readonly reason: string;
  readonly file: string;
  readonly span: Span | undefined;
  /** The location of the faulty declaration, where it has one. */
  readonly location: number | undefined;

  /** `place` is a span, or the file's name where there is no text to point at. */
  constructor(code: ShaderErrorCode, reason: string, place: Span | string, location?: number) {
    const [file, span] = typeof place === 'string' ? [place] : [place.source.file, place];
    super(`${file}${span ? `:${positionOf(span).line}` : ''}: ${reason}`);
    this.code = code;
    this.reason = reason;
    this.file = file;
    this.span = span;
    this.location = location;
  }
}

/** A compiler crashed, hung or did not start. That is no verdict on the shader, so it never satisfies `rejected`. */
export class CompilerCrash extends ShaderError {}
