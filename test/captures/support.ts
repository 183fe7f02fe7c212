import { packagePath } from '../../src/base/files.js';
import { readCaptures } from '../../src/captures/read.js';
import { findSources } from '../../src/captures/sources.js';
import { createCompilers } from '../../src/compilers/create.js';

export const fixture = (...parts) => packagePath('test', 'captures', ...parts);

export async function capturesIn(paths, options = {}) {
  const [captures, remarks] = [[], []];
  const compilers = createCompilers({ cache: true });
  const all = { compilers, backend: 'vulkan', remark: (each) => remarks.push(each), ...options };
  for await (const capture of readCaptures(findSources(paths), all)) captures.push(capture);
  return { captures, remarks };
}

export const verdictsOf = ({ pipelines }) => Object.fromEntries(pipelines.map(({ name, verdict }) => [name, verdict]));

export const glsl = (text) => `#version 450\n${text}\n`;
export const VERTEX = glsl('layout(location = 1) out vec2 uv; void main() { uv = vec2(1); gl_Position = vec4(0); }');
export const fragmentOf = (input) =>
  glsl(`layout(location = 1) in ${input} uv; layout(location = 0) out vec4 color; void main() { color = vec4(uv.x); }`);
export const FRAGMENT = fragmentOf('vec2');
export const WIDE_FRAGMENT = fragmentOf('vec4');
export const COMPUTE = glsl('layout(local_size_x = 1) in; void main() {}');
