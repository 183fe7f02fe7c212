// A draw's fixed-function state as WebGPU spells it.
import { formatOf } from '../../src/job/formats.js';
import type { ColorTarget, Draw, VertexBuffer } from '../../src/job/job.js';
import type { BlendComponent, BlendFactor, DepthStencilState, StencilFace } from '../../src/job/state.js';
import type { RenderState } from './pipelines.js';
import type { Resources } from './resources.js';
import { lacks, requireFeature, vertexFormat } from './support.js';

export function indexFormat({ format }: NonNullable<Draw['indices']>): GPUIndexFormat {
  return format === 'uint32' ? format : 'uint16';
}

function primitiveState(device: GPUDevice, { primitive, indices }: Draw): GPUPrimitiveState {
  const { topology, frontFace, cullMode, polygonMode = 'fill', unclippedDepth } = primitive;
  if (polygonMode !== 'fill') lacks(`polygon mode ${polygonMode}`);
  if (primitive.provokingVertex === 'last') lacks('way to take flat values from the last vertex');
  if (unclippedDepth) requireFeature(device, 'depth-clip-control', 'unclipped depth');
  const state = { frontFace, cullMode, unclippedDepth };
  switch (topology) {
    case 'point-list':
    case 'line-list':
    case 'triangle-list':
      return { ...state, topology };
    case 'line-strip':
    case 'triangle-strip':
      return { ...state, topology, stripIndexFormat: indices && indexFormat(indices) };
    default:
      return lacks(`topology ${topology}`);
  }
}

function blendComponent(device: GPUDevice, { operation, srcFactor, dstFactor }: BlendComponent): GPUBlendComponent {
  // These use no factors, and WebGPU wants both to be `one`.
  if (operation === 'min' || operation === 'max') return { operation, srcFactor: 'one', dstFactor: 'one' };
  const factor = (name: BlendFactor): GPUBlendFactor => {
    if (name.includes('src1')) requireFeature(device, 'dual-source-blending', `the blend factor ${name}`);
    return name === 'constant-alpha' || name === 'one-minus-constant-alpha' ? lacks(`blend factor ${name}`) : name;
  };
  return { operation, srcFactor: factor(srcFactor), dstFactor: factor(dstFactor) };
}

function targetState(resources: Resources, { image, blend, writeMask }: ColorTarget): GPUColorTargetState {
  const { device } = resources;
  return {
    format: resources.texture(image).format,
    writeMask,
    blend: blend && { color: blendComponent(device, blend.color), alpha: blendComponent(device, blend.alpha) },
  };
}

function stencilState({ front, back }: NonNullable<DepthStencilState['stencil']>): Partial<GPUDepthStencilState> {
  for (const key of ['readMask', 'writeMask', 'reference'] as const) {
    if ((front[key] & 0xff) !== (back[key] & 0xff)) lacks(`stencil ${key} that differs between front and back faces`);
  }
  const face = ({ compare, failOp, depthFailOp, passOp }: StencilFace): GPUStencilFaceState => ({
    compare,
    failOp,
    depthFailOp,
    passOp,
  });
  return {
    stencilFront: face(front),
    stencilBack: face(back),
    stencilReadMask: front.readMask,
    stencilWriteMask: front.writeMask,
  };
}

function depthStencilState(format: GPUTextureFormat, state: DepthStencilState | undefined): GPUDepthStencilState {
  if (!state) return { format };
  const { aspects } = formatOf(format);
  const { depthCompare, depthWrite, depthBias, depthBounds, stencil } = state;
  if (depthBounds) lacks('depth bounds test');
  if (depthBias && !Number.isInteger(depthBias.constant)) lacks('fractional constant depth bias');
  return {
    format,
    ...(aspects.depth && { depthCompare, depthWriteEnabled: depthWrite }),
    ...(depthBias && {
      depthBias: depthBias.constant,
      depthBiasSlopeScale: depthBias.slopeScale,
      depthBiasClamp: depthBias.clamp,
    }),
    ...(aspects.stencil && stencil && stencilState(stencil)),
  };
}

function vertexLayout({ stride, stepMode, attributes }: VertexBuffer): GPUVertexBufferLayout {
  return {
    arrayStride: stride,
    stepMode,
    attributes: attributes.map(({ location, format, offset }) => ({
      shaderLocation: location,
      format: vertexFormat(format),
      offset,
    })),
  };
}

/** WGSL does not see vertex buffers' slots, so they take them in the order given. */
export function renderState(
  resources: Resources,
  draw: Draw,
  depthStencil: GPUTexture | undefined,
  samples: number,
): RenderState {
  return {
    primitive: primitiveState(resources.device, draw),
    buffers: draw.vertexBuffers.map(vertexLayout),
    targets: draw.targets.map((target) => target && targetState(resources, target)),
    depthStencil: depthStencil && depthStencilState(depthStencil.format, draw.depthStencil),
    multisample: { count: samples },
  };
}
