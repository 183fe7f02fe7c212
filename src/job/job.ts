// The contract with the runners: plain data that can cross a process boundary. States bear WebGPU's names, with
// Vulkan's added where WebGPU has none. Buffers, images, samplers and shaders are referred to by index.
// A runner that cannot honour a field answers `unsupported`; it never ignores one.
import type { Code, ConstantValue, ResourceType, Stage } from '../interface/module.js';
import type { Aspect } from './formats.js';
import type { Blend, CompareFunction, DepthStencilState, PrimitiveState, Spacing } from './state.js';

export type { ConstantValue, ResourceKind, ResourceType, Stage, ViewDimension } from '../interface/module.js';

export type Triple = readonly [number, number, number];
export type Color = readonly [number, number, number, number];

export interface JobBuffer {
  readonly label: string;
  readonly size: number;
  /** Its first bytes; the rest are zero. */
  readonly data?: Uint8Array;
}

/** Starts zeroed. A runner works out its usage from the commands. */
export interface JobImage {
  readonly label: string;
  readonly format: string;
  readonly dimension: '1d' | '2d' | '3d';
  /** Width, height, and depth or array layers. */
  readonly size: Triple;
  readonly mipLevels: number;
  readonly samples: number;
}

export type Filter = 'nearest' | 'linear';
export type AddressMode = 'clamp-to-edge' | 'repeat' | 'mirror-repeat' | 'clamp-to-border' | 'mirror-clamp-to-edge';

export interface JobSampler {
  readonly magFilter: Filter;
  readonly minFilter: Filter;
  readonly mipmapFilter: Filter;
  readonly addressModes: readonly [AddressMode, AddressMode, AddressMode];
  readonly lodMinClamp: number;
  readonly lodMaxClamp: number;
  readonly compare?: CompareFunction;
  /** Default: `transparent-black`. */
  readonly borderColor?: 'transparent-black' | 'opaque-black' | 'opaque-white';
  readonly integerBorder?: boolean;
  readonly unnormalizedCoordinates?: boolean;
}

/** A module in the backend's own language. */
export interface JobShader {
  readonly label: string;
  readonly code: Code;
  /** Made from a module that is legal on its home API: a rule that only this API has makes the job `unsupported`. */
  readonly translated?: boolean;
}

export interface ProgrammableStage {
  readonly stage: Stage;
  readonly shader: number;
  readonly entryPoint: string;
  readonly constants: readonly ConstantValue[];
  /** Metal only, for a task or mesh stage, which does not state it there. Default: one thread. */
  readonly workgroupSize?: Triple;
  /** Vulkan's subgroup size control. */
  readonly subgroup?: { readonly size?: number | 'min' | 'max'; readonly varying?: boolean; readonly full?: boolean };
}

/** One descriptor. A combined image sampler has both `image` and `sampler`. */
export interface Descriptor {
  readonly buffer?: number;
  readonly offset?: number;
  /** Default: the rest of the buffer. */
  readonly size?: number;
  /** Added to `offset`; on Vulkan through a dynamic descriptor. */
  readonly dynamicOffset?: number;
  /** A texel buffer's format. */
  readonly format?: string;
  readonly image?: number;
  /** A sampled image's view runs from here to the last level; a storage image's is this level alone. */
  readonly baseMipLevel?: number;
  readonly sampler?: number;
}

/**
 * On Metal, `binding` is an index in the buffer, texture or sampler table of each of `stages`, and `set` is 0.
 *
 * A Metal job binds an argument buffer member by member, and never the buffer itself: each member has
 * `inArgumentBuffer`, the n of the parameter's `[[buffer(n)]]` as its `set`, and its `[[id(n)]]` as its `binding`.
 * The runner makes the buffer for each of `stages`, and makes its members resident. Textures and samplers have ids of
 * their own there, so no member is a combined image sampler. One that the function does not use may be left out.
 */
export interface Binding extends ResourceType {
  readonly set: number;
  readonly binding: number;
  readonly stages: readonly Stage[];
  /** More than one for a descriptor array; on Metal they take consecutive indices. */
  readonly descriptors: readonly Descriptor[];
}

export interface VertexBuffer {
  readonly buffer: number;
  /** The binding that it takes; on Metal, an index in the vertex stage's buffer table. */
  readonly slot: number;
  readonly offset: number;
  readonly stride: number;
  readonly stepMode: 'vertex' | 'instance';
  /** `format` is a `Format.name`, such as `rg32float`. */
  readonly attributes: readonly { readonly location: number; readonly format: string; readonly offset: number }[];
}

/** A draw loads what its attachments hold and stores what it drew. */
export interface Attachment {
  readonly image: number;
  readonly mipLevel: number;
}

export interface ColorTarget extends Attachment {
  readonly blend?: Blend;
  /** Red 1, green 2, blue 4, alpha 8. */
  readonly writeMask: number;
  /** The single-sampled image that it is resolved into after the draw. */
  readonly resolve?: number;
}

export interface Program {
  readonly stages: readonly ProgrammableStage[];
  readonly bindings: readonly Binding[];
  /** Vulkan's push constants, or WebGPU's immediate data. For a stage that we translate they have become a buffer. */
  readonly pushConstants?: Uint8Array;
}

export interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface DrawState {
  readonly primitive: PrimitiveState;
  /** By location; null leaves a gap. */
  readonly targets: readonly (ColorTarget | null)[];
  readonly blendConstant?: Color;
  readonly depthStencil?: Attachment & DepthStencilState;
  /** The render area, from the top left; no attachment is smaller. */
  readonly size: readonly [number, number];
  /** In pixels from the top left. Default: the render area, and depths 0 to 1. */
  readonly viewport?: Rectangle & { readonly minDepth: number; readonly maxDepth: number };
  readonly scissor?: Rectangle;
  readonly vertexBuffers: readonly VertexBuffer[];
  readonly indices?: {
    readonly buffer: number;
    readonly format: 'uint8' | 'uint16' | 'uint32';
    readonly baseVertex: number;
  };
  /** Vertices, or indices where there are any. */
  readonly count: number;
  readonly first: number;
  readonly instances: number;
  readonly firstInstance: number;
  /** A mesh draw's workgroups, in place of the four above. */
  readonly groups?: Triple;
}

/** What a draw's interfaces need of the device, in the API's words. `user` says which part of them does. */
export type Demand = { readonly user: string } & (
  | { readonly feature: string }
  | { readonly limit: string; readonly value: number }
);

/** A buffer that the runner makes for a tessellation draw on Metal, as one stage declares it. */
export interface TessellationBuffer {
  readonly stage: Stage;
  readonly binding: number;
  /**
   * The vertex kernel reads `indices` and writes `vertices`. The control kernel reads those and `counts`, which are the
   * input points of a patch and the number of patches. It writes `points`, `patches` and `factors`.
   */
  readonly holds: 'indices' | 'vertices' | 'counts' | 'points' | 'patches' | 'factors';
  /** The bytes of one element. */
  readonly stride: number;
}

/** On Metal the vertex and control stages are kernels, and the tessellator's state is no part of any function. */
export interface Tessellation {
  readonly spacing: Spacing;
  /** In Metal's terms, which are the reverse of Vulkan's. */
  readonly winding: 'cw' | 'ccw';
  readonly buffers: readonly TessellationBuffer[];
  /** Each instance numbers its patches from 0, as on Vulkan. Otherwise they count on, as in MoltenVK. */
  readonly restartsPatchIds: boolean;
  /** The control kernel finds its patch by its threadgroup. Otherwise a threadgroup takes several, as in MoltenVK. */
  readonly patchPerThreadgroup: boolean;
}

export interface Draw extends Program, DrawState {
  readonly kind: 'draw';
  /** Vulkan only, whose devices differ in this. */
  readonly demands?: readonly Demand[];
  /** Not on Dawn: a viewport of negative height turns clip-space Y the other way than the API has it. */
  readonly flipViewport: boolean;
  /** Metal only. */
  readonly tessellation?: Tessellation;
  /** Metal only: the vertex function returns nothing, so nothing is rasterized. */
  readonly rasterizerDiscard?: boolean;
}

export interface Dispatch extends Program {
  readonly kind: 'dispatch';
  readonly groups: Triple;
  /** Metal only, whose kernels do not state it. */
  readonly workgroupSize?: Triple;
  /** Metal only: the bytes of each `[[threadgroup(n)]]` parameter. */
  readonly threadgroupMemory?: readonly { readonly index: number; readonly size: number }[];
}

/** One aspect of one whole mip level. Its bytes are tightly packed: top row first, then slice by slice. */
export interface ImageLevel {
  readonly image: number;
  readonly mipLevel: number;
  readonly aspect: Aspect;
}

/** The commands that involve no shader. */
export type Transfer =
  /** `color` is what a shader would write: 0 to 1 for unorm, whole numbers for integer formats. */
  | ({
      readonly kind: 'clear';
      readonly color?: Color;
      readonly depth?: number;
      readonly stencil?: number;
    } & Attachment)
  | { readonly kind: 'write-image'; readonly to: ImageLevel; readonly data: Uint8Array }
  | { readonly kind: 'copy-buffer'; readonly from: number; readonly to: number; readonly size: number }
  | { readonly kind: 'copy-image'; readonly from: ImageLevel; readonly to: ImageLevel }
  | { readonly kind: 'copy-buffer-to-image'; readonly from: number; readonly to: ImageLevel }
  | { readonly kind: 'copy-image-to-buffer'; readonly from: ImageLevel; readonly to: number }
  | { readonly kind: 'read-buffer'; readonly from: number }
  | { readonly kind: 'read-image'; readonly from: ImageLevel };

export type Command = Draw | Dispatch | Transfer;

export interface Resources {
  readonly buffers: readonly JobBuffer[];
  readonly images: readonly JobImage[];
  readonly samplers: readonly JobSampler[];
  /**
   * What the job demands beyond what its shaders and states imply, by Vulkan's names: features (`shaderInt8`),
   * extensions (`VK_KHR_16bit_storage`) and boolean properties.
   */
  readonly requirements: readonly string[];
}

/** Each command sees all that the earlier ones wrote. Nothing of one job is seen by the next. */
export interface Job extends Resources {
  readonly shaders: readonly JobShader[];
  readonly commands: readonly Command[];
}

/** The API, its shader compiler or its validation refused something, in these words. */
export interface Rejection {
  /** The index of the draw or dispatch that was refused; null for any other error. */
  readonly command: number | null;
  readonly message: string;
}

export type Outcome =
  /** A refused draw or dispatch is left out and the rest still run. `reads` has the bytes of each read, in order. */
  | { readonly kind: 'done'; readonly reads: readonly Uint8Array[]; readonly rejections: readonly Rejection[] }
  /** The device or the API lacks what `reason` names. */
  | { readonly kind: 'unsupported'; readonly reason: string };

export const INDEX_ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array };

export function levelSize({ size: [width, height, depth], dimension }: JobImage, mipLevel: number): Triple {
  const shrink = (extent: number): number => Math.max(1, extent >> mipLevel);
  return [shrink(width), shrink(height), dimension === '3d' ? shrink(depth) : depth];
}
