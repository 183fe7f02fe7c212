// What differs between backends. Other code asks here, and compares no backend's name.
import type { Backend } from '../job/runner.js';

export interface BackendTraits {
  /** The software Vulkan driver that suits it best. Absent where it never runs on a Vulkan driver. */
  readonly software?: 'lavapipe' | 'swiftshader';
}

export const BACKEND_TRAITS: Readonly<Record<Backend, BackendTraits>> = {
  dawn: { software: 'swiftshader' },
  vulkan: { software: 'lavapipe' },
  metal: {},
};
