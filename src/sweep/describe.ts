// A sweep's finding in words, and as the contents of its folder.
import type { Family } from './family.js';
import type { FindingContents } from './finding/folder.js';
import type { Finding } from './findings.js';
import { FINDING_TITLES } from './symptom.js';

const DOUBT = 'The same values fail as flat GLSL too, so the fault may lie with the driver or with interstage.';

/** `varyings: array` and `varyings: flat` are `array, flat in varyings`. */
function titleOf<S>(family: Family<S>, { failure: { kind, attempt } }: Finding<S>): string {
  const parts = family.placedFeaturesOf(attempt.shape).map((trait) => trait.split(': ').reverse());
  const words = parts.map(([feature, role], index) =>
    role && role !== parts[index + 1]?.[1] ? `${feature} in ${role}` : feature,
  );
  return `${FINDING_TITLES[kind]} (${words.join(', ') || 'the plainest shape'})`;
}

export function summaryOf<S>(family: Family<S>, finding: Finding<S>): string {
  const { failure, controlPassed } = finding;
  const doubt = controlPassed === false && failure.attempt.compiler ? ` [${DOUBT}]` : '';
  return `${titleOf(family, finding)}: ${failure.gist}${doubt}`;
}

export function contentsOf<S>(family: Family<S>, finding: Finding<S>, seed: number): FindingContents {
  const { failure, shrunk, shapes, stages, controlPassed } = finding;
  const { attempt, compilations, stageOutputs } = failure;
  const { compiler, shape, only } = attempt;
  const { sources, scene } = family.sceneOf(attempt);
  const alone = [...stages].join(' or only the ');
  const facts = [
    only && `Only the ${only} stage goes through ${compiler?.name}.`,
    !only && alone && `It also fails with only the ${alone} stage through ${compiler?.name}.`,
    controlPassed !== undefined && (controlPassed ? 'The same values pass on this device as flat GLSL.' : DOUBT),
    `Found in shape ${Math.min(...shapes)} of seed ${seed}, and ${shrunk ? 'shrunk' : 'not fully shrunk'}.`,
  ];
  const outputs = stageOutputs.map(({ stage, file, code }) => {
    const isShared = stageOutputs.filter((other) => other.file === file).length > 1;
    return { file: isShared ? `${stage}-${file}` : file, code };
  });
  return {
    ...{ symptom: failure, title: titleOf(family, finding), identity: [shape, only], legend: family.legend },
    facts: facts.flatMap((fact) => fact || []),
    sources: sources.map(({ file, text }) => [file, text]),
    scene: { summary: summaryOf(family, finding), ...scene },
    ...(compiler ? { compilations } : { outputs }),
  };
}
