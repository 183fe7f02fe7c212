// What a job demands of the device: its own requirements, and those that its shaders and states imply.
import { texelLayout } from '../../src/job/formats.js';
import type { Demand, Dispatch, Draw, Job, JobSampler, Program, Stage } from '../../src/job/job.js';
import { required, Unsupported } from '../../src/job/runner.js';
import { type Adapter, PORTABILITY_SUBSET } from './adapter.js';
import { SPIRV_CAPABILITIES, SPIRV_EXTENSIONS } from './features.generated.js';
import { isBelowUsual } from './lacks.js';
import { MODE, type Modes, type Preamble, readPreamble, wordsOf } from './spirv.js';

/** By the x of SPIR-V 1.x. */
const SPIRV_VERSIONS: Readonly<Record<number, string>> = {
  4: 'VK_VERSION_1_2,VK_KHR_spirv_1_4',
  5: 'VK_VERSION_1_2',
  6: 'VK_VERSION_1_3',
};

const GROUP_NON_UNIFORM = 61;

class Needs {
  readonly extensions = new Set<string>();
  readonly #adapter: Adapter;

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  require(requirement: string, user: string): void {
    const extensions = this.#adapter.extensionsFor(requirement);
    const wanted = requirement.replaceAll(',', ' or ').replaceAll('+', ' with ');
    if (!extensions) throw new Unsupported(`${this.#adapter.lacks(wanted)}, which ${user} needs`);
    for (const extension of extensions) this.extensions.add(extension);
  }

  /** For what all of Vulkan has, unless the device is a portability subset. */
  portable(feature: string, user: string): void {
    if (this.#adapter.extensions.has(PORTABILITY_SUBSET)) this.require(feature, user);
  }

  /** A module that is malformed, or has a capability that Vulkan forbids, is left for the API to judge. */
  shader(label: string, { minor, capabilities, extensions }: Preamble): void {
    if (SPIRV_VERSIONS[minor]) this.require(SPIRV_VERSIONS[minor], `SPIR-V 1.${minor} in ${label}`);
    for (const capability of capabilities) {
      const [name, requirement] = SPIRV_CAPABILITIES[capability] ?? [];
      if (requirement) this.require(requirement, `the ${name} capability in ${label}`);
      if (name === 'InterpolationFunction') this.portable('shaderSampleRateInterpolationFunctions', label);
    }
    for (const name of extensions.filter((each) => Object.hasOwn(SPIRV_EXTENSIONS, each))) {
      this.require(SPIRV_EXTENSIONS[name] ?? '', `${name} in ${label}`);
    }
  }

  #workgroup(size: readonly number[], name: string, sizes: readonly number[], invocations: number): void {
    const what = 'the size of a workgroup';
    for (const [axis, extent] of size.entries())
      this.#adapter.within(what, extent, `max${name}WorkGroupSize[${axis}]`, sizes[axis]);
    const product = size.reduce((total, extent) => total * extent, 1);
    this.#adapter.within(what, product, `max${name}WorkGroupInvocations`, invocations);
  }

