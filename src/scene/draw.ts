import { required } from '../base/errors.js';
import { RGBA } from '../compare/picture.js';
import { FORMATS, formatOf, texelLayout } from '../job/formats.js';
import type { ColorTarget, DrawState, Rectangle, Transfer } from '../job/job.js';
import type { BlendComponent, PrimitiveState, StencilFace } from '../job/state.js';
import type { ScriptDraw } from '../prepare/script.js';
import type { DepthStencilDefinition, DrawDefinition, TargetDefinition, VertexBufferDefinition } from './definition.js';
import type { Place } from './place.js';
import { programOf, type StepContext } from './program.js';
import { type NamedLevel, type SceneResources, tripleOf } from './resources.js';
import { type ClearValues, clearOf } from './transfers.js';

type Counts = Pick<DrawState, 'indices' | 'count' | 'first' | 'instances' | 'firstInstance' | 'groups'>;

const INDEX_BYTES = { uint8: 1, uint16: 2, uint32: 4 } as const;
const INDEX_FORMATS: Readonly<Record<string, keyof typeof INDEX_BYTES>> = { u8: 'uint8', u16: 'uint16', u32: 'uint32' };
const STENCIL_KEYS = [
  'stencilFront',
  'stencilBack',
  'stencilReadMask',
  'stencilWriteMask',
  'stencilReference',
] as const;
const NOT_FOR_MESH = ['firstVertex', 'instances', 'firstInstance', 'vertexBuffers', 'topology', 'patchSize'] as const;
const BIAS_KEYS = ['depthBias', 'depthBiasSlopeScale', 'depthBiasClamp'] as const;

export function rectangleOf([x, y, width, height]: readonly [number, number, number, number]): Rectangle {
  return { x, y, width, height };
}

function blendOf(component: Partial<BlendComponent> = {}): BlendComponent {
  const { operation = 'add', srcFactor = 'one' } = component;
  // WebGPU demands factors of one where the operation ignores them.
  const { dstFactor = operation === 'min' || operation === 'max' ? 'one' : 'zero' } = component;
  return { operation, srcFactor, dstFactor };
}

function targetOf(definition: TargetDefinition, found: NamedLevel, resources: SceneResources, at: Place): ColorTarget {
  const { blend, writeMask = 'rgba', resolveTarget } = definition;
  const place = at.at('resolveTarget');
  const resolved = resolveTarget === undefined ? undefined : resources.plainLevel(resolveTarget, {}, place);
  if (resolved && found.image.samples === 1) throw place.error(`${definition.image} is not multisampled`);
  if (resolved && (resolved.image.format !== found.image.format || `${resolved.size}` !== `${found.size}`)) {
    throw place.error(`needs the size and format of ${definition.image}`);
  }
  return {
    image: found.level.image,
    mipLevel: found.level.mipLevel,
    blend: blend && { color: blendOf(blend.color), alpha: blendOf(blend.alpha) },
    writeMask:
      typeof writeMask === 'number'
        ? writeMask
        : RGBA.reduce((mask, channel, bit) => mask | (writeMask.includes(channel) ? 1 << bit : 0), 0),
    resolve: resolved?.level.image,
  };
}

function depthStencilOf(state: DepthStencilDefinition, found: NamedLevel, place: Place): DrawState['depthStencil'] {
  const { format } = found.image;
  const { depth, stencil } = formatOf(format).aspects;
  if (!depth && !stencil) throw place.error(`${state.image} is ${format}, which has no depth or stencil`);
  if (!depth) place.forbid(state, ['depthCompare', 'depthWriteEnabled', 'depthBounds', ...BIAS_KEYS], `for ${format}`);
  if (!stencil) place.forbid(state, STENCIL_KEYS, `for ${format}`);
  const faceOf = (face: Partial<StencilFace> = {}): StencilFace => ({
    compare: face.compare ?? 'always',
    failOp: face.failOp ?? 'keep',
    depthFailOp: face.depthFailOp ?? 'keep',
    passOp: face.passOp ?? 'keep',
    readMask: face.readMask ?? state.stencilReadMask ?? 0xff,
    writeMask: face.writeMask ?? state.stencilWriteMask ?? 0xff,
    reference: face.reference ?? state.stencilReference ?? 0,
  });
  const [constant = 0, slopeScale = 0, clamp = 0] = BIAS_KEYS.map((key) => state[key]);
  return {
    image: found.level.image,
    mipLevel: found.level.mipLevel,
    depthCompare: state.depthCompare ?? (depth ? 'less' : 'always'),
    depthWrite: state.depthWriteEnabled ?? depth !== undefined,
    depthBias: constant || slopeScale ? { constant, slopeScale, clamp } : undefined,
    depthBounds: state.depthBounds,
    stencil: STENCIL_KEYS.some((key) => state[key] !== undefined)
      ? { front: faceOf(state.stencilFront), back: faceOf(state.stencilBack) }
      : undefined,
  };
}

