// Refuses what C++ allows and MSL forbids. g++ has no address spaces, so this follows a shader's declarations and
// statements itself. It refuses only what it is sure of, and leaves every other error to g++.
import { type Word, Words } from '../words.js';
import { checkInitializer } from './calls.js';
import {
  type Declarator,
  isSpecifier,
  isTypeName,
  readDeclarator,
  readName,
  readSpecifiers,
  readTemplateArguments,
  requireSpaces,
  tryTypeId,
} from './declarators.js';
import { readExpression, readInitializer } from './expressions.js';
import { checkMemberInitializers, readSignature, skipBody, startsArguments } from './functions.js';
import { checkKeywords } from './keywords.js';
import { NotFollowed, Reader } from './reader.js';
import { bindExplicit, instances, readTemplateParameters, type TemplateParameter, templateScope } from './templates.js';
import { deduce, type Entity, type Overload, Scope, type Signature, type Struct, type Type, UNKNOWN } from './types.js';
import { declareVariable, type Place } from './variables.js';

const AMBIGUOUS: Entity = { kind: 'ambiguous' };

/** Where a declaration puts its names, and the template parameters before it. */
interface Context {
  readonly place: Place;
  readonly scope: Scope;
  readonly template?: readonly TemplateParameter[];
}

/** As opposed to an expression. */
function startsDeclaration(reader: Reader): boolean {
  if (isSpecifier(reader.peek()) || /^(using|template|static_assert)$/.test(reader.peek())) return true;
  if (!reader.isName() || /^(sizeof|alignof|not|compl)$/.test(reader.peek())) return false;
  const ahead = reader.fork();
  const name = readName(ahead);
  if (name.entity?.kind === 'variable' || name.entity?.kind === 'field') return false;
  if (ahead.isName()) return true;
  const next = ahead.peek(ahead.peek() === '(' ? 1 : 0);
  return /^(\*|&&?)$/.test(next) && isTypeName(name);
}

class Checker {
  /** Function bodies wait until every declaration is known. */
  readonly #bodies: (() => void)[] = [];

  check(words: Words): void {
    const reader = new Reader(words, 0, new Scope());
    this.#sequence(reader, { kind: 'program' });
    for (const body of this.#bodies) body();
  }

  /** Declarations or statements, up to the end of the enclosing brackets. */
  #sequence(reader: Reader, place: Place): void {
    while (!reader.atEnd) {
      const { at, scope } = reader;
      try {
        if (place.kind === 'function') this.#statement(reader, place);
        else this.#declaration(reader, { place, scope });
      } catch (error) {
        // A `RangeError` comes of nesting that is too deep for the stack.
        if (!(error instanceof NotFollowed || error instanceof RangeError)) throw error;
        [reader.at, reader.scope] = [at, scope];
        reader.skipTo(/^[;{]$/);
        if (!reader.atEnd) reader.skip();
      }
    }
  }

  #statement(reader: Reader, place: Extract<Place, { kind: 'function' }>): void {
    const outer = reader.scope;
    while (/^(if|for|while|switch|do|else|case|default)$/.test(reader.peek())) {
      const keyword = reader.skip();
      if (keyword === 'case' || keyword === 'default') {
        reader.skipTo(/^:$/);
        reader.expect(':');
      } else if (keyword !== 'do' && keyword !== 'else') {
        // Which branch an instance keeps is not known here.
        if (reader.accept('constexpr') && place.isInstance) throw new NotFollowed();
        reader.scope = new Scope(reader.scope);
        this.#sequence(reader.enter(), place);
      }
    }
    if (reader.peek() === '{') {
      this.#sequence(reader.enter(new Scope(reader.scope)), place);
    } else if (reader.accept('return')) {
      if (reader.peek() !== ';') checkInitializer(reader, place.result, readInitializer(reader));
      if (reader.accept(',')) readExpression(reader);
      reader.expect(';');
    } else if (startsDeclaration(reader)) {
      this.#declaration(reader, { place, scope: reader.scope });
    } else if (!reader.accept(';') && !reader.atEnd) {
      readExpression(reader);
      if (!reader.atEnd) reader.expect(';');
    }
    reader.scope = outer;
  }

