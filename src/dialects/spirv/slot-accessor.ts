// Accesses to a composite variable, turned into accesses to the flat variables that replace it.
//
//   cells[vertex].tint[i] = v;   becomes   switch (i) { case 0: cells_tint_0[vertex] = v; break;
//                                                       default: cells_tint_1[vertex] = v; }
//
// Only what the old access touched is touched, since other invocations may own the rest.
import { range } from '../../base/collections.js';
import { required } from '../../base/errors.js';
import type { Part, Slot } from '../../interface/plan.js';
import { SCALAR_BITS } from '../../interface/types.js';
import { type Access, type Accessor, perform } from './accessor.js';
import { addFunction, type Builder } from './builder.js';
import { type Constants, fixedIndex } from './constants.js';
import { Capability, Op } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvModule } from './module.js';

/** Where one leaf now lives. */
export interface Placement {
  readonly variable: Id;
  readonly slot: Slot;
  readonly part: Part;
}

export function widthOf({ leaf }: Part): number {
  return leaf.type.kind === 'vector' ? leaf.type.width : 0;
}

/** The capability that computing with a slot's scalars needs, if the module may so far only load and store them. */
export function missingCapability(module: SpirvModule, { scalar }: Slot): number | undefined {
  const capability = scalar === 'f16' ? Capability.Float16 : Capability.Int16;
  return SCALAR_BITS[scalar] === 16 && scalar !== 'bf16' && !module.capabilities.has(capability)
    ? capability
    : undefined;
}

export function allowArithmetic(module: SpirvModule, slot: Slot): void {
  const capability = missingCapability(module, slot);
  if (capability !== undefined) module.capabilities.add(capability);
}

/** The leaf's components of a value that is as wide as the slot. */
function narrow(code: Builder, value: Id, { slot, part }: Placement): Id {
  const width = widthOf(part);
  if (width === slot.width) return value;
  if (width === 1) return code.extract(value, [part.offset]);
  const components = range(width).map((index) => part.offset + index);
  return code.value(Op.VectorShuffle, code.module.vectorType(slot.scalar, width), [value, value, ...components]);
}

function componentIndex(code: Builder, { part }: Placement, component: Id): Id {
  const { module } = code;
  const fixed = fixedIndex(module, component);
  if (part.offset === 0) return component;
  if (fixed !== undefined) return module.uint(part.offset + fixed);
  const type = module.typeOf(component);
  return code.value(Op.IAdd, type, [component, module.intern(Op.Constant, module.literal(type, part.offset), type)]);
}

function storeLeaf(code: Builder, placement: Placement, vertex: readonly Id[], value: Id, component?: Id): void {
  const { module } = code;
  const { variable, slot, part } = placement;
  const storeAt = (indices: readonly Id[], object: Id): void =>
    code.store(code.accessChain(variable, [...vertex, ...indices]), object);
  const width = widthOf(part);
  const gaps = range(slot.width).filter(
    (at) => !slot.parts.some((each) => at >= each.offset && at < each.offset + widthOf(each)),
  );
  const zero = (): Id => module.zero(module.vectorType(slot.scalar));
  if (component === undefined && slot.parts.length === 1) {
    const parts = [...gaps.slice(0, part.offset).map(zero), value, ...gaps.slice(part.offset).map(zero)];
    storeAt([], gaps.length === 0 ? value : code.construct(module.vectorType(slot.scalar, slot.width), parts));
    return;
  }
  if (component !== undefined) storeAt([componentIndex(code, placement, component)], value);
  else
    for (const at of range(width)) storeAt([module.uint(part.offset + at)], code.extract(value, width > 1 ? [at] : []));
  for (const at of gaps) storeAt([module.uint(at)], zero());
}

function accessLeaf(
  code: Builder,
  placement: Placement,
  vertex: readonly Id[],
  access: Access,
  component?: Id,
): Id | undefined {
  const { module } = code;
  const { variable, slot, part } = placement;
  if (widthOf(part) !== slot.width) allowArithmetic(module, slot);
  if (access.kind === 'store') return void storeLeaf(code, placement, vertex, access.operand, component);
  const index = component && componentIndex(code, placement, component);
  if (index && access.kind === 'load') return code.load(code.accessChain(variable, [...vertex, index]));
  // Metal can interpolate only a whole input, so the component is picked afterwards.
  const whole = required(perform(code, code.accessChain(variable, vertex), access), 'a result');
  if (!index) return narrow(code, whole, placement);
  const fixed = fixedIndex(module, index);
  if (fixed !== undefined && fixed < slot.width) return code.extract(whole, [fixed]);
  return code.value(Op.VectorExtractDynamic, module.vectorType(slot.scalar), [whole, index]);
}

