// Resolved types to the interface model. One struct gives one object for each role that it plays.
import { ShaderError } from '../../interface/shader-error.js';
import type { Attributes, Declaration, IoType, StructType } from '../../interface/types.js';
import { type AttributeUse, hasUndecidedIndex, readAttributes } from './attributes.js';
import { checkDepth } from './cursor.js';
import { declarationFlaw, paddingFlaw } from './flaws.js';
import { typeArgument } from './library.js';
import type { Declarator } from './syntax.js';
import type { MslStruct, MslType, Resolver } from './types.js';

/** Where a declaration of the model was written. */
export interface Origin {
  readonly syntax: Declarator;
  readonly type: MslType;
}

export function isClass(type: MslType, name: string): boolean {
  return type.kind === 'opaque' && type.name === name;
}

/** The model's arrays start at their first element. */
function leadOf(type: MslType): number {
  return type.kind === 'array' ? (type.lead ?? 0) + leadOf(type.element) : 0;
}

const IMAGEBLOCK: IoType = { kind: 'opaque', name: 'imageblock' };

export class Model {
  readonly origins = new Map<Declaration, Origin>();
  /** The declarations with an index that a function constant decides. */
  readonly undecided = new Set<Declaration>();
  readonly #structs = new Map<MslStruct, Partial<Record<AttributeUse, StructType>>>();
  #depth = 0;

  declaration(
    syntax: Declarator,
    type: MslType,
    role: AttributeUse,
    environment: Resolver,
    offset?: number,
  ): Declaration {
    const [inner, implied] = unwrap(type, role);
    const attributes = { ...readAttributes(syntax, role, environment), ...implied };
    checkDepth(++this.#depth >> 1, 'types', syntax.span);
    // An imageblock's members lie in tile memory, and are no part of the interface.
    const isImageblock = attributes.builtIn === 'imageblock_data';
    const flaw = declarationFlaw(syntax, implied.interpolant === true);
    const declaration = {
      name: syntax.name,
      type: isImageblock ? IMAGEBLOCK : this.type(inner, role),
      attributes,
      span: syntax.span,
      offset,
      ...(flaw && { flaw }),
    };
    this.#depth--;
    this.origins.set(declaration, { syntax, type });
    if (attributes.conditional && hasUndecidedIndex(syntax, environment)) this.undecided.add(declaration);
    return declaration;
  }

  /** A type in the role `data` may hold what we do not know; stage IO may not. */
  type(type: MslType, role: AttributeUse): IoType {
    if (type.fault && role !== 'data') throw type.fault;
    switch (type.kind) {
      case 'vector':
        return { kind: 'vector', scalar: type.scalar, width: type.width, ...(type.packed && { packed: true }) };
      case 'matrix': {
        const { scalar, width, layout } = type.column;
        return { kind: 'matrix', scalar, columns: type.columns, rows: width, stride: layout.size };
      }
      case 'array':
        return { kind: 'array', element: this.type(type.element, role), length: type.length, stride: type.stride };
      case 'struct':
        return this.struct(type, role);
      case 'pointer':
      case 'opaque':
        return { kind: 'opaque', name: type.name };
    }
  }

  struct(struct: MslStruct, role: AttributeUse): StructType {
    const roles = this.#structs.get(struct) ?? {};
    this.#structs.set(struct, roles);
    roles[role] ??= {
      kind: 'struct',
      name: struct.name,
      members: this.#members(struct, role),
      span: struct.syntax.span,
    };
    return roles[role];
  }

  #members(struct: MslStruct, role: AttributeUse): Declaration[] {
    const { fields, environment } = struct;
    const names = new Set<string>();
    const perPatch = fields.some(({ type }) => isClass(type, 'patch_control_point'));
    return fields.map(({ syntax, type, offset }, index) => {
      if (syntax.name && names.has(syntax.name)) {
        throw new ShaderError('syntax', `the member \`${syntax.name}\` is declared twice`, syntax.span);
      }
      names.add(syntax.name);
      const member = this.declaration(
        syntax,
        type,
        role,
        environment,
        offset === undefined ? offset : offset + leadOf(type),
      );
      if (perPatch && !isClass(type, 'patch_control_point')) Object.assign(member.attributes, { rate: 'patch' });
      const flaw = index === 0 && role !== 'data' && !member.flaw && paddingFlaw(struct);
      return Object.assign(member, flaw && { flaw });
    });
  }
}

/** `interpolant<T, P>` and `patch_control_point<T>` stand for their T. */
function unwrap(type: MslType, role: AttributeUse): [MslType, Attributes] {
  if (type.kind !== 'opaque') return [type, {}];
  if (type.name === 'patch_control_point' && role !== 'data') return [typeArgument(type, 0) ?? type, {}];
  if (type.name !== 'interpolant') return [type, {}];
  const interpolation = type.arguments[1]?.at(-1)?.text === 'no_perspective' ? 'linear' : 'perspective';
  return [typeArgument(type, 0) ?? type, { interpolant: true, interpolation }];
}
