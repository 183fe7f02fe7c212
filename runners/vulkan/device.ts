// A logical device with one queue and one command buffer.
import type { Adapter } from './adapter.js';
import { VK } from './api.generated.js';
import { packFeatures } from './features.js';
import { type Commands, type DeviceCommands, deviceCommands } from './loader.js';
import { type Handle, NULL, pack, queryHandle } from './structs.js';

/** Features that would demand further extensions, or that only slow a driver down. */
const LEFT_OFF = new Set([
  'primitiveFragmentShadingRateMeshShader',
  'bufferDeviceAddressCaptureReplay',
  'bufferDeviceAddressMultiDevice',
  'protectedMemory',
  'pipelineProtectedAccess',
  // Some devices cannot have these beside `robustBufferAccess` (VUID-VkDeviceCreateInfo-robustBufferAccess-10247).
  'descriptorBindingUniformBufferUpdateAfterBind',
  'descriptorBindingStorageBufferUpdateAfterBind',
  'descriptorBindingUniformTexelBufferUpdateAfterBind',
  'descriptorBindingStorageTexelBufferUpdateAfterBind',
]);

type Create = (device: Handle, info: Handle, allocator: Handle, out: Handle) => number;
type Destroy = (device: Handle, object: Handle, allocator: Handle) => undefined;

/** Objects that are destroyed together, newest first. */
export class Scope {
  readonly #device: Handle;
  readonly #objects: [Destroy, Handle][] = [];

  constructor(device: Handle) {
    this.#device = device;
  }

  create(create: Create, destroy: Destroy, info: Handle): Handle {
    const object = queryHandle((out) => create(this.#device, info, NULL, out));
    this.#objects.push([destroy, object]);
    return object;
  }

  destroy(): void {
    for (const [destroy, object] of this.#objects.splice(0).reverse()) destroy(this.#device, object, NULL);
  }
}

export class LogicalDevice {
  readonly adapter: Adapter;
  readonly handle: Handle;
  readonly vk: Commands;
  readonly features: ReadonlySet<string>;
  readonly commandBuffer: Handle;
  readonly #waitForFence: DeviceCommands['waitForFence'];
  readonly #scope: Scope;
  readonly #queue: Handle;
  readonly #pool: Handle;
  readonly #fence: Handle;

  /** Enables every feature that the device has, of its version and of these extensions. */
  constructor(adapter: Adapter, extensions: readonly string[]) {
    const { queueFamily: queueFamilyIndex, instance } = adapter;
    const structs = adapter.featureStructs(extensions);
    this.adapter = adapter;
    this.features = new Set(adapter.features(structs).filter((name) => !LEFT_OFF.has(name)));
    const info = pack('VkDeviceCreateInfo', {
      pNext: packFeatures(structs, this.features),
      pQueueCreateInfos: [{ queueFamilyIndex, pQueuePriorities: [1] }],
      ppEnabledExtensionNames: extensions,
    });
    const handle = queryHandle((out) => instance.vk.vkCreateDevice(adapter.handle, info, NULL, out));
    const { vk, waitForFence } = deviceCommands(instance.vk, handle);
    this.handle = handle;
    this.vk = vk;
    this.#waitForFence = waitForFence;
    this.#scope = new Scope(handle);
    this.#queue = queryHandle((out) => vk.vkGetDeviceQueue(handle, queueFamilyIndex, 0, out));
    this.#fence = this.#scope.create(vk.vkCreateFence, vk.vkDestroyFence, pack('VkFenceCreateInfo', {}));
    const pool = pack('VkCommandPoolCreateInfo', { flags: VK.COMMAND_POOL_CREATE_TRANSIENT_BIT, queueFamilyIndex });
    this.#pool = this.#scope.create(vk.vkCreateCommandPool, vk.vkDestroyCommandPool, pool);
    const buffers = pack('VkCommandBufferAllocateInfo', {
      commandPool: this.#pool,
      level: VK.COMMAND_BUFFER_LEVEL_PRIMARY,
      commandBufferCount: 1,
    });
    this.commandBuffer = queryHandle((out) => vk.vkAllocateCommandBuffers(handle, buffers, out));
  }

  begin(): void {
    const info = pack('VkCommandBufferBeginInfo', { flags: VK.COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT });
    this.vk.vkBeginCommandBuffer(this.commandBuffer, info);
  }

  /** Whatever is recorded next, and the host, sees all that was recorded before. */
  barrier(): void {
    const barrier = pack('VkMemoryBarrier', {
      srcAccessMask: VK.ACCESS_MEMORY_WRITE_BIT,
      dstAccessMask: VK.ACCESS_MEMORY_READ_BIT | VK.ACCESS_MEMORY_WRITE_BIT | VK.ACCESS_HOST_READ_BIT,
    });
    const all = VK.PIPELINE_STAGE_ALL_COMMANDS_BIT;
    this.vk.vkCmdPipelineBarrier(
      this.commandBuffer,
      all,
      all | VK.PIPELINE_STAGE_HOST_BIT,
      0,
      1,
      barrier,
      0,
      NULL,
      0,
      NULL,
    );
  }

  async submit(): Promise<void> {
    const { vk } = this;
    vk.vkEndCommandBuffer(this.commandBuffer);
    vk.vkQueueSubmit(this.#queue, 1, pack('VkSubmitInfo', { pCommandBuffers: [this.commandBuffer] }), this.#fence);
    const fences = pack('u64', this.#fence);
    await this.#waitForFence(fences);
    vk.vkResetFences(this.handle, 1, fences);
  }

  /** Forgets what was recorded, whether or not it was submitted. */
  reset(): void {
    this.vk.vkResetCommandPool(this.handle, this.#pool, 0);
  }

  destroy(): void {
    this.#scope.destroy();
    this.vk.vkDestroyDevice(this.handle, NULL);
  }
}
