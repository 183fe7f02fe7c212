import type { Command } from 'commander';
import { UserError } from '../base/errors.js';
import { isLink } from '../base/output.js';

const DEFAULT_FOLDER = 'interstage-results';

/** The default folder may have come with a stranger's scene, so it may be a link only if the user names it. */
export function addOutputDirOption(command: Command, description: string): Command {
  return command.option('--output-dir <folder>', description, DEFAULT_FOLDER).hook('preAction', () => {
    if (command.getOptionValueSource('outputDir') !== 'default' || !isLink(DEFAULT_FOLDER)) return;
    throw new UserError(`${DEFAULT_FOLDER} is a link; to write where it leads, pass --output-dir ${DEFAULT_FOLDER}`);
  });
}
