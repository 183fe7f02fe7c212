// Keeps laid-out types inside buffers. SPIRV-Cross gives such a struct padding members and bare arrays, and then builds
// and copies it as if it had neither; and in MSL, assigning a struct or a `float3` overwrites the padding too.
// And Vulkan forbids a layout in workgroup memory, where naga writes one.
// So buffers get twins of their types, the types themselves lose their layout, and each access goes part by part.
import { range } from '../../base/collections.js';
import type { Builder } from '../../dialects/spirv/builder.js';
import { Capability, Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import { type Id, type Instruction, instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvModule } from '../../dialects/spirv/module.js';
import { editCode, instructionsIn, partCount } from './code.js';

const BUFFERS: readonly number[] = [StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant];

const BARE: readonly number[] = [StorageClass.Input, StorageClass.Output, StorageClass.Workgroup];

const LAYOUT = [
  Decoration.Offset,
  Decoration.ArrayStride,
  Decoration.MatrixStride,
  Decoration.RowMajor,
  Decoration.ColMajor,
  Decoration.Block,
  Decoration.BufferBlock,
];

/** An access of more parts would swell the shader, so a module that has one is left to SPIRV-Cross. */
const MAX_PARTS = 4096;

export function isAggregate(module: SpirvModule, type: Id): boolean {
  const { kind } = module.type(type);
  return kind === 'struct' || kind === 'array' || kind === 'runtime-array';
}

function inBuffer(module: SpirvModule, pointer: Id): boolean {
  return BUFFERS.includes(module.pointerOf(pointer).storage);
}

/** The pointers of a load, a store or a copy. */
function pointersOf({ op, operands }: Instruction): readonly Id[] {
  return operands.slice(0, op === Op.CopyMemory ? 2 : Number(op === Op.Load || op === Op.Store));
}

/** Tells whether what a pointer points at has too many parts. */
function hugenessIn(module: SpirvModule): (pointer: Id) => boolean {
  const sizes = new Map<Id, number>();
  const sizeOf = (id: Id): number => {
    const type = module.type(id);
    let size = sizes.get(id);
    if (type.kind === 'struct') size ??= type.members.reduce((sum, member) => sum + sizeOf(member), 0);
    if (type.kind === 'array') size ??= partCount(module, id) * sizeOf(type.element);
    sizes.set(id, size ?? 1);
    return size ?? 1;
  };
  return (pointer) => sizeOf(module.pointerOf(pointer).pointee) > MAX_PARTS;
}

/** Returns each twin's original. */
function giveBuffersTwins(module: SpirvModule): Map<Id, Id> {
  const twins = new Map<Id, Id>();
  const twinOf = (id: Id): Id => {
    if (!isAggregate(module, id)) return id;
    let twin = twins.get(id);
    if (twin === undefined) {
      const { op, operands } = module.get(id);
      twin = module.addGlobal(op, operands.map(twinOf));
      twins.set(id, twin);
      module.copyAnnotations(id, twin);
    }
    return twin;
  };
  const globals = [...module.globals.values()];
  for (const { op, id, operands } of globals) {
    if (op !== Op.TypePointer || !BUFFERS.includes(operands[0])) continue;
    module.setGlobal(instruction(op, [operands[0], twinOf(operands[1])], 0, id));
  }
  for (const { op, id, operands } of globals) {
    // A block of built-ins has no layout, and must stay a block.
    if (!module.decorations.has(id, Decoration.Offset, 0) && !module.decorations.has(id, Decoration.ArrayStride))
      continue;
    if (op === Op.TypePointer) continue;
    for (const member of [undefined, ...operands.keys()]) module.decorations.remove(id, LAYOUT, member);
  }
  return new Map([...twins].map(([original, twin]) => [twin, original]));
}

function load(code: Builder, pointer: Id, path: readonly Id[], type: Id): Id {
  const { module } = code;
  if (!isAggregate(module, type)) return code.load(code.accessChain(pointer, path));
  const parts = range(partCount(module, type)).map((index) =>
    load(code, pointer, [...path, module.int(index)], module.childType(type, index)),
  );
  return code.construct(type, parts);
}

function store(code: Builder, pointer: Id, path: readonly Id[], value: Id): void {
  const { module } = code;
  const type = module.type(module.typeOf(value));
  const dense =
    type.kind === 'vector' ? type.count !== 3 : type.kind !== 'matrix' && !isAggregate(module, module.typeOf(value));
  if (dense) code.store(code.accessChain(pointer, path), value);
  else
    for (const index of range(partCount(module, module.typeOf(value))))
      store(code, pointer, [...path, module.int(index)], code.extract(value, [index]));
}

export function confineLayouts(module: SpirvModule): void {
  if (module.capabilities.has(Capability.WorkgroupMemoryExplicitLayoutKHR)) return;
  const isHuge = hugenessIn(module);
  const pointers = instructionsIn(module).flatMap(pointersOf);
  if (pointers.some((pointer) => inBuffer(module, pointer) && isHuge(pointer))) return;
  const originals = giveBuffersTwins(module);
  // Clip distances and threadgroup memory are bare arrays in MSL, which cannot be assigned whole either.
  const goesByParts = (pointer: Id): boolean => {
    const { storage, pointee } = module.pointerOf(pointer);
    return BUFFERS.includes(storage) || (BARE.includes(storage) && isAggregate(module, pointee) && !isHuge(pointer));
  };
  const read = (code: Builder, pointer: Id): Id => {
    const { pointee } = module.pointerOf(pointer);
    return goesByParts(pointer) ? load(code, pointer, [], originals.get(pointee) ?? pointee) : code.load(pointer);
  };
  editCode(module, (old, code) => {
    const [target, source] = old.operands;
    if (!pointersOf(old).some(goesByParts)) return false;
    // Zeroing works whole, and the arrays are often long.
    const zeroes = old.op === Op.Store && module.get(source).op === Op.ConstantNull;
    if (zeroes && module.pointerOf(target).storage === StorageClass.Workgroup) return false;
    if (old.op !== Op.Load) store(code, target, [], old.op === Op.Store ? source : read(code, source));
    else if (isAggregate(module, old.type)) code.takeOver(old.id, read(code, target));
    else return false;
    return true;
  });
}
