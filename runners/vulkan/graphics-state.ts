// A draw's fixed-function state and render pass, as plain data that can also key a cache.
import { formatOf } from '../../src/job/formats.js';
import type { Attachment, ColorTarget, Draw } from '../../src/job/job.js';
import { Unsupported } from '../../src/job/runner.js';
import type { StencilFace } from '../../src/job/state.js';
import { type Adapter, PORTABILITY_SUBSET } from './adapter.js';
import { VK } from './api.generated.js';
import { BLEND_FACTORS, BLEND_OPS, COMPARE_OPS, STENCIL_OPS, TOPOLOGIES } from './enums.js';
import { formatNumber, type Image } from './images.js';
import type { JobResources } from './resources.js';
import { type Fields, pack } from './structs.js';

const POLYGON_MODES = { fill: VK.POLYGON_MODE_FILL, line: VK.POLYGON_MODE_LINE, point: VK.POLYGON_MODE_POINT };
const CULL_MODES = { none: VK.CULL_MODE_NONE, front: VK.CULL_MODE_FRONT_BIT, back: VK.CULL_MODE_BACK_BIT };

export interface GraphicsState {
  readonly renderPass: Fields<'VkRenderPassCreateInfo'>;
  readonly pipeline: Fields<'VkGraphicsPipelineCreateInfo'>;
  /** The `pNext` of the rasterization state. */
  readonly provokingVertex?: Fields<'VkPipelineRasterizationProvokingVertexStateCreateInfoEXT'>;
}

const resolveOf = (target: ColorTarget | null): Attachment | undefined =>
  target?.resolve === undefined ? undefined : { image: target.resolve, mipLevel: 0 };

/** In the order of the framebuffer, with gaps: colour targets, their resolves, then depth and stencil. */
export function attachmentsOf({ targets, depthStencil }: Draw): (Attachment | undefined)[] {
  return [...targets.map((target) => target ?? undefined), ...targets.map(resolveOf), depthStencil];
}

const SAMPLE_LIMITS = [
  [VK.IMAGE_ASPECT_DEPTH_BIT, 'framebufferDepthSampleCounts'],
  [VK.IMAGE_ASPECT_STENCIL_BIT, 'framebufferStencilSampleCounts'],
  [VK.IMAGE_ASPECT_COLOR_BIT, 'framebufferColorSampleCounts'],
] as const;

/** An image may have sample counts that no framebuffer has. */
function checkSamples({ limits }: Adapter, { aspectMask, samples, label }: Image): void {
  for (const [aspect, name] of SAMPLE_LIMITS) {
    if (aspectMask & aspect && !(limits[name] & samples))
      throw new Unsupported(`the ${samples} samples of "${label}" are not among the device's ${name}`);
  }
}

function renderPass(resources: JobResources, draw: Draw): Fields<'VkRenderPassCreateInfo'> {
  const layout = VK.IMAGE_LAYOUT_GENERAL;
  const pAttachments: Fields<'VkAttachmentDescription'>[] = [];
  const references = attachmentsOf(draw).map((attachment) => {
    if (!attachment) return { attachment: VK.ATTACHMENT_UNUSED, layout };
    const image = resources.image(attachment.image);
    const { vulkanFormat, samples } = image;
    checkSamples(resources.device.adapter, image);
    pAttachments.push({
      format: vulkanFormat,
      samples,
      loadOp: VK.ATTACHMENT_LOAD_OP_LOAD,
      storeOp: VK.ATTACHMENT_STORE_OP_STORE,
      stencilLoadOp: VK.ATTACHMENT_LOAD_OP_LOAD,
      stencilStoreOp: VK.ATTACHMENT_STORE_OP_STORE,
      initialLayout: layout,
      finalLayout: layout,
    });
    return { attachment: pAttachments.length - 1, layout };
  });
  const count = draw.targets.length;
  const subpass = {
    pipelineBindPoint: VK.PIPELINE_BIND_POINT_GRAPHICS,
    pColorAttachments: references.slice(0, count),
    pResolveAttachments: draw.targets.some(resolveOf) ? references.slice(count, 2 * count) : undefined,
    pDepthStencilAttachment: draw.depthStencil && references.at(-1),
  };
  return { pAttachments, pSubpasses: [subpass] };
}

function vertexInput(adapter: Adapter, { vertexBuffers }: Draw): Fields<'VkPipelineVertexInputStateCreateInfo'> {
  const subset =
    adapter.extensions.has(PORTABILITY_SUBSET) && adapter.properties('VkPhysicalDevicePortabilitySubsetPropertiesKHR');
  for (const { slot, stride, attributes } of vertexBuffers) {
    adapter.checkLimit('the count of vertex buffers', slot + 1, 'maxVertexInputBindings');
    adapter.checkLimit('a vertex stride', stride, 'maxVertexInputBindingStride');
    const alignment = subset ? subset.minVertexInputBindingStrideAlignment : 0;
    // A stride of 0 is too small as well (VUID-VkVertexInputBindingDescription-stride-04456).
    if (stride < alignment || stride % alignment) {
      throw new Unsupported(
        `a vertex stride (${stride}) is no positive multiple of the device's minVertexInputBindingStrideAlignment (${alignment})`,
      );
    }
    for (const { location, format, offset } of attributes) {
      adapter.checkLimit('the count of vertex attributes', location + 1, 'maxVertexInputAttributes');
      adapter.checkLimit('the offset of a vertex attribute', offset, 'maxVertexInputAttributeOffset');
      if (!(adapter.formatProperties(formatOf(format).vulkan).bufferFeatures & VK.FORMAT_FEATURE_VERTEX_BUFFER_BIT)) {
        throw new Unsupported(`the device cannot use ${format} as a vertex attribute`);
      }
    }
  }
  return {
    pVertexBindingDescriptions: vertexBuffers.map(({ slot, stride, stepMode }) => ({
      binding: slot,
      stride,
      inputRate: stepMode === 'instance' ? VK.VERTEX_INPUT_RATE_INSTANCE : VK.VERTEX_INPUT_RATE_VERTEX,
    })),
    pVertexAttributeDescriptions: vertexBuffers.flatMap(({ slot, attributes }) =>
      attributes.map(({ location, format, offset }) => ({
        location,
        binding: slot,
        format: formatNumber(format),
        offset,
      })),
    ),
  };
}

