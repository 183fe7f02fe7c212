// Turns a script into a job for one backend: compile, check, legalize, translate, bind.

import { BACKEND_TRAITS } from '../backends/backends.js';
import type { Compilers } from '../compilers/compilers.js';
import type { BufferRole } from '../interface/tessellation.js';
import type { Command, JobBuffer, JobShader } from '../job/job.js';
import type { Backend, DeviceReport } from '../job/runner.js';
import { bufferOf, partOf } from '../targets/order.js';
import type { RecordEnd, RecordLink } from '../targets/records.js';
import { checkDeclared } from './constants.js';
import { type Failure, failureOf } from './failure.js';
import type { LoadedStage } from './load.js';
import type { Prepared, ProgramTrace, ShaderTrace } from './prepared.js';
import { type ProgramContext, prepareProgram } from './program.js';
import type { Script, ScriptCommand, ScriptDispatch, ScriptDraw, ScriptProgram } from './script.js';
import { createStageLoader, type LoadedCommand } from './stages.js';
import { VertexInputs } from './vertex-input.js';

export interface PrepareOptions {
  readonly backend: Backend;
  readonly device: DeviceReport;
  readonly compilers: Compilers;
}

const NO_STAGES: LoadedCommand = { stages: [], failures: [] };

const isProgram = (command: ScriptCommand): command is ScriptDraw | ScriptDispatch => 'shaders' in command;

const plays = ({ entryPoint, record }: RecordEnd, ...roles: readonly BufferRole[]): boolean =>
  roles.some((role) => bufferOf(entryPoint, role) === record.binding);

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
      return writer && plays(reader, 'input', 'patchInput') ? [{ writer, reader }] : [];
    });
    for (const { end, buffer } of bound) {
      if (plays(end, 'output', 'patchOutput')) this.writers.set(buffer, end);
    }
    return links;
  }
}

/** Never throws for a fault of the script or its shaders: those come back as failures. */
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
  const { loadStages, compilerOutputs } = createStageLoader(backend, compilers);
  const loads = await Promise.all(
    script.commands.map((command, index) => (isProgram(command) ? loadStages(command, index) : NO_STAGES)),
  );
  const everyStage = loads.every(({ failures }) => failures.length === 0)
    ? loads.flatMap(({ stages }) => stages)
    : undefined;

  const commands: Command[] = [];
  const origins: number[] = [];
  const failures: Failure[] = [];
  const programs: ProgramTrace[] = [];
  const traces: ShaderTrace[] = [];
  const records = new RecordBuffers();
  const vertexInputs = new VertexInputs(script, context.addBuffer);
  for (const [index, command] of script.commands.entries()) {
    const { stages, failures: unloaded, partial } = loads[index] ?? NO_STAGES;
    const recordLinks: RecordLink[] = [];
    if (isProgram(command))
      programs.push({ command: index, given: command, stages, unread: [], recordLinks, ...partial });
    failures.push(...unloaded);
    if (unloaded.length > 0) continue;
    try {
      if (!isProgram(command)) commands.push(command);
      else {
        if (everyStage)
          checkDeclared(
            everyStage.map((stage) => stage.original ?? stage),
            command.constants,
          );
        for (const stage of script.lenient ? [] : stages.map((each) => each.original ?? each))
          checkDeclared([stage], stage.shader.constants);
        const bound = stages.some(({ original }) => original)
          ? await (await import('./compiled/bind.js')).bindOutputs(command, stages, context)
          : { command, stages, copies: { before: [], after: [] } };
        const restated =
          bound.command.kind === 'draw' && !BACKEND_TRAITS[backend].anyVertexLayout
            ? vertexInputs.restate(bound.command)
            : bound.command;
        recordLinks.push(...records.linksTo(bound.command, bound.stages));
        const prepared = await prepareProgram(restated, bound.stages, recordLinks, context);
        const { before, after } = bound.copies;
        commands.push(...before, prepared, ...after);
        origins.push(...[...before, ...after].map(() => index));
        for (const { entryPoint, module, source } of stages) {
          const ran =
            shaders[
              prepared.stages.find(({ stage }) => [entryPoint.stage, partOf(entryPoint)].includes(stage))?.shader ?? -1
            ]?.code;
          if (ran) traces.push({ command: index, entryPoint, source: source?.text ?? module.code, ran });
        }
      }
      origins.push(index);
    } catch (error) {
      failures.push(failureOf(error, index));
    }
  }
  for (const idle of await Promise.allSettled((script.idleShaders ?? []).map((shader) => compilers.compile(shader)))) {
    if (idle.status === 'rejected') failures.push(failureOf(idle.reason, script.commands.length));
  }
  return { job: { ...context.resources, shaders, commands }, origins, failures, programs, traces, compilerOutputs };
}
