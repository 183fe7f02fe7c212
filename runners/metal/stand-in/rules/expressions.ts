// Works out in which address space each expression's object lies, and checks assignments, casts and calls by that.
import { checkCall, checkInitializer, checkLibraryCall, type Initializer, type Item } from './calls.js';
import { isSpecifier, isTypeName, readName, readTemplateArguments, tryTypeId, typeNamed } from './declarators.js';
import { NotFollowed, type Reader } from './reader.js';
import { byValue, crossesSpaces, describe, objectOf, spacesDiffer, TEMPORARY, type Type, UNKNOWN } from './types.js';

const BINARY = /^([-+*/%^&|<>]|<<|&&|\|\||[<>=!]=|and|or|xor|bitand|bitor|not_eq)$/;
const ASSIGNMENT = /^([-+*/%^&|]|<<|>>)?=$/;
const VECTOR = /^(?:packed_)?([a-z]+)([234])(?:x([234]))?$/;

const temporary = (type: Type): Type => objectOf(byValue(type), 'thread');

export function readInitializer(reader: Reader): Initializer {
  return reader.peek() === '{' ? readList(reader) : readAssignment(reader);
}

/** In braces or in parentheses. */
export function readList(reader: Reader): Item[] {
  return reader.list((inner) => {
    const member = inner.peek() === '.' ? inner.peek(1) : undefined;
    if (member || (inner.peek() === '[' && inner.words.at(inner.words.after(inner.at)) === '=')) {
      inner.skipTo(/^[={]$/);
      inner.accept('=');
    }
    const value = readInitializer(inner);
    return { member, value: inner.accept('...') ? UNKNOWN : value };
  });
}

function readArguments(reader: Reader): Initializer[] {
  return readList(reader).map(({ value }) => value);
}

function cast(reader: Reader, to: Type, from: Type): Type {
  const value = byValue(from);
  const source = to.kind === 'reference' ? from : value.kind === 'pointer' ? value.target : UNKNOWN;
  const crosses = to.kind === 'pointer' || (to.kind === 'reference' && crossesSpaces(to, from));
  if (crosses && spacesDiffer(to.target, source))
    reader.refuse(`a cast from '${describe(from)}' to '${describe(to)}' converts between mismatching address spaces`);
  return objectOf(to, 'thread');
}

/** `T(a)` or `T{a, b}` */
function construct(reader: Reader, type: Type): Type {
  checkInitializer(reader, type, readList(reader));
  return objectOf(type, 'thread');
}

function callOperator(reader: Reader, object: Type, name: string, passed: readonly Initializer[]): Type {
  const member = object.kind === 'struct' ? object.struct.scope.names.get(name) : undefined;
  return member?.kind === 'function'
    ? checkCall(reader, { name, overloads: member.overloads, passed, object })
    : UNKNOWN;
}

function elementOf(type: Type): Type {
  if (type.kind === 'pointer') return type.target;
  if (type.kind === 'array') return objectOf(type.target, type.space);
  const [, scalar, , rows = ''] = (type.kind === 'plain' && VECTOR.exec(type.name)) || [];
  return scalar ? { kind: 'plain', name: scalar + rows, space: type.space } : UNKNOWN;
}

function readMember(reader: Reader, object: Type): Type {
  const isTemplate = reader.accept('template');
  if (!reader.isName() || reader.peek() === 'operator') throw new NotFollowed();
  const name = reader.skip();
  const member = object.kind === 'struct' ? object.struct.scope.names.get(name) : undefined;
  if (member?.kind === 'field') return objectOf(member.type, object.space);
  if (member?.kind === 'variable') return objectOf(member.type, undefined);
  const explicit = isTemplate || member?.kind === 'function' ? readTemplateArguments(reader) : undefined;
  if (reader.peek() !== '(') return object.kind === 'plain' && /^[xyzwrgba]$/.test(name) ? elementOf(object) : UNKNOWN;
  const passed = readArguments(reader);
  if (member?.kind === 'function')
    return checkCall(reader, { name, overloads: member.overloads, explicit, passed, object });
  return object.kind === 'array' && name === 'data' ? temporary({ ...object, decays: true }) : UNKNOWN;
}

function readNamed(reader: Reader): Type {
  const name = readName(reader);
  const { text, entity, explicit, owner } = name;
  const self = reader.scope.find('this');
  const object = self?.kind === 'variable' && !owner ? elementOf(self.type) : undefined;
  if (entity?.kind === 'variable') return objectOf(entity.type, undefined);
  if (entity?.kind === 'field') return objectOf(entity.type, object?.space);
  if (reader.peek() === '{') return construct(reader, typeNamed(name));
  if (reader.peek() !== '(') return UNKNOWN;
  if (isTypeName(name)) return construct(reader, typeNamed(name));
  const passed = readArguments(reader);
  if (entity?.kind === 'function') {
    const isMember = object?.kind === 'struct' && object.struct.scope.names.get(text) === entity;
    const { overloads } = entity;
    return checkCall(reader, { name: text, overloads, explicit, passed, object: isMember ? object : undefined });
  }
  if (!entity && !owner) checkLibraryCall(reader, text, passed);
  return UNKNOWN;
}

function readPrimary(reader: Reader): Type {
  const text = reader.peek();
  if (text === '(') return readExpression(reader.enter());
  if (text === '[') return reader.refuse('lambda expressions are not supported before Metal 3.2', reader.at);
  if (/^(static|const|reinterpret)_cast$/.test(text)) {
    reader.at++;
    const [to = UNKNOWN] = readTemplateArguments(reader) ?? [];
    return cast(reader, to, readPrimary(reader));
  }
  if (text === 'decltype' && reader.peek(1) === '(') {
    reader.at = reader.words.after(reader.at + 1);
    if (reader.peek() === '::') readName(reader);
    return UNKNOWN;
  }
  if (reader.isName() || text === '::') return readNamed(reader);
  if (!/^[\d.'"]/.test(text)) throw new NotFollowed();
  reader.skip();
  return text.startsWith('"') ? UNKNOWN : TEMPORARY;
}

function readPostfix(reader: Reader): Type {
  for (let type = readPrimary(reader); ; ) {
    if (reader.peek() === '[') {
      const index = readExpression(reader.enter());
      type = type.kind === 'struct' ? callOperator(reader, type, 'operator[', [index]) : elementOf(type);
    } else if (reader.peek() === '(') type = callOperator(reader, type, 'operator(', readArguments(reader));
    else if (reader.accept('.')) type = readMember(reader, type);
    else if (reader.accept('->')) type = readMember(reader, elementOf(type));
    else if (reader.accept('++') || reader.accept('--')) type = type.kind === 'struct' ? UNKNOWN : temporary(type);
    else return type;
  }
}

/** The type in `(T)`, where that cannot be an expression. */
function tryParenthesizedType(reader: Reader): Type | undefined {
  if (reader.peek() !== '(') return undefined;
  const inner = reader.fork(reader.scope, reader.at + 1);
  const type = tryTypeId(inner, /^\)$/);
  if (!type) return undefined;
  const first = reader.fork(reader.scope, reader.at + 1);
  if (!('target' in type) && !inner.isName(1) && !isSpecifier(first.peek()) && !isTypeName(readName(first)))
    return undefined;
  reader.skip();
  return type;
}

function readUnary(reader: Reader): Type {
  if (reader.accept('sizeof') || reader.accept('alignof')) {
    if (reader.accept('...')) reader.skip();
    else if (!tryParenthesizedType(reader)) readUnary(reader);
    return TEMPORARY;
  }
  const to = tryParenthesizedType(reader);
  if (to) return reader.peek() === '{' ? construct(reader, to) : cast(reader, to, readUnary(reader));
  if (!/^([-+*&!~]|\+\+|--|not|compl)$/.test(reader.peek())) return readPostfix(reader);
  const operator = reader.skip();
  const operand = readUnary(reader);
  if (operator === '&') {
    const isOverloaded = operand.kind === 'struct' && operand.struct.scope.names.has('operator&');
    return isOverloaded ? UNKNOWN : temporary({ kind: 'pointer', target: operand });
  }
  if (operand.kind === 'struct' || operand.kind === 'unknown') return UNKNOWN;
  if (operator === '*') return elementOf(operand);
  return operator === '++' || operator === '--' ? operand : operand.kind === 'plain' ? TEMPORARY : UNKNOWN;
}

/** Precedence does not matter here: all that is wanted of a chain of operators is the pointer that it yields. */
function readBinary(reader: Reader): Type {
  const first = readUnary(reader);
  const operands = [byValue(first)];
  const operators: string[] = [];
  while (BINARY.test(reader.peek())) {
    const operator = reader.skip();
    operators.push(operator === '>' && reader.accept('>') ? '>>' : operator);
    operands.push(byValue(readUnary(reader)));
  }
  if (operators.length === 0) return first;
  if (operands.every(({ kind }) => kind === 'plain')) return TEMPORARY;
  const [pointer, other] = operands.filter(({ kind }) => kind === 'pointer');
  if (pointer && other && operators.length === 1 && /^(-|[<>]|[<>=!]=)$/.test(operators[0] ?? ''))
    checkInitializer(reader, pointer, other);
  const isArithmetic = operators.every((operator) => /^[-+*/%]$/.test(operator));
  const mayBeDifference = operators.some((operator, at) => operator === '-' && operands[at + 1]?.kind !== 'plain');
  const mayBeOverloaded = operands.some(({ kind }) => kind === 'struct');
  return pointer && !other && isArithmetic && !mayBeDifference && !mayBeOverloaded ? temporary(pointer) : UNKNOWN;
}

function readAssignment(reader: Reader): Type {
  const left = readBinary(reader);
  if (reader.accept('?')) {
    const chosen = readExpression(reader);
    reader.expect(':');
    const otherwise = readAssignment(reader);
    if (chosen.kind === 'pointer') checkInitializer(reader, byValue(chosen), otherwise);
    return describe(chosen) === describe(otherwise) ? chosen : UNKNOWN;
  }
  if (!ASSIGNMENT.test(reader.peek())) return left;
  const operator = reader.skip();
  const right = readInitializer(reader);
  if (operator === '=') checkInitializer(reader, left, right);
  return left.kind === 'struct' ? UNKNOWN : left;
}

export function readExpression(reader: Reader): Type {
  let type = readAssignment(reader);
  while (reader.accept(',')) type = readAssignment(reader);
  return type;
}
