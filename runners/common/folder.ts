import { dirname } from 'node:path';

/**
 * Layers and drivers read settings from the working folder (`vk_layer_settings.txt`, `SwiftShader.ini`), and those
 * can name files to write. A scene's folder is not to be trusted with that, so a runner works in its own.
 */
export function leaveWorkingFolder(): void {
  process.chdir(dirname(process.argv[1] ?? process.execPath));
}
