// Vulkan 1.4, "Shader Interfaces" and the SPIR-V environment, with maintenance4 and 32 locations between stages.
import type { Fault } from '../interface/diagnostic.js';
import { componentCount, isUnused, type Leaf, locationCount, type ValueLeaf } from '../interface/leaves.js';
import { STAGES } from '../interface/module.js';
import { type IoType, isInteger, SCALAR_BITS, type Scalar, typeName } from '../interface/types.js';
import {
  leafFaults,
  missingLocationFaults,
  mustBeFlat,
  nodeFaults,
  notFlatFinding,
  overlapFaults,
  typeFaults,
} from './declarations.js';
import {
  describe,
  type Finding,
  isFragmentInput,
  type Node,
  ownLocation,
  type Side,
  sideName,
  spaceOf,
} from './side.js';
import type { Target } from './target.js';
import { builtInLimitFaults, isPerVertexBuiltIn, vulkanBuiltInFaults } from './vulkan-built-ins.js';
import { vulkanDemands } from './vulkan-demands.js';

const NARROW: readonly Scalar[] = ['i16', 'u16', 'f16', 'i32', 'u32', 'f32'];
const ALL: readonly Scalar[] = [...NARROW, 'i64', 'u64', 'f64'];

const vuid = (name: string): string => `(VUID-StandaloneSpirv-${name})`;

function innermost(type: IoType): IoType {
  return type.kind === 'array' ? innermost(type.element) : type;
}

function decorationFinding({ declaration: { attributes, type }, depth, path, leaf }: Node): Finding | undefined {
  const misplaced = (message: string, rule: string): Finding => ({ code: 'misplaced-attribute', message, rule });
  if (leaf.attributes.builtIn !== undefined) {
    if (attributes.location === undefined && attributes.component === undefined) return undefined;
    return misplaced(`\`${path}\` is a built-in`, `a built-in has no Location or Component ${vuid('Location-04915')}`);
  }
  if (attributes.component !== undefined && innermost(type).kind !== 'vector') {
    return {
      code: 'invalid-component',
      message: `\`${path}\` is ${typeName(type)} and has a Component`,
      rule: `only scalars, vectors and arrays of them have a Component ${vuid('Component-10583')}`,
      remedy: 'remove the decoration',
    };
  }
  if (attributes.location === undefined || depth === 0) return undefined;
  if (leaf.variable.attributes.location !== undefined) {
    const rule = `Location goes on a variable or on its members, never on both ${vuid('Location-04918')}`;
    return misplaced(`\`${path}\` has a Location, and so has its variable`, rule);
  }
  const outer = innermost(leaf.variable.type);
  if (depth === 1 && outer.kind === 'struct' && outer.block) return undefined;
  const rule = `of members, only those of a Block itself have a Location ${vuid('Location-04917')}`;
  return misplaced(`\`${path}\` is a member of a plain struct and has a Location`, rule);
}

function componentFinding({ type, attributes: { component }, path }: ValueLeaf): Finding | undefined {
  if (component === undefined) return undefined;
  const count = componentCount(type);
  const invalid = (rule: string): Finding => ({
    code: 'invalid-component',
    message: `\`${path}\` is ${typeName(type)} and cannot start at component ${component}`,
    rule,
  });
  if (count > 4) return invalid(`a type that takes two locations has no Component ${vuid('Component-07703')}`);
  if (component + count > 4) return invalid(`a location has four components ${vuid('Component-04921')}`);
  const odd = SCALAR_BITS[type.scalar] === 64 && component % 2 === 1;
  return odd ? invalid(`a 64-bit type starts at component 0 or 2 ${vuid('Component-04923')}`) : undefined;
}

export function interpolationKey({
  attributes: { interpolation, sampling, perVertex },
}: Pick<Leaf, 'attributes'>): string {
  return `${interpolation ?? 'perspective'} ${sampling ?? 'center'} ${perVertex ?? false}`;
}

