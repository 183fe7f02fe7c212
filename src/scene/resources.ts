// A scene's buffers, images and samplers, by name.
import { existsSync, statSync } from 'node:fs';
import { range } from '../base/collections.js';
import { required } from '../base/errors.js';
import { backslashHint, noteInput } from '../base/files.js';
import { type Aspect, formatOf, type TexelLayout } from '../job/formats.js';
import { type ImageLevel, type JobBuffer, type JobImage, type JobSampler, levelSize, type Triple } from '../job/job.js';
import { bufferContents, checkSize, statedSize, type UseFile } from './contents.js';
import type { BytesDefinition, ImageDefinition, SamplerDefinition, SceneDefinition } from './definition.js';
import { MAX_TOTAL_BYTES } from './limits.js';
import { hint, type Place } from './place.js';

export function tripleOf([x = 1, y = 1, z = 1]: readonly number[] = []): Triple {
  return [x, y, z];
}

const volume = ([width, height, depth]: Triple): number => width * height * depth;

function imageOf(label: string, definition: ImageDefinition, place: Place): JobImage {
  const { format, dimension = '2d', mipLevelCount: mipLevels = 1, sampleCount: samples = 1 } = definition;
  const size = tripleOf(definition.size);
  if (dimension === '1d' && size[1] !== 1) throw place.at('size').error('a 1d image has a height of 1');
  const mostLevels = Math.floor(Math.log2(Math.max(...size.slice(0, dimension === '3d' ? 3 : 2)))) + 1;
  if (mipLevels > mostLevels) throw place.at('mipLevelCount').error(`must be at most ${mostLevels} at this size`);
  if (samples > 1 && (mipLevels > 1 || dimension !== '2d')) {
    throw place.at('sampleCount').error('needs a 2d image of one mip level');
  }
  return { label, format, dimension, size, mipLevels, samples };
}

function imageBytes(image: JobImage): number {
  const texel = Object.values(formatOf(image.format).aspects).reduce((sum, { bytes }) => sum + bytes, 0);
  return (
    range(image.mipLevels).reduce((sum, level) => sum + volume(levelSize(image, level)), 0) * texel * image.samples
  );
}

function samplerOf(definition: SamplerDefinition, place: Place): JobSampler {
  const { addressModeU, addressModeV, addressModeW, lodMinClamp = 0, lodMaxClamp = 32, ...rest } = definition;
  if (lodMinClamp > lodMaxClamp) throw place.at('lodMinClamp').error('is above lodMaxClamp');
  return {
    ...rest,
    magFilter: rest.magFilter ?? 'nearest',
    minFilter: rest.minFilter ?? 'nearest',
    mipmapFilter: rest.mipmapFilter ?? 'nearest',
    addressModes: [addressModeU ?? 'clamp-to-edge', addressModeV ?? 'clamp-to-edge', addressModeW ?? 'clamp-to-edge'],
    lodMinClamp,
    lodMaxClamp,
  };
}

export interface NamedBuffer extends JobBuffer {
  readonly index: number;
  readonly definition: BytesDefinition;
}

/** One aspect of one level of an image. */
export interface NamedLevel {
  readonly image: JobImage;
  readonly level: ImageLevel;
  readonly size: Triple;
  readonly texel: TexelLayout;
  readonly bytes: number;
}

export interface LevelName {
  readonly mipLevel?: number;
  readonly aspect?: Aspect;
}

type Kind = 'buffer' | 'image' | 'sampler';

export class SceneResources {
  readonly buffers: JobBuffer[] = [];
  readonly images: JobImage[] = [];
  readonly samplers: JobSampler[] = [];
  /** Every other file that the scene has named so far. */
  readonly files = new Set<string>();
  readonly #definition: SceneDefinition;
  readonly #indices: Record<Kind, Map<string, number>> = { buffer: new Map(), image: new Map(), sampler: new Map() };

  constructor(definition: SceneDefinition, place: Place) {
    this.#definition = definition;
    let total = 0;
    const spend = (bytes: number, at: Place): void => {
      total += bytes;
      checkSize(bytes, at);
      checkSize(total, at, MAX_TOTAL_BYTES, "with it the scene's buffers and images take");
    };
    for (const [label, each] of Object.entries(definition.images ?? {})) {
      const image = imageOf(label, each, place.at('images', label));
      spend(imageBytes(image), place.at('images', label));
      this.#indices.image.set(label, this.images.push(image) - 1);
    }
    const buffers = Object.entries(definition.buffers ?? {});
    for (const [label, each] of buffers) {
      spend(statedSize(each, place.at('buffers', label)) ?? 0, place.at('buffers', label));
    }
    for (const [label, each] of buffers) {
      const contents = bufferContents(each, place.at('buffers', label), this.useFile);
      if (each.count === undefined) spend(contents.size, place.at('buffers', label));
      this.#indices.buffer.set(label, this.buffers.push({ label, ...contents }) - 1);
    }
    for (const [label, each] of Object.entries(definition.samplers ?? {})) {
      this.#indices.sampler.set(label, this.samplers.push(samplerOf(each, place.at('samplers', label))) - 1);
    }
  }

  readonly useFile: UseFile = (path, place) => this.need(place.resolve(path), place);

  need(file: string, place: Place): string {
    this.files.add(file);
    if (existsSync(file) && statSync(file).isFile()) {
      noteInput(file);
      return file;
    }
    const error = place.error(
      existsSync(file) ? `${file} is not a file` : `the file ${file} does not exist${backslashHint(file)}`,
    );
    error.files.push(file);
    throw error;
  }

  has(kind: Kind, name: string): boolean {
    return this.#indices[kind].has(name);
  }

  indexOf(kind: Kind, name: string, place: Place): number {
    const index = this.#indices[kind].get(name);
    if (index !== undefined) return index;
    throw place.error(`no ${kind} is named ${name}${hint(name, [...this.#indices[kind].keys()])}`);
  }

  buffer(name: string, place: Place): NamedBuffer {
    const index = this.indexOf('buffer', name, place);
    const definition = required(this.#definition.buffers?.[name], 'a buffer');
    return { ...required(this.buffers[index], 'a buffer'), index, definition };
  }

  level(name: string, { mipLevel = 0, aspect: wanted }: LevelName, place: Place): NamedLevel {
    const index = this.indexOf('image', name, place);
    const image = required(this.images[index], 'an image');
    if (mipLevel >= image.mipLevels) throw place.error(`${name} has no mip level ${mipLevel}`);
    const { aspects } = formatOf(image.format);
    const aspect = wanted ?? (aspects.color ? 'color' : aspects.depth ? 'depth' : 'stencil');
    const texel = aspects[aspect];
    if (!texel) throw place.error(`${name} is ${image.format}, which has no ${aspect} aspect`);
    const size = levelSize(image, mipLevel);
    return { image, level: { image: index, mipLevel, aspect }, size, texel, bytes: volume(size) * texel.bytes };
  }

  /** A level that can be written, read and copied. */
  plainLevel(name: string, level: LevelName, place: Place): NamedLevel {
    const found = this.level(name, level, place);
    if (found.image.samples === 1) return found;
    throw place.error(`${name} is multisampled; draw into it and use its resolveTarget`);
  }
}
