// Applies plans to a module. flatten.ts and decorate.ts make the new variables, redirect.ts sends the code to them,
// and retire.ts removes the old ones. Entry points with no plan, or with another one, behave as they did.
import { groupBy } from '../../base/collections.js';
import { leavesOf } from '../../interface/leaves.js';
import type { Direction, EntryPoint } from '../../interface/module.js';
import type { EntryPlan } from '../../interface/plan.js';
import { type Accessor, mirrorAccessor } from './accessor.js';
import { addFunction, type Builder } from './builder.js';
import { reachableFunctions } from './calls.js';
import { captureBuiltIns } from './capture.js';
import { Constants, type Specialization } from './constants.js';
import { decorate } from './decorate.js';
import { encodeModule } from './encode.js';
import { type FlattenContext, flatten, isBuiltIn } from './flatten.js';
import { Op } from './grammar.generated.js';
import type { Id } from './instruction.js';
import type { SpirvEntryPoint, SpirvModule } from './module.js';
import { storePointSize } from './point-size.js';
import { redirect } from './redirect.js';
import { ioTypes, retire } from './retire.js';
import { entryOf } from './stages.js';
import { variableId } from './variables.js';

const DIRECTIONS: readonly Direction[] = ['inputs', 'outputs'];

/** A rewrite may add this many ids, and four more for each word that it is given. */
const MAX_ADDED_IDS = 2 ** 18;

interface Rewrite extends FlattenContext {
  /** How many entry points list each variable. */
  readonly listers: Map<Id, number>;
  readonly sharedFunctions: ReadonlySet<Id>;
  readonly replaced: Set<Id>;
  readonly successors: Map<Id, Id>;
}

type Step = (code: Builder) => void;

function tally(ids: readonly Id[]): Map<Id, number> {
  return new Map(
    Array.from(
      groupBy(ids, (id) => id),
      ([id, same]) => [id, same.length],
    ),
  );
}

function begin(module: SpirvModule, plans: readonly EntryPlan[], specialization: Specialization | undefined): Rewrite {
  const listers = tally(module.entryPoints.flatMap((entry) => entry.interface));
  const flatteners = tally(
    plans
      .flatMap((plan) => DIRECTIONS.flatMap((side) => (plan[side].action === 'flatten' ? plan.entryPoint[side] : [])))
      .filter((variable) => !isBuiltIn(variable))
      .map(variableId),
  );
  const callers = tally(
    module.entryPoints.flatMap((entry) =>
      reachableFunctions(module, entry.function).map(({ definition }) => definition.id),
    ),
  );
  return {
    module,
    constants: new Constants(module, specialization),
    remainingIoTypes: ioTypes(module, (id) => !flatteners.has(id) || flatteners.get(id) !== listers.get(id)),
    listers,
    sharedFunctions: new Set([...callers].filter(([, count]) => count > 1).map(([id]) => id)),
    replaced: new Set(),
    successors: new Map(),
  };
}

function negateY(entryPoint: EntryPoint): Step[] {
  const positions = leavesOf(entryPoint, 'outputs').filter(({ attributes }) => attributes.builtIn === 'Position');
  return positions.map(({ variable, steps }) => (code) => {
    const { module } = code;
    const y = code.accessChain(variableId(variable), [...steps.map(({ index }) => module.uint(index)), module.uint(1)]);
    code.store(y, code.value(Op.FNegate, module.pointerOf(y).pointee, [code.load(y)]));
  });
}

function addProcedure(module: SpirvModule, name: string, steps: readonly Step[]): Id {
  return addFunction(module, { name }, (code) => {
    for (const step of steps) step(code);
    return undefined;
  });
}

function wrap(module: SpirvModule, entry: SpirvEntryPoint, before: readonly Step[], after: readonly Step[]): void {
  if (before.length + after.length === 0) return;
  const inner = entry.function;
  if (module.names.get(inner) === entry.name) module.names.set(inner, `${entry.name}_inner`);
  entry.function = addProcedure(module, entry.name, [...before, (code) => code.call(inner), ...after]);
}

