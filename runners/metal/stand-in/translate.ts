// Turns preprocessed MSL into C++, token by token. Each token keeps its line, so the compiler's messages are the user's.
import type { Unit } from '../../../src/dialects/msl/syntax.js';
import type { Token } from '../../../src/dialects/msl/tokens.js';
import { ShaderError } from '../../../src/interface/shader-error.js';
import { positionOf } from '../../../src/interface/source.js';
import { rewriteAddressSpaces } from './address-spaces.js';
import type { FunctionConstant } from './constants.js';
import { refuseAttributeLists, spellGnuAttributes, spellName, spellToken } from './spelling.js';
import { rewriteSwizzles } from './swizzles.js';
import { type Word, Words } from './words.js';

/** The name that Metal gives to a source in its messages. */
export const SOURCE_NAME = 'program_source';

function withoutAttributes(words: Words): Words {
  const kept: Word[] = [];
  for (let at = 0; at < words.all.length; at++) {
    const word = words.all[at];
    if (words.at(at) === '[' && words.at(at + 1) === '[') at = words.partner(at);
    else if (word) kept.push(word);
  }
  return new Words(kept);
}

function wordOf(token: Token): Word {
  if (token.text === 'double') throw new ShaderError('compile-failed', "'double' is not supported in Metal", token);
  if (/^(vertex|fragment|kernel)$/.test(token.text)) return { token, text: '' };
  return { token, text: spellToken(token) };
}

function setConstants(words: Words, constants: readonly FunctionConstant[]): void {
  for (const { declarator, value } of constants)
    words.set(declarator.nameAt, `${spellName(declarator.name)} = ${value ?? '{}'}`);
  for (let at = 0; at < words.all.length; at++) {
    if (words.at(at) !== 'is_function_constant_defined') continue;
    const close = words.partner(at + 1);
    const constant = constants.find(({ declarator }) => declarator.name === words.at(close - 1));
    if (!constant) continue;
    words.erase(at, close + 1);
    words.set(at, String(constant.value !== undefined));
  }
}

/** Metal deduces a vector's width into a parameter of any integer type; C++ only into the `int` that ours has. */
function retypeWidths(words: Words): void {
  const parameters = new Map<string, number>();
  for (let at = 0; at < words.all.length; at++) {
    const text = words.at(at);
    if (text === '{' || text === ';') parameters.clear();
    else if (/^(uint|size_t|unsigned)$/.test(text) && /^[,>]$/.test(words.at(at + 2)))
      parameters.set(words.at(at + 1), at);
    else if (text === 'vec' && words.at(at + 3) === ',') words.set(parameters.get(words.at(at + 4)) ?? -1, 'int');
  }
}

export function translate({ tokens }: Unit, constants: readonly FunctionConstant[]): string {
  const written = new Words(tokens.map(wordOf));
  setConstants(written, constants);
  const words = withoutAttributes(written);
  spellGnuAttributes(words);
  retypeWidths(words);
  rewriteSwizzles(words);
  rewriteAddressSpaces(words);
  refuseAttributeLists(words.all);
  let [code, line] = [`#line 1 "${SOURCE_NAME}"\n`, 1];
  for (const { token, text } of words.all) {
    const gap = Math.max(positionOf(token).line - line, 0);
    code += `${'\n'.repeat(gap)}${text} `;
    line += gap;
  }
  return code;
}
