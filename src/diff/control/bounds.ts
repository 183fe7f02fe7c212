// Keeps every index within bounds. What is read with one that was not is poison, and a write spoils the trial.
import { type Builder, editBody } from '../../dialects/spirv/builder.js';
import { fixedIndex } from '../../dialects/spirv/constants.js';
import { Decoration, Op } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, instruction, isAccessChain } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction } from '../../dialects/spirv/module.js';
import { variableId } from '../../dialects/spirv/variables.js';
import { apply, partCount, select } from '../../translate/passes/code.js';
import type { Fixture } from '../fixture/fixture.js';
import { DESCRIPTORS } from '../fixture/resources.js';
import { isOpaque, pathOf } from '../paths.js';
import { type ControlEditor, converted, either, finish, reissue, test } from './editor.js';
import { isOutsideImage } from './images.js';
import { POISON_RESULT } from './settings.js';
import { dependsOnInputs } from './uniformity.js';

/** Of the runtime array in a variable's block. */
export function runtimeLengthOf({ module }: ControlEditor, variable: Id, { resources }: Fixture): number {
  const [set = 0, binding] = [Decoration.DescriptorSet, Decoration.Binding].map((each) =>
    module.decorations.value(variable, each),
  );
  return resources.lengths.get(`${set} ${binding}`) ?? 0;
}

/** A read at most this many elements outside an array gives a wrong value. One further out may crash a driver. */
const NEAR = 40;

/** Those that only read what a pointer leads to. */
const READING: readonly number[] = [Op.Load, Op.AtomicLoad, Op.ArrayLength];

export function checkBounds(editor: ControlEditor, functions: readonly SpirvFunction[], fixture: Fixture): void {
  const { module, view } = editor;
  /** For a pointer, an image or a sampler: whether an index on the way to it was out of bounds. */
  const strays = new Map<Id, Id>();
  const { stage, inputs, outputs } = view.entryPoint;
  const patchInputs = inputs
    .filter(({ arrayed }) => arrayed !== undefined && stage.startsWith('tessellation'))
    .map(variableId);

  const controlPoints = outputs
    .filter(({ arrayed }) => arrayed !== undefined && stage === 'tessellation-control')
    .map(variableId);
  // An index into descriptors must be the same in all invocations, unless it is marked.
  const isMarked = (id: Id): boolean => module.decorations.has(id, Decoration.NonUniform);

  function lengthOf(typeId: Id, root: Id): number {
    const isOutermost = module.get(root).op === Op.Variable && module.pointerOf(root).pointee === typeId;
    if (module.type(typeId).kind === 'runtime-array')
      return isOutermost ? DESCRIPTORS : runtimeLengthOf(editor, root, fixture);
    return isOutermost && patchInputs.includes(root) && fixture.stages.length === 1
      ? fixture.patchSize
      : partCount(module, typeId);
  }

  function checkChain(code: Builder, old: Instruction): Id[] {
    const [base, ...indices] = old.operands;
    const { root } = pathOf(module, base);
    const faults: Id[] = [];
    let { pointee: type } = module.pointerOf(base);
    const kept = indices.map((index, at) => {
      const [outer, fixed] = [type, fixedIndex(module, index)];
      type = module.childType(outer, fixed);
      const length = module.type(outer).kind === 'struct' ? 0 : lengthOf(outer, root);
      // A control stage may index its outputs by the invocation's number alone.
      const isOwnVertex = at === 0 && controlPoints.includes(base);
      if (length === 0 || isOwnVertex || (fixed !== undefined && fixed < length)) return index;
      const wide = converted(code, index, 'u32');
      const isOutside = test(code, Op.UGreaterThanEqual, wide, length);
      const picksDescriptor =
        at === 0 &&
        base === root &&
        module.decorations.has(root, Decoration.Binding) &&
        module.type(outer).kind.endsWith('array');
      const shifted = apply(code, Op.IAdd, wide, module.uint(NEAR));
      const isFar = picksDescriptor ? isOutside : test(code, Op.UGreaterThanEqual, shifted, length + 2 * NEAR);
      editor.note(code, isFar, 'an index far out of bounds');
      faults.push(isOutside);
      if (picksDescriptor && !isMarked(old.id) && !isMarked(index) && dependsOnInputs(module, index)) {
        faults.push(
          editor.isFlagged(code, editor.sites.push({ kind: 'device', needsOthers: true }) - 1, POISON_RESULT),
        );
      }
      const safe = select(code, isOutside, module.uint(0), wide);
      if (isMarked(index)) module.decorations.add(safe, Decoration.NonUniform);
      return safe;
    });
    code.add(instruction(old.op, [base, ...kept], old.type, old.id));
    return faults;
  }

  function check(old: Instruction, code: Builder): boolean {
    if (old.op === Op.Phi) return false;
    const inherited = old.operands.some((word) => strays.has(word))
      ? module.idsIn(old).flatMap((id) => strays.get(id) ?? [])
      : [];
    const isChain = isAccessChain(old.op);
    const [first, ...rest] = [
      ...inherited,
      ...(isChain ? checkChain(code, old) : [isOutsideImage(code, old, fixture.extents) ?? []].flat()),
    ];
    if (first === undefined) return isChain;
    const stray = either(code, first, ...rest);
    if (old.type && (module.type(old.type).kind === 'pointer' || isOpaque(module, old.type))) {
      strays.set(old.id, stray);
      return isChain;
    }
    const isAtomic = old.op > Op.AtomicLoad && old.op <= Op.AtomicXor;
    const reads =
      READING.includes(old.op) ||
      (old.type !== 0 && !isAtomic && old.op !== Op.FunctionCall && old.op < Op.AtomicFMinEXT);
    if (reads) return finish(code, old, editor.unless(code, stray, reissue(code, old), 'a read out of bounds'));
    editor.note(code, stray, 'a write out of bounds');
    return false;
  }

  for (const target of functions) editBody(module, target, check);
}
