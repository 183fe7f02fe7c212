// SPIR-V always has four outer and two inner tessellation levels. Metal's factors for a triangle lack the last of each.
import { Unsupported } from '../../base/errors.js';
import { addFunction } from '../../dialects/spirv/builder.js';
import { BuiltIn, Decoration, ExecutionMode, Op } from '../../dialects/spirv/grammar.generated.js';
import { type Id, isAccessChain } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { editCode } from '../passes/code.js';

const TRIANGLE_LEVELS = new Map<number | undefined, number>([
  [BuiltIn.TessLevelOuter, 3],
  [BuiltIn.TessLevelInner, 1],
]);

/** A function that stores the level of that index, if a triangle has it. */
function addSetter(module: SpirvModule, levels: Id, count: number, parameters: readonly Id[]): Id {
  return addFunction(module, { name: 'set_level', parameters }, (code, [index = 0, value = 0]) =>
    code.switchOn(index, count + 1, (at) => {
      if (at < count) code.store(code.accessChain(levels, [module.int(at)]), value);
      return undefined;
    }),
  );
}

/** SPIRV-Cross drops a store to a missing level only if its index is a constant. Any other overwrites another factor. */
export function confineLevels(module: SpirvModule, entry: SpirvEntryPoint): void {
  if (!entry.modes.some(({ mode }) => mode === ExecutionMode.Triangles)) return;
  editCode(module, (old, code) => {
    if (old.op !== Op.Store && old.op !== Op.Load) return false;
    const [pointer, value] = old.operands;
    const { op, operands } = module.get(pointer);
    const [levels, index] = operands;
    const count = isAccessChain(op) && TRIANGLE_LEVELS.get(module.decorations.value(levels, Decoration.BuiltIn));
    if (!count || index === undefined) return false;
    const constant = module.get(index);
    if (old.op === Op.Load && constant.op === Op.Constant && constant.operands[0] === count)
      throw new Unsupported(`${module.file} reads a tessellation level that Metal does not keep for a triangle`);
    if (old.op === Op.Load || constant.op === Op.Constant) return false;
    code.call(addSetter(module, levels, count, [module.typeOf(index), module.typeOf(value)]), [index, value]);
    return true;
  });
}
