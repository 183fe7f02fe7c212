// A scene's first draw, checked and legalized with its state.
import { join } from 'node:path';
import { createCompilers } from '../../src/compilers/create.js';
import { isError } from '../../src/interface/diagnostic.js';
import { legalizePipeline } from '../../src/legalize/legalize.js';
import { pipelineStateOf } from '../../src/prepare/pipeline-state.js';
import { createStageLoader } from '../../src/prepare/stages.js';
import { loadSceneFile } from '../../src/scene/load.js';
import { checkPipeline } from '../../src/targets/check.js';
import { folderWith } from './pipelines.js';

async function firstDraw(files) {
  const { path, write } = folderWith(Object.fromEntries(files.map(({ file, content }) => [file, content])));
  write(files.at(-1).file, `${files.at(-1).content}\n  - expect: { image: color, color: [0] }\n`);
  const { script } = (await loadSceneFile(join(path, files.at(-1).file))).caseFor('vulkan');
  const draw = script.commands.find(({ kind }) => kind === 'draw');
  const { stages } = await createStageLoader('vulkan', createCompilers({ cache: true })).loadStages(draw, 0);
  return { stages, state: pipelineStateOf(draw, script, stages) };
}

export const scenes = {
  async check(files, { target }) {
    const { stages, state } = await firstDraw(files);
    const diagnostics = checkPipeline(stages, target, state);
    return { ok: !diagnostics.some(isError), diagnostics };
  },
  async legalize(files, { target }) {
    const { stages, state } = await firstDraw(files);
    return legalizePipeline(stages, target, { state }).then(
      ({ warnings }) => ({ ok: true, diagnostics: warnings }),
      ({ diagnostics }) => ({ ok: false, diagnostics }),
    );
  },
};
