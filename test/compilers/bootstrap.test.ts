import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { ensureBuilt } from '../../scripts/bootstrap/checkout.js';
import { hasOperand, restoreFlags } from '../../scripts/bootstrap/npm-flags.js';
import { packagePath } from '../../src/base/files.js';
import { withLinks } from '../support/platform.js';
import { folderWith } from './support.js';

const { options } = new Command()
  .option('--backend <name>')
  .option('--reporter <name>')
  .option('--timeout <time>')
  .option('-t, --test-name <pattern>')
  .option('--require-hardware')
  .option('--no-validation')
  .option('--no-cache');

function restored(args: string, traces) {
  const environment = Object.fromEntries(Object.entries(traces).map(([key, value]) => [`npm_config_${key}`, value]));
  return restoreFlags(args.split(' ').filter(Boolean), environment, options, ['dawn', 'vulkan']).join(' ');
}

// The arguments and the traces are those that npm 11 passes for each spelling.
test.each([
  ['dawn', { backend: 'true' }, '--backend=dawn'],
  ['', { backend: 'dawn' }, '--backend=dawn'],
  ['--backend dawn', {}, '--backend dawn'],
  ['', { backend: 'dawn\n\nvulkan' }, '--backend=dawn --backend=vulkan'],
  ['src dawn vulkan', { backend: 'true\n\ntrue' }, 'src --backend=dawn --backend=vulkan'],
  ['json src dawn', { reporter: 'true', backend: 'true' }, 'src --backend=dawn --reporter=json'],
  ['cube --list', { t: 'true' }, '--test-name=cube --list'],
  ['', { require_hardware: 'true', validation: '' }, '--require-hardware --no-validation'],
  ['', { cache: '/npm', timeout: '60000' }, ''],
])('"%s" with %j is "%s"', (args, traces, expected) => {
  expect(restored(args, traces)).toBe(expected);
});

test('values that cannot be paired with their flags are refused', () => {
  expect(() => restored('json 5s', { reporter: 'true', timeout: 'true' })).toThrow('write --reporter=VALUE');
});

test("a flag's value is no path", () => {
  expect(
    [
      ['--backend', 'dawn'],
      ['--no-cache', 'dawn'],
    ].map((args) => hasOperand(args, options)),
  ).toEqual([false, true]);
});

withLinks('the build runs when it is missing or stale, and only then', async () => {
  const at = folderWith({
    'package.json': '{}',
    'package-lock.json': '{}',
    'tsconfig.json': JSON.stringify({
      compilerOptions: { rootDir: '.', outDir: 'dist', types: [], lib: ['ES5'] },
      include: ['src'],
    }),
    'src/a.ts': 'export const a = 1;',
    'src/b.ts': 'export const b = 1;',
    '.bootstrap.lock': 'left by a build that was killed',
  });
  symlinkSync(packagePath('node_modules'), at('node_modules'), 'junction');
  const build = () => ensureBuilt({ root: at(), mayInstall: false });
  await build();
  const built = statSync(at('dist/.stamp')).mtimeMs;
  await build();
  expect(statSync(at('dist/.stamp')).mtimeMs).toBe(built);

  rmSync(at('src/b.ts'));
  writeFileSync(at('src/a.ts'), 'export const a = 22;');
  await build();
  expect([existsSync(at('dist/src/b.js')), readFileSync(at('dist/src/a.js'), 'utf8')]).toEqual([
    false,
    expect.stringContaining('22'),
  ]);

  rmSync(at('dist/src/a.js'));
  await build();
  expect(existsSync(at('dist/src/a.js'))).toBe(true);
});
