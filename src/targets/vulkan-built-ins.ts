// Vulkan 1.4, "Built-In Variables": where each may stand, what it needs, and what the stage before must write.
import type { Fault } from '../interface/diagnostic.js';
import { blockOf, isUnused, type Leaf } from '../interface/leaves.js';
import { STAGES, type Stage } from '../interface/module.js';
import {
  type BuiltIn,
  builtInSideFinding,
  builtInTypeFinding,
  either,
  findBuiltIn,
  invalidBuiltIn,
  tableOf,
} from './built-ins.js';
import { leafFaults, repeatedBuiltInFaults, repeats } from './declarations.js';
import { atLeaf, type Boundary, describe, type Finding, isFragmentInput, type Side } from './side.js';

export interface VulkanBuiltIn extends BuiltIn {
  /** A module that uses it declares one of these. Those that imply another are listed too. */
  readonly capabilities?: readonly string[];
  /** The execution mode of an entry point that uses it. */
  readonly mode?: string;
  /** `vertex`: each stage before the rasterizer hands it on. `primitive`: a mesh stage has one for each primitive. */
  readonly rate?: 'vertex' | 'patch' | 'primitive' | 'indices';
}

const ints = (shape: (scalar: string) => string): string[] => ['i32', 'u32'].map(shape);
const INT = ints((scalar) => scalar);
const intVector = (width: number): string[] => ints((scalar) => `vec${width}<${scalar}>`);
const INT_ARRAY = ints((scalar) => `array<${scalar}, N>`);

const [CONTROL, EVALUATION] = ['tessellation-control', 'tessellation-evaluation'] as const;
const FRAGMENT: Stage[] = ['fragment'];
const WORKGROUPS: Stage[] = ['compute', 'task', 'mesh'];
const READ_VERTICES: Stage[] = [CONTROL, EVALUATION, 'geometry'];
const WRITE_VERTICES: Stage[] = ['vertex', ...READ_VERTICES, 'mesh'];
const BEFORE_RASTERIZER: Stage[] = ['vertex', EVALUATION, 'geometry', 'mesh'];

const MESH = ['MeshShadingEXT', 'MeshShadingNV'];
const GEOMETRY = ['Geometry', 'GeometryPointSize', 'GeometryStreams', 'MultiViewport', 'GeometryShaderPassthroughNV'];
const TESSELLATION = ['Tessellation', 'TessellationPointSize'];
const VIEWPORT_MASK = ['ShaderViewportMaskNV', 'ShaderStereoViewNV'];
const LAYERED = ['ShaderViewportIndexLayerEXT', ...VIEWPORT_MASK, ...MESH];
const GROUPS = ['', 'Vote', 'Arithmetic', 'Ballot', 'Shuffle', 'ShuffleRelative', 'Clustered', 'Quad', 'RotateKHR'].map(
  (kind) => `GroupNonUniform${kind}`,
);

const perVertex = { inputs: READ_VERTICES, outputs: WRITE_VERTICES, rate: 'vertex' } as const;
const distances = { ...perVertex, types: ['array<f32, N>'], inputs: [...READ_VERTICES, ...FRAGMENT] };
const levels = { inputs: [EVALUATION], outputs: [CONTROL], rate: 'patch' } as const;
const layered = { types: INT, inputs: FRAGMENT, outputs: BEFORE_RASTERIZER, rate: 'primitive' } as const;
const indices = { outputs: ['mesh'], rate: 'indices' } as const;

function input(types: readonly string[], inputs: readonly Stage[], ...capabilities: string[]): VulkanBuiltIn {
  return { types, inputs, ...(capabilities.length > 0 && { capabilities }) };
}

