// A finding in words, and as the contents of its folder.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { required } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { STAGE_EXTENSIONS } from '../compilers/language.js';
import { traitsOf } from '../dialects/dialects.js';
import { type FindingContents, writeFinding } from '../sweep/finding/folder.js';
import { codeFiles } from '../sweep/finding/repeat.js';
import { FINDING_TITLES } from '../sweep/symptom.js';
import type { Finding } from './findings.js';
import { sceneFilesOf } from './scene.js';

const MOST_NAMED_OPERATIONS = 4;

const LEGEND =
  'The scene holds the inputs, and expects what the reference computed from them, the first wrong value first. ' +
  'A `partner` stage only feeds the one under test, or stores what it writes.';

function titleOf({ smallest: { kind, fixture }, operations }: Finding): string {
  const traits = [
    `${fixture.stages.join(' and ')} stage`,
    ...(operations.length <= MOST_NAMED_OPERATIONS ? operations : []),
  ];
  return `${FINDING_TITLES[kind]} (${traits.join(', ')})`;
}

export function summaryOf(finding: Finding): string {
  return `${titleOf(finding)}: ${finding.smallest.gist}`;
}

function factsOf({ original, smallest, comparison, shrunk }: Finding): string[] {
  const { compiler, harness } = comparison.reference;
  const { name: device, kind, driver } = harness.report.device;
  const { file, name } = required(original.fixture.views[0], 'a stage').loaded.entryPoint;
  const shrinking = smallest === original ? 'not shrunk' : shrunk ? 'shrunk' : 'shrunk until the time ran out';
  return [
    `Reference: ${compiler ? `the output of ${compiler.name}` : 'the source'} on ${harness.backend}, ${device} (${kind}; ${driver})`,
    `Found in \`${name}\` of \`${file}\` with seed ${original.fixture.options.seed}, and ${shrinking}.`,
    ...(smallest === original ? [] : [`Before it was shrunk: ${original.gist}`]),
  ];
}

export async function contentsOf(finding: Finding, compilers: Compilers): Promise<FindingContents> {
  const { subject, smallest, operations } = finding;
  const { fixture, wrong, reference, compilations, traces = [] } = smallest;
  const { backend } = subject.harness;
  const trials = wrong ? [wrong.trial] : (reference?.trials.slice(0, 1) ?? []);
  const { scene, files } = sceneFilesOf(fixture, trials, { subject, wrong });
  const { extension } = traitsOf(BACKEND_TRAITS[backend]);
  const outputs = fixture.stages.flatMap((stage) => {
    const code = subject.compiler ? undefined : traces.find(({ entryPoint }) => entryPoint.stage === stage)?.ran;
    return code ? { file: `${STAGE_EXTENSIONS[stage]}.${extension}`, code } : [];
  });
  return {
    ...{ symptom: smallest, title: titleOf(finding), facts: factsOf(finding), legend: LEGEND, compilations, outputs },
    identity: [operations, fixture.stages],
    sources: (await Promise.all(files.map(([name, content]) => codeFiles(name, content, compilers)))).flat(),
    scene: { summary: summaryOf(finding), backends: [backend], ...scene },
  };
}

/** Gives the path of its scene, in `diff/` in the directory. */
export async function writeFolder(finding: Finding, directory: string, compilers: Compilers): Promise<string> {
  const { compiler, use, harness } = finding.subject;
  const context = { directory, folder: 'diff', compiler, version: use.version, compilers };
  return writeFinding(await contentsOf(finding, compilers), {
    ...context,
    backend: harness.backend,
    device: harness.report.device,
  });
}
