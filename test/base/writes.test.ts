import { execFileSync, spawn } from 'node:child_process';
import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { expect, test, vi } from 'vitest';
import { readBytes, writeAtomically } from '../../src/base/files.js';
import { writeOutputs } from '../../src/base/output.js';
import { folderWith } from '../compilers/support.js';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, renameSync: vi.fn(fs.renameSync), mkdirSync: vi.fn(fs.mkdirSync) };
});

const onPosix = test.skipIf(process.platform === 'win32');
const text = (path) => readFileSync(path, 'utf8');

onPosix('a link stays, and its file is replaced with its permissions', () => {
  const at = folderWith({ 'real/a.json': 'old' });
  chmodSync(at('real/a.json'), 0o640);
  symlinkSync('real/a.json', at('link'));
  writeAtomically(at('link'), 'new');
  expect(lstatSync(at('link')).isSymbolicLink()).toBe(true);
  expect([text(at('real/a.json')), statSync(at('real/a.json')).mode & 0o777]).toEqual(['new', 0o640]);
  symlinkSync('nothing', at('dangling'));
  expect(() => writeAtomically(at('dangling'), '')).toThrow('it is a link to nothing');
  expect(readdirSync(at())).toEqual(['dangling', 'link', 'real']);
});

onPosix('a pipe stays, and its reader gets more than its buffer holds', async () => {
  const at = folderWith();
  execFileSync('mkfifo', [at('pipe')]);
  expect(() => writeAtomically(at('pipe'), 'lost')).toThrow('it is a pipe that nothing reads');
  const reader = spawn('cp', [at('pipe'), at('copy')]);
  const ended = new Promise((done) => reader.on('close', done));
  await vi.waitFor(() => writeAtomically(at('pipe'), 'x'.repeat(1e6)), { timeout: 30_000 });
  await ended;
  expect([statSync(at('pipe')).isFIFO(), text(at('copy')).length]).toEqual([true, 1e6]);
});

onPosix('a device is written to, and never renamed over', () => {
  vi.mocked(renameSync)
    .mockClear()
    .mockImplementationOnce(() => {});
  writeAtomically('/dev/null', 'report');
  expect(renameSync).not.toHaveBeenCalled();
  vi.mocked(renameSync).mockReset();
});

// The superuser may write anywhere, so the system's answer is played here.
onPosix('a read-only folder is called that, however deep the file would lie', () => {
  const at = folderWith();
  vi.mocked(mkdirSync).mockImplementationOnce((_, options) => {
    throw Object.assign(new Error(), options?.recursive ? { errno: -2 } : { errno: -13 });
  });
  expect(() => writeAtomically(at('a/b/c.json'), '')).toThrow(/c\.json: permission denied$/);
});

test('outputs are written all or none', () => {
  const at = folderWith({ old: 'old', 'folder/full': '' });
  const write = (...names) =>
    writeOutputs(
      at(),
      names.map((name) => [name, 'new']),
    );
  expect(() => write('old', 'fresh', 'folder')).toThrow('it is a folder');
  const real = vi.mocked(renameSync).getMockImplementation();
  const held = () => {
    throw new Error('held');
  };
  vi.mocked(renameSync).mockImplementationOnce(real).mockImplementationOnce(real).mockImplementationOnce(held);
  expect(() => write('old', 'fresh', 'last')).toThrow(/last: held/);
  expect([readdirSync(at()), text(at('old'))]).toEqual([['folder', 'old'], 'old']);
  write('old', 'fresh');
  expect([text(at('old')), text(at('fresh'))]).toEqual(['new', 'new']);
});

onPosix.each(['file', 'deep/link/a', 'deep/link/new/a', 'dangling', '../mine/a'])('no output leaves by %s', (name) => {
  const at = folderWith({ 'mine/a': 'precious', 'out/deep/keep': '' });
  symlinkSync('../mine/a', at('out/file'));
  symlinkSync('../../mine', at('out/deep/link'));
  symlinkSync('../mine/b', at('out/dangling'));
  expect(() => writeOutputs(at('out'), [[name, 'new']])).toThrow(/leads outside|link to nothing/);
  expect([readdirSync(at('mine')), text(at('mine/a'))]).toEqual([['a'], 'precious']);
});

test('no output replaces a file that was read, by any of its names', () => {
  const at = folderWith({ a: 'source' });
  linkSync(at('a'), at('b'));
  readBytes(at('a'), 100);
  expect(() => writeOutputs(at(), [['b', 'new']])).toThrow('it is one of the inputs');
});