/** A name that SPIR-V has and this table lacks belongs to OpenGL, to ray tracing or to NVIDIA's mesh stages. */
export const VULKAN_BUILT_INS = tableOf<VulkanBuiltIn>([
  ['Position', { ...perVertex, types: ['vec4<f32>'] }],
  ['PointSize', { ...perVertex, types: ['f32'] }],
  ['ClipDistance CullDistance', distances],

  ['VertexIndex InstanceIndex', input(INT, ['vertex'])],
  ['BaseVertex BaseInstance', input(INT, ['vertex'], 'DrawParameters')],
  ['DrawIndex', input(INT, ['vertex', 'task', 'mesh'], 'DrawParameters', ...MESH)],

  ['InvocationId', input(INT, [CONTROL, 'geometry'])],
  ['PatchVertices', input(INT, [CONTROL, EVALUATION])],
  ['TessCoord', input(['vec3<f32>'], [EVALUATION])],
  ['TessLevelOuter', { ...levels, types: ['array<f32, 4>'] }],
  ['TessLevelInner', { ...levels, types: ['array<f32, 2>'] }],

  [
    'PrimitiveId',
    {
      ...input(INT, [...READ_VERTICES, ...FRAGMENT], ...GEOMETRY, ...TESSELLATION, ...MESH),
      outputs: ['geometry', 'mesh'],
      rate: 'primitive',
    },
  ],
  ['Layer', { ...layered, capabilities: ['ShaderLayer', ...GEOMETRY, ...LAYERED] }],
  ['ViewportIndex', { ...layered, capabilities: ['ShaderViewportIndex', 'MultiViewport', ...LAYERED] }],
  [
    'PrimitiveShadingRateKHR',
    {
      types: INT,
      outputs: ['vertex', 'geometry', 'mesh'],
      rate: 'primitive',
      capabilities: ['FragmentShadingRateKHR'],
    },
  ],
  ['CullPrimitiveEXT', { types: ['bool'], outputs: ['mesh'], rate: 'primitive' }],
  ['PrimitivePointIndicesEXT', { ...indices, types: INT, mode: 'OutputPoints' }],
  ['PrimitiveLineIndicesEXT', { ...indices, types: intVector(2), mode: 'OutputLinesEXT' }],
  ['PrimitiveTriangleIndicesEXT', { ...indices, types: intVector(3), mode: 'OutputTrianglesEXT' }],

  ['FragCoord', input(['vec4<f32>'], FRAGMENT)],
  ['PointCoord', input(['vec2<f32>'], FRAGMENT)],
  ['FrontFacing HelperInvocation', input(['bool'], FRAGMENT)],
  ['SampleId', input(INT, FRAGMENT, 'SampleRateShading')],
  ['SamplePosition', input(['vec2<f32>'], FRAGMENT, 'SampleRateShading')],
  ['SampleMask', { types: INT_ARRAY, inputs: FRAGMENT, outputs: FRAGMENT }],
  ['FragDepth', { types: ['f32'], outputs: FRAGMENT, mode: 'DepthReplacing' }],
  [
    'FragStencilRefEXT',
    { types: INT, outputs: FRAGMENT, mode: 'StencilRefReplacingEXT', capabilities: ['StencilExportEXT'] },
  ],
  ['BaryCoordKHR BaryCoordNoPerspKHR', input(['vec3<f32>'], FRAGMENT, 'FragmentBarycentricKHR')],
  ['FullyCoveredEXT', input(['bool'], FRAGMENT, 'FragmentFullyCoveredEXT')],
  ['FragSizeEXT', input(intVector(2), FRAGMENT, 'FragmentDensityEXT')],
  ['FragInvocationCountEXT', input(INT, FRAGMENT, 'FragmentDensityEXT')],
  ['ShadingRateKHR', input(INT, FRAGMENT, 'FragmentShadingRateKHR')],

  ['NumWorkgroups WorkgroupId LocalInvocationId GlobalInvocationId', input(intVector(3), WORKGROUPS)],
  ['LocalInvocationIndex', input(INT, WORKGROUPS)],
  ['WorkgroupSize', input(intVector(3), ['compute'])],
  ['NumSubgroups SubgroupId', input(INT, WORKGROUPS, ...GROUPS)],
  ['SubgroupSize SubgroupLocalInvocationId', input(INT, STAGES, ...GROUPS, 'SubgroupBallotKHR')],
  [
    'SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask',
    input(intVector(4), STAGES, 'GroupNonUniformBallot', 'SubgroupBallotKHR'),
  ],
  ['DeviceIndex', input(INT, STAGES, 'DeviceGroup')],
  ['ViewIndex', input(INT, [...WRITE_VERTICES, ...FRAGMENT], 'MultiView', 'PerViewAttributesNV')],

  // VUID 04165 gives the centroid one three components, but its extension and glslang give it two.
  [
    `BaryCoordNoPerspAMD BaryCoordNoPerspCentroidAMD BaryCoordNoPerspSampleAMD BaryCoordSmoothAMD
     BaryCoordSmoothCentroidAMD BaryCoordSmoothSampleAMD`,
    input(['vec2<f32>'], FRAGMENT),
  ],
  ['BaryCoordPullModelAMD', input(['vec3<f32>'], FRAGMENT)],
  ['CoreIDARM CoreCountARM CoreMaxIDARM WarpIDARM WarpMaxIDARM', input(INT, STAGES, 'CoreBuiltinsARM')],
  ['WarpsPerSMNV SMCountNV WarpIDNV SMIDNV', input(INT, STAGES, 'ShaderSMBuiltinsNV')],
  ['ViewportMaskNV', { types: INT_ARRAY, outputs: ['vertex', EVALUATION, 'geometry'], capabilities: VIEWPORT_MASK }],
  ['ViewportMaskPerViewNV', { types: INT_ARRAY, outputs: ['vertex', ...READ_VERTICES] }],
  [
    'PositionPerViewNV',
    { types: ['array<vec4<f32>, N>'], inputs: READ_VERTICES, outputs: ['vertex', ...READ_VERTICES] },
  ],
  // As spirv-val and GLSL have them. The specification allows either sign, and gives the dimension two components.
  ['TileOffsetQCOM TileApronSizeQCOM', input(['vec2<u32>'], ['fragment', 'compute'], 'TileShadingQCOM')],
  ['TileDimensionQCOM', input(['vec3<u32>'], ['fragment', 'compute'], 'TileShadingQCOM')],
]);

