// BIND, VERTEX_DATA and INDEX_DATA.
import type { Format } from '../job/formats.js';
import { MAX_RESOURCE_BYTES } from '../scene/limits.js';
import { layOut } from './layout.js';
import type { AmberBuffer, AmberFile, AmberPipeline, Bound, BoundResource, Names } from './model.js';
import { readType } from './structs.js';
import { type Choices, named, type Tokens } from './tokens.js';
import { type DataType, formatOfType } from './types.js';

/** More than any device has of colour targets or vertex attributes. */
const MAX_LOCATION = 255;
const MAX_BINDINGS = 1024;

interface DescriptorKind extends Pick<Bound, 'as' | 'writable'> {
  readonly dynamic?: boolean;
  readonly combined?: boolean;
}

const DESCRIPTOR_KINDS: Choices<DescriptorKind> = {
  uniform: { as: 'buffer', writable: false },
  storage: { as: 'buffer', writable: true },
  uniform_dynamic: { as: 'buffer', writable: false, dynamic: true },
  storage_dynamic: { as: 'buffer', writable: true, dynamic: true },
  uniform_texel_buffer: { as: 'texel-buffer', writable: false },
  storage_texel_buffer: { as: 'texel-buffer', writable: true },
  sampled_image: { as: 'image', writable: false },
  combined_image_sampler: { as: 'image', writable: false, combined: true },
  storage_image: { as: 'image', writable: true },
};

/** The format that a type has on a device. */
export function formatFor(tokens: Tokens, type: DataType, role: string, line?: number): Format {
  const format = formatOfType(type);
  if (format) return format;
  if (type.kind === 'plain' && type.columns === 1) tokens.unsupported(`the format ${type.name}`, line);
  return tokens.fail(`${type.name} cannot be the type of ${role}`, line);
}

function readMipLevel(tokens: Tokens, buffers: readonly AmberBuffer[]): number {
  const last = buffers.reduce((least, { mipLevels }) => Math.min(least, mipLevels - 1), Infinity);
  return tokens.at('BASE_MIP_LEVEL') ? tokens.labelled('BASE_MIP_LEVEL', 0, last) : 0;
}

function readList<Thing>(tokens: Tokens, names: Names<Thing>, many: boolean): [Thing, ...Thing[]] {
  const things: [Thing, ...Thing[]] = [names.read()];
  while (many && !tokens.at('AS', 'DESCRIPTOR_SET', 'KERNEL')) things.push(names.read());
  return things;
}

function readPlace(tokens: Tokens): Pick<Bound, 'line' | 'set' | 'binding'> {
  if (tokens.at('KERNEL')) tokens.unsupported('OpenCL C');
  return { set: tokens.labelled('DESCRIPTOR_SET'), binding: tokens.labelled('BINDING'), line: tokens.line };
}

/** A later binding takes the place of an earlier one. */
function place(tokens: Tokens, pipeline: AmberPipeline, bound: Bound): void {
  pipeline.bound = new Map(pipeline.bound).set(`${bound.set} ${bound.binding}`, bound);
  if (pipeline.bound.size > MAX_BINDINGS) tokens.fail(`${pipeline.name} is past the limit of ${MAX_BINDINGS} bindings`);
}

function bindDescriptor(
  { tokens, samplers }: AmberFile,
  pipeline: AmberPipeline,
  buffers: readonly AmberBuffer[],
): void {
  const all = ['color', 'depth_stencil', 'resolve', 'push_constant', ...Object.keys(DESCRIPTOR_KINDS)];
  const { as, writable, dynamic, combined } = tokens.choice(DESCRIPTOR_KINDS, `one of ${all.join(', ')}`);
  if (combined) tokens.keyword('SAMPLER');
  const sampler = combined ? samplers.read() : undefined;
  const where = readPlace(tokens);
  const each = (keyword: string, least: number = 0): number[] =>
    as === 'buffer' && tokens.accept(keyword)
      ? buffers.map(() => tokens.integer(`each buffer's ${keyword}`, least))
      : [];
  const baseMipLevel = as === 'image' ? readMipLevel(tokens, buffers) : undefined;
  if (dynamic && !tokens.at('OFFSET')) tokens.expected('OFFSET', tokens.peek());
  const [dynamicOffsets, offsets, sizes] = [
    dynamic ? each('OFFSET') : [],
    each('DESCRIPTOR_OFFSET'),
    each('DESCRIPTOR_RANGE', -1),
  ];
  const resources = buffers.map(
    (buffer, index): BoundResource => ({
      buffer,
      sampler,
      baseMipLevel,
      dynamicOffset: dynamicOffsets[index],
      offset: offsets[index],
      size: sizes[index] === -1 ? undefined : sizes[index],
    }),
  );
  place(tokens, pipeline, { ...where, as, writable, resources });
}

