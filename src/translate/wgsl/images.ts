// Declares images and samplers as WGSL has them, and rewrites each image instruction to load them where it stands.
// A combined image sampler becomes two variables; comparing makes a depth image and a comparison sampler; a storage
// image takes the access that it is put to.

import { range } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import type { Builder } from '../../dialects/spirv/builder.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { Dim, ImageFormat, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { ImageOperand } from '../../dialects/spirv/image-operands.js';
import { type Id, type Instruction, isAccessChain, nameIn, opName } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import type { ImageType } from '../../dialects/spirv/types.js';
import type { ResourceType } from '../../interface/module.js';
import { apply, cast, componentOf, editCode, extended, reshaped, supply, widthOf } from '../passes/code.js';
import { type Bound, type Declared, partOf } from './descriptors.js';
import { refuse } from './subset.js';

/** The source's variables that a value was loaded from. */
interface Handle {
  readonly image: Id;
  readonly sampler: Id;
}

/** Image operands by their bits, in ascending order. */
type Operands = Map<number, Id[]>;

const COMPARING: readonly number[] = [
  ...[Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefExplicitLod, Op.ImageDrefGather],
  ...[Op.ImageSampleProjDrefImplicitLod, Op.ImageSampleProjDrefExplicitLod],
];

/** The format is put right in the text, since SPIR-V has no name for `bgra8unorm`. */
const STAND_IN_FORMATS: Readonly<Record<string, number>> = {
  f32: ImageFormat.Rgba32f,
  i32: ImageFormat.Rgba32i,
  u32: ImageFormat.Rgba32ui,
};

const CUBE_FACES = 6;

class Images {
  readonly declared = new Map<string, Declared>();
  readonly #accesses = new Map<string, ResourceType['access']>();
  readonly module: SpirvModule;
  readonly bound: ReadonlyMap<Id, Bound>;

  constructor(module: SpirvModule, bound: ReadonlyMap<Id, Bound>) {
    this.module = module;
    this.bound = bound;
  }

  typeOf(variable: Id): ImageType {
    const { module } = this;
    const outer = module.type(module.pointerOf(variable).pointee);
    const type = outer.kind === 'sampled-image' ? module.type(outer.image) : outer;
    return type.kind === 'image' ? type : refuse(module, `the use of ${module.describe(variable)} as an image`);
  }

  isColor(variable: Id): boolean {
    const { type, facts } = this.#bound(variable);
    return facts.image?.isColor ?? type.sampleType !== 'depth';
  }

  layersOf(variable: Id): number {
    const { module } = this;
    return (
      this.#bound(variable).facts.image?.layers ?? refuse(module, `counting the layers of ${module.describe(variable)}`)
    );
  }

  loadSampler(code: Builder, source: Id, comparison: boolean): Id {
    const { module } = this;
    const key = `sampler ${source} ${comparison}`;
    const name = `${module.names.get(source)}_sampler`;
    const variable = this.#variable(key, module.intern(Op.TypeSampler), name);
    const bound = this.#bound(source);
    if (bound.facts.compares === !comparison) {
      const use = comparison
        ? 'comparing through a sampler that has no'
        : 'plain sampling through a sampler that has a';
      refuse(module, `${use} compare function, at ${module.describe(source)},`);
    }
    this.declared.set(key, {
      variable,
      origin: partOf(bound, 'sampler'),
      type: { kind: 'sampler', access: 'read', comparison },
    });
    return code.load(variable);
  }

  /** `access` is absent for a query. */
  loadImage(code: Builder, source: Id, depth: boolean, access?: 'read' | 'write'): Id {
    const { module } = this;
    const { sampledType, dim, arrayed, multisampled, sampled } = this.typeOf(source);
    const bound = this.#bound(source);
    const { type, facts } = bound;
    const label = module.describe(source);
    const storage = type.kind === 'storage-image';
    if (dim === Dim['1D'] && arrayed) refuse(module, `the array of 1D images ${label}`);
    if (multisampled && (arrayed || storage))
      refuse(module, `the multisampled ${storage ? 'storage' : 'array'} image ${label}`);
    if (storage && dim === Dim.Cube) refuse(module, `the storage cube ${label}`);
    const format = storage ? (facts.image?.format ?? type.format ?? `rgba32${type.sampleType}`) : undefined;
    if (format && (type.format ?? format).replace('bgra', 'rgba') !== format.replace('bgra', 'rgba')) {
      refuse(module, `the storage image ${label}, declared as ${type.format} and bound as ${format},`);
    }
    const scalar = componentOf(module, sampledType);
    const standIn = storage ? (STAND_IN_FORMATS[scalar] ?? 0) : ImageFormat.Unknown;
    const flags = [depth, arrayed, multisampled].map(Number);
    const imageType = module.intern(Op.TypeImage, [sampledType, dim, ...flags, sampled, standIn]);
    const key = `image ${source} ${depth}`;
    const variable = this.#variable(key, imageType, module.names.get(source));
    if (access) this.#accesses.set(key, (this.#accesses.get(key) ?? access) === access ? access : 'read-write');
    const made: ResourceType = {
      kind: storage ? 'storage-image' : 'sampled-image',
      access: this.#accesses.get(key) ?? 'read',
      dimension: type.dimension,
      sampleType: depth ? 'depth' : scalar === 'i32' ? 'sint' : scalar === 'u32' ? 'uint' : 'float',
      multisampled,
      format,
    };
    this.declared.set(key, { variable, type: made, origin: partOf(bound, 'image') });
    return code.load(variable);
  }

