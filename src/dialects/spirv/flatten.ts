// Replaces the user variables of one side of an entry point with one variable for each slot.
//
//   out Block { mat2 m; } b;   becomes   out vec2 b_m_0;  out vec2 b_m_1;  Block b;
//   void main() { BODY }                 void main_inner() { BODY }
//                                        void main() { main_inner(); b_m_0 = b.m[0]; b_m_1 = b.m[1]; }
//
// The private `b` is the variable's shadow. One that can have no shadow has its accesses rewritten in place.
import { groupBy, range } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import { isValue, leavesOf } from '../../interface/leaves.js';
import type { Direction, Stage, Variable } from '../../interface/module.js';
import type { EntryPlan, Slot } from '../../interface/plan.js';
import { typeName } from '../../interface/types.js';
import { type Accessor, LOAD, mirrorAccessor } from './accessor.js';
import { annotationsFor, enableDecoration } from './attributes.js';
import type { Builder } from './builder.js';
import { cannotFlatten, carriedByLeaf, carriedBySlot } from './carried.js';
import { type Constants, constantComposite, constantPart } from './constants.js';
import { Decoration, Op, StorageClass } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvModule } from './module.js';
import { allowArithmetic, missingCapability, type Placement, slotAccessor, widthOf } from './slot-accessor.js';
import { STORAGE_OF, variableId } from './variables.js';

export interface FlattenContext {
  readonly module: SpirvModule;
  readonly constants: Constants;
  /** The types that some input or output will still hold when every plan has been applied. */
  readonly remainingIoTypes: ReadonlySet<Id>;
}

export interface Flattened {
  readonly accessors: Map<Id, Accessor>;
  /** The new inputs or outputs, and the shadows. */
  readonly variables: Id[];
  /** Each old variable's shadow, if it has one. */
  readonly shadows: Map<Id, Id>;
  /** Each fills a shadow from the inputs, or the outputs from a shadow. */
  readonly copies: ((code: Builder) => void)[];
}

/** Their outputs are shared between invocations, so a private copy would overwrite what the others wrote. */
const SHARED_OUTPUTS: readonly Stage[] = ['tessellation-control', 'mesh'];

const LAYOUT: readonly number[] = [Decoration.Offset, Decoration.ArrayStride, Decoration.MatrixStride];

export function isBuiltIn({ attributes, unusedMembers }: Variable): boolean {
  return attributes.builtIn !== undefined || unusedMembers !== undefined;
}

/** The slots of user variables, once it is sure that each can be made. */
function userSlots(module: SpirvModule, slots: readonly Slot[]): Slot[] {
  return slots.filter(({ parts, scalar }) => {
    if (parts.every(({ leaf }) => leaf.attributes.builtIn !== undefined)) return false;
    for (const { leaf } of parts) {
      const refuse = (cause: string): Error => cannotFlatten(module, leaf, cause);
      if (isBuiltIn(leaf.variable)) throw refuse('it shares a block with built-ins');
      if (!isValue(leaf) || leaf.type.scalar !== scalar) throw refuse(`its type is ${typeName(leaf.type)}`);
      if (leaf.variable.arrayed === 'missing') throw refuse('it lacks its per-vertex array');
    }
    return true;
  });
}

/** What the old variables' initializers put in a slot, at one vertex if it is arrayed. */
function initialValue(module: SpirvModule, slot: Slot, initializers: ReadonlyMap<Variable, Id>, vertex: number[]): Id {
  const components = range(slot.width).map(() => module.zero(module.vectorType(slot.scalar)));
  for (const part of slot.parts) {
    const whole = initializers.get(part.leaf.variable);
    if (whole === undefined) continue;
    const path = [...vertex, ...part.leaf.steps.map(({ index }) => index)];
    const value = path.reduce((from, index) => constantPart(module, from, index), whole);
    if (widthOf(part) === slot.width) return value;
    for (const at of range(widthOf(part))) {
      components[part.offset + at] = widthOf(part) > 1 ? constantPart(module, value, at) : value;
    }
  }
  return constantComposite(module, module.vectorType(slot.scalar, slot.width), components);
}

function declareSlot(
  { module, constants }: FlattenContext,
  slot: Slot,
  storage: number,
  initializers: ReadonlyMap<Variable, Id>,
): Id {
  const { variable } = slot.parts[0].leaf;
  const outer = module.type(module.pointerOf(variableId(variable)).pointee);
  const length = variable.arrayed !== undefined && outer.kind === 'array' ? outer.length : undefined;
  const vector = module.vectorType(slot.scalar, slot.width);
  const type = length ? module.intern(Op.TypeArray, [vector, length]) : vector;
  if (!slot.parts.some(({ leaf }) => initializers.has(leaf.variable)))
    return module.addVariable(storage, type, slot.name);

  allowArithmetic(module, slot);
  const at = (...vertex: number[]): Id => initialValue(module, slot, initializers, vertex);
  if (!length) return module.addVariable(storage, type, slot.name, at());
  const { op } = module.get(required(initializers.get(variable), 'an initializer'));
  const vertices = op === Op.ConstantNull ? [] : range(constants.arrayLength(length)).map((vertex) => at(vertex));
  return module.addVariable(storage, type, slot.name, constantComposite(module, type, vertices));
}

