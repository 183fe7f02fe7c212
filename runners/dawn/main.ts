import { serve } from '../../src/job/runner.js';
import { caveatOfSystem, explainLoadFailure } from './binary.js';

void serve(async (options) => {
  // Loaded inside `serve`, so that a binary which does not load is reported.
  await import('webgpu').catch((error: unknown) => Promise.reject(explainLoadFailure(error)));
  const runner = await (await import('./runner.js')).openDawn(options);
  return { report: { ...runner.report, caveat: caveatOfSystem() }, run: (job) => runner.run(job) };
});
