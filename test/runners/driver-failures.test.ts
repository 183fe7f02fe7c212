// A driver's failure is a fault, in its own words.
import { describe, expect, test } from 'vitest';
import { Harness } from '../../src/harness/harness.js';
import { cli, folderWith } from '../harness/support.js';
import { imitate } from './devices/imitation.js';
import { choose, compute, drawing, runScenes, storing } from './devices/scenes.js';

const [OUT_OF_HOST_MEMORY, OUT_OF_DEVICE_MEMORY, INITIALIZATION_FAILED, DEVICE_LOST, UNKNOWN] = [-1, -2, -3, -4, -13];
const WORDS = "program_source:12:5: error: use of undeclared identifier 'tint'";
const STORE = storing(compute(''));
const WGSL = storing({
  file: 'a.wgsl',
  source: `@group(0) @binding(0) var<storage, read_write> n: u32;
    @compute @workgroup_size(1) fn main() { n = 7; }`,
});

describe.runIf(process.platform === 'linux')('an imitated driver', { timeout: 600_000 }, () => {
  describe.each([true, false])('with validation %s', (validation) => {
    test.each([
      ['vkCreateComputePipelines', OUT_OF_HOST_MEMORY, 'fail', 'VK_ERROR_OUT_OF_HOST_MEMORY'],
      ['vkCreateComputePipelines', INITIALIZATION_FAILED, 'fail', 'VK_ERROR_INITIALIZATION_FAILED'],
      ['vkCreateShaderModule', UNKNOWN, 'fail', 'VK_ERROR_UNKNOWN'],
      ['vkCreateComputePipelines', DEVICE_LOST, 'crash', 'the device was lost'],
      ['vkQueueSubmit', DEVICE_LOST, 'crash', 'the device was lost'],
      ['vkQueueSubmit', OUT_OF_DEVICE_MEMORY, 'crash', 'the driver failed'],
      ['vkResetCommandPool', OUT_OF_DEVICE_MEMORY, 'crash', 'the driver failed'],
    ])('%s returning %i is a %s, in its words', async (command, result, status, cause) => {
      choose(await imitate({ failure: { command, result, words: WORDS } }));
      const { scene } = await runScenes({ scene: WGSL }, { validation });
      expect(scene.status).toBe(status);
      for (const part of [command, cause, WORDS]) expect(scene.message).toContain(part);
      expect(scene.message).not.toMatch(/^\s+at /m);
    });
  });

  test('a device that is lost during the wait is not hidden by what fails after it', async () => {
    choose(await imitate({ failure: { command: 'vkWaitForFences', result: DEVICE_LOST } }));
    const message = expect.stringMatching(/the device was lost: vkWaitForFences returned VK_ERROR_DEVICE_LOST$/);
    expect(await runScenes({ STORE })).toEqual({ STORE: { status: 'crash', message } });
  });

  test('a pipeline that fails costs its own scene, and may be what the scene expects', async () => {
    choose(await imitate({ failure: { command: 'vkCreateGraphicsPipelines', result: UNKNOWN, words: WORDS } }));
    const scenes = { a: drawing(), b: drawing({ rejected: 'undeclared identifier' }), c: STORE };
    scenes.b.steps.pop();
    expect(Object.values(await runScenes(scenes, { validation: false })).map(({ status }) => status)).toEqual([
      'fail',
      'pass',
      'pass',
    ]);
  });

  test('memory that cannot be allocated is a skip', async () => {
    choose(await imitate({ failure: { command: 'vkAllocateMemory', result: OUT_OF_DEVICE_MEMORY } }));
    expect(await runScenes({ STORE })).toEqual({
      STORE: { status: 'skip', message: expect.stringContaining('too little memory') },
    });
  });

  test('a device that does not open says why', async () => {
    choose(
      await imitate({ failure: { command: 'vkCreateDevice', result: INITIALIZATION_FAILED, words: 'no firmware' } }),
    );
    await expect(Harness.open('vulkan')).rejects.toThrow(/does not open.*INITIALIZATION_FAILED.*no firmware/s);
  });

  test('a run that names no backend does not go on without a device that is there', async () => {
    const at = folderWith({ 'a.scene.json': JSON.stringify(WGSL) });
    const variables = await imitate({ failure: { command: 'vkCreateDevice', result: INITIALIZATION_FAILED } });
    const { code, stderr } = await cli(['run', 'a.scene.json'], at(), variables);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/does not open.*`--backend metal` runs without it/s)]);
  });
});