function canHaveShadow(
  { module, remainingIoTypes }: FlattenContext,
  variable: Variable,
  slots: readonly Slot[],
): boolean {
  // A copy of a per-vertex array would read past the vertices that the patch really has.
  if (variable.arrayed !== undefined || slots.some((slot) => missingCapability(module, slot) !== undefined))
    return false;
  // From SPIR-V 1.5 on, a Private variable's type may have neither a layout nor Block (VUID-StandaloneSpirv-None-10684).
  return [...module.typesIn([module.pointerOf(variableId(variable)).pointee])].every(
    (type) =>
      !(remainingIoTypes.has(type) && module.type(type).kind === 'struct') &&
      !module.decorations.within(type).some(({ decoration }) => LAYOUT.includes(decoration)),
  );
}

export function flatten(context: FlattenContext, plan: EntryPlan, direction: Direction): Flattened {
  const { module, constants } = context;
  const { entryPoint } = plan;
  const variables = entryPoint[direction].filter((variable) => !isBuiltIn(variable));
  const slots = userSlots(module, plan[direction].slots);
  const leaves = leavesOf(entryPoint, direction).filter((leaf) => !isBuiltIn(leaf.variable));
  const carried = carriedByLeaf(module, leaves);
  const initializerOf = (variable: Variable): Id | undefined => module.get(variableId(variable)).operands.at(1);

  const parts = slots.flatMap((slot) => slot.parts.map((part) => ({ slot, part })));
  const partsOf = groupBy(parts, ({ part }) => part.leaf.variable);
  const isShared = direction === 'outputs' && SHARED_OUTPUTS.includes(entryPoint.stage);
  const shadowed = new Set<Variable>();
  const initializers = new Map<Variable, Id>();
  for (const variable of variables) {
    const own = (partsOf.get(variable) ?? []).map(({ slot }) => slot);
    const isFlat = variable.type.kind === 'vector' && variable.type.width === own[0]?.width;
    const initializer = initializerOf(variable);
    if (!isShared && !isFlat && !variable.unused && canHaveShadow(context, variable, own)) shadowed.add(variable);
    else if (initializer) initializers.set(variable, initializer);
  }

  const declared = new Map<Slot, Id>();
  for (const slot of slots) {
    const id = declareSlot(context, slot, STORAGE_OF[direction], initializers);
    for (const annotation of [...annotationsFor(slot.attributes), ...carriedBySlot(module, slot, carried)]) {
      module.decorations.attach(id, annotation);
      enableDecoration(module, annotation.decoration);
    }
    declared.set(slot, id);
  }

  const result: Flattened = { accessors: new Map(), variables: [...declared.values()], shadows: new Map(), copies: [] };
  for (const variable of variables) {
    const old = variableId(variable);
    const type = module.pointerOf(old).pointee;
    const isArrayed = typeof variable.arrayed === 'number';
    // The number of slots depends on these lengths, so they are read here to be frozen, whether or not code needs them.
    for (const inner of module.typesIn([isArrayed ? module.childType(type) : type])) constants.partCount(inner);
    const name = variable.name || module.names.get(module.innermostElement(type)) || 'block';
    const placements = (partsOf.get(variable) ?? []).map(
      (each): Placement => ({ ...each, variable: required(declared.get(each.slot), 'a slot') }),
    );
    const inSlots = slotAccessor(module, constants, { type, isArrayed, name }, placements);
    if (!shadowed.has(variable)) {
      result.accessors.set(old, inSlots);
      continue;
    }
    const shadow = module.addVariable(StorageClass.Private, type, `${name}_value`, initializerOf(variable));
    const inShadow = mirrorAccessor(shadow, type, constants);
    result.variables.push(shadow);
    result.shadows.set(old, shadow);
    result.accessors.set(old, (code, indices, access) =>
      (access.kind === 'interpolate' ? inSlots : inShadow)(code, indices, access),
    );
    const [from, to] = direction === 'inputs' ? [inSlots, inShadow] : [inShadow, inSlots];
    result.copies.push((code) => to(code, [], { kind: 'store', operand: required(from(code, [], LOAD), 'a value') }));
  }
  return result;
}
