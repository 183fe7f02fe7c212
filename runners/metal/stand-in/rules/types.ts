// Types, as far as address spaces depend on them. Whatever cannot be worked out is `unknown`, and is never refused.

export const ADDRESS_SPACE = /^(device|constant|thread|threadgroup|threadgroup_imageblock|ray_data|object_data)$/;

interface Qualifiers {
  /** In a declaration, the address space that was written. Of an expression, where its object is, if that is known. */
  readonly space?: string;
  readonly isConst?: boolean;
}

export type Type = Qualifiers &
  (
    | /** A scalar, or a type of Metal's library. The name is empty where it is not known. */
    { readonly kind: 'plain'; readonly name: string }
    | { readonly kind: 'pointer' | 'reference'; readonly target: Type }
    /** `metal::array` does not decay to a pointer. */
    | { readonly kind: 'array'; readonly target: Type; readonly decays: boolean }
    | { readonly kind: 'struct'; readonly struct: Struct }
    /** `parameter` is `auto`, or the template parameter that it stands for. */
    | { readonly kind: 'unknown'; readonly parameter?: string }
  );

export interface Struct {
  /** With its template arguments. */
  readonly name: string;
  readonly scope: Scope;
  /** What a list in braces initializes, in order. Empty for a derived class. */
  readonly fields: Type[];
  readonly constructors: Overload[];
  /** It has a conversion function, or a base class that may have one. */
  converts: boolean;
}

export interface Signature {
  readonly parameters: readonly Type[];
  /** How many arguments it needs, and how many it takes. */
  readonly least: number;
  readonly most: number;
  readonly result: Type;
  /** The address space of `this`, for a member function that is not static. */
  readonly objectSpace?: string;
  /** Has a template's body checked with these arguments. */
  readonly use?: () => void;
}

/** A function's signature for a call with these template arguments and these arguments. */
export type Overload = (explicit: readonly Type[], passed: readonly Type[]) => Signature;

export type Entity =
  | { readonly kind: 'type' | 'variable' | 'field'; readonly type: Type }
  | { readonly kind: 'template'; readonly instantiate: (explicit: readonly Type[]) => Type }
  | { readonly kind: 'function'; readonly overloads: Overload[] }
  | { readonly kind: 'namespace' }
  /** It has several meanings, as in two namespaces or in a template's specializations. */
  | { readonly kind: 'ambiguous' };

export const UNKNOWN: Type = { kind: 'unknown' };
export const TEMPORARY: Type = { kind: 'plain', name: '', space: 'thread' };

/** A namespace shares the scope round it, so a name finds all that it could mean, and perhaps more. */
export class Scope {
  constructor(
    readonly parent?: Scope,
    readonly names = new Map<string, Entity>(),
  ) {}

  find(name: string): Entity | undefined {
    return this.names.get(name) ?? this.parent?.find(name);
  }

  declare(name: string, entity: Entity): void {
    const earlier = this.names.get(name);
    if (earlier?.kind === 'function' && entity.kind === 'function') earlier.overloads.push(...entity.overloads);
    else if (earlier?.kind !== 'namespace' || entity.kind !== 'namespace')
      this.names.set(name, earlier ? { kind: 'ambiguous' } : entity);
  }
}

/** The type of an expression that names an object of this type in `space`. A reference names its target. */
export function objectOf(type: Type, space: string | undefined): Type {
  if (type.kind === 'reference') return type.target;
  // An unknown type may be a reference.
  return type.space || type.kind === 'unknown' ? type : { ...type, space };
}

/** What is passed by value: an array becomes a pointer, and a copy has no address space yet. */
export function byValue(type: Type): Type {
  if (type.kind === 'array' && type.decays) return { kind: 'pointer', target: objectOf(type.target, type.space) };
  return type.kind === 'unknown' ? UNKNOWN : { ...type, space: undefined, isConst: false };
}

export function describe(type: Type): string {
  const qualifiers = [type.isConst ? 'const' : '', type.space ?? ''];
  const words = (): string[] => {
    if (type.kind === 'plain') return [...qualifiers, type.name || 'value'];
    if (type.kind === 'struct') return [...qualifiers, type.struct.name];
    if (type.kind === 'unknown') return [...qualifiers, type.parameter ?? 'value'];
    if (type.kind === 'array') return [`${describe({ ...type.target, space: type.space ?? type.target.space })}[]`];
    return [`${describe(type.target)}${type.kind === 'pointer' ? '*' : '&'}`, ...qualifiers];
  };
  return words().filter(Boolean).join(' ');
}

function isSame(a: Type, b: Type): boolean {
  if (a.kind === 'plain' && b.kind === 'plain') return a.name !== '' && a.name === b.name;
  if (a.kind === 'struct' && b.kind === 'struct') return a.struct === b.struct;
  return a.kind === 'array' && b.kind === 'array';
}

export function spacesDiffer(a: Type, b: Type): boolean {
  return a.space !== undefined && b.space !== undefined && a.space !== b.space;
}

/** Whether initializing a `to` from the expression `from` is sure to cross address spaces. */
export function crossesSpaces(to: Type, from: Type): boolean {
  if (from.kind === 'struct' && from.struct.converts) return false;
  if (to.kind === 'reference') {
    const { target } = to;
    // A value of another type is converted into a temporary, to which a `const thread` reference can bind.
    const isCopied = target.isConst && target.space === 'thread' && !isSame(target, from);
    return (spacesDiffer(target, from) && !isCopied) || crossesSpaces(target, from);
  }
  const value = byValue(from);
  if (to.kind === 'array' && value.kind === 'pointer') return crossesSpaces(to.target, value.target);
  if (to.kind !== 'pointer' || value.kind !== 'pointer') return false;
  return spacesDiffer(to.target, value.target) || crossesSpaces(to.target, value.target);
}

/** Adds what the argument `from` says of the template parameters, or the `auto`, in `to`. */
export function deduce(to: Type, from: Type, found: Map<string, Type>): void {
  const match = (pattern: Type, type: Type): void => {
    if (pattern.kind === 'unknown') {
      if (pattern.parameter && !found.has(pattern.parameter) && type.kind !== 'unknown')
        found.set(pattern.parameter, { ...type, space: undefined });
    } else if ('target' in pattern && 'target' in type && pattern.kind === type.kind) {
      match(pattern.target, type.target);
    }
  };
  if (to.kind === 'reference') match(to.target, from);
  else match(to, byValue(from));
}
