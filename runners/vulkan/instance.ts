// The instance, and the validation layers on it.
import { Unsupported } from '../../src/job/runner.js';
import { VK } from './api.generated.js';
import { CORE_FEATURES } from './features.generated.js';
import { type Commands, instanceCommands, VulkanError } from './loader.js';
import { Messages } from './messages.js';
import { enumerate, enumerateHandles, type Handle, NULL, pack, packString, queryHandle } from './structs.js';

const LAYER = 'VK_LAYER_KHRONOS_validation';
const DEBUG_UTILS = 'VK_EXT_debug_utils';
const PORTABILITY = 'VK_KHR_portability_enumeration';

/** The newest Vulkan 1.x whose features the generated tables know. */
const NEWEST_MINOR = Math.max(...Object.keys(CORE_FEATURES).map(Number));

export const minorOf = (version: number): number => (version >> 12) & 0x3ff;

export interface Instance {
  readonly vk: Commands;
  /** The newest Vulkan 1.x that may be used. Layers refuse what came after them. */
  readonly minor: number;
  /** The last part of the layers' version; with none, that of the generated tables. */
  readonly headerVersion: number;
  readonly extensions: ReadonlySet<string>;
  readonly physicalDevices: readonly Handle[];
  /** Whether the layers answered a deliberate mistake. */
  readonly validation: boolean;
  /** Their version, where it is older than the registry that the generated tables are from. */
  readonly oldLayers: string | undefined;
  readonly messages: Messages;
}

function extensionsOf(vk: Commands, layer?: string): Set<string> {
  const name = layer ? packString(layer) : NULL;
  const found = enumerate('VkExtensionProperties', (count, items) =>
    vk.vkEnumerateInstanceExtensionProperties(name, count, items),
  );
  return new Set(found.map(({ extensionName }) => extensionName));
}

/**
 * By default the layers fall silent after ten repeats of a message, and remember on disk which modules they have
 * seen; either could let a faulty scene pass. Layers older than `VK_EXT_layer_settings` have no such limit.
 */
function layerSettings(vk: Commands): { extension: string; pNext: Handle } {
  if (!extensionsOf(vk, LAYER).has('VK_EXT_layer_settings')) {
    const pDisabledValidationFeatures = [VK.VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT];
    return {
      extension: 'VK_EXT_validation_features',
      pNext: pack('VkValidationFeaturesEXT', { pDisabledValidationFeatures }),
    };
  }
  const pSettings = ['enable_message_limit', 'check_shaders_caching', 'thread_safety'].map((pSettingName) => ({
    pLayerName: LAYER,
    pSettingName,
    type: VK.LAYER_SETTING_TYPE_BOOL32_EXT,
    valueCount: 1,
    pValues: pack('u32', VK.FALSE),
  }));
  return { extension: 'VK_EXT_layer_settings', pNext: pack('VkLayerSettingsCreateInfoEXT', { pSettings }) };
}

/** With `settings`, the layers are on. */
function create(vk: Commands, extensions: readonly string[], minor: number, settings?: Handle): Handle {
  const info = pack('VkInstanceCreateInfo', {
    pNext: settings,
    flags: extensions.includes(PORTABILITY) ? VK.INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
    pApplicationInfo: { pApplicationName: 'interstage', apiVersion: (1 << 22) | (minor << 12) },
    ppEnabledLayerNames: settings ? [LAYER] : [],
    ppEnabledExtensionNames: extensions,
  });
  return queryHandle((out) => vk.vkCreateInstance(info, NULL, out));
}

/** Null if the layers do not load. */
function createWithLayers(vk: Commands, extensions: readonly string[], minor: number): Handle | null {
  try {
    const { extension, pNext } = layerSettings(vk);
    return create(vk, [...new Set([...extensions, DEBUG_UTILS, extension])], minor, pNext);
  } catch (error) {
    if (error instanceof VulkanError) return null;
    throw error;
  }
}

function open(wantsValidation: boolean): Instance {
  const global = instanceCommands(NULL);
  const extensions = extensionsOf(global);
  const wanted = [PORTABILITY, DEBUG_UTILS].filter((name) => extensions.has(name));
  const layers = wantsValidation ? enumerate('VkLayerProperties', global.vkEnumerateInstanceLayerProperties) : [];
  const version = layers.find(({ layerName }) => layerName === LAYER)?.specVersion;
  const capped = Math.min(minorOf(version ?? 0), NEWEST_MINOR);
  const layered = version === undefined ? null : createWithLayers(global, wanted, capped);
  const minor = layered ? capped : NEWEST_MINOR;
  const handle = layered ?? create(global, wanted, minor);
  const vk = instanceCommands(handle);
  const physicalDevices = enumerateHandles((count, items) => vk.vkEnumeratePhysicalDevices(handle, count, items));
  const messages = new Messages();
  if (layered || extensions.has(DEBUG_UTILS)) messages.listen(vk, handle, layered !== null);
  // The loader only warns when a layer's library fails to load. So make a mistake that no driver minds: a query
  // whose `sType` is that of another struct, with room enough for either.
  if (layered && physicalDevices[0])
    vk.vkGetPhysicalDeviceFeatures2(physicalDevices[0], pack('VkPhysicalDeviceProperties2', {}));
  const validation = messages.takeErrors().length > 0;
  const headerVersion = layered && version ? version & 0xfff : VK.HEADER_VERSION;
  const oldLayers = validation && headerVersion < VK.HEADER_VERSION ? `1.${capped}.${headerVersion}` : undefined;
  return { vk, minor, headerVersion, extensions, physicalDevices, validation, oldLayers, messages };
}

export function openInstance(wantsValidation: boolean): Instance {
  try {
    return open(wantsValidation);
  } catch (error) {
    if (!(error instanceof VulkanError)) throw error;
    throw new Unsupported(`no Vulkan driver works here (${error.message}); run \`interstage setup\``);
  }
}