function interpolationFinding(side: Side, leaf: Leaf): Finding | undefined {
  const { interpolation, sampling, perVertex } = leaf.attributes;
  if (side.role === 'attributes' || side.role === 'colors') {
    if (interpolation === undefined && sampling === undefined) return undefined;
    const rule = `vertex inputs and fragment outputs are not interpolated ${vuid(side.role === 'colors' ? 'Flat-06201' : 'Flat-06202')}`;
    const message = `${sideName(side)} \`${leaf.path}\` has an interpolation decoration`;
    return { code: 'misplaced-attribute', message, rule };
  }
  const { type } = leaf;
  if (!isFragmentInput(side) || type.kind !== 'vector' || interpolation === 'flat') return undefined;
  if (!mustBeFlat({ ...leaf, type })) return undefined;
  const rule = `integer and 64-bit fragment inputs are Flat, whatever the writing stage says ${vuid('Flat-04744')}`;
  return { ...notFlatFinding(side, leaf, rule), severity: perVertex ? 'warning' : 'error' };
}

/** Leaves that share a location, in different components or at different rates. */
function sharingFaults(side: Side): Fault[] {
  const firsts = new Map<string, ValueLeaf>();
  return leafFaults(side, side.values, (leaf): Finding | undefined => {
    if (ownLocation(leaf) === undefined) return undefined;
    const key = `${leaf.attributes.index ?? 0}:${ownLocation(leaf)}`;
    const first = firsts.get(key) ?? leaf;
    firsts.set(key, first);
    if (first === leaf) return undefined;
    const related = [describe(side, first)];
    const shared = `\`${leaf.path}\` shares location ${ownLocation(leaf)} with \`${first.path}\``;
    if (spaceOf(first) !== spaceOf(leaf)) {
      const rule = 'spirv-val numbers patch variables apart, but the specification names one set of locations';
      return { code: 'location-overlap', severity: 'warning', message: `${shared}, at another rate`, related, rule };
    }
    if (isFragmentInput(side) && interpolationKey(first) !== interpolationKey(leaf)) {
      return {
        code: 'interpolation-mismatch',
        message: `${shared}, which is interpolated otherwise`,
        rule: `fragment inputs that share a location share their interpolation ${vuid('Input-10604')}`,
        remedy: 'move one of them',
        repair: 'automatic',
        related,
      };
    }
    const kind = ({ type: { scalar } }: ValueLeaf): string => (isInteger(scalar) ? scalar.charAt(0) : 'f');
    if (side.role !== 'colors' || kind(first) === kind(leaf)) return undefined;
    const rule = 'fragment outputs that share a location have one numeric type ("Fragment Output Interface")';
    return { code: 'invalid-type', message: `${shared}, which has another numeric type`, related, rule };
  });
}

function indexFinding(side: Side, { attributes: { index, location }, path }: ValueLeaf): Finding | undefined {
  if (index === undefined) return undefined;
  if (side.role !== 'colors') {
    const rule = 'only fragment outputs have an Index (SPIR-V, "Decoration")';
    return { code: 'misplaced-attribute', message: `\`${path}\` has an Index`, rule };
  }
  if (index === 0 || (index === 1 && location === 0)) return undefined;
  return {
    code: 'dual-source',
    message: `\`${path}\` has index ${index} at location ${location}`,
    rule: 'Index is 0 or 1, and maxFragmentDualSrcAttachments is 1 ("Fragment Output Interface")',
  };
}

function placementFinding(side: Side, leaf: Leaf): Finding | undefined {
  const { path, attributes } = leaf;
  const place = sideName(side);
  const misplaced = (decoration: string, rule: string): Finding => ({
    code: 'misplaced-attribute',
    message: `${place} \`${path}\` is ${decoration}`,
    rule,
  });
  if (attributes.perVertex && !isFragmentInput(side))
    return misplaced('PerVertexKHR', `only a fragment input is ${vuid('PerVertexKHR-06777')}`);
  if (attributes.rate === 'primitive' && !isFragmentInput(side) && place !== 'mesh output')
    return misplaced('PerPrimitiveEXT', 'only mesh outputs and fragment inputs are (SPV_EXT_mesh_shader)');
  if (attributes.builtIn !== undefined) return undefined;
  if (attributes.rate === 'patch' && !['tessellation-control output', 'tessellation-evaluation input'].includes(place))
    return misplaced('Patch', 'a patch passes only from the control stage to the evaluation stage ("Tessellation")');
  if (side.role !== 'built-ins') return undefined;
  const banned = place === 'compute output';
  return {
    code: 'invalid-built-in',
    severity: banned && !isUnused(leaf) ? 'error' : 'warning',
    message: `${place} \`${path}\` is not a built-in`,
    rule: banned ? `a compute stage has no outputs ${vuid('None-04644')}` : 'no stage is at the other end of it',
    remedy: 'make it private, or pass the value in a buffer',
  };
}

