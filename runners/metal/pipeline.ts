// The state objects of a draw.
import { formatOf, texelLayout } from '../../src/job/formats.js';
import type { ColorTarget, Draw, Stage, VertexBuffer } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import type { DepthStencilState, StencilFace } from '../../src/job/state.js';
import { alignUp } from '../common/layout.js';
import type { Gpu } from './device.js';
import type { RenderStage } from './encoders.js';
import { BLEND_FACTORS, stateOf, vertexFormat } from './formats.js';
import type { Id } from './objc.js';
import type { Resources } from './resources.js';

const VERTEX_ALIGNMENT = 4;
/** In the order of a job's bits, which is the reverse of Metal's. */
const CHANNELS = ['Red', 'Green', 'Blue', 'Alpha'] as const;

function vertexDescriptor(
  { runtime, report: { limits } }: Gpu,
  streams: readonly VertexBuffer[],
): Id<'MTLVertexDescriptor'> {
  const descriptor = runtime.create('MTLVertexDescriptor');
  for (const { slot, stride, stepMode, attributes, offset: start } of streams) {
    if (slot < 0 || slot >= limits.maxBuffers) throw new Unsupported(`Metal has no vertex buffer slot ${slot}`);
    let end = 0;
    for (const { location, format, offset } of attributes) {
      if (location >= limits.maxVertexAttributes) throw new Unsupported(`Metal has no vertex attribute ${location}`);
      if ([start, stride, offset].some((bytes) => bytes % VERTEX_ALIGNMENT)) {
        throw new Unsupported(
          `Metal needs the stride and offsets of vertex attribute ${location} to be multiples of 4`,
        );
      }
      const attribute = descriptor.send('attributes').send('objectAtIndexedSubscript:', location);
      attribute.send('setFormat:', vertexFormat(format));
      attribute.send('setOffset:', offset);
      attribute.send('setBufferIndex:', slot);
      end = Math.max(end, offset + texelLayout(format, 'color').bytes);
    }
    if (stride > 0 && end > stride) throw new Unsupported(`Metal has no vertex attribute that runs past its stride`);
    // Metal has no stride of 0; the constant step function does the same.
    const layout = descriptor.send('layouts').send('objectAtIndexedSubscript:', slot);
    layout.send('setStride:', stride || alignUp(end, VERTEX_ALIGNMENT));
    layout.send('setStepFunction:', stride === 0 ? 'Constant' : stepMode === 'vertex' ? 'PerVertex' : 'PerInstance');
    layout.send('setStepRate:', stride === 0 ? 0 : 1);
  }
  return descriptor;
}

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

/** A layout that no attribute reads fails validation. */
export function streamsOf(draw: Draw): readonly VertexBuffer[] {
  return draw.vertexBuffers.filter(({ attributes }) => attributes.length > 0);
}

/** A stage that the render pass runs, as Metal's kind of function. */
export interface RenderFunction {
  readonly stage: Stage;
  readonly type: RenderStage;
  readonly id: Id<'MTLFunction'>;
}

export function renderPipeline(
  resources: Resources,
  functions: readonly RenderFunction[],
  draw: Draw,
): Id<'MTLRenderPipelineState'> {
  const { gpu } = resources;
  const descriptor = gpu.runtime.create('MTLRenderPipelineDescriptor');
  for (const { type, id } of functions)
    descriptor.send(type === 'Vertex' ? 'setVertexFunction:' : 'setFragmentFunction:', id);
  const streams = streamsOf(draw);
  if (streams.length > 0) descriptor.send('setVertexDescriptor:', vertexDescriptor(gpu, streams));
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
  return gpu.device.send('newRenderPipelineStateWithDescriptor:error:', descriptor);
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
