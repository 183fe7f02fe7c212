// Applies plans by wrapping (see text/wrap.ts). The old function loses its name and the attributes that only an entry
// point may have; its body is not touched.
import type { AttributeElem, FnElem } from 'wesl/core';
import { required } from '../../base/errors.js';
import type { EntryPlan, Slot } from '../../interface/plan.js';
import type { IoType } from '../../interface/types.js';
import { applyEdits, block, type Edit, insertion, removal, replacement } from '../text/edits.js';
import { createNamer, type Namer, wordsOf } from '../text/names.js';
import { leftoverStructs } from '../text/structs.js';
import { accessPath, type Copy, copiesIn, copiesOut, leafOf, needsWrapper, positionSlot } from '../text/wrap.js';
import { ENTRY_ATTRIBUTES, IO_ATTRIBUTES, named, spellAttributes } from './attributes.js';
import type { WgslInterface } from './interface.js';
import { commentsIn, isKeyword, textOf, type Unit } from './parse.js';
import { spellType } from './spell.js';

export const KEYWORDS = { has: isKeyword };

/** WGSL reserves `_` and whatever starts with `__`. */
function identifier(name: string): string {
  return /^(\p{XID_Start}|_[^_])/u.test(name) ? name : `v${name}`;
}

function strip(unit: Unit, attributes: readonly AttributeElem[] | undefined, names: readonly string[]): Edit[] {
  return named(attributes, names).map((node) => removal(unit.source, node, commentsIn(unit, node)));
}

function stripSignature(unit: Unit, { params, returnAttributes }: FnElem): Edit[] {
  return [...params.map(({ attributes }) => attributes), returnAttributes].flatMap((attributes) =>
    strip(unit, attributes, IO_ATTRIBUTES),
  );
}

function slotType(slot: Slot): IoType {
  const { type } = leafOf(slot);
  return type.kind === 'vector' ? { kind: 'vector', scalar: slot.scalar, width: slot.width } : type;
}

function assignment({ to, from }: Copy): string {
  return `${to} = ${from};`;
}

class Wrapper {
  readonly inner: string;
  private readonly module: WgslInterface;
  private readonly plan: EntryPlan;
  private readonly node: FnElem;
  private readonly global: Namer;
  /** Parameters and locals, which must not hide what the wrapper's body names. */
  private readonly local: Namer;
  private readonly body: string[] = [];
  private readonly resultType: string;

  constructor(module: WgslInterface, plan: EntryPlan, node: FnElem, global: Namer) {
    [this.module, this.plan, this.node, this.global] = [module, plan, node, global];
    const { name, inputs } = plan.entryPoint;
    this.inner = this.global(`${name}_inner`);
    this.resultType = this.global(`${name}_out`);
    const types = [
      ...(plan.inputs.action === 'flatten' ? inputs.map(({ type }) => type) : []),
      ...(plan.outputs.action === 'flatten' ? plan.outputs.slots.map(slotType) : []),
    ];
    const mentioned = [this.inner, this.resultType, ...types.map((type) => spellType(module, type))];
    this.local = createNamer(KEYWORDS, wordsOf(mentioned.join(' ')));
  }

  text(): string {
    const { parameters, values } = this.plan.inputs.action === 'flatten' ? this.flatInputs() : this.keptInputs();
    const call = `${this.inner}(${values.join(', ')})`;
    const { outputs, positionAttribute } = this.plan;
    const given = positionAttribute === undefined ? undefined : this.local('given_position');
    if (given) parameters.push(`@location(${positionAttribute}) ${given}: vec4<f32>`);
    const flat = outputs.action === 'flatten' && (outputs.slots.length > 0 || given);
    const { struct, returns } = flat ? this.flatOutputs(call, given) : this.keptOutputs(call);
    const list = parameters.length > 1 ? `\n${parameters.map((each) => `  ${each},\n`).join('')}` : parameters.join('');
    const stage = this.copied(named(this.node.attributes, ENTRY_ATTRIBUTES)).trimEnd();
    return `\n\n${struct}${stage}\nfn ${this.plan.entryPoint.name}(${list})${returns} ${block(this.body)}`;
  }

  private copied(attributes: readonly AttributeElem[] = []): string {
    return attributes.map((attribute) => `${textOf(this.module.unit, attribute)} `).join('');
  }

  private declare(slot: Slot, name: string): string {
    const leaf = leafOf(slot);
    const mode = this.module.depthModes.get(leaf.declarations.at(-1) ?? leaf.variable);
    const attributes = mode ? { ...slot.attributes, builtIn: `${slot.attributes.builtIn}, ${mode}` } : slot.attributes;
    return `${spellAttributes(attributes)} ${name}: ${spellType(this.module, slotType(slot))}`;
  }

  private keptInputs(): { parameters: string[]; values: string[] } {
    const values = this.plan.entryPoint.inputs.map(({ name }) => this.local(name));
    const parameters = this.node.params.map(({ attributes, name }, index) => {
      const type = textOf(this.module.unit, required(name.typeRef, "a parameter's type"));
      return `${this.copied(attributes)}${values[index]}: ${type}`;
    });
    return { parameters, values };
  }