  /** After `program`, which has required the stage itself. */
  executionModes(label: string, stage: Stage, modes: Modes): void {
    const adapter = this.#adapter;
    const size = modes.get(MODE.LocalSize) ?? [];
    const count = (mode: number): number => modes.get(mode)?.[0] ?? 0;
    const vertices = [`the output vertex count of ${label}`, count(MODE.OutputVertices)] as const;
    if (modes.has(MODE.LocalSizeId)) this.require('maintenance4', `LocalSizeId in ${label}`);
    if (modes.has(MODE.Isolines)) this.portable('tessellationIsolines', `isolines in ${label}`);
    if (modes.has(MODE.PointMode)) this.portable('tessellationPointMode', `point mode in ${label}`);
    if (stage === 'compute') {
      const { maxComputeWorkGroupSize, maxComputeWorkGroupInvocations } = adapter.limits;
      this.#workgroup(size, 'Compute', maxComputeWorkGroupSize, maxComputeWorkGroupInvocations);
    } else if (stage === 'tessellation-control') adapter.checkLimit(...vertices, 'maxTessellationPatchSize');
    else if (stage === 'geometry') {
      adapter.checkLimit(...vertices, 'maxGeometryOutputVertices');
      adapter.checkLimit(`the invocation count of ${label}`, count(MODE.Invocations), 'maxGeometryShaderInvocations');
    } else if (stage === 'task' || stage === 'mesh') {
      const limits = adapter.properties('VkPhysicalDeviceMeshShaderPropertiesEXT');
      const name = stage === 'task' ? 'Task' : 'Mesh';
      this.#workgroup(size, name, limits[`max${name}WorkGroupSize`], limits[`max${name}WorkGroupInvocations`]);
      adapter.within(...vertices, 'maxMeshOutputVertices', limits.maxMeshOutputVertices);
      const primitives = [`the output primitive count of ${label}`, count(MODE.OutputPrimitives)] as const;
      adapter.within(...primitives, 'maxMeshOutputPrimitives', limits.maxMeshOutputPrimitives);
    }
  }

  demand(demand: Demand): void {
    const adapter = this.#adapter;
    if ('feature' in demand) this.require(demand.feature, demand.user);
    // The layers report the fault of being past a usual limit. With none, the driver must still be spared.
    else if (isBelowUsual(demand.limit, adapter) || !adapter.instance.validation)
      adapter.within(demand.user, demand.value, demand.limit, Reflect.get(adapter.limits, demand.limit));
  }

  sampler({ addressModes, compare }: JobSampler): void {
    if (addressModes.includes('mirror-clamp-to-edge')) {
      this.require('samplerMirrorClampToEdge,VK_KHR_sampler_mirror_clamp_to_edge', 'mirror-clamp-to-edge');
    }
    if (compare) this.portable('mutableComparisonSamplers', 'a comparison sampler');
  }

  program({ stages, bindings }: Program): void {
    for (const { stage, subgroup } of stages) {
      if (stage === 'mesh' || stage === 'task') this.require(`VK_EXT_mesh_shader+${stage}Shader`, `a ${stage} stage`);
      if (subgroup?.size !== undefined || subgroup?.varying)
        this.require('subgroupSizeControl', 'control of the subgroup size');
      if (subgroup?.full) this.require('computeFullSubgroups', 'full subgroups');
    }
    for (const { kind, access, dimension, multisampled, stages: users } of bindings) {
      if (dimension === 'cube-array') this.require('imageCubeArray', 'a cube array');
      if (kind === 'storage-image' && multisampled)
        this.require('shaderStorageImageMultisample', 'a multisampled storage image');
      if (access === 'read' || !kind.startsWith('storage')) continue;
      for (const stage of users) {
        if (stage === 'compute' || stage === 'task' || stage === 'mesh') continue;
        const feature = stage === 'fragment' ? 'fragmentStoresAndAtomics' : 'vertexPipelineStoresAndAtomics';
        this.require(feature, `a writable ${kind} in the ${stage} stage`);
      }
    }
  }

