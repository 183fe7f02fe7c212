import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { UserError } from '../../base/errors.js';
import { commandFor, NO_CONSOLE } from '../environment.js';

const HEARTBEAT_MS = 10_000;

export function say(message: string): void {
  process.stderr.write(`setup: ${message}\n`);
}

/** A package manager failed. The message has the last of its `output`. */
export class StepError extends UserError {
  readonly output: string;

  constructor(name: string, lines: readonly string[]) {
    super(`${name} failed:\n${lines.filter(Boolean).slice(-12).join('\n')}`);
    this.output = lines.join('\n');
  }
}

interface StepOptions {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Picks the lines of its output that show progress. */
  readonly progress?: RegExp;
}

/** Runs a package manager with no time limit, showing its progress on standard error. Returns its output. */
export function runStep(
  program: string,
  args: readonly string[],
  { cwd, env, progress }: StepOptions,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const name = basename(program);
    const child = spawn(...commandFor(program, args), {
      cwd,
      env: { ...process.env, LC_ALL: 'C', ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      ...NO_CONSOLE,
    });
    const started = Date.now();
    const heartbeat = setInterval(
      () => say(`  ${name} has worked for ${Math.round((Date.now() - started) / 1000)} s`),
      HEARTBEAT_MS,
    );
    const lines: string[] = [];
    for (const stream of [child.stdout, child.stderr]) {
      createInterface(stream).on('line', (line) => {
        lines.push(line);
        if (!progress?.test(line)) return;
        say(`  ${line.trim().replace(/\s+/g, ' ')}`);
        heartbeat.refresh();
      });
    }
    child.on('error', (error) => lines.push(error.message));
    child.on('close', (status) => {
      clearInterval(heartbeat);
      if (status === 0) resolve(lines.join('\n'));
      else reject(new StepError(name, lines));
    });
  });
}
