// Other drivers and layers to test on. Each is fetched once, with no root, into a folder beside set-up's own.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheDirectory, findProgram } from '../../../src/compilers/environment.js';
import { withLock } from '../../../src/compilers/setup/lock.js';

export const execute = promisify(execFile);

const HOME = join(cacheDirectory(), 'test-devices');

/** `make` fills the folder `into`, and may use `stage` for the rest. The result is whole or absent. */
export async function once(name: string, make: (into: string, stage: string) => Promise<unknown>) {
  const folder = join(HOME, name);
  if (existsSync(folder)) return folder;
  mkdirSync(HOME, { recursive: true });
  const build = async () => {
    if (existsSync(folder)) return;
    const stage = mkdtempSync(`${folder}.stage-`);
    try {
      await make(join(stage, 'made'), stage);
      renameSync(join(stage, 'made'), folder);
    } finally {
      rmSync(stage, { recursive: true, force: true });
    }
  };
  await withLock(`${folder}.lock`, () => {}, build);
  return folder;
}

/** One prefix that holds the packages, less what they depend on. */
function fromConda(name: string, ...packages: string[]) {
  return once(name, (into, stage) =>
    execute(
      findProgram('micromamba') ?? 'micromamba',
      ['create', '-y', '-q', '--no-deps', '--prefix', into, '--override-channels', '-c', 'conda-forge', ...packages],
      { env: { ...process.env, MAMBA_ROOT_PREFIX: join(stage, 'root'), CONDA_PKGS_DIRS: join(stage, 'pkgs') } },
    ),
  );
}

/** A folder that holds these paths, from under `/usr`, of a package in the machine's own apt sources. */
function fromApt(name: string, ...members: string[]) {
  const apt = (folder: string, cwd: string, ...args: string[]) => {
    const places = ['-o', `Dir::State::Lists=${folder}/lists`, '-o', `Dir::Cache=${folder}`];
    return execute('apt-get', ['-c', join(folder, 'apt.conf'), ...places, ...args], { cwd });
  };
  return once(name, async (into, stage) => {
    for (const each of [into, join(stage, 'lists/partial')]) mkdirSync(each, { recursive: true });
    // The system's hooks would clean the system's own cache.
    writeFileSync(join(stage, 'apt.conf'), '#clear APT::Update;\nAcquire::Languages "none";\n');
    await apt(stage, stage, 'update');
    await apt(stage, into, 'download', name);
    const [deb] = readdirSync(into).map((file) => join(into, file));
    await execute('dpkg', ['-x', deb, join(stage, 'root')]);
    rmSync(deb);
    for (const member of members) renameSync(join(stage, 'root/usr', member), join(into, member.replace(/.*\//, '')));
  });
}

const CONDA_PACKAGES = ['vulkan-validation-layers=1.3.290', 'libvulkan-headers'];

/** The folder of Vulkan's C headers. */
export async function vulkanHeaders() {
  if (findProgram('micromamba')) return join(await fromConda('conda', ...CONDA_PACKAGES), 'include');
  return join(await fromApt('libvulkan-dev', 'include'), 'include');
}

const layersIn = (prefix: string) => ({ VK_LAYER_PATH: join(prefix, 'share/vulkan/explicit_layer.d') });

/** Each gives the variables with which a user would choose it. */
export const OLD_LAYERS = {
  /** Debian 12 has 1.3.239, from before `VK_EXT_layer_settings`. */
  "the distribution's layers": async () => layersIn(await fromApt('vulkan-validationlayers', 'lib', 'share')),
  ...(findProgram('micromamba') && {
    'layers 1.3.290': async () => layersIn(await fromConda('conda', ...CONDA_PACKAGES)),
  }),
};

export const noLayers = async () => ({ VK_LAYER_PATH: import.meta.dirname });

/** It ships inside Chrome and Chromium. */
export async function swiftShader() {
  const manifest = 'vk_swiftshader_icd.json';
  const installed = ['/opt/google/chrome', '/usr/lib/chromium'].find((folder) => existsSync(join(folder, manifest)));
  const folder =
    installed ?? (await fromApt('chromium-common', `lib/chromium/${manifest}`, 'lib/chromium/libvk_swiftshader.so'));
  return { VK_DRIVER_FILES: join(folder, manifest) };
}
