// The render pass of a draw of any kind: its fixed-function state and its functions' resources.
import type { Draw, Rectangle } from '../../src/job/job.js';
import type { Bindings } from './bindings.js';
import { render } from './device.js';
import { type RenderEncoder, stageEncoder } from './encoders.js';
import { stateOf } from './formats.js';
import type { RenderFunction } from './functions.js';
import type { Id } from './objc.js';
import { drawPass } from './pass.js';
import { depthStencilState } from './pipeline.js';
import type { Resources } from './resources.js';

export interface Rendering {
  readonly pipeline: Id<'MTLRenderPipelineState'>;
  readonly functions: readonly RenderFunction[];
  readonly bindings: Bindings;
  readonly isEmpty: boolean;
}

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
  const rows = draw.flipViewport ? { originY: y + height, height: -height } : { originY: y, height };
  encoder.send('setViewport:', { originX: x, width, ...rows, znear: minDepth, zfar: maxDepth });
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

/** `encode` makes the draw call. */
export function renderDraw(
  resources: Resources,
  draw: Draw,
  { pipeline, functions, bindings, isEmpty }: Rendering,
  encode: (encoder: RenderEncoder) => void,
): void {
  const { width, height } = scissorOf(draw);
  render(resources.gpu, drawPass(resources, draw), (encoder) => {
    // Validation refuses an empty draw. The pass still runs, for its resolves.
    if (isEmpty || Math.min(width, height) <= 0) return;
    encoder.send('setRenderPipelineState:', pipeline);
    setState(encoder, resources, draw);
    for (const { stage, type, id } of functions) bindings.apply(stage, id, stageEncoder(encoder, type));
    encode(encoder);
  });
}