  #declaration(reader: Reader, context: Context): void {
    const { place, scope } = context;
    if (reader.peek() === 'inline' && reader.peek(1) === 'namespace') reader.at++;
    if (reader.peek() === 'extern' && reader.peek(1).startsWith('"')) reader.at += 2;
    if (/^(public|private|protected)$/.test(reader.peek())) {
      reader.at += 2;
    } else if (reader.accept('namespace')) {
      while (reader.isName() || reader.peek() === '::') {
        const name = reader.skip();
        if (name !== 'metal') scope.declare(name, { kind: 'namespace' });
      }
      if (reader.peek() !== '{') reader.skipTo(/^;$/);
    } else if (reader.peek() === '{') {
      this.#sequence(reader.enter(), place);
    } else if (reader.peek() === 'template' && reader.peek(1) !== '<') {
      this.#instantiation(reader);
    } else if (reader.accept('template')) {
      const template = readTemplateParameters(reader);
      const inner = reader.fork(templateScope(reader.scope, template));
      this.#declaration(inner, { place, scope, template });
      reader.at = inner.at;
    } else if (reader.accept('using')) {
      this.#using(reader, context);
    } else if (reader.accept('static_assert')) {
      reader.skip();
    } else if (!reader.accept(';')) {
      this.#declarators(reader, context);
    }
  }

  #instantiation(reader: Reader): void {
    reader.expect('template');
    readSpecifiers(reader);
    const { entity, explicit = [] } = reader.isName() ? readName(reader) : {};
    if (entity?.kind === 'function' && entity.overloads.length === 1) entity.overloads[0]?.(explicit, []).use?.();
    reader.skipTo(/^;$/);
  }

  #using(reader: Reader, { scope, template, place }: Context): void {
    if (reader.peek(1) === '=') {
      const name = reader.skip();
      reader.at++;
      const start = reader.at;
      const read = (inner: Scope): Type => tryTypeId(reader.fork(inner, start), /^;$/) ?? UNKNOWN;
      const type = read(reader.scope);
      scope.declare(name, template ? this.#template(scope, template, read) : { kind: 'type', type });
    }
    const isAlias = reader.peek(-1) === '=';
    reader.skipTo(/^;$/);
    // It may bring in overloads from a base class.
    if (!isAlias && place.kind === 'struct') scope.names.set(reader.peek(-1), AMBIGUOUS);
  }

  #template(outer: Scope, template: readonly TemplateParameter[], read: (scope: Scope, label: string) => Type): Entity {
    const instanceFor = instances(outer, template, UNKNOWN, read);
    return { kind: 'template', instantiate: (explicit) => instanceFor(bindExplicit(template, explicit)) };
  }

  /** A struct or an enum that is defined here. */
  #definition(reader: Reader, { scope, template }: Context): Type | undefined {
    if (!/^(struct|class|union|enum)$/.test(reader.peek())) return undefined;
    const ahead = reader.fork();
    const isEnum = ahead.skip() === 'enum';
    if (isEnum && /^(class|struct)$/.test(ahead.peek())) ahead.at++;
    const name = ahead.isName() ? ahead.skip() : '';
    const isSpecialization = readTemplateArguments(ahead) !== undefined;
    ahead.accept('final');
    if (!/^[:{]$/.test(ahead.peek())) return undefined;
    const start = ahead.at;
    ahead.skipTo(/^[{;]$/);
    ahead.skip();
    reader.at = ahead.at;
    if (isEnum) {
      const type: Type = { kind: 'plain', name: '' };
      scope.declare(name, { kind: 'type', type });
      return type;
    }
    if (template) {
      const read = (inner: Scope, label: string): Type => this.#struct(reader.fork(inner, start), name, label);
      scope.declare(name, isSpecialization ? AMBIGUOUS : this.#template(scope, template, read));
    }
    const type = this.#struct(reader.fork(reader.scope, start), name);
    if (!template && name) scope.declare(name, { kind: 'type', type });
    // The members of a nameless struct or union belong to what is round it.
    if (!name && reader.peek() === ';' && type.kind === 'struct')
      for (const [member, entity] of type.struct.scope.names) if (member) scope.declare(member, entity);
    return type;
  }

  /** From after its name. `label` has the arguments of a template's instance. */
  #struct(reader: Reader, name: string, label?: string): Type {
    const inherited = new Map<string, Entity>();
    const isDerived = reader.accept(':');
    while (reader.peek() !== '{') {
      if (/^(public|private|protected|,|\.\.\.)$/.test(reader.peek())) reader.skip();
      else {
        const { type: base } = readSpecifiers(reader);
        if (!base) throw new NotFollowed();
        if (base.kind === 'struct')
          for (const [member, entity] of base.struct.scope.names) inherited.set(member, entity);
      }
    }
    const scope = new Scope(reader.scope);
    const struct: Struct = {
      name: label ? `${name}<${label}>` : name,
      scope,
      fields: [],
      constructors: [],
      converts: isDerived,
    };
    const type: Type = { kind: 'struct', struct };
    scope.declare(name, { kind: 'type', type });
    this.#sequence(reader.enter(scope), { kind: 'struct', struct, name, isInstance: label !== undefined });
    for (const [member, entity] of inherited) if (!scope.names.has(member)) scope.names.set(member, entity);
    return type;
  }

  #declarators(reader: Reader, context: Context): void {
    const { place, scope, template } = context;
    const start = reader.at;
    const { type: base, keywords } = readSpecifiers(reader, () => this.#definition(reader, context));
    do {
      if (reader.peek() === ';') break;
      const declarator = readDeclarator(reader, base ?? UNKNOWN);
      const { name, type } = declarator;
      if (keywords.has('typedef')) {
        const isFunction = reader.peek() === '(' && reader.skip();
        const earlier = scope.names.get(name);
        if (
          earlier?.kind !== 'type' ||
          earlier.type.kind !== 'struct' ||
          type.kind !== 'struct' ||
          earlier.type.struct !== type.struct
        )
          scope.declare(name, { kind: 'type', type: isFunction ? UNKNOWN : requireSpaces(reader, type) });
      } else if (reader.peek() === '(' && place.kind !== 'function' && !startsArguments(reader, declarator)) {
        this.#function(reader, start, declarator, keywords, context);
        return;
      } else if (name) {
        declareVariable(reader, declarator, keywords, place, scope);
        if (template) scope.names.set(name, AMBIGUOUS);
      } else {
        throw new NotFollowed();
      }
    } while (reader.accept(','));
    if (!reader.atEnd) reader.expect(';');
  }

  /** From the `(` of its parameters. Its declaration begins at `start`. */
  #function(
    reader: Reader,
    start: number,
    declarator: Declarator,
    keywords: ReadonlySet<string>,
    context: Context,
  ): void {
    const { place, template } = context;
    const { name, owner } = declarator;
    if (name === 'main' && place.kind === 'program' && !owner) reader.refuse("a function cannot be called 'main'");
    const member = place.kind === 'struct' && !keywords.has('friend') ? place : undefined;
    const struct = member?.struct ?? (owner?.kind === 'struct' ? owner.struct : undefined);

    const read = (inner: Reader, result: Type, isInstance: boolean): Signature => {
      // A member that is defined outside its struct sees the other members.
      if (owner && struct) inner.scope = new Scope(inner.scope, struct.scope.names);
      const { signature, scope } = readSignature(inner, result, keywords.has('static') ? undefined : struct);
      const body = inner.fork(scope);
      let isChecked = (owner && !struct) || !/^[:{]$/.test(inner.peek());
      const use = (): void => {
        if (!isChecked)
          this.#bodies.push(() =>
            this.#body(body, { kind: 'function', result: signature.result, keywords, isInstance }, struct),
          );
        isChecked = true;
      };
      if (isInstance) return { ...signature, use };
      use();
      return signature;
    };
    const signature = read(reader, declarator.type, member?.isInstance ?? false);
    skipBody(reader);

    let overload: Overload = () => signature;
    if (template?.length) {
      const instanceFor = instances(context.scope, template, signature, (scope) => {
        const again = reader.fork(scope, start);
        return read(again, readDeclarator(again, readSpecifiers(again).type ?? UNKNOWN).type, true);
      });
      overload = (explicit, passed) => {
        const bound = bindExplicit(template, explicit);
        for (const [index, type] of passed.entries()) deduce(signature.parameters[index] ?? UNKNOWN, type, bound);
        return instanceFor(bound);
      };
    }
    if (owner) return;
    if (member && name === '') member.struct.constructors.push(overload);
    else if (member && /^operator[\w:]/.test(name)) member.struct.converts = true;
    else (member ? context.scope : rootOf(context.scope)).declare(name, { kind: 'function', overloads: [overload] });
  }

  #body(reader: Reader, place: Place, struct: Struct | undefined): void {
    checkMemberInitializers(reader, struct);
    if (reader.peek() === '{') this.#sequence(reader.enter(new Scope(reader.scope)), place);
  }
}

function rootOf(scope: Scope): Scope {
  return scope.parent ? rootOf(scope.parent) : scope;
}

/** Without what says nothing of types, and with `>>` as two tokens, since it may close two lists of arguments. */
function simplified(words: Words): Words {
  const kept: Word[] = [];
  for (let at = 0; at < words.all.length; at++) {
    const word = words.all[at] as Word;
    if (/^(__attribute(__)?|alignas)$/.test(word.token.text)) at = words.after(at + 1) - 1;
    else if (word.token.text !== '>>') kept.push(word);
    else kept.push(...Array(2).fill({ ...word, token: { ...word.token, text: '>' } }));
  }
  return new Words(kept);
}

/** `words` hold no `[[...]]`. Throws a `ShaderError` at the first fault. */
export function checkRules(words: Words): void {
  checkKeywords(words);
  new Checker().check(simplified(words));
}
