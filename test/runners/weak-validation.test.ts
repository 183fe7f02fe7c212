// What becomes of a scene's `rejected` where the validation layers are old or absent.
import { describe, expect, test } from 'vitest';
import { imitate } from './devices/imitation.js';
import { noLayers, OLD_LAYERS } from './devices/install.js';
import { choose, drawing, fragment, runScenes, vertex } from './devices/scenes.js';

describe.runIf(process.platform === 'linux')('a rejected step', { timeout: 600_000 }, () => {
  const rejected = (pattern, shaders) => {
    const scene = drawing({ rejected: pattern, ...(shaders && { shaders }) });
    return { ...scene, steps: scene.steps.slice(0, 1) };
  };
  const unfed = [vertex(), fragment('layout(location = 2) in float v;', 'v')];
  const SCENES = {
    byCompiler: rejected('undeclared', [vertex(), fragment('', 'nowhere')]),
    inOtherWords: rejected('unheard of', [vertex(), fragment('', 'nowhere')]),
    byRule: rejected('OpEntryPoint-08743', unfed),
    byLayers: rejected('location 2', unfed),
    legal: rejected('anything'),
  };
  const statuses = async () =>
    Object.fromEntries(Object.entries(await runScenes(SCENES)).map(([name, { status }]) => [name, status]));
  const JUDGED = { byCompiler: 'pass', inOtherWords: 'fail', byRule: 'pass', byLayers: 'pass', legal: 'fail' };

  test('is a skip with no layers, unless a compiler has judged it', async () => {
    choose(await noLayers());
    expect(await statuses()).toEqual({ ...JUDGED, byRule: 'skip', byLayers: 'skip', legal: 'skip' });
  });

  test('is a skip where, with no layers, it costs the driver its device', async () => {
    choose({ ...(await noLayers()), ...(await imitate({ failure: { command: 'vkQueueSubmit', result: -4 } })) });
    expect(await runScenes({ invalid: SCENES.byLayers, valid: drawing() })).toMatchObject({
      invalid: { status: 'skip', message: expect.stringContaining('validation is off') },
      valid: { status: 'crash' },
    });
  });

  test('is judged by the installed layers', async () => {
    expect(await statuses()).toEqual(JUDGED);
  });

  test.each(Object.entries(OLD_LAYERS))('may be a skip on %s only if they lack the rule', async (_, layers) => {
    choose(await layers());
    expect(await statuses()).toEqual({ ...JUDGED, byRule: expect.stringMatching(/pass|skip/) });
  });
});
