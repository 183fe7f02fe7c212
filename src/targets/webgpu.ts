// WGSL's rules for entry points and WebGPU's for pipelines, with the default limits.
import type { Fault } from '../interface/diagnostic.js';
import { isUnused, type Leaf } from '../interface/leaves.js';
import {
  type Attributes,
  type Declaration,
  type IoType,
  isInteger,
  type Scalar,
  type StructType,
  typeName,
} from '../interface/types.js';
import { builtInSideFinding, builtInTypeFinding, invalidBuiltIn } from './built-ins.js';
import {
  compositeFinding,
  dualSourceFaults,
  leafFaults,
  missingLocationFaults,
  mustBeFlat,
  nodeFaults,
  notFlatFinding,
  overlapFaults,
  repeatedBuiltInFaults,
  typeFaults,
} from './declarations.js';
import { atEntryPoint, type Finding, isFragmentInput, type Node, ownAttributes, type Side, sideName } from './side.js';
import type { Target } from './target.js';
import { WEBGPU_BUILT_INS, webGpuCounterpart } from './webgpu-built-ins.js';

const SCALARS: readonly Scalar[] = ['f16', 'f32', 'i32', 'u32'];
const TYPES =
  'an input or output is an f32, f16, i32 or u32 scalar or vector (WGSL, "User-defined Inputs and Outputs")';
const VARIABLES = 16;

const BUILT_INS = 'WGSL, "Built-in Inputs and Outputs"';

function shapeFinding(node: Node): Finding | undefined {
  const { declaration, depth, path } = node;
  if (declaration.type.kind !== 'struct') return compositeFinding(node, TYPES);
  const rule = 'IO is one value, or a struct whose members each are one (WGSL, "Entry Point Declaration")';
  if (Object.values(declaration.attributes).some((value) => value !== undefined)) {
    return { code: 'attribute-on-wrapper', message: `\`${path}\` is a struct and has an IO attribute`, rule };
  }
  return depth > 0 ? { code: 'nested-io', message: `\`${path}\` is a struct inside a struct`, rule } : undefined;
}

/** What WGSL refuses of the attributes on any declaration, IO or not. */
function attributeFinding(path: string, type: IoType, attributes: Attributes): Finding | undefined {
  const { location, builtIn, interpolation, sampling, invariant, index } = attributes;
  const misplaced = (fault: string, rule: string): Finding => ({
    code: 'misplaced-attribute',
    message: `\`${path}\` ${fault}`,
    rule: `${rule} (WGSL, "Attributes")`,
  });
  if (builtIn !== undefined) {
    const row = WEBGPU_BUILT_INS.get(builtIn);
    if (!row) return invalidBuiltIn(`there is no built-in ${builtIn}`, `the built-ins are listed in ${BUILT_INS}`);
    const finding = builtInTypeFinding(builtIn, row, type, BUILT_INS);
    if (finding) return finding;
  }
  if (invariant && builtIn !== 'position') return misplaced('is @invariant', 'only the position may be invariant');
  if (location === undefined && interpolation) return misplaced('has @interpolate', '@interpolate needs @location');
  if (location === undefined && index !== undefined) return misplaced('has @blend_src', '@blend_src needs @location');
  if (sampling && (interpolation === 'flat') !== (sampling === 'first' || sampling === 'either')) {
    return misplaced(
      `is (${interpolation}, ${sampling})`,
      'flat takes first or either; the others center, centroid or sample',
    );
  }
  if (interpolation && interpolation !== 'flat' && type.kind === 'vector' && isInteger(type.scalar)) {
    const rule = 'an integer can only be flat (WGSL, "Interpolation")';
    return { code: 'integer-not-flat', message: `\`${path}\` is ${typeName(type)} and is ${interpolation}`, rule };
  }
  return undefined;
}

