// Logs each access to memory that invocations share and that one of them writes. races.ts reads the log.
import { range } from '../../base/collections.js';
import { addFunction, type Builder, editBody } from '../../dialects/spirv/builder.js';
import { fixedIndex } from '../../dialects/spirv/constants.js';
import { BuiltIn, Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, opName } from '../../dialects/spirv/instruction.js';
import type { SpirvFunction, SpirvModule } from '../../dialects/spirv/module.js';
import { scalarOf } from '../../dialects/spirv/variables.js';
import { apply, cast, compare, partCount, select } from '../../translate/passes/code.js';
import { scalarsIn } from '../fixture/cells.js';
import type { Fixture } from '../fixture/fixture.js';
import { imageTypeOf, type Path, pathOf } from '../paths.js';
import { runtimeLengthOf } from './bounds.js';
import {
  type ControlEditor,
  converted,
  finish,
  isFloating,
  partsOf,
  reissue,
  SCOPE,
  scalarIn,
  when,
} from './editor.js';
import { axesOf } from './images.js';
import { type Access, ENTRY, POISON_OPERAND, POISON_RESULT, WORDS } from './settings.js';

/** Scalars. A larger value is taken to differ in each invocation. */
const MOST_FINGERPRINTED = 64;
const SUMS: readonly number[] = [Op.AtomicIAdd, Op.AtomicISub, Op.AtomicIIncrement, Op.AtomicIDecrement];
const FLOAT_ATOMICS: readonly number[] = [Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT];

/** What an instruction does to its first operand, and where it has the value that it writes. */
function accessBy({
  op,
  operands,
}: Instruction): (Pick<Access, 'kind' | 'commutes'> & { readonly valueAt?: number }) | undefined {
  if (op === Op.Load || op === Op.AtomicLoad || op === Op.ImageRead) return { kind: 'load' };
  if (op === Op.Store || op === Op.AtomicStore || op === Op.ImageWrite) {
    return { kind: 'store', valueAt: op === Op.Store ? 1 : op === Op.ImageWrite ? 2 : 3 };
  }
  if (op === Op.AtomicExchange || op === Op.AtomicCompareExchange)
    return { kind: 'atomic', valueAt: op === Op.AtomicExchange ? 3 : 4 };
  if ((op < Op.AtomicLoad || op > Op.AtomicXor) && !FLOAT_ATOMICS.includes(op)) return undefined;
  return {
    kind: 'atomic',
    commutes: SUMS.includes(op) ? 'sum' : opName(op),
    valueAt: operands.length > 3 ? 3 : undefined,
  };
}

function targetOf(module: SpirvModule, { op, operands }: Instruction): Path & { readonly texel?: Id } {
  const pointer = module.get(operands[0]);
  if (pointer.op === Op.ImageTexelPointer)
    return { ...pathOf(module, pointer.operands[0]), texel: pointer.operands[1] };
  return {
    ...pathOf(module, operands[0]),
    texel: op === Op.ImageRead || op === Op.ImageWrite ? operands[1] : undefined,
  };
}

function scalarsOf(code: Builder, value: Id): Id[] {
  const type = code.module.typeOf(value);
  if (scalarOf(code.module, type)) return [value];
  return range(partCount(code.module, type)).flatMap((index) => scalarsOf(code, code.extract(value, [index])));
}

/** Two stores of one value do not race. */
function fingerprintOf(code: Builder, value: Id): Id {
  const { module } = code;
  return scalarsOf(code, value).reduce((sum, part) => {
    const scalar = scalarIn(module, module.typeOf(part));
    const bits =
      scalar === 'bool'
        ? select(code, part, module.uint(1), module.uint(0))
        : cast(code, converted(code, part, isFloating(scalar) ? 'f32' : 'u32'), 'u32');
    return apply(code, Op.IAdd, apply(code, Op.IMul, sum, module.uint(0x01000193)), bits);
  }, module.uint(0));
}

