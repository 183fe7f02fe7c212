// A compiler that is busy when interstage is killed outright must not live on.
import { existsSync, readFileSync } from 'node:fs';
import { onTestFinished, test } from 'vitest';
import { range } from '../../src/base/collections.js';
import { eventually, folderWith, isRunning, startCli } from '../harness/support.js';

/** They find a process's children in /proc. */
const onLinux = test.skipIf(process.platform !== 'linux');
const proc = (path) => (existsSync(`/proc/${path}`) ? readFileSync(`/proc/${path}`, 'utf8') : '');
const childrenOf = (pid) => proc(`${pid}/task/${pid}/children`).split(' ').filter(Boolean).map(Number);
const childNamed = (pid, name) => childrenOf(pid).find((child) => proc(`${child}/cmdline`).includes(name));

async function killAndOutlive(parent, pid) {
  onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGKILL')));
  parent.kill('SIGKILL');
  await eventually(() => isRunning(pid)).toBe(false);
}

onLinux.each([
  ['starts', 'node'],
  ['compiles', 'libshaderc'],
])("a library's worker, as it %s", async (_, loaded) => {
  // An empty macro that is expanded 2^40 times.
  const macros = range(40).map((index) => `#define M${index} M${index + 1} M${index + 1}\n`);
  const at = folderWith({ 'a.comp': `#version 450\n${macros.join('')}#define M40\nM0\nvoid main() {}` });
  const { child } = startCli(['check', 'a.comp', '--target', 'vulkan', '--no-cache'], at());
  await eventually(() => proc(`${childNamed(child.pid, 'worker')}/maps`)).toContain(loaded);
  await killAndOutlive(child, childNamed(child.pid, 'worker'));
});

onLinux("a user's compiler", async () => {
  const at = folderWith({
    'interstage.config.yaml': 'compilers: { cc: { command: [./hangs.cjs], from: wgsl, to: spirv } }',
    'hangs.cjs': 'setInterval(() => {}, 1000)',
    'a.wgsl': '@compute @workgroup_size(1) fn main() {}',
    'a.scene.yaml': 'compiler: cc\nsteps: [{ dispatch: { shaders: [a.wgsl], rejected: any } }]',
  });
  const { child } = startCli(['run', '.', '--backend', 'vulkan', '--no-validation'], at());
  await eventually(() => childNamed(child.pid, 'hangs.cjs') && childNamed(child.pid, 'guard.js')).toBeTruthy();
  await killAndOutlive(child, childNamed(child.pid, 'hangs.cjs'));
});
