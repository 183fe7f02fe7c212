// Watches the resident memory of a command and its children. Needs `ps`.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';

const MOST_MEGABYTES = 500;
const MOST_GROWTH = 1.15;
const SAMPLE_EVERY = 500;

/** The harness and its children, each with its resident megabytes. */
function processesOf(root) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,args='], { encoding: 'utf8' }).split('\n');
  return rows.flatMap((row) => {
    const [pid, parent, kibibytes] = row.trim().split(/\s+/, 3).map(Number);
    if (pid !== root && parent !== root) return [];
    const role = pid === root ? 'harness' : row.includes('/runners/') ? 'runner' : 'compiler';
    return [{ name: `${role} ${pid}`, megabytes: (kibibytes * 1024) / 1e6 }];
  });
}

/** Each process's samples, by its role and its number. */
export async function memoryUntilClose(child) {
  const memory = new Map();
  const sampler = setInterval(() => {
    for (const { name, megabytes } of processesOf(child.pid))
      memory.set(name, [...(memory.get(name) ?? []), megabytes]);
  }, SAMPLE_EVERY);
  await once(child, 'close');
  clearInterval(sampler);
  return memory;
}

/** Prints each lasting process's peaks, and gives the faults. Those that `flat` matches must not grow. */
export function reportMemory(memory, flat) {
  return [...memory].flatMap(([name, samples]) => {
    if (samples.length < 4) return [];
    // A collector's sawtooth is no growth, so peaks are compared.
    const peakUpTo = (share) => Math.max(...samples.slice(0, Math.ceil(samples.length * share)));
    const peaks = [0.25, 0.5, 0.75, 1].map(peakUpTo);
    console.log(`${name}: peak by each quarter of its life ${peaks.map(Math.round).join(', ')} MB`);
    return [
      ...(peakUpTo(1) > MOST_MEGABYTES ? [`${name} is past ${MOST_MEGABYTES} MB`] : []),
      ...(flat.test(name) && peakUpTo(1) > MOST_GROWTH * peakUpTo(0.5) ? [`${name} grows`] : []),
    ];
  });
}