  draw({ primitive, targets, depthStencil, indices, vertexBuffers }: Draw): void {
    const { topology, polygonMode = 'fill', unclippedDepth, provokingVertex } = primitive;
    if (topology.endsWith('adjacency')) this.require('geometryShader', topology);
    if (topology === 'patch-list') this.require('tessellationShader', topology);
    if (topology === 'triangle-fan') this.portable('triangleFans', topology);
    if (polygonMode !== 'fill') this.require('fillModeNonSolid', `the polygon mode ${polygonMode}`);
    if (polygonMode === 'point') this.portable('pointPolygons', 'the polygon mode point');
    if (unclippedDepth) this.require('depthClamp', 'unclipped depth');
    if (provokingVertex === 'last')
      this.require('VK_EXT_provoking_vertex+provokingVertexLast', 'provokingVertex: last');
    if (depthStencil?.depthBounds) this.require('depthBounds', 'the depth bounds test');
    if (depthStencil?.depthBias?.clamp) this.require('depthBiasClamp', 'a clamped depth bias');
    if (depthStencil?.stencil && depthStencil.stencil.front.reference !== depthStencil.stencil.back.reference) {
      this.portable('separateStencilMaskRef', 'a stencil reference for each face');
    }
    if (indices?.format === 'uint8') this.require('indexTypeUint8', '8-bit indices');
    for (const { stride, attributes } of vertexBuffers) {
      if (attributes.some(({ format, offset }) => offset + texelLayout(format, 'color').bytes > stride))
        this.portable('vertexAttributeAccessBeyondStride', 'a vertex attribute that ends past its stride');
    }
    const states = new Set(targets.map((target) => JSON.stringify([target?.blend, target?.writeMask])));
    if (states.size > 1) this.require('independentBlend', 'targets that blend or mask differently');
    for (const blend of targets.flatMap((target) => target?.blend ?? [])) {
      const colorFactors = [blend.color.srcFactor, blend.color.dstFactor];
      const dual = [...colorFactors, blend.alpha.srcFactor, blend.alpha.dstFactor].find((factor) =>
        factor.includes('src1'),
      );
      if (dual) this.require('dualSrcBlend', `the blend factor ${dual}`);
      const constant = colorFactors.find((factor) => factor.endsWith('constant-alpha'));
      if (constant) this.portable('constantAlphaColorBlendFactors', `the blend factor ${constant}`);
    }
  }
}

/** The extensions to enable for the job. Throws `Unsupported`, naming the first thing that the device lacks. */
export function extensionsFor(job: Job, adapter: Adapter): Set<string> {
  const needs = new Needs(adapter);
  for (const requirement of job.requirements) {
    if (!/^[\w.]+$/.test(requirement))
      throw new Unsupported(`Vulkan has no feature or extension named "${requirement}"`);
    needs.require(requirement, 'the test');
  }
  const programs = new Set(job.commands.filter((command): command is Draw | Dispatch => 'stages' in command));
  const shaders = new Set([...programs].flatMap(({ stages }) => stages.map(({ shader }) => shader)));
  const preambles = new Map<number, Preamble & { readonly label: string }>();
  for (const index of shaders) {
    const shader = required(job.shaders[index], `shader ${index}`);
    const preamble = readPreamble(wordsOf(shader));
    preambles.set(index, { ...preamble, label: shader.label });
    needs.shader(shader.label, preamble);
  }
  for (const program of programs) {
    needs.program(program);
    if (program.kind === 'draw') needs.draw(program);
    for (const { shader, stage, entryPoint } of program.stages) {
      const { label, entryPoints, capabilities } = required(preambles.get(shader), `shader ${shader}`);
      const found = entryPoints.find((each) => each.stage === stage && each.name === entryPoint);
      if (found) needs.executionModes(label, stage, found.modes);
      // Among several entry points, the capability may be another's.
      if (entryPoints.length === 1 && capabilities.includes(GROUP_NON_UNIFORM))
        needs.require(`subgroupSupportedStages.${stage}`, `a subgroup operation in ${label}`);
    }
    // After the stages, since a device has limits of 0 for a stage that it lacks.
    for (const demand of (program.kind === 'draw' && program.demands) || []) needs.demand(demand);
    for (const { sampler } of program.bindings.flatMap(({ descriptors }) => descriptors)) {
      if (sampler !== undefined) needs.sampler(required(job.samplers[sampler], `sampler ${sampler}`));
    }
  }
  adapter.checkLimit('the count of samplers', job.samplers.length, 'maxSamplerAllocationCount');
  if (job.images.some(({ samples, size }) => samples > 1 && size[2] > 1))
    needs.portable('multisampleArrayImage', 'a multisampled array');
  return needs.extensions;
}
