// Keeps the user's and the scene's settings from the validation layers, where they could switch a check off unseen or
// name a file to write. The layers read a variable first, then a settings file, and only then what we pass them.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { packagePath } from '../base/files.js';
import { machinePrefixes, prepend } from '../compilers/environment.js';

/** Each of these, before a setting's name, makes a variable that the layers read. So does `VK_` alone. */
const PREFIX = /^VK_(LAYER|KHRONOS_VALIDATION|VALIDATION)_/i;

/** Settings that can only add checks, and the loader's own `VK_LAYER_PATH`. */
const HARMLESS = /^(PATH|ENABLES|VALIDATE_(SYNC|GPU_BASED|BEST_PRACTICES\w*)|SYNCVAL_\w+|(GPUAV|PRINTF)_ENABLE)$/i;

/** Stated outright, since no variable hides the file that vkconfig names in the Windows registry. */
const FIXED: Readonly<Record<string, string>> = {
  VALIDATE_CORE: 'true',
  CHECK_SHADERS: 'true',
  CHECK_SHADERS_CACHING: 'false',
  CHECK_COMMAND_BUFFER: 'true',
  CHECK_IMAGE_LAYOUT: 'true',
  CHECK_OBJECT_IN_USE: 'true',
  OBJECT_LIFETIME: 'true',
  STATELESS_PARAM: 'true',
  DEBUG_DISABLE_SPIRV_VAL: 'false',
  PRINTF_ONLY_PRESET: 'false',
  ENABLE_MESSAGE_LIMIT: 'false',
  DUPLICATE_MESSAGE_LIMIT: '0',
  // An empty value would count as unset.
  MESSAGE_ID_FILTER: 'none',
  LOG_FILENAME: 'stdout',
};

export function fixLayerSettings(environment: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(environment)) {
    if (PREFIX.test(name) && !HARMLESS.test(name.replace(PREFIX, ''))) delete environment[name];
  }
  delete environment.VK_DISABLES;
  for (const [setting, value] of Object.entries(FIXED)) environment[`VK_LAYER_${setting}`] = value;

  // Older layers add a file's settings to the variables', so they must find no file. This folder has none.
  const folder = packagePath('dist');
  environment.VK_LAYER_SETTINGS_PATH = folder;
  const dataHome = environment.XDG_DATA_HOME || join(homedir(), '.local/share');
  if (!existsSync(join(dataHome, 'vulkan/settings.d/vk_layer_settings.txt'))) return;
  // vkconfig's file outranks that variable. The loader still finds the folder's drivers and layers, in the same order.
  const shared = [...machinePrefixes(), '/usr/local', '/usr'].map((prefix) => join(prefix, 'share'));
  environment.XDG_DATA_DIRS ||= shared.join(delimiter);
  prepend(environment, 'XDG_DATA_DIRS', [dataHome]);
  environment.XDG_DATA_HOME = folder;
}
