// Comparing what shaders compute, from code. The harness is loaded by the first call.
import { findSources } from '../captures/sources.js';
import type { DiffOptions, DiffResult } from './diff-types.js';
import { checkOptions } from './run.js';
import type { ShaderInput } from './shaders.js';

/** Runs each pipeline that `check` would take, with invented inputs, on a reference and through a compiler. */
export async function diff(inputs: readonly ShaderInput[], options: DiffOptions = {}): Promise<DiffResult> {
  checkOptions(options);
  const { diffSources } = await import('./diff-sources.js');
  return diffSources(findSources(inputs), options, {
    warn: (message) => process.emitWarning(message, 'InterstageWarning'),
  });
}
