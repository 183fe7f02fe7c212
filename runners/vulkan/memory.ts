// Memory for one job at a time, cut from blocks that outlive it: allocation is slow, and drivers limit how many there are.
import koffi from 'koffi';
import { Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { VK } from './api.generated.js';
import { type LogicalDevice, Scope } from './device.js';
import { type Handle, pack, query, queryHandle, type Unpacked } from './structs.js';

const BLOCK_BYTES = 8 * 2 ** 20;

/** A copy's offset must be a multiple of 4 and of its texel, which may have 3, 6, 12, 24 or 32 bytes. */
const STAGING_ALIGNMENT = 96;

type Requirements = Unpacked<'VkMemoryRequirements'>;

/** Hands out ranges of blocks, and takes them all back at once. */
class Arena<Content> {
  #blocks: { readonly content: Content; readonly scope: Scope; readonly size: number; used: number }[] = [];
  readonly #device: Handle;
  readonly #allocate: (size: number, scope: Scope) => Content;

  constructor(device: Handle, allocate: (size: number, scope: Scope) => Content) {
    this.#device = device;
    this.#allocate = allocate;
  }

  get inUse(): Content[] {
    return this.#blocks.filter(({ used }) => used > 0).map(({ content }) => content);
  }

  take(bytes: number, alignment: number): { content: Content; offset: number } {
    let block = this.#blocks.find(({ used, size }) => alignUp(used, alignment) + bytes <= size);
    if (!block) {
      const [size, scope] = [Math.max(bytes, BLOCK_BYTES), new Scope(this.#device)];
      try {
        block = { content: this.#allocate(size, scope), scope, size, used: 0 };
      } catch (error) {
        scope.destroy();
        throw error;
      }
      this.#blocks.push(block);
    }
    const offset = alignUp(block.used, alignment);
    block.used = offset + bytes;
    return { content: block.content, offset };
  }

  /** Keeps one ordinary block for the next job, if asked. */
  release(keep: boolean): void {
    const kept = this.#blocks.find(({ size }) => keep && size === BLOCK_BYTES);
    for (const block of this.#blocks) if (block !== kept) block.scope.destroy();
    if (kept) kept.used = 0;
    this.#blocks = kept ? [kept] : [];
  }
}

interface StagingBlock {
  readonly buffer: Handle;
  readonly memory: Handle;
  readonly mapped: ArrayBuffer;
}

/** A range that both the host and transfers can reach. `bytes` hold what an earlier job left there. */
export interface Staged {
  readonly buffer: Handle;
  readonly offset: number;
  readonly bytes: Uint8Array;
}

export class Memory {
  readonly #device: LogicalDevice;
  readonly #types: readonly { readonly flags: number; readonly heapSize: number }[];
  readonly #largest: number;
  readonly #largestBuffer: number;
  readonly #arenas = new Map<string, Arena<Handle>>();
  readonly #staging: Arena<StagingBlock>;

  constructor(device: LogicalDevice) {
    const { adapter } = device;
    const { memoryTypeCount, memoryTypes, memoryHeaps } = query('VkPhysicalDeviceMemoryProperties', (out) =>
      adapter.instance.vk.vkGetPhysicalDeviceMemoryProperties(adapter.handle, out),
    );
    this.#device = device;
    this.#types = memoryTypes
      .slice(0, memoryTypeCount)
      .map(({ propertyFlags, heapIndex }) => ({ flags: propertyFlags, heapSize: memoryHeaps[heapIndex]?.size ?? 0 }));
    this.#largest = adapter.properties('VkPhysicalDeviceMaintenance3Properties').maxMemoryAllocationSize;
    this.#largestBuffer = device.features.has('maintenance4')
      ? adapter.properties('VkPhysicalDeviceMaintenance4Properties').maxBufferSize
      : this.#largest;
    this.#staging = new Arena(device.handle, (size, scope) => this.#allocateStaging(size, scope));
  }

  /** Types are listed best first, so the first that has the flags is the one to take. */
  #chooseType({ memoryTypeBits }: Requirements, ...preferences: number[]): number {
    for (const wanted of preferences) {
      const index = this.#types.findIndex(
        ({ flags }, type) => memoryTypeBits & (1 << type) && (flags & wanted) === wanted,
      );
      if (index >= 0) return index;
    }
    throw new Unsupported('the device has no memory type that fits');
  }

  checkBufferSize(what: string, bytes: number): void {
    this.#checkSize(what, bytes);
    this.#device.adapter.within(`the size of ${what}`, bytes, 'maxBufferSize', this.#largestBuffer);
  }

  #checkSize(what: string, bytes: number): void {
    this.#device.adapter.within(`the size of ${what}`, bytes, 'maxMemoryAllocationSize', this.#largest);
  }

  #allocate(allocationSize: number, memoryTypeIndex: number, scope: Scope): Handle {
    const { vk, adapter } = this.#device;
    this.#checkSize('an allocation', allocationSize);
    adapter.within('the size of an allocation', allocationSize, 'memory heap', this.#types[memoryTypeIndex]?.heapSize);
    return scope.create(
      vk.vkAllocateMemory,
      vk.vkFreeMemory,
      pack('VkMemoryAllocateInfo', { allocationSize, memoryTypeIndex }),
    );
  }

  #allocateStaging(size: number, scope: Scope): StagingBlock {
    const { vk, handle } = this.#device;
    const usage = VK.BUFFER_USAGE_TRANSFER_SRC_BIT | VK.BUFFER_USAGE_TRANSFER_DST_BIT;
    const buffer = scope.create(vk.vkCreateBuffer, vk.vkDestroyBuffer, pack('VkBufferCreateInfo', { size, usage }));
    const needs = query('VkMemoryRequirements', (out) => vk.vkGetBufferMemoryRequirements(handle, buffer, out));
    // Reading memory that the host does not cache is many times slower.
    const visible = VK.MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const memory = this.#allocate(
      needs.size,
      this.#chooseType(needs, visible | VK.MEMORY_PROPERTY_HOST_CACHED_BIT, visible),
      scope,
    );
    vk.vkBindBufferMemory(handle, buffer, memory, 0);
    const address = queryHandle((out) =>
      vk.vkMapMemory(handle, memory, 0, BigInt.asUintN(64, BigInt(VK.WHOLE_SIZE)), 0, out),
    );
    return { buffer, memory, mapped: koffi.view(address, size) };
  }

  /** Buffers and images never share a block, which satisfies `bufferImageGranularity`. */
  #place(kind: 'buffer' | 'image', needs: Requirements): { content: Handle; offset: number } {
    const type = this.#chooseType(needs, VK.MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
    const key = `${kind} ${type}`;
    const arena =
      this.#arenas.get(key) ?? new Arena(this.#device.handle, (size, scope) => this.#allocate(size, type, scope));
    this.#arenas.set(key, arena);
    return arena.take(needs.size, needs.alignment);
  }

  bindBuffer(buffer: Handle): void {
    const { vk, handle } = this.#device;
    const needs = query('VkMemoryRequirements', (out) => vk.vkGetBufferMemoryRequirements(handle, buffer, out));
    const { content, offset } = this.#place('buffer', needs);
    vk.vkBindBufferMemory(handle, buffer, content, offset);
  }

  bindImage(image: Handle): void {
    const { vk, handle } = this.#device;
    const needs = query('VkMemoryRequirements', (out) => vk.vkGetImageMemoryRequirements(handle, image, out));
    const { content, offset } = this.#place('image', needs);
    vk.vkBindImageMemory(handle, image, content, offset);
  }

  stage(size: number): Staged {
    const { content, offset } = this.#staging.take(size, STAGING_ALIGNMENT);
    return { buffer: content.buffer, offset, bytes: new Uint8Array(content.mapped, offset, size) };
  }

  /** Staging memory need not be coherent: flush it before a submit and invalidate it after. */
  synchronize(direction: 'flush' | 'invalidate'): void {
    const { vk, handle } = this.#device;
    const ranges = this.#staging.inUse.map(({ memory }) => ({ memory, size: VK.WHOLE_SIZE }));
    const call = direction === 'flush' ? vk.vkFlushMappedMemoryRanges : vk.vkInvalidateMappedMemoryRanges;
    if (ranges.length > 0) call(handle, ranges.length, pack('VkMappedMemoryRange', ...ranges));
  }

  /** Takes back all that the job was given. */
  release(keep: boolean): void {
    for (const arena of [...this.#arenas.values(), this.#staging]) arena.release(keep);
  }
}