  #bound(variable: Id): Bound {
    return required(this.bound.get(variable), 'a descriptor');
  }

  #variable(key: string, type: Id, name: string): Id {
    return this.declared.get(key)?.variable ?? this.module.addVariable(StorageClass.UniformConstant, type, name);
  }
}

function readOperands(module: SpirvModule, old: Instruction, at: number, texel: ImageType, allowed: number): Operands {
  const [mask = 0, ...ids] = old.operands.slice(at);
  const restatesType =
    componentOf(module, texel.sampledType) === 'i32' ? ImageOperand.SignExtend : ImageOperand.ZeroExtend;
  const operands: Operands = new Map();
  for (const bit of range(31).map((shift) => 1 << shift)) {
    if (!(mask & bit) || bit === restatesType) continue;
    if (!(allowed & bit)) refuse(module, `the image operand ${nameIn(ImageOperand, bit)} of ${opName(old.op)}`);
    operands.set(bit, ids.splice(0, bit === ImageOperand.Grad ? 2 : 1));
  }
  return operands;
}

function encodeOperands(operands: Operands): number[] {
  if (operands.size === 0) return [];
  return [[...operands.keys()].reduce((mask, bit) => mask | bit), ...[...operands.values()].flat()];
}

function componentsOf(code: Builder, value: Id): Id[] {
  const width = widthOf(code.module, code.module.typeOf(value));
  return width === 1 ? [value] : range(width).map((index) => code.extract(value, [index]));
}

function vectorOf(code: Builder, components: readonly Id[]): Id {
  const { module } = code;
  const [first = 0] = components;
  if (components.length === 1) return first;
  return code.construct(module.vectorType(componentOf(module, module.typeOf(first)), components.length), components);
}

/** Vulkan reads depth as (d, 0, 0, 1), where WebGPU leaves the last three open. */
function asTexel(code: Builder, value: Id, isColor: boolean): Id {
  const { module } = code;
  if (isColor) return value;
  const first = code.extract(value, [0]);
  const one = componentOf(module, module.typeOf(first)) === 'f32' ? module.float(1) : module.uint(1);
  const zero = module.zero(module.typeOf(first));
  return vectorOf(code, [first, zero, zero, one]);
}

function sample(images: Images, handle: Handle, old: Instruction, code: Builder): void {
  const { module } = code;
  const { op, operands } = old;
  const type = images.typeOf(handle.image);
  const comparing = COMPARING.includes(op);
  const gathering = op === Op.ImageGather || op === Op.ImageDrefGather;
  if (!gathering && componentOf(module, type.sampledType) !== 'f32') {
    refuse(module, `sampling the integer image ${module.describe(handle.image)}`);
  }
  const levels = gathering
    ? 0
    : comparing
      ? ImageOperand.Lod
      : ImageOperand.Bias | ImageOperand.Lod | ImageOperand.Grad;
  const fixed = comparing || gathering ? 3 : 2;
  const extras = readOperands(module, old, fixed, type, levels | ImageOperand.ConstOffset);
  // naga takes any level of a comparison for 0, which is the only one that WGSL has.
  const level = module.find(extras.get(ImageOperand.Lod)?.[0] ?? 0);
  if (comparing && level && level.op !== Op.ConstantNull && (level.op !== Op.Constant || level.operands[0] !== 0)) {
    refuse(module, 'a depth comparison at a level of detail other than 0');
  }
  let coordinate = operands[1];
  if (type.arrayed) {
    // Vulkan rounds the layer, and naga truncates it.
    const layer = type.dim === Dim.Cube ? 3 : 2;
    const round = (value: Id): Id => extended(code, Glsl.RoundEven, module.typeOf(value), [value]);
    coordinate = vectorOf(
      code,
      componentsOf(code, coordinate).map((value, index) => (index === layer ? round(value) : value)),
    );
  }
  const image = images.loadImage(code, handle.image, comparing);
  const sampler = images.loadSampler(code, handle.sampler, comparing);
  const pair = code.value(Op.SampledImage, module.intern(Op.TypeSampledImage, [module.typeOf(image)]), [
    image,
    sampler,
  ]);
  const result = code.value(op, old.type, [pair, coordinate, ...operands.slice(2, fixed), ...encodeOperands(extras)]);
  supply(code, old, comparing || gathering ? result : asTexel(code, result, images.isColor(handle.image)));
}

