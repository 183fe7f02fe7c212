// Imported first by the launcher: a runner takes longer to open its device than the command line takes to load, so
// those that `run` is likely to want start now. See "Start-up" in docs/architecture.md.
import { forkAhead, launchOf } from '../harness/fork.js';
import { BACKENDS } from '../job/runner.js';

const [command, ...args] = process.argv.slice(2);
const unsure = /^(-h|--help|--list|--device|--last-failed|--require-hardware)/;

if (command === 'run' && !args.some((arg) => unsure.test(arg))) {
  const words = args.flatMap((arg) => arg.split(/[=,]/));
  const named = BACKENDS.filter((backend) => words.includes(backend));
  const options = { validation: !args.includes('--no-validation'), cache: !args.includes('--no-cache') };
  for (const backend of words.includes('--backend') ? named : BACKENDS) forkAhead(launchOf(backend, options));
}
