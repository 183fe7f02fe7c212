// Made from src/scene/definition.ts by `npm run schema`.

export interface SceneLegalize {
  readonly flatten?: boolean;
  readonly relocate?: boolean;
}

export type SceneType = 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64' | 'f16' | 'f32' | 'f64';

export type SceneFormat =
  | `${'r8' | 'rg8' | 'rgb8' | 'rgba8' | 'bgr8' | 'bgra8'}${'unorm' | 'snorm' | 'uscaled' | 'sscaled' | 'uint' | 'sint' | 'unorm-srgb'}`
  | `${'r16' | 'rg16' | 'rgb16' | 'rgba16'}${'unorm' | 'snorm' | 'uscaled' | 'sscaled' | 'uint' | 'sint' | 'float'}`
  | `${'r32' | 'rg32' | 'rgb32' | 'rgba32' | 'r64' | 'rg64' | 'rgb64' | 'rgba64'}${'uint' | 'sint' | 'float'}`
  | `${'rgb10a2' | 'bgr10a2'}${'unorm' | 'snorm' | 'uscaled' | 'sscaled' | 'uint' | 'sint'}`
  | `${'rg11b10'}${'ufloat'}`
  | `${'b5g6r5' | 'r5g6b5' | 'bgr5a1' | 'a1bgr5' | 'a1rgb5' | 'abgr4' | 'argb4' | 'depth16'}${'unorm'}`
  | `${'depth24'}${'plus'}`
  | `${'depth32'}${'float'}`
  | `${'stencil8' | 'depth16unorm-stencil8' | 'depth24plus-stencil8' | 'depth32float-stencil8'}${''}`;

export type SceneValue = bigint | number | 'NaN' | 'Infinity' | '-Infinity';

export interface SceneSeries {
  readonly from: SceneValue;
  readonly step?: SceneValue;
}

export interface SceneField {
  readonly offset: number;
  /** The type of each value. */
  readonly type?: SceneType;
  /** In place of type: each element is a texel of this format. */
  readonly format?: SceneFormat;
  /** Bytes from one element to the next, such as 16 for a std140 array. Default: packed. */
  readonly stride?: number;
  readonly data: readonly (SceneValue | readonly SceneValue[])[];
}

export interface SceneBuffer {
  /** The type of each value. */
  readonly type?: SceneType;
  /** In place of type: each element is a texel of this format. */
  readonly format?: SceneFormat;
  /** Bytes from one element to the next, such as 16 for a std140 array. Default: packed. */
  readonly stride?: number;
  /** The first values. Inner lists are only for the eye. */
  readonly data?: readonly (SceneValue | readonly SceneValue[])[];
  /** The number of elements. What nothing else sets is zero. */
  readonly count?: number;
  /** The value of all `count` elements. */
  readonly fill?: SceneValue;
  /** `count` values that rise by `step`, by default 1. */
  readonly series?: SceneSeries;
  /** A file of raw little-endian bytes. */
  readonly file?: string;
  /** Values of other types at byte offsets, as in a struct. */
  readonly fields?: readonly SceneField[];
}

export type SceneSampleCount = 1 | 2 | 4 | 8 | 16 | 32 | 64;

export interface SceneImage {
  readonly format: SceneFormat;
  /** Width, height, and depth or array layers. */
  readonly size: readonly number[];
  /** Default 2d. */
  readonly dimension?: '1d' | '2d' | '3d';
  /** Default 1. */
  readonly mipLevelCount?: number;
  /** Default 1. */
  readonly sampleCount?: SceneSampleCount;
  /** Stored values for every texel: red first, top row first. */
  readonly data?: readonly (SceneValue | readonly SceneValue[])[];
  /** The stored values of one texel, for all of them. */
  readonly fill?: SceneValue | readonly SceneValue[];
  /** A PNG with any layers one below another, or a file of raw texels. */
  readonly file?: string;
}

export type SceneAddressModeU =
  'clamp-to-edge' | 'repeat' | 'mirror-repeat' | 'clamp-to-border' | 'mirror-clamp-to-edge';

export type SceneCompare =
  'never' | 'less' | 'equal' | 'less-equal' | 'greater' | 'not-equal' | 'greater-equal' | 'always';

