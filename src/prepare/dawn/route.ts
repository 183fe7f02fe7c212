// The way to Dawn: WGSL as it is, SPIR-V through naga. docs/dawn.md lists what is corrected and what is refused.
import type { ProgrammableStage } from '../../job/job.js';
import type { Route } from '../route.js';
import { BindingTable } from './binding-table.js';

export const dawnRoute: Route = async (program, context) => {
  const native = program.stages
    .filter(({ module }) => module.dialect === 'wgsl')
    .map(({ entryPoint }) => entryPoint.stage);
  const table = new BindingTable(
    program.bindings
      .map((binding) => ({ ...binding, stages: binding.stages.filter((stage) => native.includes(stage)) }))
      .filter(({ stages }) => stages.length > 0),
  );
  const stages: ProgrammableStage[] = [];
  for (const each of program.stages) {
    const { module, entryPoint, constants, subgroup } = each;
    const { stage, file: label } = entryPoint;
    if (typeof module.code === 'string') {
      const shader = context.addShader({ label, code: module.code });
      stages.push({ stage, shader, entryPoint: entryPoint.name, constants, subgroup });
    } else {
      const { translate } = await import('./translate.js');
      const code = await translate(each, module.code, program, table, context);
      const shader = context.addShader({ label, code, translated: true });
      stages.push({ stage, shader, entryPoint: 'main', constants: [], subgroup });
    }
  }
  return { stages, bindings: table.bindings };
};
