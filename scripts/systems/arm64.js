// `npm run test:arm64`: the scenes and the tests of native calls, with Debian 13's arm64 Node, driver, layers and
// compilers, under QEMU's user-mode emulation.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from '../../dist/src/compilers/environment.js';
import { Apt, machineRelease } from '../../dist/src/compilers/setup/apt.js';
import { DEBIAN_13, OFFERS, PARTS } from '../../dist/src/compilers/setup/parts.js';
import { copyCheckout, makeOnce, needPrograms, runAll, userEnvironment, workFolder } from './common.js';

const CXX = 'aarch64-linux-gnu-g++';
const PACKAGES = ['nodejs', ...PARTS.map((part) => OFFERS[part].debian)];

/** Those of native calls. The others run the same JavaScript on any processor, and would take hours here. */
const TESTS = [
  ...['conformance', 'vulkan', 'metal/strictness', 'metal/argument-buffers'].map((name) => `test/runners/${name}`),
  'test/compilers/languages',
  'test/compare/compare',
];

/**
 * Has the kernel start arm64 programs with "$1", and then runs the rest. In new user and mount namespaces this changes
 * nothing for other processes, and needs no root. The pattern is that of a 64-bit ELF header for machine 183.
 */
const REGISTER = String.raw`
  mount -t binfmt_misc none /proc/sys/fs/binfmt_misc || { echo 'test:arm64 needs Linux 6.7 or later' >&2; exit 2; }
  printf '%s' ':arm64:M:18:\xb7\x00::'"$1"':' >/proc/sys/fs/binfmt_misc/register && shift && exec "$@"`;

const work = workFolder('arm64');
const root = join(work, 'root');

async function unpackRoot() {
  const [aptGet, stage] = [findProgram('apt-get'), join(work, 'apt')];
  mkdirSync(stage, { recursive: true });
  const { mirror } = await machineRelease(aptGet, stage);
  const apt = new Apt(aptGet, stage, { mirror, suite: DEBIAN_13.suite, architecture: 'arm64' });
  await apt.run('update');
  // QEMU looks in this root first for every path, so it must hold no program that the scripts here call.
  const isNeeded = (name) => PACKAGES.includes(name) || /^(lib|node-|zlib)/.test(name);
  await apt.unpack((await apt.additionsFor(PACKAGES)).filter(isNeeded), root);
  symlinkSync('usr/lib', join(root, 'lib'));
  rmSync(stage, { recursive: true });
}

needPrograms({ 'qemu-aarch64': ['qemu-user'], [CXX]: ['g++-aarch64-linux-gnu'], unshare: ['util-linux'] });
await makeOnce(root, PACKAGES.join(), unpackRoot);
const checkout = await copyCheckout(work, 'linux', 'arm64');
// A script, so that a program which is started with no environment still finds its libraries.
const emulator = join(work, 'emulator');
const start = `exec '${findProgram('qemu-aarch64')}' -cpu cortex-a72 -L "\${0%/*}/root" "$@"`;
writeFileSync(emulator, `#!/bin/sh\n${start}\n`, { mode: 0o755 });

const env = {
  ...userEnvironment(),
  CXX,
  PATH: [join(root, 'usr/bin'), process.env.PATH].join(delimiter),
  XDG_CACHE_HOME: join(work, 'cache'),
  VK_DRIVER_FILES: join(root, 'usr/share/vulkan/icd.d/lvp_icd.json'),
  VK_ADD_LAYER_PATH: join(root, 'usr/share/vulkan/explicit_layer.d'),
  INTERSTAGE_NO_SETUP: '1',
  INTERSTAGE_COMPILER_TIMEOUT: '600',
};

function task(name, args) {
  const command = [join(root, 'usr/bin/node'), 'scripts/bootstrap/main.js', name, ...args];
  const namespaces = ['--user', '--map-root-user', '--mount', 'sh', '-c', REGISTER, 'sh', emulator];
  return spawnSync('unshare', [...namespaces, ...command], { cwd: checkout, env, stdio: 'inherit' }).status;
}

await runAll(task, { backends: 'dawn,vulkan,metal', tests: TESTS });
