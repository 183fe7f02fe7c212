// A runner's process, and the way from a sketch to a job in that backend's language.
import { required } from '../../../src/base/errors.js';
import { createCompilers } from '../../../src/compilers/create.js';
import { cacheDirectory } from '../../../src/compilers/environment.js';
import { runnerEnvironment } from '../../../src/harness/runner-environment.js';
import { RunnerProcess } from '../../../src/harness/runner-process.js';
import type { Code } from '../../../src/interface/module.js';
import type { Command, Job } from '../../../src/job/job.js';
import type { Backend } from '../../../src/job/runner.js';
import { SHADERS, type Sources } from './shaders.js';
import type { Sketch } from './sketch.js';

const compilers = createCompilers({ cache: true });

const LANGUAGES: Record<Backend, (sources: Sources) => Promise<Code>> = {
  dawn: async ({ wgsl }) => wgsl,
  metal: async ({ msl }) => `#include <metal_stdlib>\nusing namespace metal;\n${msl}\n`,
  async vulkan({ glsl, stage }) {
    const content = `#version 450\n${glsl}\n`;
    const [compiled] = await compilers.compile({ file: 'conformance.glsl', language: 'glsl', stage, content });
    return required(compiled, 'the module').code;
  },
};

function adapt(command: Command, backend: Backend): Command {
  if (command.kind !== 'draw' && command.kind !== 'dispatch') return command;
  const stages = command.stages.map((stage) => (backend === 'vulkan' ? { ...stage, entryPoint: 'main' } : stage));
  if (command.kind === 'draw') return { ...command, stages, flipViewport: backend === 'vulkan' };
  return { ...command, stages, workgroupSize: backend === 'metal' ? command.workgroupSize : undefined };
}

export function startRunner(backend: Backend, more: { device?: string; cache?: boolean } = {}) {
  const environment = runnerEnvironment(backend);
  return RunnerProcess.start({
    backend,
    environment,
    validation: true,
    cache: true,
    cacheDirectory: cacheDirectory(),
    ...more,
  });
}

export async function openBench(backend: Backend) {
  const runner = await startRunner(backend);

  async function jobOf(sketch: Sketch): Promise<Job> {
    const shaders = sketch.shaders.map(async (label) => ({ label, code: await LANGUAGES[backend](SHADERS[label]) }));
    const commands = sketch.commands.map((command) => adapt(command, backend));
    return { ...sketch, shaders: await Promise.all(shaders), commands };
  }

  async function run(sketch: Sketch, edit = (job: Job) => job) {
    const outcome = await runner.run(edit(await jobOf(sketch)));
    return outcome.kind === 'done'
      ? { ...outcome, reads: outcome.reads.map((read) => Uint8Array.from(read)) }
      : outcome;
  }

  return { runner, run };
}

export type Bench = Awaited<ReturnType<typeof openBench>>;
