// From a pointer, an image or a sampler in SPIR-V back to its variable.
import { Op } from '../dialects/spirv/grammar.generated.js';
import { type Id, isAccessChain } from '../dialects/spirv/instruction.js';
import type { SpirvModule } from '../dialects/spirv/module.js';
import type { ImageType } from '../dialects/spirv/types.js';

export interface Path {
  readonly root: Id;
  readonly indices: readonly Id[];
}

export function isOpaque(module: SpirvModule, type: Id): boolean {
  return ['image', 'sampler', 'sampled-image'].includes(module.type(type).kind);
}

/** The root is a variable, or else whatever the pointer came from, such as a parameter. */
export function pathOf(module: SpirvModule, id: Id): Path {
  const { op, type, operands } = module.get(id);
  const [base, ...own] = operands;
  if (isAccessChain(op)) {
    const { root, indices } = pathOf(module, base);
    return { root, indices: [...indices, ...own] };
  }
  const passesOn =
    op === Op.CopyObject || op === Op.SampledImage || op === Op.Image || (op === Op.Load && isOpaque(module, type));
  return passesOn ? pathOf(module, base) : { root: id, indices: [] };
}

/** Of an image, a sampled image, or a pointer to either or to an array of them. */
export function imageTypeOf(module: SpirvModule, value: Id): ImageType {
  for (let type = module.type(module.typeOf(value)); ; ) {
    if (type.kind === 'image') return type;
    if (type.kind === 'pointer') type = module.type(type.pointee);
    else if ('element' in type) type = module.type(type.element);
    else if (type.kind === 'sampled-image') type = module.type(type.image);
    else throw module.malformed(`${module.describe(value)} is used as an image but is none`);
  }
}
