// The one definition of a scene: the parser, the JSON Schema and the API's types all come from it.
// It holds each value's shape. What ties one value to another is checked as the script is built.
import * as z from 'zod';
import { STAGES } from '../interface/module.js';
import { FORMATS } from '../job/formats.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import {
  BLEND_FACTORS,
  BLEND_OPERATIONS,
  COMPARE_FUNCTIONS,
  SPACINGS,
  STENCIL_OPERATIONS,
  TOPOLOGIES,
} from '../job/state.js';
import { CAPTURED_BUILT_INS } from '../prepare/script.js';
import { MAX_COMMANDS, MAX_IMAGE_EXTENT, MAX_TARGETS } from './limits.js';
import { hint } from './place.js';

const UINT32_MAX = 2 ** 32 - 1;

/** A map that takes no other keys. */
export function map<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `unknown key${hint(issue.keys[0] ?? '', Object.keys(shape))}` : undefined,
  });
}

/** An optional key, with what an editor says of it. */
function may<Type extends z.ZodType>(type: Type, description: string): z.ZodOptional<Type> {
  return type.optional().describe(description);
}

function perBackend<Type extends z.ZodType>(
  type: Type,
): z.ZodUnion<[Type, z.ZodObject<Record<Backend, z.ZodOptional<Type>>, z.core.$strict>]> {
  return z.union([type, map({ dawn: type.optional(), vulkan: type.optional(), metal: type.optional() })]);
}

const name = z.string().min(1);
const whole = z.int().min(0).max(UINT32_MAX);
const positive = z.int().min(1).max(UINT32_MAX);
const signed = z.int32();
const extent = z.int().min(1).max(MAX_IMAGE_EXTENT);
const upToThree = (type: z.ZodInt): z.ZodArray<z.ZodInt> => z.array(type).min(1).max(3);
const rectangle = z.tuple([whole, whole, positive, positive]);
const format = z.enum(FORMATS.map((each) => each.name));
const vertexFormat = z.enum(FORMATS.flatMap((each) => each.vertex ?? []));
const compare = z.enum(COMPARE_FUNCTIONS);
const stage = z.enum(STAGES);
const scalar = z.enum(['i8', 'u8', 'i16', 'u16', 'i32', 'u32', 'i64', 'u64', 'f16', 'f32', 'f64']);
const shaderColor = z.tuple([z.number(), z.number(), z.number(), z.number()]);

/** JSON has no way to write these as numbers. */
const NON_FINITE = ['NaN', 'Infinity', '-Infinity'] as const;
export type ValueDefinition = number | bigint | (typeof NON_FINITE)[number];
const isValue = (each: unknown): boolean =>
  typeof each === 'number' || typeof each === 'bigint' || NON_FINITE.some((word) => word === each);
const VALUE_SCHEMA = { anyOf: [{ type: 'number' }, { enum: NON_FINITE }] };
const value = z.custom<ValueDefinition>(isValue, { error: 'expected a number' }).meta(VALUE_SCHEMA);

/** These lists can be long, so they are checked in one pass that stops at the first stray. */
const values = z
  .array(z.any() as z.ZodType<ValueDefinition | ValueDefinition[], ValueDefinition | ValueDefinition[]>)
  .min(1)
  .superRefine((list, context) => {
    const strayIn = (row: unknown): number => [row].flat().findIndex((each) => !isValue(each));
    const index = list.findIndex((row) => !isValue(row) && strayIn(row) >= 0);
    if (index < 0) return;
    const input = [list[index]].flat()[strayIn(list[index])];
    context.addIssue({ code: 'custom', path: [index], input, message: 'expected a number' });
  })
  .meta({ items: { anyOf: [VALUE_SCHEMA, { type: 'array', items: VALUE_SCHEMA }] } });

const mipLevel = may(whole, 'Default 0.');
const aspect = may(z.enum(['color', 'depth', 'stencil']), 'Default: the first of these that the format has.');

const elementKeys = {
  type: may(scalar, 'The type of each value.'),
  format: may(format, 'In place of type: each element is a texel of this format.'),
  stride: may(positive, 'Bytes from one element to the next, such as 16 for a std140 array. Default: packed.'),
};

