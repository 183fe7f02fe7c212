// From the files that the user names to the stages of a pipeline.

import { groupBy } from '../base/collections.js';
import { UserError } from '../base/errors.js';
import type { Compiled, Compilers } from '../compilers/compilers.js';
import { LANGUAGE_TRAITS } from '../compilers/language.js';
import type { Language, ShaderSource } from '../compilers/source.js';
import { isSpirv, traitsOf } from '../dialects/dialects.js';
import { readModule } from '../dialects/read.js';
import type { PipelineConstant, PipelineStage, ShaderModule } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import type { SourceText } from '../interface/source.js';
import { graphicsOf, inPipelineOrder, partOf, partsOf } from '../targets/order.js';
import { correctRemainders } from './hlsl.js';
import type { Constants, ScriptShader } from './script.js';

export interface LoadedStage extends PipelineStage {
  readonly shader: ScriptShader;
  readonly language: Language;
  /** Absent for binary SPIR-V. */
  readonly source?: SourceText;
  /** For a compiler's output: the stage that it was made from, where that is needed and our own front end can read it. */
  readonly original?: LoadedStage;
}

/** Every entry point of the shader, or the one that it names. `constants` can be the lengths of arrays. */
export type Loader = (shader: ScriptShader, constants?: Constants) => Promise<LoadedStage[]>;

export function givenValue(constants: Constants, { name, id, scalar }: PipelineConstant): number | undefined {
  const [given, second = given] = [name, String(id)]
    .filter((key) => key !== '' && Object.hasOwn(constants, key))
    .map((key) => constants[key]);
  if (given !== second)
    throw new UserError(`the constant ${name} has one value by its name and another by its id, ${id}`);
  if (typeof given !== 'object') return given === undefined ? undefined : Number(given);
  if (scalar === 'f32') return new Float32Array(Uint32Array.of(given.bits).buffer)[0];
  if (scalar === 'i32') return given.bits | 0;
  if (scalar === 'u32' || scalar === 'bool') return given.bits;
  throw new UserError(`the constant ${name || id} is ${scalar}, and 32 bits are given for it`);
}

function isSame(a: Compiled['code'], b: Compiled['code']): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b;
  return a.length === b.length && a.every((word, index) => word === b[index]);
}

async function compile(shader: ScriptShader, compilers: Compilers): Promise<Compiled[]> {
  const all = await compilers.compile(shader);
  if (all[0]?.language !== 'hlsl') return all;
  return all.map((each) => (isSpirv(each) ? { ...each, code: correctRemainders(each.code) } : each));
}

/** A file that is named twice, as in `a.wgsl:vs a.wgsl:fs`, is one module. */
export function createLoader(compilers: Compilers): Loader {
  const known = new Map<string, { code: Compiled['code']; module: Promise<ShaderModule> }[]>();

  function read(compiled: Compiled, file: string, specialization: ReadonlyMap<number, number>): Promise<ShaderModule> {
    const key = JSON.stringify([file, ...specialization]);
    const earlier = known.get(key) ?? [];
    const entry = earlier.find(({ code }) => isSame(code, compiled.code));
    if (entry) return entry.module;
    const module = readModule({ ...compiled, specialization }, file);
    known.set(key, [...earlier, { code: compiled.code, module }]);
    return module;
  }

  async function moduleOf(compiled: Compiled, file: string, constants: Constants): Promise<ShaderModule> {
    const module = await read(compiled, file, new Map());
    const values = module.constants.flatMap((constant): [number, number][] => {
      const value = givenValue(constants, constant);
      return !traitsOf(module).specializesInterface || constant.id === undefined || value === undefined
        ? []
        : [[constant.id, value]];
    });
    return values.length === 0 ? module : read(compiled, file, new Map(values));
  }

  // A repeated command names the same shader objects again.
  const compiles = new Map<ScriptShader, Promise<Compiled[]>>();

  return async (shader, constants) => {
    const stages: LoadedStage[] = [];
    const compiling = compiles.get(shader) ?? compile(shader, compilers);
    compiles.set(shader, compiling);
    for (const compiled of await compiling) {
      const module = await moduleOf(compiled, shader.file, { ...constants, ...shader.constants });
      const { language, source } = compiled;
      stages.push(...module.entryPoints.map((entryPoint) => ({ module, entryPoint, shader, language, source })));
    }
    return shader.origin ? chooseOutput(stages, shader) : choose(stages, shader);
  };
}

