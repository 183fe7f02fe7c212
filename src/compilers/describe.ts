import { messageOf } from '../base/errors.js';
import { decodeText } from '../base/files.js';
import { findProgram } from './environment.js';
import { packagedVersion } from './setup/packaged-version.js';
import { findPart, OFFERS, type Part, VULKAN_PARTS } from './setup/parts.js';
import { remedyFor } from './setup/remedy.js';
import { type ProgramName, remedyForProgram, runTool, toolNamed } from './tool.js';
import { nagaPath } from './translators.js';
import { callNaga } from './worker/client.js';

/** One that is usable has a `path`; one that is not has a `remedy`. */
export interface ToolDescription {
  readonly name: string;
  /** What needs it. */
  readonly purpose: string;
  /** Its lack is no fault of the set-up. */
  readonly optional: boolean;
  readonly path?: string;
  readonly version?: string;
  readonly remedy?: string;
}

interface Description extends Pick<ToolDescription, 'purpose'> {
  readonly program: ProgramName;
  /** Makes it print its version. */
  readonly flag?: string;
  /** Where it may state no version, that of this part's Debian package stands in. */
  readonly part?: Part;
  readonly optional?: boolean;
}

const PROGRAMS = {
  shaderc: { program: 'glslc', flag: '--version', purpose: 'GLSL and HLSL' },
  'SPIRV-Tools': { program: 'spirv-val', flag: '--version', purpose: 'assembling, validating and optimizing SPIR-V' },
  'SPIRV-Cross': {
    program: 'spirv-cross',
    flag: '--revision',
    part: 'spirv-cross',
    purpose: 'other languages on Metal',
  },
  Slang: { program: 'slangc', flag: '-v', purpose: 'Slang', optional: true },
  Tint: { program: 'tint', part: 'tint', purpose: 'testing Tint', optional: true },
  vkd3d: { program: 'vkd3d-compiler', flag: '--version', purpose: 'testing vkd3d', optional: true },
  DXC: { program: 'dxc', flag: '--version', purpose: 'testing DXC, and INTERSTAGE_HLSL=dxc', optional: true },
} as const satisfies Record<string, Description>;

export type CompilerName = keyof typeof PROGRAMS | 'naga';

/** Runs it to ask for its version. */
export async function describeCompiler(name: CompilerName): Promise<ToolDescription> {
  if (name === 'naga') {
    const version = decodeText(await callNaga({ kind: 'naga-version' }));
    return { name, purpose: 'SPIR-V to and from WGSL', optional: false, path: nagaPath(), version };
  }
  const { program, flag, part, purpose, optional = false }: Description = PROGRAMS[name];
  const about = { name, purpose, optional };
  if (!findProgram(program)) return { ...about, remedy: remedyForProgram(program) };
  const tool = toolNamed(program);
  try {
    const [stated = 'unknown'] = flag ? (await runTool(tool, [flag])).trim().split(/\r?\n/) : [];
    const version = /\d/.test(stated) || !part ? stated : (packagedVersion(tool.path, OFFERS[part].debian) ?? stated);
    return { ...about, path: tool.path, version };
  } catch (error) {
    return { ...about, remedy: `mend or remove ${tool.path}, which does not run: ${messageOf(error)}` };
  }
}

/** Vulkan's files, then the compilers. Only a runner can tell whether a driver or a layer really works. */
export async function describeTools(): Promise<ToolDescription[]> {
  const vulkan = VULKAN_PARTS.map((part): ToolDescription => {
    const path = findPart(part);
    const about = { name: OFFERS[part].title, purpose: 'the Vulkan backend', optional: false };
    return path ? { ...about, path } : { ...about, remedy: remedyFor([part]) };
  });
  const compilers = ['shaderc', 'SPIRV-Tools', 'SPIRV-Cross', 'naga', 'Slang', 'Tint', 'vkd3d', 'DXC'] as const;
  return [...vulkan, ...(await Promise.all(compilers.map(describeCompiler)))];
}