const SOURCE = '"Built-In Variables"';

const nameOf = ({ attributes }: Leaf): string => attributes.builtIn ?? '';

export function isPerVertexBuiltIn(leaf: Leaf): boolean {
  return VULKAN_BUILT_INS.get(nameOf(leaf))?.rate === 'vertex';
}

function rateFinding({ entryPoint }: Side, leaf: Leaf, { rate }: VulkanBuiltIn): Finding | undefined {
  const [name, written] = [nameOf(leaf), leaf.attributes.rate];
  const lacks = (decoration: string, rule: string): Finding =>
    invalidBuiltIn(`${name} has no ${decoration} decoration`, rule, `decorate it with ${decoration}`);
  if (rate === 'patch' && written !== 'patch') {
    return lacks('Patch', 'tessellation levels are per patch (VUID-StandaloneSpirv-TessLevelInner-10880)');
  }
  if (entryPoint.stage !== 'mesh' || rate === undefined) return undefined;
  if (rate === 'primitive' && written !== 'primitive') {
    return lacks('PerPrimitiveEXT', `a mesh stage writes ${name} for each primitive (${SOURCE})`);
  }
  if (rate === 'vertex' && written === 'primitive') {
    const rule = `a mesh stage writes ${name} for each vertex (${SOURCE})`;
    return invalidBuiltIn(`${name} is PerPrimitiveEXT`, rule, 'remove the decoration');
  }
  const { arrayed } = leaf.variable;
  const primitives = entryPoint.maxPrimitives;
  if (rate === 'vertex' || typeof arrayed !== 'number' || primitives === undefined || arrayed === primitives)
    return undefined;
  return invalidBuiltIn(
    `${name} is declared for ${arrayed} primitives, and OutputPrimitivesEXT is ${primitives}`,
    `the array has an element for each primitive (${SOURCE})`,
    'make the two numbers equal',
  );
}

function needFinding({ entryPoint }: Side, name: string, { mode, capabilities }: VulkanBuiltIn): Finding | undefined {
  if (mode && !entryPoint.modes?.includes(mode)) {
    const rule = `an entry point that uses ${name} declares ${mode} (${SOURCE})`;
    return {
      ...invalidBuiltIn(`${name} is used without the execution mode ${mode}`, rule, `add OpExecutionMode ${mode}`),
      // No validator asks for this one, and older compilers leave it out.
      severity: name === 'FragStencilRefEXT' ? 'warning' : 'error',
    };
  }
  const declared = entryPoint.capabilities;
  if (!capabilities || !declared || capabilities.some((each) => declared.includes(each))) return undefined;
  const rule = `${name} needs ${either(capabilities.slice(0, 2))}, or a capability that implies it (SPIR-V, "BuiltIn")`;
  return invalidBuiltIn(`${name} is used without its capability`, rule, `add OpCapability ${capabilities[0]}`);
}

