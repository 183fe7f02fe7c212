// The decorations that a plan does not speak of: each goes on the new variable, or stops the rewrite by name.
import type { Leaf } from '../../interface/leaves.js';
import type { Slot } from '../../interface/plan.js';
import { ShaderError } from '../../interface/shader-error.js';
import { SCALAR_BITS } from '../../interface/types.js';
import type { Annotation } from './annotations.js';
import { IO_DECORATIONS } from './attributes.js';
import { Decoration } from './grammar.generated.js';
import { nameIn } from './instruction.js';
import type { SpirvModule } from './module.js';
import { widthOf } from './slot-accessor.js';
import { variableId } from './variables.js';

export const CAPTURE_DECORATIONS: readonly number[] = [Decoration.XfbBuffer, Decoration.XfbStride, Decoration.Stream];

/** They hold for each part of what they are on. */
const INHERITED: readonly number[] = [...CAPTURE_DECORATIONS, Decoration.RelaxedPrecision, Decoration.PassthroughNV];

/** They describe the very declaration that they are on, and change no behaviour. */
const LABELS: readonly number[] = [Decoration.UserSemantic, Decoration.UserTypeGOOGLE];

/** They say how a struct lies in a buffer, or who else may reach it there: nothing, to an input or an output. */
const OF_MEMORY: readonly number[] = [
  Decoration.Offset,
  Decoration.MatrixStride,
  Decoration.RowMajor,
  Decoration.ColMajor,
  Decoration.NonWritable,
  Decoration.NonReadable,
  Decoration.Coherent,
  Decoration.Volatile,
  Decoration.Restrict,
  Decoration.Aliased,
  Decoration.NonUniform,
  Decoration.NoContraction,
];

const KNOWN = new Set([...IO_DECORATIONS, ...INHERITED, ...LABELS, ...OF_MEMORY]);

export function cannotFlatten(module: SpirvModule, leaf: Leaf, cause: string): ShaderError {
  return new ShaderError('refused', `cannot flatten \`${leaf.path}\`: ${cause}`, leaf.span ?? module.file);
}

/** The decorations of each of `leaf.declarations`. */
function annotationsAlong(module: SpirvModule, { variable, steps }: Leaf): (readonly Annotation[])[] {
  const id = variableId(variable);
  const along = [module.decorations.all(id)];
  let type = module.pointerOf(id).pointee;
  if (variable.arrayed !== undefined) type = module.childType(type);
  for (const { from, index } of steps) {
    if (from.kind === 'struct') along.push(module.decorations.all(type, index));
    type = module.childType(type, index);
  }
  return along;
}

const find = (annotations: readonly Annotation[], decoration: number): Annotation | undefined =>
  annotations.findLast((each) => each.decoration === decoration);

/** Transform feedback packs what a decorated declaration holds tightly, in order, so this goes through leaves in order. */
function captureOffsets(module: SpirvModule): (leaf: Leaf, along: (readonly Annotation[])[]) => number | undefined {
  let run: { readonly start: Annotation; readonly leaf: Leaf; next: number } | undefined;
  return (leaf, along) => {
    const level = along.findLastIndex((annotations) => find(annotations, Decoration.Offset));
    const start = find(along[level] ?? [], Decoration.Offset);
    if (!start || !find(along.flat(), Decoration.XfbBuffer) || leaf.type.kind !== 'vector') return undefined;
    const bytes = SCALAR_BITS[leaf.type.scalar] / 8;
    const inStruct = leaf.declarations.length > level + 1;
    if (level > 1 || (level === 1 && leaf.steps[0]?.from.kind !== 'struct') || (inStruct && bytes !== 4)) {
      throw cannotFlatten(module, leaf, 'its transform feedback Offset cannot be told from that of its struct');
    }
    if (run?.start !== start || run.leaf.variable !== leaf.variable) run = { start, leaf, next: start.values[0] ?? 0 };
    run.next += bytes * leaf.type.width;
    return run.next - bytes * leaf.type.width;
  };
}

/** For each of the leaves, given in declaration order, what its new variable must also be decorated with. */
export function carriedByLeaf(module: SpirvModule, leaves: readonly Leaf[]): Map<Leaf, Annotation[]> {
  const offsetOf = captureOffsets(module);
  return new Map(
    leaves.map((leaf) => {
      const along = annotationsAlong(module, leaf);
      const all = along.flat();
      const unknown = all.find(({ decoration }) => !KNOWN.has(decoration));
      if (unknown) throw cannotFlatten(module, leaf, `it is decorated ${nameIn(Decoration, unknown.decoration)}`);
      const offset = offsetOf(leaf, along);
      const own = leaf.declarations.at(-1)?.type === leaf.type ? (along.at(-1) ?? []) : [];
      const carried = [
        ...INHERITED.flatMap((decoration) => find(all, decoration) ?? []),
        ...own.filter(({ decoration }) => LABELS.includes(decoration)),
        ...(offset === undefined ? [] : [{ decoration: Decoration.Offset, values: [offset] }]),
      ];
      return [leaf, carried];
    }),
  );
}

/** What all of a slot's parts carry. */
export function carriedBySlot(module: SpirvModule, slot: Slot, byLeaf: ReadonlyMap<Leaf, Annotation[]>): Annotation[] {
  const lists = slot.parts.map(({ leaf }) => byLeaf.get(leaf) ?? []);
  const [first] = slot.parts;
  const inAll = ({ decoration, values }: Annotation): boolean =>
    lists.every((list) => String(find(list, decoration)?.values) === String(values));
  const isReshaped = slot.parts.length > 1 || widthOf(first) !== slot.width;
  const lost = lists.flat().find((each) => {
    if (each.decoration === Decoration.Offset) return isReshaped;
    return CAPTURE_DECORATIONS.includes(each.decoration) && !inAll(each);
  });
  if (lost) {
    const cause = `its transform feedback ${nameIn(Decoration, lost.decoration)} would not survive widening or merging`;
    throw cannotFlatten(module, first.leaf, cause);
  }
  return (lists[0] ?? []).filter(inAll);
}
