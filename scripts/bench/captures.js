// Times `check` on many pipelines through the command line: `node scripts/bench/captures.js [FOLDER]`, after a build.
// The inputs are copies of the captures in test/captures, in which no two pipelines of different copies share a module.
// With FOLDER, it also times that folder's SPIR-V beside spirv-val. It fails where a figure is past its budget.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32, deflateSync, inflateSync } from 'node:zlib';
import { packagePath } from '../../dist/src/base/files.js';
import { RAY_TRACING_FILE } from '../../dist/src/captures/sources.js';
import { toolNamed } from '../../dist/src/compilers/tool.js';
import { median, printTable } from './figures.js';

const RUNS = 3;
const MOST_MEGABYTES = 500;
const HASH = /\b[0-9a-f]{16}\b/g;
const REPORT_USAGE = `process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;

/** The same hash in every file of one copy, and in no other. Zeros stand for no object. */
const renamed = (text, copy) =>
  text.replace(HASH, (hash) => (/^0+$/.test(hash) ? hash : copy.toString(16).padStart(5, '0') + hash.slice(5)));

/** A module is made distinct by its generator, the third word. */
function distinct(bytes, copy) {
  const module = Buffer.from(bytes);
  module.writeUInt16LE(copy, 8);
  return module;
}

function entriesOf(archive) {
  const entries = [];
  for (let at = 16, size = 0; at < archive.length; at += 56 + size) {
    size = archive.readUInt32LE(at + 40);
    const [tag, hash] = [archive.toString('latin1', at, at + 24), archive.toString('latin1', at + 24, at + 40)];
    const stored = archive.subarray(at + 56, at + 56 + size);
    entries.push({ tag, hash, payload: archive.readUInt32LE(at + 44) === 1 ? stored : inflateSync(stored) });
  }
  return entries;
}

function copyOfEntry({ tag, hash, payload }, copy) {
  const end = payload.includes(0) ? payload.indexOf(0) : payload.length;
  const own = Buffer.concat([Buffer.from(renamed(payload.toString('utf8', 0, end), copy)), payload.subarray(end)]);
  // The generator's varint follows the NUL, four bytes of the magic number and three of the version.
  if (end < payload.length) own.set([0x80 | (copy & 0x7f), 0x80 | (copy >> 7)], end + 8);
  const stored = deflateSync(own);
  const sizes = Uint32Array.of(stored.length, 2, crc32(stored), own.length);
  return Buffer.concat([Buffer.from(tag + renamed(hash, copy)), Buffer.from(sizes.buffer), stored]);
}

const copiesFor = (count, each) => Array.from({ length: Math.ceil(count / each) }, (_, copy) => copy + 1);

function writeArchive(folder, count) {
  const archive = readFileSync(packagePath('test/captures/fossilize/layer.foz'));
  const entries = entriesOf(archive);
  const copies = copiesFor(count, 12).flatMap((copy) => entries.map((entry) => copyOfEntry(entry, copy)));
  writeFileSync(join(folder, 'pipelines.foz'), Buffer.concat([archive.subarray(0, 16), ...copies]));
}

const dumped = (name) => readFileSync(packagePath('test/captures/moltenvk/dump', name));

/** A lit mesh: 4.7 kB of SPIR-V in a pair. */
function writeFolder(folder, count) {
  const pair = { vert: dumped('shader-vs-5c016f1a5dbfa7e0.spv'), frag: dumped('shader-fs-3d96945f7bf04dec.spv') };
  for (const copy of copiesFor(count, 1)) {
    for (const [stage, bytes] of Object.entries(pair))
      writeFileSync(join(folder, `${copy}.${stage}.spv`), distinct(bytes, copy));
  }
}

function writeDump(folder, count) {
  for (const name of readdirSync(packagePath('test/captures/moltenvk/dump'))) {
    const bytes = dumped(name);
    for (const copy of copiesFor(count, 13)) {
      const content = name.endsWith('.spv')
        ? distinct(bytes, copy)
        : name.endsWith('.txt')
          ? renamed(`${bytes}`, copy)
          : bytes;
      writeFileSync(join(folder, renamed(name, copy)), content);
    }
  }
}

function timed(work) {
  const started = performance.now();
  return { ...work(), seconds: (performance.now() - started) / 1000 };
}

function check(path, target) {
  const runs = Array.from({ length: RUNS }, () => {
    const args = ['--import', `data:text/javascript,${REPORT_USAGE}`, packagePath('dist/src/cli/bin.cjs')];
    const options = { encoding: 'utf8', maxBuffer: 2 ** 30 };
    const run = timed(() =>
      spawnSync(process.execPath, [...args, 'check', path, '--target', target, '--json'], options),
    );
    if (run.status > 1) throw new Error(`check could not judge ${path}: ${run.stderr}`);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(run.stderr.trimEnd().split('\n').at(-1));
    const pipelines = JSON.parse(run.stdout).pipelines.length;
    return {
      pipelines,
      seconds: run.seconds,
      cpu: (userCPUTime + systemCPUTime) / 1e6,
      megabytes: (maxRSS * 1024) / 1e6,
    };
  });
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));
}

const rows = [['', 'pipelines', 'seconds', 'CPU seconds', 'peak MB']];
const misses = [];

function record(label, { pipelines, seconds, cpu, megabytes }, mostSeconds) {
  rows.push([label, pipelines, seconds.toFixed(2), cpu.toFixed(2), megabytes.toFixed(0)]);
  if (seconds > mostSeconds) misses.push(`${label}: past ${mostSeconds.toFixed(2)} s`);
  if (megabytes > MOST_MEGABYTES) misses.push(`${label}: past ${MOST_MEGABYTES} MB`);
  return seconds;
}

const scratch = mkdtempSync(join(tmpdir(), 'interstage-bench-'));
try {
  const measure = (kind, write, count, target, mostSeconds) => {
    const folder = join(scratch, `${kind}-${count}`);
    mkdirSync(folder);
    write(folder, count);
    return record(`${kind}, ${count}`, check(folder, target), mostSeconds);
  };
  for (const [kind, write] of Object.entries({ archive: writeArchive, folder: writeFolder })) {
    measure(kind, write, 10_000, 'vulkan', Math.min(20, 10 * measure(kind, write, 1000, 'vulkan', 20)));
  }
  measure('dump', writeDump, 1000, 'metal', 10);
} finally {
  rmSync(scratch, { recursive: true });
}

const [real] = process.argv.slice(2);
if (real) {
  const files = readdirSync(real, { recursive: true }).filter(
    (file) => file.endsWith('.spv') && !RAY_TRACING_FILE.test(file),
  );
  const validate = (file) => spawnSync(toolNamed('spirv-val').path, ['--target-env', 'vulkan1.3', join(real, file)]);
  const { seconds } = timed(() => files.forEach(validate));
  rows.push([`spirv-val on ${files.length} modules`, '', seconds.toFixed(2), '', '']);
  record(real, check(real, 'vulkan'), seconds / 2);
}

printTable(rows);
for (const miss of misses) console.error(miss);
process.exitCode = misses.length > 0 ? 1 : 0;
