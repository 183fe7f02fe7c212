// From the shaders that a command names to its stages, by way of any compiler under test.
import { UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { traitsOf } from '../dialects/dialects.js';
import type { Backend } from '../job/runner.js';
import { type Failure, failureOf } from './failure.js';
import { createLoader, type LoadedStage, pipelineOf, theOne } from './load.js';
import type { ScriptDispatch, ScriptDraw, ScriptShader } from './script.js';
import { throughCompiler } from './through.js';

export interface LoadedCommand {
  readonly stages: readonly LoadedStage[];
  readonly failures: readonly Failure[];
}

type ShaderUse = Pick<ScriptDraw | ScriptDispatch, 'kind' | 'shaders' | 'constants'>;

interface StageLoader {
  loadStages(command: ShaderUse, index: number | null): Promise<LoadedCommand>;
  /** It grows as commands are loaded. */
  readonly compilerOutputs: readonly ScriptShader[];
}

/** The stages of the files that this kind of command uses. */
function stagesFor(kind: 'draw' | 'dispatch', all: readonly LoadedStage[]): LoadedStage[] {
  const wanted = all.filter(({ entryPoint }) => (entryPoint.stage === 'compute') === (kind === 'dispatch'));
  const idle = all.find(({ shader }) => !wanted.some((stage) => stage.shader === shader));
  if (idle) throw new UserError(`${idle.module.file} has no entry point for a ${kind}`);
  const stages = kind === 'dispatch' ? theOne(wanted, 'compute') : pipelineOf(wanted);
  const first = stages[0]?.entryPoint;
  const starts =
    first &&
    (['compute', 'vertex', 'task', 'mesh'].includes(first.stage) ||
      (traitsOf(first).tessellatesInKernels && first.stage !== 'fragment'));
  if (!starts) throw new UserError(`a ${kind} needs a ${kind === 'draw' ? 'vertex or mesh' : 'compute'} stage`);
  return stages;
}

export function createStageLoader(backend: Backend, compilers: Compilers): StageLoader {
  const load = createLoader(compilers);
  // A repeated command names the same shader objects again.
  const compiles = new Map<ScriptShader, Promise<ScriptShader[]>>();
  const compilerOutputs: ScriptShader[] = [];

  async function compiled(shader: ScriptShader, isDispatch: boolean): Promise<ScriptShader[]> {
    if (!shader.compiler) return [shader];
    const compiling = compiles.get(shader) ?? throughCompiler(shader, shader.compiler, backend, compilers);
    compiles.set(shader, compiling);
    // A file may have entry points for both kinds of command.
    const outputs = await compiling;
    const own = outputs.filter(({ stage }) => (stage === 'compute') === isDispatch);
    return own.length > 0 ? own : outputs;
  }

  async function loadStages({ kind, shaders, constants }: ShaderUse, index: number | null): Promise<LoadedCommand> {
    const settled = await Promise.allSettled(shaders.map((shader) => compiled(shader, kind === 'dispatch')));
    const ready = settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    compilerOutputs.push(...ready.filter((each) => each.origin && !compilerOutputs.includes(each)));
    const failures = settled.flatMap((each) =>
      each.status === 'rejected' ? failureOf(each.reason, index, 'compiler-under-test') : [],
    );
    try {
      const loaded =
        failures.length > 0 ? undefined : await Promise.all(ready.map((shader) => load(shader, constants)));
      return { stages: loaded ? stagesFor(kind, loaded.flat()) : [], failures };
    } catch (error) {
      return { stages: [], failures: [failureOf(error, index)] };
    }
  }

  return { loadStages, compilerOutputs };
}
