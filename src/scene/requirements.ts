// Tells a requirement that a device lacks from one that no device has. It is asked only after a skip, so a device
// that has an extension newer than our list still runs the scene.
import { STAGES } from '../interface/module.js';
import { hint, nearestTo } from './place.js';
import { HEADER_VERSION, REQUIREMENT_NAMES } from './requirements.generated.js';

const NAMES = [...REQUIREMENT_NAMES.trim().split(/\s+/), ...STAGES.map((stage) => `subgroupSupportedStages.${stage}`)];
const VERSION = /^VK_VERSION_1_\d$/;
const EXTENSION = /^VK_[A-Z0-9]+_\w+$/;
/** More edits than a slip of the hand makes. */
const NEW_NAME_EDITS = 4;

export interface UnknownRequirement {
  /** Its place in the list. */
  readonly index: number;
  /** False for what may be an extension that is newer than our list. */
  readonly isMistake: boolean;
  readonly message: string;
}

export function unknownRequirement(requirements: readonly string[]): UnknownRequirement | undefined {
  const unknown = requirements.filter((name) => !NAMES.includes(name) && !VERSION.test(name));
  const mayBeNew = (name: string): boolean =>
    EXTENSION.test(name) && (nearestTo(name, NAMES)?.edits ?? NEW_NAME_EDITS) >= NEW_NAME_EDITS;
  const mistake = unknown.find((name) => !mayBeNew(name));
  const name = mistake ?? unknown[0];
  if (name === undefined) return undefined;
  const cause = `${name} is unknown: Vulkan's registry (header version ${HEADER_VERSION}) has no such feature or extension`;
  return {
    index: requirements.indexOf(name),
    isMistake: mistake !== undefined,
    message: `${cause}${hint(name, NAMES)}`,
  };
}
