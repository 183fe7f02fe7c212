// The compilers that need no configuration, each run as its own users run it, with none of our workarounds.

import { BACKEND_TRAITS } from '../backends/backends.js';
import { required, Unsupported } from '../base/errors.js';
import { readModule } from '../dialects/read.js';
import type { Compilers } from './compilers.js';
import { type CompilerName, describeCompiler } from './describe.js';
import type { BUILT_IN_COMPILERS, CompilerInput, CompilerUnderTest, Translation } from './under-test.js';
import { withPointersFirst, wordsOf } from './words.js';

const CROSS_FLAGS = ['--msl-version', '20400', '--msl-texture-buffer-native', '--flip-vert-y'];

const wordsIn = ({ content = '' }: CompilerInput): Uint32Array => wordsOf(Buffer.from(content));

const frontEnd = (from: 'hlsl' | 'slang'): Translation => ({
  from,
  to: 'spirv',
  run: async (unit, compilers) => required((await compilers.compile(unit))[0], 'a compiled module').code,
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

/** A backend gets the translation into its own language, or else the first. */
const COMPILERS: Readonly<Record<Name, { tool: CompilerName; translations: [Translation, ...Translation[]] }>> = {
  naga: { tool: 'naga', translations: [NAGA_FROM_WGSL, NAGA_TO_WGSL] },
  'spirv-cross': { tool: 'SPIRV-Cross', translations: [crossTo('glsl', []), crossTo('msl', CROSS_FLAGS)] },
  glslang: { tool: 'shaderc', translations: [frontEnd('hlsl')] },
  slang: { tool: 'Slang', translations: [frontEnd('slang'), slangTo('wgsl'), slangTo('msl')] },
};

export function builtInCompiler(name: Name): CompilerUnderTest {
  const {
    tool,
    translations: [usual, ...others],
  } = COMPILERS[name];
  return {
    name,
    translationFor: (backend) => others.find(({ to }) => to === BACKEND_TRAITS[backend].dialect) ?? usual,
    async version() {
      const { version, remedy } = await describeCompiler(tool);
      if (remedy) throw new Unsupported(`${tool} cannot be used: ${remedy}`);
      // glslang is reached through shaderc, whose version is the one stated.
      return name === 'glslang' ? `in shaderc ${version?.replace(/^shaderc /, '')}` : (version ?? 'unknown');
    },
  };
}
