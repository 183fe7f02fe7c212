// Runs jobs on whichever library answers. Each command is waited for, so each sees all that the earlier ones wrote.

import type { Draw, Job, Outcome, Rejection } from '../../src/job/job.js';
import type { Runner } from '../../src/job/runner.js';
import { Rejected } from '../../src/job/runner.js';
import { type Gpu, openGpu } from './device.js';
import { dispatch } from './dispatch.js';
import { drawVertices } from './draw.js';
import { Functions } from './functions.js';
import type { MetalLibrary } from './library.js';
import { drawMeshes } from './mesh.js';
import { MetalError } from './objc.js';
import { Resources } from './resources.js';
import { checkSupport } from './support.js';
import { drawPatches } from './tessellation.js';
import { transfer, zeroImages } from './transfers.js';

function draw(resources: Resources, functions: Functions, command: Draw): void {
  if (command.groups) drawMeshes(resources, functions, command, command.groups);
  else if (command.tessellation) drawPatches(resources, functions, command, command.tessellation);
  else drawVertices(resources, functions, command);
}

function runCommands(gpu: Gpu, job: Job, reads: Uint8Array[], rejections: Rejection[]): void {
  /** A call that fails costs its own step, and the rest still run. */
  function attempt(index: number | null, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof MetalError || error instanceof Rejected)) throw error;
      rejections.push({ command: error instanceof Rejected ? index : null, message: error.message });
    }
  }

  attempt(null, () => {
    const resources = new Resources(gpu, job);
    const functions = new Functions(gpu, job.shaders);
    gpu.runtime.scope(() => zeroImages(resources));
    job.commands.forEach((command, index) => {
      gpu.runtime.scope(() => {
        if (command.kind === 'draw') attempt(index, () => draw(resources, functions, command));
        else if (command.kind === 'dispatch') attempt(index, () => dispatch(resources, functions, command));
        else transfer(resources, command, reads);
      });
    });
  });
}

export interface MetalRunner extends Runner {
  run(job: Job): Outcome;
}

export function createRunner(library: MetalLibrary, device?: string): MetalRunner {
  const gpu = openGpu(library, device);
  return {
    report: gpu.report,
    run(job: Job): Outcome {
      checkSupport(job, gpu.report);
      const reads: Uint8Array[] = [];
      const rejections: Rejection[] = [];
      const misuses = library.audit(() => gpu.runtime.scope(() => runCommands(gpu, job, reads, rejections)));
      return {
        kind: 'done',
        reads,
        rejections: [...misuses.map((message) => ({ command: null, message })), ...rejections],
      };
    },
  };
}
