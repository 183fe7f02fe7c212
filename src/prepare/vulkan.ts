import type { JobShader, ProgrammableStage } from '../job/job.js';
import type { BoundProgram, Route, RouteContext, StageShader } from './route.js';
import { wgslAsSpirv } from './wgsl.js';

async function translated(
  shader: StageShader,
  { draw }: BoundProgram,
  { compilers }: RouteContext,
): Promise<JobShader> {
  const [words, { adaptToVulkan }] = await Promise.all([wgslAsSpirv(shader, compilers), import('./naga-output.js')]);
  const code = adaptToVulkan(words, shader.entryPoint, draw?.primitive.topology === 'point-list');
  return { label: shader.module.file, code, translated: true };
}

async function stageOf(shader: StageShader, program: BoundProgram, context: RouteContext): Promise<ProgrammableStage> {
  const { module, entryPoint, constants, subgroup } = shader;
  const native = module.dialect === 'spirv';
  const made = native ? { label: module.file, code: module.code } : await translated(shader, program, context);
  return {
    stage: entryPoint.stage,
    entryPoint: entryPoint.name,
    constants: native ? constants : [],
    subgroup,
    shader: context.addShader(made),
  };
}

export const vulkanRoute: Route = async (program, context) => ({
  stages: await Promise.all(program.stages.map((shader) => stageOf(shader, program, context))),
  bindings: program.bindings,
  pushConstants: program.pushConstants,
});