function placementFinding(side: Side, { attributes, path }: Leaf): Finding | undefined {
  const { builtIn, location, index } = attributes;
  const rule = 'each stage has its own inputs and outputs (WGSL, "Shader Interface")';
  const misplaced = (message: string): Finding => ({ code: 'misplaced-attribute', message, rule });
  if (builtIn === undefined) {
    if (side.role === 'built-ins') return { ...misplaced(`\`${path}\` is not a built-in`), code: 'invalid-built-in' };
    return index !== undefined && side.role !== 'colors' ? misplaced(`\`${path}\` has @blend_src`) : undefined;
  }
  if (location !== undefined) return misplaced(`\`${path}\` has both @builtin and @location`);
  const row = WEBGPU_BUILT_INS.get(builtIn);
  return row && builtInSideFinding(builtIn, row, side, BUILT_INS);
}

const BLEND_SOURCES =
  'there are then exactly two outputs, at location 0, with sources 0 and 1 and one type (WGSL, "blend_src")';

/** Whether located declarations use @blend_src other than as the rule says. */
function misusesBlendSources(all: readonly Pick<Declaration, 'attributes' | 'type'>[]): boolean {
  const located = all.filter(({ attributes }) => attributes.location !== undefined);
  if (located.every(({ attributes }) => attributes.index === undefined)) return false;
  const keys = located.map(({ attributes: { location, index } }) => `${location}.${index}`).sort();
  return keys.join() !== '0.0,0.1' || new Set(located.map(({ type }) => typeName(type))).size > 1;
}

function declarationFaults(side: Side): Fault[] {
  const { entryPoint, values, leaves } = side;
  const written = values.filter((leaf) => ownAttributes(leaf).location !== undefined);
  const [blended] = side.role === 'colors' && misusesBlendSources(values) ? values : [];
  const lacksPosition =
    sideName(side) === 'vertex output' && !leaves.some(({ attributes }) => attributes.builtIn === 'position');
  return [
    ...nodeFaults(side, shapeFinding),
    ...typeFaults(side, SCALARS, TYPES),
    ...leafFaults(side, leaves, (leaf) => attributeFinding(leaf.path, leaf.type, ownAttributes(leaf))),
    ...leafFaults(side, leaves, (leaf) => placementFinding(side, leaf)),
    ...(side.role === 'built-ins'
      ? []
      : missingLocationFaults(side, '@location', 'nothing is numbered automatically (WGSL, "Input-output Locations")')),
    ...overlapFaults(side, written, 'each location is used once (WGSL, "Input-output Locations")'),
    ...leafFaults(
      side,
      side.role === 'varyings' ? values : [],
      (leaf) =>
        mustBeFlat(leaf) &&
        leaf.attributes.interpolation !== 'flat' &&
        notFlatFinding(side, leaf, 'an integer must say flat in both stages (WGSL, "Interpolation")'),
    ),
    ...leafFaults(side, blended ? [blended] : [], () => ({
      code: 'dual-source',
      message: 'the outputs use @blend_src wrongly',
      rule: BLEND_SOURCES,
    })),
    ...repeatedBuiltInFaults(side, 'a built-in appears once in each direction (WGSL, "Built-in Inputs and Outputs")'),
    ...(lacksPosition
      ? [
          atEntryPoint(entryPoint, {
            code: 'missing-position',
            message: `\`${entryPoint.name}\` returns no @builtin(position)`,
            rule: 'a vertex shader returns the position (WGSL, "Entry Point Declaration")',
          }),
        ]
      : []),
  ];
}

/** A translator may work the value out in another way, so this is no error. A point's size is simply dropped. */
function counterpartFinding(side: Side, leaf: Leaf): Finding | undefined {
  const { builtIn } = leaf.attributes;
  if (builtIn === undefined || builtIn === 'PointSize' || isUnused(leaf)) return undefined;
  if (webGpuCounterpart(builtIn)?.[side.direction]?.includes(side.entryPoint.stage)) return undefined;
  const message = `WGSL has no ${sideName(side)} like ${builtIn}`;
  const rule = `a translator must emulate it or refuse it (${BUILT_INS})`;
  return { ...invalidBuiltIn(message, rule, "pass the value in a variable of the shader's own"), severity: 'warning' };
}

