// HLSL's `%` and `fmod` take the sign of the dividend. glslang writes the instructions that take the divisor's, which
// no HLSL can mean.
import { Op } from '../dialects/spirv/grammar.generated.js';

const HEADER_WORDS = 5;
const REMAINDERS: Readonly<Record<number, number>> = { [Op.SMod]: Op.SRem, [Op.FMod]: Op.FRem };

export function correctRemainders(words: Uint32Array): Uint32Array {
  const corrected = words.slice();
  for (let at = HEADER_WORDS, length = 1; at < words.length && length > 0; at += length) {
    const first = words[at] ?? 0;
    length = first >>> 16;
    // A specialization constant's expression names its operation after its type and its result.
    const place = (first & 0xffff) === Op.SpecConstantOp ? at + 3 : at;
    const word = words[place] ?? 0;
    const remainder = REMAINDERS[word & 0xffff];
    if (remainder) corrected[place] = (word & ~0xffff) | remainder;
  }
  return corrected;
}
