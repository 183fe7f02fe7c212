// Fixes a SPIR-V module's specialization constants, for translators that mishandle them.

import { Unsupported } from '../../base/errors.js';
import type { Compilers } from '../../compilers/compilers.js';
import { Constants } from '../../dialects/spirv/constants.js';
import { encodeModule } from '../../dialects/spirv/encode.js';
import { BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op } from '../../dialects/spirv/grammar.generated.js';
import { type Instruction, instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { entryOf } from '../../dialects/spirv/stages.js';
import type { ConstantValue, EntryPoint } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';

function literalWords(module: SpirvModule, { id, type: typeId }: Instruction, value: number): number[] {
  const type = module.type(typeId);
  if (type.kind === 'int') {
    const bits = (type.signed ? BigInt.asIntN : BigInt.asUintN)(type.bits, BigInt(Math.trunc(value)));
    return (type.bits > 32 ? [bits, bits >> 32n] : [bits]).map((word) => Number(BigInt.asUintN(32, word)));
  }
  if (type.kind !== 'float' || type.bits < 32) {
    throw new Unsupported(`${module.file}: the 16-bit float constant ${module.describe(id)} cannot be specialized`);
  }
  return [...new Uint32Array((type.bits === 32 ? Float32Array.of(value) : Float64Array.of(value)).buffer)];
}

function freezeScalar(module: SpirvModule, constant: Instruction, given: number | undefined): void {
  const { op, id, type, operands } = constant;
  if (op === Op.SpecConstant) {
    const words = given === undefined ? operands : literalWords(module, constant, given);
    module.setGlobal(instruction(Op.Constant, words, type, id));
  } else {
    const truth = given === undefined ? op === Op.SpecConstantTrue : given !== 0;
    module.setGlobal(instruction(truth ? Op.ConstantTrue : Op.ConstantFalse, [], type, id));
  }
  module.decorations.remove(id, [Decoration.SpecId]);
}

/** A constant decorated as `WorkgroupSize` overrides every entry point's mode. */
function fixWorkgroupSize(module: SpirvModule): void {
  const constants = new Constants(module);
  const override = [...module.globals.values()].find(
    ({ op, id }) =>
      op === Op.ConstantComposite && module.decorations.value(id, Decoration.BuiltIn) === BuiltIn.WorkgroupSize,
  );
  if (override) module.decorations.remove(override.id, [Decoration.BuiltIn]);
  const isSize = (mode: number): boolean => mode === ExecutionMode.LocalSize || mode === ExecutionMode.LocalSizeId;
  for (const entry of module.entryPoints) {
    if (!WITH_WORKGROUPS.includes(entry.model)) continue;
    const ids = override?.operands ?? entry.modes.find(({ mode }) => mode === ExecutionMode.LocalSizeId)?.values;
    if (!ids) continue;
    const size = { mode: ExecutionMode.LocalSize, values: ids.map((id) => constants.integer(id)), valuesAreIds: false };
    entry.modes = [...entry.modes.filter(({ mode }) => !isSize(mode)), size];
  }
}

const WITH_WORKGROUPS: readonly number[] = [ExecutionModel.GLCompute, ExecutionModel.TaskEXT, ExecutionModel.MeshEXT];

const expressionsIn = (module: SpirvModule): Instruction[] =>
  [...module.globals.values()].filter(({ op }) => op === Op.SpecConstantOp);

/** spirv-opt passes over a choice between floats, and whatever is not 32 bits wide. */
function foldTheRest(module: SpirvModule): void {
  const constants = new Constants(module);
  try {
    for (const { id } of expressionsIn(module)) constants.fold(id);
  } catch (error) {
    throw error instanceof ShaderError && error.code === 'refused' ? new Unsupported(error.message) : error;
  }
}

/** The module that is returned has no specialization constant, and its workgroup sizes are literals. */
export async function specialize(
  words: Uint32Array,
  values: readonly ConstantValue[],
  compilers: Compilers,
  file: string,
): Promise<SpirvModule> {
  let module = parseModule(words, file);
  const given = new Map(values.map(({ id, value }) => [id, value]));
  for (const global of [...module.globals.values()]) {
    const { op, id } = global;
    if (op !== Op.SpecConstant && op !== Op.SpecConstantTrue && op !== Op.SpecConstantFalse) continue;
    freezeScalar(module, global, given.get(module.decorations.value(id, Decoration.SpecId) ?? -1));
  }
  if (expressionsIn(module).length > 0) {
    const flags = ['--skip-validation', '--fold-spec-const-op-composite'];
    module = parseModule(await compilers.optimize(encodeModule(module), flags, file), file);
  }
  foldTheRest(module);
  for (const { op, id, type, operands } of [...module.globals.values()]) {
    if (op === Op.SpecConstantComposite) module.setGlobal(instruction(Op.ConstantComposite, operands, type, id));
  }
  fixWorkgroupSize(module);
  return module;
}

/** Of a module that has been specialized. */
export function localSizeOf(
  module: SpirvModule,
  entryPoint: Pick<EntryPoint, 'name' | 'stage'>,
): [number, number, number] | undefined {
  const [x, y = 1, z = 1] =
    entryOf(module, entryPoint).modes.find(({ mode }) => mode === ExecutionMode.LocalSize)?.values ?? [];
  return x === undefined ? undefined : [x, y, z];
}