const bytesKeys = {
  ...elementKeys,
  data: may(values, 'The first values. Inner lists are only for the eye.'),
  count: may(positive, 'The number of elements. What nothing else sets is zero.'),
  fill: may(value, 'The value of all `count` elements.'),
  series: may(map({ from: value, step: value.optional() }), '`count` values that rise by `step`, by default 1.'),
  file: may(name, 'A file of raw little-endian bytes.'),
  fields: may(
    z.array(map({ offset: whole, ...elementKeys, data: values })).min(1),
    'Values of other types at byte offsets, as in a struct.',
  ),
};
const bytes = map(bytesKeys);

const texelKeys = {
  data: may(values, 'Stored values for every texel: red first, top row first.'),
  fill: may(z.union([value, z.array(value)]), 'The stored values of one texel, for all of them.'),
  file: may(name, 'A PNG with any layers one below another, or a file of raw texels.'),
};

const image = map({
  format,
  size: upToThree(extent).describe('Width, height, and depth or array layers.'),
  dimension: may(z.enum(['1d', '2d', '3d']), 'Default 2d.'),
  mipLevelCount: may(positive, 'Default 1.'),
  sampleCount: may(z.literal([1, 2, 4, 8, 16, 32, 64]), 'Default 1.'),
  ...texelKeys,
});

const filter = may(z.enum(['nearest', 'linear']), 'Default nearest.');
const addressMode = may(
  z.enum(['clamp-to-edge', 'repeat', 'mirror-repeat', 'clamp-to-border', 'mirror-clamp-to-edge']),
  'Default clamp-to-edge.',
);
const sampler = map({
  magFilter: filter,
  minFilter: filter,
  mipmapFilter: filter,
  addressModeU: addressMode,
  addressModeV: addressMode,
  addressModeW: addressMode,
  lodMinClamp: may(z.number().min(0), 'Default 0.'),
  lodMaxClamp: may(z.number().min(0), 'Default 32.'),
  compare: may(compare, 'Makes it a comparison sampler.'),
  borderColor: may(z.enum(['transparent-black', 'opaque-black', 'opaque-white']), 'For clamp-to-border.'),
  integerBorder: may(z.boolean(), 'The border colour is for an integer image.'),
  unnormalizedCoordinates: may(z.boolean(), 'Coordinates count texels.'),
});

const defines = may(
  z.record(
    z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a macro'),
    z.union([z.string().regex(/^[^\r\n\0]*$/, 'expected one line'), z.number(), z.boolean(), z.null()]),
  ),
  'Macros for the compiler. true and false are 1 and 0.',
);
const includePaths = may(z.array(name), 'Folders in which included files are sought, after those beside the shader.');
const constants = may(
  z.record(name, z.union([z.number(), z.boolean()])),
  'Specialization constants, overrides and function constants, by name or by id.',
);

export const language = z.enum(['glsl', 'hlsl', 'slang', 'spirv', 'spirv-assembly', 'wgsl', 'msl']);
const compiler = may(
  name,
  'The compiler that the shaders go through in place of the default translation: naga, spirv-cross, glslang, slang, tint, vkd3d, dxc, or one that the project configures.',
);

const shader = map({
  file: may(name, 'The shader, or beside `source` only its name.'),
  source: may(name, 'The text of the shader.'),
  language: may(language, 'Default: by extension.'),
  stage: may(stage, 'Default: by extension, or by what the source says.'),
  entryPoint: may(name, 'Default: every entry point in the file.'),
  compiler,
  defines,
  includePaths,
  constants,
  targetEnvironment: may(
    z.string().regex(/^(vulkan|spv)1\.\d(spv1\.\d)?$/, 'expected a name such as vulkan1.2 or spv1.4'),
    'The version of Vulkan or SPIR-V to compile for.',
  ),
  // Passes alone: spirv-opt has other flags that read and write files.
  optimizerPasses: may(
    z.array(z.string().regex(/^(-Os?|--[a-z][a-z0-9-]*(=[\w:. -]+)?)$/, 'expected a spirv-opt pass, such as -O')),
    'spirv-opt passes to apply.',
  ),
  subgroup: may(
    map({
      size: z.union([positive, z.enum(['min', 'max'])]).optional(),
      varying: z.boolean().optional(),
      full: z.boolean().optional(),
    }),
    "Vulkan's subgroup size control.",
  ),
});

