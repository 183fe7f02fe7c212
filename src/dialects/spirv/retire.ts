// Clears away what a rewrite leaves behind: the old variables, and the IO decorations of their structs.
import { ShaderError } from '../../interface/shader-error.js';
import { IO_DECORATIONS } from './attributes.js';
import { reachableFunctions } from './calls.js';
import { CAPTURE_DECORATIONS } from './carried.js';
import { DebugInfo } from './extended.js';
import { Decoration, Op, StorageClass } from './grammar.generated.js';
import { type Id, instruction, opName } from './instruction.js';
import type { SpirvModule } from './module.js';

/** Every type that is held by an input or output for which `counts` is true. */
export function ioTypes(module: SpirvModule, counts: (variable: Id) => boolean): Set<Id> {
  const variables = [...module.variables(StorageClass.Input), ...module.variables(StorageClass.Output)];
  const roots = variables.filter(({ id }) => counts(id)).map(({ id }) => module.pointerOf(id).pointee);
  return module.typesIn(roots);
}

function stripStruct(module: SpirvModule, id: Id): void {
  const { decorations } = module;
  const type = module.type(id);
  if (type.kind !== 'struct') return;
  for (const member of type.members.keys()) decorations.remove(id, [...IO_DECORATIONS, ...CAPTURE_DECORATIONS], member);
  decorations.remove(id, IO_DECORATIONS);
  // One with a layout may be a buffer's block as well.
  const staysBlock = decorations.within(id).some(({ decoration }) => decoration === Decoration.Offset);
  if (!staysBlock) decorations.remove(id, [Decoration.Block]);
}

/** The operand that names the variable or function which a debug instruction describes. */
const SUBJECT_OPERAND: Readonly<Record<number, number>> = { [DebugInfo.GlobalVariable]: 9, [DebugInfo.Function]: 11 };

function updateGlobals(module: SpirvModule, gone: ReadonlySet<Id>, successors: ReadonlyMap<Id, Id>): void {
  for (const global of [...module.globals.values()]) {
    const { op, type, id, operands } = global;
    if (!module.isDebug(global)) {
      const used = module.idsIn(global).find((each) => gone.has(each));
      if (!used) continue;
      const reason = `cannot rewrite ${module.describe(used)}: ${opName(op)} uses it outside any function`;
      throw new ShaderError('refused', reason, module.file);
    }
    const at = op === Op.ExtInst ? SUBJECT_OPERAND[operands[1]] : undefined;
    const subject = operands[at ?? -1];
    if (at === undefined || subject === undefined || !gone.has(subject)) continue;
    const successor = successors.get(subject) ?? module.addGlobal(Op.ExtInst, [operands[0], DebugInfo.None], type);
    module.setGlobal(instruction(op, operands.with(at, successor), type, id));
  }
}

/** Removes those of `replaced` that no entry point lists any more. Debug information passes to their `successors`. */
export function retire(module: SpirvModule, replaced: ReadonlySet<Id>, successors: ReadonlyMap<Id, Id>): void {
  const listed = new Set(module.entryPoints.flatMap((entry) => entry.interface));
  const variables = new Set([...replaced].filter((id) => !listed.has(id)));
  // A function that nothing calls may name an old variable, or be the original of a copy.
  const live = new Set(module.entryPoints.flatMap((entry) => reachableFunctions(module, entry.function)));
  const dead = [...module.functions].filter(([, each]) => !live.has(each)).map(([id]) => id);

  const remaining = ioTypes(module, (id) => !variables.has(id));
  for (const type of ioTypes(module, (id) => variables.has(id))) if (!remaining.has(type)) stripStruct(module, type);
  const gone = new Set([...variables, ...dead]);
  updateGlobals(module, gone, successors);
  for (const id of gone) module.remove(id);
}
