// Tint's command line.
import { commandTranslation } from './command.js';
import { LACKS } from './refusals.js';
import type { Language } from './source.js';
import { requiredTool } from './tool.js';
import type { Translation } from './under-test.js';

/** A build may leave a writer out, as Debian's does that for MSL. */
export const TINT_LACKS = new RegExp(
  `${LACKS.source}|Failed to parse SPIR-V: unhandled|for option '--format'|not enabled in tint build`,
  'i',
);

export function tintTranslation(from: Language, to: Language): Translation {
  // SPIR-V may take a derivative anywhere, and WGSL only where it is told that it may.
  const flags = from === 'spirv' ? ['--allow-non-uniform-derivatives', 'true'] : [];
  return commandTranslation('tint', {
    ...{ from, to, needsFixedConstants: from === 'wgsl' },
    commandLine: ({ entryPoint }, { input, output }) => {
      const entry = from === 'wgsl' ? ['--entry-point', entryPoint] : [];
      return { words: [requiredTool('tint').path, input, '--format', to, ...entry, ...flags, '-o', output] };
    },
  });
}
