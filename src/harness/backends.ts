// Which backends a run uses.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { NoDevice, Unsupported, UserError } from '../base/errors.js';
import { BACKENDS, type Backend, type Device } from '../job/runner.js';
import { Harness, type HarnessOptions } from './harness.js';

export interface BackendOptions extends HarnessOptions {
  /** Each must have a device. Default: those that do; one that is there and does not open is an error. */
  readonly backends?: readonly Backend[];
  readonly requireHardware?: boolean;
  /** Told of each backend that is left out, and of validation that is off against the user's wish. */
  readonly warn?: (message: string) => void;
}

function lackOfHardware({ name, kind }: Device): string {
  return `hardware is required, and ${name} is ${kind === 'software' ? 'a software driver' : 'a stand-in'}`;
}

/**
 * Opens them side by side. Throws `UserError`, with none left open, where the run cannot be what was asked for.
 * `needed` are those that a command picks where the user names none. Only one that the user names may be unconfined.
 */
export async function openBackends(options: BackendOptions, needed: readonly Backend[] = []): Promise<Harness[]> {
  const { backends: named = [], requireHardware, validation = true, warn } = options;
  const asked = named.length > 0 ? named : needed;
  const usual = BACKENDS.filter(
    (each) => !requireHardware || (BACKEND_TRAITS[each].hardwarePlatforms?.includes(process.platform) ?? true),
  );
  const backends = asked.length > 0 ? [...new Set(asked)] : usual;
  const openings = await Promise.allSettled(
    backends.map((backend) => Harness.open(backend, { ...options, allowUnconfined: named.includes(backend) })),
  );
  const harnesses = openings.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
  try {
    options.signal?.throwIfAborted();
    const lacks = openings.flatMap((each, index) => {
      if (each.status === 'fulfilled') return [];
      if (!(each.reason instanceof Unsupported)) throw each.reason;
      const remedy = each.reason instanceof NoDevice && each.reason.remedy ? `; ${each.reason.remedy}` : '';
      return [`${backends[index]} is not available: ${each.reason.message}${remedy}`];
    });
    if (lacks.length > 0 && (asked.length > 0 || harnesses.length === 0)) {
      throw new UserError(`${lacks.join('\n')}\n\`interstage doctor\` shows what is missing.`);
    }
    if (openings.some((each) => each.status === 'rejected' && each.reason instanceof NoDevice && each.reason.broken)) {
      const others = harnesses.map(({ backend }) => backend).join(',');
      throw new UserError(
        `${lacks.join('\n')}\n\`interstage doctor\` shows more. \`--backend ${others}\` runs without it.`,
      );
    }
    const soft = harnesses.filter(({ report }) => requireHardware && report.device.kind !== 'hardware');
    if (soft.length > 0) {
      throw new UserError(soft.map(({ backend, report }) => `${backend}: ${lackOfHardware(report.device)}`).join('\n'));
    }
    for (const lack of lacks) warn?.(lack);
    for (const { backend, report } of harnesses) {
      if (validation && !report.validation) warn?.(`validation is off on ${backend}; \`interstage doctor\` says why`);
    }
    return harnesses;
  } catch (error) {
    await closeAll(harnesses);
    throw error;
  }
}

export async function closeAll(harnesses: readonly Harness[]): Promise<void> {
  await Promise.all(harnesses.map((harness) => harness.close()));
}
