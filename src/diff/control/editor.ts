// What the passes that make a control share: its settings, its poison, and ways to replace an instruction's result.
import { range } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import { encodeValues, scalarLayout } from '../../compare/fields.js';
import { addFunction, type Builder } from '../../dialects/spirv/builder.js';
import { Capability, Decoration, Op, StorageClass } from '../../dialects/spirv/grammar.generated.js';
import type { Id, Instruction } from '../../dialects/spirv/instruction.js';
import type { SpirvEntryPoint, SpirvModule } from '../../dialects/spirv/module.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { scalarOf } from '../../dialects/spirv/variables.js';
import { isInteger, SCALAR_BITS, type Scalar } from '../../interface/types.js';
import { apply, compare, componentOf, partCount, reshaped, select, widthOf } from '../../translate/passes/code.js';
import type { StageView } from '../view.js';
import { bitOf, type Cause, type Site, WORDS } from './settings.js';

export const SCOPE = { device: 1, workgroup: 2, queueFamily: 5 } as const;
const VERSION_1_3 = 0x10300;
/** A longer array is left as it is. */
const MOST_POISONED_ELEMENTS = 1024;

/** A module that only stores these types lacks the capability to compute with them. */
const ARITHMETIC: Partial<Record<Scalar, number>> = {
  f16: Capability.Float16,
  i16: Capability.Int16,
  u16: Capability.Int16,
  i8: Capability.Int8,
  u8: Capability.Int8,
};

/** Of a scalar or a vector; undefined for any other type. */
export function scalarIn(module: SpirvModule, typeId: Id): Scalar | undefined {
  const type = typeId ? module.type(typeId) : undefined;
  return type && scalarOf(module, type.kind === 'vector' ? type.element : typeId);
}

export const isFloating = (scalar: Scalar | undefined): boolean => scalar?.startsWith('f') ?? false;

/** A number in every component of a type. */
export function constant(module: SpirvModule, type: Id, value: number): Id {
  const width = widthOf(module, type);
  if (width > 1)
    return module.intern(
      Op.ConstantComposite,
      Array(width).fill(constant(module, module.childType(type), value)),
      type,
    );
  const scalar = componentOf(module, type);
  if (scalar === 'bool') return module.intern(value ? Op.ConstantTrue : Op.ConstantFalse, [], type);
  const isNarrowInteger = isInteger(scalar) && SCALAR_BITS[scalar] < 32;
  const bytes = encodeValues(scalarLayout(isNarrowInteger ? 'i32' : scalar === 'bf16' ? 'u16' : scalar), [value]);
  const words = new Uint32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(words.buffer).set(bytes);
  return module.intern(Op.Constant, [...words], type);
}

/** Compares with a number. */
export function test(code: Builder, op: number, value: Id, bound: number): Id {
  return compare(code, op, value, constant(code.module, code.module.typeOf(value), bound));
}

export function spread(code: Builder, value: Id, width: number): Id {
  const type = code.module.typeOf(value);
  if (widthOf(code.module, type) === width) return value;
  return code.construct(code.module.vectorType(componentOf(code.module, type), width), Array(width).fill(value));
}

/** Whether any of these holds, component by component. */
export function either(code: Builder, first: Id, ...rest: Id[]): Id {
  const width = Math.max(...[first, ...rest].map((each) => widthOf(code.module, code.module.typeOf(each))));
  return rest.reduce((a, b) => apply(code, Op.LogicalOr, a, spread(code, b, width)), spread(code, first, width));
}

export function any(code: Builder, condition: Id): Id {
  const { module } = code;
  return widthOf(module, module.typeOf(condition)) === 1
    ? condition
    : code.value(Op.Any, module.vectorType('bool'), [condition]);
}

/** To another width or signedness of the same kind of number. */
export function converted(code: Builder, value: Id, scalar: Scalar): Id {
  const { module } = code;
  const [from, type] = [componentOf(module, module.typeOf(value)), reshaped(module, module.typeOf(value), scalar)];
  if (from === scalar) return value;
  for (const capability of [from, scalar].flatMap((each) => ARITHMETIC[each] ?? []))
    module.capabilities.add(capability);
  if (isFloating(scalar)) return code.value(Op.FConvert, type, [value]);
  return code.value(SCALAR_BITS[from] === SCALAR_BITS[scalar] ? Op.Bitcast : Op.SConvert, type, [value]);
}

