// Runs a scene on the stand-in, and on a Vulkan driver to compare it with.
import { afterAll, expect } from 'vitest';
import { packagePath } from '../../../src/base/files.js';
import { createCompilers } from '../../../src/compilers/create.js';
import { prepareJob } from '../../../src/prepare/job.js';
import { sceneFrom } from '../../../src/scene/load.js';
import { startRunner } from '../conformance/bench.js';
import { runner as standIn } from './support.js';

const vulkan = await startRunner('vulkan');
afterAll(() => vulkan.stop());
const compilers = createCompilers({ cache: true });

export const SIDE = 16;
export const glsl = (stage, text) => ({ file: `a.${stage}`, source: `#version 450\n${text}` });
export const COVER = packagePath('scenes/shaders/cover.vert');
export const fragment = (declarations, body) =>
  glsl(
    'frag',
    `${declarations} layout(location = 0) out vec4 c; void main() { vec2 p = gl_FragCoord.xy / ${SIDE}.0; ${body} }`,
  );

const runners = { vulkan, metal: standIn };

/** What the backend leaves in the image `color`, as floats. Throws why it leaves nothing. */
export async function drawOn(backend, { steps, images, ...rest }) {
  const color = { format: 'rgba32float', size: [SIDE, SIDE] };
  const read = { expect: { image: 'color', color: [0, 0, 0, 0] } };
  const scene = await sceneFrom(
    { ...rest, images: { color, ...images }, steps: [...steps, read] },
    { file: 'a.scene.yaml' },
  );
  const runner = runners[backend];
  const { job, failures } = await prepareJob(scene.caseFor(backend).script, {
    backend,
    device: runner.report,
    compilers,
  });
  for (const { kind, message } of failures) throw new Error(`${kind}: ${message}`);
  const outcome = await runner.run(job);
  if (outcome.kind !== 'done' || outcome.rejections.length > 0) throw new Error(JSON.stringify(outcome));
  return [...new Float32Array(Uint8Array.from(outcome.reads[0]).buffer)];
}

export const drawOnBoth = async (scene) => [await drawOn('vulkan', scene), await drawOn('metal', scene)];

export async function expectAgreement(scene, tolerance = 1e-3) {
  const [theirs, ours] = await drawOnBoth(scene);
  expect(new Set(theirs).size, 'the picture is not blank').toBeGreaterThan(1);
  const differing = ours.flatMap((value, at) =>
    Math.abs(value - theirs[at]) <= tolerance
      ? []
      : [`${(at >> 2) % SIDE},${Math.floor(at / 4 / SIDE)}[${at % 4}] ${value} ${theirs[at]}`],
  );
  expect(differing).toEqual([]);
}
