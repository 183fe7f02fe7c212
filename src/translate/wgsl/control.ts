// Control flow, barriers and copies, put in the forms that naga translates rightly.
import { range } from '../../base/collections.js';
import { addFunction, type Builder, editBody } from '../../dialects/spirv/builder.js';
import { Constants } from '../../dialects/spirv/constants.js';
import { Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, instruction, isAccessChain } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction, SpirvModule } from '../../dialects/spirv/module.js';
import { editCode, instructionsIn, isAtomic, partCount, supply } from '../passes/code.js';
import { refuse } from './subset.js';

const DISCARDS: readonly number[] = [Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation];

export function isDiscard({ op }: Instruction): boolean {
  return DISCARDS.includes(op);
}

function leave(code: Builder, { definition }: SpirvFunction): void {
  if (definition.type === code.module.voidType()) code.effect(Op.Return);
  else code.effect(Op.ReturnValue, [code.module.zero(definition.type)]);
}

/**
 * WGSL's `discard` demotes, and naga writes it for `OpKill`. So a call to a function that kills is a demotion, and a
 * kill must also return, or a loop that it guards might never end. With no loop about, it need not, and its
 * neighbours keep their derivatives, as they do on most drivers.
 */
function lowerExits(module: SpirvModule): void {
  const functions = [...module.functions.values()];
  const loops = instructionsIn(module).some(({ op }) => op === Op.LoopMerge);
  const demote = addFunction(module, { name: 'demote' }, () => undefined);
  module.function(demote).body.splice(-1, 1, instruction(Op.Kill));
  for (const each of functions) {
    editBody(module, each, (old, code) => {
      if (!isDiscard(old) && old.op !== Op.Unreachable) return false;
      if (old.op === Op.DemoteToHelperInvocation) code.call(demote);
      else if (isDiscard(old) && !loops && each.definition.type === module.voidType()) code.effect(Op.Kill);
      else {
        if (isDiscard(old)) code.call(demote);
        leave(code, each);
      }
      return true;
    });
  }
}

function successorsIn(module: SpirvModule, body: readonly Instruction[]): Map<Id, Id[]> {
  const successors = new Map<Id, Id[]>();
  let block = 0;
  for (const each of body) {
    if (each.op === Op.Label) block = each.id;
    if (each.op === Op.Branch) successors.set(block, [each.operands[0]]);
    if (each.op === Op.BranchConditional || each.op === Op.Switch) successors.set(block, module.idsIn(each).slice(1));
  }
  return successors;
}

/**
 * WGSL has no fall-through, and naga moves `default` without minding what falls into or out of it. Nor can a case
 * leave a loop: naga writes a `break`, which leaves only the switch.
 */
function lowerSwitches(module: SpirvModule, target: SpirvFunction): void {
  const successors = successorsIn(module, target.body);
  let [header, merge] = [0, 0];
  // Of the loops met so far, a case can reach only the exits of those that it lies in.
  const [breaks, continues] = [new Set<Id>(), new Set<Id>()];
  editBody(module, target, ({ op, id, operands }, code) => {
    if (op === Op.Label) header = id;
    if (op === Op.SelectionMerge) merge = operands[0];
    if (op === Op.LoopMerge) breaks.add(operands[0]);
    if (op === Op.LoopMerge) continues.add(operands[1]);
    if (op !== Op.Switch) return false;
    const cases = new Set(successors.get(header)?.filter((label) => label !== merge));
    const seen = new Set([header, merge]);
    for (const start of cases) {
      const pending = [start];
      for (const block of pending) {
        if (breaks.has(block)) refuse(module, 'a switch case that breaks out of a loop');
        if (continues.has(block)) continue;
        for (const next of successors.get(block) ?? []) {
          if (next !== start && cases.has(next)) refuse(module, 'a switch case that falls through to another');
          if (!seen.has(next)) pending.push(next);
          seen.add(next);
        }
      }
    }
    // naga gives a block that is both a case and the default to only one of them.
    const [selector, fallback] = operands;
    const pairs = range(operands.length / 2 - 1).map((index) => operands.slice(2 + 2 * index, 4 + 2 * index));
    code.effect(Op.Switch, [selector, fallback, ...pairs.filter(([, label]) => label !== fallback).flat()]);
    return true;
  });
}

