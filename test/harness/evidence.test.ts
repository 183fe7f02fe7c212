// What a result holds of a scene that did not pass. test/page shows the same in a browser.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { Harness } from '../../src/harness/harness.js';
import { runScene } from '../../src/harness/suite.js';
import { check } from '../../src/index.js';
import { accountOf } from '../../src/report/outline.js';
import { sceneFrom } from '../../src/scene/load.js';
import { cli, folderWith } from './support.js';

let harness: Harness;
beforeAll(async () => {
  harness = await Harness.open('dawn', { jobs: 1 });
});
afterAll(() => harness.close());

const VERTEX = packagePath('scenes/varyings/interpolation.vert');
const fragment = (inputs) => ({
  file: 'a.frag',
  source: `#version 450\n${inputs}\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(corrected); }`,
});
const RIGHT = fragment('layout(location = 0) in float corrected;');
const MOVED = fragment('layout(location = 1) in float corrected;');
const CROSSED = fragment('layout(location = 2) in float corrected; layout(location = 0) in float straight;');
const draw = (shader, more = {}) => ({ draw: { shaders: [VERTEX, shader], targets: ['i'], vertices: 3, ...more } });
const WRONG = { expect: { image: 'i', color: [9] } };

function resultOf(steps, more = {}) {
  const scene = { images: { i: { format: 'rgba16float', size: [1, 1] } }, steps, ...more };
  return runScene('a.scene.yaml', harness, { load: (file) => sceneFrom(scene, { file }) });
}
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("a refusal has check's diagnostics, and its step comes first however late it is", async () => {
  const others = Array.from({ length: 9 }, (_, at) => draw({ ...RIGHT, source: `${RIGHT.source} // ${at}` }));
  const result = await resultOf([...others, draw(MOVED), WRONG]);
  const checked = await check(['scenes/varyings/interpolation.vert', { file: 'a.frag', content: MOVED.source }], {
    target: 'vulkan',
  });
  expect([codesOf(result), result.diagnostics]).toEqual([['missing-output'], checked.diagnostics]);
  expect(result.shaders.slice(1, 3)).toMatchObject([
    { command: 9, outcome: 'refused', source: MOVED.source, ran: '', inputs: [{ codes: ['missing-output'] }] },
    { command: 0, outcome: 'not-run' },
  ]);
  expect(accountOf(result)).toContain('= help: ');
});

test('neither a refusal that the scene asked for nor a fault that was repaired is blamed', async () => {
  const asked = await resultOf([draw(MOVED, { rejected: 'no output' }), { clear: { image: 'i' } }, draw(RIGHT), WRONG]);
  expect([asked.status, codesOf(asked)]).toEqual(['fail', []]);
  const repaired = await resultOf([draw(CROSSED), WRONG], { legalize: { relocate: true } });
  expect([repaired.mismatches.length, codesOf(repaired)]).toEqual([1, []]);
});

test('crossed names are found in what a compiler under test was given', async () => {
  const result = await resultOf([draw(CROSSED, { compiler: 'naga' }), WRONG]);
  expect(codesOf(result)).toContain('crossed-names');
  expect(result.shaders[1]).toMatchObject({ file: 'a.frag.naga.wgsl', origin: { source: CROSSED.source } });
});

test("the terminal shows a diagnostic on the line of an Amber file's shader", async () => {
  const text = `#!amber
SHADER compute s GLSL
#version 450
void main() { nonsense; }
END
PIPELINE compute p
  ATTACH s
END
RUN p 1 1 1
`;
  const at = folderWith({ 'a.amber': text });
  const reporters = ['--reporter', 'json=run.json'];
  const { stdout } = await cli(['run', 'a.amber', '--backend', 'vulkan', ...reporters], at());
  expect(stdout).toMatch(/error\[compile-failed\].*\n +--> a\.amber:4:1\n +4 \| void main\(\) \{ nonsense; \}/);
  expect(JSON.parse(readFileSync(at('run.json'), 'utf8')).results[0].unread).toMatchObject([{ firstLine: 3 }]);
});

test('beside a shader that does not compile, the other stage is still shown', async () => {
  const broken = fragment('layout(location = 0) in flot corrected;');
  expect(await resultOf([draw(broken), WRONG])).toMatchObject({
    diagnostics: [{ code: 'compile-failed', file: 'a.frag', line: 2 }],
    shaders: [{ stage: 'vertex', outcome: 'refused' }],
    unread: [{ file: 'a.frag', source: broken.source }],
  });
});
