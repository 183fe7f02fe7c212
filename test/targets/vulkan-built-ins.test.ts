// Every built-in of SPIR-V, in every stage and direction and with wrong types, beside spirv-val's verdict.
import { describe, expect, test } from 'vitest';
import { createCompilers } from '../../src/compilers/create.js';
import { BuiltIn } from '../../src/dialects/spirv/grammar.generated.js';
import { readSpirv } from '../../src/dialects/spirv/read.js';
import { isError } from '../../src/interface/diagnostic.js';
import { checkPipeline } from '../../src/targets/check.js';
import { VULKAN_BUILT_INS } from '../../src/targets/vulkan-built-ins.js';

const compilers = createCompilers({ cache: false });

const MESH_MODES = ['LocalSize 1 1 1', 'OutputVertices 3', 'OutputPrimitivesEXT 3', 'OutputTrianglesEXT'];
const MODELS = {
  task: ['TaskEXT', 'MeshShadingEXT', ['LocalSize 1 1 1']],
  mesh: ['MeshEXT', 'MeshShadingEXT', MESH_MODES],
  vertex: ['Vertex', 'Shader', []],
  'tessellation-control': ['TessellationControl', 'Tessellation', ['OutputVertices 3']],
  'tessellation-evaluation': ['TessellationEvaluation', 'Tessellation', ['Triangles']],
  geometry: ['Geometry', 'Geometry', ['Triangles', 'OutputPoints', 'OutputVertices 3']],
  fragment: ['Fragment', 'Shader', ['OriginUpperLeft']],
  compute: ['GLCompute', 'Shader', ['LocalSize 1 1 1']],
};
const SIDES = Object.keys(MODELS).flatMap((stage) => ['inputs', 'outputs'].map((direction) => ({ stage, direction })));
const ARRAYED = /^(tessellation-control \w+|tessellation-evaluation inputs|geometry inputs|mesh outputs)$/;

const EXTENSIONS = `KHR_shader_draw_parameters KHR_fragment_shading_rate KHR_fragment_shader_barycentric EXT_mesh_shader
  EXT_shader_stencil_export EXT_fragment_fully_covered EXT_fragment_invocation_density EXT_shader_viewport_index_layer
  AMD_shader_explicit_vertex_parameter ARM_core_builtins NV_shader_sm_builtins NV_viewport_array2 QCOM_tile_shading
  NVX_multiview_per_view_attributes`.split(/\s+/);

/** The capabilities that SPIR-V's grammar asks for and the table does not, since every such stage has one. */
const ALWAYS = 'Shader ClipDistance CullDistance'.split(' ');

/** A module whose entry point uses one variable. `type` is as `typeName` writes it. */
function moduleOf({ stage, direction, type, decorations, modes = [], capabilities = [], length, used = true, member }) {
  const [model, capability, usual] = MODELS[stage];
  const types = new Map([
    ['f32', 'OpTypeFloat 32'],
    ['u32', 'OpTypeInt 32 0'],
  ]);
  const idOf = (name) => `%${name.replace(/\W+/g, '_')}`;
  function declare(name) {
    const [, kind, element, count = '1'] = /^(vec\d|array)<(.*?)(?:, (\d+|N))?>$/.exec(name) ?? [];
    const size = count.replace('N', '1');
    if (kind === 'array') types.set(`n${size}`, `OpConstant %u32 ${size}`);
    const scalar = { bool: 'OpTypeBool', i32: 'OpTypeInt 32 1' }[name] ?? types.get(name);
    const inner = kind && declare(element);
    types.set(
      name,
      kind === 'array' ? `OpTypeArray ${inner} %n${size}` : kind ? `OpTypeVector ${inner} ${kind[3]}` : scalar,
    );
    return idOf(name);
  }
  declare(type);
  if (member) types.set('Members', `OpTypeStruct ${idOf(type)}`);
  const element = member ? 'Members' : type;
  const whole = declare(length ? `array<${element}, ${length}>` : element);
  const storage = direction === 'inputs' ? 'Input' : 'Output';
  const topology = modes.some((mode) => /^Output(Points|Lines|Triangles)/.test(mode));
  const allModes = new Set([...usual.filter((mode) => !topology || mode !== 'OutputTrianglesEXT'), ...modes]);
  return [
    '; Version: 1.5',
    ...[...new Set([...ALWAYS, capability, ...capabilities])].map((each) => `OpCapability ${each}`),
    ...EXTENSIONS.map((each) => `OpExtension "SPV_${each}"`),
    `OpMemoryModel Logical GLSL450\nOpEntryPoint ${model} %main "main" %it`,
    ...[...allModes].map((mode) => `OpExecutionMode %main ${mode}`),
    ...decorations.map((each) => (member ? `OpMemberDecorate %Members 0 ${each}` : `OpDecorate %it ${each}`)),
    member === 'block' ? 'OpDecorate %Members Block' : '',
    ...[...types].map(([name, text]) => `${idOf(name)} = ${text}`),
    `%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%one = OpConstant %u32 1\n%null = OpConstantNull ${whole}`,
    `%pointer = OpTypePointer ${storage} ${whole}\n%it = OpVariable %pointer ${storage}`,
    '%main = OpFunction %void None %fn\n%start = OpLabel',
    !used ? '' : storage === 'Input' ? `%value = OpLoad ${whole} %it` : 'OpStore %it %null',
    stage === 'task' ? 'OpEmitMeshTasksEXT %one %one %one' : 'OpReturn',
    'OpFunctionEnd',
  ].join('\n');
}

