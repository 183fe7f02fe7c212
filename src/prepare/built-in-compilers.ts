// The compilers at hand, bare: each as its own users run it.
import { required, Unsupported } from '../base/errors.js';
import type { CompilerName } from '../compilers/describe.js';
import type { BUILT_IN_COMPILERS, CompilerInput, CompilerUnderTest, Translation } from '../compilers/under-test.js';
import { wordsOf } from '../compilers/words.js';
import type { Backend } from '../job/runner.js';
import { CROSS_FLAGS } from './bare.js';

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

const NAGA_TO_WGSL: Translation = {
  from: 'spirv',
  to: 'wgsl',
  flipsY: true,
  run: (unit, compilers) => compilers.spirvToWgsl(wordsIn(unit), unit.file),
};

const NAGA_FROM_WGSL: Translation = {
  from: 'wgsl',
  to: 'spirv',
  run: ({ content, file }, compilers) => compilers.wgslToSpirv(String(content), file),
};

type Name = (typeof BUILT_IN_COMPILERS)[number];

const COMPILERS: Readonly<Record<Name, { tool: CompilerName; on(backend: Backend): Translation }>> = {
  naga: { tool: 'naga', on: (backend) => (backend === 'dawn' ? NAGA_TO_WGSL : NAGA_FROM_WGSL) },
  'spirv-cross': {
    tool: 'SPIRV-Cross',
    on: (backend) => (backend === 'metal' ? crossTo('msl', CROSS_FLAGS) : crossTo('glsl', [])),
  },
  glslang: { tool: 'shaderc', on: () => frontEnd('hlsl') },
  slang: {
    tool: 'Slang',
    on: (backend) => (backend === 'vulkan' ? frontEnd('slang') : slangTo(backend === 'dawn' ? 'wgsl' : 'msl')),
  },
};

export function builtInCompiler(name: Name): CompilerUnderTest {
  const { tool, on } = COMPILERS[name];
  return {
    name,
    translationFor: on,
    async version() {
      const { version, remedy } = await (await import('../compilers/describe.js')).describeCompiler(tool);
      if (remedy) throw new Unsupported(`${tool} cannot be used: ${remedy}`);
      // glslang is reached through shaderc, whose version is the one stated.
      return name === 'glslang' ? `in shaderc ${version?.replace(/^shaderc /, '')}` : (version ?? 'unknown');
    },
  };
}
