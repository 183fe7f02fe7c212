import type { ShaderSource } from '../compilers/source.js';
import type { ShaderModule } from '../interface/module.js';
import { givenValue, type LoadedStage } from '../prepare/load.js';
import type { Constants } from '../prepare/script.js';

export type Settings = Pick<ShaderSource, 'defines' | 'includePaths' | 'targetEnvironment' | 'language'>;

/** The shader with the options that bear on compiling it. Its own language comes first, and a `.spv` is never text. */
export function withSettings<S extends ShaderSource>(shader: S, settings: Settings = {}): S {
  const { defines, includePaths, targetEnvironment } = settings;
  const language = shader.language ?? (/\.spv$/i.test(shader.file) ? undefined : settings.language);
  return { ...shader, language, defines, includePaths, targetEnvironment };
}

export function declaredBy({ constants }: ShaderModule, given: Constants): Constants {
  const isDeclared = (key: string): boolean => constants.some((each) => givenValue({ [key]: 0 }, each) !== undefined);
  return Object.fromEntries(Object.entries(given).filter(([key]) => isDeclared(key)));
}

/** The stage with those of the pipeline's constants that it declares, as its own. Its own values come first. */
export function withConstants(stage: LoadedStage, common: Constants = {}): LoadedStage {
  const { module, shader } = stage;
  return { ...stage, shader: { ...shader, constants: declaredBy(module, { ...common, ...shader.constants }) } };
}
