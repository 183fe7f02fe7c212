import type { Progress } from '../sweep/finding/record.js';
import { isLive, type Output } from './style.js';

const CLEAR_LINE = '\r\x1b[K';
const BAR_WIDTH = 20;
/** Milliseconds between redrawings, on a terminal and in a log. */
const [LIVE_PAUSE, LOG_PAUSE] = [100, 10_000];

/** A bar on a terminal, and now and then a line in a log. */
export class SearchProgress {
  readonly #output: Output;
  readonly #label: string;
  readonly #lastStep: string;
  readonly #began = performance.now();
  #shown: number;

  /** `lastStep` says what goes on once all have been tried. */
  constructor(output: Output, label: string, lastStep = '') {
    this.#output = output;
    this.#label = label;
    this.#lastStep = lastStep;
    this.#shown = isLive(output) ? Number.NEGATIVE_INFINITY : this.#began;
  }

  show({ done, planned, failed, findings }: Progress): void {
    const [now, live] = [performance.now(), isLive(this.#output)];
    if (now - this.#shown < (live ? LIVE_PAUSE : LOG_PAUSE)) return;
    this.#shown = now;
    const bar = planned !== undefined && '#'.repeat(Math.floor((BAR_WIDTH * done) / Math.max(1, planned)));
    const left =
      planned && done > 0 && `about ${Math.ceil(((now - this.#began) * (planned / done - 1)) / 1000)} s left`;
    const notes = [failed > 0 && `${failed} failed, ${findings} found`, done === planned ? this.#lastStep : left];
    const share = bar === false ? `${done} done` : `[${bar.padEnd(BAR_WIDTH, '-')}] ${done}/${planned}`;
    const line = [`${this.#label} ${share}`, ...notes.filter(Boolean)].join(', ');
    this.#output.write(live ? CLEAR_LINE + line.slice(0, (this.#output.columns || 80) - 1) : `${line}\n`);
  }

  end(): void {
    if (isLive(this.#output)) this.#output.write(CLEAR_LINE);
  }
}
