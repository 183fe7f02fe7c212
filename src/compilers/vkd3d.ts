// The command line of vkd3d's HLSL compiler.
import { commandTranslation } from './command.js';
import { profileOf } from './entry-points.js';
import { codeIn, sourceTextOf } from './includes.js';
import { requiredTool } from './tool.js';
import type { CompilerInput, Translation } from './under-test.js';

/** It has no option for macros, and seeks includes in its working directory, so it is always given copies. */
async function withDefines(unit: CompilerInput): Promise<CompilerInput> {
  const lines = Object.entries(unit.defines ?? {}).map(([name, value]) => `#define ${name} ${value}\n`);
  return { ...unit, content: `${lines.join('')}${lines.length > 0 ? '#line 1\n' : ''}${sourceTextOf(unit)}` };
}

function translationAt(shaderModel: '5_0' | '5_1'): Translation {
  return commandTranslation('vkd3d', {
    inputFor: withDefines,
    ...{ from: 'hlsl', to: 'spirv', numbersRanges: shaderModel === '5_1' },
    commandLine: ({ stage, entryPoint }, { input, output }) => ({
      words: [
        ...[requiredTool('vkd3d-compiler').path, '-x', 'hlsl', '-b', 'spirv-binary', '--matrix-storage-order=column'],
        ...['-p', profileOf(stage, shaderModel), '-e', entryPoint, '-o', output, input],
      ],
    }),
  });
}

/** Shader model 5.0 where that will do, since only there do the output's names tell its registers. */
export const VKD3D_TRANSLATION: Translation = {
  ...translationAt('5_0'),
  variantFor: (unit) => translationAt(/,\s*space\d+\s*\)|\bConstantBuffer\s*</i.test(codeIn(unit)) ? '5_1' : '5_0'),
};
