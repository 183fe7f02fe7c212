// Whether a tessellation stage, as MoltenVK converts it, reads the bytes that the stage before it wrote.
import type { Fault } from '../../interface/diagnostic.js';
import { isUnused, isValue, type Leaf } from '../../interface/leaves.js';
import { pairLeaves } from '../pairing.js';
import { atLeaf, type Boundary, describe, type Finding } from '../side.js';
import { type RecordLayout, recordLayoutsOf } from './record-layout.js';
import { reflectedOf } from './reflection.js';
import { MOLTENVK } from './version.js';

type Explanation = Pick<Finding, 'cause' | 'remedy' | 'repair' | 'related'>;

const isBuiltIn = (leaf: Leaf): boolean => !isValue(leaf);

function explain({ writer, reader }: Boundary, written: RecordLayout, read: RecordLayout): Explanation {
  const [from, to] = [writer.entryPoint.stage, reader.entryPoint.stage];
  const has = ({ offsets }: RecordLayout, { attributes }: Leaf): boolean =>
    [...offsets.keys()].some((leaf) => leaf.attributes.builtIn === attributes.builtIn);
  const unwritten = [...read.offsets.keys()].find((leaf) => isBuiltIn(leaf) && !has(written, leaf));
  if (unwritten) {
    return {
      cause: `the ${from} stage does not write \`${unwritten.path}\`, and the filler for it is misplaced or missing`,
      remedy: `write it in the ${from} stage, or do not read it in the ${to} stage`,
      related: [describe(reader, unwritten)],
    };
  }
  // Fillers for built-ins do no harm to a reader that takes no built-in.
  const builtIn = [...read.offsets.keys()].some(isBuiltIn) && read.fillers.find(isBuiltIn);
  if (builtIn) {
    return {
      cause: has(read, builtIn)
        ? `it numbers the built-ins otherwise in the two stages, and adds a needless filler for \`${builtIn.path}\``
        : `the ${to} stage does not read \`${builtIn.path}\`, and the filler for it comes before the other built-ins`,
      remedy: 'hand on no built-in but the position here, and pass the others as variables of your own',
      related: [describe(writer, builtIn)],
    };
  }
  const packed = writer.values.find(({ attributes }) => attributes.component);
  if (packed) {
    const cause = `\`${packed.path}\` has a Component, and the filler for its location has another size`;
    return { cause, remedy: 'give it a location of its own', related: [describe(writer, packed)] };
  }
  const nested = read.fillers.find(({ steps }) => steps.some(({ from }) => from.kind === 'struct' && !from.block));
  return {
    cause: nested
      ? `the ${to} stage does not declare \`${nested.path}\`, and fillers lack the alignment of a struct`
      : "it misnumbers the locations in a block or an array of arrays, and so the record's members and fillers",
    remedy: 'give each member and element a variable of its own',
    repair: 'automatic',
    related: nested ? [describe(writer, nested)] : [],
  };
}

function driftFaults(boundary: Boundary, written: RecordLayout, read: RecordLayout): Fault[] {
  const { writer, reader } = boundary;
  const pairs = pairLeaves(boundary);
  const partnerOf = (input: Leaf): Leaf | undefined =>
    isValue(input)
      ? pairs.get(input)
      : writer.leaves.find(({ attributes }) => attributes.builtIn === input.attributes.builtIn);
  const wires = [...read.offsets].flatMap(([input, at]) => {
    const output = isUnused(input) ? undefined : partnerOf(input);
    const from = output && written.offsets.get(output);
    return from === undefined ? [] : [{ input, at, from }];
  });
  const moved = wires.find(({ at, from }) => at !== from);
  const wire = moved ?? (written.stride === read.stride ? undefined : wires[0]);
  if (!wire) return [];
  const symptom = moved
    ? `writes \`${wire.input.path}\` at byte ${wire.from} of its record, but reads it at byte ${wire.at}`
    : `writes the records of \`${wire.input.path}\` ${written.stride} bytes apart, but reads them ${read.stride} apart`;
  return [
    atLeaf(reader, wire.input, {
      code: 'wrong-conversion',
      severity: 'warning',
      message: `${MOLTENVK} ${symptom}`,
      rule: 'on Metal, tessellation stages pass their data in buffers, whose structs must have one layout',
      ...explain(boundary, written, read),
    }),
  ];
}

export function recordFaults(boundary: Boundary): Fault[] {
  const { writer, reader } = boundary;
  const written = recordLayoutsOf(writer, reflectedOf(reader));
  const read = recordLayoutsOf(reader, reflectedOf(writer));
  return [...driftFaults(boundary, written[0], read[0]), ...driftFaults(boundary, written[1], read[1])];
}
