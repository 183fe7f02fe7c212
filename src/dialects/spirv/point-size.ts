import type { Builder } from './builder.js';
import { BuiltIn, Decoration, StorageClass } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvEntryPoint } from './module.js';

/** Writes a size of one pixel, and declares the built-in if the vertex stage has none. */
export function storePointSize(code: Builder, entry: SpirvEntryPoint): void {
  const { module } = code;
  const isPointSize = (id: Id, member?: number): boolean =>
    module.decorations.value(id, Decoration.BuiltIn, member) === BuiltIn.PointSize;
  for (const variable of entry.interface) {
    const { pointee } = module.pointerOf(variable);
    const type = module.type(pointee);
    const member = type.kind === 'struct' ? type.members.findIndex((_, index) => isPointSize(pointee, index)) : -1;
    if (member < 0 && !isPointSize(variable)) continue;
    code.store(code.accessChain(variable, member < 0 ? [] : [module.int(member)]), module.float(1));
    return;
  }
  const variable = module.addVariable(StorageClass.Output, module.vectorType('f32'));
  module.decorations.add(variable, Decoration.BuiltIn, [BuiltIn.PointSize]);
  module.listVariable(entry, variable);
  code.store(variable, module.float(1));
}