const descriptorKeys = {
  buffer: may(name, 'Uniform or storage: the shader says which.'),
  offset: may(whole, 'In bytes. Default 0.'),
  size: may(positive, 'In bytes. Default: the rest of the buffer.'),
  dynamicOffset: may(whole, 'Added to offset; on Vulkan through a dynamic descriptor.'),
  format: may(format, "A texel buffer's format."),
  image: may(name, 'Sampled or storage: the shader says which.'),
  baseMipLevel: mipLevel,
  sampler: may(name, 'Alone, or beside `image` for a combined image sampler.'),
};
const descriptor = map(descriptorKeys);

const programKeys = {
  shaders: perBackend(z.array(z.union([name, shader])).min(1)).describe(
    'Files, or file:entry; or a list for each backend.',
  ),
  compiler,
  defines,
  includePaths,
  constants,
  bind: may(
    z.array(
      map({
        set: may(whole, 'Default 0.'),
        binding: whole,
        stage: may(stage, 'Default: every stage that declares it.'),
        ...descriptorKeys,
        array: may(z.array(descriptor).min(1), 'The elements of a descriptor array.'),
      }),
    ),
    'What the shaders read and write.',
  ),
  pushConstants: may(bytes, 'Written like a buffer.'),
  rejected: may(perBackend(name), 'A regular expression: the compiler or the API must refuse this step in such words.'),
  repeat: may(z.int().min(1).max(MAX_COMMANDS), 'How many times it runs. Default 1.'),
};

const blendComponent = map({
  operation: may(z.enum(BLEND_OPERATIONS), 'Default add.'),
  srcFactor: may(z.enum(BLEND_FACTORS), 'Default one.'),
  dstFactor: may(z.enum(BLEND_FACTORS), 'Default zero.'),
});

const target = map({
  image: name,
  mipLevel,
  clear: may(shaderColor, "This target's own clear colour."),
  blend: may(map({ color: blendComponent.optional(), alpha: blendComponent.optional() }), 'Default: none.'),
  writeMask: may(
    z.union([z.int().min(0).max(15), z.string().regex(/^r?g?b?a?$/, 'expected some of rgba, in that order')]),
    'The channels that are written, such as rgb. Default: all.',
  ),
  resolveTarget: may(name, 'The single-sampled image that it is resolved into.'),
});

const stencilOperation = may(z.enum(STENCIL_OPERATIONS), 'Default keep.');
const stencilFace = map({
  compare: may(compare, 'Default always.'),
  failOp: stencilOperation,
  depthFailOp: stencilOperation,
  passOp: stencilOperation,
  readMask: may(whole, 'Default: stencilReadMask.'),
  writeMask: may(whole, 'Default: stencilWriteMask.'),
  reference: may(whole, 'Default: stencilReference.'),
});

const depthStencil = map({
  image: name,
  mipLevel,
  depthCompare: may(compare, 'Default less.'),
  depthWriteEnabled: may(z.boolean(), 'Default true.'),
  depthBias: may(z.number(), 'Default 0.'),
  depthBiasSlopeScale: may(z.number(), 'Default 0.'),
  depthBiasClamp: may(z.number(), 'Default 0.'),
  depthBounds: may(z.tuple([z.number(), z.number()]), 'The least and greatest stored depth that passes.'),
  stencilFront: stencilFace.optional(),
  stencilBack: stencilFace.optional(),
  stencilReadMask: may(whole, 'Default 255.'),
  stencilWriteMask: may(whole, 'Default 255.'),
  stencilReference: may(whole, 'Default 0.'),
});

const clearKeys = {
  color: may(shaderColor, 'As a shader would write it: 0 to 1 for unorm. Default zero.'),
  depth: may(z.number().min(0).max(1), 'Default 1.'),
  stencil: may(z.int().min(0).max(255), 'Default 0.'),
};

