// What an entry point statically uses, and what it asks of each binding.

import type { FnElem, GlobalVarElem, OverrideElem, TextureType, Type } from 'wesl/core';
import { required } from '../../base/errors.js';
import { alignUp } from '../../base/numbers.js';
import {
  type BlockMember,
  type EntryPoint,
  LISTED_ELEMENTS,
  MAX_LISTED_MEMBERS,
  MAX_VISITED_NODES,
  type PipelineConstant,
  type Resource,
  type ResourceType,
  type ResourceVariable,
  type ViewDimension,
} from '../../interface/module.js';
import { integerAttribute, writtenOn } from './attributes.js';
import { fail, type Global, nameOf, spanOf, textOf } from './parse.js';
import type { Resolver } from './resolve.js';

interface Layout {
  readonly size: number;
  readonly alignment: number;
  /** Of a struct's members. */
  readonly offsets?: readonly number[];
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
export function layoutOf(resolver: Resolver, type: Type): Layout {
  if (type.kind === 'scalar') return vectorLayout(1, type);
  if (type.kind === 'atomic') return layoutOf(resolver, type.elem);
  if (type.kind === 'vector') return vectorLayout(type.size, type.elem);
  if (type.kind === 'matrix') return arrayLayout(type.cols, vectorLayout(type.rows, type.elem));
  if (type.kind === 'array') return arrayLayout(type.count ?? 1, layoutOf(resolver, type.elem));
  if (type.kind !== 'struct') return { size: 4, alignment: 4 };
  const known = layouts.get(type);
  if (known) return known;
  let [end, widest] = [0, 1];
  const offsets = type.members.map((member, index) => {
    const natural = layoutOf(resolver, member.type);
    const written = writtenOn(resolver.unit, 'a member', type.structElem?.members[index]?.attributes);
    const alignment = integerAttribute(resolver, written, 'align', 1) ?? natural.alignment;
    const offset = alignUp(end, alignment);
    end = offset + (integerAttribute(resolver, written, 'size', 1) ?? natural.size);
    widest = Math.max(widest, alignment);
    return offset;
  });
  const layout = { size: alignUp(end, widest), alignment: widest, offsets };
  layouts.set(type, layout);
  return layout;
}

function numericType(type: Type): BlockMember['type'] | undefined {
  const element = 'elem' in type ? type.elem : type;
  if (element.kind !== 'scalar' || element.scalar === 'abstract-int' || element.scalar === 'abstract-float')
    return undefined;
  const { scalar } = element;
  if (type.kind === 'matrix') return { kind: 'matrix', scalar, columns: type.cols, rows: type.rows };
  return { kind: 'vector', scalar, width: type.kind === 'vector' ? type.size : 1 };
}

/** `picked` are the names that follow a dot in the entry point's code. A member that is not among them is not used. */
function membersOf(resolver: Resolver, block: Type, picked: ReadonlySet<string>): BlockMember[] {
  const members: BlockMember[] = [];
  let visited = 0;
  function visit(type: Type, path: string, offset: number, used: boolean): void {
    if (++visited > MAX_VISITED_NODES || members.length >= MAX_LISTED_MEMBERS) return;
    const { size, offsets = [] } = layoutOf(resolver, type);
    if (type.kind === 'struct') {
      type.members.forEach(({ name, type: inner }, index) => {
        visit(inner, `${path}${path && '.'}${name}`, offset + (offsets[index] ?? 0), used && picked.has(name));
      });
    } else if (type.kind === 'array') {
      const stride = size / (type.count ?? 1);
      for (let index = 0; index < Math.min(type.count ?? Infinity, LISTED_ELEMENTS); index++)
        visit(type.elem, path && `${path}[${index}]`, offset + index * stride, used);
    } else {
      const numeric = numericType(type);
      if (numeric) members.push({ path, type: numeric, offset, size, used });
    }
  }
  visit(block, '', 0, true);
  return members;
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
export function resourcesOf(
  resolver: Resolver,
  entry: FnElem,
): Pick<EntryPoint, 'resources' | 'pushConstantSize' | 'resourceVariables' | 'requiredConstants'> {
  const reached = new Set<Global>([entry]);
  for (const global of reached) {
    for (const mentioned of required(resolver.unit.mentions.get(global), 'a global').keys()) reached.add(mentioned);
  }
  const resources: Resource[] = [];
  const resourceVariables: ResourceVariable[] = [];
  const requiredConstants: string[] = [];
  let pushConstantSize = 0;
  const picked = (): Set<string> => {
    const code = Array.from(reached, (global) => textOf(resolver.unit, global)).join('\n');
    return new Set(Array.from(code.matchAll(/\.\s*(\p{XID_Continue}+)/gu), ([, name = '']) => name));
  };
  for (const global of [...reached].sort((a, b) => a.start - b.start)) {
    if (global.kind === 'override' && !global.init) requiredConstants.push(nameOf(global));
    if (global.kind !== 'gvar') continue;
    const space = global.template?.[0]?.name;
    if (space === 'private' || space === 'workgroup') continue;
    const { typeRef } = global.name;
    const span = spanOf(resolver.unit, global.name);
    const members = (): BlockMember[] => (typeRef ? membersOf(resolver, resolver.typeOf(typeRef), picked()) : []);
    if ((space === 'immediate' || space === 'push_constant') && typeRef) {
      const minimumSize = layoutOf(resolver, resolver.typeOf(typeRef)).size;
      pushConstantSize = Math.max(pushConstantSize, minimumSize);
      resourceVariables.push({ kind: 'push-constants', name: nameOf(global), minimumSize, span, members });
    } else {
      const resource = resourceOf(resolver, global);
      resources.push(resource);
      const typeName = typeRef?.name.originalName;
      const block = space &&
        resource.count === undefined && {
          members,
          typeName: resolver.unit.globals.has(typeName ?? '') ? typeName : undefined,
        };
      resourceVariables.push({ ...resource, span, ...block });
    }
  }
  return { resources, pushConstantSize, resourceVariables, requiredConstants };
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
