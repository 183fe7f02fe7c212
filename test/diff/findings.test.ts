import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/files.js';

test('the limit on shrinking outlives a garbage collection', () => {
  const script = `import { timeLimit } from ${JSON.stringify(pathToFileURL(packagePath('dist/src/diff/findings.js')))};
    const limit = timeLimit(100, new AbortController().signal);
    setTimeout(gc, 1);
    setTimeout(() => console.log(limit.aborted), 200);`;
  const args = ['--expose-gc', '--input-type=module', '--eval', script];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' }).trim()).toBe('true');
});
