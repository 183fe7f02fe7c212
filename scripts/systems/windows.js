// `npm run test:windows`: the scenes and the tests as a Windows program, with Windows' Node and npm packages, under Wine.
// Wine passes Vulkan on to this machine's driver, with no validation layers; its Direct3D does not serve Dawn. The
// compilers are this machine's, behind bridge.c.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../dist/src/base/files.js';
import { findProgram } from '../../dist/src/compilers/environment.js';
import { ensureSetUp } from '../../dist/src/compilers/setup/ensure.js';
import { runnerEnvironment } from '../../dist/src/harness/runner-environment.js';
import { BootstrapError } from '../bootstrap/checkout.js';
import { CHOSEN, copyCheckout, makeOnce, needPrograms, run, runAll, userEnvironment, workFolder } from './common.js';

const NODE = 'nodejs=22';
const CC = 'x86_64-w64-mingw32-gcc';
const COMPILERS = ['glslc', 'spirv-as', 'spirv-dis', 'spirv-link', 'spirv-opt', 'spirv-val', 'spirv-cross'];

/** Those of files, paths, processes, tools and native calls. The others run the same JavaScript on any system. */
const TESTS = [
  ...['amber', 'api', 'base', 'captures', 'cli', 'compare', 'compilers', 'harness', 'report', 'scene', 'scenes'].map(
    (folder) => `test/${folder}/`,
  ),
  ...['conformance', 'dawn', 'vulkan'].map((name) => `test/runners/${name}`),
  // Its compilers are `sed` and `cat`.
  '--exclude=test/harness/compilers.test.ts',
];

const work = workFolder('windows');
const [node, bridges, prefix] = ['node', 'bridges', 'prefix'].map((name) => join(work, name));
const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;

function fetchNode() {
  const micromamba = findProgram('micromamba');
  if (!micromamba) throw new BootstrapError("test:windows needs micromamba, which fetches Windows' Node");
  const root = join(work, 'mamba');
  const args = ['create', '--quiet', '--yes', '--prefix', node, '--platform', 'win-64', '--override-channels'];
  run(micromamba, [...args, '--channel', 'conda-forge', NODE], {
    env: { ...process.env, MAMBA_ROOT_PREFIX: root, CONDA_PKGS_DIRS: join(root, 'pkgs') },
  });
  rmSync(root, { recursive: true });
}

function makeBridges() {
  const source = packagePath('scripts/systems/bridge.c');
  const programs = COMPILERS.map((name) => [name, JSON.stringify(findProgram(name))]);
  return makeOnce(bridges, `${programs}\n${readFileSync(source)}`, () => {
    mkdirSync(bridges);
    for (const [name, path] of programs) {
      run(CC, ['-O1', '-s', '-municode', `-DPROGRAM=${path}`, source, '-o', join(bridges, `${name}.exe`)]);
    }
  });
}

/** Wine reaches Vulkan through X. */
async function startDisplay() {
  const args = ['-displayfd', '3', '-screen', '0', '64x64x24', '-nolisten', 'tcp', '-noreset'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const [number] = await Promise.race([once(server.stdio[3], 'data'), once(server, 'exit')]);
  if (!Buffer.isBuffer(number)) throw new BootstrapError('Xvfb did not start');
  return { server, display: `:${String(number).trim()}` };
}

function wineEnvironment(display) {
  const { LD_LIBRARY_PATH, VK_DRIVER_FILES, VK_ADD_DRIVER_FILES } = runnerEnvironment('vulkan');
  return {
    ...userEnvironment(),
    ...{ LD_LIBRARY_PATH, VK_DRIVER_FILES, VK_ADD_DRIVER_FILES, DISPLAY: display },
    // The Windows program has a cache folder of its own, and can install nothing.
    ...{ XDG_CACHE_HOME: undefined, INTERSTAGE_NO_SETUP: '1' },
    WINEPREFIX: prefix,
    WINEPATH: [node, bridges].map(windowsPath).join(';'),
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree=;mshtml=',
    DAWNNODE_BACKEND: 'vulkan',
    INTERSTAGE_TEST_SYSTEM: 'wine',
  };
}

function makePrefix(env) {
  run('wine', ['wineboot', '--init'], { env });
  run('wine', ['winecfg', '-v', 'win10'], { env });
  run('wineserver', ['--wait'], { env });
  // TypeScript's compiler is a Go program, and needs one function of a library that Wine 8 lacks.
  const exports = join(work, 'bcryptprimitives.def');
  writeFileSync(exports, 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n');
  run(CC, [
    '-shared',
    '-nostdlib',
    '-Wl,-e,0',
    exports,
    '-o',
    join(prefix, 'drive_c/windows/system32/bcryptprimitives.dll'),
  ]);
}

/** Windows' Node cannot write to a Linux pipe, so its output goes to a file, which `tail` shows. */
async function npmRun(env, cwd, script, args) {
  const log = join(work, `${script}.log`);
  const file = openSync(log, 'w');
  const npm = windowsPath(join(node, 'node_modules/npm/bin/npm-cli.js'));
  const wine = spawn('wine', ['node', npm, 'run', script, '--', ...args], { cwd, env, stdio: ['ignore', file, file] });
  closeSync(file);
  const tail = spawn('tail', ['-c', '+1', '-f', `--pid=${wine.pid}`, log], { stdio: ['ignore', 1, 2] });
  const [[status]] = await Promise.all([once(wine, 'exit'), once(tail, 'exit')]);
  return status;
}

needPrograms({ wine: ['wine', 'wine64'], Xvfb: ['xvfb'], [CC]: ['gcc-mingw-w64-x86-64-win32'] });
await ensureSetUp();
await makeOnce(node, NODE, fetchNode);
await makeBridges();
const checkout = await copyCheckout(work, 'win32', 'x64');
// A whole run also tries the build, as in a fresh clone.
if (CHOSEN.length === 0) rmSync(join(checkout, 'dist'), { recursive: true });
const { server, display } = await startDisplay();
const env = wineEnvironment(display);
try {
  await makeOnce(prefix, 'Windows 10', () => makePrefix(env));
  // Under Wine, Dawn finds the loader beside node.exe and not in System32.
  copyFileSync(join(prefix, 'drive_c/windows/system32/vulkan-1.dll'), join(node, 'vulkan-1.dll'));
  await runAll((script, args) => npmRun(env, checkout, script, args), { backends: 'dawn,vulkan', tests: TESTS });
} finally {
  // Ends whatever still runs in this prefix, and nothing else.
  await once(spawn('wineserver', ['--kill'], { env, stdio: 'ignore' }), 'exit');
  server.kill();
}
