import { serve } from '../../src/job/runner.js';
import { caveatOfSystem } from './binary.js';

void serve(async (options) => {
  // Loaded inside `serve`, so that a binary which does not load is reported.
  const runner = await (await import('./runner.js')).openDawn(options);
  return { report: { ...runner.report, caveat: caveatOfSystem() }, run: (job) => runner.run(job) };
});
