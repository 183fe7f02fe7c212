// Runs scripts on Dawn, and on Vulkan as a witness that the values worked out in the tests are the right ones.
import { afterAll, beforeAll, expect } from 'vitest';
import { createCompilers } from '../../../src/compilers/create.js';
import type { RunnerProcess } from '../../../src/harness/runner-process.js';
import type { Descriptor, JobImage } from '../../../src/job/job.js';
import { prepareJob } from '../../../src/prepare/job.js';
import type { Script, ScriptCommand, ScriptDispatch, ScriptDraw, ScriptShader } from '../../../src/prepare/script.js';
import { startRunner } from '../../runners/conformance/bench.js';
import { bytesOf, level, Sketch, target } from '../../runners/conformance/sketch.js';

const compilers = createCompilers({ cache: true });
const runners = {} as Record<'dawn' | 'vulkan', RunnerProcess>;

export function useRunners() {
  beforeAll(async () => {
    [runners.dawn, runners.vulkan] = await Promise.all([startRunner('dawn'), startRunner('vulkan')]);
  });
  afterAll(() => Promise.all([runners.dawn.stop(), runners.vulkan.stop()]));
}

export const glsl = (extension: string, text: string, more: Partial<ScriptShader> = {}): ScriptShader => ({
  file: `test.${extension}`,
  content: `#version 460\n${text}\n`,
  ...more,
});

export const COVER = 'gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0.5, 1);';
export const cover = glsl('vert', `void main() { ${COVER} }`);

/** A `Sketch` for its resources and transfers, with steps whose shaders are sources. */
export class Trial extends Sketch {
  /** The nth descriptor, or array of them, goes to binding n. */
  step(command: Partial<ScriptDraw> | Partial<ScriptDispatch>, descriptors: readonly (Descriptor | Descriptor[])[]) {
    const bind = descriptors.map((each, binding) => ({ set: 0, binding, descriptors: [each].flat() }));
    (this.commands as unknown[]).push({ bind, ...command });
  }

  compute(
    shader: ScriptShader,
    descriptors: readonly (Descriptor | Descriptor[])[],
    more: Partial<ScriptDispatch> = {},
  ) {
    this.step({ kind: 'dispatch', shaders: [shader], groups: [1, 1, 1], ...more }, descriptors);
  }

  render(shaders: ScriptShader[], image: number, descriptors: Descriptor[] = [], more: Partial<ScriptDraw> = {}) {
    const [width = 1, height = 1] = this.images[image]?.size ?? [];
    const primitive = { topology: 'triangle-list', frontFace: 'ccw', cullMode: 'none' } as const;
    const counts = { count: 3, first: 0, instances: 1, firstInstance: 0 };
    const state = { primitive, targets: [target(image)], size: [width, height] as const, vertexBuffers: [] };
    this.step({ kind: 'draw', shaders, ...state, ...counts, ...more }, descriptors);
  }

  filled(format: string, size: number[], data: ArrayBufferView, more: Partial<JobImage> = {}) {
    const image = this.image(format, size, more);
    this.write(level(image, 0, format.startsWith('depth') ? 'depth' : 'color'), data);
    return image;
  }

  readBuffer(from: number) {
    this.add({ kind: 'read-buffer', from });
  }
}

async function run(trial: Trial, backend: 'dawn' | 'vulkan') {
  const script: Script = { ...trial, commands: trial.commands as unknown as ScriptCommand[] };
  const runner = runners[backend];
  const { job, failures } = await prepareJob(script, { backend, device: runner.report, compilers });
  const [failure] = failures;
  return failure ? { kind: failure.kind, reason: failure.message } : runner.run(job);
}

type Numbers = Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

/** `build` returns what each read must hold. */
export async function expectReads(
  build: (trial: Trial) => Numbers[],
  backends: ('vulkan' | 'dawn')[] = ['vulkan', 'dawn'],
) {
  const trial = new Trial();
  const expected = build(trial);
  for (const backend of backends) {
    const outcome = await run(trial, backend);
    if (!('reads' in outcome)) expect.fail(`${backend}: ${JSON.stringify(outcome)}`);
    const reads = outcome.reads.map((read, index) => {
      const actual = expected[index]?.slice().fill(0) ?? read;
      bytesOf(actual).set(read);
      return [...actual];
    });
    expect({ rejections: outcome.rejections, reads }, backend).toEqual({
      rejections: [],
      reads: expected.map((each) => [...each]),
    });
  }
}

export async function expectSkip(reason: RegExp, build: (trial: Trial) => void) {
  const trial = new Trial();
  build(trial);
  expect(await run(trial, 'dawn')).toEqual({ kind: 'unsupported', reason: expect.stringMatching(reason) });
}

/** Runs a compute shader with a zeroed result at binding 0 and `input` at binding 1. */
export function expectComputed(
  shader: ScriptShader,
  input: ArrayBufferView,
  result: Numbers,
  more: Partial<ScriptDispatch> = {},
) {
  return expectReads((trial) => {
    const buffer = trial.buffer(new Uint8Array(result.byteLength));
    trial.compute(shader, [{ buffer }, { buffer: trial.buffer(input) }], more);
    trial.readBuffer(buffer);
    return [result];
  });
}

/** The floats 0, 1, 2...: each is its own byte offset over four. */
export const ramp = (count: number) => Float32Array.from({ length: count }, (_, index) => index);
export const f32 = (...values: number[]) => Float32Array.from(values);
export const i32 = (...values: number[]) => Int32Array.from(values);
export const u32 = (...values: number[]) => Uint32Array.from(values);
export const u8 = (...values: number[]) => Uint8Array.from(values);

/** A compute shader that stores each expression, as a `type`, in the next element of binding 0. */
export function evaluating(
  type: string,
  declarations: string,
  expressions: string[],
  prelude = '',
  more: Partial<ScriptShader> = {},
) {
  const stores = expressions.map((expression, index) => `result[${index}] = ${type}(${expression});`);
  const result = `layout(std430, binding = 0) writeonly buffer Result { ${type} result[]; };`;
  return glsl('comp', `${declarations}\n${result}\nvoid main() {\n${prelude}\n${stores.join('\n')}\n}`, more);
}
