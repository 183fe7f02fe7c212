// What is surely the same in neighbouring invocations.
import { Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';

import { instructionsIn } from '../../translate/passes/code.js';
import { pathOf } from '../paths.js';

const LEAVING: readonly number[] = [Op.Kill, Op.TerminateInvocation];

/** Those that a whole quad reaches together: outside every branch and loop, up to the first way out that some may have taken. */
export function uniformInstructions(module: SpirvModule, entry: SpirvEntryPoint): Set<Instruction> {
  const [uniform, divergent] = [new Set<Instruction>(), new Set<Instruction>()];
  const visited = new Map<string, boolean>();

  /** Gives whether a fragment may have ended in it. */
  function visit(id: Id, together: boolean): boolean {
    const known = visited.get(`${id} ${together}`);
    if (known !== undefined) return known;
    const open = new Set<Id>();
    let [ended, returned] = [false, false];
    for (const each of module.function(id).body) {
      const { op, operands } = each;
      if (op === Op.Label) open.delete(each.id);
      const isUniform: boolean = together && !ended && !returned && open.size === 0;
      (isUniform ? uniform : divergent).add(each);
      if (op === Op.SelectionMerge || op === Op.LoopMerge) open.add(operands[0]);
      if (op === Op.FunctionCall) ended = visit(operands[0], isUniform) || ended;
      ended ||= LEAVING.includes(op);
      returned ||= op === Op.Return || op === Op.ReturnValue;
    }
    visited.set(`${id} ${together}`, ended);
    return ended;
  }

  visit(entry.function, true);
  return new Set([...uniform].filter((each) => !divergent.has(each)));
}

/** Whether a value may be computed from a stage input. */
export function dependsOnInputs(module: SpirvModule, value: Id): boolean {
  const stores = instructionsIn(module).filter(({ op }) => op === Op.Store);
  const reached = new Set([value]);
  for (const id of reached) {
    const definition = module.find(id);
    if (!definition) continue;
    const { op, operands } = definition;
    if (op === Op.FunctionParameter || (op === Op.Variable && operands[0] === StorageClass.Input)) return true;
    const stored = op === Op.Variable ? stores.filter((store) => pathOf(module, store.operands[0]).root === id) : [];
    for (const next of [...module.idsIn(definition), ...stored.map((store) => store.operands[1])]) reached.add(next);
  }
  return false;
}