function fetch(images: Images, { image: source }: Handle, old: Instruction, code: Builder): void {
  const { module } = code;
  const type = images.typeOf(source);
  const allowed =
    old.op === Op.ImageFetch
      ? ImageOperand.Lod | ImageOperand.ConstOffset | ImageOperand.Offset | ImageOperand.Sample
      : 0;
  const extras = readOperands(module, old, 2, type, allowed);
  let coordinate = cast(code, old.operands[1], 'i32');
  for (const bit of [ImageOperand.ConstOffset, ImageOperand.Offset]) {
    // naga drops a fetch's offset.
    const shifts = (extras.get(bit) ?? []).flatMap((offset) => componentsOf(code, cast(code, offset, 'i32')));
    if (!extras.delete(bit)) continue;
    const shift = (value: Id, index: number): Id => apply(code, Op.IAdd, value, shifts[index] ?? module.int(0));
    coordinate = vectorOf(code, componentsOf(code, coordinate).map(shift));
  }
  if (old.op === Op.ImageFetch && extras.size === 0) extras.set(ImageOperand.Lod, [module.int(0)]);
  const texelType = module.vectorType(componentOf(module, type.sampledType), 4);
  const image = images.loadImage(code, source, false, 'read');
  const texel = asTexel(
    code,
    code.value(old.op, texelType, [image, coordinate, ...encodeOperands(extras)]),
    images.isColor(source),
  );
  const width = widthOf(module, old.type);
  supply(code, old, width === 4 ? texel : vectorOf(code, componentsOf(code, texel).slice(0, width)));
}

function write(images: Images, { image: source }: Handle, old: Instruction, code: Builder): void {
  const { module } = code;
  const type = images.typeOf(source);
  readOperands(module, old, 3, type, 0);
  const given = componentsOf(code, cast(code, old.operands[2], componentOf(module, type.sampledType)));
  const texel = vectorOf(
    code,
    range(4).map((index) => given[index] ?? module.zero(type.sampledType)),
  );
  code.effect(old.op, [images.loadImage(code, source, false, 'write'), old.operands[1], texel]);
}

/** naga leaves the layers out of a size, so they come from the image that is bound. */
function query(images: Images, { image }: Handle, old: Instruction, code: Builder): void {
  const { module } = code;
  const operands = [images.loadImage(code, image, false), ...old.operands.slice(1)];
  const layered = images.typeOf(image).arrayed && widthOf(module, old.type) > 1;
  const answer = code.value(
    old.op,
    layered ? module.vectorType('u32', 2) : reshaped(module, old.type, 'u32'),
    operands,
  );
  const layers = layered ? images.layersOf(image) / (images.typeOf(image).dim === Dim.Cube ? CUBE_FACES : 1) : 0;
  supply(code, old, layered ? vectorOf(code, [...componentsOf(code, answer), module.uint(layers)]) : answer);
}

export function separateImages(module: SpirvModule, bound: ReadonlyMap<Id, Bound>): Declared[] {
  const images = new Images(module, bound);
  const handles = new Map<Id, Handle>();
  for (const [id, { type }] of bound) if (!type.kind.endsWith('buffer')) handles.set(id, { image: id, sampler: id });
  editCode(module, (old, code) => {
    const { op, id, operands } = old;
    const [first, second] = module.idsIn(old).flatMap((each) => handles.get(each) ?? []);
    if (!first) return false;
    const unknown = (): never => refuse(module, `${opName(op)} on ${module.describe(first.image)}`);
    if (!handles.has(operands[0])) unknown();
    if (op === Op.Load || op === Op.CopyObject || op === Op.Image || isAccessChain(op)) handles.set(id, first);
    else if (op === Op.SampledImage) handles.set(id, { image: first.image, sampler: (second ?? unknown()).sampler });
    else if (op === Op.ImageFetch || op === Op.ImageRead) fetch(images, first, old, code);
    else if (op === Op.ImageWrite) write(images, first, old, code);
    else if (op >= Op.ImageSampleImplicitLod && op <= Op.ImageDrefGather) sample(images, first, old, code);
    else if (op >= Op.ImageQuerySizeLod && op <= Op.ImageQuerySamples) query(images, first, old, code);
    else unknown();
    return true;
  });
  return [...images.declared.values()];
}
