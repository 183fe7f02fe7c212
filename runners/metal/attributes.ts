// How a draw's vertex buffers feed a vertex function, or the kernel that stands for one before tessellation.
import { texelLayout } from '../../src/job/formats.js';
import type { Draw, VertexBuffer } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import type { Tables } from './argument-buffers.js';
import type { Gpu } from './device.js';
import { vertexFormat } from './formats.js';
import type { Id } from './objc.js';
import type { Resources } from './resources.js';

const VERTEX_ALIGNMENT = 4;

/** Metal has a family of descriptors for each kind of function, which differ in their step functions. */
interface Descriptors {
  attribute(location: number): Id<'MTLVertexAttributeDescriptor' | 'MTLAttributeDescriptor'>;
  layout(
    slot: number,
    step: VertexBuffer['stepMode'] | 'constant',
  ): Id<'MTLVertexBufferLayoutDescriptor' | 'MTLBufferLayoutDescriptor'>;
}

/** A layout that no attribute reads fails validation. */
export function streamsOf(draw: Draw): readonly VertexBuffer[] {
  return draw.vertexBuffers.filter(({ attributes }) => attributes.length > 0);
}

function describeStreams({ report: { limits } }: Gpu, draw: Draw, descriptors: Descriptors): void {
  for (const { slot, stride, stepMode, attributes, offset: start } of streamsOf(draw)) {
    if (slot < 0 || slot >= limits.maxBuffers) throw new Unsupported(`Metal has no vertex buffer slot ${slot}`);
    let end = 0;
    for (const { location, format, offset } of attributes) {
      if (location >= limits.maxVertexAttributes) throw new Unsupported(`Metal has no vertex attribute ${location}`);
      if ([start, stride, offset].some((bytes) => bytes % VERTEX_ALIGNMENT)) {
        throw new Unsupported(
          `Metal needs the stride and offsets of vertex attribute ${location} to be multiples of 4`,
        );
      }
      const attribute = descriptors.attribute(location);
      attribute.send('setFormat:', vertexFormat(format));
      attribute.send('setOffset:', offset);
      attribute.send('setBufferIndex:', slot);
      end = Math.max(end, offset + texelLayout(format, 'color').bytes);
    }
    if (stride > 0 && end > stride) throw new Unsupported(`Metal has no vertex attribute that runs past its stride`);
    // Metal has no stride of 0; the constant step function does the same.
    const layout = descriptors.layout(slot, stride === 0 ? 'constant' : stepMode);
    layout.send('setStride:', stride || alignUp(end, VERTEX_ALIGNMENT));
    layout.send('setStepRate:', stride === 0 ? 0 : 1);
  }
}

export function vertexDescriptor(gpu: Gpu, draw: Draw): Id<'MTLVertexDescriptor'> {
  const descriptor = gpu.runtime.create('MTLVertexDescriptor');
  const steps = { constant: 'Constant', vertex: 'PerVertex', instance: 'PerInstance' } as const;
  describeStreams(gpu, draw, {
    attribute: (location) => descriptor.send('attributes').send('objectAtIndexedSubscript:', location),
    layout(slot, step) {
      const layout = descriptor.send('layouts').send('objectAtIndexedSubscript:', slot);
      layout.send('setStepFunction:', steps[step]);
      return layout;
    },
  });
  return descriptor;
}

/** The kernel's grid is vertices by instances. An indexed draw's indices are in its buffer at `indices.binding`. */
export function stageInputDescriptor(
  gpu: Gpu,
  draw: Draw,
  indices: { readonly binding: number; readonly stride: number },
): Id<'MTLStageInputOutputDescriptor'> {
  const descriptor = gpu.runtime.create('MTLStageInputOutputDescriptor');
  const vertex = draw.indices ? 'ThreadPositionInGridXIndexed' : 'ThreadPositionInGridX';
  const steps = { constant: 'Constant', vertex, instance: 'ThreadPositionInGridY' } as const;
  describeStreams(gpu, draw, {
    attribute: (location) => descriptor.send('attributes').send('objectAtIndexedSubscript:', location),
    layout(slot, step) {
      const layout = descriptor.send('layouts').send('objectAtIndexedSubscript:', slot);
      layout.send('setStepFunction:', steps[step]);
      return layout;
    },
  });
  descriptor.send('setIndexType:', indices.stride === 2 ? 'UInt16' : 'UInt32');
  descriptor.send('setIndexBufferIndex:', indices.binding);
  return descriptor;
}

export function setVertexBuffers(tables: Tables, resources: Resources, draw: Draw): void {
  for (const { buffer, offset, slot } of streamsOf(draw)) tables.buffer(resources.buffer(buffer).id, offset, slot);
}
