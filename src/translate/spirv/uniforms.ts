import { encodeModule } from '../../dialects/spirv/encode.js';
import { Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, instruction, isAccessChain } from '../../dialects/spirv/instruction.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { editCode } from '../passes/code.js';

/** Turns the read-only storage buffers of these names, in naga's output, back into uniform buffers. */
export function asUniformBuffers(words: Uint32Array, names: readonly string[], file: string): Uint32Array {
  const module = parseModule(words, file);
  const moved = new Set<Id>();
  function move(pointer: Id): Id {
    moved.add(pointer);
    return module.pointerType(StorageClass.Uniform, module.pointerOf(pointer).pointee);
  }
  for (const { id } of module.variables(StorageClass.StorageBuffer)) {
    if (!names.includes(module.names.get(id))) continue;
    module.setGlobal(instruction(Op.Variable, [StorageClass.Uniform], move(id), id));
    module.decorations.remove(id, [Decoration.NonWritable]);
  }
  editCode(module, ({ op, operands, id }, code) => {
    if (!isAccessChain(op) || !moved.has(operands[0])) return false;
    code.add(instruction(op, operands, move(id), id));
    return true;
  });
  return encodeModule(module);
}
