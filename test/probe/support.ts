import { afterAll } from 'vitest';
import { readPipelines } from '../../src/api/shaders.js';
import { Harness } from '../../src/harness/harness.js';
import { Probe } from '../../src/probe/probe.js';
import { compilerNamed } from '../../src/scene/configuration.js';

/** `{vert: '...'}` or `{wgsl: '...'}`; GLSL gets its version, MSL its header. */
export function shaders(sources) {
  const headers = { wgsl: '', metal: '#include <metal_stdlib>\nusing namespace metal;\n' };
  return Object.entries(sources).map(([name, text]) => {
    const header = headers[name.split('.').at(-1)] ?? '#version 450\n';
    return { file: `shader.${name}`, content: header + text };
  });
}

export async function probeOf(inputs, options = {}) {
  const { pipelines } = await readPipelines(inputs, 'vulkan', options);
  return Probe.of(
    pipelines.map(({ stages }) => stages),
    { ...options, compiler: options.compiler && compilerNamed(options.compiler) },
  );
}

/** Opens each backend when it is first needed, and closes them all after the file's tests. */
export function useProbe() {
  const opened = new Map();
  const harness = (backend) => {
    if (!opened.has(backend)) opened.set(backend, Harness.open(backend, { jobs: 1 }));
    return opened.get(backend);
  };
  afterAll(() => Promise.all([...opened.values()].map(async (each) => (await each).close())));
  async function probe(inputs, backends, options = {}) {
    return (await probeOf(inputs, options)).runOn(await Promise.all(backends.map(harness)));
  }
  return { probe, harness };
}

/** `b.x <- a.x flat crossed`, for each wire of a backend into a stage. */
export function wires({ rows, runs }, stage, backend = runs[0].backend) {
  const { status, message, wires: measured } = runs.find((run) => run.backend === backend);
  if (measured.length === 0) throw new Error(`${backend}: ${status}: ${message}`);
  return rows
    .flatMap(({ cells }) => cells.map(({ wire }) => wire))
    .filter((wire) => wire.stage === stage && wire.backend === backend)
    .map(({ input, from, interpolation, fault }) =>
      [input, '<-', `${from}`, interpolation, fault].filter(Boolean).join(' '),
    );
}

export const SWAP = {
  glsl: shaders({
    vert: 'layout(location = 1) out vec2 a; layout(location = 4) out vec2 b; void main() {}',
    frag: 'layout(location = 1) in vec2 b; layout(location = 4) in vec2 a; layout(location = 0) out vec4 c; void main() {}',
  }),
  wgsl: shaders({
    wgsl: `struct Out { @builtin(position) at: vec4f, @location(1) a: vec2f, @location(4) b: vec2f }
      struct In { @location(1) b: vec2f, @location(4) a: vec2f }
      @vertex fn vs() -> Out { return Out(); }
      @fragment fn fs(in: In) -> @location(0) vec4f { return vec4f(); }`,
  }),
  msl: shaders({
    metal: `struct Out { float4 at [[position]]; float2 a [[user(locn1)]]; float2 b [[user(locn4)]]; };
      struct In { float2 b [[user(locn1)]]; float2 a [[user(locn4)]]; };
      vertex Out vs() { return {}; }
      fragment float4 fs(In in [[stage_in]]) { return 0; }`,
  }),
};
