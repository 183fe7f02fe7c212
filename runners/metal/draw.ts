// A draw of points, lines or triangles from a vertex function.
import type { Draw } from '../../src/job/job.js';
import { required } from '../../src/job/runner.js';
import { setVertexBuffers, streamsOf, vertexDescriptor } from './attributes.js';
import { Bindings } from './bindings.js';
import { type RenderEncoder, stageEncoder } from './encoders.js';
import type { Functions } from './functions.js';
import { renderDescriptor } from './pipeline.js';
import { renderDraw } from './render.js';
import { createBuffer, type Resources } from './resources.js';
import { PRIMITIVE_TYPES } from './support.js';

const INDEX_BYTES = { uint8: 1, uint16: 2, uint32: 4 } as const;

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

export function drawVertices(resources: Resources, all: Functions, draw: Draw): void {
  const { gpu } = resources;
  const functions = all.ofDraw(draw, { vertex: 'Vertex' });
  const descriptor = renderDescriptor(resources, functions, draw);
  if (streamsOf(draw).length > 0) descriptor.send('setVertexDescriptor:', vertexDescriptor(gpu, draw));
  const pipeline = gpu.device.send('newRenderPipelineStateWithDescriptor:error:', descriptor);
  const bindings = new Bindings(resources, draw);
  const isEmpty = Math.min(draw.count, draw.instances) <= 0;
  renderDraw(resources, draw, { pipeline, functions, bindings, isEmpty }, (encoder) => {
    setVertexBuffers(stageEncoder(encoder, 'Vertex'), resources, draw);
    drawPrimitives(encoder, resources, draw);
  });
  bindings.finish();
}
