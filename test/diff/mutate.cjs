// A faulty compiler from SPIR-V to SPIR-V: `mutate.cjs INPUT OUTPUT OPCODE|seed=N`. With an opcode it swaps every such
// instruction for another, and with a seed one instruction.
const { readFileSync, writeFileSync } = require('node:fs');

const [FADD, FSUB, FMUL, FDIV, IADD, ISUB, IMUL] = [129, 131, 133, 136, 128, 130, 132];
const SWAPS = new Map([
  ...[
    [FADD, FSUB],
    [FSUB, FADD],
    [FMUL, FADD],
    [FDIV, FMUL],
    [IADD, ISUB],
    [ISUB, IADD],
    [IMUL, IADD],
  ],
  // Negation to a copy; comparisons, logic and shifts to their opposites.
  ...[
    [127, 83],
    [170, 171],
    [171, 170],
    [172, 176],
    [176, 172],
    [173, 177],
    [177, 173],
    [184, 186],
    [186, 184],
  ],
  ...[
    [188, 190],
    [190, 188],
    [166, 167],
    [167, 166],
    [194, 196],
    [196, 194],
    [197, 199],
    [199, 197],
  ],
]);
const EXT_INST = 12;
/** In GLSL.std.450: floor and ceil, sin and cos, min and max, sqrt to abs, normalize to abs, pow to max. */
const EXTENDED_SWAPS = new Map([
  [8, 9],
  [9, 8],
  [13, 14],
  [14, 13],
  [37, 40],
  [40, 37],
  [31, 4],
  [69, 4],
  [26, 40],
]);

/** Changes the words in place, and gives whether there was an instruction to change. */
function mutate(words, choice) {
  const sites = [];
  for (let at = 5; at < words.length; at += words[at] >>> 16) {
    const op = words[at] & 0xffff;
    if (SWAPS.has(op)) sites.push({ at, op, step: SWAPS.get(op) - op });
    if (op === EXT_INST && EXTENDED_SWAPS.has(words[at + 4])) {
      sites.push({ at: at + 4, op, step: EXTENDED_SWAPS.get(words[at + 4]) - words[at + 4] });
    }
  }
  const seed = /^seed=(\d+)$/.exec(choice)?.[1];
  const hash = words.reduce((sum, word) => Math.imul(sum ^ word, 0x01000193), Number(seed)) >>> 8;
  const chosen = seed
    ? sites.slice(hash % sites.length).slice(0, 1)
    : sites.filter(({ op }) => choice.split(',').includes(String(op)));
  for (const { at, step } of chosen) words[at] += step;
  return chosen.length > 0;
}

if (require.main === module) {
  const [input, output, choice] = process.argv.slice(2);
  const words = new Uint32Array(Uint8Array.from(readFileSync(input)).buffer);
  mutate(words, choice);
  writeFileSync(output, words);
}

module.exports = { mutate };
