// Each draw and dispatch of a scene or an Amber file, with its state.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { Unsupported } from '../base/errors.js';
import { displayPath } from '../base/files.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { loadScene } from '../harness/load.js';
import { BACKENDS, type Backend } from '../job/runner.js';
import { checkDeclared } from '../prepare/constants.js';
import { createLoader } from '../prepare/load.js';
import { pipelineStateOf } from '../prepare/pipeline-state.js';
import { stagesFor } from '../prepare/stages.js';
import type { Scene, TestCase } from '../scene/scene.js';
import { attempt, type Capture, type ReadOptions, unknownFor } from './capture.js';
import { withConstants } from './stages.js';

/** A scene that is not for this backend is read as on another whose shaders can be translated. */
function caseOf(scene: Scene, wanted: Backend): TestCase {
  const others = BACKENDS.filter((backend) => DIALECT_TRAITS[BACKEND_TRAITS[backend].dialect].portable);
  let lack: unknown;
  for (const backend of [wanted, ...others]) {
    try {
      return scene.caseFor(backend, { mayExpectNothing: true });
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      lack ??= error;
    }
  }
  throw lack;
}

export async function* readScene(file: string, { compilers, backend }: ReadOptions): AsyncGenerator<Capture> {
  let testCase: TestCase;
  try {
    testCase = caseOf(await loadScene(file), backend);
  } catch (error) {
    return yield { name: file, files: [file], stages: [], unknown: unknownFor(error) };
  }
  const { script, lines, steps } = testCase;
  const load = createLoader(compilers);
  let count = 0;
  for (const [index, command] of script.commands.entries()) {
    // A step that is repeated is one pipeline.
    if (!('shaders' in command) || command === script.commands[index - 1]) continue;
    const { kind, shaders, constants } = command;
    const named = shaders.flatMap((shader) => (shader.content === undefined ? displayPath(shader.file) : []));
    const name = `${file}, step ${steps?.get(index) ?? ++count}`;
    yield attempt({ name, files: [...new Set([file, ...named])], line: lines?.[index] }, async () => {
      const stages = stagesFor(kind, (await Promise.all(shaders.map((shader) => load(shader, constants)))).flat());
      for (const stage of script.lenient ? [] : stages) checkDeclared([stage], stage.shader.constants);
      return {
        stages: stages.map((stage) => withConstants(stage, constants)),
        state: pipelineStateOf(command, script, stages),
      };
    });
  }
}
