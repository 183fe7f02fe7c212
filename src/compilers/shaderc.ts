// GLSL and HLSL to SPIR-V: through shaderc's library, or through `glslc` where that does not load.

import { dirname, join } from 'node:path';
import { decodeText } from '../base/files.js';
import type { Stage } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import type { SourceText } from '../interface/source.js';
import { type Cache, noCache, type Output } from './cache.js';
import type { Compiled } from './compilers.js';
import { copyUnit, ROOT_COPY, withOriginalNames } from './copies.js';
import type { Entry } from './entry-points.js';
import { checkIncludes, contentOf, gatherUnit, type Unit, unitOf, withoutComments } from './includes.js';
import { STAGE_EXTENSIONS, stageOf } from './language.js';
import { defineArguments, includeArguments, type ShaderSource } from './source.js';
import { environmentOfSource, versionsOf } from './target-environment.js';
import { CompilerError, inScratch, readOutput, runTool, type Tool, toolNamed } from './tool.js';
import { wordsOf } from './words.js';
import { callLibrary } from './worker/client.js';
import type { RegisterShifts, ShadercOptions } from './worker/protocol.js';

const PRAGMA_STAGES = new Map<string, Stage>([
  ...(['task', 'mesh', 'vertex', 'geometry', 'fragment', 'compute'] as const).map((stage) => [stage, stage] as const),
  ['tesscontrol', 'tessellation-control'],
  ['tesseval', 'tessellation-evaluation'],
]);

/** glslang's words for a resource that has none. */
const NEEDS_BINDING = /requires? layout\(binding=X\)/;

function glslcArguments({
  language,
  stage,
  entryPoint,
  defines,
  versions,
  shifts,
  autoBind,
  preprocess,
}: ShadercOptions): string[] {
  const hlsl = [`-fentry-point=${entryPoint}`, '-fauto-bind-uniforms', '-fhlsl-iomap', '-fhlsl-offsets'];
  const bases = shifts && { texture: shifts.t, sampler: shifts.s, uav: shifts.u };
  return [
    ...['-x', language, `-fshader-stage=${STAGE_EXTENSIONS[stage]}`],
    ...[`--target-env=vulkan1.${versions.vulkan}`, `--target-spv=spv1.${versions.spirv}`],
    ...defineArguments({ defines }),
    ...(language === 'hlsl' ? hlsl : []),
    ...(autoBind ? ['-fauto-bind-uniforms'] : []),
    ...Object.entries(bases ?? {}).flatMap(([kind, base]) => [`-f${kind}-binding-base`, String(base)]),
    ...(preprocess ? ['-E'] : []),
  ];
}

/** `glslc` reads copies, so that it sees the same text and finds the same files as the library. */
function runGlslc(tool: Tool, { files, includePaths }: Unit, options: ShadercOptions): Promise<Uint8Array> {
  return inScratch(async (folder) => {
    copyUnit({ files }, folder, ROOT_COPY);
    try {
      const beside = ['-I', dirname(files[0]?.path ?? ''), ...includeArguments({ includePaths })];
      await runTool(tool, [...glslcArguments(options), ...beside, ROOT_COPY, '-o', 'output'], folder);
    } catch (error) {
      if (!(error instanceof CompilerError)) throw error;
      const message = withOriginalNames(error.message, { files });
      error.message = message.replace(/\s*(\d+ warnings? and )?\d+ errors? generated\.$/, '');
      throw error;
    }
    return readOutput(tool, join(folder, 'output'));
  });
}

function run<T extends Output>(
  cache: Cache,
  unit: Unit,
  options: ShadercOptions,
  decode: (bytes: Uint8Array) => T,
  recover?: (error: unknown) => T,
): Promise<T> {
  const tool = toolNamed('glslc');
  async function compile(): Promise<T> {
    const bytes = await callLibrary(tool, (library) => ({ kind: 'shaderc', library, options, files: unit.files }));
    if (!bytes) checkIncludes(unit, unit.files[0]?.path ?? '', { pragmaOnce: false });
    return decode(bytes ?? (await runGlslc(tool, unit, options)));
  }
  return (unit.complete ? cache : noCache)([tool.fingerprint, options, contentOf(unit)], () =>
    compile().catch(recover),
  );
}

function optionsFor(
  source: ShaderSource,
  unit: Unit,
  language: 'glsl' | 'hlsl',
  stage: Stage,
  entryPoint = 'main',
): ShadercOptions {
  const versions = versionsOf(
    source.targetEnvironment ??
      environmentOfSource(
        stage,
        unit.files.map(({ text }) => text),
      ),
  );
  return { language, stage, entryPoint, defines: source.defines ?? {}, versions };
}

export async function compileGlsl(cache: Cache, source: ShaderSource, text: SourceText): Promise<Compiled[]> {
  const pragma = (): string => /#\s*pragma\s+shader_stage\s*\(\s*(\w+)/.exec(withoutComments(text.text))?.[1] ?? '';
  const stage = source.stage ?? stageOf(source.file) ?? PRAGMA_STAGES.get(pragma());
  if (!stage) {
    const reason = 'cannot tell its stage: name it as in a.vert or a.vert.glsl, or add #pragma shader_stage(vertex)';
    throw new ShaderError('no-entry-point', reason, source.file);
  }
  const unit = gatherUnit(text, source);
  const options = optionsFor(source, unit, 'glsl', stage);
  // Trying without first tells whether the bindings are the user's. The null is cached, as a refusal would not be.
  const bound = await run<Uint32Array | null>(cache, unit, options, wordsOf, (error) => {
    if (error instanceof CompilerError && NEEDS_BINDING.test(error.message)) return null;
    throw error;
  });
  const code = bound ?? (await run(cache, unit, { ...options, autoBind: true }, wordsOf));
  return [{ language: 'glsl', dialect: 'spirv', code, source: text, automaticBindings: !bound }];
}

export function preprocessHlsl(cache: Cache, source: ShaderSource, unit: Unit): Promise<string> {
  const options = { ...optionsFor(source, unit, 'hlsl', 'vertex'), preprocess: true };
  return run(cache, unit, options, (bytes) => withOriginalNames(decodeText(bytes), unit));
}

/** What `glslc` needs to do as `compileWithGlslang` does. */
export function glslcHlslArguments(source: ShaderSource, { stage, name }: Entry, shifts?: RegisterShifts): string[] {
  return glslcArguments({ ...optionsFor(source, unitOf(source), 'hlsl', stage, name), shifts });
}

export function compileWithGlslang(
  cache: Cache,
  source: ShaderSource,
  unit: Unit,
  { stage, name }: Entry,
  shifts: RegisterShifts | undefined,
): Promise<Uint32Array> {
  return run(cache, unit, { ...optionsFor(source, unit, 'hlsl', stage, name), shifts }, wordsOf);
}