const vertexBuffer = map({
  buffer: name,
  offset: may(whole, 'In bytes. Default 0.'),
  stride: may(whole, 'In bytes. Default: the end of the last attribute.'),
  stepMode: may(z.enum(['vertex', 'instance']), 'Default vertex.'),
  attributes: z
    .array(map({ location: whole, format: vertexFormat, offset: may(whole, 'Default: right after the one before.') }))
    .min(1),
});

const draw = map({
  ...programKeys,
  targets: may(
    z.array(z.union([name, target, z.null()])).max(MAX_TARGETS),
    'Colour images by location; null leaves a gap.',
  ),
  depthStencil: may(z.union([name, depthStencil]), 'The depth or stencil image, and its tests.'),
  clear: may(z.union([z.boolean(), shaderColor, map(clearKeys)]), 'Clears the attachments first.'),
  size: may(z.tuple([extent, extent]), 'The render area. Default: that of the smallest attachment.'),
  vertices: may(whole, 'How many vertices to draw.'),
  firstVertex: may(whole, 'Default 0.'),
  indices: may(
    map({
      buffer: name,
      format: may(z.enum(['uint8', 'uint16', 'uint32']), "Default: by the buffer's type."),
      count: may(whole, 'Default: the rest of the buffer.'),
      first: may(whole, 'Default 0.'),
      baseVertex: may(signed, 'Added to each index. Default 0.'),
    }),
    'In place of vertices: an indexed draw.',
  ),
  groups: may(upToThree(whole), 'In place of vertices: the workgroups of a mesh draw.'),
  instances: may(whole, 'Default 1.'),
  firstInstance: may(whole, 'Default 0.'),
  vertexBuffers: z.array(vertexBuffer).optional(),
  topology: may(z.enum(TOPOLOGIES), 'Default triangle-list, or patch-list with patchSize.'),
  patchSize: may(positive, 'Control points in a patch, for tessellation.'),
  tessellation: may(
    map({
      spacing: may(z.enum(SPACINGS), 'Default equal.'),
      winding: may(z.enum(['cw', 'ccw']), "Metal's tessellationOutputWindingOrder. Default cw."),
    }),
    "For tessellation in MSL, which does not state the tessellator's state.",
  ),
  workgroupSize: may(upToThree(positive), 'For an MSL mesh function, which does not state it. Default one thread.'),
  taskWorkgroupSize: may(upToThree(positive), 'The same for an MSL object function.'),
  frontFace: may(z.enum(['ccw', 'cw']), 'As seen in the image. Default ccw.'),
  cullMode: may(z.enum(['none', 'front', 'back']), 'Default none.'),
  polygonMode: may(z.enum(['fill', 'line', 'point']), 'Default fill.'),
  unclippedDepth: may(z.boolean(), 'Clamps depth in place of clipping it.'),
  provokingVertex: may(z.enum(['first', 'last']), 'Which vertex of a primitive gives the flat values. Default first.'),
  clipY: may(z.enum(['up', 'down']), "Default: as on the shader's home API."),
  viewport: may(
    z.tuple([z.number(), z.number(), z.number().positive(), z.number().positive()]),
    'x, y, width and height, from the top left.',
  ),
  depthRange: may(z.tuple([z.number(), z.number()]), "The viewport's depths. Default 0 to 1."),
  scissor: may(rectangle, 'x, y, width and height, from the top left.'),
  blendConstant: shaderColor.optional(),
  capture: may(
    map({
      positionAttribute: may(whole, 'Each vertex becomes a point at the position that this attribute holds.'),
      builtIns: may(
        z.partialRecord(z.enum(CAPTURED_BUILT_INS), whole),
        'What the vertex stage wrote to each goes to a flat varying at this location.',
      ),
    }),
    'Changes the stages after their compiler, so that all they write can be read back.',
  ),
});

const dispatch = map({
  ...programKeys,
  groups: may(upToThree(whole), 'Workgroups. Default one.'),
  workgroupSize: may(upToThree(positive), 'For an MSL kernel, which does not state it. Default one thread.'),
  threadgroupMemory: may(z.array(map({ index: whole, size: positive })), 'Bytes for each [[threadgroup(n)]].'),
});

