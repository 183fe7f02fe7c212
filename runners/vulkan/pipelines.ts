// Shader modules and pipelines, kept from job to job. One that is refused is never kept, so it is judged each time.

import type { Binding, Dispatch, Draw, JobShader } from '../../src/job/job.js';
import { Rejected, required, Unsupported } from '../../src/job/runner.js';
import { alignUp } from '../common/layout.js';
import { Recent } from '../common/recent.js';
import { usageFlags } from '../common/usage.js';
import { VK } from './api.generated.js';
import { type SetLayout, setLayouts } from './descriptors.js';
import { type LogicalDevice, Scope } from './device.js';
import { STAGE_BITS } from './enums.js';
import { type GraphicsState, graphicsState, pipelineFields } from './graphics-state.js';
import { refusalOf } from './lacks.js';
import { VulkanError } from './loader.js';
import type { JobResources } from './resources.js';
import { wordsOf } from './spirv.js';
import { stageInfo } from './stages.js';
import { type Fields, type Handle, NULL, pack, packBytes } from './structs.js';

const KEPT = 64;

/** The driver failed where the layers had no objection. */
class DriverFailure extends Rejected {}

export interface Pipeline {
  readonly handle: Handle;
  readonly bindPoint: number;
  readonly layout: Handle;
  readonly sets: readonly Handle[];
  readonly renderPass: Handle;
  readonly pushStages: number;
}

interface Module {
  readonly handle: Handle;
  /** Unlike a handle, never used twice. */
  readonly serial: number;
}

type Owned<Value> = Value & { readonly scope: Scope };

export class Pipelines {
  readonly #device: LogicalDevice;
  readonly #modules: Recent<Owned<Module>>;
  readonly #pipelines: Recent<Owned<Pipeline>>;
  readonly #scopes = new Set<Scope>();
  #serial = 0;

  /** Without `keep`, nothing outlives its job. */
  constructor(device: LogicalDevice, keep: boolean) {
    const release = ({ scope }: Owned<object>): void => {
      scope.destroy();
      this.#scopes.delete(scope);
    };
    this.#device = device;
    this.#modules = new Recent<Owned<Module>>(keep ? 2 * KEPT : 0, release);
    this.#pipelines = new Recent<Owned<Pipeline>>(keep ? KEPT : 0, release);
  }

  #judged<Value>(subject: string, create: (scope: Scope) => Value): Owned<Value> {
    const { adapter } = this.#device;
    const { messages } = adapter.instance;
    const scope = new Scope(this.#device.handle);
    try {
      const value = create(scope);
      const errors = messages.takeErrors();
      if (errors.length > 0) throw refusalOf(errors, adapter, subject);
      this.#scopes.add(scope);
      return { ...value, scope };
    } catch (error) {
      scope.destroy();
      if (!(error instanceof VulkanError) || error.result === VK.ERROR_DEVICE_LOST) throw error;
      const errors = error.droppedByLayers ? messages.takeErrors() : [];
      if (errors.length > 0) throw refusalOf(errors, adapter, subject);
      throw new DriverFailure(`${subject}: ${messages.explain(error)}`);
    }
  }

  #module(shader: JobShader): Module {
    const { vk } = this.#device;
    const words = wordsOf(shader);
    const key = Buffer.from(words.buffer, words.byteOffset, words.byteLength).toString('latin1');
    const create = (scope: Scope): Module => {
      const info = pack('VkShaderModuleCreateInfo', { codeSize: words.byteLength, pCode: packBytes(words) });
      return { handle: scope.create(vk.vkCreateShaderModule, vk.vkDestroyShaderModule, info), serial: this.#serial++ };
    };
    try {
      return this.#modules.get(key, () => this.#judged(shader.label, create));
    } catch (error) {
      // The translator is at fault, not the shader, so this must neither fail a scene nor meet its `rejected`.
      if (!(error instanceof Rejected && shader.translated) || error instanceof DriverFailure) throw error;
      throw new Unsupported(`no translation to SPIR-V that Vulkan takes exists for ${error.message}`);
    }
  }

  #build(
    scope: Scope,
    pStages: readonly Fields<'VkPipelineShaderStageCreateInfo'>[],
    layouts: readonly SetLayout[],
    push: { stageFlags: number; size: number },
    state: GraphicsState | undefined,
  ): Pipeline {
    const { vk } = this.#device;
    const sets = layouts.map((pBindings) =>
      scope.create(
        vk.vkCreateDescriptorSetLayout,
        vk.vkDestroyDescriptorSetLayout,
        pack('VkDescriptorSetLayoutCreateInfo', { pBindings }),
      ),
    );
    const layoutInfo = pack('VkPipelineLayoutCreateInfo', {
      pSetLayouts: sets,
      pPushConstantRanges: push.size ? [push] : [],
    });
    const layout = scope.create(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout, layoutInfo);
    const renderPass = state
      ? scope.create(vk.vkCreateRenderPass, vk.vkDestroyRenderPass, pack('VkRenderPassCreateInfo', state.renderPass))
      : NULL;
    const create = state ? vk.vkCreateGraphicsPipelines : vk.vkCreateComputePipelines;
    const handle = scope.create(
      (device, info, allocator, out) => create(device, NULL, 1, info, allocator, out),
      vk.vkDestroyPipeline,
      state
        ? pack('VkGraphicsPipelineCreateInfo', { ...pipelineFields(state), pStages, layout, renderPass })
        : pack('VkComputePipelineCreateInfo', { stage: pStages[0], layout }),
    );
    const bindPoint = state ? VK.PIPELINE_BIND_POINT_GRAPHICS : VK.PIPELINE_BIND_POINT_COMPUTE;
    return { handle, bindPoint, layout, sets, renderPass, pushStages: push.stageFlags };
  }

  /** Throws a `Rejected`. The layers' earlier errors must have been taken. */
  get(resources: JobResources, command: Draw | Dispatch, bindings: readonly Binding[]): Pipeline {
    const { adapter } = this.#device;
    const { stages } = command;
    const targets = command.kind === 'draw' ? command.targets.filter(Boolean).length : 0;
    const layouts = setLayouts(adapter, bindings, targets);
    const state = command.kind === 'draw' ? graphicsState(resources, command) : undefined;
    const push = {
      stageFlags: usageFlags(
        stages.map(({ stage }) => stage),
        STAGE_BITS,
      ),
      size: alignUp(command.pushConstants?.length ?? 0, 4),
    };
    adapter.checkLimit('the size of the push constants', push.size, 'maxPushConstantsSize');
    const shaders = stages.map(({ shader }) => required(resources.job.shaders[shader], `shader ${shader}`));
    const modules = shaders.map((shader) => this.#module(shader));
    // JSON has no NaN, infinities or negative zero, and a constant may be any of them.
    const identities = stages.map((stage, index) => ({
      ...stage,
      shader: modules[index]?.serial,
      constants: stage.constants.map(
        ({ id, scalar, value }) => `${id} ${scalar} ${Object.is(value, -0) ? '-0' : value}`,
      ),
    }));
    return this.#pipelines.get(JSON.stringify([identities, layouts, push, state]), () => {
      const infos = stages.map((stage, index) => stageInfo(adapter, stage, modules[index]?.handle ?? NULL));
      const subject = [...new Set(shaders.map(({ label }) => label))].join(', ');
      return this.#judged(subject, (scope) => this.#build(scope, infos, layouts, push, state));
    });
  }

  /** Between jobs. */
  trim(): void {
    this.#pipelines.trim();
    this.#modules.trim();
  }

  destroy(): void {
    for (const scope of this.#scopes) scope.destroy();
  }
}
