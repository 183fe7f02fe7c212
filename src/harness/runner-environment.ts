// The drivers and layers that a runner's process is started with.
import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { BACKEND_TRAITS } from '../backends/backends.js';
import {
  driverManifests,
  environmentWith,
  hasGpu,
  installedPrefixes,
  machinePrefixes,
  pathList,
  prepend,
} from '../compilers/environment.js';
import type { Backend } from '../job/runner.js';
import { chooseLayers } from './layer-path.js';
import { fixLayerSettings } from './layer-settings.js';

/** The variables with which users point the loader, the linker or a driver at files. */
const PATH_VARIABLE = /^(VK_\w+_(FILES|FILENAMES|PATH)|(DY)?LD_\w*LIBRARY_PATH|MVK_CONFIG_SHADER_DUMP_DIR)$/;

/** A runner leaves the working folder, so what the user named from there needs its whole path. */
function resolvePaths(environment: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(environment).filter((each) => PATH_VARIABLE.test(each))) {
    const paths = pathList(environment[name]).map((path) => (existsSync(path) ? resolve(path) : path));
    environment[name] = paths.join(delimiter);
  }
}

/** Dawn refuses Debian 12's lavapipe, and SwiftShader lacks tessellation and geometry: each backend gets its own. */
function installedDrivers(backend: Backend): string[] {
  const manifests = installedPrefixes().map(driverManifests);
  const drivers = manifests.find((found) => found.length > 0) ?? [];
  const suited = drivers.filter(
    (path) => path.endsWith('swiftshader_icd.json') === (BACKEND_TRAITS[backend].software === 'swiftshader'),
  );
  return suited.length > 0 ? suited : drivers;
}

/** The whole environment of a runner's process. A driver that the user's own variables name is left in charge. */
export function runnerEnvironment(backend: Backend): NodeJS.ProcessEnv {
  if (!BACKEND_TRAITS[backend].software) return environmentWith([]);
  const { VULKAN_SDK } = process.env;
  const others = process.platform === 'darwin' ? machinePrefixes() : VULKAN_SDK ? [VULKAN_SDK] : [];
  const prefixes = [...installedPrefixes(), ...others];
  const environment = environmentWith(prefixes);
  resolvePaths(environment);
  fixLayerSettings(environment);
  chooseLayers(environment, prefixes);
  if (environment.VK_DRIVER_FILES || environment.VK_ICD_FILENAMES) return environment;
  if (process.platform !== 'linux') {
    // Windows' loader finds the system's drivers in the registry, and macOS's in Homebrew.
    const sdk = VULKAN_SDK ? driverManifests(VULKAN_SDK) : [];
    prepend(environment, 'VK_ADD_DRIVER_FILES', [...sdk, ...installedDrivers(backend)]);
  } else {
    // With no GPU the system's drivers would only slow the start, or put an older lavapipe first.
    prepend(environment, hasGpu() ? 'VK_ADD_DRIVER_FILES' : 'VK_DRIVER_FILES', installedDrivers(backend));
  }
  return environment;
}

/** Thousands of pipelines that never come again would only push a user's own out of the drivers' disk caches. */
export const NO_DRIVER_CACHE = { MESA_SHADER_CACHE_DISABLE: 'true', __GL_SHADER_DISK_CACHE: '0' };

/** In place of the drivers' own caches: Mesa's starts empty in `folder`, and serves one run. */
export function driverCacheIn(folder: string): Record<string, string> {
  return { __GL_SHADER_DISK_CACHE: '0', MESA_SHADER_CACHE_DIR: folder, MESA_SHADER_CACHE_MAX_SIZE: '64M' };
}

/** On a few invocations of a new shader, lavapipe's optimizer and threads cost more than they save. A user's settings stay. */
export function forSmallJobs(): Record<string, string> {
  const { GALLIVM_PERF = 'nopt', LP_NUM_THREADS = '0' } = process.env;
  return { GALLIVM_PERF, LP_NUM_THREADS };
}
