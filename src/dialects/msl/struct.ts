// Lays structs out as C++ does, and sees through those that only stand for an array.
import { alignUp } from '../../base/numbers.js';
import { ShaderError } from '../../interface/shader-error.js';
import { SCALAR_BITS } from '../../interface/types.js';
import { type Attribute, attributeOf, type StructSyntax } from './syntax.js';
import type { Field, MslStruct, MslType, Resolver } from './types.js';

/** Bytes whose name ends in the word "pad": `char _m1_pad[12]`, `char _pad2[4]`, `tint_array<int8_t, 4> tint_pad`. */
function isPadding({ syntax, type }: Field): boolean {
  const bytes = type.kind === 'array' && type.element.kind === 'vector' && SCALAR_BITS[type.element.scalar] === 8;
  return bytes && /(^|_)pad(ding)?[_\d]*$/i.test(syntax.name) && syntax.attributes.length === 0;
}

function demandedAlignment(attributes: readonly Attribute[], environment: Resolver): number {
  const demands = attributes.filter(({ name }) => name === 'alignas' || name === 'aligned');
  return demands.reduce((most, demand) => Math.max(most, environment.alignment(demand.arguments)), 1);
}

function handlesIn(type: MslType): number {
  if (type.kind === 'array') return handlesIn(type.element);
  if (type.kind === 'struct') return type.handles;
  return Number(type.kind === 'pointer' || (type.kind === 'opaque' && /^(sampler$|texture|depth)/.test(type.name)));
}

function unknowable(syntax: StructSyntax, name: string): ShaderError | undefined {
  const anonymous = syntax.members.find((member) => !member.name && !member.bitField);
  if (!syntax.derived && !anonymous) return undefined;
  const what = anonymous ? 'a nameless member' : 'a base class';
  return new ShaderError('syntax', `cannot work out the members of \`${name}\`, which has ${what}`, syntax.span);
}

/**
 * `spvUnsafeArray`, `tint_array` and any other struct that holds one array and has an `operator[]`. Where it declares
 * an element type of its own with one member, that member is the element, and the rest of the type only spaces it.
 */
function asArray(struct: MslStruct): MslType {
  const [field, other] = struct.fields;
  if (!struct.syntax.indexable || other || field?.type.kind !== 'array' || field.offset) return struct;
  const { element } = field.type;
  const spacer = element.kind === 'struct' && element.syntax.scope.parent === struct.syntax.scope;
  const [value, more] = spacer ? element.fields : [];
  const inner = value && !more ? { element: value.type, lead: value.offset } : {};
  return { ...field.type, ...inner, plain: false, wrapper: struct, layout: struct.layout };
}

export function structType(syntax: StructSyntax, name: string, environment: Resolver): MslType {
  const union = syntax.keyword === 'union';
  const fields: Field[] = [];
  let fault = unknowable(syntax, name);
  let known = !fault;
  let [size, depth] = [0, 0];
  let alignment = demandedAlignment(syntax.attributes, environment);
  for (const member of syntax.members) {
    const type = environment.typeOf(member);
    fault ??= type.fault;
    depth = Math.max(depth, (type.depth ?? 0) + 1);
    known &&= type.layout !== undefined;
    const packed = attributeOf(syntax, 'packed') ?? attributeOf(member, 'packed');
    const own = Math.max(packed ? 1 : (type.layout?.alignment ?? 1), demandedAlignment(member.attributes, environment));
    const offset = union ? 0 : alignUp(size, own);
    size = Math.max(size, offset + (type.layout?.size ?? 0));
    alignment = Math.max(alignment, own);
    const field = { syntax: member, type, offset: known ? offset : undefined };
    if (!isPadding(field)) fields.push(field);
  }
  const layout = known ? { size: alignUp(Math.max(size, 1), alignment), alignment } : undefined;
  if (union) return { kind: 'opaque', name: `union ${name}`, arguments: [], layout, fault };
  const handles = fields.reduce((sum, field) => sum + handlesIn(field.type), 0);
  return asArray({ kind: 'struct', name, fields, syntax, environment, layout, fault, depth, handles });
}
