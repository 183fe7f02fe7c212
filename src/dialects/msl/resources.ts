// An entry point's buffers, textures and samplers (specification, sections 2.9 and 5.2.1).

import { MAX_INTERFACE_NODES } from '../../interface/limits.js';
import type { EntryPoint, Resource, ResourceType, ResourceVariable, ViewDimension } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import { type ArgumentMember, argumentBufferOf, isMentioned, isNested, membersOf } from './argument-buffers.js';
import { indexOf } from './attributes.js';
import { typeArgument } from './library.js';
import { attributeOf, type Declarator, type Unit } from './syntax.js';
import type { MslOpaque, MslPointer, MslType, Resolver } from './types.js';

type Table = 'buffer' | 'texture' | 'sampler';

export interface BoundResource {
  readonly resource: Resource;
  readonly syntax: Declarator;
  readonly type: MslType;
}

export interface Candidate extends Omit<BoundResource, 'resource'> {
  readonly environment: Resolver;
}

const TEXTURE = /^(texture|depth)(1d|2d|3d|cube|_buffer)(_ms)?(_array)?$/;

function textureType(type: MslOpaque): ResourceType | undefined {
  const [, family, shape, multisampled, arrayed] = TEXTURE.exec(type.name) ?? [];
  if (!shape) return undefined;
  const word = type.arguments[1]?.at(-1)?.text;
  const access = word === 'write' ? 'write' : word === 'read_write' ? 'read-write' : 'read';
  const texel = typeArgument(type, 0);
  const initial = texel?.kind === 'vector' ? texel.scalar[0] : 'f';
  const sampleType = family === 'depth' ? 'depth' : initial === 'i' ? 'sint' : initial === 'u' ? 'uint' : 'float';
  if (shape === '_buffer') {
    return { kind: access === 'read' ? 'uniform-texel-buffer' : 'storage-texel-buffer', access, sampleType };
  }
  const kind = access === 'read' ? 'sampled-image' : 'storage-image';
  const dimension = `${shape}${arrayed ? '-array' : ''}` as ViewDimension;
  return { kind, access, dimension, sampleType, multisampled: multisampled !== undefined };
}

function bufferType({ qualifiers }: MslPointer): ResourceType | undefined {
  if (qualifiers.has('constant')) return { kind: 'uniform-buffer', access: 'read' };
  if (!qualifiers.has('device')) return undefined;
  return { kind: 'storage-buffer', access: qualifiers.has('const') ? 'read' : 'read-write' };
}

type Shape = ResourceType & Pick<Resource, 'count' | 'minimumSize'>;

function shapeOf(type: MslType): [Table, Shape] | undefined {
  if (type.kind === 'array') {
    const [table, shape] = shapeOf(type.element) ?? [];
    return table && shape && [table, { ...shape, count: type.length * (shape.count ?? 1) }];
  }
  if (type.kind === 'pointer') {
    const shape = bufferType(type);
    return shape && ['buffer', { ...shape, minimumSize: type.target().layout?.size }];
  }
  if (type.kind !== 'opaque') return undefined;
  if (type.name === 'sampler') return ['sampler', { kind: 'sampler', access: 'read' }];
  const shape = textureType(type);
  return shape && ['texture', shape];
}

/** The resources that a parameter is or holds: a struct passed by value may group them. */
export function resourcesIn(candidate: Candidate): Candidate[] {
  const { type } = candidate;
  if (shapeOf(type)) return [candidate];
  if (type.kind !== 'struct' || type.handles === 0) return [];
  if (type.handles > MAX_INTERFACE_NODES) {
    const reason = `\`${type.name}\` holds more than ${MAX_INTERFACE_NODES} resources`;
    throw new ShaderError('too-large', reason, candidate.syntax.span);
  }
  return type.fields.flatMap((field) => resourcesIn({ ...field, environment: type.environment }));
}

function memberResource(member: ArgumentMember, buffer: Resource, unit: Unit): Resource[] {
  const { path, id, type, syntax } = member;
  const conditional = buffer.conditional || !isMentioned(unit, syntax);
  const inline =
    type.layout &&
    ({ kind: 'uniform-buffer', access: 'read', minimumSize: type.layout.size, inlineSize: type.layout.size } as const);
  const shape = shapeOf(type)?.[1] ?? inline;
  const name = path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at > 0 ? `.${step}` : step)).join('');
  const place = { name, set: buffer.binding, binding: id, inArgumentBuffer: true };
  return shape && !isNested(member) ? [{ ...shape, ...place, ...(conditional && { conditional }) }] : [];
}

