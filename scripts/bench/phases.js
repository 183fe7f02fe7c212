// Takes files through a run's phases one at a time, so that each moment belongs to one phase, and prints the
// milliseconds as JSON. usage: node scripts/bench/phases.js warm|cold FILES
import { Harness } from '../../dist/src/harness/harness.js';
import { judge } from '../../dist/src/harness/judge.js';
import { loadScene } from '../../dist/src/harness/load.js';

const [mode, ...files] = process.argv.slice(2);
const PHASES = {
  open: 'start the runner and open the device',
  load: 'parse the files',
  compile: 'compile, or read the cache',
  prepare: 'read interfaces and bind',
  run: 'run: driver, runner and copies',
  judge: 'compare',
};
const spent = Object.fromEntries(Object.keys(PHASES).map((phase) => [phase, 0]));

async function timed(phase, work) {
  const began = performance.now();
  const result = await work();
  spent[phase] += performance.now() - began;
  return result;
}

/** A scene's shaders compile side by side, so it is the time when any is under way that counts. */
function timeCompiles(compilers) {
  const { compile } = compilers;
  let pending = 0;
  compilers.compile = async (source) => {
    if (pending++ === 0) spent.compile -= performance.now();
    try {
      return await compile(source);
    } finally {
      if (--pending === 0) spent.compile += performance.now();
    }
  };
}

// Modules load here one by one, which the bundled command line is spared, so that is left out.
const UNTIMED = ['amber/load', 'compilers/create', 'prepare/job', 'prepare/vulkan', 'dialects/spirv/read'];
for (const name of UNTIMED) await import(`../../dist/src/${name}.js`);

const harness = await timed('open', () =>
  Harness.open('vulkan', { validation: false, jobs: 1, cache: mode === 'warm' }),
);
timeCompiles(harness.compilers);
for (const file of files) {
  const testCase = await timed('load', async () => (await loadScene(file)).caseFor('vulkan'));
  const prepared = await timed('prepare', () => harness.prepare(testCase.script));
  const outcome = await timed('run', () => harness.run(prepared.job));
  const {
    verdict: { status, message },
  } = await timed('judge', () => judge(testCase, prepared, async () => outcome, { file }));
  if (status !== 'pass') throw new Error(message);
}
await harness.close();
spent.prepare -= spent.compile;
console.log(JSON.stringify(Object.fromEntries(Object.entries(PHASES).map(([phase, title]) => [title, spent[phase]]))));
