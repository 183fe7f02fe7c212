import { onTestFinished, test, vi } from 'vitest';
import { BACKEND_TRAITS } from '../../src/backends/backends.js';
import { BACKENDS } from '../../src/job/runner.js';

/** Windows has neither Metal nor its stand-in. */
export const BACKENDS_HERE = BACKENDS.filter(
  (backend) => BACKEND_TRAITS[backend].platforms?.includes(process.platform) ?? true,
);
export const withMetal = test.runIf(BACKENDS_HERE.includes('metal'));

/** `npm run test:windows` sets it. There Vulkan has no validation layers, and links cannot be made. */
export const UNDER_WINE = process.env.INTERSTAGE_TEST_SYSTEM === 'wine';
export const withLayers = test.skipIf(UNDER_WINE);
export const withLinks = test.skipIf(UNDER_WINE);

/** Makes `process.platform` name this system until the test ends. */
export function actAs(platform: NodeJS.Platform) {
  const getter = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  onTestFinished(() => getter.mockRestore());
}
