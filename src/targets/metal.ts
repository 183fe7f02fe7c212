// The Metal Shading Language Specification's rules, for Metal 2.4. What it leaves unsure is a warning.
import type { Fault } from '../interface/diagnostic.js';
import type { Leaf } from '../interface/leaves.js';
import { type Declaration, type Scalar, typeName } from '../interface/types.js';
import { findBuiltIn } from './built-ins.js';
import {
  compositeFinding,
  dualSourceFaults,
  leafFaults,
  missingLocationFaults,
  mustBeFlat,
  nodeFaults,
  notFlatFinding,
  overlapFaults,
  repeats,
  typeFaults,
} from './declarations.js';
import { metalBuiltInFaults } from './metal-built-ins.js';
import { memberName } from './pairing.js';
import {
  atEntryPoint,
  atLeaf,
  describe,
  type Finding,
  isFragmentInput,
  type Node,
  ownAttributes,
  type Side,
  sideName,
} from './side.js';
import type { Target } from './target.js';

const COLORS: readonly Scalar[] = ['f16', 'f32', 'i16', 'u16', 'i32', 'u32'];
const SURE: readonly Scalar[] = [...COLORS, 'i8', 'u8'];
const UNSURE: readonly Scalar[] = ['bool', 'i64', 'u64', 'bf16'];
const TYPES = 'IO members are integer or float scalars and vectors, and are not packed (MSL 5.2.4)';

function isNestedTwice({ leaves }: Side, member: Declaration): boolean {
  return leaves.some(({ declarations }) => declarations.some((each) => each !== member && each.type === member.type));
}

function shapeFinding(side: Side, node: Node): Finding | undefined {
  const { declaration, depth, path } = node;
  if (declaration.type.kind !== 'struct') return compositeFinding(node, TYPES);
  if (depth === 0) return undefined;
  const { location, user, builtIn } = declaration.attributes;
  const { stage } = side.entryPoint;
  if (builtIn !== undefined || (location !== undefined && side.role !== 'varyings')) {
    const attribute = builtIn ?? `${side.role === 'colors' ? 'color' : 'attribute'}(${location})`;
    return {
      code: 'attribute-on-wrapper',
      message: `\`${path}\` is a struct and has [[${attribute}]]`,
      rule: 'this attribute goes on scalars and vectors only (MSL 5.2.2, 5.2.3)',
    };
  }
  const message = `\`${path}\` is a struct inside a struct`;
  if (stage === 'mesh') {
    return { code: 'nested-io', message, rule: "a mesh's vertex and primitive hold scalars and vectors (MSL 2.20.2)" };
  }
  if (user !== undefined) {
    // A name on the struct does not keep its members apart from others of their names.
    const collides = side.direction === 'outputs' && isNestedTwice(side, declaration);
    return {
      code: 'attribute-on-wrapper',
      severity: collides ? 'error' : 'warning',
      message: `\`${path}\` is a struct and has [[user(${user})]]`,
      rule: 'Metal links the members inside, and it is unsure what it makes of a name on the struct',
    };
  }
  // Fragment inputs nest from Metal 2.4 (5.4), and a patch's data always has (5.2.2).
  if (side.direction === 'inputs' && (stage === 'fragment' || stage === 'tessellation-evaluation')) return undefined;
  const rule = 'MSL 5.2.4 bans nested structs here, though Metal has been seen to look inside them';
  return { code: 'nested-io', severity: 'warning', message, rule };
}

function nameFaults(side: Side): Fault[] {
  const certain = side.values.filter(({ attributes }) => !attributes.conditional);
  const duplicate = ([leaf, first]: [Leaf, Leaf], what: string, severity: Fault['severity']): Fault =>
    atLeaf(side, leaf, {
      code: 'duplicate-name',
      severity,
      message: `\`${leaf.path}\` has the same ${what} as \`${first.path}\``,
      related: [describe(side, first)],
      rule: 'stages are linked by name, so each name is used once, however deep it is nested (MSL 5.7.1, 2.20.2)',
    });
  // The elements of an array repeat their names, but the array is already a fault.
  const plain = certain.filter(({ steps }) => steps.every(({ from }) => from.kind === 'struct'));
  return [
    ...repeats(plain, (leaf) => ownAttributes(leaf).user).map((pair) => duplicate(pair, 'user name', 'error')),
    ...repeats(plain, memberName).map((pair) =>
      duplicate(pair, 'member name', side.direction === 'outputs' ? 'error' : 'warning'),
    ),
  ];
}

function positionFaults(side: Side): Fault[] {
  const { entryPoint } = side;
  if (side.direction === 'inputs' || entryPoint.outputs.length === 0 || findBuiltIn(side, 'position')) return [];
  const rule = 'a vertex function returns void, a float4, or a struct with a float4 [[position]] (MSL 5.2.3.3)';
  const message = `\`${entryPoint.name}\` has no output with [[position]]`;
  return [atEntryPoint(entryPoint, { code: 'missing-position', message, rule })];
}

