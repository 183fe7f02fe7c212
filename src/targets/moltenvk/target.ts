// Vulkan as MoltenVK offers it on Apple's GPUs.
import { metal } from '../metal.js';
import type { Target } from '../target.js';
import { vulkan } from '../vulkan.js';
import { moltenvkFaults } from './faults.js';

export const moltenvk: Target = {
  ...vulkan,
  name: 'moltenvk',
  title: 'MoltenVK',
  stages: ['vertex', 'tessellation-control', 'tessellation-evaluation', 'fragment', 'compute'],
  toleratesSignMismatch: false,
  locationLimit: (side) => Math.min(vulkan.locationLimit(side), metal.locationLimit(side)),
  budgetFaults: (side) => [...vulkan.budgetFaults(side), ...metal.budgetFaults(side)],
  layerFaults: moltenvkFaults,
  repairs: ['narrower-input'],
};