export interface SceneSampler {
  /** Default nearest. */
  readonly magFilter?: 'nearest' | 'linear';
  /** Default nearest. */
  readonly minFilter?: 'nearest' | 'linear';
  /** Default nearest. */
  readonly mipmapFilter?: 'nearest' | 'linear';
  /** Default clamp-to-edge. */
  readonly addressModeU?: SceneAddressModeU;
  /** Default clamp-to-edge. */
  readonly addressModeV?: SceneAddressModeU;
  /** Default clamp-to-edge. */
  readonly addressModeW?: SceneAddressModeU;
  /** Default 0. */
  readonly lodMinClamp?: number;
  /** Default 32. */
  readonly lodMaxClamp?: number;
  /** Makes it a comparison sampler. */
  readonly compare?: SceneCompare;
  /** For clamp-to-border. */
  readonly borderColor?: 'transparent-black' | 'opaque-black' | 'opaque-white';
  /** The border colour is for an integer image. */
  readonly integerBorder?: boolean;
  /** Coordinates count texels. */
  readonly unnormalizedCoordinates?: boolean;
}

export type SceneLanguage = 'glsl' | 'hlsl' | 'slang' | 'spirv' | 'spirv-assembly' | 'wgsl' | 'msl';

export type SceneStage =
  'task' | 'mesh' | 'vertex' | 'tessellation-control' | 'tessellation-evaluation' | 'geometry' | 'fragment' | 'compute';

export interface SceneSubgroup {
  readonly size?: number | 'min' | 'max';
  readonly varying?: boolean;
  readonly full?: boolean;
}

export interface SceneShader {
  /** The shader, or beside `source` only its name. */
  readonly file?: string;
  /** The text of the shader. */
  readonly source?: string;
  /** Default: by extension. */
  readonly language?: SceneLanguage;
  /** Default: by extension, or by what the source says. */
  readonly stage?: SceneStage;
  /** Default: every entry point in the file. */
  readonly entryPoint?: string;
  /** The compiler that the shaders go through in place of the default translation: naga, spirv-cross, glslang, slang, tint, vkd3d, dxc, or one that the project configures. */
  readonly compiler?: string;
  /** Macros for the compiler. true and false are 1 and 0. */
  readonly defines?: Readonly<Record<string, string | number | boolean | null>>;
  /** Folders in which included files are sought, after those beside the shader. */
  readonly includePaths?: readonly string[];
  /** Specialization constants, overrides and function constants, by name or by id. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  /** The version of Vulkan or SPIR-V to compile for. */
  readonly targetEnvironment?: string;
  /** spirv-opt passes to apply. */
  readonly optimizerPasses?: readonly string[];
  /** Vulkan's subgroup size control. */
  readonly subgroup?: SceneSubgroup;
}

export interface SceneShaders {
  readonly dawn?: readonly (string | SceneShader)[];
  readonly vulkan?: readonly (string | SceneShader)[];
  readonly metal?: readonly (string | SceneShader)[];
}

export interface SceneArray {
  /** Uniform or storage: the shader says which. */
  readonly buffer?: string;
  /** In bytes. Default 0. */
  readonly offset?: number;
  /** In bytes. Default: the rest of the buffer. */
  readonly size?: number;
  /** Added to offset; on Vulkan through a dynamic descriptor. */
  readonly dynamicOffset?: number;
  /** A texel buffer's format. */
  readonly format?: SceneFormat;
  /** Sampled or storage: the shader says which. */
  readonly image?: string;
  /** Default 0. */
  readonly baseMipLevel?: number;
  /** Alone, or beside `image` for a combined image sampler. */
  readonly sampler?: string;
}

export interface SceneBind {
  /** Default 0. */
  readonly set?: number;
  readonly binding: number;
  /** Default: every stage that declares it. */
  readonly stage?: SceneStage;
  /** Uniform or storage: the shader says which. */
  readonly buffer?: string;
  /** In bytes. Default 0. */
  readonly offset?: number;
  /** In bytes. Default: the rest of the buffer. */
  readonly size?: number;
  /** Added to offset; on Vulkan through a dynamic descriptor. */
  readonly dynamicOffset?: number;
  /** A texel buffer's format. */
  readonly format?: SceneFormat;
  /** Sampled or storage: the shader says which. */
  readonly image?: string;
  /** Default 0. */
  readonly baseMipLevel?: number;
  /** Alone, or beside `image` for a combined image sampler. */
  readonly sampler?: string;
  /** The elements of a descriptor array. */
  readonly array?: readonly SceneArray[];
}

