// Finds what is bound to each resource variable.

import { fixedIndex } from '../../dialects/spirv/constants.js';
import { Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, isAccessChain } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import type { ResourceType } from '../../interface/module.js';
import {
  bindingAt,
  type DescriptorFacts,
  type DescriptorOrigin,
  type LayoutBinding,
  type MappedBinding,
  type Origin,
} from '../layout.js';
import { editCode, partCount } from '../passes/code.js';
import { refuse } from './subset.js';

/** What one variable has bound to it. */
export interface Bound {
  readonly type: ResourceType;
  readonly origin: Origin;
  readonly facts: DescriptorFacts;
}

/** A variable of the module that naga is to see. */
export interface Declared extends Omit<Bound, 'facts'>, Pick<MappedBinding, 'size'> {
  readonly variable: Id;
}

export function partOf({ origin }: Bound, kind: DescriptorOrigin['kind']): Origin {
  return 'element' in origin ? { ...origin, kind } : origin;
}

const isArray = (module: SpirvModule, type: Id): boolean => module.type(type).kind.endsWith('array');

function descriptorAt(module: SpirvModule, variable: Id, layout: LayoutBinding, element: number): Bound {
  const { set, binding, descriptors, ...type } = layout;
  const facts =
    descriptors[element] ?? refuse(module, `the unbound element ${element} of ${module.describe(variable)}`);
  return { type, facts, origin: { kind: 'descriptor', set, binding, element } };
}

/** WebGPU has no descriptor arrays, so each element that is used becomes a variable of its own. */
export function findDescriptors(module: SpirvModule, bindings: readonly LayoutBinding[]): Map<Id, Bound> {
  const bound = new Map<Id, Bound>();
  const arrays = new Map<Id, LayoutBinding>();
  for (const { id, operands } of module.variables()) {
    const set = module.decorations.value(id, Decoration.DescriptorSet) ?? 0;
    const number = module.decorations.value(id, Decoration.Binding);
    if (number === undefined || operands[0] === StorageClass.PushConstant) continue;
    const binding = bindingAt(bindings, { set, binding: number });
    if (!binding) refuse(module, `the resource ${module.describe(id)}, which no job can bind,`);
    if (binding.kind.endsWith('texel-buffer')) refuse(module, `the texel buffer ${module.describe(id)}`);
    if (isArray(module, module.pointerOf(id).pointee)) arrays.set(id, binding);
    else bound.set(id, descriptorAt(module, id, binding, 0));
  }

  const elements = new Map<string, Id>();
  editCode(module, (old, code) => {
    const array = module.idsIn(old).find((id) => arrays.has(id));
    const binding = arrays.get(array ?? 0);
    if (!array || !binding) return false;
    const indices = isAccessChain(old.op) ? old.operands.slice(1) : [];
    let { storage, pointee } = module.pointerOf(array);
    let element = 0;
    for (; isArray(module, pointee); pointee = module.childType(pointee)) {
      const next = indices.shift();
      const index = next === undefined ? undefined : fixedIndex(module, next);
      if (index === undefined) refuse(module, `the descriptor array ${module.describe(array)} with no constant index`);
      element = element * partCount(module, pointee) + index;
    }
    const key = `${array} ${element}`;
    const variable = elements.get(key) ?? module.addVariable(storage, pointee, module.names.get(array));
    elements.set(key, variable);
    bound.set(variable, descriptorAt(module, array, binding, element));
    code.value(Op.AccessChain, old.type, [variable, ...indices], old.id);
    return true;
  });
  return bound;
}
