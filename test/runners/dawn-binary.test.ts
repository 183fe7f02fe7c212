import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { cli } from '../harness/support.js';

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('failing-dlopen.cjs', import.meta.url)))}`;

test.each([
  ['win32', '10.0.22631', /does not load: the library was not found\n +remedy +install the Visual C\+\+ runtime/],
  ['darwin', '23.6.0', /cannot load before macOS 15\n +remedy +update macOS/],
  ['linux', '6.1.0', /does not load: the library was not found\n +remedy +update the system/],
])("on %s %s, doctor blames no driver when Dawn's binary does not load", async (SYSTEM, RELEASE, words) => {
  const { code, stdout } = await cli(['doctor', '--backend', 'dawn'], undefined, { NODE_OPTIONS, SYSTEM, RELEASE });
  expect([code, stdout]).toEqual([2, expect.stringMatching(words)]);
});
