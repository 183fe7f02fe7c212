// Small legal scenes, written in place, and a way to run them on a device.
import { runSuite } from '../../../src/harness/suite.js';
import { sceneFrom } from '../../../src/scene/load.js';
import { setVariable } from '../../compilers/support.js';

/** As a user would set them, until the test ends. */
export function choose(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) setVariable(name, value);
}

/** The result of each scene on Vulkan, by its name. */
export async function runScenes(scenes, options = {}) {
  const load = (file) => sceneFrom(scenes[file], { file });
  const { results } = await runSuite(Object.keys(scenes), { backends: ['vulkan'], jobs: 1, load, ...options });
  return Object.fromEntries(results.map(({ scene, status, message }) => [scene, { status, message }]));
}

export const glsl = (extension: string, body: string, ...extensions: string[]) => ({
  file: `a.${extension}`,
  source: `#version 450\n${extensions.map((name) => `#extension GL_${name} : require\n`).join('')}${body}`,
});

export const COVER = 'gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);';
export const vertex = (head = '', body = '') => glsl('vert', `${head} void main() { ${COVER} ${body} }`);
export const fragment = (head = '', value = '1', ...extensions: string[]) =>
  glsl('frag', `${head} layout(location = 0) out vec4 c; void main() { c = vec4(${value}); }`, ...extensions);

/** It draws one white pixel. */
export function drawing(draw = {}, { images = {}, ...more } = {}) {
  return {
    ...more,
    images: { color: { format: 'rgba8unorm', size: [1, 1] }, ...images },
    steps: [
      { draw: { shaders: [vertex(), fragment()], targets: ['color'], vertices: 3, ...draw } },
      { expect: { image: 'color', color: [255, 255, 255, 255] } },
    ],
  };
}

export const compute = (head: string, value = '7u', ...extensions: string[]) =>
  glsl('comp', `layout(binding = 0) buffer B { uint n; }; ${head} void main() { n = ${value}; }`, ...extensions);

/** It stores 7. */
export function storing(shader, { bind = [], ...dispatch } = {}, { buffers = {}, ...more } = {}) {
  return {
    ...more,
    buffers: { n: { type: 'u32', count: 1 }, ...buffers },
    steps: [
      { dispatch: { shaders: [shader], bind: [{ binding: 0, buffer: 'n' }, ...bind], ...dispatch } },
      { expect: { buffer: 'n', equals: [7] } },
    ],
  };
}
