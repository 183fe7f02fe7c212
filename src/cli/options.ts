// Options that several commands share, and the parsers of their values.
import { type Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../base/errors.js';
import { LONGEST_DURATION } from '../base/numbers.js';
import { MOST_SHARDS, type Shard } from '../harness/result.js';
import { BACKENDS, type Backend } from '../job/runner.js';

const MOST_JOBS = 256;
const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

/** In milliseconds. A bare number counts seconds. */
export function parseDuration(text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(text) ?? [];
  const milliseconds = Number(amount) * (UNITS[unit] ?? 0);
  if (milliseconds >= 1 && milliseconds <= LONGEST_DURATION) return milliseconds;
  throw new InvalidArgumentError('Expected a time such as 500ms, 5s or 2m.');
}

export function parseShard(text: string): Omit<Shard, 'suite'> {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Expected I/N, such as 2/4, with I from 1 to N and N at most ${MOST_SHARDS}.`);
}

export function parsePattern(text: string): RegExp {
  try {
    return new RegExp(text, 'i');
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

function collectBackends(text: string, earlier: readonly Backend[] = []): Backend[] {
  const named = text.split(',').map((name) => {
    const backend = BACKENDS.find((each) => each === name);
    if (!backend) throw new InvalidArgumentError(`The backends are ${BACKENDS.join(', ')}.`);
    return backend;
  });
  return [...earlier, ...named];
}

/** For an option that may be repeated, and whose value may list several with commas. */
export function collectNames(text: string, earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, ...text.split(',')])];
}

/** Less `backend`, these are `BackendOptions` as they stand. */
export interface BackendFlags {
  readonly backend?: Backend[];
  readonly device?: string;
  readonly requireHardware?: boolean;
  readonly validation: boolean;
  readonly cache: boolean;
  readonly timeout?: number;
  readonly jobs?: number;
}

export function addBackendChoice(command: Command, usual = 'all available'): Command {
  return command.option(
    '--backend <name>',
    `${BACKENDS.join(', ')}; may be repeated (default: ${usual})`,
    collectBackends,
  );
}

export function addDeviceOptions(command: Command): Command {
  return addBackendChoice(command)
    .option('--device <pattern>', 'the device whose name or driver matches')
    .option('--require-hardware', 'exit 2 on a software driver or the Metal stand-in');
}

export function addRunnerOptions(command: Command): Command {
  return addDeviceOptions(command)
    .option('--no-validation', "turn the APIs' validation off")
    .option('-j, --jobs <count>', 'runners at once (default: suited to the machine)', wholeNumber(1, MOST_JOBS))
    .option('--timeout <time>', 'how long the device may take over one scene (default: 60s)', parseDuration);
}

export function addBackendOptions(command: Command): Command {
  return addRunnerOptions(command).option('--no-cache', 'compile every shader afresh');
}
