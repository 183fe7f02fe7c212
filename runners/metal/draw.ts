import type { Draw, Rectangle } from '../../src/job/job.js';
import { required } from '../../src/job/runner.js';
import { Bindings } from './bindings.js';
import { render } from './device.js';
import { type RenderEncoder, stageEncoder } from './encoders.js';
import { stateOf } from './formats.js';
import type { Functions } from './functions.js';
import { drawPass } from './pass.js';
import { depthStencilState, type RenderFunction, renderPipeline, streamsOf } from './pipeline.js';
import { createBuffer, type Resources } from './resources.js';
import { PRIMITIVE_TYPES } from './support.js';

const INDEX_BYTES = { uint8: 1, uint16: 2, uint32: 4 } as const;

/** Validation refuses a scissor that leaves the render area. */
function scissorOf({ scissor, size }: Draw): Rectangle {
  const { x, y, width, height } = scissor ?? { x: 0, y: 0, width: size[0], height: size[1] };
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  return { x: left, y: top, width: Math.min(x + width, size[0]) - left, height: Math.min(y + height, size[1]) - top };
}

function setState(encoder: RenderEncoder, resources: Resources, draw: Draw): void {
  const { primitive, depthStencil, blendConstant, size } = draw;
  const whole = { x: 0, y: 0, width: size[0], height: size[1], minDepth: 0, maxDepth: 1 };
  const { x, y, width, height, minDepth, maxDepth } = draw.viewport ?? whole;
  encoder.send('setViewport:', { originX: x, originY: y, width, height, znear: minDepth, zfar: maxDepth });
  encoder.send('setScissorRect:', scissorOf(draw));
  encoder.send('setFrontFacingWinding:', primitive.frontFace === 'ccw' ? 'CounterClockwise' : 'Clockwise');
  encoder.send('setCullMode:', stateOf('MTLCullMode', primitive.cullMode));
  if (primitive.polygonMode === 'line') encoder.send('setTriangleFillMode:', 'Lines');
  if (primitive.unclippedDepth) encoder.send('setDepthClipMode:', 'Clamp');
  if (blendConstant) encoder.send('setBlendColorRed:green:blue:alpha:', ...blendConstant);
  if (!depthStencil) return;
  const { depthBias: bias, stencil, image } = depthStencil;
  encoder.send(
    'setDepthStencilState:',
    depthStencilState(resources.gpu, depthStencil, resources.texture(image).image.format),
  );
  if (bias) encoder.send('setDepthBias:slopeScale:clamp:', bias.constant, bias.slopeScale, bias.clamp);
  if (stencil)
    encoder.send('setStencilFrontReferenceValue:backReferenceValue:', stencil.front.reference, stencil.back.reference);
}

function setVertexBuffers(encoder: RenderEncoder, resources: Resources, draw: Draw): void {
  for (const { buffer, offset, slot } of streamsOf(draw)) {
    encoder.send('setVertexBuffer:offset:atIndex:', resources.buffer(buffer).id, offset, slot);
  }
}

function drawPrimitives(encoder: RenderEncoder, resources: Resources, draw: Draw): void {
  const { primitive, indices, first, count, instances, firstInstance } = draw;
  const type = required(PRIMITIVE_TYPES[primitive.topology], primitive.topology);
  if (!indices) {
    encoder.send(
      'drawPrimitives:vertexStart:vertexCount:instanceCount:baseInstance:',
      type,
      first,
      count,
      instances,
      firstInstance,
    );
    return;
  }
  // The indices are copied, since Metal has none of 8 bits and wants their offset to be a multiple of 4.
  const width = INDEX_BYTES[indices.format];
  let used = resources.buffer(indices.buffer).bytes.subarray(first * width, (first + count) * width);
  if (width === 1) {
    const restarts = primitive.topology.endsWith('strip');
    used = new Uint8Array(Uint16Array.from(used, (index) => (restarts && index === 0xff ? 0xffff : index)).buffer);
  }
  const { id } = createBuffer(resources.gpu, used.length, used);
  encoder.send(
    'drawIndexedPrimitives:indexCount:indexType:indexBuffer:indexBufferOffset:instanceCount:baseVertex:baseInstance:',
    type,
    count,
    width === 4 ? 'UInt32' : 'UInt16',
    id,
    0,
    instances,
    indices.baseVertex,
    firstInstance,
  );
}

export function draw(resources: Resources, functions: Functions, command: Draw): void {
  const rendering = command.stages.map((each): RenderFunction => {
    const type = each.stage === 'vertex' ? 'Vertex' : 'Fragment';
    return { stage: each.stage, type, id: functions.get(each, type) };
  });
  const pipeline = renderPipeline(resources, rendering, command);
  const bindings = new Bindings(resources, command);
  const { width, height } = scissorOf(command);
  render(resources.gpu, drawPass(resources, command), (encoder) => {
    // Validation refuses an empty draw. The pass still runs, for its resolves.
    if (Math.min(command.count, command.instances, width, height) <= 0) return;
    encoder.send('setRenderPipelineState:', pipeline);
    setState(encoder, resources, command);
    for (const { stage, type, id } of rendering) bindings.apply(stage, id, stageEncoder(encoder, type));
    setVertexBuffers(encoder, resources, command);
    drawPrimitives(encoder, resources, command);
  });
  bindings.finish();
}
