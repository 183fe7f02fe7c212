// Each install is built in a folder of its own and moved into place by one rename, so it is whole or it is absent.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { codeOf, messageOf, required, UserError } from '../../base/errors.js';
import { writeAtomically } from '../../base/files.js';
import { driverManifests, entriesOf, findProgram, libraryDirectories, toolsDirectory } from '../environment.js';
import { condaPackageOf, fetchFromConda } from './conda.js';
import { fetchFromDebian } from './debian.js';
import { withLock } from './lock.js';
import { fetchFromNewerDebian } from './newer-debian.js';
import {
  DEBIAN_13,
  DEBIAN_UNSTABLE,
  EXTRAS,
  installedDriver,
  isExtra,
  missingParts,
  OFFERS,
  PARTS,
  type Part,
} from './parts.js';
import type { Source } from './source.js';
import { say } from './step.js';
import { noteFailedUpgrade, outdatedParts } from './upgrade.js';

const findApt = (): string | undefined => (process.platform === 'linux' ? findProgram('apt-get') : undefined);

/** Each part comes from the first that has it. */
const SOURCES: readonly Source[] = [
  {
    name: 'conda',
    from: 'conda',
    // Its installer leaves it off PATH, behind a shell function and this variable.
    findManager: () => findProgram('micromamba') ?? [process.env.MAMBA_EXE ?? ''].find(existsSync),
    offers: (part) => condaPackageOf(part) !== undefined,
    fetch: fetchFromConda,
  },
  ...[DEBIAN_13, DEBIAN_UNSTABLE].map(
    (release): Source => ({
      name: `apt-${release.suite}`,
      from: 'debian',
      findManager: findApt,
      offers: (part) => OFFERS[part].release === release,
      fetch: (...args) => fetchFromNewerDebian(release, ...args),
    }),
  ),
  {
    name: 'debian',
    from: 'debian',
    findManager: findApt,
    // An outdated part came from here. An old SPIRV-Cross is better than none, but an old vkd3d reads no HLSL.
    offers: (part) => !isExtra(part) && outdatedParts([part]).length === 0,
    fetch: fetchFromDebian,
  },
];

export interface InstallOptions {
  /** The only source to use. */
  readonly from?: Source['from'];
  /** Install a software driver even though the machine seems to have a driver. */
  readonly software?: boolean;
  readonly parts: readonly Part[];
}

export function wantedParts({ software, parts }: InstallOptions): Part[] {
  const wanted = new Set(missingParts(parts));
  if (software && !installedDriver()) wanted.add('driver');
  return [...PARTS, ...EXTRAS].filter((part) => wanted.has(part));
}

function partsFrom(source: Source, options: InstallOptions): Part[] {
  if ((options.from ?? source.from) !== source.from || !source.findManager()) return [];
  const parts = [...wantedParts(options), ...outdatedParts(options.parts)].filter(source.offers);
  // The system's loader may be too old for the variables that add our driver and layers. Windows always takes its own.
  const needsLoader = process.platform !== 'win32' && (parts.includes('driver') || parts.includes('layers'));
  return [...PARTS, ...EXTRAS].filter((part) => parts.includes(part) || (part === 'loader' && needsLoader));
}

/** Points each driver's manifest at its library by a relative path, so that the prefix can move. */
function relocate(prefix: string): void {
  for (const path of driverManifests(prefix)) {
    const manifest = JSON.parse(readFileSync(path, 'utf8'));
    const name = basename(manifest.ICD.library_path);
    const library = libraryDirectories(prefix)
      .map((directory) => join(directory, name))
      .find(existsSync);
    if (!library) throw new UserError(`the packages hold no ${name}`);
    manifest.ICD.library_path = relative(dirname(path), library);
    writeAtomically(path, JSON.stringify(manifest, null, 2));
  }
}

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // A package manager that outlived its set-up may still be writing there.
  }
}

/** A set-up that was only suspended has lost the lock, and must not lose files from what it will move into place. */
function isAbandoned(stage: string): boolean {
  const pid = Number(basename(stage).split('-')[1]);
  try {
    return pid === process.pid || !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'EPERM';
  }
}

async function installFrom(source: Source, wanted: readonly Part[]): Promise<void> {
  const stage = mkdtempSync(join(toolsDirectory(), `stage-${process.pid}-`));
  try {
    const { prefix, parts } = await source.fetch(required(source.findManager(), 'a package manager'), wanted, stage);
    relocate(prefix);
    const home = join(toolsDirectory(), `${source.name}-${parts.join('+')}`);
    // One of this name has lost files, or these parts would not have been missing.
    if (existsSync(home)) renameSync(home, join(stage, 'damaged'));
    renameSync(prefix, home);
    say(`installed in ${home}`);
  } finally {
    remove(stage);
  }
}

async function installFromEach(options: InstallOptions): Promise<void> {
  for (const stage of entriesOf(toolsDirectory(), /^stage-/).filter(isAbandoned)) remove(stage);
  for (const source of SOURCES) {
    const parts = partsFrom(source, options);
    if (parts.length === 0) continue;
    try {
      await installFrom(source, parts);
    } catch (error) {
      // The next source may have what this one lacks, as on Arm.
      if (!(error instanceof UserError)) throw error;
      say(error.message);
    }
  }
  if (outdatedParts(options.parts).length > 0) noteFailedUpgrade();
}

/** Installs what it can of what is missing or outdated. */
export async function install(options: InstallOptions): Promise<void> {
  if (SOURCES.every((source) => partsFrom(source, options).length === 0)) return;
  try {
    mkdirSync(toolsDirectory(), { recursive: true });
    const onWait = (): void => say('waiting for another set-up to finish');
    await withLock(join(toolsDirectory(), 'lock'), onWait, () => installFromEach(options));
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new UserError(`cannot install in ${toolsDirectory()} (XDG_CACHE_HOME moves it): ${messageOf(error)}`);
  }
}
