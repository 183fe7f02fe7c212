// Edits that keep naga from laying a buffer out wrongly.
import type { Type } from 'wesl/core';
import type { SourceText } from '../../interface/source.js';
import { applyEdits, type Edit, insertion, replacement } from '../text/edits.js';
import { named } from './attributes.js';
import { WgslInterface } from './interface.js';
import { globalsOf, nameOf } from './parse.js';
import { layoutOf } from './resources.js';

const holdsStruct = (type: Type): boolean => (type.kind === 'array' ? holdsStruct(type.elem) : type.kind === 'struct');

/**
 * A struct is as aligned as its most aligned member, `@align` included. naga forgets the attribute once that struct is
 * itself a member, so such a member states its alignment.
 *
 *   struct A { @align(32) x: f32 }
 *   struct B { f: f32, a: A }        ->   struct B { f: f32, @align(32) a: A }
 */
function statedAlignments({ unit, resolver }: WgslInterface): Edit[] {
  return globalsOf(unit, 'struct').flatMap((struct) => {
    const declared = resolver.declaredType(struct);
    return struct.members.flatMap(({ name, attributes }, index) => {
      const type = declared.kind === 'struct' ? declared.members[index]?.type : undefined;
      if (!type || !holdsStruct(type) || named(attributes, ['align']).length > 0) return [];
      return insertion(name.start, `@align(${layoutOf(resolver, type).alignment}) `);
    });
  });
}

/** Whether a matrix of two rows lies in it, in a struct that is not the outermost type. */
function hasDeepMatrix(root: Type): boolean {
  const [structs, types] = [new Set<Type>(), [root]];
  for (const type of types) {
    if (type.kind === 'array') types.push(type.elem);
    if (type.kind !== 'struct' || structs.has(type)) continue;
    structs.add(type);
    const isFound = type.members.some(({ type: member }) => hasTwoRows(member));
    if (isFound && type !== root) return true;
    types.push(...type.members.map((member) => member.type));
  }
  return false;
}

function hasTwoRows(type: Type): boolean {
  return type.kind === 'array' ? hasTwoRows(type.elem) : type.kind === 'matrix' && type.rows === 2;
}

/**
 * `uniforms` are the names of the uniform buffers that have become storage buffers. naga takes a uniform buffer's
 * matrices of two rows apart, and in an inner struct it then writes invalid code or crashes.
 */
export function withLayoutsForNaga(source: SourceText): { text: string; uniforms: string[] } {
  const wgsl = new WgslInterface(source);
  const uniforms = globalsOf(wgsl.unit, 'gvar').flatMap((variable) => {
    const [[space] = [], { typeRef }] = [variable.template, variable.name];
    const isAffected = space?.name === 'uniform' && typeRef && hasDeepMatrix(wgsl.resolver.typeOf(typeRef));
    return isAffected ? { name: nameOf(variable), edit: replacement(space, 'storage') } : [];
  });
  const edits = [...(/\balign\b/.test(source.text) ? statedAlignments(wgsl) : []), ...uniforms.map(({ edit }) => edit)];
  return { text: applyEdits(source, edits), uniforms: uniforms.map(({ name }) => name) };
}
