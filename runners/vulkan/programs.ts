// Records draws and dispatches.

import type { Dispatch, Draw, Triple } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import type { Adapter } from './adapter.js';
import { VK } from './api.generated.js';
import { bindDescriptors, mergeBindings } from './descriptors.js';
import { attachmentsOf } from './graphics-state.js';
import { refusalOf } from './lacks.js';
import { VulkanError } from './loader.js';
import type { Pipelines } from './pipelines.js';
import type { JobResources } from './resources.js';
import { type Handle, pack, packBytes } from './structs.js';

const INDEX_TYPES = { uint8: VK.INDEX_TYPE_UINT8, uint16: VK.INDEX_TYPE_UINT16, uint32: VK.INDEX_TYPE_UINT32 };

const RESTART = 2 ** 32 - 1;

function checkGroups(adapter: Adapter, groups: Triple, name: string, limits: readonly number[]): void {
  for (const [axis, count] of groups.entries())
    adapter.within('a workgroup count', count, `${name}[${axis}]`, limits[axis]);
}

function checkMeshGroups(adapter: Adapter, { stages }: Draw, groups: Triple): void {
  const limits = adapter.properties('VkPhysicalDeviceMeshShaderPropertiesEXT');
  const first = stages.some(({ stage }) => stage === 'task') ? 'Task' : 'Mesh';
  checkGroups(adapter, groups, `max${first}WorkGroupCount`, limits[`max${first}WorkGroupCount`]);
  const total = `max${first}WorkGroupTotalCount` as const;
  adapter.within('the total of workgroups', groups[0] * groups[1] * groups[2], total, limits[total]);
}

/** A layered image is attached whole, so that a shader can choose the layer; without that, layer 0 is drawn. */
function createFramebuffer(resources: JobResources, draw: Draw, renderPass: Handle): Handle {
  const { vk, adapter } = resources.device;
  const [width, height] = draw.size;
  adapter.checkLimit('the width of the render area', width, 'maxFramebufferWidth');
  adapter.checkLimit('the height of the render area', height, 'maxFramebufferHeight');
  const attachments = attachmentsOf(draw).flatMap((each) =>
    each ? { image: resources.image(each.image), mipLevel: each.mipLevel } : [],
  );
  const layers = attachments.length ? Math.min(...attachments.map(({ image }) => image.layers)) : 1;
  adapter.checkLimit('the layer count of the targets', layers, 'maxFramebufferLayers');
  const pAttachments = attachments.map(({ image, mipLevel }) => {
    if (image.dimension === '3d') throw new Unsupported(`drawing into the 3d image "${image.label}"`);
    const type = image.dimension === '1d' ? VK.IMAGE_VIEW_TYPE_1D_ARRAY : VK.IMAGE_VIEW_TYPE_2D_ARRAY;
    return resources.view(image, type, {
      aspectMask: image.aspectMask,
      baseMipLevel: mipLevel,
      levelCount: 1,
      layerCount: layers,
    });
  });
  const info = pack('VkFramebufferCreateInfo', { renderPass, pAttachments, width, height, layers });
  return resources.scope.create(vk.vkCreateFramebuffer, vk.vkDestroyFramebuffer, info);
}

function setViewport({ device: { vk, commandBuffer, adapter } }: JobResources, draw: Draw): void {
  const area = { x: 0, y: 0, width: draw.size[0], height: draw.size[1] };
  const viewport = draw.viewport ?? { ...area, minDepth: 0, maxDepth: 1 };
  const { x, y, width, height, minDepth, maxDepth } = viewport;
  for (const [axis, extent] of [width, height].entries()) {
    adapter.within(
      'the size of the viewport',
      Math.abs(extent),
      `maxViewportDimensions[${axis}]`,
      adapter.limits.maxViewportDimensions[axis],
    );
  }
  const [low = 0, high = 0] = adapter.limits.viewportBoundsRange;
  const outside = [x, x + width, y, y + height].find((edge) => edge < low || edge > high);
  if (outside !== undefined) {
    throw new Unsupported(
      `the viewport's edge (${outside}) is past the device's viewportBoundsRange (${low} to ${high})`,
    );
  }
  const rows = draw.flipViewport ? { y: y + height, height: -height } : { y, height };
  vk.vkCmdSetViewport(commandBuffer, 0, 1, pack('VkViewport', { x, width, minDepth, maxDepth, ...rows }));

  // Drawing outside the render area is undefined, so the scissor is cut to it.
  const scissor = draw.scissor ?? area;
  const offset = { x: Math.max(0, scissor.x), y: Math.max(0, scissor.y) };
  const extent = {
    width: Math.max(0, Math.min(scissor.x + scissor.width, area.width) - offset.x),
    height: Math.max(0, Math.min(scissor.y + scissor.height, area.height) - offset.y),
  };
  vk.vkCmdSetScissor(commandBuffer, 0, 1, pack('VkRect2D', { offset, extent }));
}

