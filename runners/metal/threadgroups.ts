// What kernels, object functions and mesh functions share.
import type { Triple } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import type { Gpu } from './device.js';
import type { Id } from './objc.js';

export function sizeOf([width, height, depth]: Triple): Record<'width' | 'height' | 'depth', number> {
  return { width, height, depth };
}

/** `owner` names the kind of function whose limit `most` is. */
export function checkThreads(size: Triple, most: number, owner: string): void {
  if (size[0] * size[1] * size[2] > most)
    throw new Unsupported(`a threadgroup of ${size.join(' by ')} is past this ${owner}'s ${most} threads`);
}

export function computePipeline(
  { runtime, device }: Gpu,
  kernel: Id<'MTLFunction'>,
  stageInput?: Id<'MTLStageInputOutputDescriptor'>,
): Id<'MTLComputePipelineState'> {
  const descriptor = runtime.create('MTLComputePipelineDescriptor');
  descriptor.send('setComputeFunction:', kernel);
  if (stageInput) descriptor.send('setStageInputDescriptor:', stageInput);
  return device.send('newComputePipelineStateWithDescriptor:options:reflection:error:', descriptor, 'None', null);
}
