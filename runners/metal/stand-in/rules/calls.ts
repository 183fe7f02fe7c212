// Checks the address spaces in initializations and calls.
import { isLibraryFunction } from '../gaps.js';
import type { Reader } from './reader.js';
import {
  byValue,
  crossesSpaces,
  describe,
  type Overload,
  objectOf,
  type Signature,
  type Type,
  UNKNOWN,
} from './types.js';

/** An expression, or a list in braces. */
export type Initializer = Type | readonly Item[];

export interface Item {
  /** From `.member = value`. */
  readonly member?: string;
  readonly value: Initializer;
}

const isList = (initializer: Initializer): initializer is readonly Item[] => Array.isArray(initializer);
const typeOf = (initializer: Initializer): Type => (isList(initializer) ? UNKNOWN : initializer);

export interface Call {
  readonly name: string;
  readonly overloads: readonly Overload[];
  readonly explicit?: readonly Type[];
  readonly passed: readonly Initializer[];
  /** What a member function is called on. */
  readonly object?: Type;
}

function objection({ parameters, objectSpace }: Signature, passed: readonly Type[], object?: Type): string | undefined {
  if (objectSpace && object?.space && object.space !== objectSpace)
    return `its object is in the ${object.space} address space, and it is declared for ${objectSpace}`;
  const at = passed.findIndex((type, index) => crossesSpaces(parameters[index] ?? UNKNOWN, type));
  const [from, to] = [passed[at], parameters[at]];
  return from && to && `argument ${at + 1} is '${describe(from)}', not in the address space of '${describe(to)}'`;
}

/** Refuses the call if address spaces rule out every overload. Returns its result, if all that remain agree on that. */
export function checkCall(reader: Reader, { name, overloads, explicit = [], passed, object }: Call): Type {
  const types = passed.map(typeOf);
  const signatures = overloads
    .map((overload) => overload(explicit, types))
    .filter(({ least, most }) => passed.length >= least && passed.length <= most);
  const objections = signatures.map((signature) => objection(signature, types, object));
  const [chosen, ...others] = signatures.filter((_, index) => !objections[index]);
  if (signatures.length === 0) return UNKNOWN;
  if (!chosen) {
    // An overload of the library's may fit.
    if (!object && isLibraryFunction(name)) return UNKNOWN;
    return reader.refuse(`no matching function for call to '${name}': ${objections[0]}`);
  }
  if (others.length === 0) {
    chosen.use?.();
    for (const [index, each] of passed.entries())
      if (isList(each)) checkInitializer(reader, chosen.parameters[index] ?? UNKNOWN, each);
  }
  const describeResult = ({ result }: Signature): string => describe(result).replaceAll('const ', '');
  const agree = others.every((other) => describeResult(other) === describeResult(chosen));
  return agree ? objectOf(chosen.result, 'thread') : UNKNOWN;
}

/** The functions of Metal's library that take a pointer or a reference. */
export function checkLibraryCall(reader: Reader, name: string, passed: readonly Initializer[]): void {
  const [first = UNKNOWN, second = UNKNOWN] = passed.map(typeOf);
  const refuse = (reason: string): never => reader.refuse(`no matching function for call to '${name}': ${reason}`);
  const pointer = byValue(first);
  if (/^atomic_\w+_explicit$/.test(name) && pointer.kind === 'pointer') {
    const { space } = pointer.target;
    if (space === 'thread' || space === 'constant') refuse(`an atomic cannot be in the ${space} address space`);
  } else if (/^(frexp|modf|sincos)$/.test(name) && second.space && second.space !== 'thread') {
    refuse('argument 2 must be in the thread address space');
  }
}

function checkList(reader: Reader, to: Type, list: readonly Item[]): void {
  const items = list.map(({ value }) => value);
  const [first] = items;
  const mayBeCopy = items.length === 1 && first && !isList(first) && /^(struct|unknown)$/.test(first.kind);
  if (to.kind === 'struct' && to.struct.constructors.length > 0) {
    const { name, constructors } = to.struct;
    if (!mayBeCopy) checkCall(reader, { name, overloads: constructors, passed: items, object: UNKNOWN });
  } else if (to.kind === 'struct' && list.some(({ member }) => member)) {
    for (const { member = '', value } of list) {
      const field = to.struct.scope.names.get(member);
      if (field?.kind === 'field') checkInitializer(reader, field.type, value);
    }
  } else if (to.kind === 'struct' || to.kind === 'array') {
    for (const [index, item] of items.entries()) {
      const member = to.kind === 'array' ? to.target : (to.struct.fields[index] ?? UNKNOWN);
      // Where braces are left out, the items no longer line up with the members.
      if (/^(struct|array|unknown)$/.test(member.kind) && !isList(item) && typeOf(item).kind !== 'struct') return;
      if (to.kind === 'array' && !to.decays && isList(item) && items.length === 1) checkList(reader, to, item);
      else checkInitializer(reader, member, item);
    }
  } else if (first && items.length === 1) {
    checkInitializer(reader, to, first);
  }
}

export function checkInitializer(reader: Reader, to: Type, from: Initializer): void {
  if (isList(from)) checkList(reader, to, from);
  else if (crossesSpaces(to, from))
    reader.refuse(`cannot convert '${describe(from)}' to '${describe(to)}': the address spaces differ`);
}
