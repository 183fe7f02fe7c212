// What differs between backends. Other code asks here, and compares no backend's name.
import { type Dialect, STAGES, type Stage, type TargetName } from '../interface/module.js';
import type { Backend } from '../job/runner.js';

export interface BackendTraits {
  readonly target: TargetName;
  /** The language that its runner takes. */
  readonly dialect: Dialect;
  /** The stages that its runner draws with. */
  readonly stages: readonly Stage[];
  /** The systems on which it has a device, and those on which that can be hardware. Default: all. */
  readonly platforms?: readonly NodeJS.Platform[];
  readonly hardwarePlatforms?: readonly NodeJS.Platform[];
  /** The software Vulkan driver that suits it best. Absent where it never runs on a Vulkan driver. */
  readonly software?: 'lavapipe' | 'swiftshader';
  /** The systems on which it runs on a Vulkan driver. Default: all, if it has `software`. */
  readonly vulkanPlatforms?: readonly NodeJS.Platform[];
  /** What set-up must bring for it, beside the front ends and a Vulkan driver. */
  readonly needs: readonly ('layers' | 'spirv-cross')[];
  /** Clip-space Y points up and a shader must negate it, or a viewport of negative height can turn it either way. */
  readonly clipY: 'up' | 'either';
  /** A fragment stage may write fewer components than its target has. */
  readonly allowsShortColors: boolean;
  /** A depth that the fragment stage writes is clamped to the viewport's range, even where depth is clipped. */
  readonly clampsWrittenDepth: boolean;
  /** `depth24plus` has exactly 24 bits. */
  readonly exactDepth24: boolean;
  /** It has triangle fans, and takes vertex strides and offsets that are not whole words. */
  readonly anyVertexLayout: boolean;
  /** The size of the table that vertex buffers share with the vertex stage's own buffers. Absent where they share none. */
  readonly sharedVertexSlots?: number;
  /** The locations that every device has between stages, less what the built-ins take. */
  readonly varyingLocations: number;
}

export const BACKEND_TRAITS: Readonly<Record<Backend, BackendTraits>> = {
  dawn: {
    target: 'webgpu',
    dialect: 'wgsl',
    stages: ['vertex', 'fragment', 'compute'],
    software: 'swiftshader',
    vulkanPlatforms: ['linux'],
    needs: [],
    clipY: 'up',
    allowsShortColors: false,
    clampsWrittenDepth: true,
    exactDepth24: false,
    anyVertexLayout: false,
    varyingLocations: 16,
  },
  vulkan: {
    target: 'vulkan',
    dialect: 'spirv',
    stages: STAGES,
    software: 'lavapipe',
    needs: ['layers'],
    clipY: 'either',
    allowsShortColors: true,
    clampsWrittenDepth: false,
    exactDepth24: true,
    anyVertexLayout: true,
    varyingLocations: 14,
  },
  metal: {
    target: 'metal',
    dialect: 'msl',
    stages: STAGES.filter((stage) => stage !== 'geometry'),
    platforms: ['darwin', 'linux'],
    hardwarePlatforms: ['darwin'],
    needs: ['spirv-cross'],
    clipY: 'up',
    allowsShortColors: false,
    clampsWrittenDepth: true,
    exactDepth24: false,
    anyVertexLayout: false,
    sharedVertexSlots: 31,
    varyingLocations: 15,
  },
};
