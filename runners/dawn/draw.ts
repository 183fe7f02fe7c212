import type { Attachment, Draw, Rectangle } from '../../src/job/job.js';
import { colorAttachment, depthStencilAttachment, layerView } from './attachments.js';
import { groupsOf, setBindGroups } from './bindings.js';
import { submit } from './device.js';
import type { Pipelines } from './pipelines.js';
import { BufferUsage, type Resources, TextureUsage } from './resources.js';
import { indexFormat, renderState } from './state.js';
import { lacks } from './support.js';
import { readBuffer } from './transfer.js';

/** WebGPU has no 8-bit indices, so they are widened; a strip's restart index stays all ones. */
async function indexBuffer(resources: Resources, { indices, primitive }: Draw): Promise<GPUBuffer | undefined> {
  if (!indices) return undefined;
  const buffer = resources.buffer(indices.buffer);
  if (indices.format !== 'uint8') return buffer;
  const narrow = await readBuffer(resources, buffer, resources.bufferSize(indices.buffer))();
  const restarts = primitive.topology.endsWith('strip');
  const data = new Uint8Array(
    Uint16Array.from(narrow, (index) => (restarts && index === 0xff ? 0xffff : index)).buffer,
  );
  return resources.newBuffer({ label: buffer.label, size: data.length, data }, BufferUsage.INDEX);
}

/** With no fragment stage no colour is written, and WebGPU wants no target. */
function colorTargets({ stages, targets }: Draw): Draw['targets'] {
  if (stages.some(({ stage }) => stage === 'fragment')) return targets;
  return targets.some((target) => target?.resolve !== undefined) ? lacks('resolve without a fragment stage') : [];
}

function depthStencilTexture(resources: Resources, { depthStencil, targets, size }: Draw): GPUTexture | undefined {
  if (depthStencil) return resources.texture(depthStencil.image);
  if (targets.some(Boolean)) return undefined;
  // A pass needs an attachment, even where its shaders write only to storage.
  return resources.newTexture(
    { label: 'render area', format: 'stencil8', dimension: '2d', size: [...size, 1], mipLevels: 1, samples: 1 },
    TextureUsage.RENDER_ATTACHMENT,
  );
}

function checkOneSize(resources: Resources, attachments: readonly Attachment[]): void {
  const sizes = attachments.map(({ image, mipLevel }) => {
    const { width, height } = resources.texture(image);
    return [width, height].map((extent) => Math.max(1, extent >> mipLevel)).join('x');
  });
  if (new Set(sizes).size > 1) lacks(`draws into attachments of different sizes (${sizes.join(', ')})`);
}

/** WebGPU refuses a scissor that leaves the attachment, and has no render area but the scissor. */
function scissorRect(rectangle: Rectangle, area: Rectangle): [number, number, number, number] {
  const clamp = (value: number, limit: number): number => Math.min(Math.max(value, 0), limit);
  const [x, y] = [clamp(rectangle.x, area.width), clamp(rectangle.y, area.height)];
  const right = clamp(rectangle.x + rectangle.width, area.width);
  return [x, y, right - x, clamp(rectangle.y + rectangle.height, area.height) - y];
}

export async function draw(resources: Resources, pipelines: Pipelines, command: Draw): Promise<void> {
  const { device, job } = resources;
  const { depthStencil, indices, count, instances, first, firstInstance } = command;
  const targets = colorTargets(command);
  const area = { x: 0, y: 0, width: command.size[0], height: command.size[1] };
  const viewport = command.viewport ?? { ...area, minDepth: 0, maxDepth: 1 };
  if (viewport.width < 0 || viewport.height < 0) lacks('viewports of negative size');
  if (viewport.minDepth > viewport.maxDepth) lacks('viewports whose depth range is reversed');
  const attachments = [...targets, depthStencil].filter((each) => each !== null && each !== undefined);
  checkOneSize(resources, attachments);
  const samples = attachments[0] ? resources.texture(attachments[0].image).sampleCount : 1;
  const depth = depthStencilTexture(resources, { ...command, targets });
  const groups = groupsOf(resources, command.bindings);
  const pipeline = await pipelines.render(job, command, groups, renderState(resources, command, depth, samples));
  const indexData = await indexBuffer(resources, command);

  submit(device, (encoder) => {
    const pass = encoder.beginRenderPass({
      colorAttachments: targets.map(
        (target) =>
          target && {
            ...colorAttachment(resources.texture(target.image), target.mipLevel),
            resolveTarget: target.resolve === undefined ? undefined : layerView(resources.texture(target.resolve), 0),
          },
      ),
      depthStencilAttachment: depth && depthStencilAttachment(depth, depthStencil?.mipLevel ?? 0),
    });
    pass.setPipeline(pipeline);
    setBindGroups(device, pass, pipeline, groups, command);
    pass.setViewport(viewport.x, viewport.y, viewport.width, viewport.height, viewport.minDepth, viewport.maxDepth);
    pass.setScissorRect(...scissorRect(command.scissor ?? area, area));
    if (command.blendConstant) pass.setBlendConstant([...command.blendConstant]);
    if (depthStencil?.stencil) pass.setStencilReference(depthStencil.stencil.front.reference);
    command.vertexBuffers.forEach(({ buffer, offset }, slot) => {
      pass.setVertexBuffer(slot, resources.buffer(buffer), offset, resources.bufferSize(buffer) - offset);
    });
    if (indices && indexData) {
      const size = indices.format === 'uint8' ? undefined : resources.bufferSize(indices.buffer);
      pass.setIndexBuffer(indexData, indexFormat(indices), 0, size);
      pass.drawIndexed(count, instances, first, indices.baseVertex, firstInstance);
    } else {
      pass.draw(count, instances, first, firstInstance);
    }
    pass.end();
  });
}