const WORKGROUP_SCOPE = 2;
const ACQUIRE_RELEASE = 0x8;
const UNIFORM_MEMORY = 0x40;
const WORKGROUP_MEMORY = 0x100;
const IMAGE_MEMORY = 0x800;

/**
 * WGSL orders memory only at control barriers, so each of those takes on what any barrier in the module orders. A
 * memory barrier that stands alone can be observed only by way of atomics.
 */
function lowerBarriers(module: SpirvModule): void {
  const all = instructionsIn(module);
  const constants = new Constants(module);
  const isBarrier = (op: number | undefined): boolean => op === Op.ControlBarrier || op === Op.MemoryBarrier;
  const hasAtomics = all.some(({ op }) => isAtomic(op));
  let memory = WORKGROUP_MEMORY;
  let controlled = false;
  all.forEach(({ op, operands }, index) => {
    if (!isBarrier(op)) return;
    memory |= constants.integer(operands.at(-1) ?? 0) & (UNIFORM_MEMORY | IMAGE_MEMORY);
    if (op === Op.ControlBarrier && constants.integer(operands[0]) !== WORKGROUP_SCOPE)
      refuse(module, 'a subgroup barrier');
    controlled ||= op === Op.ControlBarrier;
    if (isBarrier(all[index + 1]?.op)) return;
    if (!controlled && hasAtomics) refuse(module, 'an OpMemoryBarrier that orders atomics with no control barrier');
    controlled = false;
  });
  editCode(module, ({ op }, code) => {
    if (op === Op.ControlBarrier) {
      code.effect(
        op,
        [WORKGROUP_SCOPE, WORKGROUP_SCOPE, ACQUIRE_RELEASE | memory].map((value) => module.uint(value)),
      );
    }
    return isBarrier(op);
  });
}

/** The most scalars in a value that is taken apart, each at the cost of a few instructions. */
export const MAX_SCALARS = 4096;

function copyLogical(code: Builder, value: Id, type: Id, budget: { left: number }): Id {
  const { module } = code;
  if (--budget.left < 0) refuse(module, `an OpCopyLogical of more than ${MAX_SCALARS} parts`);
  if (module.typeOf(value) === type) return value;
  const parts: Id[] = [];
  for (let index = 0, count = partCount(module, type); index < count; index++) {
    parts.push(copyLogical(code, code.extract(value, [index]), module.childType(type, index), budget));
  }
  return code.construct(type, parts);
}

/** Memory operands are hints outside the Vulkan memory model, and naga takes `OpUndef` only among the globals. */
function lowerCopy(old: Instruction, code: Builder): boolean {
  const [first, second] = old.operands;
  if (old.op === Op.CopyLogical) return supply(code, old, copyLogical(code, first, old.type, { left: MAX_SCALARS }));
  if (old.op === Op.Undef) return supply(code, old, code.module.zero(old.type));
  if (old.op === Op.CopyMemory) code.store(first, code.load(second));
  else if (old.op === Op.Store) code.store(first, second);
  else if (old.op === Op.Load) code.value(Op.Load, old.type, [first], old.id);
  else return false;
  return true;
}

/** naga carries a value from one scope to another in a variable, which cannot hold a pointer. So each block makes its own. */
export function localizePointers(module: SpirvModule): void {
  const chains = new Map(instructionsIn(module).flatMap((each) => (isAccessChain(each.op) ? [[each.id, each]] : [])));
  let local = new Map<Id, Id>();
  editCode(module, (old, code) => {
    if (old.op === Op.Label) local = new Map();
    if (old.op === Op.Phi) return false;
    const here = (id: Id): Id => {
      const chain = chains.get(id);
      if (!chain) return id;
      const made = local.get(id) ?? code.value(chain.op, chain.type, chain.operands.map(here));
      local.set(id, made);
      return made;
    };
    code.add(module.mapIds(old, here));
    if (isAccessChain(old.op)) local.set(old.id, old.id);
    return true;
  });
}

export function lowerControlFlow(module: SpirvModule): void {
  for (const each of module.functions.values()) lowerSwitches(module, each);
  lowerExits(module);
  lowerBarriers(module);
  editCode(module, lowerCopy);
  // Its initializer can only be zero, which is how WGSL starts all shared memory.
  for (const { op, type, id } of module.variables(StorageClass.Workgroup)) {
    module.setGlobal(instruction(op, [StorageClass.Workgroup], type, id));
  }
}
