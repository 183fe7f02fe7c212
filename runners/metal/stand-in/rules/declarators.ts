// Reads names, types and declarators, and refuses a pointer or reference type that has no address space.
import { NotFollowed, type Reader } from './reader.js';
import { ADDRESS_SPACE, type Entity, type Type, UNKNOWN } from './types.js';

const SPECIFIER =
  /^(const|volatile|static|extern|inline|constexpr|typedef|friend|explicit|mutable|typename|struct|class|union|enum|vertex|fragment|kernel|coherent|__(restrict|inline)(__)?)$/;
const INTEGER_WORD = /^(signed|unsigned|char|short|int|long)$/;
const PLAIN =
  /^(void|(packed_|atomic_)?(bool|half|float|u?char|u?short|u?int|u?long)([234](x[234])?)?|u?int\d+_t|size_t|ptrdiff_t|sampler)$/;
const PLAIN_TEMPLATE = /^((packed_)?vec|matrix|atomic|(texture|depth)(\dd|cube|_buffer)\w*)$/;
const NO_TYPE = /^(return|sizeof|alignof|operator|this|true|false|nullptr|(static|const|reinterpret)_cast)$/;

export interface Name {
  /** Its last part. */
  readonly text: string;
  /** Absent where it is not the shader's own. */
  readonly entity?: Entity;
  readonly explicit?: readonly Type[];
  /** The type before its last `::`. */
  readonly owner?: Type;
}

function holdsPointers(type: Type): boolean {
  return type.kind === 'array' ? holdsPointers(type.target) : type.kind === 'pointer';
}

export function requireSpaces(reader: Reader, type: Type): Type {
  if (!('target' in type)) return type;
  const { target } = type;
  // Apple's compiler takes `device T*& p`, which MLX has, and `device T* (&p)[2]`, which SPIRV-Cross writes.
  const isExempt = target.kind === 'unknown' || (type.kind === 'reference' && holdsPointers(target));
  if (type.kind !== 'array' && !target.space && !isExempt)
    reader.refuse(`${type.kind} type must have explicit address space qualifier`);
  requireSpaces(reader, target);
  return type;
}

/** An argument that is a value is `unknown`. */
export function readTemplateArguments(reader: Reader): Type[] | undefined {
  const close = reader.closingAngle();
  if (close === undefined) return undefined;
  const explicit: Type[] = [];
  while (++reader.at < close) {
    const type = tryTypeId(reader, /^[,>]$/);
    explicit.push(type ?? UNKNOWN);
    while (reader.at < close && reader.peek() !== ',')
      reader.at = reader.closingAngle() ?? reader.words.after(reader.at);
    if (reader.at >= close) break;
  }
  reader.at = close + 1;
  return explicit;
}

export function typeNamed({ text, entity, explicit, owner }: Name): Type {
  if (entity?.kind === 'type') return entity.type;
  if (entity?.kind === 'template') return explicit ? entity.instantiate(explicit) : UNKNOWN;
  if (entity || owner) return UNKNOWN;
  if (!explicit) return { kind: 'plain', name: text };
  if (text === 'array') return { kind: 'array', target: explicit[0] ?? UNKNOWN, decays: false };
  return PLAIN_TEMPLATE.test(text) ? { kind: 'plain', name: '' } : UNKNOWN;
}

export function isTypeName({ text, entity, explicit, owner }: Name): boolean {
  if (entity) return entity.kind === 'type' || entity.kind === 'template';
  return !owner && (explicit ? text === 'array' || PLAIN_TEMPLATE.test(text) : PLAIN.test(text));
}

/** `a::b<c>::d` */
export function readName(reader: Reader): Name {
  let scope = reader.scope;
  if (reader.accept('::')) while (scope.parent) scope = scope.parent;
  let find = (text: string): Entity | undefined => scope.find(text);
  for (let owner: Type | undefined; ; ) {
    reader.accept('template');
    if (!reader.isName()) throw new NotFollowed();
    const text = reader.skip();
    const entity = find(text);
    const isValue = entity?.kind === 'variable' || entity?.kind === 'field';
    const name = { text, entity, owner, explicit: isValue ? undefined : readTemplateArguments(reader) };
    if (reader.peek() !== '::' || !reader.isName(1) || reader.peek(1) === 'operator') return name;
    reader.at++;
    if (entity?.kind === 'namespace') {
      while (scope.parent) scope = scope.parent;
    } else {
      const type = entity || text !== 'metal' ? typeNamed(name) : undefined;
      find = (member) => (type?.kind === 'struct' ? type.struct.scope.names.get(member) : undefined);
      owner = type;
    }
  }
}

