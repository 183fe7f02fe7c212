// C++ has one address space. `constant` becomes `const`, a `threadgroup` variable becomes static, so that threads
// share it, and the rest go. Declarations that differed only in address space are then the same, and one is kept.
import { Unsupported } from '../../../src/base/errors.js';
import { positionOf } from '../../../src/interface/source.js';
import { ADDRESS_SPACE } from './rules/types.js';
import type { Words } from './words.js';

const ANGLES: Readonly<Record<string, number>> = { '<': 1, '>': -1, '>>': -2 };

/** The indices of the other words in the same run of type names and qualifiers, going one way. */
function* specifiers(words: Words, index: number, step: 1 | -1): Generator<number> {
  let depth = 0;
  for (let at = index + step; ; at += step) {
    const text = words.at(at);
    const angle = (ANGLES[text] ?? 0) * step;
    depth += angle;
    if (depth < 0 || /^[;{}]?$/.test(text)) return;
    if (depth > 0 || angle !== 0 || text === '::') continue;
    if (!words.isName(at)) return;
    yield at;
  }
}

function neighbours(words: Words, index: number): number[] {
  return [...specifiers(words, index, -1), ...specifiers(words, index, 1)];
}

/** As opposed to a pointer, a reference, a parameter, an alias or a method's qualifier. */
function declaresVariable(words: Words, index: number): boolean {
  const name = [...specifiers(words, index, 1)].at(-1);
  if (name === undefined || !/^[;[,]$/.test(words.at(name + 1))) return false;
  const first = [...specifiers(words, index, -1)].at(-1) ?? index;
  return /^[;{}):]$/.test(words.at(first - 1)) && !neighbours(words, index).some((at) => words.at(at) === 'typedef');
}

/** A constructor has no result type before its name, and C++ lets it have no `const` after it. */
function qualifiesConstructor(words: Words, index: number): boolean {
  if (words.at(index - 1) !== ')') return false;
  return /^([;{}:]|constexpr|explicit|inline)$/.test(words.at(words.partner(index - 1) - 2));
}

function spelled(words: Words, from: number, to: number): string {
  const texts = words.all.slice(from, to).map(({ text }) => text);
  return texts.filter((text) => !/^(constexpr|inline|static|)$/.test(text)).join(' ');
}

/** Among the declarations of one namespace or struct. */
function dropRepeats(words: Words, from: number, to: number): void {
  const seen = new Map<string, { readonly written: string; readonly body: string }>();
  let [start, called] = [from, false];
  for (let at = from; at < to; at = words.after(at)) {
    const text = words.at(at);
    called ||= text === '(' && !/^(alignas|__attribute__)$/.test(words.at(at - 1));
    const label = text === ':' && /^(public|private|protected)$/.test(words.at(at - 1));
    if (text !== '{' && text !== ';' && !label) continue;
    const end = words.after(at);
    if (text === '{' && !called) dropRepeats(words, at + 1, end - 1);
    const head = spelled(words, start, at);
    const written = words.all
      .slice(start, at)
      .map(({ token }) => token.text)
      .join(' ');
    const body = spelled(words, at, end);
    const earlier = seen.get(text + head);
    // One that is repeated word for word is the user's mistake, and stays for the compiler to find.
    if (earlier && earlier.written !== written) {
      const first = words.all[start];
      if (first && earlier.body !== body) {
        const { line } = positionOf(first.token);
        throw new Unsupported(
          `the Metal stand-in cannot tell apart overloads that differ only in address space, as on line ${line}`,
        );
      }
      words.erase(start, end);
    } else {
      seen.set(text + head, { written, body });
    }
    [start, called] = [end, false];
  }
}

export function rewriteAddressSpaces(words: Words): void {
  for (let at = 0; at < words.all.length; at++) {
    const text = words.at(at);
    if (text === 'constant') {
      const stated = neighbours(words, at).some((other) => words.at(other) === 'const');
      words.set(at, stated || qualifiesConstructor(words, at) ? '' : 'const');
    } else if (text === 'threadgroup' && declaresVariable(words, at)) {
      words.set(at, '__msl_shared');
    } else if (text === 'volatile' || ADDRESS_SPACE.test(text)) {
      // Nothing is optimized, so every access is already volatile.
      words.set(at, '');
    } else if (text === 'coherent' && (words.isName(at + 1) || ADDRESS_SPACE.test(words.at(at + 2)))) {
      words.erase(at, words.at(at + 1) === '(' ? words.after(at + 1) : at + 1);
    }
  }
  dropRepeats(words, 0, words.all.length);
}
