// Code that runs before an entry point's own.
import { addFunction, type Builder } from '../../dialects/spirv/builder.js';
import { BuiltIn, Decoration, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { Id } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';

export function runFirst(module: SpirvModule, entry: SpirvEntryPoint, write: (code: Builder) => void): void {
  const inner = entry.function;
  module.names.set(inner, 'inner');
  entry.function = addFunction(module, {}, (code) => {
    write(code);
    code.call(inner);
    return undefined;
  });
}

/** A point whose size is not written is one pixel on WebGPU, and undefined on Metal and Vulkan. */
export function writePointSize(module: SpirvModule, entry: SpirvEntryPoint): void {
  const isPointSize = (id: Id, member?: number): boolean =>
    module.decorations.value(id, Decoration.BuiltIn, member) === BuiltIn.PointSize;
  runFirst(module, entry, (code) => {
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
  });
}