function stencilFace(face: StencilFace): Fields<'VkStencilOpState'> {
  return {
    failOp: STENCIL_OPS[face.failOp],
    passOp: STENCIL_OPS[face.passOp],
    depthFailOp: STENCIL_OPS[face.depthFailOp],
    compareOp: COMPARE_OPS[face.compare],
    compareMask: face.readMask,
    writeMask: face.writeMask,
    reference: face.reference,
  };
}

function depthStencilState({ depthStencil }: Draw): Fields<'VkPipelineDepthStencilStateCreateInfo'> {
  if (!depthStencil) return {};
  const { depthCompare, depthWrite, depthBounds, stencil } = depthStencil;
  return {
    depthTestEnable: true,
    depthWriteEnable: depthWrite,
    depthCompareOp: COMPARE_OPS[depthCompare],
    depthBoundsTestEnable: depthBounds !== undefined,
    minDepthBounds: depthBounds?.[0],
    maxDepthBounds: depthBounds?.[1],
    stencilTestEnable: stencil !== undefined,
    front: stencil && stencilFace(stencil.front),
    back: stencil && stencilFace(stencil.back),
  };
}

function blendState(
  resources: JobResources,
  target: ColorTarget | null,
): Fields<'VkPipelineColorBlendAttachmentState'> {
  if (!target?.blend) return { colorWriteMask: target?.writeMask };
  const { features, format, label } = resources.image(target.image);
  if (!(features & VK.FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT))
    throw new Unsupported(`the device cannot blend ${format} ("${label}")`);
  const { color, alpha } = target.blend;
  return {
    blendEnable: true,
    srcColorBlendFactor: BLEND_FACTORS[color.srcFactor],
    dstColorBlendFactor: BLEND_FACTORS[color.dstFactor],
    colorBlendOp: BLEND_OPS[color.operation],
    srcAlphaBlendFactor: BLEND_FACTORS[alpha.srcFactor],
    dstAlphaBlendFactor: BLEND_FACTORS[alpha.dstFactor],
    alphaBlendOp: BLEND_OPS[alpha.operation],
    colorWriteMask: target.writeMask,
  };
}

/** With its chained structs, which are addresses and so cannot be in a cache's key. */
export function pipelineFields({ pipeline, provokingVertex }: GraphicsState): Fields<'VkGraphicsPipelineCreateInfo'> {
  if (!provokingVertex) return pipeline;
  const pNext = pack('VkPipelineRasterizationProvokingVertexStateCreateInfoEXT', provokingVertex);
  return { ...pipeline, pRasterizationState: { ...pipeline.pRasterizationState, pNext } };
}

export function graphicsState(resources: JobResources, draw: Draw): GraphicsState {
  const { adapter } = resources.device;
  const { topology, patchSize, frontFace, cullMode, polygonMode = 'fill', unclippedDepth } = draw.primitive;
  const bias = draw.depthStencil?.depthBias;
  const first = attachmentsOf(draw).find(Boolean);
  adapter.checkLimit('the count of colour targets', draw.targets.length, 'maxColorAttachments');
  if (topology === 'patch-list') adapter.checkLimit('the patch size', patchSize ?? 0, 'maxTessellationPatchSize');
  const pipeline: Fields<'VkGraphicsPipelineCreateInfo'> = {
    pVertexInputState: vertexInput(adapter, draw),
    pInputAssemblyState: {
      topology: TOPOLOGIES[topology],
      primitiveRestartEnable: draw.indices !== undefined && topology.includes('strip'),
    },
    pTessellationState: { patchControlPoints: patchSize },
    pViewportState: { viewportCount: 1, scissorCount: 1 },
    pRasterizationState: {
      depthClampEnable: unclippedDepth,
      polygonMode: POLYGON_MODES[polygonMode],
      cullMode: CULL_MODES[cullMode],
      // Vulkan judges winding in the framebuffer, so a flipped viewport changes nothing here.
      frontFace: frontFace === 'ccw' ? VK.FRONT_FACE_COUNTER_CLOCKWISE : VK.FRONT_FACE_CLOCKWISE,
      depthBiasEnable: bias !== undefined,
      depthBiasConstantFactor: bias?.constant,
      depthBiasClamp: bias?.clamp,
      depthBiasSlopeFactor: bias?.slopeScale,
      lineWidth: 1,
    },
    pMultisampleState: { rasterizationSamples: first ? resources.image(first.image).samples : 1 },
    pDepthStencilState: depthStencilState(draw),
    pColorBlendState: {
      pAttachments: draw.targets.map((target) => blendState(resources, target)),
      blendConstants: draw.blendConstant,
    },
    pDynamicState: { pDynamicStates: [VK.DYNAMIC_STATE_VIEWPORT, VK.DYNAMIC_STATE_SCISSOR] },
  };
  const provokingVertex =
    draw.primitive.provokingVertex === 'last'
      ? { provokingVertexMode: VK.PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT }
      : undefined;
  return { renderPass: renderPass(resources, draw), pipeline, provokingVertex };
}
