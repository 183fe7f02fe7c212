// The scenes of `--keep`.
import { join } from 'node:path';
import { displayPath } from '../base/files.js';
import { writeOutputs } from '../base/output.js';
import { digestOf } from '../harness/discover.js';
import { sceneText } from '../sweep/finding/folder.js';
import { FEW_PAIRS, tallyOf } from './compare.js';
import type { Reference } from './reference.js';
import { sceneFilesOf } from './scene.js';

/** Keeps a scene well within the limits of a scene file. */
const MOST_KEPT_VALUES = 40_000;

/** One scene for each set of constants. It names no compiler, so that `run --compiler` can. Throws `Stopped`. */
export async function keepScenes(
  pipeline: string,
  references: readonly Reference[],
  directory: string,
): Promise<string[]> {
  const readable = pipeline
    .replace(/[^\p{L}\p{N}._-]+/gu, '-')
    .replace(/^[.-]+/, '')
    .slice(-80);
  const folder = `${readable}-${digestOf(pipeline).toString('hex', 0, 3)}`;
  const paths: string[] = [];
  for (const [round, reference] of references.entries()) {
    const { fixture } = reference.runner;
    const values = JSON.stringify(fixture.definition([1], [])).split(',').length;
    const trials = reference.trials.slice(0, Math.max(1, Math.floor(MOST_KEPT_VALUES / values)));
    if (trials.length === 0) continue;
    await reference.addNoise(trials, FEW_PAIRS);
    // A scene with nothing to expect could never fail.
    if (tallyOf([{ trials, spoilers: 0 }]).compared === 0) continue;
    const stages = fixture.stages.join('+');
    const { scene, files } = sceneFilesOf(fixture, trials, {});
    const name = round === 0 ? 'defaults.scene.yaml' : `constants-${round}.scene.yaml`;
    const text = sceneText({
      version: 1,
      summary: `The ${stages} stage of ${pipeline}, with invented inputs.`,
      ...scene,
    });
    writeOutputs(
      directory,
      [...files, [name, text] as const].map(([path, content]) => [join(folder, stages, path), content]),
    );
    paths.push(displayPath(join(directory, folder, stages, name)));
  }
  return paths;
}
