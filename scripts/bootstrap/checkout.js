// Brings a checkout to a built state. It runs before anything is installed, so it uses Node alone, and it writes
// only to standard error.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCE_FOLDERS = ['src', 'runners'];
const STAMP = 'dist/.stamp';
const BUNDLER = 'scripts/bootstrap/bundle.js';
const LOCK = '.bootstrap.lock';

export class BootstrapError extends Error {}

function readIfThere(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

function run(root, what, program, args) {
  const { status, signal, error } = spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new BootstrapError(`${what} failed: ${error?.message ?? signal ?? `exit code ${status}`}`);
}

/** npm writes its own copy of the lock file last, so an interrupted install has none. */
function isInstalled(root) {
  const [wanted, installed] = ['package-lock.json', 'node_modules/.package-lock.json'].map(
    (file) => JSON.parse(readIfThere(join(root, file)) ?? '{}').packages ?? {},
  );
  return Object.entries(wanted).every(
    ([path, { version, optional }]) =>
      path === '' || optional || (installed[path]?.version === version && existsSync(join(root, path))),
  );
}

function install(root) {
  console.error('setup: installing the npm packages');
  // No package needs its install script, and our own `prepare` would start this again. The last three undo settings
  // that an outer npm hands down.
  const args = ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--include=dev', '--no-global', '--no-dry-run'];
  // naga-wasm declares Node 24, and runs on 20: npm's warning of that would only alarm.
  args.push('--no-engine-strict', '--loglevel=error');
  const { npm_execpath: outer = '' } = process.env;
  const beside = join(process.execPath, '../node_modules/npm/bin/npm-cli.js');
  // On Windows `npm` is a batch file, which starts only through a shell.
  const script = [outer, beside].find((path) => path.endsWith('npm-cli.js') && existsSync(path));
  run(root, 'npm ci', script ? process.execPath : 'npm', script ? [script, ...args] : args);
}

function filesIn(root, folder) {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(root, `${folder}/${entry.name}`) : [`${folder}/${entry.name}`],
  );
}

function sourcesOf(root) {
  return SOURCE_FOLDERS.flatMap((folder) => filesIn(root, folder)).filter((file) => /\.c?ts$/.test(file));
}

/** Code for a browser has a project of its own, so that the DOM's types stay out of the rest. */
function projectsOf(root) {
  return [...filesIn(root, 'src').filter((file) => file.endsWith('/tsconfig.json')), 'tsconfig.json'];
}

/** Names, sizes and times: a file that was added, removed or put back to an older version changes it too. */
function digestOf(root, files) {
  const hash = createHash('sha256');
  for (const file of files.sort()) {
    const { size, mtimeMs } = statSync(join(root, file));
    // A copy keeps its time only to the millisecond.
    hash.update(`${file} ${size} ${Math.round(mtimeMs)}\n`);
  }
  return hash.digest('hex');
}

const bundlersOf = (root) => [BUNDLER].filter((file) => existsSync(join(root, file)));
const inputsDigest = (root) =>
  digestOf(root, [...sourcesOf(root), ...projectsOf(root), ...bundlersOf(root), 'package-lock.json']);
const outputsOf = (root) => filesIn(root, 'dist').filter((file) => file !== STAMP);

function isBuilt(root) {
  return readIfThere(join(root, STAMP)) === `${inputsDigest(root)} ${digestOf(root, outputsOf(root))}`;
}

function build(root) {
  console.error('setup: building');
  // Taken first, so that an edit during the build leaves it stale.
  const inputs = inputsDigest(root);
  const sources = new Set(sourcesOf(root));
  for (const output of outputsOf(root)) {
    if (!sources.has(output.replace(/^dist\/(.*?)\.(d\.ts|js)$/, '$1.ts'))) rmSync(join(root, output));
  }
  for (const project of projectsOf(root)) {
    run(root, 'the build', process.execPath, ['node_modules/typescript/bin/tsc', '--project', project]);
  }
  for (const bundler of bundlersOf(root)) run(root, 'bundling', process.execPath, [bundler]);
  const { bin = {} } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  for (const program of Object.values(bin)) chmodSync(join(root, program), 0o755);
  writeFileSync(join(root, STAMP), `${inputs} ${digestOf(root, outputsOf(root))}`);
}

function isRunning(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Two commands started at once must not run `npm ci` over each other. */
async function takeLock(lock) {
  for (let tries = 0; ; tries++) {
    try {
      return writeFileSync(lock, String(process.pid), { flag: 'wx' });
    } catch (error) {
      if (error.code !== 'EEXIST') throw new BootstrapError(`cannot write in the checkout: ${error.message}`);
    }
    if (tries === 1) console.error(`setup: waiting for the install or build that holds ${lock}`);
    await new Promise((resolve) => setTimeout(resolve, 200));
    const holder = readIfThere(lock);
    if (holder !== undefined && !(Number(holder) > 0 && isRunning(Number(holder)))) rmSync(lock, { force: true });
  }
}

/** Installs and builds, each only if it is missing or stale. */
export async function ensureBuilt({ root = ROOT, mayInstall = true } = {}) {
  if (Number.parseInt(process.versions.node, 10) < 20) {
    throw new BootstrapError(`interstage needs Node 20 or later, and this is ${process.version}`);
  }
  const lock = join(root, LOCK);
  if (!existsSync(lock) && isInstalled(root) && isBuilt(root)) return;
  await takeLock(lock);
  try {
    if (mayInstall && !isInstalled(root)) install(root);
    if (!isBuilt(root)) build(root);
  } finally {
    rmSync(lock, { force: true });
  }
}
