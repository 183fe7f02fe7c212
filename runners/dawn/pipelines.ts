// Shader modules and pipelines, kept from job to job together with Dawn's verdict on them.

import { createHash } from 'node:crypto';
import type { Job, JobShader, Program, ProgrammableStage } from '../../src/job/job.js';
import { Rejected, required, Unsupported } from '../../src/job/runner.js';
import { Recent } from '../common/recent.js';
import type { Group } from './bindings.js';
import { type Checked, checked, gist } from './device.js';
import { lacks } from './support.js';

export type RenderState = Omit<GPURenderPipelineDescriptor, 'layout' | 'vertex' | 'fragment'> & {
  readonly buffers: (GPUVertexBufferLayout | null)[];
  readonly targets: (GPUColorTargetState | null)[];
};

type Stages = Partial<Record<'vertex' | 'fragment' | 'compute', GPUProgrammableStage>>;

const KEPT = 128;

async function accepted<T>(verdict: Promise<Checked<T>>): Promise<T> {
  const { value, error } = await verdict;
  if (error) throw new Rejected(error);
  return value;
}

function shaderOf(job: Job, { shader }: ProgrammableStage): JobShader {
  return required(job.shaders[shader], `shader ${shader}`);
}

export function isTranslated(job: Job, { stages }: Program): boolean {
  return stages.some((stage) => shaderOf(job, stage).translated);
}

export class Pipelines {
  readonly #device: GPUDevice;
  readonly #modules: Recent<Promise<Checked<GPUShaderModule>>>;
  readonly #render: Recent<Promise<Checked<GPURenderPipeline>>>;
  readonly #compute: Recent<Promise<Checked<GPUComputePipeline>>>;
  /** How many modules and pipelines have been built. */
  built = 0;

  constructor(device: GPUDevice, cache: boolean) {
    const capacity = cache ? KEPT : 0;
    this.#device = device;
    this.#modules = new Recent(2 * capacity);
    this.#render = new Recent(capacity);
    this.#compute = new Recent(capacity);
  }

  render(job: Job, program: Program, groups: readonly Group[], state: RenderState): Promise<GPURenderPipeline> {
    const { buffers, targets, ...rest } = state;
    return this.#pipeline(this.#render, job, program, groups, state, (layout, { vertex, fragment }) =>
      this.#device.createRenderPipeline({
        ...rest,
        layout,
        vertex: { ...required(vertex, 'the vertex stage'), buffers },
        fragment: fragment && { ...fragment, targets },
      }),
    );
  }

  compute(job: Job, program: Program, groups: readonly Group[]): Promise<GPUComputePipeline> {
    return this.#pipeline(this.#compute, job, program, groups, null, (layout, { compute }) =>
      this.#device.createComputePipeline({ layout, compute: required(compute, 'the compute stage') }),
    );
  }

  trim(): void {
    for (const cache of [this.#modules, this.#render, this.#compute]) cache.trim();
  }

  #build<T>(create: () => T): Promise<Checked<T>> {
    this.built++;
    return checked(this.#device, create);
  }

  async #module({ label, code, translated }: JobShader): Promise<{ key: string; module: GPUShaderModule }> {
    if (typeof code !== 'string') lacks('SPIR-V modules');
    const key = `${createHash('sha256').update(code).digest('base64')}${label}`;
    const verdict = this.#modules.get(key, () => this.#build(() => this.#device.createShaderModule({ label, code })));
    const { error } = await verdict;
    if (error && translated) throw new Unsupported(`${label} has no WGSL translation that Dawn takes: ${gist(error)}`);
    return { key, module: await accepted(verdict) };
  }

  async #pipeline<T>(
    cache: Recent<Promise<Checked<T>>>,
    job: Job,
    program: Program,
    groups: readonly Group[],
    state: RenderState | null,
    create: (layout: GPUPipelineLayout, stages: Stages) => T,
  ): Promise<T> {
    const immediateSize = program.pushConstants?.length ?? 0;
    if (immediateSize > (this.#device.limits.maxImmediateSize ?? 0))
      lacks(`room for ${immediateSize} bytes of immediate data`);
    const stages: Stages = {};
    const keys: unknown[] = [];
    for (const each of program.stages) {
      const { stage, entryPoint } = each;
      if (stage !== 'vertex' && stage !== 'fragment' && stage !== 'compute') lacks(`${stage} stage`);
      if (each.subgroup && Object.values(each.subgroup).some(Boolean)) lacks('subgroup size control in a pipeline');
      const { key, module } = await this.#module(shaderOf(job, each));
      const constants = Object.fromEntries(each.constants.map(({ id, name, value }) => [id ?? name, value]));
      stages[stage] = { module, entryPoint, constants };
      // JSON would write -0 as 0.
      keys.push(
        stage,
        key,
        entryPoint,
        constants,
        each.constants.map(({ value }) => Object.is(value, -0)),
      );
    }
    const layouts = groups.map(({ layout }) => layout);
    return accepted(
      cache.get(JSON.stringify([keys, layouts, state, immediateSize]), () =>
        this.#build(() => {
          const bindGroupLayouts = layouts.map((entries) => this.#device.createBindGroupLayout({ entries }));
          return create(this.#device.createPipelineLayout({ bindGroupLayouts, immediateSize }), stages);
        }),
      ),
    );
  }
}
