// One plan on one backend.
import { required, Unsupported } from '../base/errors.js';
import { writeProbe } from '../dialects/probe.js';
import type { Harness } from '../harness/harness.js';
import type { Dialect } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import type { Transfer } from '../job/job.js';
import { bytesOf, type Translator, translateBare } from '../prepare/bare.js';
import type { Constants, LegalizeOptions, ScriptShader } from '../prepare/script.js';
import { partOf } from '../targets/order.js';
import { decodeWires, type Measured, silentStage } from './decode.js';
import type { ProbePlan } from './plan.js';
import { scriptOf } from './script.js';

export interface Measurement {
  /**
   * - `refused`: the translator, the API or its validation refused the pipeline, or our checker did for its home API.
   * - `failed`: it was accepted, but crashed, hung or never ran.
   * - `skipped`: the device or the backend lacks something.
   */
  readonly status: 'measured' | 'refused' | 'failed' | 'skipped';
  readonly message: string | null;
  readonly wires: readonly Measured[];
  /** What the backend was given, where it got so far. */
  readonly shaders?: readonly ScriptShader[];
}

const EXTENSIONS: Readonly<Record<Dialect, string>> = { spirv: 'spv', wgsl: 'wgsl', msl: 'metal' };

/** One for each of the plan's stages, under the name that `--keep` gives it. */
export function probeShaders({ stages }: ProbePlan, constants?: Constants): ScriptShader[] {
  const taken = new Set<string>();
  return stages.map(({ module, entryPoint, body }) => {
    const code = writeProbe(module, body);
    const part = `probe-${partOf(entryPoint)}${body.stage === 'compute' ? '-kernel' : ''}`;
    const stem = taken.has(part) ? `${part}-${taken.size}` : part;
    taken.add(stem);
    const content = typeof code === 'string' ? code : bytesOf(code);
    const file = `${stem}.${EXTENSIONS[module.dialect]}`;
    return { file, content, language: module.dialect, entryPoint: entryPoint.name, constants };
  });
}

function translate(
  plan: ProbePlan,
  shaders: readonly ScriptShader[],
  translator: Translator,
  harness: Harness,
): Promise<ScriptShader[]> {
  return Promise.all(
    plan.stages.map(({ entryPoint }, at) => {
      const { file, content = '' } = required(shaders[at], 'a shader');
      const code = typeof content === 'string' ? content : new Uint32Array(Uint8Array.from(content).buffer);
      return translateBare(code, { ...entryPoint, file }, translator, harness.compilers);
    }),
  );
}

/** `legalize` is as in a script: without it nothing is repaired. */
export async function runShaders(
  plan: ProbePlan,
  shaders: readonly ScriptShader[],
  harness: Harness,
  legalize?: LegalizeOptions,
): Promise<Measurement> {
  const stopped = (status: Measurement['status'], message: string): Measurement => ({
    status,
    message,
    wires: [],
    shaders,
  });
  const { script, passes } = scriptOf(plan, shaders);
  const buffers = passes.flatMap(({ report, records }) => [report, ...records.values()]);
  const images = passes.flatMap(({ targets }) => targets);
  const reads: Transfer[] = [
    ...buffers.map((from): Transfer => ({ kind: 'read-buffer', from })),
    ...images.map((image): Transfer => ({ kind: 'read-image', from: { image, mipLevel: 0, aspect: 'color' } })),
  ];
  const { job, obstacles } = await harness.prepare({ ...script, legalize, commands: [...script.commands, ...reads] });
  const obstacle = obstacles.find(({ kind }) => kind !== 'unsupported') ?? obstacles[0];
  if (obstacle) return stopped(obstacle.kind === 'unsupported' ? 'skipped' : 'refused', obstacle.message);

  const outcome = await harness.run(job);
  if (outcome.kind === 'unsupported') return stopped('skipped', outcome.reason);
  if (outcome.kind !== 'done') return stopped('failed', `${outcome.message}\n${outcome.output}`.trim());
  const [rejection] = outcome.rejections;
  if (rejection) return stopped('refused', rejection.message);

  const from = (indices: readonly number[], first: number): Map<number, Uint8Array> =>
    new Map(indices.map((index, at) => [index, required(outcome.reads[first + at], 'a read')]));
  const returned = { buffers: from(buffers, 0), images: from(images, buffers.length) };
  const silent = silentStage(plan, passes, returned);
  if (silent)
    return stopped('failed', `the pipeline was accepted, but its ${partOf(silent.entryPoint)} stage never ran`);
  return { status: 'measured', message: null, wires: decodeWires(plan, passes, returned), shaders };
}

/** With a `translator`, the backend gets what that makes of the shaders, and none of our legalizing. */
export async function measure(
  plan: ProbePlan,
  shaders: readonly ScriptShader[],
  harness: Harness,
  translator?: Translator,
): Promise<Measurement> {
  try {
    return await runShaders(plan, translator ? await translate(plan, shaders, translator, harness) : shaders, harness);
  } catch (error) {
    if (error instanceof Unsupported) return { status: 'skipped', message: error.message, wires: [] };
    if (error instanceof ShaderError) return { status: 'refused', message: error.message, wires: [] };
    throw error;
  }
}