function declarationFaults(side: Side): Fault[] {
  const types =
    side.role === 'colors'
      ? 'fragment outputs are 16- or 32-bit numbers ("Fragment Output Interface")'
      : 'interfaces hold 16-, 32- and 64-bit numbers, and composites of them ("User-Defined Variable Interface")';
  return [
    ...nodeFaults(side, decorationFinding),
    ...nodeFaults(side, ({ depth, leaf, path }) =>
      depth === 0 && leaf.variable.arrayed === 'missing'
        ? {
            code: 'missing-array',
            message: `${sideName(side)} \`${path}\` is not an array`,
            rule: 'this interface is arrayed by vertex or by primitive ("Interface Matching")',
          }
        : undefined,
    ),
    ...typeFaults(side, side.role === 'colors' ? NARROW : ALL, types),
    ...missingLocationFaults(
      side,
      'Location',
      `a user-defined variable, or else every member of its block, has a Location ${vuid('Location-04916')}`,
    ),
    ...leafFaults(side, side.values, componentFinding),
    ...overlapFaults(
      side,
      side.values,
      `no two ${side.direction} share a component of a location ${vuid(side.direction === 'inputs' ? 'OpEntryPoint-08721' : 'OpEntryPoint-08722')}`,
    ),
    ...sharingFaults(side),
    ...leafFaults(side, side.leaves, (leaf) => interpolationFinding(side, leaf)),
    ...leafFaults(side, side.values, (leaf) => indexFinding(side, leaf)),
    ...leafFaults(side, side.leaves, (leaf) => placementFinding(side, leaf)),
    ...vulkanBuiltInFaults(side),
  ];
}

const LOCATIONS = 32;

/** Built-ins count against the limit. Only the validation layers put them after the last component in use. */
function roomFaults(side: Side): Fault[] {
  if (side.role !== 'varyings' || isFragmentInput(side)) return [];
  const size = (type: IoType): number =>
    type.kind === 'array' ? type.length * size(type.element) : type.kind === 'vector' ? type.width : 0;
  const builtIns = side.leaves.filter(isPerVertexBuiltIn).reduce((sum, { type }) => sum + size(type), 0);
  const perVertex = side.values.filter(({ attributes }) => attributes.rate !== 'patch');
  const isFull = perVertex.reduce((sum, { type }) => sum + componentCount(type), builtIns) > 4 * LOCATIONS;
  return leafFaults(side, perVertex, (leaf) => {
    const location = ownLocation(leaf) ?? 0;
    const end = 4 * location + (leaf.attributes.component ?? 0) + componentCount(leaf.type);
    if (end + builtIns <= 4 * LOCATIONS || location + locationCount(leaf.type) > LOCATIONS) return undefined;
    return {
      code: 'limit-exceeded',
      severity: isFull ? 'error' : 'warning',
      message: `\`${leaf.path}\` at location ${location} leaves no room for ${builtIns} components of built-ins`,
      rule: 'built-ins count against the limit too (VUID-RuntimeSpirv-Location-06272)',
    };
  });
}

export const vulkan: Target = {
  name: 'vulkan',
  title: 'Vulkan',
  dialect: 'spirv',
  stages: STAGES,
  keepsComposites: true,
  allowsNarrowerInput: true,
  toleratesSignMismatch: true,
  toleratesUnusedInput: false,
  matchesInterpolation: false,
  rules: {
    coverage:
      'every input needs an output at its location and component, read or not (VUID-RuntimeSpirv-OpEntryPoint-08743)',
    types:
      'types must be equivalent, except that an output vector may be longer than an input vector ("Interface Matching")',
    interpolation: 'only the fragment input\'s decoration counts ("Interpolation Decorations")',
  },
  locationLimit: ({ role }) => (role === 'colors' ? 8 : LOCATIONS),
  declarationFaults,
  translationFaults: () => [],
  budgetFaults: (side) => [...roomFaults(side), ...builtInLimitFaults(side)],
  demandsOf: vulkanDemands,
  leftoverErrors: () => [],
};
