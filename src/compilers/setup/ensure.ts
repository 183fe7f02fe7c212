import { BACKEND_TRAITS } from '../../backends/backends.js';
import { UserError } from '../../base/errors.js';
import type { Backend } from '../../job/runner.js';
import { missingParts, PARTS, type Part } from './parts.js';
import { describeLack } from './remedy.js';
import { isUpgradeDue } from './upgrade.js';

/** What scenes need on these backends; with none named, on all. */
export function partsFor(backends?: readonly Backend[], platform: NodeJS.Platform = process.platform): Part[] {
  const ownOf = (backend: Backend): Part[] => {
    const { needs, software, vulkanPlatforms } = BACKEND_TRAITS[backend];
    return software && (vulkanPlatforms?.includes(platform) ?? true) ? ['driver', 'loader', ...needs] : [...needs];
  };
  // A scene in GLSL, HLSL or SPIR-V needs these two on any backend.
  const needed: Part[] = ['shaderc', 'spirv-tools', ...(backends?.flatMap(ownOf) ?? PARTS)];
  return PARTS.filter((part) => needed.includes(part));
}

/**
 * Set-up for a command that is about to need the tools: immediate when nothing is missing. What cannot be installed
 * is only reported, on standard error, since the work at hand may not need it. `INTERSTAGE_NO_SETUP` turns it off.
 */
export async function ensureSetUp(parts: readonly Part[] = PARTS): Promise<void> {
  if (process.env.INTERSTAGE_NO_SETUP || (missingParts(parts).length === 0 && !isUpgradeDue(parts))) return;
  const [{ install }, { say }] = await Promise.all([import('./install.js'), import('./step.js')]);
  try {
    await install({ parts });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    say(error.message);
  }
  const missing = missingParts(parts);
  if (missing.length > 0) say(describeLack(missing));
}
