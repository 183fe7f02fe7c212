// Samples that SPIRV-Cross translates to another value.
import { range } from '../../base/collections.js';
import { Unsupported } from '../../base/errors.js';
import type { Builder } from '../../dialects/spirv/builder.js';
import { Glsl } from '../../dialects/spirv/extended.js';
import { Dim, Op } from '../../dialects/spirv/grammar.generated.js';
import { type Instruction, instruction, opName } from '../../dialects/spirv/instruction.js';
import { extended, widthOf } from '../passes/code.js';

/** The bits of the image operands `ConstOffset` and `Offset`. */
const OFFSETS = 0x8 | 0x10;

/** The operands before the mask: the image, the coordinate, and for these a reference or a component. */
const WITH_THIRD_OPERAND = /Dref|Gather/;

/** Vulkan clamps a sample's array layer at 0. SPIRV-Cross converts it to `uint` as it is, and drops a 1D offset. */
export function lowerSample(old: Instruction, code: Builder): boolean {
  const { module } = code;
  const { op, operands } = old;
  if (op < Op.ImageSampleImplicitLod || op > Op.ImageDrefGather || op === Op.ImageFetch) return false;
  const sampled = module.type(module.typeOf(operands[0]));
  const image = sampled.kind === 'sampled-image' ? module.type(sampled.image) : sampled;
  if (image.kind !== 'image') return false;
  const mask = operands[WITH_THIRD_OPERAND.test(opName(op)) ? 3 : 2] ?? 0;
  if (image.dim === Dim['1D'] && mask & OFFSETS) {
    throw new Unsupported(`${module.file}: no translation to MSL keeps the offset of a 1D sample`);
  }
  if (!image.arrayed) return false;
  const layer = image.dim === Dim['1D'] ? 1 : image.dim === Dim.Cube ? 3 : 2;
  const type = module.typeOf(operands[1]);
  const parts = range(widthOf(module, type)).map((index) => {
    const part = code.extract(operands[1], [index]);
    return index === layer
      ? extended(code, Glsl.FMax, module.typeOf(part), [part, module.zero(module.typeOf(part))])
      : part;
  });
  code.add(instruction(op, operands.with(1, code.construct(type, parts)), old.type, old.id));
  return true;
}
