// Chooses an adapter and opens a device on it.

import { chooseDevice, type Device, type DeviceReport, messageOf } from '../../src/job/runner.js';
import { leaveWorkingFolder } from '../common/folder.js';
import { create } from './webgpu.js';

/** The limits that decide whether a stage interface is legal. They stay at WebGPU's defaults, as in the checker. */
const INTERFACE_LIMITS = new Set(['maxInterStageShaderVariables', 'maxVertexAttributes', 'maxColorAttachments']);

const SOFTWARE = /llvmpipe|lavapipe|swiftshader|basic render driver|software/i;

/** Dawn tears an instance down once its `GPU` is collected, even under a live device. */
const instances: GPU[] = [];

function requestAdapter(name: string): Promise<GPUAdapter | null> {
  const gpu = create([`adapter=${name}`]);
  instances.push(gpu);
  return gpu.requestAdapter({ powerPreference: 'high-performance' });
}

/** WebGPU cannot enumerate adapters, but Dawn lists them when it is asked for one that does not exist. */
async function adapterNames(): Promise<string[]> {
  const listing = await requestAdapter('\u0001').then(() => '', messageOf);
  const names = [...listing.matchAll(/name: '(.*)'$/gm)].map(([, name = '']) => name);
  // Dawn takes the first adapter whose name contains the one asked for, so these could not be reached.
  return names.filter((name, index) => !names.slice(0, index).some((earlier) => earlier.includes(name)));
}

function describe(name: string, info: GPUAdapterInfo): Device {
  const software = info.isFallbackAdapter || SOFTWARE.test(`${name} ${info.architecture}`);
  return { name, kind: software ? 'software' : 'hardware', driver: info.description || info.vendor };
}

function limitsOf(limits: GPUSupportedLimits): [string, number][] {
  const entries: [string, number][] = [];
  for (const name in limits) {
    const value: unknown = Reflect.get(limits, name);
    if (typeof value === 'number') entries.push([name, value]);
  }
  return entries;
}

export async function openDevice(pattern: string | undefined): Promise<{ device: GPUDevice; report: DeviceReport }> {
  leaveWorkingFolder();
  const found: { adapter: GPUAdapter; device: Device }[] = [];
  for (const name of await adapterNames()) {
    const adapter = await requestAdapter(name);
    if (adapter) found.push({ adapter, device: describe(name, adapter.info) });
  }
  const { adapter, ...devices } = chooseDevice(found, pattern);
  const device = await adapter.requestDevice({
    requiredFeatures: [...adapter.features] as GPUFeatureName[],
    requiredLimits: Object.fromEntries(limitsOf(adapter.limits).filter(([name]) => !INTERFACE_LIMITS.has(name))),
  });
  const report: DeviceReport = {
    ...devices,
    // WebGPU's validation is part of the API, and verdicts on WGSL rest on it.
    validation: true,
    features: [...device.features].sort(),
    limits: Object.fromEntries(limitsOf(device.limits)),
  };
  return { device, report };
}
