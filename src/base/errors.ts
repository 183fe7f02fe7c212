/** Bad usage or bad input. The message names the file, the place and the cause, and is shown with no stack trace. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

/** An API, its shader compiler, or our checker in its place refuses a shader or a pipeline, in these words. */
export class Rejected extends UserError {
  override readonly name = 'Rejected';
}

/** A compiler under test, or a program that set-up brings, is not there. That says nothing of the shader, so the command cannot do its work. */
export class MissingTool extends UserError {
  override readonly name = 'MissingTool';
}

/** Legal work that this backend, device or translator cannot do. The message names the construct; a scene skips. */
export class Unsupported extends Error {
  override readonly name = 'Unsupported';
}

/** A scene says that it is not for this backend, or has no shaders for it. */
export class OtherBackend extends Unsupported {}

/** A backend gave no device. */
export class NoDevice extends Unsupported {
  /** There is one, or may be, and it did not open. A run must not go on without it as if the machine had none. */
  readonly broken: boolean;
  /** Where the runner knows better than to blame the driver. */
  readonly remedy?: string;

  constructor(message: string, { broken, remedy }: { readonly broken: boolean; readonly remedy?: string }) {
    super(message);
    this.broken = broken;
    this.remedy = remedy;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** For a value that our own invariants guarantee. A throw here is our bug, never the user's. */
export function required<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null) throw new Error(`internal error: ${what} is missing`);
  return value;
}
