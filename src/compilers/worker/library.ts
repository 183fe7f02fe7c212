import { createRequire } from 'node:module';
import { constants } from 'node:os';
import type { LibraryHandle } from 'koffi';

export const koffi: typeof import('koffi').default = createRequire(import.meta.url)('koffi');

const PR_SET_PDEATHSIG = 1;

// A busy library cannot notice that our parent was killed. Linux can end us with it, before any guard is posted.
if (process.platform === 'linux') {
  koffi.load(null).func('int prctl(int, unsigned long)')(PR_SET_PDEATHSIG, constants.signals.SIGKILL);
  // The argument is our parent's id. It may have been killed while we were starting, with a request already sent.
  if (process.ppid !== Number(process.argv[2])) process.exit(0);
}

/** An opaque C pointer. */
export type Pointer = unknown;

/** Binds each library once. The result gives null for one that does not load or that lacks a function. */
export function binder<T>(bind: (library: LibraryHandle) => T): (path: string) => T | null {
  const bound = new Map<string, T | null>();
  return (path) => {
    if (!bound.has(path)) {
      try {
        bound.set(path, bind(koffi.load(path)));
      } catch {
        bound.set(path, null);
      }
    }
    return bound.get(path) ?? null;
  };
}

/** A copy, which outlives the C memory. */
export function bytesAt(pointer: Pointer, length: number): Uint8Array {
  return length === 0 ? new Uint8Array() : koffi.decode(pointer, 'uint8_t', length);
}