export interface SceneRejected {
  readonly dawn?: string;
  readonly vulkan?: string;
  readonly metal?: string;
}

export type SceneOperation = 'add' | 'subtract' | 'reverse-subtract' | 'min' | 'max';

export type SceneSrcFactor =
  | 'zero'
  | 'one'
  | 'src'
  | 'one-minus-src'
  | 'dst'
  | 'one-minus-dst'
  | 'src-alpha'
  | 'one-minus-src-alpha'
  | 'dst-alpha'
  | 'one-minus-dst-alpha'
  | 'constant'
  | 'one-minus-constant'
  | 'constant-alpha'
  | 'one-minus-constant-alpha'
  | 'src-alpha-saturated'
  | 'src1'
  | 'one-minus-src1'
  | 'src1-alpha'
  | 'one-minus-src1-alpha';

export interface SceneColor {
  /** Default add. */
  readonly operation?: SceneOperation;
  /** Default one. */
  readonly srcFactor?: SceneSrcFactor;
  /** Default zero. */
  readonly dstFactor?: SceneSrcFactor;
}

export interface SceneBlend {
  readonly color?: SceneColor;
  readonly alpha?: SceneColor;
}

export interface SceneTarget {
  readonly image: string;
  /** Default 0. */
  readonly mipLevel?: number;
  /** This target's own clear colour. */
  readonly clear?: readonly [number, number, number, number];
  /** Default: none. */
  readonly blend?: SceneBlend;
  /** The channels that are written, such as rgb. Default: all. */
  readonly writeMask?: number | string;
  /** The single-sampled image that it is resolved into. */
  readonly resolveTarget?: string;
}

export type SceneFailOp =
  'keep' | 'zero' | 'replace' | 'increment-clamp' | 'decrement-clamp' | 'invert' | 'increment-wrap' | 'decrement-wrap';

export interface SceneStencilFront {
  /** Default always. */
  readonly compare?: SceneCompare;
  /** Default keep. */
  readonly failOp?: SceneFailOp;
  /** Default keep. */
  readonly depthFailOp?: SceneFailOp;
  /** Default keep. */
  readonly passOp?: SceneFailOp;
  /** Default: stencilReadMask. */
  readonly readMask?: number;
  /** Default: stencilWriteMask. */
  readonly writeMask?: number;
  /** Default: stencilReference. */
  readonly reference?: number;
}

export interface SceneDepthStencil {
  readonly image: string;
  /** Default 0. */
  readonly mipLevel?: number;
  /** Default less. */
  readonly depthCompare?: SceneCompare;
  /** Default true. */
  readonly depthWriteEnabled?: boolean;
  /** Default 0. */
  readonly depthBias?: number;
  /** Default 0. */
  readonly depthBiasSlopeScale?: number;
  /** Default 0. */
  readonly depthBiasClamp?: number;
  /** The least and greatest stored depth that passes. */
  readonly depthBounds?: readonly [number, number];
  readonly stencilFront?: SceneStencilFront;
  readonly stencilBack?: SceneStencilFront;
  /** Default 255. */
  readonly stencilReadMask?: number;
  /** Default 255. */
  readonly stencilWriteMask?: number;
  /** Default 0. */
  readonly stencilReference?: number;
}

export interface SceneClear {
  /** As a shader would write it: 0 to 1 for unorm. Default zero. */
  readonly color?: readonly [number, number, number, number];
  /** Default 1. */
  readonly depth?: number;
  /** Default 0. */
  readonly stencil?: number;
}

export interface SceneIndices {
  readonly buffer: string;
  /** Default: by the buffer's type. */
  readonly format?: 'uint8' | 'uint16' | 'uint32';
  /** Default: the rest of the buffer. */
  readonly count?: number;
  /** Default 0. */
  readonly first?: number;
  /** Added to each index. Default 0. */
  readonly baseVertex?: number;
}

