import { writeSync } from 'node:fs';

/** For a device that can no longer be trusted. The harness reports a crash in these words, and starts a new runner. */
export function endRunner(message: string): never {
  writeSync(process.stderr.fd, `${message}\n`);
  process.exit(1);
}
