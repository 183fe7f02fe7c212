// Parts in the cache that set-up can now better. The new one goes in beside the old, which an older interstage that
// shares the cache, or a run that is under way, may still be using.
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeAtomically } from '../../base/files.js';
import { installedPrefixes, toolsDirectory } from '../environment.js';
import { packagedVersion } from './packaged-version.js';
import { findPart, OFFERS, type Part } from './parts.js';

/** Debian 13's, which writes mesh shaders as MSL. */
const CURRENT_SPIRV_CROSS = '1.4.304';
const RETRY_MS = 24 * 60 * 60 * 1000;

const failureNote = (): string => join(toolsDirectory(), 'failed-upgrade');

function isOutdated(part: Part): boolean {
  if (part !== 'spirv-cross') return false;
  const programIn = (prefix: string): string => join(prefix, 'bin', part);
  const newest = installedPrefixes().find((prefix) => existsSync(programIn(prefix)));
  // A copy of the user's own is never replaced.
  if (!newest || !basename(newest).startsWith('debian-') || findPart(part) !== programIn(newest)) return false;
  return isOlder(packagedVersion(programIn(newest), OFFERS[part].debian) ?? '', CURRENT_SPIRV_CROSS);
}

/** Not by `Intl.Collator`, which takes longer to start than all the rest of this check. */
function isOlder(version: string, than: string): boolean {
  const padded = (text: string): string => text.replace(/\d+/g, (number) => number.padStart(8, '0'));
  return padded(version) < padded(than);
}

export function outdatedParts(among: readonly Part[]): Part[] {
  return among.filter(isOutdated);
}

export function noteFailedUpgrade(): void {
  writeAtomically(failureNote(), '');
}

/** A machine that cannot get a newer part must not try again at every command. */
export function isUpgradeDue(among: readonly Part[]): boolean {
  if (outdatedParts(among).length === 0) return false;
  return Date.now() - (statSync(failureNote(), { throwIfNoEntry: false })?.mtimeMs ?? 0) > RETRY_MS;
}
