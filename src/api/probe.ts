// Probing from code. The harness is loaded by the first call.
import { findSources } from '../captures/sources.js';
import type { ProbeOptions, ProbeReport } from './probe-types.js';
import { checkOptions } from './run.js';
import type { ShaderInput } from './shaders.js';

/** Measures which output reaches each input: in one pipeline's shader files, or in each pipeline that `check` would take. */
export async function probe(inputs: readonly ShaderInput[], options: ProbeOptions = {}): Promise<ProbeReport> {
  checkOptions(options);
  const { probeSources } = await import('./probe-sources.js');
  return probeSources(findSources(inputs), options);
}
