// A file's steps as a script and its expectations.
import { range } from '../base/collections.js';
import type { Expectation } from '../compare/expectation.js';
import { locate } from '../compare/fields.js';
import { scalarClass } from '../job/formats.js';
import type { Color } from '../job/job.js';
import type { TestCase } from '../scene/scene.js';
import type { AmberFile, AmberPipeline, ClearValues, Step } from './model.js';
import { Programs } from './programs.js';
import { Storage } from './storage.js';
import { formatOfType } from './types.js';

type StepOf<Kind extends Step['kind']> = Step & { readonly kind: Kind };

const CLEAR_DEFAULTS: ClearValues = { color: [0, 0, 0, 0], depth: 1, stencil: 0 };

function clear(
  storage: Storage,
  programs: Programs,
  pipeline: AmberPipeline,
  { color, depth, stencil }: ClearValues,
): void {
  // Amber's clear is a render pass, so it resolves too.
  const resolves = pipeline.resolves.map((buffer) => ({ buffer, mipLevel: 0 }));
  for (const target of [...pipeline.colors.values(), ...resolves]) {
    const image = programs.target(target, 'color', false);
    const [channel] = formatOfType(target.buffer.type)?.aspects.color?.channels ?? [];
    const scale = channel && scalarClass(channel) !== 'float' ? 1 : 255;
    const scaled: Color = [color[0] / scale, color[1] / scale, color[2] / scale, color[3] / scale];
    storage.emit({ kind: 'clear', image, mipLevel: target.mipLevel, color: scaled });
    storage.wroteLevel(target.buffer, target.mipLevel);
  }
  const buffer = pipeline.depthStencil;
  if (!buffer) return;
  const image = programs.target({ buffer, mipLevel: 0 }, 'depth_stencil', false);
  const aspects = formatOfType(buffer.type)?.aspects;
  storage.emit({
    kind: 'clear',
    image,
    mipLevel: 0,
    depth: aspects?.depth && depth,
    stencil: aspects?.stencil && stencil,
  });
  storage.wroteLevel(buffer, 0);
}

function expectValues(
  storage: Storage,
  { buffer, offset, comparator, values, tolerance, line }: StepOf<'expect-values'>,
): Expectation {
  const { name, layout, count } = buffer;
  const read = storage.read(buffer);
  const bytes = count * layout.bytes;
  if (offset % layout.bytes)
    storage.fail(`IDX counts bytes, and ${offset} is no multiple of the ${layout.bytes} in an element of ${name}`);
  if (offset + locate(layout, values.length - 1)[0] >= bytes)
    storage.fail(`the values run past the ${bytes} bytes of ${name}`);
  if (storage.planeCount(buffer) > 1 && values.length > 1)
    storage.unsupported(`expecting stencil values of ${buffer.type.name}`);
  return { kind: 'values', read, label: name, line, layout, offset, comparator, values, tolerance, unrounded: true };
}

function expectColor(storage: Storage, { buffer, rect, color, tolerance, line }: StepOf<'expect-color'>): Expectation {
  const { name, size, layout } = buffer;
  const read = storage.read(buffer);
  const { bytes = 0, channels = [] } = storage.formatOf(buffer, 'color', 'compared with a colour').aspects.color ?? {};
  if (rect.x + rect.width > size[0] || rect.y + rect.height > size[1])
    storage.fail(`the rectangle runs outside ${name}, which is ${size[0]}x${size[1]}`);
  // Amber pads an element of three channels, and a device does not.
  const texel = { channels, bytes: storage.isImage(buffer) ? bytes : layout.bytes };
  return { kind: 'color', read, label: name, line, texel, size, layer: 0, rect, color, tolerance, normalized: true };
}

function expectPair(storage: Storage, { buffer, other, measure, limit, line }: StepOf<'expect-pair'>): Expectation[] {
  const [left, right] = [buffer, other].map(({ count, size }) => `${count} elements (${size[0]}x${size[1]})`);
  if (left !== right) storage.fail(`${buffer.name} has ${left}, and ${other.name} ${right}`);
  return range(storage.planeCount(buffer)).map((plane) => ({
    kind: 'pair',
    read: storage.read(buffer, plane),
    label: buffer.name,
    line,
    other: { read: storage.read(other, plane), label: other.name },
    layout: (plane > 0 && formatOfType(buffer.type)?.aspects.stencil) || buffer.layout,
    measure,
    limit,
  }));
}

export function lower(file: AmberFile): TestCase {
  const storage = new Storage(file.tokens);
  const programs = new Programs(storage);
  const clearValues = new Map<AmberPipeline, ClearValues>();
  const expectations: Expectation[] = [];
  for (const step of file.steps) {
    storage.line = step.line;
    switch (step.kind) {
      case 'dispatch':
      case 'draw-rect':
      case 'draw-array':
        programs.run(step);
        break;
      case 'set-clear':
        clearValues.set(step.pipeline, { ...CLEAR_DEFAULTS, ...clearValues.get(step.pipeline), ...step.values });
        break;
      case 'clear':
        clear(storage, programs, step.pipeline, clearValues.get(step.pipeline) ?? CLEAR_DEFAULTS);
        break;
      case 'copy':
        storage.copy(step.from, step.to);
        break;
      case 'expect-values':
        expectations.push(expectValues(storage, step));
        break;
      case 'expect-color':
        expectations.push(expectColor(storage, step));
        break;
      case 'expect-pair':
        expectations.push(...expectPair(storage, step));
        break;
      default:
        step satisfies never;
    }
  }
  const idleShaders = programs.idleShaders(file.pipelines.all);
  const { buffers, images, commands, lines } = storage;
  const script = {
    buffers,
    images,
    samplers: programs.samplers,
    requirements: [...file.requirements],
    commands,
    idleShaders,
    lenient: true,
  };
  return { script, lines, expectations, files: file.files, passesByRunning: true };
}
