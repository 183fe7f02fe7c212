import type { Dialect, PipelineStage, TargetName } from '../interface/module.js';
import { metal } from './metal.js';
import { moltenvk } from './moltenvk/target.js';
import type { Target } from './target.js';
import { vulkan } from './vulkan.js';
import { webgpu } from './webgpu.js';

export const TARGETS: Readonly<Record<TargetName, Target>> = { vulkan, webgpu, metal, moltenvk };

/** The API whose language each dialect is. */
export const HOMES: Readonly<Record<Dialect, Target>> = { spirv: vulkan, wgsl: webgpu, msl: metal };

/** The rules to legalize by before a translation. WGSL that is legal on WebGPU is legal everywhere, and naga takes no other. */
export function targetFor(stages: readonly PipelineStage[], wanted: Target): Target {
  return stages.every(({ module }) => module.dialect === webgpu.dialect) ? webgpu : wanted;
}
