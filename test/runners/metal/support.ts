// Jobs of MSL, for a runner in this process.
import { createRunner } from '../../../runners/metal/runner.js';
import { createHost } from '../../../runners/metal/stand-in/compiler.js';
import { openStandIn } from '../../../runners/metal/stand-in/open.js';
import { Toolchain } from '../../../runners/metal/stand-in/toolchain.js';
import { cacheDirectory } from '../../../src/compilers/environment.js';

export const toolchain = new Toolchain(cacheDirectory());
await toolchain.prepare();
export const library = openStandIn(toolchain.library, createHost(toolchain, true));
export const runner = createRunner(library);

export const msl = (text) => `#include <metal_stdlib>\nusing namespace metal;\n${text}\n`;
const stage = (name, entryPoint, constants = []) => ({ stage: name, shader: 0, entryPoint, constants });
const jobOf = (text, more) => ({
  buffers: [],
  images: [],
  samplers: [],
  requirements: [],
  shaders: [{ label: 'a.metal', code: msl(text) }],
  ...more,
});

/** Dispatches `run` with a zeroed buffer at index 0, and reads that. */
export function kernelJob(text, { size = 16, constants, ...dispatch } = {}) {
  const bindings = [
    {
      set: 0,
      binding: 0,
      kind: 'storage-buffer',
      access: 'read-write',
      stages: ['compute'],
      descriptors: [{ buffer: 0 }],
    },
  ];
  return jobOf(text, {
    buffers: [{ label: 'out', size }],
    commands: [
      { kind: 'dispatch', stages: [stage('compute', 'run', constants)], bindings, groups: [1, 1, 1], ...dispatch },
      { kind: 'read-buffer', from: 0 },
    ],
  });
}

export const COVER = 'float4(float(index & 1u) * 4 - 1, float(index >> 1u) * 4 - 1, 0, 1)';

/** Draws three vertices with `vs` and `fs`, and reads the target. */
export function drawJob(text, { format = 'rgba32float', side = 1, samples = 1, ...draw } = {}) {
  const image = { label: 'color', format, dimension: '2d', size: [side, side, 1], mipLevels: 1 };
  return jobOf(text, {
    images: [
      { ...image, samples: 1 },
      { ...image, samples },
    ],
    buffers: [{ label: 'data', size: 64 }],
    commands: [
      {
        kind: 'draw',
        stages: [stage('vertex', 'vs'), stage('fragment', 'fs')],
        bindings: [],
        primitive: { topology: 'triangle-list', frontFace: 'ccw', cullMode: 'none' },
        targets: [{ image: samples > 1 ? 1 : 0, mipLevel: 0, writeMask: 15, resolve: samples > 1 ? 0 : undefined }],
        size: [side, side],
        vertexBuffers: [],
        ...{ count: 3, first: 0, instances: 1, firstInstance: 0, flipViewport: false },
        ...draw,
      },
      { kind: 'read-image', from: { image: 0, mipLevel: 0, aspect: 'color' } },
      { kind: 'read-buffer', from: 0 },
    ],
  });
}

/** What a job that must run cleanly read, as numbers. */
export function valuesOf(job, View = Float32Array, read = 0) {
  const { reads, rejections } = runner.run(job);
  if (rejections.length > 0) throw new Error(rejections.map(({ message }) => message).join('\n'));
  return [...new View(reads[read].buffer)];
}