function choose(stages: readonly LoadedStage[], { file, entryPoint: name, stage }: ShaderSource): LoadedStage[] {
  if (stages.length === 0) throw new ShaderError('no-entry-point', 'it has no entry point', file);
  const chosen = stages.filter(
    ({ entryPoint }) =>
      (name ?? entryPoint.name) === entryPoint.name &&
      [undefined, entryPoint.stage, partOf(entryPoint)].includes(stage),
  );
  if (chosen.length > 0) return chosen;
  const names = stages.map(({ entryPoint }) => `${entryPoint.name} (${entryPoint.stage})`).join(', ');
  throw new UserError(
    `${file} has no ${stage ? `${stage} ` : ''}entry point${name ? ` named ${name}` : ''}; it has ${names}`,
  );
}

/** A compiler may rename its entry point, or translate the file's others too. Losing it is the compiler's fault. */
function chooseOutput(stages: readonly LoadedStage[], { file, stage, origin }: ScriptShader): LoadedStage[] {
  const fitting = stages.filter(({ entryPoint }) => entryPoint.stage === stage || partOf(entryPoint) === stage);
  const named =
    fitting.length > 1 ? fitting.filter(({ entryPoint }) => entryPoint.name === origin?.entryPoint) : fitting;
  if (named.length === 1) return named;
  throw new ShaderError('no-entry-point', `it has no ${stage} entry point for ${origin?.entryPoint}`, file);
}

const nameOf = ({ entryPoint }: PipelineStage): string => `${entryPoint.file}:${entryPoint.name}`;

/** Several entry points would play the same part, and none was picked. */
export class AmbiguousPart extends UserError {
  constructor(
    part: string,
    readonly rivals: readonly LoadedStage[],
  ) {
    super(
      `a pipeline has one ${part} stage, but there are ${rivals.map(nameOf).join(' and ')}; pick one as file:entry`,
    );
  }
}

/** One of several that would play the same part: the one that was picked by name, if that settles it. */
export function theOne(rivals: readonly LoadedStage[], part: string): LoadedStage[] {
  const distinct = [...new Map(rivals.map((stage) => [stage.entryPoint, stage])).values()];
  const picked = rivals.filter(({ shader }) => shader.entryPoint !== undefined);
  if (distinct.length <= 1) return distinct;
  if (picked.length === 1) return picked;
  throw new AmbiguousPart(part, distinct);
}

/** In pipeline order, with any compute stages last. Throws where they cannot be one pipeline. */
export function pipelineOf(stages: readonly LoadedStage[]): LoadedStage[] {
  const played = partsOf(stages);
  const parts = groupBy(stages, (stage) => played.get(stage) ?? 'compute');
  if (parts.has('vertex') && parts.has('mesh')) {
    throw new UserError('a pipeline has a vertex stage or a mesh stage, not both; pick entry points as file:entry');
  }
  // MSL kernels that pass records on can follow each other in any number, in the order given.
  const chain = (part: string, rivals: readonly LoadedStage[]): boolean =>
    rivals.every(({ entryPoint }) => entryPoint.stage === 'compute') &&
    (part !== 'vertex' || new Set(rivals.map(({ module }) => module)).size === rivals.length);
  return inPipelineOrder([...parts].flatMap(([part, rivals]) => (chain(part, rivals) ? rivals : theOne(rivals, part))));
}

/** MoltenVK dumps each shader twice, as SPIR-V and as MSL; such files are two pipelines. */
export function pipelinesOf(stages: readonly LoadedStage[]): LoadedStage[][] {
  const groups = [...groupBy(stages, ({ module }) => module.dialect).values()];
  const parts = groups.map((group) => [...new Set(partsOf(group).values())].sort().join());
  const picked = stages.some(({ shader }) => shader.entryPoint !== undefined);
  return (!picked && new Set(parts).size === 1 ? groups : [stages]).map(pipelineOf);
}

/** Which way clip-space Y points in these stages. `stated` is about their source; by default it is as on its home API. */
export function clipYOf(stages: readonly LoadedStage[], stated?: 'up' | 'down'): 'up' | 'down' {
  const last = graphicsOf(stages).findLast(({ entryPoint }) => entryPoint.stage !== 'fragment');
  const origin = last?.shader.origin;
  const down = stated
    ? stated === 'down'
    : last !== undefined && LANGUAGE_TRAITS[(origin ?? last).language].clipY === 'down';
  return down === (origin?.translation.flipsY ?? false) ? 'up' : 'down';
}
