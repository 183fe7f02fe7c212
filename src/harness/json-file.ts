import { basename, dirname, join, resolve } from 'node:path';
import type { ZodType } from 'zod';
import { messageOf, UserError } from '../base/errors.js';
import { decodeText, MEBIBYTE, makeFolder, readBytes, writeFailure } from '../base/files.js';
import { realPath } from '../base/output.js';
import { withLock } from '../compilers/setup/lock.js';

/** Just under the longest string that Node can hold. */
const MAX_JSON_BYTES = 500 * MEBIBYTE;

/** A file that we wrote and that may since have been edited. `what` says what it should be. */
export function readJsonFile<T>(path: string, what: string, shape: ZodType<T>): T {
  const text = decodeText(readBytes(path, MAX_JSON_BYTES));
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw new UserError(`${path} is not ${what}: ${messageOf(error)}`);
  }
  const result = shape.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new UserError(`${path} is not ${what}: at ${issue?.path.join('.') || 'the top'}: ${issue?.message}`);
}

/** For `change`, which reads and rewrites a file that other runs may be changing too. */
export async function whileLocked(file: string, change: () => void): Promise<void> {
  try {
    const real = realPath(resolve(file));
    makeFolder(dirname(real));
    await withLock(
      join(dirname(real), `.${basename(real)}.interstage-lock`),
      () => {},
      async () => change(),
    );
  } catch (error) {
    throw writeFailure(file, error);
  }
}
