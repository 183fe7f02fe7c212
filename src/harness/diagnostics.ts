// What `check` says of a draw or dispatch in a scene that did not pass. It explains the verdict, and never decides it.
import { BACKEND_TRAITS } from '../backends/backends.js';
import { UserError } from '../base/errors.js';
import { displayPath } from '../base/files.js';
import { CODES } from '../interface/codes.js';
import { type Diagnostic, diagnose, faultOf, isError } from '../interface/diagnostic.js';
import { ShaderError } from '../interface/shader-error.js';
import type { Backend } from '../job/runner.js';
import type { Failure } from '../prepare/failure.js';
import { pipelineStateOf } from '../prepare/pipeline-state.js';
import type { ProgramTrace } from '../prepare/prepared.js';
import type { Script } from '../prepare/script.js';
import { createStageLoader } from '../prepare/stages.js';
import { checkPipeline } from '../targets/check.js';
import { recordFaults } from '../targets/records.js';
import type { Target } from '../targets/target.js';
import { HOMES, TARGETS } from '../targets/targets.js';
import type { Harness } from './harness.js';

type Context = Pick<Harness, 'backend' | 'compilers'>;

/** Stages in one dialect answer to its API, wherever they run. */
function targetOf({ stages }: ProgramTrace, backend: Backend): Target {
  const [only, other] = new Set(stages.map(({ module }) => module.dialect));
  return only && !other ? HOMES[only] : TARGETS[BACKEND_TRAITS[backend].target];
}

function checked(program: ProgramTrace, script: Script, backend: Backend): Diagnostic[] {
  const target = targetOf(program, backend);
  const { given, stages, recordLinks } = program;
  const found = [
    ...checkPipeline(stages, target.name, pipelineStateOf(given, script, stages)),
    ...recordLinks.flatMap(recordFaults).map((fault) => diagnose(fault, target.name)),
  ];
  // What was repaired on the way explains nothing, and nor do attributes that the API ignores.
  const { legalize } = script;
  const isTranslated = ({ file }: Diagnostic): boolean =>
    stages.some(({ module }) => module.file === file && module.dialect !== target.dialect);
  return found.filter((diagnostic) => {
    if (diagnostic.code === 'crossed-names') return !legalize?.relocate;
    if (diagnostic.code === 'stale-attributes' && !isError(diagnostic)) return false;
    const { repair } = CODES[diagnostic.code];
    return legalize ? repair === 'never' : !(repair === 'automatic' && isTranslated(diagnostic));
  });
}

function withDisplayPaths(diagnostic: Diagnostic): Diagnostic {
  const excerpts = diagnostic.excerpts.map((excerpt) => ({ ...excerpt, file: displayPath(excerpt.file) }));
  return { ...diagnostic, file: displayPath(diagnostic.file), excerpts };
}

/** A compiler under test may hide a fault of its input, as by renaming what was crossed. */
async function ofCompilersInput(
  program: ProgramTrace,
  script: Script,
  { backend, compilers }: Context,
): Promise<Diagnostic[]> {
  const { given } = program;
  if (!given.shaders.some(({ compiler }) => compiler)) return [];
  const shaders = given.shaders.map((shader) => ({ ...shader, compiler: undefined }));
  const { stages } = await createStageLoader(backend, compilers).loadStages({ ...given, shaders }, null);
  return checked({ ...program, stages, recordLinks: [] }, script, backend);
}

/** `failures` are this command's. */
export async function diagnosticsOf(
  program: ProgramTrace,
  failures: readonly Failure[],
  script: Script,
  context: Context,
): Promise<Diagnostic[]> {
  const target = targetOf(program, context.backend).name;
  const told = failures.flatMap(({ cause }) =>
    cause instanceof ShaderError ? diagnose(faultOf(cause), target) : (cause?.diagnostics ?? []),
  );
  try {
    const own = told.length > 0 || program.unread.length > 0 ? told : checked(program, script, context.backend);
    const given = await ofCompilersInput(program, script, context);
    const isNew = ({ message }: Diagnostic): boolean => !given.some((each) => each.message === message);
    return [...given, ...own.filter(isNew)].map(withDisplayPaths);
  } catch (error) {
    // Such as a constant that does not fit, of which the verdict has told.
    if (error instanceof UserError) return told.map(withDisplayPaths);
    throw error;
  }
}
