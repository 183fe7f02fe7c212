// The steps that involve no shader: clear, write and copy.
import { misfit } from '../compare/fields.js';
import { isNormalized } from '../compare/levels.js';
import { inRgbaOrder } from '../compare/picture.js';
import { formatOf, scalarClass } from '../job/formats.js';
import type { Color, Transfer } from '../job/job.js';
import { levelContents } from './contents.js';
import type { StepDefinition } from './definition.js';
import type { Place } from './place.js';
import type { NamedBuffer, NamedLevel, SceneResources } from './resources.js';

type Step<Key extends keyof StepDefinition> = NonNullable<StepDefinition[Key]>;

export interface ClearValues {
  readonly color?: Color;
  readonly depth?: number;
  readonly stencil?: number;
}

function checkClearColor(color: Color, { texel }: NamedLevel, place: Place): void {
  for (const [index, channel] of inRgbaOrder(texel).channels.entries()) {
    const value = color[index] ?? 0;
    const least = channel.type === 'snorm' ? -1 : 0;
    if (isNormalized(channel) && (value < least || value > 1)) {
      throw place.error(`${value} is not from ${least} to 1: a clear colour is what a shader would write`);
    }
    const cause = scalarClass(channel) !== 'float' && misfit(channel, value);
    if (cause) throw place.error(cause);
  }
}

/** Of the values, those for aspects that the image has; with none given, all of its aspects get their defaults. */
export function clearOf(target: NamedLevel, values: ClearValues, place: Place): Transfer {
  const { image, mipLevel } = target.level;
  const { aspects } = formatOf(target.image.format);
  if (aspects.color) {
    const color = values.color ?? [0, 0, 0, 0];
    checkClearColor(color, target, place);
    return { kind: 'clear', image, mipLevel, color };
  }
  const { depth, stencil } =
    values.depth === undefined && values.stencil === undefined ? { depth: 1, stencil: 0 } : values;
  return { kind: 'clear', image, mipLevel, depth: aspects.depth && depth, stencil: aspects.stencil && stencil };
}

export function clearStep(step: Step<'clear'>, resources: SceneResources, place: Place): Transfer {
  const target = resources.level(step.image, step, place.at('image'));
  const { format } = target.image;
  const lacking = (['color', 'depth', 'stencil'] as const).filter((aspect) => !formatOf(format).aspects[aspect]);
  place.forbid(step, lacking, `for ${format}`);
  return clearOf(target, step, place);
}

export async function writeStep(step: Step<'write'>, resources: SceneResources, place: Place): Promise<Transfer> {
  const target = resources.plainLevel(step.image, step, place.at('image'));
  return { kind: 'write-image', to: target.level, data: await levelContents(step, target, place, resources.useFile) };
}

function endOf(end: Step<'copy'>['from'], resources: SceneResources, place: Place): NamedBuffer | NamedLevel {
  if (typeof end === 'string') {
    if (!resources.has('image', end)) return resources.buffer(end, place);
    if (resources.has('buffer', end)) throw place.error(`${end} names a buffer and an image; write { buffer: ${end} }`);
    return resources.plainLevel(end, {}, place);
  }
  if (place.oneOf(end, ['buffer', 'image']) === 'image') return resources.plainLevel(end.image ?? '', end, place);
  place.forbid(end, ['mipLevel', 'aspect'], 'for a buffer');
  return resources.buffer(end.buffer ?? '', place);
}

export function copyStep(step: Step<'copy'>, resources: SceneResources, place: Place): Transfer {
  const from = endOf(step.from, resources, place.at('from'));
  const to = endOf(step.to, resources, place.at('to'));
  const holding = ({ index, label, size }: NamedBuffer, bytes: number): number => {
    if (size < bytes) throw place.error(`copies ${bytes} bytes, and ${label} has ${size}`);
    return index;
  };
  if ('level' in from || 'level' in to) place.forbid(step, ['size'], 'for an image');
  if (!('level' in from)) {
    if ('level' in to) return { kind: 'copy-buffer-to-image', from: holding(from, to.bytes), to: to.level };
    if (from.index === to.index) throw place.error('copies a buffer onto itself');
    const size = step.size ?? from.size;
    return { kind: 'copy-buffer', from: holding(from, size), to: holding(to, size), size };
  }
  if (!('level' in to)) return { kind: 'copy-image-to-buffer', from: from.level, to: holding(to, from.bytes) };
  if (from.image === to.image && from.level.mipLevel === to.level.mipLevel) {
    throw place.error('copies an image onto itself');
  }
  if (!isAlike(from, to)) throw place.error('needs images of one size, format and aspect');
  return { kind: 'copy-image', from: from.level, to: to.level };
}

export function isAlike(a: NamedLevel, b: NamedLevel): boolean {
  return a.image.format === b.image.format && a.level.aspect === b.level.aspect && `${a.size}` === `${b.size}`;
}
