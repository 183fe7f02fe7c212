// What a compiler under test was given and what it wrote, kept so that a finding can show both exactly.
import { type CompilerInput, type CompilerUnderTest, type Translation, withRun } from '../../compilers/under-test.js';
import type { Code, Stage } from '../../interface/module.js';

export interface Compilation {
  readonly translation: Translation;
  readonly input: CompilerInput;
  /** Absent if it refused or crashed. */
  output?: Code;
}

/** The last for each stage of one pipeline. */
export type Compilations = ReadonlyMap<Stage, Compilation>;

/** The same compiler, and the record that it fills as it runs. */
export function recording(given: CompilerUnderTest): { compiler: CompilerUnderTest; compilations: Compilations } {
  const compilations = new Map<Stage, Compilation>();
  const compiler = withRun(given, async (translation, input, compilers) => {
    const compilation: Compilation = { translation, input };
    compilations.set(input.stage, compilation);
    compilation.output = await translation.run(input, compilers);
    return compilation.output;
  });
  return { compiler, compilations };
}
