// Applies the values of function constants to a parsed file (specification, section 5.8.1): each becomes a plain
// constant, and a member or parameter that depends on them is either removed or made unconditional.
import { ShaderError } from '../../interface/shader-error.js';
import { indexOf } from './attributes.js';
import { Environment } from './resolve.js';
import { attributeOf, type Declarator, type Unit } from './syntax.js';

/** Undefined where it depends on a constant that has no value, or is more than integer arithmetic. */
function isPresent(declarator: Declarator, environment: Environment): boolean | undefined {
  const condition = attributeOf(declarator, 'function_constant');
  try {
    return condition && environment.value(condition.arguments, declarator.span) !== 0n;
  } catch (error) {
    if (error instanceof ShaderError) return undefined;
    throw error;
  }
}

function decide(declarators: readonly Declarator[], environment: Environment): Declarator[] {
  return declarators.flatMap((declarator) => {
    const present = isPresent(declarator, environment);
    if (present === undefined) return [declarator];
    const attributes = declarator.attributes.filter(({ name }) => name !== 'function_constant');
    return present ? [{ ...declarator, attributes }] : [];
  });
}

/** Edits `unit`, which must have been parsed for this alone. `values` are by the constants' indices. */
export function specialize(unit: Unit, values: ReadonlyMap<number, number>): Unit {
  const root = new Environment(unit.scope);
  for (const global of unit.globals) {
    const attribute = attributeOf(global, 'function_constant');
    if (!attribute) continue;
    const { name, scope } = global;
    const environment = root.enter(scope);
    const value = values.get(indexOf(attribute, global, environment) ?? -1);
    const type = environment.typeOf(global);
    if (value === undefined || type.kind !== 'vector' || !Number.isInteger(value)) continue;
    scope.values.set(name, { increment: type.scalar === 'bool' ? Number(value !== 0) : value, scope });
  }
  for (const { members, scope } of unit.structs) members.splice(0, Infinity, ...decide(members, root.enter(scope)));
  const entries = unit.entries.map((entry) => ({
    ...entry,
    parameters: decide(entry.parameters, root.enter(entry.scope)),
  }));
  return { ...unit, entries };
}