const copyEnd = z.union([name, map({ buffer: name.optional(), image: name.optional(), mipLevel, aspect })]);
const amount = z.number().min(0);
const tolerance = z.union([
  amount,
  map({
    absolute: amount.optional(),
    relative: amount.optional(),
    ulps: may(whole, 'A float also passes within so many units in the last place.'),
  }),
]);

const expect = map({
  buffer: name.optional(),
  image: name.optional(),
  equals: may(values, 'Stored values, from `offset`.'),
  notEquals: values.optional(),
  less: values.optional(),
  lessOrEqual: values.optional(),
  greater: values.optional(),
  greaterOrEqual: values.optional(),
  color: may(
    z.union([
      value,
      z
        .array(z.union([value, z.null()]))
        .min(1)
        .max(4),
    ]),
    'The stored values of every texel, red first; null leaves a channel out.',
  ),
  matches: may(z.string().regex(/\.png$/i, 'expected the name of a PNG'), 'A PNG in the nearest expected-images/.'),
  sameAs: may(name, 'Another buffer or image of the same size.'),
  measure: may(z.enum(['values', 'bytes', 'rmse', 'histogram-emd']), 'How sameAs compares. Default values.'),
  tolerance: may(
    z.union([...tolerance.options, z.array(tolerance).min(1).max(4)]),
    'The greatest difference that passes; for an image, also one for each channel. Default 0.',
  ),
  allowedPixels: may(whole, 'How many pixels may be wrong. Default 0.'),
  rect: may(rectangle, 'x, y, width and height, from the top left. Default: all.'),
  layer: may(whole, 'An array layer or a depth slice. Default: all.'),
  mipLevel,
  aspect,
  offset: may(whole, 'In bytes. Default 0.'),
  ...elementKeys,
});

const step = map({
  draw: draw.optional(),
  dispatch: dispatch.optional(),
  expect: expect.optional(),
  clear: map({ image: name, mipLevel, ...clearKeys }).optional(),
  write: map({ image: name, mipLevel, aspect, ...texelKeys }).optional(),
  copy: map({ from: copyEnd, to: copyEnd, size: may(positive, 'Bytes, between buffers. Default: all.') }).optional(),
});

export const sceneDefinition = map({
  $schema: may(z.string(), 'Where an editor finds the schema of a JSON scene. It has no other effect.'),
  version: may(z.literal(1), 'Default 1.'),
  summary: may(z.string(), 'What the scene shows.'),
  backends: may(z.array(z.enum(BACKENDS)).min(1), 'Where it runs. Default: all.'),
  requires: may(z.array(name), 'Vulkan features and extensions without which it is skipped.'),
  legalize: may(
    z.union([z.boolean(), map({ flatten: z.boolean().optional(), relocate: z.boolean().optional() })]),
    'Repairs the interfaces before they run. Default false.',
  ),
  compiler,
  defines,
  includePaths,
  constants,
  buffers: z.record(name, bytes).optional(),
  images: z.record(name, image).optional(),
  samplers: z.record(name, sampler).optional(),
  steps: z.array(step).min(1),
});

export type SceneDefinition = z.infer<typeof sceneDefinition>;
export type BytesDefinition = z.infer<typeof bytes>;
export type ElementDefinition = Pick<BytesDefinition, keyof typeof elementKeys>;
export type ImageDefinition = z.infer<typeof image>;
export type TexelsDefinition = Pick<ImageDefinition, keyof typeof texelKeys>;
export type SamplerDefinition = z.infer<typeof sampler>;
export type ShaderDefinition = z.infer<typeof shader>;
export type DescriptorDefinition = z.infer<typeof descriptor>;
export type DrawDefinition = z.infer<typeof draw>;
export type DispatchDefinition = z.infer<typeof dispatch>;
export type ProgramDefinition = Pick<DrawDefinition, keyof typeof programKeys>;
export type TargetDefinition = z.infer<typeof target>;
export type DepthStencilDefinition = z.infer<typeof depthStencil>;
export type VertexBufferDefinition = z.infer<typeof vertexBuffer>;
export type ExpectDefinition = z.infer<typeof expect>;
export type StepDefinition = z.infer<typeof step>;
export type ToleranceDefinition = z.infer<typeof tolerance>;