function clearValuesOf({ clear }: DrawDefinition): ClearValues | undefined {
  if (!clear) return undefined;
  const values: ClearValues = clear === true ? {} : Array.isArray(clear) ? { color: clear } : clear;
  return { color: values.color, depth: values.depth ?? 1, stencil: values.stencil ?? 0 };
}

function renderArea(draw: DrawDefinition, attached: readonly NamedLevel[], place: Place): [number, number] {
  const [first] = attached;
  if (!first && !draw.size) throw place.error('needs targets, a depthStencil or a size');
  for (const [index, { image, level }] of attached.entries()) {
    if (image.samples !== first?.image.samples) throw place.error("its attachments' sample counts differ");
    if (attached.slice(0, index).some((each) => each.image === image && each.level.mipLevel === level.mipLevel)) {
      throw place.error(`${image.label} is attached twice`);
    }
  }
  const least = (axis: 0 | 1): number => Math.min(...attached.map(({ size }) => size[axis]));
  const [width, height] = draw.size ?? [least(0), least(1)];
  if (width > least(0) || height > least(1)) throw place.at('size').error('is larger than an attachment');
  const [x, y, across, down] = draw.scissor ?? [0, 0, 0, 0];
  if (x + across > width || y + down > height) {
    throw place.at('scissor').error(`runs outside the render area, which is ${width}x${height}`);
  }
  return [width, height];
}

function attachmentsOf(
  draw: DrawDefinition,
  resources: SceneResources,
  place: Place,
): Pick<DrawState, 'targets' | 'depthStencil' | 'size'> & { readonly clears: readonly Transfer[] } {
  const values = clearValuesOf(draw);
  const attached: NamedLevel[] = [];
  const clears: Transfer[] = [];
  const targets = (draw.targets ?? []).map((given, index) => {
    if (given === null) return null;
    const at = place.at('targets', index);
    const target = typeof given === 'string' ? { image: given } : given;
    const found = resources.level(target.image, { mipLevel: target.mipLevel, aspect: 'color' }, at);
    attached.push(found);
    if (target.clear) clears.push(clearOf(found, { color: target.clear }, at.at('clear')));
    else if (values) clears.push(clearOf(found, values, place.at('clear')));
    return targetOf(target, found, resources, at);
  });
  let depthStencil: DrawState['depthStencil'];
  if (draw.depthStencil !== undefined) {
    const at = place.at('depthStencil');
    const state = typeof draw.depthStencil === 'string' ? { image: draw.depthStencil } : draw.depthStencil;
    const found = resources.level(state.image, state, at);
    depthStencil = depthStencilOf(state, found, at);
    attached.push(found);
    if (values) clears.push(clearOf(found, values, place.at('clear')));
  }
  return { targets, depthStencil, size: renderArea(draw, attached, place), clears };
}

function countsOf(draw: DrawDefinition, resources: SceneResources, place: Place): Counts {
  const { vertices = 0, firstVertex = 0, instances = 1, firstInstance = 0, indices, groups } = draw;
  place.oneOf(draw, ['vertices', 'indices', 'groups']);
  const counts = { count: vertices, first: firstVertex, instances, firstInstance };
  if (groups) {
    place.forbid(draw, NOT_FOR_MESH, 'in a mesh draw');
    return { ...counts, groups: tripleOf(groups) };
  }
  if (!indices) return counts;
  place.forbid(draw, ['firstVertex'], 'in an indexed draw');
  const at = place.at('indices');
  const buffer = resources.buffer(indices.buffer, at.at('buffer'));
  const format = indices.format ?? INDEX_FORMATS[buffer.definition.type ?? ''];
  if (!format) throw at.error(`needs a format, since ${buffer.label} is not of u8, u16 or u32`);
  const held = Math.floor(buffer.size / INDEX_BYTES[format]);
  const { first = 0, count = Math.max(1, held - first), baseVertex = 0 } = indices;
  if (first + count > held) throw at.error(`reads ${first + count} indices, and ${buffer.label} holds ${held}`);
  return { ...counts, count, first, indices: { buffer: buffer.index, format, baseVertex } };
}

