// The Metal Shading Language Specification, 5.2.3 and 2.20.2: built-ins, and the attributes that exclude each other.
import type { Fault } from '../interface/diagnostic.js';
import type { Leaf } from '../interface/leaves.js';
import type { Stage } from '../interface/module.js';
import { typeName } from '../interface/types.js';
import {
  type BuiltIn,
  builtInSideFinding,
  builtInTypeFinding,
  findBuiltIn,
  invalidBuiltIn,
  tableOf,
} from './built-ins.js';
import { leafFaults, repeatedBuiltInFaults } from './declarations.js';
import { describe, type Finding, isFragmentInput, ownAttributes, type Side, sideOf } from './side.js';

export interface MetalBuiltIn extends BuiltIn {
  /** Whether a mesh has it in its vertex type or in its primitive type. */
  readonly rate?: 'vertex' | 'primitive';
  /** All such built-ins of one function have the same number of components. */
  readonly inGrid?: true;
}

const vectors = (scalars: readonly string[], widths: readonly number[]): string[] =>
  scalars.flatMap((scalar) => widths.map((width) => (width === 1 ? scalar : `vec${width}<${scalar}>`)));

const INDEX = ['u16', 'u32'];
const GRID = vectors(INDEX, [1, 2, 3]);
const EVALUATION = 'tessellation-evaluation';
const FRAGMENT: Stage[] = ['fragment'];
const THREADGROUPS: Stage[] = ['compute', 'task', 'mesh'];
const BEFORE_RASTERIZER: Stage[] = ['vertex', EVALUATION, 'mesh'];

const perVertex = { outputs: BEFORE_RASTERIZER, rate: 'vertex' } as const;
const layered = { types: ['u8', ...INDEX], outputs: BEFORE_RASTERIZER, rate: 'primitive' } as const;

export const METAL_BUILT_INS = tableOf<MetalBuiltIn>([
  ['vertex_id base_vertex', { types: INDEX, inputs: ['vertex'] }],
  ['instance_id base_instance', { types: INDEX, inputs: ['vertex', EVALUATION] }],
  ['amplification_id', { types: INDEX, inputs: [...BEFORE_RASTERIZER, ...FRAGMENT] }],
  ['amplification_count', { types: INDEX, inputs: [...BEFORE_RASTERIZER, ...FRAGMENT, 'task'] }],
  ['patch_id', { types: INDEX, inputs: [EVALUATION] }],
  ['position_in_patch', { types: vectors(['f32'], [2, 3]), inputs: [EVALUATION] }],

  ['position', { ...perVertex, types: ['vec4<f32>'], inputs: FRAGMENT }],
  // No table has `point_size` or `primitive_culled` as an input, but shipped shaders use one struct for both stages.
  ['point_size', { ...perVertex, types: ['f32'], inputs: FRAGMENT }],
  ['clip_distance', { ...perVertex, types: ['f32', 'array<f32, N>'] }],
  ['render_target_array_index', { ...layered, inputs: ['fragment', 'compute'] }],
  ['viewport_array_index', { ...layered, inputs: FRAGMENT }],
  ['primitive_id', { types: ['u32'], inputs: FRAGMENT, outputs: ['mesh'], rate: 'primitive' }],
  ['primitive_culled', { types: ['bool'], inputs: FRAGMENT, outputs: ['mesh'], rate: 'primitive' }],

  ['barycentric_coord', { types: vectors(['f32'], [1, 2, 3]), inputs: FRAGMENT }],
  // As an output, a colour is the user's own value.
  ['color', { types: vectors(['f32', 'f16', 'i32', 'u32', 'i16', 'u16'], [1, 2, 3, 4]), inputs: FRAGMENT }],
  ['front_facing', { types: ['bool'], inputs: FRAGMENT }],
  ['point_coord', { types: ['vec2<f32>'], inputs: FRAGMENT }],
  ['sample_id', { types: ['u32'], inputs: FRAGMENT }],
  ['sample_mask', { types: ['u32'], inputs: FRAGMENT, outputs: FRAGMENT }],
  ['pixel_position_in_tile pixels_per_tile', { types: vectors(INDEX, [2]), inputs: FRAGMENT }],
  ['tile_index', { types: INDEX, inputs: FRAGMENT }],
  ['depth', { types: ['f32'], outputs: FRAGMENT }],
  ['stencil', { types: ['u32'], outputs: FRAGMENT }],
  ['imageblock_data', { types: ['imageblock'], inputs: FRAGMENT, outputs: FRAGMENT }],

  [
    `thread_position_in_grid threads_per_grid thread_position_in_threadgroup threads_per_threadgroup
     threadgroup_position_in_grid dispatch_threads_per_threadgroup threadgroups_per_grid`,
    { types: GRID, inputs: THREADGROUPS, inGrid: true },
  ],
  ['grid_origin grid_size', { types: GRID, inputs: ['compute'] }],
  [
    `thread_index_in_threadgroup simdgroup_index_in_threadgroup quadgroup_index_in_threadgroup simdgroups_per_threadgroup
     quadgroups_per_threadgroup dispatch_simdgroups_per_threadgroup dispatch_quadgroups_per_threadgroup`,
    { types: INDEX, inputs: THREADGROUPS },
  ],
  [
    'thread_index_in_simdgroup thread_index_in_quadgroup threads_per_simdgroup thread_execution_width',
    { types: INDEX, inputs: [...THREADGROUPS, ...FRAGMENT] },
  ],
]);

const SOURCE = 'MSL 5.2.3';

/** `color(1)` is `color`. */
const nameOf = ({ attributes: { builtIn = '' } }: Leaf): string => builtIn.split('(')[0] ?? '';
const rowOf = (leaf: Leaf): MetalBuiltIn | undefined => METAL_BUILT_INS.get(nameOf(leaf));
const widthOf = ({ type }: Leaf): number => (type.kind === 'vector' ? type.width : 0);

