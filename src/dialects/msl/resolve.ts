// Names to types and values, on demand: namespaces, aliases, templates, enums and constants.
import { MAX_INTERFACE_NODES } from '../../interface/limits.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { Span } from '../../interface/source.js';
import { SCALAR_BITS } from '../../interface/types.js';
import { Cursor, checkDepth } from './cursor.js';
import { parseName, parseTypeId } from './declarator.js';
import { evaluate, type Operands } from './expression.js';
import { libraryType } from './library.js';
import { structType } from './struct.js';
import {
  attributeOf,
  type Declarator,
  type Name,
  type NamePart,
  newScope,
  qualifiedName,
  type Scope,
  type Specifier,
  type StructSyntax,
  type TemplateParameter,
  type TypeDefinition,
  type ValueDefinition,
} from './syntax.js';
import { spell, type Token } from './tokens.js';
import { arrayType, type MslType, numericType, orUnknown, type Resolver, vectorType } from './types.js';

/** A value that a function constant decides, so that the source alone cannot tell it. */
export class Undecided extends ShaderError {}

type Argument = MslType | bigint;

/** What a name stands for. */
type Meaning = MslType | bigint | Environment;

/** What the environments of one file share. */
class Progress {
  depth = 0;
  instances = 0;
  readonly #numbers = new Map<object | string, number>();

  /** Equal for equal template arguments. */
  keyOf(argument: Argument): string {
    if (typeof argument === 'bigint') return `${argument}`;
    if (argument.kind === 'array') return `${this.keyOf(argument.element)}[${argument.length}${argument.plain}]`;
    const identity = argument.kind === 'vector' || argument.kind === 'matrix' ? JSON.stringify(argument) : argument;
    if (!this.#numbers.has(identity)) this.#numbers.set(identity, this.#numbers.size);
    return `#${this.#numbers.get(identity)}`;
  }
}

function converted(value: bigint, type: MslType, place: Span): bigint {
  if (type.kind !== 'vector' || type.width > 1 || type.scalar.includes('f')) {
    throw new ShaderError('syntax', 'expected an integer constant', place);
  }
  if (type.scalar === 'bool') return BigInt(value !== 0n);
  return BigInt[type.scalar.startsWith('u') ? 'asUintN' : 'asIntN'](SCALAR_BITS[type.scalar], value);
}

/** A scope, with the arguments of the templates around it. */
export class Environment implements Operands, Resolver {
  readonly scope: Scope;
  readonly #parent: Environment | undefined;
  readonly #progress: Progress;
  readonly #arguments = new Map<string, Argument>();
  readonly #inner = new Map<Scope | string, Environment>();
  /** Null while it is being worked out. */
  readonly #resolved = new Map<object, Argument | null>();
  readonly #found = new Map<string, Environment | undefined>();

  constructor(scope: Scope, parent?: Environment) {
    this.scope = scope;
    this.#parent = parent;
    this.#progress = parent ? parent.#progress : new Progress();
  }

  /** Whether a template's arguments are in reach. */
  get templated(): boolean {
    return this.#arguments.size > 0 || (this.#parent?.templated ?? false);
  }

