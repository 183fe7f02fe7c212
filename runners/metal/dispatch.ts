import type { Dispatch, Triple } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { Bindings } from './bindings.js';
import { compute } from './device.js';
import { kernelEncoder } from './encoders.js';
import type { Functions } from './functions.js';
import type { Resources } from './resources.js';
import { checkThreads, computePipeline, sizeOf } from './threadgroups.js';

const THREADGROUP_ALIGNMENT = 16;

export function dispatch(resources: Resources, functions: Functions, command: Dispatch): void {
  const { gpu } = resources;
  const { groups, workgroupSize = [1, 1, 1], threadgroupMemory = [] } = command;
  const stage = required(command.stages[0], "a dispatch's stage");
  const kernel = functions.get(stage, 'Kernel');
  const pipeline = computePipeline(gpu, kernel);
  checkThreads(workgroupSize, pipeline.send('maxTotalThreadsPerThreadgroup'), 'kernel');
  const lengths = threadgroupMemory.map(({ index, size }) => [alignUp(size, THREADGROUP_ALIGNMENT), index] as const);
  const mostBytes = gpu.report.limits.maxThreadgroupMemoryLength;
  if (lengths.reduce((sum, [length]) => sum + length, 0) > mostBytes) {
    throw new Unsupported(`the kernel needs more than the device's ${mostBytes} bytes of threadgroup memory`);
  }
  // Validation refuses an empty grid.
  if (groups.includes(0)) return;

  // A vertex stage that became a kernel learns its count of vertices from the stage-in region.
  const readsRegion = /\bgrid_(origin|size)\b/.test(String(resources.job.shaders[stage.shader]?.code));
  const threads: Triple = [groups[0] * workgroupSize[0], groups[1] * workgroupSize[1], groups[2] * workgroupSize[2]];
  const bindings = new Bindings(resources, command);
  compute(gpu, (encoder) => {
    encoder.send('setComputePipelineState:', pipeline);
    bindings.apply('compute', kernel, kernelEncoder(encoder));
    for (const entry of lengths) encoder.send('setThreadgroupMemoryLength:atIndex:', ...entry);
    if (readsRegion) encoder.send('setStageInRegion:', { x: 0, y: 0, z: 0, ...sizeOf(threads) });
    encoder.send('dispatchThreadgroups:threadsPerThreadgroup:', sizeOf(groups), sizeOf(workgroupSize));
  });
  bindings.finish();
}