function meshFinding({ entryPoint, direction }: Side, leaf: Leaf, { rate }: MetalBuiltIn): Finding | undefined {
  const written = leaf.attributes.rate ?? 'vertex';
  if (entryPoint.stage !== 'mesh' || direction === 'inputs' || rate === written) return undefined;
  const rule = `${nameOf(leaf)} is a member of the mesh's ${rate} type (MSL 2.20.2)`;
  return invalidBuiltIn(`${nameOf(leaf)} is in the mesh's ${written} type`, rule, `move it to the ${rate} type`);
}

const PATCH_WIDTHS = new Map([
  ['quad', 2],
  ['triangle', 3],
]);

/** What the function's own attributes, or its other built-ins, rule out. */
function exclusionFinding(side: Side, leaf: Leaf, row: MetalBuiltIn): Finding | undefined {
  const [name, { modes }] = [nameOf(leaf), side.entryPoint];
  if ((name === 'depth' || name === 'stencil') && modes?.includes('early_fragment_tests')) {
    const rule = 'a function whose tests come first returns no depth or stencil (MSL 5.1.2, 5.2.3.5)';
    return invalidBuiltIn(`${name} is written under [[early_fragment_tests]]`, rule, 'remove one of the two');
  }
  if (name === 'sample_mask' && modes?.includes('post_depth_coverage') && !modes.includes('early_fragment_tests')) {
    const [rule, remedy] = ['that coverage needs the tests to come first (MSL 5.2.3.4)', 'add it to the function'];
    const message = '[[post_depth_coverage]] is used without [[early_fragment_tests]]';
    return isFragmentInput(side) ? invalidBuiltIn(message, rule, remedy) : undefined;
  }
  if (name === 'position_in_patch') {
    const [patch, width] = [...PATCH_WIDTHS].find(([kind]) => modes?.includes(kind)) ?? [];
    if (width === undefined || width === widthOf(leaf)) return undefined;
    const rule = `in a ${patch} patch it has ${width} components (MSL 5.2.3.2)`;
    return invalidBuiltIn(`${name} cannot be ${typeName(leaf.type)} in a ${patch} patch`, rule);
  }
  const first = row.inGrid && side.leaves.find((each) => rowOf(each)?.inGrid && !each.attributes.conditional);
  if (!first || leaf.attributes.conditional || widthOf(first) === widthOf(leaf)) return undefined;
  const message = `${name} is ${typeName(leaf.type)}, and ${nameOf(first)} is ${typeName(first.type)}`;
  const rule = 'positions and sizes in the grid all have the same number of components (MSL 5.2.3.6)';
  return { ...invalidBuiltIn(message, rule, 'give both the same number'), related: [describe(side, first)] };
}

function builtInFinding(side: Side, leaf: Leaf): Finding | undefined {
  const [name, row] = [nameOf(leaf), rowOf(leaf)];
  // An attribute on a struct is a fault of the struct, and not of each member.
  if (!row || ownAttributes(leaf).builtIn === undefined) return undefined;
  return (
    builtInSideFinding(name, row, side, SOURCE) ??
    builtInTypeFinding(name, row, leaf.type, SOURCE) ??
    meshFinding(side, leaf, row) ??
    exclusionFinding(side, leaf, row)
  );
}

function qualifierFinding(side: Side, leaf: Leaf): Finding | undefined {
  const { builtIn, invariant, interpolation, sampling = 'center' } = ownAttributes(leaf);
  const misplaced = (fault: string, rule: string): Finding => ({
    code: 'misplaced-attribute',
    message: `\`${leaf.path}\` ${fault}`,
    rule,
  });
  if (invariant && builtIn !== 'position')
    return misplaced('is [[invariant]]', 'only the position may be invariant (MSL 5.2.3.3)');
  if (!isFragmentInput(side) || interpolation === undefined) return undefined;
  if (builtIn === 'position' && (interpolation !== 'linear' || sampling !== 'center')) {
    const rule = 'the position allows only center_no_perspective (MSL 5.4)';
    return misplaced('is the position and has an interpolation of its own', rule);
  }
  if (builtIn !== 'barycentric_coord' || (interpolation !== 'flat' && sampling === 'center')) return undefined;
  const rule = 'barycentric_coord allows only center_perspective and center_no_perspective (MSL 5.2.3.4)';
  return misplaced('is not interpolated at the centre', rule);
}

function readBackFinding(side: Side, leaf: Leaf): Finding | undefined {
  const { location, conditional, index } = leaf.attributes;
  const inputs = sideOf(side.entryPoint, 'inputs');
  const read = conditional || index ? undefined : findBuiltIn(inputs, `color(${location})`);
  if (!read || read.attributes.conditional || typeName(read.type) === typeName(leaf.type)) return undefined;
  return {
    code: 'type-mismatch',
    message: `color(${location}) is read as ${typeName(read.type)}, but written as ${typeName(leaf.type)}`,
    rule: 'a colour that a function both reads and writes has one type (MSL 5.2.3.5)',
    remedy: 'give both the same type',
    related: [describe(inputs, read)],
  };
}

export function metalBuiltInFaults(side: Side): Fault[] {
  return [
    ...leafFaults(side, side.leaves, (leaf) => builtInFinding(side, leaf) ?? qualifierFinding(side, leaf)),
    ...leafFaults(side, side.role === 'colors' ? side.values : [], (leaf) => readBackFinding(side, leaf)),
    ...repeatedBuiltInFaults(side, 'a built-in is declared once in each direction (MSL 5.2.3)'),
  ];
}
