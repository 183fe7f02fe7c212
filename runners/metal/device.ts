// Finds a device and says what it can do.
import { chooseDevice, type DeviceReport } from '../../src/job/runner.js';
import { CONSTANTS, type Constant } from './constants.js';
import type { MetalLibrary } from './library.js';
import { describeError, Id, MetalError, Runtime } from './objc.js';

export interface Limits extends Readonly<Record<string, number>> {
  readonly maxBufferLength: number;
  readonly maxThreadgroupMemoryLength: number;
  readonly maxTextureSize: number;
  readonly maxTextureDepthOrLayers: number;
  readonly maxTextureBufferWidth: number;
  readonly maxColorAttachments: number;
  readonly maxVertexAttributes: number;
  readonly maxTessellationFactor: number;
  readonly maxBuffers: number;
  readonly maxTextures: number;
  readonly maxSamplers: number;
  readonly minConstantBufferAlignment: number;
  readonly minDeviceBufferAlignment: number;
}

export interface Gpu {
  readonly runtime: Runtime;
  readonly device: Id<'MTLDevice'>;
  readonly queue: Id<'MTLCommandQueue'>;
  readonly languageVersion: Constant<'MTLLanguageVersion'>;
  readonly report: DeviceReport & { readonly limits: Limits };
}

/** The default device first. Either function can come back empty where the other does not. All are kept for good. */
function findDevices(runtime: Runtime, { metal }: MetalLibrary): Id<'MTLDevice'>[] {
  const call = (name: string): bigint | null => {
    runtime.trace(`${name}()`);
    return metal.func(name, 'void *', [])();
  };
  const preferred = call('MTLCreateSystemDefaultDevice');
  const devices = preferred ? [new Id(runtime, 'MTLDevice', preferred)] : [];
  const all = call('MTLCopyAllDevices');
  const array = all ? new Id(runtime, 'NSArray', all) : undefined;
  for (let index = 0; array && index < array.send('count'); index++) {
    const device = array.send('objectAtIndex:', index);
    if (device.pointer !== preferred) devices.push(device);
  }
  return devices;
}

/** A virtual machine's GPU, such as the "Apple Paravirtual device" of GitHub's runners, has less than its families say. */
export function isVirtual(name: string): boolean {
  return /virtual/i.test(name);
}

function limitsOf(device: Id<'MTLDevice'>, families: readonly string[]): Limits {
  const apple = families.some((family) => family.startsWith('Apple')) && !isVirtual(nameOf(device));
  return {
    maxBufferLength: device.send('maxBufferLength'),
    maxThreadgroupMemoryLength: device.send('maxThreadgroupMemoryLength'),
    maxTextureSize: 16384,
    maxTextureDepthOrLayers: 2048,
    maxTextureBufferWidth: 2 ** 26,
    maxColorAttachments: 8,
    maxVertexAttributes: 31,
    maxTessellationFactor: families.includes('Apple5') || families.includes('Mac2') ? 64 : 16,
    maxBuffers: 31,
    maxTextures: 128,
    maxSamplers: 16,
    minConstantBufferAlignment: apple ? 16 : 256,
    minDeviceBufferAlignment: 16,
  };
}

function nameOf(device: Id<'MTLDevice'>): string {
  return device.send('name').send('UTF8String');
}

export function openGpu(library: MetalLibrary, pattern: string | undefined): Gpu {
  const { kind, driver, languageVersion } = library;
  const runtime = new Runtime(library.objc);
  return runtime.scope(() => {
    const found = findDevices(runtime, library).map((id) => ({ id, device: { name: nameOf(id), kind, driver } }));
    const { id, device, candidates } = chooseDevice(found, pattern);
    const families = Object.keys(CONSTANTS.MTLGPUFamily) as Constant<'MTLGPUFamily'>[];
    const features = families.filter((family) => id.send('supportsFamily:', family));
    const report = {
      device,
      candidates,
      validation: library.validates(id.pointer),
      features,
      limits: limitsOf(id, features),
    };
    return { runtime, device: id, queue: runtime.keep(id.send('newCommandQueue')), languageVersion, report };
  });
}

type Encoder = Id<'MTLRenderCommandEncoder'> | Id<'MTLComputeCommandEncoder'> | Id<'MTLBlitCommandEncoder'>;

/** Encodes one pass into a command buffer of its own, and waits until the device has run it. */
function submit<E extends Encoder>(
  { queue }: Gpu,
  begin: (commands: Id<'MTLCommandBuffer'>) => E,
  encode: (encoder: E) => void,
): void {
  const commands = queue.send('commandBuffer');
  const encoder = begin(commands);
  try {
    encode(encoder);
  } finally {
    // Metal aborts when an encoder is released before it has ended.
    encoder.runtime.send(encoder.className, encoder.pointer, 'endEncoding', []);
  }
  commands.send('commit');
  commands.send('waitUntilCompleted');
  const status = commands.send('status');
  if (status === CONSTANTS.MTLCommandBufferStatus.Completed) return;
  const error = commands.send('error');
  const cause = error ? describeError(error) : `its status is ${status}`;
  throw new MetalError(`the MTLCommandBuffer of a ${encoder.className} failed: ${cause}`);
}

export function blit(gpu: Gpu, encode: (encoder: Id<'MTLBlitCommandEncoder'>) => void): void {
  submit(gpu, (commands) => commands.send('blitCommandEncoder'), encode);
}

export function compute(gpu: Gpu, encode: (encoder: Id<'MTLComputeCommandEncoder'>) => void): void {
  submit(gpu, (commands) => commands.send('computeCommandEncoder'), encode);
}

export function render(
  gpu: Gpu,
  pass: Id<'MTLRenderPassDescriptor'>,
  encode: (encoder: Id<'MTLRenderCommandEncoder'>) => void = () => {},
): void {
  submit(gpu, (commands) => commands.send('renderCommandEncoderWithDescriptor:', pass), encode);
}
