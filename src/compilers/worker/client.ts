// Compilers' libraries run in a child process that stays alive. There a crash or a hang costs one shader, the
// libraries get the libstdc++ they were built with, and compiling overlaps with everything else.
import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { required } from '../../base/errors.js';
import { scriptPath } from '../../base/files.js';
import { adoptAlone, guardIfSlow } from '../../base/process-tree.js';
import { environmentWith, NO_CONSOLE } from '../environment.js';
import { CompilerError, compilerTime, crash, hang, type Tool, timeLimit } from '../tool.js';
import type { Reply, Request } from './protocol.js';

const OUTPUT_TAIL = 2000;

interface Call {
  readonly name: string;
  readonly request: Request;
  resolve(reply: Reply): void;
  reject(refusal: CompilerError): void;
}

class Worker {
  /** Sent and not yet answered. The first is the one being worked on. */
  readonly #calls: Call[] = [];
  #child: ChildProcess | undefined;
  #timer: NodeJS.Timeout | undefined;
  #cancelGuard: (() => void) | undefined;

  constructor(private readonly prefixes: readonly string[]) {}

  call(name: string, request: Request): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#calls.length === 0) this.#watch();
      this.#calls.push({ name, request, resolve, reject });
      this.#send(request);
    });
  }

  stop(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }

  #send(request: Request): void {
    this.#child ??= this.#start();
    // A send fails only when the child has died, which its `close` reports.
    this.#child.send?.(request, () => {});
  }

  #start(): ChildProcess {
    const child = fork(scriptPath('src/compilers/worker/main'), [String(process.pid)], {
      env: environmentWith(this.prefixes),
      execArgv: [],
      ...NO_CONSOLE,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    adoptAlone(child);
    let output = '';
    const died = (cause: string | number | null): void => {
      if (this.#child !== child) return;
      // Ctrl-C reaches the whole process group, and is no shader's fault.
      if (cause === 'SIGINT') this.#restart();
      else this.#abandon((name) => crash(name, cause, output));
    };
    child.stderr?.on('data', (data) => {
      output = (output + data).slice(-OUTPUT_TAIL);
    });
    child.on('message', (reply: Reply & { readonly duration: number }) => {
      compilerTime.total += reply.duration;
      if (this.#child === child) this.#next()?.resolve(reply);
    });
    child.on('error', (error) => died(error.message));
    child.on('close', (status, signal) => died(signal ?? `exit code ${status}`));
    // Only the timer of a call under way keeps this process alive.
    for (const handle of [child, child.channel, child.stderr as Socket | null]) handle?.unref();
    return child;
  }

  #watch(): void {
    const limit = timeLimit();
    this.#timer = setTimeout(() => this.#abandon((name) => hang(name, limit)), limit);
    this.#cancelGuard = guardIfSlow();
  }

  #next(): Call | undefined {
    clearTimeout(this.#timer);
    this.#cancelGuard?.();
    const call = this.#calls.shift();
    if (this.#calls.length > 0) this.#watch();
    return call;
  }

  /** Blames the first call, and gives the others to a new process. */
  #abandon(blame: (name: string) => CompilerError): void {
    const call = this.#next();
    call?.reject(blame(call.name));
    this.#restart();
  }

  #restart(): void {
    this.stop();
    for (const { request } of this.#calls) this.#send(request);
  }
}

/** By the build of the library: two prefixes may hold different libraries of one name, and a rebuilt one must be loaded anew. */
const workers = new Map<string, Worker>();
const unloadable = new Set<string>();

function ask(name: string, identity: string, prefixes: readonly string[], request: Request): Promise<Reply> {
  const worker = workers.get(identity) ?? new Worker(prefixes);
  workers.set(identity, worker);
  return worker.call(name, request);
}

function bytesOf(reply: Reply): Uint8Array | undefined {
  if (reply.kind === 'refused') throw new CompilerError(reply.message.trim());
  return reply.kind === 'done' ? reply.bytes : undefined;
}

/** Where shaderc links to SPIRV-Tools, its worker can serve both. */
function identityFor({ libraries }: Tool): string {
  const own = libraries.split('\n');
  const covers = (identity: string): boolean => own.every((line) => identity.split('\n').includes(line));
  return workers.has(libraries) ? libraries : ([...workers.keys()].find(covers) ?? libraries);
}

export function hasWorker(tool: Tool): boolean {
  return workers.has(identityFor(tool));
}

/** Undefined where the tool has no library that loads. */
export async function callLibrary(tool: Tool, request: (library: string) => Request): Promise<Uint8Array | undefined> {
  const { library, prefix } = tool;
  if (!library || unloadable.has(library)) return undefined;
  const bytes = bytesOf(
    await ask(tool.name === 'glslc' ? 'shaderc' : tool.name, identityFor(tool), [prefix], request(library)),
  );
  if (!bytes) unloadable.add(library);
  return bytes;
}

export async function callNaga(request: Request): Promise<Uint8Array> {
  return required(bytesOf(await ask('naga', 'naga', [], request)), "naga's output");
}
