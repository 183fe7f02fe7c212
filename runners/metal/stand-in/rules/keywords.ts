// The parts of C++ that MSL leaves out and that can be told from a few tokens.
// Derived classes and recursion are let through: the specification has listed them, but Apple's compiler takes them.
import { refuse } from '../spelling.js';
import type { Words } from '../words.js';

const FORBIDDEN = /^(goto|virtual|register|thread_local|dynamic_cast|typeid|new|try|catch|throw|double)$/;
const INTEGER_WORD =
  /^(long|signed|unsigned|int|const|volatile|constexpr|static|typedef|device|constant|thread(group)?)$/;

function isLongLong(words: Words, at: number): boolean {
  for (let next = at + 1; INTEGER_WORD.test(words.at(next)); next++) if (words.at(next) === 'long') return true;
  return false;
}

/** As opposed to the specifier, which follows a function's parameters and qualifiers. */
function isNoexceptOperator(words: Words, at: number): boolean {
  const before = words.at(at - 1);
  return words.at(at + 1) === '(' && (before === 'return' || !(words.isName(at - 1) || /^(\)|&&?)$/.test(before)));
}

function forbiddenAt(words: Words, at: number): string | undefined {
  const text = words.at(at);
  if (text === 'long') return isLongLong(words, at) ? 'long long' : undefined;
  if (text === 'delete') return words.at(at - 1) === '=' && words.at(at + 1) === ';' ? undefined : text;
  if (text === 'noexcept') return isNoexceptOperator(words, at) ? text : undefined;
  return FORBIDDEN.test(text) ? text : undefined;
}

export function checkKeywords(words: Words): void {
  let hasOwnStd = false;
  words.all.forEach(({ token }, at) => {
    if (token.kind !== 'identifier') return;
    const forbidden = forbiddenAt(words, at);
    if (forbidden) refuse(`'${forbidden}' is not supported in Metal`, token);
    if (token.text !== 'std') return;
    const isUsed = words.at(at + 1) === '::' || (words.at(at - 2) === 'using' && words.at(at - 1) === 'namespace');
    hasOwnStd ||= !isUsed;
    if (!hasOwnStd) refuse("use of undeclared identifier 'std'", token);
  });
}
