// Reads the parts of a function that come before its body.
import { checkInitializer } from './calls.js';
import {
  type Declarator,
  isSpecifier,
  isTypeName,
  readDeclarator,
  readName,
  readSpecifiers,
  requireSpaces,
  tryTypeId,
} from './declarators.js';
import { readInitializer, readList } from './expressions.js';
import { NotFollowed, type Reader } from './reader.js';
import { ADDRESS_SPACE, objectOf, Scope, type Signature, type Struct, type Type, UNKNOWN } from './types.js';
import { checkParameter } from './variables.js';

/** Whether the `(` here, outside a function, holds a variable's initializer and not a function's parameters. */
export function startsArguments(reader: Reader, { name }: Declarator): boolean {
  const inner = reader.fork(reader.scope, reader.at + 1);
  if (!name || inner.atEnd || isSpecifier(inner.peek()) || inner.peek() === '...') return false;
  if (!/^[;,]$/.test(reader.words.at(reader.words.after(reader.at)))) return false;
  if (!inner.isName()) return true;
  const first = readName(inner);
  if (first.entity?.kind === 'variable' || /^[({]$/.test(inner.peek())) return !/^[*&]$/.test(inner.peek(1));
  // As in `sampler s(filter::linear)`.
  return !isTypeName(first) && !inner.isName() && (first.owner?.kind === 'plain' || /^(true|false)$/.test(first.text));
}

/** From the `(` of the parameters, up to the body. The scope holds the parameters, and `this` if `struct` is given. */
export function readSignature(reader: Reader, written: Type, struct?: Struct): { signature: Signature; scope: Scope } {
  const scope = new Scope(reader.scope);
  let [least, isVariadic] = [0, false];
  const isVoid = reader.peek(1) === 'void' && reader.peek(2) === ')';
  const declared = reader.list((inner) => {
    const start = inner.at;
    const { name, type: parameter } = readDeclarator(inner, readSpecifiers(inner).type ?? UNKNOWN);
    const type = checkParameter(inner, parameter);
    scope.declare(name, { kind: 'variable', type: type.kind === 'reference' ? type : objectOf(type, 'thread') });
    isVariadic ||= inner.words.all.slice(start, inner.at).some(({ token }) => token.text === '...');
    if (inner.accept('=')) checkInitializer(inner, type, readInitializer(inner));
    else if (!isVariadic && !isVoid) least++;
    return isVariadic ? UNKNOWN : type;
  });
  const parameters = isVoid ? [] : declared;
  let [result, objectSpace] = [requireSpaces(reader, written), 'thread'];
  while (!/^[{;:=,]$/.test(reader.peek())) {
    const text = reader.skip();
    if (ADDRESS_SPACE.test(text)) objectSpace = text;
    if (text === '->') result = tryTypeId(reader, /^[{;]$/) ?? UNKNOWN;
  }
  if (struct) {
    const target: Type = { kind: 'struct', struct, space: objectSpace };
    scope.declare('this', { kind: 'variable', type: { kind: 'pointer', target } });
  }
  const most = isVariadic ? Number.POSITIVE_INFINITY : parameters.length;
  return { signature: { parameters, least, most, result, objectSpace: struct && objectSpace }, scope };
}

/** `: a(b), c{d}`, before a constructor's body. */
export function checkMemberInitializers(reader: Reader, struct: Struct | undefined): void {
  try {
    while (reader.accept(':') || reader.accept(',')) {
      const member = struct?.scope.names.get(readName(reader).text);
      checkInitializer(reader, member?.kind === 'field' ? member.type : UNKNOWN, readList(reader));
    }
  } catch (error) {
    if (!(error instanceof NotFollowed)) throw error;
  }
}

export function skipBody(reader: Reader): void {
  const hasInitializers = reader.peek() === ':';
  reader.skipTo(/^[{;]$/);
  // The braces of an initializer follow its name.
  while (hasInitializers && reader.peek() === '{' && !/^[)}]$/.test(reader.peek(-1))) {
    reader.skip();
    reader.skipTo(/^[{;]$/);
  }
  reader.skip();
}