/** Writes an instruction again under a new id, so that `finish` can give its old one to another value. */
export function reissue(code: Builder, old: Instruction, operands: readonly number[] = old.operands): Id {
  const id = code.value(old.op, old.type, operands);
  code.module.copyAnnotations(old.id, id);
  return id;
}

export function finish(code: Builder, old: Instruction, value: Id): true {
  code.module.decorations.remove(old.id, [
    Decoration.NoContraction,
    Decoration.FPRoundingMode,
    Decoration.FPFastMathMode,
  ]);
  code.value(Op.CopyObject, old.type, [value], old.id);
  return true;
}

/** Ends the current block, so it belongs in a new function. */
export function when(code: Builder, condition: Id, write: () => void): void {
  const [inside, merge] = [code.module.freshId(), code.module.freshId()];
  code.effect(Op.SelectionMerge, [merge, 0]);
  code.effect(Op.BranchConditional, [condition, inside, merge]);
  code.label(inside);
  write();
  code.effect(Op.Branch, [merge]);
  code.label(merge);
}

export class ControlEditor {
  readonly module: SpirvModule;
  readonly entry: SpirvEntryPoint;
  /** These run before the source's entry point, and after it. */
  readonly prologue: ((code: Builder) => void)[] = [];
  readonly epilogue: ((code: Builder) => void)[] = [];
  readonly #buffer: Id;
  readonly #settings = new Map<number, Id>();
  readonly #choosers = new Map<Id, Id>();
  readonly #met: Id;
  #poisons = 0;

