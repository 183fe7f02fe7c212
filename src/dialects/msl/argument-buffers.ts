// The members of an argument buffer: a struct in a buffer that holds other resources (specification, section 2.13).
import { MAX_INTERFACE_NODES } from '../../interface/limits.js';
import { ShaderError } from '../../interface/shader-error.js';
import { indexOf } from './attributes.js';
import { attributeOf, type Declarator, type Unit } from './syntax.js';
import type { MslStruct, MslType } from './types.js';

export interface ArgumentMember {
  /** The names and indices that lead to it from the buffer's struct. */
  readonly path: readonly (string | number)[];
  /** Its `[[id(n)]]`. The elements of an array of resources have the ids that follow. */
  readonly id: number;
  readonly syntax: Declarator;
  /** A resource, an array of them, or plain data. */
  readonly type: MslType;
}

function innermost(type: MslType): MslType {
  return type.kind === 'array' ? innermost(type.element) : type;
}

/** The struct that a pointer or a reference points at, if it is an argument buffer. */
export function argumentBufferOf(type: MslType): MslStruct | undefined {
  const target = type.kind === 'pointer' ? type.target() : undefined;
  return target?.kind === 'struct' && target.handles > 0 ? target : undefined;
}

/** The resource, or the resources of the array, each refer to a further argument buffer. */
export function isNested({ type }: ArgumentMember): boolean {
  return argumentBufferOf(innermost(type)) !== undefined;
}

const namesAfterDots = new WeakMap<Unit, ReadonlySet<string>>();

/** Whether the file picks a member of this name anywhere. If not, it is padding or unused, and needs no resource. */
export function isMentioned(unit: Unit, { name }: Declarator): boolean {
  const { tokens } = unit;
  const picks = (at: number): boolean => tokens[at]?.text === '.' || tokens[at]?.text === '->';
  const names = namesAfterDots.get(unit) ?? new Set(tokens.flatMap(({ text }, at) => (picks(at - 1) ? [text] : [])));
  namesAfterDots.set(unit, names);
  return names.has(name);
}

/** A member with no id takes the one after the member before. Those of a nested struct count from its own. */
export function membersOf(buffer: MslStruct): ArgumentMember[] {
  const members: ArgumentMember[] = [];
  let nodes = 0;

  /** Returns the next free id. */
  function visit(type: MslType, path: ArgumentMember['path'], syntax: Declarator, id: number): number {
    if (++nodes > MAX_INTERFACE_NODES) {
      throw new ShaderError(
        'too-large',
        `\`${buffer.name}\` has more than ${MAX_INTERFACE_NODES} members`,
        syntax.span,
      );
    }
    if (type.kind === 'struct') return visitFields(type, path, id);
    const { kind } = innermost(type);
    if (type.kind !== 'array' || kind === 'pointer' || kind === 'opaque') {
      members.push({ path, id, syntax, type });
      return id + lengthOf(type);
    }
    let next = id;
    for (let index = 0; index < type.length; index++) next = visit(type.element, [...path, index], syntax, next);
    return next;
  }

  function visitFields({ fields, environment }: MslStruct, path: ArgumentMember['path'], base: number): number {
    return fields.reduce((next, { syntax, type }) => {
      const attribute = attributeOf(syntax, 'id');
      const own = attribute && indexOf(attribute, syntax, environment);
      return visit(type, [...path, syntax.name], syntax, own === undefined ? next : base + own);
    }, base);
  }

  visitFields(buffer, [], 0);
  return members;
}

function lengthOf(type: MslType): number {
  return type.kind === 'array' ? type.length * lengthOf(type.element) : 1;
}
