import type { ShaderModule } from '../interface/module.js';
import { givenValue, type LoadedStage } from '../prepare/load.js';
import type { Constants } from '../prepare/script.js';

export function declaredBy({ constants }: ShaderModule, given: Constants): Constants {
  const isDeclared = (key: string): boolean => constants.some((each) => givenValue({ [key]: 0 }, each) !== undefined);
  return Object.fromEntries(Object.entries(given).filter(([key]) => isDeclared(key)));
}

/** The stage with those of the pipeline's constants that it declares, as its own. Its own values come first. */
export function withConstants(stage: LoadedStage, common: Constants = {}): LoadedStage {
  const { module, shader } = stage;
  return { ...stage, shader: { ...shader, constants: declaredBy(module, { ...common, ...shader.constants }) } };
}
