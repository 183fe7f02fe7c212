// The process in which shaders run. It confines itself before it reads its first job.
// It never returns to the event loop, since that uses io_uring, through which a process can open files unseen by seccomp.
import { readSync, writeSync } from 'node:fs';
import { deserialize } from 'node:v8';
import { optimizeLater } from '../../../src/base/engine.js';
import type { Job, Outcome } from '../../../src/job/job.js';
import { MOST_GROWTH, messageOf, Unsupported } from '../../../src/job/runner.js';
import { createRunner, type MetalRunner } from '../runner.js';
import { type ExecutorMessage, encode, HEADER_BYTES, lengthIn } from './channel.js';
import type { Answer } from './host.js';
import { openStandIn } from './open.js';

const [INPUT, OUTPUT] = [0, 1];

/** Node's orderly exit makes system calls that are not allowed. */
function leave(): void {
  process.kill(process.pid, 'SIGKILL');
}

function read(length: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(length);
  for (let at = 0; at < length; ) {
    const count = readSync(INPUT, bytes, at, length - at, null);
    if (count === 0) leave();
    at += count;
  }
  return bytes;
}

function receive<T extends Job | Answer>(): T {
  return deserialize(read(lengthIn(read(HEADER_BYTES))));
}

function send(message: ExecutorMessage): void {
  const bytes = encode(message);
  for (let at = 0; at < bytes.length; ) at += writeSync(OUTPUT, bytes, at);
}

function start(library: string, device: string | undefined): MetalRunner {
  const standIn = openStandIn(library, (question) => {
    send({ kind: 'question', question });
    return receive<Answer>();
  });
  const runner = createRunner(standIn, device);
  optimizeLater();
  const unconfined = standIn.confine();
  const { report } = runner;
  const chosen = { ...report.device, driver: `${report.device.driver}, unconfined` };
  send({
    kind: 'ready',
    report: unconfined ? { ...report, device: chosen, candidates: [chosen], unconfined } : report,
  });
  return runner;
}

function run(runner: MetalRunner, job: Job): Outcome {
  try {
    return runner.run(job);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return { kind: 'unsupported', reason: error.message };
  }
}

const peakMemory = (): number => process.resourceUsage().maxRSS * 1024;

try {
  const runner = start(process.argv[2] ?? '', process.argv[3]);
  const mostMemory = peakMemory() + MOST_GROWTH;
  for (;;) send({ kind: 'outcome', outcome: run(runner, receive<Job>()), retires: peakMemory() > mostMemory });
} catch (error) {
  const trace = error instanceof Error && !(error instanceof Unsupported) ? error.stack : undefined;
  send({ kind: 'failed', reason: trace ?? messageOf(error) });
  // The supervisor ends this process once it has read that.
  for (;;) read(1);
}
