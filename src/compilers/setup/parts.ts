// The things that set-up provides: each one's packages, and where it is on this machine.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import {
  driverManifests,
  entriesOf,
  findProgram,
  hasGpu,
  installedPrefixes,
  layerDirectory,
  libraryDirectories,
  machinePrefixes,
  pathList,
} from '../environment.js';

export const VULKAN_PARTS = ['driver', 'loader', 'layers'] as const;
/** What set-up brings by itself. */
export const PARTS = [...VULKAN_PARTS, 'shaderc', 'spirv-tools', 'spirv-cross'] as const;
/** What it brings only for `--with`. */
export const EXTRAS = ['tint', 'vkd3d'] as const;
export type Extra = (typeof EXTRAS)[number];
export type Part = (typeof PARTS)[number] | Extra;

/** A release of Debian to take a program from. A machine at `version` or later uses its own release. */
export interface NewerRelease {
  readonly suite: string;
  readonly version?: number;
}

export const DEBIAN_13: NewerRelease = { suite: 'trixie', version: 13 };
export const DEBIAN_UNSTABLE: NewerRelease = { suite: 'unstable' };

interface Offer {
  readonly title: string;
  /** The part is there if all of these are. */
  readonly programs?: readonly string[];
  readonly conda?: string;
  readonly debian: string;
  /** Where Debian 12's package is too old, or is not there. */
  readonly release?: NewerRelease;
  readonly homebrew?: string;
}

export const OFFERS: Readonly<Record<Part, Offer>> = {
  driver: { title: 'Vulkan driver', conda: 'mesa-lavapipe', debian: 'mesa-vulkan-drivers', homebrew: 'molten-vk' },
  loader: { title: 'Vulkan loader', conda: 'libvulkan-loader', debian: 'libvulkan1', homebrew: 'vulkan-loader' },
  layers: {
    title: 'Vulkan validation layers',
    conda: 'vulkan-validation-layers',
    debian: 'vulkan-validationlayers',
    homebrew: 'vulkan-validationlayers',
  },
  shaderc: { title: 'shaderc', programs: ['glslc'], conda: 'shaderc', debian: 'glslc', homebrew: 'shaderc' },
  'spirv-tools': {
    title: 'SPIRV-Tools',
    programs: ['spirv-val', 'spirv-as', 'spirv-opt'],
    conda: 'spirv-tools',
    debian: 'spirv-tools',
    homebrew: 'spirv-tools',
  },
  'spirv-cross': {
    title: 'SPIRV-Cross',
    programs: ['spirv-cross'],
    conda: 'spirv-cross',
    debian: 'spirv-cross',
    release: DEBIAN_13,
    homebrew: 'spirv-cross',
  },
  tint: { title: 'Tint', programs: ['tint'], debian: 'dawn-tools', release: DEBIAN_UNSTABLE },
  vkd3d: { title: 'vkd3d', programs: ['vkd3d-compiler'], debian: 'vkd3d-compiler', release: DEBIAN_UNSTABLE },
};

export function isExtra(part: Part): part is Extra {
  return EXTRAS.some((extra) => extra === part);
}

/** The manifests in the folders that the Vulkan loader searches, by its documents on the driver and layer interfaces. */
function systemManifests(kind: 'icd.d' | 'explicit_layer.d', pattern: RegExp): string[] {
  const { XDG_CONFIG_HOME, XDG_CONFIG_DIRS, XDG_DATA_HOME, XDG_DATA_DIRS } = process.env;
  return [
    XDG_CONFIG_HOME || join(homedir(), '.config'),
    ...pathList(XDG_CONFIG_DIRS || '/etc/xdg'),
    '/etc',
    XDG_DATA_HOME || join(homedir(), '.local/share'),
    ...pathList(XDG_DATA_DIRS || '/usr/local/share:/usr/share'),
    ...[...installedPrefixes(), ...machinePrefixes()].flatMap((prefix) => [join(prefix, 'share'), join(prefix, 'etc')]),
  ].flatMap((root) => entriesOf(join(root, 'vulkan', kind), pattern));
}

/** A manifest gives no Mesa version, so Vulkan 1.4 stands for a lavapipe that has mesh shaders and that Dawn accepts. */
function isRecent(manifest: string): boolean {
  return existsSync(manifest) && /"api_version"\s*:\s*"1\.[4-9]/.test(readFileSync(manifest, 'utf8'));
}

export function installedDriver(): string | undefined {
  return installedPrefixes().flatMap(driverManifests)[0];
}

function windowsLoader(): string | undefined {
  return [join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'vulkan-1.dll')].find(existsSync);
}

function findDriver(): string | undefined {
  const { VK_DRIVER_FILES, VK_ICD_FILENAMES, VK_ADD_DRIVER_FILES } = process.env;
  const named = VK_DRIVER_FILES || VK_ICD_FILENAMES || VK_ADD_DRIVER_FILES;
  if (named) return named;
  // Windows lists drivers in its registry, and the loader comes with them.
  if (process.platform === 'win32') return windowsLoader() ?? installedDriver();
  const manifests = systemManifests('icd.d', /\.json$/);
  if (process.platform === 'darwin') return manifests[0];
  // Mesa installs a manifest for every make of GPU, whether or not the machine has one.
  const isSoftware = (path: string): boolean => /lvp|swiftshader/.test(basename(path));
  const hardware = hasGpu() ? manifests.find((path) => !isSoftware(path)) : undefined;
  return hardware ?? installedDriver() ?? manifests.filter(isSoftware).find(isRecent);
}

function findLoader(): string | undefined {
  const among = (directories: readonly string[], name: string): string | undefined =>
    directories.map((directory) => join(directory, name)).find(existsSync);
  const installed = installedPrefixes().flatMap(libraryDirectories);
  if (process.platform === 'win32') return windowsLoader() ?? among(installed, 'vulkan-1.dll');
  const system = [...machinePrefixes(), '/usr/local', '/usr'].flatMap(libraryDirectories);
  const name = process.platform === 'darwin' ? 'libvulkan.1.dylib' : 'libvulkan.so.1';
  return among([...installed, ...system, ...pathList(process.env.LD_LIBRARY_PATH)], name);
}

function findLayers(): string | undefined {
  const { VK_LAYER_PATH, VK_ADD_LAYER_PATH, VULKAN_SDK } = process.env;
  const pattern = /^VkLayer_khronos_validation\.json$/;
  const folders = [VK_LAYER_PATH, VK_ADD_LAYER_PATH, VULKAN_SDK && join(VULKAN_SDK, 'bin')].flatMap(pathList);
  return [
    ...[...folders, ...installedPrefixes().map(layerDirectory)].flatMap((folder) => entriesOf(folder, pattern)),
    ...systemManifests('explicit_layer.d', pattern),
  ][0];
}

const FINDERS: Readonly<Partial<Record<Part, () => string | undefined>>> = {
  driver: findDriver,
  loader: findLoader,
  layers: findLayers,
};

/** The file that shows that the machine has this part. */
export function findPart(part: Part): string | undefined {
  const paths = OFFERS[part].programs?.map(findProgram) ?? [FINDERS[part]?.()];
  return paths.every(Boolean) ? paths[0] : undefined;
}

export function missingParts(among: readonly Part[] = PARTS): Part[] {
  return among.filter((part) => !findPart(part));
}
