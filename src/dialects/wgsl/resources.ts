// What an entry point statically uses, and what it asks of each binding.

import type { FnElem, GlobalVarElem, OverrideElem, TextureType, Type } from 'wesl/core';
import { required } from '../../base/errors.js';
import { alignUp } from '../../base/numbers.js';
import type { EntryPoint, PipelineConstant, Resource, ResourceType, ViewDimension } from '../../interface/module.js';
import { integerAttribute, writtenOn } from './attributes.js';
import { fail, type Global, nameOf } from './parse.js';
import type { Resolver } from './resolve.js';

interface Layout {
  readonly size: number;
  readonly alignment: number;
}

const layouts = new WeakMap<Type, Layout>();

function vectorLayout(width: number, { scalar }: { scalar: string }): Layout {
  const bytes = scalar === 'f16' ? 2 : 4;
  return { size: width * bytes, alignment: (width === 3 ? 4 : width) * bytes };
}

function arrayLayout(count: number, { size, alignment }: Layout): Layout {
  return { size: count * alignUp(size, alignment), alignment };
}

/** WGSL, Alignment and Size. A runtime-sized array counts one element, as it does for WebGPU's minimum binding size. */
function layoutOf(resolver: Resolver, type: Type): Layout {
  if (type.kind === 'scalar') return vectorLayout(1, type);
  if (type.kind === 'vector') return vectorLayout(type.size, type.elem);
  if (type.kind === 'matrix') return arrayLayout(type.cols, vectorLayout(type.rows, type.elem));
  if (type.kind === 'array') return arrayLayout(type.count ?? 1, layoutOf(resolver, type.elem));
  if (type.kind !== 'struct') return { size: 4, alignment: 4 };
  const known = layouts.get(type);
  if (known) return known;
  let [end, widest] = [0, 1];
  type.members.forEach((member, index) => {
    const natural = layoutOf(resolver, member.type);
    const written = writtenOn(resolver.unit, 'a member', type.structElem?.members[index]?.attributes);
    const alignment = integerAttribute(resolver, written, 'align', 1) ?? natural.alignment;
    end = alignUp(end, alignment) + (integerAttribute(resolver, written, 'size', 1) ?? natural.size);
    widest = Math.max(widest, alignment);
  });
  const layout = { size: alignUp(end, widest), alignment: widest };
  layouts.set(type, layout);
  return layout;
}

function accessOf(word: string | undefined): ResourceType['access'] {
  return word === 'read_write' ? 'read-write' : word === 'write' ? 'write' : 'read';
}

function textureType({ name, sampled, format, access }: TextureType): ResourceType {
  const dimension = (/_([123]d|cube)(_array)?$/.exec(name)?.[0].slice(1).replace('_', '-') ?? '2d') as ViewDimension;
  const scalar = format?.slice(-4) ?? sampled?.scalar;
  const signed = scalar === 'i32' || scalar === 'sint';
  const sampleType = signed ? 'sint' : scalar === 'u32' || scalar === 'uint' ? 'uint' : 'float';
  if (format) return { kind: 'storage-image', access: accessOf(access), dimension, sampleType, format };
  return {
    kind: 'sampled-image',
    access: 'read',
    dimension,
    sampleType: name.includes('depth') ? 'depth' : sampleType,
    multisampled: name.includes('multisampled'),
  };
}

function resourceOf(resolver: Resolver, variable: GlobalVarElem): Resource {
  const { unit } = resolver;
  const name = nameOf(variable);
  const written = writtenOn(unit, 'a variable', variable.attributes);
  const [set, binding] = ['group', 'binding'].map((attribute) => integerAttribute(resolver, written, attribute));
  const { typeRef } = variable.name;
  if (set === undefined || binding === undefined || !typeRef) {
    return fail(unit, variable, `the resource \`${name}\` needs a \`@group\`, a \`@binding\` and a type`);
  }
  const [element, length] = typeRef.name.originalName === 'binding_array' ? (typeRef.templateParams ?? []) : [];
  const count = element && { count: length ? resolver.integerOf(length, "a binding array's length", 1) : 0 };
  const place = { name, set, binding, ...count };
  const type = resolver.typeOf(element ?? typeRef);
  const [space, access] = variable.template?.map((word) => word.name) ?? [];
  if (space === 'uniform' || space === 'storage') {
    return { ...place, kind: `${space}-buffer`, access: accessOf(access), minimumSize: layoutOf(resolver, type).size };
  }
  if (!space && type.kind === 'texture') return { ...place, ...textureType(type) };
  if (!space && type.kind === 'sampler')
    return { ...place, kind: 'sampler', access: 'read', comparison: type.comparison };
  return fail(unit, variable, `\`${name}\` is not a uniform or storage buffer, a texture or a sampler`);
}

/** WGSL, Static Access: whatever the entry point names, or a function that it calls does, reached at run time or not. */
export function resourcesOf(resolver: Resolver, entry: FnElem): Pick<EntryPoint, 'resources' | 'pushConstantSize'> {
  const reached = new Set<Global>([entry]);
  for (const global of reached) {
    for (const mentioned of required(resolver.unit.mentions.get(global), 'a global').keys()) reached.add(mentioned);
  }
  const resources: Resource[] = [];
  let pushConstantSize = 0;
  for (const global of [...reached].sort((a, b) => a.start - b.start)) {
    if (global.kind !== 'gvar') continue;
    const space = global.template?.[0]?.name;
    if (space === 'private' || space === 'workgroup') continue;
    if ((space === 'immediate' || space === 'push_constant') && global.name.typeRef) {
      pushConstantSize = Math.max(pushConstantSize, layoutOf(resolver, resolver.typeOf(global.name.typeRef)).size);
    } else resources.push(resourceOf(resolver, global));
  }
  return { resources, pushConstantSize };
}

export function constantOf(resolver: Resolver, override: OverrideElem): PipelineConstant {
  const name = nameOf(override);
  const type = resolver.declaredType(override);
  if (type.kind !== 'scalar' || type.scalar === 'abstract-int' || type.scalar === 'abstract-float') {
    return fail(resolver.unit, override.name, `the override \`${name}\` is not a scalar`);
  }
  const id = integerAttribute(resolver, writtenOn(resolver.unit, 'an override', override.attributes), 'id');
  return { name, ...(id === undefined ? {} : { id }), scalar: type.scalar, hasDefault: override.init !== undefined };
}
