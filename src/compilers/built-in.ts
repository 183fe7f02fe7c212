// The compilers that need no configuration, each run as its own users run it, with none of our workarounds.

import { BACKEND_TRAITS } from '../backends/backends.js';
import { MissingTool, required } from '../base/errors.js';
import { readModule } from '../dialects/read.js';
import { STAGES } from '../interface/module.js';
import type { Compilers } from './compilers.js';
import { type CompilerName, describeCompiler } from './describe.js';
import type { ShaderSource } from './source.js';
import { TINT_LACKS, tintTranslation } from './tint.js';
import { requiredTool } from './tool.js';
import type { BUILT_IN_COMPILERS, CompilerInput, CompilerUnderTest, Translation } from './under-test.js';
import { VKD3D_TRANSLATION } from './vkd3d.js';
import { withPointersFirst, wordsOf } from './words.js';

const CROSS_FLAGS = ['--msl-version', '20400', '--msl-texture-buffer-native', '--flip-vert-y'];

const wordsIn = ({ content = '' }: CompilerInput): Uint32Array => wordsOf(Buffer.from(content));

const toSpirv = (from: 'hlsl' | 'slang', frontEnd?: ShaderSource['frontEnd']): Translation => ({
  from,
  to: 'spirv',
  run: async (unit, compilers) =>
    required((await compilers.compile({ ...unit, frontEnd }))[0], 'a compiled module').code,
});

/** With no slangc a Slang shader is skipped, but a test of Slang itself cannot be made. */
const needingSlangc = (translation: Translation): Translation => ({
  ...translation,
  async run(unit, compilers) {
    requiredTool('slangc');
    return translation.run(unit, compilers);
  },
});

const slangTo = (to: 'wgsl' | 'msl'): Translation => ({
  from: 'slang',
  to,
  run: async (unit, compilers) => required((await compilers.translateSlang(unit, to))[0], "Slang's output").code,
});

const crossTo = (to: 'msl' | 'glsl', flags: readonly string[]): Translation => ({
  from: 'spirv',
  to,
  flipsY: flags.includes('--flip-vert-y'),
  run: (unit, compilers) =>
    compilers.spirvCross(wordsIn(unit), { to, entryPoint: unit.entryPoint, stage: unit.stage, flags }, unit.file),
});

/** naga reads no combined image sampler, so its users have spirv-opt split them. */
async function withSplitSamplers(unit: CompilerInput, compilers: Compilers): Promise<Uint32Array> {
  const code = wordsIn(unit);
  const { entryPoints } = await readModule({ dialect: 'spirv', code }, unit.file);
  if (!entryPoints.some(({ resources }) => resources.some(({ kind }) => kind === 'combined-image-sampler')))
    return code;
  const split = await compilers.optimize(
    code,
    ['--split-combined-image-sampler', '--resolve-binding-conflicts'],
    unit.file,
  );
  return withPointersFirst(split);
}

const NAGA_TO_WGSL: Translation = {
  from: 'spirv',
  to: 'wgsl',
  flipsY: true,
  run: async (unit, compilers) => compilers.spirvToWgsl(await withSplitSamplers(unit, compilers), unit.file),
};

const NAGA_FROM_WGSL: Translation = {
  from: 'wgsl',
  to: 'spirv',
  numbering: 'kept',
  needsFixedConstants: true,
  run: ({ content, file }, compilers) => compilers.wgslToSpirv(String(content), file),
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
    translations: [toSpirv('hlsl', 'glslang')],
  },
  slang: { tool: 'Slang', translations: [toSpirv('slang'), slangTo('wgsl'), slangTo('msl')].map(needingSlangc) },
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
  dxc: { tool: 'DXC', translations: [toSpirv('hlsl', 'dxc')] },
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