/** What a job binds: an argument buffer's members stand in for it. */
export function bindable(bound: readonly BoundResource[], unit: Unit): Pick<EntryPoint, 'resources' | 'unbindable'> {
  const unbindable: string[] = [];
  const resources = bound.flatMap(({ resource, type }) => {
    const struct = argumentBufferOf(type);
    if (!struct) return [resource];
    return membersOf(struct).flatMap((member) => {
      const own = memberResource(member, resource, unit);
      if (own.length === 0 && isMentioned(unit, member.syntax))
        unbindable.push(`\`${member.syntax.name}\` in the argument buffer \`${resource.name}\``);
      return own;
    });
  });
  return { resources, ...(unbindable.length > 0 && { unbindable }) };
}

/** One with no index takes the first that is free in its table. */
export function bindResources(candidates: readonly Candidate[]): BoundResource[] {
  const found = candidates.flatMap(({ syntax, type, environment }) => {
    const [table, shape] = shapeOf(type) ?? [];
    if (!table || !shape) return [];
    const attribute = attributeOf(syntax, table);
    const index = attribute && indexOf(attribute, syntax, environment);
    const conditional = attributeOf(syntax, 'function_constant') !== undefined || (attribute && index === undefined);
    return [{ syntax, type, table, shape, index, conditional }];
  });
  const taken = found.flatMap(({ table, index, shape }) =>
    index === undefined ? [] : [{ table, from: index, to: index + (shape.count ?? 1) }],
  );
  const next = { buffer: 0, texture: 0, sampler: 0 };
  taken.sort((a, b) => a.from - b.from);
  return found.map(({ syntax, type, table, shape, index, conditional }) => {
    const count = shape.count ?? 1;
    let binding = index ?? next[table];
    if (index === undefined) {
      for (const run of taken)
        if (run.table === table && run.from < binding + count && binding < run.to) binding = run.to;
      next[table] = binding + count;
    }
    return {
      syntax,
      type,
      resource: { ...shape, name: syntax.name, set: 0, binding, ...(conditional && { conditional }) },
    };
  });
}

/** A parameter that has an index, and that no job binds as a descriptor. */
function otherVariable({ syntax, type, environment }: Candidate): ResourceVariable[] {
  const memory = attributeOf(syntax, 'threadgroup');
  const attribute = memory ?? (type.kind === 'opaque' ? attributeOf(syntax, 'buffer') : undefined);
  if (!attribute) return [];
  const binding = indexOf(attribute, syntax, environment);
  const isTable = syntax.typeText.includes('function_table');
  const kind = memory ? 'threadgroup-memory' : isTable ? 'function-table' : 'acceleration-structure';
  const conditional = binding === undefined || attributeOf(syntax, 'function_constant') !== undefined;
  return [{ kind, name: syntax.name, set: 0, binding, conditional, span: syntax.span }];
}

function structNameOf(type: MslType): string | undefined {
  if (type.kind === 'pointer') return structNameOf(type.target());
  if (type.kind === 'array') return structNameOf(type.element);
  return type.kind === 'struct' ? type.name : undefined;
}

function memberVariable(member: ArgumentMember, buffer: Resource, unit: Unit): ResourceVariable[] {
  const { syntax, type } = member;
  return memberResource(member, buffer, unit).map((each) => ({
    ...each,
    span: syntax.span,
    typeName: structNameOf(type),
  }));
}

export function resourceVariablesOf(
  bound: readonly BoundResource[],
  parameters: readonly Candidate[],
  unit: Unit,
): ResourceVariable[] {
  return [
    ...bound.map(({ resource, syntax, type }) => {
      const struct = argumentBufferOf(type);
      const argumentMembers = struct && membersOf(struct).flatMap((member) => memberVariable(member, resource, unit));
      return { ...resource, span: syntax.span, typeName: structNameOf(type), ...(struct && { argumentMembers }) };
    }),
    ...parameters.flatMap(otherVariable),
  ];
}
