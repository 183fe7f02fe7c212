import { countStatuses, type Result, type Run, STATUSES, type Status } from '../harness/result.js';
import type { RunStart } from '../harness/suite.js';
import { describeCompilerChanges } from './compiler-changes.js';
import { describeCompilerUse } from './outline.js';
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

/** A line for each result as it comes, and below them, on a terminal, a progress line. */
export class TerminalReporter {
  readonly #output: Output;
  readonly #paint: Paint;
  #start: RunStart = { backends: [], planned: 0 };
  #began = 0;
  #done = 0;
  #faults = 0;
  #ticker: NodeJS.Timeout | undefined;

  constructor(output: Output) {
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
    const { status, message, fault, expected, repeat } = result;
    const headline = this.#headline(result);
    if (status === 'pass' || status === 'skip') {
      const note = message && this.#paint('dim', `  ${printable(message).replaceAll('\n', '; ')}`);
      this.#write(`${headline}${note}\n`);
    } else if (fault || expected === undefined) {
      this.#write(`${headline}\n${indent(printable(message), 8)}\n`);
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
    const lines = [''];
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
