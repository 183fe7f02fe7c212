// What each API makes of shaders that do not suit the pipeline's state. The algorithms are in the files beside this one.
import type { TargetName } from '../../interface/module.js';

/** An error where the API refuses the pipeline, and a warning where the result is undefined or the rule is unclear. */
export interface Rule {
  readonly severity: 'error' | 'warning';
  readonly rule: string;
}

/** Where a rule is absent, the API allows the case, or repairs it by itself. */
export interface StateRules {
  /** Those that it has, by `Format.vertex`. Absent: any. */
  readonly vertexFormats?: RegExp;
  /** Those that it lacks. */
  readonly lackedTopologies?: RegExp;
  readonly missingAttribute: Rule;
  /** An input that the shader never reads needs no attribute. */
  readonly dropsUnusedInputs?: true;
  /** The format and the input differ in being float, signed or unsigned. */
  readonly attributeType: Rule;
  /** These stand in for `attributeType` where an integer format feeds a float, or a small unsigned one a signed integer. */
  readonly integerAsFloat?: Rule;
  readonly smallUnsignedAsSigned?: Rule;
  /** A stride is no multiple of 4. */
  readonly unalignedStride?: Rule;
  /** The format and the output differ in being float, signed or unsigned. */
  readonly colorType: Rule;
  /** The output lacks a channel of its target. */
  readonly shortColor?: Rule;
  /** A target that is written has no output at all. */
  readonly missingColor: Rule;
  /** Blending reads an alpha, or a second source, that no output has. */
  readonly missingAlpha: Rule;
  readonly missingSecondSource: Rule;
  /** Under dual-source blending there is an output past location 0, or a second target. */
  readonly dualSourceOutputs: Rule;
  readonly dualSourceTargets?: Rule;
  /** A depth or stencil output has no attachment. */
  readonly missingDepthStencil?: Rule;
  readonly missingPointSize?: Rule;
  /** How many variables a vertex stage may write when it draws points. */
  readonly pointVariables?: number;
}

const error = (rule: string): Rule => ({ severity: 'error', rule });
const warning = (rule: string): Rule => ({ severity: 'warning', rule });

const sameNumericType = error(
  'the input and its format have one numeric type (VUID-VkGraphicsPipelineCreateInfo-Input-08733)',
);

const vulkan: StateRules = {
  missingAttribute: error(
    'without maintenance9, every vertex input has an attribute (VUID-VkGraphicsPipelineCreateInfo-Input-07904)',
  ),
  attributeType: sameNumericType,
  integerAsFloat: sameNumericType,
  smallUnsignedAsSigned: sameNumericType,
  colorType: warning('a value of another type than its attachment is undefined ("Fragment Output Interface")'),
  shortColor: warning(
    'a channel that is in the write mask and has no output is undefined ("Fragment Output Interface")',
  ),
  missingColor: warning('an attachment that no output is written to is undefined ("Fragment Output Interface")'),
  missingAlpha: warning('a component that has no output is undefined ("Fragment Output Interface")'),
  missingSecondSource: warning('a second source that is not written is undefined ("Dual-Source Blending")'),
  dualSourceOutputs: warning(
    'on most devices, dual-source blending leaves only location 0 (VUID-vkCmdDraw-maxFragmentDualSrcAttachments-09239)',
  ),
  missingPointSize: warning(
    'without maintenance5, the stage that makes points writes PointSize (VUID-VkGraphicsPipelineCreateInfo-topology-08773)',
  ),
};

const vertexState = (rule: string): Rule => error(`${rule} (WebGPU, "validating GPUVertexState")`);
const fragmentState = (rule: string): Rule => error(`${rule} (WebGPU, "validating GPUFragmentState")`);
const sameDataType = vertexState('the input and its format are both float, both signed or both unsigned');
const oneTarget = fragmentState('dual-source blending has one target, and both its outputs are at location 0');

const webgpu: StateRules = {
  vertexFormats: /^(([us](int|norm)(8|16)|float16)(x[24])?|(float|[us]int)32(x[234])?|unorm10-10-10-2|unorm8x4-bgra)$/,
  lackedTopologies: /fan|adjacency|patch/,
  missingAttribute: vertexState('every vertex input has an attribute'),
  attributeType: sameDataType,
  integerAsFloat: sameDataType,
  smallUnsignedAsSigned: sameDataType,
  colorType: fragmentState('the output and its target are both float, both signed or both unsigned'),
  shortColor: fragmentState('the output has a component for each channel of its target, whatever the write mask'),
  missingColor: fragmentState('a target with no output has a write mask of 0'),
  missingAlpha: fragmentState("an output has four components if the colour's blend factors read its alpha"),
  missingSecondSource: fragmentState('a blend factor that reads the second source needs an output for it'),
  dualSourceOutputs: oneTarget,
  dualSourceTargets: oneTarget,
  missingDepthStencil: error(
    'a depth output needs a depth attachment (WebGPU, "validating GPURenderPipelineDescriptor")',
  ),
  pointVariables: 15,
};

const unreadable = error(
  'Metal reads no float format as an integer, and changes no sign (MTLVertexAttributeDescriptor)',
);

const metal: StateRules = {
  vertexFormats:
    /^(([us](int|norm)(8|16)|float16|(float|[us]int)32)(x[234])?|[us]norm10-10-10-2|unorm8x4-bgra|rg11b10ufloat)$/,
  lackedTopologies: /fan|adjacency/,
  missingAttribute: error('every vertex input is in the vertex descriptor (MSL 5.2.2)'),
  attributeType: unreadable,
  integerAsFloat: warning('Metal converts the integer to a float without normalizing it, where other APIs refuse this'),
  smallUnsignedAsSigned: unreadable,
  colorType: error('Metal refuses an output whose type is not compatible with its colour attachment'),
  shortColor: error('Metal refuses an output that has fewer components than its pixel format'),
  missingColor: warning('it is unsure what Metal leaves in an attachment that no output is written to'),
  missingAlpha: warning('it is unsure what Metal blends with where the output has no alpha'),
  missingSecondSource: error('a Source1 blend factor needs an output with index(1) (MSL 5.2.3.5)'),
  dualSourceOutputs: error('under dual-source blending, Metal has only color(0)'),
  missingDepthStencil: error('Metal refuses a depth or stencil output that has no attachment'),
  missingPointSize: warning('on Metal, the size of a point is undefined unless it is written'),
};

const moltenvk: StateRules = {
  ...vulkan,
  vertexFormats:
    /^(([us](int|norm|scaled)(8|16)|float16|(float|[us]int)32)(x[234])?|[us]norm10-10-10-2|unorm8x4-bgra|rg11b10ufloat|rgba8unorm-srgb|r(gb?)?8unorm-srgb)$/,
  lackedTopologies: /adjacency/,
  missingAttribute: error('MoltenVK adds no attribute, and Metal refuses an input that its vertex descriptor lacks'),
  dropsUnusedInputs: true,
  smallUnsignedAsSigned: undefined,
  unalignedStride: warning('MoltenVK refuses a stride that is no multiple of 4, except on GPUs from Apple5 on'),
  colorType: metal.colorType,
  shortColor: undefined,
  missingSecondSource: metal.missingSecondSource,
  dualSourceOutputs: metal.dualSourceOutputs,
  missingPointSize: undefined,
};

export const STATE_RULES: Readonly<Record<TargetName, StateRules>> = { vulkan, webgpu, metal, moltenvk };
