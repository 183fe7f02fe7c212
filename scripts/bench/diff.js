// Times `diff` through `spirv-opt -O` on Vulkan with caches off, and watches its memory. Run it after a build:
//   node scripts/bench/diff.js [COUNT]    so many distinct pipelines, 1,000 by default, made of test/diff/shaders
//   node scripts/bench/diff.js FOLDER     the pipelines of that folder
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { packagePath } from '../../dist/src/base/files.js';
import { toolNamed } from '../../dist/src/compilers/tool.js';
import { memoryUntilClose, reportMemory } from './memory.js';

const LEAST_RATE = 3;
const [given = '1000'] = process.argv.slice(2);

/** Nine in ten draw, and the rest dispatch. A constant of each stage is its number, so no two are alike. */
function writePipelines(folder, count) {
  mkdirSync(folder);
  for (let number = 0; number < count; number++) {
    for (const name of number % 10 === 9 ? ['histogram.comp'] : ['lit.vert', 'lit.frag']) {
      const text = readFileSync(packagePath('test/diff/shaders', name), 'utf8');
      const own = text.replace(/\b(4\.0|0\.05|0\.25)\b/, (value) => `(${value} + ${number + 1}e-5)`);
      writeFileSync(join(folder, `${number}${name.slice(name.indexOf('.'))}`), own);
    }
  }
  return folder;
}

const folder = mkdtempSync(join(tmpdir(), 'interstage-diff-'));
try {
  const inputs = existsSync(given) ? resolve(given) : writePipelines(join(folder, 'shaders'), Number(given));
  const command = [toolNamed('spirv-opt').path, '-O', '--scalar-block-layout', '{input}', '-o', '{output}'];
  const compilers = { optimizer: { command, from: 'spirv', to: 'spirv' } };
  writeFileSync(join(folder, 'interstage.config.json'), JSON.stringify({ compilers }));
  const flags = ['--compiler', 'optimizer', '--no-cache', '--reporter', 'json=diff.json'];
  const began = performance.now();
  const child = spawn(process.execPath, [packagePath('dist/src/cli/bin.cjs'), 'diff', inputs, ...flags], {
    cwd: folder,
    stdio: 'ignore',
  });
  const memory = await memoryUntilClose(child);
  const seconds = (performance.now() - began) / 1000;
  const { pipelines } = JSON.parse(readFileSync(join(folder, 'diff.json'), 'utf8'));
  const [same, different] = ['same', 'different'].map(
    (own) => pipelines.filter(({ verdict }) => verdict === own).length,
  );
  const rate = (same + different) / seconds;
  console.log(`${pipelines[0].device.name} (${pipelines[0].device.kind})`);
  console.log(
    `${same} same and ${different} different of ${pipelines.length} in ${seconds.toFixed(1)} s: ${rate.toFixed(1)} a second`,
  );
  const faults = [
    ...reportMemory(memory, /^(harness|runner)/),
    ...(rate < LEAST_RATE ? [`under ${LEAST_RATE} a second`] : []),
  ];
  for (const fault of faults) console.log(`fault: ${fault}`);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
