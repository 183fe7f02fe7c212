// A pipeline's VIEWPORT, DEPTH, STENCIL and BLEND.
import type { BlendComponent, BlendOperation, StencilFace } from '../job/state.js';
import type { AmberFile, AmberPipeline } from './model.js';
import type { Tokens } from './tokens.js';
import { ADVANCED_BLEND_OPS, BLEND_FACTORS, BLEND_OPS, COMPARE_OPS, STENCIL_OPS } from './words.js';

const REPLACE: BlendComponent = { operation: 'add', srcFactor: 'one', dstFactor: 'zero' };
const STENCIL_BITS = 0xff;

export const KEEP_STENCIL: StencilFace = {
  compare: 'always',
  failOp: 'keep',
  depthFailOp: 'keep',
  passOp: 'keep',
  readMask: STENCIL_BITS,
  writeMask: STENCIL_BITS,
  reference: 0,
};

export function parseViewport({ tokens }: AmberFile, pipeline: AmberPipeline): void {
  const [x, y] = [tokens.float("the viewport's x"), tokens.float("the viewport's y")];
  tokens.keyword('SIZE');
  const viewport = {
    x,
    y,
    width: tokens.float('its width'),
    height: tokens.float('its height'),
    minDepth: 0,
    maxDepth: 1,
  };
  tokens.options({
    MIN_DEPTH: () => (viewport.minDepth = tokens.float('a depth')),
    MAX_DEPTH: () => (viewport.maxDepth = tokens.float('a depth')),
  });
  pipeline.viewport = viewport;
}

export function parseDepth({ tokens }: AmberFile, pipeline: AmberPipeline): void {
  const depth = { ...pipeline.depth };
  const float = (keyword: string): number => {
    tokens.keyword(keyword);
    return tokens.float(`a number after ${keyword}`);
  };
  tokens.settings('DEPTH', {
    TEST: () => (depth.test = tokens.onOrOff()),
    WRITE: () => (depth.write = tokens.onOrOff()),
    CLAMP: () => (depth.clamp = tokens.onOrOff()),
    COMPARE_OP: () => (depth.compare = tokens.choice(COMPARE_OPS)),
    // AmberScript has no way to turn the bounds test on, so the bounds have no effect.
    BOUNDS: () => [float('min'), float('max')],
    BIAS: () => {
      const bias = { constant: float('constant'), clamp: float('clamp'), slopeScale: float('slope') };
      depth.bias = bias.constant || bias.slopeScale ? bias : undefined;
    },
  });
  pipeline.depth = depth;
}

export function parseStencil({ tokens }: AmberFile, pipeline: AmberPipeline): void {
  const faces = tokens.choice<readonly ('front' | 'back')[]>({
    front: ['front'],
    back: ['back'],
    front_and_back: ['front', 'back'],
  });
  const stencil = { ...pipeline.stencil };
  const set = (fields: Partial<StencilFace>): void => {
    for (const face of faces) stencil[face] = { ...stencil[face], ...fields };
  };
  const bits = (what: string): number => tokens.integer(what) & STENCIL_BITS;
  tokens.settings('STENCIL', {
    TEST: () => (stencil.test = tokens.onOrOff()),
    FAIL_OP: () => set({ failOp: tokens.choice(STENCIL_OPS) }),
    PASS_OP: () => set({ passOp: tokens.choice(STENCIL_OPS) }),
    DEPTH_FAIL_OP: () => set({ depthFailOp: tokens.choice(STENCIL_OPS) }),
    COMPARE_OP: () => set({ compare: tokens.choice(COMPARE_OPS) }),
    COMPARE_MASK: () => set({ readMask: bits('a mask') }),
    WRITE_MASK: () => set({ writeMask: bits('a mask') }),
    REFERENCE: () => set({ reference: bits('the reference') }),
  });
  pipeline.stencil = stencil;
}

function readOperation(tokens: Tokens): BlendOperation {
  if (tokens.at(...ADVANCED_BLEND_OPS)) tokens.unsupported(`the advanced blend operation ${tokens.peek().text}`);
  return tokens.choice(BLEND_OPS);
}

export function parseBlend({ tokens }: AmberFile, pipeline: AmberPipeline): void {
  const [color, alpha] = [{ ...(pipeline.blend?.color ?? REPLACE) }, { ...(pipeline.blend?.alpha ?? REPLACE) }];
  tokens.settings('BLEND', {
    SRC_COLOR_FACTOR: () => (color.srcFactor = tokens.choice(BLEND_FACTORS)),
    DST_COLOR_FACTOR: () => (color.dstFactor = tokens.choice(BLEND_FACTORS)),
    COLOR_OP: () => (color.operation = readOperation(tokens)),
    SRC_ALPHA_FACTOR: () => (alpha.srcFactor = tokens.choice(BLEND_FACTORS)),
    DST_ALPHA_FACTOR: () => (alpha.dstFactor = tokens.choice(BLEND_FACTORS)),
    ALPHA_OP: () => (alpha.operation = readOperation(tokens)),
  });
  pipeline.blend = { color, alpha };
}
