// Where a variable, a member or a parameter may reside.
import { checkInitializer, type Initializer } from './calls.js';
import { type Declarator, requireSpaces } from './declarators.js';
import { readInitializer, readList } from './expressions.js';
import type { Reader } from './reader.js';
import { byValue, type Scope, type Struct, type Type, UNKNOWN } from './types.js';

/** What encloses a declaration. */
export type Place =
  | { readonly kind: 'program' }
  | { readonly kind: 'struct'; readonly struct: Struct; readonly name: string; readonly isInstance: boolean }
  | {
      readonly kind: 'function';
      readonly result: Type;
      readonly keywords: ReadonlySet<string>;
      readonly isInstance: boolean;
    };

function isSampler(type: Type): boolean {
  return type.kind === 'array' ? isSampler(type.target) : type.kind === 'plain' && type.name === 'sampler';
}

function misplacement(type: Type, keywords: ReadonlySet<string>, place: Place): string | undefined {
  const { space } = type;
  if (place.kind === 'function' && !keywords.has('extern')) {
    if (keywords.has('static')) return 'variables in function scope cannot be declared static';
    if (space === 'threadgroup') {
      const stage = ['vertex', 'fragment'].find((each) => place.keywords.has(each));
      return stage && `variables in the threadgroup address space cannot be declared in a ${stage} function`;
    }
    return space === 'device' || space === 'constant'
      ? `an automatic variable cannot be in the ${space} address space`
      : undefined;
  }
  if (place.kind === 'struct' && !keywords.has('static'))
    return space && space !== 'thread' ? 'field may not be qualified with an address space' : undefined;
  const resides = type.kind === 'reference' ? type.target.space : space;
  if (resides === 'constant' || (keywords.has('constexpr') && isSampler(type))) return undefined;
  // A typedef that we could not follow may hold the address space.
  if (type.kind === 'unknown' && !type.parameter && !space) return undefined;
  return 'program scope variable must reside in constant address space';
}

/** Gives `auto`, `auto&` and `auto*` the initializer's type, and its address space unless one was written. */
function withoutAuto(type: Type, from: Type): Type {
  if (type.kind === 'unknown' && type.parameter === 'auto')
    return { ...from, space: type.space ?? from.space, isConst: type.isConst };
  if (type.kind === 'reference') return { ...type, target: withoutAuto(type.target, from) };
  if (type.kind !== 'pointer') return type;
  return { ...type, target: withoutAuto(type.target, from.kind === 'pointer' ? from.target : UNKNOWN) };
}

function readVariableInitializer(reader: Reader, place: Place): Initializer | undefined {
  if (reader.peek() === '(') return readList(reader);
  if (reader.accept('=') || reader.peek() === '{') return readInitializer(reader);
  if (!reader.accept(':')) return undefined;
  // A bit-field's width, or the range of a loop.
  const range = readInitializer(reader);
  if (place.kind !== 'function' || !('kind' in range) || range.kind !== 'array') return UNKNOWN;
  return { ...range.target, space: range.space };
}

export function declareVariable(
  reader: Reader,
  { name, type: written, owner }: Declarator,
  keywords: ReadonlySet<string>,
  place: Place,
  scope: Scope,
): void {
  const reason = misplacement(requireSpaces(reader, written), keywords, place);
  if (reason) reader.refuse(reason);
  const isField = place.kind === 'struct' && !keywords.has('static');
  const declare = (type: Type): void => {
    const space = type.space ?? (place.kind === 'function' && type.kind !== 'unknown' ? 'thread' : undefined);
    if (!owner)
      scope.names.set(name, isField ? { kind: 'field', type } : { kind: 'variable', type: { ...type, space } });
  };
  if (isField && !place.struct.converts) place.struct.fields.push(written);
  const isRepeated = scope.names.has(name);
  // It hides an outer name even if its initializer cannot be followed.
  declare(UNKNOWN);
  const initializer = readVariableInitializer(reader, place);
  const from = initializer && 'kind' in initializer ? initializer : UNKNOWN;
  const type = withoutAuto(written, written.kind === 'reference' ? from : byValue(from));
  if (initializer) checkInitializer(reader, type, initializer);
  if (!isRepeated) declare(type);
}

/** The type that a function's body and its callers see. */
export function checkParameter(reader: Reader, written: Type): Type {
  requireSpaces(reader, written);
  if (written.kind === 'array' && written.decays) return byValue(written);
  if (written.space && written.space !== 'thread')
    reader.refuse('parameter may not be qualified with an address space');
  return written;
}
