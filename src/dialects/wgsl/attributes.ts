// Attributes as they are written. Whether one suits its type or its stage is the checker's business; one that is wrong
// wherever it stands, repeated or out of place is an error here.
import type { AttributeElem, ExpressionElem } from 'wesl/core';
import { ShaderError } from '../../interface/shader-error.js';
import type { Attributes, Interpolation, Sampling } from '../../interface/types.js';
import { fail, needExtension, type Unit } from './parse.js';
import type { Resolver } from './resolve.js';

export const IO_ATTRIBUTES = ['location', 'blend_src', 'builtin', 'interpolate', 'invariant'];
export const STAGE_ATTRIBUTES = ['vertex', 'fragment', 'compute'] as const;
/** What only an entry point may carry. */
export const ENTRY_ATTRIBUTES = [...STAGE_ATTRIBUTES, 'workgroup_size', 'subgroup_size'];

const ALLOWED = {
  'a member': [...IO_ATTRIBUTES, 'align', 'size'],
  'a parameter': IO_ATTRIBUTES,
  'a return type': IO_ATTRIBUTES,
  'a function': [...ENTRY_ATTRIBUTES, 'diagnostic', 'must_use'],
  'a variable': ['group', 'binding'],
  'an override': ['id'],
  'this declaration': [],
} satisfies Record<string, string[]>;

const WITHOUT_ARGUMENTS: readonly string[] = [...STAGE_ATTRIBUTES, 'invariant'];

const SAMPLINGS: Readonly<Record<Interpolation, readonly Sampling[]>> = {
  perspective: ['center', 'centroid', 'sample'],
  linear: ['center', 'centroid', 'sample'],
  flat: ['first', 'either'],
};

const BUILT_IN_EXTENSIONS = new Map([
  ['clip_distances', 'clip_distances'],
  ['primitive_index', 'primitive_index'],
  ['subgroup_invocation_id', 'subgroups'],
  ['subgroup_size', 'subgroups'],
  ['subgroup_id', 'subgroups'],
  ['num_subgroups', 'subgroups'],
]);

const BARYCENTRICS = 'chromium_experimental_barycentric_coord';

export type Written = ReadonlyMap<string, AttributeElem>;

export function attributeName({ attribute }: AttributeElem): string {
  return attribute.kind === '@attribute' ? attribute.name : attribute.kind.slice(1);
}

export function named(attributes: readonly AttributeElem[] | undefined, names: readonly string[]): AttributeElem[] {
  return (attributes ?? []).filter((attribute) => names.includes(attributeName(attribute)));
}

function argumentsOf({ attribute }: AttributeElem): ExpressionElem[] | undefined {
  return attribute.kind === '@attribute' ? attribute.params?.map(({ expression }) => expression) : undefined;
}

export function writtenOn(unit: Unit, place: keyof typeof ALLOWED, attributes: readonly AttributeElem[] = []): Written {
  const allowed: readonly string[] = ALLOWED[place];
  const written = new Map<string, AttributeElem>();
  for (const node of attributes) {
    const name = attributeName(node);
    const code = IO_ATTRIBUTES.includes(name) ? 'invalid-attribute' : 'syntax';
    if (!allowed.includes(name)) fail(unit, node, `WGSL has no \`@${name}\` on ${place}`, code);
    if (written.has(name) && name !== 'diagnostic') fail(unit, node, `\`@${name}\` is written twice`, code);
    if (WITHOUT_ARGUMENTS.includes(name) && argumentsOf(node)) fail(unit, node, `\`@${name}\` takes no arguments`);
    written.set(name, node);
  }
  return written;
}

export function integerAttribute(resolver: Resolver, written: Written, name: string, least = 0): number | undefined {
  const node = written.get(name);
  if (!node) return undefined;
  const [argument, ...more] = argumentsOf(node) ?? [];
  if (!argument || more.length > 0) return fail(resolver.unit, node, `\`@${name}\` takes one argument`);
  return resolver.integerOf(argument, `\`@${name}\``, least);
}

function interpolationOf(unit: Unit, node: AttributeElem | undefined): Attributes {
  if (node?.attribute.kind !== '@interpolate') return {};
  const [first, second, third] = node.attribute.params;
  const interpolation = (['perspective', 'linear', 'flat'] as const).find((each) => each === first?.name);
  if (!interpolation) return fail(unit, first ?? node, 'the interpolation must be perspective, linear or flat');
  if (third) fail(unit, third, '`@interpolate` takes at most two arguments');
  if (!second) return { interpolation };
  const samplings = SAMPLINGS[interpolation];
  const sampling = samplings.find((each) => each === second.name);
  if (!sampling) fail(unit, second, `the sampling of \`${interpolation}\` must be one of ${samplings.join(', ')}`);
  return { interpolation, sampling };
}

function otherAttributes(resolver: Resolver, written: Written): Attributes {
  const { unit } = resolver;
  const attributes: { -readonly [K in keyof Attributes]: Attributes[K] } = interpolationOf(
    unit,
    written.get('interpolate'),
  );
  if (written.has('invariant')) attributes.invariant = true;
  const blendSource = written.get('blend_src');
  if (blendSource) {
    needExtension(unit, 'dual_source_blending', '`@blend_src`', blendSource);
    attributes.index = integerAttribute(resolver, written, 'blend_src');
    if (Number(attributes.index) > 1) fail(unit, blendSource, '`@blend_src` must be 0 or 1');
  }
  const builtIn = written.get('builtin');
  if (builtIn?.attribute.kind === '@builtin') {
    attributes.builtIn = builtIn.attribute.param.name;
    if (attributes.builtIn === 'barycentric_coord' && unit.enabled.has(BARYCENTRICS))
      fail(unit, builtIn, `the extension \`${BARYCENTRICS}\` is experimental`, 'unsupported-extension');
    const extension = BUILT_IN_EXTENSIONS.get(attributes.builtIn);
    if (extension) needExtension(unit, extension, `\`@builtin(${attributes.builtIn})\``, builtIn);
  }
  return attributes;
}

/** A fault in these is a verdict on the interface, where a syntax error is none. */
export function ioAttributes(resolver: Resolver, written: Written): Attributes {
  let location: number | undefined;
  try {
    location = integerAttribute(resolver, written, 'location');
    return { ...otherAttributes(resolver, written), ...(location !== undefined && { location }) };
  } catch (error) {
    if (!(error instanceof ShaderError) || error.code !== 'syntax') throw error;
    throw new ShaderError('invalid-attribute', error.reason, error.span ?? error.file, location);
  }
}

export function spellAttributes({ builtIn, invariant, location, index, interpolation, sampling }: Attributes): string {
  const interpolate = [interpolation ?? 'perspective', ...(sampling ? [sampling] : [])].join(', ');
  return [
    builtIn !== undefined && `@builtin(${builtIn})`,
    invariant && '@invariant',
    location !== undefined && `@location(${location})`,
    index !== undefined && `@blend_src(${index})`,
    (interpolation ?? sampling) && `@interpolate(${interpolate})`,
  ]
    .filter(Boolean)
    .join(' ');
}
