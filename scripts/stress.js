// Kills and stalls real runners at random moments, and checks that no result is lost, doubled or wrongly blamed.
// usage: node scripts/stress.js [--disturbances 1000] [--backend vulkan] [--jobs 2] [--timeout 3000] [--seed 1]
import { subscribe } from 'node:diagnostics_channel';
import { parseArgs } from 'node:util';
import { ensureSetUp } from '../dist/src/compilers/setup/ensure.js';
import { countStatuses } from '../dist/src/harness/result.js';
import { runSuite } from '../dist/src/harness/suite.js';
import { sceneFrom } from '../dist/src/scene/load.js';
import { numberedScene } from './numbered-scene.js';

const defaults = { disturbances: '1000', backend: 'vulkan', jobs: '2', timeout: '3000', seed: '1' };
const { backend, ...numbers } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([key, value]) => [key, { type: 'string', default: value }]),
  ),
}).values;
const [wanted, jobs, timeout] = [numbers.disturbances, numbers.jobs, numbers.timeout].map(Number);

const SCENES_PER_DISTURBANCE = 8;
const LARGEST_ROUND = 800;
/** Windows cannot stop a process without ending it. */
const CAN_STALL = process.platform !== 'win32';
const STALL_EVERY = 10;

let state = Number(numbers.seed);
function random(below) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * below);
}

const runners = [];
subscribe('child_process', ({ process: child }) => {
  child.once('spawn', () => /runners.\w+.main\.js$/.test(child.spawnargs[1]) && runners.push(child));
});
const isAlive = ({ exitCode, signalCode }) => exitCode === null && signalCode === null;

const totals = { kills: 0, stalls: 0, scenes: 0, pass: 0, crash: 0, timeout: 0 };
const disturbed = new Set();
const faults = [];

/** Any runner will do: busy, idle or still starting. */
function disturb() {
  const victims = runners.filter((runner) => isAlive(runner) && !disturbed.has(runner));
  if (victims.length === 0 || disturbed.size >= wanted) return;
  const victim = victims[random(victims.length)];
  disturbed.add(victim);
  const stall = CAN_STALL && disturbed.size % STALL_EVERY === 3;
  victim.kill(stall ? 'SIGSTOP' : 'SIGKILL');
  totals[stall ? 'stalls' : 'kills']++;
}

async function round() {
  const before = { ...totals };
  const length = Math.min(LARGEST_ROUND, (wanted - disturbed.size + 2) * SCENES_PER_DISTURBANCE);
  const scenes = Array.from({ length }, () => String(totals.scenes++));
  const { results } = await runSuite(scenes, {
    ...{ backends: [backend], jobs, timeout },
    load: (name) => sceneFrom(numberedScene(Number(name)), { file: name }),
    listener: { result: () => random(SCENES_PER_DISTURBANCE) === 0 && setTimeout(disturb, random(10)) },
  });
  const seen = new Set(results.map(({ scene }) => scene));
  if (results.length !== length || !scenes.every((scene) => seen.has(scene))) {
    faults.push(`${length} scenes gave ${results.length} results for ${seen.size} scenes`);
  }
  // Each scene expects its own values, so an answer that went to the wrong scene is a `fail`.
  for (const { scene, status, message } of results) {
    if (!['pass', 'crash', 'timeout'].includes(status)) faults.push(`scene ${scene}: ${status}: ${message}`);
  }
  const counts = countStatuses(results);
  if (counts.crash > totals.kills - before.kills) faults.push('more scenes crashed than runners were killed');
  if (counts.timeout > totals.stalls - before.stalls) faults.push('more scenes timed out than runners were stalled');
  if (runners.some(isAlive)) faults.push('a runner was left behind');
  for (const status of ['pass', 'crash', 'timeout']) totals[status] += counts[status];
}

await ensureSetUp();
while (disturbed.size < wanted && faults.length === 0) {
  await round();
  console.error(`${disturbed.size} of ${wanted} disturbances`);
}
console.log(JSON.stringify({ backend, ...totals, faults }));
process.exitCode = faults.length > 0 ? 1 : 0;
