// A finding as a folder that can be attached to a bug report.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Document, isMap, isScalar, visit } from 'yaml';
import { messageOf } from '../base/errors.js';
import { displayPath } from '../base/files.js';
import { writeOutputs } from '../base/output.js';
import type { Compilers } from '../compilers/compilers.js';
import { DEFAULT_COMPILER } from '../compilers/under-test.js';
import { wordsOf } from '../compilers/words.js';
import type { Device } from '../job/runner.js';
import type { SceneDefinition } from '../scene/definition.js';
import { type FailedAttempt, SCENE_FILE, type StageOutput } from './examine.js';
import { placedFeaturesOf } from './features.js';
import type { Finding } from './findings.js';
import { shapeSceneOf } from './scene.js';
import type { FindingKind } from './symptom.js';

const TITLES: Readonly<Record<FindingKind, string>> = {
  'wrong-value': 'wrong value',
  crash: 'crash',
  'invalid-output': 'invalid output',
  refusal: 'refusal of legal source',
};

export interface FindingContext {
  /** Findings go to `sweep/` in it. */
  readonly directory: string;
  /** The compiler's. */
  readonly version: string;
  readonly device: Device;
  readonly seed: number;
  readonly compilers: Compilers;
}

/** `varyings: array` and `varyings: flat` are `array, flat in varyings`. */
function describeTraits({ attempt: { shape } }: FailedAttempt): string {
  const parts = placedFeaturesOf(shape).map((trait) => trait.split(': ').reverse());
  const words = parts.map(([feature, role], index) =>
    role && role !== parts[index + 1]?.[1] ? `${feature} in ${role}` : feature,
  );
  return words.join(', ') || 'the plainest shape';
}

const DOUBT = 'The same values fail as flat GLSL too, so the fault may lie with the driver or with interstage.';

export function summaryOf({ failure, controlPassed }: Finding): string {
  const doubt = controlPassed === false && failure.attempt.compiler ? ` [${DOUBT}]` : '';
  return `${TITLES[failure.kind]} (${describeTraits(failure)}): ${failure.gist}${doubt}`;
}

/** The same finding has the same name in every run and every shard, so their folders can be copied into one. */
function nameOf({ kind, signature, attempt: { shape, profile, compiler, only } }: FailedAttempt): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([signature, shape, only]))
    .digest('hex');
  return `${compiler?.name ?? DEFAULT_COMPILER}-${profile.backend}-${kind}-${digest.slice(0, 8)}`;
}

/** The sources lie beside it as files. What holds only plain values is written on one line. */
function sceneText(scene: SceneDefinition): string {
  const document = new Document(scene, { aliasDuplicateObjects: false });
  visit(document, {
    Pair: (_, { key }) => (isScalar(key) && key.value === 'source' ? visit.REMOVE : undefined),
  });
  visit(document, {
    Collection(_, node) {
      node.flow = node.items.every((item) => isScalar(isMap(node) ? (item as { value: unknown }).value : item));
    },
  });
  return document.toString({ lineWidth: 0 });
}

/** SPIR-V is written both as it is and as assembly. */
async function filesOf(
  { file, stage, code }: StageOutput,
  shared: boolean,
  compilers: Compilers,
): Promise<[string, string | Uint8Array][]> {
  const name = join('output', shared ? `${stage}-${file}` : file);
  if (typeof code === 'string') return [[name, code]];
  const bytes = new Uint8Array(code.buffer, code.byteOffset, code.byteLength);
  const assembly = await compilers.disassemble(wordsOf(bytes)).catch((error: unknown) => `; ${messageOf(error)}\n`);
  return [
    [name, bytes],
    [`${name}asm`, assembly],
  ];
}

/** Longer than any run of backticks in the text. */
function fenced(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function reportOf(finding: Finding, outputs: readonly string[], { version, device, seed }: FindingContext): string {
  const { failure, shrunk, shapes, stages, controlPassed } = finding;
  const { compiler, profile, only } = failure.attempt;
  const name = compiler?.name ?? DEFAULT_COMPILER;
  const { sources } = shapeSceneOf(failure.attempt);
  const facts = [
    `Compiler: ${name} ${version}`,
    `Ran on: ${profile.backend}, ${device.name} (${device.kind}; ${device.driver})`,
    device.kind === 'stand-in' && "The stand-in is no Metal: Apple's compiler has not seen this output.",
    only && `Only the ${only} stage goes through ${name}.`,
    !only &&
      stages.size > 0 &&
      `It also fails with only the ${[...stages].join(' or only the ')} stage through ${name}.`,
    controlPassed !== undefined && (controlPassed ? 'The same values pass on this device as flat GLSL.' : DOUBT),
    outputs.length > 0 && `Output: ${outputs.map((file) => `\`${file.replaceAll('\\', '/')}\``).join(', ')}`,
    `Found in shape ${Math.min(...shapes)} of seed ${seed}, and ${shrunk ? 'shrunk' : 'not fully shrunk'}.`,
  ];
  return `${[
    `# ${name}: ${TITLES[failure.kind]} (${describeTraits(failure)})`,
    fenced(failure.gist),
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    '## Source',
    ...sources.map(({ file, text }) => `\`${file}\`\n\n${fenced(text, file.split('.').at(-1))}`),
    '## What happens',
    fenced(failure.message),
    'Each component is written with a number of its own, plus 500 for each vertex after the first. A stage adds ' +
      'whatever is off in its inputs to its outputs. Pixel N shows the Nth value that the fragment stage reads.',
    '## To run it again',
    fenced(`interstage run ${SCENE_FILE} --backend ${profile.backend}`, 'sh'),
  ].join('\n\n')}\n`;
}

/** Gives the path of the scene. */
export async function writeFinding(finding: Finding, context: FindingContext): Promise<string> {
  const { attempt, stageOutputs } = finding.failure;
  const folder = join('sweep', nameOf(finding.failure));
  const { sources, scene } = shapeSceneOf(attempt);
  const isShared = ({ file }: StageOutput): boolean => stageOutputs.filter((other) => other.file === file).length > 1;
  const outputs = await Promise.all(stageOutputs.map((each) => filesOf(each, isShared(each), context.compilers)));
  const files: [string, string | Uint8Array][] = [
    ...sources.map(({ file, text }): [string, string] => [file, text]),
    ...outputs.flat(),
    [
      'README.md',
      reportOf(
        finding,
        outputs
          .flat()
          .map(([name]) => name)
          .sort(),
        context,
      ),
    ],
    [SCENE_FILE, sceneText({ version: 1, summary: summaryOf(finding), ...scene })],
  ];
  writeOutputs(
    context.directory,
    files.map(([name, content]) => [join(folder, name), content]),
  );
  return displayPath(join(context.directory, folder, SCENE_FILE));
}
