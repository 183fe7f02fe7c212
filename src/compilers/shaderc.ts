// GLSL and HLSL to SPIR-V: through shaderc's library, or through `glslc` where that does not load.

import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeText } from '../base/files.js';
import type { Stage } from '../interface/module.js';
import { ShaderError } from '../interface/shader-error.js';
import type { SourceText } from '../interface/source.js';
import { type Cache, noCache, type Output } from './cache.js';
import type { Compiled } from './compilers.js';
import { findEntries } from './entry-points.js';
import { checkIncludes, contentOf, gatherUnit, INCLUDE, type Unit, withoutComments } from './includes.js';
import { STAGE_EXTENSIONS, stageOf } from './language.js';
import { includeArguments, type ShaderSource } from './source.js';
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

const SHIFTS: RegisterShifts = { t: 100, s: 200, u: 300 };

/** Direct3D numbers each class of register on its own and Vulkan does not, so `b0` and `t0` would share a binding. */
function shiftsFor(text: string): RegisterShifts | undefined {
  const code = withoutComments(text);
  // glslang would shift the bindings that the user chose, too.
  if (/\bvk::binding\b/.test(code)) return undefined;
  const classes = new Map<string, string>();
  const registers = code.toLowerCase().matchAll(/\bregister\s*\(\s*([btsu])(\d+)\s*(?:,\s*space(\d+))?/g);
  for (const [, kind = '', number, space = '0'] of registers) {
    const binding = `${space} ${number}`;
    if ((classes.get(binding) ?? kind) !== kind) return SHIFTS;
    classes.set(binding, kind);
  }
  return undefined;
}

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
    ...Object.entries(defines).map(([name, value]) => `-D${name}=${value}`),
    ...(language === 'hlsl' ? hlsl : []),
    ...(autoBind ? ['-fauto-bind-uniforms'] : []),
    ...Object.entries(bases ?? {}).flatMap(([kind, base]) => [`-f${kind}-binding-base`, String(base)]),
    ...(preprocess ? ['-E'] : []),
  ];
}

/** `glslc` reads copies, named by their index, so that it sees the same text and finds the same files as the library. */
function runGlslc(tool: Tool, { files, includePaths }: Unit, options: ShadercOptions): Promise<Uint8Array> {
  return inScratch(async (folder) => {
    const nameOf = (index: number): string => `interstage-source-${index}`;
    for (const [index, { text, includes }] of files.entries()) {
      const renamed = text.replace(INCLUDE, (directive, quoted, bracketed) => {
        const target = includes.get(quoted ?? bracketed);
        return target === undefined ? directive : `#include "${nameOf(target)}"`;
      });
      writeFileSync(join(folder, nameOf(index)), renamed);
    }
    try {
      const beside = ['-I', dirname(files[0]?.path ?? ''), ...includeArguments({ includePaths })];
      await runTool(tool, [...glslcArguments(options), ...beside, nameOf(0), '-o', 'output'], folder);
    } catch (error) {
      if (!(error instanceof CompilerError)) throw error;
      const message = error.message.replace(/interstage-source-(\d+)/g, (name, index) => files[index]?.path ?? name);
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

export async function compileHlsl(cache: Cache, source: ShaderSource, text: SourceText): Promise<Compiled[]> {
  const unit = gatherUnit(text, source);
  // Macros and conditionals may decide which entry points and registers there are.
  const expanded =
    text.text.includes('#') || Object.keys(source.defines ?? {}).length > 0
      ? await run(cache, unit, { ...optionsFor(source, unit, 'hlsl', 'vertex'), preprocess: true }, decodeText)
      : text.text;
  const shifts = shiftsFor(expanded);
  const automaticBindings = !/\bregister\s*\(|\bvk::binding\b/.test(withoutComments(expanded));
  return Promise.all(
    findEntries(expanded, source).map(async (entry): Promise<Compiled> => {
      const code = await run(
        cache,
        unit,
        { ...optionsFor(source, unit, 'hlsl', entry.stage, entry.name), shifts },
        wordsOf,
      );
      return {
        language: 'hlsl',
        dialect: 'spirv',
        code,
        source: text,
        entry,
        preprocessed: expanded,
        automaticBindings,
      };
    }),
  );
}