export type SceneAttributeFormat =
  | `${'unorm' | 'snorm' | 'uscaled' | 'sscaled'}${'8' | '8x2' | '8x3' | '8x4' | '8x3-bgra' | '8x4-bgra' | '16' | '16x2' | '16x3' | '16x4' | '10-10-10-2'}`
  | `${'uint' | 'sint'}${'8' | '8x2' | '8x3' | '8x4' | '8x3-bgra' | '8x4-bgra' | '16' | '16x2' | '16x3' | '16x4' | '32' | '32x2' | '32x3' | '32x4' | '64' | '64x2' | '64x3' | '64x4' | '10-10-10-2'}`
  | `${'float'}${'16' | '16x2' | '16x3' | '16x4' | '32' | '32x2' | '32x3' | '32x4' | '64' | '64x2' | '64x3' | '64x4'}`;

export interface SceneAttribute {
  readonly location: number;
  readonly format: SceneAttributeFormat;
  /** Default: right after the one before. */
  readonly offset?: number;
}

export interface SceneVertexBuffer {
  readonly buffer: string;
  /** In bytes. Default 0. */
  readonly offset?: number;
  /** In bytes. Default: the end of the last attribute. */
  readonly stride?: number;
  /** Default vertex. */
  readonly stepMode?: 'vertex' | 'instance';
  readonly attributes: readonly SceneAttribute[];
}

export type SceneTopology =
  | 'point-list'
  | 'line-list'
  | 'line-strip'
  | 'triangle-list'
  | 'triangle-strip'
  | 'triangle-fan'
  | 'line-list-with-adjacency'
  | 'line-strip-with-adjacency'
  | 'triangle-list-with-adjacency'
  | 'triangle-strip-with-adjacency'
  | 'patch-list';

export interface SceneTessellation {
  /** Default equal. */
  readonly spacing?: 'equal' | 'fractional-even' | 'fractional-odd' | 'pow2';
  /** Metal's tessellationOutputWindingOrder. Default cw. */
  readonly winding?: 'cw' | 'ccw';
}

export interface SceneCapture {
  /** Each vertex becomes a point at the position that this attribute holds. */
  readonly positionAttribute?: number;
  /** What the vertex stage wrote to each goes to a flat varying at this location. */
  readonly builtIns?: Readonly<Record<string, number>>;
}

export interface SceneDraw {
  /** Files, or file:entry; or a list for each backend. */
  readonly shaders: readonly (string | SceneShader)[] | SceneShaders;
  /** The compiler that the shaders go through in place of the default translation: naga, spirv-cross, glslang, slang, tint, vkd3d, dxc, or one that the project configures. */
  readonly compiler?: string;
  /** Macros for the compiler. true and false are 1 and 0. */
  readonly defines?: Readonly<Record<string, string | number | boolean | null>>;
  /** Folders in which included files are sought, after those beside the shader. */
  readonly includePaths?: readonly string[];
  /** Specialization constants, overrides and function constants, by name or by id. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  /** What the shaders read and write. */
  readonly bind?: readonly SceneBind[];
  /** Written like a buffer. */
  readonly pushConstants?: SceneBuffer;
  /** A regular expression: the compiler or the API must refuse this step in such words. */
  readonly rejected?: string | SceneRejected;
  /** How many times it runs. Default 1. */
  readonly repeat?: number;
  /** Colour images by location; null leaves a gap. */
  readonly targets?: readonly (string | SceneTarget | null)[];
  /** The depth or stencil image, and its tests. */
  readonly depthStencil?: string | SceneDepthStencil;
  /** Clears the attachments first. */
  readonly clear?: boolean | readonly [number, number, number, number] | SceneClear;
  /** The render area. Default: that of the smallest attachment. */
  readonly size?: readonly [number, number];
  /** How many vertices to draw. */
  readonly vertices?: number;
  /** Default 0. */
  readonly firstVertex?: number;
  /** In place of vertices: an indexed draw. */
  readonly indices?: SceneIndices;
  /** In place of vertices: the workgroups of a mesh draw. */
  readonly groups?: readonly number[];
  /** Default 1. */
  readonly instances?: number;
  /** Default 0. */
  readonly firstInstance?: number;
  readonly vertexBuffers?: readonly SceneVertexBuffer[];
  /** Default triangle-list, or patch-list with patchSize. */
  readonly topology?: SceneTopology;
  /** Control points in a patch, for tessellation. */
  readonly patchSize?: number;
  /** For tessellation in MSL, which does not state the tessellator's state. */
  readonly tessellation?: SceneTessellation;
  /** For an MSL mesh function, which does not state it. Default one thread. */
  readonly workgroupSize?: readonly number[];
  /** The same for an MSL object function. */
  readonly taskWorkgroupSize?: readonly number[];
  /** As seen in the image. Default ccw. */
  readonly frontFace?: 'ccw' | 'cw';
  /** Default none. */
  readonly cullMode?: 'none' | 'front' | 'back';
  /** Default fill. */
  readonly polygonMode?: 'fill' | 'line' | 'point';
  /** Clamps depth in place of clipping it. */
  readonly unclippedDepth?: boolean;
  /** Which vertex of a primitive gives the flat values. Default first. */
  readonly provokingVertex?: 'first' | 'last';
  /** Default: as on the shader's home API. */
  readonly clipY?: 'up' | 'down';
  /** x, y, width and height, from the top left. */
  readonly viewport?: readonly [number, number, number, number];
  /** The viewport's depths. Default 0 to 1. */
  readonly depthRange?: readonly [number, number];
  /** x, y, width and height, from the top left. */
  readonly scissor?: readonly [number, number, number, number];
  readonly blendConstant?: readonly [number, number, number, number];
  /** Changes the stages after their compiler, so that all they write can be read back. */
  readonly capture?: SceneCapture;
}

