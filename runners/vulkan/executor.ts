// Runs jobs on one logical device: one command buffer and one submit each.

import type { Job, Outcome, Rejection } from '../../src/job/job.js';
import { Rejected, Unsupported } from '../../src/job/runner.js';
import { levelLayout } from '../common/layout.js';
import { type LogicalDevice, Scope } from './device.js';
import { lackBehind } from './lacks.js';
import { VulkanError } from './loader.js';
import { Memory } from './memory.js';
import { Pipelines } from './pipelines.js';
import { recordProgram } from './programs.js';
import { JobResources } from './resources.js';
import { type Read, recordTransfer } from './transfers.js';

/** What a job that the layers stopped gives in place of its reads. */
function blankReads(job: Job): Uint8Array[] {
  return job.commands.flatMap((command) => {
    if (command.kind === 'read-buffer') return new Uint8Array(job.buffers[command.from]?.size ?? 0);
    return command.kind === 'read-image' ? new Uint8Array(levelLayout(job, command.from).packedBytes) : [];
  });
}

export class Executor {
  readonly device: LogicalDevice;
  readonly #memory: Memory;
  readonly #pipelines: Pipelines;

  constructor(device: LogicalDevice, cache: boolean) {
    this.device = device;
    this.#memory = new Memory(device);
    this.#pipelines = new Pipelines(device, cache);
  }

  /** Gives up once the layers object to anything but a draw or dispatch: they drop the call, and the rest would echo it. */
  #record(job: Job, scope: Scope, rejections: Rejection[]): Read[] | undefined {
    const { device } = this;
    const reads: Read[] = [];
    device.begin();
    const resources = new JobResources(job, device, this.#memory, scope);
    for (const [index, command] of job.commands.entries()) {
      if (this.#collect(rejections)) return undefined;
      device.barrier();
      try {
        if (command.kind === 'draw' || command.kind === 'dispatch') recordProgram(resources, this.#pipelines, command);
        else {
          const read = recordTransfer(resources, command);
          if (read) reads.push(read);
        }
      } catch (error) {
        if (!(error instanceof Rejected)) throw error;
        rejections.push({ command: index, message: error.message });
      }
    }
    device.barrier();
    return this.#collect(rejections) ? undefined : reads;
  }

  /** Whether the layers had anything to say. */
  #collect(rejections: Rejection[]): boolean {
    const { adapter } = this.device;
    const errors = adapter.instance.messages.takeErrors();
    const lack = lackBehind(errors, adapter);
    if (lack) throw lack;
    for (const message of errors) rejections.push({ command: null, message });
    return errors.length > 0;
  }

  async #execute(job: Job, scope: Scope, rejections: Rejection[]): Promise<Uint8Array[] | undefined> {
    try {
      const pending = this.#record(job, scope, rejections);
      if (!pending) return undefined;
      this.#memory.synchronize('flush');
      await this.device.submit();
      this.#memory.synchronize('invalidate');
      return pending.map((read) => read());
    } catch (error) {
      if (!(error instanceof VulkanError)) throw error;
      if (error.outOfMemory) throw new Unsupported(`the device has too little memory: ${error.message}`);
      if (error.droppedByLayers && this.#collect(rejections)) return undefined;
      throw error;
    }
  }

  #release(scope: Scope): void {
    this.device.reset();
    scope.destroy();
    this.#memory.release(true);
    this.#pipelines.trim();
  }

  /** After a `VulkanError` the device must not be used again. Nothing is released then, as that could fail in turn. */
  async run(job: Job): Promise<Outcome> {
    const scope = new Scope(this.device.handle);
    const rejections: Rejection[] = [];
    try {
      const reads = await this.#execute(job, scope, rejections);
      this.#release(scope);
      this.#collect(rejections);
      return { kind: 'done', reads: reads ?? blankReads(job), rejections };
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      this.#release(scope);
      this.device.adapter.instance.messages.takeErrors();
      throw error;
    }
  }

  destroy(): void {
    this.#pipelines.destroy();
    this.#memory.release(false);
    this.device.destroy();
  }
}