export interface Specifiers {
  /** Absent before a constructor, a destructor or a conversion function. */
  readonly type?: Type;
  readonly keywords: ReadonlySet<string>;
}

export function isSpecifier(text: string): boolean {
  return SPECIFIER.test(text) || ADDRESS_SPACE.test(text) || /^(auto|decltype|signed|unsigned)$/.test(text);
}

function qualified(type: Type, keywords: ReadonlySet<string>): Type {
  if (keywords.size === 0 || type.kind === 'reference') return type;
  const space = [...keywords].find((each) => ADDRESS_SPACE.test(each)) ?? type.space;
  return { ...type, space, isConst: type.isConst || keywords.has('const') };
}

/** `readDefinition` is offered the first place where a type could stand, for a struct or an enum that is defined there. */
export function readSpecifiers(reader: Reader, readDefinition?: () => Type | undefined): Specifiers {
  const keywords = new Set<string>();
  let type: Type | undefined;
  for (;;) {
    const text = reader.peek();
    const defined = type ? undefined : readDefinition?.();
    if (defined) {
      type = defined;
    } else if (SPECIFIER.test(text) || ADDRESS_SPACE.test(text)) {
      keywords.add(reader.skip());
      if (text === 'coherent' && reader.peek() === '(') reader.skip();
    } else if (INTEGER_WORD.test(text)) {
      type = { kind: 'plain', name: type?.kind === 'plain' ? `${type.name} ${reader.skip()}` : reader.skip() };
    } else if (type || NO_TYPE.test(text) || !(reader.isName() || text === '::')) {
      return { type: type && qualified(type, keywords), keywords };
    } else if (reader.accept('auto')) {
      type = { kind: 'unknown', parameter: 'auto' };
    } else if (/^(decltype|__typeof(__)?)$/.test(text)) {
      reader.at++;
      const named = reader.peek(2) === ')' ? reader.scope.find(reader.peek(1)) : undefined;
      type = named?.kind === 'variable' && 'target' in named.type ? named.type : UNKNOWN;
      reader.skip();
    } else {
      type = typeNamed(readName(reader));
    }
  }
}

export interface Declarator {
  /** Empty where it has none. */
  readonly name: string;
  readonly owner?: Type;
  /** Of a function, its result. */
  readonly type: Type;
}

function readDeclaredName(reader: Reader): Pick<Declarator, 'name' | 'owner'> {
  if (reader.accept('~')) return { name: `~${reader.skip()}` };
  if (!reader.isName()) return { name: '' };
  let owner: Type | undefined;
  if (reader.peek() !== 'operator') {
    const name = readName(reader);
    if (!reader.accept('::')) return { name: name.text, owner: name.owner };
    owner = typeNamed(name);
  }
  reader.expect('operator');
  let name = `operator${reader.skip()}`;
  while (reader.peek() !== '(') name += reader.skip();
  return { name, owner };
}

/** Stops before a function's parameters or a variable's initializer. */
export function readDeclarator(reader: Reader, base: Type): Declarator {
  let type = base;
  while (/^(\*|&&?)$/.test(reader.peek())) {
    const kind = reader.skip() === '*' ? 'pointer' : 'reference';
    const keywords = new Set<string>();
    while (isSpecifier(reader.peek())) keywords.add(reader.skip());
    if (type.kind !== 'reference') type = qualified({ kind, target: type }, keywords);
  }
  reader.accept('...');
  const inner = reader.peek() === '(' && /^(\*|&&?)$/.test(reader.peek(1)) ? reader.enter() : undefined;
  const name = inner ? { name: '' } : readDeclaredName(reader);
  while (reader.peek() === '[') {
    reader.skip();
    type = { kind: 'array', target: type, decays: true, space: type.space, isConst: type.isConst };
  }
  if (!inner) return { ...name, type };
  // A pointer to a function has no address space.
  if (reader.peek() === '(' && reader.skip()) type = UNKNOWN;
  const declarator = readDeclarator(inner, type);
  if (!inner.atEnd) throw new NotFollowed();
  return declarator;
}

/** A type that stands alone before a token that matches `end`. If there is none, the reader stays where it is. */
export function tryTypeId(reader: Reader, end: RegExp): Type | undefined {
  const ahead = reader.fork();
  const first = reader.scope.find(reader.peek());
  if (first?.kind === 'variable' || first?.kind === 'field' || first?.kind === 'function') return undefined;
  try {
    const { type: base } = readSpecifiers(ahead);
    const declarator = base && readDeclarator(ahead, base);
    if (!declarator || declarator.name || !end.test(ahead.peek())) return undefined;
    reader.at = ahead.at;
    return requireSpaces(reader, declarator.type);
  } catch (error) {
    if (error instanceof NotFollowed) return undefined;
    throw error;
  }
}
