// The compilers that need no configuration, each run as its own users run it, with none of our workarounds.

import { BACKEND_TRAITS } from '../backends/backends.js';
import { MissingTool, required } from '../base/errors.js';
import { readModule } from '../dialects/read.js';
import { type Dialect, STAGES } from '../interface/module.js';
import type { Compilers, CrossOptions } from './compilers.js';
import { type CompilerName, describeCompiler } from './describe.js';
import { dxcArguments } from './dxc.js';
import type { Entry } from './entry-points.js';
import { shiftsFor } from './hlsl.js';
import { codeIn } from './includes.js';
import { glslcHlslArguments } from './shaderc.js';
import { slangcArguments } from './slang.js';
import { TINT_LACKS, tintTranslation } from './tint.js';
import { requiredTool } from './tool.js';
import { crossArguments } from './translators.js';
import type { BUILT_IN_COMPILERS, CompilerInput, CompilerUnderTest, Translation } from './under-test.js';
import { VKD3D_TRANSLATION } from './vkd3d.js';
import { contentOf, withPointersFirst, wordsOf } from './words.js';

const CROSS_FLAGS = ['--msl-version', '20400', '--msl-texture-buffer-native', '--flip-vert-y'];

const wordsIn = ({ content = '' }: CompilerInput): Uint32Array => wordsOf(Buffer.from(content));

const entryOf = ({ entryPoint: name, stage }: CompilerInput): Entry => ({ name, stage });

const hlslBy = (frontEnd: 'glslang' | 'dxc'): Translation => ({
  from: 'hlsl',
  to: 'spirv',
  run: async (unit, compilers) =>
    required((await compilers.compile({ ...unit, frontEnd }))[0], 'a compiled module').code,
  commandLine(unit, { input, output }) {
    const given = [unit, entryOf(unit), shiftsFor(codeIn(unit))] as const;
    if (frontEnd === 'dxc')
      return { words: [requiredTool('dxc').path, ...dxcArguments(...given), input, '-Fo', output] };
    return { words: [requiredTool('glslc').path, ...glslcHlslArguments(...given), input, '-o', output] };
  },
});

const slangTo = (to: Dialect): Translation => ({
  from: 'slang',
  to,
  async run(unit, compilers) {
    // With no slangc a Slang shader is skipped, but a test of Slang itself cannot be made.
    requiredTool('slangc');
    const [compiled] = await (to === 'spirv' ? compilers.compile(unit) : compilers.translateSlang(unit, to));
    return required(compiled, "Slang's output").code;
  },
  commandLine: (unit, { input, output }) => ({
    words: [requiredTool('slangc').path, input, ...slangcArguments(unit, entryOf(unit), to), '-o', output],
  }),
});

function crossTo(to: 'msl' | 'glsl', flags: readonly string[]): Translation {
  const optionsFor = ({ entryPoint, stage }: CompilerInput): CrossOptions => ({ to, entryPoint, stage, flags });
  return {
    ...{ from: 'spirv', to, flipsY: flags.includes('--flip-vert-y') },
    run: (unit, compilers) => compilers.spirvCross(wordsIn(unit), optionsFor(unit), unit.file),
    commandLine: (unit, { input, output }) => ({
      words: [requiredTool('spirv-cross').path, ...crossArguments(optionsFor(unit), input, output)],
    }),
  };
}

/** naga reads no combined image sampler, so its users have spirv-opt split them. */
async function withSplitSamplers(unit: CompilerInput, compilers: Compilers): Promise<CompilerInput> {
  const code = wordsIn(unit);
  const { entryPoints } = await readModule({ dialect: 'spirv', code }, unit.file);
  if (!entryPoints.some(({ resources }) => resources.some(({ kind }) => kind === 'combined-image-sampler')))
    return unit;
  const split = await compilers.optimize(
    code,
    ['--split-combined-image-sampler', '--resolve-binding-conflicts'],
    unit.file,
  );
  return { ...unit, content: contentOf(withPointersFirst(split)) };
}

// We call naga as a library. The command lines are those of naga-cli.
const NAGA_TO_WGSL: Translation = {
  from: 'spirv',
  to: 'wgsl',
  flipsY: true,
  inputFor: withSplitSamplers,
  run: (unit, compilers) => compilers.spirvToWgsl(wordsIn(unit), unit.file),
  commandLine: (_, { input, output }) => ({ words: ['naga', input, output] }),
};

const NAGA_FROM_WGSL: Translation = {
  from: 'wgsl',
  to: 'spirv',
  numbering: 'kept',
  needsFixedConstants: true,
  run: ({ content, file }, compilers) => compilers.wgslToSpirv(String(content), file),
  commandLine: (_, { input, output }) => ({ words: ['naga', '--keep-coordinate-space', input, output] }),
};

type Name = (typeof BUILT_IN_COMPILERS)[number];

interface BuiltIn extends Pick<CompilerUnderTest, 'stages' | 'unsupported' | 'vulkanAttributes'> {
  readonly tool: CompilerName;
  /** Its own, from the line that `tool` states. */
  readonly versionIn?: (stated: string) => string;
  /** A backend gets the translation into its own language, or else the first. */
  readonly translations: readonly Translation[];
}

const COMPILERS: Readonly<Record<Name, BuiltIn>> = {
  naga: { tool: 'naga', translations: [NAGA_FROM_WGSL, NAGA_TO_WGSL] },
  'spirv-cross': { tool: 'SPIRV-Cross', translations: [crossTo('glsl', []), crossTo('msl', CROSS_FLAGS)] },
  glslang: {
    tool: 'shaderc',
    versionIn: (stated) => `in shaderc ${stated.replace(/^shaderc /, '')}`,
    translations: [hlslBy('glslang')],
  },
  slang: { tool: 'Slang', translations: [slangTo('spirv'), slangTo('wgsl'), slangTo('msl')] },
  tint: {
    tool: 'Tint',
    translations: [tintTranslation('wgsl', 'spirv'), tintTranslation('spirv', 'wgsl'), tintTranslation('wgsl', 'msl')],
    stages: ['vertex', 'fragment', 'compute'],
    unsupported: TINT_LACKS,
  },
  vkd3d: {
    tool: 'vkd3d',
    versionIn: (stated) => stated.replace(/.* using vkd3d-shader /, ''),
    translations: [VKD3D_TRANSLATION],
    stages: STAGES.filter((stage) => stage !== 'task' && stage !== 'mesh'),
    vulkanAttributes: false,
  },
  dxc: { tool: 'DXC', translations: [hlslBy('dxc')] },
};

export function builtInCompiler(name: Name): CompilerUnderTest {
  const { tool, translations, versionIn = String, ...traits } = COMPILERS[name];
  return {
    ...{ name, ...traits },
    translationFor: (backend) =>
      translations.find(({ to }) => to === BACKEND_TRAITS[backend].dialect) ??
      required(translations[0], 'a translation'),
    async version() {
      const { version, remedy } = await describeCompiler(tool);
      if (remedy) throw new MissingTool(`${tool} cannot be used: ${remedy}`);
      return versionIn(version ?? 'unknown');
    },
  };
}