export interface SceneThreadgroupMemory {
  readonly index: number;
  readonly size: number;
}

export interface SceneDispatch {
  /** Files, or file:entry; or a list for each backend. */
  readonly shaders: readonly (string | SceneShader)[] | SceneShaders;
  /** The compiler that the shaders go through in place of the default translation: naga, spirv-cross, glslang, slang, tint, vkd3d, dxc, or one that the project configures. */
  readonly compiler?: string;
  /** Macros for the compiler. true and false are 1 and 0. */
  readonly defines?: Readonly<Record<string, string | number | boolean | null>>;
  /** Folders in which included files are sought, after those beside the shader. */
  readonly includePaths?: readonly string[];
  /** Specialization constants, overrides and function constants, by name or by id. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  /** What the shaders read and write. */
  readonly bind?: readonly SceneBind[];
  /** Written like a buffer. */
  readonly pushConstants?: SceneBuffer;
  /** A regular expression: the compiler or the API must refuse this step in such words. */
  readonly rejected?: string | SceneRejected;
  /** How many times it runs. Default 1. */
  readonly repeat?: number;
  /** Workgroups. Default one. */
  readonly groups?: readonly number[];
  /** For an MSL kernel, which does not state it. Default one thread. */
  readonly workgroupSize?: readonly number[];
  /** Bytes for each [[threadgroup(n)]]. */
  readonly threadgroupMemory?: readonly SceneThreadgroupMemory[];
}

export interface SceneTolerance {
  readonly absolute?: number;
  readonly relative?: number;
  /** A float also passes within so many units in the last place. */
  readonly ulps?: number;
}

