import { describe, expect, test } from 'vitest';
import { Harness } from '../../src/harness/harness.js';
import { judge } from '../../src/harness/judge.js';
import { runScene } from '../../src/harness/suite.js';
import { sceneFrom } from '../../src/scene/load.js';
import { folderWith, program, putOnPath } from '../compilers/support.js';

const step = { kind: 'dispatch', shaders: [{ file: 'tests/location.wgsl' }] };

/** Two dispatches, of which the second must be rejected. Rejections are by the job's numbering. */
async function verdictOf({ failures = [], rejections = [], outcome, pattern = /location/i, expected = true }) {
  const testCase = {
    script: { commands: [step, step] },
    lines: [3, 7],
    expectations: [],
    rejections: expected ? [{ command: 1, pattern }] : [],
  };
  const origins = [0, 1].filter((index) => !failures.some(({ command }) => command === index));
  const prepared = { job: { commands: origins.map(() => step) }, origins, failures, traces: [] };
  const run = async () => outcome ?? { kind: 'done', reads: [], rejections };
  return (await judge(testCase, prepared, run, { file: 'a.yaml' })).verdict;
}

describe('rejected', () => {
  const message = 'Location 3 is used twice';
  const failure = (kind, command = 1) => ({ kind, command, message });

  test.each([
    ['the API refuses that step', { rejections: [{ command: 1, message }] }, 'pass'],
    ['a compiler refuses that step', { failures: [failure('rejected')] }, 'pass'],
    ['nothing refuses it', {}, 'fail'],
    ['the words differ', { rejections: [{ command: 1, message: 'expected ;' }] }, 'fail'],
    ["only the file's name matches", { rejections: [{ command: 1, message: 'tests/location.wgsl: no ;' }] }, 'fail'],
    ['another step is refused', { rejections: [{ command: 0, message }] }, 'fail'],
    ['another step is refused too', { failures: [failure('rejected'), failure('rejected', 0)] }, 'fail'],
    ['validation complains of the job', { rejections: [{ command: null, message }] }, 'fail'],
    [
      'the other step fails in the API',
      { failures: [failure('rejected')], rejections: [{ command: 0, message }] },
      'fail',
    ],
    ['the legalizer refuses', { failures: [failure('refused')] }, 'fail'],
    ['the scene is mistaken', { failures: [failure('mistake')] }, 'error'],
    ['no translation exists', { failures: [failure('unsupported')] }, 'skip'],
    ['the device lacks something', { outcome: { kind: 'unsupported', reason: message } }, 'skip'],
    ['the runner crashes', { outcome: { kind: 'crash', message, output: message } }, 'crash'],
    ['the runner hangs', { failures: [failure('rejected')], outcome: { kind: 'timeout', message } }, 'timeout'],
    ['nothing at all is expected', { expected: false }, 'error'],
    ['the pattern never ends', { pattern: /(a+)+b/, rejections: [{ command: 1, message: 'a'.repeat(64) }] }, 'error'],
  ])('where %s', async (_, situation, status) => {
    expect((await verdictOf(situation)).status).toBe(status);
  });

  test('names the line of a step that ran', async () => {
    expect(await verdictOf({})).toMatchObject({ line: 7, message: expect.stringMatching(/^a\.yaml:7: .* but it ran/) });
  });

  test.each(['dawn', 'vulkan'])("on %s, is met by the compiler's own words alone", async (backend) => {
    const harness = await Harness.open(backend);
    const statusOf = async (shader, rejected) => {
      const load = (file) => sceneFrom({ steps: [{ dispatch: { shaders: [shader], rejected } }] }, { file });
      return (await runScene('a.scene.yaml', harness, { load })).status;
    };
    const typo = { file: 'a.wgsl', source: '@compute @workgroup_size(1) fn main() { _ = mian; } // recursion' };
    const stageless = { file: 'a.glsl', source: '#version 450\nvoid main() {}' };
    const statuses = [
      await statusOf(typo, 'mian'),
      await statusOf(typo, 'recursion'),
      await statusOf(stageless, 'stage'),
    ];
    await harness.close();
    expect(statuses).toEqual(['pass', 'fail', 'fail']);
  });

  test.skipIf(process.platform === 'win32')('is not met by a compiler that crashes', async () => {
    const at = folderWith({ 'a.slang': '[shader("compute")] void main() {}', ...program('slangc', 'process.abort()') });
    putOnPath(at('bin'));
    const harness = await Harness.open('vulkan', { cache: false });
    const load = (file) => sceneFrom({ steps: [{ dispatch: { shaders: ['a.slang'], rejected: '.' } }] }, { file });
    const result = await runScene(at('a.scene.yaml'), harness, { load }).finally(() => harness.close());
    expect(result).toMatchObject({ status: 'fail', message: expect.stringContaining('slangc crashed') });
  });
});
