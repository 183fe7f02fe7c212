import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packagePath } from '../src/base/files.js';
import { folderWith } from './compilers/support.js';

function checkLayers(...args) {
  const script = packagePath('scripts/check-layers.js');
  const { status, stderr } = spawnSync(process.execPath, [script, ...args], { encoding: 'utf8' });
  return { status, problems: stderr.split('\n').filter(Boolean) };
}

test('imports run one way', () => {
  expect(checkLayers()).toEqual({ status: 0, problems: [] });
});

test('an import against the order is reported in every form, and so is a folder that is not listed', () => {
  const at = folderWith({
    'src/api/allowed.ts': "import { a } from '../base/a.js';\nimport { b } from './b.js';\nimport 'node:fs';",
    'src/base/deep/types.ts': "import type {\n  A,\n} from '../../job/a.js';",
    'src/base/lazy.ts': "await import(\n  '../cli/a.js'\n);",
    'src/cli/bin.cts': "import '../../runners/dawn/a.js';",
    'src/job/again.ts': "export * from '../index.js';",
    'src/unlisted/a.ts': '',
    'runners/dawn/a.ts': "import '../common/a.js';\nimport '../../src/job/a.js';\nimport '../../src/base/a.js';",
    'runners/metal/stand-in/a.ts': "import '../../../src/dialects/a.js';\nimport '../../../src/legalize/a.js';",
  });
  expect(checkLayers(at())).toEqual({
    status: 1,
    problems: [
      'runners/dawn/a.ts: may not import src/base/a.js',
      'runners/metal/stand-in/a.ts: may not import src/legalize/a.js',
      'src/base/deep/types.ts: may not import src/job/a.js',
      'src/base/lazy.ts: may not import src/cli/a.js',
      'src/cli/bin.cts: may not import runners/dawn/a.js',
      'src/job/again.ts: may not import src/index.js',
      "src/unlisted/a.ts: add 'unlisted' to LAYERS in scripts/check-layers.js",
    ],
  });
});
