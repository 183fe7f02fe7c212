// DXC's command line, from its docs/SPIR-V.rst and its table of options. No real DXC has run it.
import { dirname, join, resolve } from 'node:path';
import { type Cache, noCache } from './cache.js';
import { copyUnit, ROOT_COPY, withOriginalNames } from './copies.js';
import { type Entry, profileOf } from './entry-points.js';
import { checkIncludes, contentOf, type Unit } from './includes.js';
import { defineArguments, includeArguments, type ShaderSource } from './source.js';
import { environmentOfSource, versionsOf } from './target-environment.js';
import { CompilerError, inScratch, readOutput, requiredTool, runTool } from './tool.js';
import { wordsOf } from './words.js';
import type { RegisterShifts } from './worker/protocol.js';

/** The first that has every stage. */
const SHADER_MODEL = '6_5';

export function dxcArguments(source: ShaderSource, { name, stage }: Entry, shifts?: RegisterShifts): string[] {
  const { vulkan, spirv } = versionsOf(source.targetEnvironment ?? environmentOfSource(stage, []));
  const environment = `vulkan1.${Math.min(vulkan, 3)}${vulkan === 1 && spirv === 4 ? 'spirv1.4' : ''}`;
  return [
    // -Zpc states that matrices are column-major, as they are in glslang.
    ...['-spirv', '-T', profileOf(stage, SHADER_MODEL), '-E', name, '-Zpc', `-fspv-target-env=${environment}`],
    ...Object.entries(shifts ?? {}).flatMap(([kind, shift]) => [`-fvk-${kind}-shift`, String(shift), 'all']),
    ...defineArguments(source),
  ];
}

export function compileWithDxc(
  cache: Cache,
  source: ShaderSource,
  unit: Unit,
  entry: Entry,
  shifts: RegisterShifts | undefined,
): Promise<Uint32Array> {
  const [tool, args] = [requiredTool('dxc'), dxcArguments(source, entry, shifts)];
  checkIncludes(unit, source.file, { pragmaOnce: true });
  return (unit.complete ? cache : noCache)([tool.fingerprint, args, contentOf(unit)], () =>
    inScratch(async (folder) => {
      const input = `${ROOT_COPY}.hlsl`;
      copyUnit(unit, folder, input);
      const beside = ['-I', dirname(resolve(source.file)), ...includeArguments(source)];
      try {
        await runTool(tool, [...args, ...beside, input, '-Fo', 'output.spv'], folder);
      } catch (error) {
        if (error instanceof CompilerError)
          error.message = withOriginalNames(error.message.replaceAll(input, ROOT_COPY), unit);
        throw error;
      }
      return wordsOf(readOutput(tool, join(folder, 'output.spv')));
    }),
  );
}
