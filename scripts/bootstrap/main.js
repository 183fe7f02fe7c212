// The body of the npm scripts: `node scripts/bootstrap/main.js TASK [ARGUMENTS]`.
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BootstrapError, ensureBuilt } from './checkout.js';
import { hasOperand, restoreFlags } from './npm-flags.js';

const root = new URL('../..', import.meta.url);
const load = (path) => import(new URL(path, root));
const CLI = 'dist/src/cli/bin.cjs';

/** In this process, so that signals and the exit code need no passing on. */
function become(program, args) {
  process.argv = [process.execPath, fileURLToPath(new URL(program, root)), ...args];
  return load(program);
}

/** npm runs a script in the package's root; paths mean what they meant where the user stood. */
const goToUser = () => process.chdir(process.env.INIT_CWD ?? '.');

function bench(name, args) {
  goToUser();
  return become(`scripts/bench/${name}.js`, args);
}

async function gpuTest(args) {
  goToUser();
  const [{ Command }, { define }, { BACKENDS }] = await Promise.all([
    import('commander'),
    load('dist/src/cli/run.js'),
    load('dist/src/job/runner.js'),
  ]);
  const command = new Command();
  define(command);
  const restored = restoreFlags(args, process.env, command.options, BACKENDS);
  const home = relative('.', fileURLToPath(root));
  const scenes = home && !hasOperand(restored, command.options) ? [join(home, 'scenes')] : [];
  await become(CLI, ['run', ...scenes, ...restored]);
}

const TASKS = {
  build: () => {},
  // Each of these sets up the drivers and tools itself.
  test: (args) => become('node_modules/vitest/vitest.mjs', ['run', ...args]),
  'gpu-test': gpuTest,
  bench: (args) => bench('amber', args),
  'bench:interfaces': (args) => bench('interfaces', args),
  'test:windows': (args) => become('scripts/systems/windows.js', args),
  'test:arm64': (args) => become('scripts/systems/arm64.js', args),
};

try {
  const [task, ...args] = process.argv.slice(2);
  await ensureBuilt();
  await TASKS[task](args);
} catch (error) {
  if (!(error instanceof BootstrapError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
}