const UNLISTED: VulkanBuiltIn = { types: [] };

function builtInFinding(side: Side, leaf: Leaf): Finding | undefined {
  const name = nameOf(leaf);
  const row = VULKAN_BUILT_INS.get(name);
  if (name === 'WorkgroupSize' && !side.entryPoint.modes?.includes('TileShadingRateQCOM'))
    return invalidBuiltIn(`${name} is a variable`, `it is a constant (${SOURCE})`, 'decorate a constant instead');
  // A number is newer than our grammar. Old versions of glslang left vendors' members in gl_PerVertex.
  if (!row && (/^\d/.test(name) || (leaf.steps.length > 0 && isUnused(leaf)))) return undefined;
  const misplaced = builtInSideFinding(name, row ?? UNLISTED, side, SOURCE);
  // spirv-val looks at the stage only where a variable is accessed.
  const isHarmless = leaf.variable.unused && row?.[side.direction] && row.rate !== 'indices';
  if (!row || (misplaced && !isHarmless)) return misplaced;
  return (
    builtInTypeFinding(name, row, leaf.type, SOURCE) ??
    rateFinding(side, leaf, row) ??
    (misplaced && { ...misplaced, severity: 'warning', cause: 'it is listed, and never accessed' }) ??
    (isUnused(leaf) ? undefined : needFinding(side, name, row))
  );
}

function blockFaults(side: Side, builtIns: readonly Leaf[]): Fault[] {
  const blocks = new Map(builtIns.filter(({ steps }) => steps.length > 0).map((leaf) => [leaf.variable, leaf]));
  const rule = 'an interface has one Block of built-ins, which holds nothing else ("Built-In Interface Block")';
  const fault = (leaf: Leaf, message: string): Fault => atLeaf(side, leaf, invalidBuiltIn(message, rule));
  return [
    ...[...blocks.values()]
      .filter((leaf) => !blockOf(leaf))
      .map((leaf) => fault(leaf, `\`${leaf.path}\` is a built-in in a struct that is no Block`)),
    ...side.values
      .filter(({ variable }) => blocks.has(variable))
      .map((leaf) => fault(leaf, `\`${leaf.path}\` is in a block of built-ins`)),
    // A mesh stage has another for its primitives.
    ...repeats([...blocks.values()], ({ attributes }) => attributes.rate ?? 'vertex').map(([leaf]) =>
      fault(leaf, `\`${leaf.path}\` is in a second block of built-ins`),
    ),
  ];
}

function findUsed(side: Side, name: string): Leaf | undefined {
  const leaf = findBuiltIn(side, name);
  return leaf && !isUnused(leaf) ? leaf : undefined;
}

function exclusionFaults(side: Side): Fault[] {
  const [mask, index] = [findUsed(side, 'ViewportMaskNV'), findUsed(side, 'ViewportIndex')];
  if (!mask || !index) return [];
  const rule = 'a pipeline uses one or the other (VUID-StandaloneSpirv-ViewportMaskNV-04674)';
  const finding = invalidBuiltIn('ViewportMaskNV is used beside ViewportIndex', rule, 'remove one of them');
  return [atLeaf(side, mask, { ...finding, related: [describe(side, index)] })];
}

export function vulkanBuiltInFaults(side: Side): Fault[] {
  const builtIns = side.leaves.filter(({ attributes }) => attributes.builtIn !== undefined);
  if (builtIns.length === 0) return [];
  return [
    ...leafFaults(side, builtIns, (leaf) => builtInFinding(side, leaf)),
    ...blockFaults(side, builtIns),
    ...exclusionFaults(side),
    ...repeatedBuiltInFaults(
      side,
      'a built-in appears once in each direction (VUID-StandaloneSpirv-OpEntryPoint-09658)',
    ),
  ];
}

const lengthOf = (leaf?: Leaf): number => (leaf?.type.kind === 'array' ? leaf.type.length : 0);

const MAX_DISTANCES = 8;

