// The runner where there is no Metal. It compiles shaders, and leaves running them to a confined process, the executor.
// A shader may have taken that process over, so all that it can ask for is to have MSL checked and compiled.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { deserialize } from 'node:v8';
import { scriptPath } from '../../../src/base/files.js';
import type { Job, Outcome } from '../../../src/job/job.js';
import { type DeviceReport, type Runner, type RunnerOptions, Unsupported } from '../../../src/job/runner.js';
import { type ExecutorMessage, encode, HEADER_BYTES, lengthIn } from './channel.js';
import type { Answer, Host } from './host.js';
import { Toolchain } from './toolchain.js';

/** The rest of the environment may hold secrets, which a shader could copy into its results. */
const INHERITED = ['LD_LIBRARY_PATH', 'INTERSTAGE_METAL_TRACE'];

/** Whole messages, however the pipe has cut them up. */
async function* messagesIn(stream: Readable): AsyncGenerator<ExecutorMessage, undefined> {
  let [chunks, length, needed]: [Buffer[], number, number] = [[], 0, HEADER_BYTES];
  let inHeader = true;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    while (length >= needed) {
      const bytes = Buffer.concat(chunks);
      const part = bytes.subarray(0, needed);
      [chunks, length] = [[bytes.subarray(needed)], length - needed];
      if (!inHeader) yield deserialize(part);
      [needed, inHeader] = inHeader ? [lengthIn(part), false] : [HEADER_BYTES, true];
    }
  }
}

export class Executor {
  readonly #process: ChildProcessByStdio<Writable, Readable, null>;
  readonly #messages: AsyncGenerator<ExecutorMessage, undefined>;
  readonly #ended: Promise<NodeJS.Signals | null>;

  constructor(library: string, device: string | undefined) {
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    const script = scriptPath('runners/metal/stand-in/executor');
    this.#process = spawn(process.execPath, [script, library, device ?? ''], {
      // Some versions of Node start a kernel thread that performs file operations on request, with no system call.
      env: { ...inherited, UV_USE_IO_URING: '0' },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    // A write that fails is answered by the end of the process.
    this.#process.stdin.on('error', () => {});
    this.#messages = messagesIn(this.#process.stdout);
    this.#ended = new Promise((resolve) => this.#process.on('exit', (_, signal) => resolve(signal)));
  }

  #send(message: Job | Answer): void {
    this.#process.stdin.write(encode(message));
  }

  async #receive(): Promise<ExecutorMessage> {
    const { value } = await this.#messages.next();
    if (value) return value;
    // The runner ends as its executor did, which is how the harness learns of a crash.
    const signal = await this.#ended;
    if (signal) process.kill(process.pid, signal);
    throw new Error("the stand-in's executor has ended");
  }

  async ready(): Promise<DeviceReport> {
    const message = await this.#receive();
    if (message.kind === 'ready') return message.report;
    this.stop();
    throw new Unsupported(message.kind === 'failed' ? message.reason : "the stand-in's executor did not start");
  }

  async run(job: Job, host: Host): Promise<{ outcome: Outcome; retires: boolean }> {
    this.#send(job);
    for (;;) {
      const message = await this.#receive();
      if (message.kind === 'outcome') return message;
      if (message.kind === 'question') this.#send(host(message.question));
      else throw new Error(message.kind === 'failed' ? message.reason : "the stand-in's executor spoke out of turn");
    }
  }

  stop(): void {
    this.#process.kill('SIGKILL');
  }
}

export async function superviseStandIn({ cacheDirectory, cache, device }: RunnerOptions): Promise<Runner> {
  if (process.platform !== 'linux') throw new Unsupported('Metal needs macOS, and its stand-in needs Linux');
  const toolchain = new Toolchain(cacheDirectory);
  await toolchain.prepare();
  let executor = new Executor(toolchain.library, device);
  // The compiler loads while the executor starts.
  const [report, { createHost }] = await Promise.all([executor.ready(), import('./compiler.js')]);
  return {
    report,
    async run(job) {
      const { outcome, retires } = await executor.run(job, createHost(toolchain, cache));
      if (retires) {
        executor.stop();
        executor = new Executor(toolchain.library, device);
        const { unconfined } = await executor.ready();
        if (unconfined !== report.unconfined) throw new Error(`the stand-in is now unconfined: ${unconfined}`);
      }
      return outcome;
    },
  };
}
