// The arguments that tell SPIRV-Cross, which sees one stage at a time, what the stage before writes.

import { groupBy } from '../base/collections.js';
import { traitsOf } from '../dialects/dialects.js';
import { isValue } from '../interface/leaves.js';
import type { Stage } from '../interface/module.js';
import type { EntryPlan, Slot } from '../interface/plan.js';
import { SCALAR_BITS } from '../interface/types.js';
import { boundariesOf } from '../targets/order.js';
import type { Side } from '../targets/side.js';

export interface ShaderInputOverrides {
  readonly file: string;
  readonly stage: Stage;
  readonly arguments: readonly string[];
}

function isWidened({ parts: [{ leaf, offset }, ...others], attributes, width }: Slot): boolean {
  return others.length === 0 && !attributes.component && isValue(leaf) && offset + leaf.type.width < width;
}

/** `slots` share a location and a rate. */
function argumentsFor(slots: readonly Slot[]): string[] {
  const [first] = slots;
  if (!first) return [];
  const width = Math.max(...slots.map(({ attributes, width }) => (attributes.component ?? 0) + width));
  const input = [
    String(first.attributes.location),
    SCALAR_BITS[first.scalar] === 16 ? 'any16' : 'any32',
    String(width),
  ];
  return first.attributes.rate === 'patch'
    ? ['--msl-add-shader-input', ...input, 'patch']
    : ['--msl-shader-input', ...input];
}

/**
 * A fragment stage needs one where it reads less than was written. A tessellation stage needs one for every output,
 * since SPIRV-Cross leaves out of the record any input that the code does not use, declared or not.
 */
export function shaderInputOverrides(plans: readonly EntryPlan[]): ShaderInputOverrides[] {
  const spirv = plans.filter(({ entryPoint }) => traitsOf(entryPoint).io === 'variables');
  const slotsOf = ({ entryPoint, direction }: Side): Slot[] =>
    spirv
      .flatMap((plan) => (plan.entryPoint === entryPoint ? plan[direction].slots : []))
      .filter(({ parts }) => isValue(parts[0].leaf));
  return boundariesOf(spirv.map(({ entryPoint }) => entryPoint)).flatMap(({ writer, reader }) => {
    const { file, stage } = reader.entryPoint;
    const needed = stage === 'fragment' ? slotsOf(reader).filter(isWidened) : slotsOf(writer);
    const places = groupBy(needed, ({ attributes }) => `${attributes.rate === 'patch'} ${attributes.location}`);
    const flags = [...places.values()].flatMap(argumentsFor);
    return flags.length === 0 ? [] : [{ file, stage, arguments: flags }];
  });
}
