// The compilers that `--compiler` names, and what each does to a scene.
import { Unsupported, UserError } from '../base/errors.js';
import type { Compilers } from '../compilers/compilers.js';
import { languageOf } from '../compilers/language.js';
import { INTERNAL_ERROR, LACKS, withoutRemarks } from '../compilers/refusals.js';
import { type CompilerUnderTest, canRead, takes, versionOf, withRun } from '../compilers/under-test.js';
import { CODES } from '../interface/codes.js';
import { CompilerCrash, ShaderError } from '../interface/shader-error.js';
import { createLoader, type LoadedStage } from '../prepare/load.js';
import type { Script, ScriptCommand, ScriptShader } from '../prepare/script.js';
import { compilerNamed } from '../scene/configuration.js';
import type { TestCase } from '../scene/scene.js';
import { checkModule } from '../targets/check.js';
import { HOMES } from '../targets/targets.js';
import type { Harness } from './harness.js';
import { matchesRefusal } from './rejection.js';
import type { CompilerUse } from './result.js';

export interface ChosenCompiler {
  readonly use: CompilerUse;
  /** Throws `Unsupported` where the compiler takes none of the shaders. */
  applyTo(testCase: TestCase, harness: Harness): Promise<TestCase>;
}

type Excuse = (error: ShaderError, compilers: Compilers) => Promise<string | undefined>;

/** One whose refusal is a skip wherever `excuse` gives a reason. */
function excusing(compiler: CompilerUnderTest, excuse: Excuse): CompilerUnderTest {
  return withRun(compiler, (translation, unit, compilers) =>
    translation.run(unit, compilers).catch(async (error: unknown) => {
      if (!(error instanceof ShaderError) || error instanceof CompilerCrash) throw error;
      const reason = await excuse(error, compilers);
      throw reason ? new Unsupported(`${compiler.name} ${reason}: ${error.message}`) : error;
    }),
  );
}

/** None where we cannot read it. */
function stagesOf(shader: ScriptShader, compilers: Compilers): Promise<LoadedStage[]> {
  return createLoader(compilers)(shader).catch((error: unknown) => {
    if (error instanceof UserError || error instanceof Unsupported) return [];
    throw error;
  });
}

function isIllegal({ module }: LoadedStage): boolean {
  return checkModule(module, HOMES[module.dialect].name).some(({ severity }) => severity === 'error');
}

/** A lack is no fault, and nor is the refusal of a source that the scene means to have repaired. */
function fairTo(compiler: CompilerUnderTest, shader: ScriptShader, { legalize }: Script): CompilerUnderTest {
  return excusing(compiler, async ({ reason }, compilers) => {
    const says = (pattern: RegExp): boolean => matchesRefusal(pattern, withoutRemarks(reason), [shader]) === true;
    if (says(INTERNAL_ERROR)) return undefined;
    if (says(compiler.unsupported ?? LACKS)) return 'lacks a feature';
    const needsRepair = legalize && (await stagesOf(shader, compilers)).some(isIllegal);
    return needsRepair ? 'rightly refuses a source that is illegal until it is repaired' : undefined;
  });
}

type Program = Extract<ScriptCommand, { shaders: unknown }>;

/** Gives a compiler the shaders of one test case, as far as it takes them. */
class Assignment {
  /** Why each of the others goes the default way. */
  readonly reasons = new Set<string>();
  #isUsed = false;

  constructor(
    private readonly compiler: CompilerUnderTest,
    private readonly script: Script,
    private readonly harness: Harness,
  ) {}

  get isUsed(): boolean {
    return this.#isUsed;
  }

  async assign(shader: ScriptShader, { kind }: Program, rejection?: RegExp): Promise<ScriptShader[]> {
    const { compiler, harness } = this;
    const { file, language = languageOf(file) } = shader;
    const { from } = compiler.translationFor(harness.backend);
    if (shader.pinned) return [this.#pass(shader, `the scene keeps ${file} from ${compiler.name}`)];
    if (rejection && Object.hasOwn(CODES, rejection.source)) {
      return [this.#pass(shader, `the scene expects interstage's own diagnostic ${rejection.source}`)];
    }
    if (!canRead(from, language)) {
      return [this.#pass(shader, `for ${harness.backend}, ${compiler.name} reads ${from}, and ${file} is ${language}`)];
    }
    return (await this.#byStage(shader, kind)).map((part) => {
      if (part.stage && !takes(compiler, part.stage)) {
        return this.#pass(part, `${compiler.name} takes no ${part.stage} stage`);
      }
      this.#isUsed = true;
      return { ...part, compiler: rejection ? compiler : fairTo(compiler, shader, this.script) };
    });
  }

  #pass(shader: ScriptShader, reason: string): ScriptShader {
    this.reasons.add(reason);
    return { ...shader, compiler: undefined };
  }

  /** A file may hold stages that the compiler takes and stages that it does not. One that we cannot read stays whole. */
  async #byStage(shader: ScriptShader, kind: Program['kind']): Promise<ScriptShader[]> {
    if (!this.compiler.stages || shader.stage) return [shader];
    const loaded = await stagesOf(shader, this.harness.compilers);
    const stages = [...new Set(loaded.map(({ entryPoint }) => entryPoint.stage))].filter(
      (stage) => (stage === 'compute') === (kind === 'dispatch'),
    );
    return stages.length > 0 ? stages.map((stage) => ({ ...shader, stage })) : [shader];
  }
}

/** A repeated command names the same shader objects again, and that is how each is compiled only once. */
async function withShaders(
  testCase: TestCase,
  change: (shader: ScriptShader, command: Program, rejection?: RegExp) => Promise<ScriptShader[]>,
): Promise<TestCase> {
  const rejected = new Map(testCase.rejections?.map(({ command, pattern }) => [command, pattern]));
  const changed = new Map<ScriptShader, ScriptShader[]>();
  const commands: ScriptCommand[] = [];
  for (const [index, command] of testCase.script.commands.entries()) {
    if (!('shaders' in command)) {
      commands.push(command);
      continue;
    }
    for (const shader of command.shaders.filter((each) => !changed.has(each))) {
      changed.set(shader, await change(shader, command, rejected.get(index)));
    }
    commands.push({ ...command, shaders: command.shaders.flatMap((shader) => changed.get(shader) ?? []) });
  }
  return { ...testCase, script: { ...testCase.script, commands } };
}

async function through(compiler: CompilerUnderTest, testCase: TestCase, harness: Harness): Promise<TestCase> {
  const assignment = new Assignment(compiler, testCase.script, harness);
  const assigned = await withShaders(testCase, (...given) => assignment.assign(...given));
  const reasons = [...assignment.reasons];
  if (!assignment.isUsed) throw new Unsupported(reasons[0] ?? `the scene has no shader for ${compiler.name}`);
  const notes = reasons.map((reason) => `in part by the default translation: ${reason}`);
  return { ...assigned, notes: [...(testCase.notes ?? []), ...notes] };
}

/** Throws `UserError` if it is unknown or missing, so that a run that could tell nothing does not begin. */
export async function chooseCompiler(name: string): Promise<ChosenCompiler> {
  const compiler = compilerNamed(name);
  const use = { name, version: await versionOf(compiler) };
  if (compiler) return { use, applyTo: (...given) => through(compiler, ...given) };
  return { use, applyTo: (testCase) => withShaders(testCase, async (shader) => [{ ...shader, compiler: undefined }]) };
}