export interface SceneExpect {
  readonly buffer?: string;
  readonly image?: string;
  /** Stored values, from `offset`. */
  readonly equals?: readonly (SceneValue | readonly SceneValue[])[];
  readonly notEquals?: readonly (SceneValue | readonly SceneValue[])[];
  readonly less?: readonly (SceneValue | readonly SceneValue[])[];
  readonly lessOrEqual?: readonly (SceneValue | readonly SceneValue[])[];
  readonly greater?: readonly (SceneValue | readonly SceneValue[])[];
  readonly greaterOrEqual?: readonly (SceneValue | readonly SceneValue[])[];
  /** The stored values of every texel, red first; null leaves a channel out. */
  readonly color?: SceneValue | readonly (SceneValue | null)[];
  /** A PNG in the nearest expected-images/. */
  readonly matches?: string;
  /** Another buffer or image of the same size. */
  readonly sameAs?: string;
  /** How sameAs compares. Default values. */
  readonly measure?: 'values' | 'bytes' | 'rmse' | 'histogram-emd';
  /** The greatest difference that passes; for an image, also one for each channel. Default 0. */
  readonly tolerance?: number | SceneTolerance | readonly (number | SceneTolerance)[];
  /** How many pixels may be wrong. Default 0. */
  readonly allowedPixels?: number;
  /** x, y, width and height, from the top left. Default: all. */
  readonly rect?: readonly [number, number, number, number];
  /** An array layer or a depth slice. Default: all. */
  readonly layer?: number;
  /** Default 0. */
  readonly mipLevel?: number;
  /** Default: the first of these that the format has. */
  readonly aspect?: 'color' | 'depth' | 'stencil';
  /** In bytes. Default 0. */
  readonly offset?: number;
  /** The type of each value. */
  readonly type?: SceneType;
  /** In place of type: each element is a texel of this format. */
  readonly format?: SceneFormat;
  /** Bytes from one element to the next, such as 16 for a std140 array. Default: packed. */
  readonly stride?: number;
}

export interface SceneStepClear {
  readonly image: string;
  /** Default 0. */
  readonly mipLevel?: number;
  /** As a shader would write it: 0 to 1 for unorm. Default zero. */
  readonly color?: readonly [number, number, number, number];
  /** Default 1. */
  readonly depth?: number;
  /** Default 0. */
  readonly stencil?: number;
}

export interface SceneWrite {
  readonly image: string;
  /** Default 0. */
  readonly mipLevel?: number;
  /** Default: the first of these that the format has. */
  readonly aspect?: 'color' | 'depth' | 'stencil';
  /** Stored values for every texel: red first, top row first. */
  readonly data?: readonly (SceneValue | readonly SceneValue[])[];
  /** The stored values of one texel, for all of them. */
  readonly fill?: SceneValue | readonly SceneValue[];
  /** A PNG with any layers one below another, or a file of raw texels. */
  readonly file?: string;
}

export interface SceneFrom {
  readonly buffer?: string;
  readonly image?: string;
  /** Default 0. */
  readonly mipLevel?: number;
  /** Default: the first of these that the format has. */
  readonly aspect?: 'color' | 'depth' | 'stencil';
}

export interface SceneCopy {
  readonly from: string | SceneFrom;
  readonly to: string | SceneFrom;
  /** Bytes, between buffers. Default: all. */
  readonly size?: number;
}

export interface SceneStep {
  readonly draw?: SceneDraw;
  readonly dispatch?: SceneDispatch;
  readonly expect?: SceneExpect;
  readonly clear?: SceneStepClear;
  readonly write?: SceneWrite;
  readonly copy?: SceneCopy;
}

export interface SceneDefinition {
  /** Where an editor finds the schema of a JSON scene. It has no other effect. */
  readonly $schema?: string;
  /** Default 1. */
  readonly version?: 1;
  /** What the scene shows. */
  readonly summary?: string;
  /** Where it runs. Default: all. */
  readonly backends?: readonly ('dawn' | 'vulkan' | 'metal')[];
  /** Vulkan features and extensions without which it is skipped. */
  readonly requires?: readonly string[];
  /** Repairs the interfaces before they run. Default false. */
  readonly legalize?: boolean | SceneLegalize;
  /** The compiler that the shaders go through in place of the default translation: naga, spirv-cross, glslang, slang, tint, vkd3d, dxc, or one that the project configures. */
  readonly compiler?: string;
  /** Macros for the compiler. true and false are 1 and 0. */
  readonly defines?: Readonly<Record<string, string | number | boolean | null>>;
  /** Folders in which included files are sought, after those beside the shader. */
  readonly includePaths?: readonly string[];
  /** Specialization constants, overrides and function constants, by name or by id. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  readonly buffers?: Readonly<Record<string, SceneBuffer>>;
  readonly images?: Readonly<Record<string, SceneImage>>;
  readonly samplers?: Readonly<Record<string, SceneSampler>>;
  readonly steps: readonly SceneStep[];
}
