// MSL's attributes, to the model's and back (specification, section 5.2).

import { ShaderError } from '../../interface/shader-error.js';
import type { Attributes, Interpolation, Sampling } from '../../interface/types.js';
import { Undecided } from './resolve.js';
import type { Attribute, Declarator } from './syntax.js';
import { spell } from './tokens.js';
import type { Resolver } from './types.js';

/** What a declaration is to its entry point, which decides whose number is its location. `data` takes anyone's. */
export type AttributeUse = 'attribute' | 'varying' | 'color' | 'data';

const BUILT_INS: ReadonlySet<string> = new Set(
  `amplification_count amplification_id barycentric_coord base_instance base_vertex clip_distance depth
  dispatch_quadgroups_per_threadgroup dispatch_simdgroups_per_threadgroup dispatch_threads_per_threadgroup front_facing
  grid_origin grid_size imageblock_data instance_id patch_id pixel_position_in_tile pixels_per_tile point_coord point_size position
  position_in_patch primitive_culled primitive_id quadgroup_index_in_threadgroup quadgroups_per_threadgroup
  render_target_array_index sample_id sample_mask simdgroup_index_in_threadgroup simdgroups_per_threadgroup stencil
  thread_execution_width thread_index_in_quadgroup thread_index_in_simdgroup thread_index_in_threadgroup
  thread_position_in_grid thread_position_in_threadgroup threadgroup_position_in_grid threadgroups_per_grid
  threads_per_grid threads_per_simdgroup threads_per_threadgroup tile_index vertex_id viewport_array_index`.split(
    /\s+/,
  ),
);

const SAMPLED = /^(center|centroid|sample)_(no_)?perspective$/;
const PLACES = new Set(['attribute', 'color', 'index', 'user', 'invariant']);

export function isBuiltIn({ name }: Attribute): boolean {
  return BUILT_INS.has(name);
}

export function isInterpolation({ name }: Attribute): boolean {
  return name === 'flat' || SAMPLED.test(name);
}

export function isIoAttribute(attribute: Attribute): boolean {
  return PLACES.has(attribute.name) || isInterpolation(attribute) || isBuiltIn(attribute);
}

/** Nothing where a function constant decides it. */
export function indexOf(attribute: Attribute, declarator: Declarator, environment: Resolver): number | undefined {
  try {
    return environment.count(attribute.arguments, declarator.span);
  } catch (error) {
    if (error instanceof Undecided) return undefined;
    throw error;
  }
}

export function hasUndecidedIndex(declarator: Declarator, environment: Resolver): boolean {
  const indexed = declarator.attributes.filter(
    ({ name }) => name === 'attribute' || name === 'color' || name === 'index',
  );
  return indexed.some((attribute) => indexOf(attribute, declarator, environment) === undefined);
}

function readOne(attribute: Attribute, declarator: Declarator, role: AttributeUse, environment: Resolver): Attributes {
  const { name } = attribute;
  const numbered = (key: 'location' | 'index'): Attributes => {
    const index = indexOf(attribute, declarator, environment);
    return index === undefined ? { conditional: true } : { [key]: index };
  };
  if (name === 'attribute') return role === 'attribute' || role === 'data' ? numbered('location') : {};
  if (name === 'color' && (role === 'color' || role === 'data')) return numbered('location');
  if (name === 'color') {
    const { location, ...rest } = numbered('location');
    return { ...rest, builtIn: `color(${location ?? spell(attribute.arguments)})` };
  }
  if (name === 'user') {
    const user = spell(attribute.arguments);
    if (!user) throw new ShaderError('syntax', '`user` needs a name', declarator.span);
    const [, location, component] =
      (role === 'varying' || role === 'data' ? /^locn?(\d+)(?:_(\d))?$/.exec(user) : null) ?? [];
    return {
      user,
      ...(location && { location: Number(location) }),
      ...(component && { component: Number(component) }),
    };
  }
  if (name === 'index') return numbered('index');
  if (name === 'flat') return { interpolation: 'flat' };
  if (name === 'invariant') return { invariant: true };
  if (name === 'function_constant') return { conditional: true };
  const sampled = SAMPLED.exec(name);
  if (sampled) return { interpolation: sampled[2] ? 'linear' : 'perspective', sampling: sampled[1] as Sampling };
  return isBuiltIn(attribute) ? { builtIn: name } : {};
}

export function readAttributes(declarator: Declarator, role: AttributeUse, environment: Resolver): Attributes {
  const attributes: Attributes = {};
  for (const attribute of declarator.attributes)
    Object.assign(attributes, readOne(attribute, declarator, role, environment));
  return attributes;
}

function interpolationText(interpolation: Interpolation | undefined, sampling: Sampling | undefined): string[] {
  if (interpolation === 'flat') return ['flat'];
  if (!interpolation && !sampling) return [];
  const where = sampling === 'centroid' || sampling === 'sample' ? sampling : 'center';
  return [`${where}_${interpolation === 'linear' ? 'no_' : ''}perspective`];
}

/** All but the built-in's own attribute, whose arguments the model does not hold. */
export function writeAttributes(attributes: Attributes, role: AttributeUse): string[] {
  const { location, component, index, user, interpolation, sampling, invariant } = attributes;
  const written: string[] = [];
  if (role !== 'varying') {
    if (location !== undefined) written.push(`${role}(${location})`);
  } else if (user !== undefined || location !== undefined) {
    written.push(`user(${user ?? `locn${location}${component ? `_${component}` : ''}`})`);
  }
  if (index !== undefined) written.push(`index(${index})`);
  return [...written, ...interpolationText(interpolation, sampling), ...(invariant ? ['invariant'] : [])];
}