/** Limits on the lengths of built-in arrays, at the values that Vulkan guarantees. */
export function builtInLimitFaults(side: Side): Fault[] {
  const [clip, cull, mask] = ['ClipDistance', 'CullDistance', 'SampleMask'].map((name) => findUsed(side, name));
  const [last, count] = [cull ?? clip, lengthOf(clip) + lengthOf(cull)];
  const past = (leaf: Leaf, message: string, rule: string): Fault =>
    atLeaf(side, leaf, { code: 'limit-exceeded', message, rule, remedy: 'shorten the array' });
  return [
    ...(last && count > MAX_DISTANCES
      ? [past(last, `there are ${count} clip and cull distances`, `maxCombinedClipAndCullDistances is taken to be 8`)]
      : []),
    ...(mask && lengthOf(mask) > 1
      ? [past(mask, `SampleMask has ${lengthOf(mask)} words`, 'maxSampleMaskWords is taken to be 1')]
      : []),
  ];
}

function unwritten({ writer, reader }: Boundary, leaf: Leaf, rule: string): Finding {
  const message = `the ${writer.entryPoint.stage} stage has no ${nameOf(leaf)} for the ${reader.entryPoint.stage} stage to read`;
  return { code: 'built-in-mismatch', message, rule };
}

function longerFinding({ writer }: Boundary, leaf: Leaf, rule: string): Finding | undefined {
  const supplied = lengthOf(findBuiltIn(writer, nameOf(leaf)));
  if (supplied === 0 || lengthOf(leaf) <= supplied || isUnused(leaf)) return undefined;
  const message = `${nameOf(leaf)} is read with ${lengthOf(leaf)} elements, but written with ${supplied}`;
  return { code: 'built-in-mismatch', message, rule };
}

/** Fixed function supplies a fragment stage's built-ins, except for these. */
function fragmentFinding(boundary: Boundary, leaf: Leaf): Finding | undefined {
  const name = nameOf(leaf);
  if (isUnused(leaf)) return undefined;
  const isWritten = (): boolean => findUsed(boundary.writer, name) !== undefined;
  if (name === 'PrimitiveId' && ['geometry', 'mesh'].includes(boundary.writer.entryPoint.stage) && !isWritten()) {
    const rule =
      'a geometry or mesh stage writes the PrimitiveId that is read (VUID-PrimitiveId-Fragment-04331, -04332)';
    return { ...unwritten(boundary, leaf, rule), remedy: 'write it in that stage' };
  }
  if (name !== 'ClipDistance' && name !== 'CullDistance') return undefined;
  const rule = `the values are those of the stage before, and undefined if it writes none (${SOURCE})`;
  const finding = isWritten() ? longerFinding(boundary, leaf, rule) : unwritten(boundary, leaf, rule);
  return finding && { ...finding, severity: 'warning' };
}

/** Between two SPIR-V stages. */
export function builtInMatchingFaults(boundary: Boundary): Fault[] {
  const { writer, reader } = boundary;
  if (isFragmentInput(reader)) return leafFaults(reader, reader.leaves, (leaf) => fragmentFinding(boundary, leaf));
  const [written = [], read = []] = [writer, reader].map(({ leaves }) => leaves.filter(isPerVertexBuiltIn));
  const levels = reader.leaves.filter((leaf) => VULKAN_BUILT_INS.get(nameOf(leaf))?.rate === 'patch');
  const blocks = written.some(blockOf) && read.some(blockOf);
  const rule = 'built-in inputs need a match in the stage before ("Built-In Interface Block")';
  const unread = blocks ? written.filter((leaf) => !findBuiltIn(reader, nameOf(leaf))) : [];
  return [
    ...leafFaults(reader, [...read, ...levels], (leaf) =>
      findBuiltIn(writer, nameOf(leaf))
        ? longerFinding(boundary, leaf, rule)
        : ((blocks && read.includes(leaf)) || !isUnused(leaf)) && unwritten(boundary, leaf, rule),
    ),
    ...leafFaults(writer, unread.slice(0, 1), (leaf) => ({
      code: 'built-in-mismatch',
      severity: 'warning',
      message: `the built-in block of the ${reader.entryPoint.stage} stage has no ${nameOf(leaf)}`,
      rule: 'the validation layers demand the same members in both built-in blocks',
    })),
  ];
}
