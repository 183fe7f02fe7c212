// Runs `interstage run` on a tenth of the scenes and then on all, and watches each process's memory. Needs `ps`.
// usage: node scripts/bench-scale.js [--scenes 10000] [--backend vulkan] [--jobs 2] [--variants 101]
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { memoryUntilClose, reportMemory } from './bench/memory.js';
import { numberedScene } from './numbered-scene.js';

const defaults = { scenes: '10000', backend: 'vulkan', jobs: '2', variants: '101' };
const { scenes, backend, jobs, variants } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([key, value]) => [key, { type: 'string', default: value }]),
  ),
}).values;

const CLI = fileURLToPath(new URL('../dist/src/cli/bin.cjs', import.meta.url));
const MOST_SLOWDOWN = 1.25;

async function measure(count) {
  const folder = mkdtempSync(join(tmpdir(), 'interstage-scale-'));
  try {
    mkdirSync(join(folder, 'scenes'));
    for (let number = 0; number < count; number++) {
      const scene = numberedScene(number, Number(variants));
      writeFileSync(join(folder, 'scenes', `${number}.scene.yaml`), JSON.stringify(scene));
    }
    const began = performance.now();
    const flags = ['--backend', backend, '--jobs', jobs, '--reporter', 'json=run.json'];
    const child = spawn(process.execPath, [CLI, 'run', ...flags], {
      cwd: folder,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const memory = await memoryUntilClose(child);
    const seconds = (performance.now() - began) / 1000;
    const { results, backends } = JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8'));
    const passed = results.filter(({ status }) => status === 'pass').length;
    return { count, passed, seconds, memory, device: backends[0].device };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

// The first run only fills the caches, so that both of the others find them alike.
await measure(2 * Number(variants));
const small = await measure(Math.ceil(Number(scenes) / 10));
const large = await measure(Number(scenes));
const faults = [];
const each = ({ seconds, count }) => (1000 * seconds) / count;

console.log(
  `${backend} on ${large.device.name} (${large.device.kind}), ${jobs} jobs, ${variants} variants of each shader`,
);
for (const run of [small, large]) {
  console.log(`${run.count} scenes: ${run.seconds.toFixed(1)} s, ${each(run).toFixed(2)} ms each`);
  if (run.passed !== run.count) faults.push(`only ${run.passed} of ${run.count} passed`);
}
if (each(large) > MOST_SLOWDOWN * each(small)) faults.push('time is not linear');
faults.push(...reportMemory(large.memory, /^runner/));
for (const fault of faults) console.log(`fault: ${fault}`);
process.exitCode = faults.length > 0 ? 1 : 0;
