// What `check` and `probe` share where they take many pipelines.
import { UserError } from '../base/errors.js';
import type { Capture, Remark } from '../captures/capture.js';
import type { Sources } from '../captures/sources.js';
import type { Compilers } from '../compilers/compilers.js';
import { createCompilers } from '../compilers/create.js';
import type { ShaderSource } from '../compilers/source.js';
import type { Backend } from '../job/runner.js';
import { checkOptions, type ShaderOptions } from './shaders.js';

export interface PipelineResult<Verdict extends string> {
  readonly name: string;
  readonly files: readonly string[];
  readonly verdict: Verdict;
  /** Why it has no verdict but `unknown` or `unmeasured`; otherwise null. */
  readonly reason: string | null;
  /** A file of it is missing, damaged or invalid. */
  readonly unreadable: boolean;
  /** Only the names of its files say that its stages belong together. */
  readonly guessed: boolean;
  /** Of a scene's step, in the first of `files`; otherwise null. */
  readonly line: number | null;
}

export interface Remarks {
  /** What there is to say of the arguments as a whole, such as that an archive is truncated. */
  readonly notes: readonly string[];
  /** Why the result is incomplete, such as that an archive is damaged. */
  readonly gaps: readonly string[];
}

/** For the command line, which installs a compiler when a shader first needs it. */
export type BeforeCompiling = (source: ShaderSource) => Promise<void>;

export function resultOf<Verdict extends string>(
  { name, files, unknown, guessed = false, line }: Capture,
  verdict: Verdict,
  reason: string | null = null,
): PipelineResult<Verdict> {
  return { name, files, verdict, reason, unreadable: unknown?.unreadable ?? false, guessed, line: line ?? null };
}

/** Visits each pipeline in turn. Throws where there is none, since that must not read as a pass. */
export async function forEachCapture(
  sources: Sources,
  options: ShaderOptions & { readonly backend: Backend; readonly beforeCompiling?: BeforeCompiling },
  visit: (capture: Capture) => void | Promise<void>,
): Promise<Remarks> {
  const { backend, constants, cache = true, beforeCompiling } = options;
  checkOptions(options);
  const { readCaptures } = await import('../captures/read.js');
  const own = createCompilers({ cache });
  const compilers: Compilers = {
    ...own,
    async compile(source) {
      await beforeCompiling?.(source);
      return own.compile(source);
    },
  };
  const remarks: Remark[] = [];
  const remark = (each: Remark): number => remarks.push(each);
  let count = 0;
  for await (const capture of readCaptures(sources, { compilers, backend, settings: options, constants, remark })) {
    await visit(capture);
    count++;
  }
  if (count === 0) {
    const said = remarks.map(({ message }) => message);
    throw new UserError([`no pipeline was found in ${sources.collections.join(', ')}`, ...said].join('\n'));
  }
  const messages = (damaged: boolean): string[] =>
    remarks.flatMap(({ message, damage = false }) => (damage === damaged ? message : []));
  return { notes: messages(false), gaps: messages(true) };
}
