// What the prebuilt Dawn of the `webgpu` package asks of a system.
import { release } from 'node:os';
import { codeOf, messageOf, NoDevice } from '../../src/job/runner.js';

/** As the kernel numbers them: macOS 15 is Darwin 24, and macOS 26 is Darwin 25. */
const OLDEST_DARWIN = 24;
const TARGET_DARWIN = 25;

const darwinVersion = (): number =>
  process.platform === 'darwin' ? Number.parseInt(release(), 10) : Number.POSITIVE_INFINITY;

/** Why the binary did not load. No driver has been asked yet, so none is to blame. */
export function explainLoadFailure(error: unknown): NoDevice {
  const cause = `Dawn's binary does not load: ${messageOf(error).split(/\r?\n/)[0]}`;
  const remedy = 'use another backend';
  if (codeOf(error) === 'MODULE_NOT_FOUND') {
    return new NoDevice(`Dawn has no binary for ${process.platform} on ${process.arch}`, { broken: false, remedy });
  }
  if (darwinVersion() < OLDEST_DARWIN) {
    const reason = "Dawn's binary is built for macOS 26, and cannot load before macOS 15";
    return new NoDevice(reason, { broken: false, remedy: `update macOS, or ${remedy}` });
  }
  if (process.platform !== 'win32') {
    return new NoDevice(cause, { broken: true, remedy: `update the system, or ${remedy}` });
  }
  // It is the one library that the binary links and that Windows does not ship.
  const runtime = `Microsoft.VCRedist.2015+.${process.arch}`;
  return new NoDevice(cause, {
    broken: true,
    remedy: `install the Visual C++ runtime with \`winget install ${runtime}\``,
  });
}

export function caveatOfSystem(): string | undefined {
  if (darwinVersion() >= TARGET_DARWIN) return undefined;
  return "Dawn's binary is built for macOS 26, so on this system a call may end the runner";
}
