// Rewriting by wrapping. The old entry point becomes a plain function, and a new one of its name copies each slot into
// the old parameters, calls it, and copies each leaf of the result into a slot:
//
//   fn vs(in: Nested) -> Out {...}      fn vs_inner(in: Nested) -> Out {...}
//                                       fn vs(flat: vs_in) -> vs_out {
//                                         var in: Nested;  in.a.b = flat.a_b.xy;
//                                         let result = vs_inner(in);
//                                         var out: vs_out;  out.c_0 = vec4(result.c[0], 0, 0);
//                                       }
import { required } from '../../base/errors.js';
import type { Leaf } from '../../interface/leaves.js';
import type { Variable } from '../../interface/module.js';
import type { EntryPlan, SidePlan, Slot } from '../../interface/plan.js';

export const COMPONENTS = 'xyzw';

/** The expression for a leaf, given the one for its variable: `root.cells[1].code`. */
export function accessPath(root: string, { steps }: Pick<Leaf, 'steps'>): string {
  return steps.reduce(
    (path, { from, index }) =>
      from.kind === 'struct' ? `${path}.${required(from.members[index], 'a member').name}` : `${path}[${index}]`,
    root,
  );
}

/** A plan that does neither leaves its entry point as it is. */
export function needsWrapper({ inputs, outputs, flipY }: EntryPlan): boolean {
  return inputs.action === 'flatten' || outputs.action === 'flatten' || flipY;
}

/** In a text dialect a slot holds one leaf. */
export function leafOf(slot: Slot): Leaf {
  return slot.parts[0].leaf;
}

/** One assignment of a wrapper. Both sides have one type, which is an array only for a built-in. */
export interface Copy {
  readonly slot: Slot;
  readonly to: string;
  readonly from: string;
}

/** How a wrapper spells the two ends of its copies. */
export interface Ends {
  /** The expression for a parameter of the old function, or for its result. */
  variable(variable: Variable): string;
  /** The expression for a declaration of the new interface. */
  slot(slot: Slot): string;
}

/** A widened input gives its leaf the components that the leaf had. */
export function copiesIn({ slots }: SidePlan, ends: Ends): Copy[] {
  return slots.map((slot) => {
    const { leaf, offset } = slot.parts[0];
    const width = leaf.type.kind === 'vector' ? leaf.type.width : slot.width;
    const swizzle = width < slot.width ? `.${COMPONENTS.slice(offset, offset + width)}` : '';
    return { slot, to: accessPath(ends.variable(leaf.variable), leaf), from: ends.slot(slot) + swizzle };
  });
}

/** A widened output is filled with zeros. `spell` names a scalar or vector type, which must also construct it. */
export function copiesOut(
  { slots }: SidePlan,
  ends: Ends,
  spell: (type: Pick<Slot, 'scalar' | 'width'>) => string,
): Copy[] {
  return slots.map((slot) => {
    const { leaf, offset } = slot.parts[0];
    const value = accessPath(ends.variable(leaf.variable), leaf);
    const spare = leaf.type.kind === 'vector' ? slot.width - leaf.type.width : 0;
    const parts = Array<string>(spare).fill(`${spell({ scalar: slot.scalar, width: 1 })}(0)`);
    parts.splice(offset, 0, value);
    return { slot, to: ends.slot(slot), from: spare > 0 ? `${spell(slot)}(${parts.join(', ')})` : value };
  });
}

/** The output that `flipY` negates the Y of. WGSL and MSL call it by the same name. */
export function positionSlot({ slots }: SidePlan): Slot | undefined {
  return slots.find((slot) => leafOf(slot).attributes.builtIn === 'position');
}
