// A machine with nothing on it but stand-ins for the package managers, which note their calls.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { packagePath } from '../../src/base/files.js';
import { folderWith, program } from './support.js';

const COMMON = `
  const { dirname } = require('path');
  const note = (line) => fs.appendFileSync(__dirname + '/../calls', line + '\\n');
  const putIn = (root) => (name, text = '') => {
    fs.mkdirSync(dirname(root + '/' + name), { recursive: true });
    fs.writeFileSync(root + '/' + name, text, { mode: 0o755 });
  };`;

/**
 * Lays out a prefix as conda-forge's recipes do on SYSTEM, slowly. With STALL it waits half-way for ever, with a child.
 * It refuses the package ABSENT in the words of micromamba 2.9.
 */
const MICROMAMBA = `${COMMON}
  note(args.join(' '));
  const { FAIL, STALL, ABSENT, SYSTEM } = process.env;
  if (FAIL) { console.error('no route to the channel'); process.exit(1); }
  if (args.includes(ABSENT)) {
    console.error('error    libmamba Could not solve for environment specs');
    console.error('    The following package could not be installed');
    console.error('    └─ ' + ABSENT + ' =* * does not exist (perhaps a typo or a missing channel).');
    process.exit(1);
  }
  const windows = SYSTEM === 'win32';
  const prefix = args[args.indexOf('--prefix') + 1] + (windows ? '/Library' : '');
  const put = putIn(prefix);
  const programs = (...names) => names.forEach((name) => put('bin/' + name + (windows ? '.exe' : '')));
  const driver = (library) => {
    put(library);
    put('share/vulkan/icd.d/lvp_icd.json', JSON.stringify({ ICD: { library_path: prefix + '/' + library } }));
  };
  const packages = {
    shaderc: () => programs('glslc'),
    'spirv-tools': () => programs('spirv-as', 'spirv-opt', 'spirv-val'),
    'spirv-cross': () => programs('spirv-cross'),
    'mesa-lavapipe': () => driver(windows ? 'bin/vulkan_lvp.dll' : 'lib/libvulkan_lvp.so'),
    moltenvk: () => driver('lib/libMoltenVK.dylib'),
    'libvulkan-loader': () => put({ win32: 'bin/vulkan-1.dll', darwin: 'lib/libvulkan.1.dylib' }[SYSTEM] ?? 'lib/libvulkan.so.1'),
    'vulkan-validation-layers': () => put((windows ? 'bin' : 'share/vulkan/explicit_layer.d') + '/VkLayer_khronos_validation.json'),
  };
  programs('unfinished');
  if (STALL) {
    const child = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120000)']);
    fs.writeFileSync(__dirname + '/../pids', process.pid + ' ' + child.pid);
  }
  setTimeout(() => args.forEach((name) => packages[name]?.()), STALL ? 120000 : 300);`;

/** Debian 12's, with the lines that apt 2.6 prints. */
const APT_GET = `${COMMON}
  const [command, ...rest] = args.slice(args.findIndex((arg) => /^(indextargets|update|install|download)$/.test(arg)));
  const names = rest.filter((arg) => !arg.startsWith('-'));
  const list = args.find((arg) => arg.startsWith('Dir::Etc::SourceList='))?.split('=')[1];
  if (command === 'indextargets') console.log('release file:/mirror/ bookworm 12.15');
  if (command === 'update') note('update ' + (list ? fs.readFileSync(list, 'utf8').replace(/^deb (\\[.*\\] )?/, '').trim() : 'own'));
  if (command === 'install') for (const name of ['libc6', 'libllvm22', ...names]) console.log('Inst ' + name + ' (1 Debian:13.8/stable [amd64])');
  if (command === 'download') {
    note('download ' + names.join(' '));
    for (const name of names) putIn('.')(name + '_1_amd64.deb');
  }`;

/** Its dynamic loader prints its arguments. */
const DPKG = `${COMMON}
  const [name, put] = [/([^/_]+)_1_amd64.deb$/.exec(args[1])[1], putIn(args[2])];
  put('usr/share/doc/' + name + '/copyright');
  const loader = '#!' + process.execPath + \`
    if (process.env.UNLOADABLE) { console.error('libnew.so: cannot open shared object file'); process.exit(127); }
    console.log(JSON.stringify(process.argv.slice(2)));\`;
  if (name === 'libc6') put('usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2', loader);
  else put('usr/bin/' + (name === 'dawn-tools' ? 'tint' : name));`;

const PROGRAMS = {
  micromamba: program('micromamba', MICROMAMBA),
  'apt-get': { ...program('apt-get', APT_GET), ...program('dpkg', DPKG) },
  'spirv-cross': program('spirv-cross', ''),
};

const OLD = 'cache/interstage/tools/debian-spirv-cross';

/** As version 0.1.0 left it. */
export const OLD_CACHE = {
  [`${OLD}/bin/spirv-cross`]: '',
  [`${OLD}/share/doc/spirv-cross/changelog.Debian.gz`]: gzipSync(
    'spirv-cross (2021.01.15+1.3.239.0-1) unstable; urgency=medium\n',
  ),
};

export function machine(more = {}, programs = ['micromamba', 'spirv-cross']) {
  const at = folderWith(
    Object.assign({ calls: '', 'a.scene.yaml': '' }, ...programs.map((name) => PROGRAMS[name]), more),
  );
  const env = { PATH: at('bin'), HOME: at(), XDG_CACHE_HOME: at('cache'), XDG_DATA_DIRS: at('share') };
  const start = (args, extra = {}) =>
    spawn(process.execPath, [packagePath('dist/src/cli/bin.cjs'), ...args], {
      cwd: at(),
      env: { ...env, ...extra },
      detached: true,
    });
  async function command(args, extra = {}) {
    const child = start(args, extra);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { stdout, stderr, status };
  }
  return {
    ...{ at, env, start, command },
    setUp: (extra = {}, args = ['--software']) => command(['setup', ...args], extra),
    tools: (name = '') => at(`cache/interstage/tools/${name}`),
    calls: () => readFileSync(at('calls'), 'utf8').split('\n').filter(Boolean),
  };
}
