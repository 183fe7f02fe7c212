// What `test:windows` and `test:arm64` share. Each keeps what it downloads in the cache folder, for the next run.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../dist/src/base/files.js';
import { cacheDirectory, findProgram } from '../../dist/src/compilers/environment.js';
import { BootstrapError } from '../bootstrap/checkout.js';

/** The arguments of the command line, which choose tests. */
export const CHOSEN = process.argv.slice(2);

/** Milliseconds for one test. Every process is many times slower to start than on the machine itself. */
const PATIENCE = 900_000;

export function say(message) {
  console.error(`[${Math.round(process.uptime())} s] ${message}`);
}

export function run(program, args, options = {}) {
  const { status, signal, error } = spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) throw new BootstrapError(`${program} failed: ${error?.message ?? signal ?? `exit code ${status}`}`);
}

export function workFolder(name) {
  if (process.platform !== 'linux' || process.arch !== 'x64' || !findProgram('apt-get')) {
    throw new BootstrapError(`test:${name} needs Debian on x64`);
  }
  const folder = join(cacheDirectory(), 'systems', name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** `packages` gives Debian's packages for each program. This alone needs root, and only if one is missing. */
export function needPrograms(packages) {
  const missing = Object.entries(packages).flatMap(([program, names]) => (findProgram(program) ? [] : names));
  if (missing.length === 0) return;
  say(`installing ${missing.join(', ')}`);
  const [first, ...apt] = [
    ...(process.getuid() === 0 ? [] : ['sudo']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
  ];
  run(first, [...apt, '-qq', 'update']);
  run(first, [...apt, '-qq', 'install', '--yes', '--no-install-recommends', ...missing]);
}

/** Makes `folder` afresh, unless it was finished before with the same `recipe`. */
export async function makeOnce(folder, recipe, make) {
  const stamp = `${folder}.done`;
  if (existsSync(folder) && existsSync(stamp) && readFileSync(stamp, 'utf8') === recipe) return;
  say(`making ${folder}`);
  for (const path of [stamp, folder]) rmSync(path, { recursive: true, force: true });
  await make();
  writeFileSync(stamp, recipe);
}

/** A copy of the working tree and its build, with the npm packages of another system. */
export async function copyCheckout(work, os, cpu) {
  const checkout = join(work, 'checkout');
  mkdirSync(checkout, { recursive: true });
  for (const name of readdirSync(checkout)) {
    if (!name.startsWith('node_modules')) rmSync(join(checkout, name), { recursive: true });
  }
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = execFileSync('git', listing, { cwd: packagePath(), encoding: 'utf8' }).split('\0');
  for (const file of [...files, 'dist']) {
    if (!file || !existsSync(packagePath(file))) continue;
    // With their times, by which the build knows that it is not stale.
    cpSync(packagePath(file), join(checkout, file), { preserveTimestamps: true, dereference: true, recursive: true });
  }
  const args = ['ci', `--os=${os}`, `--cpu=${cpu}`, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  await makeOnce(join(checkout, 'node_modules'), readFileSync(packagePath('package-lock.json'), 'utf8'), () =>
    run('npm', [...args, '--prefer-offline', '--include=dev'], { cwd: checkout, env: userEnvironment() }),
  );
  return checkout;
}

/** Less what the outer npm says of this checkout. */
export function userEnvironment() {
  const isOuter = (name) => /^(npm_(?!config)|npm_config_(local_prefix|user_agent)|INIT_CWD$|NODE$)/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOuter(name)));
}

/**
 * Runs the scenes and then the tests, through `task(name, args)`, which gives an exit code. Arguments on the command
 * line go to Vitest, and then no scene is run.
 */
export async function runAll(task, { backends, tests }) {
  const scenes = ['gpu-test', ['--backend', backends, '--timeout', '10m']];
  const vitest = (args) => ['test', [`--testTimeout=${PATIENCE}`, `--hookTimeout=${PATIENCE}`, ...args]];
  const steps = CHOSEN.length > 0 ? { tests: vitest(CHOSEN) } : { scenes, tests: vitest(tests) };
  for (const [title, [name, args]] of Object.entries(steps)) {
    say(`running the ${title}`);
    const status = await task(name, args);
    say(`the ${title} ${status === 0 ? 'passed' : 'FAILED'}`);
    if (status !== 0) process.exitCode = 1;
  }
}
