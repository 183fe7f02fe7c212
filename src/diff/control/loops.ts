// Ends a loop that runs too long, and has each way out of the shader report what the control met.
import { editBody } from '../../dialects/spirv/builder.js';
import { Op } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction, SpirvModule } from '../../dialects/spirv/module.js';
import { apply, select } from '../../translate/passes/code.js';
import { type ControlEditor, constant, converted, test } from './editor.js';

/** For all loops of one invocation together. lavapipe ends a loop by itself after 65,535 turns, and says nothing. */
export const MOST_TURNS = 30_000;
/** Mesh workgroups that one task may launch. */
const MOST_LAUNCHED = 256;

const ENDINGS: readonly number[] = [Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation, Op.EmitMeshTasksEXT];
const BRANCHES: readonly number[] = [Op.Branch, Op.BranchConditional, Op.Switch];
const EXITS: readonly number[] = [Op.Return, Op.ReturnValue, Op.Kill, Op.TerminateInvocation, Op.EmitMeshTasksEXT];

/** For each block, the fewest branches to a way out of the function. */
function distancesIn(module: SpirvModule, { body }: SpirvFunction): Map<Id, number> {
  const [before, distances] = [new Map<Id, Id[]>(), new Map<Id, number>()];
  let block = 0;
  for (const each of body) {
    if (each.op === Op.Label) block = each.id;
    if (EXITS.includes(each.op)) distances.set(block, 0);
    if (!BRANCHES.includes(each.op)) continue;
    for (const next of module.idsIn(each)) before.set(next, [...(before.get(next) ?? []), block]);
  }
  for (const [reached, distance] of distances) {
    for (const earlier of before.get(reached) ?? []) if (!distances.has(earlier)) distances.set(earlier, distance + 1);
  }
  return distances;
}

/** Once the turns are used up, each branch in a loop takes the shortest way out. That needs no new edge. */
function limitIn(editor: ControlEditor, target: SpirvFunction, turns: Id): void {
  const { module } = editor;
  const distances = distancesIn(module, target);
  const distanceOf = (block: Id): number => distances.get(block) ?? Number.POSITIVE_INFINITY;
  const open = new Set<Id>();
  let merge: Instruction | undefined;
  editBody(module, target, (old, code) => {
    if (old.op === Op.Label) open.delete(old.id);
    const isSpent = (): Id => test(code, Op.UGreaterThan, code.load(turns), MOST_TURNS);
    if (old.op === Op.LoopMerge) {
      open.add(old.operands[0]);
      code.store(turns, apply(code, Op.IAdd, code.load(turns), module.uint(1)));
      editor.note(code, isSpent(), 'a loop that runs too long');
    }
    if (old.op === Op.LoopMerge || old.op === Op.SelectionMerge) {
      merge = old;
      return true;
    }
    const [condition, yes, no] = old.operands;
    const operands = [...old.operands];
    if (old.op === Op.BranchConditional && open.size > 0 && distanceOf(yes) !== distanceOf(no)) {
      operands[0] = select(
        code,
        isSpent(),
        constant(module, module.typeOf(condition), Number(distanceOf(yes) < distanceOf(no))),
        condition,
      );
    }
    if (merge) code.add(merge);
    merge = undefined;
    if (old.op !== Op.BranchConditional) return false;
    code.add(instruction(old.op, operands));
    return true;
  });
}

export function limitLoops(editor: ControlEditor, functions: readonly SpirvFunction[]): void {
  const { module } = editor;
  const looping = functions.filter(({ body }) => body.some(({ op }) => op === Op.LoopMerge));
  const turns = editor.counter();
  for (const target of looping) limitIn(editor, target, turns);
  for (const target of functions) {
    editBody(module, target, (old, code) => {
      if (old.op !== Op.EmitMeshTasksEXT) {
        if (ENDINGS.includes(old.op)) editor.report(code);
        return false;
      }
      const counts = old.operands.slice(0, 3).map((count) => {
        const isMany = test(code, Op.UGreaterThan, count, MOST_LAUNCHED);
        editor.note(code, isMany, 'a loop that runs too long');
        return select(code, isMany, module.uint(0), converted(code, count, 'u32'));
      });
      editor.report(code);
      code.effect(old.op, [...counts, ...old.operands.slice(3)]);
      return true;
    });
  }
}