/** Declares the side's new variables, adds the accessors of the old ones, and returns the copies that its shadows need. */
function rewriteSide(rewrite: Rewrite, plan: EntryPlan, direction: Direction, accessors: Map<Id, Accessor>): Step[] {
  const { module, constants, listers, successors } = rewrite;
  const { action, slots } = plan[direction];
  if (action === 'keep') return [];
  const entry = entryOf(module, plan.entryPoint);
  const slotOf = new Map(slots.flatMap((slot) => slot.parts.map(({ leaf }) => [leaf, slot])));
  for (const [variable, leaves] of groupBy(leavesOf(plan.entryPoint, direction), (leaf) => leaf.variable)) {
    if (action === 'flatten' && !isBuiltIn(variable)) continue;
    const old = variableId(variable);
    const wanted = leaves.map((leaf) => ({ leaf, attributes: (slotOf.get(leaf) ?? leaf).attributes }));
    const id = decorate(rewrite, variable, wanted, (listers.get(old) ?? 0) > 1);
    if (id === old) continue;
    accessors.set(old, mirrorAccessor(id, module.pointerOf(old).pointee, constants));
    successors.set(old, id);
    entry.interface.push(id);
  }
  if (action === 'decorate') return [];

  const flattened = flatten(rewrite, plan, direction);
  for (const [old, accessor] of flattened.accessors) accessors.set(old, accessor);
  for (const [old, shadow] of flattened.shadows) successors.set(old, shadow);
  entry.interface.push(...flattened.variables.filter((id) => module.lists(module.pointerOf(id).storage)));
  return flattened.copies;
}

function rewriteEntry(rewrite: Rewrite, plan: EntryPlan): void {
  const { module, listers } = rewrite;
  const entry = entryOf(module, plan.entryPoint);
  const accessors = new Map<Id, Accessor>();
  const copiesIn = rewriteSide(rewrite, plan, 'inputs', accessors);
  const copiesOut = rewriteSide(rewrite, plan, 'outputs', accessors);

  const emits = plan.entryPoint.stage === 'geometry';
  const beforeEmit = emits && copiesOut.length > 0 ? addProcedure(module, 'write_outputs', copiesOut) : undefined;
  const sizes: Step[] = plan.addsPointSize ? [(code) => storePointSize(code, entry)] : [];
  const captures: Step[] = plan.positionAttribute === undefined ? [] : [(code) => captureBuiltIns(code, entry, plan)];
  wrap(
    module,
    entry,
    [...copiesIn, ...sizes],
    [...(emits ? [] : copiesOut), ...(plan.flipY ? negateY(plan.entryPoint) : []), ...captures],
  );
  redirect(module, entry, { accessors, shared: rewrite.sharedFunctions, beforeEmit });

  entry.interface = entry.interface.filter((id) => !accessors.has(id));
  for (const old of accessors.keys()) {
    listers.set(old, (listers.get(old) ?? 1) - 1);
    rewrite.replaced.add(old);
  }
}

/** The same words if no plan asks for a change. `parse` gives them as a module that may be edited. */
export function rewriteModule(
  code: Uint32Array,
  parse: () => SpirvModule,
  plans: readonly EntryPlan[],
  specialization?: Specialization,
): Uint32Array {
  const changing = plans.filter(
    (plan) =>
      plan.flipY ||
      plan.addsPointSize ||
      plan.positionAttribute !== undefined ||
      DIRECTIONS.some((side) => plan[side].action !== 'keep'),
  );
  if (changing.length === 0) return code;
  const module = parse();
  module.boundLimit = Math.min(module.boundLimit, module.bound + MAX_ADDED_IDS + 4 * code.length);
  const rewrite = begin(module, changing, specialization);
  for (const plan of changing) rewriteEntry(rewrite, plan);
  if (rewrite.replaced.size > 0) retire(module, rewrite.replaced, rewrite.successors);
  rewrite.constants.freeze();
  return encodeModule(module);
}