function vertexBufferOf(
  definition: VertexBufferDefinition,
  counts: Counts,
  resources: SceneResources,
  place: Place,
): ScriptDraw['vertexBuffers'][number] {
  const buffer = resources.buffer(definition.buffer, place.at('buffer'));
  let [next, end] = [0, 0];
  const attributes = definition.attributes.map(({ location, format: vertex, offset = next }) => {
    const format = required(FORMATS.find((each) => each.vertex === vertex)?.name, 'a vertex format');
    next = offset + texelLayout(format, 'color').bytes;
    end = Math.max(end, next);
    return { location, format, offset };
  });
  const { offset = 0, stride = end, stepMode = 'vertex' } = definition;
  const byVertex = counts.indices ? 1 : counts.first + counts.count;
  const elements = stepMode === 'instance' ? counts.firstInstance + counts.instances : byVertex;
  const needed = offset + (elements - 1) * stride + end;
  if (needed > buffer.size)
    throw place.error(`the draw reads ${needed} bytes of ${buffer.label}, which has ${buffer.size}`);
  return { buffer: buffer.index, offset, stride, stepMode, attributes };
}

function primitiveOf(draw: DrawDefinition, place: Place): PrimitiveState {
  const { patchSize, frontFace = 'ccw', cullMode = 'none', polygonMode, unclippedDepth, provokingVertex } = draw;
  const { topology = patchSize ? 'patch-list' : 'triangle-list' } = draw;
  if (topology !== 'patch-list') place.forbid(draw, ['patchSize'], `for a ${topology}`);
  else if (!patchSize) throw place.at('topology').error('needs a patchSize');
  return { topology, patchSize, frontFace, cullMode, polygonMode, unclippedDepth, provokingVertex };
}

/** The draw, and the clears that go before it. */
export function drawOf(
  definition: DrawDefinition,
  context: StepContext,
  place: Place,
): { readonly clears: readonly Transfer[]; readonly draw: ScriptDraw } {
  const { resources } = context;
  const {
    viewport,
    depthRange,
    scissor,
    blendConstant,
    workgroupSize,
    taskWorkgroupSize,
    tessellation,
    clipY,
    capture,
  } = definition;
  if (capture?.builtIns && capture.positionAttribute === undefined) {
    throw place.at('capture').error('needs a positionAttribute beside builtIns');
  }
  const { clears, ...attachments } = attachmentsOf(definition, resources, place);
  const counts = countsOf(definition, resources, place);
  const vertexBuffers = (definition.vertexBuffers ?? []).map((each, index) =>
    vertexBufferOf(each, counts, resources, place.at('vertexBuffers', index)),
  );
  const fed = new Set<number>();
  for (const { location } of vertexBuffers.flatMap(({ attributes }) => attributes)) {
    if (fed.has(location)) throw place.at('vertexBuffers').error(`two attributes have location ${location}`);
    fed.add(location);
  }
  const [minDepth, maxDepth] = depthRange ?? [0, 1];
  const draw: ScriptDraw = {
    kind: 'draw',
    ...attachments,
    ...counts,
    vertexBuffers,
    primitive: primitiveOf(definition, place),
    viewport: (viewport ?? depthRange) && {
      ...rectangleOf(viewport ?? [0, 0, ...attachments.size]),
      minDepth,
      maxDepth,
    },
    scissor: scissor && rectangleOf(scissor),
    blendConstant,
    clipY,
    tessellation,
    workgroupSize: workgroupSize && tripleOf(workgroupSize),
    taskWorkgroupSize: taskWorkgroupSize && tripleOf(taskWorkgroupSize),
    capture,
    ...programOf(definition, context, place),
  };
  return { clears, draw };
}
