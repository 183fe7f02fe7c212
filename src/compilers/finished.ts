// Output that some compiler wrote earlier, such as the MSL in a MoltenVK dump, in the place of a compiler under test.
import { required } from '../base/errors.js';
import type { Code, Stage } from '../interface/module.js';
import type { Language } from './source.js';
import type { CompilerUnderTest } from './under-test.js';

export interface FinishedOutput {
  readonly to: Language;
  readonly flipsY: boolean;
  readonly codes: ReadonlyMap<Stage, Code>;
}

export function finishedCompiler(name: string, { to, flipsY, codes }: FinishedOutput): CompilerUnderTest {
  return {
    name,
    stages: [...codes.keys()],
    translationFor: () => ({
      ...{ from: 'spirv', to, flipsY, isFinished: true },
      run: async ({ stage }) => required(codes.get(stage), 'an output'),
    }),
    version: async () => 'as it was stored',
  };
}
