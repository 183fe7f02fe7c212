// A graphics pipeline's create info, as the state that the checker knows. Dynamic state is unknown.
import { BLEND_FACTORS, BLEND_OPERATIONS, type Blend, type BlendComponent, TOPOLOGIES } from '../../job/state.js';
import type { ColorTargetState, PipelineState } from '../../targets/pipeline-state.js';
import { formatNamed } from './formats.js';
import type { BlendAttachment, Chain, GraphicsInfo, RenderPassInfo } from './payloads.js';

const STRUCTURE_TYPES = {
  rendering: 1000044002,
  attachmentLocations: 1000232001,
  libraries: 1000290000,
  graphicsLibrary: 1000320002,
  colorWrite: 1000381001,
  flags2: 1000470005,
} as const;

const DYNAMIC_STATES = {
  stride: 1000267005,
  rasterizerDiscard: 1000377001,
  colorWriteEnable: 1000381000,
  blendEnable: 1000455010,
  blendEquation: 1000455011,
  writeMask: 1000455012,
  blendAdvanced: 1000455018,
} as const;

const LIBRARY_BIT = 0x800;
/** `VkGraphicsPipelineLibraryFlagBitsEXT`. */
const SUBSETS = { vertexInput: 0x1, preRasterization: 0x2, fragmentOutput: 0x8 } as const;
const UNDEFINED_FORMAT = 0;
const MAX_COLOR_LOCATIONS = 64;

function chained({ pNext }: { readonly pNext: Chain }, type: keyof typeof STRUCTURE_TYPES): Chain[number] | undefined {
  return pNext.find(({ sType }) => sType === STRUCTURE_TYPES[type]);
}

function isDynamic({ dynamicState }: GraphicsInfo, ...states: (keyof typeof DYNAMIC_STATES)[]): boolean {
  return states.some((state) => dynamicState?.dynamicState.includes(DYNAMIC_STATES[state]));
}

export function isLibrary(info: GraphicsInfo): boolean {
  return ((chained(info, 'flags2')?.flags ?? info.flags) & LIBRARY_BIT) !== 0;
}

export function librariesOf(info: GraphicsInfo): readonly string[] {
  return chained(info, 'libraries')?.libraries ?? [];
}

/** The part that gives this subset of the state. One that names no subsets gives all, unless it is a library or links any. */
export function partWith(parts: readonly GraphicsInfo[], subset: keyof typeof SUBSETS): GraphicsInfo | undefined {
  return parts.find((info) => {
    const subsets = chained(info, 'graphicsLibrary')?.flags;
    return subsets === undefined ? !isLibrary(info) && librariesOf(info).length === 0 : subsets & SUBSETS[subset];
  });
}

/** Vulkan numbers these as `job/state.ts` lists them. An advanced operation is in neither list. */
function componentOf(op: number, src: number, dst: number): BlendComponent | undefined {
  const [operation, srcFactor, dstFactor] = [BLEND_OPERATIONS[op], BLEND_FACTORS[src], BLEND_FACTORS[dst]];
  return operation && srcFactor && dstFactor && { operation, srcFactor, dstFactor };
}

function blendOf(given: BlendAttachment): Blend | undefined {
  const color = componentOf(given.colorBlendOp, given.srcColorBlendFactor, given.dstColorBlendFactor);
  const alpha = componentOf(given.alphaBlendOp, given.srcAlphaBlendFactor, given.dstAlphaBlendFactor);
  return given.blendEnable && color && alpha ? { color, alpha } : undefined;
}

function targetOf(info: GraphicsInfo, index: number, format: number): ColorTargetState {
  const { colorBlendState: state } = info;
  const given = state?.attachments[index];
  if (!state || !given) return { format: formatNamed(format) };
  const isEnabled = chained(state, 'colorWrite')?.colorWriteEnables?.[index] !== 0;
  const blends = !state.logicOpEnable && !isDynamic(info, 'blendEnable', 'blendEquation', 'blendAdvanced');
  return {
    format: formatNamed(format),
    writeMask: isDynamic(info, 'writeMask', 'colorWriteEnable') ? undefined : isEnabled ? given.colorWriteMask : 0,
    blend: blends ? blendOf(given) : undefined,
  };
}

/** The `VkFormat` of each colour attachment, and that of the depth and stencil attachment. */
function attachmentsOf(info: GraphicsInfo, pass: RenderPassInfo | undefined): [readonly number[], number] | undefined {
  if (!pass) {
    const {
      colorAttachmentFormats = [],
      depthAttachmentFormat,
      stencilAttachmentFormat,
    } = chained(info, 'rendering') ?? {};
    return [colorAttachmentFormats, depthAttachmentFormat || stencilAttachmentFormat || UNDEFINED_FORMAT];
  }
  const subpass = pass.subpasses[info.subpass];
  // VK_ATTACHMENT_UNUSED is no index.
  const formatAt = (reference?: { readonly attachment: number }): number =>
    pass.attachments[reference?.attachment ?? -1]?.format ?? UNDEFINED_FORMAT;
  return subpass && [subpass.colorAttachments.map(formatAt), formatAt(subpass.depthStencilAttachment)];
}

function outputStateOf(info: GraphicsInfo, pass: RenderPassInfo | undefined): PipelineState {
  const [colors, depthStencil] = attachmentsOf(info, pass) ?? [];
  if (!colors) return {};
  const locations = pass ? undefined : chained(info, 'attachmentLocations')?.colorAttachmentLocations;
  const targets: ColorTargetState[] = [];
  for (const [index, format] of colors.entries()) {
    const location = locations?.[index] ?? index;
    if (format !== UNDEFINED_FORMAT && location < MAX_COLOR_LOCATIONS)
      targets[location] = targetOf(info, index, format);
  }
  return {
    targets: Array.from(targets, (target) => target ?? null),
    depthStencil: depthStencil ? formatNamed(depthStencil) : null,
  };
}

/** Fossilize leaves out a vertex input that is dynamic. */
function attributesOf(info: GraphicsInfo): PipelineState['attributes'] {
  const { attributes, bindings = [] } = info.vertexInputState ?? {};
  const strides = new Map(isDynamic(info, 'stride') ? [] : bindings.map(({ binding, stride }) => [binding, stride]));
  return attributes?.map(({ location, format, binding }) => ({
    location,
    format: formatNamed(format),
    binding,
    stride: strides.get(binding),
  }));
}

/** `parts` are a pipeline and its libraries. `pass` is the render pass of the part with the fragment output. */
export function stateOf(parts: readonly GraphicsInfo[], pass: RenderPassInfo | undefined): PipelineState {
  const input = partWith(parts, 'vertexInput');
  const rasterizing = partWith(parts, 'preRasterization');
  const output = partWith(parts, 'fragmentOutput');
  const rasterizerDiscard =
    rasterizing?.rasterizationState && !isDynamic(rasterizing, 'rasterizerDiscard')
      ? rasterizing.rasterizationState.rasterizerDiscardEnable !== 0
      : undefined;
  return {
    // A dynamic topology stays a point, a line, a triangle or a patch, except on a device that lifts that rule.
    topology: TOPOLOGIES[input?.inputAssemblyState?.topology ?? -1],
    attributes: input && attributesOf(input),
    rasterizerDiscard,
    ...(output && !rasterizerDiscard && outputStateOf(output, pass)),
  };
}
