// One draw and one dispatch on a backend, each in the backend's own language, so that a fault is the runner's.
import { NoDevice, Unsupported } from '../base/errors.js';
import type { Backend, DeviceReport } from '../job/runner.js';
import type { SceneDefinition, ShaderDefinition } from '../scene/definition.js';
import { sceneFrom } from '../scene/load.js';
import { Harness, type HarnessOptions } from './harness.js';
import type { Verdict } from './result.js';
import { runScene } from './suite.js';

const TASKS = ['draw', 'dispatch'] as const;
type Task = (typeof TASKS)[number];

// Each draw covers the top left pixel of a 2x2 target, and no other.
const SHADERS: Readonly<Record<Backend, Record<Task, ShaderDefinition[]>>> = {
  dawn: {
    draw: [
      {
        file: 'doctor.wgsl',
        source: `@vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(1.5 * f32(i & 1u) - 1.0, 1.0 - 1.5 * f32(i >> 1u), 0.0, 1.0);
}
@fragment fn paint() -> @location(0) vec4f { return vec4f(0.2, 0.4, 0.6, 0.8); }`,
      },
    ],
    dispatch: [
      {
        file: 'doctor.wgsl',
        source: `@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
@compute @workgroup_size(1) fn square(@builtin(global_invocation_id) id: vec3u) { numbers[id.x] *= numbers[id.x]; }`,
      },
    ],
  },
  vulkan: {
    draw: [
      {
        file: 'doctor.vert',
        source: `#version 450
void main() { gl_Position = vec4(1.5 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1.0, 0.0, 1.0); }`,
      },
      {
        file: 'doctor.frag',
        source: `#version 450
layout(location = 0) out vec4 target;
void main() { target = vec4(0.2, 0.4, 0.6, 0.8); }`,
      },
    ],
    dispatch: [
      {
        file: 'doctor.comp',
        source: `#version 450
layout(binding = 0) buffer Numbers { uint numbers[]; };
void main() { numbers[gl_GlobalInvocationID.x] *= numbers[gl_GlobalInvocationID.x]; }`,
      },
    ],
  },
  metal: {
    draw: [
      {
        file: 'doctor.metal',
        source: `#include <metal_stdlib>
using namespace metal;
vertex float4 place(uint i [[vertex_id]]) {
  return float4(1.5f * float(i & 1u) - 1.0f, 1.0f - 1.5f * float(i >> 1u), 0.0f, 1.0f);
}
fragment float4 paint() { return float4(0.2f, 0.4f, 0.6f, 0.8f); }`,
      },
    ],
    dispatch: [
      {
        file: 'doctor.metal',
        source: `#include <metal_stdlib>
using namespace metal;
kernel void square(device uint* numbers [[buffer(0)]], uint i [[thread_position_in_grid]]) {
  numbers[i] *= numbers[i];
}`,
      },
    ],
  },
};

const SCENES: Readonly<Record<Task, (shaders: ShaderDefinition[]) => SceneDefinition>> = {
  draw: (shaders) => ({
    images: { color: { format: 'rgba8unorm', size: [2, 2] } },
    steps: [
      { draw: { shaders, targets: ['color'], vertices: 3 } },
      { expect: { image: 'color', rect: [0, 0, 1, 1], color: [51, 102, 153, 204], tolerance: 1 } },
      { expect: { image: 'color', rect: [0, 1, 2, 1], color: [0, 0, 0, 0] } },
    ],
  }),
  dispatch: (shaders) => ({
    buffers: { numbers: { type: 'u32', data: [2, 3, 5] } },
    steps: [
      { dispatch: { shaders, groups: [3], bind: [{ binding: 0, buffer: 'numbers' }] } },
      { expect: { buffer: 'numbers', equals: [4, 9, 25] } },
    ],
  }),
};

export interface Check extends Pick<Verdict, 'status' | 'message'> {
  readonly task: Task;
}

/** It has either `unavailable` or `report`. */
export interface Checkup {
  readonly backend: Backend;
  readonly unavailable?: string;
  /** A device is there, or may be, and did not open. */
  readonly broken?: boolean;
  /** The runner's own. */
  readonly remedy?: string;
  readonly report?: DeviceReport;
  readonly checks: readonly Check[];
  /** Where the Metal runner died: the call that it had last begun. */
  readonly lastCall?: string;
}

/** The Metal runner then announces each call before it makes it, since Metal may answer one by aborting. */
const TRACE = { INTERSTAGE_METAL_TRACE: '1' };
const TRACE_LINE = /^metal: (.*)\n?/gm;
/** An abort's backtrace must not push the last call out. */
const OUTPUT_KEPT = 2 ** 20;

function lastCallIn(output: string): string | undefined {
  return [...output.matchAll(TRACE_LINE)].at(-1)?.[1];
}

export async function checkUp(backend: Backend, options: HarnessOptions = {}): Promise<Checkup> {
  let harness: Harness;
  try {
    const environment = { ...options.environment, ...TRACE };
    // The shaders are our own.
    harness = await Harness.open(backend, {
      ...options,
      allowUnconfined: true,
      jobs: 1,
      environment,
      outputKept: OUTPUT_KEPT,
    });
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    const { message } = error;
    const cause = error instanceof NoDevice ? { broken: error.broken, remedy: error.remedy } : {};
    return {
      backend,
      unavailable: message.replace(TRACE_LINE, ''),
      ...cause,
      checks: [],
      lastCall: lastCallIn(message),
    };
  }
  try {
    const checks: Check[] = [];
    let lastCall: string | undefined;
    for (const task of TASKS) {
      const load = (file: string): ReturnType<typeof sceneFrom> =>
        sceneFrom(SCENES[task](SHADERS[backend][task]), { file });
      const { status, message, output = '' } = await runScene(task, harness, { load });
      checks.push({ task, status, message: message.replace(TRACE_LINE, '') });
      lastCall ??= lastCallIn(output);
    }
    return { backend, report: harness.report, checks, lastCall };
  } finally {
    await harness.close();
  }
}
