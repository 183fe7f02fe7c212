// Fixed-function state. Each list is the values that a job may hold; an API that lacks one answers `unsupported`.

export const TOPOLOGIES = [
  'point-list',
  'line-list',
  'line-strip',
  'triangle-list',
  'triangle-strip',
  'triangle-fan',
  'line-list-with-adjacency',
  'line-strip-with-adjacency',
  'triangle-list-with-adjacency',
  'triangle-strip-with-adjacency',
  'patch-list',
] as const;

export const COMPARE_FUNCTIONS = [
  'never',
  'less',
  'equal',
  'less-equal',
  'greater',
  'not-equal',
  'greater-equal',
  'always',
] as const;

export const STENCIL_OPERATIONS = [
  'keep',
  'zero',
  'replace',
  'increment-clamp',
  'decrement-clamp',
  'invert',
  'increment-wrap',
  'decrement-wrap',
] as const;

export const BLEND_OPERATIONS = ['add', 'subtract', 'reverse-subtract', 'min', 'max'] as const;

export const BLEND_FACTORS = [
  'zero',
  'one',
  'src',
  'one-minus-src',
  'dst',
  'one-minus-dst',
  'src-alpha',
  'one-minus-src-alpha',
  'dst-alpha',
  'one-minus-dst-alpha',
  'constant',
  'one-minus-constant',
  'constant-alpha',
  'one-minus-constant-alpha',
  'src-alpha-saturated',
  'src1',
  'one-minus-src1',
  'src1-alpha',
  'one-minus-src1-alpha',
] as const;

/** How a tessellator cuts an edge. `pow2` is Metal's alone. */
export const SPACINGS = ['equal', 'fractional-even', 'fractional-odd', 'pow2'] as const;

export type Spacing = (typeof SPACINGS)[number];
export type Topology = (typeof TOPOLOGIES)[number];
export type CompareFunction = (typeof COMPARE_FUNCTIONS)[number];
export type StencilOperation = (typeof STENCIL_OPERATIONS)[number];
export type BlendOperation = (typeof BLEND_OPERATIONS)[number];
export type BlendFactor = (typeof BLEND_FACTORS)[number];

/** An indexed strip restarts at the index of all ones, as WebGPU and Metal always do. */
export interface PrimitiveState {
  readonly topology: Topology;
  /** Control points in a patch, for `patch-list`. */
  readonly patchSize?: number;
  /** As seen in the image, whichever way clip-space Y points. */
  readonly frontFace: 'ccw' | 'cw';
  readonly cullMode: 'none' | 'front' | 'back';
  /** Default: `fill`. */
  readonly polygonMode?: 'fill' | 'line' | 'point';
  /** Clamp depth in place of clipping it. */
  readonly unclippedDepth?: boolean;
  /** Which vertex of a primitive gives the flat values. Default: `first`. */
  readonly provokingVertex?: 'first' | 'last';
}

export interface BlendComponent {
  readonly operation: BlendOperation;
  readonly srcFactor: BlendFactor;
  readonly dstFactor: BlendFactor;
}

export interface Blend {
  readonly color: BlendComponent;
  readonly alpha: BlendComponent;
}

export interface StencilFace {
  readonly compare: CompareFunction;
  readonly failOp: StencilOperation;
  readonly depthFailOp: StencilOperation;
  readonly passOp: StencilOperation;
  readonly readMask: number;
  readonly writeMask: number;
  readonly reference: number;
}

export interface DepthStencilState {
  readonly depthCompare: CompareFunction;
  readonly depthWrite: boolean;
  readonly depthBias?: { readonly constant: number; readonly slopeScale: number; readonly clamp: number };
  readonly depthBounds?: readonly [number, number];
  readonly stencil?: { readonly front: StencilFace; readonly back: StencilFace };
}
