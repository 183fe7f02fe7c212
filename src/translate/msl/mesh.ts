// What SPIRV-Cross takes for granted in a mesh stage, because glslang mostly writes it so.

import { Unsupported } from '../../base/errors.js';
import { BuiltIn, Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, instruction, isAccessChain } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { editCode } from '../passes/code.js';

/** GLSL's blocks, and the built-ins in each. */
const BLOCKS: Readonly<Record<string, readonly number[]>> = {
  gl_MeshVerticesEXT: [BuiltIn.Position, BuiltIn.PointSize, BuiltIn.ClipDistance, BuiltIn.CullDistance],
  gl_MeshPrimitivesEXT: [BuiltIn.PrimitiveId, BuiltIn.Layer, BuiltIn.ViewportIndex, BuiltIn.CullPrimitiveEXT],
};

/** The mesh function that it writes uses this constant, and has it only if the module does. */
export function declareWorkgroupSize(module: SpirvModule, size: readonly number[]): void {
  const extents = size.map((extent) => module.uint(extent));
  const constant = module.addGlobal(Op.ConstantComposite, extents, module.vectorType('u32', 3));
  module.decorations.add(constant, Decoration.BuiltIn, [BuiltIn.WorkgroupSize]);
}

function gather(module: SpirvModule, entry: SpirvEntryPoint, name: string, variables: readonly Id[]): void {
  const { decorations, names } = module;
  const arrays = variables.map((id) => module.pointerOf(id).pointee);
  const struct = module.addGlobal(
    Op.TypeStruct,
    arrays.map((array) => module.childType(array)),
  );
  const length = module.get(arrays[0] ?? 0).operands[1];
  const block = module.addVariable(StorageClass.Output, module.addGlobal(Op.TypeArray, [struct, length]), name);
  const isPerVertex = name === 'gl_MeshVerticesEXT';
  names.set(struct, isPerVertex ? 'gl_MeshPerVertexEXT' : 'gl_MeshPerPrimitiveEXT');
  decorations.add(struct, Decoration.Block);
  for (const [member, id] of variables.entries()) {
    for (const annotation of decorations.all(id)) decorations.attach(struct, annotation, member);
    if (!isPerVertex) decorations.set(struct, Decoration.PerPrimitiveEXT, [], member);
  }
  entry.interface = [...entry.interface.filter((id) => !variables.includes(id)), block];
  editCode(module, (old, code) => {
    const [member] = module
      .idsIn(old)
      .map((id) => variables.indexOf(id))
      .filter((at) => at >= 0);
    if (member === undefined) return false;
    const [, element, ...rest] = old.operands;
    if (!isAccessChain(old.op) || element === undefined)
      throw new Unsupported(
        `${module.file}: no translation to MSL keeps an access to a mesh's whole array of a built-in`,
      );
    code.add(instruction(old.op, [block, element, module.int(member), ...rest], old.type, old.id));
    return true;
  });
}

/** DXC and Slang give each built-in output an array of its own. */
export function gatherBuiltIns(module: SpirvModule, entry: SpirvEntryPoint): void {
  for (const [name, builtIns] of Object.entries(BLOCKS)) {
    const loose = entry.interface.filter(
      (id) =>
        module.pointerOf(id).storage === StorageClass.Output &&
        builtIns.includes(module.decorations.value(id, Decoration.BuiltIn) ?? -1),
    );
    if (loose.length > 0) gather(module, entry, name, loose);
  }
}
