// Compiles a shader with the compiler under test and reads the output, with the constants under the output's names.
import { Unsupported } from '../../base/errors.js';
import type { Compilers } from '../../compilers/compilers.js';
import type { CompilerUnderTest } from '../../compilers/under-test.js';
import { traitsOf } from '../../dialects/dialects.js';
import type { ConstantValue, PipelineConstant } from '../../interface/module.js';
import { ShaderError } from '../../interface/shader-error.js';
import type { Backend } from '../../job/runner.js';
import { constantValues } from '../constants.js';
import type { LoadedStage, Loader } from '../load.js';
import type { Constants, ScriptShader } from '../script.js';
import { throughCompiler } from './compile.js';
import { formerNames } from './names.js';

/** What the compiler under test threw, as against what we or the script did. */
export class CompilerUnderTestError extends Error {}

/** By its id, and where the source or the output has none, by its name. */
function counterpartOf(
  { id, name }: ConstantValue,
  constants: readonly PipelineConstant[],
): PipelineConstant | undefined {
  const named = constants.filter((each) => formerNames(each.name).includes(name));
  return constants.find((each) => id !== undefined && each.id === id) ?? (named.length === 1 ? named[0] : undefined);
}

/** Whether the output has lost the size of its source's workgroups. */
export function lacksWorkgroupSize({ entryPoint, shader }: LoadedStage): boolean {
  return ['compute', 'task', 'mesh'].includes(shader.stage ?? '') && !traitsOf(entryPoint).statesWorkgroupSize;
}

function needsOriginal(stage: LoadedStage, given: Constants): boolean {
  const { entryPoint, shader } = stage;
  const lacksModes = shader.stage?.startsWith('tessellation') && traitsOf(entryPoint).tessellatesInKernels;
  return lacksWorkgroupSize(stage) || lacksModes || entryPoint.resourceVariables.length + Object.keys(given).length > 0;
}

export class OutputLoader {
  /** Every output so far. */
  readonly outputs: ScriptShader[] = [];
  /** A repeated command names the same shader objects again. The inner key is the constants that are built in. */
  private readonly compiles = new Map<ScriptShader, Map<string, Promise<ScriptShader[]>>>();

  constructor(
    private readonly backend: Backend,
    private readonly compilers: Compilers,
    private readonly read: Loader,
  ) {}

  async load(
    shader: ScriptShader,
    compiler: CompilerUnderTest,
    isDispatch: boolean,
    constants?: Constants,
  ): Promise<LoadedStage[]> {
    const given = { ...constants, ...shader.constants };
    const { needsFixedConstants, isFinished, from } = compiler.translationFor(this.backend);
    const canFix = !isFinished && !['glsl', 'hlsl', 'slang'].includes(from);
    // A compiler drops the constants that it folds, as it must one that is the length of an array.
    for (const fixed of [...(needsFixedConstants && canFix ? [] : [undefined]), ...(canFix ? [given] : [])]) {
      const all = await this.compile(shader, compiler, fixed);
      // A file may have entry points for both kinds of command.
      const own = all.filter(({ stage }) => (stage === 'compute') === isDispatch);
      const stages = await Promise.all(
        (own.length > 0 ? own : all).map((output) => this.readOutput(output, shader, given, fixed)),
      );
      if (stages.every((stage) => stage !== undefined)) return stages.flat();
    }
    throw new Unsupported(`${compiler.name} leaves no way to set the constants of ${shader.file}`);
  }

  private compile(shader: ScriptShader, compiler: CompilerUnderTest, fixed?: Constants): Promise<ScriptShader[]> {
    const known = this.compiles.get(shader) ?? new Map<string, Promise<ScriptShader[]>>();
    const key = JSON.stringify(fixed ?? null);
    const compiling =
      known.get(key) ??
      throughCompiler(shader, compiler, this.backend, this.compilers, fixed).then(
        (outputs) => {
          this.outputs.push(...outputs);
          return outputs;
        },
        (cause: unknown) => Promise.reject(new CompilerUnderTestError(compiler.name, { cause })),
      );
    this.compiles.set(shader, known.set(key, compiling));
    return compiling;
  }

  /** Undefined if it has lost a constant that is given a value. */
  private async readOutput(
    output: ScriptShader,
    shader: ScriptShader,
    given: Constants,
    fixed?: Constants,
  ): Promise<LoadedStage[] | undefined> {
    const [stage] = await this.read(output);
    if (!stage || !needsOriginal(stage, given)) return stage ? [stage] : [];
    const original = await this.originalOf(stage, shader, given);
    if (!original) return this.read({ ...output, constants: shader.constants }, given);
    const constants: Record<string, number> = {};
    for (const value of fixed ? [] : constantValues(original.module, given)) {
      const { id, name } = counterpartOf(value, stage.module.constants) ?? {};
      if (name === undefined) return undefined;
      constants[id ?? name] = value.value;
    }
    return (await this.read({ ...output, constants })).map((each) => ({ ...each, original }));
  }

  /** Our front end may refuse what the compiler takes. The output must then keep the source's numbers. */
  private async originalOf(
    { shader: { origin, stage } }: LoadedStage,
    shader: ScriptShader,
    given: Constants,
  ): Promise<LoadedStage | undefined> {
    try {
      const stages = await this.read(shader, given);
      return stages.find((each) => each.entryPoint.name === origin?.entryPoint && each.entryPoint.stage === stage);
    } catch (error) {
      if (error instanceof ShaderError || error instanceof Unsupported) return undefined;
      throw error;
    }
  }
}
