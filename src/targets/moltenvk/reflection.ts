// What MoltenVK tells SPIRV-Cross of the neighbouring stage, as `getShaderInterfaceVariables` finds it.
import { range } from '../../base/collections.js';
import { isUnused, type Leaf } from '../../interface/leaves.js';
import type { VectorType } from '../../interface/types.js';
import type { Side } from '../side.js';

/** One location of the neighbour. Built-ins have locations too, after the user's last. */
export interface Reflected {
  readonly leaf: Leaf;
  readonly type: VectorType;
  readonly location: number;
  readonly component: number;
}

/** Of an array of arrays it counts only the innermost, and so numbers all that follows in the variable too low. */
function isCounted({ steps }: Leaf): boolean {
  return steps.every(({ from, index }) => index === 0 || from.kind !== 'array' || from.element.kind !== 'array');
}

function valuesOf({ values, direction }: Side): Reflected[] {
  const found: Reflected[] = [];
  let [anchor, skipped]: [unknown, number] = [undefined, 0];
  for (const leaf of values) {
    const { location, component = 0 } = leaf.attributes;
    const located = leaf.declarations.findLast(({ attributes }) => attributes.location !== undefined);
    if (located !== anchor) [anchor, skipped] = [located, 0];
    if (location === undefined || (direction === 'inputs' && leaf.variable.unused)) continue;
    if (isCounted(leaf)) found.push({ leaf, type: leaf.type, location: location - skipped, component });
    else skipped++;
  }
  return found;
}

export function reflectedOf(side: Side): Reflected[] {
  const values = valuesOf(side).sort((a, b) => a.location - b.location);
  let next = (values.at(-1)?.location ?? -1) + 1;
  const builtIns = side.leaves.flatMap((leaf) => {
    if (leaf.attributes.builtIn === undefined || (side.direction === 'inputs' && leaf.variable.unused)) return [];
    const [type, length] = leaf.type.kind === 'array' ? [leaf.type.element, leaf.type.length] : [leaf.type, 1];
    const start = next;
    next += length;
    if (type.kind !== 'vector' || isUnused(leaf)) return [];
    return range(length).map((index) => ({ leaf, type, location: start + index, component: 0 }));
  });
  return [...values, ...builtIns];
}

/** SPIRV-Cross widens an input to whatever it was told is at its place. */
export function widened(
  type: VectorType,
  reflected: readonly Reflected[],
  location: number,
  component = 0,
): VectorType {
  const written = reflected.findLast((each) => each.location === location && each.component === component);
  return written && written.type.width > type.width ? { ...type, width: written.type.width } : type;
}
