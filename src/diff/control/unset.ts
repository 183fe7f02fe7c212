// Puts poison wherever a value starts undefined.

import { range } from '../../base/collections.js';
import { type Builder, editBody } from '../../dialects/spirv/builder.js';
import { BuiltIn, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction } from '../../dialects/spirv/module.js';
import { variableId } from '../../dialects/spirv/variables.js';
import { isUnused, leavesOf } from '../../interface/leaves.js';
import { type ControlEditor, SCOPE } from './editor.js';

/** Acquire and release, of workgroup memory. */
const WORKGROUP_SEMANTICS = 0x108;

function fill(editor: ControlEditor, code: Builder, pointer: Id): void {
  const { pointee } = editor.module.pointerOf(pointer);
  if (editor.canPoison(pointee)) code.store(pointer, editor.poison(code, pointee));
}

/** A mesh stage's outputs may not be written before it has said how many there are, so they are left as they are. */
function fillOutputs(editor: ControlEditor, code: Builder): void {
  const { module, view } = editor;
  const { stage, payload } = view.entryPoint;
  if (stage === 'mesh') return;
  const isControl = stage === 'tessellation-control';
  for (const leaf of leavesOf(view.entryPoint, 'outputs')) {
    const variable = variableId(leaf.variable);
    if (isUnused(leaf) || module.get(variable).operands.length > 1) continue;
    const vertex =
      leaf.variable.arrayed === undefined
        ? []
        : [code.load(editor.builtIn(BuiltIn.InvocationId, module.vectorType('i32')))];
    fill(editor, code, code.accessChain(variable, [...vertex, ...leaf.steps.map(({ index }) => module.uint(index))]));
  }
  if (stage === 'task' && payload) fill(editor, code, variableId(payload));
  if (!isControl && stage !== 'task') return;
  const scopes = range(2).map(() => module.uint(SCOPE.workgroup));
  const invocation = module.uint(4);
  code.effect(
    Op.ControlBarrier,
    isControl
      ? [module.uint(SCOPE.workgroup), invocation, module.uint(0)]
      : [...scopes, module.uint(WORKGROUP_SEMANTICS)],
  );
}

const isUnset = ({ op, operands }: Instruction): boolean => op === Op.Variable && operands.length === 1;

function poisonLocals(editor: ControlEditor, target: SpirvFunction): void {
  const { module } = editor;
  const isUndefined = (id: Id): boolean => module.find(id)?.op === Op.Undef && editor.canPoison(module.typeOf(id));
  const undefs = new Set(target.body.flatMap((each) => module.idsIn(each)).filter(isUndefined));
  const poisons = new Map<Id, Id>();
  const first = target.body.find(({ op }) => op !== Op.Label && op !== Op.Variable);
  const variables = target.body.filter(isUnset);
  editBody(module, target, (old, code) => {
    if (old === first) {
      for (const { id } of variables) fill(editor, code, id);
      for (const id of undefs) poisons.set(id, editor.poison(code, module.typeOf(id)));
    }
    if (old.op === Op.EmitVertex || old.op === Op.EmitStreamVertex) {
      code.add(instruction(old.op, old.operands));
      fillOutputs(editor, code);
      return true;
    }
    if (!old.operands.some((word) => undefs.has(word))) return false;
    code.add(module.mapIds(old, (id) => poisons.get(id) ?? id));
    return true;
  });
}

export function poisonUnset(editor: ControlEditor, functions: readonly SpirvFunction[]): void {
  const unset = editor.module.variables(StorageClass.Private).filter(isUnset);
  for (const each of functions) poisonLocals(editor, each);
  editor.prologue.push((code) => {
    for (const { id } of unset) fill(editor, code, id);
    fillOutputs(editor, code);
  });
}