/** The built-in with all that our table says it needs. spirv-val then judges whether the table is right. */
function declared(name, { stage, direction }) {
  const row = VULKAN_BUILT_INS.get(name) ?? { types: ['u32'] };
  const side = `${stage} ${direction}`;
  const perPrimitive = side === 'mesh outputs' && row.rate === 'primitive';
  const flat = side === 'fragment inputs' && /[iu]32/.test(row.types[0]);
  const fitsMode = row.mode && [...(row.inputs ?? []), ...(row.outputs ?? [])].includes(stage);
  return {
    ...{ stage, direction, type: row.types[0] },
    decorations: [
      `BuiltIn ${name}`,
      flat && 'Flat',
      row.rate === 'patch' && 'Patch',
      perPrimitive && 'PerPrimitiveEXT',
    ].filter(Boolean),
    modes: fitsMode ? [row.mode] : [],
    capabilities: [
      ...(row.capabilities?.slice(0, 1) ?? []),
      ...(/Tess|Patch|InvocationId/.test(name) ? ['Tessellation'] : []),
      ...(/PerView/.test(name) ? ['PerViewAttributesNV'] : []),
      ...(/Primitive\w*EXT/.test(name) ? ['MeshShadingEXT'] : []),
    ],
    length: side === 'mesh outputs' || (ARRAYED.test(side) && row.rate === 'vertex') ? 3 : undefined,
  };
}

async function verdicts(description) {
  const [{ code }] = await compilers.compile({ file: 'a.spvasm', content: moduleOf(description) });
  const module = readSpirv(code, 'a.spv');
  const ours = checkPipeline([{ module, entryPoint: module.entryPoints[0] }], 'vulkan').find(isError)?.message;
  return { ours, theirs: await compilers.validate(code, 'vulkan1.3') };
}

/**
 * The cases on which the verdicts differ. `stricter` match those in which the specification forbids what spirv-val
 * is known to let through.
 */
async function disagreements(cases, ...stricter) {
  const found = await Promise.all(cases.map(async ([label, description]) => [label, await verdicts(description)]));
  return found
    .filter(
      ([label, { ours, theirs }]) => !ours !== !theirs && !(ours && stricter.some((pattern) => pattern.test(label))),
    )
    .map(([label, { ours, theirs }]) => `${label}: ${ours ? `only we say ${ours}` : `only spirv-val says ${theirs}`}`);
}

const label = (name, { stage, direction }) => `${name} in ${stage} ${direction}`;
const legal = [...VULKAN_BUILT_INS]
  .filter(([name]) => name !== 'WorkgroupSize')
  .flatMap(([name, row]) =>
    SIDES.filter(({ stage, direction }) => row[direction]?.includes(stage)).map((side) => ({ name, row, side })),
  );
/** Its first place, and a mesh's, which has rules of its own. */
const samples = legal.filter(({ name, side }, at) => legal[at - 1]?.name !== name || side.stage === 'mesh');

/** spirv-val has no rules for these vendors' built-ins. */
const VENDORS = /^(\w+AMD|ViewportMaskNV|\w+PerViewNV) /;

