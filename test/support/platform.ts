import { onTestFinished, vi } from 'vitest';

/** Makes `process.platform` name this system until the test ends. */
export function actAs(platform: NodeJS.Platform) {
  const getter = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  onTestFinished(() => getter.mockRestore());
}
