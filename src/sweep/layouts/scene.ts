// A layout as a scene, and which of its values went wrong.
import { BACKEND_TRAITS } from '../../backends/backends.js';
import { range } from '../../base/collections.js';
import type { SceneDefinition } from '../../scene/definition.js';
import type { Attempt, AttemptScene } from '../family.js';
import type { Symptom } from '../symptom.js';
import { bufferOf, WORD } from './offsets.js';
import type { Layout } from './shape.js';
import { BINDINGS, requirementOf } from './syntax.js';
import { FIRST_GIVEN, FIRST_WRITTEN, scalarsOf, writeLayout } from './write.js';

/** In each word that the shader must leave alone. */
const UNTOUCHED = -1;

export const LAYOUT_LEGEND =
  `Word N of \`given\` holds the float ${FIRST_GIVEN} + N, padding included, and each scalar is copied to \`seen\`. ` +
  `The scalar at word N of \`written\` is given the float ${FIRST_WRITTEN} + N, and every other word must stay ${UNTOUCHED}. ` +
  "An integer carries a float's bits.";

type Fault = readonly [way: string, gist: string];

function faultIn(layout: Layout, seen: ArrayLike<number>, written: readonly number[] | undefined): Fault {
  const [scalars, { bytes, length }] = [scalarsOf(layout), bufferOf(layout)];
  for (const [index, { path, offset }] of scalars.entries()) {
    const from = ((seen[index] ?? 0) - FIRST_GIVEN) * WORD;
    if (from === offset) continue;
    const isWord = from >= 0 && from < bytes && from % WORD === 0;
    return [
      'read',
      `\`${path}\` lies at byte ${offset}, and ${isWord ? `is read from byte ${from}` : `reads as ${seen[index]}`}`,
    ];
  }
  if (length !== undefined && seen[scalars.length] !== length) {
    return ['length', `an unsized array of ${length} has the length ${seen[scalars.length]}`];
  }
  for (const { path, offset } of scalars) {
    if (!written || written[offset / WORD] === FIRST_WRITTEN + offset / WORD) continue;
    const word = written.indexOf(FIRST_WRITTEN + offset / WORD);
    return [
      'write',
      `\`${path}\` lies at byte ${offset}, and ${word < 0 ? 'is not written' : `is written to byte ${word * WORD}`}`,
    ];
  }
  const word = written?.findIndex(
    (each, at) => each !== UNTOUCHED && !scalars.some(({ offset }) => offset === at * WORD),
  );
  return ['padding', `the padding at byte ${(word ?? 0) * WORD} is overwritten`];
}

export function layoutSceneOf({ shape: layout, profile, compiler }: Attempt<Layout>): AttemptScene {
  const source = writeLayout(layout);
  const { bytes, length } = bufferOf(layout);
  const words = scalarsOf(layout).map(({ offset }) => offset / WORD);
  const seen = [...words.map((word) => FIRST_GIVEN + word), ...(length === undefined ? [] : [length])];
  const written = range(bytes / WORD).map((word) => (words.includes(word) ? FIRST_WRITTEN + word : UNTOUCHED));
  const blank = (count: number): { type: 'f32'; count: number; fill: number } => ({
    type: 'f32',
    count,
    fill: UNTOUCHED,
  });
  const given = { type: 'f32', count: bytes / WORD, series: { from: FIRST_GIVEN } } as const;
  const [isPushed, isWritten] = [layout.space === 'push-constants', layout.space === 'storage-buffer'];
  const buffers = {
    ...(!isPushed && { given }),
    seen: blank(seen.length),
    ...(isWritten && { written: blank(written.length) }),
  };
  // A translation to another dialect states every offset itself.
  const requirement = BACKEND_TRAITS[profile.backend].dialect === 'spirv' && requirementOf(layout);
  const dispatch = {
    shaders: [{ file: source.file, ...(compiler && { compiler: compiler.name }), source: source.text }],
    bind: Object.entries(BINDINGS).flatMap(([buffer, binding]) => (buffer in buffers ? { binding, buffer } : [])),
    ...(isPushed && { pushConstants: given }),
  };
  const scene: SceneDefinition = {
    backends: [profile.backend],
    ...(requirement && { requires: [requirement] }),
    buffers,
    steps: [
      { dispatch },
      { expect: { buffer: 'seen', equals: seen } },
      ...(isWritten ? [{ expect: { buffer: 'written', equals: written } }] : []),
    ],
  };
  function wrongValue(
    [reads = new Float32Array(), stores]: readonly Float32Array[],
    _: unknown,
    message: string,
  ): Symptom {
    const [way, gist] = faultIn(layout, reads, stores && [...stores]);
    return { kind: 'wrong-value', signature: `wrong-value: ${way}`, gist, message };
  }
  return { sources: [source], scene, wrongValue };
}
