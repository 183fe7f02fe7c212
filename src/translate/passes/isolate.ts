// Cuts a module down to what one entry point uses, so that nothing else in it can be a reason to refuse.
import type { Compilers } from '../../compilers/compilers.js';
import { reachableFunctions, usedVariables } from '../../dialects/spirv/calls.js';
import { encodeModule } from '../../dialects/spirv/encode.js';
import { Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { editCode } from './code.js';

function isRemark(module: SpirvModule, each: Instruction): boolean {
  if (each.op === Op.Nop || module.isDebug(each)) return true;
  return each.op === Op.ExtInst && module.importName(each.operands[0]).startsWith('NonSemantic.');
}

/** Removes the functions, globals and imports that the entry point does not reach. */
export function removeDeadCode(module: SpirvModule, entry: SpirvEntryPoint): void {
  const functions = reachableFunctions(module, entry.function);
  const live = new Set<Id>(entry.interface);
  const keep = (each: Instruction): void => {
    for (const id of [each.type, ...module.idsIn(each)]) live.add(id);
  };
  for (const { definition, parameters, body } of functions) {
    live.add(definition.id);
    [definition, ...parameters, ...body].forEach(keep);
  }
  for (const id of live) {
    const global = module.globals.get(id);
    if (global) keep(global);
  }
  for (const id of [...module.functions.keys(), ...module.globals.keys()]) if (!live.has(id)) module.remove(id);
  module.imports.splice(0, Infinity, ...module.imports.filter(({ id }) => live.has(id)));
}

/** Outputs stay even if nothing writes them, since the next stage may declare them. */
export function isolate(module: SpirvModule, entry: SpirvEntryPoint): void {
  module.entryPoints = [entry];
  module.sources = [];
  module.processes = [];
  for (const { prelude } of module.functions.values()) prelude.length = 0;
  editCode(module, (old) => isRemark(module, old));
  const used = usedVariables(module, reachableFunctions(module, entry.function));
  entry.interface = entry.interface.filter(
    (id) => used.has(id) || module.pointerOf(id).storage === StorageClass.Output,
  );
  removeDeadCode(module, entry);
}

const RESOURCE_CLASSES: readonly number[] = [
  StorageClass.UniformConstant,
  StorageClass.Uniform,
  StorageClass.StorageBuffer,
];

function isResource(module: SpirvModule, typeId: Id): boolean {
  const type = module.type(typeId);
  if (type.kind === 'pointer') return RESOURCE_CLASSES.includes(type.storage);
  return type.kind === 'image' || type.kind === 'sampler' || type.kind === 'sampled-image';
}

/** Later passes follow each use of a resource back to its variable, which they cannot do through a parameter. */
export async function inlineResources(module: SpirvModule, compilers: Compilers): Promise<SpirvModule> {
  const parameters = [...module.functions.values()].flatMap((each) => each.parameters);
  if (!parameters.some(({ type }) => isResource(module, type))) return module;
  const flags = [
    '--skip-validation',
    '--wrap-opkill',
    '--eliminate-dead-branches',
    '--merge-return',
    '--inline-entry-points-exhaustive',
  ];
  return parseModule(await compilers.optimize(encodeModule(module), flags, module.file), module.file);
}
