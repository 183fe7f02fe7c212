// Runs jobs on Dawn. Each command is submitted alone inside an error scope, so that an error has one owner.

import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Dispatch, Draw, Job, Outcome, Rejection } from '../../src/job/job.js';
import { Rejected, type Runner, type RunnerOptions, Unsupported } from '../../src/job/runner.js';
import { endRunner } from '../common/failure.js';
import { openDevice } from './adapter.js';
import { groupsOf, setBindGroups } from './bindings.js';
import { checked, gist, settle, submit } from './device.js';
import { draw } from './draw.js';
import { isTranslated, Pipelines } from './pipelines.js';
import { Resources } from './resources.js';
import { isLack } from './support.js';
import { type Read, transfer } from './transfer.js';

/** Jobs run plus modules and pipelines built, between collections. */
const COLLECT_EVERY = 256;

/** Only the collector frees Dawn's pipelines, and it cannot see that a small wrapper holds megabytes. */
function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
}

async function dispatch(resources: Resources, pipelines: Pipelines, command: Dispatch): Promise<void> {
  const groups = groupsOf(resources, command.bindings);
  const pipeline = await pipelines.compute(resources.job, command, groups);
  submit(resources.device, (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    setBindGroups(resources.device, pass, pipeline, groups, command);
    pass.dispatchWorkgroups(...command.groups);
    pass.end();
  });
}

/** Returns Dawn's words if it refused the command. */
async function runProgram(
  resources: Resources,
  pipelines: Pipelines,
  command: Draw | Dispatch,
): Promise<string | undefined> {
  try {
    const { error } = await checked(resources.device, () =>
      command.kind === 'draw' ? draw(resources, pipelines, command) : dispatch(resources, pipelines, command),
    );
    return error;
  } catch (error) {
    if (error instanceof Rejected) return error.message;
    throw error;
  }
}

async function runJob(resources: Resources, pipelines: Pipelines): Promise<Outcome> {
  const { device, job } = resources;
  await resources.create();
  const pending: Read[] = [];
  const rejections: Rejection[] = [];
  for (const [index, command] of job.commands.entries()) {
    if (command.kind === 'draw' || command.kind === 'dispatch') {
      const message = await runProgram(resources, pipelines, command);
      if (!message) continue;
      if (isLack(message, isTranslated(job, command))) throw new Unsupported(`WebGPU cannot do this: ${gist(message)}`);
      rejections.push({ command: index, message });
    } else {
      const { error } = await checked(device, () => transfer(resources, command, pending));
      if (error) rejections.push({ command: null, message: error });
    }
  }
  // Work that hangs or loses the device must do so in its own job, even if nothing reads its result.
  await settle(device.queue.onSubmittedWorkDone());
  return { kind: 'done', reads: await Promise.all(pending.map((read) => read())), rejections };
}

export async function openDawn(options: RunnerOptions): Promise<Runner> {
  const { device, report } = await openDevice(options.device);
  const pipelines = new Pipelines(device, options.cache);
  // Outside the scopes there remain Dawn's internal errors and lack of memory. No result can be trusted after those.
  let fault: string | undefined;
  device.onuncapturederror = ({ error }) => {
    fault ??= `Dawn failed: ${error.message}`;
  };
  void device.lost.then(({ message }) => {
    fault ??= `the device was lost: ${message}`;
  });
  let jobs = 0;
  let collectedAt = 0;

  async function run(job: Job): Promise<Outcome> {
    const resources = new Resources(device, job);
    const [result] = await Promise.allSettled([runJob(resources, pipelines)]);
    if (fault) endRunner(fault);
    resources.destroy();
    pipelines.trim();
    if (++jobs + pipelines.built >= collectedAt + COLLECT_EVERY) {
      collectedAt = jobs + pipelines.built;
      collectGarbage();
    }
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }

  return { report, run };
}
