// Vulkan numbers a pipeline's descriptors by set and binding. Metal gives each stage three tables of its own.

import { required, Unsupported } from '../../base/errors.js';
import { alignUp } from '../../base/numbers.js';
import { Constants } from '../../dialects/spirv/constants.js';
import { Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, instruction } from '../../dialects/spirv/instruction.js';
import { byteSize } from '../../dialects/spirv/layout.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { readResources } from '../../dialects/spirv/resources.js';
import type { ResourceKind } from '../../interface/module.js';
import { bindingAt, type Layout, type MappedBinding } from '../layout.js';

/** Where SPIRV-Cross expects the byte size of each buffer, by index, for the lengths of runtime arrays. */
export const SIZES_INDEX = 25;

/** The greatest alignment of an MSL type, to which a struct's size may be rounded up. */
const STRUCT_ALIGNMENT = 32;

export type Table = 'buffer' | 'texture' | 'sampler';

export function tablesOf(kind: ResourceKind): Table[] {
  if (kind === 'combined-image-sampler') return ['texture', 'sampler'];
  if (kind === 'uniform-buffer' || kind === 'storage-buffer') return ['buffer'];
  return [kind === 'sampler' ? 'sampler' : 'texture'];
}

const READ_ONLY_BUFFER = { kind: 'uniform-buffer', access: 'read' } as const;

export function sizesBinding(bindings: readonly MappedBinding[]): MappedBinding {
  if (
    bindings.some(({ kind, binding, count = 1 }) => tablesOf(kind).includes('buffer') && binding + count > SIZES_INDEX)
  ) {
    throw new Unsupported(`SPIRV-Cross cannot give runtime array lengths to a stage with over ${SIZES_INDEX} buffers`);
  }
  return { ...READ_ONLY_BUFFER, set: 0, binding: SIZES_INDEX, origin: { kind: 'buffer-sizes' }, size: 4 * SIZES_INDEX };
}

/** Without argument buffers, an array of descriptors needs a length. */
function giveLength(module: SpirvModule, variable: Id, length: number): void {
  const { storage, pointee } = module.pointerOf(variable);
  const type = module.pointerType(storage, module.arrayType(module.childType(pointee), length));
  module.setGlobal(instruction(Op.Variable, [storage], type, variable));
}

/**
 * Gives each variable in `used` the lowest free indices of its table, as its `Binding`, and returns what to bind there.
 * Variables that alias one descriptor each get their own, and push constants become a buffer.
 */
export function assignTables(module: SpirvModule, used: ReadonlySet<Id>, layout: Layout): MappedBinding[] {
  const constants = new Constants(module);
  const wanted = [...used].flatMap((variable): { variable: Id; binding: Omit<MappedBinding, 'set' | 'binding'> }[] => {
    const { storage, pointee } = module.pointerOf(variable);
    if (storage === StorageClass.PushConstant) {
      const size = alignUp(byteSize(module, pointee, constants), STRUCT_ALIGNMENT);
      return [{ variable, binding: { ...READ_ONLY_BUFFER, origin: { kind: 'push-constants' }, size } }];
    }
    return readResources(module, new Set([variable]), constants).resources.map((resource) => {
      const { name, set, binding, count = 1, minimumSize, ...type } = resource;
      const { length } = required(
        bindingAt(layout.bindings, resource),
        `what is bound at ${set}, ${binding}`,
      ).descriptors;
      if (count === 0) giveLength(module, variable, length);
      if (length < count)
        throw new Unsupported(`${module.file}: Metal needs all ${count} elements of \`${name}\` bound`);
      const origin = { kind: 'descriptor', set, binding, element: 0 } as const;
      return { variable, binding: { ...type, origin, count: count || length } };
    });
  });
  // A combined image sampler has one index for both its tables, so those come first, while the two are level.
  wanted.sort((a, b) => tablesOf(b.binding.kind).length - tablesOf(a.binding.kind).length);
  const free = { buffer: 0, texture: 0, sampler: 0 };
  return wanted.map(({ variable, binding }) => {
    const tables = tablesOf(binding.kind);
    const index = Math.max(...tables.map((table) => free[table]));
    for (const table of tables) free[table] = index + (binding.count ?? 1);
    module.decorations.set(variable, Decoration.Binding, [index]);
    // Equal indices in different sets do not look like aliases.
    module.decorations.set(variable, Decoration.DescriptorSet, [Object.keys(free).indexOf(tables[0] ?? '')]);
    return { ...binding, set: 0, binding: index };
  });
}