function varyingFaults(side: Side): Fault[] {
  return [
    ...nameFaults(side),
    ...positionFaults(side),
    ...leafFaults(
      side,
      isFragmentInput(side) ? side.values : [],
      (leaf) =>
        mustBeFlat(leaf) &&
        (leaf.attributes.interpolation ?? 'flat') !== 'flat' &&
        notFlatFinding(side, leaf, 'an integer can only be flat (MSL 5.4)'),
    ),
  ];
}

function indexFaults(side: Side): Fault[] {
  const colors = side.role === 'colors';
  const rule = colors
    ? 'several colours each have a [[color(m)]], and differ in m or in index(i) (MSL 5.2.3.5)'
    : 'each member has an [[attribute(n)]] of its own (MSL 5.2.2)';
  const written = side.values.filter((leaf) => ownAttributes(leaf).location !== undefined);
  return [
    ...(colors && side.values.length === 1
      ? []
      : missingLocationFaults(side, colors ? '[[color(m)]]' : '[[attribute(n)]]', rule)),
    ...overlapFaults(side, written, rule),
    ...dualSourceFaults(side, 'outputs that share a colour have indices 0 and 1 and one type (MSL 5.2.3.5)'),
  ];
}

function scalarFaults(side: Side): Fault[] {
  if (side.role === 'colors') {
    return typeFaults(
      side,
      COLORS,
      'a colour is a float, half, int, uint, short or ushort scalar or vector (MSL 5.2.3.5)',
    );
  }
  return [
    ...typeFaults(side, [...SURE, ...UNSURE], TYPES),
    ...leafFaults(
      side,
      side.values,
      ({ type, path }) =>
        // Shipped applications pass a bool between stages.
        UNSURE.includes(type.scalar) &&
        !(type.scalar === 'bool' && side.role === 'varyings') && {
          code: 'invalid-type',
          severity: 'warning',
          message: `it is unsure whether ${sideName(side)} \`${path}\` can be ${typeName(type)}`,
          rule: TYPES,
        },
    ),
  ];
}

function interpolantFinding(side: Side, { attributes, path }: Leaf): Finding | undefined {
  if (!attributes.interpolant || isFragmentInput(side)) return undefined;
  const message = `${sideName(side)} \`${path}\` is an interpolant`;
  return { code: 'invalid-type', message, rule: 'only a fragment input can be an interpolant (MSL 2.18)' };
}

function declarationFaults(side: Side): Fault[] {
  return [
    ...nodeFaults(side, (node) => shapeFinding(side, node)),
    ...scalarFaults(side),
    ...(side.role === 'varyings' ? varyingFaults(side) : indexFaults(side)),
    ...leafFaults(side, side.leaves, (leaf) => interpolantFinding(side, leaf)),
    ...metalBuiltInFaults(side),
  ];
}

/** SPIRV-Cross flattens composites itself, but not always well. */
function translationFaults(side: Side): Fault[] {
  const fragile = (leaf: Leaf): boolean =>
    leaf.steps.some(({ from }) => from.kind === 'array' && from.element.kind === 'struct');
  return [
    ...scalarFaults(side),
    ...leafFaults(
      side,
      isFragmentInput(side) ? side.values : [],
      (leaf) =>
        leaf.attributes.interpolation === 'flat' &&
        !mustBeFlat(leaf) &&
        fragile(leaf) && {
          code: 'composite-io',
          severity: 'warning',
          message: `\`${leaf.path}\` is flat inside an array of structs`,
          rule: 'Metal takes no arrays, and SPIRV-Cross 1.3.239 can lose flat when it flattens this one',
        },
    ),
  ];
}

const COMPONENTS = 124;
const SURE_INPUTS = 32;

function budgetFaults(side: Side): Fault[] {
  if (!isFragmentInput(side)) return [];
  let components = 0;
  const past = side.values.find(({ type }) => {
    components += type.width;
    return components > COMPONENTS;
  });
  const leaf = past ?? side.values[SURE_INPUTS];
  if (!leaf) return [];
  return [
    atLeaf(side, leaf, {
      code: 'limit-exceeded',
      severity: past ? 'error' : 'warning',
      message: `\`${leaf.path}\` is past the first ${past ? `${COMPONENTS} components` : `${SURE_INPUTS} inputs`}`,
      rule: `a fragment function has ${COMPONENTS} input components, and on some GPUs ${SURE_INPUTS} inputs`,
    }),
  ];
}

export const metal: Target = {
  name: 'metal',
  title: 'Metal',
  dialect: 'msl',
  stages: ['task', 'mesh', 'vertex', 'tessellation-control', 'tessellation-evaluation', 'fragment', 'compute'],
  keepsComposites: false,
  allowsNarrowerInput: false,
  toleratesSignMismatch: false,
  toleratesUnusedInput: true,
  matchesInterpolation: false,
  rules: {
    coverage: 'an input needs an output with its user name, or else with its member name (MSL 5.7.1)',
    types: 'the types of an output and its input must be equal (MSL 5.7.1)',
    interpolation: "only the fragment input's attribute counts (MSL 5.4)",
  },
  // A user name is a name: `locn200` is as good as `locn0`.
  locationLimit: ({ role }) => (role === 'attributes' ? 31 : role === 'colors' ? 8 : Number.POSITIVE_INFINITY),
  declarationFaults,
  translationFaults,
  budgetFaults,
  leftoverErrors: () => [],
};
