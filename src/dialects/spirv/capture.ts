// Copies a vertex stage's built-in outputs to varyings, and then makes the vertex a point of one pixel at a given place.
import { range } from '../../base/collections.js';
import { isUnused, type Leaf, leavesOf } from '../../interface/leaves.js';
import type { EntryPlan } from '../../interface/plan.js';
import type { Builder } from './builder.js';
import { BuiltIn, Decoration, Op, StorageClass } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvEntryPoint } from './module.js';
import { storePointSize } from './point-size.js';
import { variableId } from './variables.js';

/** At zero, each of these leaves the point in the first layer and viewport, and unclipped. */
const ZEROED = ['ClipDistance', 'CullDistance', 'Layer', 'ViewportIndex'];

export function captureBuiltIns(code: Builder, entry: SpirvEntryPoint, plan: EntryPlan): void {
  const { module } = code;
  const pointerTo = ({ variable, steps }: Leaf, ...more: number[]): Id =>
    code.accessChain(
      variableId(variable),
      [...steps.map(({ index }) => index), ...more].map((index) => module.uint(index)),
    );
  function declare(storage: number, type: Id, name: string, decoration: number, value: number): Id {
    const variable = module.addVariable(storage, type, name);
    module.decorations.add(variable, decoration, [value]);
    module.listVariable(entry, variable);
    return variable;
  }

  for (const { name, scalar, width, attributes, parts } of plan.outputs.slots) {
    if (parts[0].leaf.attributes.builtIn === undefined || attributes.location === undefined) continue;
    const [type, value] = [module.vectorType(scalar, width), code.load(pointerTo(parts[0].leaf))];
    const varying = declare(StorageClass.Output, type, name, Decoration.Location, attributes.location);
    module.decorations.add(varying, Decoration.Flat);
    code.store(varying, module.typeOf(value) === type ? value : code.value(Op.Bitcast, type, [value]));
  }

  const leaves = leavesOf(plan.entryPoint, 'outputs');
  for (const leaf of leaves.filter((each) => !isUnused(each) && ZEROED.includes(each.attributes.builtIn ?? ''))) {
    const elements = leaf.type.kind === 'array' ? range(leaf.type.length).map((index) => [index]) : [[]];
    for (const pointer of elements.map((element) => pointerTo(leaf, ...element))) {
      code.store(pointer, module.zero(module.pointerOf(pointer).pointee));
    }
  }
  const vec4 = module.vectorType('f32', 4);
  const given = declare(StorageClass.Input, vec4, 'given_position', Decoration.Location, plan.positionAttribute ?? 0);
  const own = leaves.find(({ attributes }) => attributes.builtIn === 'Position');
  const position = own ? pointerTo(own) : declare(StorageClass.Output, vec4, '', Decoration.BuiltIn, BuiltIn.Position);
  code.store(position, code.load(given));
  storePointSize(code, entry);
}
