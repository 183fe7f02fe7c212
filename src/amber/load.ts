import { BACKEND_TRAITS } from '../backends/backends.js';
import { Unsupported } from '../base/errors.js';
import { decodeText, readBytes } from '../base/files.js';
import type { Script } from '../prepare/script.js';
import type { Scene } from '../scene/scene.js';
import { MAX_TEXT_BYTES } from './buffers.js';
import { lower } from './lower.js';
import { parseAmber } from './parse.js';

/** A constant bias counts in steps of the format, and elsewhere "24 plus" may be a 32-bit float. */
function refuseInexactDepth({ commands, images }: Script): void {
  for (const command of commands) {
    const target = command.kind === 'draw' ? command.depthStencil : undefined;
    if (target?.depthBias?.constant && images[target.image]?.format.startsWith('depth24plus')) {
      throw new Unsupported('a constant depth bias needs a depth of exactly 24 bits, which only Vulkan promises');
    }
  }
}

/** Throws a `UserError` for a mistake in the file, and `Unsupported` for a part of Amber that we leave out. */
export async function loadAmber(file: string): Promise<Scene> {
  const testCase = lower(await parseAmber(file, decodeText(readBytes(file, MAX_TEXT_BYTES))));
  return {
    caseFor(backend) {
      if (!BACKEND_TRAITS[backend].exactDepth24) refuseInexactDepth(testCase.script);
      return testCase;
    },
  };
}
