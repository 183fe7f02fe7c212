// Turns preprocessed MSL into C++, token by token. Each token keeps its line, so the compiler's messages are the user's.
import { Unsupported } from '../../../src/base/errors.js';
import type { Unit } from '../../../src/dialects/msl/syntax.js';
import type { Token } from '../../../src/dialects/msl/tokens.js';
import { positionOf } from '../../../src/interface/source.js';
import { rewriteAddressSpaces } from './address-spaces.js';
import type { FunctionConstant } from './constants.js';
import { checkRules } from './rules/check.js';
import { refuseAttributeLists, spellGnuAttributes, spellName, spellToken } from './spelling.js';
import { rewriteSwizzles } from './swizzles.js';
import { type Word, Words } from './words.js';

/** The name that Metal gives to a source in its messages. */
export const SOURCE_NAME = 'program_source';

const BOUND_GLOBAL = /^(buffer|texture|sampler)$|_(in|per)_/;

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

/** From Metal 3.1 a built-in input, and from 3.2 a resource, may be a variable outside any function. */
function checkGlobalsSupported({ globals }: Unit): void {
  const bound = globals.find(({ attributes }) => attributes.some(({ name }) => BOUND_GLOBAL.test(name)));
  if (bound) throw new Unsupported(`the Metal stand-in has no inputs at program scope, such as \`${bound.name}\``);
}

export function translate(unit: Unit, constants: readonly FunctionConstant[]): string {
  checkGlobalsSupported(unit);
  const { tokens } = unit;
  const written = new Words(tokens.map(wordOf));
  setConstants(written, constants);
  const words = withoutAttributes(written);
  spellGnuAttributes(words);
  checkRules(words);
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
