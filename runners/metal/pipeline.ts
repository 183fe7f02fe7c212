// The state objects of a draw.
import { formatOf } from '../../src/job/formats.js';
import type { ColorTarget, Draw } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import type { DepthStencilState, StencilFace } from '../../src/job/state.js';
import type { Gpu } from './device.js';
import { BLEND_FACTORS, stateOf } from './formats.js';
import type { RenderFunction } from './functions.js';
import type { Id } from './objc.js';
import type { Resources } from './resources.js';

/** In the order of a job's bits, which is the reverse of Metal's. */
const CHANNELS = ['Red', 'Green', 'Blue', 'Alpha'] as const;

function describeTarget(
  slot: Id<'MTLRenderPipelineColorAttachmentDescriptor'>,
  { writeMask, blend }: ColorTarget,
): void {
  slot.send(
    'setWriteMask:',
    CHANNELS.filter((_, bit) => writeMask & (1 << bit)),
  );
  if (!blend) return;
  slot.send('setBlendingEnabled:', true);
  slot.send('setRgbBlendOperation:', stateOf('MTLBlendOperation', blend.color.operation));
  slot.send('setSourceRGBBlendFactor:', BLEND_FACTORS[blend.color.srcFactor]);
  slot.send('setDestinationRGBBlendFactor:', BLEND_FACTORS[blend.color.dstFactor]);
  slot.send('setAlphaBlendOperation:', stateOf('MTLBlendOperation', blend.alpha.operation));
  slot.send('setSourceAlphaBlendFactor:', BLEND_FACTORS[blend.alpha.srcFactor]);
  slot.send('setDestinationAlphaBlendFactor:', BLEND_FACTORS[blend.alpha.dstFactor]);
}

/** The fragment function and the attachments, which every kind of draw has alike. */
export function describeOutput(
  descriptor: Id<'MTLRenderPipelineDescriptor' | 'MTLMeshRenderPipelineDescriptor'>,
  resources: Resources,
  functions: readonly RenderFunction[],
  draw: Draw,
): void {
  const { gpu } = resources;
  for (const { type, id } of functions) if (type === 'Fragment') descriptor.send('setFragmentFunction:', id);
  draw.targets.forEach((target, index) => {
    if (!target) return;
    if (index >= gpu.report.limits.maxColorAttachments) throw new Unsupported(`Metal has no colour target ${index}`);
    const slot = descriptor.send('colorAttachments').send('objectAtIndexedSubscript:', index);
    slot.send('setPixelFormat:', resources.texture(target.image).format);
    describeTarget(slot, target);
  });
  if (draw.depthStencil) {
    const { image, format } = resources.texture(draw.depthStencil.image);
    const { depth, stencil } = formatOf(image.format).aspects;
    if (depth) descriptor.send('setDepthAttachmentPixelFormat:', format);
    if (stencil) descriptor.send('setStencilAttachmentPixelFormat:', format);
  }
  const attachment = draw.depthStencil ?? draw.targets.find(Boolean);
  if (attachment) descriptor.send('setRasterSampleCount:', resources.texture(attachment.image).image.samples);
}

/** The caller adds how the vertex function gets its input. */
export function renderDescriptor(
  resources: Resources,
  functions: readonly RenderFunction[],
  draw: Draw,
): Id<'MTLRenderPipelineDescriptor'> {
  const descriptor = resources.gpu.runtime.create('MTLRenderPipelineDescriptor');
  for (const { type, id } of functions) if (type === 'Vertex') descriptor.send('setVertexFunction:', id);
  if (draw.rasterizerDiscard) descriptor.send('setRasterizationEnabled:', false);
  describeOutput(descriptor, resources, functions, draw);
  return descriptor;
}

function stencilDescriptor({ runtime }: Gpu, face: StencilFace): Id<'MTLStencilDescriptor'> {
  const descriptor = runtime.create('MTLStencilDescriptor');
  descriptor.send('setStencilCompareFunction:', stateOf('MTLCompareFunction', face.compare));
  descriptor.send('setStencilFailureOperation:', stateOf('MTLStencilOperation', face.failOp));
  descriptor.send('setDepthFailureOperation:', stateOf('MTLStencilOperation', face.depthFailOp));
  descriptor.send('setDepthStencilPassOperation:', stateOf('MTLStencilOperation', face.passOp));
  descriptor.send('setReadMask:', face.readMask & 0xff);
  descriptor.send('setWriteMask:', face.writeMask & 0xff);
  return descriptor;
}

/** Validation refuses a test of an aspect that the attachment lacks. */
export function depthStencilState(gpu: Gpu, state: DepthStencilState, format: string): Id<'MTLDepthStencilState'> {
  const { aspects } = formatOf(format);
  const descriptor = gpu.runtime.create('MTLDepthStencilDescriptor');
  if (aspects.depth) {
    descriptor.send('setDepthCompareFunction:', stateOf('MTLCompareFunction', state.depthCompare));
    descriptor.send('setDepthWriteEnabled:', state.depthWrite);
  }
  if (aspects.stencil && state.stencil) {
    descriptor.send('setFrontFaceStencil:', stencilDescriptor(gpu, state.stencil.front));
    descriptor.send('setBackFaceStencil:', stencilDescriptor(gpu, state.stencil.back));
  }
  return gpu.device.send('newDepthStencilStateWithDescriptor:', descriptor);
}