function bindColor(tokens: Tokens, pipeline: AmberPipeline, buffer: AmberBuffer): void {
  const location = tokens.labelled('LOCATION', 0, MAX_LOCATION);
  if (pipeline.colors.has(location))
    tokens.fail(`${pipeline.name} already has a colour target at location ${location}`);
  if ([...pipeline.colors.values()].some((target) => target.buffer === buffer)) {
    tokens.fail(`${buffer.name} is already a colour target of ${pipeline.name}`);
  }
  pipeline.colors = new Map(pipeline.colors).set(location, { buffer, mipLevel: readMipLevel(tokens, [buffer]) });
}

/** `parent` is the pipeline that this one derives from, whose push constants and resolve targets it may replace. */
export function parseBind(file: AmberFile, pipeline: AmberPipeline, parent?: AmberPipeline): void {
  const { tokens } = file;
  if (tokens.at('ACCELERATION_STRUCTURE')) tokens.unsupported('ray tracing');
  const what = tokens.choice(named('BUFFER', 'BUFFER_ARRAY', 'SAMPLER', 'SAMPLER_ARRAY'));
  const many = what.endsWith('ARRAY');
  if (what.startsWith('SAMPLER')) {
    const resources = readList(tokens, file.samplers, many).map((sampler) => ({ sampler }));
    place(tokens, pipeline, { ...readPlace(tokens), as: 'sampler', writable: false, resources });
    tokens.endLine();
    return;
  }
  const buffers = readList(tokens, file.buffers, many);
  const [buffer] = buffers;
  if (tokens.at('KERNEL')) tokens.unsupported('OpenCL C');
  tokens.keyword('AS');
  if (many) bindDescriptor(file, pipeline, buffers);
  else if (tokens.accept('color')) bindColor(tokens, pipeline, buffer);
  else if (tokens.accept('depth_stencil')) {
    if (pipeline.depthStencil) tokens.fail(`${pipeline.name} already has a depth_stencil buffer`);
    pipeline.depthStencil = buffer;
  } else if (tokens.accept('push_constant')) {
    if (pipeline.pushConstants !== parent?.pushConstants)
      tokens.fail(`${pipeline.name} already has a push_constant buffer`);
    pipeline.pushConstants = buffer;
  } else if (tokens.accept('resolve')) {
    if (pipeline.resolves.length > MAX_LOCATION) tokens.fail(`${pipeline.name} has too many resolve targets`);
    pipeline.resolves = pipeline.resolves === parent?.resolves ? [buffer] : [...pipeline.resolves, buffer];
  } else bindDescriptor(file, pipeline, buffers);
  tokens.endLine();
}

export function parseVertexData(file: AmberFile, pipeline: AmberPipeline): void {
  const { tokens } = file;
  const buffer = file.buffers.read();
  const location = tokens.labelled('LOCATION', 0, MAX_LOCATION);
  if (pipeline.vertexData.has(location))
    tokens.fail(`${pipeline.name} already has vertex data at location ${location}`);
  const given: { stepMode?: 'vertex' | 'instance'; type?: DataType; offset?: number; stride?: number } = {};
  tokens.options({
    RATE: () => (given.stepMode = tokens.choice(named('vertex', 'instance'))),
    FORMAT: () => (given.type = readType(file)),
    OFFSET: () => (given.offset = tokens.integer('the OFFSET', 0, MAX_RESOURCE_BYTES)),
    STRIDE: () => (given.stride = tokens.integer('the STRIDE', 1, MAX_RESOURCE_BYTES)),
  });
  const { stepMode = 'vertex', type, offset = 0 } = given;
  const format = formatFor(tokens, type ?? buffer.type, 'vertex data');
  if (!format.aspects.color) tokens.fail(`${format.vulkan} cannot be the type of vertex data`);
  const stride = given.stride ?? (type ? layOut(type, 'std430', (cause) => tokens.fail(cause)) : buffer.layout).bytes;
  pipeline.vertexData = new Map(pipeline.vertexData).set(location, { buffer, format, stepMode, offset, stride });
}

export function parseIndexData({ tokens, buffers }: AmberFile, pipeline: AmberPipeline): void {
  if (pipeline.indexData) tokens.fail(`${pipeline.name} already has INDEX_DATA`);
  pipeline.indexData = buffers.read();
  tokens.endLine();
}
