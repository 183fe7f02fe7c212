// SPIR-V links its stages by location, but the records of the MSL made from it have only names to be lined up by.
// So where the two ends of a varying are called differently, both get a name that says where it is.
import { traitsOf } from '../../dialects/dialects.js';
import { encodeModule } from '../../dialects/spirv/encode.js';
import type { ExecutionModeUse } from '../../dialects/spirv/module.js';
import { parseModule } from '../../dialects/spirv/parse.js';
import { entryOf } from '../../dialects/spirv/stages.js';
import { variableId } from '../../dialects/spirv/variables.js';
import type { EntryPoint, Variable } from '../../interface/module.js';
import { boundariesOf } from '../../targets/order.js';
import { pairLeaves } from '../../targets/pairing.js';
import type { StageShader } from '../layout.js';
import { addModes } from '../msl/tessellation.js';

/** The interfaces are flat by now, so each leaf is a variable. */
export function recordNames(entryPoints: readonly EntryPoint[]): Map<Variable, string> {
  const names = new Map<Variable, string>();
  for (const boundary of boundariesOf(entryPoints)) {
    const { stage } = boundary.reader.entryPoint;
    if (stage === 'fragment' || traitsOf(boundary.writer.entryPoint).io !== 'variables') continue;
    for (const [input, { variable, attributes }] of pairLeaves(boundary)) {
      if (variable.name !== '' && variable.name === input.variable.name) continue;
      const place = `${attributes.rate === 'patch' ? 'patch' : stage === 'tessellation-control' ? 'vertex' : 'point'}${attributes.location}`;
      const name = `${place}${'xyzw'.charAt(attributes.component ?? 0)}_${variable.name}`;
      names.set(variable, name).set(input.variable, name);
    }
  }
  return names;
}

/** The stage with those names, and with the `modes` that it shares with the other tessellation stage. */
export function renamed(
  words: Uint32Array,
  { entryPoint }: StageShader,
  names: ReadonlyMap<Variable, string>,
  modes: readonly ExecutionModeUse[],
): Uint32Array {
  const module = parseModule(words, entryPoint.file);
  for (const variable of [...entryPoint.inputs, ...entryPoint.outputs]) {
    const name = names.get(variable);
    if (name) module.names.set(variableId(variable), name);
  }
  addModes(entryOf(module, entryPoint), modes);
  return encodeModule(module);
}
