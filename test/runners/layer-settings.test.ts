// "validation on" is true whatever settings are about, and no settings that come with a scene write a file.
import { readdirSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cacheDirectory } from '../../src/compilers/environment.js';
import { Harness } from '../../src/harness/harness.js';
import { cli, folderWith } from '../harness/support.js';
import { OLD_LAYERS, swiftShader } from './devices/install.js';

const scene = (fragment) => `images: { color: { format: rgba8unorm, size: [2, 2] } }
steps:
  - draw: { shaders: [cover.vert, ${fragment}], targets: [color], vertices: 3 }
  - expect: { image: color, color: [255, 255, 255, 255] }
`;
const FILES = {
  'cover.vert': `#version 450
    void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }`,
  'unfed.frag': `#version 450
    layout(location = 5) in vec4 tint; layout(location = 0) out vec4 c; void main() { c = vec4(tint.x == 77 ? 0 : 1); }`,
  'white.frag': '#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(1); }',
  'invalid.scene.yaml': scene('unfed.frag'),
  'valid.scene.yaml': scene('white.frag'),
  'notes.txt': 'precious',
};

const FILTERED = 'VUID-RuntimeSpirv-OpEntryPoint-08743,UNASSIGNED-CoreValidation-Shader-InputNotProduced';
const NO_CORE = 'VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT';
const fileOf = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `khronos_validation.${name} = ${value}\n`)
    .join('');

/** A filter is the hardest to notice, since the layers still catch every other mistake. */
const SETTINGS = fileOf({
  message_id_filter: FILTERED,
  disables: NO_CORE,
  debug_action: 'VK_DBG_LAYER_ACTION_LOG_MSG',
  log_filename: 'notes.txt',
});
const variables = (settings) =>
  Object.fromEntries(
    ['VK_', 'VK_LAYER_', 'VK_VALIDATION_', 'VK_KHRONOS_VALIDATION_'].flatMap((prefix) =>
      Object.entries(settings).map(([name, value]) => [prefix + name, value]),
    ),
  );

async function run(at, backend, environment) {
  const args = ['run', 'invalid.scene.yaml', 'valid.scene.yaml', '--backend', backend, '--reporter', 'json=out.json'];
  const { stderr } = await cli(args, at(), { XDG_CACHE_HOME: `${cacheDirectory()}/..`, ...environment });
  expect(readdirSync(at()), stderr).toContain('out.json');
  const { backends, results } = JSON.parse(readFileSync(at('out.json'), 'utf8'));
  expect(readFileSync(at('notes.txt'), 'utf8')).toBe('precious');
  return { validation: backends[0].validation, results };
}

const JUDGED = { validation: true, results: [{ status: 'fail' }, { status: 'pass' }] };

describe.runIf(process.platform === 'linux')('settings', () => {
  describe.each(Object.entries({ 'the installed layers': async () => ({}), ...OLD_LAYERS }))('%s', (_, layers) => {
    test("heed no file: the working folder's, one that a variable names, or vkconfig's", async () => {
      const places = ['', 'named/', 'home/.local/share/vulkan/settings.d/', 'data/vulkan/settings.d/'];
      const at = folderWith({
        ...FILES,
        ...Object.fromEntries(places.map((place) => [`${place}vk_layer_settings.txt`, SETTINGS])),
      });
      const named = { ...(await layers()), VK_LAYER_SETTINGS_PATH: at('named') };
      expect(await run(at, 'vulkan', { ...named, HOME: at('home'), XDG_DATA_HOME: '' })).toMatchObject(JUDGED);
      expect(await run(at, 'vulkan', { ...named, XDG_DATA_HOME: at('data') })).toMatchObject(JUDGED);
    }, 600_000);

    test('heed no variable that takes a check away, however it is spelt', async () => {
      const at = folderWith(FILES);
      const hostile = variables({
        VALIDATE_CORE: 'false',
        CHECK_SHADERS: 'false',
        PRINTF_ONLY_PRESET: 'true',
        DISABLES: NO_CORE,
        MESSAGE_ID_FILTER: FILTERED,
        LOG_FILENAME: at('notes.txt'),
      });
      expect(await run(at, 'vulkan', { ...(await layers()), ...hostile })).toMatchObject(JUDGED);
    }, 600_000);
  });

  test('layers that the user forces on Dawn write no file', async () => {
    const at = folderWith({ ...FILES, 'vk_layer_settings.txt': SETTINGS });
    expect(await run(at, 'dawn', { VK_INSTANCE_LAYERS: 'VK_LAYER_KHRONOS_validation' })).toMatchObject(JUDGED);
  });

  test.each(['dawn', 'vulkan'])(
    "on %s, a driver reads no settings from the scene's folder, and is found by a relative path",
    async (backend) => {
      const ini = '[Profiler]\nEnableSpirvProfiling=true\nSpirvProfilingReportPeriodMs=1\nSpirvProfilingReportDir=.\n';
      const at = folderWith({ ...FILES, 'SwiftShader.ini': ini });
      const VK_DRIVER_FILES = relative(at(), (await swiftShader()).VK_DRIVER_FILES);
      expect(await run(at, backend, { VK_DRIVER_FILES })).toMatchObject(JUDGED);
      expect(readdirSync(at()).filter((name) => !(name in FILES))).toEqual(['SwiftShader.ini', 'out.json']);
    },
    600_000,
  );

  // On Windows, vkconfig's file cannot be hidden. Here the variable that hides it is taken back instead.
  test.each([
    [{ validate_core: false, check_shaders: false, debug_disable_spirv_val: true }, true],
    [{ disables: NO_CORE }, false],
    [{ disables: 'VK_VALIDATION_FEATURE_DISABLE_SHADERS_EXT' }, false],
    [{ disables: 'VK_VALIDATION_FEATURE_DISABLE_API_PARAMETERS_EXT' }, false],
  ])('where the layers do read a file with %j, validation is reported as %s', async (settings, validation) => {
    const at = folderWith({ 'vk_layer_settings.txt': fileOf(settings) });
    const harness = await Harness.open('vulkan', { environment: { VK_LAYER_SETTINGS_PATH: at() } });
    await harness.close();
    expect(harness.report.validation).toBe(validation);
  });
});
