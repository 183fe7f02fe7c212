// The values that a stage's constants take. Each set of them is a pipeline of its own, so there are few.
import { range } from '../base/collections.js';
import { isSpirv } from '../dialects/dialects.js';
import { Constants } from '../dialects/spirv/constants.js';
import { Decoration, Op } from '../dialects/spirv/grammar.generated.js';
import { parseModule } from '../dialects/spirv/parse.js';
import { scalarOf } from '../dialects/spirv/variables.js';
import type { PipelineConstant } from '../interface/module.js';
import { isInteger } from '../interface/types.js';
import { givenValue, type LoadedStage } from '../prepare/load.js';
import { hintsOf } from './hints.js';
import type { ConstantValues } from './view.js';

const VARIED_SETS = 2;

type Choices = (constant: PipelineConstant) => readonly number[];

/** With no default to go by. An integer may be the length of an array or the size of a workgroup. */
const usual: Choices = ({ scalar }) => (scalar === 'bool' ? [1, 0] : isInteger(scalar) ? [2, 3] : [0.625, 1.75]);

function choicesIn(code: Uint32Array, file: string): Choices {
  const module = parseModule(code, file);
  const { byKey } = hintsOf(module);
  return (constant) => {
    const found = [...module.globals.values()].find(
      ({ id, type }) =>
        module.decorations.value(id, Decoration.SpecId) === constant.id && scalarOf(module, type) === constant.scalar,
    );
    if (!found) return usual(constant);
    if (constant.scalar === 'bool') return [Number(found.op === Op.SpecConstantFalse)];
    if (!isInteger(constant.scalar)) return usual(constant);
    const standard = new Constants(module).integer(found.id);
    const hinted = byKey.get(String(found.id))?.filter((value) => value >= 0 && value !== standard) ?? [];
    return hinted.length > 0 ? hinted : [standard > 4 ? Math.ceil(standard / 2) : standard + 1];
  };
}

/** The first set leaves each constant at its default. A value that the pipeline gives is never varied. */
export function constantSetsOf({ module, entryPoint, shader }: LoadedStage): ConstantValues[] {
  const keyOf = ({ id, name }: PipelineConstant): string => String(id ?? name);
  const given: Record<string, number> = {};
  const free = module.constants.filter((constant) => {
    const value = givenValue(shader.constants ?? {}, constant);
    if (value !== undefined) given[keyOf(constant)] = value;
    return value === undefined;
  });
  if (free.length === 0) return [given];
  const choices = isSpirv(module) ? choicesIn(module.code, entryPoint.file) : usual;
  const setOf = (constants: readonly PipelineConstant[], turn: number): ConstantValues => ({
    ...Object.fromEntries(constants.map((each) => [keyOf(each), choices(each).at(turn % choices(each).length) ?? 0])),
    ...given,
  });
  const needed = free.filter(({ hasDefault }) => !hasDefault);
  const sets = [setOf(needed, 0), ...range(VARIED_SETS).map((turn) => setOf(free, turn))];
  return [...new Map(sets.map((set) => [JSON.stringify(set), set])).values()];
}
