import type { Job, Outcome } from '../../src/job/job.js';
import {
  chooseDevice,
  type DeviceReport,
  NoDevice,
  type Runner,
  type RunnerOptions,
  Unsupported,
} from '../../src/job/runner.js';
import { endRunner } from '../common/failure.js';
import { leaveWorkingFolder } from '../common/folder.js';
import { Recent } from '../common/recent.js';
import { Adapter } from './adapter.js';
import { VK } from './api.generated.js';
import { LogicalDevice, Scope } from './device.js';
import { Executor } from './executor.js';
import { type Instance, openInstance } from './instance.js';
import { VulkanError } from './loader.js';
import { extensionsFor } from './needs.js';
import { pack, packBytes, releaseScratch } from './structs.js';

/** Logical devices with further extensions, beside the standing one. */
const FURTHER_DEVICES = 2;

function usableAdapters(instance: Instance): Adapter[] {
  const all = instance.physicalDevices.map((handle) => new Adapter(instance, handle));
  const usable = all.filter(({ minor, queueFamily }) => minor >= 1 && queueFamily >= 0);
  if (usable.length === 0 && all[0])
    throw new Unsupported(`${all[0].device.name} lacks Vulkan 1.1 or a queue that draws`);
  return usable.sort((a, b) => Number(b.discrete) - Number(a.discrete));
}

function openStanding(adapter: Adapter, extensions: readonly string[], cache: boolean): Executor {
  try {
    return new Executor(new LogicalDevice(adapter, extensions), cache);
  } catch (error) {
    if (!(error instanceof VulkanError)) throw error;
    throw new NoDevice(`${adapter.device.name} does not open: ${adapter.instance.messages.explain(error)}`, {
      broken: true,
    });
  }
}

/** Extensions may exclude one another, or be newer than the layers. Any other failure is the driver's. */
function openFurther(
  adapter: Adapter,
  standing: readonly string[],
  extra: readonly string[],
  cache: boolean,
): Executor {
  try {
    return new Executor(new LogicalDevice(adapter, [...standing, ...extra]), cache);
  } catch (error) {
    const absent: number[] = [VK.ERROR_EXTENSION_NOT_PRESENT, VK.ERROR_FEATURE_NOT_PRESENT];
    if (!(error instanceof VulkanError && (error.droppedByLayers || absent.includes(error.result)))) throw error;
    throw new Unsupported(`${adapter.lacks(extra.join(' with '))}: ${adapter.instance.messages.explain(error)}`);
  }
}

/** A SPIR-V 1.0 header and `OpCapability Shader`. It lacks a memory model, which only spirv-val notices. */
const INVALID_MODULE = Uint32Array.of(0x07230203, 0x10000, 0, 1, 0, 0x20011, 1);

/** The layers can be loaded, and yet be told to leave out their core checks or those of shaders. */
function checksShaders({ vk, handle, adapter }: LogicalDevice): boolean {
  const scope = new Scope(handle);
  const info = pack('VkShaderModuleCreateInfo', {
    codeSize: INVALID_MODULE.byteLength,
    pCode: packBytes(INVALID_MODULE),
  });
  try {
    scope.create(vk.vkCreateShaderModule, vk.vkDestroyShaderModule, info);
  } catch (error) {
    if (!(error instanceof VulkanError)) throw error;
  }
  scope.destroy();
  return adapter.instance.messages.takeErrors().length > 0;
}

export function openVulkan(options: RunnerOptions): Runner {
  leaveWorkingFolder();
  const instance = openInstance(options.validation);
  const found = usableAdapters(instance).map((adapter) => ({ adapter, device: adapter.device }));
  const { adapter, ...devices } = chooseDevice(found, options.device);
  const { standingExtensions } = adapter;
  const standing = openStanding(adapter, standingExtensions, options.cache);
  const further = new Recent<Executor>(FURTHER_DEVICES, (executor) => executor.destroy());
  // What the layers said of our own start is no fault of the first scene.
  for (const message of instance.messages.takeErrors()) console.error(message);
  const limits = Object.entries(adapter.limits).flatMap(([name, value]) =>
    typeof value === 'number'
      ? [[name, value] as const]
      : value.map((each, index) => [`${name}[${index}]`, each] as const),
  );
  const report: DeviceReport = {
    ...devices,
    oldLayers: instance.oldLayers,
    validation: instance.validation && checksShaders(standing.device),
    features: [...new Set([...standing.device.features, ...adapter.core, ...adapter.extensions])],
    limits: Object.fromEntries(limits),
  };

  function executorFor(job: Job): Executor {
    further.trim();
    const extra = [...extensionsFor(job, adapter)].filter((name) => !standingExtensions.includes(name)).sort();
    if (extra.length === 0) return standing;
    return further.get(extra.join(), () => openFurther(adapter, standingExtensions, extra, options.cache));
  }

  async function run(job: Job): Promise<Outcome> {
    releaseScratch();
    instance.messages.forgetRemarks();
    try {
      return await executorFor(job).run(job);
    } catch (error) {
      if (!(error instanceof VulkanError)) throw error;
      const event = error.result === VK.ERROR_DEVICE_LOST ? 'the device was lost' : 'the driver failed';
      return endRunner(`${event}: ${instance.messages.explain(error)}`);
    }
  }
  return { report, run };
}
