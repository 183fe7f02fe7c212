// Windows' ways, as far as they can be tried on any system.
import { chmodSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { writeAtomically } from '../../src/base/files.js';
import { configuredCompiler } from '../../src/compilers/configured.js';
import { isCrashCode } from '../../src/compilers/crash.js';
import { folderWith } from '../compilers/support.js';
import { actAs } from '../support/platform.js';
import { sweepIn } from '../sweep/support.js';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});

test("an exit code tells a crash from a refusal, slangc's -1 included", () => {
  expect([0xc0000005, 0xc0000409, 0x80000003, 3].map((code) => isCrashCode(code, 'win32'))).not.toContain(false);
  expect([1, 2, 255, 0xffffffff, -1].map((code) => isCrashCode(code, 'win32'))).not.toContain(true);
  expect(isCrashCode(3, 'linux')).toBe(false);
});

test('a file that another program holds for a moment is still replaced', () => {
  const at = folderWith({ 'report.json': 'old' });
  const held = () => {
    throw Object.assign(new Error('held'), { code: 'EPERM' });
  };
  actAs('win32');
  vi.mocked(renameSync).mockImplementationOnce(held).mockImplementationOnce(held);
  writeAtomically(at('report.json'), 'new');
  expect([readdirSync(at()), readFileSync(at('report.json'), 'utf8')]).toEqual([['report.json'], 'new']);
});

test('a configured compiler is found by its path less `.exe`, so one configuration serves every system', async () => {
  const at = folderWith({ 'build/cc.exe': '' });
  chmodSync(at('build/cc.exe'), 0o755);
  const compiler = configuredCompiler('cc', { command: ['./build/cc'], from: 'wgsl', to: 'wgsl' }, at());
  actAs('linux');
  await expect(compiler.version()).rejects.toThrow('there is no such program');
  actAs('win32');
  await expect(compiler.version()).resolves.toBe('unknown');
});

test('a configured compiler needs no shell and no POSIX tool', async () => {
  const command = [process.execPath, 'my tools/copy.cjs', '{input}', '{output}'];
  const at = folderWith({
    'interstage.config.yaml': JSON.stringify({ compilers: { copy: { command, from: 'wgsl', to: 'wgsl' } } }),
    'my tools/copy.cjs': "require('node:fs').copyFileSync(process.argv[2], process.argv[3]);",
  });
  expect(await sweepIn(at(), '--compiler copy --count 2')).toMatchObject({ code: 0, passed: 2, findings: [] });
});