describe('the verdict is that of spirv-val', () => {
  test('for each built-in in each stage and direction', async () => {
    const cases = Object.keys(BuiltIn).flatMap((name) =>
      SIDES.map((side) => [label(name, side), declared(name, side)]),
    );
    expect(await disagreements(cases, VENDORS, /^PointSize in mesh inputs/, /^ViewIndex in task/)).toEqual([]);
  });

  test('for one that is listed and never used', async () => {
    const cases = [...VULKAN_BUILT_INS.keys()]
      .filter((name) => !name.endsWith('QCOM'))
      .flatMap((name) =>
        SIDES.filter(({ stage }) => stage === 'vertex' || stage === 'fragment').map((side) => [
          label(name, side),
          { ...declared(name, side), used: false },
        ]),
      );
    expect(await disagreements(cases, VENDORS)).toEqual([]);
  });

  test('for each type', async () => {
    const types = [
      'bool',
      'f32',
      'i32',
      'u32',
      'vec2<f32>',
      'vec3<f32>',
      'vec4<f32>',
      'vec2<u32>',
      'vec3<i32>',
      'vec4<u32>',
      'array<f32, 2>',
      'array<f32, 4>',
      'array<u32, 1>',
    ];
    const cases = samples.flatMap(({ name, side }) =>
      types.map((type) => {
        const right = declared(name, side);
        const flat = side.stage === 'fragment' && side.direction === 'inputs' ? ['Flat'] : [];
        const decorations = [...new Set([...right.decorations, ...flat])];
        return [`${label(name, side)} as ${type}`, { ...right, type, decorations }];
      }),
    );
    expect(await disagreements(cases, VENDORS, /^(Clip|Cull)Distance in mesh outputs as f32/)).toEqual([]);
  });

  test('without each mode, decoration and capability that it needs', async () => {
    const cases = legal.flatMap(({ name, row, side }) => {
      const right = declared(name, side);
      const changes = {
        ...(right.modes.length > 0 && row.mode !== 'OutputTrianglesEXT' && { 'no mode': { modes: [] } }),
        ...(row.capabilities && { 'no capability': { capabilities: [] } }),
        ...(right.decorations.length > 1 && { 'no decoration': { decorations: right.decorations.slice(0, 1) } }),
        ...(right.length && { 'no array': { length: undefined } }),
        ...(side.stage === 'mesh' && right.length && { 'a longer array': { length: 4 } }),
        ...(right.length &&
          row.rate !== 'indices' && { 'a block': { member: 'block' }, 'a struct': { member: 'struct' } }),
      };
      return Object.entries(changes).map(([what, change]) => [
        `${label(name, side)} with ${what}`,
        { ...right, ...change },
      ]);
    });
    expect(await disagreements(cases, /^(Position|PointSize|\w+Distance) .* with (no array|a struct)/)).toEqual([]);
  });

  test('where only spirv-val accepts, the specification still holds', async () => {
    const vertex = {
      stage: 'vertex',
      direction: 'outputs',
      type: 'f32',
      capabilities: ['Tessellation', 'MeshShadingEXT'],
    };
    const said = async (description) => (await verdicts(description)).ours;
    expect(await said({ ...vertex, decorations: ['Location 0', 'Patch'] })).toMatch(/is Patch$/);
    expect(await said({ ...vertex, decorations: ['Location 0', 'PerPrimitiveEXT'] })).toMatch(/is PerPrimitiveEXT$/);
    expect(await said(declared('BaryCoordSmoothAMD', vertex))).toBe('BaryCoordSmoothAMD is not a vertex output');
  });

  test("for each decoration on a variable of the user's", async () => {
    const all = [
      '',
      'Flat',
      'NoPerspective',
      'Centroid',
      'Sample',
      'Invariant',
      'Patch',
      'PerVertexKHR',
      'PerPrimitiveEXT',
      'Index 0',
      'Flat,NoPerspective',
      'Centroid,Sample',
      'Flat,Centroid',
    ];
    const cases = all.flatMap((decoration) =>
      SIDES.map((side) => {
        const arrayed =
          decoration === 'PerVertexKHR' || (decoration !== 'Patch' && ARRAYED.test(`${side.stage} ${side.direction}`));
        const decorations = ['Location 0', ...decoration.split(',')].filter(Boolean);
        const capabilities = ['SampleRateShading', 'Tessellation', 'FragmentBarycentricKHR', 'MeshShadingEXT'];
        return [
          label(decoration, side),
          { ...side, type: 'f32', decorations, capabilities, length: arrayed ? 3 : undefined },
        ];
      }),
    );
    expect(
      await disagreements(
        cases,
        /^Patch /,
        /^Index 0 in (task|mesh)/,
        /^PerPrimitiveEXT in (?!mesh|fragment)/,
        /^PerVertexKHR in (task|mesh|compute)/,
      ),
    ).toEqual([]);
  });
});