  /** Those of the struct whose environment this is; nothing if it is itself declared inside a template. */
  templateArguments(): Argument[] | undefined {
    const instance = this.#parent;
    if (!instance?.templated) return [];
    return instance.#arguments.size === 0 || instance.#parent?.templated
      ? undefined
      : [...instance.#arguments.values()];
  }

  /** The environment of any scope, as seen from this one. */
  enter(scope: Scope): Environment {
    for (let outer: Environment | undefined = this; outer; outer = outer.#parent) {
      if (outer.scope === scope) return outer;
    }
    const parent = scope.parent ? this.enter(scope.parent) : this;
    const inner = parent.#inner.get(scope) ?? new Environment(scope, parent);
    parent.#inner.set(scope, inner);
    return inner;
  }

  /** This environment with a template's parameters bound to `given`, which `caller` wrote. */
  instantiate(
    template: readonly TemplateParameter[],
    given: readonly Token[][],
    caller: Environment,
    at: Token,
  ): Environment {
    const instance = new Environment(this.scope, this);
    const keys = template.map(({ name, isType, fallback }, index) => {
      const tokens = given[index] ?? fallback;
      if (!tokens) throw new ShaderError('syntax', `\`${at.text}\` needs ${template.length} template arguments`, at);
      const from = given[index] ? caller : instance;
      const argument = isType ? from.typeIn(tokens, at) : from.value(tokens, at);
      instance.#arguments.set(name, argument);
      return this.#progress.keyOf(argument);
    });
    const key = `${at.text}<${keys}>`;
    if (!this.#inner.has(key)) {
      if (++this.#progress.instances > MAX_INTERFACE_NODES) {
        throw new ShaderError('too-large', `templates have more than ${MAX_INTERFACE_NODES} instances`, at);
      }
      this.#inner.set(key, instance);
    }
    return this.#inner.get(key) ?? instance;
  }

  typeOf(declarator: Declarator): MslType {
    const { specifier, indirection, qualifiers, span } = declarator;
    const base = (): MslType => orUnknown(declarator.typeText, () => this.#specified(specifier));
    if (declarator.bitField) return { kind: 'opaque', name: 'bit-field', arguments: [] };
    let type: MslType;
    if (indirection) {
      const target = indirection.length > 1 ? (): MslType => vectorType('u64', 1) : base;
      const layout = { size: 8, alignment: 8 };
      type = { kind: 'pointer', name: declarator.typeText, reference: indirection === '&', qualifiers, target, layout };
    } else {
      type = base();
    }
    checkDepth(declarator.extents.length, 'types', span);
    for (const extent of declarator.extents.toReversed()) {
      const element = type;
      type =
        extent.length === 0
          ? { kind: 'opaque', name: declarator.typeText, arguments: [] }
          : orUnknown(declarator.typeText, () => arrayType(element, this.count(extent, span), true));
    }
    checkDepth(type.depth ?? 0, 'types', span);
    return type;
  }

  /** The type that a template argument names. */
  typeIn(tokens: readonly Token[], origin: Span): MslType {
    const cursor = new Cursor(tokens, origin);
    const declarator = parseTypeId(cursor);
    if (!cursor.done) cursor.fail('the end of the type');
    return this.#nested('types', origin, () => this.typeOf(declarator));
  }

  struct(syntax: StructSyntax): MslType {
    const inner = this.enter(syntax.scope);
    const name = qualifiedName(syntax.scope.parent, syntax.name);
    return inner.#once(syntax, syntax.name, syntax.span, 'types', () => structType(syntax, name, inner));
  }

  value(tokens: readonly Token[], origin: Span): bigint {
    return evaluate(new Cursor(tokens, origin), this, this.#progress.depth >> 1);
  }

  /** A length or an index. */
  count(tokens: readonly Token[], origin: Span): number {
    const value = this.value(tokens, origin);
    if (value < 0n)
      throw new ShaderError('syntax', `\`${spell(tokens)}\` is ${value}, which is negative`, tokens[0] ?? origin);
    return Number(value);
  }

  /** What `alignas(tokens)` demands. */
  alignment(tokens: readonly Token[]): number {
    const [first] = tokens;
    if (!first) return 16;
    const type = orUnknown('', () => this.typeIn(tokens, first));
    return type.layout?.alignment ?? this.count(tokens, first);
  }

  cast(cursor: Cursor): ((value: bigint) => bigint) | undefined {
    if (cursor.peek() !== '(' || cursor.peek(2) !== ')') return undefined;
    const { place } = cursor;
    const type = numericType(cursor.peek(1) === 'unsigned' ? 'uint' : cursor.peek(1));
    if (type) cursor.at += 3;
    return type && ((value) => converted(value, type, place));
  }

  named(cursor: Cursor): bigint {
    const { place } = cursor;
    const word = cursor.peek();
    if (cursor.accept('is_function_constant_defined')) {
      // It throws `Undecided` unless the constant has been given a value.
      this.#nested('constant expressions', place, () => this.value(cursor.enclosed('('), place));
      return 1n;
    }
    if (cursor.accept('sizeof') || cursor.accept('alignof')) {
      const { layout, fault } = this.typeIn(cursor.enclosed('('), place);
      if (!layout) throw fault ?? new ShaderError('syntax', `cannot work out this \`${word}\``, place);
      return BigInt(word === 'sizeof' ? layout.size : layout.alignment);
    }
    const meaning = cursor.accept('static_cast')
      ? this.typeIn(cursor.angled()[0] ?? [], place)
      : this.#meaning(parseName(cursor, (name) => this.#holder(name)?.scope.types.get(name)?.template !== undefined));
    if (typeof meaning === 'bigint') return meaning;
    if (meaning instanceof Environment) throw new ShaderError('syntax', `\`${word}\` is a namespace`, place);
    if (meaning.fault) throw new ShaderError('syntax', `cannot work out the constant \`${word}\``, place);
    const operand = cursor.enclosed(cursor.peek() === '{' ? '{' : '(');
    return converted(
      this.#nested('constant expressions', place, () => this.value(operand, place)),
      meaning,
      place,
    );
  }

  /** Each level of the source takes up to two here: the name, and what it stands for. */
  #nested<T>(what: string, place: Span, work: () => T): T {
    try {
      checkDepth(++this.#progress.depth >> 1, what, place);
      return work();
    } finally {
      this.#progress.depth--;
    }
  }

  #once<T extends Argument>(key: object, name: string, place: Span, what: string, work: () => T): T {
    const known = this.#resolved.get(key);
    if (known === null && what === 'types')
      throw new ShaderError('recursive-type', `\`${name}\` contains itself`, place);
    if (known === null) throw new ShaderError('syntax', `\`${name}\` is defined by itself`, place);
    if (known !== undefined) return known as T;
    this.#resolved.set(key, null);
    try {
      const result = this.#nested(what, place, work);
      this.#resolved.set(key, result);
      return result;
    } catch (error) {
      this.#resolved.delete(key);
      throw error;
    }
  }

  #specified(specifier: Specifier): MslType {
    if (specifier.kind === 'struct') return this.struct(specifier);
    if (specifier.kind === 'enum') {
      const { underlying, name, scope } = specifier;
      const place = underlying?.kind === 'name' ? underlying.parts[0]?.token : undefined;
      const type =
        underlying && place ? this.#nested('types', place, () => this.#specified(underlying)) : vectorType('i32', 1);
      return type.kind === 'vector' && name ? { ...type, enumeration: qualifiedName(scope.parent, name) } : type;
    }
    const meaning = this.#meaning(specifier);
    if (typeof meaning !== 'bigint' && !(meaning instanceof Environment)) return meaning;
    const { token } = specifier.parts.at(-1) as NamePart;
    throw new ShaderError('syntax', `\`${token.text}\` is not a type`, token);
  }

  /** The environment that declares `name`: this one, or one that it opens with `using namespace`. */
  #declaring(name: string): Environment | undefined {
    if (this.#arguments.has(name)) return this;
    if (this.#parent?.scope === this.scope) return undefined;
    if (!this.#found.has(name)) {
      const scopes = new Set([this.scope]);
      let found: Scope | undefined;
      for (const scope of scopes) {
        if (scope.types.has(name) || scope.values.has(name) || scope.namespaces.has(name) || scope.imports.has(name)) {
          found = scope;
          break;
        }
        for (const opened of scope.opened) scopes.add(opened);
      }
      this.#found.set(name, found && this.enter(found));
    }
    return this.#found.get(name);
  }

  #holder(name: string): Environment | undefined {
    return this.#declaring(name) ?? (this.#parent ? this.#parent.#holder(name) : undefined);
  }

  #meaning({ rooted, parts }: Name): Meaning {
    let root: Environment = this;
    while (root.#parent) root = root.#parent;
    let within: Environment | undefined = rooted ? root : undefined;
    for (const [index, part] of parts.entries()) {
      const name = part.token.text;
      const holder: Environment | undefined = within ? within.#declaring(name) : this.#holder(name);
      if (!holder) break;
      const meaning: Meaning = holder.#member(part, this, index < parts.length - 1);
      if (index === parts.length - 1) return meaning;
      const inner =
        typeof meaning === 'object' && 'kind' in meaning && meaning.kind === 'struct' ? meaning.environment : meaning;
      within = inner instanceof Environment ? inner : new Environment(newScope(''));
    }
    return libraryType(parts.at(-1) as NamePart, this);
  }

  /** `qualifying`: a `::` follows, so an enum stands for its scope. */
  #member(part: NamePart, caller: Environment, qualifying: boolean): Meaning {
    const { token } = part;
    const { types, values, namespaces, imports } = this.scope;
    const argument = this.#arguments.get(token.text);
    if (argument !== undefined) return argument;
    const type = types.get(token.text);
    if (type && qualifying && 'kind' in type.definition && type.definition.kind === 'enum') {
      return this.enter(type.definition.scope);
    }
    if (type) return this.#defined(type, part, caller);
    const value = values.get(token.text);
    if (value) return this.#constant(value, token);
    const namespace = namespaces.get(token.text);
    if (namespace) return this.enter(namespace);
    const imported = imports.get(token.text) as Name;
    const parts = [...imported.parts.slice(0, -1), part];
    // The arguments are the caller's, so a template of the library is resolved where they were written.
    if (parts[0]?.token.text === 'metal') return libraryType(part, caller);
    return this.#nested('types', token, () => this.#meaning({ ...imported, parts }));
  }

  #defined({ definition, template, specialized }: TypeDefinition, part: NamePart, caller: Environment): MslType {
    const { token } = part;
    if (specialized)
      throw new ShaderError('syntax', `cannot work out the specialized template \`${token.text}\``, token);
    const environment = template ? this.instantiate(template, part.arguments ?? [], caller, token) : this;
    if ('kind' in definition) return environment.#specified(definition);
    if (attributeOf(definition, 'ext_vector_type') ?? attributeOf(definition, 'aligned')) {
      throw new ShaderError('syntax', `cannot follow what the attribute does to \`${token.text}\``, definition.span);
    }
    return environment.#once(definition, token.text, definition.span, 'types', () => environment.typeOf(definition));
  }

  #constant(definition: ValueDefinition, token: Token): bigint {
    const { expression, increment, functionConstant, scope } = definition;
    if (functionConstant) throw new Undecided('syntax', `\`${token.text}\` is a function constant`, token);
    const environment = this.enter(scope);
    const work = (): bigint => (expression ? environment.value(expression, token) : 0n) + BigInt(increment);
    return environment.#once(definition, token.text, token, 'constant expressions', work);
  }
}
