// The system's Vulkan loader, and its commands as typed functions that are looked up when first called.
import { join } from 'node:path';
import koffi, { type LibraryHandle } from 'koffi';
import { Unsupported } from '../../src/job/runner.js';
import { COMMANDS, RESULTS, VK } from './api.generated.js';
import { type Handle, NULL, packString } from './structs.js';

type Arguments<Types> = { [Index in keyof Types]: Types[Index] extends 'u64' ? number | bigint : number };
type Signature<Types> = Types extends readonly [infer Result, ...infer Parameters]
  ? (
      ...args: Arguments<Parameters>
    ) => Result extends 'i32' ? number : Result extends 'u64' ? number | bigint : undefined
  : never;

/** A command that returns an error throws it as a `VulkanError`. */
export type Commands = { readonly [Name in keyof typeof COMMANDS]: Signature<(typeof COMMANDS)[Name]> };
type Lookup = (name: string) => Handle;

export class VulkanError extends Error {
  readonly command: string;
  readonly result: number;

  constructor(command: string, result: number) {
    super(`${command} returned ${Object.keys(RESULTS).find((name) => RESULTS[name] === result) ?? result}`);
    this.command = command;
    this.result = result;
  }

  /** Drivers give the same results for other failures, as Intel's does for a shader that it cannot compile. */
  get outOfMemory(): boolean {
    const exhausted = this.result === VK.ERROR_OUT_OF_HOST_MEMORY || this.result === VK.ERROR_OUT_OF_DEVICE_MEMORY;
    return exhausted && ['vkAllocateMemory', 'vkCreateBuffer', 'vkCreateImage'].includes(this.command);
  }

  /** The call never reached the driver. */
  get droppedByLayers(): boolean {
    return this.result === VK.ERROR_VALIDATION_FAILED;
  }
}

const KOFFI_TYPES = { void: 'void', i32: 'int32_t', u32: 'uint32_t', u64: 'uint64_t', f32: 'float' } as const;

function foreignFunction(name: keyof typeof COMMANDS, lookup: Lookup): ReturnType<LibraryHandle['func']> {
  const address = lookup(name);
  if (address === NULL) throw new Unsupported(`this Vulkan has no ${name}`);
  const [result, ...parameters] = COMMANDS[name];
  const types = parameters.map((type) => KOFFI_TYPES[type]);
  return koffi.decode(address, koffi.proto(KOFFI_TYPES[result], types));
}

function bindCommands(lookup: Lookup): Commands {
  const commands = {};
  for (const name of Object.keys(COMMANDS) as (keyof typeof COMMANDS)[]) {
    const get = (): unknown => {
      const call = foreignFunction(name, lookup);
      const checked = (...args: unknown[]): number => {
        const result: number = call(...args);
        if (result < 0) throw new VulkanError(name, result);
        return result;
      };
      const value = COMMANDS[name][0] === 'i32' ? checked : call;
      Object.defineProperty(commands, name, { value });
      return value;
    };
    Object.defineProperty(commands, name, { get, configurable: true });
  }
  return commands as Commands;
}

function libraryNames(): string[] {
  if (process.platform === 'win32') return ['vulkan-1.dll'];
  if (process.platform !== 'darwin') return ['libvulkan.so.1'];
  // dyld searches neither Homebrew's folder nor the SDK's. MoltenVK alone serves too, though without layers.
  const sdk = process.env.VULKAN_SDK;
  const folders = ['', ...(sdk ? [join(sdk, 'lib')] : []), '/opt/homebrew/lib', '/usr/local/lib'];
  return ['libvulkan.1.dylib', 'libMoltenVK.dylib'].flatMap((name) => folders.map((folder) => join(folder, name)));
}

let library: LibraryHandle | undefined;

function openLibrary(): LibraryHandle {
  for (const name of libraryNames()) {
    try {
      return koffi.load(name);
    } catch {}
  }
  throw new Unsupported(`the Vulkan loader (${libraryNames()[0]}) is not installed; run \`interstage setup\``);
}

/** With `NULL`, the commands that need no instance. */
export function instanceCommands(instance: Handle): Commands {
  library ??= openLibrary();
  const lookup = library.func('vkGetInstanceProcAddr', 'uint64_t', ['uint64_t', 'str']);
  return bindCommands((name) => BigInt(lookup(instance, name)));
}

export interface DeviceCommands {
  readonly vk: Commands;
  /**
   * Waits on another thread. The validation layers may report from a thread of their own meanwhile, and koffi can
   * deliver that only while this one is free.
   */
  waitForFence(fences: Handle): Promise<void>;
}

/** Short, so that a process whose GPU hangs can still exit. */
const WAIT_NANOSECONDS = 100e6;

export function deviceCommands(instance: Commands, device: Handle): DeviceCommands {
  const lookup: Lookup = (name) => BigInt(instance.vkGetDeviceProcAddr(device, packString(name)));
  const wait = foreignFunction('vkWaitForFences', lookup);
  const waitForFence = (fences: Handle): Promise<void> =>
    new Promise((resolve, reject) => {
      wait.async(device, 1, fences, VK.TRUE, WAIT_NANOSECONDS, (error: unknown, result: number) => {
        if (error || result < 0) reject(error ?? new VulkanError('vkWaitForFences', result));
        else resolve(result === VK.TIMEOUT ? waitForFence(fences) : undefined);
      });
    });
  return { vk: bindCommands(lookup), waitForFence };
}
