// A finding as a folder that can be attached to a bug report.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Document, isMap, isScalar, visit } from 'yaml';
import { displayPath } from '../../base/files.js';
import { writeOutputs } from '../../base/output.js';
import type { Compilers } from '../../compilers/compilers.js';
import { type CompilerUnderTest, DEFAULT_COMPILER } from '../../compilers/under-test.js';
import { type Code, STAGES } from '../../interface/module.js';
import type { Backend, Device } from '../../job/runner.js';
import type { SceneDefinition } from '../../scene/definition.js';
import type { Symptom } from '../symptom.js';
import type { Compilations } from './compilations.js';
import {
  codeFiles,
  configurationOf,
  filesOfCompilation,
  isStored,
  type NamedFile,
  STORED_COMPILER,
  scriptOf,
  shellLineOf,
} from './repeat.js';

export const SCENE_FILE = 'finding.scene.yaml';
const SCRIPT_FILE = 'compile.sh';

/** What all the findings of a run on one backend share. */
export interface FindingContext {
  /** The output directory, and the folder in it that findings go to, such as `sweep`. */
  readonly directory: string;
  readonly folder: string;
  /** Absent for the default translation. */
  readonly compiler?: CompilerUnderTest;
  readonly version: string;
  readonly backend: Backend;
  readonly device: Device;
  readonly compilers: Compilers;
}

export interface FindingContents {
  readonly symptom: Symptom;
  /** Such as `wrong value (flat in varyings)`. */
  readonly title: string;
  /** Data that tells it from others with its symptom, and is the same in every run. */
  readonly identity: unknown;
  /** Sentences for the report. */
  readonly facts: readonly string[];
  /** How to read the scene's values. */
  readonly legend: string;
  /** The files that the scene names. The report shows those that are text. */
  readonly sources: readonly NamedFile[];
  /** The `source` of a shader is left out, since it lies beside the scene as a file. */
  readonly scene: SceneDefinition;
  readonly compilations?: Compilations;
  /** With no compiler under test: what the default translation wrote. */
  readonly outputs?: readonly { readonly file: string; readonly code: Code | Uint8Array }[];
}

/** The sources lie beside it as files. What holds only plain values is written on one line. */
export function sceneText(scene: SceneDefinition): string {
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

/** Longer than any run of backticks in the text. */
function fenced(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function repeatsOf({ compilations }: FindingContents, lines: readonly string[], { backend }: FindingContext): string[] {
  const run = `interstage run ${SCENE_FILE} --backend ${backend}`;
  const stored = [
    'With no compiler, on the output that is stored here:',
    fenced(`${run} --compiler ${STORED_COMPILER}`, 'sh'),
  ];
  const alone = [
    `The compiler alone, on its exact input. \`sh ${SCRIPT_FILE}\` does this, with \`$here\` as this folder:`,
    fenced(lines.join('\n'), 'sh'),
  ];
  return [
    'From this folder:',
    fenced(run, 'sh'),
    ...(isStored([...(compilations?.values() ?? [])]) ? stored : []),
    ...(lines.length > 0 ? alone : []),
  ];
}

function reportOf(
  contents: FindingContents,
  files: readonly NamedFile[],
  lines: readonly string[],
  context: FindingContext,
): string {
  const { symptom, title, sources, legend } = contents;
  const { compiler: { name = DEFAULT_COMPILER } = {}, version, backend, device } = context;
  const listed = (label: string): string | false => {
    const names = files.map(([file]) => file).filter((file) => file.startsWith(`${label.toLowerCase()}/`));
    return (
      names.length > 0 &&
      `${label}: ${names
        .sort()
        .map((file) => `\`${file}\``)
        .join(', ')}`
    );
  };
  const facts = [
    `Compiler: ${name} ${version}`,
    `Ran on: ${backend}, ${device.name} (${device.kind}; ${device.driver})`,
    device.kind === 'stand-in' && "The stand-in is no Metal: Apple's compiler has not seen this output.",
    ...contents.facts,
    listed('Input'),
    listed('Output'),
  ];
  return `${[
    `# ${name}: ${title}`,
    fenced(symptom.gist),
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    '## Source',
    ...sources.flatMap(([file, text]) =>
      typeof text === 'string' ? `\`${file}\`\n\n${fenced(text, file.split('.').at(-1))}` : [],
    ),
    '## What happens',
    fenced(symptom.message),
    legend,
    '## To run it again',
    ...repeatsOf(contents, lines, context),
  ].join('\n\n')}\n`;
}

/** The same finding has the same name in every run and every shard, so their folders can be copied into one. */
function nameOf({ symptom, identity }: FindingContents, { compiler, backend }: FindingContext): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([symptom.signature, identity]))
    .digest('hex');
  return `${compiler?.name ?? DEFAULT_COMPILER}-${backend}-${symptom.kind}-${digest.slice(0, 8)}`;
}

/** Gives the path of the scene. */
export async function writeFinding(contents: FindingContents, context: FindingContext): Promise<string> {
  const { directory, compiler, compilers } = context;
  const folder = join(context.folder, nameOf(contents, context));
  const compilations = [...(contents.compilations?.values() ?? [])].sort(
    (a, b) => STAGES.indexOf(a.input.stage) - STAGES.indexOf(b.input.stage),
  );
  const code = await Promise.all([
    ...compilations.map((each) => filesOfCompilation(each, compilers)),
    ...(contents.outputs ?? []).map(({ file, code }) => codeFiles(`output/${file}`, code, compilers)),
  ]);
  const lines = compilations.flatMap((each) => shellLineOf(each) ?? []);
  const configuration = compiler && configurationOf(compiler, compilations);
  const files: NamedFile[] = [
    ...contents.sources,
    ...code.flat(),
    ['README.md', reportOf(contents, code.flat(), lines, context)],
    [SCENE_FILE, sceneText({ version: 1, ...contents.scene })],
  ];
  if (lines.length > 0) files.push([SCRIPT_FILE, scriptOf(lines)]);
  if (configuration) files.push(['interstage.config.yaml', configuration]);
  writeOutputs(
    directory,
    files.map(([name, content]) => [join(folder, name), content]),
  );
  return displayPath(join(directory, folder, SCENE_FILE));
}