  /** `sites` is shared by all stages of a pipeline, as the buffer is. */
  constructor(
    readonly view: StageView,
    binding: number,
    readonly sites: Site[],
  ) {
    const module = parseModule(view.words, view.module.file);
    this.module = module;
    this.entry = required(module.entryPoints[0], 'an entry point');
    if (module.version < VERSION_1_3) module.extensions.add('SPV_KHR_storage_buffer_storage_class');
    const words = module.addGlobal(Op.TypeRuntimeArray, [module.vectorType('u32')]);
    const block = module.addGlobal(Op.TypeStruct, [words]);
    module.decorations.add(words, Decoration.ArrayStride, [4]);
    module.decorations.add(block, Decoration.Block);
    module.decorations.add(block, Decoration.Offset, [0], 0);
    this.#buffer = this.variable(StorageClass.StorageBuffer, block);
    module.decorations.add(this.#buffer, Decoration.DescriptorSet, [0]);
    module.decorations.add(this.#buffer, Decoration.Binding, [binding]);
    this.#met = this.counter();
  }

  variable(storage: number, type: Id, initializer?: Id): Id {
    const id = this.module.addVariable(storage, type, '', initializer);
    this.module.listVariable(this.entry, id);
    return id;
  }

  /** An unsigned integer for each invocation, at first zero. */
  counter(): Id {
    return this.variable(StorageClass.Private, this.module.vectorType('u32'), this.module.uint(0));
  }

  /** The entry point's own variable for a built-in input, or a new one. */
  builtIn(builtIn: number, type: Id): Id {
    const { module, entry } = this;
    const own = entry.interface.find(
      (id) =>
        module.decorations.value(id, Decoration.BuiltIn) === builtIn &&
        module.pointerOf(id).storage === StorageClass.Input,
    );
    if (own) return own;
    const variable = this.variable(StorageClass.Input, type);
    module.decorations.add(variable, Decoration.BuiltIn, [builtIn]);
    return variable;
  }

  word(code: Builder, index: Id): Id {
    return code.accessChain(this.#buffer, [this.module.uint(0), index]);
  }

  atomic(code: Builder, op: number, word: number, operand: Id): Id {
    const { module } = this;
    const scope = module.capabilities.has(Capability.VulkanMemoryModel) ? SCOPE.queueFamily : SCOPE.device;
    const pointer = this.word(code, module.uint(word));
    return code.value(op, module.vectorType('u32'), [pointer, module.uint(scope), module.uint(0), operand]);
  }

  /** It is read from the buffer once, which keeps the driver's work small. */
  setting(code: Builder, word: number, scalar: 'f32' | 'i32' | 'u32' = 'u32'): Id {
    const { module } = this;
    const type = module.vectorType(scalar);
    let variable = this.#settings.get(word);
    if (!variable) {
      variable = this.variable(StorageClass.Private, type, module.zero(type));
      this.#settings.set(word, variable);
    }
    return code.load(variable);
  }

  /** Whether the settings give a site this bit. */
  isFlagged(code: Builder, site: number, bit: number): Id {
    const flag = apply(code, Op.BitwiseAnd, this.setting(code, WORDS.flags + site), this.module.uint(bit));
    return test(code, Op.INotEqual, flag, 0);
  }

  note(code: Builder, condition: Id, cause: Cause): void {
    const { module } = this;
    const bit = select(code, any(code, condition), module.uint(bitOf(cause)), module.uint(0));
    code.store(this.#met, apply(code, Op.BitwiseOr, code.load(this.#met), bit));
  }

  /** Before each way out of the entry point. */
  report(code: Builder): void {
    this.atomic(code, Op.AtomicOr, WORDS.met, code.load(this.#met));
  }

  canPoison(typeId: Id): boolean {
    const { module } = this;
    return [...module.typesIn([typeId])].every((id) => {
      const { kind } = module.type(id);
      if (kind === 'array') return partCount(module, id) <= MOST_POISONED_ELEMENTS;
      return ['struct', 'matrix', 'vector'].includes(kind) || ![undefined, 'bf16'].includes(scalarOf(module, id));
    });
  }

  /** Each has a size of its own, so that two do not cancel. */
  poison(code: Builder, typeId: Id): Id {
    const { module } = this;
    const type = module.type(typeId);
    if (type.kind === 'struct')
      return code.construct(
        typeId,
        type.members.map((member) => this.poison(code, member)),
      );
    if ('element' in type)
      return code.construct(typeId, Array(partCount(module, typeId)).fill(this.poison(code, type.element)));
    const [scalar, turn] = [componentOf(module, typeId), this.#poisons++];
    if (isFloating(scalar)) {
      return converted(
        code,
        apply(code, Op.FMul, this.setting(code, WORDS.poisonFloat, 'f32'), module.float(1 + (turn % 7) / 9)),
        scalar,
      );
    }
    const integer = this.setting(code, WORDS.poisonInteger, 'i32');
    if (scalar === 'bool') return test(code, turn % 2 === 0 ? Op.SGreaterThan : Op.INotEqual, integer, 0);
    return converted(code, apply(code, Op.IMul, integer, module.int(1 + 2 * (turn % 2))), scalar);
  }

  /** `value`, with poison where `condition` holds. */
  unless(code: Builder, condition: Id, value: Id, cause?: Cause): Id {
    const { module } = this;
    const type = module.typeOf(value);
    if (cause) this.note(code, condition, cause);
    if (!this.canPoison(type)) return value;
    if (scalarIn(module, type)) {
      const width = widthOf(module, type);
      const fitting =
        widthOf(module, module.typeOf(condition)) === width ? condition : spread(code, any(code, condition), width);
      return select(code, fitting, this.poison(code, type), value);
    }
    // Before SPIR-V 1.4, a composite can only be chosen by a branch.
    const chooser =
      this.#choosers.get(type) ??
      addFunction(module, { returns: type, parameters: [module.vectorType('u32'), type] }, (inner, [bad = 0, given]) =>
        inner.switchOn(bad, 2, (index) => (index === 0 ? given : this.poison(inner, type))),
      );
    this.#choosers.set(type, chooser);
    return code.call(chooser, [select(code, any(code, condition), module.uint(1), module.uint(0)), value]);
  }

  /** Gives the module an entry point that reads the settings, runs the prologue and the source, and reports. */
  wrap(): void {
    const { module, entry } = this;
    const inner = entry.function;
    const rest = addFunction(module, {}, (code) => {
      for (const write of this.prologue) write(code);
      return undefined;
    });
    entry.function = addFunction(module, {}, (code) => {
      for (const [word, variable] of this.#settings) {
        const [bits, { pointee }] = [code.load(this.word(code, module.uint(word))), module.pointerOf(variable)];
        code.store(variable, module.typeOf(bits) === pointee ? bits : code.value(Op.Bitcast, pointee, [bits]));
      }
      code.call(rest);
      code.call(inner);
      for (const write of this.epilogue) write(code);
      this.report(code);
      return undefined;
    });
  }
}

/** Each component of a scalar or a vector. */
export function partsOf(code: Builder, value: Id): Id[] {
  const width = widthOf(code.module, code.module.typeOf(value));
  return width === 1 ? [value] : range(width).map((index) => code.extract(value, [index]));
}