export function logAccesses(editor: ControlEditor, functions: readonly SpirvFunction[], fixture: Fixture): void {
  const { module, sites, view } = editor;
  const { stage } = view.entryPoint;
  const uint = module.vectorType('u32');
  const localClasses: number[] = [StorageClass.Workgroup, StorageClass.TaskPayloadWorkgroupEXT];
  if (stage === 'tessellation-control' || stage === 'mesh') localClasses.push(StorageClass.Output);
  const sharedClasses = [
    ...localClasses,
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.UniformConstant,
  ];
  const isShared = (root: Id): boolean =>
    module.get(root).op === Op.Variable && sharedClasses.includes(module.pointerOf(root).storage);
  const all = functions.flatMap(({ body }) => body);
  const writes = all.filter((each) => (accessBy(each)?.kind ?? 'load') !== 'load');
  const unset = module
    .variables(StorageClass.Workgroup)
    .filter(({ operands }) => operands.length === 1)
    .map(({ id }) => id);
  const logged = new Set([...writes.map((each) => targetOf(module, each).root).filter(isShared), ...unset]);
  if (logged.size === 0) return;

  const [invocation, group, epoch] = [editor.counter(), editor.counter(), editor.counter()];
  editor.prologue.push((code) => {
    code.store(invocation, editor.atomic(code, Op.AtomicIAdd, WORDS.invocations, module.uint(1)));
    const isPatch = stage === 'tessellation-control';
    if (!isPatch && !['compute', 'task', 'mesh'].includes(stage)) return code.store(group, code.load(invocation));
    const builtIn = isPatch
      ? editor.builtIn(BuiltIn.PrimitiveId, module.vectorType('i32'))
      : editor.builtIn(BuiltIn.WorkgroupId, module.vectorType('u32', 3));
    code.store(group, fingerprintOf(code, code.load(builtIn)));
  });
  const log = addFunction(module, { parameters: [uint, uint, uint] }, (code, [site = 0, address = 0, value = 0]) => {
    const index = editor.atomic(code, Op.AtomicIAdd, WORDS.logged, module.uint(1));
    when(code, compare(code, Op.ULessThan, index, editor.setting(code, WORDS.logCapacity)), () => {
      // The log runs backwards from the buffer's end, since later stages add to the flags before it.
      const back = apply(code, Op.IMul, apply(code, Op.IAdd, index, module.uint(1)), module.uint(ENTRY.size));
      const start = apply(code, Op.ISub, editor.setting(code, WORDS.length), back);
      const words = [site, code.load(invocation), code.load(group), code.load(epoch), address, value];
      for (const [at, word] of words.entries())
        code.store(editor.word(code, apply(code, Op.IAdd, start, module.uint(at))), word);
    });
    return undefined;
  });

  // A task stage never returns.
  if (
    stage !== 'task' &&
    all.some(({ op, operands }) => op === Op.ControlBarrier && fixedIndex(module, operands[0]) === SCOPE.workgroup)
  ) {
    const site = module.uint(sites.push({ kind: 'end', stage }) - 1);
    editor.epilogue.push((code) => code.call(log, [site, module.uint(0), module.uint(0)]));
  }

  /** In scalars or texels from the start of the variable. */
  function addressOf(
    code: Builder,
    { root, indices, texel }: ReturnType<typeof targetOf>,
  ): { address: Id; size: number } {
    const length = runtimeLengthOf(editor, root, fixture);
    const scaled = (sum: Id, index: Id, step: number): Id =>
      apply(code, Op.IAdd, sum, apply(code, Op.IMul, converted(code, index, 'u32'), module.uint(step)));
    let [address, type] = [module.uint(0), module.pointerOf(root).pointee];
    for (const index of indices) {
      const [outer, fixed] = [module.type(type), fixedIndex(module, index)];
      type = module.childType(type, fixed);
      const skipped = outer.kind === 'struct' ? outer.members.slice(0, fixed) : undefined;
      address = skipped
        ? scaled(
            address,
            module.uint(1),
            skipped.reduce((sum, member) => sum + scalarsIn(module, member, length), 0),
          )
        : scaled(address, index, scalarsIn(module, type, length));
    }
    if (!texel) return { address, size: scalarsIn(module, type, length) };
    const coordinates = partsOf(code, texel);
    for (const [axis, [extent]] of axesOf(imageTypeOf(module, root), fixture.extents).entries()) {
      address = scaled(converted(code, coordinates[axis] ?? module.uint(0), 'u32'), address, extent);
    }
    return { address, size: 1 };
  }

  function visit(old: Instruction, code: Builder): boolean {
    if (old.op === Op.ControlBarrier) code.store(epoch, apply(code, Op.IAdd, code.load(epoch), module.uint(1)));
    const access = accessBy(old);
    const target = access && targetOf(module, old);
    if (!access || !target || !logged.has(target.root)) return false;
    const { storage } = module.pointerOf(target.root);
    if (storage === StorageClass.UniformConstant && !target.texel) return false;
    const { address, size } = addressOf(code, target);
    const local = localClasses.includes(storage);
    const place = [Decoration.DescriptorSet, Decoration.Binding].map((each) =>
      module.decorations.value(target.root, each),
    );
    const { valueAt, ...kind } = access;
    const site =
      sites.push({
        ...kind,
        size,
        local,
        unset: unset.includes(target.root),
        memory: local ? `${stage} ${target.root}` : place.join(' '),
      }) - 1;
    const operands = [...old.operands];
    const value = operands[valueAt ?? -1];
    const stored = access.kind === 'store' ? value : undefined;
    const isSmall = stored && size <= MOST_FINGERPRINTED && editor.canPoison(module.typeOf(stored));
    const fingerprint = isSmall ? fingerprintOf(code, stored) : code.load(invocation);
    code.call(log, [module.uint(site), address, fingerprint]);
    if (value && valueAt) operands[valueAt] = editor.unless(code, editor.isFlagged(code, site, POISON_OPERAND), value);
    if (old.id)
      return finish(
        code,
        old,
        editor.unless(code, editor.isFlagged(code, site, POISON_RESULT), reissue(code, old, operands)),
      );
    code.effect(old.op, operands);
    return true;
  }

  for (const target of functions) editBody(module, target, visit);
}
