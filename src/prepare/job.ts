// Turns a script into a job for one backend: compile, check, legalize, translate, bind.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { Rejected, Unsupported, UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import type { Command, JobBuffer, JobShader } from '../job/job.js';
import type { Backend, DeviceReport } from '../job/runner.js';
import { LegalizeError } from '../legalize/refusal.js';
import { RECORD_ROUTES, type RecordEnd, type RecordLink } from '../targets/records.js';
import { checkDeclared } from './constants.js';
import { createLoader, type LoadedStage } from './load.js';
import type { Obstacle, Prepared, ShaderTrace } from './prepared.js';
import { type ProgramContext, prepareProgram, stagesFor } from './program.js';
import type { Script, ScriptCommand, ScriptDispatch, ScriptDraw, ScriptProgram, ScriptShader } from './script.js';
import { VertexInputs } from './vertex-input.js';

export interface PrepareOptions {
  readonly backend: Backend;
  readonly device: DeviceReport;
  readonly compilers: Compilers;
}

function obstacleOf(error: unknown, command: number): Obstacle {
  if (error instanceof Unsupported) return { command, kind: 'unsupported', message: error.message };
  if (!(error instanceof UserError)) throw error;
  const ours = error instanceof ShaderError && ['refused', 'too-large', 'no-entry-point'].includes(error.code);
  const refused = ours || error instanceof LegalizeError || error instanceof CompilerCrash;
  const rejected = error instanceof Rejected || error instanceof ShaderError;
  return { command, kind: refused ? 'refused' : rejected ? 'rejected' : 'mistake', message: error.message };
}

const isProgram = (command: ScriptCommand): command is ScriptDraw | ScriptDispatch => 'shaders' in command;

/** Remembers which kernel last wrote records into each buffer, since that makes it the neighbour of their reader. */
class RecordBuffers {
  private readonly writers = new Map<number | undefined, RecordEnd>();

  linksTo({ bind }: ScriptProgram, stages: readonly LoadedStage[]): RecordLink[] {
    const ends = stages.flatMap(({ entryPoint }) =>
      entryPoint.records.map((record) => {
        const buffers = bind
          .filter(({ binding }) => binding === record.binding)
          .map(({ descriptors }) => descriptors[0]?.buffer);
        return { end: { entryPoint, record }, buffer: buffers.find((buffer) => buffer !== undefined) };
      }),
    );
    const bound = ends.filter(({ buffer }) => buffer !== undefined);
    const links = bound.flatMap(({ end: reader, buffer }) => {
      const writer = this.writers.get(buffer);
      return writer && RECORD_ROUTES.some(([, read]) => read === reader.record.binding) ? [{ writer, reader }] : [];
    });
    for (const { end, buffer } of bound) {
      if (RECORD_ROUTES.some(([written]) => written === end.record.binding)) this.writers.set(buffer, end);
    }
    return links;
  }
}

/** Never throws for a fault of the script or its shaders: those come back as obstacles. */
export async function prepareJob(script: Script, { backend, device, compilers }: PrepareOptions): Promise<Prepared> {
  const shaders: JobShader[] = [];
  const buffers: JobBuffer[] = [...script.buffers];
  const { images, samplers, requirements } = script;
  const context: ProgramContext = {
    ...{ backend, device, compilers, script },
    resources: { buffers, images, samplers, requirements },
    addBuffer: (buffer) => buffers.push(buffer) - 1,
    addShader(shader) {
      const index = shaders.findIndex(({ code }) => code === shader.code);
      return index >= 0 ? index : shaders.push(shader) - 1;
    },
  };

  // Every compile starts at once; the steps are then prepared in order.
  const load = createLoader(compilers);
  const outputs = new Map<ScriptShader, Promise<ScriptShader[]>>();
  async function loadThrough(
    shader: ScriptShader,
    { kind, constants }: ScriptDraw | ScriptDispatch,
  ): Promise<LoadedStage[]> {
    const { compiler } = shader;
    if (!compiler) return load(shader, constants);
    const { throughCompiler } = await import('./through.js');
    const making = outputs.get(shader) ?? throughCompiler(shader, compiler, backend, compilers);
    outputs.set(shader, making);
    // A file may have entry points for both kinds of command.
    const made = await making;
    const own = made.filter(({ stage }) => (stage === 'compute') === (kind === 'dispatch'));
    return (await Promise.all((own.length > 0 ? own : made).map((output) => load(output, constants)))).flat();
  }
  const loads = await Promise.allSettled(
    script.commands.map(async (command) => {
      if (!isProgram(command)) return [];
      const all = await Promise.all(command.shaders.map((shader) => loadThrough(shader, command)));
      return stagesFor(command.kind, all.flat());
    }),
  );
  const everyStage = loads.every(({ status }) => status === 'fulfilled')
    ? loads.flatMap((each) => (each.status === 'fulfilled' ? each.value : []))
    : undefined;

  const commands: Command[] = [];
  const origins: number[] = [];
  const obstacles: Obstacle[] = [];
  const traces: ShaderTrace[] = [];
  const records = new RecordBuffers();
  const vertexInputs = new VertexInputs(script, context.addBuffer);
  for (const [index, command] of script.commands.entries()) {
    const loaded = loads[index];
    try {
      if (loaded?.status !== 'fulfilled') throw loaded?.reason;
      const stages = loaded.value;
      if (!isProgram(command)) commands.push(command);
      else {
        if (everyStage) checkDeclared(everyStage, command.constants);
        for (const stage of script.lenient ? [] : stages) checkDeclared([stage], stage.shader.constants);
        const restated =
          command.kind === 'draw' && !BACKEND_TRAITS[backend].anyVertexLayout ? vertexInputs.restate(command) : command;
        const prepared = await prepareProgram(restated, stages, records.linksTo(command, stages), context);
        commands.push(prepared);
        for (const { entryPoint, module, source } of stages) {
          const ran = shaders[prepared.stages.find(({ stage }) => stage === entryPoint.stage)?.shader ?? -1]?.code;
          if (ran) traces.push({ command: index, entryPoint, source: source?.text ?? module.code, ran });
        }
      }
      origins.push(index);
    } catch (error) {
      obstacles.push(obstacleOf(error, index));
    }
  }
  for (const idle of await Promise.allSettled((script.idleShaders ?? []).map((shader) => compilers.compile(shader)))) {
    if (idle.status === 'rejected') obstacles.push(obstacleOf(idle.reason, script.commands.length));
  }
  return { job: { ...context.resources, shaders, commands }, origins, obstacles, traces };
}
