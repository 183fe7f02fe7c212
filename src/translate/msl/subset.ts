// What SPIRV-Cross would turn, with no error, into MSL that Metal refuses or that computes something else.

import { Unsupported } from '../../base/errors.js';
import { GLSL_SET, Glsl } from '../../dialects/spirv/extended.js';
import { Capability, Decoration, ExecutionMode, Op } from '../../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvFunction, SpirvModule } from '../../dialects/spirv/module.js';
import { isUnused, leavesOf } from '../../interface/leaves.js';
import type { EntryPoint } from '../../interface/module.js';
import { SCALAR_BITS } from '../../interface/types.js';
import { componentOf, partCount, widthOf } from '../passes/code.js';

const CAPABILITIES = new Map<number, string>([
  [Capability.Float64, '64-bit floats'],
  [Capability.Int64Atomics, '64-bit atomics'],
  [Capability.Int64ImageEXT, '64-bit images'],
  [Capability.PhysicalStorageBufferAddresses, 'buffer device addresses'],
  [Capability.TransformFeedback, 'transform feedback'],
  [Capability.SparseResidency, 'sparse images'],
  [Capability.ShaderClockKHR, 'the shader clock'],
  [Capability.RayQueryKHR, 'ray queries'],
]);

const BUILT_INS = new Map([
  ['CullDistance', 'cull distances'],
  ['PrimitiveShadingRateKHR', 'a shading rate'],
  ['ShadingRateKHR', 'a shading rate'],
]);

const MODES = new Map<number, string>([
  [ExecutionMode.RoundingModeRTZ, 'rounding towards zero'],
  [ExecutionMode.DenormPreserve, 'preserved denormals'],
]);

function mistranslated(module: SpirvModule, { op, type, operands }: Instruction): string | undefined {
  const bits = (composite: Id): number => SCALAR_BITS[componentOf(module, module.childType(composite))];
  // They are emulated through a buffer that must share the texture's memory.
  if (op === Op.ImageTexelPointer) return 'atomics on images';
  if ((op === Op.SMulExtended || op === Op.UMulExtended) && bits(type) !== 32)
    return 'extended multiplication of integers that are not 32 bits wide';
  const inverts =
    op === Op.ExtInst && operands[1] === Glsl.MatrixInverse && module.importName(operands[0]) === GLSL_SET;
  return inverts && bits(type) < 32 ? 'the inverse of a 16-bit matrix' : undefined;
}

/** SPIRV-Cross ignores the stride of a member whose length is 1, even where that holds a longer array of vectors. */
function losesStride(module: SpirvModule, member: Id): boolean {
  const arrays: Id[] = [];
  for (let id = member; module.type(id).kind === 'array'; id = module.childType(id)) arrays.push(id);
  const stride = module.decorations.value(arrays.at(-1) ?? member, Decoration.ArrayStride);
  if (arrays.length < 2 || stride === undefined || partCount(module, member) !== 1) return false;
  const element = module.innermostElement(member);
  if (!['int', 'float', 'vector'].includes(module.type(element).kind)) return false;
  const width = widthOf(module, element);
  const size = ((width === 3 ? 4 : width) * SCALAR_BITS[componentOf(module, element)]) / 8;
  return stride !== size && arrays.some((id) => partCount(module, id) > 1);
}

export function checkSubset(
  module: SpirvModule,
  entry: SpirvEntryPoint,
  functions: readonly SpirvFunction[],
  entryPoint: EntryPoint,
): void {
  const leaves = [...leavesOf(entryPoint, 'inputs'), ...leavesOf(entryPoint, 'outputs')].filter(
    (leaf) => !isUnused(leaf),
  );
  const found = [
    ...[...module.capabilities].map((capability) => CAPABILITIES.get(capability)),
    ...entry.modes.map(({ mode }) => MODES.get(mode)),
    ...leaves.map(({ attributes }) =>
      attributes.perVertex ? 'per-vertex inputs' : BUILT_INS.get(attributes.builtIn ?? ''),
    ),
    ...functions.flatMap(({ body }) => body.flatMap((each) => mistranslated(module, each) ?? [])),
    [...module.globals.values()].some(
      ({ op, operands }) => op === Op.TypeStruct && operands.some((member) => losesStride(module, member)),
    )
      ? 'the stride of an array that lies in an array of length 1'
      : undefined,
  ].find((what) => what !== undefined);
  if (found) throw new Unsupported(`${module.file}: no translation to MSL keeps ${found}`);
}
