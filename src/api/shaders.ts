// What `check`, `reflect` and `legalize` take, and how they read it.

import { existsSync } from 'node:fs';
import { UserError } from '../base/errors.js';
import { withSettings } from '../captures/stages.js';
import type { Compilers } from '../compilers/compilers.js';
import { createCompilers } from '../compilers/create.js';
import { LANGUAGE_TRAITS, parseShaderArgument } from '../compilers/language.js';
import type { Language } from '../compilers/source.js';
import { versionsOf } from '../compilers/target-environment.js';
import { DIALECT_TRAITS } from '../dialects/dialects.js';
import { type Diagnostic, diagnose, faultOf, summarize } from '../interface/diagnostic.js';
import type { Stage, TargetName } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import { checkDeclared } from '../prepare/constants.js';
import { AmbiguousPart, createLoader, type LoadedStage, pipelinesOf } from '../prepare/load.js';
import type { PipelineState } from '../targets/pipeline-state.js';
import { HOMES, TARGETS } from '../targets/targets.js';

/** A shader that needs more than a path, or that exists only in memory. */
export interface ShaderFile {
  /** Read unless there is `content`; either way it names the shader in diagnostics. */
  readonly file: string;
  readonly content?: string | Uint8Array;
  /** Default: by the file's extension. */
  readonly language?: Language;
  /** Default: by the file's extension, or by what the source says. */
  readonly stage?: Stage;
  /** Default: every entry point in it. */
  readonly entryPoint?: string;
}

/** A string is `file` or `file:entry`. */
export type ShaderInput = string | ShaderFile;

export interface ShaderOptions {
  /** Folders in which included files are sought, after those beside the source. */
  readonly includePaths?: readonly string[];
  /** Of every shader that states none of its own and is not named `.spv`. Default: by the file's extension. */
  readonly language?: Language;
  /** What to compile for, such as `vulkan1.2` or `spv1.4`. Default: the oldest that the shader allows, from Vulkan 1.1. */
  readonly targetEnvironment?: string;
  /** Macros for the compiler. */
  readonly defines?: Readonly<Record<string, string>>;
  /** Specialization constants, by name or by id. They matter where one is the length of an array. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  /** Whether to use the cache of compiler output. Default: true. */
  readonly cache?: boolean;
}

/** Shaders that could not be read, each with its diagnostic. */
export class UnreadableShaders extends UserError {
  override readonly name = 'UnreadableShaders';

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(summarize).join('\n'));
  }
}

export function shaderFileOf(input: ShaderInput): ShaderFile {
  return typeof input === 'string' ? parseShaderArgument(input) : input;
}

/** Throws for an option that is wrong whatever the shaders are. */
export function checkOptions({ language, targetEnvironment, includePaths = [] }: ShaderOptions): void {
  if (language !== undefined && !Object.hasOwn(LANGUAGE_TRAITS, language))
    throw new UserError(`the language is one of ${Object.keys(LANGUAGE_TRAITS).join(', ')}, not "${language}"`);
  if (targetEnvironment !== undefined) versionsOf(targetEnvironment);
  const missing = includePaths.find((folder) => !existsSync(folder));
  if (missing !== undefined) throw new UserError(`the include path ${missing} does not exist`);
}

export function checkTarget(target: TargetName): void {
  if (!Object.hasOwn(TARGETS, target))
    throw new UserError(`the target is vulkan, webgpu, metal or moltenvk, not "${target}"`);
}

export interface Pipeline {
  readonly stages: readonly LoadedStage[];
  readonly state?: PipelineState;
  readonly target: TargetName;
}

/** Of a shader's two forms in a MoltenVK dump, the one that is not for this target answers to its own API. */
function pipelinesFor(stages: readonly LoadedStage[], target: TargetName): Pipeline[] {
  const pipelines = pipelinesOf(stages);
  const dialects = pipelines.map(([first]) => first?.module.dialect ?? 'spirv');
  const served = dialects.includes(TARGETS[target].dialect);
  return pipelines.map((stages, index) => {
    const dialect = dialects[index] ?? 'spirv';
    return {
      stages,
      target: pipelines.length > 1 && (served || !DIALECT_TRAITS[dialect].portable) ? HOMES[dialect].name : target,
    };
  });
}

interface Choices {
  /** One for each way to pick among entry points that would play the same part. */
  readonly choices: readonly Pipeline[][];
  /** What to throw if there are several and it matters which. */
  readonly ambiguity?: AmbiguousPart;
}

const MAX_CHOICES = 64;

function choicesOf(stages: readonly LoadedStage[], target: TargetName, room = MAX_CHOICES): Choices {
  try {
    return { choices: [pipelinesFor(stages, target)] };
  } catch (ambiguity) {
    if (!(ambiguity instanceof AmbiguousPart) || ambiguity.rivals.length > room) throw ambiguity;
    const { rivals } = ambiguity;
    const others = stages.filter(({ entryPoint }) => !rivals.some((rival) => rival.entryPoint === entryPoint));
    const choices = rivals.flatMap((rival) => choicesOf([...others, rival], target, room / rivals.length).choices);
    return { choices, ambiguity };
  }
}

export async function readChoices(
  inputs: readonly ShaderInput[],
  target: TargetName,
  options: ShaderOptions,
): Promise<Choices & { compilers: Compilers }> {
  const { constants = {}, cache = true } = options;
  checkOptions(options);
  if (inputs.length === 0) throw new UserError('no shader was given');
  checkTarget(target);
  const compilers = createCompilers({ cache });
  const load = createLoader(compilers);
  const results = await Promise.allSettled(
    inputs.map((input) => load(withSettings(shaderFileOf(input), options), constants)),
  );
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  const diagnostics = errors.map((error: unknown) => {
    if (!(error instanceof ShaderError)) throw error;
    return diagnose(faultOf(error), target);
  });
  if (diagnostics.length > 0)
    throw new UnreadableShaders([...new Map(diagnostics.map((each) => [summarize(each), each])).values()]);
  const stages = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  checkDeclared(stages, constants);
  return { ...choicesOf(stages, target), compilers };
}

/** For a command whose result always depends on which entry points are meant. */
export async function readPipelines(
  inputs: readonly ShaderInput[],
  target: TargetName,
  options: ShaderOptions,
): Promise<{ pipelines: Pipeline[] }> {
  const { choices, ambiguity } = await readChoices(inputs, target, options);
  if (ambiguity) throw ambiguity;
  return { pipelines: choices.flat() };
}
