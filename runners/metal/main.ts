import { serve } from '../../src/job/runner.js';

void serve(async (options) => {
  if (process.platform !== 'darwin') return (await import('./stand-in/supervisor.js')).superviseStandIn(options);
  const [{ openAppleMetal }, { createRunner }] = await Promise.all([import('./apple.js'), import('./runner.js')]);
  return createRunner(openAppleMetal(options), options.device);
});
