// The members of a buffer or of the push constants, and which of them an entry point accesses.
import { type BlockMember, LISTED_ELEMENTS, MAX_LISTED_MEMBERS, MAX_VISITED_NODES } from '../../interface/resource.js';
import { type Constants, fixedIndex } from './constants.js';
import { Decoration, Op } from './grammar.generated.js';
import { type Id, isAccessChain } from './instruction.js';
import { byteSize, type MatrixLayout, matrixLayoutOf } from './layout.js';
import type { SpirvFunction, SpirvModule } from './module.js';
import { scalarOf } from './variables.js';

/** The indices from a variable to what is accessed whole. One that is not constant is undefined. */
type Access = readonly (number | undefined)[];

function accessesOf(module: SpirvModule, variable: Id, functions: readonly SpirvFunction[]): Access[] {
  const pointers = new Map<Id, Access>([[variable, []]]);
  const accessed = new Set<Access>();
  for (const { body } of functions) {
    for (const each of body) {
      if (!each.operands.some((word) => pointers.has(word)) || module.isDebug(each)) continue;
      const [base, ...indices] = each.operands;
      const start = isAccessChain(each.op) ? pointers.get(base) : undefined;
      if (start) pointers.set(each.id, [...start, ...indices.map((index) => fixedIndex(module, index))]);
      // A load of a whole struct or array accesses only the parts that are then taken from it.
      else if (each.op === Op.Load && pointers.has(base) && isAggregate(module, each.type))
        pointers.set(each.id, pointers.get(base) ?? []);
      else if (each.op === Op.CompositeExtract && pointers.has(base))
        accessed.add([...(pointers.get(base) ?? []), ...indices]);
      else for (const id of module.idsIn(each)) if (pointers.has(id)) accessed.add(pointers.get(id) ?? []);
    }
  }
  return [...new Map(Array.from(accessed, (access) => [access.join(), access])).values()];
}

const isAggregate = (module: SpirvModule, type: Id): boolean => /struct|array/.test(module.type(type).kind);

function numericType(module: SpirvModule, id: Id): BlockMember['type'] | undefined {
  const type = module.type(id);
  // A buffer device address.
  if (type.kind === 'pointer') return { kind: 'vector', scalar: 'u64', width: 1 };
  if (type.kind !== 'vector' && type.kind !== 'matrix') {
    const scalar = scalarOf(module, id);
    return scalar && { kind: 'vector', scalar, width: 1 };
  }
  const element = numericType(module, type.element);
  if (element?.kind !== 'vector') return undefined;
  return type.kind === 'vector'
    ? { ...element, width: type.count }
    : { kind: 'matrix', scalar: element.scalar, columns: type.count, rows: element.width };
}

interface Place {
  /** Undefined below a member that has no name. */
  readonly path: string | undefined;
  readonly offset: number;
  readonly matrix?: MatrixLayout;
  /** What is left of each access that leads here. */
  readonly accesses: readonly Access[];
}

function through(accesses: readonly Access[], index?: number): Access[] {
  return accesses
    .filter(([first]) => first === undefined || index === undefined || first === index)
    .map((access) => access.slice(1));
}

export function readMembers(
  module: SpirvModule,
  variable: Id,
  functions: readonly SpirvFunction[],
  constants: Constants,
): BlockMember[] {
  const { decorations, names } = module;
  const members: BlockMember[] = [];
  let visited = 0;

  function visit(id: Id, { path, offset, matrix, accesses }: Place): void {
    if (++visited > MAX_VISITED_NODES || members.length >= MAX_LISTED_MEMBERS) return;
    const type = module.type(id);
    if (type.kind === 'struct') {
      type.members.forEach((member, index) => {
        const name = names.get(id, index);
        visit(member, {
          path: name && path !== undefined ? `${path}${path && '.'}${name}` : undefined,
          offset: offset + (decorations.value(id, Decoration.Offset, index) ?? 0),
          matrix: matrixLayoutOf(module, id, index),
          accesses: through(accesses, index),
        });
      });
    } else if (type.kind === 'array' || type.kind === 'runtime-array') {
      const length = type.kind === 'array' ? constants.arrayLength(type.length) : LISTED_ELEMENTS;
      const stride = decorations.value(id, Decoration.ArrayStride) ?? 0;
      // The elements that are listed stand for all the others.
      const inner = { matrix, accesses: through(accesses) };
      for (let index = 0; index < Math.min(length, LISTED_ELEMENTS); index++)
        visit(type.element, { ...inner, path: path && `${path}[${index}]`, offset: offset + index * stride });
    } else {
      const numeric = numericType(module, id);
      const size = byteSize(module, id, constants, matrix);
      const own = numeric?.kind === 'matrix' ? matrix : undefined;
      if (numeric)
        members.push({ path: path ?? '', type: numeric, offset, size, matrix: own, used: accesses.length > 0 });
    }
  }

  let accesses = accessesOf(module, variable, functions);
  let block = module.pointerOf(variable).pointee;
  for (; module.type(block).kind.endsWith('array'); block = module.childType(block)) accesses = through(accesses);
  visit(block, { path: '', offset: 0, accesses });
  return members;
}
