// The one way from a shader's tokens to the C++ compiler. Our own preprocessor has already run, and nothing that
// passes here can give the compiler's preprocessor, its assembler or its linker anything to act on.
import { Unsupported } from '../../../src/base/errors.js';
import type { Token } from '../../../src/dialects/msl/tokens.js';
import { ShaderError } from '../../../src/interface/shader-error.js';
import { positionOf } from '../../../src/interface/source.js';
import type { Word, Words } from './words.js';

/** Goes before each name that is reserved to the compiler or to our library, which makes it an ordinary name. */
export const USER_PREFIX = '__user';

const RESERVED = /^(__|_Pragma$)/;
/** The reserved names that Apple's compiler knows too, and that do nothing but give a value or a type. */
const KEPT = new RegExp(
  `^__(${[
    '(restrict|inline|typeof|alignof)(__)?|(LINE|FILE|COUNTER|func)__|is_(same|enum|class|union|empty|base_of)',
    'builtin_(expect|offsetof|bit_cast|inff|nanf|huge_valf|(clz|ctz|popcount)l?|bswap(16|32|64))',
  ].join('|')})$`,
);

const FLOAT = /^((?:\d*\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+|0x[\da-f.]+p[-+]?\d+))(h?)$/i;
const LITERAL = /^(?:"(?:[^"\\\r\n]|\\[^\r\n])*"|'(?:[^'\\\r\n]|\\[^\r\n])*')$/;

const LAYOUT_ATTRIBUTES = /^(aligned|packed|vector_size)$/;
const HINT_ATTRIBUTES =
  /^(always_inline|noinline|flatten|unused|used|maybe_unused|const|pure|nothrow|noreturn|nodebug|optnone|hot|cold|convergent|noduplicate|deprecated|warn_unused_result|fallthrough|may_alias|overloadable|enable_if|internal_linkage|visibility|opencl_unroll_hint)$/;
const LINKER_ATTRIBUTES =
  /^(constructor|destructor|init_priority|ifunc|section|alias|weak|weakref|symver|naked|target|target_clones|cleanup)$/;

export function refuse(reason: string, token: Token): never {
  throw new ShaderError('compile-failed', reason, token);
}

export function spellName(name: string): string {
  return RESERVED.test(name) && !KEPT.test(name) ? USER_PREFIX + name : name;
}

/** A literal with no suffix is a float, where C++ would make it a double. */
function spellNumber(text: string): string {
  const [, digits, half] = FLOAT.exec(text) ?? [];
  if (!digits) return text;
  return half ? `half(${digits}f)` : `${digits}f`;
}

export function spellToken(token: Token): string {
  const { kind, text } = token;
  if (kind === 'number') return spellNumber(text);
  if (kind === 'identifier')
    return /^(asm|__asm|__asm__)$/.test(text) ? refuse('a shader may hold no assembly', token) : spellName(text);
  if (kind === 'punctuator' && !text.startsWith('#')) return text;
  const joined = text.replace(/\\(\r\n?|\n)/g, '');
  return kind === 'literal' && LITERAL.test(joined) ? joined : refuse(`stray '${text[0]}' in program`, token);
}

/** Keeps each `__attribute__((...))` as far as it affects layout, and drops the hints. */
export function spellGnuAttributes(words: Words): void {
  words.all.forEach(({ token }, at) => {
    if (!/^__attribute(__)?$/.test(token.text)) return;
    const close = words.partner(at + 2);
    if (words.at(at + 1) !== '(' || words.at(at + 2) !== '(' || words.partner(at + 1) !== close + 1)
      refuse("expected '((' and '))' around an attribute", token);
    words.set(at, '__attribute__');
    for (let item = at + 3; item < close; item++) {
      if (words.at(item) === ',') continue;
      const name = words.at(item).replace(/^__(.+)__$/, '$1');
      const end = words.at(item + 1) === '(' ? words.after(item + 1) : item + 1;
      if (LINKER_ATTRIBUTES.test(name)) refuse(`a shader may not use the attribute '${name}'`, token);
      if (LAYOUT_ATTRIBUTES.test(name)) words.set(item, name);
      else if (HINT_ATTRIBUTES.test(name)) words.erase(item, end);
      else throw new Unsupported(`the Metal stand-in has no attribute \`${name}\` (line ${positionOf(token).line})`);
      item = end - 1;
    }
  });
}

/** Every `[[...]]` has been taken out, but taking out other words can bring two brackets together. */
export function refuseAttributeLists(words: readonly Word[]): void {
  const left = words.filter(({ text }) => text !== '');
  const opener = left.find(({ text }, at) => text === '[' && left[at + 1]?.text === '[');
  if (opener) refuse("expected an expression after '['", opener.token);
}

/** An expression or a type that generated code repeats. The spaces keep its tokens from joining into others. */
export function spellTokens(tokens: readonly Token[]): string {
  const words = tokens.map((token) => ({ token, text: spellToken(token) }));
  refuseAttributeLists(words);
  return words.map(({ text }) => text).join(' ');
}
