import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { packagePath } from '../../src/base/files.js';
import { describeTools } from '../../src/compilers/describe.js';
import { PARTS, remedyFor } from '../../src/compilers/setup/parts.js';
import { runnerEnvironment } from '../../src/harness/runner-environment.js';
import { folderWith, program, setVariable } from './support.js';

test('this machine has every tool, and each compiler states a version', async () => {
  const tools = await describeTools();
  expect(tools.filter(({ remedy }) => remedy)).toEqual([]);
  expect(tools.filter(({ version }) => /\d/.test(version ?? ''))).toHaveLength(5);
});

test('macOS and Windows are told exactly what to install', () => {
  expect(remedyFor(PARTS, 'darwin')).toContain(
    'brew install molten-vk vulkan-loader vulkan-validationlayers shaderc spirv-tools spirv-cross',
  );
  expect(remedyFor(['shaderc'], 'win32')).toBe('run `winget install KhronosGroup.VulkanSDK` and open a new terminal');
  expect(remedyFor(['loader'], 'win32')).toMatch(/^install your GPU maker's current driver[^;]*$/);
});

/** Lays out a prefix as micromamba would, slowly, and waits half-way for ever if STALL is set. */
const MICROMAMBA = `
  fs.appendFileSync(__dirname + '/../calls', args.join(' ') + '\\n');
  if (process.env.FAIL) { console.error('no route to the channel'); process.exit(1); }
  const prefix = args[args.indexOf('--prefix') + 1];
  const put = (name, text = '') => {
    fs.mkdirSync(require('path').dirname(prefix + '/' + name), { recursive: true });
    fs.writeFileSync(prefix + '/' + name, text, { mode: 0o755 });
  };
  put('bin/glslc');
  setTimeout(() => {
    for (const name of ['bin/spirv-as', 'bin/spirv-opt', 'bin/spirv-val', 'lib/libvulkan.so.1', 'lib/lvp.so']) put(name);
    put('share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json');
    put('share/vulkan/icd.d/lvp_icd.json', JSON.stringify({ ICD: { library_path: prefix + '/lib/lvp.so' } }));
  }, process.env.STALL ? 1e6 : 500);`;

/** A machine that has micromamba and spirv-cross, and nothing else. */
function machine(more = {}) {
  const at = folderWith({ ...program('micromamba', MICROMAMBA), ...program('spirv-cross', ''), calls: '', ...more });
  const env = { PATH: at('bin'), HOME: at(), XDG_CACHE_HOME: at('cache'), XDG_DATA_DIRS: at('share') };
  const start = (extra = {}) =>
    spawn(process.execPath, [packagePath('dist/src/cli/bin.cjs'), 'setup', '--software'], {
      env: { ...env, ...extra },
      detached: true,
    });
  async function setUp(extra = {}) {
    const child = start(extra);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { stdout, stderr, status };
  }
  const tools = (name = '') => at(`cache/interstage/tools/${name}`);
  return { start, setUp, tools, calls: () => readFileSync(at('calls'), 'utf8').split('\n').filter(Boolean) };
}

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('two set-ups at once fetch once, and a later one fetches nothing', async () => {
    const { setUp, tools, calls } = machine();
    const done = { status: 0, stdout: '' };
    expect(await Promise.all([setUp(), setUp()])).toMatchObject([done, done]);
    expect(await setUp()).toMatchObject(done);
    expect(calls()).toEqual([expect.stringContaining('--channel conda-forge mesa-lavapipe')]);
    const [installed, ...others] = readdirSync(tools());
    expect(others).toEqual([]);
    const folder = tools(`${installed}/share/vulkan/icd.d`);
    const { ICD } = JSON.parse(readFileSync(`${folder}/lvp_icd.json`, 'utf8'));
    expect(existsSync(resolve(folder, ICD.library_path))).toBe(true);
  });

  test('what the machine has is not fetched', async () => {
    const { setUp, calls } = machine(program('glslc', ''));
    await setUp();
    expect(calls()).toEqual([expect.not.stringContaining('shaderc')]);
  });

  test('a killed set-up installs nothing, and the next one clears up after it', async () => {
    const { start, setUp, tools, calls } = machine();
    const child = start({ STALL: '1' });
    await vi.waitFor(() => expect(calls()).toHaveLength(1), 60_000);
    process.kill(-Number(child.pid), 'SIGKILL');
    await once(child, 'close');
    expect(readdirSync(tools())).toEqual(['lock', expect.stringMatching(/^stage-/)]);
    // Saves waiting for the lock to go stale.
    utimesSync(tools('lock'), 0, 0);
    expect(await setUp()).toMatchObject({ status: 0 });
    expect(readdirSync(tools())).toEqual([expect.stringMatching(/^conda-/)]);
  });

  test('a failure gives its cause and what is still missing', async () => {
    const { setUp, tools } = machine();
    const stderr = expect.stringMatching(/no route to the channel.*error: missing: Vulkan driver, .*shaderc/s);
    expect(await setUp({ FAIL: '1' })).toEqual({ status: 2, stdout: '', stderr });
    expect(readdirSync(tools())).toEqual([]);
  });

  test("Dawn gets SwiftShader and Vulkan gets lavapipe, unless the user's variables name a driver", () => {
    const folder = 'interstage/tools/debian-driver/share/vulkan/icd.d';
    const at = folderWith({ [`${folder}/lvp_icd.json`]: '', [`${folder}/vk_swiftshader_icd.json`]: '' });
    setVariable('XDG_CACHE_HOME', at());
    for (const name of ['VK_DRIVER_FILES', 'VK_ADD_DRIVER_FILES', 'VK_ICD_FILENAMES']) setVariable(name, undefined);
    const driverOf = (backend) =>
      runnerEnvironment(backend).VK_DRIVER_FILES ?? runnerEnvironment(backend).VK_ADD_DRIVER_FILES;
    expect(['dawn', 'vulkan'].map(driverOf)).toEqual([
      at(`${folder}/vk_swiftshader_icd.json`),
      at(`${folder}/lvp_icd.json`),
    ]);
    setVariable('VK_DRIVER_FILES', 'mine.json');
    expect(driverOf('dawn')).toBe('mine.json');
  });
});
