// Where the tools and drivers are. Nothing here starts a program, so asking costs only a few `stat` calls.
import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { homedir, machine } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';

/** For a child process. On Windows it then shares no console with us, so Ctrl-C cannot pass for its crash. */
export const NO_CONSOLE = { windowsHide: true } as const;

export function cacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  // The XDG specification says to ignore a relative path.
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, 'interstage');
  if (process.platform === 'win32' && LOCALAPPDATA) return join(LOCALAPPDATA, 'interstage', 'Cache');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'interstage');
}

/** Holds one folder for each finished install. */
export function toolsDirectory(): string {
  return join(cacheDirectory(), 'tools');
}

/** The sorted paths in a folder whose names match; none if it cannot be read. */
export function entriesOf(directory: string, pattern = /^/): string[] {
  try {
    const names = readdirSync(directory).filter((name) => pattern.test(name));
    return names.sort().map((name) => join(directory, name));
  } catch {
    return [];
  }
}

export function pathList(variable: string | undefined): string[] {
  return (variable ?? '').split(delimiter).filter(Boolean);
}

/** What `setup` has installed, each laid out like `/usr`. Those of the machine's own Debian are oldest, so come last. */
export function installedPrefixes(): string[] {
  return entriesOf(toolsDirectory(), /^(apt|conda|debian)-/);
}

/** The Vulkan SDK and Homebrew, which a CI job's PATH often lacks. */
export function machinePrefixes(): string[] {
  const { VULKAN_SDK, HOMEBREW_PREFIX } = process.env;
  const usual = process.platform === 'darwin' ? ['/opt/homebrew', '/usr/local'] : [];
  return [VULKAN_SDK, HOMEBREW_PREFIX, ...usual].filter((prefix): prefix is string => Boolean(prefix));
}

export function libraryDirectories(prefix: string): string[] {
  if (process.platform === 'win32') return [join(prefix, 'bin')];
  return ['lib', 'lib64', `lib/${machine()}-linux-gnu`].map((name) => join(prefix, name));
}

export function driverManifests(prefix: string): string[] {
  return entriesOf(join(prefix, 'share/vulkan/icd.d'), /\.json$/);
}

/** Where a prefix has the manifests of its Vulkan layers. */
export function layerDirectory(prefix: string): string {
  return join(prefix, process.platform === 'win32' ? 'bin' : 'share/vulkan/explicit_layer.d');
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Looks on PATH, in the Vulkan SDK, in Homebrew and in the cache, in that order. */
export function findProgram(name: string): string | undefined {
  const prefixes = [...machinePrefixes(), ...installedPrefixes()];
  // Windows starts a batch file only through a shell, so a wrapper there is a Node script.
  const names = process.platform === 'win32' && !/\.(exe|js)$/i.test(name) ? [`${name}.exe`, `${name}.js`] : [name];
  return [...pathList(process.env.PATH), ...prefixes.map((prefix) => join(prefix, 'bin'))]
    .flatMap((directory) => names.map((file) => resolve(directory, file)))
    .find(isProgram);
}

/** The file and the arguments that start a program which `findProgram` found. */
export function commandFor(path: string, args: readonly string[]): [string, string[]] {
  return /\.[cm]?js$/.test(path) ? [process.execPath, [path, ...args]] : [path, [...args]];
}

/** Whether Linux shows a GPU's device node. */
export function hasGpu(): boolean {
  return entriesOf('/dev/dri', /^renderD/).length + entriesOf('/dev', /^(nvidiactl|dxg|mali\d)$/).length > 0;
}

export function prepend(environment: NodeJS.ProcessEnv, variable: string, paths: readonly string[]): void {
  if (paths.length > 0) environment[variable] = [...paths, ...pathList(environment[variable])].join(delimiter);
}

/** For a process that loads these prefixes' libraries, which need a newer libstdc++ than Node may have taken. */
export function environmentWith(prefixes: readonly string[]): NodeJS.ProcessEnv {
  // Our own processes open no connection, and reading certificates would slow their start.
  const { NODE_EXTRA_CA_CERTS: _, ...environment } = process.env;
  const directories = prefixes.flatMap(libraryDirectories);
  if (process.platform === 'linux') prepend(environment, 'LD_LIBRARY_PATH', directories);
  if (process.platform === 'win32') {
    // A copy of the environment keeps the case of its names, and Windows spells this one `Path`.
    prepend(environment, Object.keys(environment).find((name) => /^path$/i.test(name)) ?? 'PATH', directories);
  }
  if (process.platform === 'darwin' && directories.length > 0) {
    // Setting the variable takes the place of its default.
    environment.DYLD_FALLBACK_LIBRARY_PATH ??= '/usr/local/lib:/usr/lib';
    prepend(environment, 'DYLD_FALLBACK_LIBRARY_PATH', directories);
  }
  return environment;
}