  /** Each slot is a parameter of its own: in one struct, a uniform built-in would count as non-uniform. */
  private flatInputs(): { parameters: string[]; values: string[] } {
    const { inputs, entryPoint } = this.plan;
    const slots = new Map(inputs.slots.map((slot) => [slot, this.local(identifier(slot.name))]));
    const composites = entryPoint.inputs.filter(({ type }) => type.kind !== 'vector');
    const values = new Map(composites.map((variable) => [variable, this.local(variable.name)]));
    for (const [{ type }, name] of values) this.body.push(`var ${name}: ${spellType(this.module, type)};`);
    const copies = copiesIn(inputs, {
      variable: (variable) => values.get(variable) ?? '',
      slot: (slot) => required(slots.get(slot), "a slot's name"),
    });
    for (const copy of copies) {
      const { variable } = leafOf(copy.slot);
      if (variable.type.kind === 'vector') values.set(variable, copy.from);
      else this.body.push(assignment(copy));
    }
    return {
      parameters: [...slots].map(([slot, name]) => this.declare(slot, name)),
      values: entryPoint.inputs.map((variable) => required(values.get(variable), `a slot for ${variable.name}`)),
    };
  }

  private keptOutputs(call: string): { struct: string; returns: string } {
    const { returnType, returnAttributes } = this.node;
    const position = this.plan.flipY ? positionSlot(this.plan.outputs) : undefined;
    if (position) {
      const result = this.local('result');
      this.body.push(`var ${result} = ${call};`);
      this.flip(accessPath(result, leafOf(position)));
      this.body.push(`return ${result};`);
    } else this.body.push(returnType ? `return ${call};` : `${call};`);
    const returns = returnType ? ` -> ${this.copied(returnAttributes)}${textOf(this.module.unit, returnType)}` : '';
    return { struct: '', returns };
  }

  /** `given` is the parameter that holds the position, if one does. */
  private flatOutputs(call: string, given?: string): { struct: string; returns: string } {
    const { outputs, flipY } = this.plan;
    const member = createNamer(KEYWORDS);
    const members = new Map(outputs.slots.map((slot) => [slot, member(identifier(slot.name))]));
    const [result, out] = [this.local('result'), this.local('out')];
    const ends = { variable: () => result, slot: (slot: Slot) => `${out}.${members.get(slot)}` };
    const copies = copiesOut(outputs, ends, ({ scalar, width }) =>
      spellType(this.module, { kind: 'vector', scalar, width }),
    );
    this.body.push(`let ${result} = ${call};`, `var ${out}: ${this.resultType};`, ...copies.map(assignment));
    const position = flipY ? positionSlot(outputs) : undefined;
    if (position) this.flip(ends.slot(position));
    const declarations = [...members].map(([slot, name]) => `${this.declare(slot, name)},`);
    if (given) {
      const name = member('given_position');
      declarations.push(`@builtin(position) ${name}: vec4<f32>,`);
      this.body.push(`${out}.${name} = ${given};`);
    }
    this.body.push(`return ${out};`);
    return { struct: `struct ${this.resultType} ${block(declarations)}\n\n`, returns: ` -> ${this.resultType}` };
  }

  private flip(position: string): void {
    this.body.push(`${position}.y = -${position}.y;`);
  }
}

/** After a comment that ends the function's last line, so that the comment stays with the function. */
function endOfFunction({ source }: Unit, { end }: FnElem): number {
  const trailing = /[ \t]*\/\/[^\n\v\f\r\u0085\u2028\u2029]*/y;
  trailing.lastIndex = end;
  return trailing.test(source.text) ? trailing.lastIndex : end;
}

export function rewriteWgsl(module: WgslInterface, plans: readonly EntryPlan[]): string {
  const { unit, structs, entries, helpers } = module;
  const stale = new Set(leftoverStructs(structs.values(), [...entries.keys()], plans));
  const edits = [
    ...[...structs]
      .flatMap(([node, struct]) => (stale.has(struct) ? node.members : []))
      .flatMap(({ attributes }) => strip(unit, attributes, IO_ATTRIBUTES)),
    ...helpers.flatMap((helper) => stripSignature(unit, helper)),
  ];
  const global = createNamer(wordsOf(unit.source.text));
  for (const plan of plans.filter(needsWrapper)) {
    const node = required(entries.get(plan.entryPoint), `the entry point ${plan.entryPoint.name}`);
    const wrapper = new Wrapper(module, plan, node, global);
    edits.push(
      ...strip(unit, node.attributes, ENTRY_ATTRIBUTES),
      ...stripSignature(unit, node),
      replacement(node.name, wrapper.inner),
      insertion(endOfFunction(unit, node), wrapper.text()),
    );
  }
  return applyEdits(unit.source, edits);
}
