// Times interstage beside Google's Amber, as whole processes on one Vulkan device with the validation layers off.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Command } from 'commander';
import { UserError } from '../../dist/src/base/errors.js';
import { packagePath } from '../../dist/src/base/files.js';
import { wholeNumber } from '../../dist/src/cli/options.js';
import { ensureSetUp } from '../../dist/src/compilers/setup/ensure.js';
import { findFiles } from '../../dist/src/harness/discover.js';
import { runnerEnvironment } from '../../dist/src/harness/runner-environment.js';
import { median, printTable } from './figures.js';

const RUN = [packagePath('dist/src/cli/bin.cjs'), 'run', '--backend', 'vulkan', '--no-validation'];
const NO_DRIVER_CACHE = { MESA_SHADER_CACHE_DISABLE: 'true' };
/** For Amber on one file, which it may hang on. */
const PATIENCE = 60_000;

/** What runs files, as a program, its arguments and its environment. Each has a driver's cache of its own. */
function contenders(amber, changed, scratch) {
  // It slows Node's start, and nothing here opens a connection.
  const { NODE_EXTRA_CA_CERTS: _, ...plain } = process.env;
  const amberAt = (name, path) => ({
    name,
    program: resolve(path),
    args: () => ['-d'],
    env: runnerEnvironment('vulkan'),
  });
  return [
    {
      name: 'interstage',
      program: process.execPath,
      args: (warm) => (warm ? RUN : [...RUN, '--no-cache']),
      env: plain,
    },
    amberAt('Amber', amber),
    ...(changed ? [amberAt('changed Amber', changed)] : []),
  ].map((each) => {
    const { MESA_SHADER_CACHE_DISABLE: _, ...env } = each.env;
    return { ...each, env: { ...env, MESA_SHADER_CACHE_DIR: join(scratch, each.name) } };
  });
}

function start({ program, env }, args, warm, timeout) {
  const options = { env: { ...env, ...(warm ? {} : NO_DRIVER_CACHE) }, encoding: 'utf8', maxBuffer: 2 ** 28, timeout };
  const began = performance.now();
  const ended = spawnSync(program, args, options);
  if (ended.error && ended.error.code !== 'ETIMEDOUT') {
    throw new UserError(`cannot run ${program}: ${ended.error.message}`);
  }
  return { ...ended, time: performance.now() - began };
}

/** A run counts only if it passed every file. */
function time(contender, files, warm) {
  const { status, stdout, stderr, time } = start(contender, [...contender.args(warm), ...files], warm);
  if (status === 0 && new RegExp(`^(Summary: )?${files.length} pass`, 'm').test(stdout)) return time;
  throw new UserError(`${contender.name} did not pass all ${files.length} files:\n${(stdout + stderr).slice(-2000)}`);
}

/** The files that both pass, and the device. */
function choose([ours, amber], found) {
  const passed = found.filter((file) => start(amber, ['-d', file], true, PATIENCE).status === 0);
  if (passed.length === 0) throw new UserError(`Amber passes none of the ${found.length} files`);
  const { stdout, stderr } = start(ours, [...RUN, '--reporter', 'json', ...passed], true);
  if (!stdout) throw new UserError(`interstage did not run: ${stderr}`);
  const { results } = JSON.parse(stdout);
  const { device } = results[0];
  if (!start(amber, ['-d', '-V', passed[0]], true).stdout.includes(device.name)) {
    throw new UserError(`Amber does not choose ${device.name}; set VK_DRIVER_FILES to one driver`);
  }
  const files = results.filter(({ status }) => status === 'pass').map(({ scene }) => scene);
  console.log(`Amber passes ${passed.length} of ${found.length} files, and interstage ${files.length} of those.`);
  for (const { scene, status } of results) if (status !== 'pass') console.log(`  left out: ${scene} (${status})`);
  if (files.length === 0) throw new UserError('no file is left to time');
  return { files, device };
}

/** Each contender's times. They take turns, so that a change in the machine's mood falls on all. */
function race(all, batches, warm) {
  const rounds = batches.map((files) => all.map((contender) => time(contender, files, warm)));
  return all.map((_, index) => rounds.map((round) => round[index]));
}

function printRaces(all, races) {
  const show = (times) => {
    const [middle, least, most] = [median(times), Math.min(...times), Math.max(...times)].map(Math.round);
    return `${middle} (${least}-${most})`;
  };
  const rows = all.map(({ name }, index) => [`${name}, ms`, ...races.map(({ times }) => show(times[index]))]);
  const ratios = all
    .slice(1)
    .map(({ name }, index) => [
      `times as fast as ${name}`,
      ...races.map(({ times }) => (median(times[index + 1]) / median(times[0])).toFixed(2)),
    ]);
  printTable([['median (least-most)', ...races.map(({ title }) => title)], ...rows, ...ratios]);
}

function printPhases(ours, files) {
  const columns = [false, true].map((warm) => {
    const args = [packagePath('scripts/bench/phases.js'), warm ? 'warm' : 'cold', ...files];
    const { status, stdout, stderr } = start(ours, args, warm);
    if (status !== 0) throw new UserError(`the phases could not be timed: ${stderr}`);
    return JSON.parse(stdout);
  });
  const rows = Object.keys(columns[0]).map((phase) => [phase, ...columns.map((each) => Math.round(each[phase]))]);
  printTable([["interstage's phases, in turn with no overlap, ms", 'caches off', 'warm'], ...rows]);
}

function bench(all, found, runs) {
  const load = loadavg()[0].toFixed(1);
  const { files, device } = choose(all, found);
  console.log(`${device.name} (${device.kind}; ${device.driver})`);
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, load ${load} before; Node ${process.version}`);
  const batches = Array.from({ length: runs }, () => files);
  const cold = race(all, batches, false);
  race(all, [files], true);
  const warm = race(all, batches, true);
  const singles = files.map((file) => [file]);
  const alone = race(all, singles, true);
  printRaces(all, [
    { title: `${files.length} files, caches off`, times: cold },
    { title: `${files.length} files, warm`, times: warm },
    { title: 'each file alone, warm', times: alone },
  ]);
  const shares = files.map((_, index) => alone[0][index] / alone[1][index]);
  const worst = Math.max(...shares);
  console.log(
    `\nOne file takes ${median(shares).toFixed(2)} times Amber's time at the median, and at most 1.5 times for ` +
      `${shares.filter((share) => share <= 1.5).length} of ${files.length}; the worst is ${worst.toFixed(2)}, ` +
      `for ${basename(files[shares.indexOf(worst)])}.`,
  );
  printPhases(all[0], files);
}

const command = new Command('npm run bench --')
  .argument('<amber>', 'the Amber binary')
  .argument('<paths...>', 'Amber files, or folders of them')
  .option('--changed <amber>', 'a second Amber binary, such as one that keeps its compiler alive')
  .option('--runs <count>', 'times to run each batch', wholeNumber(1, 1000), 5)
  .parse();

const scratch = mkdtempSync(join(tmpdir(), 'interstage-bench-'));
try {
  const [amber, ...paths] = command.args;
  const { changed, runs } = command.opts();
  const found = findFiles(paths, /\.amber$/i);
  await ensureSetUp();
  bench(contenders(amber, changed, scratch), found, runs);
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
