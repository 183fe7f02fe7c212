// From the shaders that a command names to its stages, by way of any compiler under test.
import { groupBy } from '../base/collections.js';
import { UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { traitsOf } from '../dialects/dialects.js';
import type { Backend } from '../job/runner.js';
import { inPipelineOrder, partOf } from '../targets/order.js';
import { CompilerUnderTestError, OutputLoader } from './compiled/load.js';
import { type Failure, failureOf } from './failure.js';
import { createLoader, type LoadedStage, pipelineOf, theOne } from './load.js';
import type { ScriptDispatch, ScriptDraw, ScriptShader } from './script.js';

export interface LoadedCommand {
  readonly stages: readonly LoadedStage[];
  readonly failures: readonly Failure[];
  /** Beside failures: the stages that could be read, and the shaders that could not. */
  readonly partial?: { readonly stages: readonly LoadedStage[]; readonly unread: readonly ScriptShader[] };
}

type ShaderUse = Pick<ScriptDraw | ScriptDispatch, 'kind' | 'shaders' | 'constants'>;

interface StageLoader {
  loadStages(command: ShaderUse, index: number | null): Promise<LoadedCommand>;
  /** It grows as commands are loaded. */
  readonly compilerOutputs: readonly ScriptShader[];
}

/** A check takes any chain of kernels, but a draw has one of each part. */
function drawnOf(stages: readonly LoadedStage[]): LoadedStage[] {
  const parts = groupBy(pipelineOf(stages), ({ entryPoint }) => partOf(entryPoint));
  return [...parts].flatMap(([part, rivals]) => theOne(rivals, part));
}

/** The stages of the files that this kind of command uses. */
export function stagesFor(kind: 'draw' | 'dispatch', all: readonly LoadedStage[]): LoadedStage[] {
  // In MSL, a draw runs the kernels that come before an evaluation stage.
  const tessellates = kind === 'draw' && all.some(({ entryPoint }) => entryPoint.stage === 'tessellation-evaluation');
  const wanted = all.filter(
    ({ entryPoint }) => ((tessellates ? partOf(entryPoint) : entryPoint.stage) === 'compute') === (kind === 'dispatch'),
  );
  const idle = all.find(({ shader }) => !wanted.some((stage) => stage.shader === shader));
  if (idle) throw new UserError(`${idle.module.file} has no entry point for a ${kind}`);
  const stages = kind === 'dispatch' ? theOne(wanted, 'compute') : drawnOf(wanted);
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
  const compiled = new OutputLoader(backend, compilers, load);

  async function loadStages({ kind, shaders, constants }: ShaderUse, index: number | null): Promise<LoadedCommand> {
    const settled = await Promise.allSettled(
      shaders.map((shader) =>
        shader.compiler
          ? compiled.load(shader, shader.compiler, kind === 'dispatch', constants)
          : load(shader, constants),
      ),
    );
    const errors = settled.flatMap((each): unknown[] => (each.status === 'rejected' ? [each.reason] : []));
    const tested = errors.filter((error) => error instanceof CompilerUnderTestError);
    const read = settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    const partial = {
      stages: inPipelineOrder(read),
      unread: shaders.filter((_, at) => settled[at]?.status === 'rejected'),
    };
    if (tested.length > 0)
      return {
        stages: [],
        partial,
        failures: tested.map(({ cause }) => failureOf(cause, index, 'compiler-under-test')),
      };
    try {
      if (errors.length > 0) throw errors[0];
      return { stages: stagesFor(kind, read), failures: [] };
    } catch (error) {
      return { stages: [], partial, failures: [failureOf(error, index)] };
    }
  }

  return { loadStages, compilerOutputs: compiled.outputs };
}
