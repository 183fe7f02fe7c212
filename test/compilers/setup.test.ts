import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { describeTools } from '../../src/compilers/describe.js';
import { ensureSetUp, partsFor } from '../../src/compilers/setup/ensure.js';
import { install } from '../../src/compilers/setup/install.js';
import { findPart, missingParts, PARTS } from '../../src/compilers/setup/parts.js';
import { remedyFor } from '../../src/compilers/setup/remedy.js';
import { runnerEnvironment } from '../../src/harness/runner-environment.js';
import { actAs, withLayers } from '../support/platform.js';
import { machine, OLD_CACHE } from './machine.js';
import { folderWith, program, setVariable } from './support.js';

withLayers('this machine has every tool, and each compiler states a version', async () => {
  const tools = await describeTools();
  const usual = tools.filter(({ name }) => !['Tint', 'vkd3d', 'DXC'].includes(name));
  expect(usual.filter(({ remedy }) => remedy)).toEqual([]);
  expect(usual.filter(({ version }) => /\d/.test(version ?? ''))).toHaveLength(5);
});

test('macOS and Windows are told exactly what to install', () => {
  expect(remedyFor(PARTS, 'darwin')).toContain(
    'brew install molten-vk vulkan-loader vulkan-validationlayers shaderc spirv-tools spirv-cross',
  );
  expect(remedyFor(['shaderc'], 'win32')).toMatch(
    /^run `winget install KhronosGroup.VulkanSDK`.*, or install micromamba/,
  );
  expect(remedyFor(['tint'], 'darwin')).toBe('put your own `tint` on PATH');
  expect(remedyFor(['loader'], 'win32')).toMatch(/^install your GPU maker's current driver[^;]*$/);
});

test.each([
  ['metal', 'darwin', ['shaderc', 'spirv-tools', 'spirv-cross']],
  ['dawn', 'darwin', ['shaderc', 'spirv-tools']],
  ['dawn', 'win32', ['shaderc', 'spirv-tools']],
  ['dawn', 'linux', ['driver', 'loader', 'shaderc', 'spirv-tools']],
  ['vulkan', 'win32', ['driver', 'loader', 'layers', 'shaderc', 'spirv-tools']],
])('%s on %s needs %j', (backend, platform, parts) => {
  expect(partsFor([backend], platform)).toEqual(parts);
});

// The stand-in for micromamba is a script that Windows could not start under another system's name.
describe.skipIf(process.platform === 'win32').each([
  ['darwin', 'moltenvk', 'lib/libvulkan.1.dylib', 'bin/glslc'],
  ['win32', 'mesa-lavapipe', 'bin/vulkan-1.dll', 'bin/glslc.exe'],
])('acting as %s', (platform, driver, loader, glslc) => {
  test('set-up brings every part from conda-forge, and each is then found', async () => {
    const { env, calls, tools } = machine({}, ['micromamba']);
    for (const name of ['INTERSTAGE_NO_SETUP', 'VULKAN_SDK', 'VK_DRIVER_FILES', 'VK_ADD_LAYER_PATH']) {
      setVariable(name, undefined);
    }
    for (const [name, value] of Object.entries({ ...env, SYSTEM: platform })) setVariable(name, value);
    actAs(platform);
    // This machine's own Vulkan files may be found, so only the programs are sure to be missing.
    await ensureSetUp(['shaderc', 'spirv-tools', 'spirv-cross']);
    await install({ parts: PARTS, software: true });
    expect(missingParts()).toEqual([]);
    expect(calls()).toEqual([
      expect.stringMatching(/conda-forge shaderc spirv-tools spirv-cross$/),
      expect.stringContaining(`conda-forge ${driver} libvulkan-loader`),
    ]);
    expect(findPart('shaderc')).toBe(tools(`conda-shaderc+spirv-tools+spirv-cross/${glslc}`));
    expect(findPart('loader')).toMatch(new RegExp(`/conda-driver[^/]*/${loader}$`));
  });
});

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

  test('only what the chosen backends need is fetched', async () => {
    const { setUp, calls } = machine({}, ['micromamba']);
    expect(await setUp({}, ['--backend', 'metal'])).toMatchObject({ status: 0 });
    expect(calls()).toEqual([expect.stringMatching(/conda-forge shaderc spirv-tools spirv-cross$/)]);
  });

  test("a package that the channel lacks comes from Debian 13, by the machine's own mirror, and costs no other", async () => {
    const { setUp, calls, tools, at } = machine({}, ['micromamba', 'apt-get']);
    expect(await setUp({ ABSENT: 'spirv-cross' }, ['--backend', 'metal'])).toMatchObject({ status: 0 });
    expect(readdirSync(tools())).toEqual(['apt-trixie-spirv-cross', 'conda-shaderc+spirv-tools']);
    expect(calls()).toContain('update file:/mirror/ trixie main');
    expect(calls()).toContain('download spirv-cross libc6');

    // Its C library is on no search path, and it is started through its own loader, even by a link.
    expect(readdirSync(tools('apt-trixie-spirv-cross'))).toEqual(['bin', 'libexec', 'runtime', 'share']);
    symlinkSync(tools('apt-trixie-spirv-cross/bin/spirv-cross'), at('link'));
    const args = JSON.parse(execFileSync(at('link'), ['a b', '$HOME'], { encoding: 'utf8' }));
    expect(args).toEqual(['--library-path', '$ORIGIN/../runtime', expect.any(String), 'a b', '$HOME']);
    expect(resolve(args[2])).toBe(tools('apt-trixie-spirv-cross/libexec/spirv-cross'));
  });

  test('Tint and vkd3d come from Debian unstable, and only when asked for', async () => {
    const { setUp, calls, tools } = machine({}, ['micromamba', 'apt-get']);
    await setUp();
    expect(calls().join()).not.toContain('unstable');
    expect(await setUp({}, ['--with', 'tint', '--with', 'vkd3d'])).toMatchObject({ status: 0 });
    expect(calls()).toContain('update file:/mirror/ unstable main');
    expect(readdirSync(tools('apt-unstable-tint+vkd3d/bin'))).toEqual(['tint', 'vkd3d-compiler']);
    expect(await setUp({}, ['--with', 'dxc'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('tint and'),
    });
  });

  test('a program that would not load is not installed', async () => {
    const { setUp } = machine({}, ['micromamba', 'apt-get']);
    const stderr = expect.stringMatching(/libnew.so.*error: missing: Tint/s);
    expect(await setUp({ UNLOADABLE: '1' }, ['--with', 'tint'])).toMatchObject({ status: 2, stderr });
  });

  test("an old SPIRV-Cross in the cache gets a current one beside it; a user's own is left alone", async () => {
    const { command, tools, calls } = machine(OLD_CACHE, ['micromamba', 'apt-get']);
    await command(['run', '--backend', 'metal', 'a.scene.yaml'], { ABSENT: 'spirv-cross' });
    expect(readdirSync(tools())).toEqual(['apt-trixie-spirv-cross', 'conda-shaderc+spirv-tools', 'debian-spirv-cross']);
    const before = calls();
    const { stderr } = await command(['setup', '--backend', 'metal']);
    expect([stderr, calls()]).toEqual([expect.stringContaining('apt-trixie-spirv-cross/bin'), before]);

    const own = machine(OLD_CACHE);
    await own.setUp();
    expect(own.calls()).toEqual([expect.not.stringContaining('spirv-cross')]);
  });

  test('where no current one can be had, the old one stays, and only `setup` tries again that day', async () => {
    const { command, calls } = machine(OLD_CACHE, ['micromamba']);
    const run = () => command(['run', '--backend', 'metal', 'a.scene.yaml'], { ABSENT: 'spirv-cross' });
    await run();
    const tries = calls().length;
    await run();
    expect(calls()).toHaveLength(tries);
    const { status, stderr } = await command(['setup', '--backend', 'metal'], { ABSENT: 'spirv-cross' });
    expect([status, stderr, calls().length]).toEqual([0, expect.stringContaining('SPIRV-Cross is old'), tries + 1]);
  });

  test('a killed set-up installs nothing, and the next one clears up after it', async () => {
    const { start, setUp, tools, calls } = machine();
    const child = start(['setup', '--software'], { STALL: '1' });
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