/** `type` is the old variable's, with its per-vertex array if it `isArrayed`. */
export function slotAccessor(
  module: SpirvModule,
  constants: Constants,
  { type, isArrayed, name }: { readonly type: Id; readonly isArrayed: boolean; readonly name: string },
  placements: readonly Placement[],
): Accessor {
  const byPath = new Map(placements.map((each) => [String(each.part.leaf.steps.map(({ index }) => index)), each]));
  const helpers = new Map<string, Id>();

  /** The part that an index picks whatever the invocation, if it does. */
  function pick(from: Id, index: Id): number | undefined {
    const [fixed, count] = [fixedIndex(module, index), constants.partCount(from)];
    if (fixed !== undefined && fixed < count) return fixed;
    if (module.type(from).kind === 'struct') throw module.malformed(`an index into \`${name}\` picks no member`);
    return count === 1 ? 0 : undefined;
  }

  function eachPart(
    code: Builder,
    from: Id,
    access: Access,
    visit: (index: number, access: Access) => Id | undefined,
  ): Id | undefined {
    const results: Id[] = [];
    for (let index = 0, count = constants.partCount(from); index < count; index++) {
      const operand = access.kind === 'store' ? code.extract(access.operand, [index]) : undefined;
      const result = visit(index, operand ? { kind: 'store', operand } : access);
      if (result) results.push(result);
    }
    return access.kind === 'store' ? undefined : code.construct(from, results);
  }

  function expand(code: Builder, indices: readonly Id[], whole: Access): Id | undefined {
    function descend(
      vertex: readonly Id[],
      from: Id,
      path: readonly number[],
      rest: readonly Id[],
      access: Access,
    ): Id | undefined {
      const [next, ...further] = rest;
      const placement = byPath.get(String(path));
      if (placement) return accessLeaf(code, placement, vertex, access, next);
      const into = (index: number, partial: Access = access): Id | undefined =>
        descend(vertex, module.childType(from, index), [...path, index], further, partial);
      if (next === undefined) return eachPart(code, from, access, into);
      const picked = pick(from, next);
      return picked === undefined ? code.switchOn(next, constants.partCount(from), into) : into(picked);
    }
    if (!isArrayed) return descend([], type, [], indices, whole);
    const element = module.childType(type);
    if (indices.length > 0) return descend(indices.slice(0, 1), element, [], indices.slice(1), whole);
    return eachPart(code, type, whole, (index, access) => descend([module.uint(index)], element, [], [], access));
  }

  /** Branches go in a function of their own, and so does the long code for every vertex at once. */
  function needsHelper(indices: readonly Id[]): boolean {
    let from = type;
    for (const [depth, index] of indices.entries()) {
      const isPassedOn = (isArrayed && depth === 0) || module.type(from).kind === 'vector';
      if (!isPassedOn && pick(from, index) === undefined) return true;
      from = module.chainType(from, [index]);
    }
    return isArrayed && indices.length === 0;
  }

  function callHelper(code: Builder, indices: readonly Id[], access: Access): Id | undefined {
    const isFixed = (index: Id): boolean => module.globals.has(index);
    const args = [...indices.filter((index) => !isFixed(index)), ...(access.operand ? [access.operand] : [])];
    const parameters = args.map((each) => module.typeOf(each));
    const key = JSON.stringify([
      { ...access, operand: 0 },
      indices.map((each) => (isFixed(each) ? each : 0)),
      parameters,
    ]);
    const returns = access.kind === 'store' ? undefined : module.chainType(type, indices);
    const helper =
      helpers.get(key) ??
      addFunction(module, { name: `${access.kind}_${name}`, returns, parameters }, (body, given) => {
        const unread = [...given];
        const inner = indices.map((index) => (isFixed(index) ? index : required(unread.shift(), 'an index')));
        return expand(body, inner, access.operand ? { ...access, operand: required(unread[0], 'an operand') } : access);
      });
    helpers.set(key, helper);
    const result = code.call(helper, args);
    return returns && result;
  }

  return (code, indices, access) => {
    const reached = module.type(module.chainType(type, indices)).kind;
    const isHelped = needsHelper(indices);
    if (isHelped || reached === 'matrix' || reached === 'array' || reached === 'struct') {
      for (const { slot } of placements) allowArithmetic(module, slot);
    }
    return (isHelped ? callHelper : expand)(code, indices, access);
  };
}