function translationFaults(side: Side): Fault[] {
  return [
    ...leafFaults(side, side.leaves, (leaf) => counterpartFinding(side, leaf)),
    ...nodeFaults(side, (node) => {
      if (node.depth > 0 || node.leaf.attributes.builtIn !== undefined) return undefined;
      if (node.declaration.type.kind !== 'struct') return compositeFinding(node, TYPES);
      return { code: 'nested-io', message: `\`${node.path}\` is a struct or a block`, rule: TYPES };
    }),
    ...typeFaults(side, SCALARS, TYPES),
    ...leafFaults(side, side.values, (leaf): Finding | undefined => {
      const { component, perVertex, interpolation } = leaf.attributes;
      if (perVertex) return { code: 'invalid-type', message: `\`${leaf.path}\` is PerVertexKHR`, rule: TYPES };
      if (component) {
        return {
          code: 'invalid-component',
          message: `\`${leaf.path}\` starts at component ${component}`,
          rule: 'one value fills one location (WGSL, "Input-output Locations")',
          remedy: 'merge or move what shares the location',
          repair: 'automatic',
        };
      }
      const smooth = sideName(side) === 'vertex output' && mustBeFlat(leaf) && interpolation !== 'flat';
      return smooth
        ? notFlatFinding(side, leaf, 'an integer is flat in both stages (WGSL, "Interpolation")')
        : undefined;
    }),
    ...dualSourceFaults(side, BLEND_SOURCES),
  ];
}

function budgetFaults(side: Side): Fault[] {
  if (!isFragmentInput(side)) return [];
  const builtIns = side.leaves.filter(({ attributes }) => webGpuCounterpart(attributes.builtIn)?.counts);
  const locations = new Set(side.values.map((leaf) => leaf.attributes.location ?? leaf)).size;
  return leafFaults(side, locations + builtIns.length > VARIABLES ? builtIns.slice(0, 1) : [], () => ({
    code: 'limit-exceeded',
    message: `${locations} inputs and ${builtIns.length} counted built-ins exceed ${VARIABLES}`,
    rule: 'these built-ins each count against maxInterStageShaderVariables (WebGPU, "validating inter-stage interfaces")',
  }));
}

function locationLimit({ role, leaves }: Side): number {
  if (role === 'colors') return 8;
  const distances = WEBGPU_BUILT_INS.get('clip_distances');
  const clip = leaves.find((leaf) => webGpuCounterpart(leaf.attributes.builtIn) === distances && !isUnused(leaf))?.type;
  return VARIABLES - (clip?.kind === 'array' ? Math.ceil(clip.length / 4) : 0);
}

function leftoverErrors({ members }: StructType): { member: number; reason: string }[] {
  const seen = new Set<string>();
  const misused = misusesBlendSources(members);
  return members.flatMap(({ name, type, attributes }, member) => {
    const { location, index } = attributes;
    const repeated = seen.has(`${location}.${index}`);
    seen.add(`${location}.${index}`);
    const reasons = [
      attributeFinding(name, type, attributes)?.message,
      location !== undefined && repeated && `\`${name}\` repeats location ${location}`,
      location !== undefined &&
        !(type.kind === 'vector' && SCALARS.includes(type.scalar)) &&
        `\`${name}\` is ${typeName(type)} and has @location`,
      misused && index !== undefined && `\`${name}\` uses @blend_src wrongly`,
    ];
    const reason = reasons.find((each) => typeof each === 'string');
    return reason === undefined ? [] : [{ member, reason }];
  });
}

export const webgpu: Target = {
  name: 'webgpu',
  title: 'WebGPU',
  dialect: 'wgsl',
  stages: ['vertex', 'fragment', 'compute'],
  keepsComposites: false,
  allowsNarrowerInput: false,
  toleratesSignMismatch: false,
  toleratesUnusedInput: false,
  matchesInterpolation: true,
  rules: {
    coverage:
      'every fragment input needs a vertex output at its location, read or not (WebGPU, "validating inter-stage interfaces")',
    types: 'the types of an output and its input must be equal (WebGPU, "validating inter-stage interfaces")',
    interpolation: 'interpolation type and sampling must be equal (WebGPU, "validating inter-stage interfaces")',
  },
  locationLimit,
  declarationFaults,
  translationFaults,
  budgetFaults,
  leftoverErrors,
};
