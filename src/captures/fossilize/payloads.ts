// The JSON in an entry (fossilize.cpp), as far as we use it. It mirrors Vulkan's structures: enums are numbers, a
// handle is the hash of another entry, and `pNext` is an array. What the API would ignore is left out.
import * as z from 'zod';
import { messageOf, UserError } from '../../base/errors.js';
import { MEBIBYTE } from '../../base/files.js';
import { MAX_SHADER_BYTES } from '../../interface/limits.js';
import { type Archives, damaged, type Entry } from './container.js';

const count = z.number().int().nonnegative();

const STAGE = z.object({
  stage: count,
  module: z.string(),
  name: z.string(),
  specializationInfo: z
    .object({
      data: z.string(),
      mapEntries: z.array(z.object({ constantID: count, offset: count, size: count })).default([]),
    })
    .optional(),
});

/** The members of every structure that we look for in a chain. `sType` tells which it is. */
const CHAIN = z
  .array(
    z.object({
      sType: count,
      flags: z.number().optional(),
      libraries: z.array(z.string()).optional(),
      colorAttachmentFormats: z.array(count).optional(),
      depthAttachmentFormat: count.optional(),
      stencilAttachmentFormat: count.optional(),
      colorAttachmentLocations: z.array(count).optional(),
      colorWriteEnables: z.array(count).optional(),
    }),
  )
  .default([]);

const BLEND_ATTACHMENT = z.object({
  blendEnable: count,
  colorWriteMask: count,
  colorBlendOp: count,
  alphaBlendOp: count,
  srcColorBlendFactor: count,
  dstColorBlendFactor: count,
  srcAlphaBlendFactor: count,
  dstAlphaBlendFactor: count,
});

const GRAPHICS = z.object({
  flags: count,
  stages: z.array(STAGE).default([]),
  renderPass: z.string(),
  subpass: count,
  dynamicState: z.object({ dynamicState: z.array(count).default([]) }).optional(),
  inputAssemblyState: z.object({ topology: count }).optional(),
  vertexInputState: z
    .object({
      attributes: z.array(z.object({ location: count, format: count, binding: count })).default([]),
      bindings: z.array(z.object({ binding: count, stride: count })).default([]),
    })
    .optional(),
  rasterizationState: z.object({ rasterizerDiscardEnable: count }).optional(),
  colorBlendState: z
    .object({ logicOpEnable: count, attachments: z.array(BLEND_ATTACHMENT).default([]), pNext: CHAIN })
    .optional(),
  pNext: CHAIN,
});

const COMPUTE = z.object({ stage: STAGE });

const REFERENCE = z.object({ attachment: count });

const RENDER_PASS = z.object({
  attachments: z.array(z.object({ format: count })).default([]),
  subpasses: z
    .array(z.object({ colorAttachments: z.array(REFERENCE).default([]), depthStencilAttachment: REFERENCE.optional() }))
    .default([]),
});

const MODULE = z.object({
  codeSize: count,
  varintOffset: count.optional(),
  varintSize: count.optional(),
  code: z.string().optional(),
});

export type StageInfo = z.infer<typeof STAGE>;
export type Chain = z.infer<typeof CHAIN>;
export type BlendAttachment = z.infer<typeof BLEND_ATTACHMENT>;
export type GraphicsInfo = z.infer<typeof GRAPHICS>;
export type RenderPassInfo = z.infer<typeof RENDER_PASS>;

/** The entry's own object, under the first of `keys` that the JSON has, and the bytes that follow the JSON's NUL. */
function parse<T>(archives: Archives, entry: Entry, shape: z.ZodType<T>, ...keys: string[]): [T, Buffer] {
  const payload = archives.payload(entry);
  const end = payload.includes(0) ? payload.indexOf(0) : payload.length;
  let data: Record<string, unknown>;
  try {
    data = Object(JSON.parse(payload.toString('utf8', 0, end)));
  } catch (error) {
    throw damaged(entry, messageOf(error));
  }
  const key = keys.find((each) => each in data);
  if (key === undefined) throw damaged(entry, `it has no ${keys[0]}`);
  const result = shape.safeParse(Object(data[key])[entry.hash]);
  if (result.success) return [result.data, payload.subarray(end + 1)];
  const [issue] = result.error.issues;
  throw damaged(entry, `at ${[key, ...(issue?.path ?? [])].join('.')}: ${issue?.message}`);
}

export function graphicsIn(archives: Archives, entry: Entry): GraphicsInfo {
  return parse(archives, entry, GRAPHICS, 'graphicsPipelines')[0];
}

export function computeStageIn(archives: Archives, entry: Entry): StageInfo {
  return parse(archives, entry, COMPUTE, 'computePipelines')[0].stage;
}

export function renderPassIn(archives: Archives, entry: Entry): RenderPassInfo {
  return parse(archives, entry, RENDER_PASS, 'renderPasses', 'renderPasses2')[0];
}

/** Seven bits in a byte, the lowest first; the top bit says that more follow. Undefined unless they fill `words`. */
function decodeVarints(bytes: Uint8Array, words: Uint32Array): Uint32Array | undefined {
  let [filled, word, shift] = [0, 0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (shift >= 32) return undefined;
    word |= (byte & 0x7f) << shift;
    shift += 7;
    if (byte & 0x80) continue;
    words[filled++] = word;
    word = 0;
    shift = 0;
  }
  return filled === words.length && shift === 0 ? words : undefined;
}

/** The bytes of a `.spv` file. */
export function moduleIn(archives: Archives, entry: Entry): Uint8Array {
  const [{ codeSize, varintOffset, varintSize, code = '' }, rest] = parse(archives, entry, MODULE, 'shaderModules');
  if (codeSize > MAX_SHADER_BYTES) {
    const limit = MAX_SHADER_BYTES / MEBIBYTE;
    throw new UserError(
      `${entry.file}: the module ${entry.hash} has ${codeSize} bytes, past the limit of ${limit} MiB`,
    );
  }
  const decoded =
    varintOffset === undefined || varintSize === undefined
      ? Buffer.from(code, 'base64')
      : decodeVarints(rest.subarray(varintOffset, varintOffset + varintSize), new Uint32Array(codeSize >>> 2));
  if (decoded?.byteLength !== codeSize) throw damaged(entry, `its code does not decode to ${codeSize} bytes`);
  return new Uint8Array(decoded.buffer, decoded.byteOffset, codeSize);
}
