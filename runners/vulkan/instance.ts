// The instance, and the validation layers on it.
import koffi from 'koffi';
import { Unsupported } from '../../src/job/runner.js';
import { VK } from './api.generated.js';
import { CORE_FEATURES } from './features.generated.js';
import { type Commands, instanceCommands, VulkanError } from './loader.js';
import { enumerate, enumerateHandles, type Handle, NULL, pack, packString, queryHandle, unpack } from './structs.js';

const LAYER = 'VK_LAYER_KHRONOS_validation';
const PORTABILITY = 'VK_KHR_portability_enumeration';

/** The newest Vulkan 1.x whose features the generated tables know. */
const NEWEST_MINOR = Math.max(...Object.keys(CORE_FEATURES).map(Number));

export const minorOf = (version: number): number => (version >> 12) & 0x3ff;

export interface Instance {
  readonly vk: Commands;
  /** The newest Vulkan 1.x that may be used. Layers refuse what came after them. */
  readonly minor: number;
  readonly extensions: ReadonlySet<string>;
  readonly physicalDevices: readonly Handle[];
  /** Whether the layers answered a deliberate mistake. */
  readonly validation: boolean;
  /** What the layers have reported since the last call. They keep a call that they object to from the driver. */
  takeErrors(): string[];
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

function create(vk: Commands, portability: boolean, layers: boolean, minor: number): Handle {
  const settings = layers ? layerSettings(vk) : undefined;
  const info = pack('VkInstanceCreateInfo', {
    pNext: settings?.pNext,
    flags: portability ? VK.INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
    pApplicationInfo: { pApplicationName: 'interstage', apiVersion: (1 << 22) | (minor << 12) },
    ppEnabledLayerNames: layers ? [LAYER] : [],
    ppEnabledExtensionNames: [
      ...(portability ? [PORTABILITY] : []),
      ...(settings ? ['VK_EXT_debug_utils', settings.extension] : []),
    ],
  });
  return queryHandle((out) => vk.vkCreateInstance(info, NULL, out));
}

function listen(vk: Commands, instance: Handle, errors: string[]): void {
  const report = (_severity: number, _types: number, data: Handle): number => {
    const { pMessageIdName, pMessage } = unpack('VkDebugUtilsMessengerCallbackDataEXT', data);
    errors.push(pMessage.includes(pMessageIdName) ? pMessage : `${pMessageIdName}: ${pMessage}`);
    // Has the layers drop the call: a driver may crash on what is invalid.
    return VK.TRUE;
  };
  const callback = koffi.pointer(koffi.proto('uint32_t', ['uint32_t', 'uint32_t', 'void *', 'void *']));
  const info = pack('VkDebugUtilsMessengerCreateInfoEXT', {
    messageSeverity: VK.DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    messageType: VK.DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
    pfnUserCallback: koffi.register(report, callback),
  });
  queryHandle((out) => vk.vkCreateDebugUtilsMessengerEXT(instance, info, NULL, out));
}

/** Null if the layers are not installed, or do not load. */
function createWithLayers(vk: Commands, portability: boolean, minor: number): Handle | null {
  try {
    return create(vk, portability, true, minor);
  } catch (error) {
    if (error instanceof VulkanError) return null;
    throw error;
  }
}

export function openInstance(wantsValidation: boolean): Instance {
  const global = instanceCommands(NULL);
  const extensions = extensionsOf(global);
  const portability = extensions.has(PORTABILITY);
  try {
    const layers = enumerate('VkLayerProperties', global.vkEnumerateInstanceLayerProperties);
    const layer = wantsValidation ? layers.find(({ layerName }) => layerName === LAYER) : undefined;
    const capped = layer ? Math.min(minorOf(layer.specVersion), NEWEST_MINOR) : NEWEST_MINOR;
    const layered = layer ? createWithLayers(global, portability, capped) : null;
    const minor = layered ? capped : NEWEST_MINOR;
    const handle = layered ?? create(global, portability, false, minor);
    const vk = instanceCommands(handle);
    const physicalDevices = enumerateHandles((count, items) => vk.vkEnumeratePhysicalDevices(handle, count, items));
    const errors: string[] = [];
    if (layered && physicalDevices[0]) {
      listen(vk, handle, errors);
      // The loader only warns when a layer's library fails to load. So make a mistake that no driver minds: a query
      // whose `sType` is that of another struct, with room enough for either.
      vk.vkGetPhysicalDeviceFeatures2(physicalDevices[0], pack('VkPhysicalDeviceProperties2', {}));
    }
    const takeErrors = (): string[] => errors.splice(0);
    return { vk, minor, extensions, physicalDevices, validation: takeErrors().length > 0, takeErrors };
  } catch (error) {
    if (!(error instanceof VulkanError)) throw error;
    throw new Unsupported(`no Vulkan driver works here (${error.message}); run \`interstage setup\``);
  }
}