/** The layers drop a call that they object to, so what follows it must not be recorded either. */
function heedLayers({ device }: JobResources): void {
  const errors = device.adapter.instance.messages.takeErrors();
  if (errors.length > 0) throw refusalOf(errors, device.adapter);
}

/** Only indices that the job gives can be read here. All ones restarts a strip. */
function checkIndices({ job, device: { adapter } }: JobResources, { indices, first, count, primitive }: Draw): void {
  const data = indices?.format === 'uint32' && job.buffers[indices.buffer]?.data;
  if (!data || adapter.limits.maxDrawIndexedIndexValue === RESTART) return;
  for (const index of new Uint32Array(Uint8Array.from(data).buffer, 0, data.length >> 2).subarray(
    first,
    first + count,
  )) {
    if (index !== RESTART || !primitive.topology.includes('strip'))
      adapter.checkLimit('an index', index, 'maxDrawIndexedIndexValue');
  }
}

function recordDraw(resources: JobResources, draw: Draw, renderPass: Handle): void {
  const { vk, commandBuffer, adapter } = resources.device;
  const { groups, indices, count, instances, first, firstInstance } = draw;
  if (groups) checkMeshGroups(adapter, draw, groups);
  checkIndices(resources, draw);
  const framebuffer = createFramebuffer(resources, draw, renderPass);
  setViewport(resources, draw);
  for (const { slot, buffer, offset } of draw.vertexBuffers) {
    vk.vkCmdBindVertexBuffers(
      commandBuffer,
      slot,
      1,
      pack('u64', resources.buffer(buffer).handle),
      pack('u64', offset),
    );
  }
  if (indices)
    vk.vkCmdBindIndexBuffer(commandBuffer, resources.buffer(indices.buffer).handle, 0, INDEX_TYPES[indices.format]);
  heedLayers(resources);
  const renderArea = { extent: { width: draw.size[0], height: draw.size[1] } };
  vk.vkCmdBeginRenderPass(
    commandBuffer,
    pack('VkRenderPassBeginInfo', { renderPass, framebuffer, renderArea }),
    VK.SUBPASS_CONTENTS_INLINE,
  );
  heedLayers(resources);
  if (groups) vk.vkCmdDrawMeshTasksEXT(commandBuffer, ...groups);
  else if (indices) vk.vkCmdDrawIndexed(commandBuffer, count, instances, first, indices.baseVertex, firstInstance);
  else vk.vkCmdDraw(commandBuffer, count, instances, first, firstInstance);
  vk.vkCmdEndRenderPass(commandBuffer);
}

function record(resources: JobResources, pipelines: Pipelines, command: Draw | Dispatch): void {
  const { vk, commandBuffer, adapter } = resources.device;
  const bindings = mergeBindings(command);
  const pipeline = pipelines.get(resources, command, bindings);
  vk.vkCmdBindPipeline(commandBuffer, pipeline.bindPoint, pipeline.handle);
  bindDescriptors(resources, bindings, pipeline);
  const { pushConstants } = command;
  if (pushConstants?.length) {
    // Scratch memory is zeroed and handed out in whole words, which pads the last.
    vk.vkCmdPushConstants(
      commandBuffer,
      pipeline.layout,
      pipeline.pushStages,
      0,
      alignUp(pushConstants.length, 4),
      packBytes(pushConstants),
    );
  }
  if (command.kind === 'draw') recordDraw(resources, command, pipeline.renderPass);
  else {
    checkGroups(adapter, command.groups, 'maxComputeWorkGroupCount', adapter.limits.maxComputeWorkGroupCount);
    heedLayers(resources);
    vk.vkCmdDispatch(commandBuffer, ...command.groups);
  }
}

/** Throws a `Rejected` where the pipeline, the bindings or the call itself is refused. Nothing of it then runs. */
export function recordProgram(resources: JobResources, pipelines: Pipelines, command: Draw | Dispatch): void {
  try {
    record(resources, pipelines, command);
  } catch (error) {
    if (error instanceof VulkanError && error.droppedByLayers) heedLayers(resources);
    throw error;
  }
  heedLayers(resources);
}
