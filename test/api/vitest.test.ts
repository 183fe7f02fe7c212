import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { folderWith, plainScene } from '../harness/support.js';
import { withLinks } from '../support/platform.js';

const ADAPTER = JSON.stringify(pathToFileURL(packagePath('dist/src/api/vitest.js')));

function runVitest(body) {
  const at = folderWith({
    'scenes/fine.scene.yaml': JSON.stringify({ ...plainScene(), backends: ['vulkan'] }),
    'scenes/wrong.scene.yaml':
      'images: { a: { format: r8unorm, size: [2, 2] } }\nsteps:\n  - expect: { image: a, color: [9] }\n',
    // As an installed package is.
    'vitest.config.mjs': 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };',
    'gpu.test.mjs': `import { testScenes } from ${ADAPTER};\n${body}`,
  });
  symlinkSync(packagePath('node_modules'), at('node_modules'), 'junction');
  const flags = [
    'run',
    '--no-cache',
    '--configLoader=native',
    '--reporter=default',
    '--reporter=json',
    '--outputFile=out.json',
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', ...flags], {
    cwd: at(),
    env: { ...process.env, FORCE_COLOR: undefined, NO_COLOR: '1' },
    encoding: 'utf8',
  });
  const [{ assertionResults }] = JSON.parse(readFileSync(at('out.json'), 'utf8')).testResults;
  return { status, output: stdout + stderr, tests: assertionResults.map((each) => `${each.title} ${each.status}`) };
}

withLinks('each scene on each backend is a test, and a failure points into the scene', () => {
  const { status, output, tests } = runVitest(
    `testScenes('scenes', { backends: ['dawn', 'vulkan'], outputDir: 'out' });`,
  );
  expect(tests).toEqual([
    'scenes/fine.scene.yaml [dawn] skipped',
    'scenes/wrong.scene.yaml [dawn] failed',
    'scenes/fine.scene.yaml [vulkan] passed',
    'scenes/wrong.scene.yaml [vulkan] failed',
  ]);
  expect(status).toBe(1);
  expect(output).toContain('scenes/wrong.scene.yaml:3: a: 4 of 4 pixels are wrong');
  expect(output).toContain('❯ scenes/wrong.scene.yaml:3:1');
});

withLinks('with no device at all, the suite fails and does not merely skip', () => {
  const { status, output } = runVitest(`testScenes('scenes/fine.scene.yaml', { device: 'no such device' });`);
  expect([status, output]).toEqual([1, expect.stringContaining('vulkan is not available')]);
});
