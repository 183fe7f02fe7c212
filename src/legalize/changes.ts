// What a plan does, in words.

import { traitsOf } from '../dialects/dialects.js';
import { isValue, recordLeaves, type ValueLeaf } from '../interface/leaves.js';
import type { ShaderModule, Stage } from '../interface/module.js';
import type { EntryPlan, RecordPlan, SidePlan, Slot } from '../interface/plan.js';
import { DROPPED } from '../interface/tessellation.js';
import { type Attributes, typeName } from '../interface/types.js';
import { interpolationOf } from '../targets/matching.js';
import { ownAttributes, type Side, sideName, sideOf } from '../targets/side.js';
import { isChanged } from './slots.js';

export interface Change {
  readonly file: string;
  /** Null for a change to the file as a whole. */
  readonly stage: Stage | null;
  readonly description: string;
}

function addressOf({ user, location, component }: Attributes): string | undefined {
  if (user !== undefined) return `user(${user})`;
  return location === undefined ? undefined : `location ${location}${component ? `, component ${component}` : ''}`;
}

function describeSlot(side: Side, slot: Slot, leaf: ValueLeaf, flattened: boolean): string | undefined {
  const [before, after] = [leaf.attributes, slot.attributes];
  const [from, to] = [addressOf(before), addressOf(after)];
  const nested =
    flattened &&
    (leaf.steps.length > (traitsOf(side.entryPoint).io === 'variables' ? 0 : 1) || leaf.path.endsWith(']'));
  const merged = slot.parts.length > 1 || slot.parts[0].offset > 0;
  const type = typeName({ kind: 'vector', scalar: slot.scalar, width: slot.width });
  const reinterpolated = side.role === 'varyings' && interpolationOf(before) !== interpolationOf(after);
  const notes = [
    nested && `flattened to \`${slot.name}\``,
    merged
      ? `merged into one ${type}`
      : slot.width !== leaf.type.width && `widened from ${typeName(leaf.type)} to ${type}`,
    to && (from === undefined || from === to ? (nested || from !== to) && `at ${to}` : `moved from ${from} to ${to}`),
    reinterpolated && `now (${interpolationOf(after)})`,
    nested && !reinterpolated && after.interpolation === 'flat' && !ownAttributes(leaf).interpolation && 'still flat',
  ].filter((note) => typeof note === 'string');
  return notes.length === 0 ? undefined : `${sideName(side)} \`${leaf.path}\`: ${notes.join(', ')}`;
}

function describeSide(side: Side, { action, slots }: SidePlan): string[] {
  if (action === 'keep') return [];
  const lines = slots.flatMap((slot) =>
    slot.parts.flatMap(({ leaf }) => {
      const worthTelling = action === 'flatten' || isChanged(side, slot) || leaf.attributes.location === undefined;
      return (isValue(leaf) && worthTelling && describeSlot(side, slot, leaf, action === 'flatten')) || [];
    }),
  );
  return lines.length > 0
    ? lines
    : [`${sideName(side)}s: declared afresh, flat and with only the attributes that apply`];
}

function describeRecord({ record, stride, offsets }: RecordPlan): string[] {
  const moved = recordLeaves(record).flatMap(({ path, offset }, index) => {
    const to = offsets[index];
    if (to === DROPPED) return `\`${path}\`: a filler, replaced by padding`;
    return to === offset ? [] : `\`${path}\`: moved from byte ${offset} to byte ${to}`;
  });
  const resized = `records in buffer ${record.binding}: stride changed from ${record.stride} to ${stride} bytes`;
  return stride === record.stride ? moved : [...moved, resized];
}

export function changesOf(module: ShaderModule, result: ShaderModule, plans: readonly EntryPlan[]): Change[] {
  const { file, leftovers, strays = [] } = module;
  const stale = [
    ...leftovers.map(({ name }) => `struct \`${name}\``),
    ...strays.map(({ name }) => (name ? `parameter \`${name}\`` : "a helper's result")),
  ];
  const frozen = module.constants.filter(
    ({ id, name }) => !result.constants.some((kept) => kept.id === id && kept.name === name),
  );
  return [
    ...plans.flatMap(({ entryPoint, inputs, outputs, records, addsPointSize }) =>
      [
        ...describeSide(sideOf(entryPoint, 'inputs'), inputs),
        ...describeSide(sideOf(entryPoint, 'outputs'), outputs),
        ...records.flatMap(describeRecord),
        ...(addsPointSize ? ['a point size of 1 is now written'] : []),
      ].map((description) => ({ file, stage: entryPoint.stage, description })),
    ),
    ...stale.map((what) => ({ file, stage: null, description: `${what}: stale IO attributes removed` })),
    ...frozen.map(({ name, id }) => ({
      file,
      stage: null,
      description: `constant \`${name || id}\`: frozen, since it is the length of an array that was flattened`,
    })),
  ];
}

/** The inputs that `--relocate` takes from one output and gives to another, which their new locations do not show. */
export function relinkingsOf({ entryPoint, inputs: { relinked = [] } }: EntryPlan): Change[] {
  const { file, stage } = entryPoint;
  return relinked.map(({ input, from, to }) => {
    return {
      file,
      stage,
      description: `${stage} input \`${input.path}\`: now reads \`${to.path}\`, not \`${from.path}\``,
    };
  });
}
