// The operands of image instructions, and when they lie outside the image.
import type { Builder } from '../../dialects/spirv/builder.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { Dim, Op } from '../../dialects/spirv/grammar.generated.js';
import { ImageOperand } from '../../dialects/spirv/image-operands.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { ImageType } from '../../dialects/spirv/types.js';
import type { ViewDimension } from '../../interface/module.js';
import { apply, compare, extended } from '../../translate/passes/code.js';
import { type Extents, levelsOf, SAMPLES, sizeOf } from '../fixture/resources.js';
import { imageTypeOf } from '../paths.js';
import { any, converted, either, partsOf, test } from './editor.js';

/** Where each instruction has the mask of its image operands. */
export const MASK_INDEX: Readonly<Record<number, number>> = {
  [Op.ImageSampleImplicitLod]: 2,
  [Op.ImageSampleExplicitLod]: 2,
  [Op.ImageSampleProjImplicitLod]: 2,
  [Op.ImageSampleProjExplicitLod]: 2,
  [Op.ImageSampleDrefImplicitLod]: 3,
  [Op.ImageSampleDrefExplicitLod]: 3,
  [Op.ImageSampleProjDrefImplicitLod]: 3,
  [Op.ImageSampleProjDrefExplicitLod]: 3,
  [Op.ImageGather]: 3,
  [Op.ImageDrefGather]: 3,
  [Op.ImageFetch]: 2,
  [Op.ImageRead]: 2,
  [Op.ImageWrite]: 3,
};

export const TEXEL_ACCESSES: readonly number[] = [Op.ImageFetch, Op.ImageRead, Op.ImageWrite, Op.ImageTexelPointer];

const WITHOUT_SAMPLER = 2;
/** What every device allows of an offset. */
const [LEAST_OFFSET, MOST_OFFSET] = [-8, 7];

/** Drivers turn a coordinate or a layer into a fixed-point number, and differ where that overflows. */
const MOST_COORDINATE = 1024;

/** The index among the instruction's operands of one of its image operands, if it has that one. */
export function operandIndex({ op, operands }: Instruction, bit: number): number | undefined {
  const at = MASK_INDEX[op] ?? operands.length;
  const mask = operands[at] ?? 0;
  const before = Object.values(ImageOperand).filter((each) => each < bit && mask & each);
  return mask & bit ? at + 1 + before.length + Number(before.includes(ImageOperand.Grad)) : undefined;
}

function dimensionOf({ dim, arrayed }: ImageType): ViewDimension {
  if (dim === Dim['3D']) return '3d';
  const single = dim === Dim['1D'] ? '1d' : dim === Dim.Cube ? 'cube' : '2d';
  return arrayed ? `${single}-array` : single;
}

/** The extent along each coordinate of a texel, and whether it halves from level to level. */
export function axesOf(image: ImageType, extents: Extents): (readonly [extent: number, shrinks: boolean])[] {
  if (image.dim === Dim.Buffer) return [[extents.elements, false]];
  const dimension = dimensionOf(image);
  const [width, height, depth] = sizeOf(dimension, extents);
  const axes = dimension.startsWith('1d') ? [width] : [width, height];
  const last = dimension === '1d' || dimension === '2d' ? [] : [[depth, dimension === '3d'] as const];
  return [...axes.map((extent) => [extent, true] as const), ...last];
}

/** Undefined for an instruction that cannot be out of bounds. */
export function isOutsideImage(code: Builder, old: Instruction, extents: Extents): Id | undefined {
  const { module } = code;
  if (MASK_INDEX[old.op] === undefined && old.op !== Op.ImageQuerySizeLod && old.op !== Op.ImageTexelPointer)
    return undefined;
  const image = imageTypeOf(module, old.operands[0]);
  const kind = image.sampled === WITHOUT_SAMPLER ? 'storage-image' : 'sampled-image';
  const levels = levelsOf({ kind, dimension: dimensionOf(image), multisampled: image.multisampled });
  const operand = (bit: number): Id | undefined => old.operands[operandIndex(old, bit) ?? -1];
  const isPast = (value: Id, count: number): Id => test(code, Op.UGreaterThanEqual, value, count);
  if (old.op === Op.ImageQuerySizeLod) return isPast(old.operands[1], levels);

  const varied = operand(ImageOperand.Offset);
  const faults: Id[] = [];
  if (varied) {
    const [isLow, isHigh] = [
      test(code, Op.SLessThan, varied, LEAST_OFFSET),
      test(code, Op.SGreaterThan, varied, MOST_OFFSET),
    ];
    faults.push(any(code, either(code, isLow, isHigh)));
  }
  if (!TEXEL_ACCESSES.includes(old.op)) {
    const size = extended(code, Glsl.FAbs, module.typeOf(old.operands[1]), [old.operands[1]]);
    faults.push(any(code, test(code, Op.FUnordGreaterThan, size, MOST_COORDINATE)));
  } else {
    const [lod, sample, offset] = [
      operand(ImageOperand.Lod),
      operand(ImageOperand.Sample),
      varied ?? operand(ImageOperand.ConstOffset),
    ];
    const [coordinates = [], offsets = []] = [old.operands[1], offset].map((each) =>
      each ? partsOf(code, converted(code, each, 'u32')) : [],
    );
    if (lod) faults.push(isPast(lod, levels));
    if (sample) faults.push(isPast(sample, SAMPLES));
    for (const [axis, [extent, shrinks]] of axesOf(image, extents).entries()) {
      const [coordinate = module.uint(0), shift] = [coordinates[axis], offsets[axis]];
      const halved = lod && shrinks && apply(code, Op.ShiftRightLogical, module.uint(extent), lod);
      const limit = halved
        ? extended(code, Glsl.UMax, module.vectorType('u32'), [halved, module.uint(1)])
        : module.uint(extent);
      faults.push(
        compare(code, Op.UGreaterThanEqual, shift ? apply(code, Op.IAdd, coordinate, shift) : coordinate, limit),
      );
    }
  }
  const [first, ...rest] = faults;
  return first && either(code, first, ...rest);
}
