import { countStatuses, type Result, type Run, STATUSES, type Status } from '../harness/result.js';
import type { RunStart } from '../harness/suite.js';
import { describeCompilerChanges } from './compiler-changes.js';
import { renderDiagnostic } from './diagnostics.js';
import { describeCompilerUse, isIdle } from './outline.js';
import { countOtherBackends, groupSkips } from './skips.js';
import {
  describeDevice,
  indent,
  isLive,
  type Output,
  type Paint,
  painterFor,
  printable,
  showDuration,
  type Tint,
} from './style.js';

const CLEAR_LINE = '\r\x1b[K';
const BAR_WIDTH = 20;
const TICK = 1000;
const FAULTS_LISTED = 50;

const TOTALS: Readonly<Record<Status, string>> = {
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
  error: 'in error',
  crash: 'crashed',
  timeout: 'timed out',
  flake: 'flaked',
};

function tintOf({ status, fault }: Result): Tint {
  if (fault) return 'red';
  return status === 'pass' ? 'green' : 'yellow';
}

/** How it stands against the baseline. */
function remarkOn({ status, expected, fault }: Result): string {
  if (expected === undefined || (expected === 'pass' && !fault)) return '';
  if (!fault) return ' (known)';
  return ` (${status === 'pass' ? 'unexpected pass' : 'changed'}: the baseline expects ${expected})`;
}

export interface TerminalOptions {
  /** Gives each skip a line as it comes. Default: they are summed up at the end. */
  readonly listSkips?: boolean;
}

/** A line for each result as it comes, and below them, on a terminal, a progress line. */
export class TerminalReporter {
  readonly #output: Output;
  readonly #paint: Paint;
  readonly #listSkips: boolean;
  #start: RunStart = { backends: [], planned: 0 };
  #began = 0;
  #done = 0;
  #faults = 0;
  #ticker: NodeJS.Timeout | undefined;

  constructor(output: Output, { listSkips = false }: TerminalOptions = {}) {
    this.#listSkips = listSkips;
    this.#output = output;
    this.#paint = painterFor(output);
  }

  begin(start: RunStart): void {
    [this.#start, this.#began, this.#done, this.#faults] = [start, performance.now(), 0, 0];
    if (isLive(this.#output)) this.#ticker = setInterval(() => this.#write(''), TICK).unref();
    const devices = start.backends.map(({ backend, device, validation }) => {
      const state = `validation ${validation ? 'on' : 'off'}`;
      return `${this.#paint('bold', backend.padEnd(7))} ${printable(describeDevice(device))}, ${state}\n`;
    });
    const shard = start.shard ? `shard   ${start.shard.index}/${start.shard.count}\n` : '';
    const compilers = (start.compilers ?? []).map((each) => `through ${printable(describeCompilerUse(each))}\n`);
    this.#write(`${devices.join('')}${compilers.join('')}${shard}\n`);
  }

  result(result: Result): void {
    this.#done++;
    if (result.fault) this.#faults++;
    if (isIdle(result) && !this.#listSkips) return;
    const { status, message, fault, expected, repeat, diagnostics = [] } = result;
    const headline = this.#headline(result);
    if (status === 'pass' || status === 'skip') {
      this.#write(`${headline}${this.#note(message)}\n`);
    } else if (fault || expected === undefined) {
      const told = diagnostics.map((each) => `\n${renderDiagnostic(each, this.#paint)}`).join('');
      this.#write(`${headline}\n${indent(`${printable(message)}\n${told}${told && '\n'}`, 8)}`);
    } else this.#write(`${headline}\n`);
    if (repeat && (fault || expected === undefined)) {
      this.#write(`${indent(this.#paint('dim', `repeat: ${printable(repeat)}`), 8)}\n`);
    }
  }

  end(run: Run): void {
    const { results, planned, stopped, missing = [], duration } = run;
    if (this.#ticker) this.#output.write(CLEAR_LINE);
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    const faults = results.filter(({ fault }) => fault);
    const lines = [...(this.#listSkips ? [] : this.#sumUp(results.filter(isIdle))), ''];
    if (faults.length > 0 && results.length > 1) {
      lines.push(...faults.slice(0, FAULTS_LISTED).map((result) => this.#headline(result)));
      if (faults.length > FAULTS_LISTED) lines.push(`and ${faults.length - FAULTS_LISTED} more`);
      lines.push('');
    }
    lines.push(...describeCompilerChanges(run));
    const counts = countStatuses(results);
    const totals = STATUSES.filter((status) => counts[status] > 0 || status === 'pass');
    const compared = results.some(({ expected }) => expected !== undefined);
    const changes = compared ? `; ${faults.length} not as in the baseline` : '';
    const summary = `${totals.map((status) => `${counts[status]} ${TOTALS[status]}`).join(', ')}${changes}`;
    const sound = faults.length === 0 && missing.length === 0 && !stopped && counts.skip < results.length;
    lines.push(`${this.#paint(sound ? 'green' : 'red', summary)} (${showDuration(duration)})`);
    if (stopped) {
      const cause = stopped === 'bail' ? 'Stopped at the first fault' : 'Interrupted';
      lines.push(`${cause}: ${planned - results.length} of ${planned} did not run.`);
    }
    this.#write(`${lines.join('\n')}\n`);
  }

  #note(message: string): string {
    return message && this.#paint('dim', `  ${printable(message).replaceAll('\n', '; ')}`);
  }

  #sumUp(skips: readonly Result[]): string[] {
    const elsewhere = skips.filter(({ otherBackend }) => otherBackend && skips.length > 1);
    const groups = groupSkips(elsewhere.length > 0 ? skips.filter(({ otherBackend }) => !otherBackend) : skips);
    const lines = groups.map(
      ({ first, size }) =>
        `${this.#headline(first)}${size > 1 ? ` and ${size - 1} more` : ''}${this.#note(first.message)}`,
    );
    if (elsewhere.length > 0) lines.push(`${this.#paint('yellow', 'skip'.padEnd(7))} ${countOtherBackends(elsewhere)}`);
    return groups.length < skips.length ? [...lines, this.#paint('dim', indent('--list-skips names each', 8))] : lines;
  }

  #headline(result: Result): string {
    const { status, backend, scene, device, compiler } = result;
    const shared = this.#start.backends.some((use) => use.backend === backend && use.device.name !== device.name);
    const namesakes = this.#start.compilers?.filter(({ name }) => name === compiler?.name) ?? [];
    const route = compiler ? ` through ${namesakes.length > 1 ? describeCompilerUse(compiler) : compiler.name}` : '';
    const subject = printable(`${scene}${shared ? ` on ${device.name}` : ''}${route}`).replaceAll('\n', ' ');
    return `${this.#paint(tintOf(result), status.padEnd(7))} ${backend.padEnd(6)} ${subject}${remarkOn(result)}`;
  }

  #progress(): string {
    const { planned } = this.#start;
    const elapsed = performance.now() - this.#began;
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * this.#done) / Math.max(1, planned))).padEnd(BAR_WIDTH, '-');
    const faults = this.#faults > 0 ? `, ${this.#faults} at fault` : '';
    const left = this.#done > 0 ? `, about ${Math.ceil((elapsed * (planned / this.#done - 1)) / 1000)} s left` : '';
    return `[${bar}] ${this.#done}/${planned}${faults}${left}`.slice(0, (this.#output.columns || 80) - 1);
  }

  #write(text: string): void {
    this.#output.write(this.#ticker ? `${CLEAR_LINE}${text}${this.#progress()}` : text);
  }
}
